//! Everything that a file declares, from its own module down to loop variables.

use bitflags::bitflags;
use serde::{Deserialize, Serialize};

use super::{ExprId, List, Span, SymbolId, TextId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// The file itself (symbol 0), or a namespace or inline module in it.
    Module,
    /// A class, struct, record, union or enum.
    Class,
    /// An interface or trait.
    Interface,
    /// Another name for the type `ty`; a type of its own if [`Flags::NOMINAL`].
    Alias,
    /// Adds its members and `bases` to the type `ty`: a Rust `impl`, the receiver of a Go method.
    /// Its name is the last segment of that type's name, or `*` if `ty` is a type parameter.
    Extension,
    /// An object literal. Its `bases` are values: what is spread into it.
    Object,
    /// A function, method or macro. `ty` is its result; with none, `value` is what it returns.
    Function,
    /// A function with no name, as above. Untyped parameters take their types from `expected`.
    Lambda,
    /// A module's variable or constant: of type `ty` or, with none, of the type of `value`.
    Variable,
    /// A type's or object's variable, as above.
    Field,
    /// A case of an enum. With `parameters` it is called to make one; its members are its payload.
    Variant,
    Parameter,
    Local,
    /// `bases` are its bounds, `ty` its default. An associated type is one that is also a member.
    TypeParameter,
    /// Another name for whatever `value` names: an import, a re-export. References pass through it.
    Import,
    /// Brings in all the members of what `value` names.
    Glob,
    /// A name in a `.env` file.
    EnvVar,
    /// A script of `package.json`, a key of `tsconfig.json`.
    ConfigKey,
    /// A table or view that an SQL file makes or changes.
    Table,
    /// An index of a table.
    Index,
    /// An HTTP route, in code or in an OpenAPI document; see [`route`](crate::route).
    Endpoint,
    /// A schema of an OpenAPI document.
    Schema,
    /// Puts a router under a prefix; see [`route`](crate::route).
    Mount,
}

impl Kind {
    /// Whether other files can see it only through the declaration around it.
    pub fn is_private_detail(self) -> bool {
        matches!(self, Kind::Local | Kind::Parameter | Kind::Lambda)
    }

    /// Whether it is a resource that no language declares, and only strings name.
    pub fn is_artifact(self) -> bool {
        matches!(
            self,
            Kind::EnvVar | Kind::ConfigKey | Kind::Table | Kind::Index | Kind::Endpoint | Kind::Schema
        )
    }

    pub fn is_callable(self) -> bool {
        matches!(self, Kind::Function | Kind::Lambda)
    }

