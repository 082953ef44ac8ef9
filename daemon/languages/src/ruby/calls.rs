//! Calls, and the blocks that they are given.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::classes::class_maker;
use super::lowering::{Lowering, This};
use super::methods::CONSTRUCTOR;
use super::modules::RELATIVE;
use crate::common::locals::HasLocals;
use crate::common::{Node, Word};

/// The methods of `Enumerable` that hand their block what `each` does.
const ITERATORS: &str = "all? any? collect count detect each_entry filter filter_map find find_all flat_map group_by \
                         map max_by min_by none? partition reject reverse_each select sort_by sum to_h uniq";

impl Lowering<'_, '_> {
    /// An identifier that is no variable.
    pub fn bare_call(&mut self, name: Node<'_>) -> ExprId {
        self.macro_call(name, name).unwrap_or_else(|| self.send(None, name, name))
    }

    pub fn call(&mut self, node: Node<'_>) -> ExprId {
        let (receiver, Some(name)) = (node.field("receiver"), node.field("method")) else {
            self.statements(node);
            return ExprId::UNKNOWN;
        };
        if name.kind() == "super" {
            return self.super_call(name, node);
        }
        if class_maker(node).is_some() {
            let class = self.anonymous_class(None);
            self.made_by(class, node);
            return self.b.refer(class);
        }
        let special = match receiver {
            None => self.macro_call(name, node).or_else(|| self.require(name, node)),
            Some(receiver) => self.extension_of_includer(receiver, name, node),
        };
        special.or_else(|| self.example_group(name, node)).unwrap_or_else(|| {
            let receiver = receiver.map(|receiver| self.lower(receiver));
            self.send(receiver, name, node)
        })
    }

    fn require(&mut self, name: Node<'_>, call: Node<'_>) -> Option<ExprId> {
        let index = match name.bytes() {
            b"require" | b"require_relative" | b"require_dependency" => 0,
            b"autoload" => 1,
            _ => return None,
        };
        let path = self.quoted_name(call.field("arguments")?.children().nth(index)?)?;
        if name.is("require_relative") {
            let text = self.b.facts().text(path.text).to_owned();
            self.b.note(RELATIVE, &text);
        }
        // Under a condition or a `rescue`, it may be absent on purpose.
        if call.parent().is_some_and(|parent| parent.kind() != "program") {
            self.b.unchecked(call.span());
        }
        self.b.import(path);
        Some(ExprId::UNKNOWN)
    }

    pub fn member(&mut self, receiver: Option<ExprId>, name: Word, spaces: Spaces) -> ExprId {
        match receiver {
            None if self.context.this == This::Main => self.b.name(name, spaces),
            _ => {
                let object = receiver.unwrap_or_else(|| self.this());
                self.b.member(object, name, spaces)
            }
        }
    }

    /// `call` is the whole, which is the name itself if there is nothing more.
    pub fn send(&mut self, receiver: Option<ExprId>, name: Node<'_>, call: Node<'_>) -> ExprId {
        let list = call.field("arguments");
        let is_reflective = matches!(name.bytes(), b"send" | b"public_send" | b"__send__");
        let sent =
            list.and_then(Node::first_child).filter(|it| is_reflective && it.kind() == "simple_symbol");
        let sent = sent.and_then(|symbol| self.quoted_name(symbol));
        let word = sent.unwrap_or_else(|| self.b.word(name));
        let callee = self.member(receiver, word, Spaces::METHOD);
        let arguments = self.arguments(list);
        let mut result = self.b.call(callee, &arguments[usize::from(sent.is_some())..]);
        if name.is("new") {
            // Of a class from outside, this is all that is known.
            let class = receiver.unwrap_or_else(|| self.this());
            let instance = self.b.instance(class);
            result = self.b.prefer(result, instance);
        }
        let passed = list.and_then(|list| list.child("block_argument")?.child("simple_symbol"));
        let returned = match (call.field("block"), passed.and_then(|symbol| self.quoted_name(symbol))) {
            (Some(block), _) => {
                let yielded = self.yielded(receiver, name, result, &arguments);
                Some(self.call_block(name, receiver, block, yielded))
            }
            (None, Some(method)) => {
                let yielded = self.yielded(receiver, name, result, &arguments);
                let callee = self.b.member(yielded, method, Spaces::METHOD);
                let any = self.any_arguments();
                Some(self.b.call(callee, &[any]))
            }
            (None, None) => None,
        };
        match (name.bytes(), returned) {
            (b"raise" | b"fail" | b"abort" | b"exit", _) if receiver.is_none() => {
                self.locals.flow.has_left = true;
                ExprId::NULL
            }
            (b"map" | b"collect" | b"filter_map", Some(item)) => {
                let mapped = self.array_of(item);
                self.b.prefer(result, mapped)
            }
            (b"then" | b"yield_self" | b"synchronize", Some(returned)) => returned,
            _ => result,
        }
    }

