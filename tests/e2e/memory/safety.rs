//! Secrets, hostile names, many writers, and kills.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::{fs, thread};

use serde_json::json;

use super::recall::{embeddings, use_service};
use super::{contents, home, id_of, import, save, shop, stored};
use crate::analysis::{committed, git};
use crate::harness::{ARACD, Repo, Run, eventually};
use crate::search::server::Server;

/// What every secret here holds.
const MARK: &str = "s3cr3tvalue";

#[test]
fn a_secret_in_any_field_goes_nowhere() {
    let (repo, server) = (committed(shop()), Server::start(embeddings));
    use_service(&repo, &server, "model");
    let secrets = [
        format!("ghp_{MARK}0123456789"),
        format!("https://me:{MARK}@db/x"),
        format!("api_key={MARK}"),
        format!("-----BEGIN PRIVATE KEY-----\n{MARK}\n-----END PRIVATE KEY-----"),
        format!("own{MARK}"),
    ];
    for secret in &secrets {
        let run = |line: &str| {
            let line = line.replace('@', &format!("'see {secret}'"));
            let run = Run::of(repo.command(&line).env("DEPLOY_TOKEN", &secrets[4]));
            run.omits(MARK);
            run
        };
        let fields = "--title @ --what @ --why @ --impact @ --details @ --tag @ --source @ --related-file @";
        let saved = run(&format!("memory save --json {fields} --project @"));
        assert_eq!(saved.json()["warnings"][0]["kind"], "redacted");
        run(&format!("memory update {} {fields}", id_of(&saved, "memory")));
        let journey = id_of(&run("memory journey start --json @ --linear-issue-id @"), "journey");
        run(&format!("memory journey update {journey} @"));
        run(&format!("memory journey complete {journey} @"));
        run("memory context --project '*' @");
        git(&repo, &format!("commit -q --allow-empty -m '{secret}' -m '{secret}'"));
        run("memory ingest git");
    }
    let text = &secrets[0];
    import(
        &repo,
        [
            json!({ "type": "memory", "title": text, "what": text, "resources": [text] }),
            json!({ "type": "insight", "insight_type": text, "title": text, "body": text }),
            json!({ "type": "link", "source_type": "memory", "source_id": "1", "target_type": "resource", "target_id": text, "relation": "references" }),
            json!({ "type": "artifact", "artifact_type": "pr", "external_id": text, "title": text, "url": secrets[1], "raw_data": { "password": MARK, "a": [{ text: text }] } }),
        ],
    );
    let sent: String = server.take().iter().map(|it| it.body.to_string()).collect();
    let (kept, logs) = (contents(&home(&repo)), contents(&repo.path(".aracne")));
    assert!(sent.contains("[redacted]") && kept.contains("[redacted]") && logs.contains("daemon.log"));
    for (place, text) in [("the service", sent), ("the home", kept), (".aracne", logs)] {
        assert!(!text.contains(MARK), "a secret reached {place}");
    }
}

#[test]
fn a_projects_name_stays_inside_the_vault() {
    let repo = shop();
    for name in ["../../escape", "/tmp/../escape", r"'..\..\escape'", "escape/"] {
        save(&repo, "T", &format!("--project {name}"));
    }
    import(&repo, [json!({ "type": "memory", "title": "T", "what": "W", "project": "../escape" })]);
    for name in ["..", "/", "'*'"] {
        repo.run(&format!("memory save --title T --what W --project {name}")).exits(2);
    }
    let dated = json!({ "type": "memory", "title": "T", "what": "W", "created_at": "../../x" });
    repo.run_with_input("memory import -", dated.to_string()).exits(2).complains("must be a time");
    for session in repo.run("memory sessions --project '*' --json").json()["sessions"].as_array().unwrap() {
        let path = fs::canonicalize(session["path"].as_str().unwrap()).unwrap();
        assert_eq!(path.parent().unwrap(), fs::canonicalize(home(&repo).join("vault/escape")).unwrap());
    }
}

#[test]
fn eight_repositories_write_at_once_and_lose_nothing() {
    const EACH: usize = 8;
    let repos: Vec<Repo> = (0..8).map(|number| Repo::named(&format!("repo{number}"))).collect();
    let home = repos[0].beside("shared");
    let run = |repo: &Repo, line: &str| Run::of(repo.command(line).env("ARACNE_HOME", &home));
    let save_all = |repo: &Repo| {
        let line = |number| format!("memory save --json --title T{number} --what W --project together");
        (0..EACH).map(|number| id_of(&run(repo, &line(number)), "memory")).collect::<Vec<_>>()
    };
    let saved: Vec<String> = thread::scope(|scope| {
        let writers: Vec<_> = repos.iter().map(|repo| scope.spawn(|| save_all(repo))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let (export, vault) = (run(&repos[0], "memory export"), contents(&home.join("vault")));
    assert_eq!(export.stdout().lines().count(), 1 + 8 * EACH);
    assert!(saved.iter().all(|id| export.stdout().contains(id) && vault.matches(id).count() == 1));
}

#[test]
fn a_kill_loses_no_acknowledged_save() {
    let (repo, mut acknowledged) = (shop(), Vec::new());
    for round in 1..=3 {
        let mut daemon = repo.program(ARACD).spawn().unwrap();
        eventually("it listens", || {
            repo.run("daemon status").code() == Some(0) && repo.daemon_pid().is_some()
        });
        let count = AtomicUsize::new(0);
        let save_some = || {
            let runs = (0..round + 2).map(|_| repo.run("memory save --json --title T --what W"));
            let saved = runs.inspect(|_| _ = count.fetch_add(1, SeqCst)).filter(|run| run.code() == Some(0));
            saved.map(|run| id_of(&run, "memory")).collect::<Vec<_>>()
        };
        thread::scope(|scope| {
            let writers = [scope.spawn(save_some), scope.spawn(save_some)];
            eventually("some are saved", || count.load(SeqCst) >= round);
            daemon.kill().and_then(|()| daemon.wait()).unwrap();
            acknowledged.extend(writers.into_iter().flat_map(|writer| writer.join().unwrap()));
        });
        repo.run("daemon stop").succeeds();
    }
    let kept = stored(&repo, "memory");
    assert!(acknowledged.len() >= 6 && acknowledged.iter().all(|id| kept.iter().any(|it| it["id"] == **id)));
}

#[test]
fn a_damaged_or_later_store_is_named_and_left_alone() {
    let repo = shop();
    save(&repo, "Kept", "--resource total");
    let database = home(&repo).join("memory.db");
    let set_version = |version: u32| {
        rusqlite::Connection::open(&database).unwrap().pragma_update(None, "user_version", version).unwrap()
    };
    set_version(99);
    repo.run("memory save --title T --what W").exits(2).complains("a later Aracne");
    set_version(1);
    assert_eq!(stored(&repo, "memory").len(), 1);

    let damaged = repo.beside("damaged/memory.db");
    repo.write(&damaged, "no database, though long enough to be taken for one".repeat(9));
    let run = |line: &str| Run::of(repo.command(line).env("ARACNE_HOME", damaged.parent().unwrap()));
    run("memory context").exits(2).complains("memory.db: file is not a database");
    run("read total").shows("def total");
    assert!(repo.read(&damaged).starts_with("no database"));
}
