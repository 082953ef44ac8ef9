//! `--prepare` fetches the default model, here from a mirror.

use std::fs;

use super::server::Server;
use super::*;

#[test]
fn the_model_is_downloaded_only_when_asked_and_only_if_sound() {
    let mut faults = vec![(200, b"<html>Log in</html>".to_vec()), (503, Vec::new())];
    let hub = Server::start(move |asked| match asked.path.rsplit('/').next().unwrap() {
        "tokenizer.json" if !faults.is_empty() => faults.remove(0),
        file => (200, fs::read(model().join(file)).unwrap()),
    });
    let repo = Repo::with([("outbox.py", MAIL)]);
    let run = |line: &str| Run::of(repo.command(line).env("HF_ENDPOINT", &hub.url));
    let folder = repo.beside("home/.cache/aracne/models/all-MiniLM-L6-v2");

    run("search email").succeeds();
    assert!(hub.take().is_empty());
    run("search --prepare").exits(2).complains("the checksum is wrong").complains("ARACNE_MODEL_DIR");
    run("search --prepare").exits(2).complains("503");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    run("search --prepare").shows("all-MiniLM-L6-v2").complains("Downloading the model");
    run(&format!("search {IN_OTHER_WORDS}")).shows("send_email").is_quiet();

    hub.take();
    fs::write(folder.join("config.json"), "{").unwrap();
    run("search --prepare").succeeds();
    assert_eq!(hub.take().len(), 1);
}
