//! The method that some lines become.

use super::has_modifier;
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::{is_overwritten, is_written};
use crate::code::{Node, Walk, is_among};
use crate::steps::extract::{Extraction, Variable, flow};

pub(super) fn write<'a>(it: &Extraction<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let (doc, (own, level), member) = (it.doc, it.indentation(), member_around(it.host));
    check_final_fields(it)?;
    let outer = doc.indentation(member);
    let inner = format!("{outer}{level}");
    let mut spelled = String::new();
    let mut declare = |variable: &Variable<'a>| {
        let ty = it.type_of(variable)?;
        spelled += &format!(" {ty}");
        Ok(code![ty, " ", variable.code(doc)])
    };
    let parameters: Vec<Code> = it.inputs.iter().map(&mut declare).collect::<Result<_>>()?;
    let declared: Vec<Code> =
        it.redeclared.iter().map(|it| Ok(code![&inner, declare(it)?, ";\n"])).collect::<Result<_>>()?;
    let call = code![it.name, "(", it.names(&it.inputs), ");"];
    let (result, call, ending) = match &it.outputs[..] {
        [] if it.leaves => match result_of_function(it)? {
            Some(ty) => (ty, code!["return ", call], Code::default()),
            None if it.is_at_end() => ("void".to_owned(), call, Code::default()),
            None => ("void".to_owned(), code![call, "\n", own, "return;"], Code::default()),
        },
        [] => ("void".to_owned(), call, Code::default()),
        [only] => {
            check_is_assigned(it, only)?;
            let is_final = has_modifier(doc.statement(only.declaration), "final");
            let target = if only.is_fresh {
                code![if is_final { "final " } else { "" }, declare(only)?]
            } else {
                only.code(doc)
            };
            (it.type_of(only)?, code![target, " = ", call], code![&inner, "return ", only.code(doc), ";\n"])
        }
        [first, second, ..] => refuse!(
            "both `{}` and `{}` are used after the lines, and a method has one result",
            first.name,
            second.name
        ),
    };
    let throws = thrown(it);
    let (generics, names) = it.type_parameters(&format!("{spelled} {result} {throws}"));
    let is_static = has_modifier(member, "static") || member.is_a("static_initializer constant_declaration");
    let modifiers = code![
        "private ",
        if is_static { "static " } else { "" },
        generics,
        if names.is_empty() { "" } else { " " }
    ];
    let head = code![
        outer,
        modifiers,
        result,
        " ",
        it.name,
        "(",
        Code::joined(parameters, ", "),
        ")",
        throws,
        " {\n"
    ];
    let body = it.take_out(patch, call, &inner);
    it.put_after(patch, member, code![head, Code::joined(declared, ""), body, ending, outer, "}\n"])
}

fn member_around(node: Node<'_>) -> Node<'_> {
    node.and_ancestors()
        .find(|it| it.parent().is_some_and(|it| it.is_a(super::kinds::KINDS.bodies)))
        .unwrap_or(node)
}

/// Nothing for `void`.
fn result_of_function(it: &Extraction<'_, '_>) -> Result<Option<String>> {
    let gives_value =
        it.function.descendants().any(|node| node.is_a("return_statement") && node.first_child().is_some());
    if it.function.is_a("lambda_expression") && gives_value {
        refuse!("the lines end a lambda, whose result has no written type");
    }
    Ok(it.function.field("type").filter(|it| !it.is("void")).map(|it| it.text().into_owned()))
}

fn check_is_assigned<'a>(it: &Extraction<'_, 'a>, output: &Variable<'a>) -> Result<()> {
    let writes: Vec<Node<'a>> =
        output.inside.iter().copied().filter(|name| is_overwritten(it.doc, *name)).collect();
    let has_value = output.declaration.parent().is_some_and(|it| it.has("="));
    if output.is_fresh
        && !has_value
        && !it.statements.iter().any(|statement| flow::assigns(it.doc, *statement, &writes))
    {
        refuse!("`{}` is used after the lines, and they may not give it a value", output.name);
    }
    Ok(())
}

fn check_final_fields<'a>(it: &Extraction<'_, 'a>) -> Result<()> {
    let (doc, scene) = (it.doc, it.types.scene);
    let is_final = |target: &Node<'a>| {
        let field =
            doc.reference(target.field("field").unwrap_or(*target)).and_then(|it| scene.named(doc.file, it));
        let declaration = field
            .filter(|it| it.file.id == doc.file.id && it.symbol().kind == aracne_model::Kind::Field)
            .map(|it| doc.statement(doc.node_at(it.symbol().at)));
        declaration.is_some_and(|around| has_modifier(around, "final") && !it.holds(around))
    };
    match it.nodes().filter(|it| it.is_a("identifier field_access") && is_written(doc, *it)).find(is_final) {
        Some(target) => refuse!(
            "only this code may assign the final `{}`, at {}",
            target.text(),
            doc.site(target.start())
        ),
        None => Ok(()),
    }
}

/// All that the code around the lines lets them throw, as a clause.
fn thrown(it: &Extraction<'_, '_>) -> String {
    let tries = it.statements[0]
        .ancestors()
        .take_while(|step| *step != it.function)
        .filter(|step| step.field_name() == "body");
    let clauses =
        tries.filter_map(|it| it.parent()).flat_map(|it| it.children()).filter(|it| it.is_a("catch_clause"));
    let caught = clauses.filter_map(|it| it.child("catch_formal_parameter")?.child("catch_type"));
    let mut names: Vec<String> = caught
        .chain(it.function.child("throws"))
        .flat_map(|it| it.children())
        .map(|it| it.text().into_owned())
        .collect();
    names.retain(|it| !is_among(it, "RuntimeException IllegalArgumentException IllegalStateException NumberFormatException NullPointerException"));
    names.sort();
    names.dedup();
    let may_throw = it.own_nodes().any(|node| {
        node.is_a(it.doc.kinds.calls) || node.is_a("throw_statement try_with_resources_statement")
    });
    if names.is_empty() || !may_throw { String::new() } else { format!(" throws {}", names.join(", ")) }
}
