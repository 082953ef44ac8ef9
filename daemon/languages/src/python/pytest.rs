//! pytest's fixtures. Each is a variable with a made-up name, which a parameter of that name reads.

use aracne_model::{Expr, ExprId, Kind, Spaces, SymbolId};

use super::decorators::{Decorators, decorators_of};
use super::lowerer::{Lowerer, string_content};
use crate::common::Node;

/// Starts the made-up name of the variable that holds a fixture's value, and is the key of its note.
pub const FIXTURE: &str = "fixture ";

impl<'s> Lowerer<'_, 's> {
    /// pytest passes a test, or a fixture, the values that a mark lists, or else the fixtures that its parameters name.
    pub fn request_fixture(
        &mut self,
        parameter: SymbolId,
        name: &str,
        marks: &[(Node<'_>, ExprId)],
        decorators: &Decorators,
    ) {
        let is_test = self.b.facts().symbol_text(self.body.symbol).starts_with("test");
        let lists_it =
            |mark: Node<'_>| self.text(mark).contains("parametrize") && self.text(mark).contains(name);
        if marks.iter().any(|it| lists_it(it.0)) {
            if let Some(value) = marks.iter().find_map(|&(mark, call)| self.listed_value(mark, call, name)) {
                self.b.symbol(parameter).value = value;
            }
        } else if is_test || decorators.is_fixture {
            let word = self.b.made_up(&format!("{FIXTURE}{name}"));
            self.b.symbol(parameter).value = self.b.name(word, Spaces::all());
        }
    }

    /// Any of the values that `@parametrize("a, b", rows)` gives a name.
    fn listed_value(&mut self, mark: Node<'_>, call: ExprId, name: &str) -> Option<ExprId> {
        let Expr::Call { arguments, .. } = self.b.facts().expr(call) else { return None };
        let rows = self.b.facts().list(arguments).nth(1).filter(|_| {
            self.decorator_name(mark) == "parametrize" && !self.text(mark).contains("indirect")
        })?;
        let written = mark.field("arguments")?.first_child()?;
        let names: Vec<&str> = self
            .text(written)
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .collect();
        let index = names.iter().position(|it| *it == name)?;
        let row = self.item_of(rows, false);
        Some(if names.len() == 1 && written.kind() == "string" {
            row
        } else {
            self.element(row, index as u32)
        })
    }

    pub fn provide_fixture(
        &mut self,
        function: SymbolId,
        whole: Node<'_>,
        is_generator: bool,
        is_async: bool,
    ) {
        let name = self.fixture_name(whole).unwrap_or(self.b.facts().symbol_text(function));
        let name = format!("{FIXTURE}{name}");
        let callee = self.b.refer(function);
        let result = self.b.call(callee, &[]);
        let value = if is_generator { self.item_of(result, is_async) } else { self.awaited(result) };
        let word = self.b.made_up(&name);
        let id = self.b.declare_member(SymbolId::FILE, Kind::Variable, word);
        self.b.symbol(id).value = value;
        self.b.note(FIXTURE, &name);
    }

    /// The name in `@fixture(name="pan")`.
    fn fixture_name(&self, whole: Node<'_>) -> Option<&'s str> {
        let mut arguments =
            decorators_of(whole).filter_map(|call| call.field("arguments")).flat_map(Node::children);
        let argument =
            arguments.find(|argument| argument.field("name").is_some_and(|name| name.is("name")))?;
        Some(self.text_at(string_content(argument.field("value")?)?))
    }
}
