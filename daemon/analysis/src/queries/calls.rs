//! `calls`: the tree of callers or callees, and the shortest path from one function to another.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use aracne_model::Outdated;
use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, Summary};
use aracne_topology::Decl;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::refs::unlinked_note;
use crate::lines::{Reader, declared_at};
use crate::page::{counted, most_rows, print_notes, print_possible, short};
use crate::targets::with_contents;
use crate::usage::callers_among;
use crate::{Analysis, Call, Limit, Page, callees, callers, overriders, uses, words};

const DEFAULT_ROWS: usize = 15;
/// A tree is explored no further than this many rows.
const MAX_EXPLORED: usize = 5000;

words! {
    Direction { Both = "both", Callers = "callers", Callees = "callees", }
}

#[derive(Clone, Debug)]
pub struct CallsRequest {
    pub target: String,
    pub direction: Direction,
    pub depth: Option<u32>,
    /// Asks for the path to this, in place of the trees.
    pub to: Option<String>,
    pub limit: Limit,
}

#[derive(Clone, Debug, Serialize)]
pub struct Calls {
    pub target: Summary,
    /// Depth first. Past the limit, tests and then the deepest rows are left out.
    pub callers: Option<Page<CallRow>>,
    pub callees: Option<Page<CallRow>>,
    /// Each row is called by the one before. Empty if there is no path.
    pub path: Option<Page<CallRow>>,
    /// Uses of the target's name that reach nothing known.
    pub unlinked: usize,
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CallRow {
    pub resource: Summary,
    /// From 1 in a tree, and from 0 in a path.
    pub depth: u32,
    /// Where the call is written.
    pub path: String,
    pub line: u32,
    pub possible: bool,
    /// The ID of the interface or overridden method that the call names, or empty.
    pub through: String,
    /// It is handed on as a value there, not called.
    pub is_value: bool,
    /// It is in the tree already, and so has nothing under it here.
    pub is_repeat: bool,
}

/// A row of a tree.
struct Branch<'g> {
    call: Call<'g>,
    from: Decl<'g>,
    /// Its position among its siblings, after that of each row above it.
    route: Vec<usize>,
    is_repeat: bool,
    /// It or a row above it is a test.
    is_in_test: bool,
}

impl<'g> Analysis<'g> {
    pub fn calls(&self, request: &CallsRequest) -> Result<Calls, Error> {
        let (graph, target) = (self.query.graph, self.declaration(&request.target)?);
        let mut answer = Calls {
            target: self.summary(target),
            callers: None,
            callees: None,
            path: None,
            unlinked: 0,
            caveats: Vec::new(),
        };
        if let Some(to) = &request.to {
            self.add_path(target, self.declaration(to)?, &mut answer)?;
            return Ok(answer);
        }
        if request.direction != Direction::Callees {
            let found = uses(graph, target);
            answer.unlinked = found.unlinked.len();
            answer.caveats.extend(self.unseen_callers(target));
            answer.callers = Some(self.tree(
                target,
                callers_among(target, &found.sites),
                true,
                request,
                &mut answer.caveats,
            )?);
        }
        if request.direction != Direction::Callers {
            answer.callees =
                Some(self.tree(target, self.onward(target), false, request, &mut answer.caveats)?);
            let untraced =
                target.open_calls().iter().filter(|it| graph.possible_callees(target, it).is_empty());
            let mut names: Vec<String> =
                untraced.map(|it| target.file.facts.reference_text(it.expr).to_owned()).collect();
            let count = names.len();
            names.sort_unstable();
            names.dedup();
            if count > 0 {
                let (calls, names) = (counted(count, "call"), crate::structure::some_of(&names, 8));
                answer.caveats.push(format!("{calls} in it could not be traced: {names}."));
            }
        }
        Ok(answer)
    }

