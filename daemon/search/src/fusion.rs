//! One score from words and meaning. Knows nothing of declarations.
//!
//! Scores are added, not ranks: that keeps how far ahead a clear winner is.

/// Against 1 for the best match by words.
const MEANING: f32 = 3.0;
/// Texts less alike than this are about different things.
const UNRELATED: f32 = 0.25;

/// What is known of one candidate.
#[derive(Clone, Copy)]
pub struct Evidence {
    /// Its BM25 score; 0 if it has none of the words.
    pub words: f32,
    /// The cosine between it and the question, if both have a vector.
    pub similarity: Option<f32>,
}

/// The scale of one question's candidates.
pub struct Fusion {
    best_words: f32,
    best_similarity: f32,
}

impl Fusion {
    pub fn of(candidates: impl Iterator<Item = Evidence>) -> Fusion {
        let mut fusion = Fusion { best_words: f32::MIN_POSITIVE, best_similarity: 0.0 };
        for Evidence { words, similarity } in candidates {
            fusion.best_words = fusion.best_words.max(words);
            fusion.best_similarity = fusion.best_similarity.max(similarity.unwrap_or(0.0));
        }
        fusion
    }

    /// A candidate with no vector is taken to be as near in meaning as it is in words, so it is not lost.
    pub fn score(&self, evidence: Evidence) -> f32 {
        let words = evidence.words / self.best_words;
        words + MEANING * evidence.similarity.unwrap_or(words * self.best_similarity)
    }
}

impl Evidence {
    /// Whether it is worth listing at all: any two texts have some similarity.
    pub fn is_relevant(self) -> bool {
        self.words > 0.0 || self.similarity.is_some_and(|similarity| similarity >= UNRELATED)
    }
}
