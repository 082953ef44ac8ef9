//! One file's matching lines, sorted into the declarations that they stand in.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use aracne_model::{Flags, Outdated, SymbolId};
use aracne_topology::{Decl, File};
use grep_searcher::Searcher;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::lines::{self, Hit};
use super::pattern::{Fit, Pattern};
use super::{GrepMode, GrepRequest, RowKind, Tier};
use crate::{Error, Query, text};

/// A larger file is searched as a stream.
const MAX_HELD_BYTES: u64 = 16 << 20;

pub struct Search<'q, 'g> {
    pub query: &'q Query<'g>,
    pub request: &'q GrepRequest,
    pub pattern: &'q Pattern,
    pub within: Option<Decl<'g>>,
}

pub enum Outcome<'g> {
    Hits(FileHits<'g>),
    Unreadable(Arc<str>, io::Error),
}

pub struct FileHits<'g> {
    pub path: Arc<str>,
    /// The lines that `hits` point to.
    pub bytes: Arc<[u8]>,
    pub is_binary: bool,
    pub is_test: bool,
    /// Matching lines.
    pub count: usize,
    /// In line order.
    pub hits: Vec<Hit>,
    /// Divides `hits`.
    pub runs: Vec<Run<'g>>,
}

/// Consecutive hits in one declaration, or in none.
pub struct Run<'g> {
    pub node: Option<Decl<'g>>,
    pub tier: Tier,
    pub fit: Fit,
    pub hits: Range<usize>,
}

/// A declaration whose name or description matches.
struct Standing {
    node: SymbolId,
    tier: Tier,
    fit: Fit,
}

impl<'g> Search<'_, 'g> {
    /// A file's filter knows neither written or borrowed descriptions nor qualified names such as `Cart.add`.
    pub fn add_sifted_out_declarations(&self, paths: &mut Vec<Arc<str>>) -> Result<(), Error> {
        if self.pattern.needle.is_none() || self.request.mode != GrepMode::Content {
            return Ok(());
        }
        let all = self.query.graph.files().map(|file| &**file);
        let mut files: Vec<&File> =
            all.filter(|file| self.pattern.is_qualified || file.borrows_descriptions()).collect();
        if !self.pattern.is_qualified {
            files.extend(self.query.written.paths().filter_map(|path| self.query.source_file(path)));
        }
        let standing = files.into_par_iter().filter(|file| !self.standings(file, false).is_empty());
        let mut wanted: FxHashSet<&str> = standing.map(|file| &*file.path).collect();
        if !wanted.is_empty() {
            wanted.extend(paths.iter().map(|path| &**path));
            let mut all = self.query.scope(self.request, None)?.paths;
            all.retain(|path| wanted.contains(&**path));
            *paths = all;
        }
        Ok(())
    }

    /// Nothing if nothing in the file matches.
    pub fn file(&self, searcher: &mut Searcher, path: &Arc<str>) -> Result<Option<Outcome<'g>>, Outdated> {
        let found = match self.within.map(|node| node.file).or_else(|| self.query.source_file(path)) {
            Some(file) => {
                let bytes = self.query.sources.indexed_in_passing(path, file.content)?;
                Ok(self.in_bytes(searcher, path, Some(file), &bytes))
            }
            None => match self.query.sources.read_up_to(path, MAX_HELD_BYTES) {
                Ok(bytes) => Ok(self.in_bytes(searcher, path, None, &text::without_utf16(bytes))),
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => self.in_stream(path),
                // It has vanished, or is an empty folder or a pipe.
                Err(error) if is_no_file(&error) => return Ok(None),
                Err(error) => Err(error),
            },
        };
        Ok(match found {
            Ok(found) => (found.count > 0 || !found.runs.is_empty()).then_some(Outcome::Hits(found)),
            Err(error) => Some(Outcome::Unreadable(path.clone(), error)),
        })
    }

    fn in_bytes(
        &self,
        searcher: &mut Searcher,
        path: &Arc<str>,
        file: Option<&'g File>,
        bytes: &[u8],
    ) -> FileHits<'g> {
        let ranges: Vec<_> = match self.within {
            Some(node) => {
                node.spans().into_iter().map(|span| text::whole_lines(bytes, span.range())).collect()
            }
            None => std::iter::once(text::line_start(bytes, 0)..bytes.len()).collect(),
        };
        let hits = lines::in_ranges(searcher, self.pattern, bytes, &ranges);
        let is_binary = !hits.is_empty() && text::is_binary(bytes);
        self.sorted(path, file, bytes, hits, is_binary)
    }

    fn in_stream(&self, path: &Arc<str>) -> io::Result<FileHits<'g>> {
        let found = lines::in_stream(self.request, self.pattern, self.query.sources.stream(path)?)?;
        Ok(self.sorted(path, None, &found.lines, found.hits, found.is_binary))
    }

    fn sorted(
        &self,
        path: &Arc<str>,
        file: Option<&'g File>,
        bytes: &[u8],
        mut hits: Vec<Hit>,
        is_binary: bool,
    ) -> FileHits<'g> {
        let count = hits.iter().filter(|hit| hit.kind == RowKind::Match).count();
        let mut runs = Vec::new();
        if is_binary || self.request.mode != GrepMode::Content {
            hits = Vec::new();
        } else if let Some(file) = file {
            runs = self.sort_into_declarations(file, bytes, &mut hits, count);
        } else if count > 0 {
            runs.push(Run { node: None, tier: Tier::Text, fit: Fit::Part, hits: 0..hits.len() });
        }
        let is_test = file.is_some_and(|file| file.placement().is_test);
        let bytes = lines::extracted(bytes, &mut hits);
        FileHits { path: path.clone(), bytes, is_binary, is_test, count, hits, runs }
    }

    fn sort_into_declarations(
        &self,
        file: &'g File,
        bytes: &[u8],
        hits: &mut Vec<Hit>,
        count: usize,
    ) -> Vec<Run<'g>> {
        let standings = self.standings(file, count > 0);
        if count > 0 {
            place(file, hits);
        }
        let mut with_lines: Vec<SymbolId> = Vec::new();
        if !standings.is_empty() {
            with_lines.extend(hits.iter().filter(|hit| hit.kind == RowKind::Match).map(|hit| hit.node));
            with_lines.sort_unstable();
        }
        let room = self.request.max_count.map_or(usize::MAX, |max| (max as usize).saturating_sub(count));
        let lineless = standings.iter().filter(|it| with_lines.binary_search(&it.node).is_err()).take(room);
        let found = hits.len();
        hits.extend(lineless.map(|it| declaration_line(bytes, Decl { file, id: it.node })));
        if hits.len() > found {
            hits.sort_by_key(|hit| (hit.line, hit.kind));
            hits.dedup_by_key(|hit| hit.line);
        }
        attach_context(hits);

        let mut start = 0;
        let runs = hits.chunk_by(|one, next| one.node == next.node).map(|run| {
            let node = Decl { file, id: run[0].node };
            let standing =
                standings.binary_search_by_key(&node.id, |it| it.node).ok().map(|at| &standings[at]);
            let (tier, fit) = standing.map_or((Tier::Text, Fit::Part), |it| (it.tier, it.fit));
            start += run.len();
            Run { node: (!node.is_file()).then_some(node), tier, fit, hits: start - run.len()..start }
        });
        runs.collect()
    }

    /// By node. A name is part of its file's text, so most files' names need not be looked at.
    fn standings(&self, file: &'g File, has_matches: bool) -> Vec<Standing> {
        let checks_names = has_matches || self.pattern.may_match_names_alone();
        let described = &self.query.config.grep.description_kinds;
        if !checks_names && described.is_empty() {
            return Vec::new();
        }
        let mut scratch = String::new();
        let is_inside = |node: &Decl<'g>| {
            self.within.is_none_or(|it| it.detail().span.contains(node.detail().span.start))
        };
        let standings = declarations(file).filter(is_inside).filter_map(|node| {
            if let Some(fit) = checks_names.then(|| self.pattern.fit(node, &mut scratch)).flatten() {
                return Some(Standing { node: node.id, tier: Tier::Name, fit });
            }
            let description =
                if described.contains(&node.kind()) { self.query.description(node) } else { "" };
            let matches = !description.is_empty() && self.pattern.is_in(description);
            matches.then_some(Standing { node: node.id, tier: Tier::Description, fit: Fit::Part })
        });
        let mut standings: Vec<Standing> = standings.collect();
        standings.sort_unstable_by_key(|standing| standing.node);
        standings
    }
}

