//! The one small expression language that every language's values and types are lowered to.
//!
//! A *type expression* is one whose value is a type: a class's name, `Apply`, `Signature`, or a
//! `Tuple`, `Either` or `Both` of those. Operators are lowered to members of the language's prelude
//! types: `for x in xs` may be `xs.__iter__().__next__()`, with no position.
//!
//! Every `Name`, `Bound`, `Member` and `Import` with a position is a reference, whether or not another
//! expression uses it. Operands come before the expression that holds them.

use serde::{Deserialize, Serialize};

use super::{ExprId, Kind, List, NOWHERE, Spaces, SymbolId, TextId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expr {
    /// Expression 0: nothing was written. As a `ty`, it lets `value` decide.
    Absent,
    /// Expression 1: something was written that tells us nothing, such as `any`.
    Unknown,
    /// Expression 2: `None`, `null`, `nil`, `undefined`, `void`. Dropped from an `Either`.
    Null,
    /// An identifier that no block around it declares, looked up outward from `scope`.
    Name {
        name: TextId,
        spaces: Spaces,
        scope: SymbolId,
        at: u32,
    },
    /// A symbol of this file: a local, a lambda, an object literal, an anonymous type.
    Bound {
        symbol: SymbolId,
        at: u32,
    },
    /// `object.name`, `object::name`: of a value, a type or a module.
    Member {
        object: ExprId,
        name: TextId,
        spaces: Spaces,
        at: u32,
    },
    /// The module that [`Language::import`](crate::Language::import) finds for this text.
    Import {
        specifier: TextId,
        at: u32,
    },
    /// A member of the language's prelude, whatever the file declares.
    Builtin {
        name: TextId,
    },
    /// Calling a type makes an instance of it.
    Call {
        callee: ExprId,
        arguments: List<ExprId>,
    },
    /// `new class(…)`: as `Call`, but a function is taken for a class.
    New {
        class: ExprId,
        arguments: List<ExprId>,
    },
    /// A named argument of a call, or a named type argument (`Item = T`). With an empty name, it is for the
    /// last parameter: a trailing lambda.
    Keyword {
        name: TextId,
        value: ExprId,
        at: u32,
    },
    /// An argument that stands for any number of them.
    Spread {
        value: ExprId,
    },
    /// A generic type or function with its type arguments.
    Apply {
        generic: ExprId,
        arguments: List<ExprId>,
    },
    /// A function type, from type expressions. With a receiver, it is `Both` this and a `Tuple` of that alone.
    Signature {
        parameters: List<ExprId>,
        result: ExprId,
    },
    /// A value of the type `ty`: a cast, a literal.
    Instance {
        ty: ExprId,
    },
    /// The type of `value`. `type[X]` is `TypeOf(X)`, and `Self` is `TypeOf(This)`.
    TypeOf {
        value: ExprId,
    },
    /// An instance of `class`, which is a symbol that holds methods, or a function used as a class.
    This {
        class: SymbolId,
    },
    /// As `This`, with look-ups that start at the bases.
    Super {
        class: SymbolId,
    },
    Tuple {
        items: List<ExprId>,
    },
    /// One item of a tuple; unknown for anything else.
    Element {
        tuple: ExprId,
        index: u32,
    },
    /// Any one of them: a conditional, a union type.
    Either {
        items: List<ExprId>,
    },
    /// All of them at once: an intersection type, `dyn A + B`.
    Both {
        items: List<ExprId>,
    },
    /// `first` if anything is known of it, else `second`.
    Prefer {
        first: ExprId,
        second: ExprId,
    },
    /// `value`, less the alternatives that are instances of the type `ty`.
    Without {
        value: ExprId,
        ty: ExprId,
    },
    /// The member `name` of `value` if it has one, else `value` itself: `await`.
    Through {
        value: ExprId,
        name: TextId,
    },
    /// `value` seen as the variant or type that `pattern` names, whose members are then the payload.
    Case {
        value: ExprId,
        pattern: ExprId,
    },
    /// A value of the type that `call` wants as its argument number `index`.
    Argument {
        call: ExprId,
        index: u32,
    },
    /// A value of the type that `function` is declared, or expected, to return.
    Result {
        function: SymbolId,
    },
    /// The name of something that is not code, as a rule inside a string. It has no value.
    Artifact {
        name: TextId,
        kind: Kind,
        /// Its context proves that it is such a name.
        is_sure: bool,
        at: u32,
    },
}

impl Expr {
    /// The first byte of the identifier, if this is a reference that stands in the source.
    pub fn position(&self) -> Option<u32> {
        match *self {
            Expr::Name { at, .. }
            | Expr::Bound { at, .. }
            | Expr::Member { at, .. }
            | Expr::Import { at, .. }
            | Expr::Artifact { at, .. }
            | Expr::Keyword { at, .. } => (at != NOWHERE).then_some(at),
            _ => None,
        }
    }
}
