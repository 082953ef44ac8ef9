//! How Scala is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "apply canEqual equals flatMap foreach hashCode map readResolve toString unapply unapplySeq \
                     update withFilter writeReplace";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::raw("\"\"\""), Quote::line("\""), Quote::line("'")],
    has_lone_apostrophes: true,
    frames: &["end "],
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| {
        name.starts_with("unary_") || name.ends_with("_=") || HOOKS.split(' ').any(|it| it == name)
    },
    has_test_cases: |file| file.has_usual_cases() || file.is_test && file.stem.ends_with("Suite"),
    ..Conventions::BASIC
};
