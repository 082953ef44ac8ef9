//! What may depend on what.

use std::process::Command;

use crate::harness::Run;

/// The names of the crates that `package` links.
fn linked_by(package: &str) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package]);
    let run = Run::of(tree.current_dir(env!("CARGO_MANIFEST_DIR")));
    run.stdout().lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

fn is_heavy(name: &str) -> bool {
    // `aracne-model` is there for the configuration, which `setup` follows.
    let light = ["aracne-client", "aracne-proto", "aracne-shims", "aracne-setup", "aracne-model"];
    let daemons_own = name.starts_with("aracne-") && !light.contains(&name);
    daemons_own || ["tree-sitter", "redb", "rayon", "notify"].iter().any(|heavy| name.starts_with(heavy))
}

#[test]
fn the_client_links_no_parser_and_no_store() {
    let heavy: Vec<String> = linked_by("aracne-client").into_iter().filter(|name| is_heavy(name)).collect();
    assert_eq!(heavy, [""; 0]);

    let server = linked_by("aracne-server");
    assert!(["tree-sitter", "redb"].iter().all(|name| server.contains(&name.to_string()) && is_heavy(name)));
}

#[test]
fn the_hook_links_no_argument_parser_either() {
    let linked = linked_by("aracne-shims");
    assert!(linked.contains(&"tonic".to_owned()));
    assert_eq!(linked.iter().find(|name| is_heavy(name) || name.starts_with("clap")), None);
}
