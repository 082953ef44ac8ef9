//! No value of a `.env` file is shown, sent or stored.

use std::fs;
use std::path::Path;

use serde_json::json;

use super::{commit, site};
use crate::harness::{Repo, Run};
use crate::search::server::Server;

/// In every value, in a comment, and on a line of a value that looks like a name of its own.
const SECRET: &str = "zq9hunter";
const ENV: &str = "# OLD_KEY=zq9hunter\nAPP_NAME=zq9hunter # zq9hunter\nexport KEY=\"one\nzq9hunter=two\"\n";

fn with_secrets() -> Repo {
    let repo = site();
    repo.write(".env", ENV).write(".env.example", ENV);
    repo
}

#[track_caller]
fn assert_clean(what: &str, bytes: &[u8]) {
    assert!(!String::from_utf8_lossy(bytes).to_lowercase().contains(SECRET), "{what} has a value");
}

#[track_caller]
fn assert_run_is_clean(line: &str, run: &Run) {
    assert_clean(line, &[run.stdout_bytes(), run.stderr().as_bytes()].concat());
}

/// Gives how many files it read.
fn assert_folder_is_clean(folder: &Path) -> usize {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let count = |path: &Path| match fs::read(path) {
        Ok(bytes) => {
            assert_clean(&path.display().to_string(), &bytes);
            1
        }
        Err(_) if path.is_dir() => assert_folder_is_clean(path),
        Err(_) => 0,
    };
    paths.map(|path| count(&path)).sum()
}

#[test]
fn no_command_shows_or_stores_a_value() {
    let repo = with_secrets();
    commit(&repo);
    repo.configure(r#"{"read": {"context_filter": "full"}}"#).write(".env.example", "OTHER=zq9hunter\n");
    let showing_names = [
        "read .env",
        "read .env:APP_NAME",
        "read make",
        "grep -C 3 APP_NAME",
        "grep . .env",
        "search 'app name'",
        "outline .env",
        "context .env",
        "impact --details",
        "impact .env --details",
        "resource list",
        "export",
    ];
    for line in showing_names.into_iter().flat_map(|line| [line.to_owned(), format!("{line} --json")]) {
        assert_run_is_clean(&line, repo.run(&line).shows("APP_NAME"));
    }
    repo.run("grep zq9h").exits(1);
    repo.run("search zq9hunter").exits(1);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(".env", repo.path("settings.txt")).unwrap();
        assert_run_is_clean("a link", repo.run("read settings.txt").shows("APP_NAME=<hidden>"));
    }

    let edit = json!({ "file_path": ".env", "old_string": "APP_NAME", "new_string": "NAME" });
    assert_run_is_clean(
        "edit",
        repo.run_with_input("edit", edit.to_string()).exits(1).complains("stored for undo"),
    );
    assert_eq!(repo.read(".env"), ENV);

    repo.run("daemon stop").succeeds();
    assert!(
        String::from_utf8_lossy(&fs::read(repo.path(".aracne/index.redb")).unwrap()).contains("APP_NAME")
    );
    assert!(
        [repo.path(".aracne"), repo.beside("home"), repo.beside("run")]
            .iter()
            .map(|it| assert_folder_is_clean(it))
            .sum::<usize>()
            > 1
    );
}

#[test]
fn no_value_is_sent_to_be_embedded_or_described() {
    let (repo, server) = (with_secrets(), Server::start(|_| (400, b"{}".to_vec())));
    let service =
        json!({ "provider": "openai", "base_url": format!("{}/v1", server.url), "api_key_env": "PASS" });
    let mut descriptions = service.clone();
    descriptions["kinds"] = json!(["env_var"]);
    repo.configure(&json!({ "embeddings": service, "descriptions": descriptions }).to_string());
    repo.run("trust -y").succeeds();
    for line in ["search --prepare", "descriptions generate"] {
        assert_clean(line, Run::of(repo.command(line).env("PASS", "none")).stderr().as_bytes());
        let sent: String = server.take().iter().map(|asked| asked.body.to_string()).collect();
        assert!(sent.contains("APP_NAME=<hidden>"), "{line} sent {sent}");
        assert_clean(line, sent.as_bytes());
    }
}

#[test]
#[cfg(feature = "viz")]
fn the_map_has_the_names_and_no_value() {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::process::Stdio;

    let repo = with_secrets();
    let mut server = repo.command("viz serve --addr 127.0.0.1:0 --json");
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let announced = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let announced: serde_json::Value = serde_json::from_str(&announced).unwrap();
    let replies = ["node/.env:APP_NAME", "node/.env", "summary"].map(|route| {
        let (address, mut reply) = (announced["address"].as_str().unwrap(), String::new());
        let mut stream = std::net::TcpStream::connect(address).unwrap();
        write!(stream, "GET /api/{route} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    });
    server.kill().and_then(|()| server.wait()).unwrap();

    for (reply, wanted) in replies.iter().zip(["APP_NAME=<hidden>", "KEY=<hidden>", "config_ref"]) {
        assert!(reply.contains(wanted), "{reply}");
        assert_clean("the map", reply.as_bytes());
    }
}
