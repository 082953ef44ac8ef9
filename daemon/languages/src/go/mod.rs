//! Go. Types, values and packages share one space of names, and a package is a folder's files.

mod comments;
mod constraints;
mod conventions;
mod declarations;
mod expressions;
mod generators;
mod lowering;
mod manifest;
mod modules;
mod notes;
mod statements;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, braces, paths};

pub static READERS: &[Reader] = &[
    source_reader(|b, root| braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower)),
    Reader {
        dialect: Dialect { name: "go.mod", label: "go", language: &Go, is_manifest: true },
        accepts: |path| matches!(paths::file_name(path), "go.mod" | "go.work"),
        format: Format::Manifest(manifest::read),
    },
];

/// The words that a declaration can begin with.
const STARTERS: [&str; 4] = ["const", "func", "type", "var"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

static PROFILE: Profile = Profile {
    family: "go",
    traits: Traits::PACKAGES
        .union(Traits::EMBEDDING)
        .union(Traits::LOCAL_EXTENSIONS)
        .union(Traits::TUPLES_SPREAD),
    checks: Checks::all().difference(Checks::OBLIGATIONS),
    top_type: Some(Name::constant("any")),
    import_brackets: Some(("import (", ")")),
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> =
    LazyLock::new(|| source_reader(lowering::lower_prelude).prelude(include_str!("prelude.go.txt")));

const fn source_reader(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "go", label: "go", language: &Go, is_manifest: false },
        accepts: |path| paths::extension(path) == "go",
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

struct Go;

impl Language for Go {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        modules::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        modules::import(specifier, from, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        modules::global(name, from, project).or_else(|| self.submodule("", name, project))
    }

    fn submodule(&self, _module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        generators::may_write(name, project).then_some(Imported::Unknown)
    }
}
