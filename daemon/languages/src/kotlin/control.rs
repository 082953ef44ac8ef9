//! Branches and loops: their values, their scopes, and the smart casts that hold in them.

use aracne_model::{ExprId, Kind, Spaces, TextId};

use super::lowering::Lowering;
use super::members::assigned;
use super::types::type_of;
use crate::common::Node;

/// Whether control never comes out of the end of a branch.
fn jumps(branch: Node<'_>) -> bool {
    match branch.kind() {
        "block" => branch.children().last().is_some_and(jumps),
        "return_expression" | "throw_expression" => true,
        _ => branch.is("continue") || branch.is("break"),
    }
}

/// What a condition shows of variables' types if it holds, and if it does not.
#[derive(Default)]
struct Casts {
    if_true: Vec<(TextId, ExprId)>,
    if_false: Vec<(TextId, ExprId)>,
}

impl Lowering<'_, '_> {
    pub fn block(&mut self, node: Node<'_>) -> ExprId {
        let known = self.narrowing.mark();
        self.b.enter_block();
        let value = self.children(node);
        self.b.leave();
        self.narrowing.undo(known);
        value
    }

    pub fn test(&mut self, node: Node<'_>) -> ExprId {
        self.condition(node);
        self.b.literal("__boolean")
    }

    fn condition(&mut self, node: Node<'_>) -> Casts {
        let (mut casts, operator) = (Casts::default(), node.field("operator").map_or("", Node::kind));
        match (node.kind(), node.field("left"), node.field("right")) {
            ("is_expression", Some(left), Some(right)) => {
                self.lower(left);
                let cast = self.cast(Some(left), right);
                if node.has("!is") { &mut casts.if_false } else { &mut casts.if_true }.extend(cast);
            }
            ("binary_expression", Some(left), Some(right)) if matches!(operator, "&&" | "||") => {
                let pick = |casts: Casts| if operator == "&&" { casts.if_true } else { casts.if_false };
                let mut shown = pick(self.condition(left));
                let more = self.assuming(&shown, |this| this.condition(right));
                shown.extend(pick(more));
                *(if operator == "&&" { &mut casts.if_true } else { &mut casts.if_false }) = shown;
            }
            ("parenthesized_expression", ..) => {
                node.children().for_each(|inner| casts = self.condition(inner))
            }
            ("is_expression" | "binary_expression", ..) => _ = self.children(node),
            _ => _ = self.lower(node),
        }
        casts
    }

    /// The name of a variable or of `this`, and a value of the type that it was tested for.
    pub fn cast(&mut self, subject: Option<Node<'_>>, ty: Node<'_>) -> Option<(TextId, ExprId)> {
        let ty = self.ty(ty);
        let subject = subject.filter(|it| it.kind() == "identifier" || it.is("this"))?;
        Some((self.b.word(subject).text, self.b.instance(ty)))
    }

    fn assuming<T>(&mut self, casts: &[(TextId, ExprId)], lower: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.narrowing.mark();
        casts.iter().for_each(|&(name, value)| self.narrowing.set(name, value));
        let lowered = lower(self);
        self.narrowing.undo(known);
        lowered
    }

    pub fn conditional(&mut self, node: Node<'_>) -> Option<ExprId> {
        let casts = self.condition(node.field("condition")?);
        let otherwise = node.child("else").map_or(u32::MAX, Node::start);
        let (mut values, mut after) = (Vec::new(), &[][..]);
        for branch in node.children().filter(|part| part.field_name() != "condition") {
            let sides = [&casts.if_true, &casts.if_false];
            let side = usize::from(branch.start() > otherwise);
            values.push(self.assuming(sides[side], |this| this.lower(branch)));
            if jumps(branch) {
                after = sides[1 - side];
            }
        }
        after.iter().for_each(|&(name, value)| self.narrowing.set(name, value));
        Some(self.b.either(&values))
    }

    pub fn when(&mut self, node: Node<'_>) -> ExprId {
        let known = self.narrowing.mark();
        self.b.enter_block();
        let subject = node.child("when_subject").and_then(|subject| {
            let value = self.optional(assigned(subject).or(subject.children().last()));
            let Some(variable) = subject.child("variable_declaration") else { return subject.first_child() };
            self.bind(variable, value);
            variable.child("identifier")
        });
        let mut values = Vec::new();
        for entry in node.children().filter(|part| part.kind() != "when_subject") {
            let mut casts = Vec::new();
            for condition in entry.fields("condition").filter(|it| it.is_named()) {
                let shown = match type_of(condition).filter(|_| condition.kind() == "type_test") {
                    Some(ty) if condition.has("!is") => {
                        // It holds in the entries below.
                        self.cast(subject, ty)
                            .into_iter()
                            .for_each(|(name, value)| self.narrowing.set(name, value));
                        Vec::new()
                    }
                    Some(ty) => self.cast(subject, ty).into_iter().collect(),
                    None => self.condition(condition).if_true,
                };
                casts.push(shown);
            }
            let casts = if casts.len() == 1 { casts.remove(0) } else { Vec::new() };
            let body = entry.children().filter(|part| part.field_name() != "condition");
            values.push(self.assuming(&casts, |this| body.fold(ExprId::UNKNOWN, |_, part| this.lower(part))));
        }
        self.b.leave();
        self.narrowing.undo(known);
        self.b.either(&values)
    }

    pub fn attempt(&mut self, node: Node<'_>) -> ExprId {
        let mut values = Vec::new();
        for part in node.children() {
            self.b.enter_block();
            if let Some(name) = part.child("identifier").filter(|_| part.kind() == "catch_block") {
                let error = self.variable(Kind::Local, name, Spaces::VALUE);
                self.b.symbol(error).ty = self.written_type(type_of(part), ExprId::UNKNOWN);
            }
            let value = self.optional(if part.kind() == "block" { Some(part) } else { part.child("block") });
            values.extend((part.kind() != "finally_block").then_some(value));
            self.b.leave();
        }
        self.b.either(&values)
    }

    pub fn for_each(&mut self, node: Node<'_>) -> Option<()> {
        let mut parts = node.children().skip_while(|part| !part.kind().ends_with("variable_declaration"));
        let (target, collection) = (parts.next()?, parts.next()?);
        let collection = self.lower(collection);
        let iterator = self.operator(collection, "iterator", &[]);
        let element = self.operator(iterator, "next", &[]);
        self.b.enter_block();
        self.bind(target, element);
        parts.for_each(|body| _ = self.lower(body));
        self.b.leave();
        Some(())
    }
}
