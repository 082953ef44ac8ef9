//! `Changes` and `Watch`.

use std::time::Duration;

use aracne_client::channel::Client;
use aracne_proto::v1::{ChangesReply, ChangesRequest};
use tonic::{Code, Streaming};

use super::{broken_cart, shop};
use crate::api::connect;

async fn poll(client: &Client, since: u64) -> ChangesReply {
    client.editor().changes(ChangesRequest { since }).await.unwrap().into_inner()
}

async fn watch(client: &Client, since: u64) -> Streaming<ChangesReply> {
    client.editor().watch(ChangesRequest { since }).await.unwrap().into_inner()
}

async fn next(stream: &mut Streaming<ChangesReply>) -> tonic::Result<ChangesReply> {
    let message = tokio::time::timeout(Duration::from_secs(120), stream.message()).await;
    message.expect("an update").map(Option::unwrap)
}

#[tokio::test]
async fn a_poll_names_what_changed_went_or_is_affected() {
    let repo = shop();
    repo.write("old.py", "x = 1\n");
    let client = connect(&repo).await;
    let first = poll(&client, 0).await;
    assert!(first.reload);

    repo.write("NOTES.md", "no source");
    assert_eq!(poll(&client, first.revision).await, ChangesReply { reload: false, ..first.clone() });

    repo.write("cart.py", broken_cart()).rename("old.py", "new.py");
    let ChangesReply { revision, reload, changed, removed, affected } = poll(&client, first.revision).await;
    assert!(!reload);
    assert_eq!([changed, removed, affected].map(|it| it.join(" ")), ["cart.py new.py", "old.py", "till.py"]);

    repo.configure(r#"{"scan": {"ignore": ["new.py"]}}"#);
    assert!(poll(&client, revision).await.reload);
}

#[tokio::test]
async fn a_revision_of_an_earlier_daemon_means_reload() {
    let repo = shop();
    let earlier = poll(&connect(&repo).await, 0).await.revision;
    repo.run("daemon stop").succeeds();

    let client = connect(&repo).await;
    for round in 0..4 {
        assert!(poll(&client, earlier).await.reload);
        repo.write("more.py", format!("x = {round}\n"));
    }
    assert!(next(&mut watch(&client, earlier).await).await.unwrap().reload);
}

#[tokio::test]
async fn a_save_reaches_a_watcher_unasked_and_so_does_a_stop() {
    for watcher in ["auto", "notify", "poll"] {
        let repo = shop();
        repo.configure(&format!(r#"{{"daemon": {{"watcher": "{watcher}"}}}}"#));
        let mut stream = watch(&connect(&repo).await, 0).await;
        assert!(next(&mut stream).await.unwrap().reload);

        std::fs::write(repo.beside("new.py"), "x = 1\n").unwrap();
        repo.rename(repo.beside("new.py"), "new.py");
        assert_eq!(next(&mut stream).await.unwrap().changed, ["new.py"], "with {watcher}");

        let stopping = repo.command("daemon stop").stdout(std::process::Stdio::null()).spawn();
        assert_eq!(next(&mut stream).await.unwrap_err().code(), Code::Unavailable);
        tokio::task::spawn_blocking(|| stopping.unwrap().wait()).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_watcher_that_stops_reading_holds_nobody_up_and_is_told_to_reload() {
    let repo = shop();
    let (stalled, busy) = (connect(&repo).await, connect(&repo).await);
    let mut revision = poll(&busy, 0).await.revision;
    let mut unread = watch(&stalled, revision).await;

    // Each round lists 200 long paths: together, more than HTTP/2's window and the daemon's log hold.
    let deep = vec!["d".repeat(200); 4].join("/");
    for file in 0..200 {
        repo.write(format!("{deep}/{file}.py"), "from hub import spoke\n");
    }
    for round in 0..48 {
        repo.write("hub.py", format!("def spoke(with_{round}): pass\n"));
        let reply = poll(&busy, revision).await;
        assert_eq!(reply.changed.len() + reply.affected.len(), 201);
        revision = reply.revision;
    }

    let mut was_told = false;
    loop {
        let update = next(&mut unread).await.unwrap();
        was_told |= update.reload;
        if update.revision == revision {
            break;
        }
    }
    assert!(was_told);
}
