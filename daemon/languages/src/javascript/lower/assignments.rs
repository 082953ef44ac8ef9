//! Assignments. In JavaScript many of them are declarations.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::holders::Holder;
use super::objects::statement_around;
use super::variables::Binding;
use super::{Extent, Home, Lowering, Receiver, SETTER, bare, dotted, is_constant_string, is_function};
use crate::common::{Node, Word};

/// `this.name = value`. It declares a field only if the whole file has no such member.
pub(super) struct FieldWrite {
    holder: Holder,
    name: Word,
    ty: ExprId,
    value: ExprId,
}

impl Lowering<'_, '_> {
    pub(super) fn assignment(&mut self, node: Node<'_>) -> ExprId {
        let (Some(left), Some(right), false) = (node.field("left"), node.field("right"), node.has("ERROR"))
        else {
            return self.unknown(node);
        };
        let extent = Extent::of(statement_around(node));
        // TypeScript's grammar takes this declaration for an assignment.
        if node.has("using") && left.kind() == "identifier" {
            let name = self.b.word(left);
            self.define(Binding::constant(Home::Block, extent), name, None, Some(right));
            return ExprId::UNKNOWN;
        }
        if left.is("module.exports") {
            return self.replace_exports(right, extent);
        }
        if self.is_exports(left) {
            return self.expression(right);
        }
        if let Some(value) = self.member_declaration(left, right, extent) {
            return value;
        }
        if let Some(value) = self.late_function(left, right, extent) {
            return value;
        }
        let target = dotted(left).and_then(|(object, _)| self.holder(object, false));
        let value = match target {
            Some(holder) if is_function(right) => self.unnamed_function(right, Receiver::Holder(holder)),
            _ => self.expression(right),
        };
        if let Some((holder, (_, property))) = target.zip(dotted(left)) {
            let ty =
                self.doc_before(extent.first).map_or(ExprId::ABSENT, |doc| self.tagged_type(&doc, &["type"]));
            // `this.fry = this.fry.bind(this)` is still the method, which may be inherited.
            if !right.bytes().starts_with(left.bytes()) {
                let name = self.b.word(property);
                self.field_writes.push(FieldWrite { holder, name, ty, value });
            }
        }
        self.assign_to(left, value);
        value
    }

    /// `Pan.prototype.fry = …`, `exports.fry = …`, `kit.peel = function () {}`.
    fn member_declaration(&mut self, left: Node<'_>, right: Node<'_>, extent: Extent<'_>) -> Option<ExprId> {
        let is_callable = is_function(bare(right)) || bare(right).kind() == "class";
        let declares_node = is_callable && self.context.makes_nodes;
        let keyed = || left.field("object").zip(left.field("index")).filter(|_| declares_node);
        let (object, property) = dotted(left).or_else(keyed)?;
        if property.is("prototype") {
            let holder = self.holder(left, self.context.makes_nodes)?;
            self.expression(object);
            self.replace_prototype(holder, right);
            return Some(self.b.add(Expr::This { class: holder.symbol }));
        }
        if object.kind() == "this" {
            return None;
        }
        let is_computed = left.kind() == "subscript_expression" && !is_constant_string(property);
        let name = if is_computed { self.bracketed(left, property) } else { self.spelling(property) };
        let Some(holder) = self.holder(object, declares_node) else {
            return declares_node.then(|| self.foreign_member(left, name, right, extent));
        };
        let earlier = self.members.get(&(holder, name.text)).copied();
        let is_new = earlier.is_none_or(|id| {
            let symbol = self.b.facts().symbol(id);
            symbol.value == ExprId::NULL && (holder == Holder::EXPORTS || is_callable)
        });
        let is_expando = !self.is_typed || matches!(self.kind(holder.symbol), Kind::Function | Kind::Module);
        let is_declaration = holder == Holder::EXPORTS || self.context.makes_nodes || is_callable;
        if !(is_new && is_expando && is_declaration) || property.is("constructor") {
            return None;
        }
        if let Some(placeholder) = earlier {
            let symbol = self.b.symbol(placeholder);
            (symbol.spaces, symbol.flags) = (Spaces::empty(), symbol.flags.difference(Flags::NODE));
        }
        self.receiver_of_member(object);
        if is_computed {
            self.expression(property);
            self.b.flag(holder.symbol, Flags::OPEN);
        }
        if self.context.makes_nodes && self.renames_method(holder, name, right) {
            let id = self.forwarding_method(holder, name, right, extent);
            return Some(self.b.refer(id));
        }
        let id = self.define_member(holder, name, Some(right), extent);
        Some(if right.kind() == "assignment_expression" || is_callable {
            self.b.refer(id)
        } else {
            self.value_of(id)
        })
    }

