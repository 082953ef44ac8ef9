//! What may be stored: text without secrets or control characters, within limits.
//!
//! Invariant: cleaning what is clean changes nothing, so an export comes back as it left.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use aracne_query::plain;
use aracne_remote::Environment;
use icu_normalizer::ComposingNormalizerBorrowed;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::{Result, invalid};

const REDACTED: &str = "[redacted]";
const MAX_LINE_BYTES: usize = 4 << 10;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_LIST_ITEMS: usize = 100;
const MAX_PASSES: usize = 3;
/// A shorter value is more likely a word, such as `None`.
const MIN_SECRET_BYTES: usize = 6;

/// Secrets that say what they are.
const SHAPES: &[&str] = &[
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z ]*-----|.*)",
    r"(?-u:\b)(?:AKIA|ASIA)[0-9A-Z]{16}",
    r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|lin_api_|lin_oauth_|[sr]k_live_|[sr]k_test_|whsec_)[0-9A-Za-z_-]{16,}",
    r"(?-u:\b)(?:sk-|xai-|gsk_|xox[a-z]-|xapp-|pypi-|AIza|ya29\.)[0-9A-Za-z_-]{20,}",
    r"(?-u:\b)(?:npm_|hf_)[0-9A-Za-z]{30,}",
    r"(?-u:\b)(?:eyJ[0-9A-Za-z_-]{8,}|SG)\.[0-9A-Za-z_-]{16,}\.[0-9A-Za-z_-]*",
    r"hooks\.slack\.com/services/[0-9A-Za-z/]+",
];
const LABELS: &str =
    r"(?i-u:pass(?:word|wd|phrase)|secret|token|(?:api|access|account|private|secret)[_ -]?key)";

static SHAPED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?:{})", SHAPES.join(")|(?:"))));
static IN_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(://[^ \t\n/:]*:)[^ \t\n/]+@"));
/// Secrets that follow a word which says so.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    let label = format!(r#"({LABELS}["']?[ \t]*[:=][ \t]*|(?i-u:bearer |authorization: basic ))"#);
    pattern(&[&label, r#"("[^"\n]+"|'[^'\n]+'|[^ \t\n"'`,;&)}]+)"#].concat())
});
static SECRET_KEY: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{LABELS}$")));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

pub struct Cleaner {
    /// The values of the caller's secret variables.
    known: Vec<String>,
    has_redacted: Cell<bool>,
}

impl Cleaner {
    pub fn new(environment: &Environment) -> Cleaner {
        let values = environment.variables().map(|(_, value)| value.trim());
        // A path says where a secret is kept.
        let known = values.filter(|&value| !value.starts_with('/') && environment.redact(value) == REDACTED);
        Cleaner { known: known.map(str::to_owned).collect(), has_redacted: Cell::new(false) }
    }

    pub fn has_redacted(&self) -> bool {
        self.has_redacted.get()
    }

    /// Of any number of lines.
    pub fn text(&self, field: &str, text: &mut String) -> Result<()> {
        within(field, text, MAX_TEXT_BYTES)?;
        text.retain(|it| !it.is_control() || matches!(it, '\n' | '\t'));
        *text = self.redact(text.trim_start_matches('\u{feff}').trim());
        Ok(())
    }

    pub fn line(&self, field: &str, text: &mut String) -> Result<()> {
        within(field, text, MAX_LINE_BYTES)?;
        *text = self.redact(&plain(&self.redact(text)));
        Ok(())
    }

    /// Of lines, with no empty or repeated one.
    pub fn list(&self, field: &str, items: &mut Vec<String>) -> Result<()> {
        if items.len() > MAX_LIST_ITEMS {
            return invalid(format!("`{field}` takes at most {MAX_LIST_ITEMS} items"));
        }
        for mut item in std::mem::take(items) {
            self.line(field, &mut item)?;
            if !item.is_empty() && !items.contains(&item) {
                items.push(item);
            }
        }
        Ok(())
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (key, mut value) in std::mem::take(fields) {
                    match value.is_string() && SECRET_KEY.is_match(&key) {
                        true => value = REDACTED.into(),
                        false => self.json(&mut value),
                    }
                    fields.insert(self.redact(&key), value);
                }
            }
            _ => {}
        }
    }

    pub fn redact(&self, text: &str) -> String {
        let mut clean = self.redact_once(text);
        if clean != text {
            self.has_redacted.set(true);
            // What is left around a secret may read as another.
            clean = (1..MAX_PASSES).fold(clean, |clean, _| self.redact_once(&clean));
        }
        clean
    }

    fn redact_once(&self, text: &str) -> String {
        if text.len() < MIN_SECRET_BYTES {
            return text.to_owned();
        }
        let shaped = SHAPED.replace_all(text, REDACTED);
        let in_url = IN_URL.replace_all(&shaped, |found: &Captures| format!("{}{REDACTED}@", &found[1]));
        let labelled = LABELLED.replace_all(&in_url, |found: &Captures| {
            let rest = &in_url[found.get(0).map_or(0, |all| all.end())..];
            match is_secret(&found[1], &found[2], rest) {
                true => [&found[1], REDACTED].concat(),
                false => found[0].to_owned(),
            }
        });
        self.known.iter().fold(labelled.into_owned(), |text, key| text.replace(key, REDACTED))
    }
}

