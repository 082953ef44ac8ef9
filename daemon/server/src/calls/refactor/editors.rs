//! A rename as the text edits that an editor makes itself.

use aracne_indexer::View;
use aracne_model::Span;
use aracne_navigate::{Lines, Position, Unit};
use aracne_proto::v1::rename_edits_reply::{Edit, File};
use aracne_proto::v1::{RenameEditsReply, RenameEditsRequest, SymbolTarget, TextPosition};
use aracne_refactor::{Possible, Replaced, Step};

use super::report::leftover;
use crate::calls::{each, editor, query};
use crate::service::{Failure, Service};

pub fn rename_edits(
    service: &Service,
    view: &View,
    request: &RenameEditsRequest,
) -> Result<RenameEditsReply, Failure> {
    let Some(SymbolTarget { path, position: Some(TextPosition { line, column }), .. }) = &request.target
    else {
        return Err(Failure::BadRequest("the target needs a path and a position".to_owned()));
    };
    let (query, unit) = (query(view, &None), editor::unit(request.unit()));
    let unknown = || Failure::BadRequest(format!("{path}:{line} is not a line of an indexed source file"));
    let source = query.source(query.source_file(path).ok_or_else(unknown)?).map_err(Failure::Outdated)?;
    let at = Lines::new(source.clone(), unit)
        .offset(Position { line: *line, column: *column })
        .ok_or_else(unknown)?;
    let column = Lines::new(source, Unit::CodePoints).range(Span { start: at, end: at }).start.column;
    let step = Step::Rename {
        target: format!("{path}:{line}:{column}"),
        name: request.name.clone(),
        possible: Possible::Unsaid,
    };
    let outcome = super::work_out(view, &None, &[step])?;
    let file = |(earlier, later): (Option<&aracne_refactor::FileChange>, &aracne_refactor::FileChange)| {
        let (earlier, after) = (earlier?, later.after.as_deref()?);
        let before = earlier.before.clone()?;
        let lines = Lines::new(before.clone(), unit);
        let edit = |Replaced { old, new }| Edit {
            range: Some(editor::range(lines.range(Span { start: old.start as u32, end: old.end as u32 }))),
            text: String::from_utf8_lossy(&after[new]).into_owned(),
        };
        let new_path = if later.path == earlier.path { String::new() } else { later.path.clone() };
        Some(File {
            path: earlier.path.clone(),
            new_path,
            edits: each(Replaced::between(&before, after), edit),
        })
    };
    let files = outcome.passages().filter_map(file).collect();
    service.indexer.expect(outcome.facts, outcome.successions);
    Ok(RenameEditsReply { files, notes: outcome.notes, leftovers: each(outcome.leftovers, leftover) })
}
