//! One conversation of a real agent with the mock model.
//!
//! Invariant: the agent has a home of its own, an environment that we spell out, and a network
//! namespace in which only the mock can be reached.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::harness::{ARAC, Repo, Run};

pub const CLIENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/hosts/clients");
/// Where `tests/needs/hosts` installs the packages that `clients/package.json` names.
pub const INSTALLED: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/../hosts");
/// In place of a call: the model ends its turn. A hook may make it go on.
pub const END_TURN: Value = Value::Null;

const MOCK: &str = "http://127.0.0.1:8123";
const NAMESPACE: [&str; 2] = ["--map-root-user", "--net"];
/// Set, it makes a test fail where it would be skipped.
const REQUIRED: &str = "ARACNE_REQUIRE_HOSTS";

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    Claude,
    Opencode,
}

impl Host {
    /// Runs a test in this host, or reports why it cannot be run here.
    pub fn runs(self, story: fn(Host)) {
        let has_namespaces = Command::new("unshare").args(NAMESPACE).arg("true").output();
        let reason = match () {
            () if !cfg!(all(target_os = "linux", target_arch = "x86_64")) => "it needs Linux on x86-64",
            () if !has_namespaces.is_ok_and(|it| it.status.success()) => "network namespaces are not allowed",
            () => return story(self),
        };
        assert!(env::var_os(REQUIRED).is_none(), "{reason}, and {REQUIRED} is set");
        // Not `eprintln!`, whose output is hidden for a test that passes.
        let line = format!("SKIPPED {}: {reason}\n", thread::current().name().unwrap_or_default());
        io::stderr().write_all(line.as_bytes()).unwrap();
    }
}

pub struct Agent {
    pub host: Host,
    pub repo: Repo,
    /// The folder of the `arac` that the agent is connected to.
    pub programs: PathBuf,
    /// Whether hooks wait for the daemon, however slow this machine is.
    pub patient: bool,
    /// Tool calls for the sub-agent to make.
    pub delegated: Vec<Value>,
}

/// What the model was shown, and what the agent printed.
pub struct Seen(pub Value);

impl Agent {
    /// `rules` are the user's own `permissions` or `permission`.
    pub fn new(host: Host, repo: Repo, rules: Value) -> Agent {
        let files = match host {
            Host::Claude => vec![
                (".claude/settings.json", json!({ "permissions": rules })),
                (
                    ".claude.json",
                    json!({ "projects": { repo.root().to_str().unwrap(): { "hasTrustDialogAccepted": true } } }),
                ),
            ],
            Host::Opencode => {
                let provider = json!({ "anthropic": { "options": { "baseURL": format!("{MOCK}/v1"), "apiKey": "dummy" } } });
                let model = "anthropic/claude-haiku-4-5";
                let settings =
                    json!({ "model": model, "provider": provider, "permission": rules, "snapshot": false });
                vec![(".config/opencode/opencode.json", settings)]
            }
        };
        for (path, content) in files {
            repo.write(repo.beside("home").join(path), content.to_string());
        }
        Run::of(repo.program("git").args(["init", "-q"])).succeeds();
        let programs = Path::new(ARAC).parent().unwrap().to_owned();
        Agent { host, repo, programs, patient: true, delegated: Vec::new() }
    }

    /// Runs `arac setup`, and leaves a warm daemon.
    pub fn connect(&self, config: &str) {
        self.repo.configure(config);
        let flag = self.pick("--claude", "--opencode");
        Run::of(self.repo.program(self.programs.join("arac")).args(["setup", flag])).succeeds();
        self.repo.run("scan").succeeds();
    }

    pub fn pick<T>(&self, claude: T, opencode: T) -> T {
        if self.host == Host::Claude { claude } else { opencode }
    }

    pub fn bash(&self, command: &str) -> Value {
        json!({ "name": self.pick("Bash", "bash"), "input": { "command": command, "description": "Look" } })
    }

    pub fn read(&self, path: &str) -> Value {
        let path = self.repo.path(path);
        self.pick(
            json!({ "name": "Read", "input": { "file_path": path } }),
            json!({ "name": "read", "input": { "filePath": path } }),
        )
    }

