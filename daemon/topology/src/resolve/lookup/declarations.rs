//! Fetches the declarations of a name, and decides between those that exclude each other.

use aracne_model::{ExprId, Flags, Kind, Name, Spaces, TextId, Traits, slot};

use super::parts::is_part;
use crate::graph::{File, Key};
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{Bindings, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

/// A name as one mention asks for it.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub text: &'a str,
    pub name: Name,
    pub spaces: Spaces,
    /// The file that the mention stands in.
    pub from: &'a File,
}

impl<'a> Wanted<'a> {
    pub fn new(from: &'a File, text: TextId, spaces: Spaces) -> Wanted<'a> {
        Wanted { text: from.facts.text(text), name: from.facts.name(text), spaces, from }
    }

    /// A member that the language's profile names, which is never a submodule or a dependency's.
    pub fn special(from: &'a File, name: Name) -> Wanted<'a> {
        Wanted { text: "", name, spaces: Spaces::all(), from }
    }
}

impl<'a> Resolver<'a> {
    /// The members of `parent` that a mention can mean, in source order.
    pub(in crate::resolve) fn declared(&self, parent: Decl<'a>, wanted: Wanted<'a>) -> Few<Decl<'a>> {
        if is_part(parent) {
            if self.has(Traits::OPEN_CLASSES) {
                return self.in_open_class(parent, false, wanted);
            }
            return self.parts(parent).into_iter().flat_map(|part| self.declared_in(part, wanted)).collect();
        }
        let found = self.declared_in(parent, wanted);
        if !found.is_empty() || wanted.spaces != Spaces::METHOD || !self.has(Traits::CASE_BLIND) {
            return found;
        }
        let namesakes =
            self.all_declared(parent).filter(|decl| decl.name().eq_ignore_ascii_case(wanted.text));
        namesakes.filter(|&decl| self.touch(decl).symbol().spaces.intersects(wanted.spaces)).collect()
    }

    pub(super) fn declared_in(&self, parent: Decl<'a>, wanted: Wanted<'a>) -> Few<Decl<'a>> {
        if self.is_foreign(parent.file) {
            self.project.record(Key::slot(parent.file.id, slot(parent.symbol().key, wanted.name)));
        }
        let all = parent.file.facts.members_named(parent.id, wanted.name).map(|id| parent.at(id));
        all.filter(|decl| {
            decl.symbol().spaces.intersects(wanted.spaces) && decl.symbol().kind != Kind::Extension
        })
        .collect()
    }

    /// All the members of `parent`, in source order. Touch those whose contents you read.
    pub(in crate::resolve) fn all_declared(
        &self,
        parent: Decl<'a>,
    ) -> impl Iterator<Item = Decl<'a>> + Clone + use<'a> {
        if self.is_foreign(parent.file) {
            self.project.record(Key::members(parent.symbol_ref()));
        }
        parent.file.facts.list(parent.detail().members).map(move |id| parent.at(id))
    }

