//! Finds, in one step from graph to graph, the references that may have been left behind.
//!
//! Invariant: a step that takes no node away and changes no signature costs one pass over the nodes of
//! the files that changed, and looks at no reference.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind::FileTooLarge;

use aracne_model::{Checks, Expr, ExprId, Facts, Flags, Kind, SymbolId, Traits};
use aracne_topology::{Decl, File, Graph, Problem, Role, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Step;
use crate::history::{FileHistory, Removal, Reshaping, Target};
use crate::signature::Signature;
use crate::sites::{self, Calls, local_id};

/// A declaration of the old graph that is gone or different.
struct Altered<'g> {
    decl: Decl<'g>,
    target: Target,
    /// What its callers now have instead. None if it is gone.
    successor: Option<Decl<'g>>,
}

/// What each file that refers to something altered has to remember, by path.
pub(crate) fn suspicions<'g>(step: &Step<'g>, touched: &[&'g str]) -> BTreeMap<String, FileHistory> {
    let mut files: BTreeMap<String, FileHistory> = BTreeMap::new();
    let pairs = touched.iter().filter_map(|path| Some((&**step.old.file_at(path)?, step.new.file_at(path))));
    let pairs: Vec<(&File, Option<&File>)> = pairs.map(|(old, new)| (old, new.map(|new| &**new))).collect();
    let altered: FxHashMap<SymbolRef, Altered> =
        pairs.iter().flat_map(|&(old, new)| altered_in(step, old, new)).collect();
    if altered.is_empty() {
        return files;
    }
    let gone = altered.values().filter(|it| it.successor.is_none() && !it.decl.symbol().kind.is_callable());
    let gone_types: FxHashSet<&str> = gone.map(|it| it.decl.name()).collect();

    // By path: each reference, what it reached, and whether it only possibly did.
    let mut references: BTreeMap<&str, Vec<(ExprId, &Altered, Role)>> = BTreeMap::new();
    for (old, _) in &pairs {
        let links = old.resolution.links.iter();
        let found = links.filter_map(|link| Some((link.expr, altered.get(&link.target)?, link.role)));
        references.entry(&old.path).or_default().extend(found);
    }
    for one in altered.values() {
        let possible = step.old.possible_callers(one.decl).map(|call| (call.from, call.expr));
        for (from, expr) in possible.chain(possible_from_now(step, one)) {
            references.entry(&from.file.path).or_default().push((expr, one, Role::PossibleCall));
        }
    }
    for (path, references) in references.into_iter().filter(|(_, references)| !references.is_empty()) {
        let Some((old, new)) = step.old.file_at(path).zip(step.new.file_at(path)) else { continue };
        let referrer = Referrer { step, old, new, calls: Calls::of(&old.facts), gone_types: &gone_types };
        let history = files.entry(path.to_owned()).or_default();
        let mistaken = mistaken_dependencies(old, new);
        for &(expr, altered, role) in &references {
            let is_call = role.is_call() && altered.decl.symbol().kind.is_callable();
            let has_namesakes = old.profile().has(Traits::OVERLOADS);
            // Only the compiler found its target, and only the compiler could tell that none is left.
            let is_corrected =
                old.resolution.answers.iter().flat_map(|it| &it.sites).any(|it| it.expr == expr);
            if altered.successor.is_none() && !role.is_possible() && !is_corrected {
                history.removals.insert(referrer.removal(expr, altered, &mistaken));
            }
            if is_call && (altered.successor.is_some() || role == Role::PossibleCall || has_namesakes) {
                let reshaping = referrer.reshaping(expr, altered, role == Role::PossibleCall);
                reshaping.into_iter().for_each(|reshaping| history.add_reshaping(reshaping));
            }
        }
        // Each of a caller's calls has added to one record, and any of them may be the one to use the result.
        for &(expr, ..) in
            references.iter().filter(|&&(expr, _, role)| role.is_call() && referrer.uses_result(expr))
        {
            let (from, name) =
                (local_id(&old.facts, sites::node_of(&old.facts, expr)), old.facts.reference_text(expr));
            let own = history.reshapings.iter_mut().filter(|it| it.from == from && it.name == name);
            own.for_each(|reshaping| reshaping.uses_result = true);
        }
    }
    files
}

