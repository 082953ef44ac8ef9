//! A declaration, as an editor shows it.

use aracne_model::{Flags, Kind, Span, Traits};
use aracne_query::Error;
use aracne_topology::Decl;

use crate::lines::Lines;
use crate::{Navigator, Range, names};

/// How much of a line is shown on either side of a name, and how much of a signature.
const AROUND_NAME: u32 = 160;
const LONGEST_SIGNATURE: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Empty unless it is a node.
    pub id: String,
    pub name: String,
    pub kind: &'static str,
    /// The ID of the node that it belongs to, unless that is its file.
    pub container: String,
    pub path: String,
    pub range: Range,
    pub name_range: Range,
    pub signature: String,
    pub description: String,
}

impl<'g> Navigator<'g> {
    pub fn symbol(&mut self, decl: Decl<'g>) -> Result<Symbol, Error> {
        let graph = self.query.graph;
        let node = decl.file.facts.node_of(decl.id).map(|id| decl.at(id));
        let (id, description) = match node.map(|node| self.query.summary(node)) {
            Some(summary) => (summary.id, summary.description),
            None => (String::new(), decl.description().to_owned()),
        };
        let name = self.name_span(decl)?;
        let own = Some(decl.detail().span).filter(|span| span.end > span.start);
        let lines = self.lines(decl.file)?;
        Ok(Symbol {
            id,
            name: names::spelling(decl).to_owned(),
            kind: kind(decl),
            container: graph.owner(decl).map(|owner| graph.id(owner)).unwrap_or_default(),
            path: decl.file.path.to_string(),
            range: lines.range(own.map_or(name, |own| own.to(name))),
            name_range: lines.range(name),
            signature: if decl.is_file() { String::new() } else { signature(lines, decl, name) },
            description,
        })
    }

    /// Empty, and at its start, for a declaration whose name is not written.
    pub(crate) fn name_span(&mut self, decl: Decl<'g>) -> Result<Span, Error> {
        let lines = self.lines(decl.file)?;
        let claimed = names::name_span(decl);
        let start = claimed.map_or(decl.detail().span.start, |span| span.start);
        let written = claimed.filter(|&span| lines.text(span) == names::spelling(decl).as_bytes());
        Ok(written.unwrap_or(Span { start, end: start }))
    }
}

fn kind(decl: Decl<'_>) -> &'static str {
    let (facts, symbol) = (&decl.file.facts, decl.symbol());
    let has_variants = || facts.list(decl.detail().members).any(|id| facts.symbol(id).kind == Kind::Variant);
    match symbol.kind {
        Kind::Module if decl.is_file() => "file",
        Kind::Module => "module",
        Kind::Class if has_variants() => "enum",
        Kind::Class if decl.file.profile().has(Traits::CLASSES) => "class",
        Kind::Function if symbol.is(Flags::CONSTRUCTOR) && symbol.is(Flags::METHOD) => "constructor",
        Kind::Extension => "extension",
        Kind::Field => "field",
        Kind::Variant => "variant",
        Kind::Parameter => "parameter",
        Kind::TypeParameter => "type_parameter",
        Kind::Local => "local",
        Kind::Import | Kind::Glob => "import",
        _ => decl.kind().as_str(),
    }
}

/// From its name's line up to its body, or else that line alone.
fn signature(lines: &Lines, decl: Decl<'_>, name: Span) -> String {
    let line = lines.line_around(name.start);
    let end = match decl.detail().body {
        body if body > name.end && decl.symbol().kind != Kind::Variable => {
            body.min(name.end + LONGEST_SIGNATURE)
        }
        _ => line.end.min(name.end + AROUND_NAME),
    };
    let start = line.start.max(name.start.saturating_sub(AROUND_NAME));
    let text = String::from_utf8_lossy(lines.text(Span { start, end }));
    let indent = &text[..text.len() - text.trim_start().len()];
    let dedented: Vec<&str> = text.lines().map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
    dedented.join("\n").trim_end_matches(|it: char| it == '{' || it.is_whitespace()).to_owned()
}
