//! The declarations that stand for each other: overrides and implementations, and the pieces of one.

use aracne_model::{EdgeKind, Flags, Kind, Traits};
use aracne_topology::{Decl, File, Graph};
use rustc_hash::FxHashSet;

use super::{Scene, is_among, paths, text};
use crate::{Result, languages};

/// Every symbol of a name, and which of them belong together.
pub struct Namesakes<'a> {
    pub files: Vec<&'a File>,
    pub all: Vec<Decl<'a>>,
    groups: Vec<Vec<Decl<'a>>>,
}

pub fn parent(decl: Decl<'_>) -> Decl<'_> {
    decl.at(decl.symbol().parent)
}

pub fn is_member(decl: Decl<'_>) -> bool {
    !decl.symbol().is(Flags::IN_BLOCK) && parent(decl).symbol().kind != Kind::Module
}

/// Whether it is in a block that adds to a type, and names no interface.
fn is_inherent(member: Decl<'_>) -> bool {
    let holder = parent(member);
    member.file.profile().has(Traits::IDS_FOLLOW_TYPE)
        && holder.symbol().kind == Kind::Extension
        && holder.detail().bases.is_empty()
}

/// Those that a call writes.
pub fn parameters(function: Decl<'_>) -> impl Iterator<Item = Decl<'_>> + Clone {
    let all = function.file.facts.list(function.detail().parameters).map(move |id| function.at(id));
    all.filter(|it| !it.symbol().is(Flags::RECEIVER))
}

impl<'a> Namesakes<'a> {
    pub fn of(scene: &Scene<'a>, target: Decl<'a>) -> Namesakes<'a> {
        let is_local = target.symbol().is(Flags::IN_BLOCK) && target.symbol().kind != Kind::Parameter;
        let files = if is_local { vec![target.file] } else { scene.spelling(target.name(), target.file) };
        let name = target.file.facts.symbol_name(target.id);
        let symbols = files.iter().flat_map(|&file| file.facts.symbol_ids().map(move |id| Decl { file, id }));
        let all: Vec<_> = symbols.filter(|it| it.file.facts.symbol_name(it.id) == name).collect();
        let mut namesakes = Namesakes { files, all, groups: Vec::new() };
        if target.symbol().kind == Kind::Parameter {
            namesakes.group_parameters(scene, target);
        } else if is_member(target) {
            namesakes.group_heirs(scene.graph);
        }
        namesakes
    }

    /// Tells that these cannot be told apart somewhere.
    pub fn join(&mut self, group: Vec<Decl<'a>>) {
        if group.len() > 1 {
            self.groups.push(group);
        }
    }

    /// The target first.
    pub fn family(&self, target: Decl<'a>) -> Vec<Decl<'a>> {
        let (mut family, mut seen, mut done) = (vec![target], FxHashSet::from_iter([target]), 0);
        while let Some(&member) = family.get(done) {
            let grouped = self.groups.iter().filter(|group| group.contains(&member)).flatten();
            let pieces = self.all.iter().filter(|&&other| is_piece(member, other));
            family.extend(grouped.chain(pieces).copied().filter(|&it| seen.insert(it)));
            done += 1;
        }
        family
    }

    /// A caller that names an argument names it for every override.
    fn group_parameters(&mut self, scene: &Scene<'a>, target: Decl<'a>) {
        let function = parent(target);
        if function.symbol().kind == Kind::Function && !function.symbol().is(Flags::CONSTRUCTOR) {
            let functions = Namesakes::of(scene, function).family(function);
            let own = self
                .all
                .iter()
                .filter(|it| it.symbol().kind == Kind::Parameter && functions.contains(&parent(**it)));
            self.join(own.copied().collect());
        }
    }

    fn group_heirs(&mut self, graph: &'a Graph) {
        let is_virtual = |it: &Decl<'a>| {
            is_member(*it)
                && !it.symbol().is(Flags::PRIVATE | Flags::CONSTRUCTOR)
                && !matches!(it.symbol().kind, Kind::Import | Kind::Extension)
        };
        let mut asked = FxHashSet::default();
        for member in self.all.clone().into_iter().filter(is_virtual) {
            let inherited = |holder| {
                let members =
                    graph.heritage(holder, member).members.into_iter().filter_map(|it| graph.decl(it));
                members.filter(is_virtual).collect::<Vec<_>>()
            };
            let (holder, profile) = (parent(member), member.file.profile());
            let is_interface = holder.symbol().kind == Kind::Interface;
            if profile.has(Traits::EMBEDDING) && !is_interface {
                self.join([member].into_iter().chain(aracne_analysis::overridden(graph, member)).collect());
                continue;
            }
            let mut above = inherited(holder);
            // The methods of a type's several blocks have nothing to do with each other.
            above.retain(|it| {
                !profile.has(Traits::IDS_FOLLOW_TYPE)
                    || !is_inherent(member) && parent(*it).symbol().kind == Kind::Interface
            });
            // A subtype may inherit one of them from here, and the other from a second base.
            for heir in heirs(graph, holder).into_iter().filter(|_| !profile.has(Traits::IDS_FOLLOW_TYPE)) {
                if asked.insert((heir, member)) {
                    above.extend(inherited(heir).into_iter().take(if profile.has(Traits::EMBEDDING) {
                        1
                    } else {
                        usize::MAX
                    }));
                }
            }
            if profile.has(Traits::EMBEDDING) && !holder.symbol().is(Flags::NODE) {
                let fits = |it: &Decl<'a>| {
                    it.symbol().is(Flags::METHOD) && parameters(*it).count() == parameters(member).count()
                };
                above.extend(self.all.iter().copied().filter(fits));
            }
            let fitting: Vec<_> =
                above.iter().copied().filter(|&other| overrides(member, other, &above)).collect();
            self.join([member].into_iter().chain(fitting).collect());
        }
    }
}

