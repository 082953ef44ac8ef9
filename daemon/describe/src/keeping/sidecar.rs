//! `descriptions.jsonl`: its format, and noticing when the committed one changes.

use std::time::SystemTime;
use std::{fs, io};

use aracne_anchor::Anchor;
use aracne_indexer::View;
use aracne_model::{ContentHash, Sources};
use serde::{Deserialize, Serialize};

use crate::{Error, line};

/// Relative to the root.
pub const SIDECAR: &str = ".aracne/descriptions.jsonl";

/// A description over its kind's limit is kept, but not one of any length: it goes into every answer.
const MAX_CHARS: usize = 4000;
const MAX_BYTES: u64 = 128 << 20;

/// One line of the file. The hashes are of the code that the description was written for.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub anchor: Anchor,
    pub description: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub replaces_comment: bool,
}

/// `name` is the file's, for errors.
pub fn parse(bytes: &[u8], name: &str) -> Result<Vec<Entry>, Error> {
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        return Err(Error::Invalid(format!("{name} is UTF-16; save it as UTF-8")));
    }
    let lines = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).split(|&byte| byte == b'\n');
    let entries = lines.zip(1..).filter(|(text, _)| !text.trim_ascii().is_empty()).map(|(text, number)| {
        parse_line(text)
            .map_err(|fault| Error::Invalid(format!("{name}: line {number}: {}", line::plain(&fault))))
    });
    entries.collect()
}

fn parse_line(text: &[u8]) -> Result<Entry, String> {
    if text.starts_with(b"<<<<<<<") {
        return Err("a merge conflict; keep the lines of both sides".to_owned());
    }
    if matches!(text.trim_ascii_start(), [b'#' | b'/', ..]) {
        return Err("a comment, which JSON Lines cannot hold".to_owned());
    }
    let text = str::from_utf8(text).map_err(|_| "not UTF-8")?;
    let mut entry: Entry = serde_json::from_str(text).map_err(|error| {
        format!("not a JSON record: {}", error.to_string().replace(" at line 1 column ", " at column "))
    })?;
    entry.description = line::plain(&entry.description);
    match entry.description.chars().count() {
        0 => Err("the description is empty".to_owned()),
        1..=MAX_CHARS => Ok(entry),
        _ => Err(format!("the description has more than {MAX_CHARS} characters")),
    }
}

pub fn render<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for entry in entries {
        serde_json::to_writer(&mut bytes, entry).expect("entries are plain data");
        bytes.push(b'\n');
    }
    bytes
}

/// Through the view, which follows no link out of the repository.
pub fn read(view: &View) -> Result<std::sync::Arc<[u8]>, Error> {
    view.read_up_to(SIDECAR, MAX_BYTES).map_err(|error| {
        Error::Invalid(match error.kind() {
            io::ErrorKind::FileTooLarge => format!("{SIDECAR} is larger than {} MiB", MAX_BYTES >> 20),
            _ => format!("cannot read {SIDECAR}: {error}"),
        })
    })
}

/// Each content of the committed file is taken in once, so that what was cleared stays cleared.
#[derive(Default)]
pub struct Watch {
    /// Size and time, when last looked at.
    stamp: Option<(u64, SystemTime)>,
    seen: Option<String>,
    pub unsaved: Option<String>,
    pub problem: Option<String>,
}

impl Watch {
    pub fn load(&mut self, stored: Option<String>) {
        self.seen = self.unsaved.clone().or(stored);
    }

    /// Costs one `stat` if there is none.
    pub fn take_news(&mut self, view: &View) -> Option<Vec<Entry>> {
        let found = fs::metadata(view.root().join(SIDECAR)).ok();
        let stamp = found.and_then(|it| Some((it.len(), it.modified().ok()?)));
        if std::mem::replace(&mut self.stamp, stamp) == stamp {
            return None;
        }
        self.problem = None;
        stamp?;
        self.unseen(view).unwrap_or_else(|error| {
            tracing::warn!(%error, "the committed descriptions are left out");
            self.problem = Some(error.to_string());
            None
        })
    }

    fn unseen(&mut self, view: &View) -> Result<Option<Vec<Entry>>, Error> {
        let bytes = read(view)?;
        let hash = Some(format!("{:032x}", ContentHash::of(&bytes).0));
        if hash == self.seen {
            return Ok(None);
        }
        let entries = parse(&bytes, SIDECAR)?;
        (self.seen, self.unsaved) = (hash.clone(), hash);
        Ok(Some(entries))
    }
}
