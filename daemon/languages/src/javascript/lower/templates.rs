//! The template of a Vue or Svelte file. It is a function, and a component's tag is a call of that component.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::holders::Holder;
use super::variables::Binding;
use super::{Home, Lowering, Receiver};
use crate::common::{Grammar, Node, Tree, Word};
use crate::javascript::markup::{Framework, Markup, Piece};

/// Elements that are never a component, even where one has their name with a capital.
const ELEMENTS: &str = "a address article aside audio b body button canvas caption circle code col component data details \
    dialog div em figure footer form header i iframe image img input label legend li line link main map mark menu \
    meter nav object option output p path picture pre progress rect search section select slot source span \
    summary svg switch table template text textarea time title track transition video view";

/// The options of a Vue component whose members its template and its `this` have.
const SECTIONS: [&str; 5] = ["methods", "computed", "components", "directives", "filters"];

#[derive(Clone, Copy)]
pub struct Template<'m> {
    pub markup: &'m Markup,
    pub framework: Framework,
    pub grammar: &'static Grammar,
}

impl Lowering<'_, '_> {
    pub(super) fn template(&mut self, template: Template<'_>) {
        let Template { markup, .. } = template;
        self.exports.is_module = true;
        let default = self.b.made_up("default");
        let options = self.members.get(&(Holder::EXPORTS, default.text)).copied();
        let whole = markup.template.or(markup.scripts.first().copied().filter(|_| options.is_none()));
        let sections = options.map(|options| self.sections(options)).unwrap_or_default();
        if whole.is_none() && options.is_some() {
            return;
        }
        let name = if options.is_some() { self.b.made_up("template") } else { default };
        let id =
            self.declare(Home::Member(Holder::EXPORTS), Kind::Function, name, Spaces::VALUE | Spaces::TYPE);
        self.b.node(id, whole.unwrap_or_default(), None);
        self.b.flag(id, Flags::UNCHECKED | Flags::OPEN);
        self.b.symbol(id).value = ExprId::UNKNOWN;
        let top_level = self.members_since(SymbolId::FILE, 0);
        self.inside(id, |this| {
            (this.context.makes_nodes, this.context.receiver) = (false, Receiver::Unknown);
            top_level.into_iter().for_each(|symbol| this.expose(symbol, template));
            this.b.enter_block();
            sections.into_iter().for_each(|member| this.expose_option(member));
            let mut depth = 0;
            for &piece in &markup.pieces {
                this.piece(piece, template, &mut depth);
            }
            (0..=depth).for_each(|_| this.b.leave());
        });
    }

    /// The members of the options' sections. Each object among the options gets them as `this`.
    fn sections(&mut self, options: SymbolId) -> Vec<SymbolId> {
        let facts = self.b.facts();
        let later = || (options.0..facts.symbols.len() as u32).map(SymbolId);
        let child_of = |parent| {
            later().find(|&id| facts.symbol(id).parent == parent && facts.symbol(id).kind == Kind::Object)
        };
        let Some(root) = child_of(options) else { return Vec::new() };
        let fields =
            later().filter(|&id| facts.symbol(id).parent == root && !facts.symbol(id).kind.is_callable());
        let objects: Vec<(usize, SymbolId)> = fields
            .filter_map(|field| {
                let section =
                    SECTIONS.iter().chain(&["watch"]).position(|&name| name == facts.symbol_text(field));
                section.zip(child_of(field))
            })
            .collect();
        let mut members = Vec::new();
        for &(section, object) in objects.iter().filter(|it| it.0 < SECTIONS.len()) {
            let own = self.members_since(object, object.index());
            if SECTIONS[section] == "computed" {
                own.iter().for_each(|&id| self.b.flag(id, Flags::GETTER));
            }
            members.extend(own);
            if matches!(SECTIONS[section], "methods" | "computed") {
                let base = self.b.refer(object);
                let others = objects.iter().map(|it| it.1).chain([root]).filter(|&other| other != object);
                others.for_each(|other| self.b.add_base(other, base));
            }
        }
        members
    }

    /// Vue's template sees a ref's value; and without `setup`, nothing of the top level but components.
    fn expose(&mut self, id: SymbolId, template: Template<'_>) {
        let symbol = self.b.facts().symbol(id).clone();
        let name = Word { text: symbol.name, ..Word::ANONYMOUS };
        if !template.markup.sees_script && !self.is_capitalised(name) {
            let hidden = self.b.declare(Kind::Local, name);
            self.b.symbol(hidden).value = ExprId::UNKNOWN;
            return self.forget(symbol.name);
        }
        let span = self.b.facts().detail(id).span;
        let value =
            self.bytes(span).split(|&byte| byte == b'=').nth(1).unwrap_or_default().trim_ascii_start();
        let maker = value.split(|byte| b"(<".contains(byte)).next();
        if template.framework == Framework::Vue && matches!(maker, Some(b"ref" | b"shallowRef" | b"computed"))
        {
            let whole = self.b.refer(id);
            let held = self.b.implied_member(whole, "value");
            self.narrowing.set(symbol.name, held);
        }
    }