/// The types that inherit from one or implement it, however far down.
pub fn heirs<'a>(graph: &'a Graph, ty: Decl<'a>) -> Vec<Decl<'a>> {
    let (mut all, mut done) = (vec![graph.extended(ty).unwrap_or(ty)], 0);
    let mut seen = FxHashSet::from_iter(all.clone());
    while let Some(&next) = all.get(done) {
        let edges = graph.relations(next).into_iter();
        let below = edges.filter(|it| matches!(it.kind, EdgeKind::InheritedBy | EdgeKind::ImplementedBy));
        all.extend(below.filter_map(|it| it.other.decl()).filter(|&it| seen.insert(it)));
        done += 1;
    }
    all.split_off(1)
}

/// The last word of each parameter's type, or nothing for one that is a type parameter.
fn erased(function: Decl<'_>) -> Vec<Option<&str>> {
    let facts = &function.file.facts;
    let of = |parameter: Decl<'_>| {
        let mut ty = parameter.symbol().ty;
        while let aracne_model::Expr::Apply { generic, .. } = facts.expr(ty) {
            ty = generic;
        }
        match facts.expr(ty) {
            aracne_model::Expr::Bound { symbol, .. } if facts.symbol(symbol).kind == Kind::TypeParameter => {
                None
            }
            aracne_model::Expr::Builtin { name } => Some(facts.text(name)),
            _ => Some(facts.reference_text(ty)),
        }
    };
    parameters(function).map(of).collect()
}

fn takes_the_same(one: Decl<'_>, other: Decl<'_>, is_generic_any: bool) -> bool {
    let (one, other) = (erased(one), erased(other));
    one.len() == other.len()
        && one.iter().zip(&other).all(|(a, b)| a == b || is_generic_any && (a.is_none() || b.is_none()))
}

fn overrides(member: Decl<'_>, other: Decl<'_>, all: &[Decl<'_>]) -> bool {
    if !member.file.profile().has(Traits::OVERLOADS) || !member.symbol().kind.is_callable() {
        return true;
    }
    let has_exact_twin =
        all.iter().any(|it| parent(*it) == parent(other) && takes_the_same(member, *it, false));
    parent(other) != parent(member) && takes_the_same(member, other, !has_exact_twin)
}

/// Whether two symbols of one name are one declaration: accessors, overload signatures, variants for
/// several builds, parts, or code and its stub.
fn is_piece(one: Decl<'_>, other: Decl<'_>) -> bool {
    let (a, b, profile) = (one.symbol(), other.symbol(), one.file.profile());
    let is_declared = |it: Decl<'_>| !it.symbol().is(Flags::IN_BLOCK) && it.symbol().kind != Kind::Extension;
    let is_overload = profile.has(Traits::OVERLOADS) && (a.kind.is_callable() || b.kind.is_callable());
    if !is_declared(one)
        || !is_declared(other)
        || !a.spaces.intersects(b.spaces) && !profile.has(Traits::FLOW_TYPES)
    {
        return false;
    }
    if a.is(Flags::EXPORT_ONLY) != b.is(Flags::EXPORT_ONLY) {
        return false;
    }
    if one.file.id == other.file.id && a.parent == b.parent {
        let facts = &one.file.facts;
        let is_one_node = facts.node_of(one.id).is_some() && facts.node_of(one.id) == facts.node_of(other.id);
        let is_companion = !a.kind.is_callable() && !b.kind.is_callable();
        return is_one_node || is_companion || !is_overload && a.is(Flags::STATIC) == b.is(Flags::STATIC);
    }
    let path = |it: Decl<'_>| -> Vec<String> {
        it.file.facts.ancestry(it.id).map(|id| it.file.facts.symbol_text(id).to_owned()).collect()
    };
    let stem = |it: Decl<'_>| paths::without_extension(&it.file.path).trim_end_matches(".d").to_owned();
    let is_stub = |it: Decl<'_>| it.file.path.ends_with(".pyi") || it.file.dialect.name == "d.ts";
    let is_in_package =
        profile.has(Traits::PACKAGES) && one.file.placement().module == other.file.placement().module;
    let is_part =
        |it: Decl<'_>| it.file.facts.ancestry(it.id).any(|id| it.at(id).symbol().is(Flags::PARTIAL));
    let are_parts = is_part(one)
        && is_part(other)
        && one.file.facts.text(one.detail().local_id) == other.file.facts.text(other.detail().local_id);
    a.kind != Kind::Import
        && b.kind != Kind::Import
        && !is_overload
        && (is_in_package && !a.is(Flags::FILE_PRIVATE)
            || are_parts
            || (is_stub(one) || is_stub(other)) && stem(one) == stem(other))
        && path(one) == path(other)
}

