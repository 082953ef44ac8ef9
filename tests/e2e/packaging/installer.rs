//! The archive, and `install.sh`.

use std::fs;
use std::path::Path;

use super::{CHECKOUT, assert_works, kitchen, pack};
use crate::daemon_life::install_old_release;
use crate::harness::{Repo, Run};

fn files_under(repo: &Repo, folder: &Path) -> String {
    Run::of(repo.program("find").arg(folder).args(["!", "-type", "d"])).stdout().to_owned()
}

#[test]
fn it_upgrades_under_a_running_daemon_and_uninstalls() {
    let repo = kitchen();
    pack(&repo, "archive", ".tar.gz");
    let prefix = repo.beside("it's mine");
    let (bin, share) = (prefix.join("bin"), prefix.join("share"));
    fs::create_dir(&prefix).unwrap();
    fs::rename(install_old_release(&repo).parent().unwrap(), &bin).unwrap();
    let arac = |words: &[&str]| Run::of(repo.program(bin.join("arac")).args(words));
    arac(&["update-description", "fry", "function", "Cooks in oil"]).succeeds();
    arac(&["daemon", "status"]).shows("version: 0.0.0");

    // As `curl … | sh` runs it.
    let script = fs::read(repo.beside("dist/install.sh")).unwrap();
    let from = format!("file://{}", repo.beside("dist").display());
    let install = |words: &[&str]| {
        Run::fed(repo.program("sh").args(["-s", "--", "--prefix"]).arg(&prefix).args(words), &script)
    };
    install(&["--from", &from]).shows("not on your PATH");

    arac(&["grep", "oil"]).shows("Cooks in oil");
    arac(&["daemon", "status"]).shows(concat!("version: ", env!("CARGO_PKG_VERSION")));
    assert_works(&repo, &bin);

    let notices = fs::read_to_string(share.join("doc/aracne/THIRD-PARTY-NOTICES")).unwrap();
    assert!(
        notices.contains("\ntree-sitter-python ") && notices.contains("Mozilla Public License Version 2.0")
    );
    assert!(!notices.contains("\naracne-") && !notices.contains("\nserde_derive "));

    let mut man = repo.program("man");
    Run::of(man.arg("-M").arg(share.join("man")).arg("arac-grep")).shows("--ignore-case");
    let complete =
        r#". "$0"; COMP_WORDS=(arac read --fu); COMP_CWORD=2; _arac arac --fu read; echo $COMPREPLY"#;
    let mut bash = repo.program("bash");
    Run::of(bash.args(["-c", complete]).arg(share.join("bash-completion/completions/arac")))
        .prints("--full\n");

    fs::write(bin.join("neighbour"), "").unwrap();
    install(&["--uninstall"]).shows("Removed");
    assert_eq!(files_under(&repo, &prefix), format!("{}/neighbour\n", bin.display()));
}

#[test]
fn it_changes_nothing_unless_the_archive_matches_its_sum_and_runs() {
    let repo = Repo::with([("prefix/bin/arac", "earlier")]);
    let script = format!("{CHECKOUT}/packaging/install.sh");
    let shell = |line: &str| Run::of(repo.program("sh").args(["-ec", line, &script])).stdout().to_owned();
    let name = format!("arac-{}", shell(r#""$0" --print-system"#).trim());
    let refuses = |cause: &str, words: &[&str]| {
        let mut install = repo.program(&script);
        Run::of(install.args(["--from", ".", "--prefix", "prefix"]).args(words)).exits(1).complains(cause);
        assert_eq!(files_under(&repo, "prefix".as_ref()), "prefix/bin/arac\n");
        assert_eq!(repo.read("prefix/bin/arac"), "earlier");
    };
    repo.write(format!("{name}/bin/aracd"), "#!/bin/sh\nexit 1\n");
    shell(&format!("chmod +x {name}/bin/aracd; tar -czf {name}.tar.gz {name}"));
    refuses("cannot get SHA256SUMS", &[]);

    let sums = shell("sha256sum *.tar.gz");
    for saved in [sums.clone(), sums.replace('\n', "\r\n"), sums.replace("  ", " *")] {
        repo.write("SHA256SUMS", saved);
        refuses("does not run here", &[]);
    }
    refuses(&format!("lists no {name}-basic.tar.gz"), &["--basic"]);

    shell(&format!("echo more >>{name}.tar.gz"));
    refuses("does not match SHA256SUMS", &[]);
}
