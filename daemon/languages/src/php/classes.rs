//! Classes, interfaces, traits and enums, with their properties and constants.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{Class, Lowering, bare};
use super::phpdoc::Doc;
use crate::common::{Node, Word};

/// With one of these, a class has members that it does not declare.
const MAGIC: [&str; 4] = ["__call", "__callStatic", "__get", "__set"];

impl Lowering<'_, '_> {
    pub fn class(&mut self, node: Node<'_>) -> SymbolId {
        let is_trait = node.kind() == "trait_declaration";
        let kind =
            if is_trait || node.kind() == "interface_declaration" { Kind::Interface } else { Kind::Class };
        let id = match node.field("name") {
            Some(name) => {
                let id = self.declare_in_namespace(kind, name, Spaces::TYPE);
                self.publish(id, node, node.field("body"));
                id
            }
            None => {
                let id = self.b.anonymous(kind);
                let around = self.b.local_id(self.class.map_or(SymbolId::FILE, |class| class.id));
                let around = if around.is_empty() { self.in_namespace("class") } else { around };
                self.b.set_local_id(id, &format!("{around}@anonymous"));
                id
            }
        };
        self.b.symbol(id).flags.set(Flags::ABSTRACT, node.has("abstract_modifier"));
        self.b.symbol(id).flags.set(Flags::NOMINAL, is_trait);
        let outer = (
            self.class,
            self.templates.len(),
            std::mem::take(&mut self.members),
            std::mem::take(&mut self.own_uses),
        );
        self.class = Some(Class { id, parent: ExprId::UNKNOWN });
        self.b.enter(id);
        self.attributes(id, node);
        let doc = self.doc(node);
        self.bases(id, node, &doc);
        for member in node.field("body").into_iter().flat_map(Node::children) {
            self.member(id, member);
        }
        self.documented_members(id, node);
        self.finish_class(id, is_trait || node.has("abstract_modifier"));
        self.b.leave();
        self.templates.truncate(outer.1);
        (self.class, self.members, self.own_uses) = (outer.0, outer.2, outer.3);
        id
    }

    /// In the order that a member is looked for: traits, the parent, interfaces.
    fn bases(&mut self, id: SymbolId, node: Node<'_>, doc: &Doc<'_>) {
        let uses = node
            .field("body")
            .into_iter()
            .flat_map(Node::children)
            .filter(|it| it.kind() == "use_declaration");
        for clause in uses.chain(node.child("base_clause")).chain(node.child("class_interface_clause")) {
            for name in clause.children().filter(|it| it.kind() != "use_list") {
                let plain = self.name(name, Spaces::TYPE);
                let last = name.child("name").unwrap_or(name);
                let applied = doc.bases.iter().find(|(other, _)| last.is(other));
                let base = applied.map_or(plain, |&(_, applied)| applied);
                self.b.add_base(id, base);
                if clause.kind() == "base_clause" {
                    self.class = Some(Class { id, parent: base });
                }
            }
        }
        if node.kind() == "enum_declaration" {
            let base = self.b.builtin("BackedEnum");
            self.b.add_base(id, base);
        }
    }

    fn member(&mut self, class: SymbolId, node: Node<'_>) {
        match node.kind() {
            "method_declaration" => {
                let Some(name) = node.field("name") else { return };
                let word = self.b.word(name);
                let id = self.declare_member(class, Kind::Function, word, Spaces::METHOD, node);
                self.b.symbol(id).flags.set(Flags::ABSTRACT, node.field("body").is_none());
                if MAGIC.iter().any(|magic| name.is(magic)) {
                    self.b.flag(class, Flags::OPEN);
                }
                self.function(id, node);
            }
            "property_declaration" => self.properties(class, node),
            "const_declaration" => self.constants(Some(class), node),
            "enum_case" => {
                let Some(name) = node.field("name").map(|name| self.b.word(name)) else { return };
                self.declare_member(class, Kind::Variant, name, Spaces::VALUE, node);
                self.field(node, "value");
            }
            "use_declaration" => {
                let rules = node.child("use_list").into_iter().flat_map(Node::children);
                rules.for_each(|rule| _ = self.trait_rule(class, node, rule));
            }
            _ => self.statement(node),
        }
    }

