//! Functions, methods, their prototypes, and lambdas.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::declarations::has_specifier;
use super::types::{self, Declarator, last_name};
use super::{CALLED, Lowering, NAME};
use crate::c::prepare::{Class, Token};
use crate::common::{Node, Word};

pub const CONSTRUCTOR: &str = "<init>";

impl<'t> Lowering<'_, '_, 't> {
    pub(super) fn definition(&mut self, node: Node<'t>) {
        let declarator = Declarator::of(node.field("declarator"));
        match self.prepared.generated.get(&node.start()) {
            Some(invocation) => self.generated(node, invocation),
            None if declarator.function().is_some() => drop(self.function(node, &declarator, None)),
            None => drop(self.field(node, "body")),
        }
    }

    /// `base` is the declaration's type, if that is lowered already.
    pub(super) fn function(
        &mut self,
        node: Node<'t>,
        declarator: &Declarator<'t>,
        base: Option<ExprId>,
    ) -> Option<()> {
        let (name, head) = (declarator.name?, declarator.function()?);
        let (own, parameters) = (last_name(name), head.field("parameters")?);
        let is_qualified = self.enter_qualifier(name);
        let holder = self.b.current();
        let is_constructor =
            self.kind_of(holder).holds_methods() && own.is(self.b.facts().symbol_text(holder));
        let spelled = if is_constructor { CONSTRUCTOR.to_owned() } else { spelled_name(own) };
        let word = Word { text: self.b.text(&spelled), at: own.start() };
        let function = self.declare(Kind::Function, word, Spaces::VALUE);
        self.classify(function, node, declarator, parameters);

        self.b.enter(function);
        self.type_parameters();
        self.mention_hidden(node.field("body").map_or(node.end(), Node::start));
        if is_constructor {
            self.b.flag(function, Flags::CONSTRUCTOR);
        }
        let class_name = if is_constructor { Some(own) } else { own.child("identifier") };
        class_name.into_iter().for_each(|it| _ = self.path(it, Spaces::TYPE));
        let first = self.parameters(parameters);
        let result = self.result(node, declarator, base);
        self.b.symbol(function).ty = result;
        if self.kind_of(holder) == Kind::Class {
            self.operator_field(holder, &spelled, parameters.children().count(), result);
            let converts = is_constructor
                && !node.has("explicit_function_specifier")
                && parameters.children().skip(1).all(|it| it.kind() != "parameter_declaration");
            first.filter(|_| converts).into_iter().for_each(|ty| self.implied_field(holder, "__from", ty));
        }
        let is_code = |it: &Node<'_>| {
            matches!(
                it.kind(),
                "field_initializer_list" | "declaration" | "compound_statement" | "try_statement"
            )
        };
        node.children().filter(is_code).for_each(|part| _ = self.lower(part));
        (0..=usize::from(is_qualified)).for_each(|_| self.b.leave());
        Some(())
    }

    /// A definition is a resource, and so is a pure virtual method. Anything else is a prototype.
    fn classify(
        &mut self,
        function: SymbolId,
        node: Node<'t>,
        declarator: &Declarator<'t>,
        parameters: Node<'t>,
    ) {
        let is_pure = node.has("pure_virtual_clause") || declarator.value.is_some_and(|it| it.is("0"));
        let is_defined = node.kind() == "function_definition" || is_pure;
        let is_static = has_specifier(node, "static");
        let mut flags = Flags::empty();
        flags.set(Flags::ABSTRACT, is_pure);
        flags.set(Flags::STATIC, is_static);
        // The system's headers may have overloads of it.
        flags.set(Flags::OPEN, self.mode.is_cpp && self.b.current() == SymbolId::FILE);
        flags.set(Flags::UNCHECKED, self.takes_unknown_arguments(parameters, is_defined));
        self.b.flag(function, flags);
        let name = self.b.facts().symbol_text(function);
        let (is_main, is_plain) = (name == "main", declarator.name.is_some_and(|it| last_name(it).is(name)));
        // A header that looks like C may be C++ all the same, so its prototypes are told apart too.
        if !is_main && (self.mode.is_cpp || !is_defined) {
            let local_id = self.b.local_id(function) + &types::signature(parameters);
            self.b.set_local_id(function, &local_id);
        }
        if declarator.name.is_some_and(|it| it.kind() == "template_function") {
            self.b.symbol(function).spaces = Spaces::empty();
        }
        let span = self.whole(node);
        if is_defined {
            let is_local = (is_static || is_main) && !self.has(function, Flags::METHOD);
            let body = node.child("field_initializer_list").or(node.field("body"));
            return self.publish(function, span, body.map(Node::start), is_local);
        }
        self.annotate(function, span.start);
        if is_plain { self.announce(function) } else { self.b.flag(function, Flags::PROTOTYPE) }
    }

    /// C's `int old();`, and a macro that stands for parameters.
    fn takes_unknown_arguments(&self, parameters: Node<'t>, is_defined: bool) -> bool {
        let is_macro =
            |it: Node<'_>| it.field("declarator").is_none() && !it.bytes().iter().any(u8::is_ascii_lowercase);
        let is_hidden =
            self.prepared.hidden[self.next_hidden..].iter().take_while(|it| it.span.start < parameters.end());
        (!self.mode.is_cpp && !is_defined && parameters.first_child().is_none())
            || parameters.children().any(|it| it.kind() == "parameter_declaration" && is_macro(it))
            || is_hidden.into_iter().any(|it| it.span.start > parameters.start())
    }

    fn result(&mut self, node: Node<'t>, declarator: &Declarator<'t>, base: Option<ExprId>) -> ExprId {
        let Some((head, layers)) = declarator.layers.split_last() else { return ExprId::UNKNOWN };
        if let Some(trailing) = head.child("trailing_return_type") {
            return self.ty(trailing.first_child());
        }
        let cast = declarator.name.map(last_name).and_then(|name| name.field("type"));
        let base =
            base.unwrap_or_else(|| cast.or(node.field("type")).map_or(ExprId::NULL, |it| self.ty(Some(it))));
        self.layered(base, layers)
    }

    /// Declares them, and gives the type of the first.
    pub(super) fn parameters(&mut self, list: Node<'t>) -> Option<ExprId> {
        let mut first = None;
        for parameter in
            list.all_children().filter(|it| (it.is_named() || it.kind() == "...") && !it.is("void"))
        {
            let (ty, declarator) = match parameter.kind() {
                "identifier" => (ExprId::UNKNOWN, Declarator::of(Some(parameter))),
                _ => self.parameter_type(parameter),
            };
            let word = declarator.name.map_or(Word::ANONYMOUS, |name| self.b.word(name));
            let symbol = self.declare(Kind::Parameter, word, Spaces::VALUE);
            if declarator.is_pack || parameter.is("...") {
                self.b.flag(symbol, Flags::REST);
            } else {
                self.b.symbol(symbol).ty = ty;
            }
            if let Some(default) = parameter.field("default_value") {
                self.b.flag(symbol, Flags::OPTIONAL);
                self.lower(default);
            }
            first = first.or(Some(ty));
        }
        first
    }

    /// `TEST(Cart, Adds) { … }`. A macro names it, so nothing can call it by a name that we know.
    fn generated(&mut self, node: Node<'t>, invocation: &[Token<'_>]) {
        let (name, arguments) = (invocation[0], &invocation[2..]);
        let spelled = String::from_utf8_lossy(name.text);
        let fixture = arguments
            .first()
            .filter(|it| it.is_name() && (spelled.ends_with("TEST_F") || spelled.ends_with("TEST_P")));
        let outer = self.b.local_id(self.b.current());
        if let Some(fixture) = fixture {
            let word = self.b.word_at(fixture.span());
            let ty = self.b.name(word, Spaces::TYPE);
            self.enter_extension(ty, word, String::from_utf8_lossy(fixture.text).into_owned(), true);
        }
        let word = self.b.word_at(name.span());
        let function = self.declare(Kind::Function, word, Spaces::empty());
        let words = arguments.iter().filter(|it| it.class != Class::Sign).map(|it| {
            let text = String::from_utf8_lossy(it.text);
            text.split(|it: char| !it.is_alphanumeric())
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
                .join("_")
        });
        let local_id = format!("{outer}::{spelled}({})", words.collect::<Vec<_>>().join(","));
        self.b.set_local_id(function, local_id.trim_start_matches("::"));
        let is_test = spelled.contains("TEST") || spelled == "SCENARIO";
        self.b.flag(function, Flags::DECORATED | if is_test { Flags::TEST } else { Flags::empty() });
        self.b.symbol(function).ty = ExprId::UNKNOWN;
        self.publish(function, self.whole(node), node.field("body").map(Node::start), true);
        self.b.enter(function);
        self.b.name(word, CALLED);
        self.field(node, "body");
        (0..=usize::from(fixture.is_some())).for_each(|_| self.b.leave());
    }

    /// `: Base(size), items_(4)`. A name in capitals may be a class, whose constructor is then called.
    pub(super) fn member_initializer(&mut self, node: Node<'t>) -> Option<()> {
        let (name, arguments) = (node.first_child()?, node.children().last()?);
        if name.kind() != "field_identifier" || name.bytes().first()?.is_ascii_uppercase() {
            let class = self.path(name, NAME);
            self.construct(class, arguments);
        } else {
            let this = self.this();
            self.b.unchecked(name.span());
            self.path_in(Some(this), name, NAME);
            self.lower(arguments);
        }
        Some(())
    }

    /// A friend that is defined in the class is a member of the namespace around it.
    pub(super) fn friend(&mut self, node: Node<'t>) {
        if let Some(definition) = node.child("function_definition") {
            let was_private = std::mem::replace(&mut self.is_private, false);
            self.b.enter(self.b.enclosing(|kind| kind == Kind::Module).unwrap_or(SymbolId::FILE));
            self.definition(definition);
            self.b.leave();
            self.is_private = was_private;
        } else if let Some(class) = node.first_child() {
            self.path(class, Spaces::TYPE);
        }
    }

    pub(super) fn lambda(&mut self, node: Node<'t>) -> ExprId {
        let lambda = self.b.anonymous(Kind::Lambda);
        self.b.enter(lambda);
        for capture in node.field("captures").into_iter().flat_map(Node::children) {
            if let Some(name) = capture.field("left") {
                let value = self.field(capture, "right");
                let local = self.declare_variable(name, capture, true);
                self.b.symbol(local).value = value;
            }
        }
        if let Some(head) = node.field("declarator") {
            head.field("parameters").into_iter().for_each(|list| _ = self.parameters(list));
            if let Some(trailing) = head.child("trailing_return_type") {
                self.b.symbol(lambda).ty = self.ty(trailing.first_child());
            }
        }
        self.field(node, "body");
        self.b.leave();
        self.b.refer(lambda)
    }
}

/// `operator==`, `~Cart`; and `operator_bool` for a conversion.
fn spelled_name(name: Node<'_>) -> String {
    match name.field("type") {
        Some(ty) => format!("operator_{}", last_name(ty).text().replace(' ', "_")),
        None => name.text().split_whitespace().collect(),
    }
}