    /// One value, or a tuple of several.
    fn yielded(
        &mut self,
        receiver: Option<ExprId>,
        name: Node<'_>,
        result: ExprId,
        arguments: &[ExprId],
    ) -> ExprId {
        let mut of = |receiver, method: &str| {
            let word = self.b.made_up(method);
            self.member(receiver, word, Spaces::YIELD)
        };
        let text = name.text();
        let own = if text == "new" { of(Some(result), CONSTRUCTOR) } else { of(receiver, &text) };
        let implied = match &*text {
            "each_with_index" | "each_with_object" => {
                [of(receiver, "each"), *arguments.first().unwrap_or(&ExprId::UNKNOWN)]
            }
            "inject" | "reduce" => [ExprId::UNKNOWN, of(receiver, "each")],
            _ if ITERATORS.split(' ').any(|it| it == text) => {
                let item = of(receiver, "each");
                return self.b.prefer(own, item);
            }
            _ => return own,
        };
        self.b.tuple(&implied)
    }

    pub fn any_arguments(&mut self) -> ExprId {
        self.b.add(Expr::Spread { value: ExprId::UNKNOWN })
    }

    /// All but the block.
    pub fn arguments(&mut self, list: Option<Node<'_>>) -> Vec<ExprId> {
        let (mut arguments, mut has_hash) = (Vec::new(), false);
        for argument in list.into_iter().flat_map(Node::children) {
            match (argument.kind(), argument.field("key")) {
                ("block_argument" | "heredoc_body", _) => drop(self.lower(argument)),
                ("splat_argument" | "hash_splat_argument" | "forward_argument", _) => {
                    self.lower(argument);
                    arguments.push(self.any_arguments());
                }
                ("pair", Some(key)) => {
                    let name = if key.kind() == "hash_key_symbol" {
                        Some(self.b.word(key))
                    } else {
                        self.quoted_name(key)
                    };
                    has_hash |= name.is_none();
                    self.lower(key);
                    let value = self.field(argument, "value");
                    arguments.extend(
                        name.map(|Word { text, at }| self.b.add(Expr::Keyword { name: text, value, at })),
                    );
                }
                _ => arguments.push(self.lower(argument)),
            }
        }
        // Pairs with other keys are one hash, which may also hold the keywords.
        if has_hash {
            arguments.push(self.any_arguments());
        }
        arguments
    }

    pub fn super_call(&mut self, keyword: Node<'_>, call: Node<'_>) -> ExprId {
        let method = self.context.method.map(|id| self.b.facts().symbol(id).clone());
        let callee = method.filter(|it| it.parent != SymbolId::FILE).map_or(ExprId::UNKNOWN, |method| {
            let above = match self.bases.iter().find(|(class, _)| *class == method.parent) {
                _ if !method.is(Flags::STATIC) => self.b.add(Expr::Super { class: method.parent }),
                Some(&(class, base)) if self.b.facts().symbol(class).kind == Kind::Class => base,
                _ => ExprId::UNKNOWN,
            };
            self.b.member(above, Word { text: method.name, ..Word::ANONYMOUS }, method.spaces)
        });
        let callee = self.keyword_for(keyword, callee);
        let list = call.field("arguments");
        let arguments = if list.is_some() { self.arguments(list) } else { vec![self.any_arguments()] };
        if let Some(block) = call.field("block") {
            self.block(block, ExprId::UNKNOWN);
        }
        self.b.call(callee, &arguments)
    }

