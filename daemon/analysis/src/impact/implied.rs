//! The users that no reference in the source shows.

use aracne_model::{Flags, Kind, ResourceKind};
use aracne_query::nodes;
use aracne_topology::{Decl, File, Graph, Resource};

use super::walk::Step;
use crate::usage::is_callable;
use crate::{conventions, package_of};

/// Each with whether its use is only possible.
pub(super) fn implied_users<'g>(graph: &'g Graph, step: &Step<'g>, is_wide: bool) -> Vec<(Decl<'g>, bool)> {
    let (node, is_loading) = (step.node, step.node.is_file() && step.runs);
    let mut users = Vec::new();
    if node.kind() == ResourceKind::Method {
        // Whoever has an instance may run it. A subclass in another file inherits a test.
        let is_implied = match is_wide {
            true => node.is_test() || conventions::may_be_called_from_outside(graph, node),
            false => conventions::is_hook(node),
        };
        let is_named_by_calls =
            node.symbol().is(Flags::CONSTRUCTOR) && graph.references(node).next().is_some();
        users.extend(graph.owner(node).filter(|_| is_implied && !is_named_by_calls).map(|ty| (ty, true)));
    } else if node.kind() == ResourceKind::Table && node.symbol().is(Flags::IMPLIED) && step.depth == 0 {
        // Code refers to the migration that makes a table, and not to those that change it.
        let named = node.links().iter().filter_map(|link| graph.decl(link.target));
        users.extend(
            named.filter(|it| it.name().eq_ignore_ascii_case(node.name())).map(|table| (table, false)),
        );
    } else if conventions::is_entry_point(node) && node.name() != "main" {
        users.push((Decl::of_file(node.file), false));
    }
    if is_loading && conventions::loads_whole_packages(node.file) {
        users.extend(loaded_with(graph, node.file).into_iter().map(|file| (Decl::of_file(file), false)));
    }
    if conventions::configures_tests(node.file) && (is_loading || node.symbol().is(Flags::DECORATED)) {
        users.extend(fixture_users(graph, node).into_iter().map(|test| (test, true)));
    }
    users
}

/// The variables in which a function may keep another that it names without calling it.
pub(super) fn stores_of<'g>(graph: &'g Graph, function: Decl<'g>) -> impl Iterator<Item = Decl<'g>> {
    let links = function.links().iter().filter(move |_| is_callable(function) && !function.is_test());
    links.filter_map(|link| graph.decl(link.target)).filter(|it| {
        it.symbol().kind == Kind::Variable && it.symbol().is(Flags::NODE) && !it.symbol().is(Flags::CONSTANT)
    })
}

/// The files that cannot load unless this one does. The tests of a folder are one program.
fn loaded_with<'g>(graph: &'g Graph, file: &'g File) -> Vec<&'g File> {
    if file.placement().is_test {
        return tests(graph, |path| package_of(path) == package_of(&file.path));
    }
    let Some(package) = file.placement().package.as_deref() else { return Vec::new() };
    let importers = graph.users(Resource::Package(package)).filter_map(|edge| edge.other.decl());
    importers.filter(|it| it.is_file()).map(|it| it.file).chain(graph.package_files(package)).collect()
}

/// Those that ask for a fixture by name or, if none does, every test file that it applies to.
fn fixture_users<'g>(graph: &'g Graph, fixture: Decl<'g>) -> Vec<Decl<'g>> {
    let folder = fixture.file.path.strip_suffix(Decl::of_file(fixture.file).name()).unwrap_or_default();
    let below = tests(graph, |path| path.starts_with(folder));
    let asks = |test: &Decl<'g>| {
        test.file.facts.list(test.detail().parameters).any(|id| test.at(id).name() == fixture.name())
    };
    let asking: Vec<Decl<'g>> = below.iter().flat_map(|file| nodes(file)).filter(asks).collect();
    if asking.is_empty() { below.into_iter().map(Decl::of_file).collect() } else { asking }
}

fn tests(graph: &Graph, is_wanted: impl Fn(&str) -> bool) -> Vec<&File> {
    graph.files().map(|file| &**file).filter(|it| it.placement().is_test && is_wanted(&it.path)).collect()
}
