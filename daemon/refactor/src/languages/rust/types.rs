//! Rust's types, where they follow from what is written.

use aracne_model::Kind;

use crate::Result;
use crate::code::family::parent;
use crate::code::functions::called_name;
use crate::code::types::{Meaning, Spelled, Types, generic_parts};
use crate::code::{Doc, Node, Walk, is_among, text};

const NUMBERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";
/// Methods of the library, by what they give.
const METHODS: [(&str, &str); 5] = [
    ("&[u8]", "as_bytes"),
    ("&str", "trim trim_start trim_end trim_matches"),
    ("usize", "len count len_utf8"),
    ("String", "to_string to_lowercase to_uppercase"),
    ("bool", "is_empty is_some is_none is_ok is_err contains contains_key starts_with ends_with any all"),
];
/// What these give is often decided by where it goes.
const INFERRED: &str = "parse collect into try_into default sum product None Ok Err new with_capacity vec as_ref borrow from_str";

/// What a reference refers to, and whether it may change that.
pub(super) fn referent(ty: &str) -> Option<(&str, bool)> {
    let rest = ty.strip_prefix('&')?;
    let rest = if rest.starts_with('\'') { rest.split_once(' ')?.1 } else { rest };
    Some(rest.strip_prefix("mut ").map_or((rest, false), |it| (it, true)))
}

/// Whether it holds a borrow that ends.
pub(super) fn borrows(ty: &str) -> bool {
    ty.replace("&'static", "").replace("'static", "").contains(['&', '\''])
}

pub(super) fn is_copy<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, ty: &str) -> bool {
    let (head, arguments) = generic_parts(ty);
    if let Some((_, is_mutable)) = referent(ty) {
        return !is_mutable;
    }
    if let Some(list) = ty.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        return text::split_outside(list, b',').iter().all(|it| it.is_empty() || is_copy(types, doc, it));
    }
    let derives = || {
        let Meaning::Project(decl) = types.meaning(doc.file, head) else { return false };
        types.scene.doc(decl.file).is_ok_and(|home| {
            home.preamble(home.statement(home.node_at(decl.symbol().at)))
                .any(|it| !it.is_comment() && text::has_word(it.bytes(), "Copy"))
        })
    };
    is_among(ty, NUMBERS)
        || is_among(ty, "bool char")
        || (head == "Option" || derives())
            && arguments.iter().all(|it| it.starts_with('\'') || is_copy(types, doc, it))
}

fn first_argument(ty: &str, heads: &str) -> Option<String> {
    let (head, arguments) = generic_parts(ty);
    arguments.first().filter(|_| is_among(head, heads) && !ty.starts_with('&')).map(|it| (*it).to_owned())
}

fn element(ty: &str) -> Option<String> {
    let ty = referent(ty).map_or(ty, |it| it.0);
    let listed = ty
        .strip_prefix('[')
        .and_then(|it| it.strip_suffix(']'))
        .map(|it| text::split_outside(it, b';')[0].to_owned());
    listed.or_else(|| first_argument(ty, "Vec VecDeque"))
}

