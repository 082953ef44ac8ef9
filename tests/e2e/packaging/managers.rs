//! The .deb under dpkg, and the wheel under pipx and uv.

use std::fs;

use super::{assert_survives, assert_works, kitchen, pack, tool};
use crate::harness::Run;

#[test]
fn dpkg_installs_and_reinstalls_the_deb() {
    let repo = kitchen();
    let deb = pack(&repo, "deb", ".deb");
    Run::of(repo.program("dpkg-deb").arg("--field").arg(&deb).arg("Depends")).shows("libc6 (>= 2.");
    let system = repo.beside("system");
    fs::create_dir_all(system.join("var/lib/dpkg/updates")).unwrap();
    fs::write(system.join("var/lib/dpkg/status"), "").unwrap();
    let install = || {
        // A system of its own, which has no record of libc.
        let mut dpkg = repo.program("dpkg");
        dpkg.args(["--force-depends,not-root,bad-path,unsafe-io", "--log=/dev/null", "--path-include=*"]);
        Run::of(dpkg.arg("--root").arg(&system).arg("--install").arg(&deb)).succeeds();
    };

    install();

    assert!(system.join("usr/share/man/man1/arac-read.1.gz").is_file());
    assert_works(&repo, &system.join("usr/bin"));
    assert_survives(&repo, &system.join("usr/bin"), install);
}

#[test]
fn pipx_and_uv_link_to_the_programs_themselves() {
    let repo = kitchen();
    let wheel = pack(&repo, "wheel", ".whl");
    assert!(wheel.to_string_lossy().contains("-py3-none-manylinux_2_"), "{wheel:?}");
    let python = super::built().with_file_name("packaging/bin/python3");
    let install = |manager: &str, words: &[&str]| {
        let mut command = tool(&repo, manager);
        command.env("PIPX_BIN_DIR", repo.beside("pipx")).env("UV_TOOL_BIN_DIR", repo.beside("uv"));
        Run::of(command.env("UV_OFFLINE", "1").args(words).arg("--python").arg(&python).arg(&wheel))
            .succeeds();
    };

    install("pipx", &["install"]);
    install("uv", &["tool", "install"]);

    for bin in [repo.beside("pipx"), repo.beside("uv")] {
        for program in ["arac", "aracd", "arac-hook"].map(|name| bin.join(name)) {
            assert!(program.is_symlink());
            Run::of(repo.program("head").arg("-c4").arg(program)).prints("\x7fELF");
        }
        assert_works(&repo, &bin);
    }
    // Else uv would link the very same files from its cache.
    let reinstall = || install("uv", &["tool", "install", "--reinstall", "--link-mode=copy"]);
    assert_survives(&repo, &repo.beside("uv"), reinstall);
}
