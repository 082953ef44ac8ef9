//! What a bare identifier means, once no block has claimed it.

use aracne_model::{Flags, Imported, Kind, Name, SymbolId, Traits};

use super::declarations::Wanted;
use crate::graph::Key;
use crate::resolve::Resolver;
use crate::resolve::memo::Question;
use crate::resolve::prelude::PRELUDE;
use crate::resolve::types::{External, Form, Ty};
use crate::update::offers::is_piece;
use crate::view::Decl;

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn lookup_name(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        if self.has(Traits::LINKAGE) {
            return self.lookup_linked(scope, wanted);
        }
        if self.has(Traits::OPEN_CLASSES) {
            return self.lookup_in_open_classes(scope, wanted);
        }
        let mut is_certain = true;
        let has_extension_functions = scope.file.profile().has(Traits::EXTENSION_FUNCTIONS);
        for id in scope.file.facts.ancestry(scope.id).take_while(|&id| id != SymbolId::FILE) {
            let around = self.touch(scope.at(id));
            let found = match around.symbol().kind {
                Kind::Module => self.in_module_scope(around, wanted),
                _ if has_extension_functions => self.in_receivers(around, scope, wanted),
                Kind::Class | Kind::Interface if self.has(Traits::IMPLICIT_THIS) => {
                    self.implicit_member(around, wanted)
                }
                Kind::Extension if self.extensions_overload() => self.implicit_member(around, wanted),
                _ if around.symbol().is(Flags::HAS_GLOBS) => self.in_globs(around, wanted, true),
                _ => continue,
            };
            if found.is_known() {
                return found;
            }
            is_certain &= found.is_absent();
            // A prelude's inline modules use its top-level names without importing them.
            if around.symbol().is(Flags::SEALED) && scope.file.id != PRELUDE {
                return self.global(wanted, is_certain);
            }
        }
        let found = match self.rebinding(scope, wanted) {
            Some(earlier) => earlier,
            None => self.remember(Question::FileName(scope.file.id, wanted.name, wanted.spaces), |this| {
                this.in_file_scope(wanted)
            }),
        };
        match found {
            Ty::External(&external) if external.form == Form::Undeclared && !is_certain => {
                self.external(External { form: Form::Item, ..external })
            }
            _ => found,
        }
    }

    /// In `class Pan(Pan)` or `fry = wrap(fry)`, the name on the right is an earlier one.
    fn rebinding(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        let is_own_name =
            scope.file.facts.symbol_name(scope.id) == wanted.name && !scope.symbol().kind.is_callable();
        if !is_own_name || scope.symbol().parent != SymbolId::FILE || !self.has(Traits::LAST_DECLARATION_WINS)
        {
            return None;
        }
        let mut earlier = self.declared(Decl::of_file(scope.file), wanted);
        earlier.retain(|decl| decl.id < scope.id);
        (!earlier.is_empty()).then(|| self.refer(earlier, &[], wanted))
    }

    pub(super) fn implicit_member(&mut self, class: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let this = self.this(class);
        match self.member(this, wanted) {
            found @ Ty::Named(_) => found,
            Ty::Missing | Ty::Null => Ty::Missing,
            _ => Ty::Unknown,
        }
    }

    fn in_module_scope(&mut self, module: Decl<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let mut own = self.declared(module, wanted);
        own.retain(|decl| !decl.symbol().is(Flags::EXPORT_ONLY));
        let found = self.refer(own, &[], wanted);
        if !found.is_absent() {
            return found;
        }
        let is_shared = is_piece(module.symbol()) && module.file.id != PRELUDE;
        match is_shared.then(|| self.in_package(Key::module(self.profile, module.name()), wanted)) {
            Some(found) if found.is_known() => found,
            _ => self.in_globs(module, wanted, true),
        }
    }

    fn in_file_scope(&mut self, wanted: Wanted<'a>) -> Ty<'a> {
        let root = self.touch(Decl::of_file(wanted.from));
        let mut own = self.declared(root, wanted);
        own.retain(|decl| !decl.symbol().is(Flags::EXPORT_ONLY));
        let has_broken_import = own.iter().any(|decl| decl.symbol().kind == Kind::Import);
        let found = self.refer(own, &[], wanted);
        if !found.is_absent() {
            return found;
        }
        let mut is_certain = true;
        if self.has(Traits::PACKAGES) && root.file.id != PRELUDE {
            match self.in_package(Key::module(self.profile, &root.file.placement().module), wanted) {
                found if found.is_known() => return found,
                found => is_certain &= found.is_absent(),
            }
        }
        let found = self.in_globs(root, wanted, true);
        let is_standard = found.first_hit().is_some_and(|hit| self.is_prelude(hit.decl));
        if found.is_known() && !is_standard {
            return found;
        }
        for &source in self.implied_imports(root.file) {
            let implied = self.member(source, wanted);
            if implied.first_hit().is_some_and(|hit| !(is_standard && self.is_prelude(hit.decl))) {
                return implied;
            }
        }
        if is_standard {
            return found;
        }
        match self.global(wanted, is_certain && found.is_absent()) {
            // The import itself is reported.
            Ty::External(External { dependency: None, .. }) if has_broken_import => Ty::Unknown,
            global => global,
        }
    }

    /// The language's own rule, then the prelude. What nothing declares is outside the project.
    fn global(&mut self, wanted: Wanted<'a>, is_certain: bool) -> Ty<'a> {
        let file = self.touch(Decl::of_file(wanted.from)).file;
        let rule = (file.id != PRELUDE)
            .then(|| file.dialect.language.global(wanted.text, file.site(), &self.project));
        let found = match rule.flatten() {
            Some(Imported::MemberOf(path)) => {
                let module = self.module(&path);
                self.member(module, wanted)
            }
            Some(imported) => self.imported(imported),
            None => Ty::Missing,
        };
        if found.is_known() {
            return found;
        }
        match self.in_prelude(SymbolId::FILE, wanted) {
            builtin if builtin.is_known() => builtin,
            _ if !found.is_absent() => Ty::Unknown,
            _ => {
                let form = if is_certain { Form::Undeclared } else { Form::Item };
                self.external(External { form, name: wanted.text, is_plain: true, ..External::OPAQUE })
            }
        }
    }

    pub(in crate::resolve) fn in_prelude(&mut self, module: SymbolId, wanted: Wanted<'a>) -> Ty<'a> {
        let found = self.declared(Decl { file: &self.prelude.file, id: module }, wanted);
        self.refer(found, &[], wanted)
    }

    /// An instance of a prelude type that the profile names.
    pub(in crate::resolve) fn builtin_instance(
        &self,
        name: Option<Name>,
        arguments: &[Ty<'a>],
    ) -> Option<Ty<'a>> {
        let file = &self.prelude.file;
        let mut all = file.facts.members_named(SymbolId::FILE, name?).map(|id| Decl { file, id });
        let class =
            all.find(|decl| matches!(decl.symbol().kind, Kind::Class | Kind::Interface | Kind::Alias))?;
        Some(Ty::Instance(class, self.list(arguments)))
    }
}