fn is_no_file(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory | io::ErrorKind::Other)
}

/// A file's nodes but itself, in no meaningful order. Passes over locals, which are most symbols.
fn declarations(file: &File) -> impl Iterator<Item = Decl<'_>> {
    let symbols = file.facts.slots.iter().map(move |&(_, id)| Decl { file, id });
    symbols.filter(|decl| decl.symbol().is(Flags::NODE))
}

/// Gives each hit the innermost node whose lines it is on.
fn place(file: &File, hits: &mut [Hit]) {
    let facts = &file.facts;
    let pieces = facts.slots.iter().filter_map(|&(_, id)| Some((facts.detail(id), facts.node_of(id)?)));
    let mut holding: Vec<_> = pieces
        .filter_map(|(detail, node)| {
            let first = hits.partition_point(|hit| hit.line < detail.start_line);
            let count = hits[first..].partition_point(|hit| hit.line <= detail.end_line);
            (count > 0).then_some((detail, node, first..first + count))
        })
        .collect();
    // Of nodes on the very same lines the outermost names them, so it comes last.
    holding.sort_unstable_by_key(|(it, node, _)| std::cmp::Reverse((it.end_line - it.start_line, *node)));
    for (_, node, range) in holding {
        hits[range].iter_mut().for_each(|hit| hit.node = node);
    }
}

/// A context line stays with the nearest match, so that no header stands over context alone.
fn attach_context(hits: &mut [Hit]) {
    let mut from = 0;
    while let Some(start) = (from..hits.len()).find(|&at| hits[at].kind == RowKind::Context) {
        from = (start..hits.len()).find(|&at| hits[at].kind != RowKind::Context).unwrap_or(hits.len());
        let around = [start.checked_sub(1), (from < hits.len()).then_some(from)];
        for at in start..from {
            let line = hits[at].line;
            let distance = |&other: &usize| {
                let lines = hits[other].line.abs_diff(line) as usize;
                (lines != other.abs_diff(at), lines)
            };
            if let Some(nearest) = around.into_iter().flatten().min_by_key(distance) {
                hits[at].node = hits[nearest].node;
            }
        }
    }
}

/// The line that has a node's name, or else its first.
fn declaration_line(bytes: &[u8], node: Decl<'_>) -> Hit {
    let (span, at) = (node.detail().span, node.symbol().at);
    let (start, at) = (span.start as usize, if span.contains(at) { at } else { span.start } as usize);
    let line = node.detail().start_line + text::count_line_ends(&bytes[start..at]) as u32;
    Hit { line, kind: RowKind::Declaration, bytes: text::whole_lines(bytes, at..at), node: node.id }
}
