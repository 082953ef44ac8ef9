//! From positions in a syntax tree to what its language made of them.

use aracne_model::{ExprId, Kind, Span, SymbolId};
use rustc_hash::FxHashMap;

use super::{first_word, span_of};
use crate::common::{Builder, Node};

pub struct Annotator<'b, 's> {
    pub b: &'b mut Builder<'s>,
    pub source: &'s [u8],
    /// The positions that a route has taken as its path.
    pub paths: Vec<u32>,
    /// Made when first asked for, which in most files is never.
    references: Option<FxHashMap<u32, ExprId>>,
}

impl<'b, 's> Annotator<'b, 's> {
    pub fn new(b: &'b mut Builder<'s>) -> Self {
        Annotator { source: b.source(), b, paths: Vec::new(), references: None }
    }

    /// The reference that starts at a position.
    pub fn reference_at(&mut self, at: u32) -> Option<ExprId> {
        let exprs = &self.b.facts().exprs;
        let all =
            || exprs.iter().zip(0..).filter_map(|(expr, id)| Some((expr.position()?, ExprId(id)))).collect();
        self.references.get_or_insert_with(all).get(&at).copied()
    }

    /// The innermost node whose text holds a position.
    pub fn node_at(&self, at: u32) -> SymbolId {
        let facts = self.b.facts();
        let around = facts.symbol_ids().skip(1).filter(|&id| facts.detail(id).span.contains(at));
        let nodes = around.filter_map(|id| Some((facts.detail(id).span.range().len(), facts.node_of(id)?)));
        nodes.min().map_or(SymbolId::FILE, |(_, node)| node)
    }

    pub fn mention(&mut self, kind: Kind, name: &[u8], is_sure: bool) {
        let name = span_of(self.source, name);
        let owner = self.node_at(name.start);
        super::mention(self.b, owner, kind, name, is_sure);
    }

    /// The text of a plain string, or of a constant of this file that is one.
    pub fn constant(&self, code: &'s [u8]) -> Option<&'s [u8]> {
        let facts = self.b.facts();
        let is_class = |name: &[u8]| {
            facts.symbols.iter().any(|it| it.kind == Kind::Class && facts.text(it.name).as_bytes() == name)
        };
        let code = match code.split_at(first_word(code).len()) {
            ([_, ..], []) => code,
            (class, [b'.', member @ ..]) if is_class(class) => member,
            _ => return plain_string(code),
        };
        let mut namesakes = facts.symbols.iter().filter(|it| facts.text(it.name).as_bytes() == code);
        let only =
            namesakes.next().filter(|it| matches!(it.kind, Kind::Variable | Kind::Field | Kind::Local));
        let line = self.source.get(only.filter(|_| namesakes.next().is_none())?.at as usize..)?;
        let line = line.split(|byte| b"\n;".contains(byte)).next()?;
        plain_string(line[memchr::memchr(b'=', line)? + 1..].trim_ascii())
    }

    pub fn code(&self, node: Node<'_>) -> &'s [u8] {
        &self.source[node.span().range()]
    }
}

/// What stands between the quotes of a string, however a language marks those. All of a here-document.
pub fn string_content(node: Node<'_>) -> Option<Span> {
    match node.kind() {
        "heredoc_body" | "nowdoc_body" => return Some(node.span()),
        "string" if node.is_named() => {}
        "template_string" | "encapsed_string" | "interpolated_string_expression" => {}
        kind if kind.ends_with("string_literal") => {}
        _ => return None,
    }
    let inside = span_of(node.bytes(), between_quotes(node.bytes())?);
    Some(Span { start: node.start() + inside.start, end: node.start() + inside.end })
}

fn between_quotes(literal: &[u8]) -> Option<&[u8]> {
    let open = literal.iter().position(|byte| b"\"'`".contains(byte))?;
    let marks = if literal[open..].starts_with(&[literal[open]; 3]) { 3 } else { 1 };
    let close = memchr::memrchr(literal[open], literal)?;
    literal.get(open + marks..(close + 1).checked_sub(marks)?)
}

/// The content of some code that is one string and interpolates nothing.
fn plain_string(code: &[u8]) -> Option<&[u8]> {
    let literal = code.strip_prefix(b"r").unwrap_or(code);
    let (&quote, rest) = literal.split_first().filter(|(quote, _)| b"\"'`".contains(quote))?;
    let content = rest.strip_suffix(&[quote])?;
    (!content.contains(&quote) && !super::contains(content, "${")).then_some(content)
}
