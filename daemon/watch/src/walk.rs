//! Lists a part of the disk, on the current rayon pool.
//!
//! Invariant: a folder is watched before it is listed. So an entry made at any moment is either in
//! the list or in a later event.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

use aracne_platform as platform;
use imbl::OrdMap;

use crate::ignores::Ignores;
use crate::watcher::Target;
use crate::{Entry, Monitor, Stamp, Unusable, path};

/// Never listed, at any depth.
const PRIVATE_NAMES: [&str; 4] = [".git", ".hg", ".svn", ".aracne"];

/// Entries that decide what is listed beside and below them.
pub(crate) const DECIDING_NAMES: [&str; 3] = [".gitignore", ".git", ".aracne"];

/// Says where C and C++ look for headers. It is read even where git ignores it, or its build folder.
const COMMANDS: &str = "compile_commands.json";

/// A watched folder.
#[derive(Clone)]
pub(crate) enum Folder {
    /// With the rules that apply to its entries.
    Listed(Ignores),
    /// A root of its own, or unreadable. It is watched only to see that change.
    Closed,
    /// An ignored build folder at the root, watched for its [`COMMANDS`] alone.
    Build,
}

#[derive(Default)]
pub(crate) struct Found {
    pub folders: Vec<(Arc<str>, Folder)>,
    pub entries: Vec<(Arc<str>, Entry)>,
    /// Files with several hard links, each watched by itself.
    pub linked: Vec<Arc<str>>,
}

pub(crate) struct Walk<'a> {
    root: &'a Path,
    monitor: &'a Monitor,
    earlier: &'a OrdMap<Arc<str>, Folder>,
    found: Mutex<Found>,
}

impl<'a> Walk<'a> {
    pub fn new(root: &'a Path, monitor: &'a Monitor, earlier: &'a OrdMap<Arc<str>, Folder>) -> Self {
        Self { root, monitor, earlier, found: Mutex::default() }
    }

    /// Finds whatever is at `location`, known as `path`, in a folder where `ignores` apply.
    pub fn run(self, location: &Path, path: Arc<str>, ignores: &Ignores) -> Found {
        let mut top = Found::default();
        rayon::in_place_scope(|scope| match fs::symlink_metadata(location) {
            Ok(metadata) if admits(&path, metadata.is_dir(), ignores) && !platform::is_misspelt(location) => {
                self.visit(scope, location, path, Ok(metadata), ignores, &mut top)
            }
            Ok(metadata) => self.peek(path, metadata.is_dir(), &mut top),
            Err(_) => {}
        });
        self.keep(top);
        self.found.into_inner().expect("no walker panics under the lock")
    }

