//! What the other languages of the JVM share with Java, so that all three resolve into each other.

use aracne_model::{ExprId, Facts, Flags, Kind, Profile, Spaces, Span, SymbolId};

pub use super::javadoc::above as doc_above;
pub use super::members::CONSTRUCTOR;
#[cfg(feature = "kotlin")]
pub use super::modules::note_facade;
pub use super::modules::{import, note_package, open_stubs, place, submodule};
use super::names::{PACKAGE_ROOTS, is_capitalised, joined};
use super::{GRAMMAR, PRELUDE_SOURCE, lowering};
use crate::common::{Builder, Grammar, Node, Tree, Word, licence};

pub const PROFILE: Profile = super::JVM;

/// Java's prelude, and then a language's own.
pub fn prelude(
    profile: &'static Profile,
    grammar: &'static Grammar,
    own: &str,
    lower: fn(&mut Builder<'_>, Node<'_>),
) -> Facts {
    let source = [PRELUDE_SOURCE, own].concat();
    let mut b = Builder::new(source.as_bytes(), profile);
    let (middle, end) = (PRELUDE_SOURCE.len() as u32, source.len() as u32);
    let parse = |grammar, start, end| {
        let tree = Tree::fragment(grammar, source.as_bytes(), "", Span { start, end }, "");
        let tree = tree.expect("the prelude is readable");
        assert_eq!(tree.error_positions(), [0_u32; 0], "syntax errors in a prelude");
        tree
    };
    lowering::lower_prelude(&mut b, parse(&GRAMMAR, 0, middle).root());
    // These languages' libraries add members to every standard type.
    b.facts().symbol_ids().for_each(|id| b.symbol(id).flags -= Flags::SEALED);
    lower(&mut b, parse(grammar, middle, end).root());
    b.finish()
}

/// Gives Java's array the members of one of the prelude's collections.
pub fn make_array_a(b: &mut Builder<'_>, collection: ExprId) {
    let is_array = |&id: &SymbolId| b.facts().symbol_text(id) == "__array";
    let array = b.facts().symbol_ids().find(is_array).expect("Java's prelude has arrays");
    let element = b.refer(SymbolId(array.0 + 1));
    let base = b.apply(collection, &[element]);
    b.add_base(array, base);
}

/// A script runs inside a host that we do not see, and no other file can name what it declares.
pub fn make_script(b: &mut Builder<'_>) {
    b.flag(SymbolId::FILE, Flags::UNCHECKED);
    for id in b.facts().symbol_ids().skip(1) {
        if b.symbol(id).parent == SymbolId::FILE {
            b.flag(id, Flags::FILE_PRIVATE);
        }
    }
}

pub fn describe_file(b: &mut Builder<'_>, package: Node<'_>) {
    let doc = doc_above(package);
    if !licence::is_licence(&doc) {
        b.describe(SymbolId::FILE, &doc);
    }
}

