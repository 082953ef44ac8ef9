//! A search is of the code as it is now.

use super::*;

#[test]
fn a_search_sees_every_change() {
    let repo = shop();
    assert_eq!(best(&repo, "smtp"), "post/outbox.send_email");
    repo.write("post/outbox.py", MAIL.replace("smtp", "pigeon"));
    repo.run("search smtp").exits(1);
    repo.rename("post", "loft");
    assert_eq!(best(&repo, "pigeon"), "loft/outbox.send_email");
    repo.run("scan --hard").succeeds();
    assert_eq!(best(&repo, "pigeon"), "loft/outbox.send_email");
    repo.remove("loft");
    repo.run("search pigeon").exits(1);
}

#[test]
fn a_written_description_is_searched_until_it_is_cleared() {
    let repo = shop();
    repo.run("search fingerprint").exits(1);
    repo.run("update-description shop/auth.digest function 'Takes a fingerprint.'").succeeds();
    assert_eq!(best(&repo, "fingerprint"), "shop/auth.digest");
    repo.run("descriptions clear").succeeds();
    repo.run("search fingerprint").exits(1);
}

#[test]
fn after_random_edits_the_scores_are_those_of_a_fresh_index() {
    const SEARCH: &str = "search --json -n 0 load the total price";
    let mut random = fastrand::Rng::with_seed(5);
    let names = ["load", "load_price", "total", "total_price", "save"];
    let repo = shop();
    for step in 1..=30 {
        let mut pick = || (random.usize(..4), names[random.usize(..names.len())]);
        let ((file, name), (other, callee)) = (pick(), pick());
        repo.write(
            format!("m{file}.py"),
            format!("import m{other}\n\ndef {name}():\n    m{other}.{callee}()\n"),
        );
        if step % 7 == 0 {
            repo.remove(format!("m{file}.py"));
        }
        let grown = repo.run(SEARCH);
        if step % 10 == 0 {
            assert_eq!(grown.stdout(), Repo::copy_of(repo.root()).run(SEARCH).stdout());
        }
    }
}
