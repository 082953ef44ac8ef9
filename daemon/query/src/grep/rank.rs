//! Orders the hits, and cuts them to the row limit.
//!
//! Invariant: every match that is not in the answer is counted in it.

use aracne_topology::Decl;
use rayon::prelude::*;

use super::headers::is_crowded;
use super::lines::Hit;
use super::pattern::Pattern;
use super::search::{FileHits, Run};
use super::{Group, Matches, Row, RowKind, Tier};
use crate::{Query, Text, text};

/// A longer line is cut to this many bytes around its first match.
const MAX_LINE_BYTES: usize = 500;
const BYTES_BEFORE_MATCH: usize = 100;
const MIN_DECLARATION_ROWS: usize = 5;
const UNLIMITED_DECLARATION_ROWS: usize = 50;

impl<'g> Query<'g> {
    /// Gives whether the text matches are in too many declarations to name them.
    pub(super) fn rank(
        &self,
        matches: &mut Matches,
        files: &[FileHits<'g>],
        limit: Option<usize>,
        is_for_print: bool,
    ) -> bool {
        let mut runs: Vec<(&FileHits<'g>, &Run<'g>)> =
            files.iter().flat_map(|file| file.runs.iter().map(move |run| (file, run))).collect();
        if !matches.layout.has_context {
            runs.sort_by_cached_key(|(file, run)| {
                (run.tier, file.is_test || run.node.is_some_and(Decl::is_test), run.fit)
            });
        }
        let per_tier =
            limit.map_or(UNLIMITED_DECLARATION_ROWS, |limit| (limit / 4).max(MIN_DECLARATION_ROWS));
        let (mut room, mut declaration_room) = (limit.unwrap_or(usize::MAX), [per_tier; 3]);
        let mut kept = Vec::new();
        for (file, run) in runs {
            let all = &file.hits[run.hits.clone()];
            let mut hits = &all[..all.len().min(room)];
            if hits.iter().all(|hit| hit.kind != RowKind::Match) {
                let tier_room = &mut declaration_room[run.tier as usize];
                match count(hits, RowKind::Declaration) {
                    rows if (1..=*tier_room).contains(&rows) => *tier_room -= rows,
                    _ => hits = &[],
                }
            }
            matches.more += count(&all[hits.len()..], RowKind::Match);
            matches.more_declarations += count(&all[hits.len()..], RowKind::Declaration);
            room = if all.len() > room { 0 } else { room - hits.len() };
            kept.extend((!hits.is_empty()).then_some((file, run, hits)));
        }
        let is_crowded =
            is_crowded(kept.iter().filter(|it| it.1.tier == Tier::Text).filter_map(|it| it.1.node));
        let is_named = |run: &Run<'g>| !(is_for_print && is_crowded && run.tier == Tier::Text);
        let pattern = &matches.layout.pattern;
        let groups = kept.into_par_iter().with_min_len(256).map(|(file, run, hits)| Group {
            path: file.path.clone(),
            resource: run.node.filter(|_| is_named(run)).map(|node| self.known_summary(node)),
            tier: run.tier,
            rows: hits.iter().map(|hit| row(file, hit, pattern)).collect(),
        });
        matches.groups = groups.collect();
        is_crowded
    }
}

fn count(hits: &[Hit], kind: RowKind) -> usize {
    hits.iter().filter(|hit| hit.kind == kind).count()
}

fn row(file: &FileHits<'_>, hit: &Hit, pattern: &Pattern) -> Row {
    let line = text::without_terminator(&file.bytes[hit.bytes.clone()]);
    let mut kept = 0..line.len();
    if line.len() > MAX_LINE_BYTES {
        let wanted = pattern.find(line, 0).map_or(0, |found| found.start.saturating_sub(BYTES_BEFORE_MATCH));
        let start = text::character_start(line, wanted.min(line.len() - MAX_LINE_BYTES));
        kept = start..text::character_start(line, line.len().min(start + MAX_LINE_BYTES));
    }
    Row {
        line: hit.line,
        kind: hit.kind,
        text: Text::of(&file.bytes, hit.bytes.start + kept.start..hit.bytes.start + kept.end),
        cut_before: kept.start as u32,
        cut_after: (line.len() - kept.end) as u32,
    }
}
