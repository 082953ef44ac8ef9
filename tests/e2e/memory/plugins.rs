//! Programs on `PATH` that ingest, analyse and draft.

use std::env;

use super::{shop, stored};
use crate::descriptions::command::script;
use crate::harness::Run;

#[test]
fn plugins_get_a_request_and_their_answers_are_checked() {
    let repo = shop();
    let answers = [
        (
            "ingest-jira",
            r#"cat > request; echo '{"artifacts": [{"artifact_type": "pr", "external_id": "7", "raw_data": {"a": 1}}]}'"#,
        ),
        (
            "ingest-half",
            r#"echo '{"artifacts": [{"artifact_type": "pr", "external_id": "8"}, {"artifact_type": "x"}]}'"#,
        ),
        ("analyze-bus", r#"echo '{"insights": [{"title": "One author", "severity": "critical"}]}'"#),
        ("draft-tweet", r#"echo '{"markdown": "Shipped."}'"#),
        ("draft-broken", "echo Out of ink >&2; exit 3"),
        ("draft-chatty", "echo Hello"),
    ];
    answers.iter().for_each(|(name, body)| script(&repo, &format!("../bin/arac-{name}"), body));
    script(&repo, "arac-draft-cloned", "touch ran");
    let path = format!(".:{}:{}", repo.beside("bin").display(), env::var("PATH").unwrap());
    let run = |line: &str| Run::of(repo.command(line).env("PATH", &path));

    run("memory ingest jira -- --board 7").shows("1 added");
    assert!(
        repo.read("request").contains(r#""project":"shop""#)
            && repo.read("request").contains(r#"["--board","7"]"#)
    );
    run("memory ingest jira").shows("1 unchanged");
    run("memory ingest half").exits(2).complains("`artifacts[1]`: `artifact_type` must be");
    assert_eq!(stored(&repo, "artifact").len(), 1);
    run("memory analyze bus").succeeds();
    run("memory insights").shows("(critical, bus) One author");
    run("memory draft tweet").prints("Shipped.\n");
    run("memory draft broken").exits(2).complains("Out of ink");
    run("memory draft chatty").exits(2).complains("did not answer in JSON");
    run("memory draft cloned")
        .exits(2)
        .complains("is not blog or adr, and there is no `arac-draft-cloned` on PATH");
}
