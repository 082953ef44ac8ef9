//! The function or method that some lines become.

use aracne_model::{Kind, Spaces};

use super::borrows::{Passing, check_is_not_lent, dereference, is_declared_mutable, may_change, passing};
use super::conditions;
use super::types::{borrows, referent};
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::effects::is_written;
use crate::code::functions::{called_name, statements};
use crate::code::types::generic_parts;
use crate::code::{Doc, Node, Walk, is_among, text};
use crate::steps::extract::{Extraction, Variable};

/// Other crates' macros that are known to leave the function.
const LEAVING_MACROS: &str = "bail ensure try r#try ready";

pub(super) fn write<'a>(it: &Extraction<'_, 'a>, patch: &mut Patch) -> Result<()> {
    let (doc, (_, level)) = (it.doc, it.indentation());
    check_ties(it)?;
    let (mut parameters, mut arguments, mut spelled, mut lent) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for input in &it.inputs {
        let ty = outside_trait(it, &it.type_of(input)?);
        let passing = passing(it, input, &ty);
        let mark = ["", "&", "&mut "][passing as usize];
        if passing != Passing::Value {
            dereference(doc, input, passing, patch);
            lent.push(input.id);
        }
        if passing != Passing::Shared && !super::types::is_copy(&it.types, doc, &ty) {
            check_is_not_lent(it, input.name)?;
        }
        let is_mutable = passing == Passing::Value
            && is_declared_mutable(input)
            && input.inside.iter().any(|it| may_change(doc, *it));
        parameters.push(code![if is_mutable { "mut " } else { "" }, input.code(doc), ": ", mark, &ty]);
        arguments.push(code![mark, input.code(doc)]);
        spelled.push(format!("{mark}{ty}"));
    }
    let receiver = receiver(it)?;
    let outputs: Vec<Variable<'a>> = it.outputs.iter().filter(|it| !lent.contains(&it.id)).cloned().collect();
    let Ending { result, before, after, last } = Ending::of(it, &outputs)?;
    let result = outside_trait(it, &result);
    for path in it.nodes().filter(|node| {
        node.is_a("scoped_identifier scoped_type_identifier")
            && node.field("path").is_some_and(|it| it.is("Self"))
    }) {
        let meant = outside_trait(it, &path.text());
        if !path.is(&meant) {
            patch.replace(
                doc.file,
                path.span(),
                if meant.contains('<') { format!("<{meant}>") } else { meant },
            );
        }
    }
    check_lifetimes(it, &result, &spelled, receiver)?;
    let signature = spelled.join(" ") + &result;
    let (generics, names) = type_parameters(it, &signature);
    let bounds = if generics == Code::default() { Code::default() } else { bounds(doc, it.host) };

    let block = it.host.parent().and_then(|it| it.parent()).filter(|it| it.is_a("impl_item trait_item"));
    let mut declared =
        block.and_then(|it| it.field("type_parameters")).into_iter().flat_map(|it| it.children());
    let is_generic = declared.any(|list| {
        text::words(&list.text()).next().is_some_and(|name| {
            it.has_word(name)
                || text::has_word(
                    signature.clone()
                        + &it
                            .host
                            .field("type_parameters")
                            .filter(|_| generics != Code::default())
                            .map(|it| it.text())
                            .unwrap_or_default(),
                    name,
                )
        })
    });
    let is_associated =
        receiver.is_some() || is_generic || it.has_word("Self") || text::has_word(&signature, "Self");
    let beside = block.filter(|block| !is_associated || block.field("trait").is_some()).unwrap_or(it.anchor);
    let wrapper =
        block.filter(|_| is_associated).map(|block| inherent_block(it, block)).transpose()?.flatten();
    let outer = doc.indentation(if is_associated { it.anchor } else { beside });
    let inner = format!("{outer}{level}");

    let turbofish = if names.is_empty() { String::new() } else { format!("::<{}>", names.join(", ")) };
    let path = if receiver.is_some() {
        "self."
    } else if is_associated {
        "Self::"
    } else {
        ""
    };
    let call = code![
        before,
        path,
        it.name,
        turbofish,
        "(",
        Code::joined(arguments, ", "),
        ")",
        if it.awaits() { ".await" } else { "" },
        after
    ];
    let declare = |variable: &Variable<'a>| {
        Ok(code![
            &inner,
            if is_declared_mutable(variable) { "let mut " } else { "let " },
            variable.code(doc),
            ": ",
            it.type_of(variable)?,
            ";\n"
        ])
    };
    let declared: Vec<Code> = it.redeclared.iter().map(declare).collect::<Result<_>>()?;
    let imports = it.host.descendants().filter(|node| {
        node.is_a("use_declaration")
            && !it.holds(*node)
            && node.parent().is_some_and(|block| block.holds(it.last()))
    });
    let declared: Vec<Code> =
        imports.map(|node| code![&inner, doc.copy(node), "\n"]).chain(declared).collect();
    let own = it.host.field("parameters").and_then(|it| it.descendants().find(|it| it.is_a("self")));
    let receiver = receiver.zip(own).map(|(mark, own)| code![mark, doc.copy(own)]);
    let is_constant = it.host.child("function_modifiers").is_some_and(|it| it.has("const"));
    let kept = [Some(it.host), block.filter(|it| *it == beside)]
        .into_iter()
        .flatten()
        .flat_map(|it| conditions(doc, it));
    let attributes: String = kept.map(|it| format!("{outer}{}\n", it.text())).collect();
    let modifiers = if it.awaits() {
        "async "
    } else if is_constant {
        "const "
    } else {
        ""
    };
    let head = code![
        attributes,
        outer,
        modifiers,
        "fn ",
        it.name,
        generics,
        "(",
        Code::joined(receiver.into_iter().chain(parameters), ", "),
        ")",
        result,
        bounds,
        " {\n"
    ];
    let last = last.map(|value| code![&inner, value, "\n"]).unwrap_or_default();
    let function =
        code![head, Code::joined(declared, ""), it.take_out(patch, call, &inner), last, outer, "}\n"];
    let indentation = doc.indentation(beside);
    let definition = match wrapper {
        Some(heading) => code![
            Code::joined(conditions(doc, beside).map(|it| code![indentation, it.text(), "\n"]), ""),
            indentation,
            heading,
            " {\n",
            function,
            indentation,
            "}\n"
        ],
        None => function,
    };
    it.put_after(patch, beside, definition)
}

