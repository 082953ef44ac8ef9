//! A name from the source stays text in every format.
#![cfg(unix)]

use crate::harness::{Repo, Run};

const NAME: &str = "a\"]; x -> y [\\N &lt; <b>`*_#1;|.py";

fn repo() -> Repo {
    Repo::with([(NAME, "import pan\n"), ("pan.py", "")])
}

#[test]
fn graphviz_draws_a_name_as_it_is() {
    let repo = repo();
    let drawn =
        Run::fed(repo.program("dot").arg("-Tjson"), repo.run("graph --format dot").stdout_bytes()).json();
    let text = |node: &serde_json::Value| node["_ldraw_"].as_array().unwrap().last().unwrap()["text"].clone();
    assert_eq!(drawn["objects"].as_array().unwrap().iter().map(text).collect::<Vec<_>>(), [NAME, "pan.py"]);
    assert_eq!(drawn["edges"].as_array().unwrap().len(), 1);
}

#[test]
fn a_mermaid_label_has_only_plain_characters_and_codes() {
    let label = "a#34;#93;#59; x #45;#62; y #91;#92;N #38;lt#59; #60;b#62;#96;#42;#95;#35;1#59;#124;.py";
    let expected = format!("flowchart LR\n  n0[\"{label}\"]\n  n1[\"pan.py\"]\n  n0 -->|\"imports\"| n1\n");
    repo().run("graph --format mermaid").prints(&expected);
}
