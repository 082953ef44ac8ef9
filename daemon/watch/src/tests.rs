//! Every backend passes the same cases, on a real disk.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::watcher::{Hint, Lost, Target, Watcher};
use crate::{Backend, Entry, Monitor, Scope, Tree, WatchOptions};

impl Tree {
    fn sync(&mut self) -> crate::Touched {
        self.apply(self.collect())
    }
}

struct Disk {
    _folder: tempfile::TempDir,
    root: PathBuf,
    monitor: Arc<Monitor>,
    tree: Tree,
}

impl Disk {
    fn new(backend: Backend) -> Self {
        Self::with(|root, state| {
            Monitor::new(root, state, WatchOptions { backend, ..WatchOptions::default() })
        })
    }

    fn with(monitor: impl FnOnce(&Path, &Path) -> Monitor) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap().join("repo");
        let state = root.join(".aracne");
        fs::create_dir_all(&state).unwrap();
        let monitor = Arc::new(monitor(&root, &state));
        let mut tree = Tree::new(root.clone(), state.join("config.json"), monitor.clone());
        tree.sync();
        Self { _folder: folder, root, monitor, tree }
    }

    fn write(&self, path: &str, text: impl AsRef<[u8]>) {
        let location = self.root.join(path);
        fs::create_dir_all(location.parent().unwrap()).unwrap();
        fs::write(location, text).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.root.join(from), self.root.join(to)).unwrap();
    }

    fn files(&mut self) -> Vec<String> {
        self.tree.sync();
        self.tree.listing().files_under("").map(|(path, _)| path.to_string()).collect()
    }

    fn touches(&mut self, path: &str) -> bool {
        self.tree.sync().paths.contains_key(path)
    }
}

fn on_each_backend(case: impl Fn(&mut Disk)) {
    for backend in [Backend::Inotify, Backend::Notify, Backend::Poll] {
        println!("{backend:?}");
        let mut disk = Disk::new(backend);
        case(&mut disk);
        assert_eq!(disk.monitor.health().watcher == "poll", backend == Backend::Poll);
    }
}

#[test]
fn ignore_rules_apply_and_are_followed_as_they_change() {
    on_each_backend(|disk| {
        for path in ["a.log", "out/a", "sub/keep.log", "sub/out/b", ".github/ci", ".hg/x"] {
            disk.write(path, "");
        }
        disk.write(".gitignore", b"\xef\xbb\xbf*.log\r\n# caf\xe9\r\n/out/\r\n.gitignore");
        assert_eq!(disk.files(), [".github/ci", "sub/out/b"]);

        disk.write("sub/.gitignore", "!keep.log\n/out\n");
        assert_eq!(disk.files(), [".github/ci", "sub/keep.log"]);

        fs::create_dir(disk.root.join(".git")).unwrap();
        disk.files();
        disk.write(".git/info/exclude", ".github\n");
        assert_eq!(disk.files(), ["sub/keep.log"]);

        disk.write(".git/info/exclude", "sub\n");
        fs::remove_file(disk.root.join(".gitignore")).unwrap();
        assert_eq!(disk.files(), [".github/ci", "a.log", "out/a"]);
    });
}

#[test]
fn a_nested_root_is_left_out_and_a_submodule_is_not() {
    on_each_backend(|disk| {
        for path in ["own/a", "tree/a", "module/a"] {
            disk.write(path, "");
        }
        assert_eq!(disk.files().len(), 3);

        disk.write("own/.aracne/config.json", "{}");
        disk.write("tree/.git", "gitdir: ../.git/worktrees/tree\n");
        disk.write("module/.git", "gitdir: ../.git/modules/module\n");
        assert_eq!(disk.files(), ["module/a"]);

        fs::remove_dir_all(disk.root.join("own/.aracne")).unwrap();
        assert_eq!(disk.files(), ["module/a", "own/a"]);
    });
}

