//! Array literals.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::holders::Holder;
use super::types::Types;
use super::{Home, Lowering, is_function};
use crate::common::Node;

/// A longer array literal is a list, not a tuple, and only this many of its items decide its type.
const MAX_TUPLE: usize = 8;

/// How far into a literal functions are looked for, so that nested data is not searched over and over.
const MAX_SEARCHED: usize = 256;

impl Lowering<'_, '_> {
    /// Functions in the items take their parameters' types from what the array is expected to be.
    /// Only an object passes that on, so such an array is an object with the items under `__element`.
    pub(super) fn array(&mut self, node: Node<'_>) -> ExprId {
        let is_callable = |node: Node<'_>| is_function(node) || node.kind() == "method_definition";
        let wants_context = self.is_typed
            && node.first_child().is_some_and(|first| first.kind() == "object" || is_function(first))
            && node.descendants().take(MAX_SEARCHED).any(is_callable);
        if !wants_context {
            return self.items(node);
        }
        let (object, name) = (self.b.anonymous(Kind::Object), self.b.made_up("__element"));
        let field = self.declare(Home::Member(Holder::instance(object)), Kind::Field, name, Spaces::VALUE);
        let local_id = self.b.local_id(object);
        self.b.set_local_id(field, &local_id);
        let array = self.inside(field, |this| {
            this.context.makes_nodes &= !local_id.is_empty();
            this.items(node)
        });
        self.b.add_base(object, array);
        self.b.symbol(field).value = self.b.implied_member(array, "__element");
        self.b.refer(object)
    }

    fn items(&mut self, node: Node<'_>) -> ExprId {
        let (mut items, mut is_tuple) = (Types::new(), true);
        for child in node.children() {
            let mut item = self.expression(child);
            if let Expr::Spread { value } = self.b.facts().expr(item) {
                (item, is_tuple) = (self.element_of(value), false);
            }
            if items.len() < MAX_TUPLE {
                items.push(item);
            } else {
                is_tuple = false;
            }
        }
        if items.is_empty() {
            self.b.literal("Array")
        } else if is_tuple {
            self.b.tuple(&items)
        } else {
            let item = self.b.either(&items);
            self.holding("Array", item)
        }
    }
}
