//! The cases where a type flows against the order of evaluation.
//!
//! The resolver infers forwards only. These idioms are common enough to be turned round here: a `_` in an
//! annotation, `Default::default()`, a container or `None` that is filled further down, and a closure
//! that is called further down.

use aracne_model::{Expr, ExprId, Spaces, SymbolId};

use super::lowering::Lowering;
use super::paths::last_segment;
use super::types::{Exprs, has_hole, type_arguments};
use crate::common::Node;

/// What a local without a full type is waiting for.
#[derive(Clone, Copy)]
pub enum Pending {
    Assignment,
    /// An item to be put in this generic container.
    Item(ExprId),
    /// A call, whose arguments give this closure's parameters their types.
    Call(ExprId),
}

const CONTAINERS: &[&[u8]] = &[
    b"Vec",
    b"VecDeque",
    b"BinaryHeap",
    b"LinkedList",
    b"HashMap",
    b"HashSet",
    b"BTreeMap",
    b"BTreeSet",
    b"IndexMap",
    b"IndexSet",
    b"FxHashMap",
    b"FxHashSet",
];

/// The callee, if `node` is a call of the method `name`.
fn method_called<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    let callee = node.field("function").filter(|_| node.kind() == "call_expression")?;
    callee.field("field").is_some_and(|field| field.is(name)).then_some(callee)
}

