//! C#. Namespaces are packages, types may be partial, and methods overload.

mod conventions;
mod docs;
mod expressions;
mod lowering;
mod members;
mod namespaces;
mod patterns;
mod preprocessor;
mod project;
mod statements;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, braces, paths};

pub static READERS: &[Reader] = &[
    source(|b, root| {
        preprocessor::lower_all_branches(b, root, |b, root| {
            braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower);
        });
    }),
    Reader {
        dialect: Dialect { name: "csproj", label: "csharp", language: &CSharp, is_manifest: true },
        accepts: |path| paths::extension(path) == "csproj",
        format: Format::Manifest(project::read),
    },
];

/// The words that a declaration can begin with.
const STARTERS: [&str; 7] = ["class", "internal", "private", "protected", "public", "static", "void"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into());

static PROFILE: Profile = Profile {
    family: "csharp",
    traits: Traits::PACKAGES
        .union(Traits::IMPLICIT_THIS)
        .union(Traits::OVERLOADS)
        .union(Traits::EXTENSION_FUNCTIONS),
    // A namespace may have further types in a dependency, so none is missing from it.
    checks: Checks::TYPE_MEMBERS.union(Checks::ARGUMENTS).union(Checks::OBLIGATIONS),
    constructor: Some(Name::constant(members::CONSTRUCTOR)),
    top_type: Some(Name::constant("Object")),
    future: Some(Name::constant("Task")),
    conversions: &[
        nullable("__bool", "Boolean"),
        nullable("__byte", "Byte"),
        nullable("__sbyte", "SByte"),
        nullable("__char", "Char"),
        nullable("__short", "Int16"),
        nullable("__ushort", "UInt16"),
        nullable("__int", "Int32"),
        nullable("__uint", "UInt32"),
        nullable("__long", "Int64"),
        nullable("__ulong", "UInt64"),
        nullable("__float", "Single"),
        nullable("__double", "Double"),
        nullable("__decimal", "Decimal"),
    ],
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> =
    LazyLock::new(|| source(lowering::lower_prelude).prelude(include_str!("prelude.cs.txt")));

const fn nullable(keyword: &str, class: &str) -> (Name, Name) {
    (Name::constant(keyword), Name::constant(class))
}

const fn source(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "csharp", label: "csharp", language: &CSharp, is_manifest: false },
        accepts: |path| paths::extension(path) == "cs",
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

struct CSharp;

impl Language for CSharp {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        project::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        namespaces::import(specifier, from, project)
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        namespaces::submodule(module, name, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        namespaces::global(name, from, project)
    }

    fn implied_imports(&self, from: Site<'_>, project: &dyn Modules) -> Vec<Imported> {
        namespaces::implied_imports(from, project)
    }
}
