//! How Rust is spelled, and what `cargo test` calls.

use aracne_model::{Conventions, Lexicon, Quote};

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::lines("\""), Quote::line("'")],
    has_lone_apostrophes: true,
    branches: &["if", "for", "while", "=>", "&&", "||"],
    frames: &["impl ", "impl<"],
    keywords: "Self abstract as async await become box break const continue crate do dyn else enum extern \
               false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
               return self static struct super trait true try type typeof unsafe unsized use virtual where \
               while yield _",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    imports_declare_modules: true,
    has_test_cases: |file| file.has_marked_cases(),
    ..Conventions::BASIC
};
