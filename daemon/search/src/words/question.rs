//! What is asked, as terms. It has no operators: quotes and signs are only separators.

use bm25::TokenEmbedder;

use super::document::{Stems, Term};
use super::terms::{Analyzer, identifiers, is_filler, parts};

/// Against 1 for a word as typed.
const RUN_TOGETHER: f32 = 0.5;
const ABBREVIATION: f32 = 0.5;
/// The lengths at which programmers cut words short: `dir`, `auth`, `config`.
const ABBREVIATED: std::ops::RangeInclusive<usize> = 3..=6;

/// Words, then the usual short form that is not their start.
const CONTRACTIONS: &[(&str, &str)] = &[
    ("command", "cmd"),
    ("configuration configure", "cfg"),
    ("context", "ctx"),
    ("database", "db"),
    ("destination", "dst"),
    ("format", "fmt"),
    ("index", "idx"),
    ("manager", "mgr"),
    ("message", "msg"),
    ("package", "pkg"),
    ("pointer", "ptr"),
    ("source", "src"),
    ("temporary", "tmp"),
    ("transaction", "tx"),
];

/// Words of a sentence, then what a name says in their place.
const CONVENTIONS: &[(&str, &str)] = &[
    ("append", "add"),
    ("build create", "new make"),
    ("check if true whether", "is has"),
    ("construct initialize", "new init"),
    ("convert", "to into as"),
    ("count length number size", "len count size"),
    ("delete remove", "delete remove"),
    ("fetch obtain retrieve return", "get"),
    ("specify", "set"),
];

pub struct Question {
    /// For each word, the terms that may stand for it and what each is worth. The best one counts.
    pub(super) words: Vec<Vec<(Term, f32)>>,
    /// What a name may say in place of the words.
    pub(super) conventions: Vec<Term>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let analyzer = Analyzer::default();
        let term = |word: &str| Stems::embed(&analyzer.term(word));
        let table = |rows: &[(&str, &str)]| -> Vec<(Vec<Term>, Vec<Term>)> {
            let terms = |words: &str| words.split(' ').map(term).collect();
            rows.iter().map(|(words, stand_ins)| (terms(words), terms(stand_ins))).collect()
        };
        let stand_ins = |table: &[(Vec<Term>, Vec<Term>)], word: Term| -> Vec<Term> {
            table.iter().filter(|row| row.0.contains(&word)).flat_map(|row| &row.1).copied().collect()
        };
        let (contractions, conventions) = (table(CONTRACTIONS), table(CONVENTIONS));

        let typed: Vec<String> = identifiers(text).flat_map(parts).map(str::to_lowercase).collect();
        let has_subject = !typed.iter().all(|word| is_filler(word));
        let single = typed.iter().filter(|word| !(has_subject && is_filler(word))).map(|word| {
            let starts = ABBREVIATED.filter(|&end| end + 1 < word.len()).filter_map(|end| word.get(..end));
            let starts = starts.filter(|start| !is_filler(start)).map(term);
            let mut terms = vec![(term(word), 1.0)];
            for short in starts.chain(stand_ins(&contractions, term(word))) {
                if terms.iter().all(|&(known, _)| known != short) {
                    terms.push((short, ABBREVIATION));
                }
            }
            terms
        });
        let pairs = typed.windows(2).map(|pair| vec![(term(&pair.concat()), RUN_TOGETHER)]);
        let mut words: Vec<Vec<(Term, f32)>> = Vec::new();
        for word in single.chain(pairs) {
            if words.iter().all(|earlier| earlier[0].0 != word[0].0) {
                words.push(word);
            }
        }
        let mut conventions: Vec<Term> =
            typed.iter().flat_map(|word| stand_ins(&conventions, term(word))).collect();
        conventions.sort_unstable();
        conventions.dedup();
        Self { words, conventions }
    }
}
