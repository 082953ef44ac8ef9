//! Macros. None is expanded: a definition is a function, and an invocation is a call of it whose
//! arguments are read as the Rust that they look like.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::attributes::Attributes;
use super::lowering::Lowering;
use super::paths::last_segment;
use super::tokens::{are_plain, inside, is_group};
use super::types::Exprs;
use super::{GRAMMAR, conditions, modules};
use crate::common::{Node, Tree, Word};

/// Each level of macros parses its text once more, so deeper ones are only read as tokens.
const MAX_FRAGMENT_DEPTH: u8 = 8;

/// What a well-known macro does with its tokens.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// Takes expressions, one of which may be a format string.
    Formats,
    /// As `Formats`, and never returns.
    Panics,
    Vector,
    Matches,
    /// Gives its argument back, or a pointer to it.
    Passes,
    /// Gives what `?` would.
    Unwraps,
    /// Its tokens are data, or another program's code.
    Quotes,
    Other,
}

fn shape(name: Node<'_>) -> Shape {
    match name.bytes() {
        b"assert" | b"assert_eq" | b"assert_ne" | b"debug_assert" | b"debug_assert_eq"
        | b"debug_assert_ne" | b"format" | b"format_args" | b"print" | b"println" | b"eprint"
        | b"eprintln" | b"write" | b"writeln" => Shape::Formats,
        b"panic" | b"todo" | b"unimplemented" | b"unreachable" | b"bail" => Shape::Panics,
        b"vec" => Shape::Vector,
        b"matches" | b"assert_matches" => Shape::Matches,
        b"dbg" | b"pin" => Shape::Passes,
        b"ready" | b"r#try" | b"try" => Shape::Unwraps,
        b"cfg"
        | b"stringify"
        | b"quote"
        | b"quote_spanned"
        | b"parse_quote"
        | b"parse_quote_spanned"
        | b"compile_error" => Shape::Quotes,
        _ => Shape::Other,
    }
}

