//! What an assignment adds members to: `exports`, `Pan.prototype`, a function, an object.

use aracne_model::{Expr, ExprId, Flags, Kind, NOWHERE, Spaces, SymbolId};

use super::imports::is_required;
use super::variables::Binding;
use super::{Extent, Home, Lowering, Receiver, bare, dotted};
use crate::common::{Node, Word};

/// One side of a symbol that has members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Holder {
    pub symbol: SymbolId,
    pub is_static: bool,
}

impl Holder {
    /// CommonJS's `exports`.
    pub const EXPORTS: Holder = Holder::instance(SymbolId::FILE);

    pub const fn instance(symbol: SymbolId) -> Holder {
        Holder { symbol, is_static: false }
    }

    pub const fn statics(symbol: SymbolId) -> Holder {
        Holder { symbol, is_static: true }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn declare_member(&mut self, holder: Holder, kind: Kind, name: Word) -> SymbolId {
        let id = self.b.declare_member(holder.symbol, kind, name);
        if self.kind(holder.symbol) == Kind::Module {
            self.b.flag(id, Flags::EXPORT_ONLY);
            if self.b.facts().text(name.text) == "default" {
                self.b.flag(id, Flags::NOT_GLOBBED);
            }
        } else if holder.is_static {
            self.b.flag(id, Flags::STATIC);
        }
        self.members.insert((holder, name.text), id);
        id
    }

    /// A member with its value. A module's member whose value is a name is another name for that.
    pub(super) fn define_member(
        &mut self,
        holder: Holder,
        name: Word,
        value: Option<Node<'_>>,
        extent: Extent<'_>,
    ) -> SymbolId {
        let is_exported = self.kind(holder.symbol) == Kind::Module;
        let is_name = value.is_some_and(|value| {
            matches!(value.kind(), "identifier" | "shorthand_property_identifier") && !self.is_exports(value)
        });
        if let Some(local) = value.filter(|_| is_name && is_exported) {
            let local = self.b.word(local);
            return self.export_alias(name, local, extent.span());
        }
        let is_import = is_exported && value.is_some_and(is_required);
        self.define(
            Binding { is_import, ..Binding::constant(Home::Member(holder), extent) },
            name,
            None,
            value,
        )
    }

    pub(super) fn is_exports(&mut self, node: Node<'_>) -> bool {
        node.is("module.exports")
            || (node.is("exports")
                && self
                    .named(node)
                    .is_none_or(|id| self.kind(id) == Kind::Parameter && self.context.makes_nodes))
    }

    /// What an expression is, if that has members of this file. With `create`, one that has none yet gets them.
    pub(super) fn holder(&mut self, node: Node<'_>, create: bool) -> Option<Holder> {
        let node = bare(node);
        if self.is_exports(node) {
            self.exports.uses_commonjs();
            return Some(Holder::EXPORTS);
        }
        let symbol = match (node.kind(), dotted(node)) {
            ("identifier", _) => self.named(node)?,
            ("this", _) => {
                let Receiver::Holder(holder) = self.context.receiver else { return None };
                return Some(holder);
            }
            (_, Some((class, property))) if property.is("prototype") => {
                return match self.holder(class, false) {
                    Some(holder) => holder.is_static.then_some(Holder::instance(holder.symbol)),
                    None => create.then(|| self.extension(class)).flatten(),
                };
            }
            (_, Some((object, property))) => {
                let (holder, name) = (self.holder(object, false)?, self.b.word(property));
                *self.members.get(&(holder, name.text))?
            }
            _ => return None,
        };
        self.holder_named_by(symbol).or_else(|| create.then(|| self.expando(symbol)).flatten())
    }

    fn holder_named_by(&self, symbol: SymbolId) -> Option<Holder> {
        match self.kind(symbol) {
            Kind::Function | Kind::Class => Some(Holder::statics(symbol)),
            Kind::Module | Kind::Object => Some(Holder::instance(symbol)),
            _ => self.holders.get(&symbol).copied(),
        }
    }

    pub(super) fn share_holder(&mut self, alias: SymbolId, original: SymbolId) {
        let holder = self.holder_named_by(original);
        self.holders.extend(holder.map(|holder| (alias, holder)));
    }

    /// The prototype of a class that is declared elsewhere.
    fn extension(&mut self, class: Node<'_>) -> Option<Holder> {
        if class.kind() != "identifier" {
            return None;
        }
        let name = self.b.word(class).unplaced();
        let id = self.b.declare_member(SymbolId::FILE, Kind::Extension, name);
        self.b.symbol(id).ty = self.b.name(name, Spaces::VALUE);
        Some(Holder::instance(id))
    }

    /// An object that stands for a variable's value and whatever is then added to it.
    fn expando(&mut self, variable: SymbolId) -> Option<Holder> {
        let symbol = self.b.facts().symbol(variable);
        let value = symbol.value;
        if !matches!(symbol.kind, Kind::Variable | Kind::Local) || symbol.ty.is_present() || self.is_typed {
            return None;
        }
        let object = self.inside(variable, |this| this.b.anonymous(Kind::Object));
        self.b.flag(object, Flags::OPEN);
        if value.is_present() {
            self.b.add_base(object, value);
        }
        self.b.symbol(variable).value = self.b.refer(object);
        self.holders.insert(variable, Holder::instance(object));
        Some(Holder::instance(object))
    }

    /// Notes that a variable's first value is a holder, so that assignments through it declare members.
    pub(super) fn remember_holder(&mut self, variable: SymbolId, initial: Node<'_>, value: ExprId) {
        let holder = match self.b.facts().expr(value) {
            Expr::Bound { symbol, at: NOWHERE } => self.holder_named_by(symbol),
            Expr::Instance { .. } | Expr::This { .. } => self.holder(initial, false),
            _ => None,
        };
        self.holders.extend(holder.map(|holder| (variable, holder)));
    }
}
