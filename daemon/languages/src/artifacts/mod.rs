//! What is not code: `.env` files, SQL, OpenAPI documents and settings; the strings in code that name
//! them; and HTTP routes.
//!
//! Code is annotated after its language has lowered it, by rules that know no one grammar.

mod annotator;
mod dotenv;
mod mentions;
mod openapi;
mod outline;
mod routes;
pub mod settings;
mod sql;

use std::sync::LazyLock;

use annotator::Annotator;
use aracne_model::{
    Dialect, Expr, Facts, Imported, Kind, Language, Lexicon, Modules, Placement, Profile, Project, Site,
    Span, SymbolId,
};

use crate::common::{Builder, Format, Node, Reader, Word, paths};

pub static READERS: &[Reader] = &[
    Reader {
        dialect: dialect("dotenv"),
        accepts: aracne_model::dotenv::is_env_file,
        format: Format::Manifest(dotenv::read),
    },
    Reader {
        dialect: dialect("sql"),
        accepts: |path| paths::extension(path).eq_ignore_ascii_case("sql"),
        format: Format::Manifest(sql::read),
    },
    Reader {
        dialect: dialect("openapi"),
        accepts: openapi::may_be_at,
        format: Format::Manifest(openapi::read),
    },
];

/// The files that mark the top of a project within a repository.
const PROJECT_FILES: [&str; 6] =
    ["package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pom.xml", "composer.json"];

const fn dialect(name: &'static str) -> Dialect {
    Dialect { name, label: name, language: &Documents, is_manifest: true }
}

static PROFILE: Profile = Profile {
    family: "documents",
    lexicon: Lexicon { line_comments: &["--", "#"], branches: &[], ..Lexicon::BASIC },
    ..Profile::BASIC
};

struct Documents;

impl Language for Documents {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        static NOTHING: LazyLock<Facts> = LazyLock::new(|| Builder::new(&[], &PROFILE).finish());
        &NOTHING
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        self.place_manifest(path, project)
    }

    /// A `.env` file is for the code in its folder. Migrations and API documents are kept apart from theirs.
    fn place_manifest(&self, path: &str, project: &dyn Project) -> Placement {
        let own = Placement::of_manifest(path);
        if aracne_model::dotenv::is_env_file(path) {
            return own;
        }
        let is_top =
            |folder: &&str| PROJECT_FILES.iter().any(|name| project.exists(&paths::child(folder, name)));
        Placement { unit: paths::folders_above(path).find(is_top).unwrap_or_default().to_owned(), ..own }
    }

    fn import(&self, _: &str, _: Site<'_>, _: &dyn Modules) -> Imported {
        Imported::Unknown
    }
}

/// Adds the routes that some code declares, and its mentions of what is not code.
pub fn annotate(b: &mut Builder<'_>, root: Node<'_>, family: &str) {
    let mut annotator = Annotator::new(b);
    routes::declare(&mut annotator, root, family);
    mentions::add(&mut annotator, root);
}

/// A resource of a document.
fn declare(b: &mut Builder<'_>, kind: Kind, name: &str, at: u32, span: Span) -> SymbolId {
    let name = Word { text: b.text(name), at };
    let id = b.declare_member(SymbolId::FILE, kind, name);
    b.node(id, span, None);
    id
}

/// The text in `name`, as `owner`'s reference to an artifact.
fn mention(
    b: &mut Builder<'_>,
    owner: SymbolId,
    kind: Kind,
    name: Span,
    is_sure: bool,
) -> aracne_model::ExprId {
    let Word { text, at } = b.word_at(name);
    b.enter(owner);
    let id = b.add(Expr::Artifact { name: text, kind, is_sure, at });
    b.leave();
    id
}

/// Where `part`, which is a slice of `source`, stands in it.
fn span_of(source: &[u8], part: &[u8]) -> Span {
    let start = (part.as_ptr() as usize - source.as_ptr() as usize) as u32;
    Span { start, end: start + part.len() as u32 }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The identifier that `text` starts with, which may be empty.
fn first_word(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|&&byte| is_word(byte)).count()]
}

fn contains(text: &[u8], part: &str) -> bool {
    memchr::memmem::find(text, part.as_bytes()).is_some()
}

/// Makes a later declaration of a name in a document one more piece of the first.
fn join_to_first(b: &mut Builder<'_>, id: SymbolId, first: SymbolId) {
    if id != first {
        b.symbol(id).flags.remove(aracne_model::Flags::NODE);
        b.symbol(id).name = b.symbol(first).name;
        b.detail(id).part_of = first;
    }
}
