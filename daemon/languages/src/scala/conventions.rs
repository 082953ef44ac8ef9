//! How Scala is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "apply canEqual equals flatMap foreach hashCode map readResolve toString unapply unapplySeq \
                     update withFilter writeReplace";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::raw("\"\"\""), Quote::line("\""), Quote::line("'")],
    has_lone_apostrophes: true,
    frames: &["end "],
    keywords: "abstract case catch class def do else enum export extends false final finally for given if \
               implicit import lazy match new null object override package private protected return sealed \
               super then this throw trait true try type val var while with yield _",
    name_marks: "$",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| {
        name.starts_with("unary_") || name.ends_with("_=") || HOOKS.split(' ').any(|it| it == name)
    },
    has_test_cases: |file| file.has_usual_cases() || file.is_test && file.stem.ends_with("Suite"),
    ..Conventions::BASIC
};
