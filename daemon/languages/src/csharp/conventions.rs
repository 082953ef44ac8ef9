//! How C# is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "Add Deconstruct Dispose DisposeAsync Equals Finalize GetAsyncEnumerator GetAwaiter \
                     GetEnumerator GetHashCode GetPinnableReference MoveNext ToString this[]";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::raw("\"\"\""), Quote::line("\""), Quote::line("'")],
    branches: &["if", "for", "foreach", "while", "case", "catch", "&&", "||", "??"],
    frames: &["namespace ", "#region", "#endregion"],
    keywords: "abstract as base bool break byte case catch char checked class const continue decimal \
               default delegate do double else enum event explicit extern false finally fixed float for \
               foreach goto if implicit in int interface internal is lock long namespace new null object \
               operator out override params private protected public readonly ref return sbyte sealed short \
               sizeof stackalloc static string struct switch this throw true try typeof uint ulong \
               unchecked unsafe ushort using virtual void volatile while",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| name.starts_with("operator") || HOOKS.split(' ').any(|it| it == name),
    entry_points: &["Main", "<clinit>"],
    // An underscore is how private fields are named.
    needs_a_use: |_, _| true,
    ..Conventions::BASIC
};
