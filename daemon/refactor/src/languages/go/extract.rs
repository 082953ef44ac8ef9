//! The function or method that some lines become.

use super::{is_receiver, types};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::{access_path, is_addressed, is_changed_in_part, is_written};
use crate::code::types::Spelled;
use crate::code::{Node, Walk};
use crate::steps::extract::{Extraction, Variable};

pub(super) fn write<'a>(it: &Extraction<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let (doc, (own, _)) = (it.doc, it.indentation());
    check_ties(it)?;
    let (mut parameters, mut arguments, mut spelled, mut pointed) =
        (Vec::new(), Vec::new(), String::new(), Vec::new());
    for input in &it.inputs {
        let ty = it.type_of(input)?;
        let is_pointed = needs_pointer(it, input, &ty);
        if is_pointed {
            dereference(it, input, &ty, patch)?;
            pointed.push(input.id);
        }
        parameters.push(code![input.code(doc), if is_pointed { " *" } else { " " }, &ty]);
        arguments.push(code![if is_pointed { "&" } else { "" }, input.code(doc)]);
        spelled += &format!(" {ty}");
    }
    let outputs: Vec<Variable<'a>> =
        it.outputs.iter().filter(|it| !pointed.contains(&it.id)).cloned().collect();
    let results: Vec<String> = match it.function.field("result").filter(|_| it.leaves) {
        Some(result) => types::results(&result.text()),
        None => outputs.iter().map(|output| it.type_of(output)).collect::<Result<_>>()?,
    };
    let result = match &results[..] {
        [] => String::new(),
        [only] => format!(" {only}"),
        _ => format!(" ({})", results.join(", ")),
    };
    let (generics, type_arguments) = it.type_parameters(&(spelled + &result));
    let named: Vec<Variable<'a>> = it.implied_results().into_iter().map(|id| it.variable(id)).collect();
    if named.iter().any(|it| it.name == "_" || pointed.contains(&it.id)) {
        refuse!("the lines return their function's named results, which cannot all be passed on");
    }
    for bare in it
        .own_nodes()
        .filter(|it| it.is_a("return_statement") && it.first_child().is_none() && !named.is_empty())
    {
        patch.replace(doc.file, bare.span(), code!["return ", it.names(&named)]);
    }
    let is_generic = it.host.field("receiver").is_some_and(|it| it.bytes().contains(&b'['));
    let receiver =
        it.receiver().filter(|own| !own.inside.is_empty() || is_generic).zip(it.host.field("receiver"));
    if let Some((own, written)) = &receiver {
        let is_copy = !written.bytes().contains(&b'*');
        let changes =
            |name: &&Node<'a>| is_written(doc, **name) || is_copy && is_changed_in_part(doc, **name);
        if let Some(change) = own.inside.iter().find(changes) {
            refuse!("the lines change their copy of the receiver, at {}", doc.site(change.start()));
        }
    }
    let object = receiver.as_ref().map(|it| code![it.0.code(doc), "."]).unwrap_or_default();
    let type_arguments =
        if type_arguments.is_empty() { String::new() } else { format!("[{}]", type_arguments.join(", ")) };
    let call = code![object, it.name, type_arguments, "(", Code::joined(arguments, ", "), ")"];
    let declare = |variable: &Variable<'a>, before: &str, after: &str| {
        Ok(code![before, "var ", variable.code(doc), " ", it.type_of(variable)?, "\n", after])
    };
    let call = match (it.leaves, results.is_empty()) {
        (true, false) => code!["return ", call],
        (true, true) if !it.is_at_end() => code![call, "\n", own, "return"],
        (_, true) => call,
        _ if outputs.iter().all(|it| it.is_fresh) => code![it.names(&outputs), " := ", call],
        _ => {
            let fresh: Vec<Code> = outputs
                .iter()
                .filter(|it| it.is_fresh)
                .map(|it| declare(it, "", own))
                .collect::<Result<_>>()?;
            code![Code::joined(fresh, ""), it.names(&outputs), " = ", call]
        }
    };
    let declared: Vec<Code> = it.redeclared.iter().map(|it| declare(it, "\t", "")).collect::<Result<_>>()?;
    let ending =
        if outputs.is_empty() { Code::default() } else { code!["\treturn ", it.names(&outputs), "\n"] };
    let receiver = receiver.map(|it| code![doc.copy(it.1), " "]).unwrap_or_default();
    let head =
        code!["func ", receiver, it.name, generics, "(", Code::joined(parameters, ", "), ")", result, " {\n"];
    let body = it.take_out(patch, call, "\t");
    it.put_after(patch, doc.top(it.anchor), code![head, Code::joined(declared, ""), body, ending, "}\n"])
}

