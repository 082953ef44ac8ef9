//! Binding values to names, attributes and the items of an unpacking.
//!
//! Invariant: a body has one symbol for each variable, however often it is assigned. The first
//! assignment declares it, and the others are references.

use aracne_model::{Expr, ExprId, Flags, Kind, NOWHERE, SymbolId};

use super::classes::Attribute;
use super::lowerer::{Lowerer, READ, WRITE, code_span};
use super::modules::SETS;
use crate::common::Node;

impl Lowerer<'_, '_> {
    pub fn assignment(&mut self, node: Node<'_>) {
        let Some(target) = node.field("left") else { return self.block(node) };
        let is_name = target.kind() == "identifier";
        if is_name && self.type_definition(node, target) {
            return;
        }
        let variable = if is_name { self.variable(target, Some(node)) } else { None };
        let owner = variable.filter(|&id| self.kind_of(id) != Kind::Parameter && !self.in_function());
        owner.into_iter().for_each(|id| self.b.enter(id));
        let ty = node.field("type").map(|ty| self.annotation(ty)).or_else(|| self.type_comment(node));
        let ty = ty.filter(|ty| ty.is_present());
        let chain = std::iter::successors(node.field("right"), |right| {
            right.field("right").filter(|_| right.kind() == "assignment")
        });
        let written = chain.clone().last();
        let value = written.map(|written| self.expression(written));
        if let Some(names) = written.filter(|_| target.is("__all__")) {
            self.list_exports(names);
        }
        owner.into_iter().for_each(|_| self.b.leave());

        if let Some(id) = variable {
            self.declare_type(id, node, ty, value);
        }
        match (value, self.own_attribute(target)) {
            (value, Some((class, name))) if ty.is_some() => {
                self.annotate_attribute(class, target, name, ty.unwrap_or_default(), value.zip(written));
            }
            (Some(value), _) if is_name => self.store(variable, target, value, written),
            (Some(value), _) => self.bind(target, value, written),
            (None, _) if is_name => {}
            (None, _) => _ = self.expression(target),
        }
        let others = chain.filter(|link| link.kind() == "assignment").filter_map(|link| link.field("left"));
        others.for_each(|target| self.bind(target, value.unwrap_or(ExprId::UNKNOWN), written));
        self.errors_in(node);
    }

    fn declare_type(
        &mut self,
        id: SymbolId,
        assignment: Node<'_>,
        ty: Option<ExprId>,
        value: Option<ExprId>,
    ) {
        if self.in_class_body() {
            self.class_variable(id, assignment);
        }
        let Some(ty) = ty.filter(|_| !self.b.facts().symbol(id).ty.is_present()) else { return };
        self.b.symbol(id).ty = ty;
        value.into_iter().for_each(|value| self.b.expect_with(value, |b| b.instance(ty)));
    }

    pub fn augmented_assignment(&mut self, node: Node<'_>) {
        let Some((target, written)) = node.field("left").zip(node.field("right")) else {
            return self.block(node);
        };
        self.expression(target);
        self.expression(written);
        if target.is("__all__") {
            self.list_exports(written);
        }
        if let Some(&id) = self.body.names.get(self.text(target)) {
            self.b.symbol(id).flags.remove(Flags::CONSTANT);
        }
    }

    /// Assigns to any target. `written` is the expression that gave the value, if it gave all of it.
    pub fn bind(&mut self, target: Node<'_>, value: ExprId, written: Option<Node<'_>>) {
        match target.kind() {
            "identifier" => {
                let statement = target.parent().and_then(|parent| {
                    let mut around = std::iter::successors(Some(parent), |node| node.parent());
                    around
                        .find(|node| !node.kind().contains("pattern"))
                        .filter(|node| node.kind() == "assignment")
                });
                let variable = self.variable(target, statement);
                self.store(variable, target, value, written);
            }
            "attribute" => self.assign_attribute(target, value, written),
            "subscript" => {
                self.block(target);
                target.first_child().into_iter().for_each(|container| self.note_stored(container, value));
            }
            _ if is_unpacking(target) => {
                self.unpack(target, value, &mut |this, one, item| this.bind(one, item, None))
            }
            _ => self.block(target),
        }
    }

