//! `a::b::<T>::c`, in types, expressions and patterns alike.

use aracne_model::{Expr, ExprId, Kind, NOWHERE, Spaces, SymbolId};

use super::lowering::Lowering;
use super::modules;
use crate::common::Node;

pub fn is_capitalized(name: Node<'_>) -> bool {
    name.bytes().first().is_some_and(u8::is_ascii_uppercase)
}

/// The last name of a path, less its type arguments.
pub fn last_segment(path: Node<'_>) -> Node<'_> {
    let inner = match path.kind() {
        "generic_type" | "generic_type_with_turbofish" => path.field("type"),
        "generic_function" => path.field("function"),
        "scoped_identifier" | "scoped_type_identifier" => path.field("name"),
        _ => None,
    };
    inner.map_or(path, last_segment)
}

impl Lowering<'_, '_> {
    /// `spaces` are those of the last segment.
    pub fn path(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                let object = node.field("path").map(|path| self.path(path, Spaces::TYPE));
                let Some(name) = node.field("name") else { return ExprId::UNKNOWN };
                if object.is_some() {
                    return self.segment(object, name, spaces);
                }
                let is_plain = node
                    .bytes()
                    .strip_prefix(b"::")
                    .is_some_and(|rest| rest.iter().all(|&it| it != b'#' && !it.is_ascii_whitespace()));
                let specifier = self.word(if is_plain { node } else { name });
                self.b.import(specifier)
            }
            "generic_type" | "generic_type_with_turbofish" | "generic_pattern" => {
                let generic = node.first_child().map_or(ExprId::UNKNOWN, |path| self.path(path, spaces));
                self.with_type_arguments(generic, node)
            }
            "bracketed_type" => node.first_child().map_or(ExprId::UNKNOWN, |inner| self.ty(inner)),
            "identifier" | "type_identifier" | "primitive_type" | "self" | "super" | "crate" => {
                self.segment(None, node, spaces)
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// One segment of a path, after `object` if it is not the first.
    pub fn segment(&mut self, object: Option<ExprId>, name: Node<'_>, spaces: Spaces) -> ExprId {
        match (object, name.bytes()) {
            (_, b"") => ExprId::UNKNOWN,
            (_, b"super") => self.parent_module(object),
            (None, b"self") => self.b.refer(self.current_module()),
            (None, b"crate" | b"$crate") => {
                let specifier = self.b.made_up("crate");
                self.b.import(specifier)
            }
            (None, b"Self") => self.self_type(),
            (None, _) => {
                let word = self.word(name);
                if spaces == Spaces::TYPE && !is_capitalized(name) {
                    self.note_root(modules::PATH_ROOT, name);
                }
                self.b.name(word, spaces)
            }
            (Some(object), _) => {
                let word = self.word(name);
                self.b.member(object, word, spaces)
            }
        }
    }

    /// Tells the module rules that a path starts with this name, which may then be a crate's.
    pub fn note_root(&mut self, key: &'static str, name: Node<'_>) {
        let text = self.word(name).text;
        if self.noted_roots.insert((key, text)) {
            self.b.note(key, name.text().trim_start_matches("r#"));
        }
    }

    /// The module around `inner`, or around this point. Past the file, it is `super::super::…` to import.
    fn parent_module(&mut self, inner: Option<ExprId>) -> ExprId {
        let facts = self.b.facts();
        let module = match inner.map(|inner| facts.expr(inner)) {
            None => self.current_module(),
            Some(Expr::Bound { symbol, at: NOWHERE }) => symbol,
            Some(Expr::Import { specifier, .. }) => {
                let specifier = self.b.made_up(&format!("{}::super", facts.text(specifier)));
                return self.b.import(specifier);
            }
            Some(_) => return ExprId::UNKNOWN,
        };
        if module == SymbolId::FILE {
            let specifier = self.b.made_up("super");
            return self.b.import(specifier);
        }
        let around = facts.ancestry(module).skip(1).find(|&id| facts.symbol(id).kind == Kind::Module);
        self.b.refer(around.unwrap_or(SymbolId::FILE))
    }

    pub fn this(&mut self) -> ExprId {
        let class = self.b.enclosing(Kind::holds_methods);
        class.map_or(ExprId::UNKNOWN, |class| self.b.add(Expr::This { class }))
    }

    pub fn self_type(&mut self) -> ExprId {
        let this = self.this();
        self.b.type_of(this)
    }

    /// The value of a path that is not called. A unit struct's name is also its only instance.
    pub fn path_value(&mut self, path: ExprId, last: Node<'_>) -> ExprId {
        let is_constant = last.bytes().len() > 1 && !last.bytes().iter().any(u8::is_ascii_lowercase);
        if is_constant || !is_capitalized(last) {
            return path;
        }
        let instance = self.b.instance(path);
        self.b.prefer(instance, path)
    }
}
