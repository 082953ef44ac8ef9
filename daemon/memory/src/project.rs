//! Project names.
//!
//! Invariant: a name holds letters, digits and `-` alone, so it is safe as a folder's name.

use std::fs;
use std::path::Path;

use aracne_model::config::MemorySettings;

use crate::clean::composed;
use crate::{Result, invalid};

/// In place of a name: every project.
pub const ALL: &str = "*";
/// For a folder whose own name has no letter or digit.
const NAMELESS: &str = "default";
const MAX_BYTES: usize = 100;

/// Before aliases.
pub fn normalize(typed: &str) -> Result<String> {
    let typed = composed(typed).trim().trim_end_matches(['/', '\\']).to_lowercase();
    let last = typed.rsplit(['/', '\\']).next().unwrap_or_default();
    let words = last.strip_suffix(".git").unwrap_or(last).split(|it: char| !it.is_alphanumeric());
    match words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-") {
        name if name.is_empty() => invalid("a project's name needs a letter or a digit"),
        name if name.len() > MAX_BYTES => invalid(format!("a project's name has at most {MAX_BYTES} bytes")),
        name => Ok(name),
    }
}

/// Of a normalized name. Aliases are not followed further, so they cannot loop.
pub fn aliased(name: &str, settings: &MemorySettings) -> String {
    let mut aliases = settings.projects.aliases.iter();
    let alias = aliases.find(|(from, _)| normalize(from).is_ok_and(|from| from == name));
    alias.and_then(|(_, to)| normalize(to).ok()).unwrap_or_else(|| name.to_owned())
}

/// The name of the remote `origin`'s repository, or else that of the main checkout's folder.
pub fn of_folder(root: &Path) -> String {
    let common = aracne_watch::common_folder(root);
    let is_hidden = common.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let folder = if is_hidden { common.parent().unwrap_or(root) } else { &common };
    let name = origin(root).map_or_else(|| folder.to_string_lossy().into_owned(), |(_, name)| name);
    normalize(&name).unwrap_or_else(|_| NAMELESS.to_owned())
}

/// The last two parts of the remote `origin`'s address: on GitHub, its owner and its repository.
pub fn origin(root: &Path) -> Option<(String, String)> {
    let config = fs::read_to_string(aracne_watch::common_folder(root).join("config")).ok()?;
    let section = config.lines().map(str::trim).skip_while(|line| *line != r#"[remote "origin"]"#).skip(1);
    let mut keys = section.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let url = keys.find(|(key, _)| key.trim() == "url")?.1.trim().trim_matches('"');
    let mut parts = url.trim_end_matches(['/', '.']).trim_end_matches(".git").rsplit(['/', '\\', ':']);
    let name = parts.find(|part| !part.is_empty())?;
    Some((parts.next().unwrap_or_default().to_owned(), name.to_owned()))
}
