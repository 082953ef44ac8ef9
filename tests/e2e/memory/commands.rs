//! Memories, journeys, links, drafts and projects at the command line.

use std::fs;

use serde_json::json;

use super::{configure, contents, home, id_of, import, save, shop, stored, titles};
use crate::analysis::git;
use crate::harness::Run;

#[test]
fn a_memory_is_saved_mirrored_changed_and_deleted() {
    let repo = shop();
    let flags = "--why Drift --impact 'No floats' --tag money,tax --related-file README --confidence 0.9 --ttl-days 9";
    let id = save(&repo, "Prices are cents", flags);
    let vault = || contents(&home(&repo).join("vault"));
    assert!(vault().contains("-session.md") && vault().contains("- **Why:** Drift"), "{}", vault());
    repo.run("memory sessions").shows(" shop (1) ");

    repo.run_with_input(
        &format!("memory update {} --why Law --tag '' --details -", &id[..4]),
        "One\r\nTwo\r\n",
    )
    .succeeds();
    let it = repo.run(&format!("memory details {} --json", &id[..4])).json()["memory"].take();
    let fields =
        ["why", "impact", "details", "tags", "confidence", "ttl_days", "category"].map(|key| it[key].clone());
    assert_eq!(json!(fields), json!(["Law", "No floats", "One\nTwo", [], 0.9, 9, "context"]));
    assert!(vault().contains("Law") && !vault().contains("Drift"));
    repo.run("memory search drift").exits(1);

    repo.run(&format!("memory delete {id}")).shows("Prices are cents");
    repo.run(&format!("memory details {id}")).exits(2).complains("no memory has an ID");
    assert_eq!(vault(), "");

    let long = "A title that goes on for a good deal longer than sixty characters do";
    let saved = repo.run(&format!("memory save --json --title '{long}' --what W")).json();
    assert_eq!([&saved["warnings"][0]["kind"], &saved["memory"]["details"]], ["title_cut", long]);
    for (flags, why) in [
        ("--title T", "--what"),
        ("--title T --what ' '", "`what` must not be empty"),
        ("--title T --what W --category idea", "decision, bug"),
        ("--title T --what W --confidence 1.5", "from 0 to 1"),
        ("--title T --what W --journey 99", "no journey"),
    ] {
        repo.run(&format!("memory save {flags}")).exits(2).complains(why);
    }
    assert_eq!(stored(&repo, "memory").len(), 1);
    import(
        &repo,
        ["ab1", "ab12", "ab2"].map(|id| json!({ "type": "memory", "id": id, "title": id, "what": "x" })),
    );
    repo.run("memory delete ab").exits(2).complains("several IDs");
    repo.run("memory delete ab1").prints("Deleted memory ab1 ab1\n");
}

#[test]
fn a_journey_gathers_updates_and_memories_into_drafts() {
    let repo = shop();
    let journey =
        id_of(&repo.run("memory journey start 'Move to cents' --linear-issue-id ENG-1 --json"), "journey");
    repo.run(&format!("memory journey update {journey} 'The cart is done'")).succeeds();
    let flags = format!(
        "--journey {} --category decision --why Drift --impact 'No floats' --resource total",
        &journey[..6]
    );
    let (old, new) = (save(&repo, "Use floats", ""), save(&repo, "Use cents", &flags));
    import(
        &repo,
        [
            json!({ "type": "artifact", "artifact_type": "linear_ticket", "external_id": "ENG-1", "title": "Sums" }),
        ],
    );
    repo.run(&format!("memory link {new} memory:{old} supersedes")).succeeds();
    repo.run(&format!("memory link artifact:ENG-1 {new} caused")).exits(2).complains("led_to");
    repo.run("memory context")
        .shows("Use cents")
        .omits("Use floats")
        .shows("Move to cents: The cart is done");

    let steps = |depth: u32| {
        repo.run(&format!("memory trace memory {old} --max-depth {depth} --json")).json()["steps"].take()
    };
    assert_eq!([1, 2, 5].map(|depth| steps(depth).as_array().unwrap().len()), [1, 3, 4]);
    repo.run("memory trace resource total")
        .shows("resource cart.Cart.total\n  ← references memory")
        .shows("      references → artifact");

    repo.run(&format!("memory journey complete {journey} 'All in cents'")).shows("completed");
    repo.run(&format!("memory journey update {journey} More")).exits(2).complains("is completed");
    repo.run(&format!("memory journey show {journey}")).shows("Summary: All in cents").shows("Use cents");
    repo.run("memory journey list --status active").prints("");
    let blog = repo.run(&format!("memory draft blog {journey}"));
    blog.shows("# Move to cents").shows("## Decisions\n\n### Use cents").shows("linear_ticket ENG-1: Sums");
    repo.run("memory draft blog").shows("**Move to cents**").shows("### Use floats (since superseded)");
    repo.run(&format!("memory draft adr {new}"))
        .shows("## Context\n\nDrift\n\n## Decision")
        .shows("`cart.Cart.total`");
    repo.run(&format!("memory draft adr {old}")).shows("Superseded by “Use cents”");

    repo.run(&format!("memory journey delete {journey}")).succeeds();
    assert_eq!(stored(&repo, "memory")[1]["journey_id"], "");
}

