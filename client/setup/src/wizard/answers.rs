//! What the wizard learns, and how that is saved in `.aracne/config.json`.
//!
//! Invariant: saving changes only the keys that were asked about.

use std::fs;
use std::path::Path;

use aracne_model::config::{CONFIG_PATH, Config, Mode, Provider, Verbosity};
use serde_json::{Value, json};

use crate::files::json::{Document, Entry};
use crate::hosts::DESCRIBER;
use crate::site::parse_config;
use crate::{Error, Host, Result, Stage};

/// The most source files for which describing everything at once is the default.
pub(super) const FEW_FILES: usize = 800;

#[derive(Clone, PartialEq)]
pub struct Answers {
    pub hosts: &'static [Host],
    pub(super) mode: Mode,
    /// `None` leaves descriptions to the doc comments.
    pub(super) provider: Option<Provider>,
    /// This and the next two are empty while the default stands.
    pub(super) key_variable: String,
    pub(super) command: String,
    pub(super) model: String,
    pub(super) now: bool,
    pub(super) verbosity: Verbosity,
    pub(super) preload: bool,
    pub(super) is_large: bool,
}

impl Answers {
    /// What each question offers first: the configuration as it stands.
    pub fn suggested(root: &Path, config: &Config) -> Answers {
        let descriptions = &config.descriptions;
        let is_large = count_sources(root, FEW_FILES + 1) > FEW_FILES;
        let model = config.llm.any.agents.get(DESCRIBER).and_then(|agent| agent.model.clone());
        let model = model.unwrap_or_default();
        let command = descriptions.cli_provider_command.clone().unwrap_or_default();
        // The model that `save` appended is asked about again.
        let is_appended = command == format!("claude -p --model {model}");
        Answers {
            hosts: &[Host::Claude],
            mode: config.mode,
            provider: descriptions.provider,
            key_variable: descriptions.api_key_env.clone().unwrap_or_default(),
            command: if is_appended { String::new() } else { command },
            model,
            now: !is_large,
            verbosity: config.contract_verbosity,
            preload: config.preload_mcp_tools.unwrap_or(true),
            is_large,
        }
    }

    /// Whether the user chose a model to write descriptions.
    pub fn has_describer(&self) -> bool {
        self.provider.is_some()
    }

    /// Whether everything should be described at once, and not as it is read.
    pub fn describes_now(&self) -> bool {
        self.has_describer() && self.now
    }

    pub(super) fn uses_api(&self) -> bool {
        self.provider.is_some_and(|it| it != Provider::Cli)
    }

    pub(super) fn needs_key(&self) -> bool {
        self.uses_api() && self.provider != Some(Provider::Ollama)
    }

    /// The usual key variable or command, and the usual model.
    pub(super) fn defaults(&self) -> (&'static str, &'static str) {
        match self.provider {
            Some(Provider::Openai) => ("OPENAI_API_KEY", "gpt-5.4-mini"),
            Some(Provider::Deepseek) => ("DEEPSEEK_API_KEY", "deepseek-v4-flash"),
            Some(Provider::Gemini) => ("GEMINI_API_KEY", "gemini-flash-lite-latest"),
            Some(Provider::Xai) => ("XAI_API_KEY", "grok-4.3"),
            Some(Provider::Ollama) => ("", "qwen2.5-coder"),
            Some(Provider::Cli) => ("claude -p", "claude-haiku-4-5"),
            Some(Provider::Anthropic) | None => ("ANTHROPIC_API_KEY", "claude-haiku-4-5"),
        }
    }

    pub(super) fn needs_model(&self) -> bool {
        let names_one =
            self.command.split_whitespace().any(|word| word == "-m" || word.starts_with("--model"));
        self.uses_api() || (self.has_describer() && !names_one)
    }

    pub(super) fn may_preload(&self) -> bool {
        self.mode == Mode::Mcp && self.hosts.contains(&Host::Claude)
    }

    /// Stages the new `config.json`, and returns what it says.
    pub fn save(&self, root: &Path, stage: &mut Stage) -> Result<Config> {
        let path = root.join(CONFIG_PATH);
        let document =
            Document::parse(&stage.read(&path)?.unwrap_or_default()).map_err(Error::in_file(&path))?;
        document.apply(&self.entries(&document.value())).map_err(Error::in_file(&path))?;
        let bytes = document.text().into_bytes();
        let config = parse_config(&bytes)?;
        stage.write(&path, Some(bytes))?;
        Ok(config)
    }

    fn entries(&self, before: &Value) -> Vec<Entry> {
        let or = |typed: &str, default: &str| if typed.is_empty() { default } else { typed }.to_owned();
        let (access, model) = self.defaults();
        let model = or(&self.model, model);
        let mut entries = vec![
            Entry::force(&["mode"], json!(self.mode)),
            Entry::force(&["contract_verbosity"], json!(self.verbosity)),
        ];
        let mut set = |path: &[&str], value: Value| entries.push(Entry::force(path, value));
        if self.may_preload() {
            set(&["preload_mcp_tools"], json!(self.preload));
        }
        if self.has_describer() || !before["descriptions"]["provider"].is_null() {
            set(&["descriptions", "provider"], json!(self.provider));
        }
        if self.needs_key() {
            set(&["descriptions", "api_key_env"], json!(or(&self.key_variable, access)));
        } else if self.uses_api() {
            // An earlier provider's key must not go to this one.
            if self.key_variable.is_empty() && !before["descriptions"]["api_key_env"].is_null() {
                set(&["descriptions", "api_key_env"], Value::Null);
            }
        } else if self.has_describer() {
            let mut command = or(&self.command, access);
            if self.needs_model() && command.starts_with("claude -p") {
                command = format!("{command} --model {model}");
            }
            set(&["descriptions", "cli_provider_command"], json!(command));
        }
        if self.needs_model() {
            set(&["llm", "<any>", "agents", DESCRIBER, "model"], json!(model));
        }
        if self.has_describer() && !self.now {
            match before["descriptions"]["lazy"].is_object() {
                true => set(&["descriptions", "lazy", "enabled"], json!(true)),
                false => set(&["descriptions", "lazy"], json!(true)),
            }
        }
        entries
    }
}

/// A rough count, which stops at `limit`. It only picks a default, and must not start a daemon.
fn count_sources(root: &Path, limit: usize) -> usize {
    const SKIPPED: [&str; 6] = ["node_modules", "vendor", "venv", "target", "build", "dist"];
    let (mut folders, mut count) = (vec![root.to_owned()], 0);
    while let Some(folder) = folders.pop().filter(|_| count < limit) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                count += usize::from(aracne_model::looks_like_source(&name));
            } else if !name.starts_with('.') && !SKIPPED.contains(&name.as_str()) {
                folders.push(entry.path());
            }
        }
    }
    count
}
