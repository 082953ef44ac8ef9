//! Typed paths as the index spells them.
//!
//! Invariant: what comes out is root-relative, with forward slashes and no `..`.

use std::borrow::Cow;
use std::path::{Component, Path};

use crate::Query;

impl Query<'_> {
    /// What a typed path may mean: first from the working folder, then from the root. Nothing if it
    /// leads outside the root.
    pub fn paths<'t>(&self, typed: &'t str) -> impl Iterator<Item = Cow<'t, str>> + use<'t> {
        let path = Path::new(typed);
        let (nearest, from_root) = if path.has_root() {
            let spelled = path.strip_prefix(self.root).ok().and_then(normalized);
            (spelled.or_else(|| self.sources.real_path(path)), None)
        } else {
            let is_plain =
                !typed.contains('\\') && typed.split('/').all(|part| !matches!(part, "" | "." | ".."));
            let from_root = if is_plain { Some(typed.into()) } else { normalized(path).map(Cow::Owned) };
            let folder = self.folder().filter(|folder| !folder.as_os_str().is_empty());
            let climbing = || normalized(self.working_folder.join(path).strip_prefix(self.root).ok()?);
            let reentering = || self.sources.real_path(&self.root.join(self.working_folder).join(path));
            let nearest = folder.and_then(|_| climbing());
            (nearest.or_else(|| from_root.is_none().then(reentering).flatten()), from_root)
        };
        nearest.map(Cow::Owned).into_iter().chain(from_root)
    }

    /// The working folder, root-relative.
    pub(crate) fn working_path(&self) -> String {
        self.folder().and_then(normalized).unwrap_or_default()
    }

    fn folder(&self) -> Option<&Path> {
        self.working_folder.strip_prefix(self.root).ok()
    }
}

fn normalized(relative: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for component in relative.components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::ParentDir => _ = parts.pop()?,
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}
