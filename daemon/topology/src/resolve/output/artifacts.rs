//! Links from code to what is not code: environment variables, tables, scripts and API documents.
//!
//! Such names have no scopes and no imports. A declaration is surely meant only by code in the part of
//! the project that its file is for, which is its placement's `unit`.

use aracne_model::{ExprId, Flags, Kind, Name, SymbolId, route};

use super::Writer;
use crate::graph::{Key, Role};
use crate::resolve::lookup::keep_if_any;
use crate::view::Decl;

impl<'a> Writer<'a> {
    pub(super) fn link_artifact(&mut self, id: ExprId, kind: Kind, is_sure: bool) {
        let file = self.resolver.file;
        let from = self.own(self.node_of(id));
        let is_own_path =
            from.symbol().kind == Kind::Endpoint && Some(from.symbol().at) == self.expr(id).position();
        let (method, name) = match self.resolution.route(from.id).filter(|_| is_own_path) {
            Some(name) => route::parts(name),
            None => (route::ANY, file.facts.reference_text(id)),
        };
        let (name, is_sure) = match name.rsplit_once(route::UNKNOWN_PREFIX).filter(|_| is_own_path) {
            Some((_, known)) => (known, false),
            None => (name, is_sure),
        };
        let mut found = self.resolver.offered(Key::artifact(kind, name));
        found.retain(|&mut decl| {
            let declared = decl.file.facts.symbol_text(decl.id);
            let is_visible = !self.is_test_data(decl) || file.placement().is_test;
            decl.symbol().kind == kind
                && decl != from
                && is_visible
                && (kind != Kind::Endpoint || route::share_a_method(method, route::parts(declared).0))
        });
        // A document's own declarations come first: two may each have a schema called `Error`.
        if kind == Kind::Schema && found.iter().any(|decl| decl.file.id == file.id) {
            found.retain(|decl| decl.file.id == file.id);
        }
        let reach = |decl: &Decl<'_>| {
            let unit = &decl.file.placement().unit;
            let rest = file.path.strip_prefix(unit.as_str())?;
            (unit.is_empty() || rest.starts_with('/')).then_some(unit.len())
        };
        let nearest = found.iter().filter_map(reach).max();
        found.retain(|decl| reach(decl) == nearest);
        // The migration that makes a table stands for those that change it.
        keep_if_any(&mut found, |decl| !self.resolver.touch(decl).symbol().is(Flags::IMPLIED));
        let role = if is_sure && nearest.is_some() { Role::Mention } else { Role::PossibleMention };
        // Every package has a script called `build`, and another's tests have their own data.
        for decl in found {
            if nearest.is_some() || kind != Kind::ConfigKey && !self.is_test_data(decl) {
                self.link(id, role, decl);
            }
        }
    }

    /// Also records that the placement of its file was read.
    fn is_test_data(&self, decl: Decl<'a>) -> bool {
        self.resolver.touch(Decl::of_file(decl.file)).is_test()
    }

    /// Links an import to the setting that says where it leads.
    pub(super) fn link_setting(&mut self, import: ExprId) {
        let (file, project) = (self.resolver.file, &self.resolver.project);
        let specifier = file.facts.reference_text(import);
        let Some((path, key)) = file.dialect.language.setting_behind(specifier, &file.path, project) else {
            return;
        };
        let Some(config) = project.graph.file_at(&path) else { return };
        project.record(Key::slot(config.id, aracne_model::slot(0, Name::of(&key))));
        if let Some(id) = config.facts.members_named(SymbolId::FILE, Name::of(&key)).next() {
            self.link(import, Role::Mention, Decl { file: config, id });
        }
    }
}
