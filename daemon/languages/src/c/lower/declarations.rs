//! Variables, fields, typedefs, and what only announces a definition.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::types::{Declarator, last_name};
use super::{Lowering, NAME, TAG};
use crate::common::Node;

pub(super) fn has_specifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.all_children().take_while(|it| it.field_name() != "declarator").any(|it| it.is(word))
}

impl<'t> Lowering<'_, '_, 't> {
    pub(super) fn declaration(&mut self, node: Node<'t>) {
        let written = node.field("type");
        let has_body = written.is_some_and(|it| it.field("body").is_some());
        if let Some(ty) = written.filter(|_| node.field("declarator").is_none()) {
            return self.lone_type(ty, node);
        }
        let mut base = written.filter(|_| has_body).map(|ty| self.class(ty, node, None));
        for part in node.fields("declarator") {
            let mut declarator = Declarator::of(Some(part));
            let following =
                std::iter::successors(part.next(), |it| it.next()).take_while(|it| it.kind() != ",");
            let mut values = following.filter(|it| matches!(it.field_name(), "default_value" | "value"));
            declarator.value = declarator.value.or_else(|| values.next());
            // `Lock lock(mutex);` in a function is a variable, whatever the grammar makes of it.
            let may_be_object = self.mode.is_cpp && self.is_in_function() && !has_specifier(node, "extern");
            if declarator.function().is_some() && !(may_be_object && written.is_some_and(|it| !it.is("void")))
            {
                self.function(node, &declarator, base);
            } else {
                self.variable(node, declarator, &mut base);
            }
        }
    }

    /// A type with no variable: a definition, an announcement, or a union whose members are the class's.
    pub(super) fn lone_type(&mut self, ty: Node<'t>, whole: Node<'t>) {
        let is_in_class = self.kind_of(self.b.current()) == Kind::Class;
        match (ty.field("name"), ty.field("body")) {
            (None, Some(body)) if ty.kind() != "enum_specifier" => self.members(body, body.end()),
            (_, Some(_)) => drop(self.class(ty, whole, None)),
            (Some(name), None) if name.kind() == "type_identifier" && (self.mode.is_cpp || !is_in_class) => {
                let word = self.b.word(name);
                let class = self.declare(Kind::Class, word, Spaces::TYPE | TAG);
                self.announce(class);
            }
            _ if is_in_class => self.b.flag(self.b.current(), Flags::OPEN),
            _ => {}
        }
    }

    /// Makes a symbol a prototype, whose name is a reference to the definition.
    pub(super) fn announce(&mut self, symbol: SymbolId) {
        self.b.flag(symbol, Flags::PROTOTYPE);
        let at = self.b.symbol(symbol).at;
        self.b.add(Expr::Bound { symbol, at });
    }

    /// A local, a field or a resource, as the place has it.
    pub(super) fn declare_variable(&mut self, name: Node<'t>, whole: Node<'t>, is_local: bool) -> SymbolId {
        let kind = match self.kind_of(self.b.current()) {
            Kind::Class => Kind::Field,
            Kind::Module | Kind::Extension => Kind::Variable,
            _ => Kind::Local,
        };
        let (word, is_extern) =
            (self.b.word(last_name(name)), has_specifier(whole, "extern") && !whole.has("init_declarator"));
        let symbol = self.declare(if is_extern { Kind::Variable } else { kind }, word, Spaces::VALUE);
        let is_static = kind != Kind::Local && has_specifier(whole, "static");
        self.b.flag(symbol, if is_static { Flags::STATIC } else { Flags::empty() });
        if is_extern || (kind == Kind::Field && is_static && whole.field("default_value").is_none()) {
            self.announce(symbol);
            self.annotate(symbol, self.whole(whole).start);
        } else if kind == Kind::Variable {
            self.publish(symbol, self.whole(whole), None, is_local || is_static);
        } else if kind == Kind::Field && !self.is_private {
            self.b.flag(symbol, Flags::EXPORTED);
        }
        symbol
    }

