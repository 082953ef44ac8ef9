//! Each stored format as it was released, in `stored/`. Such a file is never made again: a new format gets
//! a new one. `state.redb` is in `stored_state`, and `descriptions.jsonl` in `descriptions::sidecar`.

use std::fs;

use crate::harness::Repo;
use crate::stored_state::unpacked;

fn hall() -> Repo {
    Repo::with([
        ("pan.py", "def fry(): pass\n"),
        ("hall/serve.py", "from pan import fry\ndef serve(): fry()\n"),
    ])
}

#[test]
fn an_index_of_another_build_is_rebuilt_without_a_word() {
    let repo = hall();
    repo.write(".aracne/index.redb", unpacked(include_bytes!("../stored/index-1.redb.gz")));
    repo.run("refs fry").shows("serve").is_quiet();
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn vectors_1_spare_their_model_a_second_run() {
    let repo = hall();
    repo.write(".aracne/vectors.redb", unpacked(include_bytes!("../stored/vectors-1.redb.gz")));
    // An embedder is known by its address and model. Nothing is sent there.
    let store =
        aracne_store::VectorStore::new(&repo.path(".aracne"), "http://127.0.0.1:42869/api/embed tiny");
    let vectors: Vec<_> = store.load(<[u8]>::to_vec).into_iter().map(|(_, bytes)| bytes).collect();
    assert_eq!(vectors, [[95, 127]; 4]);
}

#[test]
fn baseline_1_is_still_compared_with() {
    let repo = hall();
    repo.write(".aracne/baseline.json", include_bytes!("../stored/baseline-1.json"));
    repo.write("hall/clear.py", "def clear(): pass\n");
    let changed = repo.run("metrics --diff --json").json()["diff"]["packages"].take();
    assert_eq!((changed.as_array().unwrap().len(), &changed[0]["name"]), (1, &"hall".into()), "{changed}");
    assert_eq!(changed[0]["public_api"], 1);
}

#[test]
fn trust_1_still_grants_what_it_names() {
    let repo = hall();
    let command =
        |words| format!(r#"{{"descriptions": {{"provider": "cli", "cli_provider_command": "{words}"}}}}"#);
    repo.configure(&command("describe")).run("trust -y").succeeds();
    let record = fs::read_dir(repo.beside("home/.config/aracne/trust")).unwrap().next().unwrap().unwrap();
    fs::write(record.path(), include_bytes!("../stored/trust-1.json")).unwrap();

    repo.run("trust").exits(1);
    repo.configure(&command("describe --briefly")).run("trust").shows("Trusted");
}

#[test]
fn a_setup_record_1_still_restores_the_users_bytes() {
    let repo = hall();
    repo.write(".claude/aracne-setup.json", include_bytes!("../stored/setup-1.json"))
        .write(".claude/settings.local.json", include_bytes!("../stored/setup-1-settings.json"))
        .write(".mcp.json", include_bytes!("../stored/setup-1-mcp.json"));
    repo.run("disable --claude -y").succeeds();
    assert_eq!(
        repo.read(".claude/settings.local.json"),
        r#"{"model":"opus","permissions":{"allow":["Bash(ls)"]}}"#
    );
    assert!(!repo.path(".mcp.json").exists());
}

#[test]
#[cfg(feature = "viz")]
fn rules_1_and_providers_1_still_reach_the_page() {
    use std::io::{BufRead, BufReader, Read, Write};

    let repo = hall();
    repo.write(".aracne/optimization_rules.json", include_bytes!("../stored/optimization_rules-1.json"))
        .write("../home/.config/aracne/providers.json", include_bytes!("../stored/providers-1.json"));
    let mut server = repo.command("viz serve --addr 127.0.0.1:0 --json");
    let mut server = server.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let announced = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let announced: serde_json::Value = serde_json::from_str(&announced).unwrap();
    let [rules, providers] = ["optimization-rules", "providers"].map(|route| {
        let (address, mut reply) = (announced["address"].as_str().unwrap(), String::new());
        let mut stream = std::net::TcpStream::connect(address).unwrap();
        write!(stream, "GET /api/{route} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        reply
    });
    server.kill().and_then(|()| server.wait()).unwrap();

    assert!(rules.contains(r#""operations":[{"kind":"less_equal_lines","value":"3"}]"#), "{rules}");
    assert!(providers.contains(r#""models":["small"],"api_key_env":"","has_key":true"#), "{providers}");
}
