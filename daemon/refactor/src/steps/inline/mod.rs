//! `inline`: a local's value, or a function's one expression, takes the place of each use.

mod function;
mod variable;

use aracne_model::Kind;
use aracne_topology::Decl;

use crate::Result;
use crate::change::{Code, Patch};
use crate::code::types::{Spelled, Types};
use crate::code::{Doc, Node, Scene, Walk, target, text};

/// Expressions that need parentheses wherever they go.
const LISTS: &str = "expression_list sequence_expression yield named_expression";
/// Where a `{` would be taken for the start of the body.
const HEADED: &str = "if_statement for_statement expression_switch_statement type_switch_statement if_expression \
    while_expression for_expression match_expression";

/// One value that is to stand in one place.
pub struct Inlining<'a> {
    pub doc: Doc<'a>,
    pub value: Node<'a>,
    pub place_doc: Doc<'a>,
    /// The variable's name, or the call.
    pub place: Node<'a>,
}

impl Inlining<'_> {
    pub fn is_of_function(&self) -> bool {
        self.place.is_a(self.place_doc.kinds.calls)
    }

    /// The types that a call would infer are not written anywhere.
    pub fn check_is_not_generic(&self) -> Result<()> {
        let function = self.value.inside(self.doc.kinds.functions).filter(|_| self.is_of_function());
        match function.and_then(|it| it.field("type_parameters")) {
            Some(list) => refuse!("it is generic, at {}", self.doc.site(list.start())),
            None => Ok(()),
        }
    }
}

pub(super) fn inline(scene: &Scene<'_>, patch: &mut Patch, typed: &str) -> Result<()> {
    let decl = match target::is_position(typed) {
        true => target::declaration(scene, typed)?,
        false => declared_on_line(scene, typed)?,
    };
    patch.blurs_types = true;
    match decl.symbol().kind {
        Kind::Function => function::inline(scene, patch, decl),
        Kind::Local => variable::inline(scene, patch, scene.doc(decl.file)?, decl.id),
        _ => refuse!("`{}` is neither a local variable nor a function", decl.name()),
    }
}

/// The first function, or local with a value.
fn declared_on_line<'a>(scene: &Scene<'a>, typed: &str) -> Result<Decl<'a>> {
    let (file, line) = target::lines(scene, typed)?;
    let doc = scene.doc(file)?;
    let is_empty = |it: &Decl<'a>| {
        doc.node_at(it.symbol().at).parent().is_some_and(|it| it.is_a("variable_declarator") && !it.has("="))
    };
    let declared = doc
        .symbols(line)
        .map(|it| doc.decl(it.1))
        .filter(|it| matches!(it.symbol().kind, Kind::Function | Kind::Local));
    match declared.min_by_key(is_empty) {
        Some(decl) => Ok(decl),
        None => refuse!("no local variable or function is declared at {}", doc.site(line.start)),
    }
}

/// A value's code, and whether it can be an operand as it is.
#[derive(Clone)]
struct Operand<'a> {
    code: Code,
    node: Node<'a>,
    is_loose: bool,
}

