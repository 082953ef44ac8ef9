//! `extract`: whole statements become a function. Each language writes it from what is found here.

pub mod flow;
mod variables;

use aracne_model::{Name, Span};

pub use self::variables::Variable;
use crate::Result;
use crate::change::{Code, Patch};
use crate::code::functions::{statements, type_parameter_names};
use crate::code::types::Types;
use crate::code::{Doc, Node, Scene, Walk, target, text};

/// Functions that take their `this`, and their place in the file, from the code around them.
const CLOSURES: &str = "arrow_function func_literal closure_expression lambda_expression lambda async_block";
const RETURNS: &str = "return_statement return_expression return";
const BREAKS: &str = "break_statement continue_statement break_expression continue_expression break continue";
const SWITCHES: &str =
    "switch_statement switch_expression expression_switch_statement type_switch_statement select_statement";
/// What ties code to the function that it stands in.
const TIED: &str = "yield yield_expression goto_statement fallthrough_statement defer_statement global_statement \
    nonlocal_statement explicit_constructor_invocation meta_property";

pub struct Extraction<'s, 'a> {
    pub types: Types<'s, 'a>,
    pub doc: Doc<'a>,
    pub name: &'s str,
    pub lines: Span,
    pub statements: Vec<Node<'a>>,
    /// The innermost function around the lines, and the innermost that is no closure.
    pub function: Node<'a>,
    pub host: Node<'a>,
    /// The statement or member that holds `host`, beside which the new function goes.
    pub anchor: Node<'a>,
    pub inputs: Vec<Variable<'a>>,
    pub outputs: Vec<Variable<'a>>,
    /// Declared before the lines, which assign them before any read.
    pub redeclared: Vec<Variable<'a>>,
    /// The function ends with the lines, and what they return is its result.
    pub leaves: bool,
    given_types: Vec<(&'s str, &'s str)>,
}

pub(super) fn extract(
    scene: &Scene<'_>,
    patch: &mut Patch,
    typed: &str,
    name: &str,
    types: &[String],
) -> Result<()> {
    let (file, lines) = target::lines(scene, typed)?;
    let doc = scene.doc(file)?;
    target::check_name(scene, file, name)?;
    let statements = whole_statements(doc, lines)?;
    let mut around = statements[0].ancestors().filter(|it| it.is_a(doc.kinds.functions));
    let Some(function) = around.clone().next() else { refuse!("{typed} is not inside a function") };
    let host = around.clone().find(|it| !it.is_a(CLOSURES)).or(around.by_ref().last()).unwrap_or(function);
    doc.require_sound(host)?;
    let mut given_types = Vec::new();
    for given in types {
        let Some((name, ty)) = given.split_once('=') else {
            refuse!("--type takes NAME=TYPE, not `{given}`")
        };
        given_types.push((name.trim(), ty.trim()));
    }
    let first = text::line_start(
        doc.text,
        lines.start + doc.text[lines.range()].iter().take_while(|it| it.is_ascii_whitespace()).count() as u32,
    );
    let lines = text::span(
        first,
        text::line_end(doc.text, lines.start + doc.text[lines.range()].trim_ascii_end().len() as u32),
    );
    let (types, anchor) = (Types::new(scene), doc.statement(host));
    let (inputs, outputs, redeclared) = Default::default();
    let mut extraction = Extraction {
        types,
        doc,
        name,
        lines,
        statements,
        function,
        host,
        anchor,
        inputs,
        outputs,
        redeclared,
        leaves: false,
        given_types,
    };
    extraction.check_name_is_free()?;
    extraction.follow_control()?;
    extraction.find_variables()?;
    patch.blurs_types = true;
    doc.syntax.extract(&extraction, patch)
}

fn whole_statements(doc: Doc<'_>, lines: Span) -> Result<Vec<Node<'_>>> {
    let is_code = |it: &Node<'_>| {
        it.start() < it.end() && !text::is_blank(it.bytes()) && !it.and_ancestors().any(Node::is_comment)
    };
    let leaves = doc
        .root
        .descendants()
        .filter(|it| it.start() < lines.end && lines.start < it.end() && it.all_children().next().is_none());
    let tokens: Vec<Node<'_>> = leaves.filter(is_code).collect();
    let Some(first) = tokens.first() else { refuse!("the lines hold no code") };
    let is_statement = |it: &Node<'_>| {
        it.parent().is_some_and(|it| it.is_a(doc.kinds.blocks))
            && it.is_named()
            && !it.is_a("statement_list switch_label")
            && it.field_name() != "value"
    };
    let starting =
        first.and_ancestors().take_while(|it| it.start() == first.start()).filter(is_statement).last();
    let later = std::iter::successors(starting, |it| it.next()).take_while(|it| it.start() < lines.end);
    let found: Vec<Node<'_>> = later.filter(|it| is_statement(it) && !it.is_comment()).collect();
    let end_of = |it: &Node<'_>| {
        it.and_descendants()
            .filter(|it| is_code(it) && it.all_children().next().is_none())
            .last()
            .map_or(0, Node::end)
    };
    let stray = tokens.iter().find(|token| {
        !token.is(";") && !found.iter().any(|it| it.holds(**token)) || token.start() < lines.start
    });
    let is_attribute = |it: &Node<'_>| it.is_a("attribute_item");
    let attribute = found
        .first()
        .and_then(|it| it.previous())
        .filter(is_attribute)
        .or(found.last().copied().filter(is_attribute));
    match stray.copied().or(found.iter().copied().find(|it| end_of(it) > lines.end)).or(attribute) {
        Some(cut) => refuse!("the range cuts a statement, at {}", doc.site(cut.start())),
        None => Ok(found),
    }
}

