//! An inverted index, ranked by BM25F.
//!
//! Invariant: scores depend on the documents that are in it now, and not on those that were removed.
//!
//! Held by `scores_are_those_of_a_fresh_index`.

use rustc_hash::FxHashMap;

use super::Question;
use super::terms::{Analyzer, Term, identifiers};

/// BM25's `k1`: how soon repeating a word stops helping.
const SATURATION: f32 = 5.0;

#[derive(Clone, Copy)]
pub struct Field {
    pub weight: f32,
    /// BM25's `b`, from 0 to 1: how much less a word counts in a long text.
    pub length_penalty: f32,
}

/// The terms of a document with `N` fields.
pub struct Document<const N: usize> {
    counts: Vec<(Term, [u8; N])>,
    lengths: [u32; N],
}

impl<const N: usize> Document<N> {
    pub fn new(analyzer: &mut Analyzer, fields: [&str; N]) -> Self {
        let mut counts = FxHashMap::<Term, [u8; N]>::default();
        let mut lengths = [0; N];
        for (field, text) in fields.into_iter().enumerate() {
            for identifier in identifiers(text) {
                let terms = analyzer.terms(identifier);
                lengths[field] += terms.words as u32;
                for &term in &terms.all {
                    let count = &mut counts.entry(term).or_insert([0; N])[field];
                    *count = count.saturating_add(1);
                }
            }
        }
        Self { counts: counts.into_iter().collect(), lengths }
    }
}

/// How one document meets a question.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// 0 if it has none of the words.
    pub score: f32,
    /// About the share of its first field's words that were asked for.
    pub coverage: f32,
}

pub struct WordIndex<const N: usize> {
    fields: [Field; N],
    postings: FxHashMap<Term, Vec<(u32, [u8; N])>>,
    /// By slot; nothing for a removed document.
    lengths: Vec<Option<[u32; N]>>,
    total_lengths: [u64; N],
    /// Slots that postings still name, and those that none does.
    removed: Vec<u32>,
    vacant: Vec<u32>,
}

impl<const N: usize> WordIndex<N> {
    pub fn new(fields: [Field; N]) -> Self {
        let (postings, lengths, removed, vacant) = Default::default();
        Self { fields, postings, lengths, total_lengths: [0; N], removed, vacant }
    }

    /// Gives the document a slot: a small number, which is its own until it is removed.
    pub fn add(&mut self, document: &Document<N>) -> usize {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.lengths.push(None);
            self.lengths.len() as u32 - 1
        });
        self.lengths[slot as usize] = Some(document.lengths);
        (0..N).for_each(|field| self.total_lengths[field] += u64::from(document.lengths[field]));
        for &(term, counts) in &document.counts {
            self.postings.entry(term).or_default().push((slot, counts));
        }
        slot as usize
    }

    pub fn remove(&mut self, slot: usize) {
        let Some(lengths) = self.lengths[slot].take() else { return };
        (0..N).for_each(|field| self.total_lengths[field] -= u64::from(lengths[field]));
        self.removed.push(slot as u32);
        if self.removed.len() * 4 > self.lengths.len() {
            self.postings.retain(|_, postings| {
                postings.retain(|&(slot, _)| self.lengths[slot as usize].is_some());
                !postings.is_empty()
            });
            self.vacant.append(&mut self.removed);
        }
    }

    /// By slot.
    pub fn matches(&self, question: &Question) -> Vec<Match> {
        let documents = (self.lengths.len() - self.removed.len() - self.vacant.len()) as f32;
        let usual_lengths = self.total_lengths.map(|total| (total as f32 / documents).max(1.0));
        let mut matches = vec![Match { score: 0.0, coverage: 0.0 }; self.lengths.len()];
        // For each slot, the word that last counted, and for how much.
        let mut counted = vec![(u32::MAX, 0.0); self.lengths.len()];
        for (word, terms) in (0..).zip(&question.words) {
            for (term, worth) in terms {
                let postings = self.postings.get(term).into_iter().flatten();
                let live = postings.filter_map(|&(slot, counts)| {
                    Some((slot as usize, counts, self.lengths[slot as usize]?))
                });
                let holders = live.clone().count() as f32;
                let rarity = ((documents - holders + 0.5) / (holders + 0.5)).ln_1p();
                for (slot, counts, lengths) in live {
                    let earlier = Some(counted[slot]).filter(|it| it.0 == word).map_or(0.0, |it| it.1);
                    let mut frequency = 0.0;
                    for field in (0..N).filter(|&field| counts[field] > 0) {
                        let (Field { weight, length_penalty }, length) =
                            (self.fields[field], lengths[field] as f32);
                        let dilution = 1.0 + length_penalty * (length / usual_lengths[field] - 1.0);
                        frequency += weight * f32::from(counts[field]) / dilution;
                    }
                    if counts[0] > 0 {
                        matches[slot].coverage =
                            (matches[slot].coverage + worth / lengths[0] as f32).min(1.0);
                    }
                    let score = (worth * rarity * frequency / (SATURATION + frequency)).max(earlier);
                    matches[slot].score += score - earlier;
                    counted[slot] = (word, score);
                }
            }
        }
        matches
    }

    /// About how many bytes it holds.
    pub fn memory(&self) -> usize {
        let postings: usize = self.postings.values().map(Vec::capacity).sum();
        postings * size_of::<(u32, [u8; N])>()
            + self.postings.capacity() * size_of::<(Term, Vec<u8>)>()
            + size_of_val(self.lengths.as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn index() -> WordIndex<1> {
        WordIndex::new([Field { weight: 1.0, length_penalty: 0.75 }])
    }

    fn add(index: &mut WordIndex<1>, text: &str) -> usize {
        index.add(&Document::new(&mut Analyzer::default(), [text]))
    }

    #[test]
    fn a_word_finds_its_forms_then_its_abbreviation() {
        let mut index = index();
        for text in ["load_directories", "load_dir", "load_file"] {
            add(&mut index, text);
        }
        let scores: Vec<_> = index.matches(&Question::new("directory")).iter().map(|it| it.score).collect();
        assert!(scores[0] > scores[1] && scores[1] > 0.0 && scores[2] == 0.0, "{scores:?}");
    }

    #[test]
    fn scores_are_those_of_a_fresh_index() {
        let mut random = fastrand::Rng::with_seed(5);
        let words = ["cart", "addItem", "items", "price", "total_price", "tax"];
        let (mut grown, mut present) = (index(), Vec::new());
        for _ in 0..200 {
            if present.len() > random.usize(..20) {
                let (slot, _) = present.swap_remove(random.usize(..present.len()));
                grown.remove(slot);
            } else {
                let text: Vec<_> =
                    (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect();
                present.push((add(&mut grown, &text.join(" ")), text.join(" ")));
            }
            let mut fresh = index();
            present.iter().for_each(|(_, text)| _ = add(&mut fresh, text));
            let question = Question::new("the total price of an item");
            let found = grown.matches(&question);
            assert_eq!(
                present.iter().map(|&(slot, _)| found[slot]).collect::<Vec<_>>(),
                fresh.matches(&question)
            );
        }
    }
}
