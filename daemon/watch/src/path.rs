//! Root-relative paths: text with `/` between names, and `""` for the root.

use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use imbl::OrdMap;

pub(crate) fn join(folder: &str, name: &str) -> Arc<str> {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat().into() }
}

/// Splits a path into its folder and its name.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The part of `path` below `folder`; `""` if they are the same.
pub(crate) fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// `None` for a path outside the root. Resolves no link.
pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let names: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}

/// The entries of `map` at `path` and below it.
pub(crate) fn subtree<'a, V: Clone>(
    map: &'a OrdMap<Arc<str>, V>,
    path: &'a str,
) -> impl Iterator<Item = (&'a Arc<str>, &'a V)> {
    let first = join(path, "");
    let inside = map.range::<_, str>((Bound::Excluded(&*first), Bound::Unbounded));
    map.get_key_value(path).into_iter().chain(inside.take_while(move |(key, _)| key.starts_with(&*first)))
}
