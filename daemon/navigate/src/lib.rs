//! What an editor asks of one view: the names at positions, and the ranges of answers.
//!
//! - `lines`: between bytes, and lines and columns.
//! - `names`: what a name means.
//! - `symbol`: a declaration as it is shown.
//! - `references`, `listing`: where a symbol is named, and which there are.

mod lines;
mod listing;
mod names;
mod references;
mod symbol;

use std::collections::hash_map::Entry;

use aracne_model::Span;
use aracne_query::{Error, Query};
use aracne_topology::{Decl, File, FileId};
use rustc_hash::FxHashMap;

pub use lines::{Lines, Position, Range, Unit};
pub use listing::{find, outline};
pub use names::Meaning;
pub use references::Site;
pub use symbol::Symbol;

/// One request's view, with the lines of each file that it has needed.
pub struct Navigator<'g> {
    query: Query<'g>,
    unit: Unit,
    lines: FxHashMap<FileId, Lines>,
}

/// What a position or an ID points at.
#[derive(Default)]
pub struct Spot<'g> {
    pub meanings: Vec<Meaning<'g>>,
    pub name: Option<Range>,
    /// The innermost node around a position.
    pub enclosing: Option<Decl<'g>>,
}

impl<'g> Navigator<'g> {
    pub fn new(query: Query<'g>, unit: Unit) -> Navigator<'g> {
        Navigator { query, unit, lines: FxHashMap::default() }
    }

    /// By an absolute path, or one from the root.
    pub fn file(&self, path: &str) -> Result<&'g File, Error> {
        let file = self.query.paths(path).find_map(|path| self.query.source_file(&path));
        file.ok_or_else(|| Error::Invalid(format!("`{path}` is not an indexed source file")))
    }

    pub fn by_id(&self, id: &str) -> Result<Spot<'g>, Error> {
        let decl = self.query.graph.by_id(id).and_then(|resource| resource.decl());
        let decl = decl.ok_or_else(|| Error::Invalid(format!("no declaration or file has the ID `{id}`")))?;
        Ok(Spot { meanings: vec![Meaning::sure(decl)], ..Spot::default() })
    }

    pub fn at(&mut self, path: &str, position: Position) -> Result<Spot<'g>, Error> {
        let (graph, file) = (self.query.graph, self.file(path)?);
        let lines = self.lines(file)?;
        let at = lines.offset(position).ok_or_else(|| {
            let Position { line, column } = position;
            Error::Invalid(format!("{} has no line {line}, column {column}; both count from 1", file.path))
        })?;
        // A cursor may also stand just after a name.
        let touched = written_names(file, lines).filter(|span| span.start <= at && at <= span.end);
        let name = touched.min_by_key(|span| (span.end == at, span.end - span.start));
        let nodes = file.facts.nodes().skip(1).map(|id| Decl { file, id });
        let around = nodes.filter(|node| node.detail().span.contains(at));
        let innermost = around.min_by_key(|node| node.detail().span.range().len());
        Ok(Spot {
            meanings: name.map(|name| names::meanings(graph, file, name)).unwrap_or_default(),
            name: name.map(|name| lines.range(name)),
            enclosing: innermost.or(Some(Decl::of_file(file))),
        })
    }

    pub fn range(&mut self, file: &File, span: Span) -> Result<Range, Error> {
        Ok(self.lines(file)?.range(span))
    }

    /// That of the name which starts at each of these bytes; empty where none does.
    pub fn name_ranges(
        &mut self,
        file: &File,
        starts: impl Iterator<Item = u32>,
    ) -> Result<Vec<Range>, Error> {
        let lines = self.lines(file)?;
        let mut ends: FxHashMap<u32, u32> = starts.map(|start| (start, start)).collect();
        for name in written_names(file, lines) {
            ends.entry(name.start).and_modify(|end| *end = name.end.max(*end));
        }
        let mut spans: Vec<Span> = ends.into_iter().map(|(start, end)| Span { start, end }).collect();
        spans.sort_unstable();
        Ok(spans.into_iter().map(|span| lines.range(span)).collect())
    }

    fn lines(&mut self, file: &File) -> Result<&Lines, Error> {
        Ok(match self.lines.entry(file.id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Lines::new(self.query.source(file)?, self.unit)),
        })
    }
}

/// The names that stand in the text as the facts spell them.
fn written_names<'a>(file: &'a File, lines: &'a Lines) -> impl Iterator<Item = Span> + 'a {
    let is_written = |&(span, text): &(Span, &str)| !text.is_empty() && lines.text(span) == text.as_bytes();
    names::all_names(file).filter(is_written).map(|(span, _)| span)
}
