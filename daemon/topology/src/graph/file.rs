//! One file, and what was found out about it.

use std::sync::Arc;

use aracne_model::{ContentHash, Dialect, ExprId, Facts, Name, Placement, Profile, Site, SymbolId};
use serde::{Deserialize, Serialize};

use super::{Answers, Key};

/// A path's number, for as long as the path is in the graph. Never a ground for ordering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(pub u32);

/// A symbol of any file. It outlives edits elsewhere in that file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SymbolRef {
    pub file: FileId,
    pub key: u32,
}

/// To store a graph, store each file's fields; `Graph::restore` takes them back.
#[derive(Clone, Debug)]
pub struct File {
    pub id: FileId,
    pub path: Arc<str>,
    pub dialect: &'static Dialect,
    pub content: ContentHash,
    pub facts: Arc<Facts>,
    pub placed: Arc<Placed>,
    pub resolution: Arc<Resolution>,
}

impl File {
    /// Whether a declaration has its doc comment from another file, as from a header.
    pub fn borrows_descriptions(&self) -> bool {
        !self.resolution.descriptions.is_empty()
    }

    pub fn profile(&self) -> &'static Profile {
        self.dialect.language.profile()
    }

    pub fn placement(&self) -> &Placement {
        &self.placed.placement
    }

    /// Whether it is source, or a manifest that declares or names artifacts.
    pub fn is_resource(&self) -> bool {
        let names_one = || self.facts.exprs.last().is_some_and(|last| last.position().is_some());
        !self.dialect.is_manifest || self.facts.symbols.len() > 1 || names_one()
    }

    /// Whether it stands in for a source file that was skipped, and so may declare anything.
    pub(crate) fn is_stand_in(&self) -> bool {
        self.dialect.is_manifest && self.facts.symbol(SymbolId::FILE).is(aracne_model::Flags::OPEN)
    }

    pub(crate) fn site(&self) -> Site<'_> {
        Site { path: &self.path, placement: self.placement() }
    }

    pub fn symbol_ref(&self, symbol: SymbolId) -> SymbolRef {
        SymbolRef { file: self.id, key: self.facts.symbol(symbol).key }
    }
}

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placed {
    pub placement: Placement,
    /// Sorted.
    pub(crate) lookups: Vec<Key>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    /// References to symbols of the project other than locals, sorted by `from` and then `expr`.
    pub links: Vec<Link>,
    /// References to packages and dependencies, in the same order.
    pub outside_links: Vec<OutsideLink>,
    pub outside: Vec<Outside>,
    /// Calls of a name that reach nothing known, in the same order.
    pub open_calls: Vec<OpenCall>,
    pub problems: Vec<Problem>,
    pub calls: CallCounts,
    /// The method and the whole path of each endpoint. Sorted.
    pub routes: Vec<(SymbolId, String)>,
    /// A compiler's. Each resolution of the same bytes takes them over from the last.
    pub answers: Option<Arc<Answers>>,
    pub(crate) relations: Vec<Relation>,
    /// For the nodes whose doc comment stands on a prototype. Sorted.
    pub(crate) descriptions: Vec<(SymbolId, String)>,
    /// The hash of each node's ID, before any `#2`. Sorted.
    pub(crate) ids: Vec<(Name, SymbolId)>,
    /// What it asked of the graph, and the keys that queries find it by. Sorted.
    pub(crate) keys: Vec<Key>,
}

impl Resolution {
    pub(crate) fn route(&self, endpoint: SymbolId) -> Option<&str> {
        let found = self.routes.binary_search_by_key(&endpoint, |route| route.0).ok()?;
        Some(&self.routes[found].1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Call,
    /// A call of one of several alternatives.
    PossibleCall,
    /// A call of a name that stands for the target: a class for its constructor, a constant for its value.
    IndirectCall,
    Mention,
    /// A mention that may mean something else.
    PossibleMention,
    /// A name in an import or re-export.
    Imported,
    /// The file depends on the target's file, package or dependency.
    Imports,
}

impl Role {
    pub fn is_possible(self) -> bool {
        matches!(self, Role::PossibleCall | Role::PossibleMention)
    }

    pub fn is_call(self) -> bool {
        matches!(self, Role::Call | Role::PossibleCall | Role::IndirectCall)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    /// The node that the reference stands in.
    pub from: SymbolId,
    /// The reference: see `Facts::reference_span`.
    pub expr: ExprId,
    pub role: Role,
    pub target: SymbolRef,
}

impl Link {
    /// Whether it leads from the name in a prototype to the definition. `facts` are its own file's.
    pub fn is_prototype(&self, facts: &Facts) -> bool {
        self.role == Role::Imported && names_prototype(facts, self.expr)
    }
}

/// Whether an expression is the name in a prototype itself, and no use of that.
pub(crate) fn names_prototype(facts: &Facts, id: ExprId) -> bool {
    let aracne_model::Expr::Bound { symbol, at } = facts.expr(id) else { return false };
    facts.symbol(symbol).is(aracne_model::Flags::PROTOTYPE) && facts.symbol(symbol).at == at
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OutsideLink {
    pub from: SymbolId,
    pub expr: ExprId,
    pub role: Role,
    /// Index into [`Resolution::outside`].
    pub target: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outside {
    pub id: String,
    /// A package of the project; otherwise a dependency.
    pub is_package: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OpenCall {
    pub from: SymbolId,
    /// The callee's name.
    pub expr: ExprId,
    pub call: ExprId,
    /// Its receiver's type is unknown, so a method of that name may be meant.
    pub has_unknown_receiver: bool,
}

/// The calls written in a file, by what they reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallCounts {
    /// Something of the project's: a function, a type, a variable of a function type.
    pub resolved: u32,
    /// Something known to be outside the project.
    pub external: u32,
    pub unresolved: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Relation {
    pub subject: SymbolRef,
    pub kind: RelationKind,
    pub object: SymbolRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum RelationKind {
    Inherits,
    Implements,
    /// The object is an extension of the subject.
    ExtendedBy,
    /// The object is a free function that makes the subject.
    MadeBy,
}

/// Something wrong that the sources show by themselves, with no history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Problem {
    /// `expr` names something of the project's that does not exist. `id` is the ID that it would have.
    Missing { from: SymbolId, expr: ExprId, id: String },
    /// The arguments of the call of `expr` fit no declaration of `callee`.
    Arguments { from: SymbolId, expr: ExprId, callee: SymbolRef, reason: String },
    /// `from`, a type or extension, declares an interface and lacks its `member`.
    Unprovided { from: SymbolId, implementer: SymbolRef, interface: SymbolRef, member: SymbolRef },
    /// The method `from` is in an extension for `interface`, which has no such method, or takes other parameters.
    Unexpected { from: SymbolId, implementer: SymbolRef, interface: SymbolRef, reason: String },
}