    /// The file must have been read first, and Claude Code needs the allow rule `Edit`.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Value {
        let path = self.repo.path(path);
        self.pick(
            json!({ "name": "Edit", "input": { "file_path": path, "old_string": old, "new_string": new } }),
            json!({ "name": "edit", "input": { "filePath": path, "oldString": old, "newString": new } }),
        )
    }

    /// What the model calls one of our MCP tools.
    pub fn tool_name(&self, tool: &str) -> String {
        match (self.host, tool.replace('.', "_")) {
            (Host::Claude, tool) if tool == "read" => "mcp__aracne__read_resource".to_owned(),
            (Host::Claude, tool) => format!("mcp__aracne__{tool}"),
            (Host::Opencode, tool) => format!("aracne_{tool}"),
        }
    }

    /// Needs the mode `mcp`, and `preload_mcp_tools` for Claude Code.
    pub fn mcp(&self, tool: &str, input: Value) -> Value {
        json!({ "name": self.tool_name(tool), "input": input })
    }

    /// The model makes these calls, one a turn, and then ends every turn that it is given.
    pub fn converse(&self, calls: &[Value]) -> Seen {
        let (program, arguments) = self.pick(
            (
                "@anthropic-ai/claude-code-linux-x64/claude",
                "-p go --permission-mode manual --output-format stream-json --verbose",
            ),
            ("opencode-linux-x64/bin/opencode", "run --format json go"),
        );
        let program = Path::new(INSTALLED).join("node_modules").join(program);
        assert!(fs::exists(&program).unwrap(), "{} is missing: run tests/needs/hosts", program.display());
        let path = format!("{}:{}:/usr/sbin:/sbin", self.programs.display(), env::var("PATH").unwrap());

        let mut command = self.repo.program("unshare");
        command.args(NAMESPACE).arg("node").arg(Path::new(CLIENTS).join("drive.mjs"));
        command.arg(json!({ "main": calls, "sub_agent": self.delegated }).to_string());
        command.arg(program).args(arguments.split(' '));
        command.env_clear().env("PATH", path).env("SHELL", "/bin/bash").env("PWD", self.repo.root());
        command.env("HOME", self.repo.beside("home")).env("TMPDIR", self.repo.beside("run"));
        command.envs(self.pick(
            [
                ("ANTHROPIC_BASE_URL", MOCK),
                ("ANTHROPIC_API_KEY", "dummy"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ],
            // Offline, or it waits to install the plugin's types.
            [
                ("npm_config_offline", "true"),
                ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
                ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ],
        ));
        command.envs(self.patient.then_some(("ARACNE_HOOK_TIMEOUT_MS", "60000")));
        Seen(Run::of(&mut command).json())
    }
}

impl Seen {
    /// All that came back for the main agent's call of this index, or for its [`END_TURN`].
    #[track_caller]
    pub fn after(&self, call: usize) -> &str {
        let text = self.0["main"]["results"][call]["text"].as_str();
        text.unwrap_or_else(|| panic!("call {call} got no result\n{}", self.printed()))
    }

    #[track_caller]
    pub fn shows(&self, call: usize, texts: &[&str]) -> &Seen {
        for text in texts {
            assert!(self.after(call).contains(text), "expected {text:?} in\n{}", self.after(call));
        }
        self
    }

    #[track_caller]
    pub fn omits(&self, call: usize, text: &str) -> &Seen {
        assert!(!self.after(call).contains(text), "expected no {text:?} in\n{}", self.after(call));
        self
    }

    pub fn failed(&self, call: usize) -> bool {
        self.0["main"]["results"][call]["is_error"] == true
    }

    /// How many times the main agent heard back.
    pub fn turns(&self) -> usize {
        self.0["main"]["results"].as_array().unwrap().len()
    }

    /// All that the model had before its first turn, with what a start hook added.
    pub fn instructions(&self) -> &str {
        self.0["main"]["instructions"].as_str().unwrap()
    }

    /// Our MCP tools among those that the `main` or the `sub_agent` was offered.
    pub fn our_tools(&self, agent: &str) -> Vec<&str> {
        let all =
            self.0[agent]["tools"].as_array().unwrap_or_else(|| panic!("no {agent}\n{}", self.printed()));
        let mut ours: Vec<_> =
            all.iter().filter_map(Value::as_str).filter(|it| it.contains("aracne")).collect();
        ours.sort_unstable();
        ours
    }

    pub fn printed(&self) -> &str {
        self.0["printed"].as_str().unwrap()
    }
}
