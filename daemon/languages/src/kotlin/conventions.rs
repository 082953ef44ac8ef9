//! How Kotlin is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "compareTo contains dec div divAssign equals finalize get getValue hasNext hashCode inc invoke \
                     iterator minus minusAssign next not plus plusAssign provideDelegate rangeTo rangeUntil \
                     readResolve rem set setValue times timesAssign toString unaryMinus unaryPlus";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::raw("\"\"\""), Quote::line("\""), Quote::line("'"), Quote::line("`")],
    branches: &["if", "for", "while", "when", "catch", "&&", "||", "?:"],
    keywords: "as break class continue do else false for fun if in interface is null object package return \
               super this throw true try typealias typeof val var when while _",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| name.starts_with("component") || HOOKS.split(' ').any(|it| it == name),
    needs_a_use: |facts, id| !matches!(facts.symbol_text(id), "Companion" | "serialVersionUID"),
    ..Conventions::BASIC
};
