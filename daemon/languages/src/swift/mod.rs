//! Swift. A module is all the files of a target, any of which may extend any type, and labels tell
//! functions of one name apart.

mod calls;
mod declarations;
mod expressions;
mod functions;
mod lowering;
mod modules;
mod patterns;
mod types;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Conventions, Dialect, Facts, Flags, Imported, Language, Lexicon, Modules, Name, Placement,
    Profile, Project, Quote, Site, Traits,
};

use crate::common::{Format, Grammar, Reader, braces, paths};

pub static READERS: &[Reader] = &[
    Reader {
        dialect: Dialect { name: modules::MANIFEST, label: "swift", language: &Swift, is_manifest: true },
        accepts: |path| path.ends_with(".swift") && modules::is_manifest(paths::file_name(path)),
        format: Format::Manifest(modules::read_manifest),
    },
    SOURCE,
];

const SOURCE: Reader = Reader {
    dialect: Dialect { name: "swift", label: "swift", language: &Swift, is_manifest: false },
    accepts: |path| paths::extension(path) == "swift",
    format: Format::Source {
        grammar: &GRAMMAR,
        lower: |b, root| braces::lower_mended(b, root, &GRAMMAR, &STARTERS, lowering::lower),
    },
};

/// The words that a declaration can begin with.
const STARTERS: [&str; 10] =
    ["@", "class", "enum", "extension", "func", "init", "private", "public", "static", "struct"];

const HOOKS: &str =
    "body callAsFunction deinit description encode hash makeIterator next subscript wrappedValue";

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_swift::LANGUAGE.into());

static PROFILE: Profile = Profile {
    family: "swift",
    traits: Traits::PACKAGES
        .union(Traits::IMPLICIT_THIS)
        .union(Traits::OVERLOADS)
        .union(Traits::EXTENSIONS)
        .union(Traits::FLOW_TYPES),
    checks: Checks::TYPE_MEMBERS.union(Checks::ARGUMENTS).union(Checks::OBLIGATIONS),
    constructor: Some(Name::constant("init")),
    call_member: Some(Name::constant("callAsFunction")),
    top_type: Some(Name::constant("Any")),
    interface_word: "protocol",
    lexicon: Lexicon {
        quotes: &[Quote::lines("\"\"\""), Quote::line("\"")],
        branches: &["if", "guard", "for", "while", "case", "catch", "&&", "||", "??"],
        frames: &["extension ", "#if", "#else", "#endif"],
        keywords: "Any Self as associatedtype break case catch class continue default defer deinit do else \
                   enum extension fallthrough false fileprivate for func guard if import in init inout \
                   internal is let nil operator private protocol public repeat rethrows return self static \
                   struct subscript super switch throw throws true try typealias var where while _",
        ..Lexicon::BASIC
    },
    conventions: Conventions {
        is_hook: |name| HOOKS.split(' ').any(|it| it == name) || !name.contains(char::is_alphabetic),
        ..Conventions::BASIC
    },
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    let mut facts = SOURCE.prelude(include_str!("prelude.swift.txt"));
    for symbol in &mut facts.symbols {
        // The prelude is in no package, and a type of some library may be a name for any of its own.
        symbol.flags.remove(Flags::EXPORT_ONLY);
        symbol.flags.set(Flags::ABSTRACT, symbol.kind.holds_methods());
    }
    facts
});

struct Swift;

impl Language for Swift {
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
        modules::own(specifier, project).unwrap_or_else(|| Imported::Dependency(specifier.into()))
    }

    fn global(&self, name: &str, _from: Site<'_>, project: &dyn Modules) -> Option<Imported> {
        modules::own(name, project)
    }
}
