//! TypeScript's types, where they follow from what is written.

use aracne_model::{Flags, Kind, SymbolId};

use super::narrowing::defined;
use crate::code::functions::called_name;
use crate::code::types::{Spelled, Types, generic_parts};
use crate::code::{Doc, Node, Walk, is_among, text};

const TESTS: &str = "== != === !== < > <= >= instanceof in ! delete";
const ARITHMETIC: &str = "- * / % ** << >> >>> & | ^ ~";
/// Methods of strings and arrays, by what they give.
const METHODS: [(&str, &str); 3] = [
    ("number", "indexOf lastIndexOf findIndex charCodeAt push now"),
    ("string", "charAt substring substr trim toLowerCase toUpperCase toString join stringify"),
    ("boolean", "includes startsWith endsWith has hasOwnProperty isArray test some every"),
];

fn element(ty: &str) -> Option<String> {
    let plain = ty
        .trim_start_matches("readonly ")
        .strip_suffix("[]")
        .filter(|it| text::split_outside(it, b'|').len() == 1 && !it.contains("=>"));
    match (plain, generic_parts(ty)) {
        (Some(inner), _) => Some(inner.to_owned()),
        (_, ("Array" | "ReadonlyArray" | "Set" | "Iterable", arguments)) => {
            Some((*arguments.first()?).to_owned())
        }
        _ => (ty == "any").then(|| ty.to_owned()),
    }
}

pub(super) fn of_expression<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
    let of = |field: &str| types.of(doc, node.either(field)?);
    let is = |field: &str, ty: &str| of(field).is_some_and(|it| it.text == ty);
    let operator = node.field("operator").map(|it| it.kind()).unwrap_or_default();
    match node.kind() {
        "number" | "update_expression" if !node.bytes().ends_with(b"n") => Spelled::new(doc, "number"),
        "string" | "template_string" => Spelled::new(doc, "string"),
        "true" | "false" => Spelled::new(doc, "boolean"),
        "regex" => Spelled::new(doc, "RegExp"),
        "this" => node
            .inside(doc.kinds.functions)
            .filter(|it| it.parent().is_some_and(|it| it.is_a("class_body")) && !it.has("static"))
            .and_then(|_| Spelled::new(doc, "this")),
        "as_expression" => Spelled::written(doc, node.children().nth(1)?),
        "non_null_expression" => types.of(doc, node.first_child()?)?.map(|it| Some(defined(it))),
        "await_expression" => types.of(doc, node.first_child()?)?.map(|it| Some(format!("Awaited<{it}>"))),
        "assignment_expression" => of("right"),
        "ternary_expression" => of("consequence").filter(|it| is("alternative", &it.text)),
        "binary_expression" | "unary_expression" => match operator {
            _ if is_among(operator, TESTS) => Spelled::new(doc, "boolean"),
            _ if is_among(operator, ARITHMETIC) => Spelled::new(doc, "number"),
            "+" if is("left", "string") || is("right", "string") => Spelled::new(doc, "string"),
            "typeof" => Spelled::new(doc, "string"),
            "||" | "??" if is("left", "any") => of("left"),
            "||" | "??" => of("left")?.map(|it| Some(defined(it))).filter(|it| is("right", &it.text)),
            _ => of("left").filter(|it| is("right", &it.text)),
        },
        "new_expression" if node.is("new Map()") => Spelled::new(doc, "Map<any, any>"),
        "new_expression" if node.field("constructor")?.is("Array") && !node.has("type_arguments") => {
            Spelled::new(doc, "any[]")
        }
        "object" if node.first_child().is_none() => Spelled::new(doc, "{}"),
        "array"
            if node.first_child().is_some_and(|first| {
                node.children().all(|it| it.is_a("string number") && it.kind() == first.kind())
            }) =>
        {
            Spelled::new(doc, format!("{}[]", node.first_child()?.kind()))
        }
        "member_expression"
            if types.declaration(doc, node).is_some_and(|it| it.symbol().kind == Kind::Variant) =>
        {
            Spelled::written(doc, node.field("object")?)
        }
        "new_expression" => {
            let (class, arguments) = (node.field("constructor")?, node.field("type_arguments"));
            let is_plain = |decl: aracne_topology::Decl<'a>| {
                decl.symbol().kind == Kind::Class && decl.detail().type_parameters.is_empty()
            };
            let is_known = arguments.is_some()
                || types.declaration(doc, class).is_some_and(is_plain)
                || is_among(&class.text(), "Error Date RegExp");
            Spelled::new(doc, doc.spelled(class.span().to(arguments.unwrap_or(class).span())))
                .filter(|_| is_known)
        }
        "subscript_expression" => of("object")?.map(element),
        "member_expression" if is("object", "any") => of("object"),
        "member_expression" if !node.has("optional_chain") => {
            let is_length = is_among(&node.field("property")?.text(), "length size")
                && types.declaration(doc, node).is_none();
            Spelled::new(doc, "number").filter(|_| is_length)
        }
        "call_expression" if is("function", "any") => of("function"),
        "call_expression" => match (called_name(node)?, types.declaration(doc, node)) {
            (name, Some(callee)) => {
                let is_plain = callee.symbol().parent == SymbolId::FILE
                    && callee.detail().type_parameters.is_empty()
                    && !callee.symbol().is(Flags::IMPLEMENTATION);
                Spelled::new(doc, format!("ReturnType<typeof {}>", name.text()))
                    .filter(|_| is_plain && name.is_a("identifier"))
            }
            (name, None) => Spelled::new(doc, METHODS.iter().find(|it| is_among(&name.text(), it.1))?.0)
                .filter(|_| name.is_a("property_identifier")),
        },
        _ => None,
    }
}

pub(super) fn of_variable<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, name: Node<'a>) -> Option<Spelled<'a>> {
    let holder = name.parent().and_then(|it| {
        if it.is_a("rest_pattern") { it.parent().filter(|it| it.field("type").is_some()) } else { Some(it) }
    })?;
    if let Some(written) = holder.field("type") {
        let or_undefined = |it: &str| {
            if it.contains("=>") { format!("({it}) | undefined") } else { format!("{it} | undefined") }
        };
        return Spelled::written(doc, written)?
            .map(|it| Some(if holder.has("?") && it != "any" { or_undefined(it) } else { it.to_owned() }));
    }
    match holder.kind() {
        "for_in_statement" if holder.has("in") => Spelled::new(doc, "string"),
        "for_in_statement" => types.of(doc, holder.field("right")?)?.map(element),
        // Nothing gives the parameters of a declaration a type from outside.
        "required_parameter" | "optional_parameter" if !holder.has("=") => {
            let function = holder.parent()?.parent()?;
            Spelled::new(doc, "any").filter(|_| {
                function.is_a("function_declaration")
                    || function.parent().is_some_and(|it| it.is_a("class_body"))
            })
        }
        "variable_declarator" | "required_parameter" | "public_field_definition" => {
            types.of(doc, holder.field("value")?)
        }
        _ => None,
    }
}
