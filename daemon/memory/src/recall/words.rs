//! Memories by their words: FTS5 finds the candidates, and BM25 ranks them.
//!
//! Invariant: what a query holds reaches FTS5 only as quoted stems, and its cost does not grow with the
//! store. For that, a word that very many memories have finds only the latest of them by itself.

use aracne_proto::v1::Memory;
use aracne_search::words::{identifiers, is_filler, parts};
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::clean::composed;
use crate::project::ALL;
use crate::store::Db;

/// How many memories one look-up gives.
const REACH: usize = 250;
/// How many candidates are scored.
const SCORED: usize = 120;
const MAX_TERMS: usize = 32;
/// A word of the title or the tags, against 1 for any other.
const HEAD_WEIGHT: f32 = 3.0;
/// What it adds to a candidate's claim to be scored: enough to come before later ones that only mention it.
const HEAD_CREDIT: f32 = 1.25;
/// BM25's `k1` and `b`.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.6;
/// A word that no memory has is tried as the start of one, from this length.
const MIN_PREFIX_BYTES: usize = 3;
/// From here on come scripts that put no space between words.
const FIRST_UNSPACED: char = '\u{2e80}';

struct Term {
    stem: String,
    is_prefix: bool,
    rarity: f32,
}

/// Scores any memory for one query.
pub struct Scorer {
    terms: Vec<Term>,
    mean_length: f32,
}

struct Counted {
    /// By term.
    counts: Vec<f32>,
    length: f32,
}

pub fn index_words(db: &Db, no: i64, it: &Memory) -> Result<()> {
    let head = [it.title.as_str(), &it.tags.join(" ")].join(" ");
    let (files, resources) = (it.related_files.join(" "), it.resources.join(" "));
    let body = [&it.what, &it.why, &it.impact, &it.details, &it.category, &files, &resources];
    let [head, body] = [head, body.map(String::as_str).join(" ")].map(|text| stems(&text, true).join(" "));
    let sql = "INSERT INTO words (rowid, head, body, project) VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, &[&no, &head, &body, &project_token(&it.project)]).map(drop)
}

/// The candidates, each with its score.
pub fn search(db: &Db, scope: &str, query: &str) -> Result<(Vec<(i64, f32)>, Scorer)> {
    let of_project = format!("project : {}", project_token(scope));
    let latest = |expression: &str| {
        let expression =
            if scope == ALL { expression.to_owned() } else { format!("({expression}) AND {of_project}") };
        let sql = format!("SELECT rowid FROM words WHERE words MATCH ?1 ORDER BY rowid DESC LIMIT {REACH}");
        db.all(&sql, &[&expression], |row| row.get::<_, i64>(0))
    };
    let last = db.number("SELECT max(no) FROM memories", &[])?;
    // Past the reach, from how densely the latest lie.
    let estimate = |found: &[i64]| match found.get(REACH - 1) {
        Some(earliest) => (REACH as i64 * last / (last - earliest + 1).max(1)) as f32,
        None => found.len() as f32,
    };
    let total = if scope == ALL { last as f32 } else { estimate(&latest(&of_project)?) };

    let (mut terms, mut common, mut promise) = (Vec::new(), Vec::new(), FxHashMap::<i64, f32>::default());
    let mut credit = |found: Vec<i64>, worth: f32| {
        found.into_iter().for_each(|no| *promise.entry(no).or_default() += worth)
    };
    for stem in asked(query) {
        let mut phrase = format!("\"{stem}\"");
        let mut found = latest(&phrase)?;
        let is_prefix = found.is_empty() && stem.len() >= MIN_PREFIX_BYTES;
        if is_prefix {
            phrase += "*";
            found = latest(&format!("{{head body}} : {phrase}"))?;
        }
        if found.is_empty() {
            continue;
        }
        let having = estimate(&found).min(total);
        let rarity = (1.0 + (total - having + 0.5) / (having + 0.5)).ln();
        if found.len() > SCORED {
            credit(latest(&format!("head : {phrase}"))?, rarity * HEAD_CREDIT);
            common.push((phrase, rarity));
        }
        credit(found, rarity);
        terms.push(Term { stem, is_prefix, rarity });
    }
    // Common words together are rare, and reach further back.
    common.sort_by(|one, other| other.1.total_cmp(&one.1));
    for count in 2..=common.len() {
        let phrases: Vec<&str> = common[..count].iter().map(|it| it.0.as_str()).collect();
        let found = latest(&phrases.join(" AND "))?;
        let is_enough = found.len() < SCORED / 2;
        credit(found, common[..count].iter().map(|it| it.1).sum());
        if is_enough {
            break;
        }
    }

    let mut candidates: Vec<(i64, f32)> = promise.into_iter().collect();
    candidates.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
    candidates.truncate(SCORED);
    let mut scorer = Scorer { terms, mean_length: 1.0 };
    let counted = candidates.iter().map(|it| scorer.count(db, it.0)).collect::<Result<Vec<_>>>()?;
    scorer.mean_length = (counted.iter().map(|it| it.length).sum::<f32>() / counted.len() as f32).max(1.0);
    Ok((candidates.iter().zip(&counted).map(|((no, _), it)| (*no, scorer.weigh(it))).collect(), scorer))
}

