//! A text with fields, as the weights that the `bm25` crate gives its terms.
//!
//! Invariant: a document's weights depend on itself alone, so no other's change makes them old.

use bm25::{EmbedderBuilder, Embedding, TokenEmbedder, TokenEmbedding, Tokenizer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::terms::{Analyzer, identifiers, parts};

/// BM25's `k1`: how soon repeating a word stops helping.
const SATURATION: f32 = 1.5;

/// The hash of a word's stem.
pub type Term = u32;

#[derive(Clone, Copy)]
pub struct Field {
    pub weight: f32,
    /// BM25's `b`, from 0 to 1: how much less a word counts in a long text.
    pub length_penalty: f32,
    /// In terms. It stands for the mean, which would change with every save.
    pub usual_length: f32,
}

pub struct Document {
    /// Each term once, with the sum of what its fields give it.
    pub(super) weights: Embedding<Term>,
    /// The first field's terms, which are the first of `weights`, and its words.
    pub(super) heading: (usize, usize),
}

/// Hands the crate the terms that an [`Analyzer`] has made.
#[derive(Default)]
pub(super) struct Stems;

impl Tokenizer for Stems {
    fn tokenize(&self, terms: &str) -> Vec<String> {
        terms.split_terminator(' ').map(str::to_owned).collect()
    }
}

impl TokenEmbedder for Stems {
    type EmbeddingSpace = Term;

    fn embed(stem: &str) -> Term {
        xxh3_64(stem.as_bytes()) as Term
    }
}

impl Document {
    pub fn new<const N: usize>(analyzer: &mut Analyzer, fields: &[Field; N], texts: [&str; N]) -> Self {
        let (mut weights, mut heading) = (Vec::<TokenEmbedding<Term>>::new(), (0, 0));
        // For each term, its place in `weights` and the field that last added to it.
        let mut places = FxHashMap::default();
        for (number, (field, text)) in fields.iter().zip(texts).enumerate() {
            let embedder = EmbedderBuilder::<Stems, Stems>::with_avgdl(field.usual_length);
            let embedder = embedder.k1(SATURATION).b(field.length_penalty).build();
            for TokenEmbedding { index, value } in embedder.embed(&analyzer.terms(text)).0 {
                let (place, last) = places.entry(index).or_insert_with(|| {
                    weights.push(TokenEmbedding { index, value: 0.0 });
                    (weights.len() - 1, None)
                });
                if last.replace(number) != Some(number) {
                    weights[*place].value += field.weight * value;
                }
            }
            if number == 0 {
                heading = (weights.len(), identifiers(text).flat_map(parts).count());
            }
        }
        weights.shrink_to_fit();
        Self { weights: Embedding(weights), heading }
    }
}
