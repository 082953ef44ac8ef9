//! The user's saved providers, in their own folder.
//!
//! Invariant: a key goes in and never comes out, except to the origin that it was saved for. An entry
//! whose address changes loses its key.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use reqwest::Url;
use serde::{Deserialize, Serialize};

use crate::Secret;

const FILE: &str = ".config/aracne/providers.json";

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum WireFormat {
    Anthropic,
    Openai,
    Deepseek,
    Gemini,
    Xai,
    Ollama,
}

/// Has no `Debug`, so that it cannot reach a log.
#[derive(Deserialize, Serialize)]
#[serde(expecting = "a provider")]
pub struct Entry {
    name: String,
    format: WireFormat,
    base_url: String,
    #[serde(default)]
    models: Vec<String>,
    #[serde(default)]
    api_key_env: String,
    /// When saving, none keeps the saved key and an empty one removes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    api_key: Option<String>,
}

/// An entry without its key.
#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    entry: Entry,
    has_key: bool,
}

pub fn list() -> io::Result<Vec<Listed>> {
    let listed = |mut entry: Entry| Listed { has_key: entry.api_key.take().is_some(), entry };
    Ok(load()?.into_iter().map(listed).collect())
}

/// Replaces all entries.
pub fn save(mut entries: Vec<Entry>) -> io::Result<Vec<Listed>> {
    let (earlier, mut names) = (load()?, Vec::new());
    for entry in &mut entries {
        entry.check(&names)?;
        names.push(entry.name.clone());
        let same = earlier.iter().find(|it| it.name == entry.name && it.serves(&entry.base_url));
        let key = entry.api_key.take().or_else(|| same?.api_key.clone());
        entry.api_key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
    }
    let file = file()?;
    let folder = file.parent().expect("a file in a folder");
    fs::create_dir_all(folder)?;
    // A temporary file is made with mode 0600.
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(&serde_json::to_vec_pretty(&entries)?)?;
    staged.as_file().sync_all()?;
    staged.persist(&file)?;
    list()
}

/// The key that was saved for this address's scheme, host and port.
pub fn saved_key(base_url: &str) -> Option<Secret> {
    load().ok()?.iter().filter(|it| it.serves(base_url)).find_map(|it| it.api_key.as_deref().map(Secret::new))
}

impl Entry {
    fn serves(&self, base_url: &str) -> bool {
        matches!((Url::parse(&self.base_url), Url::parse(base_url)), (Ok(own), Ok(other)) if own.origin() == other.origin())
    }

    /// Quotes no value, since a key may have been pasted into the wrong field.
    fn check(&self, taken: &[String]) -> io::Result<()> {
        let is_plain = |url: Url| {
            let has_secret = !url.username().is_empty() || url.password().is_some() || url.query().is_some();
            matches!(url.scheme(), "http" | "https") && !has_secret
        };
        let fault = if self.name.trim().is_empty() || taken.contains(&self.name) {
            "needs a name of its own"
        } else if !Url::parse(&self.base_url).is_ok_and(is_plain) {
            "needs a base URL that starts with http:// or https://, with no password or query"
        } else if !self.api_key_env.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
            "needs the name of a variable as its key variable, not the key"
        } else {
            return Ok(());
        };
        Err(io::Error::other(format!("provider {} {fault}", taken.len() + 1)))
    }
}

fn load() -> io::Result<Vec<Entry>> {
    let text = match fs::read_to_string(file()?) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        read => read.map_err(|error| io::Error::other(format!("cannot read ~/{FILE}: {error}")))?,
    };
    match text.trim_start_matches('\u{feff}') {
        text if text.trim().is_empty() => Ok(Vec::new()),
        // The parser's own message may quote a key.
        text => serde_json::from_str(text).map_err(|error| {
            io::Error::other(format!(
                "Invalid ~/{FILE}: line {}: expected a plain JSON list of providers, with no comments or trailing commas",
                error.line()
            ))
        }),
    }
}

fn file() -> io::Result<PathBuf> {
    let home = env::home_dir().filter(|home| home.is_absolute());
    Ok(home.ok_or_else(|| io::Error::other("there is no home folder"))?.join(FILE))
}