    fn visit<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        location: &Path,
        path: Arc<str>,
        metadata: io::Result<Metadata>,
        ignores: &Ignores,
        found: &mut Found,
    ) {
        let entry = match metadata {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return,
            Err(error) => Entry::Unusable(Unusable::Unreadable(error.kind())),
            Ok(_) if !path.is_empty() && location.file_name().is_some_and(|name| name.to_str().is_none()) => {
                Entry::Unusable(Unusable::NameNotUtf8)
            }
            Ok(metadata) if metadata.is_dir() => {
                let ignores = ignores.clone();
                return scope.spawn(move |scope| self.list(scope, path, ignores));
            }
            Ok(metadata) if metadata.is_symlink() => Entry::Unusable(Unusable::Symlink),
            Ok(metadata) if !metadata.is_file() => Entry::Unusable(Unusable::Special),
            Ok(metadata) if platform::has_other_names(&metadata) => {
                // A write through another name is reported to that name's folder, not to this one.
                self.monitor.watch(location, Target::File);
                found.linked.push(path.clone());
                Entry::File(Stamp::of(&fs::symlink_metadata(location).unwrap_or(metadata)))
            }
            Ok(metadata) => Entry::File(Stamp::of(&metadata)),
        };
        found.entries.push((path, entry));
    }

    fn list<'s>(&'s self, scope: &rayon::Scope<'s>, folder: Arc<str>, mut ignores: Ignores) {
        let location = if folder.is_empty() { self.root.to_owned() } else { self.root.join(&*folder) };
        self.monitor.watch(&location, Target::Folder);

        let mut found = Found::default();
        let entries = fs::read_dir(&location).and_then(|entries| {
            entries.map(|entry| entry.map(|entry| (entry.file_name(), entry))).collect::<io::Result<Vec<_>>>()
        });
        let entries = match entries {
            Ok(entries) => entries,
            Err(error) => {
                self.visit(scope, &location, folder.clone(), Err(error), &ignores, &mut found);
                found.folders.push((folder, Folder::Closed));
                return self.keep(found);
            }
        };
        let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if !folder.is_empty() && (has(".aracne") || has(".git") && crate::git::is_worktree(&location)) {
            found.folders.push((folder, Folder::Closed));
            return self.keep(found);
        }
        if has(".gitignore") {
            let earlier = self.earlier.get(&folder).and_then(Folder::ignores);
            ignores = ignores.with_file(&folder, &location.join(".gitignore"), earlier);
        }
        for (name, entry) in entries {
            let path = path::join(&folder, &name.to_string_lossy());
            if admits(&path, entry.file_type().is_ok_and(|kind| kind.is_dir()), &ignores) {
                self.visit(scope, &entry.path(), path, entry.metadata(), &ignores, &mut found);
            } else {
                self.peek(path, entry.file_type().is_ok_and(|kind| kind.is_dir()), &mut found);
            }
        }
        found.folders.push((folder, Folder::Listed(ignores)));
        self.keep(found);
    }

    /// Takes from what is ignored only a list of commands.
    fn peek(&self, mut path: Arc<str>, is_folder: bool, found: &mut Found) {
        let is_build = path.trim_start_matches('_').starts_with("build")
            || path.starts_with("cmake-build")
            || &*path == "out";
        if is_folder && is_build && !path.contains('/') {
            self.monitor.watch(&self.root.join(&*path), Target::Folder);
            found.folders.push((path.clone(), Folder::Build));
            path = path::join(&path, COMMANDS);
        }
        if path::split(&path).1 == COMMANDS
            && let Some(metadata) =
                fs::symlink_metadata(self.root.join(&*path)).ok().filter(Metadata::is_file)
        {
            found.entries.push((path, Entry::Ignored(Stamp::of(&metadata))));
        }
    }

    /// Looks again at an entry of a [`Folder::Build`].
    pub fn run_in_build(self, path: Arc<str>) -> Found {
        let mut found = Found::default();
        self.peek(path, false, &mut found);
        found
    }

    fn keep(&self, part: Found) {
        let mut found = self.found.lock().expect("no walker panics under the lock");
        found.folders.extend(part.folders);
        found.entries.extend(part.entries);
        found.linked.extend(part.linked);
    }
}

impl Folder {
    pub fn ignores(&self) -> Option<&Ignores> {
        match self {
            Self::Listed(ignores) => Some(ignores),
            Self::Closed | Self::Build => None,
        }
    }
}

/// The regular files in a folder that no listing covers, sorted. Someone who names an ignored folder
/// wants all of it, so no ignore rule applies. Follows no link.
pub fn files_in_unlisted(root: &Path, folder: &str) -> Vec<Arc<str>> {
    let location = root.join(folder);
    if !dunce::canonicalize(&location)
        .is_ok_and(|real| real == location && real.starts_with(root) && real.is_dir())
    {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(location);
    walk.standard_filters(false)
        .filter_entry(|entry| !PRIVATE_NAMES.iter().any(|name| entry.file_name() == *name));
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let mut paths: Vec<Arc<str>> =
        files.filter_map(|file| Some(path::relative(root, file.path())?.into())).collect();
    paths.sort_unstable();
    paths
}

fn admits(path: &str, is_folder: bool, ignores: &Ignores) -> bool {
    // Git nearly always ignores a `.env` file, whose names we want all the same.
    let is_ignored =
        || ignores.excludes(path, is_folder) && (is_folder || !aracne_model::dotenv::is_env_file(path));
    path.is_empty() || !(PRIVATE_NAMES.contains(&path::split(path).1) || is_ignored())
}
