//! `arac ci`.

use super::{STOCK, UPWARD, branched, git, shop};
use crate::builds::{arac, equipped};
use crate::harness::Run;

#[test]
fn a_harmless_branch_passes_and_leaves_no_daemon() {
    let repo = branched();
    repo.write("core/stock.py", STOCK.replace("bool(sku)", "sku != 0"));
    git(&repo, "commit -qam Compare");
    let review = arac(&repo, "ci").json();
    assert_eq!((&review["base"], &review["passed"]), (&"main".into(), &true.into()));
    assert!(review["impact"].to_string().contains("tests/test_cart.py"), "{review:#}");
    assert!(review["metrics"]["packages"].to_string().contains("core"), "{review:#}");
    assert_eq!(repo.daemon_pid(), None);
}

#[test]
fn a_fresh_checkout_shows_what_the_branch_broke_and_not_what_the_base_did_since() {
    let repo = branched();
    repo.write("core/stock.py", STOCK.replace("hold(sku)", "hold(sku, count)"));
    repo.write("core/@team <b>|`x`.py", UPWARD);
    for line in [
        "add -A",
        "commit -qm Break",
        "checkout -q main",
        "rm -q tests/test_cart.py",
        "commit -qm Drop",
        "checkout -q topic",
    ] {
        git(&repo, line);
    }
    let run = arac(&repo, "ci --markdown");
    run.exits(1).shows("<!-- aracne-ci -->\n## Aracne: 2 check(s) failed").shows("| layers | **failed** |");
    run.shows("cli/cart.py:5: [signature_changed]").shows("### Metrics");
    let prose =
        run.stdout().split("```").step_by(2).flat_map(str::lines).filter(|line| line.contains("@team"));
    for line in prose {
        assert!(line.contains("`` core/@team"), "{line}");
    }
}

#[test]
fn a_renamed_or_deleted_file_leaves_its_users_with_warnings() {
    for change in ["mv core/stock.py 'core/the stock.py'", "rm -q core/stock.py"] {
        let repo = branched();
        git(&repo, change);
        git(&repo, "commit -qm Move");
        arac(&repo, "ci --only warnings --markdown").exits(1).shows("cli/cart.py:");
    }
}

#[test]
fn a_base_that_cannot_be_found_is_named_with_its_cause() {
    let repo = shop();
    repo.remove(".git");
    arac(&repo, "ci --root .").exits(2).complains("git");
    git(&repo, "init -q -b main");
    arac(&repo, "ci").exits(2).complains("no commit");

    let repo = branched();
    arac(&repo, "ci --base nowhere").exits(2).complains("nowhere");
    git(&repo, "commit -qm Later --allow-empty");
    let clone = repo.beside("clone");
    git(
        &repo,
        &format!(
            "clone -q --depth 1 --no-single-branch file://{} {}",
            repo.root().display(),
            clone.display()
        ),
    );
    let ci = || Run::of(equipped(repo.command("ci")).current_dir(&clone).env("GITHUB_BASE_REF", "main"));
    ci().exits(2).complains("shallow");
    git(&repo, &format!("-C {} fetch -q --unshallow", clone.display()));
    assert_eq!(ci().json()["base"], "origin/main");
}
