//! Python: `.py` and `.pyi` files, and the manifests that say where packages are.

mod assignments;
mod classes;
mod conditions;
mod containers;
mod conventions;
mod decorators;
mod docstrings;
mod excuses;
mod exports;
mod expressions;
mod flow;
mod functions;
mod imports;
mod lowerer;
mod manifest;
mod modules;
mod patterns;
mod pytest;
mod standard;
mod statements;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::{Format, Grammar, Reader, paths};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into());

pub static READERS: &[Reader] = &[
    Reader {
        dialect: dialect("python", false),
        accepts: |path| matches!(paths::extension(path), "py" | "pyi"),
        format: Format::Source { grammar: &GRAMMAR, lower: |b, root| lowerer::lower(b, root, false) },
    },
    Reader {
        dialect: dialect("pyproject.toml", true),
        accepts: |path| paths::file_name(path) == "pyproject.toml",
        format: Format::Manifest(manifest::pyproject),
    },
    Reader {
        dialect: dialect("setup.cfg", true),
        accepts: |path| paths::file_name(path) == "setup.cfg",
        format: Format::Manifest(manifest::setup_cfg),
    },
    // All that matters of a Cython module is that it exists.
    Reader {
        dialect: dialect("cython", true),
        accepts: |path| paths::extension(path) == "pyx",
        format: Format::Manifest(|_, _| Ok(())),
    },
];

const fn dialect(name: &'static str, is_manifest: bool) -> Dialect {
    Dialect { name, label: "python", language: &Python, is_manifest }
}

static PROFILE: Profile = Profile {
    family: "python",
    traits: Traits::CLASSES.union(Traits::LAST_DECLARATION_WINS).union(Traits::ONLY_INHERITS),
    checks: Checks::MODULE_MEMBERS
        .union(Checks::FREE_NAMES)
        .union(Checks::ARGUMENTS)
        .union(Checks::OBLIGATIONS),
    constructor: Some(Name::constant("__init__")),
    call_member: Some(Name::constant("__call__")),
    top_type: Some(Name::constant("object")),
    future: Some(Name::constant("Awaitable")),
    tuple: Some(Name::constant("__fixed")),
    interface_word: "protocol",
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

struct Python;

impl Language for Python {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
            let format = Format::Source { grammar: &GRAMMAR, lower: |b, root| lowerer::lower(b, root, true) };
            Reader { dialect: dialect("python", false), accepts: |_| false, format }
                .prelude(include_str!("prelude.pyi.txt"))
        });
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        modules::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        modules::import(specifier, from, project)
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        modules::submodule(module, name, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        modules::global(name, from, project)
    }

    fn enabled(&self, condition: &str, _: Site<'_>, _: &dyn Modules) -> bool {
        condition != lowerer::FALLBACK
    }
}
