//! What decorators make of a function. One that we do not know is taken to keep its result, but not its parameters.

use aracne_model::{ExprId, Flags, Kind, Spaces};

use super::lowerer::{Lowerer, WRITE};
use crate::common::Node;

/// These leave a function's parameters as they are, and register it nowhere.
const TRANSPARENT: &[&str] = &["cache", "deprecated", "final", "lru_cache", "no_type_check", "override"];

#[derive(Default)]
pub struct Decorators {
    pub flags: Flags,
    pub is_static: bool,
    pub is_overload: bool,
    /// For a property's setter or deleter: the mentions that mean it.
    pub accessor: Option<Spaces>,
    pub is_context_manager: bool,
    pub is_fixture: bool,
}

/// The expressions after each `@`.
pub fn decorators_of(whole: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    whole.children().filter(|child| child.kind() == "decorator").filter_map(Node::first_child)
}

impl<'s> Lowerer<'_, 's> {
    pub fn decorator_name(&self, decorator: Node<'_>) -> &'s str {
        self.last_name(decorator.field("function").unwrap_or(decorator))
    }

    pub fn read_decorators(&self, whole: Node<'_>) -> Decorators {
        let mut found = Decorators::default();
        for name in decorators_of(whole).map(|decorator| self.decorator_name(decorator)) {
            if name.starts_with("abstract") {
                found.flags |= Flags::ABSTRACT;
            }
            match name.strip_prefix("abstract").unwrap_or(name) {
                "method" if name == "abstractmethod" => {}
                "staticmethod" => (found.is_static, found.flags) = (true, found.flags | Flags::STATIC),
                "classmethod" => found.flags |= Flags::STATIC,
                "classproperty" => found.flags |= Flags::STATIC | Flags::GETTER,
                "overload" => found.is_overload = true,
                "setter" | "deleter" => {
                    found.accessor = Some(if name == "setter" { WRITE } else { Spaces::empty() });
                    found.flags |= Flags::GETTER;
                }
                "contextmanager" | "asynccontextmanager" => found.is_context_manager = true,
                name if name.ends_with("property") || name == "reify" => found.flags |= Flags::GETTER,
                name if TRANSPARENT.contains(&name) => {}
                name => {
                    found.is_fixture |= name == "fixture";
                    found.flags |= Flags::DECORATED | Flags::UNCHECKED;
                }
            }
        }
        found
    }

    /// Gives each with its value, the outermost first.
    pub fn lower_decorators<'n>(&mut self, whole: Node<'n>) -> Vec<(Node<'n>, ExprId)> {
        let mut values = Vec::new();
        for decorator in decorators_of(whole) {
            self.excuse_patched(decorator, whole);
            match decorator.field("object").filter(|object| object.kind() == "identifier") {
                Some(property) if matches!(self.last_name(decorator), "setter" | "deleter") => {
                    self.name_property(property)
                }
                _ => values.push((decorator, self.expression(decorator))),
            }
        }
        values
    }

    /// A reference to a property that does not run it, as an import's does not.
    pub fn name_property(&mut self, name: Node<'_>) {
        let alias = self.b.anonymous(Kind::Import);
        self.b.symbol(alias).value = self.reference(name.span());
    }
}
