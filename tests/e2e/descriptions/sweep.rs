//! `descriptions generate`, `clear` and `update-description`, and where a description then shows.

use std::process::Stdio;

use super::*;
use crate::harness::eventually;
use crate::mcp::host::Host;

#[test]
fn what_a_sweep_writes_shows_everywhere_and_outlasts_a_hard_scan() {
    let (repo, model) = served("openai", json!(false));
    let graph = repo.export();
    let plan = with_key(&repo, &format!("{GENERATE} --dry-run --json --batch-size 2")).json();
    assert_eq!((&plan["total"], &plan["batches"], model.calls().len()), (&json!(3), &json!(2), 0));

    with_key(&repo, &format!("{GENERATE} -batch-size 2 --progress"))
        .prints("Wrote 3 descriptions.\n")
        .complains("3 resources to describe, in 2 batches: ")
        .complains(&format!("goes to gpt-5.4-mini at {}", model.url))
        .complains("Described 3/3");
    assert_eq!(model.asked(), LACKING);
    let contents = |call: &model::Call| {
        call.prompt().len() + call.body["messages"][0]["content"].as_str().unwrap().len()
    };
    assert_eq!(plan["bytes"], model.calls().iter().map(contents).sum::<usize>());
    assert!(
        model.calls().iter().any(|it| it.prompt().contains(HOLD) && it.prompt().contains("- Adds one item."))
    );

    repo.run("scan --hard").succeeds();
    repo.run("read cart.add").shows("## stock.hold: Model's words on stock.hold.");
    repo.run("grep 'words on stock.h'").shows("# stock.hold — Model's words on stock.hold.");
    hook_after_grep(&repo, &[]).shows("Model's words on stock.hold.");
    repo.run("node count --no-description").prints("0\n");
    with_key(&repo, GENERATE).prints("Nothing lacks a description.\n");
    assert_eq!((repo.export(), repo.read("cart.py")), (graph, CART.to_owned()));
}

#[test]
fn flags_choose_what_is_described_and_cleared() {
    let (repo, model) = served("openai", json!(false));
    with_key(&repo, &format!("{GENERATE} --targets file")).succeeds();
    assert_eq!(model.asked(), ["cart.py", "stock.py"]);
    with_key(&repo, &format!("{GENERATE} --include-not-visible")).prints("Wrote 4 descriptions.\n");
    repo.run("descriptions clear --target file").prints("Cleared 2 written descriptions.\n");
    repo.run("descriptions clear --target fish").exits(1).complains("unknown kind");
    with_key(&repo, &format!("{GENERATE} --parallel 0")).exits(2);

    let long = |id: &str| json!({"id": id, "kind": "file", "description": "word ".repeat(40)});
    repo.write("long.jsonl", format!("{}\n{}\n", long("cart.py"), long("stock.py")));
    repo.run("descriptions import --in long.jsonl").succeeds();
    assert_eq!(description(&repo, "cart.py").len(), 199);
    model.cue([Cue::Say("cart.py :: Short.")]);
    with_key(&repo, &format!("{GENERATE} --targets file --regen_oversized --max-retries 0")).exits(1);
    repo.run("descriptions clear --oversized").prints("Cleared 1 written description.\n");
    assert_eq!([description(&repo, "cart.py"), description(&repo, "stock.py")], ["Short.", ""]);

    repo.run("descriptions clear").succeeds();
    repo.run("daemon stop").succeeds();
    assert_eq!(
        (lacking(&repo), description(&repo, "cart.add")),
        (LACKING.map(String::from).to_vec(), "Adds one item.".into())
    );
}

#[test]
#[cfg(unix)]
fn a_killed_sweep_has_kept_each_batch_and_resumes() {
    let (repo, model) = served("openai", json!(false));
    repo.run("daemon stop").succeeds();
    model.cue([Cue::Answer, Cue::Hang]);
    let mut sweep = keyed(&repo, &format!("{GENERATE} --batch-size 1 --parallel 1"));
    let mut sweep = sweep.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the second batch is asked for", || model.calls().len() == 2);
    repo.run("read cart.add").succeeds();
    let pid = repo.daemon_pid().unwrap().to_string();
    // With its environment, which it had from a shell that held the key.
    Run::of(repo.program("ps").args(["eww", "-p", &pid])).shows("aracd").shows("HOME=").omits(KEY);
    Run::of(repo.program("kill").args(["-9", &pid])).succeeds();
    assert_eq!(sweep.wait().unwrap().code(), Some(1));

    model.cue([]);
    with_key(&repo, GENERATE).prints("Wrote 2 descriptions.\n");
    assert_eq!(model.asked(), LACKING[1..]);
}

