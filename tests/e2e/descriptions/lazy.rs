//! Describing what an answer is about to name.

use super::providers::assert_holds_no_key;
use super::*;
use crate::harness::eventually;
use crate::mcp::host::Host;

/// No limit, so that a loaded machine makes no fill late.
fn patient() -> Value {
    json!({"timeout_seconds": 0})
}

#[test]
fn an_answer_describes_what_it_names_once() {
    let (repo, model) = served("anthropic", patient());
    with_key(&repo, "read cart.add").shows("## stock.hold: Model's words on stock.hold.").is_quiet();
    with_key(&repo, "read cart.add stock.release").shows("Model's words on stock.hold.");
    with_key(&repo, "grep -l sku").succeeds();
    assert_eq!(model.asked(), ["stock.hold"]);
    with_key(&repo, "grep 'def drop'").shows("# cart.drop — Model's words on cart.drop.");
    let mut host = Host::of(&mut keyed(&repo, "serve --tool-profile all"));
    assert!(host.answer("read", json!({"ids": "cart.drop"})).contains("Model's words on stock.release."));

    model.cue([Cue::Say("stock.hold :: Anew.")]);
    repo.write("stock.py", [&HOLD.replace("50", "60"), RELEASE].join("\n"));
    with_key(&repo, "read cart.add").shows("## stock.hold: Anew.");
}

#[test]
fn it_keeps_to_its_limits_and_is_silent_with_no_key_or_when_off() {
    let (repo, model) = served("openai", json!(false));
    with_key(&repo, "read cart.add").omits("Model's").is_quiet();
    let limited = json!({"timeout_seconds": 0, "max_nodes": 2, "batch_size": 1});
    repo.configure(&settings(&model, "openai", limited).to_string());
    repo.run("read cart.add").omits("Model's").is_quiet();
    assert_eq!(model.calls().len(), 0);
    with_key(&repo, "grep 'def [dhr]'").shows("Model's");
    assert_eq!((model.calls().len(), lacking(&repo).len()), (2, 1));
}

#[test]
fn a_late_fill_gives_the_read_stalls_no_other_and_is_kept() {
    let (repo, model) = served("openai", json!({"timeout_seconds": 1}));
    model.cue([Cue::Hang, Cue::Hang]);
    with_key(&repo, "read cart.add").shows("return hold(sku)").omits("Model's").is_quiet();
    // From here on, a read that waited for the model would never end.
    repo.configure(&settings(&model, "openai", patient()).to_string());
    with_key(&repo, "read cart.add").omits("Model's");
    with_key(&repo, "read cart.drop").omits("Model's");
    model.release();
    eventually("the late replies are kept", || lacking(&repo) == ["cart.drop"]);
    assert_eq!(model.asked(), ["stock.hold", "stock.release"]);
}

#[test]
fn a_failed_fill_gives_the_read_and_is_tried_again_behind_a_later_one() {
    let (repo, model) = served("openai", patient());
    model.cue([Cue::Refuse(401, ""), Cue::Hang]);
    with_key(&repo, "read cart.add").shows("return hold(sku)").is_quiet();
    eventually("it is tried again", || {
        with_key(&repo, "read cart.add").code() == Some(0) && model.calls().len() == 2
    });
    model.release();
    eventually("it is filled", || with_key(&repo, "read cart.add").stdout().contains("Model's"));
    repo.run("daemon logs").shows("answered 401");
    assert_holds_no_key(&repo.beside(""));
}

#[test]
fn the_hook_queues_a_fill_and_does_not_wait() {
    let (repo, model) = served("openai", patient());
    model.cue([Cue::Hang]);
    hook_after_grep(&repo, &[(KEY_VARIABLE, KEY)]).omits("Model's");
    model.release();
    eventually("it is filled", || !description(&repo, "stock.hold").is_empty());
    hook_after_grep(&repo, &[(KEY_VARIABLE, KEY)]).shows("Model's words on stock.hold.");
    hook_after_grep(&repo, &[("ARACNE_DESCRIBING", "1")]).prints("");
    assert_eq!(model.asked(), ["stock.hold"]);
}