fn check_ties<'a>(it: &Extraction<'_, 'a>) -> Result<()> {
    let (doc, scene) = (it.doc, it.types.scene);
    let may_leave = |call: &Node<'a>| {
        let Some(name) = called_name(*call).filter(|_| call.is_a("macro_invocation")) else { return false };
        let own = doc
            .reference(name)
            .and_then(|it| scene.named(doc.file, it))
            .filter(|it| it.symbol().spaces == Spaces::MACRO);
        let body =
            own.and_then(|it| scene.text(it.file).ok()?.get(it.detail().span.range())).unwrap_or_default();
        is_among(&name.text(), LEAVING_MACROS)
            || ["return", "break", "continue", "?;", "?,", ")?"]
                .iter()
                .any(|word| memchr::memmem::find(body, word.as_bytes()).is_some())
    };
    if let Some(call) = it.own_nodes().find(may_leave).filter(|_| !it.is_at_end()) {
        refuse!("a macro may leave the function, at {}", doc.site(call.start()));
    }
    let is_unsafe = it.last().inside("unsafe_block").is_some()
        || it.host.child("function_modifiers").is_some_and(|it| it.has("unsafe"));
    let is_local_item = |node: Node<'a>| {
        node.is_a("macro_definition")
            && !it.holds(node)
            && node.parent().is_some_and(|block| block.holds(it.last()))
    };
    if is_unsafe || it.host.descendants().any(is_local_item) || !it.host.is_a("function_item") {
        refuse!("the lines depend on the function around them: it is unsafe, or has macros of its own");
    }
    let is_guard = |node: &Node<'a>| {
        node.is_a("let_declaration")
            && node.field("pattern").is_some_and(|it| {
                it.text().starts_with('_') && !it.is("_") || text::has_word(node.bytes(), "lock")
            })
    };
    match it.statements.iter().find(|node| is_guard(node) && it.last().next().is_some_and(|it| !it.is("}"))) {
        Some(guard) => refuse!("a guard would be dropped sooner, at {}", doc.site(guard.start())),
        None => Ok(()),
    }
}

