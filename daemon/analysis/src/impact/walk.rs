//! From changed declarations to all that use them, breadth first.
//!
//! Invariant: each node is reached by a shortest chain, and by a resolved one where a shortest one is.
//! Each step reads a file's links once for its whole frontier, and only in files that the postings name.

use aracne_model::{Flags, Name, SymbolId};
use aracne_topology::{Decl, File, Graph, Role, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use super::implied::{implied_users, stores_of};
use crate::targets::is_field;
use crate::usage::{dispatches, has_few_namesakes, is_callable, is_export, unlinked_reads};
use crate::{conventions, overridden};

/// With more symbols to look for, reading every file is quicker than asking which.
const MAX_ASKED: usize = 400;

/// Where the walk begins.
#[derive(Clone, Copy)]
pub(crate) struct Start<'g> {
    pub node: Decl<'g>,
    /// It did not change, but used the removed declaration with this index.
    pub removed: Option<usize>,
    pub possible: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Step<'g> {
    pub node: Decl<'g>,
    pub depth: u32,
    /// Some link of its chain is only possible.
    pub possible: bool,
    /// The index of the step that it uses.
    pub cause: Option<usize>,
    pub removed: Option<usize>,
    /// Running it surely may run the change: its chain is all resolved calls. Of a file: loading it does.
    pub runs: bool,
}

pub(crate) struct Walk<'g> {
    graph: &'g Graph,
    /// For choosing tests: also follow calls that share no more than a name.
    is_wide: bool,
    pub steps: Vec<Step<'g>>,
    /// Each node that was reached, and whether it `runs`.
    seen: FxHashSet<(Decl<'g>, bool)>,
    /// The depth limit ended it, and not a lack of users.
    pub is_cut: bool,
}

/// What one step looks for, each with the index of the step that is its cause.
#[derive(Default)]
struct Sought<'g> {
    symbols: FxHashMap<SymbolRef, usize>,
    /// Methods that those of the frontier override.
    bases: FxHashMap<SymbolRef, usize>,
    decls: Vec<Decl<'g>>,
    methods: FxHashMap<&'g str, Vec<usize>>,
    /// Members that may be read on a value of unknown type.
    reads: FxHashMap<Name, usize>,
}

