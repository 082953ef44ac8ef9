//! How JavaScript and TypeScript are spelled, and what their runtimes and test runners call.

use aracne_model::{Conventions, Facts, Flags, Kind, Lexicon, Quote, SymbolId};

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::line("\""), Quote::line("'"), Quote::lines("`")],
    keywords: "arguments await break case catch class const constructor continue debugger default delete do \
               else enum eval export extends false finally for function if implements import in instanceof \
               interface let new null package private protected public return static super switch this \
               throw true try typeof undefined var void while with yield",
    name_marks: "$#",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| {
        matches!(name, "next" | "return" | "then" | "throw" | "toJSON" | "toString" | "valueOf")
            || name.starts_with('[')
    },
    has_test_cases: |file| {
        file.has_usual_cases() || file.is_test && file.mentions(&["describe", "it", "test"])
    },
    needs_a_use,
    ..Conventions::DYNAMIC
};

fn needs_a_use(facts: &Facts, id: SymbolId) -> bool {
    if facts.symbol(id).is(Flags::METHOD) {
        return (Conventions::DYNAMIC.needs_a_use)(facts, id);
    }
    // A script's top level is global.
    facts
        .symbols
        .iter()
        .any(|it| it.kind == Kind::Import || it.is(Flags::EXPORTED) && it.kind != Kind::Module)
}
