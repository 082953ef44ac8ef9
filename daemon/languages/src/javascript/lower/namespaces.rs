//! `namespace`, `declare module` and `declare global`.

use aracne_model::{Flags, Kind, Spaces};

use super::{Extent, Home, Lowering, NAMESPACE};
use crate::common::{Node, Word};

impl Lowering<'_, '_> {
    pub(super) fn ambient(&mut self, node: Node<'_>, extent: Extent<'_>) {
        let Some(inner) = node.first_child() else { return };
        let was_ambient = self.exports.is_ambient;
        if node.has("global") {
            self.exports.is_ambient = true;
            let first = self.b.facts().symbols.len();
            self.statements(inner);
            self.note_globals(first);
        } else {
            self.exports.is_ambient |= matches!(inner.kind(), "module" | "internal_module");
            self.declaration(inner, extent);
        }
        self.exports.is_ambient = was_ambient;
    }

    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let (Some(name), Some(body)) = (node.field("name"), node.field("body")) else { return };
        if name.kind() == "string" {
            return self.module_declaration(name, body);
        }
        let parts = std::iter::once(name).chain(name.descendants());
        let names: Vec<Word> = parts
            .filter(|part| matches!(part.kind(), "identifier" | "property_identifier"))
            .map(|part| self.b.word(part))
            .collect();
        self.nested_namespaces(&names, body, false);
    }

    fn nested_namespaces(&mut self, names: &[Word], body: Node<'_>, is_inner: bool) {
        let [name, rest @ ..] = names else { return self.statements(body) };
        let reopened = self.b.declared_here(name.text).filter(|&id| self.kind(id) == Kind::Module);
        let id = reopened
            .unwrap_or_else(|| self.declare(Home::Block, Kind::Module, *name, NAMESPACE | Spaces::VALUE));
        if is_inner {
            self.b.symbol(id).flags.remove(Flags::FILE_PRIVATE);
        }
        self.inside(id, |this| this.nested_namespaces(rest, body, true));
    }

    /// In a module this adds to another module's interfaces; in a script it describes a package.
    fn module_declaration(&mut self, specifier: Node<'_>, body: Node<'_>) {
        let name = self.spelling(specifier);
        let was_module = self.exports.is_module;
        let augmented = was_module.then(|| self.b.import(name));
        let id = self.declare(Home::Block, Kind::Module, name.unplaced(), Spaces::METHOD);
        self.inside(id, |this| {
            for statement in body.children() {
                let declaration = statement.field("declaration").unwrap_or(statement);
                if declaration.kind() == "interface_declaration" && augmented.is_some() {
                    this.interface(declaration, Extent::of(statement), augmented);
                } else {
                    this.statement(statement);
                }
            }
        });
        self.exports.is_module = was_module;
    }
}
