//! Declaring symbols, and saying more about them.

use aracne_model::{Detail, ExprId, Flags, Kind, Spaces, Span, Symbol, SymbolId, TextId};

use super::{Builder, Word};
use crate::common::docs;

impl Builder<'_> {
    /// Declares a child of the current symbol, visible in all of the innermost scope. Parameters and type
    /// parameters join their parent's lists in this order. It is in all [`Spaces`] until told otherwise.
    pub fn declare(&mut self, kind: Kind, name: Word) -> SymbolId {
        self.declare_in_scope(self.scopes.current, kind, name, ExprId::ABSENT)
    }

    /// As [`Builder::declare`], but only expressions lowered from now on see it: `let x = x + 1`.
    pub fn declare_from_here(&mut self, kind: Kind, name: Word) -> SymbolId {
        self.declare_in_scope(self.scopes.current, kind, name, self.next_expr())
    }

    /// As [`Builder::declare`], but outside any blocks: JavaScript's `var`.
    pub fn declare_hoisted(&mut self, kind: Kind, name: Word) -> SymbolId {
        self.declare_in_scope(self.scopes.outside_blocks(), kind, name, ExprId::ABSENT)
    }

    fn declare_in_scope(&mut self, scope: u32, kind: Kind, name: Word, from: ExprId) -> SymbolId {
        let parent = self.current();
        let around = self.facts.symbol(parent).kind;
        let has_members = around.holds_methods() || matches!(around, Kind::Module | Kind::Variant);
        let is_member = has_members
            && !self.scopes.is_block(scope)
            && !kind.is_private_detail()
            && (kind != Kind::TypeParameter || around == Kind::Module);
        let id = self.add_symbol(parent, kind, name, is_member);
        // An extension bears its type's name without declaring it.
        if name.text != TextId::EMPTY && kind != Kind::Extension {
            self.scopes.bind(scope, name.text, id, from);
        }
        id
    }

    /// Declares a member of any symbol, which no scope sees: `self.x = …`, `Pan.prototype.fry = …`,
    /// a trait's associated type.
    pub fn declare_member(&mut self, parent: SymbolId, kind: Kind, name: Word) -> SymbolId {
        self.add_symbol(parent, kind, name, true)
    }

    /// A lambda, an object literal or a type with no name. [`Builder::refer`] gives its value.
    pub fn anonymous(&mut self, kind: Kind) -> SymbolId {
        self.add_symbol(self.current(), kind, Word::ANONYMOUS, false)
    }

    /// Brings the members of what `source` names into the module or function around this point.
    pub fn glob(&mut self, source: ExprId) -> SymbolId {
        let parent =
            self.enclosing(|kind| matches!(kind, Kind::Module | Kind::Function)).unwrap_or(SymbolId::FILE);
        let name = self.made_up("*");
        let id = self.add_symbol(parent, Kind::Glob, name, true);
        self.symbol(id).value = source;
        self.flag(parent, Flags::HAS_GLOBS);
        id
    }

    fn add_symbol(&mut self, parent: SymbolId, kind: Kind, name: Word, is_member: bool) -> SymbolId {
        let around = self.facts.symbol(parent);
        let mut flags = around.flags & Flags::TEST;
        flags.set(Flags::IN_BLOCK, !is_member);
        flags.set(Flags::METHOD, is_member && kind == Kind::Function && around.kind != Kind::Module);
        self.facts.symbols.push(Symbol {
            name: name.text,
            kind,
            spaces: Spaces::all(),
            flags,
            parent,
            at: name.at,
            key: 0,
            ty: ExprId::ABSENT,
            value: ExprId::ABSENT,
            detail: 0,
        });
        SymbolId(self.facts.symbols.len() as u32 - 1)
    }

    pub fn symbol(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.facts.symbols[id.index()]
    }

    pub fn detail(&mut self, id: SymbolId) -> &mut Detail {
        let symbol = &mut self.facts.symbols[id.index()];
        if symbol.detail == 0 {
            symbol.detail = self.facts.details.len() as u32;
            self.facts.details.push(Detail::default());
        }
        &mut self.facts.details[symbol.detail as usize]
    }

    pub fn flag(&mut self, id: SymbolId, flags: Flags) {
        self.symbol(id).flags |= flags;
    }

    /// Makes it a resource, whose ID is its parent's and its name. `body` is where its signature ends.
    pub fn node(&mut self, id: SymbolId, span: Span, body: Option<u32>) {
        self.flag(id, Flags::NODE);
        let local_id = self.local_id(id);
        let local_id = self.text(&local_id);
        let detail = self.detail(id);
        (detail.span, detail.body, detail.local_id) = (span, body.unwrap_or(0), local_id);
    }

    /// Its ID after the file's prefix: the one that was set, else its nearest named ancestor's and its name.
    pub fn local_id(&self, id: SymbolId) -> String {
        let (facts, symbol) = (&self.facts, self.facts.symbol(id));
        let set = facts.detail(id).local_id;
        if set != TextId::EMPTY || id == SymbolId::FILE {
            return facts.text(set).to_owned();
        }
        let mut text = self.local_id(symbol.parent);
        if !text.is_empty() && symbol.name != TextId::EMPTY {
            text.push_str(self.profile.separator);
        }
        text + facts.text(symbol.name)
    }

    /// Spells its ID, and so the start of its children's, some other way. Call it before declaring those.
    /// It also keeps apart the keys of symbols of one name, so give each `impl` block one.
    pub fn set_local_id(&mut self, id: SymbolId, local_id: &str) {
        self.detail(id).local_id = self.text(local_id);
    }

    /// Gives it a description from its doc comment's text, markers removed.
    pub fn describe(&mut self, id: SymbolId, doc: &str) {
        let line = docs::one_line(doc, self.facts.symbol(id).resource_kind().description_budget());
        if !line.is_empty() {
            self.detail(id).description = self.facts.texts.push(&line);
        }
    }

    pub fn add_base(&mut self, id: SymbolId, base: ExprId) {
        self.bases.push((id, base));
    }

    /// Adds one more value that it may have. Its `value` becomes `Either` of them all.
    pub fn assign(&mut self, id: SymbolId, value: ExprId) {
        self.assignments.push((id, value));
    }

    /// The innermost function or lambda returns this.
    pub fn returned(&mut self, value: ExprId) {
        let Some(function) = self.enclosing(Kind::is_callable) else { return };
        self.expect_with(value, |builder| builder.add(aracne_model::Expr::Result { function }));
        if !self.facts.symbol(function).ty.is_present() {
            self.assign(function, value);
        }
    }
}
