//! Writes down what one file refers to, how its types relate to others, and what is wrong in it.

mod artifacts;
mod checks;
mod corrections;
mod links;
mod obligations;
mod preprocessed;
mod relations;
mod routes;
mod structural;

use aracne_model::{Expr, ExprId, Kind, Name, SymbolId};

use super::Resolver;
use super::types::Ty;
use crate::graph::{Key, Resolution};
use crate::view::{Decl, artifact_id, id_tokens, plain_id};

struct Writer<'a> {
    resolver: Resolver<'a>,
    resolution: Resolution,
    /// For each expression, how it is used.
    uses: Vec<Use>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Plain,
    /// It is the name that a call is made through.
    Called,
    /// It is part of the path of this import or glob.
    ImportedBy(SymbolId),
}

pub(super) fn write(resolver: Resolver<'_>) -> Resolution {
    let uses = vec![Use::Plain; resolver.file.facts.exprs.len()];
    let mut writer = Writer { resolver, resolution: Resolution::default(), uses };
    writer.write_imports();
    writer.write_routes();
    writer.write_references();
    writer.correct();
    writer.write_relations();
    writer.write_ids();
    writer.write_borrowed_descriptions();
    writer.finish()
}

pub(super) fn write_ids_only(resolver: Resolver<'_>) -> Resolution {
    let file = resolver.file;
    let ids = file.facts.nodes().map(|id| (Name::of(&plain_id(Decl { file, id }, None)), id)).collect();
    Writer { resolver, resolution: Resolution { ids, ..Resolution::default() }, uses: Vec::new() }.finish()
}

impl<'a> Writer<'a> {
    fn own(&self, id: SymbolId) -> Decl<'a> {
        Decl { file: self.resolver.file, id }
    }

    fn expr(&self, id: ExprId) -> Expr {
        self.resolver.file.facts.expr(id)
    }

    fn meaning(&mut self, id: ExprId) -> Ty<'a> {
        self.resolver.meaning(self.resolver.file, id)
    }

    fn write_ids(&mut self) {
        for id in self.resolver.file.facts.nodes() {
            let (node, parent) = (self.own(id), self.own(self.own(id).symbol().parent));
            let extended =
                (parent.symbol().kind == Kind::Extension).then(|| self.extended_node(parent)).flatten();
            // The file still has its last resolution, and so an endpoint its last path.
            let route = self.resolution.route(id).map(|name| artifact_id(node.file, name));
            self.resolution.ids.push((Name::of(&route.unwrap_or_else(|| plain_id(node, extended))), id));
        }
    }

    fn finish(self) -> Resolution {
        let Writer { resolver: Resolver { file, project, .. }, mut resolution, .. } = self;
        let mut keys = Vec::new();
        keys.extend(resolution.ids.iter().map(|&(id, _)| Key::id(id)));
        keys.extend(
            resolution
                .relations
                .iter()
                .flat_map(|relation| [relation.subject, relation.object])
                .map(Key::related),
        );
        keys.extend(
            resolution
                .open_calls
                .iter()
                .map(|call| Key::open_call(Name::of(file.facts.reference_text(call.expr)))),
        );
        for outside in &resolution.outside {
            keys.push(Key::outside(&outside.id));
            keys.extend(id_tokens(&outside.id).next_back().filter(|_| !outside.is_package).map(Key::tail));
        }
        keys.extend((!resolution.problems.is_empty()).then(Key::problems));
        for key in keys {
            project.record(key);
        }
        resolution.keys = project.into_keys();
        tidy(&mut resolution.links);
        tidy(&mut resolution.outside_links);
        tidy(&mut resolution.open_calls);
        tidy(&mut resolution.relations);
        tidy(&mut resolution.ids);
        resolution
    }
}

fn tidy<T: Ord>(items: &mut Vec<T>) {
    items.sort_unstable();
    items.dedup();
    items.shrink_to_fit();
}