/// Java's name for a type that these languages spell as a class.
pub fn primitive(name: Node<'_>) -> Option<&'static str> {
    Some(match name.bytes() {
        b"Any" | b"AnyRef" | b"AnyVal" => "Object",
        b"Boolean" => "__boolean",
        b"Byte" => "__byte",
        b"Char" => "__char",
        b"Double" => "__double",
        b"Float" => "__float",
        b"Int" => "__int",
        b"Long" => "__long",
        b"Short" => "__short",
        _ => return None,
    })
}

pub fn number_type(literal: Node<'_>, is_whole: bool) -> &'static str {
    match (is_whole, literal.bytes().last().map(u8::to_ascii_lowercase)) {
        (true, Some(b'l')) => "__long",
        (true, _) => "__int",
        (false, Some(b'f')) => "__float",
        (false, _) => "__double",
    }
}

/// A capitalised name may also be a class, which stands for its statics, its companion or its constructor.
pub fn or_type(name: Node<'_>, spaces: Spaces) -> Spaces {
    if is_capitalised(name) { spaces | Spaces::TYPE } else { spaces }
}

pub fn leading_lower_case(path: &[Node<'_>]) -> usize {
    path.iter().take_while(|&&name| !is_capitalised(name)).count()
}

pub fn is_package_root(b: &mut Builder<'_>, name: Node<'_>) -> bool {
    let text = b.word(name).text;
    PACKAGE_ROOTS.iter().chain(&["kotlin", "kotlinx", "scala"]).any(|root| name.is(root))
        && b.declared_around(text).is_none()
}

/// A dotted name whose first `package` segments name a package, and whose last is in one of `spaces`.
pub fn dotted(b: &mut Builder<'_>, path: &[Node<'_>], package: usize, spaces: Spaces) -> ExprId {
    let (package, names) = path.split_at(package);
    let mut object = package.first().map(|first| {
        let text = b.text(&joined(package).replace('`', ""));
        b.import(Word { text, at: first.start() })
    });
    for (index, &name) in names.iter().enumerate() {
        let spaces = if index + 1 == names.len() { spaces } else { Spaces::VALUE | Spaces::TYPE };
        let word = word(b, name);
        object = Some(match object {
            Some(object) => b.member(object, word, spaces),
            None => b.name(word, spaces),
        });
    }
    object.unwrap_or(ExprId::UNKNOWN)
}

/// An identifier, without the backquotes that let it be a keyword or hold spaces.
pub fn word(b: &mut Builder<'_>, name: Node<'_>) -> Word {
    let is_quoted = matches!(name.bytes(), [b'`', .., b'`']);
    let quote = u32::from(is_quoted);
    b.word_at(Span { start: name.start() + quote, end: name.end() - quote })
}

pub fn declare(b: &mut Builder<'_>, kind: Kind, name: Node<'_>, spaces: Spaces) -> SymbolId {
    let word = word(b, name);
    let id = if kind == Kind::Local { b.declare_from_here(kind, word) } else { b.declare(kind, word) };
    b.symbol(id).spaces = spaces;
    id
}

/// Declares a constructor of the current class, at `place`.
pub fn declare_constructor(b: &mut Builder<'_>, place: Node<'_>) -> SymbolId {
    let word = Word { text: b.text(CONSTRUCTOR), at: place.start() };
    let constructor = b.declare(Kind::Function, word);
    b.symbol(constructor).spaces = Spaces::METHOD;
    b.flag(constructor, Flags::CONSTRUCTOR);
    constructor
}

pub fn default_constructor(b: &mut Builder<'_>, class: SymbolId) {
    let constructor = b.declare_implied(class, Kind::Function, CONSTRUCTOR, Spaces::METHOD);
    b.flag(constructor, Flags::CONSTRUCTOR);
}

/// A field that the compiler writes, whose value is a symbol of this file.
pub fn implied_field(b: &mut Builder<'_>, parent: SymbolId, name: &str, value: SymbolId) {
    let field = b.declare_implied(parent, Kind::Field, name, Spaces::VALUE);
    b.symbol(field).value = b.refer(value);
}

/// The class that an object expression declares, `Outer$anon1`. It is left entered, inside a block.
pub fn enter_anonymous_class(
    b: &mut Builder<'_>,
    counts: &mut Vec<SymbolId>,
    whole: Node<'_>,
    body: Node<'_>,
) -> SymbolId {
    let outer = b.enclosing(Kind::holds_methods).unwrap_or(SymbolId::FILE);
    counts.push(outer);
    let name = format!("anon{}", counts.iter().filter(|&&other| other == outer).count());
    let word = Word { text: b.text(&name), at: whole.start() };
    b.enter_block();
    let class = b.declare(Kind::Class, word);
    b.symbol(class).spaces = Spaces::empty();
    b.name_local_class(class, &name);
    b.node(class, whole.span(), Some(body.start()));
    b.enter(class);
    class
}

/// What a declaration's visibility says of it. What is not restricted is public.
pub fn set_visibility(b: &mut Builder<'_>, symbol: SymbolId, is_private: bool, is_internal: bool) {
    let facts = b.facts();
    let is_at_top = facts.symbol(facts.symbol(symbol).parent).kind == Kind::Module;
    let is_local = facts.ancestry(symbol).any(|id| facts.symbol(id).is(Flags::IN_BLOCK));
    let mut flags = Flags::empty();
    flags.set(Flags::PRIVATE, is_private);
    flags.set(Flags::FILE_PRIVATE, is_private && is_at_top);
    flags.set(Flags::EXPORTED, !(is_private || is_internal || is_local));
    b.flag(symbol, flags);
}
