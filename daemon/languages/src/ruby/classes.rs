//! Classes and modules. Each `class` statement is one part of the class that has its full name.

use aracne_model::{ExprId, Flags, Kind, SymbolId};

use super::lowering::{CONSTANT, Context, Lowering, This};
use crate::common::locals::HasLocals;
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub fn class(&mut self, node: Node<'_>) -> ExprId {
        let Some(path) = node.field("name") else { return self.field(node, "body") };
        let kind = if node.kind() == "class" { Kind::Class } else { Kind::Interface };
        let class = self.declare_class(kind, path, node);
        let superclass = node.field("superclass").and_then(Node::first_child);
        match superclass {
            Some(call) if class_maker(call).is_some() => self.made_by(class, call),
            Some(superclass) => {
                let base = self.lower(superclass);
                self.inherit(class, base);
            }
            None => {}
        }
        let context = Context { namespace: class, ..self.class_context(class) };
        self.inside(class, context, |this| {
            this.class_tags(class, node);
            this.field(node, "body");
        });
        ExprId::NULL
    }

    pub fn inherit(&mut self, class: SymbolId, base: ExprId) {
        self.b.symbol(class).flags.remove(Flags::IMPLIED);
        self.bases.push((class, base));
    }

    pub fn class_context(&self, class: SymbolId) -> Context {
        let this = This::Class(class);
        Context { this, holder: class, is_singleton: false, is_private: false, method: None, ..self.context }
    }

    /// `path` is a constant, with any scopes before it.
    pub fn declare_class(&mut self, kind: Kind, path: Node<'_>, whole: Node<'_>) -> SymbolId {
        let name = path.field("name").unwrap_or(path);
        let id = self.full_name(path);
        if let Some(scope) = path.field("scope") {
            self.lower(scope);
            self.imply_namespaces(&id);
        }
        let word = self.b.word(name);
        let class = self.declare_part(kind, word, &id);
        self.publish(class, whole, Some(whole.field("superclass").unwrap_or(path).end()));
        self.b.flag(class, Flags::EXPORTED);
        class
    }

    pub fn declare_part(&mut self, kind: Kind, name: Word, id: &str) -> SymbolId {
        let class = self.declare(self.context.namespace, kind, name, CONSTANT, false);
        self.b.set_local_id(class, id);
        if !self.is_prelude {
            self.b.flag(class, Flags::PARTIAL | Flags::IMPLIED);
        }
        class
    }

    /// The `A` of `class A::B` is taken for a class around this point if one has that name, else for a member
    /// of the innermost.
    fn full_name(&mut self, path: Node<'_>) -> String {
        let written = self.spelled(path);
        if let Some(absolute) = written.strip_prefix("::") {
            return absolute.to_owned();
        }
        let around = self.b.local_id(self.context.namespace);
        let mut segments: Vec<&str> = around.split("::").filter(|segment| !segment.is_empty()).collect();
        let (first, _) = written.split_once("::").unwrap_or_default();
        segments.truncate(segments.iter().rposition(|&segment| segment == first).unwrap_or(segments.len()));
        segments.push(written.strip_prefix("self::").unwrap_or(written));
        segments.join("::")
    }

    /// An autoloader makes a module of each folder, so `class Admin::User` needs no `module Admin`.
    fn imply_namespaces(&mut self, id: &str) {
        if self.context.namespace == SymbolId::FILE {
            for (end, _) in id.match_indices("::") {
                let name = self.b.made_up(id[..end].rsplit("::").next().unwrap_or_default());
                self.declare_part(Kind::Interface, name, &id[..end]);
            }
        }
    }

    /// A class that no constant names: a block's, an example group's, or one object's own.
    pub fn anonymous_class(&mut self, base: Option<ExprId>) -> SymbolId {
        let class = self.b.anonymous(Kind::Class);
        let around = self.b.local_id(self.context.namespace);
        self.b.set_local_id(
            class,
            &[around.as_str(), if around.is_empty() { "" } else { "::" }, "<anonymous>"].concat(),
        );
        self.bases.extend(base.map(|base| (class, base)));
        class
    }

    /// The class whose static methods `def object.name` and `class << object` declare, if it is one.
    pub fn own_class(&mut self, object: Node<'_>) -> Option<SymbolId> {
        let holder = self.context.holder;
        let is_own = match self.context.this {
            This::Class(class) | This::Either(class) if object.kind() == "self" => return Some(class),
            _ => holder != SymbolId::FILE && object.is(self.b.facts().symbol_text(holder)),
        };
        if object.kind() != "self" {
            self.lower(object);
        }
        is_own.then_some(holder)
    }

    pub fn singleton_class(&mut self, node: Node<'_>) -> ExprId {
        let context = match node.field("value").and_then(|object| self.own_class(object)) {
            Some(class) => Context { is_singleton: true, ..self.class_context(class) },
            None => {
                let class = self.anonymous_class(None);
                self.class_context(class)
            }
        };
        self.inside(self.b.current(), context, |this| this.field(node, "body"));
        ExprId::UNKNOWN
    }

    /// Gives `class` what a call such as `Struct.new(:a) { … }` or `Class.new(Base)` would.
    pub fn made_by(&mut self, class: SymbolId, call: Node<'_>) {
        let has_fields = call.field("receiver").is_some_and(|maker| maker.is("Struct") || maker.is("Data"));
        let outer = std::mem::replace(&mut self.context.holder, class);
        let was_singleton = std::mem::take(&mut self.context.is_singleton);
        for argument in call.field("arguments").into_iter().flat_map(Node::children) {
            match self.quoted_name(argument).filter(|_| argument.kind() == "simple_symbol") {
                Some(name) if has_fields => self.attribute(name, argument, call, [true, true]),
                _ if has_fields => drop(self.lower(argument)),
                _ => {
                    let base = self.lower(argument);
                    self.inherit(class, base);
                }
            }
        }
        (self.context.holder, self.context.is_singleton) = (outer, was_singleton);
        if has_fields {
            let base = self.b.builtin("Struct");
            self.inherit(class, base);
        }
        if let Some(block) = call.field("block") {
            self.class_block(class, This::Class(class), block);
        }
    }

    /// A block that is the body of a class, and still sees the variables around it.
    pub fn class_block(&mut self, class: SymbolId, this: This, block: Node<'_>) {
        let context = Context { this, ..self.class_context(class) };
        let outer = std::mem::replace(&mut self.context, context);
        self.b.enter(class);
        self.block(block, ExprId::UNKNOWN);
        self.b.leave();
        self.context = outer;
    }
}

/// What a call makes, if that is a class or a module.
pub(super) fn class_maker(call: Node<'_>) -> Option<Kind> {
    let receiver = call.field("receiver").filter(|_| call.kind() == "call")?;
    match (receiver.bytes().strip_prefix(b"::").unwrap_or(receiver.bytes()), call.field("method")?.bytes()) {
        (b"Class" | b"Struct", b"new") | (b"Data", b"define") => Some(Kind::Class),
        (b"Module", b"new") => Some(Kind::Interface),
        _ => None,
    }
}
