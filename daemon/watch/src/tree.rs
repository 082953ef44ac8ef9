//! Keeps the listing equal to the disk.
//!
//! Invariant: once applied, [`Tree::collect`] brings every change that finished before it. An
//! event only says where to look; what is there is asked of the disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use imbl::OrdMap;
use rustc_hash::FxHashSet;

use crate::ignores::Ignores;
use crate::walk::{DECIDING_NAMES, Folder, Found, Walk};
use crate::watcher::{Hint, Target};
use crate::{Listing, Monitor, path};

/// The files beside the configuration that say nothing new, whatever their extension.
const OWN_CACHES: [&str; 4] = ["index", "vectors", "daemon", "startup"];

/// Places to look at; `None` is everywhere.
pub struct Events(Option<Vec<Hint>>);

impl Events {
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn add_everything(&mut self) {
        self.0 = None;
    }

    /// Adds an absolute path, as if an event had named it.
    pub fn add(&mut self, location: PathBuf) {
        if let Some(hints) = &mut self.0 {
            hints.push(location);
        }
    }
}

/// Where the disk may differ from what was last seen.
#[derive(Default)]
pub struct Touched {
    /// Every entry that was looked at again or that went away.
    pub paths: BTreeMap<Arc<str>, Evidence>,
    /// The configuration file may have changed.
    pub config: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Met in a walk: its stamp says whether it changed.
    Walked,
    /// Named by an event: it may have changed whatever its stamp says.
    Named,
}

/// A repository's files, and the watches on them. Walks run on the current rayon pool.
pub struct Tree {
    root: PathBuf,
    config_file: PathBuf,
    exclude_file: PathBuf,
    monitor: Arc<Monitor>,
    listing: Listing,
    linked: OrdMap<Arc<str>, ()>,
}

impl Tree {
    /// An empty tree, which the first [`Self::apply`] fills. Both paths are canonical.
    pub fn new(root: PathBuf, config_file: PathBuf, monitor: Arc<Monitor>) -> Self {
        Self {
            exclude_file: crate::git::exclude_file(&root),
            root,
            config_file,
            monitor,
            listing: Listing::default(),
            linked: OrdMap::new(),
        }
    }

    pub fn listing(&self) -> &Listing {
        &self.listing
    }

    /// Takes every event up to now. They are lost unless given to [`Self::apply`].
    pub fn collect(&self) -> Events {
        let mut hints = self.monitor.drain().filter(|_| !self.listing.folders.is_empty());
        // Or every snapshot would make a new revision, and so empty the caches of the last.
        let is_own_cache = |hint: &Hint| {
            hint.parent() == self.config_file.parent()
                && hint.file_stem().is_some_and(|stem| OWN_CACHES.iter().any(|own| stem == *own))
        };
        hints.iter_mut().for_each(|hints| hints.retain(|hint| !is_own_cache(hint)));
        Events(hints)
    }

    /// Looks where the events point, or everywhere when they cannot be trusted.
    pub fn apply(&mut self, events: Events) -> Touched {
        match events.0 {
            Some(hints) => self.follow(hints),
            None => self.compare(),
        }
    }

    fn compare(&mut self) -> Touched {
        self.watch_settings();
        let mut touched = Touched { config: true, ..Touched::default() };
        let earlier = self.listing.folders.get("").and_then(Folder::ignores);
        let excluded = Ignores::default().with_file(&"".into(), &self.exclude_file, earlier);
        let found =
            Walk::new(&self.root, &self.monitor, &self.listing.folders).run(&self.root, "".into(), &excluded);
        self.replace("", found, &mut touched);
        touched
    }

    fn watch_settings(&mut self) {
        self.exclude_file = crate::git::exclude_file(&self.root);
        // Until `info` exists, the git folder is watched for it.
        let git = self.exclude_file.ancestors().skip(1).take(2).find(|folder| folder.is_dir());
        for folder in git.into_iter().chain(self.config_file.parent()) {
            self.monitor.watch(folder, Target::Settings);
        }
    }