    /// Hands each single target inside `target` its part of `value`.
    pub fn unpack(
        &mut self,
        target: Node<'_>,
        value: ExprId,
        each: &mut dyn FnMut(&mut Self, Node<'_>, ExprId),
    ) {
        if !is_unpacking(target) {
            return each(self, target, value);
        }
        let is_grouping = !target.has(",") && !matches!(target.kind(), "list" | "list_pattern");
        if is_grouping {
            return target.children().for_each(|inner| self.unpack(inner, value, each));
        }
        let any_item = self.b.implied_member(value, "__item");
        let mut is_after_star = false;
        for (index, inner) in (0..).zip(target.children()) {
            let part = self.unpacked(inner, value, any_item, index, &mut is_after_star);
            self.unpack(inner, part, each);
        }
    }

    /// The part of `whole` that goes to the target at `index`. Past a `*rest`, positions say nothing.
    pub fn unpacked(
        &mut self,
        target: Node<'_>,
        whole: ExprId,
        any_item: ExprId,
        index: u32,
        is_after_star: &mut bool,
    ) -> ExprId {
        if target.bytes().starts_with(b"*") {
            *is_after_star = true;
            self.holding("list", &[any_item])
        } else if *is_after_star {
            any_item
        } else {
            let element = self.element(whole, index);
            self.b.prefer(element, any_item)
        }
    }

    /// The variable of this body that an assignment to `name` sets, declared if it is new.
    fn variable(&mut self, name: Node<'_>, statement: Option<Node<'_>>) -> Option<SymbolId> {
        let text = self.text(name);
        let known = self.body.names.get(text).copied();
        if known.is_some() || self.body.globals.contains(&text) || self.body.nonlocals.contains(&text) {
            self.reference(name.span());
            let holds_values =
                |kind| matches!(kind, Kind::Local | Kind::Parameter | Kind::Variable | Kind::Field);
            let variable = known.filter(|&id| holds_values(self.kind_of(id)));
            match known {
                Some(id) if variable.is_some() => self.b.symbol(id).flags.remove(Flags::CONSTANT),
                // `fry = wrap(fry)` may change what it takes.
                Some(id) if self.kind_of(id) == Kind::Function => self.b.flag(id, Flags::UNCHECKED),
                _ => {}
            }
            return variable;
        }
        let kind = match self.kind_of(self.body.symbol) {
            Kind::Module => Kind::Variable,
            Kind::Function => Kind::Local,
            _ => Kind::Field,
        };
        // A class's `pan = pan` reads the module's.
        let id = if kind == Kind::Field { self.declare_unseen(kind, name) } else { self.declare(kind, name) };
        let written = statement.and_then(|statement| statement.field("right"));
        // A subclass or an instance may replace a field.
        if kind != Kind::Field
            && written.is_some_and(|value| matches!(value.kind(), "identifier" | "attribute" | "lambda"))
        {
            self.b.flag(id, Flags::CONSTANT);
        }
        if let Some(statement) = statement.filter(|_| kind == Kind::Variable && !self.is_script) {
            self.variable_node(id, statement);
        }
        Some(id)
    }

    pub fn variable_node(&mut self, id: SymbolId, statement: Node<'_>) {
        let whole = std::iter::successors(Some(statement), |node| node.parent())
            .find(|node| node.kind() != "assignment")
            .filter(|node| node.kind() == "expression_statement")
            .unwrap_or(statement);
        self.b.node(id, code_span(whole), statement.field("right").map(Node::start));
        self.describe_variable(id, whole);
    }

    fn store(
        &mut self,
        variable: Option<SymbolId>,
        name: Node<'_>,
        value: ExprId,
        written: Option<Node<'_>>,
    ) {
        let text = self.text(name);
        let Some(id) = variable else {
            if self.body.globals.contains(&text) {
                self.global_values.push((name.span(), value));
            } else if let Some(outer) = self.visible(text).filter(|&id| self.kind_of(id) == Kind::Local) {
                self.b.symbol(outer).flags.remove(Flags::CONSTANT);
                self.b.assign(outer, value);
            }
            let is_telling = self.in_function() && !written.is_some_and(|value| self.is_placeholder(value));
            return self.body.flow.assign(text, if is_telling { value } else { ExprId::ABSENT });
        };
        let (kind, ty) = (self.kind_of(id), self.b.facts().symbol(id).ty);
        let holder = if kind == Kind::Field { (self.body.symbol, text) } else { (id, "") };
        let container =
            written.filter(|_| !ty.is_present()).and_then(|value| self.filled_later(holder, value));
        let may_be_descriptor = kind == Kind::Field && written.is_some_and(|value| value.kind() == "call");
        let value =
            container.unwrap_or_else(|| if may_be_descriptor { self.described_value(value) } else { value });
        if kind != Kind::Parameter && !ty.is_present() {
            self.b.assign(id, value);
        }
        if kind == Kind::Field {
            self.body.names.insert(text, id);
            return;
        }
        let held = if ty.is_present() {
            let declared = self.b.refer(id);
            self.narrowed_by_assignment(declared, ty, value, written)
        } else if value == ExprId::NULL {
            // A later round of a loop may have replaced it with any of its other values.
            self.b.refer(id)
        } else {
            value
        };
        self.body.flow.assign(text, held);
    }

    /// What a variable of a declared type holds after an assignment: the value, unless the type says more.
    fn narrowed_by_assignment(
        &mut self,
        declared: ExprId,
        ty: ExprId,
        value: ExprId,
        written: Option<Node<'_>>,
    ) -> ExprId {
        let is_generic = matches!(
            self.b.facts().expr(ty),
            Expr::Apply { .. } | Expr::Tuple { .. } | Expr::Signature { .. }
        );
        if is_generic || written.is_some_and(|value| self.is_placeholder(value)) {
            return declared;
        }
        self.b.prefer(value, declared)
    }

    fn assign_attribute(&mut self, target: Node<'_>, value: ExprId, written: Option<Node<'_>>) {
        let member = self.assigned_member(target);
        let is_placeholder = written.is_some_and(|value| self.is_placeholder(value));
        if let Some((class, name)) = self.own_attribute(target) {
            let container =
                written.zip(self.holder(target)).and_then(|(value, holder)| self.filled_later(holder, value));
            let value = container.unwrap_or(value);
            let attribute = Attribute { name: name.span(), ty: ExprId::ABSENT, value, is_placeholder };
            self.classes[class].attributes.push(attribute);
        }
        if let Some((module, name)) = target.field("object").zip(target.field("attribute"))
            && self.imported.contains_key(self.text(module))
        {
            self.b.note(&format!("{SETS}{}", self.text(name)), "");
        }
        if let Some(path) = self.path_of(target) {
            let held = if is_placeholder { ExprId::ABSENT } else { self.b.prefer(value, member) };
            self.body.flow.assign(path, held);
        }
    }

    /// Lowers an attribute that is assigned to, and gives what reading it would.
    fn assigned_member(&mut self, target: Node<'_>) -> ExprId {
        let written = self.member(target, WRITE);
        let Expr::Member { object, name, .. } = self.b.facts().expr(written) else { return written };
        self.b.add(Expr::Member { object, name, spaces: READ, at: NOWHERE })
    }

    /// `self.pan: Pan = …`.
    fn annotate_attribute(
        &mut self,
        class: usize,
        target: Node<'_>,
        name: Node<'_>,
        ty: ExprId,
        assigned: Option<(ExprId, Node<'_>)>,
    ) {
        let member = self.assigned_member(target);
        let attribute = Attribute { name: name.span(), ty, value: ExprId::ABSENT, is_placeholder: true };
        self.classes[class].attributes.push(attribute);
        if let Some((value, written)) = assigned {
            let held = self.narrowed_by_assignment(member, ty, value, Some(written));
            self.body.flow.assign(self.text(target), held);
        }
    }

    /// For `self.pan`: the index of the class, and `pan`.
    pub fn own_attribute<'t>(&self, node: Node<'t>) -> Option<(usize, Node<'t>)> {
        let (receiver, class) = self.body.receiver?;
        node.field("object").filter(|object| object.is(receiver))?;
        Some((class, node.field("attribute")?))
    }

    pub fn assign_globals(&mut self) {
        for (name, value) in std::mem::take(&mut self.global_values) {
            let id = *self.body.names.entry(self.text_at(name)).or_insert_with(|| {
                let word = self.b.word_at(name);
                self.b.declare(Kind::Variable, word)
            });
            if self.kind_of(id) == Kind::Variable {
                self.b.symbol(id).flags.remove(Flags::CONSTANT);
                self.b.assign(id, value);
            }
        }
    }
}

fn is_unpacking(target: Node<'_>) -> bool {
    matches!(
        target.kind(),
        "pattern_list"
            | "tuple_pattern"
            | "list_pattern"
            | "list_splat_pattern"
            | "tuple"
            | "list"
            | "list_splat"
            | "parenthesized_expression"
            | "as_pattern_target"
    )
}