#[test]
fn a_model_that_gives_nothing_is_not_asked_for_ever() {
    let (repo, model) = served("openai", json!(false));
    repo.write("many.py", (0..40).map(|number| format!("def f{number}(): pass\n")).collect::<String>());
    model.cue(vec![Cue::Say("No."); 200]);
    with_key(&repo, &format!("{GENERATE} --batch-size 1 --parallel 1")).exits(1).complains("43 left");
    assert_eq!(model.calls().len(), 12);
}

#[test]
fn any_text_is_stored_as_one_plain_line_within_its_limit() {
    let (repo, model) = served("openai", json!(false));
    describe(&repo, "hold", "One\r\n# two\t\u{1b}[31mred\u{7}\u{202e}\u{2028}end ");
    assert_eq!(description(&repo, "stock.hold"), "One # two red end");
    describe(&repo, "hold", &"é".repeat(120));
    repo.run(&format!("update-description hold function {}", "é".repeat(121)))
        .exits(1)
        .complains("limit for kind function is 120");
    repo.run("update-description hold function ' '").exits(1).complains("empty");
    repo.run("update-description hold struct Text").exits(1);
    repo.run("update-description holt function Text").exits(1).complains("stock.hold");
    assert_eq!(description(&repo, "stock.hold"), "é".repeat(120));

    let reply = format!(
        "<think>\ncart.drop :: Hm.\n</think>\n- `cart.drop` :: A\u{0}\u{1b}[1m b\r\nstock.release :: {}",
        "long ".repeat(60)
    );
    model.cue([Cue::Say(reply.leak())]);
    with_key(&repo, GENERATE).succeeds();
    assert_eq!(description(&repo, "cart.drop"), "A b");
    assert_eq!(description(&repo, "stock.release"), "long ".repeat(23).trim_end().to_owned() + "…");
}

#[test]
fn ones_own_words_replace_a_doc_comment_until_the_code_changes() {
    let repo = shop();
    repo.run("update-description cart.add Function Puts in one more.").succeeds();
    assert_eq!(description(&repo, "cart.add"), "Puts in one more.");
    repo.write("cart.py", CART.replace("Adds one", "Adds an"));
    assert_eq!(description(&repo, "cart.add"), "Adds an item.");
}

#[test]
fn a_child_and_the_daemon_see_each_others_writes() {
    let repo = shop();
    describe(&repo, "hold", "By the daemon.");
    repo.run("--no-daemon update-description release function By a child.").succeeds();
    repo.run("--no-daemon read cart.add").shows("By the daemon.");
    repo.run("read cart.drop").shows("By a child.");
    repo.run("--no-daemon descriptions clear").prints("Cleared 2 written descriptions.\n");
    assert_eq!(lacking(&repo), LACKING);
}

#[test]
fn an_agent_describes_through_the_mcp_tools() {
    let repo = shop();
    let mut host = Host::start(&repo, "serve --tool-profile all");
    let listed = host.answer("node_list_no_description", json!({}));
    assert!(
        listed.starts_with("Batch size: 5\n")
            && listed.contains("ID: stock.hold\nName: hold\nKind: function\n")
    );

    let mut executor = Host::start(&repo, "serve --tool-profile descriptions-generation-executor");
    let update = |text: &str| json!({"id": "stock.hold", "resource_name": "Function", "description": text});
    executor.fails("update_description", update(&"x".repeat(121)), "120");
    assert_eq!(executor.answer("update_description", update("Reserves.")), "description updated\n");
    assert!(!host.answer("node_list_no_description", json!({})).contains("stock.hold"));
}

#[test]
fn from_a_commit_no_work_in_progress_is_sent() {
    let (repo, model) = served("openai", json!(false));
    for line in ["init -q", "add stock.py", "-c user.name=t -c user.email=t@example.com commit -qm first"] {
        Run::of(repo.program("git").args(line.split(' '))).succeeds();
    }
    repo.write("stock.py", [&HOLD.replace("50", "77"), RELEASE].join("\n"));
    let from = |revision: &str| Run::of(keyed(&repo, GENERATE).env("ARACNE_DESCRIBE_FROM_COMMIT", revision));
    from("nowhere").exits(1).complains("no commit");
    from("1").prints("Wrote 2 descriptions.\n");
    assert!(
        matches!(&model.calls()[..], [call] if call.prompt().contains(HOLD) && !call.prompt().contains("77"))
    );
    assert_eq!(lacking(&repo), ["cart.drop", "stock.hold"]);
    from("HEAD").prints("Nothing lacks a description.\n");
}
