//! What the steps must be told about a language. One without a folder here can still be renamed in.

mod go;
mod java;
mod javascript;
mod python;
mod rust;

use aracne_model::Span;
use aracne_topology::{Decl, File};

use crate::Result;
use crate::change::{Code, Patch};
use crate::code::functions::{Function, type_parameter_names};
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, text};
use crate::steps::extract::Extraction;
use crate::steps::inline::Inlining;

/// Each is a list of the grammar's kinds of node, or of names, between spaces.
pub(crate) struct Kinds {
    /// Their children are statements that run.
    pub blocks: &'static str,
    /// Their children are declarations.
    pub bodies: &'static str,
    /// Code that runs later, named or not.
    pub functions: &'static str,
    pub loops: &'static str,
    /// They run all but their first part conditionally.
    pub branches: &'static str,
    /// Literals, in which an expression may be interpolated.
    pub constants: &'static str,
    pub strings: &'static str,
    /// Reads of a field or an item.
    pub members: &'static str,
    pub calls: &'static str,
    /// Each evaluation gives a new object.
    pub makers: &'static str,
    pub assignments: &'static str,
    /// Any other node with an effect.
    pub acts: &'static str,
    /// Expressions that need parentheses to be an operand.
    pub operators: &'static str,
    /// Statements that import.
    pub imports: &'static str,
    /// The library's functions and methods that change nothing. With a `+`, they give a new object;
    /// with a `=`, they take only values that cannot change; with a `?`, the receiver must be known as the library's.
    pub pure_calls: &'static str,
    /// Methods that the library calls on types which do not say that they implement anything.
    pub standard_methods: &'static str,
    /// What a method's code calls its object, where that is no parameter.
    pub this: &'static str,
    /// `{ pan }` may stand for `{ pan: pan }`.
    pub has_shorthands: bool,
}

/// Text of the moved or inlined code, and what must stand for it in another file.
pub(crate) type Respellings = Vec<(Span, Code)>;

pub(crate) trait Syntax: Sync {
    fn kinds(&self) -> &'static Kinds;

    /// `users` has the file of each reference.
    fn check_rename<'a>(
        &self,
        _: &Scene<'a>,
        _decl: Decl<'a>,
        _new: &str,
        _users: &[&'a File],
    ) -> Result<()> {
        Ok(())
    }

    /// `parameter` is the text of one that comes or goes; empty for a new order.
    fn check_reshape<'a>(&self, _: &Scene<'a>, _function: &Function<'a>, _parameter: &str) -> Result<()> {
        Ok(())
    }

    /// The type of an expression that is no name, member or call of the project's.
    fn type_of<'a>(&self, _: &Types<'_, 'a>, _: Doc<'a>, _expression: Node<'a>) -> Option<Spelled<'a>> {
        None
    }

    /// The type of the variable, parameter or field that an identifier declares.
    fn type_of_variable<'a>(&self, _: &Types<'_, 'a>, _: Doc<'a>, _name: Node<'a>) -> Option<Spelled<'a>> {
        None
    }

    /// Writes the new function and its call.
    fn extract(&self, extraction: &Extraction<'_, '_>, patch: &mut Patch) -> Result<()>;

    /// The text around a value that gives it the type it had been declared with, if any is needed.
    fn conversion<'a>(
        &self,
        _: &Types<'_, 'a>,
        _: Doc<'a>,
        _value: Node<'a>,
        _wanted: &str,
    ) -> Result<Option<[String; 2]>> {
        Ok(None)
    }

    fn check_inlining<'a>(&self, _: &Scene<'a>, _inlining: &Inlining<'a>) -> Result<()> {
        Ok(())
    }

    /// The names of an inlined function that mean something else outside its type.
    fn respell_for<'a>(&self, _: &Scene<'a>, _: &mut Patch, _inlining: &Inlining<'a>) -> Result<Respellings> {
        Ok(Vec::new())
    }

    /// Makes the names in some text of `from` mean the same in `to`.
    fn carry<'a>(
        &self,
        scene: &Scene<'a>,
        patch: &mut Patch,
        from: Doc<'a>,
        text: Span,
        to: Doc<'a>,
    ) -> Result<Respellings>;

    /// Creates the file that a declaration is to move to, with what an empty one must have.
    fn create<'a>(&self, _: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, path: &str) -> Result<()> {
        patch.create(path, "", target.file);
        Ok(())
    }

    fn relocate<'a>(&self, scene: &Scene<'a>, patch: &mut Patch, target: Decl<'a>, to: &str) -> Result<()>;

    /// Adds statements to a file's imports.
    fn add_imports(&self, doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
        crate::code::imports::append(doc, patch, statements);
    }

    /// Whether an import that nothing names any more does nothing else.
    fn is_idle<'a>(&self, _: &Scene<'a>, _: Doc<'a>, _import: Decl<'a>) -> bool {
        true
    }
}

/// Refuses to drop the only parameter from which calls infer a type.
fn check_is_inferable(function: &Function<'_>, parameter: &str) -> Result<()> {
    let names = function
        .node
        .field("type_parameters")
        .map(|list| type_parameter_names(function.doc, list))
        .unwrap_or_default();
    let others = || function.parameters.iter().filter(|it| !it.node.is(parameter));
    match names.iter().find(|name| {
        text::has_word(parameter, name) && !others().any(|it| text::has_word(it.node.bytes(), name))
    }) {
        Some(name) => refuse!("only that parameter tells calls what `{name}` is"),
        None => Ok(()),
    }
}

/// Also for the scripts of components, which have no tree.
pub(crate) fn of(file: &File) -> Option<&'static dyn Syntax> {
    Some(match file.dialect.label {
        "go" => &go::Go,
        "java" => &java::Java,
        "javascript" | "typescript" | "vue" | "svelte" => &javascript::JavaScript,
        "python" => &python::Python,
        "rust" => &rust::Rust,
        _ => return None,
    })
}