#[test]
fn a_write_through_an_open_descriptor_is_seen() {
    on_each_backend(|disk| {
        let mut file = fs::File::create(disk.root.join("a")).unwrap();
        disk.files();
        file.write_all(b"more").unwrap();
        assert!(disk.touches("a"));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_write_through_another_hard_link_is_seen() {
    on_each_backend(|disk| {
        disk.write("../outside", "");
        disk.write("first", "");
        fs::hard_link(disk.root.join("../outside"), disk.root.join("inside")).unwrap();
        disk.files();
        disk.write("../outside", "new");
        assert!(disk.touches("inside"));

        fs::hard_link(disk.root.join("first"), disk.root.join("second")).unwrap();
        disk.files();
        disk.write("second", "new");
        assert!(disk.touches("first"));
    });
}

#[cfg(target_os = "linux")]
#[test]
fn odd_entries_are_listed_with_a_reason() {
    use std::os::unix::ffi::OsStrExt;

    use crate::Unusable;

    on_each_backend(|disk| {
        std::os::unix::fs::symlink(".", disk.root.join("loop")).unwrap();
        rustix::fs::mkfifoat(rustix::fs::CWD, disk.root.join(".gitignore"), 0o600.into()).unwrap();
        disk.files();
        fs::write(disk.root.join(std::ffi::OsStr::from_bytes(b"caf\xe9.py")), "").unwrap();

        assert!(disk.files().is_empty());
        let listing = disk.tree.listing();
        assert_eq!(listing.get("loop"), Some(Entry::Unusable(Unusable::Symlink)));
        assert_eq!(listing.get(".gitignore"), Some(Entry::Unusable(Unusable::Special)));
        assert_eq!(listing.get("caf\u{fffd}.py"), Some(Entry::Unusable(Unusable::NameNotUtf8)));
    });
}

#[test]
fn the_configuration_is_watched_even_in_a_folder_made_anew() {
    on_each_backend(|disk| {
        disk.write(".aracne/config.json", "{}");
        assert!(disk.tree.sync().config);

        fs::remove_dir_all(disk.root.join(".aracne")).unwrap();
        fs::create_dir(disk.root.join(".aracne")).unwrap();
        assert!(disk.tree.sync().config);
        disk.write(".aracne/config.json", "{}");
        assert!(disk.tree.sync().config);
    });
}

#[test]
fn random_changes_leave_the_listing_equal_to_a_fresh_walk() {
    for seed in 0..8 {
        on_each_backend(|disk| {
            let mut random = fastrand::Rng::with_seed(seed);
            for step in 0..300 {
                let mut place = || {
                    let depth = random.usize(1..4);
                    (0..depth).fold(disk.root.clone(), |at, _| at.join(["a", "b", "a.b"][random.usize(..3)]))
                };
                let (here, there) = (place(), place());
                // Many of these fail, as a file stands where a folder is needed.
                let _ = match random.u8(..10) {
                    0..3 => fs::create_dir_all(here),
                    3..6 => fs::write(here, "x".repeat(step)),
                    6..8 => fs::rename(here, there),
                    8 => fs::remove_file(&here).or_else(|_| fs::remove_dir_all(&here)),
                    _ => fs::write(here.join(".gitignore"), ["a", "b/", "!a", ""][random.usize(..4)]),
                };
                if random.u8(..4) == 0 {
                    disk.tree.sync();
                    assert_eq!(sizes(&disk.tree), sizes(&fresh_walk(&disk.root)), "seed {seed}, step {step}");
                }
            }
        });
    }
}

fn fresh_walk(root: &Path) -> Tree {
    let monitor = Monitor::new(
        root,
        root,
        WatchOptions { backend: Backend::Poll, max_watches: None, is_routine: None },
    );
    let mut tree = Tree::new(root.to_owned(), root.join(".aracne/config.json"), Arc::new(monitor));
    tree.sync();
    tree
}

fn sizes(tree: &Tree) -> BTreeSet<(Arc<str>, u64)> {
    tree.listing().files_under("").map(|(path, stamp)| (path.clone(), stamp.size)).collect()
}

#[test]
fn folders_that_swap_places_stay_watched() {
    on_each_backend(|disk| {
        disk.write("a/in/x", "");
        disk.write("b/in/y", "");
        disk.files();
        for (from, to) in [("a", "c"), ("b", "a"), ("c", "b")] {
            disk.rename(from, to);
        }
        assert_eq!(disk.files(), ["a/in/y", "b/in/x"]);

        disk.write("a/in/1", "");
        disk.write("b/in/2", "");
        assert_eq!(disk.files(), ["a/in/1", "a/in/y", "b/in/2", "b/in/x"]);
    });
}

/// Accepts every watch and reports nothing, as some mounts do.
struct Deaf;

impl Watcher for Deaf {
    fn name(&self) -> &'static str {
        "deaf"
    }
    fn watch(&self, _: &Path, _: Target) -> std::io::Result<()> {
        Ok(())
    }
    fn unwatch(&self, _: &Path) {}
    fn watch_count(&self) -> usize {
        0
    }
    fn drain(&self) -> Result<Vec<Hint>, Lost> {
        Ok(Vec::new())
    }
    fn is_quiet(&self) -> bool {
        true
    }
    fn backlog(&self) -> usize {
        0
    }
    fn wait(&self) -> bool {
        false
    }
    fn close(&self) {}
}

#[test]
#[cfg(target_os = "linux")]
fn a_routine_event_is_no_change_and_hides_none() {
    let options = WatchOptions { is_routine: Some(|name| name == "state.redb"), ..WatchOptions::default() };
    let mut disk = Disk::with(|root, state| Monitor::new(root, state, options));
    disk.write(".aracne/state.redb", "");
    assert!(disk.monitor.is_quiet());

    disk.write("state.redb", "");
    disk.write(".aracne/state.redb", "");
    assert!(!disk.monitor.is_quiet() && !disk.monitor.is_quiet() && disk.monitor.wait());
    disk.write("later", "");
    assert_eq!(disk.files(), ["later", "state.redb"]);
    assert!(disk.monitor.is_quiet());
}

#[test]
fn a_mount_that_sends_no_events_is_found_by_the_probe() {
    let mut disk = Disk::with(|_, state| Monitor::with(Ok(Box::new(Deaf)), state, WatchOptions::default()));
    disk.write("a", "");

    assert!(!disk.monitor.is_quiet());
    assert_eq!(disk.files(), ["a"]);
    assert!(disk.monitor.health().degraded.unwrap().contains("no events"));
}

#[test]
fn the_scope_leaves_out_foreign_code_and_build_output() {
    let kept = "Cargo.toml .eslintrc.js tests/a_test.go src/target/a.rs j/pom.xml j/bin/run.py build/A.java";
    let left_out = ".github/a.py x/node_modules/a.js a.min.js target/a.rs j/bin/A.java docs/x/a.py";
    let mut disk = Disk::new(Backend::Poll);
    kept.split(' ').chain(left_out.split(' ')).for_each(|path| disk.write(path, ""));
    let scope = Scope::new(&["docs/".to_owned()]);

    let files = disk.files();
    let included = files.iter().map(String::as_str).filter(|path| scope.includes(path, disk.tree.listing()));
    assert_eq!(included.collect::<BTreeSet<_>>(), kept.split(' ').collect());
}
