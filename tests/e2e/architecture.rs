//! What may depend on what.

use std::collections::BTreeSet;
use std::process::Command;

use crate::harness::Run;

/// The names of the crates that `package` links.
fn linked_by(package: &str) -> Vec<String> {
    linked_with(package, &[])
}

fn linked_with(package: &str, features: &[&str]) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args(["tree", "--offline", "--edges", "normal", "--prefix", "none", "--package", package]);
    let run = Run::of(tree.args(features).current_dir(env!("CARGO_MANIFEST_DIR")));
    run.stdout().lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

fn is_heavy(name: &str) -> bool {
    // `aracne-model` is there for the configuration, which `setup` follows.
    let light =
        ["aracne-client", "aracne-platform", "aracne-proto", "aracne-shims", "aracne-setup", "aracne-model"];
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

#[test]
fn basic_has_every_language_and_a_build_may_choose_fewer() {
    let grammars = |features: &[&str]| -> BTreeSet<String> {
        let linked = linked_with("aracne", features);
        linked.iter().filter_map(|name| name.strip_prefix("tree-sitter-")).map(str::to_owned).collect()
    };
    let only = |features| grammars(&["--no-default-features", "--features", features]);

    assert_eq!(only("languages"), grammars(&[]));
    let (fewest, with_ruby) = (only(""), only("aracne-languages/ruby"));
    assert!(fewest.contains("python") && !fewest.contains("swift"));
    assert_eq!(with_ruby.difference(&fewest).collect::<Vec<_>>(), ["ruby"]);
}

#[test]
fn only_the_platform_crate_and_inotify_call_on_one_system() {
    let mut search = Command::new("rg");
    search.args(["--files-with-matches", "--sort=path", "--type=rust", "--glob=!tests.rs", "--glob=!tests/"]);
    search.args([r"std::os::|\b(libc|rustix|windows_sys)::", "client", "daemon", "proto", "shims"]);
    let run = Run::of(search.current_dir(env!("CARGO_MANIFEST_DIR")));
    let outside = run.stdout().lines().filter(|path| !path.starts_with("proto/platform/"));
    assert_eq!(outside.collect::<Vec<_>>(), ["daemon/watch/src/watcher/inotify.rs"]);
}
