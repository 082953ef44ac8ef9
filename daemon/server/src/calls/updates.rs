//! `CheckUpdates` and `UpdateFile`: the index against the disk.

use std::path::Path;

use aracne_proto::v1::{
    Changes, CheckUpdatesReply, CheckUpdatesRequest, Rendered, UpdateFileReply, UpdateFileRequest,
};
use serde::Serialize;

use super::warnings::News;
use super::{Answer, stdout, working_folder};
use crate::service::{Failure, Service};

pub(super) fn changes(changes: aracne_indexer::Changes) -> Changes {
    Changes { added: changes.added, modified: changes.modified, deleted: changes.deleted }
}

/// One `+`, `~` or `-` line for each file.
pub(super) fn list(changes: &Changes) -> String {
    let groups = [('+', &changes.added), ('~', &changes.modified), ('-', &changes.deleted)];
    groups.iter().flat_map(|(sign, paths)| paths.iter().map(move |path| format!("{sign} {path}\n"))).collect()
}

#[derive(Serialize)]
struct Drift {
    db: String,
    root: String,
    stale: bool,
    drifted: usize,
    #[serde(flatten)]
    changes: Changes,
}

pub fn check_updates(service: &Service, request: &CheckUpdatesRequest) -> Result<CheckUpdatesReply, Failure> {
    let changes = changes(service.indexer.drift()?);
    let drifted = changes.added.len() + changes.modified.len() + changes.deleted.len();
    let (db, root) =
        (service.place.index_file().display().to_string(), service.place.root.display().to_string());
    Ok(Drift { db, root, stale: drifted > 0, drifted, changes }.reply_to(&request.caller))
}

impl Answer for Drift {
    type Reply = CheckUpdatesReply;

    fn typed(self) -> CheckUpdatesReply {
        CheckUpdatesReply { rendered: None, changes: Some(self.changes) }
    }

    fn text(&self, _color: bool) -> Rendered {
        stdout(match self.drifted {
            0 => "The index matches the disk.\n".to_owned(),
            count => format!(
                "{}{count} file(s) differed from the index, which is now up to date.\n",
                list(&self.changes)
            ),
        })
    }

    fn exit_code(&self) -> u32 {
        self.stale.into()
    }
}

#[derive(Serialize)]
struct Updated {
    path: String,
    #[serde(flatten)]
    news: News,
}

pub fn update_file(service: &Service, request: &UpdateFileRequest) -> Result<UpdateFileReply, Failure> {
    let root = &service.place.root;
    let refuse = |reason: &str| Failure::BadRequest(format!("{}: {reason}", request.path));
    let location = root.join(working_folder(&request.caller)).join(&request.path);
    let path = relative_to(root, &location).ok_or_else(|| refuse("outside the repository"))?;
    if location.is_dir() {
        return Err(refuse("a folder; `arac scan` updates them all"));
    }
    let view = service.indexer.update_file(&path)?;
    let news = service.answer(view, News::take_with_standing)?;
    let mut reply = Updated { path, news }.reply_to(&request.caller);
    if let Some(rendered) = reply.rendered.as_mut().filter(|_| !location.exists()) {
        // No error: the daemon may have seen the deletion first, and cannot tell it from a typing slip.
        rendered.stderr = format!("{} does not exist, and is not in the index.\n", request.path);
    }
    Ok(reply)
}

/// The index's spelling of `location`, whose end need not exist.
pub(super) fn relative_to(root: &Path, location: &Path) -> Option<String> {
    let resolve = |base: &Path| Some(dunce::canonicalize(base).ok()?.join(location.strip_prefix(base).ok()?));
    let resolved = location.ancestors().find_map(resolve)?;
    let parts: Option<Vec<&str>> = resolved
        .strip_prefix(root)
        .ok()?
        .iter()
        .map(|part| part.to_str().filter(|&part| part != ".."))
        .collect();
    Some(parts?.join("/"))
}

impl Answer for Updated {
    type Reply = UpdateFileReply;

    fn typed(self) -> UpdateFileReply {
        let News { warnings, possible_callers } = self.news;
        UpdateFileReply { rendered: None, warnings, possible_callers }
    }

    fn text(&self, _color: bool) -> Rendered {
        stdout(format!("Warning number {}\n{}", self.news.warnings.len(), self.news.text()))
    }
}
