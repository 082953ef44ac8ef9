//! What the form of a question says of its answer: "parse the header" is done, and "a header" is.

use crate::words::{Analyzer, identifiers, is_filler};

/// Fewer words than these may be a name: `read buffer`, `build options`.
const LEAST_WORDS: usize = 3;

const ARTICLES: [&str; 3] = ["a", "an", "the"];
const VERBS: &str = "add allow append apply build calculate check clear close compare compute construct \
    convert create decode delete determine encode ensure extract fetch find generate get handle initialize \
    insert iterate load make open parse perform print read register remove render replace report reset \
    resolve retrieve return run save send set specify test update validate write";

#[derive(Clone, Copy, PartialEq)]
pub enum Phrasing {
    Action,
    Thing,
    Unclear,
}

impl Phrasing {
    pub fn of(question: &str) -> Phrasing {
        let words: Vec<String> = identifiers(question).map(str::to_lowercase).collect();
        if words.len() < LEAST_WORDS {
            Phrasing::Unclear
        } else if is_action(&words) {
            Phrasing::Action
        } else if ARTICLES.contains(&words[0].as_str()) || words.iter().any(|word| word == "class") {
            Phrasing::Thing
        } else {
            Phrasing::Unclear
        }
    }
}

/// Whether it starts with a verb, after words such as "where do we". "Parser" and "the build" are none.
fn is_action(words: &[String]) -> bool {
    let analyzer = Analyzer::default();
    let first = words.iter().find(|word| !is_filler(word) || ARTICLES.contains(&word.as_str()));
    let stem = first.map(|word| analyzer.term(word));
    stem.is_some_and(|stem| VERBS.split(' ').any(|verb| analyzer.term(verb) == stem))
}
