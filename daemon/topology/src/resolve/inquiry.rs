//! What a structural edit must know beyond the stored links: all that a name may mean, and what a
//! member inherits.

use aracne_model::{Expr, ExprId, Flags, Kind, Traits};
use bumpalo::Bump;

use super::lookup::Wanted;
use super::prelude::PRELUDE;
use super::types::Ty;
use super::{Few, Resolver};
use crate::graph::{File, FileId, Graph, SymbolRef};
use crate::view::Decl;

/// Everything that one reference may mean.
#[derive(Clone, Debug, Default)]
pub struct Reach {
    /// The project's symbols, locals and every overload included.
    pub symbols: Vec<SymbolRef>,
    /// It may also mean something that we cannot tell.
    pub is_open: bool,
    /// It names a method whose receiver is already given.
    pub is_bound: bool,
    /// For `module.name`, the file that `module` is.
    pub module: Option<FileId>,
    /// For `object.name`, the object's own member, if that only passes something else on.
    pub through: Option<SymbolRef>,
}

/// The members of one name in a type and in all that it also is.
#[derive(Clone, Debug, Default)]
pub struct Heritage {
    /// The nearest first.
    pub members: Vec<SymbolRef>,
    /// One of the language's own types has such a member.
    pub is_builtin: bool,
    /// A type that we cannot see may have one.
    pub is_incomplete: bool,
}

impl Graph {
    pub fn reaches(&self, file: &File, references: &[ExprId]) -> Vec<Reach> {
        let arena = Bump::new();
        let mut resolver = Resolver::new(self, file, &arena);
        references.iter().map(|&id| resolver.reach_of(id)).collect()
    }

    /// What `holder`, which is a type, an extension or an object literal, has under the name of `like`.
    pub fn heritage(&self, holder: Decl<'_>, like: Decl<'_>) -> Heritage {
        let arena = Bump::new();
        Resolver::new(self, holder.file, &arena).heritage(holder, like)
    }
}

impl<'a> Resolver<'a> {
    fn reach_of(&mut self, id: ExprId) -> Reach {
        let (file, mut reach) = (self.file, Reach::default());
        let meaning = self.meaning(file, id);
        for one in meaning.alternatives() {
            let whole = if let Ty::Module(_) = one { self.module_value(one) } else { None };
            match whole.unwrap_or(one) {
                Ty::Named(named) => {
                    reach.is_bound |= named.is_bound;
                    for hit in named.hits.iter().filter(|hit| hit.decl.file.id != PRELUDE) {
                        reach.symbols.push(hit.decl.symbol_ref());
                        if hit.decl.symbol().is(Flags::PROTOTYPE) {
                            reach.symbols.extend(self.definitions(hit.decl).iter().map(|it| it.symbol_ref()));
                        }
                    }
                }
                Ty::Type(&Ty::Instance(class, _)) if class.file.id != PRELUDE => {
                    reach.symbols.push(class.symbol_ref());
                }
                Ty::Unknown | Ty::Null => reach.is_open = true,
                _ => {}
            }
        }
        if let Expr::Member { object, name, spaces, .. } = file.facts.expr(id) {
            let holders = match self.value(file, object) {
                Ty::Module(module) => {
                    reach.module = module.root.filter(|root| root.is_file()).map(|root| root.file.id);
                    Few::new()
                }
                Ty::Named(named) => Few::from_elem(named.hits[0].decl, 1),
                Ty::Type(&ty) | ty => self.views_of(ty).into_iter().filter_map(Ty::class).collect(),
            };
            let wanted = Wanted::new(file, name, spaces);
            let own = holders.into_iter().find_map(|holder| self.declared(holder, wanted).first().copied());
            let is_alias = |it: &Decl<'a>| it.symbol().kind == Kind::Import && it.file.id != PRELUDE;
            reach.through = own.filter(is_alias).map(Decl::symbol_ref);
        }
        reach
    }

    fn views_of(&mut self, ty: Ty<'a>) -> Few<Ty<'a>> {
        ty.alternatives().flat_map(|one| self.supertypes(one)).copied().collect()
    }

    fn heritage(&mut self, holder: Decl<'a>, like: Decl<'a>) -> Heritage {
        let wanted = Wanted::new(like.file, like.symbol().name, like.symbol().spaces);
        // There, a method stands only for that of the trait which its own block implements.
        let is_by_block = self.has(Traits::IDS_FOLLOW_TYPE);
        let mut views: Few<Ty<'a>> = match holder.symbol().kind {
            Kind::Extension if is_by_block => self.written_bases(holder).into(),
            _ if is_by_block => Few::new(),
            Kind::Extension => {
                let extended = self.extended_type(holder);
                self.views_of(extended)
            }
            Kind::Object => {
                let expected = self.expected(holder).unwrap_or(Ty::Unknown);
                self.views_of(expected)
            }
            _ => self.views_of(self.own_instance(self.whole(holder))),
        };
        views.extend(self.builtin_instance(self.profile.top_type, &[]).filter(|_| !is_by_block));
        let mut heritage = Heritage::default();
        for view in views {
            let Ty::Instance(class, _) = view else {
                heritage.is_incomplete |= matches!(view, Ty::External(_) | Ty::Unknown);
                continue;
            };
            let mut found = self.declared(class, wanted);
            if !is_by_block {
                found.extend(self.extension_members(view, wanted).iter().map(|hit| hit.decl));
            }
            // A prelude shows only the members that pass types on.
            let is_top = Some(class.file.facts.symbol_name(class.id)) == self.profile.top_type;
            heritage.is_incomplete |=
                class.file.id == PRELUDE && !is_top && !class.symbol().is(Flags::SEALED);
            heritage.is_builtin |= found.iter().any(|it| it.file.id == PRELUDE);
            heritage
                .members
                .extend(found.iter().filter(|it| it.file.id != PRELUDE).map(|it| it.symbol_ref()));
        }
        heritage
    }
}
