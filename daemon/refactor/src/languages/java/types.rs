//! Java's types, where they follow from what is written.

use crate::Result;
use crate::code::functions::called_name;
use crate::code::types::{Spelled, Types, generic_parts};
use crate::code::{Doc, Node, Walk, is_among};

/// The narrowest first.
const NUMBERS: [&str; 4] = ["int", "long", "float", "double"];
/// Methods of the library, by what they give.
const METHODS: [(&str, &str); 4] = [
    ("int", "length size indexOf lastIndexOf hashCode ordinal compareTo parseInt codePointAt"),
    ("String", "toString substring trim toLowerCase toUpperCase"),
    ("boolean", "isEmpty equals equalsIgnoreCase contains containsKey startsWith endsWith hasNext matches"),
    ("char", "charAt"),
];

fn promoted(ty: &str) -> Option<usize> {
    NUMBERS.iter().position(|it| *it == ty).or(is_among(ty, "byte short char").then_some(0))
}

pub(super) fn of_expression<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
    let of = |field: &str| types.of(doc, node.either(field)?);
    let operator = node.field("operator").map(|it| it.kind()).unwrap_or_default();
    let ends = |marks: [char; 2]| node.text().ends_with(marks);
    match node.kind() {
        "decimal_integer_literal" | "hex_integer_literal" => {
            Spelled::new(doc, if ends(['l', 'L']) { "long" } else { "int" })
        }
        "decimal_floating_point_literal" => {
            Spelled::new(doc, if ends(['f', 'F']) { "float" } else { "double" })
        }
        "character_literal" => Spelled::new(doc, "char"),
        "string_literal" => Spelled::new(doc, "String"),
        "true" | "false" | "instanceof_expression" => Spelled::new(doc, "boolean"),
        "cast_expression" => Spelled::written(doc, node.field("type")?),
        "object_creation_expression" => {
            Spelled::written(doc, node.field("type")?).filter(|it| !it.text.ends_with("<>"))
        }
        "array_creation_expression" => {
            let depth: usize = node
                .fields("dimensions")
                .map(|it| if it.is_a("dimensions") { it.text().matches('[').count() } else { 1 })
                .sum();
            Spelled::new(doc, format!("{}{}", node.field("type")?.text(), "[]".repeat(depth)))
        }
        "array_access" => of("array")?.map(|it| Some(it.strip_suffix("[]")?.to_owned())),
        "field_access" if node.field("field")?.is("length") => Spelled::new(doc, "int"),
        "ternary_expression" => {
            of("consequence").filter(|one| of("alternative").is_some_and(|other| other.text == one.text))
        }
        "unary_expression" | "binary_expression" if is_among(operator, "! == != < > <= >= && ||") => {
            Spelled::new(doc, "boolean")
        }
        "unary_expression" => Spelled::new(doc, NUMBERS[promoted(&of("operand")?.text)?]),
        "binary_expression" => match [of("left"), of("right")].map(|it| it.map(|it| it.text)) {
            sides if sides.iter().flatten().any(|it| it == "String") => Spelled::new(doc, "String"),
            [Some(left), Some(right)] if !operator.contains(['<', '>']) => {
                Spelled::new(doc, NUMBERS[promoted(&left)?.max(promoted(&right)?)])
            }
            _ => None,
        },
        "method_invocation" if types.declaration(doc, node).is_none() => {
            let name = called_name(node)?.text();
            Spelled::new(doc, METHODS.iter().find(|it| is_among(&name, it.1))?.0)
                .filter(|_| name != "length" || of("object").is_some_and(|it| it.text.starts_with("String")))
        }
        _ => None,
    }
}

pub(super) fn of_variable<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, name: Node<'a>) -> Option<Spelled<'a>> {
    let own = name.parent()?;
    let holder = if own.is_a("variable_declarator") { own.parent()? } else { own };
    let (written, more) = match holder.kind() {
        "spread_parameter" => (holder.children().find(|it| !it.is_a("modifiers"))?, "[]".into()),
        "catch_formal_parameter" => (holder.child("catch_type").filter(|it| !it.has("|"))?, "".into()),
        "instanceof_expression" => (holder.field("right")?, "".into()),
        _ => (holder.field("type")?, own.field("dimensions").map(|it| it.text()).unwrap_or_default()),
    };
    match written.is("var") {
        true => types.of(doc, own.field("value").filter(|_| !own.is_a("enhanced_for_statement"))?),
        false => Spelled::written(doc, written)?.map(|it| Some(format!("{it}{more}"))),
    }
}

/// A cast, since the type chooses among overloads and decides arithmetic.
pub(super) fn conversion<'a>(
    types: &Types<'_, 'a>,
    doc: Doc<'a>,
    value: Node<'a>,
    wanted: &str,
) -> Result<Option<[String; 2]>> {
    let is_function = value.is_a("lambda_expression method_reference null_literal");
    let is_inferred =
        |it: Node<'a>| it.is_a("method_invocation object_creation_expression") && types.of(doc, it).is_none();
    let has_arguments = !generic_parts(wanted).1.is_empty();
    if has_arguments && !is_function && (is_inferred(value) || value.is_a("ternary_expression")) {
        refuse!("the value's type may be inferred from `{wanted}`, at {}", doc.site(value.start()));
    }
    Ok(match value.kind() {
        "array_initializer" => Some([format!("new {wanted} "), String::new()]),
        // Nothing else is one of these.
        _ if is_among(wanted, "String boolean") && !is_function => None,
        _ => Some([format!("({wanted}) "), String::new()]),
    })
}
