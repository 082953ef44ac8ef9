//! `import` and `require`.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::{Extent, Home, Lowering, bare, dotted, is_constant_string};
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub(super) fn declare_import(&mut self, home: Home, name: Word, statement: Span) -> SymbolId {
        let id = self.declare(home, Kind::Import, name, Spaces::all());
        self.b.detail(id).span = statement;
        if !matches!(home, Home::Member(_)) {
            self.b.flag(id, Flags::FILE_PRIVATE);
        }
        id
    }

    pub(super) fn module_named(&mut self, specifier: Node<'_>) -> ExprId {
        if self.context.is_guarded {
            self.b.unchecked(specifier.span());
        }
        let specifier = self.spelling(specifier);
        self.b.import(specifier)
    }

    /// Whether a name stands for a whole module.
    pub(super) fn is_module_alias(&self, id: SymbolId) -> bool {
        let symbol = self.b.facts().symbol(id);
        symbol.kind == Kind::Import && matches!(self.b.facts().expr(symbol.value), Expr::Import { .. })
    }

    pub(super) fn import_statement(&mut self, node: Node<'_>) {
        self.exports.is_module = true;
        let clause = node.child("import_clause").or_else(|| node.child("import_require_clause"));
        let Some(source) = node.field("source").or_else(|| clause?.field("source")) else { return };
        let module = self.module_named(source);
        for part in clause.into_iter().flat_map(Node::children) {
            match part.kind() {
                "identifier" if node.has("import_require_clause") => self.import_as(part, module, node),
                "identifier" => {
                    let default = self.b.implied_member(module, "default");
                    self.import_as(part, default, node);
                }
                "namespace_import" => part.children().for_each(|name| self.import_as(name, module, node)),
                "named_imports" => {
                    for specifier in part.children() {
                        let Some(name) = specifier.field("name") else { continue };
                        let word = self.spelling(name);
                        let value = self.b.member(module, word, Spaces::all());
                        self.import_as(specifier.field("alias").unwrap_or(name), value, node);
                    }
                }
                _ => {}
            }
        }
    }

    fn import_as(&mut self, name: Node<'_>, value: ExprId, statement: Node<'_>) {
        let name = self.b.word(name);
        let id = self.declare_import(Home::Block, name, statement.span());
        self.b.symbol(id).value = value;
    }

    /// `import Short = Long.Name`.
    pub(super) fn import_alias(&mut self, node: Node<'_>, extent: Extent<'_>) {
        if let (Some(name), Some(target)) = (node.first_child(), node.children().nth(1)) {
            let value = self.qualified(target, Spaces::all());
            self.import_as(name, value, extent.first);
        }
    }
}

/// The specifier of `require("…")`.
pub(super) fn required(call: Node<'_>) -> Option<Node<'_>> {
    if call.kind() != "call_expression" || !call.field("function")?.is("require") {
        return None;
    }
    call.field("arguments")?.first_child().filter(|&specifier| is_constant_string(specifier))
}

/// Whether it is `require("…")`, or a member of that.
pub(super) fn is_required(node: Node<'_>) -> bool {
    let objects = std::iter::successors(Some(node), |&node| dotted(node).map(|(object, _)| bare(object)));
    objects.last().and_then(required).is_some()
}
