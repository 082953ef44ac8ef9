//! `Refactor` and `RenameEdits`.
//!
//! Invariant: a file is written only if it still has the bytes that the steps were worked out on.

mod editors;
mod previews;
mod report;
mod steps;

use std::path::Path;
use std::sync::atomic::AtomicBool;

use aracne_edit::{Error, Transaction};
use aracne_gates::{Check, Status};
use aracne_indexer::View;
use aracne_proto::v1::{Caller, RefactorReply, RefactorRequest};
use aracne_refactor::{Outcome, Step};

pub use self::editors::rename_edits;
pub use self::previews::Previews;
use self::report::Report;
use super::gates::{Gate, LISTED};
use super::{Answer, builds, edit, query};
use crate::service::{Failure, Service};

pub fn refactor(
    service: &Service,
    request: &RefactorRequest,
    is_abandoned: &AtomicBool,
) -> Result<RefactorReply, Failure> {
    let RefactorRequest { caller, apply, check, request_id, .. } = request;
    let steps = steps::parse(&request.steps).map_err(refused)?;
    let before = service.indexer.barrier()?;
    if let Some(change) = service.editor.made_for(request_id)? {
        let applied = edit::Outcome::of(service, &before, change, summary);
        return Ok(Report::of(&Outcome::default()).applied(applied).reply_to(caller));
    }
    if let Some(path) = service.previews.take(&steps, &before).filter(|_| *apply) {
        return Err(refused(format!(
            "{path} changed after this was previewed; preview it again, or repeat it to apply it unseen"
        )));
    }
    let mut outcome = service.answer(before.clone(), |_, view| work_out(view, caller, &steps))?;
    let mut report = Report::of(&outcome);
    if !apply {
        service.previews.keep(&steps, &outcome);
    }
    if !apply && !check {
        return Ok(report.reply_to(caller));
    }
    service.indexer.expect(std::mem::take(&mut outcome.facts), std::mem::take(&mut outcome.successions));
    let change = service.editor.change("refactor", request_id, |transaction| write(&outcome, transaction))?;
    if *check {
        let verdict = typecheck(Gate { service, variables: builds::variables(caller), is_abandoned });
        if (verdict.is_err() || !apply) && change.number != 0 {
            service.editor.retract(change.number).map_err(|error| {
                Failure::Unwritable(format!("the files were written to be checked, and stay so: {error}"))
            })?;
        }
        report.notes.push(verdict?);
    }
    if *apply {
        report = report.applied(edit::Outcome::of(service, &before, change, summary));
    }
    Ok(report.reply_to(caller))
}

fn summary(change: &aracne_proto::v1::Change) -> String {
    format!("refactored {}; `arac undo` takes it back", edit::paths(change))
}

fn refused(why: String) -> Failure {
    Failure::BadRequest(format!("nothing was written: {why}"))
}

/// Parsing needs deeper stacks than the runtime's threads have.
pub fn parsing<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Failure> {
    let pool = aracne_indexer::thread_pool(0)
        .map_err(|error| Failure::Unwritable(format!("cannot start threads: {error}")))?;
    Ok(pool.install(work))
}

fn work_out(view: &View, caller: &Option<Caller>, steps: &[Step]) -> Result<Outcome, Failure> {
    parsing(|| aracne_refactor::run(query(view, caller), steps))?.map_err(|error| match error {
        aracne_query::Error::Invalid(why) => refused(why),
        error => error.into(),
    })
}

fn write(outcome: &Outcome, transaction: &mut Transaction) -> Result<(), Error> {
    outcome.files.iter().try_for_each(|file| {
        let path = Path::new(&file.path);
        let mut put = || {
            if transaction.read(path)? != file.before.as_deref() {
                return Err(Error::Refused("it changed while this was being worked out".to_owned()));
            }
            transaction.set(path, file.after.as_deref().map(<[u8]>::to_vec))?;
            file.moved_from.iter().try_for_each(|earlier| transaction.inherit(path, Path::new(earlier)))
        };
        put().map_err(|why| Error::Refused(format!("nothing was written: {}: {why}", file.path)))
    })
}

/// Gives what passed.
fn typecheck(gate: Gate<'_>) -> Result<String, Failure> {
    let outcome = gate.check(Check::Typecheck)?;
    let what = match outcome.status {
        Status::Passed => return Ok(format!("typecheck passed: {}", outcome.summary)),
        Status::Failed => "failed",
        Status::Skipped => "could not run",
    };
    let lines: String =
        outcome.problems.iter().take(LISTED).chain(&outcome.notes).map(|it| format!("\n  {it}")).collect();
    Err(Failure::BadRequest(format!(
        "all was rolled back, since typecheck {what}: {}{lines}",
        outcome.summary
    )))
}
