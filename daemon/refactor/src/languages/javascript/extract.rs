//! The function or method that some lines become.

use super::{is_typed, narrowing, semicolon};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::is_written;
use crate::code::{Node, Walk};
use crate::steps::extract::{Extraction, Variable};

pub(super) fn write<'a>(it: &Extraction<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let (doc, (own, level), end) = (it.doc, it.indentation(), semicolon(it.doc));
    let (uses_this, class) =
        (check_ties(it)?, it.anchor.parent().filter(|it| it.is_a("class_body")).and_then(|it| it.parent()));
    let is_member = class.is_some() && (it.host == it.anchor || it.host.is_a("arrow_function"));
    let is_static = it.anchor.has("static");
    let is_method = is_member
        && (uses_this
            || it.nodes().any(|it| it.is_a("private_property_identifier"))
            || is_typed(doc) && it.host.descendants().any(|it| it.is_a("this")));
    let beside = class.filter(|_| !is_method).map_or(it.anchor, |class| doc.statement(class));
    let outer = doc.indentation(beside);
    let inner = format!("{outer}{level}");

    let (mut spelled, mut parameters) = (String::new(), Vec::new());
    if uses_this && !is_method && is_typed(doc) {
        let declared = it
            .host
            .field("parameters")
            .and_then(|it| it.first_child())
            .filter(|it| it.bytes().starts_with(b"this"));
        let Some(declared) = declared else {
            refuse!("the lines use `this`, whose type the code does not spell")
        };
        parameters.push(doc.copy(declared));
    }
    for input in &it.inputs {
        let ty =
            if is_typed(doc) { format!(": {}", narrowing::type_at_lines(it, input)?) } else { String::new() };
        spelled += &ty;
        parameters.push(code![input.code(doc), ty]);
    }
    if is_typed(doc) {
        narrowing::check_members(it)?;
        narrowing::check_later_code(it)?;
    }
    let result = result(it);
    let (generics, type_arguments) = it.type_parameters(&(spelled + &result));
    let (asynchronous, awaited) = if it.awaits() { ("async ", "await ") } else { ("", "") };
    let type_arguments =
        if type_arguments.is_empty() { String::new() } else { format!("<{}>", type_arguments.join(", ")) };
    let arguments = it.inputs.iter().map(|it| it.code(doc));
    let call = match (is_method, uses_this) {
        (true, _) => code!["this.", it.name, type_arguments, "(", Code::joined(arguments, ", ")],
        (_, true) => {
            code![it.name, ".call(", Code::joined([Code::from("this")].into_iter().chain(arguments), ", ")]
        }
        _ => code![it.name, type_arguments, "(", Code::joined(arguments, ", ")],
    };
    let (call, returned) = taken(it, code![awaited, call, ")"], own, end)?;
    let declare = |variable: &Variable<'a>| {
        let ty = it
            .type_of(variable)
            .ok()
            .filter(|_| is_typed(doc))
            .map(|ty| format!(": {ty}"))
            .unwrap_or_default();
        code![
            &inner,
            if keyword(it, variable) == "var" { "var " } else { "let " },
            variable.code(doc),
            ty,
            end,
            "\n"
        ]
    };
    let declared = Code::joined(it.redeclared.iter().map(declare), "");
    let ending = returned.map(|value| format!("{inner}return {value}{end}\n")).unwrap_or_default();
    let modifiers = match is_method {
        true => [
            if is_typed(doc) { "private " } else { "" },
            if is_static { "static " } else { "" },
            asynchronous,
        ]
        .concat(),
        false => format!("{asynchronous}function "),
    };
    let body = it.take_out(patch, call, &inner);
    let head =
        code![outer, modifiers, it.name, generics, "(", Code::joined(parameters, ", "), ")", result, " {\n"];
    it.put_after(patch, beside, code![head, declared, body, ending, outer, "}\n"])
}

/// Gives whether the lines use their function's `this`.
fn check_ties<'a>(it: &Extraction<'_, 'a>) -> Result<bool> {
    let doc = it.doc;
    let is_the_hosts = |node: &Node<'a>| {
        !node
            .ancestors()
            .take_while(|around| it.holds(*around))
            .any(|it| it.is_a(doc.kinds.functions) && !it.is_a("arrow_function"))
    };
    let is_constructor = it.host.field("name").is_some_and(|it| it.is("constructor"));
    let is_tied = |node: &Node<'a>| {
        let initialises = node.is_a("this")
            && is_constructor
            && is_typed(doc)
            && node.parent().is_some_and(|it| is_written(doc, it));
        let is_base =
            node.is_a("super") && (node.field_name() == "function" || !it.anchor.is_a("method_definition"));
        initialises || is_base || node.is_a("identifier") && (node.is("arguments") || node.is("eval"))
    };
    if let Some(tie) = it.nodes().filter(is_the_hosts).find(is_tied) {
        refuse!("the lines are tied to their function by `{}`, at {}", tie.text(), doc.site(tie.start()));
    }
    Ok(it.nodes().filter(is_the_hosts).any(|it| it.is_a("this super")))
}

