//! `arac guard`: what `arac-hook` does, for callers that would rather wait than miss an answer.
//!
//! Invariant: it exits 0, and a failure of ours looks like having nothing to say.

use std::time::Duration;

use aracne_proto::Hints;
use aracne_proto::v1::hook_request::Harness;
use aracne_shims::{Call, read_event};
use serde_json::json;

use crate::cli::Shared;
use crate::error::Result;
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac guard --claude-hook < event.json
  arac guard --rewrite 'grep -rn reserve .'
  arac guard --post-tool bash 'sed -i s/a/b/ cart.py'

`arac setup` installs the quicker `arac-hook`, which gives the same answers.";

const PATIENCE: Duration = Duration::from_secs(20);

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
#[group(required = true, multiple = false)]
pub struct Guard {
    /// Answer the Claude Code event on stdin
    #[arg(long)]
    claude_hook: bool,
    /// Bring the index up to date, and print nothing
    #[arg(long)]
    pre_scan: bool,
    /// Print {"command": ...} if this shell command is to be rewritten, or else {}
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    rewrite: Option<String>,
    /// Print {"message": ...} with the new warnings or a hint after this tool, or else {}
    #[arg(long, num_args = 1..=2, value_names = ["TOOL", "COMMAND"])]
    post_tool: Vec<String>,
}

impl Guard {
    pub fn claude_hook() -> Guard {
        Guard { claude_hook: true, ..Guard::default() }
    }

    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let tool_event = |name: &str, tool: &str, subject: Option<&String>| {
            let input = json!({ "command": subject.map_or("", |it| it), "filePath": subject });
            json!({ "hook_event_name": name, "tool_name": tool, "tool_input": input })
        };
        let mut event = match (&self.rewrite, self.post_tool.first()) {
            (Some(command), _) => tool_event("tool.execute.before", "bash", Some(command)),
            (_, Some(tool)) => tool_event("tool.execute.after", tool, self.post_tool.get(1)),
            _ => tool_event("tool.execute.before", "", None),
        };
        let call = if self.claude_hook {
            read_event().and_then(|event| Call::new(Harness::ClaudeCode, event))
        } else {
            let folder = shared.root.as_deref().unwrap_or(".".as_ref());
            event["cwd"] = json!(std::path::absolute(folder).ok().map(|it| it.display().to_string()));
            Call::new(Harness::Opencode, event.to_string().into_bytes())
        };
        let mut has_printed = false;
        let relay = async {
            let Call { place, request } = call?;
            let mut session =
                Session::at(shared, Hints { root: Some(&place.root), db: None, creates: true }).ok()?;
            let reply = session.call(async |daemon| daemon.hook(request.clone()).await).await.ok()?;
            has_printed = !reply.stdout.is_empty();
            if let Some(receipt) = Call::deliver(reply) {
                let _ = session.call(async |daemon| daemon.acknowledge_warnings(receipt.clone()).await).await;
            }
            session.close().await;
            Some(())
        };
        let _ = tokio::time::timeout(PATIENCE, relay).await;
        if !has_printed && !self.claude_hook && !self.pre_scan {
            let _ = output::print("{}\n");
        }
        Ok(0)
    }
}
