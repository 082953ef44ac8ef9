//! The bridge when the daemon or the host stops, hangs or dies.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::thread;

use aracne_proto::lock::Record;
use serde_json::{Value, json};

use super::host::{Host, cancellation, request, text_of, tool_call};
use super::{GENERIC, kitchen};
use crate::harness::{ARAC, Repo, Run, eventually};

fn signal(repo: &Repo, signal: &str, pid: u64) {
    Run::of(repo.program("sh").args(["-c", &format!("kill -{signal} {pid}")])).succeeds();
}

/// An edit that shows if it was made twice.
fn append_a_zero() -> Value {
    json!({ "file_path": "pan.py", "old_string": "return 1", "new_string": "return 10" })
}

#[test]
fn the_next_call_works_after_the_daemon_stops_or_is_killed() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    let kill = || {
        signal(&repo, "KILL", repo.daemon_pid().unwrap());
        let lock = File::open(repo.path(".aracne/daemon.lock")).unwrap();
        eventually("the daemon is dead", || lock.try_lock_shared().is_ok());
    };
    let stop = || _ = repo.run("daemon stop").succeeds();

    for end in [&stop as &dyn Fn(), &kill] {
        end();
        host.answer("edit", append_a_zero());
        end();
        for id in 0..8 {
            host.send(tool_call(id, "read", json!({ "ids": "fry" })));
        }
        assert!((0..8).all(|_| text_of(&host.reply(), false).contains("return 10")));
    }
    assert!(repo.read("pan.py").ends_with("return 100\n"));
    assert_eq!(repo.run("daemon logs").stdout().matches(" serves ").count(), 5);
}

/// Stands between new clients and the daemon, and hangs up in place of passing on a reply with `text`.
fn lose_replies_with(repo: &Repo, text: &'static str) {
    let mut record = Record::read(&repo.path(".aracne")).unwrap();
    let real = record.socket.clone();
    fs::DirBuilder::new().mode(0o700).create(repo.beside("relay")).unwrap();
    record.socket = repo.beside("relay").join(real.file_name().unwrap());
    let listener = UnixListener::bind(&record.socket).unwrap();
    record
        .write(&fs::OpenOptions::new().write(true).open(repo.path(".aracne/daemon.lock")).unwrap())
        .unwrap();
    thread::spawn(move || -> io::Result<()> {
        loop {
            let (mut client, mut daemon) = (listener.accept()?.0, UnixStream::connect(&real)?);
            let (mut requests, mut forwarded) = (client.try_clone()?, daemon.try_clone()?);
            thread::spawn(move || io::copy(&mut requests, &mut forwarded));
            thread::spawn(move || {
                let mut buffer = [0; 1 << 16];
                while let Ok(length @ 1..) = daemon.read(&mut buffer)
                    && memchr::memmem::find(&buffer[..length], text.as_bytes()).is_none()
                {
                    client.write_all(&buffer[..length])?;
                }
                client.shutdown(Shutdown::Both)
            });
        }
    });
}

#[test]
fn a_write_whose_reply_is_lost_is_not_sent_again() {
    let repo = kitchen();
    repo.run("scan").succeeds();
    lose_replies_with(&repo, "edit succeeded");
    let mut host = Host::start(&repo, GENERIC);

    host.fails("edit", append_a_zero(), "The change may have been made");

    assert!(host.answer("read", json!({ "ids": "fry" })).contains("return 10\n"));
}

#[test]
fn a_waiting_call_delays_no_other_and_can_be_cancelled() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    let daemon = repo.daemon_pid().unwrap();
    signal(&repo, "STOP", daemon);

    host.send(tool_call(1, "edit", append_a_zero())).send(tool_call("1", "read", json!({ "ids": "fry" })));
    let first = host.send(request(2, "ping", json!({}))).reply();
    let second = host.send(cancellation(1)).send(request(3, "ping", json!({}))).reply();
    signal(&repo, "CONT", daemon);

    let replies = [vec![first, second], host.hang_up()].concat();
    assert_eq!(json!(replies.iter().map(|reply| &reply["id"]).collect::<Vec<_>>()), json!([2, 3, "1"]));
    assert!(repo.read("pan.py").ends_with("return 1\n"));
}

#[test]
fn the_bridge_exits_when_its_host_dies_though_its_input_stays_open() {
    let repo = kitchen();
    // The last command keeps the shell from replacing itself with the bridge.
    let mut host = Host::of(repo.program("sh").args(["-c", "\"$0\" serve --harness generic; true", ARAC]));
    host.ask("ping", json!({}));
    host.process.kill().unwrap();
    assert_eq!(host.next(), None);
}

#[test]
fn with_no_daemon_a_child_answers_and_ends_with_the_bridge() {
    let repo = kitchen();
    let mut host = Host::start(&repo, "serve --harness generic --no-daemon");
    host.answer("edit", append_a_zero());
    assert!(host.answer("read", json!({ "ids": "fry" })).contains("return 10"));
    assert_eq!(host.hang_up(), [Value::Null; 0]);
    assert_eq!(repo.daemon_pid(), None);
    assert!(repo.path(".aracne/index.redb").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_that_dies_is_replaced() {
    let repo = kitchen();
    let mut host = Host::start(&repo, "serve --harness generic --no-daemon");
    let children = Run::of(repo.program("pgrep").args(["-P", &host.process.id().to_string()]));
    signal(&repo, "KILL", children.stdout().trim().parse().unwrap());
    assert!(host.answer("read", json!({ "ids": "fry" })).contains("def fry"));
}
