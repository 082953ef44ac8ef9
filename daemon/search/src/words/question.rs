//! What is asked, as terms. It has no operators: quotes and signs are only separators.

use super::terms::{Analyzer, Term, identifiers, is_filler, parts};

/// Against 1 for a word as typed.
const RUN_TOGETHER: f32 = 0.5;
const ABBREVIATION: f32 = 0.5;
/// The lengths at which programmers cut words short: `dir`, `auth`, `config`.
const ABBREVIATED: std::ops::RangeInclusive<usize> = 3..=6;

pub struct Question {
    /// For each word, the terms that may stand for it and what each is worth. The best one counts.
    pub(super) words: Vec<Vec<(Term, f32)>>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let analyzer = Analyzer::default();
        let typed: Vec<String> = identifiers(text).flat_map(parts).map(str::to_lowercase).collect();
        let has_subject = !typed.iter().all(|word| is_filler(word));
        let single = typed.iter().filter(|word| !(has_subject && is_filler(word))).map(|word| {
            let starts = ABBREVIATED.filter(|&end| end + 1 < word.len()).filter_map(|end| word.get(..end));
            let starts = starts.filter(|start| !is_filler(start));
            let abbreviations = starts.map(|start| (analyzer.term(start), ABBREVIATION));
            [(analyzer.term(word), 1.0)].into_iter().chain(abbreviations).collect()
        });
        let pairs = typed.windows(2).map(|pair| vec![(analyzer.term(&pair.concat()), RUN_TOGETHER)]);
        let mut words: Vec<Vec<(Term, f32)>> = Vec::new();
        for word in single.chain(pairs) {
            if words.iter().all(|earlier| earlier[0].0 != word[0].0) {
                words.push(word);
            }
        }
        Self { words }
    }
}