fn check_ties<'a>(it: &Extraction<'_, 'a>) -> Result<()> {
    let doc = it.doc;
    let is_introspecting =
        |node: &Node<'a>| node.is("recover") || node.is("runtime.Caller") || node.is("runtime.Callers");
    if let Some(tie) = it.own_nodes().find(is_introspecting) {
        refuse!("the lines are tied to their function, at {}", doc.site(tie.start()));
    }
    let is_constant = |it: &&Variable<'a>| it.declaration.parent().is_some_and(|it| it.is_a("const_spec"));
    if let Some(constant) = it.inputs.iter().chain(&it.outputs).find(is_constant) {
        refuse!("`{}` is a constant, and would become a variable", constant.name);
    }
    match it
        .outputs
        .iter()
        .filter(|it| it.is_fresh)
        .flat_map(|it| &it.inside)
        .find(|name| is_addressed(access_path(doc, **name)))
    {
        Some(name) => refuse!(
            "`{}` would be copied after its address is taken, at {}",
            name.text(),
            doc.site(name.start())
        ),
        None => Ok(()),
    }
}

/// Whether a copy would hide what the lines do to it, or what others do meanwhile.
fn needs_pointer<'a>(it: &Extraction<'_, 'a>, input: &Variable<'a>, ty: &str) -> bool {
    let doc = it.doc;
    // `var b bytes.Buffer` holds its parts; what a call gives, or a caller passes, is taken to refer to them.
    let is_made_here = || {
        doc.statement(input.declaration).is_a("var_declaration")
            && !input.outside.iter().any(|it| is_written(doc, *it))
            || doc
                .statement(input.declaration)
                .field("right")
                .is_some_and(|it| it.bare().is_a("composite_literal"))
    };
    let holds_parts = Spelled::new(doc, ty).and_then(|ty| types::holds_its_parts(&it.types, &ty));
    let is_sliced = |name: &Node<'a>| name.parent().is_some_and(|it| it.is_a("slice_expression"));
    input.inside.iter().chain(&input.outside).any(|name| is_addressed(*name))
        && (input.is_written
            || holds_parts != Some(false)
            || input.inside.iter().any(|name| is_addressed(*name)))
        || holds_parts != Some(false) && input.inside.iter().any(|name| is_changed_in_part(doc, *name))
        || holds_parts.unwrap_or_else(is_made_here)
            && input.inside.iter().any(|name| is_receiver(doc, *name) || is_sliced(name))
}

fn dereference<'a>(it: &Extraction<'_, 'a>, input: &Variable<'a>, ty: &str, patch: &mut Patch) -> Result<()> {
    let doc = it.doc;
    let is_struct = Spelled::new(doc, ty).and_then(|ty| types::holds_its_parts(&it.types, &ty)) == Some(true);
    for &name in &input.inside {
        let around = name.parent().unwrap_or(name);
        match name.field_name() {
            _ if is_written(doc, name) && doc.statement(name).is_a("short_var_declaration") => {
                refuse!(
                    "`{}` must be passed by its address, which `:=` cannot assign through, at {}",
                    input.name,
                    doc.site(name.start())
                )
            }
            _ if is_addressed(name) => patch.replace(doc.file, around.span(), doc.copy(name)),
            "operand" if is_struct && around.is_a("selector_expression") => {}
            "operand" | "function" if !around.is_a("unary_expression") => {
                patch.replace(doc.file, name.span(), doc.copy(name).within("(*", ")"))
            }
            _ => patch.prefix(doc.file, name.span(), "*"),
        }
    }
    Ok(())
}
