//! `.csproj` files. A source file belongs to the nearest project above it, which says whether it is a
//! test, which parts of a partial type belong together, and which `global using` lines it sees.

use aracne_model::{Placement, Project};

use super::namespaces::{self, NAMESPACE};
use crate::common::{Builder, paths};

const PROJECT: &str = "project";
const TESTS: &str = "tests";
const TEST_PACKAGES: [&str; 5] = ["microsoft.net.test.sdk", "mstest", "nunit", "tunit", "xunit"];

pub(super) fn read(b: &mut Builder<'_>, xml: &str) -> Result<(), String> {
    if !xml.contains("<Project") {
        return Err("not an MSBuild project: it has no <Project> element".into());
    }
    b.note(PROJECT, "");
    let mut pieces = xml.split("<!--");
    let live = pieces.next().into_iter().chain(pieces.filter_map(|piece| Some(piece.split_once("-->")?.1)));
    for (tag, text) in live.flat_map(|piece| piece.split('<')).filter_map(|element| element.split_once('>')) {
        let included = attribute(tag, "Include");
        match (tag.split_whitespace().next().unwrap_or_default(), included) {
            ("Using", Some(path)) => {
                let is_static = attribute(tag, "Static").is_some_and(|it| it.eq_ignore_ascii_case("true"));
                namespaces::note_global_using(b, path, attribute(tag, "Alias"), is_static);
            }
            ("PackageReference" | "Reference", Some(package))
                if TEST_PACKAGES.iter().any(|it| package.to_lowercase().starts_with(it)) =>
            {
                b.note(TESTS, "");
            }
            ("IsTestProject", _) if text.trim().eq_ignore_ascii_case("true") => b.note(TESTS, ""),
            _ => {}
        }
    }
    Ok(())
}

fn attribute<'x>(tag: &'x str, name: &str) -> Option<&'x str> {
    let value = tag.split(name).skip(1).find_map(|rest| rest.trim_start().strip_prefix('='))?;
    value.split(['"', '\'']).nth(1).map(str::trim)
}

pub(super) fn place(path: &str, project: &dyn Project) -> Placement {
    let namespace = project.note(path, NAMESPACE).unwrap_or_default();
    let above =
        project.noting(PROJECT).into_iter().filter(|it| paths::below(paths::folder(it), path).is_some());
    let own = above.rev().max_by_key(|it| paths::folder(it).len());
    let is_test = match own {
        Some(own) => project.note(own, TESTS).is_some() || names_tests(paths::without_extension(own)),
        None => names_tests(paths::without_extension(path)),
    };
    Placement {
        prefix: namespace.into(),
        module: namespace.into(),
        unit: own.map(paths::folder).unwrap_or_default().into(),
        is_test,
        ..Placement::default()
    }
}

fn names_tests(path: &str) -> bool {
    path.split(['/', '.', '_'])
        .any(|name| matches!(name, "test" | "tests" | "Test") || name.ends_with("Tests"))
}
