//! Puts declarations in order.
//!
//! Invariant: the order depends on the sources and the vectors alone; ties go by path and position.

use aracne_embed::Vector;
use aracne_model::ResourceKind;
use aracne_query::{Error, Query, parse_kind};
use aracne_topology::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::Telling;
use crate::fusion::{Evidence, Fusion};
use crate::index::{Entry, Index};
use crate::names::NameMatcher;
use crate::vectors::Key;
use crate::words::{Question, identifiers, parts};
use crate::{By, Found, Hit, Request};

const DEFAULT_LIMIT: u32 = 10;
const MAX_QUERY_BYTES: usize = 2000;

// What each sign adds, against 1 for the best match by words.
const SAME_NAME: f32 = 3.0;
const NAMED_FIRST: f32 = 1.1;
const WHOLE_NAME_ASKED: f32 = 0.35;
const EXPORTED: f32 = 0.25;
/// For each natural logarithm of the number of uses.
const USED: f32 = 0.05;
/// Variables and files are seldom what is looked for.
const NOT_A_DEFINITION: f32 = -0.25;
/// What is left of a test's score, unless the question is about tests.
const TEST_SHARE: f32 = 0.6;

/// Which declarations a request is about.
pub struct Filter {
    kinds: Vec<ResourceKind>,
    files: Option<FxHashSet<FileId>>,
}

pub struct Meaning<'a> {
    pub question: &'a Vector,
    pub vectors: &'a FxHashMap<Key, Vector>,
}

struct Candidate<'a> {
    entry: &'a Entry,
    evidence: Evidence,
    /// What its name adds.
    named: f32,
}

impl Filter {
    /// Also refuses a query that cannot be searched for.
    pub fn new(query: &Query, request: &Request) -> Result<Filter, Error> {
        if request.text.len() > MAX_QUERY_BYTES {
            return Err(Error::Invalid(format!("the query is longer than {MAX_QUERY_BYTES} bytes")));
        }
        if !request.text.contains(char::is_alphanumeric) {
            return Err(Error::Invalid("the query has no word; `grep` searches for signs".to_owned()));
        }
        let typed = request.kinds.iter().flat_map(|list| list.split(',')).filter(|it| !it.trim().is_empty());
        let kinds: Vec<ResourceKind> = typed.map(parse_kind).collect::<Result<_, _>>()?;
        if let Some(kind) =
            kinds.iter().find(|it| matches!(it, ResourceKind::Package | ResourceKind::Dependency))
        {
            return Err(Error::Invalid(format!(
                "a {kind} has no text to search; `resource list` lists them"
            )));
        }
        let mut files = FxHashSet::default();
        for typed in &request.paths {
            let found = query.paths(typed).map(|path| files_under(query, &path)).find(|it| !it.is_empty());
            files.extend(found.ok_or_else(|| Error::Invalid(format!("nothing is indexed at `{typed}`")))?);
        }
        Ok(Filter { kinds, files: (!files.is_empty()).then_some(files) })
    }

    fn admits(&self, entry: &Entry) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&entry.kind))
            && self.files.as_ref().is_none_or(|files| files.contains(&entry.symbol.file))
    }
}

fn files_under(query: &Query, path: &str) -> Vec<FileId> {
    let is_under = |file: &str| {
        path.is_empty()
            || file.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    query.graph.files().filter(|file| is_under(&file.path)).map(|file| file.id).collect()
}

pub fn rank(
    query: &Query,
    index: &Index,
    request: &Request,
    filter: &Filter,
    meaning: Option<Meaning>,
) -> Found {
    let text = if request.by == By::Meaning { "" } else { &request.text };
    let (matches, mut names) = (index.words.matches(&Question::new(text)), NameMatcher::new(text));
    let (mut candidates, mut pending) = (Vec::new(), 0);
    for (entry, words) in index.entries.iter().zip(matches) {
        let Some(entry) = entry.as_ref().filter(|entry| filter.admits(entry)) else { continue };
        let similarity = meaning.as_ref().zip(entry.vector).and_then(|(meaning, key)| {
            let vector = meaning.vectors.get(&key);
            pending += usize::from(vector.is_none());
            Some(vector?.similarity(meaning.question))
        });
        let evidence = Evidence { words: words.score, similarity };
        let written = || index.decl(entry).name();
        let named = SAME_NAME * names.nearness(&entry.name, written)
            + NAMED_FIRST * f32::from(names.is_first_word(&entry.name, written))
            + WHOLE_NAME_ASKED * words.coverage;
        if named > 0.0 || evidence.is_relevant() {
            candidates.push(Candidate { entry, evidence, named });
        }
    }

    let fusion = Fusion::of(candidates.iter().map(|it| it.evidence));
    let is_test_word = |word: &str| word.eq_ignore_ascii_case("test") || word.eq_ignore_ascii_case("tests");
    let test_share = if identifiers(text).flat_map(parts).any(is_test_word) { 1.0 } else { TEST_SHARE };
    let scored = candidates.iter().map(|&Candidate { entry, evidence, named }| {
        let score = fusion.score(evidence) + named + prominence(index, entry);
        (if entry.is_test { score.min(score * test_share) } else { score }, entry)
    });
    let mut scored: Vec<(f32, &Entry)> = scored.collect();

    let better = |one: &(f32, &Entry), other: &(f32, &Entry)| {
        other.0.total_cmp(&one.0).then_with(|| index.decl(one.1).cmp(&index.decl(other.1)))
    };
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT) as usize;
    if (1..scored.len()).contains(&limit) {
        scored.select_nth_unstable_by(limit, better);
        scored.truncate(limit);
    }
    scored.sort_unstable_by(better);
    let hit = |&(score, entry): &(f32, &Entry)| {
        let resource = query.summary(index.decl(entry));
        Hit { resource, score: (score * 1000.0).round() / 1000.0, test: entry.is_test }
    };
    Found {
        hits: scored.iter().map(hit).collect(),
        more: candidates.len() - scored.len(),
        by_meaning: meaning.is_some(),
        why_words_only: None,
        pending,
        telling: Telling::Never,
    }
}

/// How likely it is to be looked for, whatever the question.
fn prominence(index: &Index, entry: &Entry) -> f32 {
    let is_definition = !matches!(entry.kind, ResourceKind::Variable | ResourceKind::File);
    let standing = if is_definition { 0.0 } else { NOT_A_DEFINITION };
    if entry.is_test {
        return standing;
    }
    standing + EXPORTED * f32::from(entry.is_exported) + USED * (index.uses(entry) as f32).ln_1p()
}
