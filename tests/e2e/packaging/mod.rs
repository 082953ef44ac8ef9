//! The packages, made of these very binaries, installed outside the checkout as a user would.
#![cfg(target_os = "linux")]

mod installer;
mod managers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::builds::equipped;
use crate::harness::{ARAC, Repo, Run, eventually};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

fn built() -> &'static Path {
    Path::new(ARAC).parent().unwrap()
}

fn kitchen() -> Repo {
    Repo::with([("pan.py", "def fry(): pass\n")])
}

/// A program that finds the tools of `tests/needs/packaging`.
fn tool(repo: &Repo, program: impl AsRef<Path>) -> Command {
    let tools = built().with_file_name("packaging/bin");
    let path = env::var_os("PATH").unwrap();
    let mut command = repo.program(program);
    command.env("PATH", env::join_paths([tools].into_iter().chain(env::split_paths(&path))).unwrap());
    command
}

/// Packs one format into `dist` beside the repository, and returns the package, whose name has this `end`.
fn pack(repo: &Repo, format: &str, end: &str) -> PathBuf {
    let (programs, dist) = (repo.beside("programs"), repo.beside("dist"));
    fs::create_dir(&programs).unwrap();
    // A third of a debug build is names.
    for name in ["arac", "aracd", "arac-hook", "aracne-manual"] {
        Run::of(repo.program("strip").arg(built().join(name)).arg("-o").arg(programs.join(name))).succeeds();
    }
    let mut pack = tool(repo, format!("{CHECKOUT}/packaging/pack"));
    Run::of(pack.args(["--quick", "--out"]).arg(&dist).arg(programs).arg(format)).shows(end);
    Run::of(repo.program("sha256sum").args(["--check", "SHA256SUMS"]).current_dir(&dist)).shows(end);
    let mut files = fs::read_dir(dist).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.to_string_lossy().ends_with(end)).unwrap()
}

/// A read, two searches, the hook and the map, in yet another repository.
fn assert_works(repo: &Repo, bin: &Path) {
    Run::of(repo.program(format!("{CHECKOUT}/tests/install/smoke")).arg(bin).arg("full")).shows("works");
}

/// The same version comes again while its daemon runs: no command fails, and the daemon makes way.
fn assert_survives(repo: &Repo, bin: &Path, reinstall: impl Fn()) {
    let arac = |words: &[&str]| Run::of(repo.program(bin.join("arac")).args(words));
    let pid = || arac(&["daemon", "status", "--json"]).json()["pid"].as_u64();
    arac(&["read", "fry"]).shows("def fry");
    let old = pid().unwrap();

    reinstall();

    repo.write("pot.py", "def boil(): pass\n");
    arac(&["read", "boil"]).shows("def boil");
    let lock = fs::File::open(repo.path(".aracne/daemon.lock")).unwrap();
    // Asking would keep it busy.
    let has_left = || {
        let log = repo.read(".aracne/daemon.log");
        log.matches(" serves ").count() > 1 || lock.try_lock_shared().is_ok()
    };
    eventually("the old daemon makes way", has_left);
    drop(lock);
    arac(&["read", "boil"]).shows("def boil");
    assert_ne!(pid().unwrap(), old);
}

#[test]
fn actionlint_accepts_the_release_workflow() {
    let workflow = fs::read_to_string(format!("{CHECKOUT}/.github/workflows/release.yml")).unwrap();
    let lint = |text: &str| {
        let repo = Repo::with([(".github/workflows/release.yml", text)]);
        Run::of(&mut equipped(repo.program("actionlint")))
    };
    lint(&workflow).prints("");
    lint(&workflow.replace("matrix.runner", "matrix.walker")).exits(1).shows("walker");
}

#[test]
fn pack_refuses_what_it_cannot_pack() {
    let repo = kitchen();
    let pack = |folder: &Path, format| {
        let mut pack = tool(&repo, format!("{CHECKOUT}/packaging/pack"));
        Run::of(pack.args(["--out", "dist"]).arg(folder).arg(format))
    };
    pack(repo.root(), "archive").exits(1).complains("has no arac");
    pack(built(), "rpm").exits(1).complains("choose archive, deb or wheel");
    assert!(!repo.path("dist").exists());
}
