//! Names and `use`. A file alone decides which class a name means, so each is lowered to its namespace's member.

use aracne_model::{Expr, ExprId, Flags, Kind, NOWHERE, Spaces, Span, SymbolId};

use super::lowering::Lowering;
use super::modules::GLOBAL;
use crate::common::locals::HasLocals;
use crate::common::{Node, Word};

pub(super) struct Alias {
    import: SymbolId,
    /// The whole name that it stands for.
    target: String,
}

impl Lowering<'_, '_> {
    pub fn use_declaration(&mut self, declaration: Node<'_>) {
        let prefix = declaration.child("namespace_name").map(|prefix| self.spelled(prefix));
        let clauses = declaration.field("body").unwrap_or(declaration).children();
        for clause in clauses.filter(|it| it.kind() == "namespace_use_clause") {
            let Some(path) = clause.first_child() else { continue };
            let spaces = match clause.field("type").or(declaration.field("type")).map(Node::kind) {
                Some("function") => Spaces::METHOD,
                Some(_) => Spaces::VALUE,
                None => Spaces::TYPE,
            };
            let (written, last) = (self.spelled(path), path.child("name").unwrap_or(path));
            let whole = prefix.map_or_else(|| written.to_owned(), |prefix| format!("{prefix}\\{written}"));
            let at =
                if prefix.is_some() { NOWHERE } else { path.start() + u32::from(whole.starts_with('\\')) };
            let (target, word) = (whole.trim_start_matches('\\').to_owned(), self.b.word(last));
            let value = self.in_namespace_of(&target, at, word, spaces);
            let name = clause.field("alias").unwrap_or(last);
            let word = self.b.word(name);
            let import = self.b.declare(Kind::Import, word);
            (self.b.symbol(import).spaces, self.b.symbol(import).value) = (spaces, value);
            self.b.flag(import, Flags::FILE_PRIVATE);
            self.b.detail(import).span = declaration.span();
            if spaces == Spaces::TYPE {
                self.aliases.insert(name.text().to_ascii_lowercase(), Alias { import, target });
            }
        }
    }

    /// `last` is the last segment of `whole`, and `at` is where its namespace is spelled out.
    fn in_namespace_of(&mut self, whole: &str, at: u32, last: Word, spaces: Spaces) -> ExprId {
        let namespace = whole.rsplit_once('\\').map(|(namespace, _)| namespace);
        if self.is_prelude {
            return self.b.builtin(whole);
        }
        let text = self.b.text(namespace.unwrap_or(GLOBAL));
        let module = self.b.import(Word { text, at: if namespace.is_some() { at } else { NOWHERE } });
        let member = self.b.member(module, last, spaces);
        if namespace.is_some() {
            return member;
        }
        let builtin = self.b.builtin(whole);
        self.b.prefer(member, builtin)
    }

    pub fn name(&mut self, node: Node<'_>, spaces: Spaces) -> ExprId {
        let written = self.spelled(node);
        self.name_at(written, node.span(), spaces)
    }

    /// A class, a function or a constant, with any namespaces before it.
    pub fn name_at(&mut self, written: &str, span: Span, spaces: Spaces) -> ExprId {
        let last = written.rsplit('\\').next().unwrap_or(written);
        if last.is_empty() {
            return ExprId::UNKNOWN;
        }
        let word = self.b.word_at(Span { start: span.end - last.len() as u32, ..span });
        let (first, rest) =
            written.split_once('\\').map_or((written, None), |(first, rest)| (first, Some(rest)));
        if rest.is_none() && spaces != Spaces::TYPE {
            return self.b.name(word, spaces);
        }
        let lower_case = first.to_ascii_lowercase();
        let whole = match (&*lower_case, self.aliases.get(&lower_case), rest) {
            ("", _, Some(rest)) => return self.in_namespace_of(rest, span.start + 1, word, spaces),
            ("namespace", _, Some(rest)) => self.in_namespace(rest),
            ("self" | "static" | "parent", _, None) => return self.relative_class(&lower_case),
            (_, Some(alias), None) => return self.b.add(Expr::Bound { symbol: alias.import, at: word.at }),
            (_, Some(alias), Some(rest)) => {
                let (import, whole) = (alias.import, format!("{}\\{rest}", alias.target));
                // It names a namespace, which is no member of the one above it.
                self.b.flag(import, Flags::UNCHECKED);
                whole
            }
            (_, None, _) => self.in_namespace(written),
        };
        self.in_namespace_of(&whole, NOWHERE, word, spaces)
    }

    /// `static` is bound late, to the class of the receiver. So is a trait's `self`.
    pub fn relative_class(&mut self, keyword: &str) -> ExprId {
        match (self.class, keyword) {
            (None, _) => ExprId::UNKNOWN,
            (Some(class), "parent") => class.parent,
            (Some(class), "self") if !self.b.facts().symbol(class.id).is(Flags::NOMINAL) => {
                self.b.refer(class.id)
            }
            (Some(class), _) => {
                let this = self.b.add(Expr::This { class: class.id });
                self.b.type_of(this)
            }
        }
    }

    /// A type in the syntax.
    pub fn written_type(&mut self, node: Node<'_>) -> ExprId {
        let parts = |this: &mut Self| node.children().map(|part| this.written_type(part)).collect::<Vec<_>>();
        match node.kind() {
            "name" | "qualified_name" | "relative_name" => self.name(node, Spaces::TYPE),
            "primitive_type" | "bottom_type" => {
                self.keyword_type(&node.text().to_ascii_lowercase()).unwrap_or(ExprId::UNKNOWN)
            }
            "intersection_type" => {
                let parts = parts(self);
                self.b.both(&parts)
            }
            kind => {
                let mut parts = parts(self);
                parts.extend((kind == "optional_type").then_some(ExprId::NULL));
                self.b.either(&parts)
            }
        }
    }

    pub fn keyword_type(&mut self, keyword: &str) -> Option<ExprId> {
        Some(match keyword {
            "null" | "void" | "never" | "false" => ExprId::NULL,
            "mixed" | "object" | "callable" | "resource" => ExprId::UNKNOWN,
            "self" | "static" | "parent" => self.relative_class(keyword),
            "array" | "list" | "non-empty-array" | "non-empty-list" => self.b.builtin("__array"),
            "iterable" => self.b.builtin("__iterable"),
            "bool" | "boolean" | "true" => self.b.builtin("__bool"),
            "int" | "integer" | "positive-int" => self.b.builtin("__int"),
            "float" | "double" => self.b.builtin("__float"),
            "string" | "non-empty-string" => self.b.builtin("__string"),
            _ => return None,
        })
    }
}
