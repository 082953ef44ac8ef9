//! Macros that stand among items. None is expanded: a definition is a function, and the items in an
//! invocation's tokens are declared as written.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::attributes::Attributes;
use super::invocations::{Shape, shape, span_of};
use super::lowering::Lowering;
use super::paths::last_segment;
use super::tokens::{inside, is_group};
use super::{conditions, modules};
use crate::common::{Node, Word};

pub fn declares_items(tokens: &[Node<'_>]) -> bool {
    tokens.iter().any(|&token| {
        let is_keyword = matches!(
            token.kind(),
            "fn" | "struct"
                | "enum"
                | "impl"
                | "trait"
                | "mod"
                | "use"
                | "static"
                | "const"
                | "type"
                | "union"
        );
        is_keyword || (is_group(token, b'{') && token.previous().is_some_and(|before| before.kind() == "!"))
    }) || tokens.iter().any(|token| token.is("macro_rules"))
}

/// The predicate of a macro that puts `#[cfg(…)]` on each item that it is given.
fn imposed_condition(definition: Node<'_>) -> Option<String> {
    let rule = definition.child("macro_rule")?;
    let repetition = rule.field("right")?.child("token_repetition")?;
    let attribute = repetition.children().find(|group| group.first_child().is_some_and(|it| it.is("cfg")))?;
    let predicate = conditions::spelled(attribute.child("token_tree")?);
    (!predicate.contains('$') && !predicate.contains("macro(")).then(|| format!("all{predicate}"))
}

/// Whether a macro is a hand-made `?`: its body is `match $x { Ok(v) => v, … }`, or so with `Some`.
fn unwraps(definition: Node<'_>) -> bool {
    let Some(mut body) = definition.child("macro_rule").and_then(|rule| rule.field("right")) else {
        return false;
    };
    while let [only] = inside(body)[..] {
        body = only;
    }
    let [keyword, subject, arms] = inside(body)[..] else { return false };
    let gives_payload = |arm: &[Node<'_>]| {
        matches!(arm[0].bytes(), b"Ok" | b"Some" | b"Ready")
            && arm[1].first_child().is_some_and(|bound| bound.bytes() == arm[3].bytes())
            && arm[4].kind() == ","
    };
    keyword.kind() == "match"
        && subject.kind() == "metavariable"
        && inside(arms).windows(5).any(gives_payload)
}

impl Lowering<'_, '_> {
    pub fn macro_definition(&mut self, node: Node<'_>, attributes: &Attributes<'_>) {
        let Some(name) = node.field("name") else { return };
        let id = self.declare_item(Kind::Function, node, name, Spaces::MACRO);
        self.annotate(id, attributes);
        self.b.flag(
            id,
            Flags::UNCHECKED | if attributes.exports_macro { Flags::EXPORTED } else { Flags::empty() },
        );
        self.b.detail(id).body = name.next().map_or(0, Node::start);
        if !self.is_in_body() {
            let key = modules::macro_key(self.b.facts().symbol_text(id));
            self.b.note(&key, &imposed_condition(node).unwrap_or_default());
            self.hoist(id);
        } else if node.descendants().any(|token| matches!(token.kind(), "fn" | "struct" | "enum" | "type")) {
            self.may_declare_anything();
        }
        self.b.enter(id);
        self.b.symbol(id).ty = if unwraps(node) { self.unwrapping_signature() } else { ExprId::UNKNOWN };
        for body in node.children().filter_map(|rule| rule.field("right")) {
            self.unchecked(|this| this.token_list(&inside(body)));
        }
        self.b.leave();
    }

    /// Lets other crates name a function as the macro that it implements, if it is one.
    pub fn procedural_macro(&mut self, function: SymbolId, name: Node<'_>, attributes: &Attributes<'_>) {
        if let Some(name) = attributes.derive_name.or(attributes.is_procedural_macro.then_some(name)) {
            let name = self.word(name).unplaced();
            self.macro_alias(function, name);
            self.b.flag(function, Flags::UNCHECKED);
        }
    }

    fn macro_alias(&mut self, target: SymbolId, name: Word) {
        let alias = self.b.declare_member(SymbolId::FILE, Kind::Import, name);
        let value = self.b.refer(target);
        let symbol = self.b.symbol(alias);
        (symbol.value, symbol.spaces) = (value, Spaces::MACRO);
    }

    /// Other modules find a macro by its file, so one in an inline module is named at the top too.
    fn hoist(&mut self, id: SymbolId) {
        if self.b.current() != SymbolId::FILE {
            let name = Word { text: self.b.facts().symbol(id).name, ..Word::ANONYMOUS };
            self.macro_alias(id, name);
        }
    }

    /// Declares `<T>(_: T)`, and gives the type of `T`'s payload.
    fn unwrapping_signature(&mut self) -> ExprId {
        let name = self.b.made_up("$T");
        let generic = self.b.declare(Kind::TypeParameter, name);
        let (ty, parameter) = (self.b.refer(generic), self.b.declare(Kind::Parameter, Word::ANONYMOUS));
        self.b.symbol(parameter).ty = ty;
        let bound = self.b.builtin("__Try");
        self.b.add_base(generic, bound);
        self.b.implied_member(ty, "__Payload")
    }

    /// An invocation among items. Unless it only wraps items, it may declare anything.
    pub fn item_macro(&mut self, node: Node<'_>, _: &Attributes<'_>) {
        let (Some(path), Some(group)) = (node.field("macro"), node.child("token_tree")) else { return };
        let (name, tokens) = (last_segment(path), inside(group));
        let callee = self.macro_callee(name, |this| this.path(path, Spaces::MACRO));
        self.b.call(callee, &[]);
        let is_read = shape(name) == Shape::Quotes || self.items(name, group);
        if !is_read {
            self.unchecked(|this| this.token_list(&tokens));
        }
        let has_projection = || group.descendants().any(|token| token.bytes().starts_with(b"project"));
        let only_wraps = match name.bytes() {
            b"pin_project" => !has_projection(),
            b"thread_local" | b"task_local" | b"lazy_static" | b"bitflags" | b"compile_error" => true,
            other => other.starts_with(b"cfg_"),
        };
        if !is_read || !only_wraps {
            self.b.flag(self.b.current(), Flags::OPEN);
        }
    }

    /// Declares the items in a macro's tokens, and tells whether that is what they were.
    pub fn items(&mut self, name: Node<'_>, group: Node<'_>) -> bool {
        let tokens = inside(group);
        if name.is("cfg_if") {
            return self.conditional_items(&tokens);
        }
        if name.is("bitflags") {
            self.flag_types(&tokens);
            return true;
        }
        let outer = self.static_wrapper;
        self.static_wrapper = name.bytes().ends_with(b"_local").then_some("LocalKey");
        let mut is_read = false;
        self.under(&format!("macro({})", name.text()), |this| is_read = this.item_list(&tokens));
        self.static_wrapper = outer;
        is_read
    }

    fn item_list(&mut self, tokens: &[Node<'_>]) -> bool {
        let Some(piece) = span_of(tokens) else { return true };
        let lower = |this: &mut Self, root: Node<'_>| {
            let is_item = |node: Node<'_>| {
                node.kind() != "expression_statement" || node.has("macro_invocation") || this.is_in_body()
            };
            root.children().all(is_item).then(|| this.statements(root))
        };
        declares_items(tokens) && self.reparsed(("", piece, "\n;"), lower).is_some()
    }

    /// `if #[cfg(a)] { … } else if #[cfg(b)] { … } else { … }`
    fn conditional_items(&mut self, tokens: &[Node<'_>]) -> bool {
        let (mut earlier, mut own, mut is_read) = (String::new(), String::new(), true);
        for &token in tokens {
            if is_group(token, b'[') {
                own =
                    format!("all{},", token.child("token_tree").map(conditions::spelled).unwrap_or_default());
            } else if is_group(token, b'{') {
                self.under(&format!("{own}not(any({earlier}))"), |this| {
                    is_read &= this.item_list(&inside(token))
                });
                earlier += &std::mem::take(&mut own);
            }
        }
        is_read
    }

    /// `struct Name: u8 { const A = 1; }`, as a type whose members we do not list.
    fn flag_types(&mut self, tokens: &[Node<'_>]) {
        for (index, pair) in tokens.windows(2).enumerate().filter(|(_, pair)| pair[0].kind() == "struct") {
            let visibility = pair[0].previous().filter(|before| before.kind() == "pub");
            let body = tokens[index..].iter().find(|&&token| is_group(token, b'{')).unwrap_or(&pair[1]);
            let id = self.declare_item(Kind::Class, pair[0], pair[1], Spaces::TYPE | Spaces::VALUE);
            self.b.flag(id, visibility.map_or(Flags::OPEN, |_| Flags::OPEN | Flags::EXPORTED));
            self.b.symbol(id).flags -= Flags::NOT_GLOBBED;
            let detail = self.b.detail(id);
            (detail.span, detail.body) = (visibility.unwrap_or(pair[0]).span().to(body.span()), body.start());
        }
    }
}
