//! `impact` in each state that a repository can be in.

use super::{commit, committed, git, replace, rows, shop};
use crate::harness::Run;

#[test]
fn without_git_or_commits_it_names_the_cause_and_targets_still_work() {
    let repo = shop();
    let _ = std::fs::remove_dir_all(repo.path(".git"));
    repo.configure("{}");
    repo.run("impact").exits(1).complains("not a git repository");
    git(&repo, "init -q");
    repo.run("impact").exits(1).complains("no commits yet");
    repo.run("impact --base main").exits(1).complains("no commits yet");
    Run::of(repo.command("impact").env("PATH", repo.beside("home"))).exits(1).complains("git is not on PATH");
    repo.run("impact total").succeeds().shows("shop/cart.py");
}

#[test]
fn a_base_means_what_the_branch_changed_since_it_left() {
    let repo = committed(shop());
    git(&repo, "branch work");
    replace(&repo, "shop/prices.py", "return 0", "return 1");
    commit(&repo);
    git(&repo, "switch -q work");
    replace(&repo, "web/views.py", "return cart", "return not cart");
    commit(&repo);
    repo.write("web/new.py", "def fresh(): pass\n");
    let changed =
        rows(&repo.run("impact --base main --json").json()["changed"], &["/resource/id", "/change"]);
    assert_eq!(changed, ["web/views.pay modified", "web/new.fresh added", "web/new.py added"]);

    repo.run("impact --base mian").exits(1).complains("unknown base `mian`");
    repo.run("impact --base=--output=written").exits(1).complains("unknown base");
    assert!(!repo.path("written").exists());
    git(&repo, "checkout -q --orphan apart");
    commit(&repo);
    repo.run("impact --base main").exits(1).complains("no commit in common");
}

#[test]
fn a_shallow_clone_works_as_far_as_it_reaches() {
    let origin = committed(shop());
    replace(&origin, "shop/prices.py", "return 0", "return 1");
    commit(&origin);
    let clone = crate::harness::Repo::named("clone");
    for marker in [".git", ".aracne"] {
        let _ = std::fs::remove_dir_all(clone.path(marker));
    }
    git(&clone, &format!("clone -q --depth 1 'file://{}' .", origin.root().display()));
    clone.run("impact --base HEAD~1").exits(1).complains("shallow").complains("--unshallow");
    replace(&clone, "shop/prices.py", "return 1", "return 2");
    clone.run("impact --tests").prints("tests/test_other.py\n");
}

#[test]
fn a_deleted_or_renamed_file_reaches_those_who_imported_it() {
    let repo = committed(shop());
    repo.rename("shop/cart.py", "shop/basket.py");
    for is_staged in [false, true] {
        if is_staged {
            git(&repo, "add -A");
        }
        let run = repo.run("impact");
        run.shows("Changed (1):\n  shop/basket.py (renamed) from shop/cart.py").shows("web/views.py depth 1");
        run.shows("shop/cart.Cart: removed, 2 consumers").shows("tests/test_views.py");
    }
    repo.remove("shop/basket.py");
    repo.run("impact")
        .shows("shop/cart.Cart (removed, public)")
        .shows("web/views.py depth 1")
        .omits("basket");
}

#[test]
fn odd_paths_and_a_root_below_gits_are_followed() {
    let repo = shop();
    repo.write("my app/café \"x\".py", "def fry():\n    return 1\n");
    repo.write("my app/my tests/test_it all.py", "def test_it():\n    assert 1\n");
    let repo = committed(repo);
    replace(&repo, "my app/café \"x\".py", "1", "2");
    replace(&repo, "my app/my tests/test_it all.py", "1", "2");
    replace(&repo, "shop/prices.py", "return 0", "return 1");
    repo.run("impact").shows("my app/café \"x\".py:1-2").shows("unrelated");
    repo.write("my app/.aracne/config.json", "{}");
    repo.run_in("my app", "impact --no-daemon").shows(" café \"x\".py:1-2").omits("prices");
    repo.run_in("my app", "impact --no-daemon --tests").prints("my tests/test_it all.py\n");
}
