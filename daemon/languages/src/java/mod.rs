//! Java. Types, methods and variables are three spaces of names, and methods overload.

mod classes;
mod conventions;
mod expressions;
#[cfg(any(feature = "kotlin", feature = "scala"))]
pub mod family;
mod javadoc;
mod lombok;
mod lowering;
mod members;
mod modules;
mod names;
mod statements;
mod streams;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, braces, paths};

pub static READERS: &[Reader] =
    &[reader(|b, root| braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower))];

/// The words that a declaration can begin with.
const STARTERS: [&str; 7] = ["@", "class", "private", "protected", "public", "static", "void"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());

static PROFILE: Profile = JVM;

const JVM: Profile = Profile {
    family: "java",
    traits: Traits::PACKAGES
        .union(Traits::IMPLICIT_THIS)
        .union(Traits::OVERLOADS)
        .union(Traits::FUNCTIONAL_INTERFACES),
    checks: Checks::all(),
    constructor: Some(Name::constant(members::CONSTRUCTOR)),
    top_type: Some(Name::constant("Object")),
    conversions: &[
        boxing("__boolean", "Boolean"),
        boxing("__byte", "Byte"),
        boxing("__char", "Character"),
        boxing("__short", "Short"),
        boxing("__int", "Integer"),
        boxing("__long", "Long"),
        boxing("__float", "Float"),
        boxing("__double", "Double"),
    ],
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

const PRELUDE_SOURCE: &str = include_str!("prelude.java.txt");

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| reader(lowering::lower_prelude).prelude(PRELUDE_SOURCE));

const fn boxing(primitive: &str, class: &str) -> (Name, Name) {
    (Name::constant(primitive), Name::constant(class))
}

const fn reader(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "java", label: "java", language: &Java, is_manifest: false },
        accepts: |path| paths::extension(path) == "java",
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

struct Java;

impl Language for Java {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        modules::place(path, project)
    }

    fn import(&self, specifier: &str, _from: Site<'_>, project: &dyn Modules) -> Imported {
        modules::import(specifier, project)
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        modules::submodule(module, name, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        modules::global(name, &from.placement.module, project)
    }

    /// `getSize()` and `setSize(…)` may be another language's property `size`, and `isOpen()` its `isOpen`.
    fn accessor(&self, name: &str, is_call: bool) -> Option<String> {
        let Some(rest) = name.strip_prefix("get").or(name.strip_prefix("set")) else {
            return (is_call && name.starts_with("is")).then(|| name.into());
        };
        let mut letters = rest.chars();
        let first = letters.next().filter(|first| is_call && first.is_uppercase())?;
        Some(first.to_lowercase().chain(letters).collect())
    }
}
