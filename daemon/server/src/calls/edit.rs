//! `Edit`, `Write`, `Undo` and `ListChanges`.
//!
//! Invariant: once files are written the call succeeds, whatever then becomes of the index.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use aracne_edit::{Editor, Error, Replacement};
use aracne_indexer::View;
use aracne_proto::v1::{
    Caller, Change, ChangeReply, EditRequest, FileProblem, ListChangesReply, ListChangesRequest, Rendered,
    UndoRequest, WriteRequest,
};
use aracne_query::SyntaxErrors;
use serde::Serialize;

use super::warnings::News;
use super::{Answer, each, stdout, working_folder};
use crate::service::{Failure, Service};

const MAX_EDITS: usize = 10_000;
/// How many of a change's paths the text names.
const PATHS_SHOWN: usize = 5;

pub async fn edit(service: Arc<Service>, request: EditRequest) -> Result<ChangeReply, Failure> {
    let EditRequest { caller, edits, request_id } = request;
    let count = edits.len();
    if !(1..=MAX_EDITS).contains(&count) {
        return Err(Failure::BadRequest(format!("a batch holds 1 to {MAX_EDITS} edits, not {count}")));
    }
    let folder = working_folder(&caller).to_owned();
    let change = move |editor: &Editor| {
        editor.change("edit", &request_id, |transaction| {
            edits.iter().enumerate().try_for_each(|(index, edit)| {
                let replacement =
                    Replacement { old: &edit.old_string, new: &edit.new_string, all: edit.replace_all };
                let label =
                    if count == 1 { String::new() } else { format!("edit {} of {count}: ", index + 1) };
                let applied =
                    locate(&folder, &edit.file_path).and_then(|path| replacement.apply(transaction, &path));
                applied.map_err(|why| {
                    Error::Refused(format!("nothing was written: {label}{}: {why}", edit.file_path))
                })
            })
        })
    };
    let summary = move |change: &Change| match count {
        1 => "edit succeeded".to_owned(),
        _ => format!("{count} edits applied across {} file(s)", change.paths.len()),
    };
    run(service, caller, change, summary).await
}

pub async fn write(service: Arc<Service>, request: WriteRequest) -> Result<ChangeReply, Failure> {
    let WriteRequest { caller, file_path, content, request_id } = request;
    let folder = working_folder(&caller).to_owned();
    let change = move |editor: &Editor| {
        editor.change("write", &request_id, |transaction| {
            let written = locate(&folder, &file_path).and_then(|path| transaction.set(&path, Some(content)));
            written.map_err(|why| Error::Refused(format!("nothing was written: {file_path}: {why}")))
        })
    };
    run(service, caller, change, |_| "write succeeded".to_owned()).await
}

pub async fn undo(service: Arc<Service>, request: UndoRequest) -> Result<ChangeReply, Failure> {
    let UndoRequest { caller, request_id } = request;
    let summary = |change: &Change| format!("undid {} of {}", change.command, paths(change));
    run(service, caller, move |editor| editor.undo(&request_id), summary).await
}

fn locate(folder: &Path, path: &str) -> Result<PathBuf, Error> {
    let why = match path.split('/').next() {
        _ if path.is_empty() => "file_path is empty",
        // A folder of that name is never meant, and is dangerous to remove.
        Some("~") => "`~` is not expanded; give a path inside the repository",
        _ => return Ok(folder.join(path)),
    };
    Err(Error::Refused(why.to_owned()))
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    change: Change,
    #[serde(flatten)]
    news: News,
    problems: Vec<FileProblem>,
    #[serde(skip)]
    summary: String,
}

/// Makes a change, and answers with what it broke.
async fn run(
    service: Arc<Service>,
    caller: Option<Caller>,
    change: impl FnOnce(&Editor) -> Result<aracne_edit::Change, Error> + Send + 'static,
    summary: impl FnOnce(&Change) -> String,
) -> Result<ChangeReply, Failure> {
    let (before, change) = service
        .clone()
        .blocking(|service| {
            // The graph must have seen the files as they were. A bad config is no obstacle: this may mend it.
            let before = service.indexer.barrier().unwrap_or_else(|_| service.indexer.latest());
            Ok((before, typed(change(&service.editor)?)))
        })
        .await?;
    let paths = change.paths.clone();
    let checked = service.slow(move |service, view| {
        Ok((News::take(service, view)?, new_syntax_errors(&before, view, &paths)))
    });
    let (news, problems) = checked.await.unwrap_or_else(|failure| {
        let reason = format!("not checked: {}", tonic::Status::from(failure).message());
        let unchecked =
            change.paths.iter().map(|path| FileProblem { path: path.clone(), reason: reason.clone() });
        (News::default(), unchecked.collect())
    });
    Ok(Outcome { summary: summary(&change), change, news, problems }.reply_to(&caller))
}

fn new_syntax_errors(before: &View, after: &View, paths: &[String]) -> Vec<FileProblem> {
    let errors = |view: &View, path: &str| {
        view.graph.file_at(path).map(|file| file.facts.error_lines.clone()).unwrap_or_default()
    };
    let worse = paths.iter().filter(|path| errors(after, path).len() > errors(before, path).len());
    let described = worse.map(|path| SyntaxErrors { path: path.clone(), lines: errors(after, path) });
    described.map(|it| FileProblem { reason: it.to_string(), path: it.path }).collect()
}

fn typed(aracne_edit::Change { number, command, time, paths }: aracne_edit::Change) -> Change {
    Change { number, command, time, paths }
}

fn paths(Change { paths, .. }: &Change) -> String {
    match paths.len().saturating_sub(PATHS_SHOWN) {
        0 => paths.join(", "),
        more => format!("{} and {more} more", paths[..PATHS_SHOWN].join(", ")),
    }
}

impl Answer for Outcome {
    type Reply = ChangeReply;

    fn typed(self) -> ChangeReply {
        let Outcome { change, news: News { warnings, possible_callers }, problems, .. } = self;
        ChangeReply { rendered: None, change: Some(change), warnings, possible_callers, problems }
    }

    fn text(&self, _color: bool) -> Rendered {
        let stderr = self.problems.iter().map(|it| format!("{}: {}\n", it.path, it.reason)).collect();
        Rendered { stderr, ..stdout(format!("{}\n{}", self.summary, self.news.text())) }
    }
}

#[derive(Serialize)]
struct Journal {
    changes: Vec<Change>,
}

pub fn list_changes(service: &Service, request: &ListChangesRequest) -> Result<ListChangesReply, Failure> {
    Ok(Journal { changes: each(service.editor.changes()?, typed) }.reply_to(&request.caller))
}

impl Answer for Journal {
    type Reply = ListChangesReply;

    fn typed(self) -> ListChangesReply {
        ListChangesReply { rendered: None, changes: self.changes }
    }

    fn text(&self, _color: bool) -> Rendered {
        let lines = self
            .changes
            .iter()
            .map(|it| format!("{}  {} ago  {} {}\n", it.number, age(it.time), it.command, paths(it)));
        stdout(if self.changes.is_empty() { "Nothing to undo.\n".to_owned() } else { lines.collect() })
    }
}

fn age(time: u64) -> String {
    let seconds = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.as_secs().saturating_sub(time));
    let (size, unit) =
        [(86_400, 'd'), (3600, 'h'), (60, 'm')].into_iter().find(|it| seconds >= it.0).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / size)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Refused(message) => Failure::BadRequest(message),
            Error::CutShort(_) => Failure::Unwritable(error.to_string()),
            _ => Failure::Unwritable(format!("nothing was written: {error}")),
        }
    }
}
