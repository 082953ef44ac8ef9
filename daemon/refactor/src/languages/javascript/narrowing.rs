//! What TypeScript has learnt from the code before some lines, and would not know in a function of their own.

use aracne_model::Kind;

use crate::Result;
use crate::code::effects::is_written;
use crate::code::functions::called_name;
use crate::code::types::{Meaning, generic_parts};
use crate::code::{Node, Walk, is_among, text};
use crate::steps::extract::{Extraction, Variable, flow};

const UNNARROWED: &str = "string number boolean any";

/// The conditions that are known to hold, or not to, where the lines start.
fn conditions<'a>(it: &Extraction<'_, 'a>) -> Vec<Node<'a>> {
    let steps = it.statements[0].and_ancestors().take_while(|step| *step != it.host);
    let mut found = Vec::new();
    for (step, around) in steps.filter_map(|step| Some((step, step.parent()?))) {
        found.extend(around.either("condition value").filter(|test| {
            *test != step && around.is_a("if_statement while_statement for_statement switch_statement")
        }));
        for earlier in
            around.children().take_while(|it| *it != step).filter(|_| around.is_a(it.doc.kinds.blocks))
        {
            let tests = std::iter::successors(Some(earlier), |it| it.field("alternative")?.first_child());
            let is_decisive = |test: &Node<'a>| {
                test.field("consequence").is_some_and(|way| {
                    flow::ends_flow(it.doc, way)
                        || way.and_descendants().any(|node| {
                            node.is_a("break_statement continue_statement assignment_expression")
                                || is_assertion(node)
                        })
                })
            };
            found.extend(tests.filter(is_decisive).filter_map(|it| it.field("condition")));
            found.extend(Some(earlier.bare()).filter(|call| is_assertion(*call)));
        }
    }
    found
}

/// Which calls assert, or never return, is in types that we do not follow; these are the usual names.
fn is_assertion(node: Node<'_>) -> bool {
    let name = called_name(node).filter(|_| node.is_a("call_expression"));
    name.is_some_and(|it| {
        ["assert", "invariant", "die", "fail"].iter().any(|word| it.text().starts_with(word))
    })
}

/// Whether the call with these arguments may tell their types.
fn may_be_guard<'a>(it: &Extraction<'_, 'a>, arguments: Node<'a>) -> bool {
    let Some(call) = arguments.parent() else { return false };
    match it.types.of(it.doc, call) {
        Some(result) if result.text == "boolean" => called_name(call).is_some_and(|it| it.is("isArray")),
        Some(result) => {
            result.text.contains(" is ")
                || result.text.starts_with("asserts")
                || result.text.starts_with("ReturnType")
        }
        None => true,
    }
}

/// A class or an interface is none.
fn may_be_union(it: &Extraction<'_, '_>, ty: &str) -> bool {
    let meaning = it.types.meaning(it.doc.file, generic_parts(ty).0);
    !ty.ends_with("[]")
        && !matches!(meaning, Meaning::Project(decl) if matches!(decl.symbol().kind, Kind::Class | Kind::Interface))
}

fn without_nullish(ty: &str) -> Vec<&str> {
    text::split_outside(ty, b'|')
        .into_iter()
        .filter(|it| !is_among(it, "undefined null") && !it.is_empty())
        .collect()
}

pub(super) fn defined(ty: &str) -> String {
    if ty.contains("=>") && !ty.starts_with('(') { ty.to_owned() } else { without_nullish(ty).join(" | ") }
}

