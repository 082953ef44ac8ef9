//! Import statements. A specifier is the module's name as written, leading dots included.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowerer::Lowerer;
use super::modules::{IMPORTS_FROM, LOADS};
use crate::common::Node;

impl<'s> Lowerer<'_, 's> {
    /// `import a.b` binds `a`; `import a.b as c` binds `a.b`.
    pub fn import(&mut self, statement: Node<'_>) {
        for item in statement.fields("name") {
            let path = item.field("name").unwrap_or(item);
            let Some(name) = item.field("alias").or(path.first_child()) else { continue };
            let binds_package = item == path && path.has(".");
            let bound = self.text(if binds_package { name } else { path });
            self.bind_import(statement, name, (bound, bound), |this| {
                let module = this.module(path);
                let package = this.b.word(name).unplaced();
                if binds_package { this.b.import(package) } else { module }
            });
        }
    }

    pub fn import_from(&mut self, statement: Node<'_>) {
        let Some(path) = statement.field("module_name") else { return };
        if let Some(sibling) = self.text(path).strip_prefix('.').and_then(|rest| rest.split('.').next())
            && !sibling.is_empty()
        {
            self.b.note(LOADS, sibling);
        }
        if statement.has("wildcard_import") {
            let glob = self.b.glob(ExprId::ABSENT);
            return self.lower_import(glob, statement, |this| this.module(path));
        }
        let mut module = None;
        for item in statement.fields("name") {
            let Some(original) = item.field("name").unwrap_or(item).first_child() else { continue };
            let name = item.field("alias").unwrap_or(original);
            self.bind_import(statement, name, (self.text(path), self.text(original)), |this| {
                let module = *module.get_or_insert_with(|| this.module(path));
                let word = this.b.word(original);
                this.b.member(module, word, Spaces::all())
            });
        }
    }

    fn module(&mut self, path: Node<'_>) -> ExprId {
        let top = self.text(path).split('.').next().unwrap_or_default();
        if !self.b.facts().all_notes().any(|note| note == (IMPORTS_FROM, top)) {
            self.b.note(IMPORTS_FROM, top);
            if matches!(top, "setuptools" | "distutils") {
                self.b.note(super::manifest::SOURCE_ROOT, "");
            }
        }
        let word = self.b.word(path);
        self.b.import(word)
    }

    fn bind_import(
        &mut self,
        statement: Node<'_>,
        name: Node<'_>,
        origin: (&'s str, &'s str),
        value: impl FnOnce(&mut Self) -> ExprId,
    ) {
        let text = self.text(name);
        let id = self.declare(Kind::Import, name);
        if !self.is_fallback || !self.imported.contains_key(text) {
            self.imported.insert(text, origin);
        }
        self.lower_import(id, statement, value);
    }

    fn lower_import(&mut self, id: SymbolId, statement: Node<'_>, value: impl FnOnce(&mut Self) -> ExprId) {
        if self.is_fallback {
            self.b.flag(id, Flags::UNCHECKED);
        }
        self.b.detail(id).span = statement.span();
        self.b.enter(id);
        self.b.symbol(id).value = value(self);
        self.b.leave();
    }
}
