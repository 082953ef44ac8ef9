//! `setup`, `disable`, `doctor` and `init`, as far as they can be seen without a real agent.

mod doctor;
#[cfg(unix)]
mod init;
mod users_files;
mod wiring;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use crate::harness::{ARAC, Repo, Run};

const EVERY_HOST: &str = "--claude --opencode --codex --cursor --gemini";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const OPENCODE_SETTINGS: &str = ".opencode/opencode.json";

/// A real checkout with these files committed.
fn checkout<C: AsRef<[u8]>>(files: impl IntoIterator<Item = (&'static str, C)>) -> Repo {
    let repo = Repo::with(files);
    repo.write("pan.py", "def fry(): pass\n");
    git(&repo, "init -q");
    commit(&repo);
    repo
}

fn project() -> Repo {
    checkout::<&str>([])
}

fn commit(repo: &Repo) {
    git(repo, "add -A");
    git(repo, "-c user.name=test -c user.email=test@example.com commit -qm files");
}

fn git(repo: &Repo, line: &str) -> String {
    Run::of(repo.program("git").args(line.split(' '))).stdout().to_owned()
}

/// As after an installation: with our programs on the PATH.
fn installed(command: &mut Command) -> &mut Command {
    let path = env::var_os("PATH").unwrap();
    let folders = [Path::new(ARAC).parent().unwrap().to_owned()].into_iter().chain(env::split_paths(&path));
    command.env("PATH", env::join_paths(folders).unwrap())
}

fn settings(repo: &Repo, path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

/// Every file in and beside the repository, the home folder's too, except the daemon's and git's own.
fn snapshot(repo: &Repo) -> BTreeMap<PathBuf, String> {
    let (mut files, mut paths) = (BTreeMap::new(), vec![repo.beside(""), repo.path(".git/info")]);
    while let Some(path) = paths.pop() {
        if let Ok(target) = fs::read_link(&path) {
            files.insert(path, format!("-> {}", target.display()));
        } else if path.is_file() {
            let content = format!(
                "{:?} {}",
                path.metadata().unwrap().permissions(),
                fs::read(&path).unwrap().escape_ascii()
            );
            files.insert(path, content);
        } else if path.is_dir() && ![".git", ".aracne", "run"].iter().any(|name| path.ends_with(name)) {
            paths.extend(fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
            files.insert(path, "folder".to_owned());
        }
    }
    files
}
