//! The walk over one file: its package clause, its imports, and the state that the other parts share.

use aracne_model::{ExprId, Flags, Kind, Span, SymbolId, TextId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{comments, constraints, generators, notes};
use crate::common::{Builder, Node};

pub(super) struct Lowering<'b, 's, 't> {
    pub b: &'b mut Builder<'s>,
    /// By the name of the receiver's type.
    pub extensions: FxHashMap<TextId, SymbolId>,
    /// What the file's top-level types are defined as, which tells a map literal from a struct's.
    pub definitions: FxHashMap<&'t [u8], Node<'t>>,
    /// The names before a dot that no block declares: those may be packages.
    pub qualifiers: FxHashSet<TextId>,
    /// Lowered last, when the qualifiers are known.
    pub imports: Vec<Node<'t>>,
}

pub(super) fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let mut lowering = Lowering::new(b, root);
    lowering.header(root);
    lowering.children(root);
    lowering.lower_imports();
    generators::note_names(b, root);
}

/// In the prelude, each `package` clause starts an inline module.
pub(super) fn lower_prelude(b: &mut Builder<'_>, root: Node<'_>) {
    let variable = b.made_up("__Scope");
    b.declare(Kind::TypeParameter, variable);
    let mut lowering = Lowering::new(b, root);
    for node in root.children() {
        if node.kind() == "package_clause"
            && let Some(name) = node.first_child()
        {
            lowering.b.leave();
            let name = lowering.b.word(name);
            let module = lowering.b.declare(Kind::Module, name);
            lowering.b.flag(module, Flags::OPEN | Flags::UNCHECKED);
            lowering.b.enter(module);
        } else {
            lowering.lower(node);
        }
    }
    for id in b.facts().symbol_ids() {
        let symbol = b.symbol(id);
        if symbol.kind.holds_methods() && symbol.parent == SymbolId::FILE {
            symbol.flags |= Flags::SEALED;
        }
    }
}

impl<'b, 's, 't> Lowering<'b, 's, 't> {
    fn new(b: &'b mut Builder<'s>, root: Node<'t>) -> Self {
        let specs = root.children().filter(|node| node.kind() == "type_declaration").flat_map(Node::children);
        let definitions = specs.filter_map(|spec| Some((spec.field("name")?.bytes(), spec.field("type")?)));
        Lowering {
            b,
            extensions: FxHashMap::default(),
            definitions: definitions.collect(),
            qualifiers: FxHashSet::default(),
            imports: Vec::new(),
        }
    }

    fn header(&mut self, root: Node<'t>) {
        let heading = root.all_children().take_while(|node| node.is_comment()).map(Node::text);
        let clause = root.child("package_clause");
        if let Some(constraint) = constraints::from_comments(heading) {
            self.b.note(notes::CONSTRAINT, &constraint);
            let is_program = clause.and_then(Node::first_child).is_some_and(|name| name.is("main"));
            if constraints::is_built_by_hand(&constraint, is_program) {
                self.b.flag(SymbolId::FILE, Flags::UNCHECKED);
            }
        }
        let Some(clause) = clause else { return };
        if let Some(name) = clause.first_child() {
            self.b.note(notes::PACKAGE, &name.text());
            self.b.note(&notes::package_named(&name.text()), "");
        }
        self.b.describe(SymbolId::FILE, &comments::of_file(clause));
    }

    fn lower_imports(&mut self) {
        let mut has_nameless = false;
        for spec in std::mem::take(&mut self.imports) {
            has_nameless |= self.import(spec) == Some(Naming::Unknown);
        }
        if has_nameless {
            let facts = self.b.facts();
            let mut unclaimed: Vec<String> =
                self.qualifiers.iter().map(|&id| facts.text(id).into()).collect();
            unclaimed.sort_unstable();
            unclaimed.iter().for_each(|name| self.b.note(notes::QUALIFIER, name));
        }
    }

    fn import(&mut self, spec: Node<'t>) -> Option<Naming> {
        let literal = spec.field("path").filter(|path| path.bytes().len() > 2)?;
        let specifier = self.b.word_at(Span { start: literal.start() + 1, end: literal.end() - 1 });
        let path = self.b.facts().text(specifier.text).to_owned();
        if path == "C" {
            self.b.note(notes::CONSTRAINT, "cgo");
        }
        let module = self.b.import(specifier);
        let mut naming = Naming::Known;
        let symbol = match spec.field("name") {
            Some(name) if name.kind() == "dot" => self.b.glob(module),
            Some(name) => {
                let word = self.b.word(name);
                self.qualifiers.remove(&word.text);
                self.b.declare(Kind::Import, word)
            }
            // Go demands that every import is used, so of the usual names, the one in use is right.
            None => {
                let mut usual = usual_names(&path).map(|name| self.b.made_up(name));
                let word = usual.find(|word| self.qualifiers.remove(&word.text)).unwrap_or_else(|| {
                    naming = Naming::Unknown;
                    self.b.note(notes::NAMELESS_IMPORT, &path);
                    self.b.made_up("_")
                });
                self.b.declare(Kind::Import, word)
            }
        };
        self.b.symbol(symbol).value = module;
        self.b.flag(symbol, Flags::FILE_PRIVATE);
        self.b.detail(symbol).span = spec.span();
        Some(naming)
    }

    pub fn children(&mut self, node: Node<'t>) -> ExprId {
        for child in node.children() {
            self.lower(child);
        }
        ExprId::UNKNOWN
    }

    pub fn field(&mut self, node: Node<'t>, name: &'static str) -> ExprId {
        node.field(name).map_or(ExprId::UNKNOWN, |child| self.lower(child))
    }

    /// The value of the first child; any others are what error recovery left there.
    pub fn inner(&mut self, node: Node<'t>) -> ExprId {
        let mut first = None;
        for child in node.children() {
            let value = self.lower(child);
            first.get_or_insert(value);
        }
        first.unwrap_or(ExprId::UNKNOWN)
    }
}

#[derive(PartialEq)]
enum Naming {
    Known,
    /// Only the package itself can tell.
    Unknown,
}

/// What a package with this import path is likely to call itself: `yaml` for `gopkg.in/yaml.v3`.
fn usual_names(path: &str) -> impl Iterator<Item = &str> {
    let mut segments = path.rsplit('/');
    let last = segments.next().unwrap_or(path);
    let is_version = last.strip_prefix('v').is_some_and(|rest| rest.parse::<u32>().is_ok());
    let stem = segments.next().filter(|_| is_version).unwrap_or(last);
    let bare = stem.strip_prefix("go-").or(stem.strip_prefix("go.")).unwrap_or(stem);
    [stem, last, bare.split(['.', '-']).next().unwrap_or(bare)].into_iter()
}
