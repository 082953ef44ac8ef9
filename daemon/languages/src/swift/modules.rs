//! Modules, which are the targets of a `Package.swift`. No Xcode project is read: the files outside any
//! target are one module with no name.

use aracne_model::{Imported, Lexicon, Modules, Placement, Project};

use crate::common::{Builder, paths};

pub const MANIFEST: &str = "Package.swift";

/// Its values are a folder, a line end and a name.
const TARGET: &str = "target";
const TEST_TARGET: &str = "test target";

pub fn is_manifest(file_name: &str) -> bool {
    file_name == MANIFEST || file_name.starts_with("Package@swift-")
}

/// A manifest is a program. Only the targets that it spells out are read.
pub fn read_manifest(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let bare = Lexicon::BASIC.without_comments(text.as_bytes());
    let text: String = String::from_utf8_lossy(&bare).lines().map(str::trim).collect();
    let mut rest = &*text;
    while let Some((before, after)) = rest.split_once('(') {
        let called = before.trim_end().rsplit('.').next().unwrap_or_default();
        let (key, parents) = match called {
            "target" | "executableTarget" | "macro" => {
                (TARGET, ["Sources", "Source", "src", "srcs"].as_slice())
            }
            "testTarget" => (TEST_TARGET, ["Tests"].as_slice()),
            _ => {
                rest = after;
                continue;
            }
        };
        let (own, length) = own_arguments(after);
        let argument = |label: &str| {
            let value = own
                .split(',')
                .find_map(|it| it.trim().strip_prefix(label)?.trim_start().strip_prefix(':'))?;
            value.trim().strip_prefix('"')?.strip_suffix('"')
        };
        if let Some(name) = argument("name") {
            let usual = parents.iter().map(|parent| format!("{parent}/{name}"));
            for folder in argument("path").map_or_else(|| usual.collect(), |path| vec![path.to_owned()]) {
                b.note(key, &format!("{folder}\n{name}"));
            }
        }
        rest = &after[length..];
    }
    Ok(())
}

/// A call's arguments without what they hold in brackets, and the length of their whole text.
fn own_arguments(text: &str) -> (String, usize) {
    let (mut own, mut depth) = (String::new(), 0);
    for (at, letter) in text.char_indices() {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        if depth < 0 {
            return (own, at);
        }
        own.extend((depth == 0).then_some(letter));
    }
    (own, text.len())
}

pub fn place(path: &str, project: &dyn Project) -> Placement {
    let in_package = |package: &str| {
        let manifest = paths::child(package, MANIFEST);
        let all = [TARGET, TEST_TARGET]
            .into_iter()
            .flat_map(|key| project.notes(&manifest, key).into_iter().map(move |it| (key, it)));
        let around = all.filter_map(|(key, target)| {
            let (folder, name) = target.split_once('\n')?;
            let rest = paths::below(&paths::join(package, folder)?, path)?;
            Some((rest.len(), name, key == TEST_TARGET))
        });
        // A target whose name is computed is where the convention has it.
        let by_convention = || match paths::below(package, path)?.splitn(3, '/').collect::<Vec<_>>()[..] {
            [parent @ ("Sources" | "Tests"), name, _] if project.exists(&manifest) => {
                Some((name, parent == "Tests"))
            }
            _ => None,
        };
        around.min().map(|(_, name, is_test)| (name, is_test)).or_else(by_convention)
    };
    let is_named_as_test = || paths::without_extension(path).split('/').any(|it| it.ends_with("Tests"));
    let (name, is_test) =
        paths::folders_above(path).find_map(in_package).unwrap_or_else(|| ("", is_named_as_test()));
    let module = name.replace(['-', ' '], "_");
    Placement { prefix: module.clone(), module, is_test, ..Placement::default() }
}

pub fn own(module: &str, project: &dyn Modules) -> Option<Imported> {
    (!module.is_empty() && project.has_module(module)).then(|| Imported::Module(module.into()))
}
