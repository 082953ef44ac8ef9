//! Notes in a read, and how they follow the code.

use aracne_proto::v1::memory_reply::Answer;
use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Memory, MemoryRequest, ReadRequest};
use serde_json::json;

use super::{CART, TAX, import, save, shop};
use crate::analysis::{committed, git};

const CHANGED: &str = "[the code has changed since]";

#[test]
fn a_read_shows_a_memory_and_says_when_the_code_has_changed() {
    let repo = shop();
    repo.run("read Cart.total").omits("NOTES");
    let id = save(&repo, "Prices are cents", "--why 'Sums drifted.' --category decision --resource total");
    let line =
        format!("\n# NOTES:\n- {} (decision) Prices are cents: It is so. Why: Sums drifted.\n", &id[..8]);
    repo.run("read Cart.total").shows(&line);
    repo.run("read Cart.clear tax.tax").omits("NOTES");
    repo.run("read cart.py").shows("(decision, on cart.Cart.total) Prices are cents");

    repo.write(
        "cart.py",
        format!("import os\n\n{}", CART.replace("        return", "        # Net.\n        return")),
    );
    repo.run("read Cart.total").shows(&line);
    repo.write("cart.py", CART.replace("- self.discount", "+ self.fee"));
    repo.run("read Cart.total").shows(CHANGED);
    let later = save(&repo, "Fees are added", "--resource Cart.total");
    repo.run("daemon stop").succeeds();
    let notes = repo.run("read Cart.total --json").json()["notes"].take();
    assert_eq!([&notes[0]["memory_id"], &notes[0]["changed"]], [&json!(later), &json!(false)]);
    assert_eq!([&notes[1]["memory_id"], &notes[1]["changed"]], [&json!(id), &json!(true)]);
    repo.run(&format!("memory details {id}")).shows(CHANGED);

    repo.run(&format!("memory update {id} --resource Cart.total --title 'Still cents'")).succeeds();
    repo.run("read Cart.total").shows("Still cents").omits(CHANGED);
    repo.run(&format!("memory link {later} {id} supersedes")).succeeds();
    repo.run("read Cart.total").shows(&format!("[superseded by {}] Still cents", &later[..8]));
    repo.run(&format!("memory delete {id}")).succeeds();
    repo.run("read Cart.total").omits("Still cents");
    repo.run("memory save --title T --what W --resource totl").exits(2).complains("cart.Cart.total");
}

#[test]
fn anchors_follow_moves_and_renames_also_while_the_daemon_is_down() {
    let repo = shop();
    let id = save(&repo, "Round down", "--resource tax.tax");
    save(&repo, "Ask the lawyer", "--resource tax.tax");
    let is_on = |name: &str| {
        _ = repo.run(&format!("read {name}")).shows("Round down").shows("Ask the lawyer").omits(CHANGED)
    };

    repo.write("tax.py", TAX.replace("def tax", "def duty"));
    is_on("duty");
    repo.rename("tax.py", "fiscal/rates.py");
    is_on("rates.duty");
    repo.run("daemon stop").succeeds();
    repo.remove("fiscal").write("levies.py", TAX.replace("def tax", "def levy"));
    is_on("levy");
    repo.run("daemon stop").succeeds();
    repo.remove(".aracne").rename("levies.py", "moved.py");
    is_on("moved.levy");
    assert_eq!(
        repo.run(&format!("memory details {id} --json")).json()["memory"]["resources"],
        json!(["moved.levy"])
    );
}

#[test]
fn a_lost_anchor_is_listed_and_does_not_jump_to_a_twin() {
    let repo = shop();
    repo.write("copy.py", TAX);
    let id = save(&repo, "Round down", "--resource tax.tax");
    repo.run("read tax.tax").shows("Round down");
    repo.run("memory analyze health").prints("Nothing to report.\n");

    repo.remove("tax.py");
    let listed = format!("{} Round down (was on tax.tax)", &id[..8]);
    repo.run("memory analyze health").shows(&listed);
    repo.run("daemon stop").succeeds();
    repo.run("read copy.tax").omits("NOTES");
    repo.run(&format!("memory details {id}")).shows("tax.tax [gone]");
    repo.write("tax.py", TAX).run("read tax.tax").shows("Round down");
    repo.run("memory analyze health").prints("Nothing to report.\n");
}

#[test]
fn each_worktree_sees_at_once_what_another_saves_and_keeps_its_own_place() {
    let repo = committed(shop());
    git(&repo, "worktree add -q ../feature");
    let in_feature = |line: &str| repo.run_in("../feature", line);
    in_feature("read tax.tax").omits("NOTES");
    save(&repo, "Round down", "--resource tax.tax");
    in_feature("read tax.tax").shows("Round down");

    repo.write("../feature/tax.py", TAX.replace("def tax", "def duty"));
    in_feature("read duty").shows("Round down");
    repo.write("../feature/tax.py", "def duty(cents):\n    return 0\n");
    in_feature("read duty").shows(CHANGED);
    in_feature("daemon stop").succeeds();
    repo.run("daemon stop").succeeds();
    repo.run("read tax.tax").shows("Round down").omits(CHANGED);
}

#[test]
fn notes_are_capped_and_expire() {
    let repo = shop();
    let note =
        |title: String| json!({ "type": "memory", "title": title, "what": "x", "resources": ["tax.tax"] });
    let mut expired = note("Expired".to_owned());
    (expired["created_at"], expired["ttl_days"]) = (json!("2020-01-01"), json!(30));
    import(&repo, (0..12).map(|number| note(format!("Note {number}"))).chain([expired]));
    repo.run("read tax.tax").shows("Note 11:").shows("Note 2: x\n… 2 more\n").omits("Expired");
    repo.run("memory search expired").exits(1);
    repo.run("memory context").omits("Expired");
    repo.run("memory stats").shows("Expired: 1");
    repo.write("tax.py", TAX.replace("100", "10")).run("read tax.tax").shows(CHANGED);
}

#[tokio::test]
async fn the_api_is_typed() {
    let repo = shop();
    let mut client = crate::api::connect(&repo).await;
    let memory =
        Memory { title: "T".into(), what: "W".into(), resources: vec!["total".into()], ..Memory::default() };
    let request = MemoryRequest { command: Some(Command::Save(memory)), ..MemoryRequest::default() };
    let reply = client.memories().run_memory(request).await.unwrap().into_inner().message().await.unwrap();
    let Some(Answer::Saved(saved)) = reply.unwrap().answer else { panic!("no answer") };

    let read =
        client.read(ReadRequest { ids: vec!["total".into()], ..ReadRequest::default() }).await.unwrap();
    let (memory, note) = (saved.memory.unwrap(), &read.get_ref().notes[0]);
    assert_eq!((&*memory.project, &note.memory_id, &*note.resource), ("shop", &memory.id, "cart.Cart.total"));
}