/// The old graph's calls that fit the new signature. Unless remembered, a revert would seem to break them.
fn possible_from_now<'g>(step: &Step<'g>, altered: &Altered<'g>) -> Vec<(Decl<'g>, ExprId)> {
    let mut found = Vec::new();
    for call in altered.successor.into_iter().flat_map(|now| step.new.possible_callers(now)) {
        let Some(file) = step.old.file_at(&call.from.file.path) else { continue };
        let Some(id) = file.facts.by_key(call.from.symbol().key) else { continue };
        let from = Decl { file, id };
        let open = from.open_calls().iter().filter(|it| it.has_unknown_receiver);
        let named = open.filter(|it| file.facts.reference_text(it.expr) == altered.decl.name());
        found.extend(named.map(|it| (from, it.expr)));
    }
    found
}

fn altered_in<'g>(step: &Step<'g>, old: &'g File, new: Option<&'g File>) -> Vec<(SymbolRef, Altered<'g>)> {
    // A file that is still there was only ignored or skipped.
    let is_there = || step.sources.read_up_to(&old.path, 0).err().is_none_or(|it| it.kind() == FileTooLarge);
    let is_unchanged = new.map_or_else(is_there, |new| new.content == old.content);
    if is_unchanged || old.dialect.is_manifest {
        return Vec::new();
    }
    let declarations = old.facts.symbol_ids().filter(|&id| old.facts.node_of(id).is_some());
    let altered = declarations.filter_map(|id| {
        let decl = Decl { file: old, id };
        let kept = new.and_then(|file| Some(Decl { file, id: file.facts.by_key(decl.symbol().key)? }));
        let successor = kept.or_else(|| successor(step.old, step.new, decl, new));
        if successor.is_none() && new.is_some() && extends_inherited(decl) {
            return None;
        }
        let is_function = |decl: Decl| decl.symbol().kind.is_callable();
        let differs = |now: Decl| {
            is_function(decl) && is_function(now) && Signature::print(decl) != Signature::print(now)
        };
        successor.is_none_or(differs).then(|| {
            let (path, errors) = (old.path.to_string(), old.facts.error_lines.len());
            let target = Target { id: step.old.id(decl), path, errors };
            (decl.symbol_ref(), Altered { decl, target, successor })
        })
    });
    altered.collect()
}

/// Whether a method calls its base's of the same name. Its callers then have that one, even if we cannot see it.
fn extends_inherited(method: Decl<'_>) -> bool {
    let facts = &*method.file.facts;
    let is_inherited = |id| {
        matches!(facts.expr(id), Expr::Member { object, name, .. }
            if name == method.symbol().name && matches!(facts.expr(object), Expr::Super { .. }))
    };
    method.symbol().is(Flags::METHOD)
        && sites::all_exprs(facts).any(|id| is_inherited(id) && facts.owner(id) == method.id)
}

/// The declaration with the same ID; or, where IDs hold parameters, an overload that is new.
fn successor<'g>(old: &Graph, new: &'g Graph, decl: Decl<'g>, file: Option<&'g File>) -> Option<Decl<'g>> {
    let same = new.by_id(&old.id(decl)).and_then(|found| found.decl());
    same.or_else(|| {
        let file = file.filter(|file| file.profile().has(Traits::OVERLOADS))?;
        let overloads = file.facts.in_slot(decl.file.facts.slot_of(decl.id)).map(|id| Decl { file, id });
        overloads.into_iter().find(|it| {
            it.symbol().kind == Kind::Function && decl.file.facts.by_key(it.symbol().key).is_none()
        })
    })
}

/// The two versions of a file that refers to something altered.
struct Referrer<'a> {
    step: &'a Step<'a>,
    old: &'a File,
    new: &'a File,
    calls: Calls,
    gone_types: &'a FxHashSet<&'a str>,
}

