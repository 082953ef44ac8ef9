//! Functions of every form, with their parameters and results.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::holders::Holder;
use super::jsdoc::Doc;
use super::patterns::tells_type;
use super::variables::Binding;
use super::{Context, Extent, Home, Lowering, Receiver, SETTER};
use crate::common::{Node, Word};

const TEST_FUNCTIONS: &[&str] = &[
    "describe",
    "context",
    "suite",
    "it",
    "test",
    "QUnit",
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
];

impl<'s> Lowering<'_, 's> {
    pub(super) fn name_of(&mut self, declaration: Node<'_>) -> Word {
        declaration.field("name").map_or(Word::ANONYMOUS, |name| self.spelling(name))
    }

    /// A function declaration, a method, a signature, or a function expression that is given a name.
    pub(super) fn named_function(
        &mut self,
        home: Home,
        name: Word,
        node: Node<'_>,
        extent: Extent<'_>,
    ) -> SymbolId {
        let earlier = match home {
            Home::Member(holder) => self.members.get(&(holder, name.text)).copied(),
            _ => self.b.declared_here(name.text),
        };
        let (is_getter, is_setter) = (node.has("get"), node.has("set"));
        let spaces = if is_setter { SETTER } else { self.value_spaces(name) };
        let id = self.declare(home, Kind::Function, name, spaces);
        if is_getter || is_setter {
            self.b.flag(id, Flags::GETTER);
        }
        match earlier.filter(|&earlier| self.continues(earlier, id)) {
            Some(earlier) => self.add_piece(earlier, id, node, extent),
            None => self.publish(id, extent, body_start(node)),
        }
        let doc = self.doc_before(extent.first);
        let is_constructor = self.is_capitalised(name)
            || doc.as_ref().is_some_and(|doc| doc.tag(&["constructor", "class"]).is_some());
        let receiver = match home {
            _ if node.kind() == "arrow_function" => self.context.receiver,
            _ if is_constructor && !self.is_typed && node.kind() != "method_definition" => {
                Receiver::Holder(Holder::instance(id))
            }
            Home::Member(holder) => Receiver::Holder(holder),
            _ => Receiver::Unknown,
        };
        if let Some(doc) = doc.as_ref().filter(|_| !super::is_function(node) && !is_getter) {
            let ty = self.inside(id, |this| this.tagged_type(doc, &["type"]));
            if ty.is_present() {
                self.b.detail(id).expected = self.b.instance(ty);
            }
        }
        // A module that is one unnamed function is a factory: what it declares is the module's content.
        let makes_nodes = self.context.makes_nodes && name.at == aracne_model::NOWHERE;
        self.function(id, node, doc.as_ref(), receiver, makes_nodes);
        id
    }

    /// Whether `later` is one more overload, or the other accessor, of `earlier`.
    fn continues(&self, earlier: SymbolId, later: SymbolId) -> bool {
        let is_signature = self.is_typed && self.b.facts().detail(earlier).body == 0;
        let are_accessors = self.is(earlier, Flags::GETTER) && self.is(later, Flags::GETTER);
        self.kind(earlier) == Kind::Function && (is_signature || are_accessors)
    }

    /// The first piece is the node, and grows over the pieces that directly follow it.
    fn add_piece(&mut self, earlier: SymbolId, id: SymbolId, node: Node<'_>, extent: Extent<'_>) {
        let body = body_start(node);
        if body.is_some() && !self.is(id, Flags::GETTER) {
            self.b.flag(id, Flags::IMPLEMENTATION);
        }
        let Some(whole) = self.b.facts().node_of(earlier) else { return };
        let piece = self.b.detail(id);
        (piece.part_of, piece.span, piece.body) = (whole, extent.span(), body.unwrap_or(0));
        let above = std::iter::successors(extent.first.previous(), |node| node.previous())
            .find(|node| node.is_named() && !node.is_comment());
        let detail = self.b.detail(whole);
        if above.is_some_and(|above| above.start() < detail.span.end) {
            detail.span.end = extent.end;
            if detail.body == 0 {
                detail.body = body.unwrap_or(0);
            }
        }
        if self.b.detail(whole).description == aracne_model::TextId::EMPTY {
            self.describe(whole, extent.first);
        }
    }

    /// A function as a value.
    pub(super) fn lambda(&mut self, node: Node<'_>, receiver: Receiver) -> ExprId {
        if node.field("name").is_none() {
            return self.unnamed_function(node, receiver);
        }
        let name = self.name_of(node);
        let id = self.in_block(|this| this.named_function(Home::Block, name, node, Extent::of(node)));
        self.b.refer(id)
    }

    pub(super) fn unnamed_function(&mut self, node: Node<'_>, receiver: Receiver) -> ExprId {
        let makes_nodes = self.context.makes_nodes && !is_test_body(node);
        let receiver = if node.kind() == "arrow_function" { self.context.receiver } else { receiver };
        let id = self.b.anonymous(Kind::Lambda);
        let doc = self.doc_before(node);
        self.function(id, node, doc.as_ref(), receiver, makes_nodes);
        self.b.refer(id)
    }

    fn function(
        &mut self,
        id: SymbolId,
        node: Node<'_>,
        doc: Option<&Doc<'s>>,
        receiver: Receiver,
        makes_nodes: bool,
    ) {
        // Any number of arguments may be passed, and it may be a class with members added anywhere.
        if !self.is_typed && self.kind(id) == Kind::Function {
            self.b.flag(id, Flags::UNCHECKED | Flags::OPEN);
        }
        let mark = self.narrowing.mark();
        self.inside(id, |this| {
            let (is_async, is_generator) = (node.has("async"), node.has("*"));
            this.context = Context { receiver, makes_nodes: false, is_async, is_generator, ..this.context };
            this.alias_own_name(id, node);
            this.signature(id, node, doc);
            if is_async && !is_generator && !this.b.symbol(id).ty.is_present() {
                this.b.flag(id, Flags::ASYNC);
            }
            this.context.makes_nodes = makes_nodes;
            node.child("ERROR").into_iter().for_each(|error| this.statements(error));
            match node.field("body") {
                Some(body) if body.kind() == "statement_block" => this.statements(body),
                Some(body) => {
                    let value = this.expression(body);
                    this.returned(value);
                }
                None => {}
            }
        });
        self.narrowing.undo(mark);
    }

    /// In `const a = function b() {}` and `const a = class b {}`, the code inside may say `b`.
    pub(super) fn alias_own_name(&mut self, id: SymbolId, node: Node<'_>) {
        if matches!(node.kind(), "function_expression" | "generator_function" | "class")
            && node.field("name").is_some_and(|own| own.start() != self.b.facts().symbol(id).at)
        {
            let name = self.name_of(node);
            let alias = self.b.declare(Kind::Import, name);
            self.b.flag(alias, Flags::IN_BLOCK);
            self.b.symbol(alias).value = self.b.refer(id);
        }
    }

    fn signature(&mut self, id: SymbolId, node: Node<'_>, doc: Option<&Doc<'s>>) {
        self.type_parameters(node);
        if let Some(doc) = doc {
            self.templates(doc);
            let this = self.tagged_type(doc, &["this"]);
            self.receive(this);
        }
        let list = node.field("parameters").into_iter().flat_map(Node::children);
        for (index, parameter) in list.chain(node.field("parameter")).enumerate() {
            self.parameter(parameter, index, doc);
        }
        self.b.symbol(id).ty = match doc {
            Some(doc) if node.has("get") => self.tagged_type(doc, &["returns", "return", "type"]),
            Some(doc) => self.tagged_type(doc, &["returns", "return"]),
            None if node.has("set") => ExprId::UNKNOWN,
            None => self.annotation(node.field("return_type").or_else(|| node.field("type"))),
        };
    }

    fn receive(&mut self, ty: ExprId) {
        if ty.is_present() {
            self.context.receiver = Receiver::Value(self.b.instance(ty));
        }
    }

    fn parameter(&mut self, node: Node<'_>, index: usize, doc: Option<&Doc<'s>>) {
        let (pattern, default) = match node.kind() {
            "ERROR" | "decorator" => return self.statements(node),
            "assignment_pattern" => (node.field("left"), node.field("right")),
            "required_parameter" | "optional_parameter" => (node.field("pattern"), node.field("value")),
            _ => (Some(node), None),
        };
        let Some(mut pattern) = pattern else { return };
        node.fields("decorator").for_each(|decorator| self.statements(decorator));
        let mut ty = self.annotation(node.field("type"));
        if pattern.kind() == "this" {
            return self.receive(ty);
        }
        let is_rest = pattern.kind() == "rest_pattern";
        if is_rest {
            pattern = pattern.first_child().unwrap_or(pattern);
        }
        let is_named = pattern.kind() == "identifier";
        if let Some(doc) = doc {
            ty = self.parameter_type(doc, is_named.then(|| pattern.bytes()), index);
        }
        if let Some(inline) = self.doc_before(node) {
            ty = self.tagged_type(&inline, &["type"]);
        }
        let name = if is_named { self.b.word(pattern) } else { Word::ANONYMOUS };
        let id = self.declare(Home::Block, Kind::Parameter, name, Spaces::VALUE);
        let is_optional = !self.is_typed
            || default.is_some()
            || node.kind() == "optional_parameter"
            || node.field("type").and_then(Node::first_child).is_some_and(|ty| self.may_be_void(ty));
        let symbol = self.b.symbol(id);
        symbol.ty = ty;
        symbol.flags.set(Flags::REST, is_rest);
        symbol.flags.set(Flags::OPTIONAL, is_optional && !is_rest);
        if let Some(default) = default {
            let value = self.expression(default);
            if ty.is_present() {
                self.b.expect_with(value, |b| b.instance(ty));
            } else if tells_type(default) {
                self.b.symbol(id).value = value;
            }
        }
        if !is_named {
            let whole = self.b.refer(id);
            self.bind(pattern, whole, Binding::local(pattern));
        } else if ["accessibility_modifier", "readonly", "override_modifier"]
            .iter()
            .any(|word| node.has(word))
        {
            self.parameter_property(id, name);
        }
    }

    /// A call may leave out a parameter of type `void`, which a class's type parameter may turn out to be.
    fn may_be_void(&mut self, ty: Node<'_>) -> bool {
        match ty.kind() {
            "union_type" => ty.children().any(|part| self.may_be_void(part)),
            "type_identifier" => self.named(ty).is_some_and(|id| {
                self.kind(id) == Kind::TypeParameter && self.b.facts().symbol(id).parent != self.b.current()
            }),
            _ => ty.is("void"),
        }
    }

    /// `constructor(private pan: Pan)` also declares the field `pan`.
    fn parameter_property(&mut self, parameter: SymbolId, name: Word) {
        if let Receiver::Holder(holder) = self.context.receiver {
            let field = self.declare(Home::Member(holder), Kind::Field, name, Spaces::VALUE);
            let (ty, value) = (self.b.symbol(parameter).ty, self.b.symbol(parameter).value);
            (self.b.symbol(field).ty, self.b.symbol(field).value) = (ty, value);
        }
    }

    pub(super) fn returned(&mut self, value: ExprId) {
        if self.context.is_generator {
            return;
        }
        if !self.context.is_async {
            return self.b.returned(value);
        }
        if let Some(function) = self.b.enclosing(Kind::is_callable) {
            self.b.expect_with(value, |b| {
                let (value, name) = (b.add(aracne_model::Expr::Result { function }), b.text("__awaited"));
                b.add(aracne_model::Expr::Through { value, name })
            });
        }
        let value = self.awaited(value);
        self.b.returned(value);
    }

    pub(super) fn yielded(&mut self, node: Node<'_>) -> ExprId {
        let mut item = self.optional(node.first_child());
        if node.has("*") {
            item = self.element_of(item);
        }
        let generator = self.holding("Generator", item);
        self.b.returned(generator);
        ExprId::UNKNOWN
    }
}

fn body_start(function: Node<'_>) -> Option<u32> {
    function.field("body").map(Node::start)
}

/// The callback of `describe(…)`, `it.each(…)(…)` and the like, whose helpers have no names worth listing.
fn is_test_body(function: Node<'_>) -> bool {
    let callee = function.parent().and_then(Node::parent).and_then(|call| call.field("function"));
    let first_name =
        callee.and_then(|callee| callee.bytes().split(|byte| !byte.is_ascii_alphabetic()).next());
    first_name.is_some_and(|name| TEST_FUNCTIONS.iter().any(|known| known.as_bytes() == name))
}