/// What stands before `self` in the new method, if the lines use it.
fn receiver<'a>(it: &Extraction<'_, 'a>) -> Result<Option<&'static str>> {
    let is_self = |node: &Node<'a>| node.is_a("self") && !node.next().is_some_and(|it| it.is("::"));
    let uses: Vec<Node<'a>> = it.nodes().filter(is_self).collect();
    let Some(first) =
        it.host.field("parameters").and_then(|it| it.first_child()).filter(|_| !uses.is_empty())
    else {
        return Ok(None);
    };
    let changes =
        uses.iter().any(|name| may_change(it.doc, *name) || !name.next().is_some_and(|it| it.is(".")));
    let others = || {
        it.host
            .field("body")
            .into_iter()
            .flat_map(|it| it.descendants())
            .filter(|node| is_self(node) && !it.holds(*node))
    };
    let mark = match (first.has("&"), first.has("mutable_specifier")) {
        _ if !first.is_a("self_parameter") => {
            refuse!("`self` has a type of its own, at {}", it.doc.site(first.start()))
        }
        (true, true) => "&mut ",
        (true, false) => "&",
        (false, is_mutable)
            if others()
                .all(|node| node.start() < it.lines.start && may_change(it.doc, node) && is_mutable)
                && it.last().parent() == it.host.field("body") =>
        {
            ["", "mut "][usize::from(is_mutable)]
        }
        (false, is_mutable)
            if uses.iter().all(|name| name.next().is_some_and(|it| it.is(".")))
                && others().any(|node| {
                    node.is_a("self")
                        && node.start() >= it.lines.end
                        && !node.next().is_some_and(|it| it.is("."))
                }) =>
        {
            ["&", "&mut "][usize::from(is_mutable && changes)]
        }
        _ => refuse!("the lines may move a part of `self`, which other code of the method uses"),
    };
    if first.has("mutable_specifier") {
        check_is_not_lent(it, "self")?;
    }
    Ok(Some(mark))
}

/// With what the `impl` says that each `Self::Name` is, since no other code may call it that.
fn outside_trait(it: &Extraction<'_, '_>, ty: &str) -> String {
    let items =
        it.host.parent().filter(|it| it.is_a("declaration_list")).into_iter().flat_map(|it| it.children());
    let definitions =
        items.filter(|it| it.is_a("type_item")).filter_map(|it| it.field("name").zip(it.field("type")));
    definitions.fold(ty.to_owned(), |mut ty, (name, meant)| {
        let path = format!("Self::{}", name.text());
        for at in text::occurrences(ty.as_bytes(), &path).collect::<Vec<_>>().into_iter().rev() {
            ty.replace_range(at as usize..at as usize + path.len(), &meant.text());
        }
        ty
    })
}

/// An item's `where` clause, for one line.
fn bounds(doc: Doc<'_>, item: Node<'_>) -> Code {
    let predicates =
        item.child("where_clause").map(|it| Code::joined(it.children().map(|it| doc.copy(it)), ", "));
    predicates.map(|it| it.within(" where ", "")).unwrap_or_default()
}

/// The heading of a new `impl`, where the host's is for a trait.
fn inherent_block<'a>(it: &Extraction<'_, 'a>, block: Node<'a>) -> Result<Option<Code>> {
    let doc = it.doc;
    if block.is_a("impl_item") && block.field("trait").is_none() {
        return Ok(None);
    }
    let ty = block.field("type").filter(|it| it.is_a("type_identifier generic_type"));
    let named =
        ty.and_then(|ty| it.types.scene.named(doc.file, doc.reference(ty.field("type").unwrap_or(ty))?));
    let is_ours = named.is_some_and(|it| {
        it.symbol().kind == Kind::Class && it.file.placement().unit == doc.file.placement().unit
    });
    let generics = block.field("type_parameters");
    let is_constrained = generics.is_none_or(|list| {
        crate::code::functions::type_parameter_names(doc, list)
            .iter()
            .all(|name| ty.is_some_and(|it| text::has_word(it.bytes(), name)))
    });
    let Some(ty) = ty.filter(|_| is_ours && is_constrained) else {
        refuse!("the lines belong to a trait, and their type can have no such method of its own");
    };
    let bounds = bounds(doc, block);
    Ok(Some(code!["impl", generics.map(|it| doc.copy(it)).unwrap_or_default(), " ", doc.copy(ty), bounds]))
}