impl Referrer<'_> {
    fn removal(&self, expr: ExprId, altered: &Altered, mistaken: &BTreeSet<String>) -> Removal {
        let facts = &*self.old.facts;
        Removal {
            from: local_id(facts, sites::node_of(facts, expr)).to_owned(),
            name: facts.reference_text(expr).to_owned(),
            spelling: sites::spelling(facts, expr),
            target: altered.target.clone(),
            owner: self.step.old.owner(altered.decl).map(|owner| self.step.old.id(owner)),
            mistaken_for: mistaken.clone(),
        }
    }

    fn reshaping(&self, expr: ExprId, altered: &Altered, is_possible: bool) -> Option<Reshaping> {
        let (facts, from) = (&*self.old.facts, sites::node_of(&self.old.facts, expr));
        let is_unchecked =
            |decl: Decl| [decl, Decl::of_file(decl.file)].iter().any(|it| it.symbol().is(Flags::UNCHECKED));
        let is_judged = |now: Decl| {
            let checks = [self.old, now.file].map(|file| file.profile().checks.contains(Checks::ARGUMENTS));
            checks == [true; 2]
                && !is_unchecked(now)
                && !is_unchecked(altered.decl)
                && !facts.symbol(SymbolId::FILE).is(Flags::UNCHECKED)
        };
        let did_not_fit =
            |problem: &Problem| matches!(problem, Problem::Arguments { expr: at, .. } if *at == expr);
        if !altered.successor.is_none_or(is_judged) || self.old.resolution.problems.iter().any(did_not_fit) {
            return None;
        }
        let mut earlier = Signature::of(altered.decl);
        earlier.forget_types(|name| self.gone_types.contains(name));
        Some(Reshaping {
            from: local_id(facts, from).to_owned(),
            content: self.old.content,
            name: facts.reference_text(expr).to_owned(),
            target: altered.target.clone(),
            successor: altered
                .successor
                .map_or_else(|| altered.target.id.clone(), |now| self.step.new.id(now)),
            earlier,
            uses_result: false,
            is_possible,
            is_dormant: true,
        })
    }

    /// The old text may be gone. But only an unedited caller matters, and the new file has that too.
    fn uses_result(&self, expr: ExprId) -> bool {
        let (old, new) = (&*self.old.facts, &*self.new.facts);
        let node = sites::node_of(old, expr);
        let text = self.step.sources.indexed(&self.new.path, self.new.content).ok();
        let now = new.by_key(old.symbol(node).key).map(|now| new.detail(now).span.start);
        let name = old.reference_span(expr).zip(now).and_then(|(name, now)| {
            let start = (name.start + now).checked_sub(old.detail(node).span.start)? as usize;
            Some(start..start + name.range().len())
        });
        text.zip(name).is_some_and(|(text, name)| {
            self.calls.is_returned(old, expr) || !sites::is_statement(&text, name)
        })
    }
}

/// Carries a file's history over to its next version.
pub(crate) fn follow_edit(history: &mut FileHistory, old: &File, new: &File) {
    if !history.removals.is_empty() {
        follow_renames(history, old, new);
    }
    if !history.reshapings.is_empty() {
        let [before, after] = [old, new].map(|file| sites::prints(&file.facts));
        for record in std::mem::take(&mut history.reshapings) {
            let is_unedited =
                record.content == old.content && before.get(&*record.from) == after.get(&*record.from);
            if is_unedited || record.content == new.content {
                history.add_reshaping(Reshaping { content: new.content, ..record });
            }
        }
    }
}

/// Keeps removals with the references of a node that was renamed, or whose ID changed with its parameters.
fn follow_renames(history: &mut FileHistory, old: &File, new: &File) {
    let [before, after] = [old, new]
        .map(|file| -> BTreeSet<&str> { file.facts.nodes().map(|id| local_id(&file.facts, id)).collect() });
    let orphans: Vec<Removal> = history.removals.extract_if(.., |it| !after.contains(&*it.from)).collect();
    for &from in after.difference(&before) {
        history.removals.extend(orphans.iter().map(|it| Removal { from: from.to_owned(), ..it.clone() }));
    }
}

/// An import of a deleted module looks like one of a dependency: a new one, under an old specifier.
fn mistaken_dependencies(old: &File, new: &File) -> BTreeSet<String> {
    let known: FxHashSet<&str> = specifiers(&old.facts).collect();
    let added: Vec<&str> = specifiers(&new.facts).filter(|it| !known.contains(it)).collect();
    let dependencies = new.resolution.outside.iter().filter(|it| {
        let is_new =
            !old.resolution.outside.contains(it) && !added.iter().any(|added| added.contains(&it.id));
        !it.is_package && is_new
    });
    dependencies.map(|dependency| dependency.id.clone()).collect()
}

fn specifiers(facts: &Facts) -> impl Iterator<Item = &str> {
    facts.exprs.iter().filter_map(|it| {
        if let Expr::Import { specifier, .. } = it { Some(facts.text(*specifier)) } else { None }
    })
}
