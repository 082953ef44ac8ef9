//! Finding what is not code: a route by its path, and a name that several files declare.

use aracne_model::{Flags, Kind, route};
use aracne_topology::{Decl, Graph, Resource};

use super::narrow;

/// The endpoints that `GET /users/:id` or `/users/{id}` means. Failing a whole path, the end of one will do.
pub fn endpoints<'g>(graph: &'g Graph, typed: &str) -> Vec<Resource<'g>> {
    let (method, path) = route::parts(typed);
    if !path.starts_with('/') {
        return Vec::new();
    }
    let (path, shape) = (route::shape(path), |it: Decl<'_>| route::shape(route::parts(it.name()).1));
    let fits = |it: &Decl<'g>| {
        route::share_a_method(method, route::parts(it.name()).0) && shape(*it).ends_with(&path)
    };
    let mut hits: Vec<Decl<'g>> = graph.endpoints().filter(fits).collect();
    narrow(&mut hits, |hit| shape(hit) == path);
    narrow(&mut hits, |hit| !hit.is_test());
    // The route names its operation in the document, but not the other way round.
    narrow(&mut hits, |hit| !hit.file.dialect.is_manifest);
    hits.into_iter().map(Resource::Decl).collect()
}

/// `.env` and `.env.example` declare one variable, and many migrations one table. Keeps the first of each.
pub fn drop_repeats(hits: &mut Vec<Resource<'_>>) {
    let in_document =
        |hit: &Resource<'_>| hit.decl().is_some_and(|it| it.file.dialect.is_manifest && !it.is_file());
    let mut declared: Vec<Decl<'_>> =
        hits.extract_if(.., |hit| in_document(hit)).filter_map(Resource::decl).collect();
    let identity = |it: &Decl<'_>| (it.kind(), it.name().to_lowercase(), it.file.placement().unit.clone());
    declared.sort_by_cached_key(|it| (identity(it), it.symbol().is(Flags::IMPLIED), *it));
    // Two documents may well mean different things by `Error`, and two settings files say different things.
    let may_repeat = |it: &Decl<'_>| matches!(it.symbol().kind, Kind::EnvVar | Kind::Table | Kind::Index);
    declared.dedup_by(|later, first| may_repeat(first) && identity(later) == identity(first));
    hits.extend(declared.into_iter().map(Resource::Decl));
}