    /// Whether `this` can mean it, and its functions are methods.
    pub fn holds_methods(self) -> bool {
        matches!(self, Kind::Class | Kind::Interface | Kind::Extension | Kind::Object)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u32 {
        /// A resource of the graph, with an ID. What happens inside other symbols counts as their nearest node's.
        const NODE = 1;
        /// Public by the language's own rule.
        const EXPORTED = 1 << 1;
        /// Test code in a file that is not all tests. Inherited by what is declared inside.
        const TEST = 1 << 2;
        /// Declared in a block, so not a member of its parent. Set by the builder.
        const IN_BLOCK = 1 << 3;
        /// A module's member that other files cannot name: a Go or Java import, a JS name not exported.
        const FILE_PRIVATE = 1 << 4;
        /// A module's member that only other files can name: `b` in `export { a as b }`.
        const EXPORT_ONLY = 1 << 5;
        /// Left out by a glob import of its module.
        const NOT_GLOBBED = 1 << 6;
        /// Belongs to the type, not to an instance. With a receiver parameter, that is bound to the type.
        const STATIC = 1 << 7;
        /// A member that implementers must provide; a type that need not provide such members.
        const ABSTRACT = 1 << 8;
        /// Makes its parent or, at module level, its result type.
        const CONSTRUCTOR = 1 << 9;
        /// A function that runs when its name is read.
        const GETTER = 1 << 10;
        /// Calling it gives `Profile::future` of what it returns.
        const ASYNC = 1 << 11;
        /// Never assigned again, so calling it calls its `value`. A class that is its own sole instance.
        const CONSTANT = 1 << 12;
        /// The parameter that a method call fills: `self`, `cls`, a Go receiver. An extension function, whose
        /// first parameter is such. A class whose extension functions are in scope wherever it is.
        const RECEIVER = 1 << 13;
        /// A parameter that a call may leave out.
        const OPTIONAL = 1 << 14;
        /// A parameter that takes the remaining positional arguments. Its `ty` is the collection's.
        const REST = 1 << 15;
        /// A parameter that takes the remaining keyword arguments. A function that takes them all as one more
        /// positional argument.
        const REST_KEYWORDS = 1 << 16;
        const KEYWORD_ONLY = 1 << 17;
        /// An [`Kind::Alias`] that is a distinct type, with methods of its own.
        const NOMINAL = 1 << 18;
        /// An interface that any type with its methods satisfies.
        const STRUCTURAL = 1 << 19;
        /// A module or type that may have members we cannot see (macros, `__getattr__`), so none is "missing".
        const OPEN = 1 << 20;
        /// Never the ground for a warning: a function that a decorator may reshape, an import under `try`.
        /// Inherited by what is declared inside a module or lambda that has it.
        const UNCHECKED = 1 << 21;
        /// An inline module whose code cannot name what is around it; a prelude type with no members but those shown.
        const SEALED = 1 << 22;
        /// Has a [`Kind::Glob`] among its members. Set by the builder.
        const HAS_GLOBS = 1 << 23;
        /// A function whose parent holds methods. Set by the builder.
        const METHOD = 1 << 24;
        /// Not inherited, and not callable from outside its file.
        const PRIVATE = 1 << 25;
        /// Has a decorator, attribute or annotation that may register it somewhere.
        const DECORATED = 1 << 26;
        /// A function that implements overload signatures declared beside it. Calls are matched against those.
        const IMPLEMENTATION = 1 << 27;
        /// A method that takes `&mut self`.
        const BY_REFERENCE = 1 << 28;
        /// A field that only an assignment declares. A base's property or typed field of that name comes first.
        /// A part of an open class that only stands around other classes.
        const IMPLIED = 1 << 29;
        /// Announces what is defined elsewhere. Mentions are typed by it, and linked to the definition.
        const PROTOTYPE = 1 << 31;
        /// One of several declarations of a type, which share an ID. An inline module that is a piece of the
        /// package of its name.
        const PARTIAL = 1 << 30;
    }
}

bitflags! {
    /// Which kinds of mention can mean a symbol. A mention finds the symbols that share a space with it,
    /// so a language whose types, fields and methods may share a name keeps them apart here.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Spaces: u8 {
        const VALUE = 1;
        const TYPE = 1 << 1;
        const METHOD = 1 << 2;
        const FIELD = 1 << 3;
        const MACRO = 1 << 4;
        /// Extension functions, which an import can name and a plain call cannot.
        const EXTENSION = 1 << 5;
        /// What a method hands to the block that it is called with.
        const YIELD = 1 << 6;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: TextId,
    pub kind: Kind,
    pub spaces: Spaces,
    pub flags: Flags,
    pub parent: SymbolId,
    /// The first byte of its name, or [`NOWHERE`](super::NOWHERE).
    pub at: u32,
    /// Unique in the file, and the same after an edit elsewhere in it. Other files' links hold this.
    pub key: u32,
    /// A type expression.
    pub ty: ExprId,
    pub value: ExprId,
    /// Index into [`Facts::details`](super::Facts::details); 0, an empty one, for locals and parameters.
    pub detail: u32,
}

impl Symbol {
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }
}

/// What locals and parameters, which are most symbols, do not need.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// The declaration's text; for an import, its statement.
    pub span: Span,
    /// Where its signature ends and its body starts; 0 if it has no body.
    pub body: u32,
    pub start_line: u32,
    pub end_line: u32,
    /// A node's ID, after its file's prefix and a separator.
    pub local_id: TextId,
    /// One line, from its doc comment.
    pub description: TextId,
    /// The build condition that it is under, for [`Language::enabled`](crate::Language::enabled).
    pub condition: TextId,
    pub parameters: List<SymbolId>,
    pub type_parameters: List<SymbolId>,
    /// Type expressions: supertypes, embedded types, bounds. For a function, the decorator that replaces it.
    pub bases: List<ExprId>,
    /// In source order. Set by the builder.
    pub members: List<SymbolId>,
    /// For a lambda or object literal: a value of the type that its context asks for.
    pub expected: ExprId,
    /// The node that it is one more piece of: a setter's getter, an overload's set. 0 if none.
    pub part_of: SymbolId,
}
