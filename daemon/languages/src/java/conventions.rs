//! How Java is spelled, and what its runtime calls.

use aracne_model::{Conventions, Lexicon, Quote};

const HOOKS: &str = "clone equals finalize hashCode readObject readObjectNoData readResolve toString writeObject \
                     writeReplace";

pub const LEXICON: Lexicon = Lexicon {
    quotes: &[Quote::lines("\"\"\""), Quote::line("\""), Quote::line("'")],
    keywords: "abstract assert boolean break byte case catch char class const continue default do double \
               else enum extends false final finally float for goto if implements import instanceof int \
               interface long native new null package private protected public return short static strictfp \
               super switch synchronized this throw throws transient true try void volatile while _",
    name_marks: "$",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| HOOKS.split(' ').any(|it| it == name),
    needs_a_use: |facts, id| !matches!(facts.symbol_text(id), "serialVersionUID" | "serialPersistentFields"),
    names_files_after_types: true,
    ..Conventions::BASIC
};
