//! The variables of whoever made a request. The daemon's own are those of whichever shell started it.

use std::collections::BTreeMap;

const REDACTED: &str = "[redacted]";
/// A variable with one of these in its name is taken to hold a secret.
const SECRET_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
/// A shorter value is a placeholder or a setting, and hiding it would garble ordinary words.
const MIN_SECRET_BYTES: usize = 8;

/// Has no `Debug`, so that it cannot reach a log.
#[derive(Clone, Default)]
pub struct Environment(BTreeMap<String, String>);

/// A key. Has neither `Debug` nor `Display`.
#[derive(Clone)]
pub struct Secret(String);

impl Environment {
    /// From `NAME=value` entries that each end in a NUL.
    pub fn decode(bytes: &[u8]) -> Environment {
        let entries = bytes.split(|&byte| byte == 0).filter_map(|entry| str::from_utf8(entry).ok());
        entries.filter_map(|entry| entry.split_once('=')).collect()
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    pub fn secret(&self, name: &str) -> Option<Secret> {
        self.get(name).map(Secret::new)
    }

    pub fn variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    /// For the output of a program that was given all of these variables.
    pub fn redact(&self, text: &str) -> String {
        let names = self.0.keys().filter(|name| SECRET_WORDS.iter().any(|word| name.contains(word)));
        names.filter_map(|name| self.secret(name)).fold(text.to_owned(), |text, secret| secret.redact(&text))
    }
}

impl<S: AsRef<str>> FromIterator<(S, S)> for Environment {
    fn from_iter<I: IntoIterator<Item = (S, S)>>(variables: I) -> Environment {
        let owned = |(name, value): (S, S)| (name.as_ref().to_owned(), value.as_ref().to_owned());
        Environment(variables.into_iter().map(owned).filter(|(name, _)| !name.is_empty()).collect())
    }
}

impl Secret {
    pub(crate) fn new(key: &str) -> Secret {
        Secret(key.to_owned())
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        if self.0.len() < MIN_SECRET_BYTES { text.to_owned() } else { text.replace(&self.0, REDACTED) }
    }
}
