//! Kotlin. Its packages, primitives and collections are Java's, so the two resolve into each other.

mod calls;
mod classes;
mod control;
mod conventions;
mod expressions;
mod lowering;
mod members;
mod respelling;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Imported, Language, Modules, Name, Placement, Profile, Project, Site, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, Tree, braces, paths};
use crate::java::family;

pub static READERS: &[Reader] = &[
    reader("kotlin", |path| paths::extension(path) == "kt", lower),
    reader(
        "kts",
        |path| paths::extension(path) == "kts",
        |b, root| {
            lower(b, root);
            family::make_script(b);
        },
    ),
];

/// The words that a declaration can begin with.
const STARTERS: [&str; 9] =
    ["@", "class", "fun", "internal", "object", "override", "private", "public", "suspend"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_ng::LANGUAGE.into());

static PROFILE: Profile = Profile {
    traits: family::PROFILE
        .traits
        .union(Traits::EXTENSION_FUNCTIONS)
        .union(Traits::IMPLICIT_RECEIVERS)
        .union(Traits::FLOW_TYPES),
    // The default imports hold far more names than the prelude does.
    checks: Checks::all().difference(Checks::FREE_NAMES),
    call_member: Some(Name::constant("invoke")),
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..family::PROFILE
};

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    family::prelude(&PROFILE, &GRAMMAR, include_str!("prelude.kt.txt"), |b, root| {
        lowering::lower(b, root);
        let list = b.builtin("List");
        family::make_array_a(b, list);
    })
});

const fn reader(
    name: &'static str,
    accepts: fn(&str) -> bool,
    lower: fn(&mut Builder<'_>, Node<'_>),
) -> Reader {
    Reader {
        dialect: Dialect { name, label: "kotlin", language: &Kotlin, is_manifest: false },
        accepts,
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

fn lower(b: &mut Builder<'_>, root: Node<'_>) {
    let text = respelling::respell(b, root);
    let tree = text.as_deref().and_then(|text| Tree::parse(&GRAMMAR, text).ok());
    let better = tree.as_ref().filter(|tree| tree.error_positions().len() <= b.facts().error_lines.len());
    if let Some(tree) = better {
        b.syntax_errors(tree.error_positions());
    }
    braces::lower_mended(b, better.map_or(root, Tree::root), &GRAMMAR, &STARTERS, lowering::lower);
}

struct Kotlin;

impl Language for Kotlin {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        family::place(path, project)
    }

    fn import(&self, package: &str, _from: Site<'_>, project: &dyn Modules) -> Imported {
        match family::import(package, project) {
            Imported::Dependency(id) if id.split('.').next() == Some("kotlin") => Imported::Standard(id),
            other => other,
        }
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        family::submodule(module, name, project)
    }

    fn accessor(&self, name: &str, is_call: bool) -> Option<String> {
        let mut letters = name.chars();
        let first = letters.next().filter(|_| !is_call)?;
        let is_predicate = name.strip_prefix("is").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        Some(if is_predicate {
            name.into()
        } else {
            format!("get{}{}", first.to_uppercase(), letters.as_str())
        })
    }
}