fn span_of(tokens: &[Node<'_>]) -> Option<Span> {
    Some(tokens.first()?.span().to(tokens.last()?.span()))
}

fn declares_items(tokens: &[Node<'_>]) -> bool {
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
    (!predicate.contains('$')).then(|| format!("all{predicate}"))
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
        }
        self.b.enter(id);
        self.b.symbol(id).ty = if unwraps(node) { self.unwrapping_signature() } else { ExprId::UNKNOWN };
        for body in node.children().filter_map(|rule| rule.field("right")) {
            self.token_list(&inside(body));
        }
        self.b.leave();
    }

    /// Other modules find a macro by its file, so one in an inline module is named at the top too.
    fn hoist(&mut self, id: SymbolId) {
        if self.b.current() != SymbolId::FILE {
            let name = Word { text: self.b.facts().symbol(id).name, ..Word::ANONYMOUS };
            let (alias, value) =
                (self.b.declare_member(SymbolId::FILE, Kind::Import, name), self.b.refer(id));
            let symbol = self.b.symbol(alias);
            (symbol.value, symbol.spaces) = (value, Spaces::MACRO);
        }
    }

    /// Declares `<T>(_: T)`, and gives the type of `T`'s payload.
    fn unwrapping_signature(&mut self) -> ExprId {
        let name = self.b.made_up("$T");
        let generic = self.b.declare(Kind::TypeParameter, name);
        let (ty, parameter) = (self.b.refer(generic), self.b.declare(Kind::Parameter, Word::ANONYMOUS));
        self.b.symbol(parameter).ty = ty;
        self.b.implied_member(ty, "__Payload")
    }

    /// Lowers `piece` as parsed between two strings, if it is valid there.
    fn reparsed<T>(
        &mut self,
        (before, piece, after): (&str, Span, &str),
        lower: impl FnOnce(&mut Self, Node<'_>) -> Option<T>,
    ) -> Option<T> {
        if self.fragment_depth == MAX_FRAGMENT_DEPTH {
            return None;
        }
        let tree = Tree::fragment(&GRAMMAR, self.b.source(), before, piece, after).ok()?;
        if !tree.error_positions().is_empty() {
            return None;
        }
        self.fragment_depth += 1;
        let result = lower(self, tree.root());
        self.fragment_depth -= 1;
        result
    }

    pub fn macro_call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(path), Some(group)) = (node.field("macro"), node.child("token_tree")) else {
            return ExprId::UNKNOWN;
        };
        let callee = self.path(path, Spaces::MACRO);
        self.invoke(callee, last_segment(path), group)
    }

    /// An invocation among statements, or inside an expression.
    pub fn invoke(&mut self, callee: ExprId, name: Node<'_>, group: Node<'_>) -> ExprId {
        let (shape, tokens) = (shape(name), inside(group));
        let arguments = match shape {
            Shape::Quotes => Exprs::new(),
            Shape::Matches => self.pattern_test(&tokens),
            Shape::Other if declares_items(&tokens) && self.items(name, group) => Exprs::new(),
            Shape::Other => self.unchecked(|this| this.arguments(&tokens)),
            _ => self.arguments(&tokens),
        };
        let call = self.b.call(callee, &arguments);
        let first = arguments.first().copied().unwrap_or(ExprId::UNKNOWN);
        match shape {
            Shape::Formats if name.is("format") => self.b.literal("String"),
            Shape::Panics => ExprId::NULL,
            Shape::Vector => self.wrapped("Vec", |_| first),
            Shape::Matches => self.b.literal("bool"),
            Shape::Passes => first,
            Shape::Unwraps => self.payload(first),
            _ => call,
        }
    }

    fn arguments(&mut self, tokens: &[Node<'_>]) -> Exprs {
        let Some(piece) = span_of(tokens) else { return Exprs::new() };
        let is_format = |token: &&Node<'_>| {
            token.kind().ends_with("string_literal")
                && token.next().is_some_and(|it| matches!(it.kind(), "," | ")"))
        };
        if let Some(&string) = tokens.iter().find(is_format) {
            self.captures(string, tokens);
        }
        if are_plain(tokens) {
            let parts = tokens.split(|token| token.kind() == ";");
            return parts.flat_map(|part| self.token_list(part)).collect();
        }
        let as_list = |this: &mut Self, root: Node<'_>| {
            let items = root.first_child()?.first_child()?.children();
            let named = items
                .map(|it| it.field("right").filter(|_| it.kind() == "assignment_expression").unwrap_or(it));
            Some(named.map(|item| this.expression(item)).collect())
        };
        let as_block = |this: &mut Self, root: Node<'_>| Some(Exprs::from_elem(this.statements(root), 1));
        let has_arms = tokens.iter().any(|token| token.kind() == "=>");
        if !has_arms && let Some(values) = self.reparsed(("[", piece, "];"), as_list) {
            return values;
        }
        let has_statements = !has_arms && tokens.iter().any(|token| token.kind() == ";");
        if has_statements && let Some(values) = self.reparsed(("{", piece, "}"), as_block) {
            return values;
        }
        self.unchecked(|this| this.foreign_syntax(tokens));
        Exprs::new()
    }

    /// Tokens in a macro's own syntax. In `select!` and its like, what follows `=>` is Rust again.
    fn foreign_syntax(&mut self, tokens: &[Node<'_>]) {
        let mut rest = tokens;
        while let Some(arrow) = rest.windows(2).position(|it| it[0].kind() == "=>" && is_group(it[1], b'{')) {
            let (head, body) = (&rest[..arrow], rest[arrow + 1]);
            self.token_list(head);
            let lower = |this: &mut Self, root: Node<'_>| Some(this.statements(root));
            if self.reparsed(("", body.span(), ""), lower).is_none() {
                self.token_list(&inside(body));
            }
            rest = &rest[arrow + 2..];
        }
        self.token_list(rest);
    }

    /// The arguments of `matches!`: a value, then a pattern.
    fn pattern_test(&mut self, tokens: &[Node<'_>]) -> Exprs {
        let mut parts = tokens.split(|token| token.kind() == ",");
        let values = self.arguments(parts.next().unwrap_or_default());
        let value = values.first().copied().unwrap_or(ExprId::UNKNOWN);
        let pattern = parts.next().unwrap_or_default();
        let as_arm = |this: &mut Self, root: Node<'_>| {
            Some(this.arms(root.descendants().find(|node| node.kind() == "match_block")?, value))
        };
        if span_of(pattern).and_then(|piece| self.reparsed(("match 0{", piece, "=>0}"), as_arm)).is_none() {
            self.unchecked(|this| this.token_list(pattern));
        }
        for part in parts {
            self.unchecked(|this| this.token_list(part));
        }
        values
    }

    /// An invocation among items. Unless it only wraps items, it may declare anything.
    pub fn item_macro(&mut self, node: Node<'_>, _: &Attributes<'_>) {
        let (Some(path), Some(group)) = (node.field("macro"), node.child("token_tree")) else { return };
        let (name, tokens) = (last_segment(path), inside(group));
        let callee = self.path(path, Spaces::MACRO);
        self.b.call(callee, &[]);
        let is_read = shape(name) == Shape::Quotes || self.items(name, group);
        if !is_read {
            self.unchecked(|this| this.token_list(&tokens));
        }
        if !is_read || name.is("pin_project") {
            self.b.flag(self.b.current(), Flags::OPEN);
        }
    }

    /// Declares the items in a macro's tokens, and tells whether that is what they were.
    fn items(&mut self, name: Node<'_>, group: Node<'_>) -> bool {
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
            let detail = self.b.detail(id);
            (detail.span, detail.body) = (visibility.unwrap_or(pair[0]).span().to(body.span()), body.start());
        }
    }
}
