//! Scratch repositories, and `arac` run inside them.
//!
//! Invariant: every [`Repo`] has a home and a runtime folder of its own, so its daemon meets no
//! other, and the daemon is stopped when the `Repo` is dropped.

mod run;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use tempfile::TempDir;

pub use run::Run;

pub const ARAC: &str = env!("CARGO_BIN_EXE_arac");
pub const ARACD: &str = env!("CARGO_BIN_EXE_aracd");

pub struct Repo {
    root: PathBuf,
    /// Holds the root, `home/` and `run/`.
    scratch: PathBuf,
    _guard: TempDir,
}

impl Repo {
    /// A repository, marked by an empty `.git`, that holds these `(path, content)` files.
    pub fn with<P: AsRef<Path>, C: AsRef<[u8]>>(files: impl IntoIterator<Item = (P, C)>) -> Repo {
        let repo = Repo::named("repo");
        for (path, content) in files {
            repo.write(path, content);
        }
        repo
    }

    /// An empty repository in a folder of this name.
    pub fn named(folder: &str) -> Repo {
        let guard = tempfile::Builder::new().prefix("arac").tempdir().unwrap();
        let scratch = guard.path().canonicalize().unwrap();
        let root = scratch.join(folder);
        for folder in [root.join(".git"), scratch.join("home"), scratch.join("run")] {
            fs::create_dir_all(folder).unwrap();
        }
        Repo { root, scratch, _guard: guard }
    }

    /// A copy of `source` with its configuration, but without its index or history.
    pub fn copy_of(source: impl AsRef<Path>) -> Repo {
        let source = source.as_ref();
        let repo = Repo::named("repo");
        copy_tree(source, &repo.root, &|path| path != source.join(".aracne") && path != source.join(".git"));
        for setting in [".aracne/config.json", ".git/info/exclude"] {
            if let Ok(content) = fs::read(source.join(setting)) {
                repo.write(setting, content);
            }
        }
        repo
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// A path outside the root that is deleted with it.
    pub fn beside(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.scratch.join(relative)
    }

    /// Writes a file, creating its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Repo {
        fs::write(self.with_parents(path), content).unwrap();
        self
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Removes a file, or a folder and all in it.
    pub fn remove(&self, path: impl AsRef<Path>) -> &Repo {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
        self
    }

    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> &Repo {
        fs::rename(self.path(from), self.with_parents(to)).unwrap();
        self
    }

    pub fn configure(&self, json: &str) -> &Repo {
        self.write(".aracne/config.json", json)
    }

    /// Runs `arac` in the root. `line` is split as a shell would, so `grep 'a b'` is two words.
    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    pub fn run_in(&self, folder: impl AsRef<Path>, line: &str) -> Run {
        Run::of(self.command(line).current_dir(self.path(folder)))
    }

    pub fn run_with_input(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        Run::fed(&mut self.command(line), input.as_ref())
    }

    /// What [`Repo::run`] would run, to adjust and then give to [`Run::of`].
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(ARAC);
        command.args(shlex::split(line).expect("balanced quotes"));
        command
    }

    /// Any program, in the root and with this repository's home.
    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in env::vars_os() {
            if ["ARACNE_", "XDG_", "GIT_", "CARGO_BUILD_", "NO_COLOR"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.root)
            .env("XDG_RUNTIME_DIR", self.beside("run"))
            .env("TMPDIR", self.beside("run"));
        command.env("HOME", self.beside("home")).env("USERPROFILE", self.beside("home"));
        command
    }

    /// The running daemon's process, if there is one. Starts none.
    pub fn daemon_pid(&self) -> Option<u64> {
        self.run("daemon status --json").json()["pid"].as_u64()
    }

    /// The graph, one JSON object a line.
    #[track_caller]
    pub fn export(&self) -> String {
        self.run("export --format jsonl").stdout().to_owned()
    }

    /// The graph that grew through this repository's history equals that of a copy indexed anew.
    #[track_caller]
    pub fn assert_graph_matches_fresh_scan(&self) {
        let (grown, fresh) = (self.export(), Repo::copy_of(&self.root).export());
        let only_in = |one: &str, other: &str| {
            let other: std::collections::HashSet<&str> = other.lines().collect();
            one.lines().filter(|line| !other.contains(line)).take(20).collect::<Vec<_>>().join("\n")
        };
        assert!(
            grown == fresh,
            "the graph differs from a fresh scan's\n--- only in ours\n{}\n--- only in the fresh one\n{}",
            only_in(&grown, &fresh),
            only_in(&fresh, &grown),
        );
    }

    fn with_parents(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

impl Drop for Repo {
    /// A daemon of some other root under the scratch folder exits when that root is deleted.
    fn drop(&mut self) {
        let _ = self.command("daemon stop --root .").output();
    }
}

/// Copies the files, folders and symlinks that `keep` accepts.
pub fn copy_tree(from: &Path, to: &Path, keep: &dyn Fn(&Path) -> bool) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| keep(&entry.path())) {
        let (kind, source, target) = (entry.file_type().unwrap(), entry.path(), to.join(entry.file_name()));
        if kind.is_dir() {
            copy_tree(&source, &target, keep);
        } else if kind.is_file() {
            fs::copy(source, target).unwrap();
        } else if kind.is_symlink() {
            #[cfg(unix)]
            std::os::unix::fs::symlink(fs::read_link(source).unwrap(), target).unwrap();
        }
    }
}

/// Waits for what the daemon does in its own time, such as exiting. An answer never needs this.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !happened() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
