//! `paths` and `baseUrl`, from the nearest `tsconfig.json` or `jsconfig.json` and those that it extends.

use super::files::Finder;
use super::{mapped, packages};
use crate::common::paths;

/// Ends a cycle of `extends`.
const MAX_CONFIGS: usize = 16;

pub fn find(finder: &Finder<'_>, specifier: &str) -> Option<String> {
    configs(finder)?.iter().find_map(|config| find_with(finder, config, specifier))
}

/// The config and the pattern of its `paths` by which an import finds its file.
pub fn pattern_behind(finder: &Finder<'_>, specifier: &str) -> Option<(String, String)> {
    configs(finder)?.iter().find_map(|config| {
        let declaring =
            chain(finder, config).into_iter().find(|it| finder.project.note(it, "paths").is_some())?;
        let fitting = finder
            .project
            .notes(&declaring, "paths")
            .into_iter()
            .filter(|note| !mapped(&[note], specifier).is_empty());
        let patterns = fitting.filter_map(|note| Some(note.split_once('\t')?.0));
        let pattern = patterns.max_by_key(|it| it.find('*').unwrap_or(usize::MAX))?.to_owned();
        find_with(finder, config, specifier).map(|_| (declaring, pattern))
    })
}

fn configs(finder: &Finder<'_>) -> Option<Vec<String>> {
    let config = paths::folders_above(finder.from).find_map(|folder| config_in(finder, folder))?;
    let folder = paths::folder(&config);
    // A solution-style config leaves the settings to those that it refers to.
    let referred = finder.project.notes(&config, "references").into_iter();
    let beside = referred.filter_map(|path| paths::join(folder, path)).filter(|path| path.ends_with(".json"));
    Some(std::iter::once(config.clone()).chain(beside).collect())
}

pub fn config_in(finder: &Finder<'_>, folder: &str) -> Option<String> {
    let candidates = ["tsconfig.json", "jsconfig.json"].into_iter().map(|name| paths::child(folder, name));
    candidates.into_iter().find(|path| finder.project.exists(path))
}

fn find_with(finder: &Finder<'_>, config: &str, specifier: &str) -> Option<String> {
    let chain = chain(finder, config);
    let base = folder_setting(finder, &chain, "baseUrl");
    let declaring = chain.iter().find(|config| finder.project.note(config, "paths").is_some());
    let through_paths = declaring.and_then(|declaring| {
        let base = base.as_deref().unwrap_or(paths::folder(declaring));
        let targets = mapped(&finder.project.notes(declaring, "paths"), specifier);
        targets.iter().find_map(|target| finder.file_or_folder(&located(base, config, target)?))
    });
    through_paths.or_else(|| finder.file_or_folder(&paths::join(&base?, specifier)?))
}

/// A setting that names a folder, as a root-relative path.
pub fn folder_setting(finder: &Finder<'_>, chain: &[String], key: &str) -> Option<String> {
    let (config, value) =
        chain.iter().find_map(|config| Some((config, finder.project.note(config, key)?)))?;
    located(paths::folder(config), chain.first()?, value)
}

fn located(base: &str, first_config: &str, path: &str) -> Option<String> {
    match path.strip_prefix("${configDir}") {
        Some(rest) => paths::join(paths::folder(first_config), rest),
        None => paths::join(base, path),
    }
}

/// A config and all that it extends, the strongest first.
pub fn chain(finder: &Finder<'_>, config: &str) -> Vec<String> {
    let (mut chain, mut waiting) = (Vec::new(), vec![config.to_owned()]);
    while let Some(config) = waiting.pop().filter(|_| chain.len() < MAX_CONFIGS) {
        let extended = finder.project.notes(&config, "extends").into_iter();
        waiting.extend(extended.filter_map(|name| extended_config(finder, &config, name)));
        chain.push(config);
    }
    chain
}

fn extended_config(finder: &Finder<'_>, config: &str, name: &str) -> Option<String> {
    let path = if name.starts_with('.') {
        paths::join(paths::folder(config), name)?
    } else {
        let (package, subpath) = packages::split(name)?;
        paths::join(&packages::local(finder, package)?, subpath)?
    };
    let candidates = [format!("{path}.json"), paths::child(&path, "tsconfig.json"), path];
    candidates.into_iter().find(|path| finder.project.exists(path))
}