impl<'a> Extraction<'_, 'a> {
    pub fn holds(&self, node: Node<'_>) -> bool {
        self.lines.contains(node.start())
    }

    /// Every node of the lines.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> + '_ {
        self.statements.iter().flat_map(|it| it.and_descendants())
    }

    /// Those that are in no function inside the lines.
    pub fn own_nodes(&self) -> impl Iterator<Item = Node<'a>> + '_ {
        self.nodes().filter(|it| it.inside(self.doc.kinds.functions) == Some(self.function))
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.nodes().any(|it| it.is(word) && !it.is_a(self.doc.kinds.strings))
    }

    pub fn awaits(&self) -> bool {
        self.own_nodes().any(|it| {
            it.is_a("await")
                || it.is_a("async") && it.parent().is_some_and(|it| !it.is_a(self.doc.kinds.functions))
        })
    }

    pub fn last(&self) -> Node<'a> {
        self.statements[self.statements.len() - 1]
    }

    /// Whether nothing of the function's own body comes after the lines.
    pub fn is_at_end(&self) -> bool {
        self.function.field("body").is_some_and(|body| statements(body).last() == Some(self.last()))
    }

    fn check_name_is_free(&self) -> Result<()> {
        let (scene, doc, name) = (self.types.scene, self.doc, Name::of(self.name));
        let host = doc
            .symbols(self.anchor.span())
            .map(|it| doc.decl(it.1))
            .next()
            .unwrap_or(doc.decl(aracne_model::SymbolId::FILE));
        let owner = scene.graph.owner(host);
        for file in scene.spelling(self.name, doc.file) {
            let is_near = file.id == doc.file.id || file.placement().module == doc.file.placement().module;
            let symbols = file.facts.symbol_ids().map(|id| aracne_topology::Decl { file, id });
            let is_related = |it: aracne_topology::Decl<'a>| {
                let (one, other) = (scene.graph.owner(it), owner);
                let is_heir = |heir: aracne_topology::Decl<'a>, base| {
                    crate::code::family::heirs(scene.graph, base).contains(&heir)
                };
                one.zip(other)
                    .is_some_and(|(one, other)| one == other || is_heir(one, other) || is_heir(other, one))
            };
            let in_sight =
                |it: &aracne_topology::Decl<'a>| match it.symbol().is(aracne_model::Flags::IN_BLOCK) {
                    true => file.id == doc.file.id && self.anchor.span().contains(it.symbol().at),
                    false => is_near && !crate::code::family::is_member(*it) || is_related(*it),
                };
            if let Some(rival) = symbols.filter(|it| file.facts.symbol_name(it.id) == name).find(in_sight) {
                refuse!(
                    "`{}` is taken, at {}",
                    self.name,
                    scene.site(file, crate::code::name_position(rival))
                );
            }
        }
        Ok(())
    }

    fn follow_control(&mut self) -> Result<()> {
        let (doc, kinds) = (self.doc, self.doc.kinds);
        let stays_inside = |jump: &Node<'a>| {
            let label =
                jump.first_child().filter(|it| it.is_a("label label_name identifier statement_identifier"));
            let mut around = jump.ancestors().take_while(|it| self.holds(*it));
            match label {
                Some(label) => around
                    .any(|it| it.first_child().is_some_and(|it| it.bytes() == label.bytes()) && it != *jump),
                None => around
                    .any(|it| it.is_a(kinds.loops) || it.is_a(SWITCHES) && jump.kind().starts_with("break")),
            }
        };
        let is_jump = |it: &Node<'a>| {
            it.is_a(BREAKS) && (it.is_named() || it.parent().is_some_and(|it| it.is_a("token_tree")))
        };
        let is_foreign = |it: &Node<'a>| {
            it.is_a("yield_statement") && !it.inside(SWITCHES).is_some_and(|it| self.holds(it))
        };
        if let Some(jump) = self
            .own_nodes()
            .find(|it| it.is_a(TIED) && it.is_named() || is_foreign(it) || is_jump(it) && !stays_inside(it))
        {
            refuse!("control leaves the lines, or is tied to their function, at {}", doc.site(jump.start()));
        }
        let ends = flow::ends_flow(doc, self.last());
        let exit = self.own_nodes().find(|it| it.is_a(RETURNS));
        if let Some(exit) = exit.filter(|_| !ends && !self.is_at_end()) {
            refuse!("the lines return on some paths and not on others, at {}", doc.site(exit.start()));
        }
        self.leaves = ends || exit.is_some();
        Ok(())
    }

    /// A variable's type, as given or as the code spells it.
    pub fn type_of(&self, variable: &Variable<'a>) -> Result<String> {
        if let Some((_, given)) = self.given_types.iter().find(|it| it.0 == variable.name) {
            return Ok((*given).to_owned());
        }
        let found = self.types.of_variable(self.doc.decl(variable.id));
        match found.and_then(|it| self.types.spelled_in(it, self.doc)) {
            Some(ty) => Ok(ty),
            None => refuse!(
                "the code does not spell the type of `{0}`; give it with --type '{0}=TYPE'",
                variable.name
            ),
        }
    }

    pub fn is_given_a_type(&self, variable: &Variable<'a>) -> bool {
        self.given_types.iter().any(|it| it.0 == variable.name)
    }

    /// The host's, where that is a parameter.
    pub fn receiver(&self) -> Option<Variable<'a>> {
        let mut declared = self.doc.symbols(self.host.either("receiver parameters")?.span()).map(|it| it.1);
        declared
            .find(|&id| self.doc.facts.symbol(id).is(aracne_model::Flags::RECEIVER))
            .map(|id| self.variable(id))
    }

    /// The host's list and its names, if the lines or `signature` have one of those.
    pub fn type_parameters(&self, signature: &str) -> (Code, Vec<&'a str>) {
        let Some(list) = self.host.field("type_parameters") else { return Default::default() };
        let names = type_parameter_names(self.doc, list);
        let is_used = |name: &&str| text::has_word(signature, name) || self.has_word(name);
        if names.iter().any(is_used) { (self.doc.copy(list), names) } else { Default::default() }
    }

    pub fn names(&self, variables: &[Variable<'a>]) -> Code {
        Code::joined(variables.iter().map(|it| it.code(self.doc)), ", ")
    }

    /// The indentation of the lines, and one level of it.
    pub fn indentation(&self) -> (&'a str, &'a str) {
        let (own, outer) = (self.doc.indentation(self.statements[0]), self.doc.indentation(self.host));
        let first = self
            .host
            .field("body")
            .and_then(|it| statements(it).next())
            .map_or(own, |it| self.doc.indentation(it));
        (own, first.strip_prefix(outer).filter(|it| !it.is_empty()).unwrap_or("    "))
    }

    /// Puts `call` in place of the lines. Gives them, indented by `indentation`.
    pub fn take_out(&self, patch: &mut Patch, call: Code, indentation: &str) -> Code {
        let (doc, (own, _)) = (self.doc, self.indentation());
        let strings: Vec<Span> =
            self.nodes().filter(|it| it.is_a(doc.kinds.strings)).map(Node::span).collect();
        let starts = std::iter::successors(Some(self.lines.start), |&at| Some(text::line_end(doc.text, at)));
        for at in starts
            .take_while(|&at| at < self.lines.end)
            .filter(|&at| !strings.iter().any(|it| it.start < at && at < it.end))
        {
            let line = &doc.text[at as usize..text::line_end(doc.text, at) as usize];
            if line.starts_with(own.as_bytes()) && !text::is_blank(line) && own != indentation {
                patch.replace(doc.file, text::span(at, at + own.len() as u32), indentation);
            }
        }
        let has_line_end = doc.text[self.lines.range()].ends_with(b"\n");
        patch.cut(doc.file, self.lines, code![own, call, if has_line_end { "\n" } else { "" }]);
        code![Code::copy(doc.file, self.lines), if has_line_end { "" } else { "\n" }]
    }

    /// Puts a definition, which is whole lines, below a statement and a blank line.
    pub fn put_after(&self, patch: &mut Patch, statement: Node<'a>, definition: Code) -> Result<()> {
        let end = statement.start() + statement.bytes().trim_ascii_end().len() as u32;
        let lines = text::own_lines(
            self.doc.text,
            self.doc.lexicon(),
            text::span(text::line_start(self.doc.text, end), end),
        );
        let Some(lines) = lines.filter(|it| it.end >= self.lines.end) else {
            refuse!("there is no line for the new function after {}", self.doc.site(end));
        };
        let gap = if self.doc.text[lines.range()].ends_with(b"\n") { "\n" } else { "\n\n" };
        patch.insert(self.doc.file, lines.end, code![gap, definition]);
        Ok(())
    }
}
