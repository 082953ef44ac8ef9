//! Ruby. Classes are open and constants global, so a name needs no import, however its file is loaded.

mod assignments;
mod calls;
mod classes;
mod control;
mod lowering;
mod macros;
mod methods;
mod modules;
mod specs;
mod yard;

use std::sync::LazyLock;

use aracne_model::{
    Checks, Conventions, Dialect, Facts, Flags, Imported, Language, Lexicon, Modules, Name, Placement,
    Profile, Project, Site, Span, Traits,
};

use crate::common::{Builder, Format, Grammar, Node, Reader, Tree, paths};

pub static READERS: &[Reader] = &[reader(lower_closed)];

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into());

const HOOKS: &str = "append_features call coerce const_missing deconstruct deconstruct_keys each eql? extended hash \
                     included inherited inspect marshal_dump marshal_load method_added method_missing prepended \
                     respond_to_missing? setup teardown";

static PROFILE: Profile = Profile {
    family: "ruby",
    separator: "::",
    traits: Traits::OPEN_CLASSES.union(Traits::CLASSES).union(Traits::FLOW_TYPES).union(Traits::UNTYPED),
    checks: Checks::MODULE_MEMBERS.union(Checks::ARGUMENTS),
    constructor: Some(Name::constant(methods::CONSTRUCTOR)),
    top_type: Some(Name::constant("Object")),
    tuple: Some(Name::constant("Tuple__")),
    interface_word: "module",
    lexicon: Lexicon {
        line_comments: &["#"],
        block_comment: Some(("=begin", "=end")),
        branches: &[
            "if", "elsif", "unless", "for", "while", "until", "when", "rescue", "and", "or", "&&", "||",
        ],
        frames: &["end"],
        keywords: "BEGIN END alias and begin break case class def defined? do else elsif end ensure false \
                   for if in module next nil not or redo rescue retry return self super then true undef \
                   unless until when while yield",
        name_marks: "?!@",
        ..Lexicon::BASIC
    },
    conventions: Conventions {
        is_hook: |name| {
            HOOKS.split(' ').any(|it| it == name)
                || name.starts_with("to_")
                || name.starts_with("initialize_")
                || !name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        },
        entry_points: &[],
        has_test_cases: |file| {
            file.has_usual_cases()
                || file.is_test && file.stem.starts_with("test_") && file.stem != "test_helper"
        },
        test_configuration: &["spec_helper.rb", "rails_helper.rb", "test_helper.rb"],
        needs_a_use: |facts, id| facts.symbol(id).is(Flags::METHOD),
        ..Conventions::DYNAMIC
    },
    ..Profile::BASIC
};

static PRELUDE: LazyLock<Facts> = LazyLock::new(|| {
    reader(|b, root| lowering::lower(b, root, true)).prelude(include_str!("prelude.rb.txt"))
});

/// A block that lacks its `end` makes the parser lose the classes around it, so the file is closed for it.
fn lower_closed(b: &mut Builder<'_>, root: Node<'_>) {
    let (source, attempts) = (b.source(), if b.facts().error_lines.is_empty() { 0 } else { 2 });
    let whole = Span { start: 0, end: source.len() as u32 };
    let mut closed =
        (1..=attempts).flat_map(|ends| Tree::fragment(&GRAMMAR, source, "", whole, &"\nend".repeat(ends)));
    let tree = closed.find(|tree| tree.error_positions().is_empty());
    lowering::lower(b, tree.as_ref().map_or(root, Tree::root), false);
}

const fn reader(lower: fn(&mut Builder<'_>, Node<'_>)) -> Reader {
    Reader {
        dialect: Dialect { name: "ruby", label: "ruby", language: &Ruby, is_manifest: false },
        accepts: |path| {
            matches!(paths::extension(path), "rb" | "rake" | "ru") || paths::file_name(path) == "Rakefile"
        },
        format: Format::Source { grammar: &GRAMMAR, lower },
    }
}

struct Ruby;

impl Language for Ruby {
    fn profile(&self) -> &'static Profile {
        &PROFILE
    }

    fn prelude(&self) -> &'static Facts {
        &PRELUDE
    }

    fn place(&self, path: &str, _project: &dyn Project) -> Placement {
        Placement { module: path.to_owned(), is_test: modules::is_test(path), ..Placement::default() }
    }

    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported {
        modules::import(specifier, from.path, project)
    }
}