    fn declaration(&self, typed: &str) -> Result<Decl<'g>, Error> {
        let refusal =
            || Error::Invalid(format!("{typed} is a package or a dependency; `arac refs` lists its uses"));
        self.target(typed)?.decl().ok_or_else(refusal)
    }

    /// What runs next: the callees and, of a method with no body, its implementations.
    fn onward(&self, caller: Decl<'g>) -> Vec<Call<'g>> {
        let mut calls = callees(self.query.graph, caller);
        if calls.is_empty()
            && (caller.detail().body == 0 || caller.symbol().is(aracne_model::Flags::ABSTRACT))
        {
            let implementation = |other| Call {
                other,
                sites: Vec::new(),
                possible: true,
                through: Some(caller),
                is_value: false,
            };
            calls.extend(
                overriders(self.query.graph, caller)
                    .into_iter()
                    .filter(|it| !it.is_test())
                    .map(implementation),
            );
        }
        calls
    }

    fn tree(
        &self,
        root: Decl<'g>,
        first: Vec<Call<'g>>,
        is_upward: bool,
        request: &CallsRequest,
        caveats: &mut Vec<String>,
    ) -> Result<Page<CallRow>, Outdated> {
        let (mut seen, mut branches) = (FxHashSet::from_iter([root]), Vec::new());
        let mut grow = |branches: &mut Vec<Branch<'g>>,
                        from,
                        route: &[usize],
                        under_test: bool,
                        calls: Vec<Call<'g>>| {
            for (position, call) in calls.into_iter().enumerate() {
                let (is_repeat, is_in_test) = (!seen.insert(call.other), under_test || call.other.is_test());
                branches.push(Branch {
                    call,
                    from,
                    route: [route, &[position]].concat(),
                    is_repeat,
                    is_in_test,
                });
            }
        };
        grow(&mut branches, root, &[], false, first);
        let depth = request.depth.unwrap_or(1).max(1) as usize;
        let mut done = 0;
        while let Some(branch) = branches.get(done).filter(|branch| branch.route.len() < depth) {
            if branches.len() > MAX_EXPLORED {
                caveats.push(format!("The tree was explored no further than {} rows.", branches.len()));
                break;
            }
            let (node, route, is_in_test) = (branch.call.other, branch.route.clone(), branch.is_in_test);
            if !branch.is_repeat && !node.is_file() {
                grow(
                    &mut branches,
                    node,
                    &route,
                    is_in_test,
                    if is_upward { callers(self.query.graph, node) } else { self.onward(node) },
                );
            }
            done += 1;
        }
        let default = if request.direction == Direction::Both { DEFAULT_ROWS } else { 2 * DEFAULT_ROWS };
        branches.sort_by_key(|branch| branch.is_in_test);
        let mut page = Page::of(branches, most_rows(request.limit, default));
        page.rows.sort_by(|one, other| one.route.cmp(&other.route));
        let mut reader = self.reader();
        page.try_map(|Branch { call, from, route, is_repeat, .. }| {
            let caller = if is_upward { call.other } else { from };
            Ok(CallRow { is_repeat, ..self.call_row(&mut reader, caller, &call, route.len())? })
        })
    }

    fn call_row(
        &self,
        reader: &mut Reader<'_, 'g>,
        caller: Decl<'g>,
        call: &Call<'g>,
        depth: usize,
    ) -> Result<CallRow, Outdated> {
        // An implementation has no call that is written, so its own place is shown.
        let caller = if call.sites.is_empty() { call.other } else { caller };
        let at = call.sites.first().map_or(declared_at(caller), |site| site.start);
        Ok(CallRow {
            resource: self.summary(call.other),
            depth: depth as u32,
            path: caller.file.path.to_string(),
            line: reader.of(caller.file)?.position(at).0,
            possible: call.possible,
            through: call.through.map(|base| self.query.graph.id(base)).unwrap_or_default(),
            is_value: call.is_value,
            is_repeat: false,
        })
    }

    /// The path with the fewest possible calls, and of those the shortest. A type or a file stands for all in it.
    fn add_path(&self, from: Decl<'g>, to: Decl<'g>, answer: &mut Calls) -> Result<(), Outdated> {
        let [starts, goals] = [from, to].map(|end| with_contents(self.query.graph, &[end]));
        let mut arrivals: FxHashMap<Decl<'g>, (Decl<'g>, Call<'g>)> = FxHashMap::default();
        let mut costs: FxHashMap<Decl<'g>, (u32, u32)> =
            starts.iter().map(|&start| (start, (0, 0))).collect();
        let mut queue: BinaryHeap<_> = starts.iter().map(|&start| Reverse(((0, 0), start))).collect();
        let (mut end, mut untraced) = (None, 0);
        while let Some(Reverse((cost, node))) = queue.pop() {
            if goals.binary_search(&node).is_ok() {
                end = Some(node);
                break;
            }
            if costs[&node] == cost {
                untraced += node.open_calls().len();
                for call in self.onward(node) {
                    let further = (cost.0 + u32::from(call.possible), cost.1 + 1);
                    if costs.get(&call.other).is_none_or(|&known| further < known) {
                        costs.insert(call.other, further);
                        queue.push(Reverse((further, call.other)));
                        arrivals.insert(call.other, (node, call));
                    }
                }
            }
        }
        let mut nodes: Vec<Decl<'g>> =
            std::iter::successors(end, |node| Some(arrivals.get(node)?.0)).collect();
        nodes.reverse();
        let (mut reader, mut rows) = (self.reader(), Vec::new());
        for (depth, &other) in nodes.iter().enumerate() {
            let start =
                (other, Call { other, sites: Vec::new(), possible: false, through: None, is_value: false });
            let (caller, call) = arrivals.get(&other).unwrap_or(&start);
            rows.push(self.call_row(&mut reader, *caller, call, depth)?);
        }
        if rows.is_empty() && untraced > 0 {
            let (calls, to) = (counted(untraced, "call"), self.query.graph.id(to));
            answer.caveats.push(format!(
                "{calls} on the way could not be traced, so there may be a path. Try from the other end: `arac calls {} --callers --depth 3`.",
                short(&to)
            ));
        }
        answer.path = Some(Page::of(rows, usize::MAX));
        Ok(())
    }
}

