//! Methods: those of `def`, and those that attributes and aliases stand for.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{Context, Lowering, SETTER, This};
use super::yard::Documented;
use crate::common::locals::HasLocals;
use crate::common::{Node, Word};

pub(super) const CONSTRUCTOR: &str = "initialize";

/// The most results of one method that are followed.
const MAX_RETURNS: usize = 12;

impl<'s> Lowering<'_, 's> {
    pub fn method(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.field("name") else { return self.field(node, "body") };
        let (holder, is_static) = match node.field("object").map(|object| self.own_class(object)) {
            None => (self.context.holder, self.context.is_singleton),
            Some(Some(class)) => (class, true),
            Some(None) if self.context.this == This::Main && node.has("self") => (SymbolId::FILE, false),
            Some(None) => (self.anonymous_class(None), false),
        };
        let word = self.b.word(name);
        let id = self.declare_method(holder, word, is_static);
        let header = node.field("parameters").unwrap_or(name);
        self.publish(id, node, node.field("body").map(|_| header.end()));
        let is_hidden = node.parent().and_then(Node::parent).and_then(|call| call.field("method"));
        if is_hidden.is_some_and(|modifier| modifier.is("private") || modifier.is("private_class_method")) {
            self.b.symbol(id).flags.remove(Flags::EXPORTED);
        }
        self.method_body(id, node, node.field("parameters"), node.field("body"));
        ExprId::NULL
    }

    /// A name that ends in `=` declares a setter.
    pub fn declare_method(&mut self, holder: SymbolId, name: Word, is_static: bool) -> SymbolId {
        let written = self.b.facts().text(name.text).to_owned();
        let is_word = |text: &&str| text.starts_with(|first: char| first.is_alphabetic() || first == '_');
        let (word, spaces) = match written.strip_suffix('=').filter(is_word) {
            Some(attribute) => (Word { text: self.b.text(attribute), ..name }, SETTER),
            None => (name, Spaces::METHOD),
        };
        let id = self.declare(holder, Kind::Function, word, spaces, is_static);
        let mark = match (holder, is_static) {
            (SymbolId::FILE, _) => "",
            (_, true) => ".",
            (_, false) => "#",
        };
        self.b.set_local_id(id, &[&self.b.local_id(holder), mark, &written].concat());
        let is_private = self.context.is_private && is_static == self.context.is_singleton;
        self.b.symbol(id).flags.set(Flags::EXPORTED, !is_private);
        self.b.symbol(id).flags.set(Flags::CONSTRUCTOR, written == CONSTRUCTOR && !is_static);
        id
    }

    /// `whole` is what the comment stands above.
    pub fn method_body(
        &mut self,
        id: SymbolId,
        whole: Node<'_>,
        parameters: Option<Node<'_>>,
        body: Option<Node<'_>>,
    ) {
        let symbol = self.b.facts().symbol(id).clone();
        let this = match (symbol.parent, symbol.is(Flags::STATIC)) {
            (SymbolId::FILE, _) => This::Main,
            (class, true) => This::Class(class),
            (class, false) => This::Instance(class),
        };
        let context = Context { this, method: Some(id), is_lambda: false, ..self.context };
        let outer = (std::mem::take(&mut self.returns), std::mem::take(&mut self.yields));
        // A block that is a method's body sees the variables around it.
        let around = if whole.kind() == "call" { self.locals.names.clone() } else { Default::default() };
        self.inside(id, context, |this| {
            this.locals.names = around;
            let documented = this.method_tags(whole);
            this.parameters(id, parameters, &documented);
            let last = body.map_or(ExprId::NULL, |body| this.lower(body));
            this.returns.push(last);
            let inferred =
                if this.returns.len() > MAX_RETURNS { ExprId::UNKNOWN } else { this.b.either(&this.returns) };
            this.b.symbol(id).value = documented.result.map_or(inferred, |it| this.b.prefer(it, inferred));
            let inferred = (!this.yields.is_empty()).then(|| this.b.either(&this.yields));
            if let Some(yielded) = documented.yielded.or(inferred) {
                this.declare_yield(id, yielded);
            }
        });
        (self.returns, self.yields) = outer;
    }

    fn declare_yield(&mut self, method: SymbolId, value: ExprId) {
        let symbol = self.b.facts().symbol(method).clone();
        let name = Word { text: symbol.name, ..Word::ANONYMOUS };
        let id = self.declare(symbol.parent, Kind::Field, name, Spaces::YIELD, symbol.is(Flags::STATIC));
        self.b.symbol(id).value = value;
    }

    fn parameters(&mut self, method: SymbolId, list: Option<Node<'_>>, documented: &Documented<'s>) {
        let (mut takes_keywords, mut has_optional) = (false, false);
        for parameter in list.into_iter().flat_map(Node::children) {
            let default = parameter.field("value").map(|value| self.lower(value));
            let flags = match parameter.kind() {
                "optional_parameter" => Flags::OPTIONAL,
                "splat_parameter" | "forward_parameter" => Flags::REST,
                "hash_splat_parameter" => Flags::REST_KEYWORDS,
                "keyword_parameter" if default.is_none() => Flags::KEYWORD_ONLY,
                "keyword_parameter" | "block_parameter" => Flags::KEYWORD_ONLY | Flags::OPTIONAL,
                "hash_splat_nil" => continue,
                // Arguments are matched from the left, and Ruby fills the required ones first.
                _ if has_optional => Flags::OPTIONAL,
                _ => Flags::empty(),
            };
            // Before Ruby 3, a hash could stand for the keywords.
            if flags == Flags::REST_KEYWORDS && !takes_keywords && !has_optional {
                let hash = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
                self.b.flag(hash, Flags::OPTIONAL);
            }
            takes_keywords |= matches!(parameter.kind(), "keyword_parameter" | "hash_splat_parameter");
            has_optional |= flags.intersects(Flags::OPTIONAL | Flags::REST);
            let name = parameter.field("name").or((parameter.kind() == "identifier").then_some(parameter));
            let id = match name {
                Some(name) => {
                    let written = documented.parameters.iter().find(|(other, _)| name.is(other));
                    let value = match (written, default) {
                        (Some(&(_, value)), _) if !flags.intersects(Flags::REST | Flags::REST_KEYWORDS) => {
                            value
                        }
                        (_, Some(default)) => self.b.either(&[default, ExprId::UNKNOWN]),
                        _ if flags == Flags::REST => self.b.literal("Array"),
                        _ => ExprId::UNKNOWN,
                    };
                    self.declare_variable(Kind::Parameter, name, value)
                }
                None => {
                    self.block_parameter(parameter, ExprId::UNKNOWN);
                    self.b.declare(Kind::Parameter, Word::ANONYMOUS)
                }
            };
            self.b.flag(id, flags);
        }
        self.b.symbol(method).flags.set(Flags::REST_KEYWORDS, !takes_keywords);
    }

    /// A method that a call declares by one of its arguments. Several share the statement, and its comment.
    pub fn declared_by(
        &mut self,
        name: Word,
        argument: Node<'_>,
        statement: Node<'_>,
        is_static: bool,
    ) -> SymbolId {
        let id = self.declare_method(self.context.holder, name, is_static);
        self.publish(id, statement, None);
        if statement.bytes().contains(&b'\n') && statement.field("block").is_none() {
            self.b.detail(id).span = argument.span();
        }
        id
    }

    /// A reader and a writer of one attribute are one resource.
    pub fn attribute(
        &mut self,
        name: Word,
        argument: Node<'_>,
        statement: Node<'_>,
        [reads, writes]: [bool; 2],
    ) {
        let (holder, is_static) = (self.context.holder, self.context.is_singleton);
        let text = self.b.facts().text(name.text).to_owned();
        let reader = reads.then(|| self.declared_by(name, argument, statement, is_static));
        if let Some(reader) = reader {
            let this = if is_static { This::Class(holder) } else { This::Instance(holder) };
            self.inside(reader, Context { this, ..self.context }, |this| {
                let documented = this.method_tags(statement);
                let (object, variable) = (this.this(), this.b.made_up(&format!("@{text}")));
                let held = this.b.member(object, variable, Spaces::FIELD);
                this.b.symbol(reader).value = documented.result.map_or(held, |it| this.b.prefer(it, held));
                documented.yielded.into_iter().for_each(|yielded| this.declare_yield(reader, yielded));
            });
        }
        if writes {
            let setter = Word { text: self.b.text(&format!("{text}=")), ..name };
            let writer = match reader {
                Some(_) => self.declare_method(holder, setter, is_static),
                None => self.declared_by(setter, argument, statement, is_static),
            };
            self.b.detail(writer).part_of = reader.unwrap_or(SymbolId::FILE);
            self.b.declare_member(writer, Kind::Parameter, Word::ANONYMOUS);
        }
    }

    pub fn alias(&mut self, statement: Node<'_>, new: Option<Node<'_>>, old: Option<Node<'_>>) -> ExprId {
        let mut name_of = |node: Option<Node<'_>>| match node?.kind() {
            "identifier" | "constant" | "operator" | "setter" => Some(self.b.word(node?)),
            _ => self.quoted_name(node?),
        };
        if let (Some(name), Some(target), Some(argument)) = (name_of(new), name_of(old), new) {
            let id = self.declared_by(name, argument, statement, self.context.is_singleton);
            self.b.enter(id);
            let object = self.instance_side();
            self.b.symbol(id).value = self.forward(id, object, target);
            self.b.leave();
        }
        ExprId::NULL
    }

    /// The result of `method`, which passes any arguments on to a method of `object`.
    pub fn forward(&mut self, method: SymbolId, object: ExprId, target: Word) -> ExprId {
        self.takes_anything(method);
        let (callee, any) = (self.b.member(object, target, Spaces::METHOD), self.any_arguments());
        self.b.call(callee, &[any])
    }

    pub fn takes_anything(&mut self, method: SymbolId) {
        let rest = self.b.declare_member(method, Kind::Parameter, Word::ANONYMOUS);
        self.b.flag(rest, Flags::REST);
        self.b.flag(method, Flags::REST_KEYWORDS);
    }

    /// What `self` is in the methods that a `def` here would declare.
    pub fn instance_side(&mut self) -> ExprId {
        if self.context.holder == SymbolId::FILE {
            return ExprId::UNKNOWN;
        }
        let instance = self.b.add(Expr::This { class: self.context.holder });
        if self.context.is_singleton { self.b.type_of(instance) } else { instance }
    }
}
