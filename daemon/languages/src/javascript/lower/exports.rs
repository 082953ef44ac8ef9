//! What a file shows to others: `export`, `module.exports`, and the globals of a script.
//!
//! A module's members are private to the file until they are exported. The name `=` is the value that
//! replaces the whole module, and `default` is an ordinary member.

use aracne_model::{ExprId, Flags, Kind, Spaces, Span, SymbolId, TextId};
use rustc_hash::FxHashSet;

use super::holders::Holder;
use super::variables::Binding;
use super::{Extent, Home, Lowering, bare, is_function};
use crate::common::{Node, Word};
use crate::javascript::modules::{SCRIPT, global_key};

#[derive(Default)]
pub(super) struct Exports {
    /// It imports or exports, so its names are not global.
    pub is_module: bool,
    /// Declarations here are visible without `export`.
    pub is_ambient: bool,
    is_commonjs: bool,
    /// Names that a module exports after or before declaring them.
    mentioned: FxHashSet<(SymbolId, TextId)>,
}

impl Exports {
    pub fn new(is_ambient: bool) -> Exports {
        Exports { is_ambient, ..Exports::default() }
    }

    pub fn uses_commonjs(&mut self) {
        (self.is_module, self.is_commonjs) = (true, true);
    }
}

impl Lowering<'_, '_> {
    pub(super) fn export_statement(&mut self, node: Node<'_>) {
        let module = self.module_around();
        self.exports.is_module |= module == SymbolId::FILE;
        let extent = Extent::of(node);
        let source = node.field("source").map(|source| self.module_named(source));
        if let Some(declaration) = node.field("declaration") {
            self.export_declaration(module, declaration, node);
        } else if let Some(value) = node.field("value") {
            let name = self.b.made_up("default");
            self.export_value(Holder::instance(module), name, value, extent);
        } else if let Some(clause) = node.child("export_clause") {
            clause.children().for_each(|specifier| self.export_specifier(specifier, source, node.span()));
        } else if let Some(source) = source {
            match node.child("namespace_export").and_then(|all| all.all_children().last()) {
                Some(name) => {
                    let name = self.spelling(name);
                    self.export_as(name, source, node.span());
                }
                None => self.export_all(source, node.span()),
            }
        } else if let Some(value) = node.first_child().filter(|_| node.has("=") && module == SymbolId::FILE) {
            self.replace_exports(value, extent);
        } else if !node.has("namespace") {
            self.statements(node);
        }
    }

    fn module_around(&self) -> SymbolId {
        self.b.enclosing(|kind| kind == Kind::Module).unwrap_or(SymbolId::FILE)
    }

    /// The members of a module among the symbols from number `first` on.
    pub(super) fn members_since(&self, module: SymbolId, first: usize) -> Vec<SymbolId> {
        let facts = self.b.facts();
        let is_member = |&id: &SymbolId| facts.symbol(id).parent == module && !self.is(id, Flags::IN_BLOCK);
        (first.max(1) as u32..facts.symbols.len() as u32).map(SymbolId).filter(is_member).collect()
    }

    fn export_declaration(&mut self, module: SymbolId, declaration: Node<'_>, statement: Node<'_>) {
        let first = self.b.facts().symbols.len();
        self.declaration(declaration, Extent::of(statement));
        for id in self.members_since(module, first) {
            if !statement.has("default") {
                self.b.symbol(id).flags.remove(Flags::FILE_PRIVATE);
                continue;
            }
            let name = self.b.made_up("default");
            let local = Word { text: self.b.symbol(id).name, ..Word::ANONYMOUS };
            if !self.members.contains_key(&(Holder::instance(module), name.text)) {
                self.export_alias(name, local, statement.span());
            }
        }
    }

    fn export_specifier(&mut self, specifier: Node<'_>, source: Option<ExprId>, statement: Span) {
        let Some(name) = specifier.field("name") else { return };
        let name = self.spelling(name);
        let alias = specifier.field("alias").map_or(name, |alias| self.spelling(alias));
        match source {
            Some(source) => {
                let value = self.b.member(source, name, Spaces::all());
                self.export_as(alias, value, statement);
            }
            None => _ = self.export_alias(alias, name, statement),
        }
    }

    /// Exports what is called `local` here.
    pub(super) fn export_alias(&mut self, name: Word, local: Word, statement: Span) -> SymbolId {
        let value = self.b.name(local, Spaces::all());
        self.exports.mentioned.insert((self.module_around(), local.text));
        let id = self.export_as(name, value, statement);
        if let Some(local) = self.b.declared_around(local.text) {
            self.share_holder(id, local);
        }
        id
    }

    fn export_as(&mut self, name: Word, value: ExprId, statement: Span) -> SymbolId {
        let id = self.declare_import(Home::Member(Holder::instance(self.module_around())), name, statement);
        self.b.symbol(id).value = value;
        id
    }

