//! The text of one fence: needed imports, then declarations in line order.
//!
//! Invariant: what is kept is a union of byte ranges, so no line is shown twice however the asked
//! declarations nest, and one that was asked for by name shows through a fold around it.

use std::ops::Range;

use aracne_model::config::FileMode;
use aracne_model::{Kind, Outdated};
use aracne_topology::{Decl, File};

use super::fold::{self, Fold};
use super::{Excerpt, imports};
use crate::{Query, text};

/// What a reader has seen of one file.
pub struct Shown<'g> {
    pub file: &'g File,
    /// The nodes that were asked for or brought along.
    pub nodes: Vec<Decl<'g>>,
    /// Sorted, and apart from each other.
    pub ranges: Vec<Range<usize>>,
    pub folds: Vec<Fold<'g>>,
}

impl<'g> Shown<'g> {
    pub fn has_byte(&self, at: u32) -> bool {
        let after = self.ranges.partition_point(|range| range.start <= at as usize);
        after > 0 && (at as usize) < self.ranges[after - 1].end
    }

    /// Whether the node's code, or at least its signature, is on the page.
    pub fn has(&self, node: Decl<'g>) -> bool {
        node.file.id == self.file.id
            && (self.nodes.contains(&node) || !node.is_file() && self.has_byte(node.detail().span.start))
    }

    fn keep(&mut self, source: &[u8], node: Decl<'g>, limit: u32) {
        let fold = (fold::line_count(node) > limit).then(|| fold::body(source, node, true)).flatten();
        for span in node.spans() {
            let lines = fold::widened(source, span.range());
            let folded = fold.as_ref().filter(|fold| lines.contains(&fold.range.start));
            self.ranges.push(lines.start..folded.map_or(lines.end, |fold| fold.range.start));
        }
        if let Some(mut fold) = fold {
            if node.symbol().kind.holds_methods() {
                self.ranges.extend(fold::outline(source, &mut fold));
            }
            self.folds.push(fold);
        }
        self.keep_block_around(source, node);
    }

    /// A block that adds methods to a type has no ID for context to name, so its head and end are shown.
    fn keep_block_around(&mut self, source: &[u8], node: Decl<'g>) {
        let block = node.at(node.symbol().parent);
        let span = block.detail().span;
        if block.symbol().kind == Kind::Extension
            && span.start < node.detail().span.start
            && span.end > span.start
        {
            let end = span.end as usize;
            self.ranges.extend([fold::signature(source, block), fold::widened(source, end - 1..end)]);
        }
    }

    fn keep_skeleton(&mut self, source: &[u8], threshold: u32) {
        let mut long: Vec<_> =
            Decl::of_file(self.file).contents().filter(|&it| fold::line_count(it) > threshold).collect();
        long.sort_by_key(|node| node.detail().span);
        let mut from = text::line_start(source, 0);
        for fold in long.into_iter().filter_map(|node| fold::body(source, node, false)) {
            if fold.range.start >= from {
                self.ranges.push(from..fold.range.start);
                from = fold.range.end;
                self.folds.push(fold);
            }
        }
        self.ranges.push(from..source.len());
    }

    fn unite(&mut self) {
        self.ranges.retain(|range| !range.is_empty());
        self.ranges.sort_unstable_by_key(|range| range.start);
        self.ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        // A declaration is folded once, whether as part of a skeleton, or as too long, or both.
        self.folds
            .sort_by_key(|fold| (fold.range.end, std::cmp::Reverse(fold.range.start), !fold.is_oversized));
        self.folds.dedup_by_key(|fold| fold.node);
    }

    fn hidden_lines(&self, source: &[u8], fold: &Fold<'g>) -> usize {
        let inside = self.ranges.iter().map(|it| it.start.max(fold.range.start)..it.end.min(fold.range.end));
        let kept: usize = inside.filter_map(|range| source.get(range)).map(text::count_lines).sum();
        text::count_lines(&source[fold.range.clone()]).saturating_sub(kept)
    }

    fn write(&self, out: &mut Vec<u8>, source: &[u8], speaks_in_lines: bool) {
        let mut folds = self.folds.iter().peekable();
        let mut mark_up_to = |out: &mut Vec<u8>, at: usize| {
            while let Some(fold) = folds.next_if(|fold| fold.range.end <= at) {
                match self.hidden_lines(source, fold) {
                    0 => {}
                    lines => fold.push_marker(out, source, lines, speaks_in_lines),
                }
            }
        };
        let mut previous_end = None;
        for range in &self.ranges {
            mark_up_to(out, range.start);
            let is_folded =
                |at: usize| self.folds.iter().any(|it| (it.range.start..=it.range.end).contains(&at));
            let opens_block = |end: usize| source[..end].trim_ascii_end().ends_with(b"{");
            let closes_block = source[range.clone()].trim_ascii_start().starts_with(b"}");
            let is_apart = previous_end.map_or(!out.is_empty(), |end| !opens_block(end) || is_folded(end));
            if is_apart && !closes_block && !is_folded(range.start) {
                out.push(b'\n');
            }
            text::push_lines(out, &source[range.clone()]);
            previous_end = Some(range.end);
        }
        mark_up_to(out, usize::MAX);
    }
}

impl<'g> Query<'g> {
    /// The text for nodes of one file, at least one, with the imports that they need.
    pub(super) fn excerpt(&self, nodes: &[Decl<'g>], full: bool) -> Result<(Excerpt, Shown<'g>), Outdated> {
        let file = nodes[0].file;
        let source = self.source(file)?;
        let shown = self.select(&source, nodes, full);
        let mut out = Vec::with_capacity(shown.ranges.iter().map(Range::len).sum::<usize>() + 256);
        if !nodes.iter().any(|node| node.is_file()) {
            imports::write(&mut out, &source, &shown, self.graph);
        }
        shown.write(&mut out, &source, self.speaks_in_lines());
        Ok((Excerpt { path: String::from(&*file.path), source: out.into(), indexed: true }, shown))
    }

    /// The text of one node alone.
    pub(super) fn declaration(&self, node: Decl<'g>) -> Result<(Vec<u8>, Shown<'g>), Outdated> {
        let (source, mut out) = (self.source(node.file)?, Vec::new());
        let shown = self.select(&source, &[node], false);
        shown.write(&mut out, &source, self.speaks_in_lines());
        Ok((out, shown))
    }

    fn select(&self, source: &[u8], nodes: &[Decl<'g>], full: bool) -> Shown<'g> {
        let settings = &self.config.read;
        let is_skeleton = !full && self.config.file_mode() == FileMode::Skeleton;
        let threshold = if is_skeleton { settings.skeleton_threshold } else { u32::MAX };
        let limit = if full || settings.max_symbol_lines == 0 { u32::MAX } else { settings.max_symbol_lines };
        let mut shown =
            Shown { file: nodes[0].file, nodes: nodes.to_vec(), ranges: Vec::new(), folds: Vec::new() };
        for &node in nodes {
            if node.is_file() {
                shown.keep_skeleton(source, threshold);
            } else {
                shown.keep(source, node, limit);
            }
        }
        shown.unite();
        shown
    }
}
