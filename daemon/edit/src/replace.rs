//! String edits.
//!
//! Invariant: the file is bytes, and is never decoded. So all outside the match stays as it was,
//! whatever its encoding, byte order mark or line ends.

use std::path::Path;

use memchr::{memchr_iter, memmem};

use crate::disk::MAX_FILE_BYTES;
use crate::{Error, Transaction};

/// How many of several matches are located.
const MATCHES_SHOWN: usize = 5;
/// Of a hint.
const HINT_LINES: usize = 6;
const HINT_COLUMNS: usize = 200;
/// Below this likeness, the nearest text would only mislead.
const MIN_LIKENESS: f64 = 0.5;
/// A larger file is not searched for a hint.
const MAX_HINTED_BYTES: usize = 2 << 20;

pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    /// Otherwise `old` must occur exactly once.
    pub all: bool,
}

impl Replacement<'_> {
    pub fn apply(&self, transaction: &mut Transaction, path: &Path) -> Result<(), Error> {
        let text = transaction.read(path)?.ok_or_else(|| Error::Refused("does not exist".to_owned()))?;
        let edited = self.edited(text).map_err(Error::Refused)?;
        transaction.set(path, Some(edited))
    }

    fn edited(&self, text: &[u8]) -> Result<Vec<u8>, String> {
        if self.old.is_empty() {
            return Err("old_string is empty".to_owned());
        }
        let is_ascii = self.old.is_ascii() && self.new.is_ascii();
        if text.starts_with(b"\xFF\xFE") || text.starts_with(b"\xFE\xFF") {
            return Err("the file is UTF-16, which cannot be edited".to_owned());
        } else if !is_ascii && str::from_utf8(text).is_err() {
            return Err("the file is not UTF-8, so old_string and new_string must be ASCII".to_owned());
        }
        let found = self
            .spellings(text)
            .into_iter()
            .find_map(|(old, new)| Some((memmem::find(text, old.as_bytes())?, old, new)));
        let (first, old, new) =
            found.ok_or_else(|| format!("old_string was not found{}", self.hint(text)))?;
        let starts = || memmem::find_iter(text, old.as_bytes());
        // From the next byte, since `aa` in `aaa` is ambiguous too.
        if !self.all && memmem::find(&text[first + 1..], old.as_bytes()).is_some() {
            let lines = starts()
                .take(MATCHES_SHOWN)
                .map(|at| (memchr_iter(b'\n', &text[..at]).count() + 1).to_string());
            return Err(format!(
                "old_string occurs {} times (line {}); quote more around it, or set replace_all",
                starts().count().max(2),
                lines.collect::<Vec<_>>().join(", ")
            ));
        }
        let mut edited = Vec::with_capacity(text.len());
        let mut rest = 0;
        for start in starts() {
            edited.extend_from_slice(&text[rest..start]);
            edited.extend_from_slice(new.as_bytes());
            rest = start + old.len();
            if edited.len() as u64 > MAX_FILE_BYTES {
                break;
            }
        }
        edited.extend_from_slice(&text[rest..]);
        Ok(edited)
    }

    /// The two strings with each kind of line end, in the order to try them.
    fn spellings(&self, text: &[u8]) -> Vec<(String, String)> {
        let lf = |text: &str| text.replace("\r\n", "\n");
        let crlf = |text: &str| lf(text).replace('\n', "\r\n");
        let both = |spell: &dyn Fn(&str) -> String| (spell(self.old), spell(self.new));
        let is_all_crlf =
            text.contains(&b'\n') && memchr_iter(b'\n', text).all(|at| text[..at].ends_with(b"\r"));
        if is_all_crlf && !self.old.contains('\r') {
            // Also where `old` is within one line, and so would match as it is.
            vec![both(&crlf)]
        } else {
            vec![both(&str::to_owned), both(&crlf), both(&lf)]
        }
    }

    /// The lines most like `old`, starting where the two first differ.
    fn hint(&self, text: &[u8]) -> String {
        let text = String::from_utf8_lossy(if text.len() > MAX_HINTED_BYTES { &[] } else { text });
        let clip = |line: &str| line[..line.floor_char_boundary(HINT_COLUMNS)].to_owned();
        let lines: Vec<&str> = text.lines().collect();
        let wanted: Vec<&str> = self.old.trim_matches(['\r', '\n']).lines().collect();
        let compared = &wanted[..wanted.len().min(HINT_LINES)];
        let likeness = |start: usize| {
            let pairs = compared.iter().zip(&lines[start..]);
            let sum: f64 = pairs.map(|(one, other)| strsim::sorensen_dice(&clip(one), &clip(other))).sum();
            sum / compared.len().max(1) as f64
        };
        let best =
            (0..lines.len()).rev().map(|start| (likeness(start), start)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, start)) = best.filter(|&(likeness, _)| likeness >= MIN_LIKENESS) else {
            return String::new();
        };
        let same = wanted.iter().zip(&lines[start..]).take_while(|(one, other)| one == other).count();
        let skipped = same.saturating_sub(1);
        let shown =
            lines.iter().enumerate().skip(start + skipped).take((wanted.len() - skipped).min(HINT_LINES));
        let shown: String = shown.map(|(index, line)| format!("\n{}:{}", index + 1, clip(line))).collect();
        format!("; the nearest text is:{shown}")
    }
}
