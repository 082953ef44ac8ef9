//! What a declaration says, for its words to be indexed and its meaning embedded.
//!
//! Invariant: a passage depends on one file and its descriptions alone, so a save redoes that file alone.

use std::ops::Range;

use aracne_model::{Outdated, SymbolId};
use aracne_query::Query;
use aracne_topology::{Decl, File};
use rustc_hash::FxHashMap;

use crate::words::{Analyzer, Document, Field, identifiers, parts};

/// The name, what it stands in (its type and path), the description, and the code with its comments.
const FIELDS: [Field; 4] = [
    Field { weight: 1.0, length_penalty: 0.8, usual_length: 4.0 },
    Field { weight: 0.6, length_penalty: 0.3, usual_length: 6.0 },
    Field { weight: 0.7, length_penalty: 0.3, usual_length: 10.0 },
    Field { weight: 0.55, length_penalty: 0.95, usual_length: 30.0 },
];

/// Of a body, the most that is embedded. An edit further down needs no new vector.
const GIST_BYTES: usize = 400;

pub struct Passage<'g> {
    pub decl: Decl<'g>,
    description: &'g str,
    /// Its own text, with only the names of the declarations inside it.
    body: String,
}

/// One for each of the file's nodes, in source order.
pub fn passages<'g>(query: &Query<'g>, file: &'g File) -> Result<Vec<Passage<'g>>, Outdated> {
    let source = query.source(file)?;
    let nodes = || file.facts.nodes().map(|id| Decl { file, id });
    let mut contents = FxHashMap::<SymbolId, Vec<Decl>>::default();
    for (container, node) in nodes().filter_map(|node| Some((node.container()?, node))) {
        contents.entry(container.id).or_default().push(node);
    }
    let passage = |decl: Decl<'g>| {
        let Range { start: mut at, end } = extent(decl, &source);
        let mut body = String::new();
        for &inner in contents.get(&decl.id).into_iter().flatten() {
            let hole = extent(inner, &source);
            if at <= hole.start && hole.end <= end {
                body.extend([&*String::from_utf8_lossy(&source[at..hole.start]), " ", inner.name(), " "]);
                at = hole.end;
            }
        }
        body.push_str(&String::from_utf8_lossy(&source[at..end]));
        Passage { decl, description: query.description(decl), body }
    };
    Ok(nodes().map(passage).collect())
}

/// A declaration's bytes, with the lines of comment just above it.
fn extent(decl: Decl, source: &[u8]) -> Range<usize> {
    if decl.is_file() {
        return 0..source.len();
    }
    let end = (decl.detail().span.end as usize).min(source.len());
    let start = (decl.detail().span.start as usize).min(end);
    let indent = source[..start].iter().rev().take_while(|byte| b" \t".contains(byte)).count();
    let Some(above) = source[..start - indent].strip_suffix(b"\n") else { return start..end };
    let comments = above.rsplit(|&byte| byte == b'\n').take_while(|line| is_comment(line));
    start - indent - comments.map(|line| line.len() + 1).sum::<usize>()..end
}

/// Or an attribute.
fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start().first(), Some(b'/' | b'*' | b'#'))
}

impl Passage<'_> {
    pub fn document(&self, analyzer: &mut Analyzer) -> Document {
        let place = [self.owner(), self.path()].join(" ");
        Document::new(analyzer, &FIELDS, [self.name(), &place, self.description, &self.body])
    }

    /// What is embedded: the name in words, the description, and the start of the code. Tests, often most
    /// of a project, have none.
    pub fn gist(&self) -> Option<String> {
        if self.decl.is_test() {
            return None;
        }
        let heading = [self.owner(), self.name()].into_iter().flat_map(identifiers).flat_map(parts);
        let heading = heading.collect::<Vec<_>>().join(" ").to_lowercase();
        let lines = self.body.trim_start_matches('\u{feff}').lines();
        let lines = lines.skip_while(|line| line.trim().is_empty() || is_comment(line.as_bytes()));
        let mut code = String::new();
        for word in lines.flat_map(str::split_whitespace) {
            code.extend([" ", word]);
            if code.len() > GIST_BYTES {
                code.truncate(code.floor_char_boundary(GIST_BYTES));
                break;
            }
        }
        Some(match self.description {
            "" => format!("{heading}:{code}"),
            // A docstring is part of the code too.
            description => format!("{heading}: {description}{}", code.replacen(description, "", 1)),
        })
    }

    /// A file's has no extension.
    pub fn name(&self) -> &str {
        if self.decl.is_file() {
            self.path().rsplit('/').next().unwrap_or_default()
        } else {
            self.decl.name()
        }
    }

    fn owner(&self) -> &str {
        let parent = self.decl.at(self.decl.symbol().parent);
        if self.decl.is_file() || parent.is_file() { "" } else { parent.name() }
    }

    /// Without its extension.
    fn path(&self) -> &str {
        self.decl.file.path.rsplit_once('.').map_or(&self.decl.file.path, |(stem, _)| stem)
    }
}
