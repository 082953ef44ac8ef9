//! `arac init`, in a terminal that tmux provides.

use std::path::PathBuf;

use serde_json::json;

use super::*;
use crate::harness::eventually;

/// A tmux server of our own, with one window that runs `arac`.
struct Terminal<'a>(&'a Repo, PathBuf);

impl Terminal<'_> {
    fn open<'a>(repo: &'a Repo, command: &str, columns: &str, rows: &str) -> Terminal<'a> {
        // A socket of its own, since an earlier server may still be leaving.
        let terminal = Terminal(repo, repo.beside(format!("run/tmux{}", fastrand::u32(..))));
        let line = format!("arac {command}; echo exit $?; read -r _");
        terminal.tmux(&["new-session", "-d", "-x", columns, "-y", rows, "sh", "-c", &line]).succeeds();
        terminal
    }

    fn tmux(&self, args: &[&str]) -> Run {
        let mut tmux = self.0.program("tmux");
        tmux.env_remove("TMUX").args(["-u", "-f", "/dev/null", "-S"]).arg(&self.1);
        Run::of(installed(tmux.args(args)))
    }

    /// Waits until the screen shows all of `texts`, then presses `keys`.
    #[track_caller]
    fn on(&self, texts: &[&str], keys: &[&str]) -> &Self {
        eventually(&format!("the screen shows {texts:?}"), || {
            let screen = self.tmux(&["capture-pane", "-p"]);
            texts.iter().all(|text| screen.stdout().contains(text))
        });
        self.tmux(&[&["send-keys"], keys].concat()).succeeds();
        self
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn init_asks_seven_questions_then_saves_scans_and_sets_up() {
    let repo = project();
    repo.configure("{\n  // Mine.\n  \"scan\": { \"ignore\": [\"gen/\"] }\n}\n");

    Terminal::open(&repo, "init", "80", "24")
        .on(&["Step 1 of", "> Claude Code"], &["Up", "Enter"])
        .on(&["Step 2 of", "$ arac read Cart.add"], &["Down"])
        .on(&["> With an MCP tool", "> read {"], &["Enter"])
        .on(&["Step 3 of", "Who describes"], &["Down", "Enter"])
        .on(&["Step 3 of 7", "Which API?"], &["Down", "Enter"])
        .on(&["> OPENAI_API_KEY"], &["sk-abc", "Enter"])
        .on(&["not the key"], &["C-u", "MY_KEY", "Enter"])
        .on(&["Step 4 of 7", "> gpt-5.4-mini"], &["Left"])
        .on(&["> Other: MY_KEY"], &["Enter", "Enter"])
        .on(&["Step 5 of 7", "> Now"], &["Down", "Enter"])
        .on(&["Step 6 of 7"], &["Down", "Enter"])
        .on(&["Step 7 of 7", "Preload"], &["Enter"])
        .on(&["Prepare search"], &["Enter"])
        .on(&["exit 0"], &[]);

    let saved = repo.read(".aracne/config.json");
    assert_eq!(
        serde_json::from_str::<Value>(&saved.replacen("  // Mine.\n", "", 1)).unwrap(),
        json!({
            "scan": { "ignore": ["gen/"] },
            "mode": "mcp",
            "contract_verbosity": "high",
            "preload_mcp_tools": true,
            "descriptions": { "provider": "openai", "api_key_env": "MY_KEY", "lazy": true },
            "llm": { "<any>": { "agents": { "descriptions-generation-executor": { "model": "gpt-5.4-mini" } } } },
        })
    );
    assert!(saved.contains("// Mine.") && repo.path(".aracne/index.redb").exists());
    repo.run("setup").prints("Nothing to change.\n");
}

#[test]
fn init_fits_a_small_terminal_and_names_the_model_to_claude() {
    let repo = project();
    Terminal::open(&repo, "init", "44", "12")
        .on(&["Which agent", "Both", "Esc leave"], &["Enter", "Enter", "Up", "Enter"])
        .on(&["> claude -p"], &["Enter", "Enter", "Down", "Enter", "Enter"])
        .on(&["Prepare search"], &["Enter"])
        .on(&["exit 0"], &[]);
    let command = &settings(&repo, ".aracne/config.json")["descriptions"]["cli_provider_command"];
    assert_eq!(command, "claude -p --model claude-haiku-4-5");
}

#[test]
fn init_changes_the_provider_and_asks_ollama_for_no_key() {
    let repo = project();
    repo.configure(r#"{"descriptions": {"provider": "deepseek"}}"#);
    for (name, key, model, in_opencode) in [
        (
            "Gemini",
            Some("GEMINI_API_KEY"),
            "gemini-flash-lite-latest",
            Some("google/gemini-flash-lite-latest"),
        ),
        ("xAI", Some("XAI_API_KEY"), "grok-4.3", Some("xai/grok-4.3")),
        ("Ollama", None, "qwen2.5-coder", None),
    ] {
        let terminal = Terminal::open(&repo, "init", "44", "12");
        terminal
            .on(&["Which agent"], &["Down", "Enter", "Enter", "Enter"])
            .on(&["Which API?", "Anthropic", "Ollama"], &["Down"])
            .on(&[&format!("> {name}")], &["Enter"]);
        key.inspect(|key| _ = terminal.on(&[&format!("> {key}")], &["Enter"]));
        terminal
            .on(&[&format!("> {model}")], &["Enter", "Down", "Enter", "Enter"])
            .on(&["Prepare search"], &["Enter"])
            .on(&["exit 0"], &[]);

        let saved = &settings(&repo, ".aracne/config.json")["descriptions"];
        assert_eq!((&saved["provider"], &saved["api_key_env"]), (&json!(name.to_lowercase()), &json!(key)));
        assert_eq!(repo.run("trust --json").json()["trusted"], true);
        let agent = repo.read(".opencode/agents/descriptions-generation-executor.md");
        assert!(in_opencode.map_or(!agent.contains("model:"), |model| agent.contains(model)), "{agent}");
    }
}

#[test]
fn init_writes_nothing_when_left_or_without_a_terminal() {
    let repo = project();
    let before = snapshot(&repo);
    repo.run("init").exits(1).complains("arac setup");
    Terminal::open(&repo, "init", "80", "24")
        .on(&["Step 1 of"], &["Enter"])
        .on(&["Step 2 of"], &["Escape"])
        .on(&["nothing was saved", "exit 1"], &[]);
    assert_eq!(snapshot(&repo), before);
    assert!(!repo.path(".aracne").exists());
}

#[test]
fn disable_asks_first_at_a_terminal() {
    let repo = project();
    repo.run("setup --claude").succeeds();
    Terminal::open(&repo, "disable", "80", "24")
        .on(&["remove  CLAUDE.md", "[y/N]"], &["Enter"])
        .on(&["exit 1"], &[]);
    assert!(repo.path("CLAUDE.md").exists());
}