    pub(super) fn export_all(&mut self, source: ExprId, statement: Span) {
        let glob = self.b.glob(source);
        self.b.flag(glob, Flags::EXPORT_ONLY);
        self.b.detail(glob).span = statement;
    }

    /// Exports an expression as `name`. A function or class keeps a name of its own, else it is `default`.
    fn export_value(&mut self, holder: Holder, name: Word, value: Node<'_>, extent: Extent<'_>) -> SymbolId {
        let inner = bare(value);
        let is_declaration = is_function(inner) || inner.kind() == "class";
        let default = self.b.made_up("default");
        let own = if is_declaration && inner.field("name").is_some() { self.name_of(inner) } else { default };
        if value.kind() == "identifier" || super::imports::is_required(value) || own == name {
            return self.define_member(holder, name, Some(value), extent);
        }
        let id = self.define(Binding::constant(Home::Member(holder), extent), own, None, Some(value));
        if own != default {
            self.b.symbol(id).flags.remove(Flags::EXPORT_ONLY);
            self.b.flag(id, Flags::FILE_PRIVATE | Flags::EXPORTED);
        }
        let target = self.b.refer(id);
        self.export_as(name, target, extent.span());
        id
    }

    /// `module.exports = value`, or `export = value`.
    pub(super) fn replace_exports(&mut self, mut value: Node<'_>, extent: Extent<'_>) -> ExprId {
        self.exports.uses_commonjs();
        if value.kind() == "assignment_expression"
            && value.field("left").is_some_and(|left| left.is("exports"))
        {
            value = value.field("right").unwrap_or(value);
        }
        let is_frozen = value.field("function").is_some_and(|callee| callee.is("Object.freeze"));
        let frozen = value.field("arguments").and_then(Node::first_child).filter(|_| is_frozen);
        let literal = frozen.unwrap_or(value);
        if bare(literal).kind() == "object" {
            self.mix_in(Holder::EXPORTS, literal);
            // `const app = (module.exports = {})` hands it on.
            if extent.first.kind() != "expression_statement" && !self.is_typed {
                self.b.flag(SymbolId::FILE, Flags::OPEN);
            }
            if let Some(doc) = self.doc_before(extent.first) {
                self.tagged_type(&doc, &["type"]);
            }
            return self.b.refer(SymbolId::FILE);
        }
        if self.is_exports(value) {
            return self.b.refer(SymbolId::FILE);
        }
        let name = self.b.made_up("=");
        let id = self.export_value(Holder::EXPORTS, name, value, extent);
        self.b.refer(id)
    }

    /// Tells the module rules which names this file gives to all others.
    pub(super) fn note_globals(&mut self, first: usize) {
        for id in self.members_since(SymbolId::FILE, first) {
            if self.kind(id) != Kind::Import {
                self.b.symbol(id).flags.remove(Flags::FILE_PRIVATE);
                let key = global_key(self.b.facts().symbol_text(id));
                self.b.note(&key, "");
            }
        }
    }

    pub(super) fn finish_exports(&mut self) {
        if !self.exports.is_module {
            self.b.note(SCRIPT, "");
            self.b.flag(SymbolId::FILE, Flags::OPEN);
            self.note_globals(0);
        }
        // An ES module that imports CommonJS gets `module.exports` as its default.
        let default = self.b.made_up("default");
        let may_be_commonjs = self.exports.is_commonjs || (self.exports.is_ambient && self.exports.is_module);
        if may_be_commonjs && !self.members.contains_key(&(Holder::EXPORTS, default.text)) {
            let whole = self.b.made_up("=");
            let value = match self.members.get(&(Holder::EXPORTS, whole.text)) {
                Some(&replacement) => self.b.refer(replacement),
                None => self.b.refer(SymbolId::FILE),
            };
            self.export_as(default, value, Span::default());
        }
        for id in self.b.facts().symbol_ids().skip(1) {
            if self.is_visible(id) {
                self.b.flag(id, Flags::EXPORTED);
            }
        }
    }

    /// Whether other files can reach it. Its parent is already judged.
    fn is_visible(&self, id: SymbolId) -> bool {
        let facts = self.b.facts();
        let symbol = facts.symbol(id);
        let parent = facts.symbol(symbol.parent);
        if !parent.is(Flags::EXPORTED) {
            return false;
        }
        if symbol.is(Flags::IN_BLOCK) {
            let is_literal = matches!(symbol.kind, Kind::Object | Kind::Interface);
            return is_literal && matches!(parent.kind, Kind::Variable | Kind::Field | Kind::Alias);
        }
        !symbol.is(Flags::FILE_PRIVATE | Flags::PRIVATE)
            || self.exports.mentioned.contains(&(symbol.parent, symbol.name))
    }
}
