//! Calls in a class's body that declare something: attributes, mixins, visibility, delegation.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId, mixins};

use super::lowering::{CONSTANT, Lowering, This};
use crate::common::{Node, Word};

/// How the macros of Rails begin whose symbols name instance methods.
const CALLBACKS: [&str; 6] =
    ["after_", "around_", "before_", "helper_method", "prepend_before_", "skip_before_"];

impl Lowering<'_, '_> {
    /// Nothing if it is an ordinary call.
    pub fn macro_call(&mut self, name: Node<'_>, call: Node<'_>) -> Option<ExprId> {
        let class = self.context.holder;
        if self.context.method.is_some() || class == SymbolId::FILE {
            return None;
        }
        let arguments: Vec<Node<'_>> = call.field("arguments").into_iter().flat_map(Node::children).collect();
        match name.bytes() {
            b"attr" | b"attr_reader" => self.attributes(&arguments, call, [true, false]),
            b"attr_writer" => self.attributes(&arguments, call, [false, true]),
            b"attr_accessor" => self.attributes(&arguments, call, [true, true]),
            b"include" | b"extend" | b"prepend"
                if arguments.iter().all(|&it| is_module(it)) && call != name =>
            {
                arguments.iter().rev().for_each(|&module| self.mix_in(class, name, module));
            }
            b"public" | b"private" | b"protected" if arguments.is_empty() => {
                self.context.is_private = name.is("private")
            }
            b"private" | b"private_class_method" => self.make_private(&arguments),
            b"module_function" => {
                let module = self.b.refer(class);
                self.list_mixin(class, mixins::EXTENDED, module);
                arguments.iter().for_each(|&argument| _ = self.lower(argument));
            }
            b"alias_method"
                if arguments.len() == 2 && arguments.iter().all(|it| it.kind() == "simple_symbol") =>
            {
                self.alias(call, Some(arguments[0]), Some(arguments[1]));
            }
            b"define_method" | b"let" | b"let!" | b"subject" | b"subject!" => {
                self.block_method(name, &arguments, call)?
            }
            b"def_delegators" | b"delegate" => self.delegators(name, &arguments, call)?,
            b"scope" if arguments.get(1).is_some_and(|it| it.kind() == "lambda") => {
                let word = self.quoted_name(arguments[0])?;
                let id = self.declared_by(word, arguments[0], call, true);
                self.b.detail(id).span = call.span();
                let body = arguments[1].field("body").and_then(|block| block.field("body"));
                self.method_body(id, call, arguments[1].field("parameters"), body);
            }
            b"class_methods" => {
                let (block, word) = (call.field("block")?, self.b.made_up("ClassMethods"));
                let module = self.declare_part(
                    Kind::Interface,
                    word,
                    &format!("{}::ClassMethods", self.b.local_id(class)),
                );
                self.publish(module, call, Some(block.start()));
                self.b.flag(module, Flags::EXPORTED);
                self.class_block(module, This::Class(module), block);
            }
            _ => {
                self.named_methods(name, call);
                return None;
            }
        }
        Some(ExprId::NULL)
    }