    /// `base` is the type that the declaration's variables share, once it is lowered.
    fn variable(&mut self, node: Node<'t>, mut declarator: Declarator<'t>, base: &mut Option<ExprId>) {
        let Some(name) = declarator.name else { return };
        if name.kind() == "structured_binding_declarator" {
            let value = declarator.value.map_or(ExprId::UNKNOWN, |value| self.lower(value));
            return self.bindings(name, value);
        }
        let misread = declarator.function().and_then(|_| declarator.layers.pop()?.field("parameters"));
        let is_qualified = self.enter_qualifier(name);
        let symbol = self.declare_variable(name, node, false);
        let is_node = self.has(symbol, Flags::NODE);
        if is_node {
            self.b.enter(symbol);
            self.type_parameters();
        }
        let written = *base.get_or_insert_with(|| self.ty(node.field("type")));
        let ty = self.layered(written, &declarator.layers);
        self.b.symbol(symbol).ty = ty;
        let is_made = self.mode.is_cpp
            && declarator.layers.is_empty()
            && matches!(
                self.b.facts().expr(ty),
                Expr::Name { .. } | Expr::Member { .. } | Expr::Apply { .. }
            );
        match declarator.value.or(misread) {
            Some(list) if is_made && list.kind().ends_with("_list") => drop(self.construct(ty, list)),
            Some(list) if list.kind() == "initializer_list" => {
                let own = self.b.refer(symbol);
                self.initializer(list, own);
            }
            Some(value) => {
                let value = self.lower(value);
                self.b.symbol(symbol).value = if ty.is_present() { ExprId::ABSENT } else { value };
            }
            None if is_made && (is_node || self.kind_of(symbol) == Kind::Local) => {
                self.b.construct(ty, &[]);
            }
            None => {}
        }
        (0..usize::from(is_node) + usize::from(is_qualified)).for_each(|_| self.b.leave());
    }

    /// `auto [key, item] = …`. Only a pair's parts are known.
    pub(super) fn bindings(&mut self, names: Node<'t>, value: ExprId) {
        for (index, name) in names.children().enumerate() {
            let part =
                ["first", "second"].get(index).map_or(ExprId::UNKNOWN, |it| self.b.implied_member(value, it));
            let local = self.declare_variable(name, names, true);
            self.b.symbol(local).value = part;
        }
    }

    pub(super) fn typedef(&mut self, node: Node<'t>) -> Option<()> {
        let written = node.field("type")?;
        let all: Vec<Declarator<'t>> = node.fields("declarator").map(|it| Declarator::of(Some(it))).collect();
        let tag = written.field("name").filter(|_| written.kind().ends_with("_specifier"));
        let is_same = |it: &&Declarator<'t>| {
            it.layers.is_empty()
                && it.name.is_some_and(|name| tag.is_none_or(|tag| tag.bytes() == name.bytes()))
        };
        // In `typedef struct Cart Cart`, the two names are one.
        let same = all.iter().find(is_same).and_then(|it| it.name);
        let mut base = written.field("body").map(|_| self.class(written, node, same));
        let is_defined = base.is_some();
        for (name, declarator) in all.iter().filter_map(|it| Some((it.name?, it))) {
            if is_defined && Some(name) == same {
                tag.into_iter().for_each(|_| _ = self.path(name, TAG));
                continue;
            }
            let alias = self.declare_alias(name, node);
            if tag.is_some() && Some(name) == same {
                self.announce(alias);
                // The plain ID is the definition's.
                self.b.flag(alias, Flags::FILE_PRIVATE);
            }
            self.b.enter(alias);
            let written = *base.get_or_insert_with(|| self.ty(Some(written)));
            self.b.symbol(alias).ty = self.layered(written, &declarator.layers);
            self.b.leave();
        }
        Some(())
    }

    /// `using Name = …;`, and `concept Name = …;`.
    pub(super) fn alias(&mut self, node: Node<'t>) -> Option<()> {
        let alias = self.declare_alias(node.field("name")?, node);
        self.b.enter(alias);
        self.type_parameters();
        self.b.symbol(alias).ty = self.ty(node.field("type"));
        if node.kind() == "concept_definition" {
            self.b.symbol(alias).spaces = NAME;
            node.children().skip(1).for_each(|it| _ = self.lower(it));
        }
        self.b.leave();
        Some(())
    }

    fn declare_alias(&mut self, name: Node<'t>, whole: Node<'t>) -> SymbolId {
        let word = self.b.word(name);
        let alias = self.declare(Kind::Alias, word, Spaces::TYPE);
        self.publish(alias, self.whole(whole), None, true);
        alias
    }
}
