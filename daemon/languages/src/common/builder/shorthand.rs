//! Short ways to what the languages with classes, overloads and lambdas all declare.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};

use super::{Builder, Word};
use crate::common::Node;

impl Builder<'_> {
    /// A local is visible from here on; anything else in all of its scope.
    pub fn declare_named(&mut self, kind: Kind, name: Node<'_>, spaces: Spaces) -> SymbolId {
        let word = self.word(name);
        let id =
            if kind == Kind::Local { self.declare_from_here(kind, word) } else { self.declare(kind, word) };
        self.symbol(id).spaces = spaces;
        id
    }

    /// Gives a variable its written type or, with none, its value. A lambda there is told the type.
    pub fn define(&mut self, variable: SymbolId, ty: ExprId, value: ExprId) {
        if ty.is_present() {
            self.symbol(variable).ty = ty;
            self.expect_with(value, |b| b.instance(ty));
        } else {
            self.symbol(variable).value = value;
        }
    }

    /// A member that the compiler writes.
    pub fn declare_implied(&mut self, parent: SymbolId, kind: Kind, name: &str, spaces: Spaces) -> SymbolId {
        let word = self.made_up(name);
        let member = self.declare_member(parent, kind, word);
        self.symbol(member).spaces = spaces;
        member
    }

    /// A method that the compiler writes, which takes whatever it is given.
    pub fn declare_lenient(&mut self, parent: SymbolId, name: &str, result: ExprId) -> SymbolId {
        let method = self.declare_implied(parent, Kind::Function, name, Spaces::METHOD);
        self.symbol(method).ty = result;
        self.enter(method);
        for flags in [Flags::REST, Flags::REST_KEYWORDS] {
            let rest = self.declare(Kind::Parameter, Word::ANONYMOUS);
            self.flag(rest, flags);
        }
        self.leave();
        method
    }

    /// Makes it a resource whose ID ends in its parameters' types.
    pub fn overload(&mut self, function: SymbolId, types: &[String], span: Span, body: Option<u32>) {
        let local_id = format!("{}({})", self.local_id(function), types.join(","));
        self.set_local_id(function, &local_id);
        self.node(function, span, body);
    }

    /// Names a class that is no member `Outer$name`.
    pub fn name_local_class(&mut self, class: SymbolId, name: &str) {
        let outer = self.enclosing(Kind::holds_methods).map(|outer| self.local_id(outer)).unwrap_or_default();
        self.set_local_id(class, &format!("{outer}${name}"));
    }

    /// A generic type of the prelude, with its arguments.
    pub fn builtin_of(&mut self, name: &str, arguments: &[ExprId]) -> ExprId {
        let generic = self.builtin(name);
        self.apply(generic, arguments)
    }

    pub fn keyword(&mut self, name: Word, value: ExprId) -> ExprId {
        self.add(Expr::Keyword { name: name.text, value, at: name.at })
    }

    /// The names lowered since `start` do not see the current class's members, as those of its bases do not.
    pub fn look_outside_since(&mut self, start: usize) {
        let (inside, outside) = (self.current(), self.facts.symbol(self.current()).parent);
        for expr in &mut self.facts.exprs[start..] {
            if let Expr::Name { scope, .. } = expr
                && *scope == inside
            {
                *scope = outside;
            }
        }
    }

    /// As [`Builder::glob`], for just the class, function or module that is being read.
    pub fn glob_here(&mut self, source: ExprId, statement: Span) -> SymbolId {
        let parent = self.enclosing(|kind| kind != Kind::Lambda).unwrap_or(SymbolId::FILE);
        let glob = self.declare_implied(parent, Kind::Glob, "*", Spaces::all());
        self.symbol(glob).value = source;
        self.flag(glob, Flags::FILE_PRIVATE);
        self.flag(parent, Flags::HAS_GLOBS);
        self.detail(glob).span = statement;
        glob
    }

    /// An import that only this file sees.
    pub fn declare_import(&mut self, name: Word, value: ExprId, statement: Span) -> SymbolId {
        let import = self.declare(Kind::Import, name);
        self.symbol(import).value = value;
        self.flag(import, Flags::FILE_PRIVATE);
        self.detail(import).span = statement;
        import
    }
}
