//! Facts from source text, and each language's rules. One folder a language.
//!
//! Invariant: nothing here does I/O or sees a second file, except through `aracne_model::Project`.

pub mod common;
mod stand_in;

use aracne_model::{Dialect, Facts, Skip};
use common::Reader;
pub use stand_in::stand_in;

/// Each line is a Cargo feature, and the folder whose `READERS` it brings. The first that accepts a path reads it.
macro_rules! register {
    ($($feature:literal => $folder:ident,)*) => {
        $(#[cfg(feature = $feature)] mod $folder;)*
        static LANGUAGES: &[&[Reader]] = &[$(#[cfg(feature = $feature)] $folder::READERS,)*];
    };
}

register! {
    "c" => c,
    "csharp" => csharp,
    "go" => go,
    "java" => java,
    "javascript" => javascript,
    "kotlin" => kotlin,
    "php" => php,
    "python" => python,
    "ruby" => ruby,
    "rust" => rust,
    "scala" => scala,
    "swift" => swift,
    "artifacts" => artifacts,
}

/// The stack that a thread needs to extract or resolve a file of the deepest nesting allowed.
pub const STACK_BYTES: usize = 128 << 20;

fn readers() -> impl Iterator<Item = &'static Reader> {
    LANGUAGES.iter().copied().flatten()
}

fn reader(dialect: &Dialect) -> &'static Reader {
    readers().find(|reader| reader.dialect == *dialect).expect("dialects come from the readers")
}

/// How the file at this root-relative path is read, if it is source or a manifest.
pub fn classify(path: &str) -> Option<&'static Dialect> {
    readers().find(|reader| (reader.accepts)(path)).map(|reader| &reader.dialect)
}

pub fn dialects() -> impl Iterator<Item = &'static Dialect> {
    readers().map(|reader| &reader.dialect)
}

pub fn dialect_named(name: &str) -> Option<&'static Dialect> {
    dialects().find(|dialect| dialect.name == name)
}

pub fn extract(dialect: &Dialect, source: &[u8]) -> Result<Facts, Skip> {
    reader(dialect).extract(source)
}

/// Parses and drops the tree: the benchmark's baseline. Does nothing for a manifest.
pub fn bare_parse(dialect: &Dialect, source: &[u8]) {
    reader(dialect).bare_parse(source);
}

/// A source file's syntax tree. Nothing if the dialect's grammar reads only a rewritten text.
pub fn tree<'s>(dialect: &Dialect, source: &'s [u8]) -> Option<common::Tree<'s>> {
    match reader(dialect).format {
        common::Format::Source { grammar, .. } => common::Tree::parse(grammar, source).ok(),
        _ => None,
    }
}

/// A source file's syntax tree, for work on a language.
pub fn debug_tree(dialect: &Dialect, source: &[u8]) -> String {
    match reader(dialect).format {
        common::Format::Source { grammar, .. } | common::Format::Prepared { grammar, .. } => {
            match common::Tree::parse(grammar, source) {
                Ok(tree) => tree.root().children().map(|child| format!("{child:?}\n")).collect(),
                Err(Skip(reason)) => reason,
            }
        }
        common::Format::Manifest(_) => String::new(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_strings_that_look_like_them_stay() {
        let cases = [
            (
                "python",
                "a = b // 2 # half\nc = '#' + \"\"\"\n# x\"\"\"",
                "a = b // 2 \nc = '#' + \"\"\"\n# x\"\"\"",
            ),
            ("go", "a(`\\`) // it's\nb(\"//\") /* x\ny */ c", "a(`\\`) \nb(\"//\") \n c"),
            ("rust", "fn f<'a>(c: char) { // it's\n'\"' } // \"", "fn f<'a>(c: char) { \n'\"' } "),
            ("typescript", "f('\\'//') /* open", "f('\\'//') "),
        ];
        for (language, text, expected) in cases {
            let Some(dialect) = super::dialect_named(language) else { continue };
            let bare = dialect.language.profile().lexicon.without_comments(text.as_bytes());
            assert_eq!(bare, expected.as_bytes(), "{text}");
        }
    }
}
