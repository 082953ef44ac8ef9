//! What each language's runtime and test runners call without any code naming it.

use aracne_model::{ExprId, Flags, Kind, Name, ResourceKind, Spaces, Symbol};
use aracne_query::nodes;
use aracne_topology::{Decl, File, Graph};

use crate::usage::has_outside_base;

/// Methods of the standard interfaces, which a Go type satisfies without saying so.
const GO_HOOKS: &[&str] = &[
    "As",
    "Close",
    "Error",
    "Flush",
    "Format",
    "GoString",
    "Is",
    "Len",
    "Less",
    "Pop",
    "Push",
    "Read",
    "ReadAt",
    "ReadFrom",
    "RoundTrip",
    "Scan",
    "Seek",
    "ServeHTTP",
    "Set",
    "String",
    "Swap",
    "Unwrap",
    "Value",
    "Write",
    "WriteString",
    "WriteTo",
];
const JAVA_HOOKS: &[&str] = &[
    "clone",
    "equals",
    "finalize",
    "hashCode",
    "readObject",
    "readObjectNoData",
    "readResolve",
    "toString",
    "writeObject",
    "writeReplace",
];
const JAVASCRIPT_HOOKS: &[&str] = &["next", "return", "then", "throw", "toJSON", "toString", "valueOf"];

pub(crate) fn family(file: &File) -> &'static str {
    file.profile().family
}

/// Whether any code may reach any member by a name that it computes, so that only an underscore hides one.
pub(crate) fn is_dynamic(file: &File) -> bool {
    matches!(family(file), "python" | "javascript" | "ruby" | "php" | "lua")
}

/// Whether the language itself calls this method: for an operator, a loop, printing and the like.
pub(crate) fn is_hook(method: Decl<'_>) -> bool {
    let name = method.name();
    method.kind() == ResourceKind::Method
        && match family(method.file) {
            "python" => name.starts_with('_') && name.ends_with('_'),
            "go" => GO_HOOKS.contains(&name) || name.starts_with("Marshal") || name.starts_with("Unmarshal"),
            "java" => JAVA_HOOKS.contains(&name),
            "javascript" => JAVASCRIPT_HOOKS.contains(&name) || name.starts_with('['),
            _ => false,
        }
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
    match decl.name() {
        "main" => decl.symbol().kind.is_callable(),
        "<clinit>" => true,
        "init" | "TestMain" => family(decl.file) == "go" && decl.kind() == ResourceKind::Function,
        _ => false,
    }
}

/// Whether a test runner finds tests in it, which is not so of fixtures and helpers.
pub(crate) fn has_test_cases(file: &File) -> bool {
    let name = Decl::of_file(file).name();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_test = file.placement().is_test;
    let is_marked = |node: Decl<'_>| {
        node.is_test() && node.symbol().kind.is_callable() && node.symbol().is(Flags::DECORATED)
    };
    let is_named_so = |node: Decl<'_>| node.symbol().kind.is_callable() && node.name().starts_with("test");
    match family(file) {
        "python" => is_test && (stem.starts_with("test") || stem.ends_with("_test")),
        "go" => stem.ends_with("_test") && !file.path.split('/').any(|folder| folder == "testdata"),
        "rust" => nodes(file).any(is_marked),
        _ => {
            let declares = |word| file.facts.texts.names().contains(&Name::of(word));
            let ends_so = ["test", "tests", "spec"].iter().any(|end| stem.to_lowercase().ends_with(end));
            is_test
                && (ends_so
                    || ["describe", "it", "test"].into_iter().any(declares) && family(file) == "javascript"
                    || nodes(file).any(|node| is_marked(node) || is_named_so(node)))
        }
    }
}

/// Whether importing its package runs its top level, whichever names are used.
pub(crate) fn loads_whole_packages(file: &File) -> bool {
    family(file) == "go"
}

/// Whether the tests in and below its folder depend on it without importing it.
pub(crate) fn configures_tests(file: &File) -> bool {
    Decl::of_file(file).name() == "conftest.py"
}

/// Whether an import only says that a module is part of another, as Rust's `mod child;` does.
pub(crate) fn declares_module(file: &File, import: ExprId) -> bool {
    let is_declared_by =
        |it: &Symbol| it.kind == Kind::Import && it.value == import && it.spaces == Spaces::TYPE;
    family(file) == "rust" && file.facts.symbols.iter().any(is_declared_by)
}

/// Whether a line, without its indentation, is blank or only a comment.
pub(crate) fn is_remark(file: &File, line: &[u8]) -> bool {
    let markers: &[&[u8]] = match family(file) {
        "python" | "ruby" | "bash" => &[b"#"],
        _ => &[b"//", b"/*", b"* ", b"*/"],
    };
    let is_directive = line.starts_with(b"//go:") || line.starts_with(b"//export ");
    line.is_empty() || line == b"*" || !is_directive && markers.iter().any(|marker| line.starts_with(marker))
}

/// Whether a line outside any declaration only opens or closes a group of them.
pub(crate) fn is_frame(line: &[u8]) -> bool {
    let openers: [&[u8]; 5] = [b"import (", b"const (", b"var (", b"impl ", b"impl<"];
    line.iter().all(|byte| b"(){}[];,".contains(byte))
        || openers.iter().any(|opener| line.starts_with(opener))
}
