//! Rust: facts from source files, and the module rules of rustc and Cargo.

mod attributes;
mod cargo;
mod conditions;
mod control;
mod conventions;
mod declarations;
mod docs;
mod expressions;
mod functions;
mod imports;
mod inference;
mod invocations;
mod lowering;
mod macros;
mod manifest;
mod module_tree;
mod modules;
mod paths;
mod patterns;
mod tokens;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::paths::{extension, file_name};
use crate::common::{Builder, Format, Grammar, Node, Reader, braces};

/// The words that an item can begin with.
const STARTERS: [&str; 12] =
    ["#", "async", "const", "enum", "fn", "impl", "mod", "pub", "static", "struct", "trait", "type"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into());

pub static READERS: &[Reader] = &[
    source_reader(|b, root| braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower)),
    Reader {
        dialect: Dialect { name: "Cargo.toml", label: "rust", language: &Rust, is_manifest: true },
        accepts: |path| file_name(path) == "Cargo.toml",
        format: Format::Manifest(manifest::read),
    },
];

const fn source_reader(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "rust", label: "rust", language: &Rust, is_manifest: false },
        accepts: |path| extension(path) == "rs",
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

static PROFILE: Profile = Profile {
    family: "rust",
    separator: "::",
    traits: Traits::IDS_FOLLOW_TYPE,
    checks: Checks::MODULE_MEMBERS
        .union(Checks::FREE_NAMES)
        .union(Checks::ARGUMENTS)
        .union(Checks::OBLIGATIONS),
    dereference: Some(Name::constant("Target")),
    top_type: Some(Name::constant("__any")),
    future: Some(Name::constant("__future")),
    tuple: Some(Name::constant("__tuple")),
    outside_aliases: &[Name::constant("Result")],
    interface_word: "trait",
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

struct Rust;

impl Language for Rust {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        static PRELUDE: LazyLock<Facts> =
            LazyLock::new(|| source_reader(lowering::lower_prelude).prelude(include_str!("prelude.rs.txt")));
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        modules::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        modules::import(specifier, from, project)
    }

    /// An exported macro is a member of its crate's root, wherever it is defined.
    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        modules::macro_in(module, name, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        modules::global(name, from, project)
    }

    fn enabled(&self, condition: &str, site: Site<'_>, project: &dyn Modules) -> bool {
        modules::enabled(condition, site.path, project)
    }
}
