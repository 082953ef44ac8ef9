//! `arac refactor`, and edits that address a declaration.

mod adapters;
mod addressed;
mod programs;
mod refusals;
mod renames;
mod safety;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::Repo;

const PAN: &str = "\
def fry(food, minutes):
    heat = minutes * 2
    note = food + ' fried'
    return note * heat
";
const COOK: &str = "from pan import fry\n\n\ndef dinner():\n    return fry('egg', 3)\n";

fn kitchen() -> Repo {
    Repo::with([("pan.py", PAN), ("cook.py", COOK)])
}

/// Every file but the daemon's own.
fn snapshot(repo: &Repo) -> BTreeMap<PathBuf, Vec<u8>> {
    fn gather(folder: &Path, into: &mut BTreeMap<PathBuf, Vec<u8>>) {
        for path in
            fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).filter(|it| !it.ends_with(".aracne"))
        {
            match path.is_dir() {
                true => gather(&path, into),
                false => drop(into.insert(path.clone(), fs::read(path).unwrap())),
            }
        }
    }
    let mut files = BTreeMap::new();
    gather(repo.root(), &mut files);
    files
}

#[track_caller]
fn apply(repo: &Repo, line: &str) {
    repo.run(&format!("refactor {line} --apply")).succeeds();
}

#[track_caller]
fn refuses(repo: &Repo, line: &str, why: &str) {
    let before = snapshot(repo);
    repo.run(&format!("refactor {line} --apply")).exits(1).complains(why);
    assert_eq!(snapshot(repo), before);
}

#[track_caller]
fn assert_has(repo: &Repo, path: &str, parts: &[&str]) {
    let text = repo.read(path);
    for part in parts {
        assert!(text.contains(part), "{path} lacks {part:?}:\n{text}");
    }
}
