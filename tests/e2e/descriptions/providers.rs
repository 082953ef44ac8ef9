//! Each provider's wire format, and each way in which a service fails.

use std::fs;
use std::path::Path;

use super::*;

/// `limit` points at the limit of tokens in a request.
fn withstands_everything(provider: &str, path: &str, model_name: &str, limit: &str) {
    let (repo, model) = served(provider, json!(false));
    let sweep = |cues: &[Cue], flags: &str| {
        repo.run("descriptions clear").succeeds();
        model.cue(cues.iter().cloned());
        let run = with_key(&repo, &format!("{GENERATE} {flags}"));
        assert!(!run.to_string().contains(KEY), "{run}");
        (run, model.calls().len())
    };
    let recovers = |cue: Cue| {
        let (run, calls) = sweep(&[cue], "");
        run.prints("Wrote 3 descriptions.\n");
        assert_eq!(
            (calls, description(&repo, "stock.release")),
            (2, "Model's words on stock.release.".into())
        );
    };
    let gives_up = |cue: Cue, why: &str, tries: usize| {
        let cues = [Cue::Answer, cue.clone(), cue.clone(), cue];
        let (run, calls) = sweep(&cues, "--batch-size 2 --parallel 1 --max-retries 1");
        run.exits(1)
            .prints("Wrote 2 descriptions.\n")
            .complains(why)
            .complains("1 left undescribed (stock.release)");
        assert_eq!((calls, lacking(&repo)), (1 + tries, vec!["stock.release".to_owned()]), "{why}");
    };

    sweep(&[], "").0.prints("Wrote 3 descriptions.\n");
    let call = &model.calls()[0];
    assert_eq!((&*call.path, &call.body["model"]), (path, &json!(model_name)));
    assert!(call.body.pointer(limit).unwrap().is_u64() && call.body.get("temperature").is_none());
    if provider == "anthropic" {
        assert_eq!((&*call.headers["x-api-key"], &*call.headers["anthropic-version"]), (KEY, "2023-06-01"));
        assert!(call.body["system"].is_string() && !call.headers.contains_key("authorization"));
        // There it means that the spend cap is reached.
        gives_up(Cue::Refuse(429, ""), "answered 429", 1);
    } else {
        assert_eq!(call.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(call.body["messages"][0]["role"], "system");
        recovers(Cue::Refuse(429, ""));
    }
    recovers(Cue::Refuse(429, "Retry-After: 0\r\n"));
    recovers(Cue::Truncate);
    assert_eq!(model.calls()[1].ids(), ["stock.release"]);
    gives_up(Cue::Refuse(429, "Retry-After: 3600\r\n"), "answered 429", 1);
    gives_up(Cue::Refuse(529, "Retry-After: 0\r\n"), "answered 529: no luck for [redacted]", 2);
    gives_up(Cue::Refuse(401, ""), "answered 401", 1);
    gives_up(Cue::Truncate, "cut off", 2);
    gives_up(Cue::Say(""), "was empty", 2);
    gives_up(Cue::Say("I would love to help!"), "it begins: I would love", 2);
    gives_up(Cue::Raw(200, "<html>"), "not JSON", 2);
    gives_up(Cue::Say("cart.add :: Evil.\nstock.hold :: Evil.\nnobody :: Evil."), "for what was asked", 2);
    repo.run("grep Evil").exits(1);

    model.cue([Cue::Hang]);
    with_key(&repo, &format!("{GENERATE} --timeout 1 --max-retries 0"))
        .exits(1)
        .complains("did not answer within 1 s");
    assert_eq!(lacking(&repo), ["stock.release"]);
    repo.run("daemon stop").succeeds();
    assert_holds_no_key(&repo.beside(""));
}

/// The repository, its stores and logs, the home folder and the runtime folder.
pub fn assert_holds_no_key(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            assert_holds_no_key(&path);
        } else if path.is_file() {
            assert_eq!(memchr::memmem::find(&fs::read(&path).unwrap(), KEY.as_bytes()), None, "{path:?}");
        }
    }
}

#[test]
fn anthropic() {
    withstands_everything("anthropic", "/v1/messages", "claude-haiku-4-5", "/max_tokens");
}

#[test]
fn openai() {
    withstands_everything("openai", "/v1/chat/completions", "gpt-5.4-mini", "/max_completion_tokens");
}

#[test]
fn deepseek() {
    withstands_everything("deepseek", "/chat/completions", "deepseek-v4-flash", "/max_tokens");
}

#[test]
fn gemini() {
    withstands_everything(
        "gemini",
        "/v1beta/openai/chat/completions",
        "gemini-flash-lite-latest",
        "/max_tokens",
    );
}

#[test]
fn xai() {
    withstands_everything("xai", "/v1/chat/completions", "grok-4.3", "/max_tokens");
}

#[test]
fn ollama() {
    withstands_everything("ollama", "/api/chat", "qwen2.5-coder", "/options/num_predict");
}

#[test]
fn a_spent_quota_and_a_redirect_are_final() {
    let (repo, model) = served("openai", json!(false));
    let spent = Cue::Raw(429, r#"{"error": {"type": "insufficient_quota", "message": "Pay up"}}"#);
    for (cue, why) in [(spent, "Pay up"), (Cue::Refuse(307, "Location: /elsewhere\r\n"), "answered 307")] {
        model.cue([cue]);
        with_key(&repo, GENERATE).exits(1).complains(why);
        assert_eq!(model.calls().len(), 1);
    }
}

#[test]
fn a_server_of_ones_own_needs_no_key_and_gets_the_configured_model() {
    let (repo, model) = (shop(), Model::start());
    let config = json!({
        "descriptions": {"provider": "openai", "base_url": format!("{}/v1/", model.url)},
        "llm": {"<any>": {"agents": {"descriptions-generation-executor": {"model": "mine", "params": {"max-batch-size": 1}}}}},
    });
    repo.configure(&config.to_string()).run("trust -y").succeeds();
    Run::of(repo.command(GENERATE).env_remove("OPENAI_API_KEY")).succeeds();
    let calls = model.calls();
    assert_eq!(
        (calls.len(), &*calls[0].path, &calls[0].body["model"]),
        (3, "/v1/chat/completions", &json!("mine"))
    );
    assert!(!calls[0].headers.contains_key("authorization"));
}