    fn follow(&mut self, hints: Vec<Hint>) -> Touched {
        let mut touched = Touched::default();
        let mut places = BTreeMap::new();
        let mut named = Vec::new();
        for location in &hints {
            touched.config |= self.config_file == *location;
            if self.exclude_file.starts_with(location) || self.config_file.parent() == Some(location) {
                places.insert(String::new(), self.root.clone());
            }
            let Some(path) = path::relative(&self.root, location) else { continue };
            match path::split(&path) {
                (folder, name) if DECIDING_NAMES.contains(&name) => {
                    places.insert(folder.to_owned(), self.root.join(folder))
                }
                _ => places.insert(path.clone(), location.clone()),
            };
            named.push(path);
        }

        if places.contains_key("") {
            touched = self.compare();
        } else {
            for (path, location) in &places {
                if !path.match_indices('/').any(|(end, _)| places.contains_key(&path[..end])) {
                    self.refresh(path, location, &mut touched);
                }
            }
        }
        for path in named {
            if let Some(evidence) = touched.paths.get_mut(path.as_str()) {
                *evidence = Evidence::Named;
            }
        }
        touched
    }

    fn refresh(&mut self, path: &str, location: &Path, touched: &mut Touched) {
        let walk = Walk::new(&self.root, &self.monitor, &self.listing.folders);
        let found = match self.listing.folders.get(path::split(path).0) {
            Some(Folder::Listed(ignores)) => walk.run(location, path.into(), ignores),
            Some(Folder::Build) => walk.run_in_build(path.into()),
            _ => return,
        };
        let new_links: Vec<_> =
            found.linked.iter().filter(|path| !self.linked.contains_key(*path)).cloned().collect();
        self.replace(path, found, touched);
        if !new_links.is_empty() {
            self.watch_other_names(&new_links, touched);
        }
    }

    /// Making a hard link tells only the new name's folder, so the older names must be looked for.
    fn watch_other_names(&mut self, links: &[Arc<str>], touched: &mut Touched) {
        let listing = self.listing.clone();
        let inodes: FxHashSet<u64> =
            links.iter().flat_map(|link| listing.files_under(link)).map(|(_, stamp)| stamp.inode).collect();
        for (path, _) in listing.files_under("").filter(|(_, stamp)| inodes.contains(&stamp.inode)) {
            if self.linked.insert(path.clone(), ()).is_none() {
                self.refresh(path, &self.root.join(&**path), touched);
            }
        }
    }

    /// Makes `found` all that is known at and below `top`.
    fn replace(&mut self, top: &str, found: Found, touched: &mut Touched) {
        let folders: FxHashSet<Arc<str>> = found.folders.iter().map(|(path, _)| path.clone()).collect();
        let linked: FxHashSet<Arc<str>> = found.linked.iter().cloned().collect();
        let mut unwatched = replace_subtree(&mut self.listing.folders, top, found.folders);
        unwatched.extend(replace_subtree(
            &mut self.linked,
            top,
            linked.iter().map(|path| (path.clone(), ())),
        ));
        for path in unwatched.iter().filter(|path| !folders.contains(*path) && !linked.contains(*path)) {
            self.monitor.unwatch(&self.root.join(&**path));
        }

        let mut seen: Vec<_> = found.entries.iter().map(|(path, _)| path.clone()).collect();
        seen.extend(replace_subtree(&mut self.listing.entries, top, found.entries));
        touched.paths.extend(seen.into_iter().map(|path| (path, Evidence::Walked)));
    }
}

/// Returns the keys at and below `top` that `entries` lacks, and that are therefore removed.
fn replace_subtree<V: Clone>(
    map: &mut OrdMap<Arc<str>, V>,
    top: &str,
    entries: impl IntoIterator<Item = (Arc<str>, V)>,
) -> Vec<Arc<str>> {
    let mut gone: FxHashSet<Arc<str>> = path::subtree(map, top).map(|(path, _)| path.clone()).collect();
    for (path, value) in entries {
        gone.remove(&path);
        map.insert(path, value);
    }
    for path in &gone {
        map.remove(path);
    }
    gone.into_iter().collect()
}
