//! Types, extensions, cases and properties.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{CALLED, Lowering};
use super::types::{constraints, is_type, type_in};
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub fn type_declaration(&mut self, node: Node<'_>) -> Option<()> {
        let (name, body) = (node.field("name")?, node.field("body")?);
        let (keyword, flags) = (node.field("declaration_kind")?.kind(), self.modifiers(node));
        if keyword == "extension" {
            return self.extension(node, name, flags);
        }
        let word = self.word(name);
        let class = self.declare(
            if keyword == "protocol" { Kind::Interface } else { Kind::Class },
            word,
            Spaces::TYPE,
        );
        // An attribute may be a macro that adds members.
        self.apply(class, if flags.contains(Flags::DECORATED) { flags | Flags::OPEN } else { flags });
        self.publish(class, node, Some(body));
        self.b.enter(class);
        self.type_parameters(node);
        self.bases(class, node);
        self.inner(body);
        let is_designated = |it: Node<'_>| {
            it.kind() == "init_declaration"
                && !it.child("modifiers").is_some_and(|all| all.children().any(|it| it.is("convenience")))
        };
        if matches!(keyword, "struct" | "class" | "actor") && !body.children().any(is_designated) {
            self.implicit_initializer(class, keyword == "struct");
        }
        self.b.leave();
        Some(())
    }

    fn bases(&mut self, symbol: SymbolId, node: Node<'_>) {
        for base in node.children().filter(|it| it.kind() == "inheritance_specifier") {
            let base = self.written_type(base);
            self.b.add_base(symbol, base);
        }
    }

    fn extension(&mut self, node: Node<'_>, name: Node<'_>, flags: Flags) -> Option<()> {
        let parts: Vec<_> =
            name.children().filter(|it| it.kind() == "type_identifier").map(Node::text).collect();
        let sugared = if name.kind() == "dictionary_type" { "Dictionary" } else { "Array" };
        let spelled = if parts.is_empty() { sugared.to_owned() } else { parts.join(".") };
        let (mut ty, word) = (self.ty(name), self.b.made_up(spelled.rsplit('.').next()?));
        let extension = self.b.declare(Kind::Extension, word);
        self.b.set_local_id(extension, &spelled);
        self.bases(extension, node);
        self.b.enter(extension);
        if constraints(node).any(|(about, _)| about.is("Element"))
            && matches!(&*spelled, "Array" | "Collection" | "Sequence")
        {
            let word = self.b.made_up("Element");
            let element = self.declare(Kind::TypeParameter, word, Spaces::TYPE);
            let argument = self.b.refer(element);
            ty = self.b.apply(ty, &[argument]);
        }
        self.b.symbol(extension).ty = ty;
        self.type_parameters(node);
        // Its conditions give `self` members that we do not follow.
        if node.has("type_constraints") {
            self.b.unchecked(node.span());
        }
        self.inherited = flags & (Flags::EXPORTED | Flags::PRIVATE);
        self.field(node, "body");
        self.b.leave();
        Some(())
    }

    /// `init()`, or a struct's with a parameter for each stored property.
    fn implicit_initializer(&mut self, class: SymbolId, is_memberwise: bool) {
        let facts = self.b.facts();
        let members = facts.symbols[class.index()..].iter().filter(|it| it.parent == class && is_memberwise);
        let stored: Vec<_> = members
            .filter(|it| it.kind == Kind::Field && !it.is(Flags::STATIC))
            .map(|it| (it.name, it.ty))
            .collect();
        let word = self.b.made_up("init");
        let initializer = self.declare(Kind::Function, word, CALLED - Spaces::TYPE);
        self.b.flag(initializer, Flags::CONSTRUCTOR | Flags::KEYWORD_ONLY);
        self.b.symbol(initializer).ty = self.b.refer(class);
        self.b.enter(initializer);
        for (text, ty) in stored {
            let parameter = self.declare(Kind::Parameter, Word { text, ..Word::ANONYMOUS }, Spaces::empty());
            self.b.flag(parameter, Flags::KEYWORD_ONLY | Flags::OPTIONAL);
            self.b.symbol(parameter).ty = ty;
        }
        self.b.leave();
    }

    pub fn cases(&mut self, node: Node<'_>) {
        for name in node.fields("name").filter(|it| it.kind() == "simple_identifier") {
            let word = self.word(name);
            let variant = self.declare(Kind::Variant, word, Spaces::VALUE);
            let exported = self.b.facts().symbol(self.b.current()).flags & Flags::EXPORTED;
            self.b.flag(variant, Flags::STATIC | exported);
            let payload = name.next().filter(|it| it.kind() == "enum_type_parameters");
            for (index, ty) in payload.into_iter().flat_map(Node::children).filter(is_type).enumerate() {
                let (ty, word) = (self.ty(ty), self.b.made_up(&index.to_string()));
                let part = self.b.declare_member(variant, Kind::Field, word);
                self.b.symbol(part).ty = ty;
            }
        }
    }

    /// `typealias`, and an associated type, which stands for its bound.
    pub fn alias(&mut self, node: Node<'_>) -> Option<()> {
        let (word, flags) = (self.word(node.child("type_identifier")?), self.modifiers(node));
        let alias = self.declare(Kind::Alias, word, Spaces::TYPE);
        self.apply(alias, flags);
        if node.kind() == "typealias_declaration" {
            self.publish(alias, node, None);
        }
        self.b.enter(alias);
        self.type_parameters(node);
        self.b.symbol(alias).ty = node.children().find(is_type).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        self.b.leave();
        Some(())
    }

    /// `let a: A = …, b = …`. Each name has the parts that follow it.
    pub fn properties(&mut self, node: Node<'_>) {
        let flags = self.modifiers(node);
        let parts: Vec<Node<'_>> = node.children().skip_while(|it| it.kind() != "pattern").collect();
        for group in parts.chunk_by(|_, next| next.kind() != "pattern") {
            let part = |kind: &str| group.iter().copied().find(|it| it.kind() == kind);
            let (annotation, value) =
                (part("type_annotation"), group.iter().copied().find(|it| it.field_name() == "value"));
            let (getter, is_local) = (part("computed_property"), self.kind_around().is_callable());
            let Some(name) = group[0].field("bound_identifier").filter(|_| !is_local || getter.is_some())
            else {
                let ty = annotation.map_or(ExprId::ABSENT, |it| self.written_type(it));
                let value = self.initial_value(ty, value);
                self.pattern(group[0], value, true);
                continue;
            };
            let kind = match self.kind_around() {
                _ if getter.is_some() => Kind::Function,
                Kind::Module => Kind::Variable,
                _ => Kind::Field,
            };
            let word = self.word(name);
            let symbol = self.declare(kind, word, Spaces::VALUE);
            let mut flags = flags;
            flags.set(Flags::GETTER, getter.is_some());
            flags.set(Flags::ABSTRACT, self.kind_around() == Kind::Interface);
            self.apply(symbol, flags);
            if kind != Kind::Field && !is_local {
                self.publish(symbol, node, getter);
            }
            self.b.enter(symbol);
            let ty = annotation.and_then(type_in).map_or(ExprId::ABSENT, |it| self.ty(it));
            self.b.symbol(symbol).ty = ty;
            if value.is_some() {
                self.b.symbol(symbol).value = self.initial_value(ty, value);
            }
            if let Some(accessors) = getter.or(part("willset_didset_block")) {
                self.accessors(symbol, accessors);
            }
            self.b.leave();
        }
    }

    fn initial_value(&mut self, ty: ExprId, value: Option<Node<'_>>) -> ExprId {
        let declared = if ty.is_present() { self.b.instance(ty) } else { ExprId::UNKNOWN };
        let value = value.map_or(ExprId::UNKNOWN, |value| self.lower_like(value, declared));
        if ty.is_present() { declared } else { value }
    }

    /// The body of a computed property or a subscript, or a property's observers.
    pub fn accessors(&mut self, property: SymbolId, node: Node<'_>) {
        let ty = self.b.symbol(property).ty;
        let own = if ty.is_present() { self.b.instance(ty) } else { self.b.refer(property) };
        for accessor in node.children() {
            self.b.enter_block();
            let implied = match accessor.kind() {
                "computed_setter" | "willset_clause" => Some("newValue"),
                "didset_clause" => Some("oldValue"),
                _ => None,
            };
            if let Some(implied) = implied {
                let word = accessor
                    .child("simple_identifier")
                    .map(|it| self.word(it))
                    .unwrap_or_else(|| self.b.made_up(implied));
                let local = self.declare(Kind::Local, word, Spaces::VALUE);
                self.b.symbol(local).value = own;
            }
            let statements =
                if accessor.kind() == "statements" { Some(accessor) } else { accessor.child("statements") };
            if let Some(statements) = statements {
                self.expected = (statements.start(), own);
                self.inner(statements);
            }
            self.b.leave();
        }
    }
}
