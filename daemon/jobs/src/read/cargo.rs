//! `cargo --message-format=json`.

use serde_json::Value;

use super::found::Found;
use super::text_of;
use crate::{Location, Severity};

/// Gives what cargo would have printed in the event's stead.
pub fn read<'e>(event: &'e Value, found: &mut Found) -> &'e str {
    let message = &event["message"];
    let severity = match text_of(&message["level"]) {
        "warning" => Severity::Warning,
        level if level.starts_with("error") => Severity::Error,
        _ => return "",
    };
    let mut text = text_of(&message["message"]).to_owned();
    let primary =
        message["spans"].as_array().and_then(|spans| spans.iter().find(|it| it["is_primary"] == true));
    let is_tally = text.starts_with("aborting due to") || text.ends_with(" emitted");
    if primary.is_some() || !is_tally {
        if let Some(label) = primary.and_then(|span| span["label"].as_str()) {
            text = format!("{text}: {label}");
        }
        let location = primary.map(|span| locate(span, found)).unwrap_or_default();
        found.diagnostic(severity, location, text_of(&message["code"]["code"]), &text);
    }
    text_of(&message["rendered"])
}

/// Inside another crate's macro, the place to mend is where ours calls it.
fn locate(span: &Value, found: &Found) -> Location {
    let number = |key: &str| span[key].as_u64().unwrap_or(0) as u32;
    let here =
        found.places.locate(text_of(&span["file_name"]), number("line_start"), number("column_start"), &[]);
    match &span["expansion"]["span"] {
        call if call.is_object() && !here.is_ours() => locate(call, found),
        _ => here,
    }
}