/// The annotation, with its colon, where inference would give another type.
fn result(it: &Extraction<'_, '_>) -> String {
    let written = it
        .function
        .field("return_type")
        .filter(|ty| ty.is_a("type_annotation") && it.function.has("async") == it.awaits());
    match (it.leaves && is_typed(it.doc), it.own_nodes().any(|it| it.is_a("return_statement"))) {
        (true, false) if !it.awaits() => ": never".to_owned(),
        (true, true) => written.map(|ty| ty.text().into_owned()).unwrap_or_default(),
        _ => String::new(),
    }
}

fn keyword<'a>(it: &Extraction<'_, 'a>, variable: &Variable<'a>) -> &'static str {
    match variable
        .declaration
        .inside("variable_declaration lexical_declaration")
        .filter(|around| it.doc.statement(*around) == it.doc.statement(variable.declaration))
    {
        Some(declaration) if declaration.is_a("variable_declaration") => "var",
        _ if variable.outside.iter().any(|name| is_written(it.doc, *name)) => "let",
        _ => "const",
    }
}

/// The statements that make the call and take its results, and what the new function returns for them.
fn taken<'a>(
    it: &Extraction<'_, 'a>,
    call: Code,
    indentation: &str,
    end: &str,
) -> Result<(Code, Option<String>)> {
    let doc = it.doc;
    if it.outputs.is_empty() {
        let gives_none =
            it.function.has("set") || it.function.field("name").is_some_and(|it| it.is("constructor"));
        let has_value = it.own_nodes().any(|it| it.is_a("return_statement") && it.first_child().is_some());
        return Ok(match it.leaves {
            true if has_value
                || !gives_none && !it.is_at_end()
                || it.last().is_a("throw_statement") && !gives_none =>
            {
                (code!["return ", call, end], None)
            }
            true if !it.is_at_end() => (code![call, end, "\n", indentation, "return", end], None),
            _ => (code![call, end], None),
        });
    }
    let annotation = |variable: &Variable<'a>| {
        variable
            .declaration
            .parent()
            .and_then(|it| it.field("type"))
            .map(|ty| doc.copy(ty))
            .unwrap_or_default()
    };
    let fresh: Vec<&Variable<'a>> = it.outputs.iter().filter(|it| it.is_fresh).collect();
    let is_unset = |it: &&&Variable<'a>| {
        it.declaration.parent().is_some_and(|holder| holder.is_a("variable_declarator") && !holder.has("="))
            && !it.is_written
    };
    if let Some(unset) = fresh.iter().find(is_unset) {
        refuse!("`{}` is only declared in the lines, and is used after them", unset.name);
    }
    if let [only] = &it.outputs[..] {
        let declared = if only.is_fresh {
            code![keyword(it, only), " ", only.code(doc), annotation(only)]
        } else {
            only.code(doc)
        };
        return Ok((code![declared, " = ", call, end], Some(only.name.to_owned())));
    }
    let pattern = it.names(&it.outputs).within("{ ", " }");
    let names: Vec<&str> = it.outputs.iter().map(|it| it.name).collect();
    let is_plain = |variable: &&Variable<'a>| {
        annotation(variable) == Code::default() || keyword(it, variable) == "const"
    };
    let statements = if fresh.len() == it.outputs.len() && fresh.iter().all(is_plain) {
        let widest = ["var", "let"]
            .into_iter()
            .find(|word| fresh.iter().any(|variable| keyword(it, variable) == *word));
        code![widest.unwrap_or("const"), " ", pattern, " = ", call, end]
    } else {
        let declare = |variable: &&Variable<'a>| {
            code![
                if keyword(it, variable) == "var" { "var " } else { "let " },
                variable.code(doc),
                annotation(variable),
                end,
                "\n",
                indentation
            ]
        };
        code![
            Code::joined(fresh.iter().map(declare), ""),
            if end.is_empty() { ";(" } else { "(" },
            pattern,
            " = ",
            call,
            ")",
            end
        ]
    };
    Ok((statements, Some(format!("{{ {} }}", names.join(", ")))))
}
