//! One entry of the table of dialects.

use aracne_model::{Dialect, Facts, Skip};

use super::{Builder, Grammar, Node, Tree};

pub struct Reader {
    pub dialect: Dialect,
    /// Whether a root-relative path is of this dialect.
    pub accepts: fn(&str) -> bool,
    pub format: Format,
}

pub enum Format {
    Source {
        grammar: &'static Grammar,
        /// Describes the tree under the root node to the builder.
        lower: fn(&mut Builder<'_>, Node<'_>),
    },
    /// Source that has to be rewritten before the grammar can read it. `read` parses and lowers it.
    Prepared { grammar: &'static Grammar, read: fn(&mut Builder<'_>) -> Result<(), Skip> },
    /// Gives the builder notes. An error's text is shown to the user as the reason for the skip.
    Manifest(fn(&mut Builder<'_>, &str) -> Result<(), String>),
}

impl Reader {
    pub fn extract(&self, source: &[u8]) -> Result<Facts, Skip> {
        if source.starts_with(&[0xFF, 0xFE]) || source.starts_with(&[0xFE, 0xFF]) {
            return Err(Skip("saved as UTF-16; save it as UTF-8".into()));
        }
        if !source.contains(&b'\n') && source.trim_ascii_end().contains(&b'\r') {
            return Err(Skip("its lines end in CR alone; save it with LF or CRLF".into()));
        }
        let mut builder = Builder::new(source, self.dialect.language.profile());
        match self.format {
            Format::Source { grammar, lower } => {
                let tree = Tree::parse(grammar, source)?;
                builder.syntax_errors(tree.error_positions());
                lower(&mut builder, tree.root());
                #[cfg(feature = "artifacts")]
                crate::artifacts::annotate(&mut builder, tree.root(), self.dialect.language.profile().family);
            }
            Format::Prepared { read, .. } => read(&mut builder)?,
            Format::Manifest(read) => {
                let text = String::from_utf8_lossy(source);
                read(&mut builder, text.trim_start_matches('\u{FEFF}')).map_err(Skip)?;
            }
        }
        Ok(builder.finish())
    }

    /// The facts of a language's prelude, which ships with us and so must be flawless.
    pub fn prelude(&self, source: &str) -> Facts {
        let facts = self.extract(source.as_bytes()).expect("the prelude is readable");
        assert_eq!(facts.error_lines, [0_u32; 0], "syntax errors in the {} prelude", self.dialect.name);
        facts
    }

    pub fn bare_parse(&self, source: &[u8]) {
        if let Format::Source { grammar, .. } | Format::Prepared { grammar, .. } = self.format {
            drop(grammar.parse(source));
        }
    }
}
