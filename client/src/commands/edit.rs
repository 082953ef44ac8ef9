//! `arac edit`, `arac write` and `arac undo`.
//!
//! Invariant: a request that is sent again, because its daemon went away, changes nothing twice.
//! Each carries a random ID, which the daemon keeps in its journal.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, IsTerminal, Read};

use aracne_proto::v1::{EditRequest, ListChangesRequest, StringEdit, UndoRequest, WriteRequest};
use clap::Args;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

/// Just under the daemon's limit for a request.
const MAX_INPUT_BYTES: u64 = 63 << 20;

const EDIT_KEYS: &[&str] = &["file_path", "old_string", "new_string", "replace_all"];

const DECLARATION_KEYS: &[&str] = &["id", "replace", "insert_before", "insert_after", "delete"];

const EDIT_HELP: &str = r#"Reads JSON from stdin. old_string must occur exactly once, unless replace_all is true.
Or give a declaration's id with replace, insert_before, insert_after or delete; new text is indented to fit.
A batch applies in order, and writes nothing unless every edit matches.

Examples:
  echo '{"file_path": "a.py", "old_string": "n = 1", "new_string": "n = 2"}' | arac edit
  echo '{"id": "Cart.clear", "delete": true}' | arac edit
  arac edit <<'EOF'
  {"edits": [
    {"file_path": "a.py", "old_string": "total", "new_string": "sum_up", "replace_all": true},
    {"file_path": "b.py", "old_string": "a.total(", "new_string": "a.sum_up("}
  ]}
  EOF"#;

#[derive(Args)]
#[command(after_help = EDIT_HELP)]
pub struct Edit {}

impl Edit {
    pub async fn run(self, session: Session) -> Result<i32> {
        let edits = edits(&input("edit")?).map_err(refuse)?;
        let request = EditRequest { caller: session.caller(), edits, request_id: request_id() };
        output::show(session.ask(async |daemon| daemon.edit(request.clone()).await).await?.rendered)
    }
}

const WRITE_HELP: &str = r#"Reads JSON from stdin.

Example:
  printf '%s' '{"file_path": "pkg/b.py", "content": "x = 1\n"}' | arac write"#;

#[derive(Args)]
#[command(after_help = WRITE_HELP)]
pub struct Write {}

impl Write {
    pub async fn run(self, session: Session) -> Result<i32> {
        let input = input("write")?;
        only_keys(&input, &["file_path", "content"]).map_err(refuse)?;
        let request = WriteRequest {
            caller: session.caller(),
            file_path: text(&input, "file_path").map_err(refuse)?,
            content: text(&input, "content").map_err(refuse)?.into_bytes(),
            request_id: request_id(),
        };
        output::show(session.ask(async |daemon| daemon.write(request.clone()).await).await?.rendered)
    }
}

const UNDO_EXAMPLES: &str = "\
Examples:
  arac undo           Take back the latest edit, write or refactoring; repeat to go further back
  arac undo --list    What can be taken back, latest first";

#[derive(Args)]
#[command(after_help = UNDO_EXAMPLES)]
pub struct Undo {
    /// List the changes that can be undone, and undo nothing
    #[arg(long)]
    list: bool,
}

impl Undo {
    pub async fn run(self, session: Session) -> Result<i32> {
        output::show(if self.list {
            let request = ListChangesRequest { caller: session.caller() };
            session.ask(async |daemon| daemon.list_changes(request.clone()).await).await?.rendered
        } else {
            let request = UndoRequest { caller: session.caller(), request_id: request_id() };
            session.ask(async |daemon| daemon.undo(request.clone()).await).await?.rendered
        })
    }
}

pub(super) fn request_id() -> String {
    format!("{:016x}", RandomState::new().hash_one(std::process::id()))
}

pub(super) fn refuse(reason: String) -> Error {
    Error::Failed(format!("nothing was written: {reason}"))
}

