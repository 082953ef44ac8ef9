//! How Java is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "clone equals finalize hashCode readObject readObjectNoData readResolve toString writeObject \
                     writeReplace";

pub const LEXICON: Lexicon =
    Lexicon { quotes: &[Quote::lines("\"\"\""), Quote::line("\""), Quote::line("'")], ..Lexicon::BASIC };

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| HOOKS.split(' ').any(|it| it == name),
    needs_a_use: |facts, id| !matches!(facts.symbol_text(id), "serialVersionUID" | "serialPersistentFields"),
    ..Conventions::BASIC
};
