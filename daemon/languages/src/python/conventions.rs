//! How Python is spelled, and what its runtime and pytest call.

use aracne_model::{Conventions, Lexicon, Quote};

pub const LEXICON: Lexicon = Lexicon {
    line_comments: &["#"],
    block_comment: None,
    quotes: &[Quote::lines("\"\"\""), Quote::lines("'''"), Quote::line("\""), Quote::line("'")],
    branches: &["if", "elif", "for", "while", "case", "except", "and", "or"],
    keywords: "False None True and as assert async await break class continue def del elif else except \
               finally for from global if import in is lambda nonlocal not or pass raise return try while \
               with yield",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| name.starts_with('_') && name.ends_with('_'),
    has_test_cases: |file| file.is_test && (file.stem.starts_with("test") || file.stem.ends_with("_test")),
    test_configuration: &["conftest.py"],
    ..Conventions::DYNAMIC
};
