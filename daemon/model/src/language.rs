//! What the one resolver needs to be told about a language.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use crate::{Conventions, Facts, Lexicon, Name};

/// One way of reading a file: `python`, `tsx`, `go.mod`.
pub struct Dialect {
    /// Unique, and stored with facts.
    pub name: &'static str,
    /// The language as users see it: `typescript` for `tsx`.
    pub label: &'static str,
    pub language: &'static dyn Language,
    /// A manifest is not code. It has notes, and is a resource only if it declares artifacts too. The
    /// stand-in for a source file that was skipped is one, and is [`Flags::OPEN`](crate::Flags::OPEN).
    pub is_manifest: bool,
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Dialect) -> bool {
        self.name == other.name
    }
}

impl Eq for Dialect {}

impl std::fmt::Debug for Dialect {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

/// A language's module rules. Each is a pure function of its arguments: every question put to
/// the [`Project`] is recorded, and the rule runs again when an answer changes.
pub trait Language: Sync {
    fn profile(&self) -> &'static Profile;

    /// Declarations of the standard types that pass types on (`Option`, `List`, `Promise`).
    fn prelude(&self) -> &'static Facts;

    fn place(&self, path: &str, project: &dyn Project) -> Placement;

    /// A manifest's `unit` is the folder whose code may mean the artifacts that it declares.
    fn place_manifest(&self, path: &str, _project: &dyn Project) -> Placement {
        Placement::of_manifest(path)
    }

    /// The manifest and the [`Kind::ConfigKey`](crate::Kind::ConfigKey) that say where an import leads.
    fn setting_behind(
        &self,
        _specifier: &str,
        _from: &str,
        _project: &dyn Project,
    ) -> Option<(String, String)> {
        None
    }

    /// What an [`Expr::Import`](crate::Expr::Import) in `from` means.
    fn import(&self, specifier: &str, from: Site<'_>, project: &dyn Modules) -> Imported;

    /// The module that `module.name` means when `module` has no such member.
    fn submodule(&self, _module: &str, _name: &str, _project: &dyn Modules) -> Option<Imported> {
        None
    }

    /// What a name means that no scope and no import declares. Asked before the prelude.
    fn global(&self, _name: &str, _from: Site<'_>, _project: &dyn Modules) -> Option<Imported> {
        None
    }

    /// What a file globs without saying so. Asked after its own globs.
    fn implied_imports(&self, _from: Site<'_>, _project: &dyn Modules) -> Vec<Imported> {
        Vec::new()
    }

    /// What another language of the family would name a member that is called, or read, by this name.
    fn accessor(&self, _name: &str, _is_call: bool) -> Option<String> {
        None
    }

    /// Whether a default build has code under this condition. Decides between declarations of one name.
    fn enabled(&self, _condition: &str, _site: Site<'_>, _project: &dyn Modules) -> bool {
        true
    }
}

/// The indexed files. Paths are root-relative with forward slashes; the root folder is `""`.
pub trait Project {
    fn exists(&self, path: &str) -> bool;

    /// Whether a source file of the asking language is somewhere under this folder.
    fn has_folder(&self, folder: &str) -> bool;

    /// The values of a file's notes under `key`, in order. Empty if there is no such file.
    fn notes(&self, path: &str, key: &str) -> Vec<&str>;

    /// The files of the asking language, manifests included, that have a note under `key`. Sorted.
    fn noting(&self, key: &str) -> Vec<&str>;

    fn note(&self, path: &str, key: &str) -> Option<&str> {
        self.notes(path, key).first().copied()
    }
}

/// The project once every file is placed.
pub trait Modules: Project {
    fn placement(&self, path: &str) -> Option<&Placement>;

    /// Whether a file of the asking language has this as its [`Placement::module`].
    fn has_module(&self, module: &str) -> bool;

