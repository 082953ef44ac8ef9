//! Some lines of a file, as `head`, `tail` and `sed -n` ask for them.
//!
//! Invariant: every line that was asked for is shown, in order. Only the signatures of the
//! declarations that they start inside, and markers for the gaps, stand beside them.

use std::ops::{Range, RangeInclusive};

use aracne_model::Outdated;
use aracne_model::config::ContextFilter;
use aracne_topology::{Decl, File};

use super::entries::Entries;
use super::excerpt::Shown;
use super::fold::{self, Fold};
use super::{Excerpt, Reading};
use crate::query::nodes;
use crate::{Query, text};

/// Context may weigh this share of the lines, or the floor if that is more.
const CONTEXT_PERCENT: usize = 60;
const MIN_CONTEXT_BYTES: usize = 600;

impl<'g> Query<'g> {
    /// These lines, which must exist, with what they mention.
    pub fn window(&self, file: &'g File, lines: RangeInclusive<u32>) -> Result<Reading, Outdated> {
        let source = self.source(file)?;
        let (first, last) = lines.into_inner();
        let all = text::lines(&source, text::line_start(&source, 0)..source.len());
        let asked = all.take(last as usize).skip(first as usize - 1);
        let asked = asked.reduce(|one, next| one.start..next.end).unwrap_or_default();
        // Outermost first: those that hold both this line and the next.
        let open_after = |line: u32| -> Vec<Decl<'g>> {
            let is_open = |it: &Decl<'g>| (it.detail().start_line..it.detail().end_line).contains(&line);
            nodes(file).filter(|node| !node.is_file()).filter(is_open).collect()
        };
        let mark = |out: &mut Vec<u8>, node: Decl<'g>, range: Range<usize>| {
            if let Some(hidden) = source.get(range.clone()).filter(|hidden| !hidden.is_empty()) {
                let fold = Fold { node, range, is_oversized: false, unlisted: 0 };
                fold.push_marker(out, &source, text::count_lines(hidden), self.speaks_in_lines());
            }
        };

        let mut out = Vec::with_capacity(asked.len() + 256);
        let above = open_after(first - 1);
        let mut at = 0;
        for (depth, &node) in above.iter().enumerate() {
            let signature = fold::signature(&source, node);
            let start = signature.start.clamp(at, asked.start);
            at = signature.end.clamp(start, asked.start);
            text::push_lines(&mut out, &source[start..at]);
            let next = above.get(depth + 1).map_or(asked.start, |&it| fold::signature(&source, it).start);
            mark(&mut out, node, at..next);
        }
        text::push_lines(&mut out, &source[asked.clone()]);
        let mut at = asked.end;
        for node in open_after(last).into_iter().rev() {
            let end = text::whole_lines(&source, node.detail().span.range()).end.max(at);
            mark(&mut out, node, at..end);
            at = end;
        }

        let excerpt = Excerpt { path: String::from(&*file.path), source: out.into(), indexed: true };
        let mut reading =
            Reading { files: vec![excerpt], speaks_in_lines: self.speaks_in_lines(), ..Reading::default() };
        if self.config.read.context_filter != ContextFilter::Off {
            let room = (asked.len() * CONTEXT_PERCENT / 100).max(MIN_CONTEXT_BYTES);
            let shown =
                Shown { file, nodes: vec![Decl::of_file(file)], ranges: vec![asked], folds: Vec::new() };
            reading.context = Entries::new(self, room).section(self.neighbourhood(&[], &[shown]).0)?;
        }
        Ok(reading)
    }
}
