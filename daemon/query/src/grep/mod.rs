//! `grep`: names, descriptions and text, in that order.
//!
//! Invariant: every line that the pattern matches is in the answer or counted as cut, in an order that
//! depends on the sources alone.
//!
//! `files` says where to look and `needle` where not to. `search` sorts one file's `lines` into declarations,
//! `rank` orders and cuts, `headers` weighs the annotations, and `render` prints the `answer`.

mod answer;
mod declarations;
mod files;
mod headers;
mod lines;
mod needle;
mod pattern;
mod rank;
mod render;
mod screen;
mod search;

use answer::Layout;
pub use answer::{FileMatches, Group, Matches, Row, RowKind, Skipped, Tier};
pub use declarations::{DeclarationHit, DeclarationSearch};
use pattern::Pattern;
use rayon::prelude::*;
use search::{Outcome, Search};

use crate::{Error, Query};

const DEFAULT_ROW_LIMIT: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct GrepRequest {
    pub pattern: String,
    /// Files and folders, or one ID. None means the working folder.
    pub operands: Vec<String>,
    pub ignore_case: bool,
    pub fixed_string: bool,
    pub whole_word: bool,
    pub whole_line: bool,
    /// Each a glob, or several between commas; as are the next two.
    pub globs: Vec<String>,
    pub exclude: Vec<String>,
    pub exclude_dirs: Vec<String>,
    /// Empty means any.
    pub file_type: String,
    pub mode: GrepMode,
    pub before: u32,
    pub after: u32,
    /// The most matches from one file.
    pub max_count: Option<u32>,
    /// The most rows in all. Absent or 0 means 200; negative means no limit.
    pub head_limit: Option<i64>,
    /// The answer is only to be printed, so a group that can get no header need not name its resource.
    pub is_for_print: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GrepMode {
    #[default]
    Content,
    FilesWithMatches,
    Count,
}

impl Query<'_> {
    /// Searches on all cores.
    pub fn grep(&self, request: &GrepRequest) -> Result<Matches, Error> {
        let pattern = Pattern::new(request)?;
        let mut scope = self.scope(request, pattern.needle.as_ref())?;
        let search = Search { query: self, request, pattern: &pattern, within: scope.within };
        search.add_sifted_out_declarations(&mut scope.paths)?;
        let searched = scope
            .paths
            .par_iter()
            .map_init(|| lines::searcher(request).build(), |it, path| search.file(it, path));
        let outcomes: Vec<Outcome<'_>> = searched.filter_map(Result::transpose).collect::<Result<_, _>>()?;

        let (mut found, mut skipped) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Outcome::Hits(hits) => found.push(hits),
                Outcome::Unreadable(path, error) => skipped.push(Skipped { path, reason: error.to_string() }),
            }
        }
        let layout = Layout {
            pattern,
            mode: request.mode,
            has_context: request.before > 0 || request.after > 0,
            speaks_in_lines: self.speaks_in_lines(),
            headers: None,
        };
        let mut matches =
            Matches { groups: Vec::new(), files: Vec::new(), more: 0, more_declarations: 0, skipped, layout };
        let limit = match request.head_limit {
            None | Some(0) => Some(DEFAULT_ROW_LIMIT),
            Some(limit) => usize::try_from(limit).ok(),
        };
        let is_crowded = self.rank(&mut matches, &found, limit, request.is_for_print);
        matches.layout.headers = self.headers(&matches, is_crowded);
        if self.written.watches_gaps() && request.mode == GrepMode::Content {
            let headed = matches.groups.iter().filter(|group| Some(group.tier) <= matches.layout.headers);
            let named = headed.filter_map(|group| self.graph.by_id(&group.resource.as_ref()?.id));
            named.for_each(|resource| self.want_description(resource));
        }

        let rows: usize = matches.groups.iter().map(|group| group.rows.len()).sum();
        let mut listed = found.iter().filter(|file| file.is_binary || request.mode != GrepMode::Content);
        let fitting = listed.by_ref().take(limit.map_or(usize::MAX, |limit| limit - rows));
        matches.files = fitting
            .map(|it| FileMatches { path: it.path.clone(), count: it.count, binary: it.is_binary })
            .collect();
        matches.more += listed.count();
        Ok(matches)
    }
}