/// Refuses a family that code outside the project calls by its name and shape. Gives a doubt, if one remains.
pub fn check_is_ours(scene: &Scene<'_>, family: &[Decl<'_>]) -> Result<Option<String>> {
    let (graph, mut doubt) = (scene.graph, None);
    for &member in family {
        let (name, id, symbol) = (member.name(), graph.id(member), member.symbol());
        let (profile, holder) = (member.file.profile(), parent(member));
        let conventions = &profile.conventions;
        if symbol.kind.is_callable() && !symbol.is(Flags::IN_BLOCK) {
            let is_entry = conventions.entry_points.contains(&name) && !profile.conventions.is_dynamic
                || conventions.entry_functions.contains(&name) && !symbol.is(Flags::METHOD);
            let is_standard =
                languages::of(member.file).is_some_and(|it| is_among(name, it.kinds().standard_methods));
            if is_entry || symbol.is(Flags::METHOD) && ((conventions.is_hook)(name) || is_standard) {
                refuse!("the language or its library calls {id} by that name");
            }
        }
        if !is_member(member)
            || symbol.is(Flags::PRIVATE)
            || symbol.kind == Kind::Import
            || is_inherent(member)
        {
            continue;
        }
        let heritage = graph.heritage(holder, member);
        let has_own_base = heritage.members.iter().any(|&it| it != member.symbol_ref());
        let source = scene.text(member.file)?;
        let span = member.detail().span;
        let head = source.get(span.start as usize..symbol.at.min(span.end) as usize).unwrap_or_default();
        let head = profile.lexicon.without_comments(head);
        let says_so = text::has_word(&head, "Override") || text::has_word(&head, "override");
        let calls_base = ["super().", "super."]
            .iter()
            .any(|it| text::has_word(&source[span.range()], &format!("{it}{name}")));
        let is_in_outside_block = profile.has(Traits::IDS_FOLLOW_TYPE)
            && !holder.detail().bases.is_empty()
            && holder.symbol().kind == Kind::Extension;
        let is_builtin =
            heritage.is_builtin && !profile.has(Traits::EMBEDDING) && !profile.has(Traits::OPEN_CLASSES);
        if is_builtin && !profile.has(Traits::OVERLOADS)
            || !has_own_base
                && (is_in_outside_block
                    || says_so
                    || calls_base && heritage.is_incomplete
                    || is_builtin && parameters(member).count() == 0)
        {
            refuse!("{id} overrides or implements something from outside the project");
        }
        let is_for_another = holder.detail().expected.is_present()
            || parent(holder).symbol().ty.is_present()
            || holder.symbol().ty.is_present();
        if holder.symbol().kind == Kind::Object && heritage.is_incomplete && !has_own_base && is_for_another {
            refuse!("{id} is in an object whose type, from outside the project, may ask for that name");
        }
        if heritage.is_incomplete
            && holder.symbol().kind != Kind::Object
            && symbol.kind.is_callable()
            && !name.starts_with('_')
        {
            let is_never_named = family.iter().all(|&it| graph.references(it).next().is_none());
            if is_never_named && conventions.is_dynamic {
                refuse!(
                    "nothing in the project names {id}, so its base from outside the project probably calls it"
                );
            }
            doubt = Some(format!(
                "{} has a base from outside the project, which may also have `{name}`",
                holder.name()
            ));
        }
    }
    Ok(doubt)
}