    fn attributes(&mut self, arguments: &[Node<'_>], call: Node<'_>, access: [bool; 2]) {
        for &argument in arguments {
            match self.quoted_name(argument) {
                Some(name) => self.attribute(name, argument, call, access),
                None => drop(self.lower(argument)),
            }
        }
    }

    fn mix_in(&mut self, class: SymbolId, how: Node<'_>, written: Node<'_>) {
        let module = self.lower(written);
        match (how.bytes(), self.context.is_singleton) {
            (b"include", false) => self.inherit(class, module),
            (b"prepend", false) => self.list_mixin(class, mixins::PREPENDED, module),
            _ => self.list_mixin(class, mixins::EXTENDED, module),
        }
        if written.bytes().ends_with(b"ActiveSupport::Concern") {
            let (own, name) = (self.b.refer(class), self.b.made_up("ClassMethods"));
            let module = self.b.member(own, name, CONSTANT);
            self.list_mixin(class, mixins::PASSED_ON, module);
        }
    }

    fn list_mixin(&mut self, class: SymbolId, role: &str, module: ExprId) {
        let name = self.b.made_up(role);
        let entry = self.declare(class, Kind::Field, name, Spaces::FIELD, true);
        self.b.symbol(entry).ty = module;
    }

    /// `base.extend(ClassMethods)`, in `def self.included(base)`.
    pub fn extension_of_includer(
        &mut self,
        receiver: Node<'_>,
        name: Node<'_>,
        call: Node<'_>,
    ) -> Option<ExprId> {
        let hook = self.context.method.filter(|&id| self.b.facts().symbol_text(id) == "included")?;
        let mut arguments = call.field("arguments")?.children();
        let is_sent = name.is("send") && arguments.next().is_some_and(|first| first.is(":extend"));
        if receiver.kind() != "identifier" || !(name.is("extend") || is_sent) {
            return None;
        }
        self.lower(receiver);
        for argument in arguments {
            let module = self.lower(argument);
            self.list_mixin(self.b.facts().symbol(hook).parent, mixins::PASSED_ON, module);
        }
        Some(ExprId::UNKNOWN)
    }

    fn make_private(&mut self, arguments: &[Node<'_>]) {
        for &argument in arguments {
            let Some(name) = self.quoted_name(argument) else {
                self.lower(argument);
                continue;
            };
            let facts = self.b.facts();
            let is_it = |&id: &SymbolId| {
                facts.symbol(id).parent == self.context.holder && facts.symbol(id).name == name.text
            };
            let found: Vec<SymbolId> =
                (self.context.holder.0..facts.symbols.len() as u32).map(SymbolId).filter(is_it).collect();
            found.iter().for_each(|&id| self.b.symbol(id).flags.remove(Flags::EXPORTED));
            // Renaming the method must reach this too.
            if let Some(&symbol) = found.first() {
                self.b.add(Expr::Bound { symbol, at: name.at });
            }
        }
    }

    /// `define_method(:name) { … }`, and RSpec's `let` and `subject`, which are no resources.
    fn block_method(&mut self, name: Node<'_>, arguments: &[Node<'_>], call: Node<'_>) -> Option<()> {
        let block = call.field("block")?;
        let word = match arguments.first() {
            Some(&argument) => self.quoted_name(argument)?,
            None => self.b.made_up("subject"),
        };
        let id = match arguments.first().filter(|_| name.is("define_method")) {
            Some(&argument) => self.declared_by(word, argument, call, self.context.is_singleton),
            None => self.declare_method(self.context.holder, word, false),
        };
        self.method_body(id, call, block.field("parameters"), block.field("body"));
        if !name.is("define_method") {
            self.b.flag(id, Flags::UNCHECKED);
        }
        Some(())
    }

    /// `def_delegators :@items, :size`, and `delegate :size, to: :items`.
    fn delegators(&mut self, name: Node<'_>, arguments: &[Node<'_>], call: Node<'_>) -> Option<()> {
        let option = |key: &str| arguments.iter().find(|it| it.field("key").is_some_and(|it| it.is(key)));
        let (target, methods) = match name.is("delegate") {
            true => (option("to").filter(|_| option("prefix").is_none())?.field("value")?, arguments),
            false => arguments.split_first().map(|(first, rest)| (*first, rest))?,
        };
        let (target, this) = (self.quoted_name(target)?, self.instance_side());
        let object = match self.b.facts().text(target.text).starts_with('@') {
            true => self.b.member(this, target, Spaces::FIELD),
            false => {
                let reader = self.b.member(this, target, Spaces::METHOD);
                self.b.call(reader, &[])
            }
        };
        for &argument in methods {
            let Some(word) = self.quoted_name(argument) else { continue };
            let id = self.declared_by(word, argument, call, self.context.is_singleton);
            self.b.enter(id);
            self.b.symbol(id).value = self.forward(id, object, word);
            self.b.leave();
        }
        Some(())
    }

    /// A callback's symbols are methods. Any other macro's may be, which keeps those from being called dead.
    fn named_methods(&mut self, name: Node<'_>, call: Node<'_>) {
        let is_callback =
            name.is("validate") || CALLBACKS.iter().any(|it| name.bytes().starts_with(it.as_bytes()));
        for argument in call.field("arguments").into_iter().flat_map(Node::children) {
            let key = argument.field("key");
            let symbol = argument.field("value").unwrap_or(argument);
            let Some(word): Option<Word> =
                self.quoted_name(symbol).filter(|_| symbol.kind() == "simple_symbol")
            else {
                continue;
            };
            if key
                .map_or(is_callback, |key| matches!(key.bytes(), b"if" | b"unless") || name.is("rescue_from"))
            {
                let this = self.instance_side();
                self.b.member(this, word, Spaces::METHOD);
            } else if symbol.bytes().ends_with(b"?") || symbol.bytes().ends_with(b"!") {
                self.b.member(ExprId::UNKNOWN, word, Spaces::METHOD);
            }
        }
    }
}

/// RSpec's matcher is called `include` too, and stands inside another call.
fn is_module(argument: Node<'_>) -> bool {
    let statement = argument.parent().and_then(Node::parent).and_then(Node::parent);
    matches!(argument.kind(), "constant" | "scope_resolution" | "self" | "call")
        && statement.is_some_and(|it| it.kind() != "argument_list")
}
