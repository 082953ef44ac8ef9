//! The agents that can be connected, and what each one's files should hold.
//!
//! Invariant: a file that is not `private` is safe to commit. It names no path of this machine, and
//! for a teammate without `arac` it fails no tool call.

mod claude;
mod describer;
mod generic;
pub mod instructions;
mod opencode;

use std::path::{Path, PathBuf};

use aracne_model::config::{BlockedTool, Config, Harness, Mode};
use serde_json::{Value, json};

use crate::files::json::{Document, Entry};
use crate::plan::Obstacle;
use crate::site::folder_from;
use crate::{Error, Result, Site, Stage, record};

pub use describer::NAME as DESCRIBER;

/// Our name among a host's MCP servers.
pub const SERVER: &str = "aracne";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Claude,
    Opencode,
    Codex,
    Cursor,
    Gemini,
}

/// All that a host needs but its instructions.
#[derive(Default)]
pub(crate) struct Wiring {
    pub files: Vec<Wanted>,
    pub notes: Vec<String>,
    pub obstacles: Vec<Obstacle>,
}

pub(crate) struct Wanted {
    pub path: PathBuf,
    pub content: Content,
    /// To be kept out of git.
    pub private: bool,
}

pub(crate) enum Content {
    /// A file of our own.
    Whole(String),
    /// Entries in JSON settings, of which the first names our program. Taken out unless `active`.
    Settings { entries: Vec<Entry>, active: bool },
    /// Our table in TOML settings.
    TomlServer(String),
}

impl Wiring {
    fn share(&mut self, path: PathBuf, content: Content) {
        self.files.push(Wanted { path, content, private: false });
    }
}

impl Host {
    pub const ALL: [Host; 5] = [Host::Claude, Host::Opencode, Host::Codex, Host::Cursor, Host::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Host::Claude => "Claude Code",
            Host::Opencode => "OpenCode",
            Host::Codex => "Codex",
            Host::Cursor => "Cursor",
            Host::Gemini => "Gemini CLI",
        }
    }

    /// Its flag on the command line, without the dashes.
    pub fn flag(self) -> &'static str {
        match self {
            Host::Claude => "claude",
            Host::Opencode => "opencode",
            Host::Codex => "codex",
            Host::Cursor => "cursor",
            Host::Gemini => "gemini",
        }
    }

    /// Whether `setup` has run for it here, on this machine.
    pub fn is_connected(self, site: &Site) -> bool {
        self.folder(site).join(record::FILE_NAME).exists()
    }

    pub(crate) fn folder(self, site: &Site) -> PathBuf {
        if site.global { self.user_folder(site) } else { site.base.join(format!(".{}", self.flag())) }
    }

    fn user_folder(self, site: &Site) -> PathBuf {
        let moved = match self {
            Host::Claude => folder_from(claude::FOLDER_VARIABLE),
            Host::Codex => folder_from("CODEX_HOME"),
            Host::Opencode => Some(
                folder_from("XDG_CONFIG_HOME").unwrap_or_else(|| site.home.join(".config")).join("opencode"),
            ),
            Host::Cursor | Host::Gemini => None,
        };
        moved.unwrap_or_else(|| site.home.join(format!(".{}", self.flag())))
    }

    /// The user's file that gets our contract. Cursor's contract is a rule file of our own.
    pub(crate) fn instructions_file(self, site: &Site) -> Option<PathBuf> {
        let name = match self {
            Host::Claude => "CLAUDE.md",
            Host::Opencode | Host::Codex => "AGENTS.md",
            Host::Gemini => "GEMINI.md",
            Host::Cursor => return None,
        };
        Some(if site.global { self.folder(site).join(name) } else { site.base.join(name) })
    }

    pub(crate) fn harness(self) -> Option<Harness> {
        match self {
            Host::Claude => Some(Harness::ClaudeCode),
            Host::Opencode => Some(Harness::Opencode),
            _ => None,
        }
    }

    pub(crate) fn wiring(self, site: &Site, stage: &Stage) -> Result<Wiring> {
        match self {
            Host::Claude => claude::wiring(site, stage),
            Host::Opencode => opencode::wiring(site, stage),
            Host::Codex => generic::codex(site),
            Host::Cursor => generic::cursor(site),
            Host::Gemini => generic::with_server(site, self, "settings.json"),
        }
    }
}

/// The host's own tools that the main agent may not use. The intercepting modes block none.
pub(crate) fn blocked_tools(config: &Config, harness: Harness) -> Vec<BlockedTool> {
    let mut blocked = config.llm.agent(harness, None).blocked_tools.unwrap_or_default();
    blocked
        .retain(|&tool| config.mode == Mode::Mcp || (config.mode == Mode::Cli && tool != BlockedTool::Grep));
    blocked
}

/// The names of the MCP tools of the main agent, or of the describer.
fn mcp_tools(config: &Config, harness: Harness, agent: Option<&str>) -> Vec<String> {
    let (configured, default) = match agent {
        None => (config.llm.agent(harness, None).mcp_tools, ["read", "warnings_list"]),
        // The describer has tools of its own, and never the main agent's.
        Some(name) => {
            let blocks = [config.llm.own_block(harness), &config.llm.any];
            let own = blocks.iter().find_map(|block| block.agents.get(name)?.mcp_tools.clone());
            (own, ["read", "update_description"])
        }
    };
    let tools = configured.map_or(json!(default), |tools| json!(tools));
    let served = strings(&tools).filter(|tool| !["grep", "edit", "write"].contains(tool));
    served.map(str::to_owned).collect()
}

fn serve_arguments<'a>(profile: &'a str, harness: &'a str) -> [&'a str; 5] {
    ["serve", "--tool-profile", profile, "--harness", harness]
}

fn read_json(stage: &Stage, path: &Path) -> Result<Value> {
    let bytes = stage.read(path)?.unwrap_or_default();
    Ok(Document::parse(&bytes).map_err(Error::in_file(path))?.value())
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// The text of a file in `shims/templates/`.
macro_rules! template {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../shims/templates/", $path))
    };
}
pub(crate) use template;
