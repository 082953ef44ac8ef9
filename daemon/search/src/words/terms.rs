//! From text to terms: `parseHTTPHeaders` is `pars`, `http` and `header`.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;

/// A longer run of letters is data.
const MAX_IDENTIFIER_BYTES: usize = 120;

/// The runs of letters, digits and underscores.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    runs.filter(|run| (1..=MAX_IDENTIFIER_BYTES).contains(&run.len()))
}

/// An identifier's words, by underscores, case and digits.
pub fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches('_');
        let mut characters = rest.char_indices();
        let (_, mut before) = characters.next()?;
        let end = characters.find(|&(at, this)| {
            let after = &rest[at + this.len_utf8()..];
            // The `R` of `HTTPRequest` starts a word, and the `L` of `URLs` does not.
            let leads_word = || after.starts_with(char::is_lowercase) && after != "s";
            let before = std::mem::replace(&mut before, this);
            this == '_'
                || this.is_numeric() != before.is_numeric()
                || this.is_uppercase() && (before.is_lowercase() || leads_word())
        });
        let part;
        (part, rest) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        Some(part)
    })
}

/// Whether a lower-case word is English that says nothing of a subject.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &[&str] = &[
        "a", "an", "and", "are", "as", "at", "be", "been", "by", "can", "do", "does", "for", "from", "given",
        "how", "i", "if", "in", "into", "is", "it", "its", "of", "on", "or", "our", "s", "should", "that",
        "the", "their", "them", "there", "these", "this", "to", "was", "we", "what", "when", "where",
        "whether", "which", "who", "will", "with", "you",
    ];
    FILLERS.binary_search(&word).is_ok()
}

/// Remembers the identifiers that it has seen, since stemming is most of the cost of indexing.
pub struct Analyzer {
    stemmer: Stemmer,
    seen: FxHashMap<Box<str>, String>,
}

impl Default for Analyzer {
    fn default() -> Self {
        Self { stemmer: Stemmer::create(Algorithm::English), seen: FxHashMap::default() }
    }
}

impl Analyzer {
    /// The terms of a text, each followed by a space. An identifier has one for each word, then one for
    /// each two neighbours run together: `QuerySet` is also `queryset`.
    pub(super) fn terms(&mut self, text: &str) -> String {
        let mut terms = String::new();
        for identifier in identifiers(text) {
            if !self.seen.contains_key(identifier) {
                let words: Vec<String> = parts(identifier).map(str::to_lowercase).collect();
                let all = words.iter().cloned().chain(words.windows(2).map(<[String]>::concat));
                let stems = all.map(|word| self.term(&word) + " ").collect();
                self.seen.insert(identifier.into(), stems);
            }
            terms += &self.seen[identifier];
        }
        terms
    }

    /// Of a lower-case word.
    pub(crate) fn term(&self, word: &str) -> String {
        self.stemmer.stem(word).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_into_their_words() {
        let text = "parseHTTPHeaders(__max_age, URLs, utf8Größe, _)";
        let words: Vec<_> = identifiers(text).flat_map(parts).collect();
        assert_eq!(words, ["parse", "HTTP", "Headers", "max", "age", "URLs", "utf", "8", "Größe"]);
    }
}
