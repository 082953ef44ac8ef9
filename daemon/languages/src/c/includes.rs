//! Where a file stands, and which file an `#include` means.

use aracne_model::{Imported, Modules, Placement, Project, Site};

use super::commands;
use crate::common::{Builder, paths};

/// Starts the specifier of `#include <…>`; one in quotes starts with its quote.
pub const ANGLE: char = '<';

/// How many of the files that include a header's name are asked whether they mean that header.
const MAX_INCLUDERS: usize = 8;

/// The system's headers whose names projects also use for their own.
const SYSTEM: &str = "assert ctype dirent endian errno fcntl float getopt inttypes limits locale malloc math memory \
    poll pthread regex signal stdarg stdbool stddef stdint stdio stdlib string strings threads time unistd wchar";

pub fn is_header(path: &str) -> bool {
    matches!(paths::extension(path), "h" | "hh" | "hpp" | "hxx" | "h++" | "inl" | "ipp" | "tcc")
}

pub fn note_include(b: &mut Builder<'_>, specifier: &str) {
    b.note(&including(bare(specifier)), specifier);
}

fn including(path: &str) -> String {
    format!("includes {}", paths::file_name(path))
}

fn bare(specifier: &str) -> &str {
    specifier.trim_matches(['"', '<', '>'])
}

pub fn place(path: &str, project: &dyn Project) -> Placement {
    Placement {
        prefix: path.into(),
        module: path.into(),
        unit: commands::include_folders(path, project).join("\n"),
        is_test: is_test(path),
        ..Placement::default()
    }
}

fn is_test(path: &str) -> bool {
    let stem = paths::without_extension(paths::file_name(path));
    let is_test_word = |word: &str| matches!(word, "test" | "tests" | "unittest" | "unittests");
    let mut words = stem.split(['_', '-', '.']);
    paths::folder(path).split('/').any(is_test_word)
        || words.next().into_iter().chain(words.next_back()).any(is_test_word)
        || stem.ends_with("Test")
        || stem.ends_with("Tests")
}

/// Beside the file; else on its include path; else the file whose path ends so, if that leaves no doubt.
pub fn import(specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
    let (wanted, is_angled) = (bare(specifier).replace('\\', "/"), specifier.starts_with(ANGLE));
    let all = project.files_named(paths::file_name(&wanted));
    let own = (!is_angled).then(|| paths::folder(from.path));
    let listed = (!from.placement.unit.is_empty()).then(|| from.placement.unit.split('\n'));
    let mut searched = own.into_iter().chain(listed.into_iter().flatten()).filter(|_| !all.is_empty());
    if let Some(path) = searched.find_map(|it| paths::join(it, &wanted).filter(|path| all.contains(&&**path)))
    {
        return Imported::Module(path);
    }
    let is_system =
        wanted.starts_with("sys/") || SYSTEM.split(' ').any(|it| wanted.strip_suffix(".h") == Some(it));
    let is_on_a_likely_path = |path: &&str| {
        let Some(folder) = path.strip_suffix(&wanted).filter(|it| it.is_empty() || it.ends_with('/')) else {
            return false;
        };
        let is_usual =
            matches!(paths::file_name(folder.trim_end_matches('/')), "" | "inc" | "include" | "lib" | "src");
        *path != from.path && (!is_angled || (!is_system && (is_usual || wanted.contains('/'))))
    };
    let likely: Vec<&str> = all.iter().copied().filter(is_on_a_likely_path).collect();
    let shared = |path: &str| path.split('/').zip(from.path.split('/')).take_while(|(a, b)| a == b).count();
    let most = likely.iter().map(|path| shared(path)).max();
    match likely.into_iter().filter(|path| Some(shared(path)) == most).collect::<Vec<_>>()[..] {
        [] if is_angled || wanted.contains('/') => Imported::Dependency(format!("<{wanted}>")),
        [only] => Imported::Module(only.into()),
        _ => Imported::Unknown,
    }
}

/// A header need not include what it uses. It is then read as a file that includes it reads it.
pub fn includer(header: Site<'_>, project: &dyn Modules) -> Option<Imported> {
    let key = is_header(header.path).then(|| including(header.path))?;
    let mut all = project.noting(&key);
    all.sort_by_key(|path| (is_test(path), is_header(path)));
    let means_it = |&path: &&str| {
        let Some(placement) = project.placement(path) else { return false };
        let mut found =
            project.notes(path, &key).into_iter().map(|it| import(it, Site { path, placement }, project));
        found.any(|it| matches!(it, Imported::Module(found) if found == header.path))
    };
    all.into_iter().take(MAX_INCLUDERS).find(means_it).map(|path| Imported::MemberOf(path.into()))
}
