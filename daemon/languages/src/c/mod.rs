//! C and C++: one family, since each includes the other's headers and links to its functions.
//!
//! - `prepare`: the text, without what only a preprocessor could read.
//! - `lower`: facts from its tree. The two grammars name their nodes alike.
//! - `includes`, `commands`: the module rules.

mod commands;
mod includes;
mod lower;
mod prepare;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Conventions, Dialect, Facts, Flags, Imported, Kind, Language, Lexicon, Modules, Name, Placement,
    Profile, Project, Site, Skip, Traits,
};
use lower::Mode;
use prepare::Prepared;

use crate::common::{Builder, Format, Grammar, Reader, Tree, braces, paths};

pub static READERS: &[Reader] = &[
    Reader {
        dialect: dialect("c", "c"),
        accepts: |path| paths::extension(path) == "c",
        format: Format::Prepared {
            grammar: &C,
            read: |b| read(b, &C, Mode { is_cpp: false, is_header: false }),
        },
    },
    Reader {
        dialect: dialect("h", "c"),
        accepts: |path| paths::extension(path) == "h",
        format: Format::Prepared {
            grammar: &CPP,
            read: |b| read(b, &CPP, Mode { is_cpp: prepare::is_cpp_header(b.source()), is_header: true }),
        },
    },
    Reader {
        dialect: dialect("cpp", "cpp"),
        accepts: |path| matches!(paths::extension(path), "cc" | "cpp" | "cxx" | "c++" | "C"),
        format: Format::Prepared {
            grammar: &CPP,
            read: |b| read(b, &CPP, Mode { is_cpp: true, is_header: false }),
        },
    },
    CPP_HEADER,
    Reader {
        dialect: Dialect { is_manifest: true, ..dialect(commands::FILE_NAME, "c") },
        accepts: |path| paths::file_name(path) == commands::FILE_NAME,
        format: Format::Manifest(commands::read),
    },
];

const CPP_HEADER: Reader = Reader {
    dialect: dialect("hpp", "cpp"),
    accepts: includes::is_header,
    format: Format::Prepared { grammar: &CPP, read: read_cpp_header },
};

/// The words that a declaration can begin with, and a statement seldom does.
const STARTERS: [&str; 7] = ["class", "int", "static", "struct", "template", "typedef", "void"];

static C: Grammar = Grammar::new(|| tree_sitter_c::LANGUAGE.into());
static CPP: Grammar = Grammar::new(|| tree_sitter_cpp::LANGUAGE.into());

static PROFILE: Profile = Profile {
    family: "c",
    separator: "::",
    traits: Traits::LINKAGE.union(Traits::IMPLICIT_THIS).union(Traits::OVERLOADS),
    checks: Checks::TYPE_MEMBERS.union(Checks::ARGUMENTS),
    constructor: Some(Name::constant(lower::CONSTRUCTOR)),
    call_member: Some(Name::constant("operator()")),
    top_type: Some(Name::constant("__void")),
    lexicon: Lexicon {
        has_lone_apostrophes: true,
        frames: &["namespace ", "extern \"C\"", "#if", "#el", "#endif", "#pragma once"],
        keywords: "alignas alignof and asm auto bool break case catch char class concept const constexpr \
                   continue decltype default delete do double else enum explicit export extern false float \
                   for friend goto if inline int long mutable namespace new noexcept not nullptr operator \
                   or private protected public register requires restrict return short signed sizeof static \
                   struct switch template this throw true try typedef typeid typename union unsigned using \
                   virtual void volatile while xor",
        ..Lexicon::BASIC
    },
    conventions: Conventions {
        is_hook: |name| {
            name.starts_with('~') || name.starts_with("operator") || matches!(name, "begin" | "end")
        },
        entry_functions: &["DllMain", "LLVMFuzzerTestOneInput", "WinMain", "wmain"],
        has_test_cases: |file| {
            !includes::is_header(file.path)
                && (file.has_usual_cases() || file.is_test && file.mentions(&["main"]))
        },
        // An enumeration's names are used without its own.
        needs_a_use: |facts, id| {
            let mut members = facts.list(facts.detail(id).members);
            !facts.symbol_text(id).starts_with('_')
                && members.all(|it| facts.symbol(it).kind != Kind::Variant)
        },
        ..Conventions::BASIC
    },
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    let mut facts = CPP_HEADER.prelude(include_str!("prelude.hpp.txt"));
    // A type of some library may be a name for any of them.
    facts.symbols.iter_mut().filter(|it| it.kind.holds_methods()).for_each(|it| it.flags |= Flags::ABSTRACT);
    facts
});

const fn dialect(name: &'static str, label: &'static str) -> Dialect {
    Dialect { name, label, language: &CFamily, is_manifest: false }
}

fn read_cpp_header(b: &mut Builder<'_>) -> Result<(), Skip> {
    read(b, &CPP, Mode { is_cpp: true, is_header: true })
}

fn read(b: &mut Builder<'_>, grammar: &'static Grammar, mode: Mode) -> Result<(), Skip> {
    let prepared = Prepared::new(b.source(), mode.is_cpp);
    let tree = Tree::parse(grammar, &prepared.text)?;
    b.syntax_errors(tree.error_positions());
    braces::lower_mended_text(b, &prepared.text, tree.root(), grammar, &STARTERS, |b, root| {
        lower::lower(b, &prepared, mode, root);
    });
    #[cfg(feature = "artifacts")]
    crate::artifacts::annotate(b, tree.root(), PROFILE.family);
    Ok(())
}

struct CFamily;

impl Language for CFamily {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, project: &dyn Project) -> Placement {
        includes::place(path, project)
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        includes::import(specifier, from, project)
    }

    fn global(&self, _name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        includes::includer(from, project)
    }

    fn enabled(&self, condition: &str, _site: Site<'_>, _project: &dyn Modules) -> bool {
        !condition.contains(prepare::UNMET)
    }
}