/// Tells `token=abc123xyz` from `token = next()` and from `token: the lexer's unit`.
fn is_secret(label: &str, value: &str, rest: &str) -> bool {
    let bare = value.trim_matches(['"', '\'']);
    let is_code =
        bare.starts_with([':', '=', '>', '<', '$', '{', '&']) || bare == value && bare.contains(['(', '[']);
    let is_password = label.starts_with(['p', 'P']);
    let looks_set = if bare == value {
        let ends_line = rest.is_empty() || rest.starts_with('\n');
        bare.contains(|it: char| it.is_ascii_digit()) || label.ends_with('=') || is_password && ends_line
    } else {
        is_password || !bare.contains(' ')
    };
    // A title is cut after it was cleaned whole.
    let is_cut = rest.is_empty() && value.ends_with('…');
    bare.len() >= MIN_SECRET_BYTES && !is_cut && !is_code && !bare.contains(REDACTED) && looks_set
}

fn within(field: &str, text: &str, limit: usize) -> Result<()> {
    match text.len() {
        length if length > limit => {
            invalid(format!("`{field}` has {length} bytes, and the limit is {limit}"))
        }
        _ => Ok(()),
    }
}

/// Lower-cases a word, which must be one of these.
pub fn one_of(field: &str, words: &[&str], word: &mut String) -> Result<()> {
    *word = word.trim().to_lowercase();
    match words.contains(&word.as_str()) {
        true => Ok(()),
        false => invalid(format!("`{field}` must be one of {}", words.join(", "))),
    }
}

pub fn required(field: &str, text: &str) -> Result<()> {
    if text.is_empty() { invalid(format!("`{field}` must not be empty")) } else { Ok(()) }
}

/// An accent may be typed as a sign of its own, and macOS stores folders' names so.
pub fn composed(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

/// One line of at most this many characters.
pub fn brief(text: &str, most: usize) -> String {
    let line = plain(&text[..text.floor_char_boundary(most * 8)]);
    match line.char_indices().nth(most) {
        Some(_) => line.chars().take(most - 1).collect::<String>().trim_end().to_owned() + "…",
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_once_and_talk_of_them_stays() {
        let cleaner =
            Cleaner::new(&[("MY_KEY", "plainwords"), ("KEY_FILE", "/etc/keys")].into_iter().collect());
        let cases = [
            ("use plainwords from /etc/keys", "use [redacted] from /etc/keys"),
            ("postgres://app:p@ss@db:5432/x", "postgres://app:[redacted]@db:5432/x"),
            ("DB_PASSWORD=swordfish ./run", "DB_PASSWORD=[redacted] ./run"),
            ("password: swordfish\nuser: a", "password: [redacted]\nuser: a"),
            (r#"{"api_key": "abcdefgh"}"#, r#"{"api_key": [redacted]}"#),
            ("Authorization: Bearer abc123def456", "Authorization: Bearer [redacted]"),
            ("a -----BEGIN RSA PRIVATE KEY-----\nMIIE", "a [redacted]"),
        ];
        for (text, expected) in cases {
            assert_eq!((cleaner.redact(text), cleaner.redact(expected)), (expected.into(), expected.into()));
        }
        let harmless = [
            "token = next_token2() and Token::Ident2",
            "token: the lexer's unit; password: required by law",
            "the bearer authentication of task-scheduling-with-many-words",
            "http://localhost:8080/a@b and token=$GITHUB_TOKEN",
        ];
        harmless.into_iter().for_each(|text| assert_eq!(cleaner.redact(text), text));
    }
}