impl Scorer {
    pub fn score(&self, db: &Db, no: i64) -> Result<f32> {
        Ok(self.weigh(&self.count(db, no)?))
    }

    fn count(&self, db: &Db, no: i64) -> Result<Counted> {
        let mut counted = Counted { counts: vec![0.0; self.terms.len()], length: 0.0 };
        db.each("SELECT head, body FROM words WHERE rowid = ?1", &[&no], &mut |row| {
            for (column, weight) in [(0, HEAD_WEIGHT), (1, 1.0)] {
                for word in row.get::<_, String>(column)?.split(' ') {
                    counted.length += 1.0;
                    let is_it = |term: &Term| {
                        if term.is_prefix { word.starts_with(&term.stem) } else { word == term.stem }
                    };
                    if let Some(which) = self.terms.iter().position(is_it) {
                        counted.counts[which] += weight;
                    }
                }
            }
            Ok(())
        })?;
        Ok(counted)
    }

    fn weigh(&self, it: &Counted) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * it.length / self.mean_length);
        self.terms.iter().zip(&it.counts).map(|(term, count)| term.rarity * count / (count + damping)).sum()
    }
}

/// Without words such as `the`, unless there are no others.
fn asked(query: &str) -> Vec<String> {
    let all = Some(stems(query, false)).filter(|it| !it.is_empty()).unwrap_or_else(|| stems(query, true));
    let mut seen = rustc_hash::FxHashSet::default();
    all.into_iter().filter(|stem| seen.insert(stem.clone())).take(MAX_TERMS).collect()
}

/// `PostgreSQL` is `postgr`, `sql` and `postgresql`. Each holds letters and digits alone.
fn stems(text: &str, keeps_fillers: bool) -> Vec<String> {
    let (stemmer, mut stems) = (Stemmer::create(Algorithm::English), Vec::new());
    let text = composed(text);
    let spaced = text.split(|it| it >= FIRST_UNSPACED);
    for identifier in spaced.flat_map(identifiers) {
        let mut words: Vec<String> = parts(identifier).map(str::to_lowercase).collect();
        words.extend((words.len() > 1).then(|| words.concat()));
        let kept = words.iter().filter(|word| keeps_fillers || !is_filler(word));
        stems.extend(kept.map(|word| stemmer.stem(word).into_owned()));
    }
    for run in
        text.split(|it: char| it < FIRST_UNSPACED || !it.is_alphanumeric()).filter(|run| !run.is_empty())
    {
        let signs: Vec<char> = run.chars().collect();
        stems.extend(signs.windows(signs.len().min(2)).map(String::from_iter));
    }
    stems
}

fn project_token(project: &str) -> String {
    format!("p{:016x}", xxh3_64(project.as_bytes()))
}
