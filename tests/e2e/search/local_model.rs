//! With the real model.

use std::fs;

use super::*;
use crate::harness::eventually;

fn best_by_meaning(repo: &Repo, query: &str) -> String {
    let run = with_model(repo, &format!("search --json {query}"));
    assert!(run.json()["by_meaning"] == true && run.json()["pending"] == 0, "{run}");
    ids(&run).remove(0)
}

#[test]
fn meaning_finds_what_words_cannot_and_follows_edits() {
    let repo = shop();
    with_model(&repo, &format!("search --by words {IN_OTHER_WORDS}")).exits(1);
    assert_eq!(status(&repo)["model_bytes"], 0);
    with_model(&repo, "search --prepare")
        .shows("Declarations: 9; newly embedded: 9")
        .complains("Embedding: 0%");
    assert_eq!(best_by_meaning(&repo, IN_OTHER_WORDS), "post/outbox.send_email");
    assert_eq!(best_by_meaning(&repo, "check login credentials"), "shop/auth.verify_password");
    with_model(&repo, "search volcanic zebras").exits(1);

    repo.write("post/outbox.py", "def resize_image(photo, width):\n    return photo.scaled(width)\n");
    assert_eq!(best_by_meaning(&repo, "make a thumbnail of a picture"), "post/outbox.resize_image");

    // With no search to ask for it.
    let before = status(&repo)["vectors"].as_u64();
    repo.write("shop/auth.py", format!("{AUTH}\n\ndef log_out(user):\n    user.session = None\n"));
    eventually("the new function has a vector", || status(&repo)["vectors"].as_u64() > before);
    with_model(&repo, "search --prepare").succeeds();

    // Vectors are found by content: after a restart, at another path, and as Windows saves a file.
    repo.run("daemon stop").succeeds();
    repo.remove("shop/cart.py").write("moved/cart.py", format!("\u{feff}\r\n{}", CART.replace('\n', "\r\n")));
    with_model(&repo, "--no-daemon search --prepare --json").shows(r#""embedded": 0"#);
    repo.write(".aracne/vectors.redb", "torn");
    with_model(&repo, "search --prepare").shows("newly embedded: 10");
}

#[test]
fn an_idle_model_is_unloaded_and_comes_back() {
    let repo = Repo::with([("outbox.py", MAIL)]);
    assert_eq!(best_by_meaning(&repo, IN_OTHER_WORDS), "outbox.send_email");
    let loaded = status(&repo);
    let on_disk = fs::metadata(model().join("model.safetensors")).unwrap().len();
    assert!(loaded["model_bytes"].as_u64().unwrap().abs_diff(on_disk) < on_disk / 100, "{loaded}");
    assert!(loaded["vectors"] == 2 && loaded["vector_bytes"].as_u64() >= Some(2 * 384), "{loaded}");

    repo.configure(r#"{"embeddings": {"idle_minutes": 0.001}}"#);
    with_model(&repo, "search email").succeeds();
    eventually("the model is unloaded", || status(&repo)["model_bytes"] == 0);
    repo.run("status").shows("2 vectors").shows("model not loaded");
    assert_eq!(best_by_meaning(&repo, IN_OTHER_WORDS), "outbox.send_email");
}

/// candle would give tensors of this size to threads of its own, which spin at full priority.
#[cfg(target_os = "linux")]
#[test]
fn the_model_starts_no_threads_of_its_own() {
    let repo = Repo::with([("outbox.py", format!("def send({}): ...\n", "to, ".repeat(40)))]);
    let mut prepare = repo.command("search --prepare");
    Run::of(prepare.env("ARACNE_MODEL_DIR", model()).env("RAYON_NUM_THREADS", "4")).succeeds();
    let threads = fs::read_dir(format!("/proc/{}/task", repo.daemon_pid().unwrap())).unwrap();
    let names: String = threads.flatten().flat_map(|it| fs::read_to_string(it.path().join("comm"))).collect();
    assert!(names.contains("aracd") && !names.contains("candle"), "{names}");
}

#[test]
fn a_folder_without_a_model_is_named_and_words_still_answer() {
    let repo = shop();
    let run = |line| Run::of(repo.command(line).env("ARACNE_MODEL_DIR", "../weights"));
    run("search smtp").shows("send_email").complains("weights/config.json");
    fs::create_dir(repo.beside("weights")).unwrap();
    fs::copy(model().join("config.json"), repo.beside("weights/config.json")).unwrap();
    fs::write(repo.beside("weights/model.safetensors"), "version https://git-lfs.github.com/spec/v1\n")
        .unwrap();
    run("search smtp").shows("send_email").complains("weights/model.safetensors");
    run("search --prepare").exits(2).complains("cannot load the model");
}
