//! The example groups of RSpec and of minitest's specs. Each is a class that inherits from the group around it.

use aracne_model::{ExprId, Flags, SymbolId};

use super::lowering::{Lowering, This};
use crate::common::Node;

impl Lowering<'_, '_> {
    /// Nothing if the call opens no group.
    pub fn example_group(&mut self, name: Node<'_>, call: Node<'_>) -> Option<ExprId> {
        let block = call.field("block").filter(|_| self.context.method.is_none())?;
        let outer = self.context.holder;
        let opens = match name.bytes() {
            b"describe" | b"shared_examples" | b"shared_examples_for" | b"shared_context" => true,
            b"context" | b"feature" => outer != SymbolId::FILE || call.field("receiver").is_some(),
            _ => false,
        };
        if !opens || call.field("receiver").is_some_and(|receiver| !receiver.bytes().ends_with(b"RSpec")) {
            return None;
        }
        let list = call.field("arguments");
        let arguments = self.arguments(list);
        let base = if outer == SymbolId::FILE { self.b.builtin("ExampleGroup") } else { self.b.refer(outer) };
        let group = self.anonymous_class(Some(base));
        self.b.flag(group, Flags::TEST);
        let is_of_class = list
            .and_then(Node::first_child)
            .is_some_and(|it| matches!(it.kind(), "constant" | "scope_resolution"));
        if let Some(&class) = arguments.first().filter(|_| is_of_class) {
            let instance = self.b.instance(class);
            for (name, value) in [("described_class", class), ("subject", instance)] {
                let name = self.b.made_up(name);
                let id = self.declare_method(group, name, false);
                self.b.symbol(id).value = value;
            }
        }
        self.class_block(group, This::Instance(group), block);
        Some(ExprId::UNKNOWN)
    }
}
