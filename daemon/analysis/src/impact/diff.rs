//! The lines in which two versions of a file differ, and the declarations that those touch.

use std::ops::Range;
use std::time::{Duration, Instant};

use aracne_model::{Kind, Span};
use aracne_query::nodes;
use aracne_topology::{Decl, File};
use similar::{Algorithm, DiffTag};

use crate::lines::{Lines, declared_at};
use crate::usage::is_callable;

/// After this long the rest counts as changed.
const PATIENCE: Duration = Duration::from_secs(2);

/// Indexes of lines that were replaced by others.
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// White space at the end of a line, such as a carriage return, is no difference.
pub(super) fn hunks(old: &Lines, new: &Lines) -> Vec<Hunk> {
    let [old, new] = [old, new].map(|it| (0..it.count()).map(|line| it.text(line)).collect::<Vec<_>>());
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + PATIENCE));
    let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    changes.map(|step| Hunk { old: step.old_range(), new: step.new_range() }).collect()
}

impl Hunk {
    /// The function, if the hunk is sure to lie inside one body in both versions. Then the old
    /// version need not be parsed.
    pub fn body<'g>(&self, file: &'g File, old: &Lines, new: &Lines) -> Option<Decl<'g>> {
        let start = new.range(self.new.start.min(new.count() - 1)).start as u32;
        let end = if self.new.is_empty() { start } else { new.range(self.new.end - 1).end as u32 };
        let function = nodes(file).filter(|node| node.detail().span.contains(start)).last()?;
        let (span, body) = (function.detail().span, function.detail().body);
        let header = new.text(new.position(declared_at(function)).0 as usize - 1);
        let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        // Where indentation opens a body, the body starts with its first statement, not with that one's line.
        let first = start + indent(new.text(self.new.start.min(new.count() - 1))) as u32;
        let is_deeper = |line: &[u8]| line.is_empty() || indent(line) > indent(header);
        let is_inside = is_callable(function) && body != 0 && body <= first && end <= span.end;
        let removes_header = body == first && !self.old.is_empty();
        (is_inside
            && !removes_header
            && self.old.clone().all(|line| is_deeper(old.text(line)))
            && function.contents().next().is_none())
        .then_some(function)
    }
}

/// What some lines of a file belong to.
#[derive(Default)]
pub(super) struct Touched<'g> {
    /// The innermost nodes, sorted. The file is among them for code outside any other.
    pub nodes: Vec<Decl<'g>>,
    pub has_imports: bool,
}

pub(super) fn touched<'g>(
    file: &'g File,
    text: &Lines,
    ranges: impl Iterator<Item = Range<usize>>,
) -> Touched<'g> {
    let spans = |node: Decl<'g>| node.spans().into_iter().map(move |span| (node, span));
    let declarations: Vec<(Decl<'g>, Span)> = nodes(file).skip(1).flat_map(spans).collect();
    let is_import = |id: &_| matches!(file.facts.symbol(*id).kind, Kind::Import | Kind::Glob);
    let imports: Vec<Span> =
        file.facts.symbol_ids().filter(is_import).map(|id| file.facts.detail(id).span).collect();
    let mut touched = Touched::default();
    for index in ranges.flatten() {
        let (line, code) = (text.range(index), text.text(index).trim_ascii_start());
        let overlaps = |span: &Span| (span.start as usize) < line.end && line.start < span.end as usize;
        let here: Vec<Decl<'g>> = declarations.iter().filter(|it| overlaps(&it.1)).map(|it| it.0).collect();
        if file.profile().lexicon.is_remark(code)
            && (code.is_empty() || !here.last().is_some_and(|&it| is_callable(it)))
        {
            continue;
        }
        let is_named_here = |node: Decl<'_>| line.contains(&(declared_at(node) as usize));
        let is_innermost = |node: Decl<'g>| here.iter().all(|other| other.container() != Some(node));
        touched.nodes.extend(here.iter().filter(|&&node| is_named_here(node) || is_innermost(node)));
        if here.is_empty() && imports.iter().any(overlaps) {
            touched.has_imports = true;
        } else if here.is_empty() && !file.profile().lexicon.is_frame(code) {
            touched.nodes.push(Decl::of_file(file));
        }
    }
    touched.nodes.sort_unstable();
    touched.nodes.dedup();
    touched
}
