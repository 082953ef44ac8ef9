//! What a runtime or a test runner calls without any code naming it, by each language's [`Conventions`].

use aracne_model::{Conventions, ExprId, Flags, Kind, ResourceKind, Spaces, Symbol, TestFile};
use aracne_topology::{Decl, File, Graph};

use crate::usage::has_outside_base;

pub(crate) fn of(file: &File) -> &'static Conventions {
    &file.profile().conventions
}

pub(crate) fn family(file: &File) -> &'static str {
    file.profile().family
}

/// Whether any code may reach any member by a name that it computes, so that only an underscore hides one.
pub(crate) fn is_dynamic(file: &File) -> bool {
    of(file).is_dynamic
}

/// Whether the language itself calls this method: for an operator, a loop, printing and the like.
pub(crate) fn is_hook(method: Decl<'_>) -> bool {
    method.kind() == ResourceKind::Method && (of(method.file).is_hook)(method.name())
}

/// Whether code outside the project may call this method through a type that it knows.
pub(crate) fn may_be_called_from_outside<'g>(graph: &'g Graph, method: Decl<'g>) -> bool {
    let holder = method.at(method.symbol().parent);
    let is_inherent = holder.symbol().kind == Kind::Extension && holder.detail().bases.is_empty();
    let may_override = method.kind() == ResourceKind::Method && !method.symbol().is(Flags::PRIVATE);
    is_hook(method) || may_override && !is_inherent && has_outside_base(graph, holder)
}

/// Whether it runs when its file is loaded, or its program started.
pub(crate) fn is_entry_point(decl: Decl<'_>) -> bool {
    let (conventions, name) = (of(decl.file), decl.name());
    conventions.entry_points.contains(&name) && decl.symbol().kind.is_callable()
        || conventions.entry_functions.contains(&name) && decl.kind() == ResourceKind::Function
}

/// Whether a test runner finds tests in it, which is not so of fixtures and helpers.
pub(crate) fn has_test_cases(file: &File) -> bool {
    let name = Decl::of_file(file).name();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = file.placement().is_test;
    (of(file).has_test_cases)(&TestFile { path: &file.path, stem, is_test, facts: &file.facts })
}

/// Whether importing its package runs its top level, whichever names are used.
pub(crate) fn loads_whole_packages(file: &File) -> bool {
    of(file).loads_whole_packages
}

/// Whether the tests in and below its folder depend on it without importing it.
pub(crate) fn configures_tests(file: &File) -> bool {
    of(file).test_configuration.contains(&Decl::of_file(file).name())
}

/// Whether an import only says that a module is part of another, as Rust's `mod child;` does.
pub(crate) fn declares_module(file: &File, import: ExprId) -> bool {
    let is_declared_by =
        |it: &Symbol| it.kind == Kind::Import && it.value == import && it.spaces == Spaces::TYPE;
    of(file).imports_declare_modules && file.facts.symbols.iter().any(is_declared_by)
}
