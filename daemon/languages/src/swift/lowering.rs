//! The walk over one file: the state that its parts share, imports, and what every declaration has.

use aracne_model::{ExprId, Flags, Kind, NOWHERE, Spaces, Span, SymbolId};

use crate::common::{Builder, Node, Word, docs};

/// A name that is read. It may be a function's, if nothing else has it.
pub const READ: Spaces = Spaces::VALUE.union(Spaces::TYPE);
/// A name that is called. It may be a variable's, if no function has it.
pub const CALLED: Spaces = READ.union(Spaces::METHOD);

/// The attributes that give a declaration no new members and no hidden callers.
const PLAIN_ATTRIBUTES: &str =
    "MainActor Sendable available discardableResult frozen inlinable inline usableFromInline";

pub struct Lowering<'b, 's> {
    pub b: &'b mut Builder<'s>,
    /// A value of the type that is expected of the expression that starts at this byte, for `.member`.
    pub expected: (u32, ExprId),
    /// The name at this byte follows a bare dot, and so is a member of this type.
    pub implicit: (u32, ExprId),
    /// What the extension around this point makes its members by default.
    pub inherited: Flags,
}

pub fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let nothing = (NOWHERE, ExprId::UNKNOWN);
    Lowering { b, expected: nothing, implicit: nothing, inherited: Flags::empty() }.inner(root);
}

impl Lowering<'_, '_> {
    pub fn import(&mut self, node: Node<'_>) -> Option<()> {
        let word = self.word(node.child("identifier")?.first_child()?);
        let module = self.b.import(word);
        let glob = self.b.glob(module);
        self.b.detail(glob).span = node.span();
        if !node.child("modifiers").is_some_and(|it| it.text().contains("_exported")) {
            self.b.flag(glob, Flags::FILE_PRIVATE);
        }
        Some(())
    }

    /// Without the backticks that let a keyword be a name.
    pub fn word(&mut self, node: Node<'_>) -> Word {
        let quotes = u32::from(node.bytes().len() > 2 && node.bytes()[0] == b'`');
        self.b.word_at(Span { start: node.start() + quotes, end: node.end() - quotes })
    }

    pub fn declare(&mut self, kind: Kind, word: Word, spaces: Spaces) -> SymbolId {
        let symbol = match kind {
            Kind::Local => self.b.declare_from_here(kind, word),
            _ => self.b.declare(kind, word),
        };
        self.b.symbol(symbol).spaces = spaces;
        symbol
    }

    pub fn local(&mut self, name: Node<'_>, ty: ExprId, value: ExprId) {
        let word = self.word(name);
        let local = self.declare(Kind::Local, word, Spaces::VALUE);
        let symbol = self.b.symbol(local);
        (symbol.ty, symbol.value) = (ty, value);
    }

    pub fn kind_around(&self) -> Kind {
        self.b.facts().symbol(self.b.current()).kind
    }

    pub fn publish(&mut self, symbol: SymbolId, node: Node<'_>, body: Option<Node<'_>>) {
        self.b.node(symbol, node.span(), body.map(Node::start));
        let comments = docs::comments_above(node);
        let texts: Vec<_> = comments
            .iter()
            .map(|it| it.text())
            .filter(|it| it.starts_with("///") || it.starts_with("/**"))
            .collect();
        let lines = texts.iter().flat_map(|it| docs::comment_lines(it));
        let summary: Vec<&str> = lines.take_while(|line| !line.starts_with("- ")).collect();
        self.b.describe(symbol, &summary.join("\n"));
    }

    /// Lowers a declaration's attributes, and gives what they and its modifiers say.
    pub fn modifiers(&mut self, node: Node<'_>) -> Flags {
        let mut flags = if self.kind_around() == Kind::Extension { self.inherited } else { Flags::empty() };
        // The grammar leaves the `class` of `class func` outside the modifiers.
        flags.set(Flags::STATIC, node.kind() != "class_declaration" && node.has("class"));
        let listed = node.child("modifiers").into_iter().flat_map(Node::children);
        for modifier in listed.chain(node.children().filter(|it| it.kind() == "attribute")) {
            match modifier.bytes() {
                b"public" | b"open" | b"package" => flags |= Flags::EXPORTED,
                b"private" | b"fileprivate" => flags = (flags - Flags::EXPORTED) | Flags::PRIVATE,
                b"static" | b"class" => flags |= Flags::STATIC,
                b"optional" => flags |= Flags::OPTIONAL,
                _ if modifier.kind() == "attribute" => {
                    let name = modifier.first_child().map(Node::text).unwrap_or_default();
                    if !PLAIN_ATTRIBUTES.split(' ').any(|it| it == name) {
                        flags |= Flags::DECORATED;
                        self.inner(modifier);
                    }
                }
                _ => {}
            }
        }
        flags
    }

    /// Gives a symbol its flags. What is private at the top of a file is so to the file.
    pub fn apply(&mut self, symbol: SymbolId, flags: Flags) {
        let (facts, mut flags) = (self.b.facts(), flags);
        let parent = facts.symbol(facts.symbol(symbol).parent);
        if parent.kind == Kind::Interface {
            flags |= parent.flags & Flags::EXPORTED;
        }
        flags.set(Flags::FILE_PRIVATE, parent.kind == Kind::Module && flags.contains(Flags::PRIVATE));
        self.b.flag(symbol, flags);
    }

    pub fn field(&mut self, node: Node<'_>, name: &'static str) -> ExprId {
        node.fields(name).find(|it| it.is_named()).map_or(ExprId::UNKNOWN, |child| self.lower(child))
    }

    /// The value of the last child. The others are lowered for their references.
    pub fn inner(&mut self, node: Node<'_>) -> ExprId {
        node.children().fold(ExprId::UNKNOWN, |_, child| self.lower(child))
    }

    /// Lowers an expression that should be of the type of the value `like`.
    pub fn lower_like(&mut self, node: Node<'_>, like: ExprId) -> ExprId {
        self.expected = (node.start(), like);
        let value = self.lower(node);
        self.b.expect_with(value, |_| like);
        value
    }
}
