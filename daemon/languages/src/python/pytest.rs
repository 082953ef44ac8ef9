//! pytest's fixtures. Each is a variable with a made-up name, which a parameter of that name reads.

use aracne_model::{Kind, Spaces, SymbolId};

use super::decorators::{Decorators, decorators_of};
use super::lowerer::{Lowerer, string_content};
use crate::common::Node;

/// Starts the made-up name of the variable that holds a fixture's value, and is the key of its note.
pub const FIXTURE: &str = "fixture ";

impl<'s> Lowerer<'_, 's> {
    /// pytest passes a test, or a fixture, the fixtures that its parameters name.
    pub fn request_fixture(
        &mut self,
        parameter: SymbolId,
        name: &str,
        whole: Node<'_>,
        decorators: &Decorators,
    ) {
        let is_test = self.b.facts().symbol_text(self.body.symbol).starts_with("test");
        let mut marks = decorators_of(whole).map(|mark| self.text(mark));
        if (is_test || decorators.is_fixture)
            && !marks.any(|mark| mark.contains("parametrize") && mark.contains(name))
        {
            let word = self.b.made_up(&format!("{FIXTURE}{name}"));
            self.b.symbol(parameter).value = self.b.name(word, Spaces::all());
        }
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
