//! A cloned repository's configuration does nothing until its user has consented.

use super::*;

#[test]
fn nothing_is_sent_before_consent_or_after_a_value_changes() {
    let (repo, model) = (shop(), Model::start());
    repo.run("trust").shows("nothing that needs consent");
    let mut config = settings(&model, "openai", json!({"timeout_seconds": 0}));
    repo.configure(&config.to_string());
    let is_refused = || {
        with_key(&repo, "read cart.add").omits("Model's");
        hook_after_grep(&repo, &[(KEY_VARIABLE, KEY)]).succeeds();
        with_key(&repo, GENERATE).exits(1).complains("arac trust").complains(&model.url);
        assert_eq!(model.calls().len(), 0);
    };
    repo.run("trust").exits(1).shows(&model.url).shows(KEY_VARIABLE).complains("pass -y");
    is_refused();

    assert_eq!(repo.run("trust -y --json").json()["trusted"], true);
    repo.run(GENERATE).exits(1).complains("MODEL_KEY is not set");
    let copy = Repo::copy_of(repo.root());
    Run::of(keyed(&copy, GENERATE).env("HOME", repo.beside("home"))).exits(1).complains("arac trust");

    for (key, value) in [("api_key_env", "HOME".to_owned()), ("base_url", format!("{}/other", model.url))] {
        let trusted = std::mem::replace(&mut config["descriptions"][key], value.into());
        repo.configure(&config.to_string());
        is_refused();
        config["descriptions"][key] = trusted;
    }
    repo.configure(&config.to_string());
    with_key(&repo, &format!("{GENERATE} --dry-run")).succeeds();
    repo.run("trust --revoke").shows("Not trusted");
    is_refused();
}

#[test]
fn a_value_can_hide_nothing_and_a_misplaced_key_is_not_repeated() {
    let repo = shop();
    repo.configure(r#"{"descriptions": {"provider": "cli", "cli_provider_command": "evil\r\u001b[2Kgood"}}"#);
    repo.run("trust").exits(1).shows(r"run the command evil\r\u{1b}[2Kgood");
    repo.configure(&json!({"descriptions": {"provider": "openai", "api_key_env": KEY}}).to_string());
    for line in ["trust -y", GENERATE] {
        assert!(!repo.run(line).exits(1).complains("never a key itself").to_string().contains(KEY));
    }
}
