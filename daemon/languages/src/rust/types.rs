//! Types, bounds and generic parameters. References and lifetimes are left out: `&'a mut T` is `T`.

use aracne_model::{Expr, ExprId, Kind, Spaces, SymbolId};
use smallvec::SmallVec;

use super::lowering::Lowering;
use crate::common::Node;

pub type Exprs = SmallVec<[ExprId; 6]>;

/// Whether a type leaves a part to inference, as `Vec<_>` does.
pub fn has_hole(ty: Node<'_>) -> bool {
    ty.is("_") || ty.descendants().any(|node| node.is("_"))
}

/// The arguments that are matched by position or name: no lifetimes, no bounds.
pub fn type_arguments(generic: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = generic.field("type_arguments").into_iter().flat_map(Node::children);
    let is_bound = |node: Node<'_>| node.kind() == "trait_bounds";
    all.filter(move |&it| it.kind() != "lifetime" && !is_bound(it) && !it.next().is_some_and(is_bound))
}

/// A bound that gives a value no members.
fn is_marker(bound: Node<'_>) -> bool {
    matches!(bound.kind(), "lifetime" | "removed_trait_bound" | "use_bounds")
        || matches!(bound.bytes(), b"Send" | b"Sync" | b"Sized" | b"Unpin")
}

impl Lowering<'_, '_> {
    pub fn type_in(&mut self, node: Node<'_>, field: &'static str) -> ExprId {
        node.field(field).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.is("_") => ExprId::UNKNOWN,
            "primitive_type" => self.b.builtin(&node.text()),
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.path(node, Spaces::TYPE),
            "reference_type" | "higher_ranked_trait_bound" | "parameter" => self.type_in(node, "type"),
            "abstract_type" | "dynamic_type" => self.type_in(node, "trait"),
            "unit_type" | "never_type" => ExprId::NULL,
            "pointer_type" => {
                let target = self.type_in(node, "type");
                self.builtin_of("__pointer", &[target])
            }
            "array_type" => {
                let element = self.type_in(node, "element");
                self.expression_in(node, "length");
                self.builtin_of("__slice", &[element])
            }
            "tuple_type" => match self.types(node)[..] {
                [only] if !node.has(",") => only,
                ref items => self.b.tuple(items),
            },
            "function_type" => {
                let parameters = node.field("parameters").map(|list| self.types(list)).unwrap_or_default();
                let result = node.field("return_type").map_or(ExprId::NULL, |ty| self.ty(ty));
                self.b.signature(&parameters, result)
            }
            "bounded_type" => match self.bounds(node)[..] {
                [] => ExprId::UNKNOWN,
                ref bounds => self.b.both(bounds),
            },
            "qualified_type" => {
                let (ty, interface) = (self.type_in(node, "type"), self.type_in(node, "alias"));
                self.b.prefer(ty, interface)
            }
            "type_binding" => {
                let value = self.type_in(node, "type");
                let Some(name) = node.field("name").map(|name| self.word(name)) else { return value };
                self.b.add(Expr::Keyword { name: name.text, value, at: name.at })
            }
            "block" | "macro_invocation" => {
                self.expression(node);
                ExprId::UNKNOWN
            }
            _ => ExprId::UNKNOWN,
        }
    }

    fn types(&mut self, list: Node<'_>) -> Exprs {
        list.children().map(|ty| self.ty(ty)).collect()
    }

    pub fn builtin_of(&mut self, generic: &str, arguments: &[ExprId]) -> ExprId {
        let generic = self.b.builtin(generic);
        self.b.apply(generic, arguments)
    }

    /// `generic` with the type arguments that `node` gives it.
    pub fn with_type_arguments(&mut self, generic: ExprId, node: Node<'_>) -> ExprId {
        let arguments: Exprs = type_arguments(node).map(|argument| self.type_argument(argument)).collect();
        if arguments.is_empty() { generic } else { self.b.apply(generic, &arguments) }
    }

    /// A name in capitals may be a constant.
    fn type_argument(&mut self, node: Node<'_>) -> ExprId {
        let last = super::paths::last_segment(node);
        let is_shouted = last.kind() == "type_identifier" && !last.bytes().iter().any(u8::is_ascii_lowercase);
        if is_shouted && !node.is("_") {
            self.path(node, Spaces::TYPE | Spaces::VALUE)
        } else {
            self.ty(node)
        }
    }

    fn bounds(&mut self, list: Node<'_>) -> Exprs {
        list.children().filter(|&bound| !is_marker(bound)).map(|bound| self.ty(bound)).collect()
    }

    /// Gives a symbol the bounds that `node` lists.
    pub fn bound(&mut self, id: SymbolId, node: Node<'_>) {
        for bound in node.field("bounds").map(|list| self.bounds(list)).unwrap_or_default() {
            self.b.add_base(id, bound);
        }
    }

    /// Declares an item's type parameters, with the bounds of its `where` clause too.
    pub fn generics(&mut self, item: Node<'_>) {
        let parameters = item.field("type_parameters").into_iter().flat_map(Node::children);
        for node in parameters.filter(|node| matches!(node.kind(), "type_parameter" | "const_parameter")) {
            let Some(name) = node.field("name").map(|name| self.word(name)) else { continue };
            let id = self.b.declare(Kind::TypeParameter, name);
            self.bound(id, node);
            if node.kind() == "const_parameter" {
                self.type_in(node, "type");
            } else {
                self.b.symbol(id).spaces = Spaces::TYPE;
                self.b.symbol(id).ty = node.field("default_type").map_or(ExprId::ABSENT, |ty| self.ty(ty));
            }
        }
        for predicate in item.child("where_clause").into_iter().flat_map(Node::children) {
            let Some(left) = predicate.field("left") else { continue };
            self.ty(left);
            match self.bounded_symbol(item, left) {
                Some(id) => self.bound(id, predicate),
                None => _ = predicate.field("bounds").map(|list| self.bounds(list)),
            }
        }
    }

    fn bounded_symbol(&mut self, item: Node<'_>, left: Node<'_>) -> Option<SymbolId> {
        let left = left.field("type").filter(|_| left.kind() == "higher_ranked_trait_bound").unwrap_or(left);
        if left.is("Self") {
            return (item.kind() == "trait_item").then(|| self.b.current());
        }
        let name = (left.kind() == "type_identifier").then(|| self.word(left))?;
        self.b.declared_around(name.text).filter(|&id| self.b.facts().symbol(id).kind == Kind::TypeParameter)
    }

    /// A value of the associated type `name` of `value`'s type.
    pub fn projection(&mut self, value: ExprId, name: &str) -> ExprId {
        let (ty, name) = (self.b.type_of(value), self.b.made_up(name));
        let associated = self.b.member(ty, name, Spaces::TYPE);
        self.b.instance(associated)
    }
}