    fn expose_option(&mut self, member: SymbolId) {
        let name = Word { text: self.b.facts().symbol(member).name, ..Word::ANONYMOUS };
        // `components: { Button }` is the import itself.
        if !(self.is_capitalised(name) && self.b.declared_around(name.text).is_some()) {
            let value = self.b.refer(member);
            let alias = self.b.declare(Kind::Import, name);
            self.b.symbol(alias).value = value;
        }
    }

    fn piece(&mut self, piece: Piece, template: Template<'_>, depth: &mut usize) {
        let source = self.b.source();
        let parse = |before, span: Span, after| {
            let is_blank = source[span.range()].trim_ascii().is_empty();
            (!is_blank).then(|| Tree::fragment(template.grammar, source, before, span, after).ok())?
        };
        match piece {
            Piece::Open => {
                *depth += 1;
                self.b.enter_block();
            }
            Piece::Close if *depth > 0 => {
                *depth -= 1;
                self.b.leave();
            }
            Piece::Close => {}
            Piece::Expression(span) => {
                parse("[", span, "\n]").iter().for_each(|tree| self.statements(tree.root()))
            }
            Piece::Statements(span) => {
                let is_object = source[span.range()].trim_ascii_start().starts_with(b"{");
                let tree = if is_object { parse("[", span, "\n]") } else { parse("", span, "") };
                self.in_block(|this| tree.iter().for_each(|tree| this.statements(tree.root())));
            }
            Piece::Constant(span) => {
                parse("const ", span, "").iter().for_each(|tree| self.statements(tree.root()))
            }
            Piece::Bind { names, items } => {
                let items = items.and_then(|items| parse("(", items, "\n)"));
                let items =
                    self.optional(items.as_ref().and_then(|tree| tree.root().first_child()?.first_child()));
                let is_listed = matches!(source[names.range()].trim_ascii(), [b'(' | b'<', ..]);
                let tree = if is_listed { parse("", names, "=>0") } else { parse("(", names, ")=>0") };
                tree.iter().for_each(|tree| self.template_variables(tree.root(), items));
            }
            Piece::Tag(span) => self.tag(span, template),
            Piece::Directive(span) => drop(self.respelled(span, false)),
        }
    }

    fn template_variables(&mut self, root: Node<'_>, items: ExprId) {
        let list = root.descendants().find(|node| node.kind() == "formal_parameters");
        for (index, parameter) in list.into_iter().flat_map(Node::children).enumerate() {
            let pattern = parameter.field("pattern").unwrap_or(parameter);
            let ty = self.annotation(parameter.field("type"));
            let value = match index {
                _ if ty.is_present() => self.b.instance(ty),
                0 => self.element_of(items),
                _ => ExprId::UNKNOWN,
            };
            self.bind(pattern, value, Binding::local(pattern));
        }
    }

    fn tag(&mut self, span: Span, template: Template<'_>) {
        let text = self.bytes(span);
        let callee = if text[0].is_ascii_uppercase() && !text.contains(&b'-') || text.contains(&b'.') {
            let tree = Tree::fragment(template.grammar, self.b.source(), "", span, "").ok();
            tree.and_then(|tree| Some(self.callee(tree.root().first_child()?.first_child()?)))
        } else if template.framework == Framework::Vue && !ELEMENTS.split(' ').any(|it| it.as_bytes() == text)
        {
            self.respelled(span, true)
        } else {
            None
        };
        if let Some(callee) = callee {
            let any = self.any_arguments();
            self.b.call(callee, &[any]);
        }
    }

    /// `date-picker` as another name for `DatePicker`, or `v-focus` for `vFocus`, if that is declared.
    fn respelled(&mut self, span: Span, is_capital: bool) -> Option<ExprId> {
        let mut name = String::new();
        for (index, part) in String::from_utf8_lossy(self.bytes(span)).split('-').enumerate() {
            let mut letters = part.chars();
            name.extend(
                letters
                    .next()
                    .map(|first| if is_capital || index > 0 { first.to_ascii_uppercase() } else { first }),
            );
            name.extend(letters);
        }
        let (name, written) = (self.b.made_up(&name), self.b.word_at(span));
        self.b.declared_around(name.text)?;
        let value = self.b.name(name, Spaces::VALUE);
        let symbol = self.b.anonymous(Kind::Import);
        (self.b.symbol(symbol).name, self.b.symbol(symbol).value) = (written.text, value);
        Some(self.b.add(Expr::Bound { symbol, at: written.at }))
    }

    /// Svelte's `$cart` reads the store `cart`.
    pub(super) fn store_value(&mut self, identifier: Node<'_>) -> Option<ExprId> {
        let span = identifier.span();
        let store = identifier
            .bytes()
            .starts_with(b"$")
            .then(|| self.b.word_at(Span { start: span.start + 1, ..span }))?;
        self.b.declared_around(store.text)?;
        self.b.name(store, Spaces::VALUE);
        Some(ExprId::UNKNOWN)
    }
}
