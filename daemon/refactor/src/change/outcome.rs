//! What a refactoring would write, and how that is shown.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aracne_model::{ContentHash, Dialect, Facts, Succession};
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

use crate::code::text::is_word_byte;

const CONTEXT_LINES: usize = 3;
/// After this, what is left to compare of one file counts as replaced.
const COMPARE_WITHIN: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Outcome {
    /// By path.
    pub files: Vec<FileChange>,
    /// What was done that was not asked for in so many words.
    pub notes: Vec<String>,
    pub leftovers: Vec<Leftover>,
    /// Both ways, for the change and for its undo.
    pub successions: Vec<Succession>,
    /// Of the files as they would be.
    pub facts: Vec<(ContentHash, &'static Dialect, Arc<Facts>)>,
}

/// `None` is no file.
#[derive(Clone, Default)]
pub struct FileChange {
    pub path: String,
    pub before: Option<Arc<[u8]>>,
    pub after: Option<Arc<[u8]>>,
    /// The file, now gone, that this one goes on from.
    pub moved_from: Option<String>,
}

/// A place that has the name, and was left as it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Leftover {
    pub kind: LeftoverKind,
    pub path: String,
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftoverKind {
    /// Code that may mean the declaration.
    Possible,
    String,
    Comment,
    /// In a file that is not code, or is in another language.
    Text,
}

impl LeftoverKind {
    pub fn word(self) -> &'static str {
        ["possible", "string", "comment", "text"][self as usize]
    }

    pub fn explanation(self) -> &'static str {
        ["possible uses", "in strings", "in comments", "in other kinds of file"][self as usize]
    }
}

/// Bytes of the earlier text, and those of the later one that take their place.
pub struct Replaced {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Outcome {
    /// Each file that remains, with the path and text that it goes on from.
    pub fn passages(&self) -> impl Iterator<Item = (Option<&FileChange>, &FileChange)> {
        let earlier = |path: &String| self.files.iter().find(|it| it.path == *path);
        let remaining = self.files.iter().filter(|it| it.after.is_some());
        remaining.map(move |file| {
            (file.moved_from.as_ref().and_then(earlier).or(file.before.as_ref().map(|_| file)), file)
        })
    }

    /// A unified diff, which `git apply` takes.
    pub fn diff(&self) -> Vec<u8> {
        let mut out = Vec::new();
        for (earlier, file) in self.passages() {
            let to = &file.path;
            if let Some(from) = earlier.map(|it| &it.path).filter(|from| *from != to) {
                out.extend(
                    format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n").bytes(),
                );
            }
            let from = earlier.map_or("/dev/null".to_owned(), |it| format!("a/{}", it.path));
            let before = earlier.and_then(|it| it.before.as_deref()).unwrap_or_default();
            let after = file.after.as_deref().unwrap_or_default();
            if before != after {
                out.extend(format!("--- {from}\n+++ b/{to}\n").bytes());
                hunks(before, after, &mut out);
            }
        }
        out
    }
}

impl Replaced {
    /// By whole words.
    pub fn between(before: &[u8], after: &[u8]) -> Vec<Replaced> {
        let words =
            |text| <[u8]>::chunk_by(text, |a, b| is_word_byte(*a) && is_word_byte(*b)).collect::<Vec<_>>();
        let (old, new) = (words(before), words(after));
        let starts = |words: &[&[u8]]| -> Vec<usize> {
            let ends =
                words.iter().scan(0, |at, word| Some(std::mem::replace(at, *at + word.len()) + word.len()));
            [0].into_iter().chain(ends).collect()
        };
        let (old_starts, new_starts) = (starts(&old), starts(&new));
        let changes = compared(&old, &new).into_iter().filter(|op| op.tag() != DiffTag::Equal);
        let bytes = |starts: &[usize], words: Range<usize>| starts[words.start]..starts[words.end];
        changes
            .map(|op| Replaced {
                old: bytes(&old_starts, op.old_range()),
                new: bytes(&new_starts, op.new_range()),
            })
            .collect()
    }
}

/// `similar` may give a deletion or an insertion a wrong position in the other text, so both are counted here.
fn compared(old: &[&[u8]], new: &[&[u8]]) -> Vec<DiffOp> {
    let ops = capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + COMPARE_WITHIN));
    let (mut old_at, mut new_at) = (0, 0);
    let placed = ops.into_iter().map(|op| {
        let (old_index, new_index, old_len, new_len) =
            (old_at, new_at, op.old_range().len(), op.new_range().len());
        (old_at, new_at) = (old_at + old_len, new_at + new_len);
        match op.tag() {
            DiffTag::Equal => DiffOp::Equal { old_index, new_index, len: old_len },
            _ => DiffOp::Replace { old_index, old_len, new_index, new_len },
        }
    });
    placed.collect()
}

fn hunks(before: &[u8], after: &[u8], out: &mut Vec<u8>) {
    let lines = |text| <[u8]>::split_inclusive(text, |&byte| byte == b'\n').collect::<Vec<_>>();
    let (old, new) = (lines(before), lines(after));
    for hunk in group_diff_ops(compared(&old, &new), CONTEXT_LINES) {
        let extent = |side: fn(&DiffOp) -> Range<usize>| {
            let (start, end) = (side(&hunk[0]).start, side(&hunk[hunk.len() - 1]).end);
            format!("{},{}", start + usize::from(end > start), end - start)
        };
        out.extend(format!("@@ -{} +{} @@\n", extent(DiffOp::old_range), extent(DiffOp::new_range)).bytes());
        for op in &hunk {
            let is_same = op.tag() == DiffTag::Equal;
            let gone = old[op.old_range()].iter().map(|line| (if is_same { b' ' } else { b'-' }, line));
            for (sign, line) in
                gone.chain(new[op.new_range()].iter().filter(|_| !is_same).map(|it| (b'+', it)))
            {
                out.push(sign);
                out.extend_from_slice(line);
                if !line.ends_with(b"\n") {
                    out.extend(b"\n\\ No newline at end of file\n");
                }
            }
        }
    }
}
