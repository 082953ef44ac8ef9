//! Which bytes of a declaration are kept, and the marker that stands for the rest.

use std::ops::Range;

use aracne_model::{Flags, Kind, NOWHERE};
use aracne_topology::Decl;

use crate::text;

/// A declaration's lines are shown whole, unless this much else shares them, as in minified code.
const MAX_LINE_EXCESS: usize = 200;
/// An outline stops after this many members.
const MAX_OUTLINED: usize = 300;

/// Bytes that are left out unless something else asks for them.
pub struct Fold<'g> {
    pub node: Decl<'g>,
    pub range: Range<usize>,
    /// It is over `read.max_symbol_lines`, not just part of a skeleton.
    pub is_oversized: bool,
    /// Members that its outline had no room for.
    pub unlisted: usize,
}

pub fn line_count(node: Decl<'_>) -> u32 {
    (node.detail().end_line + 1).saturating_sub(node.detail().start_line)
}

pub fn widened(source: &[u8], span: Range<usize>) -> Range<usize> {
    let lines = text::whole_lines(source, span.clone());
    let start =
        if span.start.saturating_sub(lines.start) > MAX_LINE_EXCESS { span.start } else { lines.start };
    start..if lines.end - span.end > MAX_LINE_EXCESS { span.end } else { lines.end }
}

/// The lines from a declaration's start to where its body opens.
pub fn signature(source: &[u8], node: Decl<'_>) -> Range<usize> {
    let (span, at) = (node.detail().span, node.symbol().at);
    let name_end = if span.contains(at) { at + 1 } else { span.start + 1 };
    let end = node.detail().body.max(name_end).min(span.end) as usize;
    let start = span.start as usize;
    widened(source, start..start + source[start..end].trim_ascii_end().len())
}

/// All of a declaration but its signature. Nothing if that is too little to be worth a marker.
pub fn body<'g>(source: &[u8], node: Decl<'g>, is_oversized: bool) -> Option<Fold<'g>> {
    let range = signature(source, node).end..widened(source, node.detail().span.range()).end;
    (text::count_lines(source.get(range.clone())?) > 1).then_some(Fold {
        node,
        range,
        is_oversized,
        unlisted: 0,
    })
}

/// The lines that declare a folded type's members: each method's signature, each field's first line.
pub fn outline(source: &[u8], fold: &mut Fold<'_>) -> Vec<Range<usize>> {
    let (ty, facts) = (fold.node, &fold.node.file.facts);
    let members = facts.list(ty.detail().members).map(|id| ty.at(id));
    let declaring = members.filter_map(|member| match member.symbol() {
        symbol if symbol.is(Flags::NODE) => {
            ty.detail().span.contains(symbol.at).then(|| signature(source, member))
        }
        symbol if symbol.at == NOWHERE || !matches!(symbol.kind, Kind::Field | Kind::Variant) => None,
        symbol => Some(widened(source, symbol.at as usize..symbol.at as usize + 1)),
    });
    let mut lines: Vec<_> = declaring.filter(|lines| fold.range.contains(&lines.start)).collect();
    // A field that a method assigns is not declared by the type's own text.
    let methods: Vec<_> = ty.contents().map(|member| member.detail()).collect();
    lines.retain(|lines| {
        !methods.iter().any(|it| it.body != 0 && (it.body..it.span.end).contains(&(lines.start as u32)))
    });
    fold.unlisted = lines.len().saturating_sub(MAX_OUTLINED);
    lines.truncate(MAX_OUTLINED);
    lines
}

impl Fold<'_> {
    pub fn push_marker(&self, out: &mut Vec<u8>, source: &[u8], hidden_lines: usize, speaks_in_lines: bool) {
        let mut lines = text::lines(source, self.range.clone()).map(|line| &source[line]);
        let first = lines.find(|line| !line.trim_ascii().is_empty()).unwrap_or_default();
        out.extend_from_slice(&first[..first.len() - first.trim_ascii_start().len()]);
        let (node, detail) = (self.node, self.node.detail());
        let mut marker = format!("⋯ +{hidden_lines} lines of {}", node.name());
        if speaks_in_lines {
            marker += &format!(" ({}:{}-{})", node.file.path, detail.start_line, detail.end_line);
        }
        marker += " ⋯";
        match self.unlisted {
            0 if self.is_oversized => marker += " (--full shows them)",
            0 => {}
            members => marker += &format!(" (with {members} more members; --full shows them)"),
        }
        out.extend_from_slice(marker.as_bytes());
        out.push(b'\n');
    }
}
