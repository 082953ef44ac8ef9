//! Types, traits, `impl` blocks and variables.

use aracne_model::{Expr, Flags, Kind, Spaces, SymbolId};

use super::attributes::Attributes;
use super::lowering::Lowering;
use crate::common::{Node, Word};

/// The derives that come with the compiler. Each implements the prelude's trait of its name.
const STANDARD_DERIVES: &[&str] =
    &["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd"];

impl Lowering<'_, '_> {
    pub fn data_type(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let body = node.field("body");
        let is_value = body.is_none_or(|body| body.kind() == "ordered_field_declaration_list");
        let spaces = if is_value { Spaces::TYPE | Spaces::VALUE } else { Spaces::TYPE };
        let id = self.declare_item(Kind::Class, node, name, spaces);
        self.annotate(id, attributes);
        if attributes.is_decorated || self.fragment_depth > 0 {
            self.b.flag(id, Flags::OPEN);
        }
        self.b.enter(id);
        self.generics(node);
        for &list in &attributes.derives {
            self.derives(id, list);
        }
        match body {
            Some(body) if body.kind() == "enum_variant_list" => self.variants(body),
            Some(body) => self.fields(body),
            None => {}
        }
        self.b.leave();
    }

    fn derives(&mut self, class: SymbolId, list: Node<'_>) {
        let mut path = None;
        for token in list.children().filter(|token| matches!(token.kind(), "identifier" | "crate")) {
            if path.is_none() && STANDARD_DERIVES.contains(&&*token.text()) {
                let base = self.b.builtin(&token.text());
                self.b.add_base(class, base);
                continue;
            }
            let is_last = token.next().is_none_or(|next| next.kind() != "::");
            // A derive macro is imported under one name with the trait that it implements.
            let named = self.unchecked(|this| this.segment(path, token, Spaces::TYPE));
            path = (!is_last).then_some(named);
            if is_last {
                self.b.flag(class, Flags::ABSTRACT);
                self.b.add_base(class, named);
            }
        }
    }

    fn variants(&mut self, list: Node<'_>) {
        for variant in list.children().filter(|child| child.kind() == "enum_variant") {
            let Some(name) = variant.field("name") else { continue };
            let id = self.part(Kind::Variant, variant, name, Spaces::VALUE);
            self.b.flag(id, Flags::STATIC);
            self.b.enter(id);
            if let Some(body) = variant.field("body") {
                self.fields(body);
            }
            self.expression_in(variant, "value");
            self.b.leave();
        }
    }

    /// Declares a field or variant.
    fn part(&mut self, kind: Kind, node: Node<'_>, name: Node<'_>, spaces: Spaces) -> SymbolId {
        let (word, attributes) = (self.word(name), Attributes::above(node));
        let owner = self.b.current();
        let id = self.b.declare(kind, word);
        self.b.symbol(id).spaces = spaces;
        self.under(&attributes.condition, |this| this.place(id, node));
        self.annotate(id, &attributes);
        if attributes.is_pinned && self.b.facts().symbol(owner).kind == Kind::Class {
            let projected = self.b.builtin("__Projected");
            self.b.add_base(owner, projected);
        }
        id
    }

    fn fields(&mut self, list: Node<'_>) {
        for (index, ty) in list.fields("type").enumerate() {
            let (ty, name) = (self.ty(ty), self.b.made_up(&index.to_string()));
            for (kind, name) in [(Kind::Parameter, Word::ANONYMOUS), (Kind::Field, name)] {
                let id = self.b.declare(kind, name);
                let symbol = self.b.symbol(id);
                (symbol.ty, symbol.spaces) = (ty, Spaces::FIELD);
            }
        }
        for field in list.children().filter(|child| child.kind() == "field_declaration") {
            let Some(name) = field.field("name") else { continue };
            let id = self.part(Kind::Field, field, name, Spaces::FIELD);
            self.b.enter(id);
            self.b.symbol(id).ty = self.type_in(field, "type");
            self.b.leave();
        }
    }

    pub fn interface(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare_item(Kind::Interface, node, name, Spaces::TYPE);
        self.annotate(id, attributes);
        self.b.enter(id);
        self.generics(node);
        self.bound(id, node);
        self.body(node);
        self.b.leave();
    }

    pub fn body(&mut self, item: Node<'_>) {
        if let Some(body) = item.field("body") {
            self.statements(body);
        }
    }

