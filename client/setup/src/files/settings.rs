//! A host's JSON settings, brought to hold our entries or to be without them.
//!
//! Invariant: after any series of setups, a revert gives the user's bytes back. If the user has
//! edited the file meanwhile, it gives their edited file without our entries.

use serde::{Deserialize, Serialize};
use serde_json::json;
use similar::Algorithm;
use xxhash_rust::xxh3::xxh3_64;

use super::Refusal;
use super::json::{Document, Entry, Step};

/// How to take our entries out of one file.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trace {
    created: bool,
    /// A hash of the entries that were asked for.
    entries: String,
    steps: Vec<Step>,
    layout: Option<Layout>,
}

/// Adding to `{"a":1}` spreads it over lines, and undoing does not join them. This does.
#[derive(Clone, Serialize, Deserialize)]
struct Layout {
    /// A hash of the only text that the splices fit.
    undone: String,
    /// The first character, the one past the last, and what stood there.
    splices: Vec<(usize, usize, String)>,
}

fn hash(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

impl Layout {
    fn between(undone: &str, original: &str) -> Option<Layout> {
        let (from, to): (Vec<char>, Vec<char>) = (undone.chars().collect(), original.chars().collect());
        let (mut splices, mut done, mut made) = (Vec::new(), 0, 0);
        for change in similar::capture_diff_slices(Algorithm::Myers, &from, &to) {
            let (end, made_end) = (done + change.old_range().len(), made + change.new_range().len());
            if from[done..end] != to[made..made_end] {
                splices.push((done, end, to[made..made_end].iter().collect()));
            }
            (done, made) = (end, made_end);
        }
        (!splices.is_empty()).then(|| Layout { undone: hash(undone), splices })
    }

    fn restore(&self, undone: &str) -> Option<String> {
        let from: Vec<char> = (hash(undone) == self.undone).then(|| undone.chars().collect())?;
        let (mut text, mut done) = (String::new(), 0);
        for (start, end, original) in &self.splices {
            text.extend(from.get(done..*start)?);
            text += original;
            done = *end;
        }
        text.extend(from.get(done..)?);
        Some(text)
    }
}

impl Trace {
    /// For a file that was set up elsewhere and committed, or whose record is lost. The first entry,
    /// which names our program, tells whether it was.
    pub fn assume(file: Option<&[u8]>, entries: &[Entry]) -> Result<Option<Trace>, Refusal> {
        let document = Document::parse(file.unwrap_or_default())?.value();
        if !entries.first().is_some_and(|first| first.is_in(&document)) {
            return Ok(None);
        }
        let additions: Vec<Entry> = entries.iter().filter(|it| !it.is_forced()).cloned().collect();
        let steps = Document::parse(b"")?.apply(&additions)?;
        Ok(Some(Trace { created: true, entries: hash(&json!(entries).to_string()), steps, layout: None }))
    }
}

/// The file without our entries; nothing, if we created it and it holds no more.
pub fn revert(file: Option<&[u8]>, trace: Option<&Trace>) -> Result<Option<Vec<u8>>, Refusal> {
    let (Some(bytes), Some(trace)) = (file, trace) else { return Ok(file.map(<[u8]>::to_vec)) };
    let document = Document::parse(bytes)?;
    document.undo(&trace.steps);
    let undone = document.text();
    if trace.created && undone.split_whitespace().collect::<String>() == "{}" {
        return Ok(None);
    }
    Ok(Some(trace.layout.as_ref().and_then(|it| it.restore(&undone)).unwrap_or(undone).into_bytes()))
}

/// The file with `entries`, which are not empty, in place of what `trace` says we put there before.
pub fn apply(
    file: Option<&[u8]>,
    trace: Option<&Trace>,
    entries: &[Entry],
) -> Result<(Vec<u8>, Trace), Refusal> {
    let asked = hash(&json!(entries).to_string());
    // Doing it over would move our entries behind any that the user has added since.
    if let (Some(bytes), Some(trace)) = (file, trace.filter(|trace| trace.entries == asked))
        && Document::parse(bytes)?.apply(entries)?.is_empty()
    {
        return Ok((bytes.to_vec(), trace.clone()));
    }
    let users = revert(file, trace)?;
    let document = Document::parse(users.as_deref().unwrap_or_default())?;
    let original = document.text();
    let steps = document.apply(entries)?;
    let written = document.text().into_bytes();

    let rehearsal = Document::parse(&written)?;
    rehearsal.undo(&steps);
    let layout = users.as_ref().and_then(|_| Layout::between(&rehearsal.text(), &original));
    Ok((written, Trace { created: users.is_none(), entries: asked, steps, layout }))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn gap(random: &mut Rng) -> &'static str {
        ["", "", " ", "\n", "\r\n", "\n\t", "\n\n    ", " /* año */ ", " // note\n"][random.usize(..9)]
    }

    fn listed(random: &mut Rng, brackets: [char; 2], mut parts: Vec<String>) -> String {
        parts.retain(|_| random.bool());
        random.shuffle(&mut parts);
        let comma = if !parts.is_empty() && random.usize(..4) == 0 { "," } else { "" };
        let parts: Vec<_> =
            parts.iter().map(|part| format!("{}{part}{}", gap(random), gap(random))).collect();
        format!("{}{}{comma}{}{}", brackets[0], parts.join(","), gap(random), brackets[1])
    }

    #[test]
    fn two_setups_and_a_revert_leave_the_bytes() {
        let hook = Entry::item(&["hooks", "Pre"], json!({ "command": "arac-hook", "args": ["claude"] }));
        let first = [hook.clone(), Entry::force(&["env"], "false"), Entry::offer(&["mcp", "aracne"], 1)];
        let second = [hook, Entry::item(&["hooks", "Post"], "x")];
        let random = &mut Rng::with_seed(12);
        for _ in 0..1000 {
            let list = listed(random, ['[', ']'], vec!["1.50".into(), r#"{"a":"\u00e9"}"#.into()]);
            let hooks =
                listed(random, ['{', '}'], vec![format!(r#""Pre":{list}"#), r#""Post": null"#.into()]);
            let keys = vec![
                format!(r#""hooks": {hooks}"#),
                r#""env": {"a": /* mine */ 1}"#.into(),
                r#""k":0"#.into(),
            ];
            let body = if random.usize(..20) == 0 { String::new() } else { listed(random, ['{', '}'], keys) };
            let original = [["", "\u{feff}"][random.usize(..2)], gap(random), &body, gap(random)].concat();

            let (file, trace) = apply(Some(original.as_bytes()), None, &first).unwrap();
            assert_eq!(apply(Some(&file), Some(&trace), &first).unwrap().0, file, "{original}");
            let (file, trace) = apply(Some(&file), Some(&trace), &second).unwrap();
            let held = Document::parse(&file).unwrap().value();
            assert!(second.iter().all(|entry| entry.is_in(&held)) && held.get("mcp").is_none(), "{original}");
            let reverted = revert(Some(&file), Some(&trace)).unwrap().unwrap();
            assert_eq!(String::from_utf8(reverted).unwrap(), original);
        }
    }
}
