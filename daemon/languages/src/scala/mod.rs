//! Scala 2 and 3. Its packages and primitives are Java's, so the two resolve into each other.

mod calls;
mod classes;
mod conventions;
mod expressions;
mod imports;
mod layout;
mod lowering;
mod members;
mod packages;
mod patterns;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Spaces,
    Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, braces, paths};
use crate::java::family;

pub static READERS: &[Reader] = &[
    reader("scala", |path| paths::extension(path) == "scala", lower),
    reader(
        "sc",
        |path| paths::extension(path) == "sc",
        |b, root| {
            lower(b, root);
            family::make_script(b);
        },
    ),
];

/// Values and methods share their names.
const TERM: Spaces = Spaces::VALUE.union(Spaces::METHOD);

/// The words that a declaration can begin with.
const STARTERS: [&str; 7] = ["class", "def", "object", "override", "private", "protected", "trait"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_scala::LANGUAGE.into());

static PROFILE: Profile = Profile {
    traits: family::PROFILE
        .traits
        .union(Traits::EXTENSION_FUNCTIONS)
        .union(Traits::BARE_CALLS)
        .union(Traits::IMPLICIT_CONVERSIONS)
        .union(Traits::BODIES_WIN),
    // The default imports hold far more names than the prelude does.
    checks: Checks::all().difference(Checks::FREE_NAMES),
    call_member: Some(Name::constant("apply")),
    interface_word: "trait",
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..family::PROFILE
};

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    family::prelude(&PROFILE, &GRAMMAR, include_str!("prelude.scala.txt"), |b, root| {
        lowering::lower(b, root);
        let is_sequence =
            |&id: &_| b.facts().symbol_text(id) == "Seq" && b.facts().symbol(id).spaces == Spaces::TYPE;
        let sequence = b.facts().symbol_ids().find(is_sequence).expect("the prelude has sequences");
        let sequence = b.refer(sequence);
        family::make_array_a(b, sequence);
    })
});

const fn reader(
    name: &'static str,
    accepts: fn(&str) -> bool,
    lower: fn(&mut Builder<'_>, Node<'_>),
) -> Reader {
    Reader {
        dialect: Dialect { name, label: "scala", language: &Scala, is_manifest: false },
        accepts,
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    layout::lower_respelled(b, root, |b, root| {
        braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower);
    });
}

struct Scala;

impl Language for Scala {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        packages::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        packages::import(specifier, from, project)
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        packages::submodule(module, name, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        packages::global(name, from, project)
    }

    fn implied_imports(&self, from: Site<'_>, project: &dyn Modules) -> Vec<Imported> {
        packages::implied_imports(from, project)
    }
}
