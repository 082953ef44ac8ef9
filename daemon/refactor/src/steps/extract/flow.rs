//! Where control goes, and where a variable surely has been given a value.

use crate::code::effects::is_conditional;
use crate::code::functions::{called_name, statements};
use crate::code::{Doc, Node, Walk, is_among};

const LEAVING: &str = "return_statement return_expression throw_statement raise_statement";
const NEVER_RETURNING: &str = "panic unreachable todo unimplemented";

/// The ways through a statement, if it takes exactly one of them to its end or leaves.
fn ways(statement: Node<'_>) -> Option<Vec<Node<'_>>> {
    let node = statement.bare();
    match node.kind() {
        "else_clause" | "except_clause" | "catch_clause" | "with_statement" | "match_arm" => {
            Some(vec![node.either("body value").or(node.children().last())?])
        }
        "elif_clause" => Some(vec![node.field("consequence")?]),
        "if_statement" | "if_expression" => {
            node.fields("alternative").last().filter(|it| !it.is_a("elif_clause"))?;
            Some(node.fields("consequence").chain(node.fields("alternative")).collect())
        }
        "match_expression" => Some(node.field("body")?.children().collect()),
        "try_statement" | "try_with_resources_statement" if !node.has("else_clause") => Some(
            node.children()
                .filter(|it| it.field_name() == "body" || it.is_a("except_clause catch_clause"))
                .collect(),
        ),
        _ => None,
    }
}

pub fn ends_flow(doc: Doc<'_>, statement: Node<'_>) -> bool {
    let node = statement.bare();
    if node.is_a(doc.kinds.blocks) {
        return statements(node).last().is_some_and(|last| ends_flow(doc, last));
    }
    let name = called_name(node).filter(|it| node.is_a(doc.kinds.calls) && it.start() == node.start());
    node.is_a(LEAVING)
        || name.is_some_and(|it| {
            is_among(&it.text(), NEVER_RETURNING) && !doc.file.profile().conventions.is_dynamic
        })
        || ways(node).is_some_and(|all| all.into_iter().all(|it| ends_flow(doc, it)))
}

/// Whether one of `writes` has happened whenever the statement runs to its end.
pub fn assigns(doc: Doc<'_>, statement: Node<'_>, writes: &[Node<'_>]) -> bool {
    if statement.is_a(doc.kinds.blocks) {
        return statements(statement).any(|it| assigns(doc, it, writes));
    }
    let is_sure = |it: &Node<'_>| statement.holds(*it) && !is_conditional(doc, *it, statement);
    let way_does = |it| assigns(doc, it, writes) || ends_flow(doc, it);
    writes.iter().any(is_sure)
        || writes.iter().any(|it| statement.holds(*it))
            && ways(statement).is_some_and(|all| all.into_iter().all(way_does))
}

/// Whether one of `writes` has surely happened when `node` is reached.
pub fn is_assigned_at(doc: Doc<'_>, node: Node<'_>, writes: &[Node<'_>]) -> bool {
    node.and_ancestors().any(|step| {
        let Some(around) = step.parent() else { return false };
        let mut earlier = around.children().take_while(|it| *it != step);
        match around.is_a(doc.kinds.blocks) {
            true => earlier.any(|it| assigns(doc, it, writes)),
            // A heading binds for its body: `for x in`, `with … as x`, a function's parameters.
            false => {
                let is_body = step.is_a(doc.kinds.blocks) && step.field_name() != "alternative";
                is_body
                    && earlier.any(|it| {
                        !it.is_a(doc.kinds.blocks)
                            && !it.kind().ends_with("except_clause")
                            && writes.iter().any(|write| it.holds(*write))
                    })
            }
        }
    })
}
