//! Decides which groups get a header: those are paid for in every later turn of an agent.

use aracne_topology::Decl;
use rustc_hash::FxHashSet;

use super::{Group, Matches, RowKind, Tier};
use crate::Query;

/// The size budget's floor.
const MIN_BUDGET: usize = 2 * 1024;
/// Headers over text matches go when there are more resources than this,
const MAX_TEXT_RESOURCES: usize = 30;
/// or when they weigh over a quarter of the rows in an answer of more bytes than this.
const SMALL_ANSWER: usize = 512;

impl Query<'_> {
    /// The worst tier whose groups get a header, if any do.
    pub(super) fn headers(&self, matches: &Matches, is_crowded: bool) -> Option<Tier> {
        let groups = &matches.groups;
        let rows: usize = groups.iter().map(row_bytes).sum();
        let has_text = groups.iter().flat_map(|group| &group.rows).any(|row| row.kind == RowKind::Match);
        let budget = if has_text { self.size_budget(rows, MIN_BUDGET) } else { usize::MAX };
        let weight =
            |tier| groups.iter().filter(|it| it.tier == tier).map(|it| self.header_bytes(it)).sum::<usize>();
        let [names, descriptions, texts] = [Tier::Name, Tier::Description, Tier::Text].map(weight);

        let whole = rows + names + descriptions + texts;
        let is_heavy = whole > SMALL_ANSWER && texts * 4 > rows;
        if !is_crowded && !is_heavy && whole <= budget {
            return Some(Tier::Text);
        }
        (whole - texts <= budget).then_some(Tier::Description)
    }

    fn header_bytes(&self, group: &Group) -> usize {
        "# \n".len()
            + group.resource.as_ref().map_or(group.path.len(), |resource| {
                let address = if self.speaks_in_lines() { group.path.len() + 8 } else { resource.id.len() };
                address
                    + resource.description.len()
                    + if resource.description.is_empty() { 0 } else { " — ".len() }
            })
    }
}

pub fn is_crowded<'g>(mut over_text: impl Iterator<Item = Decl<'g>>) -> bool {
    let mut seen = FxHashSet::default();
    over_text.any(|node| seen.insert((node.file.id, node.id)) && seen.len() > MAX_TEXT_RESOURCES)
}

pub fn row_bytes(group: &Group) -> usize {
    group
        .rows
        .iter()
        .map(|row| group.path.len() + row.line.max(1).ilog10() as usize + 4 + row.text.len())
        .sum()
}