    /// The source files whose paths end in this file name. Sorted.
    fn files_named(&self, name: &str) -> Vec<&str>;
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub path: &'a str,
    pub placement: &'a Placement,
}

/// Where a file stands in its project.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// What its nodes' IDs start with.
    pub prefix: String,
    /// Identifies the module that its top-level symbols are members of: its path, or its package.
    pub module: String,
    /// The ID of the `package` resource that holds it, in a language that has those.
    pub package: Option<String>,
    /// Whatever else the language wants to remember: the crate root, the source root.
    pub unit: String,
    pub is_test: bool,
    /// The build configurations that leave it out, one a bit; bit 0 is the default one. Where a module
    /// declares a name several times, a file sees the one from its own first configuration.
    pub excluded_from: u64,
}

impl Placement {
    /// For its own folder, and a test's if a folder's name says so.
    pub fn of_manifest(path: &str) -> Placement {
        const TEST_FOLDERS: [&str; 6] =
            ["test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"];
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let is_test = folder.split('/').any(|name| TEST_FOLDERS.contains(&name));
        Placement { unit: folder.to_owned(), is_test, ..Placement::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Imported {
    /// A [`Placement::module`], or a package that holds only other modules.
    Module(String),
    /// One file, in a language whose modules are packages.
    File(String),
    /// A module, and then the names of inline modules, each inside the last.
    Inline(String, Vec<String>),
    /// From [`Language::global`]: the member of that name in this module.
    MemberOf(String),
    /// Outside the project, with this resource ID.
    Dependency(String),
    /// As `Dependency`, but its members are looked up by name in the prelude: first in the prelude's
    /// inline module of the same name, then at its top level.
    Standard(String),
    /// Would be in the project, under this ID, and certainly is not. Raises a warning.
    Missing(String),
    /// Nothing that we index, such as a style sheet or generated code.
    Unknown,
}

/// How a language differs from [`Profile::BASIC`]. Names of types are the prelude's.
pub struct Profile {
    /// Dialects of one family resolve into each other.
    pub family: &'static str,
    /// Between the segments of an ID.
    pub separator: &'static str,
    pub traits: Traits,
    pub checks: Checks,
    /// The member that calling a class runs.
    pub constructor: Option<Name>,
    /// The member that calling an instance runs.
    pub call_member: Option<Name>,
    /// The field of an interface that gives the type of every member that it does not list.
    pub index_member: Option<Name>,
    /// The associated type whose members a type also has.
    pub dereference: Option<Name>,
    /// The type whose members every value has, and that every argument fits.
    pub top_type: Option<Name>,
    /// The type of one parameter that an async function's result is wrapped in.
    pub future: Option<Name>,
    /// The type of one parameter whose members a tuple has.
    pub tuple: Option<Name>,
    /// Pairs of types that an argument converts between, in either direction, when no overload fits without.
    pub conversions: &'static [(Name, Name)],
    /// Generic types that libraries commonly alias under the same name, such as `Result`.
    pub outside_aliases: &'static [Name],
    /// What a read prints before and after the imports that it shows.
    pub import_brackets: Option<(&'static str, &'static str)>,
    /// What a read calls an interface.
    pub interface_word: &'static str,
    pub lexicon: Lexicon,
    pub conventions: Conventions,
}

impl Profile {
    pub const BASIC: Profile = Profile {
        family: "",
        separator: ".",
        traits: Traits::empty(),
        checks: Checks::empty(),
        constructor: None,
        call_member: None,
        index_member: None,
        dereference: None,
        top_type: None,
        future: None,
        tuple: None,
        conversions: &[],
        outside_aliases: &[],
        import_brackets: None,
        interface_word: "interface",
        lexicon: Lexicon::BASIC,
        conventions: Conventions::BASIC,
    };

    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
        /// A module is many files, which see each other's top-level names.
        const PACKAGES = 1;
        /// Edges say `uses_class` and `has_class`, not `uses_struct` and `has_struct`.
        const CLASSES = 1 << 1;
        /// Code in a class names its members, inherited ones too, with no `this`.
        const IMPLICIT_THIS = 1 << 2;
        /// A class's body, but not its methods, names the members directly.
        const CLASS_BODY_SCOPE = 1 << 3;
        /// Functions of one name are distinct, inherited ones too, and argument types choose.
        const OVERLOADS = 1 << 4;
        /// A lambda can stand for an interface with one abstract method.
        const FUNCTIONAL_INTERFACES = 1 << 5;
        /// Bases are embedded: the shallowest member wins, and a struct's bases are no `implements`.
        const EMBEDDING = 1 << 6;
        /// An extension is always in its type's module.
        const LOCAL_EXTENSIONS = 1 << 7;
        /// A member of an extension takes its ID from the extended type, wherever that is.
        const IDS_FOLLOW_TYPE = 1 << 8;
        /// Of several declarations of a name in a scope, the last one holds.
        const LAST_DECLARATION_WINS = 1 << 9;
        /// Every base is `inherits`, also a class's interface.
        const ONLY_INHERITS = 1 << 10;
        /// A tuple-valued call may fill all the parameters of the call around it.
        const TUPLES_SPREAD = 1 << 11;
        /// A value may have been narrowed to a subtype in ways that we do not follow.
        const FLOW_TYPES = 1 << 12;
        /// Any file may add members to a type, though their IDs stay that file's.
        const EXTENSIONS = 1 << 13;
        /// A file sees the files that it includes, any of which may add to a namespace, and a linker finds
        /// the definition of a [`Flags::PROTOTYPE`](crate::Flags::PROTOTYPE). Only what is private to a file
        /// has that file's prefix in its ID. A member hides the overloads of its bases.
        const LINKAGE = 1 << 14;
        /// Any file may open a class again, and a class is an object whose methods are not its instances'.
        /// Every [`Flags::PARTIAL`](crate::Flags::PARTIAL) has its whole ID as its local one; see also
        /// [`mixins`](crate::mixins).
        const OPEN_CLASSES = 1 << 20;
        /// The names of functions, methods and classes mean the same in any case.
        const CASE_BLIND = 1 << 21;
        /// A call may give more arguments than its callee declares.
        const SPARE_ARGUMENTS = 1 << 22;
        /// A function in scope may take its first argument from before the dot. A called name means the first
        /// of its functions, its class and that class's companion that the arguments suit.
        const EXTENSION_FUNCTIONS = 1 << 24;
        /// Code names with no dot the members and extensions of its function's or lambda's receiver, and of
        /// its class's companions.
        const IMPLICIT_RECEIVERS = 1 << 25;
        /// A method that needs no arguments runs when its name is read.
        const BARE_CALLS = 1 << 26;
        /// A value may be converted, unseen, to one that has the member that it lacks.
        const IMPLICIT_CONVERSIONS = 1 << 27;
        /// An inherited method with a body overrides one without, even a nearer one.
        const BODIES_WIN = 1 << 28;
        /// No compiler holds a variable to a type, so a call on one that may hold several values is only possible.
        const UNTYPED = 1 << 29;
    }
}

bitflags! {
    /// The warnings that a language's facts are complete enough to raise.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Checks: u8 {
        /// A module of the project lacks the member that is imported or named.
        const MODULE_MEMBERS = 1;
        /// A type whose bases are all known lacks the member that is named.
        const TYPE_MEMBERS = 1 << 1;
        /// An identifier is declared nowhere, not even in the prelude.
        const FREE_NAMES = 1 << 2;
        /// A call's arguments do not fit the parameters.
        const ARGUMENTS = 1 << 3;
        /// A type lacks an abstract member of its bases.
        const OBLIGATIONS = 1 << 4;
    }
}