impl Lowering<'_, '_> {
    /// Lowers an expression whose context asks for the type that `wanted` gives.
    pub fn expression_as(&mut self, node: Node<'_>, wanted: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        if node.kind() == "block" {
            let (count, mut value) = (node.children().count(), ExprId::NULL);
            self.b.enter_block();
            let mut statements = node.children();
            statements.by_ref().take(count.saturating_sub(1)).for_each(|it| _ = self.statement(it));
            if let Some(last) = statements.next() {
                value = match last.kind() {
                    "call_expression" => self.expression_as(last, wanted),
                    _ => self.statement(last),
                };
            }
            self.b.leave();
            return value;
        }
        let callee = node.field("function").filter(|_| node.is("Default::default()"));
        if let Some(name) = callee.and_then(|callee| callee.field("name")) {
            let ty = wanted(self);
            return self.unchecked(|this| {
                let function = this.segment(Some(ty), name, Spaces::VALUE);
                this.b.call(function, &[])
            });
        }
        let value = self.expression(node);
        if node.kind() == "closure_expression" {
            let ty = wanted(self);
            self.b.expect_with(value, |b| b.instance(ty));
        }
        value
    }

    /// The type, if it is known in full, and the value of a `let`.
    pub fn initializer(&mut self, annotation: Option<Node<'_>>, value: Option<Node<'_>>) -> (ExprId, ExprId) {
        if let (Some(annotation), Some(value)) = (annotation.filter(|&ty| has_hole(ty)), value) {
            if let Some(callee) = method_called(value, "collect") {
                return (ExprId::ABSENT, self.collect(callee, annotation));
            }
            let (ty, value) = (self.ty(annotation), self.expression(value));
            let declared = self.b.instance(ty);
            return (ExprId::ABSENT, self.b.prefer(value, declared));
        }
        let Some(ty) = annotation.map(|ty| self.ty(ty)) else {
            return (ExprId::ABSENT, value.map_or(ExprId::UNKNOWN, |value| self.expression(value)));
        };
        (ty, value.map_or(ExprId::ABSENT, |value| self.expression_as(value, |_| ty)))
    }

    /// A call of `callee`, which is `items.collect`, that makes a `target`.
    pub fn collect(&mut self, callee: Node<'_>, target: Node<'_>) -> ExprId {
        let items = self.expression_in(callee, "value");
        if let Some(name) = callee.field("field") {
            let method = self.method(items, name);
            self.b.call(method, &[]);
        }
        let item = self.element(items);
        let ty = self.collection(target, item);
        self.b.instance(ty)
    }

    /// The type `node`, with its holes filled as collecting such an `item` fills them.
    fn collection(&mut self, node: Node<'_>, item: ExprId) -> ExprId {
        let Some(path) = node.field("type").filter(|_| node.kind() == "generic_type") else {
            return self.ty(node);
        };
        let (generic, name) = (self.path(path, Spaces::TYPE), last_segment(path).bytes());
        let mut arguments = Exprs::new();
        for (index, argument) in (0..).zip(type_arguments(node)) {
            let filled = if index == 0 && matches!(name, b"Result" | b"Option") {
                let payload = self.payload(item);
                self.collection(argument, payload)
            } else if argument.is("_") && index < 2 && name.ends_with(b"Map") {
                let half = self.b.add(Expr::Element { tuple: item, index });
                self.b.type_of(half)
            } else if argument.is("_") && index == 0 && CONTAINERS.contains(&name) {
                self.b.type_of(item)
            } else {
                self.ty(argument)
            };
            arguments.push(filled);
        }
        self.b.apply(generic, &arguments)
    }

    /// Notes a local that starts as nothing, `None` or an empty container.
    pub fn await_completion(&mut self, local: SymbolId, value: Option<Node<'_>>) {
        let pending = match value {
            None => Pending::Assignment,
            Some(value) if value.is("None") => Pending::Assignment,
            Some(value) if value.kind() == "closure_expression" => Pending::Call(self.b.symbol(local).value),
            Some(value) if value.is("vec![]") => Pending::Item(self.b.builtin("Vec")),
            Some(value) => {
                let Some(callee) = value.field("function") else { return };
                let is_empty = matches!(last_segment(callee).bytes(), b"new" | b"default" | b"with_capacity");
                match callee.field("path").filter(|path| is_empty && CONTAINERS.contains(&path.bytes())) {
                    Some(path) => {
                        let name = self.word(path).unplaced();
                        Pending::Item(self.b.name(name, Spaces::TYPE))
                    }
                    None => return,
                }
            }
        };
        self.pending.insert(local, pending);
    }

    fn waiting(&mut self, variable: Node<'_>) -> Option<(SymbolId, Pending)> {
        let name =
            (!self.pending.is_empty() && variable.kind() == "identifier").then(|| self.word(variable))?;
        let local = self.b.declared_around(name.text)?;
        Some((local, *self.pending.get(&local)?))
    }

    pub fn complete_by_assignment(&mut self, variable: Node<'_>, written: Node<'_>, value: ExprId) {
        if let Some((local, _)) = self.waiting(variable).filter(|_| !written.is("None")) {
            self.pending.remove(&local);
            self.b.symbol(local).value = value;
        }
    }

    pub fn complete_by_call(&mut self, callee: Node<'_>, arguments: &[ExprId]) {
        if let Some((local, Pending::Call(closure))) = self.waiting(callee) {
            self.pending.remove(&local);
            let types: Exprs = arguments.iter().map(|&argument| self.b.type_of(argument)).collect();
            return self.b.expect_with(closure, |b| {
                let signature = b.signature(&types, ExprId::UNKNOWN);
                b.instance(signature)
            });
        }
        let (Some(variable), Some(method)) = (callee.field("value"), callee.field("field")) else { return };
        let Some((local, Pending::Item(container))) = self.waiting(variable) else { return };
        let is_map = match self.b.facts().expr(container) {
            Expr::Name { name, .. } => self.b.facts().text(name).ends_with("Map"),
            _ => false,
        };
        let items: Exprs = match (method.bytes(), arguments) {
            (b"insert", &[key, value]) if is_map => [key, value].into_iter().collect(),
            (b"push" | b"push_back" | b"push_front" | b"insert", &[.., item]) => [item].into_iter().collect(),
            (b"extend" | b"extend_from_slice", &[items]) if !is_map => {
                [self.element(items)].into_iter().collect()
            }
            _ => return,
        };
        let types: Exprs = items.into_iter().map(|item| self.b.type_of(item)).collect();
        let ty = self.b.apply(container, &types);
        self.b.symbol(local).value = self.b.instance(ty);
        self.pending.remove(&local);
    }
}
