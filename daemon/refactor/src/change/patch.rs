//! The changes of one step, by position in the files as they are.

use std::collections::{BTreeMap, BTreeSet};

use aracne_model::Span;
use aracne_topology::{File, FileId};

use super::Leftover;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Piece {
    /// Its line ends become the file's.
    Fresh(String),
    /// With the splices that lie inside it.
    Copied(FileId, Span),
    /// A name that must mean what the name at this byte meant.
    Standing(String, FileId, u32),
}

/// Text that knows where each piece of it came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Code(pub(super) Vec<Piece>);

impl Code {
    pub fn copy(file: &File, span: Span) -> Code {
        Code(vec![Piece::Copied(file.id, span)])
    }

    pub fn standing(name: &str, file: &File, at: u32) -> Code {
        Code(vec![Piece::Standing(name.to_owned(), file.id, at)])
    }

    pub fn joined(parts: impl IntoIterator<Item = Code>, between: &str) -> Code {
        parts.into_iter().reduce(|all, part| all.then(between).then(part)).unwrap_or_default()
    }

    pub fn then(mut self, more: impl Into<Code>) -> Code {
        self.0.extend(more.into().0);
        self
    }

    pub fn within(self, before: &str, after: &str) -> Code {
        code![before, self, after]
    }
}

impl<T: AsRef<str>> From<T> for Code {
    fn from(text: T) -> Code {
        Code(vec![Piece::Fresh(text.as_ref().to_owned())])
    }
}

#[derive(Debug, PartialEq)]
pub(super) struct Splice {
    pub span: Span,
    pub code: Code,
    /// A copy of exactly its span still has the old text.
    pub is_cut: bool,
}

#[derive(Default)]
pub(crate) struct Patch {
    pub(super) splices: BTreeMap<FileId, Vec<Splice>>,
    /// By path, each with the file whose line ends it takes.
    pub(super) created: Vec<(String, Code, FileId)>,
    pub(super) renamed: Vec<(FileId, String)>,
    /// Statements that each file needs among its imports.
    pub imports: BTreeMap<FileId, BTreeSet<String>>,
    /// Code is put where less, or more, is known of its types, so a member may lose its link or gain one.
    pub blurs_types: bool,
    /// The declarations that had to be made visible to more code.
    pub widened: BTreeSet<String>,
    pub notes: Vec<String>,
    pub leftovers: Vec<Leftover>,
}

impl Patch {
    /// Also in every copy of that text.
    pub fn replace(&mut self, file: &File, span: Span, code: impl Into<Code>) {
        self.add(file, Splice { span, code: code.into(), is_cut: false });
    }

    /// For text that is copied to another place.
    pub fn cut(&mut self, file: &File, span: Span, code: impl Into<Code>) {
        self.add(file, Splice { span, code: code.into(), is_cut: true });
    }

    pub fn insert(&mut self, file: &File, at: u32, code: impl Into<Code>) {
        self.replace(file, Span { start: at, end: at }, code);
    }

    /// Ahead of whatever else is put at that byte.
    pub fn insert_first(&mut self, file: &File, at: u32, code: impl Into<Code>) {
        let splice = Splice { span: Span { start: at, end: at }, code: code.into(), is_cut: false };
        self.splices.entry(file.id).or_default().insert(0, splice);
    }

    pub fn prefix(&mut self, file: &File, span: Span, text: &str) {
        self.replace(file, span, code![text, Code::copy(file, span)]);
    }

    pub fn create(&mut self, path: &str, code: impl Into<Code>, like: &File) {
        self.created.push((path.to_owned(), code.into(), like.id));
    }

    pub fn rename_file(&mut self, file: &File, path: &str) {
        self.splices.entry(file.id).or_default();
        self.renamed.push((file.id, path.to_owned()));
    }

    pub fn import(&mut self, file: &File, statement: String) {
        self.imports.entry(file.id).or_default().insert(statement);
    }

    pub fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn add(&mut self, file: &File, splice: Splice) {
        self.splices.entry(file.id).or_default().push(splice);
    }
}
