//! How often a doc comment's first sentence finds its declaration, once no doc comment is left.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::grep::RG;
use crate::project::Project;
use crate::table::Figure;
use crate::undocumented::{Question, Undocumented, text};

/// A declaration further down counts as not found.
const DEPTH: usize = 100;
const LEAST_RECALL: f64 = 0.70;
const MEASURES: [&str; 5] = [
    "Search: questions",
    "Search, recall at 5 and MRR: `rg` on the words",
    "Search, recall at 5 and MRR: words alone",
    "Search, recall at 5 and MRR: vectors alone",
    "Search, recall at 5 and MRR: fused",
];

struct Quality {
    recall: f64,
    reciprocal_rank: f64,
}

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let Some(it) = Undocumented::of(project)? else {
        return Ok(MEASURES.map(|measure| Figure::fact(measure, "not measured".to_owned())).into());
    };
    let mut by_file = HashMap::<&str, Vec<&Value>>::new();
    for declaration in &it.declarations {
        by_file.entry(text(declaration, "path")).or_default().push(declaration);
    }
    let grepped = quality(&it, |question| grep(&it, &by_file, question))?;
    let by = |what| quality(&it, |question| search(&it, what, question));
    let (words, vectors, fused) = (by("words")?, by("meaning")?, by("both")?);

    let beats = |part: &Quality| fused.recall > part.recall && fused.reciprocal_rank > part.reciprocal_rank;
    let is_met = fused.recall >= LEAST_RECALL && beats(&words) && beats(&vectors);
    let asked = format!("{}, among {} declarations", it.questions.len(), it.declarations.len());
    let shown =
        [grepped, words, vectors, fused].map(|it| format!("{:.3}, {:.3}", it.recall, it.reciprocal_rank));
    let values = MEASURES.into_iter().zip([asked].into_iter().chain(shown));
    let mut figures: Vec<_> = values.map(|(measure, value)| Figure::fact(measure, value)).collect();
    let last = figures.last_mut().expect("there are measures");
    (last.target, last.is_met) = (format!("recall at least {LEAST_RECALL:.2}; above both parts"), is_met);
    Ok(figures)
}

fn quality(it: &Undocumented, ids: impl Fn(&Question) -> Result<Vec<String>>) -> Result<Quality> {
    let (mut found, mut reciprocals) = (0.0, 0.0);
    for question in &it.questions {
        if let Some(place) = ids(question)?.iter().take(DEPTH).position(|id| *id == question.id) {
            found += f64::from(place < 5);
            reciprocals += 1.0 / (place + 1) as f64;
        }
    }
    let asked = it.questions.len() as f64;
    Ok(Quality { recall: found / asked, reciprocal_rank: reciprocals / asked })
}

fn search(it: &Undocumented, by: &str, question: &Question) -> Result<Vec<String>> {
    let output =
        it.search(&["--json", "--by", by, "--limit", &DEPTH.to_string(), "--", &question.text]).output()?;
    let found: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    ensure!(found["by_meaning"] == (by != "words") && found["pending"] == 0, "the vectors are not ready");
    Ok(found["hits"].as_array().into_iter().flatten().map(|hit| text(hit, "id").to_owned()).collect())
}

/// `rg` has no order, so it is given a kind one: the declarations that hold the most of the words come
/// first, the shorter ones among equals, and tests are left out.
fn grep(it: &Undocumented, by_file: &HashMap<&str, Vec<&Value>>, question: &Question) -> Result<Vec<String>> {
    let words = question.words();
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let mut rg = it.project.command("rg", &[RG, &["-ioF", "--with-filename"]].concat());
    let output =
        rg.args(words.iter().flat_map(|word| ["-e", word])).arg("--").args(by_file.keys()).output()?;
    let output = String::from_utf8_lossy(&output.stdout);
    let lines = |it: &Value| it["start_line"].as_u64().unwrap_or(0)..it["end_line"].as_u64().unwrap_or(0) + 1;
    let holder = |row| {
        let mut fields = str::splitn(row, 3, ':');
        let (declarations, line) = (by_file.get(fields.next()?)?, fields.next()?.parse::<u64>().ok()?);
        let around = declarations.iter().map(|it| (lines(it), it)).filter(|(lines, _)| lines.contains(&line));
        let (length, innermost) =
            around.map(|(lines, it)| (lines.end - lines.start, it)).min_by_key(|it| it.0)?;
        Some(((length, text(innermost, "id")), fields.next()?.to_lowercase()))
    };
    let mut held = HashMap::<_, HashSet<String>>::new();
    for (declaration, word) in output.lines().filter_map(holder) {
        held.entry(declaration).or_default().insert(word);
    }
    let mut ranked: Vec<_> =
        held.into_iter().map(|(declaration, words)| (Reverse(words.len()), declaration)).collect();
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(_, (_, id))| id.to_owned()).collect())
}