#[test]
fn health_finds_splits_orphans_and_stale_journeys_and_remembers_what_was_acknowledged() {
    let repo = shop();
    import(
        &repo,
        [
            json!({ "type": "journey", "title": "Forgotten", "created_at": "2020-01-01" }),
            json!({ "type": "memory", "title": "Adrift", "what": "x", "journey_id": "gone" }),
            json!({ "type": "memory", "title": "Astray", "what": "x", "project": "S_hop" }),
        ],
    );
    let run = repo.run("memory analyze health");
    run.shows("merge-projects s-hop shop")
        .shows("missing journey gone")
        .shows("Forgotten (since 2020-01-01)");
    repo.run("memory journey list").shows("[stale] Forgotten");

    let first = repo.run("memory insights --json").json()["insights"][0].take();
    repo.run(&format!("memory insights --ack {}", first["id"])).shows("[acknowledged]");
    configure(&repo, json!({ "journeys": { "stale_days": 90_000 } }));
    repo.run("memory analyze health").shows("[acknowledged]").omits("Forgotten");
    assert_eq!(repo.run("memory insights --json").json()["insights"].as_array().unwrap().len(), 1);
}

#[test]
fn projects_are_named_aliased_and_merged() {
    let repo = shop();
    let project = |flags: &str| {
        repo.run(&format!("memory save --json --title T --what W {flags}")).json()["memory"]["project"].take()
    };
    assert_eq!([project(""), project("--project ' Acme/Web__Shop.git '")], ["shop", "web-shop"]);
    configure(&repo, json!({ "projects": { "aliases": { "Old Shop": "web-shop" } } }));
    assert_eq!(project("--project old_shop"), "web-shop");
    repo.run("memory context --project Cafe\u{301}").complains("no memories in caf\u{e9}");
    save(&repo, "Anchored", "--resource total");

    git(&repo, "init -q");
    git(&repo, "remote add origin git@example.org:acme/Web-Shop.git");
    assert_eq!(titles(&repo.run("memory context --json")), ["T", "T"]);
    let artifact = |project| json!({ "type": "artifact", "artifact_type": "pr", "external_id": "7", "project": project });
    import(&repo, ["shop", "web-shop"].map(artifact));
    repo.run("memory merge-projects shop web-shop").shows("Would move from shop to web-shop: memories 2");
    repo.run("memory search anchored").exits(1);
    repo.run("memory merge-projects shop web-shop --apply").shows("Moved");
    repo.run("memory projects")
        .prints("web-shop: memories 4, journeys 0, artifacts 1, links 0, insights 0\n");
    repo.run("memory search anchored").succeeds();
    repo.run("read total").shows("Anchored");
    assert_eq!(fs::read_dir(home(&repo).join("vault")).unwrap().count(), 1);
}

#[test]
fn the_commands_work_outside_a_repository_and_in_the_home_that_is_chosen() {
    let repo = shop();
    repo.write("../Loose Notes/big.py", "def indexed(): pass\n");
    let outside = |line: &str| repo.run_in("../Loose Notes", line);
    outside("memory save --title Outside --what W").is_quiet().shows("in loose-notes");
    outside("memory save --title T --what W --resource indexed")
        .exits(2)
        .complains("only inside its repository");
    assert_eq!(fs::read_dir(repo.beside("Loose Notes")).unwrap().count(), 1);
    save(&repo, "Inside", "--resource total");
    assert_eq!(titles(&outside("memory context --json")), ["Inside", "Outside"]);
    assert_eq!(titles(&repo.run("memory search outside --project '*' --json")), ["Outside"]);

    repo.run("read total").shows("Inside");
    outside("memory config set-home ../elsewhere").shows("(set-home)");
    repo.run("read total").omits("Inside");
    let in_third = |line: &str| Run::of(repo.command(line).env("ARACNE_HOME", repo.beside("third")));
    in_third("memory save --title Third --what W --resource total").succeeds();
    in_third("read total").shows("Third");
    outside("memory config clear-home").shows("(default)");
    repo.run("read total").shows("Inside").omits("Third");

    repo.write(home(&repo).join("config.json"), "\u{feff}{\r\n// Mine.\r\n\"dedup\": {\"threshold\": 7}}");
    repo.run("memory stats").exits(2).complains("config.json: line 3: dedup.threshold: must be from 0 to 1");
}