/// Lifetimes are listed like types, but a call leaves them out.
fn type_parameters<'a>(it: &Extraction<'_, 'a>, signature: &str) -> (Code, Vec<&'a str>) {
    let Some(list) = it.host.field("type_parameters") else { return Default::default() };
    let (code, mut names) = it.type_parameters(signature);
    names.retain(|it| !it.starts_with('\''));
    let is_used = |node: Node<'a>| {
        node.is_a("lifetime") && (signature.contains(&*node.text()) || it.has_word(&node.text()))
    };
    match code == Code::default() && list.descendants().any(is_used) {
        true => (it.doc.copy(list), crate::code::functions::type_parameter_names(it.doc, list)),
        false => (code, names),
    }
}

/// A borrow in the result must come from exactly one place, which outlives the call.
fn check_lifetimes(
    it: &Extraction<'_, '_>,
    result: &str,
    inputs: &[String],
    receiver: Option<&str>,
) -> Result<()> {
    let is_elided = result.contains("'_") || result.replace("&'", "").contains('&');
    let sources = inputs.iter().map(|it| it.matches('&').count() + it.matches("<'").count()).sum::<usize>();
    let is_the_hosts = it.outputs.is_empty()
        && it
            .host
            .field("parameters")
            .and_then(|it| it.first_child())
            .is_some_and(|it| it.is_a("self_parameter"));
    let is_clear = match receiver.filter(|it| it.starts_with('&')) {
        Some(_) => is_the_hosts || sources == 0 && receiver == Some("&"),
        None => sources == 1,
    };
    let has_own_values = || {
        it.doc.symbols(it.lines).count() > it.outputs.len() || inputs.iter().any(|it| referent(it).is_none())
    };
    if is_elided && !is_clear || borrows(result) && !it.outputs.is_empty() && has_own_values() {
        refuse!("the result, `{}`, borrows, and we cannot tell from what", result.trim_start_matches(" -> "));
    }
    Ok(())
}

/// How the new function ends, and what stands around its call.
struct Ending {
    /// With its arrow.
    result: String,
    before: Code,
    after: Code,
    last: Option<Code>,
}

enum Role {
    Unit,
    FunctionsResult,
    Value,
}

/// What becomes of the value of a block's last expression.
fn role<'a>(it: &Extraction<'_, 'a>, node: Node<'a>) -> Role {
    let Some(around) = node.parent() else { return Role::Unit };
    match around.kind() {
        _ if node.is_a("let_declaration")
            || node.kind().ends_with("_item")
            || node.bytes().ends_with(b";")
            || node.is_a(it.doc.kinds.loops) && !node.is_a("loop_expression") =>
        {
            Role::Unit
        }
        _ if node.bare().is_a("for_expression while_expression")
            || node.bare().is_a("if_expression") && node.bare().field("alternative").is_none() =>
        {
            Role::Unit
        }
        // Of several under conditions, any may be the last.
        "block" if node.bare().is_a("block") && conditions(it.doc, node).next().is_some() => role(it, around),
        "block" if statements(around).last() != Some(node) || node.next().is_some_and(|it| it.is(";")) => {
            Role::Unit
        }
        "for_expression" | "while_expression" | "loop_expression" => Role::Unit,
        "function_item" if around.field("return_type").is_none() => Role::Unit,
        "function_item" => Role::FunctionsResult,
        "block"
        | "expression_statement"
        | "if_expression"
        | "else_clause"
        | "match_arm"
        | "match_block"
        | "match_expression"
            if node.field_name() != "condition" =>
        {
            role(it, around)
        }
        _ => Role::Value,
    }
}

