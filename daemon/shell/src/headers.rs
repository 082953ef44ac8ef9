//! The `#` lines that we add to a searcher's output: a header over each run of rows from one
//! declaration, and then the declarations that match by name or description and have no row.
//!
//! Invariant: take those lines away, and the output is the searcher's again.

use aracne_model::Outdated;
use aracne_query::{DeclarationHit, Query, Summary, Tier};
use aracne_topology::Decl;
use rustc_hash::FxHashSet;

use crate::Told;
use crate::rows::{Placer, Searched, Sequence};

/// The floor of a search's size budget.
const MIN_BUDGET: usize = 2 * 1024;
/// Headers over text matches go when there are more declarations than this,
const MAX_TEXT_DECLARATIONS: usize = 30;
/// or when they weigh over a quarter of the rows in an answer of more bytes than this.
const SMALL_ANSWER: usize = 512;
/// Of the declarations with no row, this many are listed for a name, and as many for a description.
const LISTED_PER_TIER: usize = 5;
/// A pattern that fits more than this many says little about any one, unless it is its whole name.
const MAX_SELECTIVE_HITS: usize = 50;

/// Lines of the output, up to the next run.
struct Run<'g> {
    start: usize,
    /// Nothing if they are not from indexed code.
    node: Option<Decl<'g>>,
    tier: Tier,
}

/// Nothing if there is nothing to add, or no room for it.
pub fn annotate<'g>(
    query: &Query<'g>,
    searches: &[Searched<'g>],
    output: &[u8],
    told: &mut Told,
) -> Result<Option<Vec<u8>>, Outdated> {
    let budget = query.size_budget(output.len(), MIN_BUDGET);
    // Rows in colour cannot be placed.
    if searches.is_empty() || output.len() >= budget || output.contains(&0x1b) {
        return Ok(None);
    }
    let runs = runs(searches, output)?;
    let with_rows: FxHashSet<Decl<'g>> = runs.iter().filter_map(|run| run.node).collect();
    let is_mixed = searches[0].sequence == Sequence::Mixed;
    let weigh = |worst| with_headers(query, &runs, output, worst, is_mixed, &mut told.clone()).len();
    let (whole, without_text) = (weigh(Tier::Text), weigh(Tier::Description));
    let is_heavy = whole > SMALL_ANSWER && whole.saturating_sub(without_text) * 4 > output.len();
    let mut out = if with_rows.len() <= MAX_TEXT_DECLARATIONS && !is_heavy && whole <= budget {
        with_headers(query, &runs, output, Tier::Text, is_mixed, told)
    } else if without_text <= budget {
        with_headers(query, &runs, output, Tier::Description, is_mixed, told)
    } else {
        output.to_vec()
    };

    let mut draft = told.clone();
    let list = without_rows(query, searches, &with_rows, &mut draft);
    if !list.is_empty() && (output.is_empty() || out.len() + list.len() < budget) {
        out.extend(out.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
        out.extend(list.bytes());
        *told = draft;
    }
    Ok((out.len() > output.len()).then_some(out))
}

fn runs<'g>(searches: &[Searched<'g>], output: &[u8]) -> Result<Vec<Run<'g>>, Outdated> {
    let mut placers: Vec<_> = searches.iter().map(Placer::new).collect();
    // Context lines are not placed: they stay with the rows of their group, which `--` ends.
    let has_groups =
        matches!(searches, [only] if only.search.has_context() && only.sequence != Sequence::Mixed);
    let (mut runs, mut group_start) = (Vec::<Run<'g>>::new(), Some(0));
    let mut push = |start, node, tier| {
        if runs.last().is_none_or(|last| last.node != node) {
            runs.push(Run { start, node, tier });
        }
    };
    let mut end = 0;
    for line in output.split_inclusive(|&byte| byte == b'\n') {
        let (start, row) = (end, line.strip_suffix(b"\n").unwrap_or(line));
        end += line.len();
        if has_groups && row == b"--" {
            group_start.replace(end).into_iter().for_each(|unplaced| push(unplaced, None, Tier::Text));
            continue;
        }
        let placed = placers.iter_mut().find_map(|it| Some((it.place(row).transpose()?, it.searched)));
        match placed {
            Some((node, searched)) => {
                let node = node?;
                let is_ranked = !node.is_file() && !node.is_test();
                let hit = is_ranked.then(|| searched.declarations.hit(node, &mut String::new())).flatten();
                let start = group_start.take().filter(|_| has_groups).unwrap_or(start);
                push(start, Some(node), hit.map_or(Tier::Text, |hit| hit.tier));
            }
            None if has_groups => {}
            None => push(start, None, Tier::Text),
        }
    }
    group_start
        .filter(|&start| has_groups && start < end)
        .into_iter()
        .for_each(|it| push(it, None, Tier::Text));
    Ok(runs)
}