pub(super) fn type_at_lines<'a>(it: &Extraction<'_, 'a>, variable: &Variable<'a>) -> Result<String> {
    let ty = it.type_of(variable)?;
    if it.is_given_a_type(variable) || is_among(&ty, UNNARROWED) {
        return Ok(ty);
    }
    let (conditions, is_union) =
        (conditions(it), text::split_outside(&ty, b'|').len() > 1 || ty == "unknown");
    let last = it.last();
    let earlier = || variable.outside.iter().copied().filter(|name| name.start() < it.lines.start);
    let tests: Vec<Node<'a>> = earlier().filter(|name| conditions.iter().any(|it| it.holds(*name))).collect();
    let is_guard = |name: &Node<'a>| {
        name.parent().is_some_and(|around| {
            around.is_a("arguments") && may_be_guard(it, around)
                || around.has("instanceof")
                || around.has("typeof")
                || around.has("in")
                || around.is_a("member_expression")
                    && around.parent().is_some_and(|it| {
                        it.has("===") || it.has("!==") || it.is_a("parenthesized_expression")
                    })
        })
    };
    let is_set = variable
        .declaration
        .parent()
        .is_some_and(|it| it.is_a("variable_declarator") && it.has("=") && it.field("type").is_some())
        || earlier().any(|name| is_written(it.doc, name));
    let is_asserted_inside = variable
        .inside
        .iter()
        .all(|name| name.parent().is_some_and(|it| it.is_a("non_null_expression as_expression")));
    // Lines that use it with no test of their own compile only if it is surely there.
    let is_used = |name: &Node<'a>| {
        name.field_name() == "object" && name.parent().is_some_and(|it| !it.has("optional_chain"))
    };
    let is_tested_inside = variable
        .inside
        .iter()
        .any(|name| name.ancestors().take(3).any(|it| it.field_name() == "condition" || it.has("&&")));
    if without_nullish(&ty).len() == 1
        && is_union
        && !tests.iter().any(is_guard)
        && !variable.is_written
        && !is_tested_inside
    {
        let is_known = tests.iter().any(|name| {
            name.parent().is_some_and(|it| {
                it.field_name() == "condition"
                    && it.parent().and_then(|it| it.field("consequence")).is_some_and(|way| way.holds(last))
            })
        });
        if is_known || variable.inside.iter().any(is_used) {
            return Ok(defined(&ty));
        }
    }
    if !is_asserted_inside
        && (tests.iter().any(|name| {
            is_guard(name)
                && (is_union
                    || !name.parent().is_some_and(|it| it.is_a("member_expression"))
                    || may_be_union(it, &ty))
        }) || is_union && (is_set || !tests.is_empty()))
    {
        refuse!(
            "the code before the lines narrows `{0}` from `{ty}`; give its type there with --type '{0}=TYPE'",
            variable.name
        );
    }
    Ok(ty)
}

/// A test of `a.b` holds only in the function that made it.
pub(super) fn check_members<'a>(it: &Extraction<'_, 'a>) -> Result<()> {
    let is_whole = |node: &Node<'a>| node.is_a("member_expression") && node.field_name() != "function";
    for tested in conditions(it).into_iter().flat_map(|it| it.and_descendants()).filter(is_whole) {
        let ty = it.types.of(it.doc, tested).map(|it| it.text);
        let is_guarded =
            tested.parent().is_some_and(|around| around.is_a("arguments") && may_be_guard(it, around))
                || tested.parent().is_some_and(|it| it.has("instanceof") || it.has("typeof"));
        let may_narrow = ty.is_none_or(|ty| !is_among(&ty, UNNARROWED) && (is_guarded || ty.contains('|')));
        let relies = |node: &Node<'a>| {
            node.bytes() == tested.bytes()
                && !is_written(it.doc, *node)
                && !node.parent().is_some_and(|it| it.is_a("non_null_expression as_expression"))
        };
        if let Some(again) = it.nodes().find(relies).filter(|_| may_narrow) {
            refuse!(
                "the lines may rely on an earlier test of `{}`, at {}",
                tested.text(),
                it.doc.site(again.start())
            );
        }
    }
    Ok(())
}

/// What a test in the lines rules out, by throwing, is not known to the code after their call.
pub(super) fn check_later_code<'a>(it: &Extraction<'_, 'a>) -> Result<()> {
    let test = |statement: &Node<'a>| match statement.field("consequence") {
        Some(way) => statement
            .field("condition")
            .filter(|_| flow::ends_flow(it.doc, way) || way.and_descendants().any(is_assertion)),
        None => Some(statement.bare()).filter(|call| is_assertion(*call)),
    };
    let is_whole = |node: &Node<'a>| {
        node.is_a("identifier member_expression") && !matches!(node.field_name(), "function" | "object")
    };
    for tested in it.statements.iter().filter_map(test).flat_map(|it| it.and_descendants()).filter(is_whole) {
        let is_guarded = tested.parent().is_some_and(|around| {
            around.is_a("arguments") || around.has("instanceof") || around.has("typeof")
        });
        let may_narrow = it
            .types
            .of(it.doc, tested)
            .is_none_or(|ty| !is_among(&ty.text, UNNARROWED) && (is_guarded || ty.text.contains('|')));
        let is_returned = it.outputs.iter().any(|output| tested.is(output.name));
        let later = it.function.descendants().find(|node| {
            it.is_after(*node) && node.bytes() == tested.bytes() && node.kind() == tested.kind()
        });
        if let Some(again) = later.filter(|_| may_narrow && !is_returned && !it.leaves) {
            refuse!(
                "later code may rely on the lines' test of `{}`, at {}",
                tested.text(),
                it.doc.site(again.start())
            );
        }
    }
    Ok(())
}
