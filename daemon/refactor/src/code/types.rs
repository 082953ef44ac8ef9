//! Types as the code spells them. The resolver's own drop pointers, borrows and much of the library,
//! and so cannot be written back.
//!
//! Invariant: a type is given only where it follows from what is written.

use std::cell::Cell;

use aracne_model::{Expr, ExprId, Flags, Kind, Name, SymbolId, Traits};
use aracne_topology::{Decl, File};

use super::family::parent;
use super::functions::{Function, called_name};
use super::{Doc, Node, Scene, Walk, text};

const MAX_DEPTH: u32 = 24;

#[derive(Clone)]
pub struct Spelled<'a> {
    pub text: String,
    /// Whose names it is spelled in.
    pub file: &'a File,
}

impl<'a> Spelled<'a> {
    pub fn new(doc: Doc<'a>, text: impl Into<String>) -> Option<Spelled<'a>> {
        Some(Spelled { text: text.into(), file: doc.file })
    }

    /// A type, or an annotation with its colon.
    pub fn written(doc: Doc<'a>, ty: Node<'a>) -> Option<Spelled<'a>> {
        Spelled::new(doc, str::from_utf8(ty.bytes()).ok()?.trim_start_matches(':').trim())
    }

    pub fn map(self, change: impl FnOnce(&str) -> Option<String>) -> Option<Spelled<'a>> {
        Some(Spelled { text: change(&self.text)?, file: self.file })
    }
}

/// `Name` and the arguments of `path::Name<A, B>`.
pub fn generic_parts(ty: &str) -> (&str, Vec<&str>) {
    let (head, arguments) = ty.split_once('<').unwrap_or((ty, ""));
    let arguments = arguments.strip_suffix('>').map(|it| text::split_outside(it, b',')).unwrap_or_default();
    (head.rsplit([':', '.']).next().unwrap_or(head).trim(), arguments)
}

pub struct Types<'s, 'a> {
    pub scene: &'s Scene<'a>,
    depth: Cell<u32>,
}

impl<'s, 'a> Types<'s, 'a> {
    pub fn new(scene: &'s Scene<'a>) -> Self {
        Types { scene, depth: Cell::new(0) }
    }

    pub fn of(&self, doc: Doc<'a>, expression: Node<'a>) -> Option<Spelled<'a>> {
        let depth = Some(self.depth.get()).filter(|&it| it < MAX_DEPTH)?;
        self.depth.set(depth + 1);
        let node = expression.bare();
        let found = self.of_named(doc, node).or_else(|| doc.syntax.type_of(self, doc, node));
        self.depth.set(depth);
        found
    }

    pub fn of_variable(&self, decl: Decl<'a>) -> Option<Spelled<'a>> {
        let doc = self.scene.doc(decl.file).ok()?;
        let name = Some(doc.node_at(decl.symbol().at)).filter(|it| it.is(decl.name()))?;
        doc.syntax.type_of_variable(self, doc, name)
    }

    /// The project's declaration that a name, a member or a call means.
    pub fn declaration(&self, doc: Doc<'a>, node: Node<'a>) -> Option<Decl<'a>> {
        let name = match node.kind() {
            "identifier" => node,
            _ if node.is_a(doc.kinds.calls) => called_name(node)?,
            _ => node
                .either("field property")
                .or(node.field("name").filter(|_| node.is_a("scoped_identifier")))?,
        };
        self.scene.named(doc.file, doc.reference(name)?)
    }

    fn of_named(&self, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
        let decl = self.declaration(doc, node)?;
        let found = match (decl.symbol().kind, node.is_a(doc.kinds.calls)) {
            (Kind::Local | Kind::Parameter, false) => return self.of_variable(decl),
            (Kind::Variable | Kind::Field, false) => self.of_variable(decl)?,
            (Kind::Function, true) if !decl.symbol().is(Flags::ASYNC | Flags::IMPLEMENTATION) => {
                let function = Function::of(self.scene, decl).ok()?;
                Spelled::written(function.doc, function.result()?)?
            }
            _ => return None,
        };
        // On any other object, the type's parameters may stand for something else.
        let callee = node.field("function").unwrap_or(node);
        let object = callee.either("object operand value path");
        let is_own =
            object.is_none_or(|it| it.is_a("this self") || it.is("Self")) && decl.file.id == doc.file.id;
        let facts = &decl.file.facts;
        let holders = facts.ancestry(decl.id).filter(|&id| id == decl.id || !is_own);
        let mut parameters = holders.flat_map(|id| facts.list(facts.detail(id).type_parameters));
        if parameters.any(|id| text::has_word(&found.text, facts.symbol_text(id)))
            || found.text.contains("Self::")
        {
            return None;
        }
        let is_plain = parent(decl).detail().type_parameters.is_empty() && parent(decl).name() != "*";
        match text::has_word(&found.text, "Self") && !is_own {
            true => found.map(|it| is_plain.then(|| it.replace("Self", parent(decl).name()))),
            false => Some(found).filter(|it| is_own || !text::has_word(&it.text, "this")),
        }
    }

    /// The type as `doc` would spell it, if its names mean the same there.
    pub fn spelled_in(&self, ty: Spelled<'a>, doc: Doc<'a>) -> Option<String> {
        let is_first = |word: &&str| {
            text::occurrences(ty.text.as_bytes(), word)
                .any(|at| !ty.text[..at as usize].ends_with(['.', ':', '\'']))
        };
        let means_the_same = |word| match (self.meaning(ty.file, word), self.meaning(doc.file, word)) {
            (there, here) if there == here => true,
            (Meaning::Project(decl), Meaning::Unbound) => {
                let is_neighbour = decl.file.placement().module == doc.file.placement().module;
                doc.file.profile().has(Traits::PACKAGES) && is_neighbour && parent(decl).is_file()
            }
            _ => false,
        };
        let is_known =
            ty.file.id == doc.file.id || text::words(&ty.text).filter(is_first).all(means_the_same);
        let is_relative =
            ["super::", "self::"].iter().any(|it| ty.text.contains(it)) && ty.file.id != doc.file.id;
        (is_known && !is_relative).then_some(ty.text)
    }

    /// What a word means in a file, judged by a place where that file has it.
    pub fn meaning(&self, file: &'a File, word: &str) -> Meaning<'a> {
        let (facts, name) = (&file.facts, Name::of(word));
        let is_it =
            |id: &ExprId| matches!(facts.expr(*id), Expr::Name { name: it, .. } if facts.name(it) == name);
        let own =
            facts.members_named(SymbolId::FILE, name).find(|&id| facts.symbol(id).kind != Kind::Extension);
        let used = || {
            (0..facts.exprs.len() as u32).map(ExprId).filter(is_it).find_map(|it| self.scene.named(file, it))
        };
        match own.map(|id| Decl { file, id }) {
            Some(import) if import.symbol().kind == Kind::Import => {
                let path = std::iter::successors(Some(import.symbol().value), |&it| match facts.expr(it) {
                    Expr::Member { object, .. } => Some(object),
                    _ => None,
                });
                let outside = || Meaning::Outside(path.map(|it| facts.reference_text(it)).collect());
                self.scene.named(file, import.symbol().value).map_or_else(outside, Meaning::Project)
            }
            own => own.or_else(used).map_or(Meaning::Unbound, Meaning::Project),
        }
    }
}

#[derive(PartialEq)]
pub enum Meaning<'a> {
    Project(Decl<'a>),
    /// The path of its import, from the end.
    Outside(Vec<&'a str>),
    Unbound,
}
