//! Puts declarations in order.
//!
//! Invariant: the order depends on the sources and the vectors alone; ties go by path and position.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use aracne_analysis::overridden;
use aracne_embed::Vector;
use aracne_model::ResourceKind;
use aracne_query::{Error, Query, parse_kind};
use aracne_topology::FileId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::answer::Telling;
use crate::fusion::{Evidence, Fusion};
use crate::index::{Entry, Index};
use crate::names::NameMatcher;
use crate::phrasing::Phrasing;
use crate::vectors::Key;
use crate::words::{Question, identifiers, parts};
use crate::{By, Found, Hit, Request};

const DEFAULT_LIMIT: u32 = 10;
const MAX_QUERY_BYTES: usize = 2000;

// What each sign adds, against 1 for the best match by words.
const SAME_NAME: f32 = 3.5;
const NAMED_FIRST: f32 = 1.3;
const WHOLE_NAME_ASKED: f32 = 0.3;
const WHOLE_NAME_IMPLIED: f32 = 0.8;
const EXPORTED: f32 = 0.35;
/// For each natural logarithm of the number of uses.
const USED: f32 = 0.06;
/// Variables, settings and files are seldom what is looked for.
const VARIABLE: f32 = -0.2;
const FILE: f32 = -0.5;
const TYPE_FOR_AN_ACTION: f32 = -0.45;
const TYPE_FOR_A_THING: f32 = 0.25;
/// The method that it overrides says the same, and leads to all the others.
const OVERRIDE: f32 = -0.35;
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
    /// The question is its name, or nearly.
    is_asked_for: bool,
}

/// The better is the greater.
struct Scored<'a> {
    score: f32,
    entry: &'a Entry,
    index: &'a Index,
    /// Still to be looked up, which is dear.
    may_override: bool,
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
        let nearness = names.nearness(&entry.name, written);
        let named = SAME_NAME * nearness
            + NAMED_FIRST * f32::from(names.is_first_word(&entry.name, written))
            + WHOLE_NAME_ASKED * words.coverage;
        if named > 0.0 || evidence.is_relevant() {
            let named = named + WHOLE_NAME_IMPLIED * words.paraphrase;
            candidates.push(Candidate { entry, evidence, named, is_asked_for: nearness > 0.0 });
        }
    }

    let fusion = Fusion::of(candidates.iter().map(|it| it.evidence));
    let is_test_word = |word: &str| word.eq_ignore_ascii_case("test") || word.eq_ignore_ascii_case("tests");
    let test_share = if identifiers(text).flat_map(parts).any(is_test_word) { 1.0 } else { TEST_SHARE };
    let phrasing = Phrasing::of(text);
    let scored = candidates.iter().map(|&Candidate { entry, evidence, named, is_asked_for }| {
        let score = fusion.score(evidence) + named + fitness(entry.kind, phrasing) + prominence(index, entry);
        let score = if entry.is_test { score.min(score * test_share) } else { score };
        Scored { score, entry, index, may_override: entry.kind == ResourceKind::Method && !is_asked_for }
    });

    let mut queue: BinaryHeap<Scored> = scored.collect();
    let limit = request.limit.unwrap_or(DEFAULT_LIMIT) as usize;
    let mut hits = Vec::new();
    while (limit == 0 || hits.len() < limit)
        && let Some(best) = queue.pop()
    {
        let decl = index.decl(best.entry);
        if best.may_override && !overridden(query.graph, decl).is_empty() {
            queue.push(Scored { score: best.score + OVERRIDE, may_override: false, ..best });
        } else {
            let score = (best.score * 1000.0).round() / 1000.0;
            hits.push(Hit { resource: query.summary(decl), score, test: best.entry.is_test });
        }
    }
    Found {
        hits,
        more: queue.len(),
        by_meaning: meaning.is_some(),
        why_words_only: None,
        pending,
        telling: Telling::Never,
    }
}

/// How likely a declaration of this kind is to be meant.
fn fitness(kind: ResourceKind, phrasing: Phrasing) -> f32 {
    let is_type = matches!(kind, ResourceKind::Struct | ResourceKind::Interface | ResourceKind::NamedType);
    match (kind, phrasing) {
        (ResourceKind::Variable, _) => VARIABLE,
        _ if kind.is_artifact() => VARIABLE,
        (ResourceKind::File, _) => FILE,
        (_, Phrasing::Action) if is_type => TYPE_FOR_AN_ACTION,
        (_, Phrasing::Thing) if is_type => TYPE_FOR_A_THING,
        _ => 0.0,
    }
}

/// How likely it is to be looked for, whatever the question.
fn prominence(index: &Index, entry: &Entry) -> f32 {
    if entry.is_test {
        return 0.0;
    }
    EXPORTED * f32::from(entry.is_exported) + USED * (index.uses(entry) as f32).ln_1p()
}

impl Ord for Scored<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        let earlier = || self.index.decl(other.entry).cmp(&self.index.decl(self.entry));
        self.score.total_cmp(&other.score).then_with(earlier)
    }
}

impl PartialOrd for Scored<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scored<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scored<'_> {}
