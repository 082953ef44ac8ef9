//! A function's parameters and a call's arguments, as the grammars have them.

use aracne_model::{Flags, Span};
use aracne_topology::Decl;

use super::{Doc, Node, Scene, Walk, text};
use crate::Result;

const RESTS: &str = "list_splat_pattern dictionary_splat_pattern rest_pattern spread_parameter \
                     variadic_parameter_declaration variadic_parameter";
const SPREADS: &str = "list_splat dictionary_splat spread_element variadic_argument";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// Before the dot, though it is written in the list.
    Receiver,
    ByPosition,
    /// By position, or by name where the language has that.
    Either,
    Rest,
    ByName,
    /// `/` or `*`.
    Mark,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    /// Several share one in `a, b int`.
    pub node: Node<'a>,
    pub name: Option<Node<'a>>,
    pub ty: Option<Node<'a>>,
    pub default: Option<Node<'a>>,
    pub is_optional: bool,
    pub passing: Passing,
}

impl Parameter<'_> {
    pub fn is_named(&self, name: &str) -> bool {
        self.name.is_some_and(|it| it.is(name))
    }

    pub fn is_positional(&self) -> bool {
        matches!(self.passing, Passing::ByPosition | Passing::Either)
    }
}

pub struct Function<'a> {
    pub decl: Decl<'a>,
    pub doc: Doc<'a>,
    pub node: Node<'a>,
    /// With its parentheses, which an arrow's one parameter may lack.
    pub list: Node<'a>,
    pub parameters: Vec<Parameter<'a>>,
}

impl<'a> Function<'a> {
    pub fn of(scene: &Scene<'a>, decl: Decl<'a>) -> Result<Function<'a>> {
        let doc = scene.doc(decl.file)?;
        let found = doc.node_at(decl.symbol().at).ancestors().take(3).find_map(|around| {
            let values = std::iter::successors(Some(around), |it| Some(it.either("value right")?.bare()));
            values.take(4).find_map(|node| Some((node, node.either("parameters parameter")?)))
        });
        let Some((node, list)) =
            found.filter(|it| decl.symbol().kind.is_callable() && it.0.end() > decl.symbol().at)
        else {
            refuse!("{} has no list of parameters in the code", scene.graph.id(decl));
        };
        doc.require_sound(node)?;
        Ok(Function { decl, doc, node, list, parameters: parameters(doc, list) })
    }

    /// Those that a caller thinks of.
    pub fn explicit(&self) -> impl Iterator<Item = (usize, &Parameter<'a>)> + Clone {
        self.parameters
            .iter()
            .enumerate()
            .filter(|it| !matches!(it.1.passing, Passing::Receiver | Passing::Mark))
    }

    pub fn has_receiver(&self) -> bool {
        self.decl
            .file
            .facts
            .list(self.decl.detail().parameters)
            .any(|id| self.decl.at(id).symbol().is(Flags::RECEIVER))
    }

    pub fn result(&self) -> Option<Node<'a>> {
        self.node.either("result return_type type")
    }
}

pub fn parameters<'a>(doc: Doc<'a>, list: Node<'a>) -> Vec<Parameter<'a>> {
    let nodes: Vec<Node<'a>> = if list.is_a("identifier") { vec![list] } else { list.children().collect() };
    let mut by_position = nodes.iter().any(|it| it.is_a("positional_separator"));
    let (mut all, mut by_name) = (Vec::new(), false);
    for node in nodes.into_iter().filter(|it| !it.is_a("attribute_item")) {
        let (ty, default) = (node.field("type"), node.either("value right"));
        let is_name = |it: &Node<'a>| it.is_a("identifier self this");
        let head = node.either("name pattern left").or(node.child("variable_declarator"));
        let head = head.or(node.first_child().filter(|it| Some(*it) != ty)).unwrap_or(node);
        let is_rest = node.is_a(RESTS) || head.is_a(RESTS);
        let is_simple =
            is_rest || node.is_a("self_parameter") || head.is_a("variable_declarator mut_pattern");
        let name = if is_simple {
            node.and_descendants().filter(|it| ty.is_none_or(|ty| !ty.holds(*it))).filter(is_name).last()
        } else {
            Some(head).filter(is_name)
        };
        let is_receiver = node.is_a("self_parameter receiver_parameter")
            || name.is_some_and(|it| {
                it.is_a("self this")
                    || doc.local(it).is_some_and(|id| doc.facts.symbol(id).is(Flags::RECEIVER))
            });
        let passing = match node.kind() {
            "positional_separator" | "keyword_separator" => Passing::Mark,
            _ if is_receiver => Passing::Receiver,
            _ if is_rest => Passing::Rest,
            _ if by_name => Passing::ByName,
            _ if by_position => Passing::ByPosition,
            _ => Passing::Either,
        };
        by_position &= !node.is_a("positional_separator");
        by_name |= is_rest || node.is_a("keyword_separator");
        let one = Parameter {
            node,
            name,
            ty,
            default,
            is_optional: default.is_some() || node.is_a("optional_parameter"),
            passing,
        };
        all.push(one);
        all.extend(node.fields("name").skip(1).map(|name| Parameter { name: Some(name), ..one }));
    }
    all
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub span: Span,
    /// Without its keyword. Nothing if it is several tokens of a macro's input.
    pub value: Option<Node<'a>>,
    pub keyword: Option<Node<'a>>,
    pub is_spread: bool,
}

