//! From a walk to the lists of an [`Impact`].

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aracne_model::Flags;
use aracne_query::Error;
use aracne_topology::{Decl, File};
use rustc_hash::{FxHashMap, FxHashSet};

use super::risk::Evidence;
use super::walk::Walk;
use super::*;
use crate::conventions::has_test_cases;
use crate::page::{counted, most_rows};
use crate::structure::{is_public, some_of};
use crate::{package_of, uses};

const DEFAULT_ROWS: usize = 8;
const CALL_GRAPH_ROWS: usize = 40;
const CONSUMER_ROWS: usize = 5;
const USES_SHOWN: usize = 3;

impl<'g> Analysis<'g> {
    pub(super) fn report(
        &self,
        request: &ImpactRequest,
        mut origin: Origin<'g>,
        walk: &Walk<'g>,
    ) -> Result<Impact, Error> {
        origin.present.sort_unstable();
        origin.present.dedup_by_key(|it| it.0);
        let most = most_rows(request.limit, DEFAULT_ROWS);
        let mut changed_files: Vec<&File> = origin.present.iter().map(|it| it.0.file).collect();
        changed_files.dedup_by_key(|file| file.id);
        let is_changed: FxHashSet<_> = changed_files.iter().map(|file| file.id).collect();

        let files = nearest(walk, |node| !node.is_test() && !is_changed.contains(&node.file.id));
        let mut tests = nearest(walk, |node| node.is_test());
        tests.retain(|&step| has_test_cases(walk.steps[step].node.file));
        let mut packages: BTreeMap<&str, usize> = BTreeMap::new();
        files.iter().for_each(|&step| {
            *packages.entry(package_of(&walk.steps[step].node.file.path)).or_default() += 1
        });
        let mut packages: Vec<_> = packages
            .into_iter()
            .map(|(name, files)| AffectedPackage { name: name.to_owned(), files })
            .collect();
        packages.sort_by_key(|package| Reverse(package.files));

        let layer_rules = self.layer_rules(&changed_files)?;
        let possible_files = files.iter().filter(|&&step| walk.steps[step].possible).count();
        let is_api_change =
            |&(node, kind): &(Decl<'_>, ChangeKind)| kind != ChangeKind::Added && is_public(node);
        let risk = Risk::of(&Evidence {
            resolved_files: files.len() - possible_files,
            possible_files,
            packages: packages.len(),
            changes_public: origin.present.iter().any(is_api_change) || !origin.breaks.is_empty(),
            breaks_consumers: origin.breaks.iter().any(|it| !it.consumers.is_empty()),
            is_untested: tests.is_empty() && origin.present.iter().any(|it| !it.0.is_test()),
            breaks_layers: layer_rules.iter().any(|rule| !rule.violations.is_empty()),
        });
        let affected = |step: usize| {
            let (last, chain) = (walk.steps[step], walk.chain(step));
            let removed = last.removed.map(|index| origin.removed[index].resource.id.clone());
            let chain =
                removed.into_iter().chain(chain.iter().map(|it| self.query.graph.id(it.node))).collect();
            AffectedFile {
                path: last.node.file.path.to_string(),
                depth: last.depth,
                possible: last.possible,
                chain,
            }
        };
        let most_tests = if request.tests_only { most_rows(request.limit, 0) } else { most };
        let tree = if request.call_graph {
            depth_first(walk, most_rows(request.limit, CALL_GRAPH_ROWS))
        } else {
            Page::of(Vec::new(), 0)
        };
        Ok(Impact {
            changed: self.changed(&origin, request)?,
            files: Page::of(files, most).map(affected),
            packages: Page::of(packages, most),
            tests: Page::of(tests, most_tests).map(affected),
            layer_rules,
            risk,
            call_graph: tree.map(|step| {
                let walk::Step { node, depth, possible, .. } = walk.steps[step];
                Reached { resource: self.summary(node), depth, possible }
            }),
            caveats: self.caveats(&origin, walk, request),
            api_breaks: self.api_breaks(origin.breaks, request.limit),
            tests_only: request.tests_only,
        })
    }

    fn changed(&self, origin: &Origin<'g>, request: &ImpactRequest) -> Result<Page<Changed>, Error> {
        let is_renamed = |path: &str| origin.renames.iter().any(|(old, new)| old == path || new == path);
        let present = origin.present.iter().map(|&(node, kind)| {
            (Some(node), Changed::new(self.summary(node), kind, is_public(node) && !node.is_file()))
        });
        let mut rows: Vec<_> = present.chain(origin.removed.iter().map(|it| (None, it.clone()))).collect();
        // Of a file that was only renamed, one row says all.
        rows.retain(|(node, row)| !is_renamed(&row.resource.path) || node.is_some_and(Decl::is_file));
        for (_, row) in &mut rows {
            if let Some((old, _)) = origin.renames.iter().find(|(_, new)| *new == row.resource.path) {
                (row.change, row.previous_path) = (ChangeKind::Renamed, old.clone());
            }
        }
        rows.sort_by_key(|(node, row)| (node.is_some_and(Decl::is_test), row.change, !row.is_public));
        let mut reader = self.reader();
        Page::of(rows, most_rows(request.limit, DEFAULT_ROWS)).try_map(|(node, mut row)| {
            if let Some(node) = node.filter(|node| request.details && !node.is_file()) {
                row.definition = reader.of(node.file)?.definition(node);
                for site in uses(self.query.graph, node).sites.into_iter().take(USES_SHOWN) {
                    row.uses.push(self.site(&mut reader, site, node)?);
                }
            }
            Ok(row)
        })
    }

    fn api_breaks(&self, mut breaks: Vec<Break<'g>>, limit: Limit) -> Page<ApiBreak> {
        for Break { consumers, .. } in &mut breaks {
            consumers.sort_unstable();
            consumers.dedup_by_key(|it| it.0);
            consumers.sort_by_key(|&(node, possible)| (possible, node.is_test()));
        }
        breaks.sort_by(|one, other| (other.consumers.len(), &one.id).cmp(&(one.consumers.len(), &other.id)));
        Page::of(breaks, most_rows(limit, DEFAULT_ROWS)).map(|Break { id, kind, consumers }| {
            let consumers = Page::of(consumers, most_rows(limit, CONSUMER_ROWS));
            ApiBreak {
                id,
                kind,
                consumers: consumers
                    .map(|(node, possible)| Consumer { resource: self.summary(node), possible }),
            }
        })
    }

    fn caveats(&self, origin: &Origin<'g>, walk: &Walk<'g>, request: &ImpactRequest) -> Vec<String> {
        let (graph, mut caveats) = (self.query.graph, Vec::new());
        if walk.is_cut {
            let depth = walk.steps.last().map_or(0, |step| step.depth);
            caveats.push(format!(
                "There are users beyond depth {depth}, which are not counted (`arac impact --max-depth 0`)."
            ));
        }
        let changed = || walk.steps.iter().take_while(|step| step.depth == 0).map(|step| step.node);
        let mut unfollowed = FxHashSet::default();
        for node in changed().filter(|node| !node.is_file() && !node.is_test() && !request.tests_only) {
            let calls = graph.open_calls_of(node.name());
            let calls = calls.filter(|(from, call)| graph.possible_callees(*from, call).is_empty());
            unfollowed.extend(calls.map(|(from, call)| (from.file.id, call.expr)));
        }
        if !unfollowed.is_empty() {
            let calls = counted(unfollowed.len(), "call");
            caveats.push(format!(
                "{UNFOLLOWED} {calls} of the same name that could not be traced (`arac refs ID --unlinked`)."
            ));
        }
        let is_route = |node: &Decl<'_>| node.kind() == aracne_model::ResourceKind::ApiEndpoint;
        let reached =
            walk.steps.iter().filter(|step| step.depth > 0 && !request.tests_only).map(|step| step.node);
        let routes: Vec<String> =
            reached.filter(|it| is_route(it) && !it.is_test()).map(|it| graph.id(it)).collect();
        if !routes.is_empty() {
            caveats.push(format!("Clients may reach it by these routes: {}.", some_of(&routes, 5)));
        }
        let is_registered =
            |node: &Decl<'_>| node.symbol().is(Flags::DECORATED) && !node.is_test() && !is_route(node);
        let near = walk.steps.iter().take_while(|step| step.depth <= 1).map(|step| step.node);
        let registered: Vec<String> =
            near.filter(is_registered).map(|node| crate::page::short(&graph.id(node)).to_owned()).collect();
        if !registered.is_empty() {
            caveats.push(format!(
                "Decorated, so a framework may have users that no reference shows: {}.",
                some_of(&registered, 3)
            ));
        }
        if !origin.unindexed.is_empty() {
            caveats.push(format!(
                "Changed but not indexed, so of unknown effect: {}.",
                some_of(&origin.unindexed, 3)
            ));
        }
        let broken = changed().filter(|node| !node.file.facts.error_lines.is_empty());
        let mut broken: Vec<String> = broken.map(|node| node.file.path.to_string()).collect();
        broken.dedup();
        if !broken.is_empty() {
            caveats.push(format!("Syntax errors may hide declarations in {}.", some_of(&broken, 3)));
        }
        caveats
    }
}

/// For each file with a wanted node, the step of the best: resolved first, and nearest first.
fn nearest<'g>(walk: &Walk<'g>, is_wanted: impl Fn(Decl<'g>) -> bool) -> Vec<usize> {
    let mut best = FxHashMap::default();
    for (index, step) in walk.steps.iter().enumerate().filter(|(_, step)| is_wanted(step.node)) {
        // An import says less than the declaration that uses it.
        let rank = (step.possible, step.depth, step.node.is_file(), index);
        best.entry(step.node.file.id).and_modify(|known| *known = rank.min(*known)).or_insert(rank);
    }
    let mut steps: Vec<usize> = best.into_values().map(|rank| rank.3).collect();
    steps.sort_unstable_by_key(|&index| {
        (walk.steps[index].possible, walk.steps[index].depth, walk.steps[index].node)
    });
    steps
}

/// The `most` nearest steps as a tree.
fn depth_first(walk: &Walk<'_>, most: usize) -> Page<usize> {
    let mut page = Page::of((0..walk.steps.len()).collect(), most);
    page.rows.sort_by_cached_key(|&step| {
        let back = std::iter::successors(Some(step), |&step| walk.steps[step].cause);
        back.collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>()
    });
    page
}