    /// `Pan.prototype.saute = Pan.prototype.fry`, where `fry` is a method of this file.
    fn renames_method(&mut self, holder: Holder, name: Word, value: Node<'_>) -> bool {
        let Some((object, property)) =
            dotted(value).filter(|(object, _)| object.bytes().ends_with(b".prototype"))
        else {
            return false;
        };
        let original = self.b.word(property).text;
        let method =
            self.holder(object, false).and_then(|owner| self.members.get(&(owner, original)).copied());
        holder != Holder::EXPORTS
            && original != name.text
            && method.is_some_and(|id| self.kind(id) == Kind::Function && !self.is(id, Flags::GETTER))
    }

    /// A second name is a method of its own, which can be read, and removed or overridden alone.
    fn forwarding_method(
        &mut self,
        holder: Holder,
        name: Word,
        original: Node<'_>,
        extent: Extent<'_>,
    ) -> SymbolId {
        let id = self.declare(Home::Member(holder), Kind::Function, name, Spaces::VALUE);
        self.publish(id, extent, None);
        self.b.flag(id, Flags::UNCHECKED | Flags::OPEN);
        self.inside(id, |this| {
            let (callee, any) = (this.callee(original), this.any_arguments());
            let result = this.b.call(callee, &[any]);
            this.b.returned(result);
        });
        id
    }

    /// In `let fry; … fry = function () {}`, the function is the node, and the variable names it.
    fn late_function(&mut self, left: Node<'_>, right: Node<'_>, extent: Extent<'_>) -> Option<ExprId> {
        if !(self.context.makes_nodes && left.kind() == "identifier" && is_function(right)) {
            return None;
        }
        let variable = self.named(left).filter(|&id| self.is_unassigned(id) && !self.is_typed)?;
        let name = self.b.word(left);
        let function = self.named_function(Home::Nowhere, name, right, extent);
        let value = self.b.refer(function);
        let symbol = self.b.symbol(variable);
        (symbol.value, symbol.flags) = (value, symbol.flags.difference(Flags::NODE) | Flags::CONSTANT);
        let ty = std::mem::take(&mut symbol.ty);
        self.b.expect_with(value, |b| b.instance(ty));
        Some(value)
    }

    fn value_of(&mut self, id: SymbolId) -> ExprId {
        let value = self.b.symbol(id).value;
        if value.is_present() { value } else { self.b.refer(id) }
    }