pub struct Call<'a> {
    pub doc: Doc<'a>,
    pub name: Node<'a>,
    /// Nothing in a macro's input.
    pub node: Option<Node<'a>>,
    /// With its parentheses.
    pub list: Node<'a>,
    pub arguments: Vec<Argument<'a>>,
}

impl<'a> Call<'a> {
    /// The call that is made through a name, if one is.
    pub fn through(doc: Doc<'a>, name: Node<'a>) -> Option<Call<'a>> {
        if name.parent()?.is_a("token_tree") {
            let list = name.next().filter(|it| it.is_a("token_tree") && it.has("("))?;
            return Some(Call { doc, name, node: None, list, arguments: token_arguments(list) });
        }
        let is_last_name = |it: &Node<'a>| {
            let around = it.parent().filter(|around| around.field("arguments").is_none());
            around.is_some_and(|around| match around.kind() {
                "generic_function" | "generic_type" | "non_null_expression" | "parenthesized_expression" => {
                    around.first_child() == Some(*it)
                }
                "scoped_type_identifier" | "scoped_identifier" => around.children().last() == Some(*it),
                _ => matches!(it.field_name(), "field" | "property" | "attribute"),
            })
        };
        let callee = name.and_ancestors().find(|it| !is_last_name(it))?;
        let node = callee
            .parent()
            .filter(|_| matches!(callee.field_name(), "function" | "constructor" | "name" | "type"))?;
        let list = node.field("arguments").filter(|it| it.has("("))?;
        let of = |it: Node<'a>| {
            let keyword = it.field("name").filter(|_| it.is_a("keyword_argument"));
            let value = if keyword.is_some() { it.field("value") } else { Some(it) };
            Argument {
                span: it.span(),
                value,
                keyword,
                is_spread: it.is_a(SPREADS) || it.is_a("for_in_clause"),
            }
        };
        Some(Call { doc, name, node: Some(node), list, arguments: list.children().map(of).collect() })
    }

    /// What stands before the dot.
    pub fn receiver(&self) -> Option<Node<'a>> {
        let around = self
            .name
            .parent()
            .filter(|it| it.is_a(self.doc.kinds.members) || it.is_a("method_invocation"))?;
        around.either("object operand value").filter(|it| *it != self.name)
    }

    pub fn site(&self) -> String {
        self.doc.site(self.name.start())
    }
}

fn token_arguments(list: Node<'_>) -> Vec<Argument<'_>> {
    let tokens: Vec<Node<'_>> = list.all_children().filter(|it| !it.is_comment()).collect();
    let inside = tokens.get(1..tokens.len().saturating_sub(1)).unwrap_or_default();
    let runs = inside.split(|it| it.is(",")).filter_map(|run| Some((*run.first()?, *run.last()?)));
    // A closure's parameters and a type's arguments have commas of their own.
    let is_unclear = inside.iter().any(|it| it.is("|") || it.is("<"));
    let of = |(first, last): (Node<'_>, Node<'_>)| (text::span(first.start(), last.end()), first == last);
    runs.map(|run| (run.0, of(run)))
        .map(|(first, (span, is_one))| Argument {
            span,
            value: is_one.then_some(first),
            keyword: None,
            is_spread: is_unclear,
        })
        .collect()
}

/// The identifier that a call is made through.
pub fn called_name(call: Node<'_>) -> Option<Node<'_>> {
    let inner = |it: &Node<'_>| it.is_a("generic_function generic_type parenthesized_expression");
    let step = |it: Node<'_>| {
        if inner(&it) {
            it.first_child().map(|it| it.span())
        } else {
            it.either("field property attribute name").map(|it| it.span())
        }
    };
    let mut node = call.either("function name macro constructor type")?;
    while let Some(next) = step(node).and_then(|span| node.children().find(|it| it.span() == span)) {
        node = next;
    }
    Some(node).filter(|it| it.kind().ends_with("identifier"))
}

/// The one expression that a function's body gives or runs.
pub fn sole_expression<'a>(doc: Doc<'a>, function: Node<'a>) -> Option<Node<'a>> {
    let body = function.field("body")?;
    if !body.is_a(doc.kinds.blocks) {
        return Some(body.bare());
    }
    let is_docstring =
        |it: &Node<'a>| it.bare().is_a("string") && it.start() == body.start() && it.next().is_some();
    let mut statements = statements(body).filter(|it| !is_docstring(it));
    let (only, None) = (statements.next()?, statements.next()) else { return None };
    let value = if only.bare().is_a("return_statement return_expression") {
        only.bare().first_child()?
    } else {
        only
    }
    .bare();
    let is_statement =
        ["statement", "declaration", "definition", "_item"].iter().any(|it| value.kind().ends_with(it));
    (!is_statement && !value.is_a(doc.kinds.assignments) && !value.is_a(doc.kinds.loops)).then_some(value)
}

pub fn statements(block: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    block.child("statement_list").unwrap_or(block).children().filter(|it| !it.is_a("empty_statement"))
}

pub fn type_parameter_names<'a>(doc: Doc<'a>, list: Node<'a>) -> Vec<&'a str> {
    let is_own =
        |it: &(u32, _)| doc.node_at(it.0).inside("type_parameters type_parameter_list") == Some(list);
    doc.symbols(list.span()).filter(is_own).map(|it| doc.facts.symbol_text(it.1)).collect()
}