/// Another function's lifetimes have no names here.
fn elided(ty: &str) -> String {
    let mut parts = ty.split('\'');
    let first = parts.next().unwrap_or_default().to_owned();
    let renamed = parts.map(|it| {
        if it.starts_with("static") {
            format!("'{it}")
        } else {
            format!("'_{}", it.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_'))
        }
    });
    renamed.fold(first, |all, it| all + &it).replace("&'_ ", "&")
}

pub(super) fn of_expression<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, node: Node<'a>) -> Option<Spelled<'a>> {
    let of = |field: &str| types.of(doc, node.either(field)?);
    let operator = node.field("operator").map(|it| it.kind()).unwrap_or_default();
    match node.kind() {
        "string_literal" | "raw_string_literal" if !node.bytes().starts_with(b"b") => {
            Spelled::new(doc, "&'static str")
        }
        "char_literal" => Spelled::new(doc, if node.bytes().starts_with(b"b") { "u8" } else { "char" }),
        "self" => {
            let own = node.inside("function_item")?.field("parameters")?.child("self_parameter")?;
            Spelled::new(
                doc,
                if !own.has("&") {
                    "Self"
                } else if own.has("mutable_specifier") {
                    "&mut Self"
                } else {
                    "&Self"
                },
            )
        }
        "boolean_literal" => Spelled::new(doc, "bool"),
        "integer_literal" | "float_literal" => Spelled::new(
            doc,
            NUMBERS.split(' ').find(|it| node.text().ends_with(it) && !node.text().starts_with("0x"))?,
        ),
        "type_cast_expression" => Spelled::written(doc, node.field("type")?).filter(|it| it.text != "_"),
        "reference_expression" => of("value")?
            .map(|it| Some(format!("&{}{it}", if node.has("mutable_specifier") { "mut " } else { "" }))),
        "unary_expression" if node.has("*") => {
            types.of(doc, node.first_child()?)?.map(|it| Some(referent(it)?.0.to_owned()))
        }
        "unary_expression" => {
            types.of(doc, node.first_child()?).filter(|it| it.text == "bool" || is_among(&it.text, NUMBERS))
        }
        "binary_expression" if is_among(operator, "== != < > <= >= && ||") => Spelled::new(doc, "bool"),
        "binary_expression" => of("left").filter(|it| is_among(&it.text, NUMBERS)),
        "try_expression" => types.of(doc, node.first_child()?)?.map(|it| first_argument(it, "Result Option")),
        "struct_expression" => {
            let name = node.field("name")?;
            let named = types.scene.named(doc.file, doc.reference(name)?)?;
            Spelled::written(doc, name).filter(|_| {
                name.is("Self")
                    || named.symbol().kind == Kind::Class
                        && named.detail().type_parameters.is_empty()
                        && name.is_a("type_identifier")
            })
        }
        "macro_invocation" => {
            Spelled::new(doc, "String").filter(|_| called_name(node).is_some_and(|it| it.is("format")))
        }
        "call_expression" => of_call(types, doc, node),
        _ => None,
    }
}

fn of_call<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, call: Node<'a>) -> Option<Spelled<'a>> {
    let (callee, name) = (call.field("function")?, called_name(call)?.text());
    let target = types.declaration(doc, call);
    if let Some(variant) = target
        .filter(|it| it.symbol().kind == Kind::Variant && parent(*it).detail().type_parameters.is_empty())
    {
        return Some(Spelled { text: parent(variant).name().to_owned(), file: variant.file });
    }
    if let Some(path) = callee.field("path").filter(|_| is_among(&name, "new default from with_capacity")) {
        let is_plain =
            |it: aracne_topology::Decl<'a>| it.detail().type_parameters.is_empty() && name == "default";
        let is_known = path.is("String")
            || path.text().contains("::<") && !path.text().contains('_')
            || types.declaration(doc, path).is_some_and(is_plain);
        return Spelled::new(doc, path.text().replace("::<", "<")).filter(|_| is_known);
    }
    let method = callee.field("function").unwrap_or(callee);
    let object = || types.of(doc, method.field("value")?);
    let given = || {
        Some(callee.field("type_arguments")?.first_child()?.text().into_owned())
            .filter(|it| !text::has_word(it, "_"))
    };
    match &*name {
        _ if target.is_some() || !method.is_a("field_expression") => None,
        "parse" => Spelled::new(doc, format!("Result<{0}, <{0} as std::str::FromStr>::Err>", given()?)),
        "collect" => Spelled::new(doc, given()?),
        "unwrap" | "expect" | "unwrap_or" | "unwrap_or_default" | "unwrap_or_else" => {
            object()?.map(|it| first_argument(it, "Result Option"))
        }
        "as_str" => {
            Spelled::new(doc, "&str").filter(|_| object().is_some_and(|it| it.text.ends_with("String")))
        }
        "clone" => object().filter(|it| referent(&it.text).is_none()),
        "to_owned" => object()?.map(|it| (referent(it)?.0 == "str").then(|| "String".to_owned())),
        _ => Spelled::new(doc, METHODS.iter().find(|it| is_among(&name, it.1))?.0),
    }
}

/// Of a name, or of any pattern.
pub(super) fn of_pattern<'a>(types: &Types<'_, 'a>, doc: Doc<'a>, pattern: Node<'a>) -> Option<Spelled<'a>> {
    let holder = pattern.parent()?;
    let value = |node: Node<'a>| types.of(doc, node.field("value")?)?.map(|it| Some(elided(it)));
    match holder.kind() {
        "mut_pattern" | "match_pattern" => of_pattern(types, doc, holder),
        "let_declaration" | "parameter" | "field_declaration" | "const_item" | "static_item"
            if holder.field("type").is_some() =>
        {
            Spelled::written(doc, holder.field("type")?)
                .filter(|it| !text::has_word(it.text.replace("'_", ""), "_"))
        }
        "let_declaration" | "let_condition" => value(holder),
        "match_arm" => value(holder.parent()?.parent()?),
        "for_expression" => {
            let source = holder.field("value")?;
            let lent =
                source.field("function").filter(|it| it.field("field").is_some_and(|it| it.is("iter")));
            let by_reference = |ty: &str, is_lent: bool| {
                Some(
                    ["&", "", "&mut "]
                        [if is_lent { 0 } else { referent(ty).map_or(1, |it| 2 * usize::from(it.1)) }]
                    .to_owned()
                        + &element(ty)?,
                )
            };
            value(lent.unwrap_or(holder))?.map(|it| by_reference(it, lent.is_some()))
        }
        "tuple_struct_pattern" if is_among(&holder.field("type")?.text(), "Some Ok") => {
            of_pattern(types, doc, holder)?.map(|it| match referent(it) {
                Some((inner, is_mutable)) => Some(format!(
                    "&{}{}",
                    if is_mutable { "mut " } else { "" },
                    first_argument(inner, "Option Result")?
                )),
                None => first_argument(it, "Option Result"),
            })
        }
        "tuple_struct_pattern" if !holder.has("remaining_field_pattern") => {
            let path = holder.field("type")?;
            let variant = types.declaration(doc, path).filter(|it| {
                it.symbol().kind == Kind::Variant && parent(*it).detail().type_parameters.is_empty()
            })?;
            let home = types.scene.doc(variant.file).ok()?;
            let index = holder.children().skip(1).position(|it| it == pattern)?;
            let field = Spelled::written(
                home,
                home.node_at(variant.symbol().at).parent()?.field("body")?.fields("type").nth(index)?,
            )?;
            let mark = referent(&of_pattern(types, doc, holder)?.text)
                .map_or("", |it| if it.1 { "&mut " } else { "&" });
            field.map(|it| (!text::has_word(it, "Self")).then(|| format!("{mark}{it}")))
        }
        "ref_pattern" => {
            let mark = if pattern.is_a("mut_pattern") { "&mut " } else { "&" };
            of_pattern(types, doc, holder)?.map(|it| referent(it).is_none().then(|| format!("{mark}{it}")))
        }
        "tuple_pattern" if !holder.has("remaining_field_pattern") => {
            let index = holder.all_children().take_while(|it| *it != pattern).filter(|it| it.is(",")).count();
            of_pattern(types, doc, holder)?.map(|it| {
                Some(
                    (*text::split_outside(it.strip_prefix('(')?.strip_suffix(')')?, b',').get(index)?)
                        .to_owned(),
                )
            })
        }
        _ => None,
    }
}

/// Whether an expression's type may depend on where it goes.
fn is_inferred(value: Node<'_>) -> bool {
    let name = if value.is_a("call_expression macro_invocation") {
        called_name(value)
    } else {
        Some(value).filter(|it| it.is_a("identifier"))
    };
    match (value.kind(), name.map(|it| it.text()).as_deref()) {
        ("struct_expression" | "type_cast_expression", _) => false,
        ("closure_expression", _) => true,
        (_, Some(name)) if is_among(name, INFERRED) => true,
        (_, Some(name))
            if !is_among(name, "Some unwrap expect map_err ok") && !name.starts_with("unwrap_") =>
        {
            false
        }
        _ => value.children().any(is_inferred),
    }
}

/// `as` does what a written type did for a number or a reference. Nothing does for inference.
pub(super) fn conversion(doc: Doc<'_>, value: Node<'_>, wanted: &str) -> Result<Option<[String; 2]>> {
    let is_coerced = text::has_word(wanted, "dyn") && referent(wanted).is_none()
        || text::has_word(wanted, "impl")
        || referent(wanted).is_some() && text::has_word(wanted, "Self");
    if is_inferred(value) || is_coerced {
        refuse!("the value's type may be inferred from `{wanted}`, at {}", doc.site(value.start()));
    }
    let is_literal = value.and_descendants().any(|it| it.is_a("integer_literal float_literal"))
        && !value.is_a("call_expression index_expression field_expression");
    Ok((referent(wanted).is_some() || is_among(wanted, NUMBERS) && is_literal)
        .then(|| [String::new(), format!(" as {}", elided(wanted))]))
}
