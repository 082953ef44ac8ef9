//! Which declaration each line of a searcher's output comes from.
//!
//! Invariant: a line is placed only if the indexed file has that very text there, and the pattern
//! matches it. So output of another shape, or of another program, is never given a wrong header.

use std::sync::Arc;

use aracne_model::{Flags, Outdated};
use aracne_query::{DeclarationSearch, GrepRequest, Query};
use aracne_topology::{Decl, File};
use memchr::memchr_iter;
use rustc_hash::FxHashMap;

use crate::forms::Search;
use crate::operands::{Operand, indexed_file};

/// How a doc comment's, an attribute's or a decorator's lines start.
const PREAMBLES: &[&[u8]] = &[b"//", b"/*", b"*", b"#", b"@"];

/// How much of the output is a search's rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequence {
    /// All of it, from the first row on.
    Whole,
    /// All of it, after `tail` or the like.
    Part,
    /// All of it, after a second pattern.
    Filtered,
    /// Other commands print too.
    Mixed,
}

/// A search that has run.
pub struct Searched<'g> {
    query: Query<'g>,
    pub search: Search,
    pub sequence: Sequence,
    pub declarations: DeclarationSearch<'g>,
    /// The one file searched, if rows do not name it.
    only_file: Option<String>,
}

impl<'g> Searched<'g> {
    /// Nothing if it prints no rows, or looks at no indexed code.
    pub fn new(query: Query<'g>, search: Search, sequence: Sequence) -> Option<Searched<'g>> {
        let typed = Some(search.request.operands.clone()).filter(|it| !it.is_empty());
        let typed = typed.unwrap_or_else(|| vec![".".to_owned()]);
        let mut operands: Vec<_> = typed.iter().map(|it| Operand::on_disk(&query, it)).collect();
        let is_one_file = matches!(operands[..], [Operand::File(_)]);
        operands.retain(|it| search.is_recursive || !matches!(it, Operand::Folder(_)));
        let paths = operands.iter().filter_map(|it| it.path(query.root)?.into_os_string().into_string().ok());
        let request = GrepRequest { operands: paths.collect(), ..search.request.clone() };
        if request.operands.is_empty() || !search.prints_rows() {
            return None;
        }
        let only_file = typed.into_iter().next().filter(|_| is_one_file && !search.always_has_paths);
        let declarations = DeclarationSearch::new(query, request).ok()?;
        Some(Searched { query, search, sequence, declarations, only_file })
    }
}

/// Places one search's rows, taken in order.
pub struct Placer<'s, 'g> {
    pub searched: &'s Searched<'g>,
    /// By the path as rows spell it.
    files: FxHashMap<&'s [u8], Option<Opened<'g>>>,
}

impl<'s, 'g> Placer<'s, 'g> {
    pub fn new(searched: &'s Searched<'g>) -> Self {
        Placer { searched, files: FxHashMap::default() }
    }

    /// The innermost declaration that a row belongs to, or else its file.
    pub fn place(&mut self, row: &'s [u8]) -> Result<Option<Decl<'g>>, Outdated> {
        match &self.searched.only_file {
            // A bare line among other output could be anyone's.
            Some(_) if self.searched.sequence == Sequence::Mixed && !self.searched.search.has_numbers => {
                Ok(None)
            }
            Some(path) => self.place_in(path.as_bytes(), row),
            None => {
                let mut splits = memchr_iter(b':', row).take(2);
                splits.find_map(|at| self.place_in(&row[..at], &row[at + 1..]).transpose()).transpose()
            }
        }
    }

    fn place_in(&mut self, path: &'s [u8], rest: &[u8]) -> Result<Option<Decl<'g>>, Outdated> {
        let Searched { query, search, sequence, declarations, .. } = self.searched;
        if !self.files.contains_key(path) {
            let file = str::from_utf8(path).ok().and_then(|path| indexed_file(query, path));
            let opened = file.map(|file| Ok(Opened::new(file, query.source(file)?))).transpose()?;
            self.files.insert(path, opened);
        }
        let Some(Some(opened)) = self.files.get_mut(path) else { return Ok(None) };
        let line = match search.has_numbers {
            true => split_number(rest).filter(|&(line, text)| opened.has(line, text)).map(|(line, _)| line),
            false => opened.find(rest, *sequence == Sequence::Whole),
        };
        Ok(line.filter(|&it| declarations.matches_line(opened.line(it))).map(|line| opened.node_at(line)))
    }
}

fn split_number(row: &[u8]) -> Option<(u32, &[u8])> {
    let at = memchr::memchr(b':', row)?;
    Some((str::from_utf8(&row[..at]).ok()?.parse().ok()?, &row[at + 1..]))
}

struct Opened<'g> {
    file: &'g File,
    source: Arc<[u8]>,
    /// Where each line starts, and then where the last ends.
    starts: Vec<usize>,
    /// The last line found by its text.
    reached: u32,
}

impl<'g> Opened<'g> {
    fn new(file: &'g File, source: Arc<[u8]>) -> Self {
        let ends = memchr_iter(b'\n', &source).map(|end| end + 1);
        let starts = [0].into_iter().chain(ends).chain([source.len()]).collect();
        Opened { file, source, starts, reached: 0 }
    }

    fn line(&self, number: u32) -> &[u8] {
        let bounds = self.starts.get((number as usize).wrapping_sub(1)..).unwrap_or_default();
        let line = if let [start, end, ..] = *bounds { &self.source[start..end] } else { &[] };
        line.strip_suffix(b"\n").unwrap_or(line)
    }

    fn has(&self, number: u32, text: &[u8]) -> bool {
        // Searchers and harnesses differ on the byte order mark, on line ends and on bytes that are not UTF-8.
        fn bare(line: &[u8]) -> &[u8] {
            line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end()
        }
        let (line, text) = (bare(self.line(number)), bare(text));
        (1..self.starts.len()).contains(&(number as usize))
            && (line == text
                || line.len() < text.len()
                    && !line.is_ascii()
                    && String::from_utf8_lossy(line).as_bytes() == text)
    }

    /// Equal lines match alike, so in a whole output the next one is meant. Otherwise there must be just one.
    fn find(&mut self, text: &[u8], is_in_order: bool) -> Option<u32> {
        let from = if is_in_order { self.reached + 1 } else { 1 };
        let mut equal = (from..self.starts.len() as u32).filter(|&line| self.has(line, text));
        let line = equal.next().filter(|_| is_in_order || equal.next().is_none())?;
        self.reached = line;
        Some(line)
    }

    /// A doc comment counts for the declaration under it.
    fn node_at(&self, line: u32) -> Decl<'g> {
        let is_preamble =
            |line: u32| PREAMBLES.iter().any(|it| self.line(line).trim_ascii_start().starts_with(it));
        let documented = (line..).find(|&line| !is_preamble(line)).unwrap_or(line);
        let file = self.file;
        let symbols = file.facts.slots.iter().map(|&(_, id)| Decl { file, id });
        let around = symbols.filter(|node| {
            let (first, last) = (node.detail().start_line, node.detail().end_line);
            node.symbol().is(Flags::NODE) && (first..=last).contains(&first.clamp(line, documented))
        });
        let innermost = around.min_by_key(|it| (it.detail().end_line - it.detail().start_line, it.id));
        innermost.unwrap_or(Decl::of_file(file))
    }
}