    /// What the project's files offer under a key, in an order that no edit elsewhere changes.
    pub(in crate::resolve) fn offered(&self, key: Key) -> Few<Decl<'a>> {
        let mut found: Few<Decl<'a>> = self.project.graph.offered(self.project.record(key)).collect();
        found.sort_unstable_by(|one, other| {
            let place = |decl: &Decl<'a>| {
                (&decl.file.path, decl.file.facts.symbol(decl.symbol().parent).key, decl.id)
            };
            place(one).cmp(&place(other))
        });
        found
    }

    /// Drops the declarations that the build of `from` leaves out, unless that would be all.
    pub(in crate::resolve) fn keep_built(&self, found: &mut Few<Decl<'a>>, from: &'a File) {
        if found.len() < 2 {
            return;
        }
        let own = self.touch(Decl::of_file(from)).file.placement();
        // Seen from a Windows file, the types that a portable file names are the Windows ones too.
        let configuration =
            1_u64.checked_shl(self.file.placement().excluded_from.trailing_ones()).unwrap_or(0);
        keep_if_any(found, |decl| decl.file.placement().excluded_from & configuration == 0);
        keep_if_any(found, |decl| own.is_test || !decl.is_test());
        keep_if_any(found, |decl| self.is_enabled(decl));
    }

    pub(in crate::resolve) fn is_enabled(&self, decl: Decl<'a>) -> bool {
        decl.file.facts.ancestry(decl.id).all(|id| {
            let condition = decl.file.facts.text(self.touch(decl.at(id)).detail().condition);
            condition.is_empty()
                || decl.file.dialect.language.enabled(condition, decl.file.site(), &self.project)
        })
    }

    /// Of several files that declare one name in one module, keeps the nearest to `from`.
    pub(in crate::resolve) fn keep_nearest(&self, found: &mut Few<Decl<'a>>, from: &File) {
        let shared = |decl: &&Decl<'a>| shared_folders(decl.file, from);
        if let Some(nearest) = found.iter().rev().max_by_key(shared).map(|decl| decl.file.id) {
            found.retain(|decl| decl.file.id == nearest);
        }
    }

    pub(in crate::resolve) fn nearest_first(&self, found: &mut Few<Decl<'a>>, from: &File) {
        found.sort_by_cached_key(|decl| std::cmp::Reverse(shared_folders(decl.file, from)));
    }

    /// What a mention of these declarations, all of one scope, refers to. Imports are followed.
    pub(in crate::resolve) fn refer(
        &mut self,
        mut found: Few<Decl<'a>>,
        bindings: Bindings<'a>,
        wanted: Wanted<'a>,
    ) -> Ty<'a> {
        if found.len() > 1 {
            self.keep_built(&mut found, wanted.from);
            self.keep_in_force(&mut found, wanted.spaces);
        }
        let (mut hits, mut other): (Few<Hit<'a>>, _) = (Few::new(), Ty::Missing);
        for decl in found.into_iter() {
            if decl.symbol().kind != Kind::Import {
                hits.push(Hit { decl, bindings });
                continue;
            }
            match self.follow_import(decl, wanted.spaces) {
                // Of `try: import a` and `except: import b`, the first that works holds.
                Ty::Named(named) if hits.is_empty() && !self.has(Traits::OVERLOADS) => {
                    return Ty::Named(named);
                }
                Ty::Named(named) => hits.extend_from_slice(named.hits),
                ty if other.is_absent() || (!other.is_known() && ty.is_known()) => other = ty,
                _ => {}
            }
        }
        if hits.is_empty() { other } else { self.named(Named { is_bound: false, ..self.hits(&hits) }) }
    }

    fn keep_in_force(&self, found: &mut Few<Decl<'a>>, spaces: Spaces) {
        keep_if_any(found, |decl| decl.symbol().is(Flags::GETTER));
        // `Jar { … }` never means a function, though one may share the struct's name.
        if spaces == Spaces::VALUE | Spaces::TYPE && self.has(Traits::IDS_FOLLOW_TYPE) {
            keep_if_any(found, |decl| decl.symbol().kind != Kind::Function);
        }
        if spaces != Spaces::TYPE {
            keep_if_any(found, |decl| decl.symbol().spaces != Spaces::TYPE);
        }
        if !self.has(Traits::LAST_DECLARATION_WINS) || found[0].file.id == PRELUDE {
            return;
        }
        keep_if_any(found, |decl| decl.symbol().ty.is_present() || decl.symbol().value != ExprId::NULL);
        // A variable that rebinds a function, class or import nearly always wraps it or stands in for it.
        keep_if_any(found, |decl| !matches!(decl.symbol().kind, Kind::Variable | Kind::Field));
        let last = found[found.len() - 1];
        let whole = |decl: Decl<'a>| decl.file.facts.node_of(decl.id);
        found.retain(|decl| match last.symbol().kind {
            Kind::Import => decl.symbol().kind == Kind::Import,
            _ => *decl == last || (whole(last).is_some() && whole(*decl) == whole(last)),
        });
    }
}

fn shared_folders(one: &File, other: &File) -> usize {
    one.path.split('/').zip(other.path.split('/')).take_while(|(a, b)| a == b).count()
}

pub(in crate::resolve) fn keep_if_any<T: Copy>(items: &mut Few<T>, mut test: impl FnMut(T) -> bool) {
    let kept: Few<T> = items.iter().copied().filter(|&item| test(item)).collect();
    if !kept.is_empty() {
        *items = kept;
    }
}
