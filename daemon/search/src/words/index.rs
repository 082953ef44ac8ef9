//! Documents in the `bm25` crate's scorer, and how each meets a question.
//!
//! Invariant: scores depend on the documents that are in it now, and not on those that were removed.
//!
//! Held by `scores_are_those_of_a_fresh_index`.

use bm25::{Embedding, ScoredDocument, Scorer, TokenEmbedding};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Question;
use super::document::{Document, Term};

/// About what the scorer takes for a term in a document, and for a term's set of documents.
const BYTES_A_USE: usize = 16;
const BYTES_A_TERM: usize = 128;

/// How one document meets a question.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Match {
    /// 0 if it has none of the words.
    pub score: f32,
    /// About the share of its first field's words that were asked for.
    pub coverage: f32,
    /// The share of them that say by convention what was asked: the `is` of `is_empty`, for "whether".
    pub paraphrase: f32,
}

#[derive(Default)]
pub struct WordIndex {
    scorer: Scorer<u32, Term>,
    slots: Vec<Slot>,
    vacant: Vec<u32>,
    /// Every term that the scorer has met; it forgets none.
    terms: FxHashSet<Term>,
}

/// What the scorer does not tell of a document. Empty while the slot is vacant.
#[derive(Default)]
struct Slot {
    heading: Box<[Term]>,
    heading_words: u32,
    terms: u32,
}

impl WordIndex {
    /// Gives the document a slot: a small number, which is its own until it is removed.
    pub fn add(&mut self, document: Document) -> usize {
        let Document { weights, heading: (heading_terms, heading_words) } = document;
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        self.slots[slot as usize] = Slot {
            heading: weights.indices().take(heading_terms).copied().collect(),
            heading_words: heading_words as u32,
            terms: weights.len() as u32,
        };
        self.terms.extend(weights.indices());
        self.scorer.upsert(&slot, weights);
        slot as usize
    }

    /// Takes a slot that is in use.
    pub fn remove(&mut self, slot: usize) {
        self.slots[slot] = Slot::default();
        self.scorer.remove(&(slot as u32));
        self.vacant.push(slot as u32);
    }

    /// By slot.
    pub fn matches(&self, question: &Question) -> Vec<Match> {
        let mut matches = self.by_heading(question);
        // For each slot, the word that last counted, and for how much.
        let mut counted = vec![(u32::MAX, 0.0); self.slots.len()];
        for (word, terms) in (0..).zip(&question.words) {
            // One at a time: given several, the scorer seeks each in the documents of all.
            for &(index, worth) in terms {
                let term = Embedding(vec![TokenEmbedding { index, value: 1.0 }]);
                for ScoredDocument { id, score } in self.scorer.matches(&term) {
                    let slot = id as usize;
                    let earlier = Some(counted[slot]).filter(|it| it.0 == word).map_or(0.0, |it| it.1);
                    let score = (worth * score).max(earlier);
                    matches[slot].score += score - earlier;
                    counted[slot] = (word, score);
                }
            }
        }
        matches
    }

    /// With no score yet.
    fn by_heading(&self, question: &Question) -> Vec<Match> {
        let mut worths = FxHashMap::<Term, f32>::default();
        for &(term, worth) in question.words.iter().flatten() {
            worths.entry(term).and_modify(|best| *best = best.max(worth)).or_insert(worth);
        }
        let of_slot = |slot: &Slot| {
            let (mut asked, mut implied) = (0.0, 0.0);
            for term in &slot.heading {
                match worths.get(term) {
                    Some(worth) => asked += worth,
                    None => implied += f32::from(question.conventions.contains(term)),
                }
            }
            let words = slot.heading_words.max(1) as f32;
            Match { score: 0.0, coverage: (asked / words).min(1.0), paraphrase: implied / words }
        };
        self.slots.iter().map(of_slot).collect()
    }

    /// About how many bytes it holds.
    pub fn memory(&self) -> usize {
        let uses: usize = self.slots.iter().map(|slot| slot.terms as usize).sum();
        uses * BYTES_A_USE + self.terms.len() * BYTES_A_TERM + self.slots.len() * 4 * size_of::<Slot>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::{Analyzer, Field};

    fn add(index: &mut WordIndex, text: &str) -> usize {
        let field = Field { weight: 1.0, length_penalty: 0.75, usual_length: 3.0 };
        index.add(Document::new(&mut Analyzer::default(), &[field], [text]))
    }

    #[test]
    fn a_word_finds_its_forms_then_its_abbreviation() {
        let mut index = WordIndex::default();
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
        let (mut grown, mut present) = (WordIndex::default(), Vec::new());
        for _ in 0..200 {
            if present.len() > random.usize(..20) {
                let (slot, _) = present.swap_remove(random.usize(..present.len()));
                grown.remove(slot);
            } else {
                let text: Vec<_> =
                    (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect();
                present.push((add(&mut grown, &text.join(" ")), text.join(" ")));
            }
            let mut fresh = WordIndex::default();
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
