//! Gives each HTTP route its whole path, by following its router out through the mounts that hold it.
//!
//! A router is the declaration that a name leads to: a variable, a parameter, or a function that makes one.

use aracne_model::{Expr, ExprId, Flags, Kind, Name, SymbolId, route, slot};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::graph::{File, FileId, Key, Link, Role};
use crate::resolve::lookup::Wanted;
use crate::resolve::types::Ty;
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

/// Ends a cycle of mounts, or of names for each other.
const MAX_STEPS: usize = 8;

/// Each mount, with a router that it mounts.
type Mounted<'a> = Vec<(Decl<'a>, Decl<'a>)>;

#[derive(Default)]
struct Mounts<'a> {
    by_file: FxHashMap<FileId, Mounted<'a>>,
    /// Those of all the project's files, once a router has needed them.
    everywhere: Option<Mounted<'a>>,
}

impl Writer<'_> {
    pub(super) fn write_routes(&mut self) {
        let (file, mut mounts) = (self.resolver.file, Mounts::default());
        for id in file.facts.symbol_ids().filter(|&id| file.facts.symbol(id).kind == Kind::Endpoint) {
            let (endpoint, (method, path)) = (self.own(id), route::parts(file.facts.symbol_text(id)));
            let prefix = mounts.prefix(&mut self.resolver, endpoint, endpoint.is_test(), &mut Vec::new());
            let path = route::join(&prefix, path);
            self.resolution.routes.push((id, format!("{method} /{}", path.trim_start_matches('/'))));
            self.link_to_container(endpoint);
        }
    }

    /// A route inside its handler uses that. Any other is used by the function that registers it.
    fn link_to_container(&mut self, endpoint: Decl<'_>) {
        let (expr, around) = (endpoint.symbol().value, endpoint.container().filter(|it| !it.is_file()));
        let Some(around) = around else { return };
        let (from, to) =
            if endpoint.symbol().is(Flags::DECORATED) { (endpoint, around) } else { (around, endpoint) };
        self.resolution.links.push(Link {
            from: from.id,
            expr,
            role: Role::Mention,
            target: to.symbol_ref(),
        });
    }
}

impl<'a> Mounts<'a> {
    /// The prefix of the router that an endpoint or a mount is on.
    fn prefix(
        &mut self,
        resolver: &mut Resolver<'a>,
        on: Decl<'a>,
        is_test: bool,
        seen: &mut Vec<Decl<'a>>,
    ) -> String {
        let router = resolver.routers(on.file, on.detail().expected, false).pop();
        let Some(router) = router.filter(|it| !seen.contains(it) && seen.len() < MAX_STEPS) else {
            return String::new();
        };
        seen.push(router);
        let text = |mount: &Decl<'a>| mount.file.facts.text(mount.detail().local_id);
        let (own, mut outer): (Vec<_>, Vec<_>) = self
            .holding(resolver, router, is_test)
            .into_iter()
            .partition(|it| it.symbol().is(route::OWN_PREFIX));
        if own.iter().any(|mount| text(mount) != text(&own[0])) {
            return route::UNKNOWN_PREFIX.to_owned();
        }
        if let Some(group) = own.first().filter(|mount| mount.detail().expected.is_present()) {
            return route::join(&self.prefix(resolver, *group, is_test, seen), text(group));
        }
        let own = own.first().map_or("", text);
        outer.sort_by_key(|mount| mount.symbol().is(route::LAST_RESORT));
        let Some(&mount) = outer.first() else { return own.to_owned() };
        let above = route::join(&self.prefix(resolver, mount, is_test, seen), text(&mount));
        route::join(&above, if mount.symbol().is(route::REPLACES) { "" } else { own })
    }

    /// The mounts of a router: those in its own file first, and then by path.
    fn holding(&mut self, resolver: &mut Resolver<'a>, router: Decl<'a>, is_test: bool) -> Vec<Decl<'a>> {
        let of_router = |all: &Mounted<'a>| -> Vec<Decl<'a>> {
            let counts = |mount: Decl<'a>| is_test || !mount.symbol().is(Flags::TEST);
            all.iter().filter(|&&(mount, it)| is_same(it, router) && counts(mount)).map(|it| it.0).collect()
        };
        let mut found =
            of_router(self.by_file.entry(router.file.id).or_insert_with(|| resolver.mounted(router.file)));
        // Tests mount routers in every way there is, and there may be thousands of them.
        if !is_test {
            found.extend(of_router(self.everywhere.get_or_insert_with(|| {
                let mut files = resolver.offered(Key::mounts(resolver.profile));
                files.retain(|file| !resolver.touch(*file).is_test());
                files.into_iter().flat_map(|file| resolver.mounted(file.file)).collect()
            })));
        }
        found
    }
}

/// Several assignments to a module's variable are one router.
fn is_same(one: Decl<'_>, other: Decl<'_>) -> bool {
    let slot = |it: Decl<'_>| (!it.symbol().is(Flags::IN_BLOCK)).then(|| it.file.facts.slot_of(it.id));
    one.file.id == other.file.id && (one.id == other.id || slot(one).is_some() && slot(one) == slot(other))
}

impl<'a> Resolver<'a> {
    fn mounted(&mut self, file: &'a File) -> Mounted<'a> {
        let (facts, slot) = (&*file.facts, slot(0, Name::of(route::MOUNT)));
        if self.is_foreign(file) {
            self.project.record(Key::slot(file.id, slot));
        }
        let mut found = Vec::new();
        for mount in facts.in_slot(slot).map(|id| Decl { file, id }) {
            let routers = match facts.expr(mount.symbol().value) {
                Expr::Element { tuple: function, index } => {
                    self.parameter(file, function, index).into_iter().collect()
                }
                _ => self.routers(file, mount.symbol().value, !mount.symbol().is(route::OWN_PREFIX)),
            };
            found.extend(routers.into_iter().map(|router| (mount, router)));
        }
        found
    }

    fn parameter(&mut self, file: &'a File, function: ExprId, index: u32) -> Option<Decl<'a>> {
        let function = self.meaning(file, function).first_hit()?.decl;
        let parameters = function.file.facts.list(self.touch(function).detail().parameters);
        parameters
            .map(|id: SymbolId| function.at(id))
            .filter(|it| !it.symbol().is(Flags::RECEIVER))
            .nth(index as usize)
    }

    /// The declaration that a name leads to, and each that this in turn is only another name for.
    fn routers(&mut self, mut file: &'a File, mut name: ExprId, follows_calls: bool) -> Few<Decl<'a>> {
        let mut found = Few::new();
        while found.len() < MAX_STEPS {
            let meaning = match self.meaning(file, name) {
                module @ Ty::Module(_) => self.member(module, Wanted::special(file, Name::MODULE_VALUE)),
                meaning => meaning,
            };
            let Some(decl) = meaning.first_hit().map(|hit| self.touch(hit.decl)) else { break };
            if self.project.graph.file(decl.file.id).is_none() || decl.symbol().kind.holds_methods() {
                break;
            }
            found.push(decl);
            let symbol = decl.symbol();
            (file, name) = match decl.file.facts.expr(symbol.value) {
                _ if symbol.ty.is_present() && !symbol.is(Flags::CONSTANT) => break,
                Expr::Name { .. } | Expr::Bound { .. } | Expr::Member { .. } => (decl.file, symbol.value),
                Expr::Call { callee, .. } if follows_calls => (decl.file, callee),
                _ => break,
            };
        }
        found
    }
}
