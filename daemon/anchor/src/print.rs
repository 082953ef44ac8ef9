//! Hashes that say whether two declarations have the same code.

use std::sync::Arc;

use aracne_model::{Dialect, Lexicon};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::Xxh3;

use crate::is_zero;

/// Each is of whole lines, stripped of trailing space and followed by LF. An empty one matches nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Print {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub src_sha256: String,
    /// Without comments and blank lines.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub norm_sha256: String,
    /// Those of the remaining lines that hold a letter or digit.
    #[serde(skip_serializing_if = "is_zero")]
    pub norm_lines: u32,
    /// Also without its own name, its owner's, and the indentation that all its lines share.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub shape: String,
}

/// One file's bytes, by line.
pub struct Code {
    bytes: Arc<[u8]>,
    line_starts: Vec<usize>,
    lexicon: &'static Lexicon,
}

impl Print {
    pub fn is_empty(&self) -> bool {
        self.src_sha256.is_empty() && self.norm_sha256.is_empty()
    }

    /// The same, but perhaps for comments.
    pub fn has_text_of(&self, other: &Print) -> bool {
        agree(&self.src_sha256, &other.src_sha256) || agree(&self.norm_sha256, &other.norm_sha256)
    }

    /// The same, but perhaps for comments, name and indentation.
    pub fn has_code_of(&self, other: &Print) -> bool {
        self.has_text_of(other) || agree(&self.shape, &other.shape)
    }
}

fn agree(one: &str, other: &str) -> bool {
    !one.is_empty() && one == other
}

impl Code {
    pub fn new(bytes: Arc<[u8]>, dialect: &Dialect) -> Code {
        let first = if bytes.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 };
        let line_starts = [first].into_iter().chain(memchr::memchr_iter(b'\n', &bytes).map(|end| end + 1));
        Code { line_starts: line_starts.collect(), bytes, lexicon: &dialect.language.profile().lexicon }
    }

    /// Counted from 1, both included.
    pub fn lines(&self, first: u32, last: u32) -> &[u8] {
        let start_of = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.bytes.len());
        self.bytes
            .get(start_of(first.saturating_sub(1) as usize)..start_of(last as usize))
            .unwrap_or_default()
    }

    /// `own_names` are what a rename would change: the declaration's name and its owner's.
    pub fn print(&self, first: u32, last: u32, own_names: [&str; 2]) -> Print {
        let text = self.lines(first, last);
        let bare = self.lexicon.without_comments(text);
        let kept: Vec<&[u8]> = trimmed_lines(&bare).filter(|line| !line.is_empty()).collect();
        let is_wordy = |line: &&&[u8]| String::from_utf8_lossy(line).chars().any(char::is_alphanumeric);
        Print {
            src_sha256: sha256(trimmed_lines(text)),
            norm_sha256: sha256(kept.iter().copied()),
            norm_lines: kept.iter().filter(is_wordy).count() as u32,
            shape: shape(&kept, own_names),
        }
    }
}

fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').map(|line| {
        &line[..line.iter().rposition(|byte| !b" \t\r\n".contains(byte)).map_or(0, |last| last + 1)]
    })
}

fn sha256<'a>(lines: impl Iterator<Item = &'a [u8]>) -> String {
    format!(
        "{:x}",
        lines.fold(Sha256::new(), |hash, line| hash.chain_update(line).chain_update("\n")).finalize()
    )
}

fn shape(lines: &[&[u8]], own_names: [&str; 2]) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$".contains(byte) || !byte.is_ascii();
    let indentation =
        lines.first().map_or(&[][..], |line| &line[..line.len() - line.trim_ascii_start().len()]);
    let mut hash = Xxh3::new();
    for line in lines.iter().map(|line| line.strip_prefix(indentation).unwrap_or(line)) {
        for piece in line.chunk_by(|one, other| is_word(one) == is_word(other)) {
            match own_names.iter().position(|name| name.as_bytes() == piece) {
                Some(which) => hash.update(&[0, which as u8]),
                None => hash.update(piece),
            }
        }
        hash.update(b"\n");
    }
    format!("{:016x}", hash.digest())
}
