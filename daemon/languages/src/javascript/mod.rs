//! JavaScript and TypeScript, with JSX, Vue and Svelte: one family, whose files import each other freely.

mod components;
mod conventions;
mod lower;
mod markup;
mod modules;
mod recovery;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Dialect, Facts, Flags, Imported, Language, Modules, Name, Placement, Profile, Project, Site,
    SymbolId, Traits,
};
use lower::Flavour;
use markup::Framework;
use modules::manifests;

use crate::common::{Format, Grammar, Reader, paths};

static JAVASCRIPT_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_javascript::LANGUAGE.into());
static TYPESCRIPT_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
static TSX_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

const FAMILY: Profile = Profile {
    family: "javascript",
    traits: Traits::CLASSES.union(Traits::FLOW_TYPES).union(Traits::EXTENSIONS),
    checks: Checks::MODULE_MEMBERS,
    constructor: Some(Name::constant("constructor")),
    call_member: Some(Name::constant("__call")),
    index_member: Some(Name::constant("__index")),
    top_type: Some(Name::constant("__top")),
    future: Some(Name::constant("Promise")),
    tuple: Some(Name::constant("Array")),
    lexicon: conventions::LEXICON,
    conventions: conventions::CONVENTIONS,
    ..Profile::BASIC
};

static JAVASCRIPT: Script = Script(&Profile { traits: FAMILY.traits.union(Traits::UNTYPED), ..FAMILY });
// Hosts and test runners add globals that no file declares, so free names are never judged.
static TYPESCRIPT: Script =
    Script(&Profile { checks: Checks::all().difference(Checks::FREE_NAMES), ..FAMILY });

const DECLARATIONS: Reader = Reader {
    dialect: Dialect { name: "d.ts", label: "typescript", language: &TYPESCRIPT, is_manifest: false },
    accepts: |path| [".d.ts", ".d.mts", ".d.cts"].iter().any(|suffix| path.ends_with(suffix)),
    format: Format::Source {
        grammar: &TYPESCRIPT_GRAMMAR,
        lower: |b, root| recovery::lower(b, root, &TYPESCRIPT_GRAMMAR, Flavour::Declarations),
    },
};

pub static READERS: &[Reader] = &[
    Reader {
        dialect: Dialect {
            name: "javascript",
            label: "javascript",
            language: &JAVASCRIPT,
            is_manifest: false,
        },
        accepts: |path| {
            matches!(paths::extension(path), "js" | "jsx" | "mjs" | "cjs")
                && !paths::without_extension(path).ends_with(".min")
        },
        format: Format::Source {
            grammar: &JAVASCRIPT_GRAMMAR,
            lower: |b, root| recovery::lower(b, root, &JAVASCRIPT_GRAMMAR, Flavour::JavaScript),
        },
    },
    DECLARATIONS,
    Reader {
        dialect: Dialect {
            name: "typescript",
            label: "typescript",
            language: &TYPESCRIPT,
            is_manifest: false,
        },
        accepts: |path| matches!(paths::extension(path), "ts" | "mts" | "cts"),
        format: Format::Source {
            grammar: &TYPESCRIPT_GRAMMAR,
            lower: |b, root| recovery::lower(b, root, &TYPESCRIPT_GRAMMAR, Flavour::TypeScript),
        },
    },
    Reader {
        dialect: Dialect { name: "tsx", label: "typescript", language: &TYPESCRIPT, is_manifest: false },
        accepts: |path| paths::extension(path) == "tsx",
        format: Format::Source {
            grammar: &TSX_GRAMMAR,
            lower: |b, root| recovery::lower(b, root, &TSX_GRAMMAR, Flavour::TypeScript),
        },
    },
    Reader {
        dialect: Dialect { name: "vue", label: "vue", language: &TYPESCRIPT, is_manifest: false },
        accepts: |path| paths::extension(path) == "vue",
        format: Format::Prepared {
            grammar: &TYPESCRIPT_GRAMMAR,
            read: |b| components::read(b, Framework::Vue),
        },
    },
    Reader {
        dialect: Dialect { name: "svelte", label: "svelte", language: &TYPESCRIPT, is_manifest: false },
        accepts: |path| paths::extension(path) == "svelte",
        format: Format::Prepared {
            grammar: &TYPESCRIPT_GRAMMAR,
            read: |b| components::read(b, Framework::Svelte),
        },
    },
    Reader {
        dialect: Dialect {
            name: "package.json",
            label: "javascript",
            language: &JAVASCRIPT,
            is_manifest: true,
        },
        accepts: |path| paths::file_name(path) == "package.json",
        format: Format::Manifest(manifests::read_package),
    },
    Reader {
        dialect: Dialect {
            name: "tsconfig.json",
            label: "typescript",
            language: &TYPESCRIPT,
            is_manifest: true,
        },
        accepts: manifests::is_tsconfig,
        format: Format::Manifest(manifests::read_tsconfig),
    },
];

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    let mut facts = DECLARATIONS.prelude(include_str!("prelude.ts.txt"));
    // It is a sketch of the real library, so nothing is missing from it or wrong against it.
    for symbol in &mut facts.symbols {
        symbol.flags = symbol.flags.difference(Flags::ABSTRACT) | Flags::OPEN | Flags::UNCHECKED;
    }
    facts
});

/// The two languages share all their rules, and differ in what can be checked.
struct Script(&'static Profile);

impl Language for Script {
    fn profile(&self) -> &'static Profile {
        self.0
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

    fn setting_behind(&self, specifier: &str, from: &str, project: &dyn Project) -> Option<(String, String)> {
        modules::setting_behind(specifier, from, project)
    }

    fn global(&self, name: &str, from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        // A project's `interface Array` adds to the standard one, and does not replace it.
        let is_standard = PRELUDE.members_named(SymbolId::FILE, Name::of(name)).next().is_some();
        if is_standard { None } else { modules::global(name, from, project) }
    }
}
