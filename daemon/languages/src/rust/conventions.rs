//! How Rust is spelled, and what `cargo test` calls.

use aracne_model::{Conventions, Lexicon, Quote};

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::lines("\""), Quote::line("'")],
    has_lone_apostrophes: true,
    branches: &["if", "for", "while", "=>", "&&", "||"],
    frames: &["impl ", "impl<"],
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    imports_declare_modules: true,
    has_test_cases: |file| file.has_marked_cases(),
    ..Conventions::BASIC
};