    pub fn implementation(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(target) = node.field("type") else { return };
        let (name, spelling) = self.extended_name(node, target);
        let outer = self.b.local_id(self.b.current());
        let id = self.b.declare(Kind::Extension, name);
        self.place(id, node);
        self.annotate(id, attributes);
        let body = node.field("body").map_or(node.end(), Node::start);
        self.b.detail(id).body = body;
        let header = String::from_utf8_lossy(&node.bytes()[..(body - node.start()) as usize]);
        let separator = if outer.is_empty() { "" } else { "::" };
        self.b.set_local_id(id, &format!("{outer}{separator}{spelling} {header}"));
        self.b.enter(id);
        self.generics(node);
        self.b.symbol(id).ty = self.ty(target);
        if let Some(interface) = node.field("trait") {
            let interface = self.ty(interface);
            if !node.has("!") {
                self.b.add_base(id, interface);
                self.b.flag(id, Flags::EXPORTED);
            }
        }
        self.body(node);
        self.b.leave();
    }

    /// The name that an `impl` block is found by, and the one that its methods' IDs have.
    fn extended_name(&mut self, block: Node<'_>, target: Node<'_>) -> (Word, String) {
        let mut node = target;
        while let Some(inner) = match node.kind() {
            "reference_type" | "generic_type" => node.field("type"),
            "dynamic_type" => node.field("trait"),
            "bounded_type" => node.first_child(),
            _ => None,
        } {
            node = inner;
        }
        let last = node.field("name").unwrap_or(node);
        let parameters = block.field("type_parameters").into_iter().flat_map(Node::children);
        let is_generic = parameters.filter_map(|it| it.field("name")).any(|it| it.bytes() == node.bytes());
        let (name, spelling) = match node.kind() {
            "array_type" => ("__slice", "slice"),
            "tuple_type" | "unit_type" => ("__tuple", "tuple"),
            "pointer_type" => ("__pointer", "pointer"),
            // References are transparent to us, so a block that forwards `&T` to `T` must match nothing.
            _ if is_generic => (if node == target { "*" } else { "&" }, &*last.text()),
            "type_identifier" | "primitive_type" | "scoped_type_identifier" => {
                let word = self.word(last);
                let word = if node == last { self.original_name(word) } else { word };
                return (word.unplaced(), self.b.facts().text(word.text).to_owned());
            }
            _ => ("&", "fn"),
        };
        (self.b.made_up(name), spelling.to_owned())
    }

    /// Sees through this file's `use X as Y` and `type Y = X`.
    fn original_name(&self, word: Word) -> Word {
        let facts = self.b.facts();
        let Some(symbol) = self.b.declared_around(word.text).map(|id| facts.symbol(id)) else { return word };
        let mut named = match symbol.kind {
            Kind::Import => facts.expr(symbol.value),
            Kind::Alias => facts.expr(symbol.ty),
            _ => return word,
        };
        if let Expr::Apply { generic, .. } = named {
            named = facts.expr(generic);
        }
        match named {
            Expr::Name { name, .. } | Expr::Member { name, .. } => Word { text: name, ..word },
            _ => word,
        }
    }

    pub fn alias(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare_item(Kind::Alias, node, name, Spaces::TYPE);
        self.annotate(id, attributes);
        self.b.enter(id);
        self.generics(node);
        self.b.symbol(id).ty = self.type_in(node, "type");
        self.b.leave();
    }

    pub fn associated_type(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let name = self.word(name);
        let id = self.b.declare_member(self.b.current(), Kind::TypeParameter, name);
        self.b.symbol(id).spaces = Spaces::TYPE;
        self.place(id, node);
        self.annotate(id, attributes);
        self.b.enter(id);
        self.generics(node);
        self.bound(id, node);
        self.b.leave();
    }

    pub fn variable(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let is_associated = self.b.facts().symbol(self.b.current()).kind.holds_methods();
        let kind = if is_associated { Kind::Field } else { Kind::Variable };
        let id = self.declare_item(kind, node, name, Spaces::VALUE);
        self.annotate(id, attributes);
        if is_associated {
            self.b.flag(id, Flags::STATIC);
        }
        let wrapper = self.static_wrapper.take();
        self.b.enter(id);
        let ty = self.type_in(node, "type");
        if let Some(value) = node.field("value") {
            self.expression_as(value, |_| ty);
        }
        self.b.symbol(id).ty = wrapper.map_or(ty, |wrapper| self.builtin_of(wrapper, &[ty]));
        self.b.leave();
        self.static_wrapper = wrapper;
    }

    pub fn foreign_block(&mut self, node: Node<'_>, _: &Attributes<'_>) {
        self.body(node);
    }
}