    /// A function put on something that is declared elsewhere is a node, though nothing resolves to it.
    fn foreign_member(&mut self, left: Node<'_>, name: Word, right: Node<'_>, extent: Extent<'_>) -> ExprId {
        left.children().for_each(|part| self.statement(part));
        let id = self.define(Binding::constant(Home::Nowhere, extent), name, None, Some(right));
        if left.bytes().iter().all(|&byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte)) {
            self.b.set_local_id(id, &left.text());
        }
        self.b.refer(id)
    }

    /// `Pan.prototype = { … }`, `= Object.create(Pot.prototype)` or `= new Pot()`.
    fn replace_prototype(&mut self, holder: Holder, value: Node<'_>) {
        let is_created = value.field("function").is_some_and(|callee| callee.is("Object.create"));
        let Some(arguments) = value.field("arguments").filter(|_| is_created) else {
            return self.mix_in(holder, value);
        };
        arguments.children().take(1).for_each(|base| self.mix_in(holder, base));
        arguments.children().skip(1).for_each(|descriptors| self.statement(descriptors));
    }

    pub(super) fn augmented_assignment(&mut self, node: Node<'_>) -> ExprId {
        let is_logical = node.has("??=") || node.has("||=") || node.has("&&=");
        let (Some(left), Some(right), true) = (node.field("left"), node.field("right"), is_logical) else {
            return self.unknown(node);
        };
        let (old, new) = (self.expression(left), self.expression(right));
        if let Some((object, property)) = dotted(left)
            && let Some(holder) = self.holder(object, false)
        {
            let name = self.b.word(property);
            self.field_writes.push(FieldWrite { holder, name, ty: ExprId::ABSENT, value: new });
        } else if let Some(variable) = (left.kind() == "identifier").then(|| self.named(left)).flatten() {
            self.add_value(variable, new);
            self.forget(self.b.facts().symbol(variable).name);
        }
        self.b.prefer(old, new)
    }

    /// Lowers the left side of an assignment that declares nothing.
    pub(super) fn assign_to(&mut self, pattern: Node<'_>, value: ExprId) {
        self.take_apart(pattern, value, &mut |this, target, value| match target.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => this.assign_variable(target, value),
            "member_expression" => {
                let member = this.member(target, Spaces::VALUE | SETTER);
                if this.is_typed {
                    this.b.expect_with(value, |_| member);
                } else {
                    this.may_be_absent(target);
                }
                if let Some(&path) = this.narrowed_paths.get(target.bytes()) {
                    this.forget(path);
                }
            }
            _ => _ = this.expression(target),
        });
    }

    fn assign_variable(&mut self, target: Node<'_>, value: ExprId) {
        let name = self.b.word(target);
        let variable = self.b.name(name, Spaces::VALUE);
        let Some(id) = self.b.declared_around(name.text) else {
            self.assigned_early.insert(name.text);
            return;
        };
        self.empty_arrays.remove(&id);
        self.b.symbol(id).flags.remove(Flags::CONSTANT);
        let is_settled = self.settled.contains(&id) || (self.is_typed && self.kind(id) == Kind::Parameter);
        if !is_settled {
            self.add_value(id, value);
        }
        let ty = self.b.symbol(id).ty;
        if ty.is_present() {
            self.b.expect_with(value, |_| variable);
        }
        // A declared type stands, unless it is a union that the value chooses from. Even an assignment
        // that tells nothing is recorded, so that the branch around it sees the change.
        let known = match value {
            ExprId::NULL => ExprId::ABSENT,
            _ if self.is_union(ty) => self.b.prefer(value, variable),
            _ if ty.is_present() || is_settled => ExprId::ABSENT,
            _ => value,
        };
        self.assume(&[(name.text, known)]);
    }

    pub(super) fn is_union(&self, ty: ExprId) -> bool {
        let facts = self.b.facts();
        matches!(facts.expr(ty), Expr::Either { items } if facts.list(items).filter(|&item| item != ExprId::NULL).count() > 1)
    }

    pub(super) fn finish_fields(&mut self) {
        for FieldWrite { holder, name, ty, value } in std::mem::take(&mut self.field_writes) {
            let id = match self.members.get(&(holder, name.text)) {
                Some(&id) => id,
                None if self.is_typed => continue,
                None => {
                    let id = self.declare(Home::Member(holder), Kind::Field, name, Spaces::VALUE);
                    self.b.flag(id, Flags::IMPLIED);
                    id
                }
            };
            let symbol = self.b.symbol(id);
            if ty.is_present() && symbol.kind == Kind::Field && !symbol.ty.is_present() {
                symbol.ty = ty;
            }
            // In TypeScript, a field's first value is its type.
            if !(self.is_typed && symbol.value.is_present()) {
                self.add_value(id, value);
            } else {
                symbol.flags.remove(Flags::CONSTANT);
            }
        }
    }
}
