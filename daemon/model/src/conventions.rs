//! What a language's runtime and test runners do without any code naming it.

use crate::{Facts, Flags, Name, SymbolId};

pub struct Conventions {
    /// Any code may reach any member by a name that it computes, or through a value of no declared type.
    pub is_dynamic: bool,
    /// Whether the language itself calls a method of this name: for an operator, a loop, printing.
    pub is_hook: fn(&str) -> bool,
    /// Functions and methods that run when their file is loaded, or their program started.
    pub entry_points: &'static [&'static str],
    /// As `entry_points`, but never methods.
    pub entry_functions: &'static [&'static str],
    /// Importing a package runs the top level of all its files, whichever names are used.
    pub loads_whole_packages: bool,
    /// An import of a type alone says that a module is part of another, as `mod child;` does.
    pub imports_declare_modules: bool,
    /// A type is found by the name of its file.
    pub names_files_after_types: bool,
    /// Whether a test runner finds tests in a file, which is not so of fixtures and helpers.
    pub has_test_cases: fn(&TestFile<'_>) -> bool,
    /// Files that the tests in and below their folder depend on without importing them.
    pub test_configuration: &'static [&'static str],
    /// Whether a declaration that is not exported is dead once nothing names it.
    pub needs_a_use: fn(&Facts, SymbolId) -> bool,
    /// Whether a constant of this name and text holds a place in a series, so that later ones depend on it.
    pub is_counted: fn(&str, &[u8]) -> bool,
}

impl Conventions {
    pub const BASIC: Conventions = Conventions {
        is_dynamic: false,
        is_hook: |_| false,
        entry_points: &["main", "<clinit>"],
        entry_functions: &[],
        loads_whole_packages: false,
        imports_declare_modules: false,
        names_files_after_types: false,
        has_test_cases: |file| file.has_usual_cases(),
        test_configuration: &[],
        // An underscore says that it is unused on purpose.
        needs_a_use: |facts, id| !facts.symbol_text(id).starts_with('_'),
        is_counted: |_, _| false,
    };

    pub const DYNAMIC: Conventions = Conventions {
        is_dynamic: true,
        needs_a_use: |facts, id| {
            facts.symbol_text(id).starts_with(['_', '#']) || facts.symbol(id).is(Flags::PRIVATE)
        },
        ..Conventions::BASIC
    };
}

/// A file that may hold test cases.
pub struct TestFile<'a> {
    pub path: &'a str,
    /// Its name, without folder and extension.
    pub stem: &'a str,
    /// [`Placement::is_test`](crate::Placement::is_test).
    pub is_test: bool,
    pub facts: &'a Facts,
}

impl TestFile<'_> {
    /// Whether it is test code, and it or a function in it is named or marked as a test.
    pub fn has_usual_cases(&self) -> bool {
        let stem = self.stem.to_lowercase();
        self.is_test
            && (["test", "tests", "spec"].iter().any(|end| stem.ends_with(end))
                || self.has_marked_cases()
                || self.functions().any(|id| self.facts.symbol_text(id).starts_with("test")))
    }

    /// Whether a function of test code has an attribute or annotation.
    pub fn has_marked_cases(&self) -> bool {
        let mut functions = self.functions().map(|id| self.facts.symbol(id));
        functions.any(|it| (self.is_test || it.is(Flags::TEST)) && it.is(Flags::DECORATED))
    }

    /// Whether its code has one of these identifiers.
    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.facts.texts.names().contains(&Name::of(word)))
    }

    fn functions(&self) -> impl Iterator<Item = SymbolId> {
        self.facts.nodes().filter(|&id| self.facts.symbol(id).kind.is_callable())
    }
}

/// Whether a path ends as the source of some programming language does, one that we index or not.
pub fn looks_like_source(path: &str) -> bool {
    const EXTENSIONS: &str = "c cc cjs cpp cs cts cxx dart ex exs fs go groovy h hh hpp hxx java js jsx kt kts lua m \
                              mjs mts php py pyi rake rb rs scala svelte swift ts tsx vue zig";
    path.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.split(' ').any(|it| it == end))
}
