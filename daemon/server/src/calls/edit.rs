//! `Edit`, `Write`, `Undo` and `ListChanges`.
//!
//! Invariant: once files are written the call succeeds, whatever then becomes of the index.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use aracne_edit::{Editor, Error, Replacement, Transaction};
use aracne_indexer::View;
use aracne_proto::v1::{
    Caller, Change, ChangeReply, EditRequest, FileProblem, ListChangesReply, ListChangesRequest, Rendered,
    StringEdit, UndoRequest, WriteRequest,
};
use aracne_query::{Query, SyntaxErrors};
use aracne_refactor::{Addressed, Placing};
use serde::Serialize;

use super::refactor::parsing;
use super::warnings::News;
use super::{Answer, each, query, stdout, working_folder};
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
    let asker = caller.clone();
    let change = move |editor: &Editor, view: &View| {
        let apply = || {
            editor.change("edit", &request_id, |transaction| {
                edits.iter().enumerate().try_for_each(|(index, edit)| {
                    let label =
                        if count == 1 { String::new() } else { format!("edit {} of {count}: ", index + 1) };
                    let (subject, applied) = match &*edit.id {
                        "" => (&*edit.file_path, edit_string(transaction, working_folder(&asker), edit)),
                        id => (id, edit_declaration(transaction, &query(view, &asker), edit)),
                    };
                    applied.map_err(|why| {
                        Error::Refused(format!("nothing was written: {label}{subject}: {why}"))
                    })
                })
            })
        };
        Ok(if edits.iter().all(|it| it.id.is_empty()) { apply() } else { parsing(apply)? }?)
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
    let change = move |editor: &Editor, _: &View| {
        Ok(editor.change("write", &request_id, |transaction| {
            let written = locate(&folder, &file_path).and_then(|path| transaction.set(&path, Some(content)));
            written.map_err(|why| Error::Refused(format!("nothing was written: {file_path}: {why}")))
        })?)
    };
    run(service, caller, change, |_| "write succeeded".to_owned()).await
}

pub async fn undo(service: Arc<Service>, request: UndoRequest) -> Result<ChangeReply, Failure> {
    let UndoRequest { caller, request_id } = request;
    let summary = |change: &Change| format!("undid {} of {}", change.command, paths(change));
    run(service, caller, move |editor, _| Ok(editor.undo(&request_id)?), summary).await
}

fn placings(edit: &StringEdit) -> Vec<Placing<'_>> {
    let StringEdit { replace, insert_before, insert_after, delete, .. } = edit;
    let all = [
        replace.as_deref().map(Placing::Replace),
        insert_before.as_deref().map(Placing::Before),
        insert_after.as_deref().map(Placing::After),
        delete.then_some(Placing::Delete),
    ];
    all.into_iter().flatten().collect()
}

fn edit_string(transaction: &mut Transaction, folder: &Path, edit: &StringEdit) -> Result<(), Error> {
    if !placings(edit).is_empty() {
        return Err(Error::Refused("replace, insert_before, insert_after and delete need an id".to_owned()));
    }
    let replacement = Replacement { old: &edit.old_string, new: &edit.new_string, all: edit.replace_all };
    replacement.apply(transaction, &locate(folder, &edit.file_path)?)
}

fn edit_declaration(
    transaction: &mut Transaction,
    query: &Query<'_>,
    edit: &StringEdit,
) -> Result<(), Error> {
    let is_mixed = edit.replace_all
        || [&edit.file_path, &edit.old_string, &edit.new_string].iter().any(|it| !it.is_empty());
    let (&[placing], false) = (&placings(edit)[..], is_mixed) else {
        return Err(Error::Refused(
            "an id takes exactly one of replace, insert_before, insert_after and delete, and nothing else"
                .to_owned(),
        ));
    };
    let refused = |why: aracne_query::Error| Error::Refused(why.to_string());
    let declaration = Addressed::find(query, &edit.id).map_err(refused)?;
    let path = Path::new(&declaration.path);
    let edited = declaration.edited(transaction.read(path)?.unwrap_or_default(), placing).map_err(refused)?;
    transaction.set(path, Some(edited))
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
pub struct Outcome {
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
    change: impl FnOnce(&Editor, &View) -> Result<aracne_edit::Change, Failure> + Send + 'static,
    summary: impl FnOnce(&Change) -> String + Send + 'static,
) -> Result<ChangeReply, Failure> {
    let outcome = service.blocking(|service| {
        // The graph must have seen the files as they were. A bad config is no obstacle: this may mend it.
        let before = service.indexer.barrier().unwrap_or_else(|_| service.indexer.latest());
        Ok(Outcome::of(service, &before, change(&service.editor, &before)?, summary))
    });
    Ok(outcome.await?.reply_to(&caller))
}

impl Outcome {
    /// Blocks until the graph has the change.
    pub fn of(
        service: &Service,
        before: &View,
        change: aracne_edit::Change,
        summary: impl FnOnce(&Change) -> String,
    ) -> Outcome {
        let change = typed(change);
        let check = |service: &Service, view: &View| {
            Ok((News::take(service, view)?, new_syntax_errors(before, view, &change.paths)))
        };
        let checked =
            service.indexer.barrier().map_err(Failure::from).and_then(|view| service.answer(view, check));
        let (news, problems) = checked.unwrap_or_else(|failure| {
            let reason = format!("not checked: {}", tonic::Status::from(failure).message());
            let unchecked =
                change.paths.iter().map(|path| FileProblem { path: path.clone(), reason: reason.clone() });
            (News::default(), unchecked.collect())
        });
        Outcome { summary: summary(&change), change, news, problems }
    }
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

pub fn paths(Change { paths, .. }: &Change) -> String {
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