impl<'a> Operand<'a> {
    fn of(doc: Doc<'a>, node: Node<'a>, code: Code) -> Operand<'a> {
        // Where a line break ends a statement, the parentheses around several lines are needed.
        let is_wrapped = node.parent().is_some_and(|it| it.is_a("parenthesized_expression"))
            && node.bytes().contains(&b'\n');
        match node.is_a(LISTS) || is_wrapped && doc.file.dialect.label == "python" {
            true => Operand { code: code.within("(", ")"), node, is_loose: false },
            false => Operand { code, node, is_loose: node.is_a(doc.kinds.operators) },
        }
    }

    /// With the type that was written for it in `home`, if it would have another in `to`.
    fn converted(
        self,
        scene: &Scene<'a>,
        doc: Doc<'a>,
        wanted: Option<Spelled<'a>>,
        to: Doc<'a>,
    ) -> Result<Operand<'a>> {
        let types = Types::new(scene);
        let Some(wanted) =
            wanted.filter(|wanted| types.of(doc, self.node).is_none_or(|it| it.text != wanted.text))
        else {
            return Ok(self);
        };
        let Some([before, after]) = doc.syntax.conversion(&types, doc, self.node, &wanted.text)? else {
            return Ok(self);
        };
        let name = wanted.text.clone();
        if types.spelled_in(wanted, to).is_none() {
            refuse!("the value must keep its type, and `{name}` cannot be named in {}", to.file.path);
        }
        let is_call = before.ends_with('(') && after == ")"
            || !self.is_loose && before.is_empty() && !after.starts_with(' ');
        let code = if self.is_loose && !is_call { self.code.within("(", ")") } else { self.code };
        Ok(Operand { code: code.within(&before, &after), node: self.node, is_loose: !is_call })
    }

    /// As it must be written in place of a node.
    fn placed(self, doc: Doc<'a>, place: Node<'a>) -> Result<Code> {
        let around = place.parent().unwrap_or(place);
        let is_string = |it: &Node<'a>| it.is_a(doc.kinds.strings);
        let is_awkward = self.node.bytes().iter().any(|it| b"'\"\\\n{#:!".contains(it));
        if is_string(&place)
            || place.is_a("string_content")
            || place.inside("interpolation").is_some() && is_awkward
        {
            refuse!("it is used inside a string, at {}", doc.site(place.start()));
        }
        if place.and_ancestors().any(|it| it.is_comment() || it.is_a("type_query resource")) {
            refuse!("it is used where only a name can stand, at {}", doc.site(place.start()));
        }
        let is_object = (around.is_a(doc.kinds.members) || around.is_a(doc.kinds.calls) || around.is_a("try_expression non_null_expression slice_expression type_assertion_expression method_reference"))
            && around.start() == place.start()
            || place.field_name() == "constructor";
        let is_between_tokens = around.is_a("token_tree")
            && ![place.previous(), place.next()].iter().flatten().all(|it| it.is_a("( ) , [ ]"));
        let is_operand = is_object
            || is_between_tokens
            || around
                .is_a("spread_element list_splat dictionary_splat for_in_clause if_clause interpolation")
            || around.is_a(doc.kinds.operators)
                && !around.is_a(doc.kinds.assignments)
                && !around.is_a(doc.kinds.functions);
        let is_number = self.node.bytes().first().is_some_and(u8::is_ascii_digit);
        let heads = place.ancestors().take_while(|it| {
            !it.is_a(doc.kinds.blocks) && !it.is_a("arguments argument_list parenthesized_expression")
        });
        let has_brace = self.node.bytes().contains(&b'{') && !is_string(&self.node);
        let is_first = doc.statement(place).start() == place.start() || around.is_a("arrow_function");
        let is_misread = has_brace
            && (heads.into_iter().any(|it| it.is_a(HEADED))
                && !doc.file.profile().conventions.is_dynamic
                && !doc.file.profile().has(aracne_model::Traits::OVERLOADS)
                || is_first && self.node.is_a("object function_expression class"));
        let needs_parentheses = self.is_loose && is_operand
            || is_number && is_object
            || is_misread
            || place.field_name() == "constructor" && !self.node.is_a("identifier");
        let code = if needs_parentheses { self.code.within("(", ")") } else { self.code };
        let previous = doc.text[..place.start() as usize].trim_ascii_end().last();
        let goes_on = doc.kinds.this == "this"
            && doc.file.profile().conventions.is_dynamic
            && doc.statement(place).start() == place.start()
            && (needs_parentheses || self.node.bytes().first().is_some_and(|it| b"([`/".contains(it)))
            && previous.is_some_and(|it| !b";{".contains(it));
        let is_shorthand =
            place.is_a("shorthand_property_identifier") || around.is_a("shorthand_field_initializer");
        Ok(match (is_shorthand, goes_on) {
            (true, _) => code![place.text(), ": ", code],
            (_, true) => code![";", code],
            _ => code,
        })
    }
}

/// Deletes a declaration's lines, or just its text if it shares one.
fn delete(patch: &mut Patch, doc: Doc<'_>, code: aracne_model::Span) {
    match text::own_lines(doc.text, doc.lexicon(), code) {
        Some(lines) => patch.cut(doc.file, text::with_gap(doc.text, lines), ""),
        None => {
            let rest = doc.text[code.end as usize..].iter().take_while(|it| b"; \t".contains(it)).count();
            patch.cut(doc.file, text::span(code.start, code.end + rest as u32), "");
        }
    }
}