    /// `modified` is what has its modifiers.
    pub fn declare_member(
        &mut self,
        class: SymbolId,
        kind: Kind,
        name: Word,
        spaces: Spaces,
        modified: Node<'_>,
    ) -> SymbolId {
        let id = self.b.declare_member(class, kind, name);
        let is_private = modified.child("visibility_modifier").is_some_and(|it| it.is("private"));
        // A trait's private method is called by the classes that use it.
        let is_hidden = is_private && !self.b.facts().symbol(class).is(Flags::NOMINAL);
        let symbol = self.b.symbol(id);
        symbol.spaces = spaces;
        symbol.flags.set(Flags::STATIC, modified.has("static_modifier"));
        symbol.flags.set(Flags::PRIVATE, is_hidden);
        symbol.flags.set(Flags::EXPORTED, !is_hidden);
        self.members.insert((name.text, spaces), id);
        id
    }

    fn properties(&mut self, class: SymbolId, node: Node<'_>) {
        self.field(node, "attributes");
        let (written, doc) = (node.field("type").map(|ty| self.written_type(ty)), self.doc(node));
        let ty = self.best_type(doc.variables.first().map(|&(_, ty)| ty), written);
        for element in node.children().filter(|it| it.kind() == "property_element") {
            let Some(name) = element.field("name").and_then(bare).map(|name| self.b.word(name)) else {
                continue;
            };
            let id = self.declare_member(class, Kind::Field, name, Spaces::FIELD, node);
            self.b.symbol(id).ty = ty;
            self.b.symbol(id).value =
                element.field("default_value").map_or(ExprId::NULL, |it| self.expression(it));
        }
        node.child("property_hook_list").into_iter().for_each(|hooks| self.property_hooks(hooks));
    }

    pub fn property_hooks(&mut self, hooks: Node<'_>) {
        hooks.children().for_each(|hook| _ = self.closure(hook));
    }

    pub fn constants(&mut self, class: Option<SymbolId>, node: Node<'_>) {
        for element in node.children().filter(|it| it.kind() == "const_element") {
            let Some(name) = element.first_child() else { continue };
            let word = self.b.word(name);
            let id = match class {
                Some(class) => self.declare_member(class, Kind::Field, word, Spaces::VALUE, node),
                None => self.declare_in_namespace(Kind::Variable, name, Spaces::VALUE),
            };
            if class.is_none() {
                self.publish(id, node, None);
            }
            self.b.enter(id);
            self.b.symbol(id).value =
                element.children().nth(1).map_or(ExprId::UNKNOWN, |it| self.expression(it));
            self.b.leave();
        }
    }

    /// `A::run insteadof B`, or `run as start`.
    fn trait_rule(&mut self, class: SymbolId, statement: Node<'_>, rule: Node<'_>) -> Option<()> {
        let source = rule.first_child()?;
        let (owners, method): (Vec<Node<'_>>, _) = match source.kind() {
            "name" => (statement.children().filter(|it| it.kind() != "use_list").collect(), source),
            _ => (vec![source.first_child()?], source.children().nth(1)?),
        };
        let name = match rule.kind() {
            "use_as_clause" => rule.children().skip(1).find(|it| it.kind() == "name")?,
            _ => method,
        };
        let owners: Vec<ExprId> = owners.into_iter().map(|owner| self.name(owner, Spaces::TYPE)).collect();
        let (owner, word) = (self.b.both(&owners), self.b.word(method));
        let (value, word) = (self.b.member(owner, word, Spaces::METHOD), self.b.word(name));
        let id = self.declare_member(class, Kind::Import, word, Spaces::METHOD, rule);
        self.b.symbol(id).value = value;
        Some(())
    }

    /// Assignments give untyped properties their types, and may declare them. What an abstract class or a trait
    /// names and does not declare may be provided by another.
    fn finish_class(&mut self, class: SymbolId, is_incomplete: bool) {
        let uses = std::mem::take(&mut self.own_uses);
        for &(word, spaces, assigned) in &uses {
            match (self.members.get(&(word.text, spaces)), assigned) {
                (Some(&field), Some(value)) if !self.b.facts().symbol(field).ty.is_present() => {
                    self.b.assign(field, value)
                }
                (None, Some(value)) => {
                    let field = self.b.declare_member(class, Kind::Field, word);
                    (self.b.symbol(field).spaces, self.b.symbol(field).value) = (spaces, value);
                    self.b.flag(field, Flags::IMPLIED);
                    self.members.insert((word.text, spaces), field);
                }
                (None, None) if is_incomplete || spaces == Spaces::FIELD => self.excuse(word),
                _ => {}
            }
        }
    }

    pub fn attributes(&mut self, id: SymbolId, node: Node<'_>) {
        if let Some(list) = node.field("attributes") {
            self.b.flag(id, Flags::DECORATED);
            self.expression(list);
        }
    }
}