fn print_row(out: &mut Printer, row: &CallRow, indent: u32) {
    out.put("  ".repeat(indent as usize)).ink(Ink::Id, short(&row.resource.id));
    out.put(" at ").ink(Ink::Path, &row.path).put(":").number(row.line);
    if !row.through.is_empty() {
        out.put(" through ").put(short(&row.through));
    }
    out.put(if row.is_value { " as a value" } else { "" });
    print_possible(out, row.possible);
    out.put(if row.is_repeat { " (repeat)" } else { "" });
}

impl Answer for Calls {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        match &self.path {
            Some(path) if path.rows.is_empty() => _ = out.put("No call path is known.\n"),
            Some(path) => path.print(&mut out, "", |out, row| {
                print_row(out.put(if row.depth > 0 { "→ " } else { "" }), row, 0)
            }),
            None => _ = out.ink(Ink::Id, &self.target.id).put(" ").place(&self.target).put("\n"),
        }
        let no_callers = if self.unlinked == 0 { "No callers.\n" } else { "No known callers.\n" };
        for (tree, title, none) in [
            (&self.callers, "Callers", no_callers),
            (&self.callees, "Callees", "No known callees in the project.\n"),
        ] {
            match tree {
                Some(tree) if tree.total() == 0 => _ = out.put(none),
                Some(tree) => {
                    tree.print_section(&mut out, title, |out, row| print_row(out, row, row.depth - 1))
                }
                None => {}
            }
        }
        print_notes(&mut out, unlinked_note(self.unlinked).iter().chain(&self.caveats));
        out.finish(self.exit_code())
    }
}
