//! `arac cmd`, `arac-hook` and `arac guard`, driven as a harness drives them.

mod after;
mod before;
mod cmd;
mod differential;
mod hook;

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{ARAC, Repo, Run};

const HOOK: &str = env!("CARGO_BIN_EXE_arac-hook");
const REWRITING: &str = r#"{"mode": "intercept_id", "terminal": {"delivery": "rewrite"}}"#;

const STOCK: &str = r#"LIMIT = 50


def hold(sku):
    """Reserves one unit
    of stock."""
    return len(sku) < LIMIT


def release(sku):
    """Gives a unit back."""
    return sku
"#;

const CART: &str = r#"from stock import hold


class Cart:
    """An order being filled."""

    def add(self, sku):
        """Adds one item."""
        self.count = 1
        held = hold(sku)
        self.count += 1
        return held


def total(cart):
    return cart.count
"#;

/// A small project whose daemon is running.
fn shop(config: &str) -> Repo {
    let repo = Repo::with([("stock.py", STOCK), ("cart.py", CART), ("NOTES.md", "hold before charging\n")]);
    repo.write("sub/pay.py", "def charge(sum):\n    return sum\n").configure(config).run("scan").succeeds();
    repo
}

/// One conversation of Claude Code.
struct Agent<'r> {
    repo: &'r Repo,
    session: String,
}

impl<'r> Agent<'r> {
    fn new(repo: &'r Repo, session: &str) -> Agent<'r> {
        Agent { repo, session: session.to_owned() }
    }

    /// A program with `arac` on its `PATH`, and with patience enough for a debug build.
    fn program(&self, program: &str) -> Command {
        let ours = Path::new(ARAC).parent().unwrap().to_owned();
        let path = env::join_paths([ours].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
        let mut command = self.repo.program(program);
        command.env("PATH", path.unwrap()).env("ARACNE_HOOK_TIMEOUT_MS", "120000");
        for name in ["CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR", "RIPGREP_CONFIG_PATH"] {
            command.env_remove(name);
        }
        command
    }

    fn event(&self, name: &str, tool: &str, input: Value) -> Value {
        json!({
            "hook_event_name": name, "session_id": self.session, "cwd": self.repo.root(),
            "tool_name": tool, "tool_input": input,
        })
    }

    /// The hook's `hookSpecificOutput`; null if it is silent.
    #[track_caller]
    fn send(&self, event: &Value) -> Value {
        let run = Run::fed(&mut self.program(HOOK), event.to_string().as_bytes());
        if run.is_quiet().stdout().is_empty() {
            return Value::Null;
        }
        let answer = run.json()["hookSpecificOutput"].take();
        assert_eq!(answer["hookEventName"], event["hook_event_name"]);
        assert_ne!(answer["permissionDecision"], "allow");
        answer
    }

    fn before(&self, line: &str) -> Value {
        self.send(&self.event("PreToolUse", "Bash", json!({ "command": line, "description": "Look" })))
    }

    fn rewritten(&self, line: &str) -> Option<String> {
        self.before(line)["updatedInput"]["command"].as_str().map(str::to_owned)
    }

    fn shell(&self, line: &str) -> Run {
        Run::of(self.program("sh").args(["-c", line]))
    }

    fn after(&self, line: &str, stdout: &str) -> Value {
        let mut event = self.event("PostToolUse", "Bash", json!({ "command": line }));
        event["tool_response"] = json!({ "stdout": stdout, "stderr": "", "interrupted": false });
        self.send(&event)
    }

    /// Runs a line, and gives the hook's answer to what it printed.
    fn runs(&self, line: &str) -> Value {
        self.after(line, printed(&self.shell(line)).trim_end())
    }

    /// What the model sees in place of a line's output, if anything.
    fn annotated(&self, line: &str) -> Option<String> {
        self.runs(line)["updatedToolOutput"]["stdout"].as_str().map(|text| text.trim_end().to_owned())
    }
}

/// Whatever the exit status.
fn printed(run: &Run) -> &str {
    run.exits(run.code().unwrap()).stdout()
}

#[track_caller]
fn assert_says(text: &Value, expected: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(expected)), "expected {expected:?} in {text}");
}
