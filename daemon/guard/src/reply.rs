//! An answer, in each harness's JSON and as a line of the guard log.

use std::time::SystemTime;

use aracne_model::config::Harness;
use aracne_proto::v1::HookReply;
use serde_json::{Map, Value, json};

use crate::Untold;
use crate::event::{Event, Moment, Tool};

#[derive(Default)]
pub struct Reply {
    /// To run in place of the typed one.
    pub command: Option<String>,
    /// Why the tool may not run.
    pub denial: Option<String>,
    /// To show in place of the real output.
    pub output: Option<String>,
    pub hint: Option<&'static str>,
    pub warnings: Untold,
    pub advice: String,
}

impl Reply {
    pub fn to(self, event: &Event) -> HookReply {
        let parts = [self.warnings.text.trim_end(), &self.advice, self.hint.unwrap_or_default()];
        let message = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        let message = Some(message).filter(|message| !message.is_empty());
        let answer = match event.harness {
            Harness::ClaudeCode => self.for_claude_code(event, message),
            Harness::Opencode => object([
                ("command", json!(self.command)),
                ("deny", json!(self.denial)),
                ("output", json!(self.output)),
                ("message", json!(message)),
            ]),
        };
        let log = event.variable("ARACNE_GUARD_LOG").and_then(|_| self.log_entry(event));
        let line = |value: Option<Value>| value.map(|value| format!("{value}\n")).unwrap_or_default();
        HookReply { stdout: line(answer), log: line(log), warnings: self.warnings.keys }
    }

    fn for_claude_code(&self, event: &Event, message: Option<String>) -> Option<Value> {
        // Each of these replaces the whole object, so the other keys go back as they came.
        let with = |whole: &Value, key: &str, text: &Option<String>| {
            let changed = text.as_deref().zip(whole.as_object()).map(|(text, whole)| {
                whole.clone().into_iter().chain([(key.to_owned(), text.into())]).collect::<Map<_, _>>()
            });
            json!(changed)
        };
        let mut specific = object([
            ("updatedInput", with(&event.raw.tool_input, "command", &self.command)),
            ("permissionDecision", json!(self.denial.as_ref().map(|_| "deny"))),
            ("permissionDecisionReason", json!(self.denial)),
            ("updatedToolOutput", with(&event.raw.tool_response, "stdout", &self.output)),
            ("additionalContext", json!(message)),
        ])?;
        specific["hookEventName"] = event.raw.hook_event_name.as_str().into();
        Some(json!({ "hookSpecificOutput": specific }))
    }

    fn log_entry(&self, event: &Event) -> Option<Value> {
        let decision = match self {
            Reply { denial: Some(_), .. } => "deny",
            Reply { command: Some(_), .. } => "rewrite",
            _ if !self.warnings.keys.is_empty() => "drift",
            Reply { output: Some(_), .. } => "annotate",
            Reply { hint: Some(_), .. } => "nudge",
            _ if event.moment == Moment::Before => "passthrough",
            _ => return None,
        };
        let command = if let Tool::Shell { command } = &event.tool { command.as_str() } else { "" };
        Some(json!({
            "t": SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, |since| since.as_secs_f64()),
            "tool": event.raw.tool_name,
            "decision": decision,
            "command": command,
            "warnings": self.warnings.kinds.len(),
            "warning_kinds": self.warnings.kinds,
        }))
    }
}

/// An object of the fields that are not null, if there are any.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Option<Value> {
    let set = fields.into_iter().filter(|(_, value)| !value.is_null());
    let object: Map<_, _> = set.map(|(key, value)| (key.to_owned(), value)).collect();
    (!object.is_empty()).then_some(object.into())
}
