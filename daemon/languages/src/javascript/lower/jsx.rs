//! JSX. An element whose tag is a component is a call of it, with its attributes as one object.

use aracne_model::{ExprId, Flags, Kind};

use super::holders::Holder;
use super::{Extent, Lowering};
use crate::common::Node;

impl Lowering<'_, '_> {
    pub(super) fn jsx(&mut self, node: Node<'_>) -> ExprId {
        let opening = node.field("open_tag").unwrap_or(node);
        let made_nodes = std::mem::replace(&mut self.context.makes_nodes, false);
        match component(opening) {
            Some(name) => self.render(name, opening),
            None => opening.fields("attribute").for_each(|attribute| self.attribute_value(attribute)),
        }
        if opening != node {
            node.children()
                .filter(|child| child.field_name().is_empty())
                .for_each(|child| self.statement(child));
            node.field("close_tag").and_then(component).into_iter().for_each(|name| _ = self.callee(name));
        }
        self.context.makes_nodes = made_nodes;
        self.b.literal("__external")
    }

    fn attribute_value(&mut self, attribute: Node<'_>) {
        let skipped = usize::from(attribute.kind() == "jsx_attribute");
        attribute.children().skip(skipped).for_each(|value| self.statement(value));
    }

    fn render(&mut self, name: Node<'_>, opening: Node<'_>) {
        let callee = self.callee(name);
        let callee = self.with_type_arguments(callee, opening);
        // A component may declare any number of parameters, so this is the call that is checked.
        let any = self.any_arguments();
        self.b.call(callee, &[any]);
        let mut props = None;
        for attribute in opening.fields("attribute") {
            let value = attribute
                .children()
                .nth(1)
                .and_then(Node::first_child)
                .filter(|&value| super::is_function(value));
            let (Some(key), Some(function)) = (attribute.first_child(), value) else {
                self.attribute_value(attribute);
                continue;
            };
            // Only functions need the object, for the types of their parameters.
            let object = *props.get_or_insert_with(|| {
                let object = self.b.anonymous(Kind::Object);
                self.b.flag(object, Flags::OPEN);
                let argument = self.b.refer(object);
                self.b.call(callee, &[argument]);
                object
            });
            let key = self.b.word(key);
            self.define_member(Holder::instance(object), key, Some(function), Extent::of(attribute));
        }
    }
}

/// A tag's name, unless it is a built-in element such as `div`.
fn component(tag: Node<'_>) -> Option<Node<'_>> {
    tag.field("name").filter(|name| match name.kind() {
        "identifier" => {
            !name.bytes().first().is_some_and(u8::is_ascii_lowercase) && !name.bytes().contains(&b'-')
        }
        kind => kind == "member_expression",
    })
}
