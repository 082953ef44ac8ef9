//! PHP. A namespace is a package of the files that declare it, and `composer.json` says which are the project's own.

mod classes;
mod expressions;
mod functions;
mod lowering;
mod modules;
mod names;
mod phpdoc;
mod statements;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Conventions, Dialect, Facts, Flags, Imported, Language, Lexicon, Modules, Name, Placement,
    Profile, Project, Quote, Site, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, braces, paths};

pub static READERS: &[Reader] = &[
    reader(|b, root| braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower)),
    Reader {
        dialect: Dialect { name: "composer.json", label: "php", language: &Php, is_manifest: true },
        accepts: |path| paths::file_name(path) == modules::MANIFEST,
        format: Format::Manifest(modules::read_manifest),
    },
];

/// The words that a declaration can begin with.
const STARTERS: [&str; 9] =
    ["abstract", "class", "final", "function", "interface", "private", "protected", "public", "trait"];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into());

static PROFILE: Profile = Profile {
    family: "php",
    separator: "::",
    traits: Traits::PACKAGES
        .union(Traits::CLASSES)
        .union(Traits::FLOW_TYPES)
        .union(Traits::CASE_BLIND)
        .union(Traits::SPARE_ARGUMENTS),
    checks: Checks::all().difference(Checks::FREE_NAMES),
    constructor: Some(Name::constant(functions::CONSTRUCTOR)),
    call_member: Some(Name::constant("__invoke")),
    lexicon: Lexicon {
        line_comments: &["//", "#"],
        directives: &["#["],
        quotes: &[Quote::lines("\""), Quote::lines("'")],
        branches: &["if", "elseif", "for", "foreach", "while", "case", "catch", "and", "or", "&&", "||"],
        frames: &["<?php"],
        keywords: "abstract and array as break callable case catch class clone const continue declare \
                   default do echo else elseif empty enddeclare endfor endforeach endif endswitch endwhile \
                   eval exit extends false final finally fn for foreach function global goto if implements \
                   include instanceof insteadof interface isset list match namespace new null or parent \
                   print private protected public readonly require return self static switch this throw \
                   trait true try unset use var while xor yield",
        name_marks: "$",
        ..Lexicon::BASIC
    },
    conventions: Conventions {
        is_hook: |name| name.starts_with("__"),
        entry_points: &[],
        names_files_after_types: true,
        needs_a_use: |facts, id| facts.symbol(id).is(Flags::PRIVATE),
        ..Conventions::DYNAMIC
    },
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> =
    LazyLock::new(|| reader(lowering::lower_prelude).prelude(include_str!("prelude.php.txt")));

const fn reader(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "php", label: "php", language: &Php, is_manifest: false },
        accepts: |path| paths::extension(path) == "php",
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

struct Php;

impl Language for Php {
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
        modules::import(specifier, from.path, project)
    }

    fn submodule(&self, module: &str, name: &str, project: &dyn Modules) -> Option<Imported> {
        modules::absent_member(module, name, project)
    }

    /// A function or a constant that its namespace lacks is the global one.
    fn global(&self, name: &str, _from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        let is_declared = !project.noting(&modules::global_key(name)).is_empty();
        is_declared.then(|| Imported::MemberOf(modules::GLOBAL.to_owned()))
    }
}
