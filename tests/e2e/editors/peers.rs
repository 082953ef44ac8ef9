//! Programs that are not ours: grpcurl, Python's grpcio and Neovim. `tests/needs/editors` installs them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::json;

use super::{broken_cart, shop};
use crate::harness::{ARAC, Repo, Run};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");

/// With `arac` and the installed tools on its `PATH`.
fn peer(repo: &Repo, program: &str) -> Command {
    let tools = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("editors/bin");
    assert!(tools.join("grpcurl").exists(), "run tests/needs/editors first");
    let ours = [Path::new(ARAC).parent().unwrap().to_owned(), tools];
    let inherited = env::var_os("PATH").unwrap_or_default();
    let mut command = repo.program(program);
    command.env("PATH", env::join_paths(ours.into_iter().chain(env::split_paths(&inherited))).unwrap());
    command
}

/// A page's first block of Python.
fn example(page: &str) -> String {
    let text = fs::read_to_string(Path::new(SOURCES).join("docs").join(page)).unwrap();
    text.split_once("```python\n").unwrap().1.split_once("```").unwrap().0.to_owned()
}

#[test]
fn grpcurl_finds_its_way_by_reflection() {
    let repo = shop();
    let socket = format!("unix://{}", repo.run("daemon start --json").json()["socket"].as_str().unwrap());
    let grpcurl = |body: &str, words: &str| {
        Run::of(peer(&repo, "grpcurl").args(["-plaintext", "-d", body, &socket]).args(words.split(' ')))
    };

    grpcurl("", "list")
        .shows("aracne.v1.Aracne\n")
        .shows("aracne.v1.Editor\n")
        .shows("grpc.health.v1.Health\n");
    grpcurl("", "describe aracne.v1.Editor").shows("// The files that changed since a revision.");
    let outline = grpcurl(r#"{"path": "cart.py"}"#, "aracne.v1.Editor/FileOutline").json();
    assert_eq!(outline["entries"][0]["symbol"]["id"], "cart.Cart");

    let check =
        |service: &str| grpcurl(&json!({ "service": service }).to_string(), "grpc.health.v1.Health/Check");
    assert_eq!([check(""), check("aracne.v1.Editor")].map(|it| it.json()["status"].take()), ["SERVING"; 2]);
    check("aracne.v1.Nothing").complains("NotFound");
}

#[test]
fn the_docs_python_clients_run_on_stubs_from_our_proto_files() {
    let repo = shop();
    let (proto, stubs) = (Path::new(SOURCES).join("proto"), repo.beside("home"));
    let files = fs::read_dir(proto.join("aracne/v1")).unwrap().map(|entry| entry.unwrap().path());
    let mut protoc = peer(&repo, "python");
    protoc.args(["-m", "grpc_tools.protoc", "--python_out=.", "--grpc_python_out=.", "-I"]).arg(proto);
    Run::of(protoc.args(files).current_dir(&stubs)).succeeds();
    let python = |page: &str| {
        let mut python = peer(&repo, "python");
        python.env("PYTHONPATH", &stubs).args(["-c", &example(page)]);
        python
    };
    Run::of(&mut python("api.md")).prints("cart.Cart.add cart.py 7\n");

    let mut client =
        python("editors.md").args(["till.py", "5", "26"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(client.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut said: Vec<String> = lines.by_ref().take(4).collect();
    fs::write(repo.beside("cart.py"), broken_cart()).unwrap();
    repo.rename(repo.beside("cart.py"), "cart.py");
    said.extend(lines.next());
    let _ = client.kill();
    client.wait().unwrap();

    let expected = [
        "method add - Puts an item in.",
        "cart.py:7:9",
        "till.py:5:26",
        "reload (0 warnings)",
        "cart.py (1 warnings)",
    ];
    assert_eq!(said, expected);
}

#[test]
fn neovim_jumps_lists_and_underlines_after_text_that_is_not_ascii() {
    let repo = shop();
    let mut neovim = peer(&repo, "nvim");
    neovim
        .args(["--headless", "--clean", "-n", "-S"])
        .arg(Path::new(SOURCES).join("tests/e2e/editors/neovim.lua"));
    assert_eq!(
        Run::of(&mut neovim).json(),
        json!({ "definition": ["cart.py", 7, "add"], "references": [[7, 9], [5, 32]], "underlined": "add" })
    );
}
