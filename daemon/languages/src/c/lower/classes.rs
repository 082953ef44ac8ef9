//! Structs, unions, classes and enumerations.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::types::last_name;
use super::{CONSTRUCTOR, Lowering, NAME, TAG};
use crate::common::{Node, Word};

impl<'t> Lowering<'_, '_, 't> {
    /// Declares a type with a body, which stands in the declaration `whole`. One with no name of its own
    /// takes that of its typedef.
    pub(super) fn class(&mut self, node: Node<'t>, whole: Node<'t>, typedef: Option<Node<'t>>) -> ExprId {
        let Some(body) = node.field("body") else { return ExprId::UNKNOWN };
        let (name, is_enum) = (node.field("name").or(typedef), node.kind() == "enum_specifier");
        // In C, a type that is defined inside a struct is not a member of it.
        let is_hoisted =
            !self.mode.is_cpp && self.kind_of(self.b.current()) == Kind::Class && (name.is_some() || is_enum);
        if is_hoisted {
            let outer = self.b.enclosing(|kind| kind != Kind::Class).unwrap_or(SymbolId::FILE);
            self.b.enter(outer);
        }
        let is_qualified = name.is_some_and(|name| self.enter_qualifier(name));
        let ty = match name {
            None if is_enum => self.constants(body),
            _ => {
                let class = self.declare_class(name, whole, body);
                self.class_body(class, node, body);
                self.b.refer(class)
            }
        };
        (0..usize::from(is_hoisted) + usize::from(is_qualified)).for_each(|_| self.b.leave());
        ty
    }

    fn declare_class(&mut self, name: Option<Node<'t>>, whole: Node<'t>, body: Node<'t>) -> SymbolId {
        let Some(name) = name else { return self.b.anonymous(Kind::Class) };
        let word = self.b.word(last_name(name));
        let class = self.declare(Kind::Class, word, Spaces::TYPE | TAG);
        let parts = [name].into_iter().chain(name.descendants());
        if let Some(arguments) =
            parts.filter_map(|it| it.field("arguments")).find(|it| it.end() == name.end())
        {
            // No name means a specialisation: which one applies is for the compiler to say.
            self.b.symbol(class).spaces = Spaces::empty();
            let local_id = self.b.local_id(class) + &arguments.text().split_whitespace().collect::<String>();
            self.b.set_local_id(class, &local_id);
        }
        let mut span = self.whole(whole);
        span.end += u32::from(self.b.source().get(span.end as usize) == Some(&b';'));
        self.publish(class, span, Some(body.start()), true);
        class
    }

    fn class_body(&mut self, class: SymbolId, node: Node<'t>, body: Node<'t>) {
        let was_private = std::mem::replace(&mut self.is_private, node.kind() == "class_specifier");
        self.b.enter(class);
        if self.type_parameters() {
            self.b.flag(class, Flags::OPEN);
        }
        let bases = node.child("base_class_clause").into_iter().flat_map(Node::children);
        for base in bases.filter(|it| !matches!(it.kind(), "access_specifier" | "attribute_declaration")) {
            let base = self.ty(Some(base));
            self.b.add_base(class, base);
        }
        let variants = match node.kind() {
            "enum_specifier" => self.variants(class, body),
            _ => {
                self.members(body, body.end());
                self.copy_constructor(class);
                Vec::new()
            }
        };
        self.b.leave();
        self.is_private = was_private;
        if node.kind() == "enum_specifier" && !node.has("class") && !node.has("struct") {
            let (number, holder) = (self.b.builtin("__int"), self.b.refer(class));
            self.b.add_base(class, number);
            for word in variants {
                let alias = self.declare(Kind::Import, word.unplaced(), Spaces::VALUE);
                self.b.symbol(alias).value = self.b.member(holder, word.unplaced(), Spaces::VALUE);
            }
        }
    }

    fn variants(&mut self, class: SymbolId, body: Node<'t>) -> Vec<Word> {
        let mut words = Vec::new();
        for (name, value) in body.children().filter_map(|it| Some((it.field("name")?, it.field("value")))) {
            let word = self.b.word(name);
            let variant = self.declare(Kind::Variant, word, Spaces::VALUE);
            self.b.flag(variant, self.b.facts().symbol(class).flags & Flags::EXPORTED);
            value.into_iter().for_each(|value| _ = self.lower(value));
            words.push(word);
        }
        self.mention_hidden(body.end());
        words
    }

    /// `enum { LIMIT = 4 };` declares no type.
    fn constants(&mut self, body: Node<'t>) -> ExprId {
        let number = self.b.builtin("__int");
        for (item, name) in body.children().filter_map(|it| Some((it, it.field("name")?))) {
            let constant = self.declare_variable(name, item, true);
            self.b.symbol(constant).ty = number;
            self.b.enter(constant);
            self.field(item, "value");
            self.b.leave();
        }
        number
    }

    /// The one that the compiler writes, so that a copy is not taken for a call of another constructor.
    fn copy_constructor(&mut self, class: SymbolId) {
        let (word, facts) = (self.b.made_up(CONSTRUCTOR), self.b.facts());
        let own = format!("({}&)", facts.symbol_text(class));
        let later = (class.0..facts.symbols.len() as u32).map(SymbolId);
        let mut all = later
            .filter(|&it| facts.symbol(it).parent == class && facts.symbol(it).name == word.text)
            .peekable();
        if all.peek().is_none() || all.any(|it| facts.text(facts.detail(it).local_id).ends_with(&own)) {
            return;
        }
        let constructor = self.declare(Kind::Function, word, NAME);
        self.b.set_local_id(constructor, &own);
        self.b.flag(constructor, Flags::CONSTRUCTOR | Flags::PROTOTYPE | Flags::IMPLIED);
        self.b.enter(constructor);
        let other = self.declare(Kind::Parameter, Word::ANONYMOUS, Spaces::VALUE);
        self.b.symbol(other).ty = self.b.refer(class);
        self.b.leave();
    }

    /// Declares the field that an operator stands for, as the prelude does. `result` is the operator's.
    pub(super) fn operator_field(&mut self, class: SymbolId, name: &str, parameters: usize, result: ExprId) {
        let (field, through) = match name {
            "operator->" => ("__arrow", Some("__arrow")),
            "begin" => ("__each", Some("__star")),
            "operator*" if parameters == 0 => ("__star", None),
            "operator[]" => ("__index", None),
            _ if name.starts_with("operator_") => ("__into", None),
            _ => return,
        };
        let ty = through.map_or(result, |member| {
            let value = self.b.add(Expr::Instance { ty: result });
            let target = self.b.implied_member(value, member);
            self.b.type_of(target)
        });
        self.implied_field(class, field, ty);
    }

    pub(super) fn implied_field(&mut self, class: SymbolId, name: &str, ty: ExprId) {
        let word = self.b.made_up(name);
        let field = self.b.declare_member(class, Kind::Field, word);
        let symbol = self.b.symbol(field);
        (symbol.ty, symbol.spaces) = (ty, Spaces::VALUE);
    }
}