fn with_headers<'g>(
    query: &Query<'g>,
    runs: &[Run<'g>],
    output: &[u8],
    worst: Tier,
    is_mixed: bool,
    told: &mut Told,
) -> Vec<u8> {
    let (mut out, mut is_under_header) = (Vec::with_capacity(output.len() * 2), false);
    for (index, run) in runs.iter().enumerate() {
        let rows = &output[run.start..runs.get(index + 1).map_or(output.len(), |next| next.start)];
        let named = run.node.filter(|node| !node.is_file() && run.tier <= worst);
        match (named, run.node) {
            (Some(node), _) => {
                let summary = query.summary(node);
                let is_in_rows = memchr::memmem::find(rows, summary.description.as_bytes()).is_some();
                let describes = told.tell((&summary.id, &summary.description)) && !is_in_rows;
                out.extend(header(query, &summary, describes).bytes());
            }
            _ if !is_under_header => {}
            // Or the lines that follow would seem to belong to the last declaration named.
            (None, None) if is_mixed => out.extend(b"#\n"),
            (None, _) => out.extend(b"# other matches\n"),
        }
        is_under_header = named.is_some();
        out.extend(rows);
    }
    out
}

pub fn header(query: &Query<'_>, it: &Summary, describes: bool) -> String {
    let address = if query.speaks_in_lines() { place(it) } else { it.id.clone() };
    described(&address, if describes { &it.description } else { "" })
}

fn place(it: &Summary) -> String {
    format!("{}:{}-{}", it.path, it.start_line, it.end_line)
}

fn described(address: &str, description: &str) -> String {
    if description.is_empty() { format!("# {address}\n") } else { format!("# {address} — {description}\n") }
}

/// The list of declarations that match and have no row. Empty if the conversation knows them all.
fn without_rows<'g>(
    query: &Query<'g>,
    searches: &[Searched<'g>],
    with_rows: &FxHashSet<Decl<'g>>,
    told: &mut Told,
) -> String {
    let (mut list, mut more) = (String::new(), 0);
    for searched in searches.iter().filter(|searched| searched.sequence != Sequence::Filtered) {
        let mut hits = searched.declarations.hits().unwrap_or_default();
        if hits.len() > MAX_SELECTIVE_HITS {
            hits.retain(|hit| hit.is_whole_name);
        }
        let mut room = [LISTED_PER_TIER; 2];
        for DeclarationHit { node, tier, .. } in hits.into_iter().filter(|hit| !with_rows.contains(&hit.node))
        {
            let summary = query.summary(node);
            if told.knows(("listed", &summary.id, &summary.description)) {
                continue;
            }
            let Some(left) = room[tier as usize].checked_sub(1) else {
                more += 1;
                continue;
            };
            room[tier as usize] = left;
            told.tell(("listed", &summary.id, &summary.description));
            let describes = told.tell((&summary.id, &summary.description)) || tier == Tier::Description;
            let address = format!("{} ({})", summary.id, place(&summary));
            list += &described(&address, if describes { &summary.description } else { "" });
        }
    }
    match more {
        _ if list.is_empty() => list,
        0 => format!("# Also by name or description:\n{list}"),
        _ => format!("# Also by name or description:\n{list}# … {more} more\n"),
    }
}
