//! The walk over one file: its package, its imports, and the state that the other parts share.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId, TextId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Segments;
use super::{javadoc, modules};
use crate::common::{Builder, Node, licence};

pub(super) struct Lowering<'b, 's, 't> {
    pub b: &'b mut Builder<'s>,
    /// Lowered last, when it is known which names are called.
    pub imports: Vec<Node<'t>>,
    /// Methods that are called with no receiver, and other names that are read with none.
    pub called: FxHashSet<TextId>,
    pub read: FxHashSet<TextId>,
    /// The fields and static imports that a `case` label may name.
    pub constants: FxHashSet<TextId>,
    /// How many anonymous classes each class has had so far.
    pub anonymous_counts: FxHashMap<SymbolId, u32>,
    /// What the switches around this point yield, the innermost's last.
    pub yielded: Vec<ExprId>,
    pub uses_lombok: bool,
}

/// The prelude's classes that no type from a dependency can extend.
const FINAL: &str =
    "Boolean Byte Character Class Double Float Integer Long Optional Short String StringBuffer StringBuilder";

/// The prelude's types that have no members but those shown, so that their subtypes can be checked.
const COMPLETE: &str = "AutoCloseable BiConsumer Callable Cloneable Closeable Comparable Consumer Enum Iterable \
    Record Runnable Serializable Supplier";

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let mut lowering = Lowering {
        b,
        imports: Vec::new(),
        called: FxHashSet::default(),
        read: FxHashSet::default(),
        constants: FxHashSet::default(),
        anonymous_counts: FxHashMap::default(),
        yielded: Vec::new(),
        uses_lombok: false,
    };
    lowering.children(root);
    for declaration in std::mem::take(&mut lowering.imports) {
        lowering.import(declaration);
    }
    modules::open_stubs(b);
}

pub(super) fn lower_prelude(b: &mut Builder<'_>, root: Node<'_>) {
    lower(b, root);
    for id in b.facts().symbol_ids() {
        let (kind, name) = (b.facts().symbol(id).kind, b.facts().symbol_text(id));
        let is_among = |names: &str| kind.holds_methods() && names.split(' ').any(|it| it == name);
        let mut flags = Flags::empty();
        flags.set(Flags::ABSTRACT, kind.holds_methods() && !name.starts_with("__") && !is_among(FINAL));
        flags.set(Flags::SEALED, is_among(COMPLETE));
        b.flag(id, flags);
    }
}

impl<'t> Lowering<'_, '_, 't> {
    pub fn package(&mut self, declaration: Node<'t>) {
        for part in declaration.children() {
            match Segments::of(part) {
                Some(segments) => modules::note_package(self.b, &segments.joined()),
                None => drop(self.lower(part)),
            }
        }
        let doc = javadoc::above(declaration);
        if !licence::is_licence(&doc) {
            self.b.describe(SymbolId::FILE, &doc);
        }
    }

    pub fn defer_import(&mut self, declaration: Node<'t>) {
        let Some(path) = declaration.first_child() else { return };
        self.uses_lombok |= path.bytes().starts_with(b"lombok");
        if let Some(name) = path.field("name").filter(|_| declaration.has("static")) {
            let name = self.b.word(name).text;
            self.constants.insert(name);
        }
        self.imports.push(declaration);
    }

    fn import(&mut self, declaration: Node<'t>) -> Option<()> {
        let segments = Segments::of(declaration.first_child()?)?;
        let (is_static, is_glob) = (declaration.has("static"), declaration.has("asterisk"));
        if is_glob {
            let source = self.imported(&segments, usize::from(is_static));
            let glob = self.b.glob(source);
            self.b.symbol(glob).spaces = if is_static { Spaces::all() } else { Spaces::TYPE };
            self.finish_import(glob, declaration);
            return Some(());
        }
        if !is_static {
            let ty = self.imported(&segments, 1);
            self.declare_import(declaration, *segments.nodes.last()?, ty, Spaces::TYPE);
            return Some(());
        }
        // One static import brings in the methods, the field and the type of its name.
        let mut owner = segments;
        let name = owner.nodes.pop().filter(|_| !owner.nodes.is_empty())?;
        let (class, mut word) = (self.imported(&owner, 1), self.b.word(name));
        let uses = [(&self.called, Spaces::METHOD), (&self.read, Spaces::VALUE | Spaces::TYPE)];
        let spaces = match uses.map(|(names, spaces)| names.contains(&word.text).then_some(spaces)) {
            [None, None] => [Some(Spaces::all()), None],
            used => used,
        };
        // Of a name that is both called and read, one may be a local's or the class's own.
        let flags = if spaces.contains(&None) { Flags::empty() } else { Flags::UNCHECKED };
        for spaces in spaces.into_iter().flatten() {
            let member = self.b.member(class, word, spaces);
            let import = self.declare_import(declaration, name, member, spaces);
            self.b.flag(import, flags);
            word = word.unplaced();
        }
        Some(())
    }

    fn declare_import(
        &mut self,
        declaration: Node<'t>,
        name: Node<'t>,
        value: ExprId,
        spaces: Spaces,
    ) -> SymbolId {
        let import = self.declare(Kind::Import, name, spaces);
        self.b.symbol(import).value = value;
        self.finish_import(import, declaration);
        import
    }

    fn finish_import(&mut self, import: SymbolId, declaration: Node<'t>) {
        self.b.flag(import, Flags::FILE_PRIVATE);
        self.b.detail(import).span = declaration.span();
    }

    pub fn declare(&mut self, kind: Kind, name: Node<'t>, spaces: Spaces) -> SymbolId {
        let word = self.b.word(name);
        let symbol = match kind {
            Kind::Local => self.b.declare_from_here(kind, word),
            _ => self.b.declare(kind, word),
        };
        self.b.symbol(symbol).spaces = spaces;
        symbol
    }

    /// Declares a member that the compiler, or Lombok, writes.
    pub fn implicit(&mut self, class: SymbolId, kind: Kind, name: &str, ty: ExprId) -> SymbolId {
        let word = self.b.made_up(name);
        let member = self.b.declare_member(class, kind, word);
        let symbol = self.b.symbol(member);
        symbol.ty = ty;
        symbol.spaces = match kind {
            Kind::Function => Spaces::METHOD,
            Kind::Field => Spaces::VALUE,
            _ => Spaces::TYPE,
        };
        member
    }

    pub fn children(&mut self, node: Node<'t>) {
        for child in node.children() {
            self.lower(child);
        }
    }

    pub fn field(&mut self, node: Node<'t>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::UNKNOWN, |child| self.lower(child))
    }

    /// The value of the first child. The others are lowered for their references.
    pub fn inner(&mut self, node: Node<'t>) -> ExprId {
        node.children().map(|child| self.lower(child)).reduce(|first, _| first).unwrap_or(ExprId::UNKNOWN)
    }
}