impl Ending {
    fn of<'a>(it: &Extraction<'_, 'a>, outputs: &[Variable<'a>]) -> Result<Ending> {
        let doc = it.doc;
        let written = it.host.field("return_type").map(|it| it.text().into_owned());
        let arrow = |ty: Option<&str>| ty.map(|it| format!(" -> {it}")).unwrap_or_default();
        let (role, tries) = (
            role(it, it.last()),
            it.own_nodes().any(|it| {
                it.is_a("try_expression") || it.is("?") && it.parent().is_some_and(|it| it.is_a("token_tree"))
            }),
        );
        if it.function != it.host && (tries || it.leaves || !matches!(role, Role::Unit))
            || written.as_ref().is_some_and(|ty| text::has_word(ty, "impl"))
                && (tries || it.leaves && !it.is_at_end())
        {
            refuse!("the lines give a result whose type the code does not spell");
        }
        let is_tail = matches!(role, Role::FunctionsResult) || it.is_at_end();
        if it.leaves || matches!(role, Role::FunctionsResult) {
            let (before, after) = if is_tail {
                ("", if written.is_some() { "" } else { ";" })
            } else {
                ("return ", if it.last().bytes().ends_with(b";") { ";" } else { "" })
            };
            return Ok(Ending {
                result: arrow(written.as_deref()),
                before: before.into(),
                after: after.into(),
                last: None,
            });
        }
        if matches!(role, Role::Value) {
            let ty = it
                .types
                .of(doc, it.last())
                .and_then(|ty| it.types.spelled_in(ty, doc))
                .filter(|_| !tries && outputs.is_empty());
            let Some(ty) = ty else {
                refuse!("the lines give their block a value whose type the code does not spell")
            };
            return Ok(Ending {
                result: arrow(Some(&ty)),
                before: Code::default(),
                after: Code::default(),
                last: None,
            });
        }
        let listed = |parts: Vec<Code>| {
            if parts.len() == 1 {
                Code::joined(parts, "")
            } else {
                Code::joined(parts, ", ").within("(", ")")
            }
        };
        let types: Vec<String> = outputs.iter().map(|output| it.type_of(output)).collect::<Result<_>>()?;
        let ty = if types.len() == 1 { types.concat() } else { format!("({})", types.join(", ")) };
        let value = listed(outputs.iter().map(|it| it.code(doc)).collect());
        let binding = |it: &Variable<'a>| {
            code![
                if is_declared_mutable(it)
                    && it.outside.iter().any(|name| may_change(doc, *name) || is_written(doc, *name))
                {
                    "mut "
                } else {
                    ""
                },
                it.code(doc)
            ]
        };
        let before = match outputs.iter().filter(|it| it.is_fresh).count() {
            _ if outputs.is_empty() => Code::default(),
            0 => code![value.clone(), " = "],
            fresh if fresh == outputs.len() => {
                code!["let ", listed(outputs.iter().map(binding).collect()), " = "]
            }
            _ => code![
                Code::joined(
                    outputs.iter().filter(|it| it.is_fresh).map(|output| code![
                        "let ",
                        binding(output),
                        ";\n",
                        it.indentation().0
                    ]),
                    ""
                ),
                value.clone(),
                " = "
            ],
        };
        if (tries || !outputs.is_empty())
            && !it.last().bytes().ends_with(b";")
            && !it.last().bytes().ends_with(b"}")
        {
            refuse!("the lines end with an expression, after which nothing can be returned");
        }
        if !tries {
            return Ok(Ending {
                result: arrow(Some(&*ty).filter(|_| !outputs.is_empty())),
                before,
                after: ";".into(),
                last: Some(value).filter(|_| !outputs.is_empty()),
            });
        }
        let written = written.unwrap_or_default();
        let (head, arguments) = generic_parts(&written);
        let result = match arguments.first() {
            Some(first) if is_among(head, "Result Option") => {
                written.replacen(&format!("<{first}"), &format!("<{ty}"), 1)
            }
            None if written.ends_with("Result")
                && outputs.is_empty()
                && (written.contains("fmt::") || it.host.field("name").is_some_and(|it| it.is("fmt"))) =>
            {
                written.clone()
            }
            _ => refuse!("the lines use `?`, and we cannot give `{written}` another value"),
        };
        Ok(Ending {
            result: arrow(Some(&result)),
            before,
            after: "?;".into(),
            last: Some(value.within(if head == "Option" { "Some(" } else { "Ok(" }, ")")),
        })
    }
}