impl<'g> Walk<'g> {
    pub fn new(graph: &'g Graph, starts: &[Start<'g>], max_depth: u32, is_wide: bool) -> Walk<'g> {
        let mut walk = Walk { graph, is_wide, steps: Vec::new(), seen: FxHashSet::default(), is_cut: false };
        let first = |&Start { node, removed, possible }: &Start<'g>| Step {
            node,
            depth: removed.is_some().into(),
            possible,
            cause: None,
            removed,
            runs: !possible,
        };
        let (changed, mut next): (Vec<_>, Vec<_>) =
            starts.iter().map(first).partition(|step| step.depth == 0);
        walk.admit(changed);
        let mut done = 0;
        for depth in 1.. {
            next.extend(walk.users(done..walk.steps.len()));
            done = walk.steps.len();
            walk.admit(std::mem::take(&mut next));
            if depth > max_depth {
                walk.is_cut = walk.steps.len() > done;
                walk.steps.truncate(done);
            }
            if walk.steps.len() == done {
                break;
            }
        }
        walk
    }

    /// The steps from a start to this one.
    pub fn chain(&self, step: usize) -> Vec<&Step<'g>> {
        let back = std::iter::successors(Some(&self.steps[step]), |step| Some(&self.steps[step.cause?]));
        back.collect::<Vec<_>>().into_iter().rev().collect()
    }

    fn admit(&mut self, mut steps: Vec<Step<'g>>) {
        steps.retain(|step| !self.seen.contains(&(step.node, step.runs)));
        steps.sort_unstable_by_key(|step| (step.possible, !step.runs, step.cause, step.removed, step.node));
        for step in steps {
            if self.seen.insert((step.node, step.runs)) {
                self.seen.insert((step.node, false));
                self.steps.push(step);
            }
        }
    }

    fn after(&self, cause: usize, node: Decl<'g>, is_possible: bool, is_call: bool) -> Step<'g> {
        let before = self.steps[cause];
        let (possible, runs) = (before.possible || is_possible, before.runs && is_call && !is_possible);
        Step { node, depth: before.depth + 1, possible, cause: Some(cause), removed: before.removed, runs }
    }

    fn users(&self, frontier: std::ops::Range<usize>) -> Vec<Step<'g>> {
        let (mut sought, mut found) = (Sought::default(), Vec::new());
        for index in frontier {
            self.seek(index, &mut sought);
            let implied = implied_users(self.graph, &self.steps[index], self.is_wide).into_iter();
            found.extend(implied.map(|(user, is_possible)| self.after(index, user, is_possible, true)));
        }
        let files: Vec<&File> = if sought.decls.len() > MAX_ASKED {
            self.graph.files().map(|file| &**file).collect()
        } else {
            let near = sought.decls.iter().flat_map(|&decl| self.graph.files_near(decl));
            near.map(|file| (file.id, file)).collect::<FxHashMap<_, _>>().into_values().collect()
        };
        for file in files {
            self.linked_users(file, &sought, &mut found);
        }
        self.guessed_users(&sought, &mut found);
        found
    }

    fn seek(&self, index: usize, sought: &mut Sought<'g>) {
        let Step { node, runs, depth, .. } = self.steps[index];
        // That a file merely names something means nothing to its importers.
        if node.is_file() && !runs {
            return;
        }
        let facts = &node.file.facts;
        let pieces = facts.in_slot(facts.slot_of(node.id)).filter(|&id| facts.detail(id).part_of == node.id);
        let fields = facts.list(node.detail().members).filter(|&id| depth == 0 && is_field(node.at(id)));
        for id in pieces.chain(fields).filter(|_| !node.is_file()).chain([node.id]) {
            sought.symbols.entry(node.file.symbol_ref(id)).or_insert(index);
            sought.decls.push(node.at(id));
        }
        if node.symbol().is(Flags::METHOD) {
            for base in overridden(self.graph, node) {
                sought.bases.entry(base.symbol_ref()).or_insert(index);
                sought.decls.push(base);
            }
            sought.methods.entry(node.name()).or_default().push(index);
        }
        let is_read = node.symbol().is(Flags::GETTER) || is_field(node);
        if self.is_wide && (is_read || has_few_namesakes(self.graph, node)) && !node.is_test() {
            sought.reads.entry(Name::of(node.name())).or_insert(index);
        }
    }

    fn linked_users(&self, file: &'g File, sought: &Sought<'g>, found: &mut Vec<Step<'g>>) {
        // A prototype announces a function. Those who use the class or header around it do not use that.
        for link in file.resolution.links.iter().filter(|link| !link.is_prototype(&file.facts)) {
            let from = Decl { file, id: link.from };
            if let Some(&cause) = sought.symbols.get(&link.target) {
                let is_import = link.role == Role::Imports;
                let is_loaded = |it: SymbolId| !file.facts.symbol(it).kind.is_callable();
                let at_load = || file.facts.ancestry(file.facts.owner(link.expr)).all(is_loaded);
                let runs = link.role.is_call() || is_import;
                let step = self.after(cause, from, link.role.is_possible(), runs);
                if step.runs && !is_import && at_load() {
                    found.push(Step { node: Decl::of_file(file), ..step });
                }
                if self.is_wide && link.role == Role::Mention && is_callable(self.steps[cause].node) {
                    found.extend(stores_of(self.graph, from).map(|it| self.after(cause, it, true, false)));
                }
                if !is_export(from, link.expr) {
                    found.push(Step { runs: step.runs && (is_import || is_callable(from)), ..step });
                }
            } else if let Some(&cause) = sought.bases.get(&link.target)
                && dispatches(file, link.expr)
            {
                found.push(self.after(cause, from, true, true));
            }
        }
    }

    fn guessed_users(&self, sought: &Sought<'g>, found: &mut Vec<Step<'g>>) {
        for (name, causes) in &sought.methods {
            for (from, call) in self.graph.open_calls_of(name).filter(|(_, call)| call.has_unknown_receiver) {
                if self.seen.contains(&(from, false)) {
                    continue;
                }
                let fitting = self.graph.possible_callees(from, call);
                let may_be_meant = |cause: &&usize| {
                    let method = self.steps[**cause].node;
                    let is_visible = !method.is_test() || method.file.id == from.file.id;
                    let is_alike = conventions::family(method.file) == conventions::family(from.file);
                    fitting.contains(&method) || self.is_wide && fitting.is_empty() && is_visible && is_alike
                };
                found.extend(
                    causes.iter().find(may_be_meant).map(|&cause| self.after(cause, from, true, true)),
                );
            }
        }
        for file in self.graph.files().filter(|_| !sought.reads.is_empty()) {
            for (from, expr) in unlinked_reads(file, |name, _| sought.reads.contains_key(&name)) {
                let cause = sought.reads[&Name::of(file.facts.reference_text(expr))];
                found.push(self.after(cause, from, true, true));
            }
        }
    }
}
