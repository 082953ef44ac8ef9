//! What an expression can mean. All of it lives in one file's arena, and is dropped with it.

use aracne_model::{Name, SymbolId};

use crate::graph::Key;
use crate::view::Decl;

/// Type parameters, each with its argument. A class stands for its own `Self`.
pub type Bindings<'a> = &'a [(Decl<'a>, Ty<'a>)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty<'a> {
    Unknown,
    /// No value: `null`, or what a cycle has not produced yet.
    Null,
    /// The result of a look-up that certainly finds nothing.
    Missing,
    External(&'a External<'a>),
    Module(&'a Module<'a>),
    /// Declarations that a name refers to. Functions stay in this form; the rest are then evaluated.
    Named(&'a Named<'a>),
    /// A type itself, as a value.
    Type(&'a Ty<'a>),
    /// Arguments that are left off are unknown.
    Instance(Decl<'a>, &'a [Ty<'a>]),
    /// A type parameter, or the `Self` of a class.
    Parameter(Decl<'a>),
    /// An associated type of a type that is not known yet.
    Projection(&'a Ty<'a>, Decl<'a>),
    Super(Decl<'a>),
    /// The parameters, and then the result.
    Signature(&'a [Ty<'a>]),
    Tuple(&'a [Ty<'a>]),
    Either(&'a [Ty<'a>]),
    Both(&'a [Ty<'a>]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hit<'a> {
    pub decl: Decl<'a>,
    pub bindings: Bindings<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named<'a> {
    /// Never empty.
    pub hits: &'a [Hit<'a>],
    /// The receiver is already given.
    pub is_bound: bool,
    /// There may be further overloads that we cannot see.
    pub is_partial: bool,
    /// For a constructor: what calling it gives.
    pub makes: Option<Ty<'a>>,
    /// A method that is named as if it were a field.
    pub runs_when_read: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Module<'a> {
    /// `Placement::module`; empty for an inline module.
    pub path: &'a str,
    pub key: Key,
    /// Its file or inline module. A package has none, and is asked through the index.
    pub root: Option<Decl<'a>>,
}

/// Something from outside the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct External<'a> {
    pub form: Form,
    /// The last segment of its name or its type's, if known.
    pub name: &'a str,
    pub dependency: Option<&'a str>,
    /// For the standard library: the prelude's module to look in first.
    pub standard: Option<SymbolId>,
    /// Nothing of the project's can come out of it.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A module, type or function, reached by name.
    Item,
    /// As `Item`, but by a name that nothing declares.
    Undeclared,
    Instance,
    /// A member of an instance.
    Member,
}

impl<'a> External<'a> {
    pub const OPAQUE: External<'static> =
        External { form: Form::Instance, name: "", dependency: None, standard: None, is_plain: false };

    pub fn is_item(&self) -> bool {
        matches!(self.form, Form::Item | Form::Undeclared)
    }

    pub fn type_name(&self) -> Option<Name> {
        (!self.name.is_empty() && self.form != Form::Member).then(|| Name::of(self.name))
    }
}

impl<'a> Ty<'a> {
    /// Whether it tells anything at all.
    pub fn is_known(self) -> bool {
        !matches!(self, Ty::Unknown | Ty::Null | Ty::Missing)
    }

    /// Whether a look-up should go on elsewhere.
    pub fn is_absent(self) -> bool {
        matches!(self, Ty::Null | Ty::Missing)
    }

    pub fn alternatives(self) -> impl Iterator<Item = Ty<'a>> + Clone {
        let (many, one) = if let Ty::Either(all) = self { (all, None) } else { (&[][..], Some(self)) };
        many.iter().copied().chain(one)
    }

    pub fn class(self) -> Option<Decl<'a>> {
        if let Ty::Instance(class, _) = self { Some(class) } else { None }
    }

    pub fn first_hit(self) -> Option<Hit<'a>> {
        if let Ty::Named(named) = self { Some(named.hits[0]) } else { None }
    }

    /// Whether it, or any type inside it, passes a test.
    pub fn any(self, test: &mut impl FnMut(Ty<'a>) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Type(inner) | Ty::Projection(inner, _) => inner.any(test),
                Ty::Instance(_, items)
                | Ty::Signature(items)
                | Ty::Tuple(items)
                | Ty::Either(items)
                | Ty::Both(items) => items.iter().any(|item| item.any(test)),
                Ty::Named(named) => {
                    named.hits.iter().flat_map(|hit| hit.bindings).any(|(_, bound)| bound.any(test))
                }
                _ => false,
            }
    }

    pub fn is_generic(self) -> bool {
        self.any(&mut |ty| matches!(ty, Ty::Parameter(_) | Ty::Named(_)))
    }
}

impl<'a> Named<'a> {
    pub fn of(hits: &'a [Hit<'a>]) -> Named<'a> {
        Named { hits, is_bound: false, is_partial: false, makes: None, runs_when_read: false }
    }

    /// Whether its hits are different resources, and not one function's overload signatures.
    pub fn is_ambiguous(&self) -> bool {
        let node =
            |hit: &Hit<'a>| hit.decl.at(hit.decl.file.facts.node_of(hit.decl.id).unwrap_or(hit.decl.id));
        self.hits.iter().any(|hit| node(hit) != node(&self.hits[0]))
    }
}