    pub fn element(&mut self, node: Node<'_>) -> ExprId {
        let object = self.field(node, "object");
        let indexes: Vec<Node<'_>> = node.children().filter(|child| child.field_name().is_empty()).collect();
        let values: Vec<ExprId> = indexes.iter().map(|&index| self.lower(index)).collect();
        self.field(node, "block");
        match indexes[..] {
            [index] if index.kind() != "range" => {
                let name = self.b.made_up("[]");
                let callee = self.b.member(object, name, Spaces::METHOD);
                self.b.call(callee, &values)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// Decides what `self` is in a block.
    fn call_block(
        &mut self,
        name: Node<'_>,
        receiver: Option<ExprId>,
        block: Node<'_>,
        yielded: ExprId,
    ) -> ExprId {
        let is_evaluated = name.bytes().ends_with(b"_eval") || name.bytes().ends_with(b"_exec");
        let has_methods = block.field("body").is_some_and(|body| body.has("method"));
        if let Some(object) = receiver.filter(|_| is_evaluated) {
            let is_instance = name.bytes().starts_with(b"instance");
            let base = if is_instance { self.b.type_of(object) } else { object };
            let class = self.anonymous_class(Some(base));
            self.class_block(
                class,
                if is_instance { This::Instance(class) } else { This::Either(class) },
                block,
            );
            return ExprId::UNKNOWN;
        }
        if has_methods && (self.context.this == This::Main || self.context.method.is_some()) {
            let class = self.anonymous_class(None);
            self.class_block(class, This::Either(class), block);
            return ExprId::UNKNOWN;
        }
        let outer = self.context;
        if let (This::Class(class), None, None) = (outer.this, outer.method, receiver) {
            self.context.this = This::Either(class);
        }
        self.context.is_lambda |= name.is("lambda");
        let value = self.block(block, yielded);
        self.context = outer;
        value
    }

    pub fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let outer = self.context;
        if let (This::Class(class), None) = (outer.this, outer.method) {
            self.context.this = This::Either(class);
        }
        self.context.is_lambda = true;
        self.block(node, ExprId::UNKNOWN);
        self.context = outer;
        self.b.literal("Proc")
    }

    /// The variables that a block declares end with it.
    pub fn block(&mut self, block: Node<'_>, yielded: ExprId) -> ExprId {
        let names = self.locals.names.clone();
        let held: Vec<_> = names.keys().map(|&name| (name, self.locals.flow.get(name))).collect();
        let value = self.perhaps(|this| {
            let parameters: Vec<Node<'_>> =
                block.field("parameters").into_iter().flat_map(Node::children).collect();
            for (index, &parameter) in (0..).zip(&parameters) {
                let value = match parameters.len() {
                    1 => yielded,
                    _ => this.b.add(Expr::Element { tuple: yielded, index }),
                };
                this.block_parameter(parameter, value);
            }
            match block.field("body") {
                Some(body) if block.kind() == "lambda" => this.field(body, "body"),
                body => body.map_or(ExprId::NULL, |body| this.lower(body)),
            }
        });
        for (name, value) in
            held.into_iter().filter(|(name, _)| self.locals.names.get(name) != names.get(name))
        {
            self.locals.flow.assign(name, value.unwrap_or(ExprId::ABSENT));
        }
        self.locals.names = names;
        value
    }

    pub fn block_parameter(&mut self, parameter: Node<'_>, value: ExprId) {
        match parameter.kind() {
            "identifier" => drop(self.declare_variable(Kind::Local, parameter, value)),
            "destructured_parameter" => {
                for (index, inner) in (0..).zip(parameter.children()) {
                    let value = self.b.add(Expr::Element { tuple: value, index });
                    self.block_parameter(inner, value);
                }
            }
            _ => {
                self.field(parameter, "value");
                parameter
                    .field("name")
                    .into_iter()
                    .for_each(|name| self.block_parameter(name, ExprId::UNKNOWN));
            }
        }
    }
}