fn input(command: &str) -> Result<Value> {
    if io::stdin().is_terminal() {
        return Err(Error::Failed(format!("expected JSON on stdin; see `arac help {command}`")));
    }
    let not_object = || refuse(format!("stdin is not a JSON object; see `arac help {command}`"));
    Some(read_json(io::stdin(), "stdin")?).filter(Value::is_object).ok_or_else(not_object)
}

pub(super) fn read_json(source: impl Read, name: &str) -> Result<Value> {
    let mut bytes = Vec::new();
    source
        .take(MAX_INPUT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(Error::cannot(format!("read {name}")))?;
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        return Err(refuse(format!("{name} is larger than {} MiB", MAX_INPUT_BYTES >> 20)));
    }
    let text = str::from_utf8(&bytes).map_err(|_| refuse(format!("{name} is not UTF-8")))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        match text.lines().nth(error.line().saturating_sub(1)).is_some_and(is_comment) {
            true => refuse(format!("{name} is not JSON: line {} is a comment", error.line())),
            false => refuse(format!("{name} is not JSON: {error}")),
        }
    })
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(['/', '#'])
}

fn edits(input: &Value) -> std::result::Result<Vec<StringEdit>, String> {
    let Some(batch) = input.get("edits") else { return Ok(vec![edit(input, input)?]) };
    if input.get("old_string").is_some() {
        return Err("give either old_string or edits, not both".to_owned());
    }
    only_keys(input, &["file_path", "edits"])?;
    let batch = batch.as_array().ok_or("edits must be an array")?;
    let numbered = batch.iter().enumerate();
    numbered
        .map(|(index, one)| {
            edit(one, input).map_err(|why| format!("edit {} of {}: {why}", index + 1, batch.len()))
        })
        .collect()
}

/// A batch's own `file_path` serves the edits that have none.
fn edit(edit: &Value, batch: &Value) -> std::result::Result<StringEdit, String> {
    if edit.get("id").is_some() {
        return declaration_edit(edit);
    }
    only_keys(edit, EDIT_KEYS)?;
    let file_path = text(if edit.get("file_path").is_some() { edit } else { batch }, "file_path")?;
    let in_file = |why: String| format!("{file_path}: {why}");
    Ok(StringEdit {
        old_string: text(edit, "old_string").map_err(in_file)?,
        new_string: text(edit, "new_string").map_err(in_file)?,
        replace_all: flag(edit, "replace_all").map_err(in_file)?,
        file_path,
        ..StringEdit::default()
    })
}

fn declaration_edit(edit: &Value) -> std::result::Result<StringEdit, String> {
    only_keys(edit, DECLARATION_KEYS)?;
    let optional = |key| (!edit[key].is_null()).then(|| text(edit, key)).transpose();
    Ok(StringEdit {
        id: Some(text(edit, "id")?).filter(|it| !it.is_empty()).ok_or("id is empty")?,
        replace: optional("replace")?,
        insert_before: optional("insert_before")?,
        insert_after: optional("insert_after")?,
        delete: flag(edit, "delete")?,
        ..StringEdit::default()
    })
}

fn flag(object: &Value, key: &str) -> std::result::Result<bool, String> {
    match &object[key] {
        Value::Null => Ok(false),
        flag => flag.as_bool().ok_or_else(|| format!("{key} must be true or false")),
    }
}

/// An `append` or a `dry_run` that was passed over would have a file overwritten.
fn only_keys(object: &Value, known: &[&str]) -> std::result::Result<(), String> {
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    match keys.find(|key| !known.contains(&key.as_str())) {
        Some(key) => Err(format!("unknown key `{key}`; the keys are {}", known.join(", "))),
        None => Ok(()),
    }
}

fn text(object: &Value, key: &str) -> std::result::Result<String, String> {
    match &object[key] {
        Value::String(text) => Ok(text.clone()),
        Value::Null => Err(format!("{key} is required")),
        _ => Err(format!("{key} must be a string")),
    }
}
