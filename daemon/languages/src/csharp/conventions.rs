//! How C# is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "Add Deconstruct Dispose DisposeAsync Equals Finalize GetAsyncEnumerator GetAwaiter \
                     GetEnumerator GetHashCode GetPinnableReference MoveNext ToString this[]";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::raw("\"\"\""), Quote::line("\""), Quote::line("'")],
    branches: &["if", "for", "foreach", "while", "case", "catch", "&&", "||", "??"],
    frames: &["namespace ", "#region", "#endregion"],
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| name.starts_with("operator") || HOOKS.split(' ').any(|it| it == name),
    entry_points: &["Main", "<clinit>"],
    // An underscore is how private fields are named.
    needs_a_use: |_, _| true,
    ..Conventions::BASIC
};
