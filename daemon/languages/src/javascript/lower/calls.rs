//! Calls and `new`, and the standard functions that change what is declared.

use aracne_model::{Expr, ExprId, Kind, Spaces};

use super::imports::required;
use super::types::Types;
use super::{Lowering, bare, dotted, is_constant_string};
use crate::common::Node;

impl Lowering<'_, '_> {
    pub(super) fn call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(function), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return self.unknown(node);
        };
        node.child("ERROR").into_iter().for_each(|error| self.statements(error));
        if let Some(specifier) = required(node) {
            self.exports.is_module = true;
            return self.module_named(specifier);
        }
        if function.kind() == "import" && list.first_child().is_some_and(is_constant_string) {
            let module = self.imported_type(node);
            return if is_in_type(node) { module } else { self.holding("Promise", module) };
        }
        if let Some(value) = self.declaring_call(function, list) {
            return value;
        }
        let function = self.last_operand(function);
        // The grammar also reads `await f<T>(x)` as a call of `await f`.
        let awaited = function.first_child().filter(|_| function.kind() == "await_expression");
        let function = awaited.unwrap_or(function);
        let callee = self.callee(function);
        let instantiated = self.with_type_arguments(callee, node);
        let arguments = self.arguments(list);
        let call = self.b.call(instantiated, &arguments);
        let value = match (self.b.facts().expr(callee), dotted(function)) {
            _ if loads_component(function, list) => {
                let promise = self.b.call(arguments[0], &[]);
                let module = self.awaited(promise);
                self.b.implied_member(module, "default")
            }
            (Expr::Member { object, .. }, Some((receiver, method))) => {
                self.method_effect(call, object, (receiver, method), list)
            }
            _ => call,
        };
        if awaited.is_some() { self.awaited(value) } else { value }
    }

    /// Never narrowed: an edge needs the reference itself to be what is called.
    pub(super) fn callee(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" if !self.is_exports(node) => self.reference(node, Spaces::VALUE),
            "member_expression" if !self.is_exports(node) => self.member(node, Spaces::VALUE),
            "super" => {
                let (base, name) = (self.expression(node), self.b.made_up("constructor"));
                self.b.member(base, name, Spaces::VALUE)
            }
            _ => self.expression(node),
        }
    }

    fn arguments(&mut self, list: Node<'_>) -> Types {
        if list.kind() == "template_string" {
            self.statements(list);
            return Types::from_slice(&[self.any_arguments()]);
        }
        list.children().map(|argument| self.expression(argument)).collect()
    }

    pub(super) fn any_arguments(&mut self) -> ExprId {
        self.b.add(Expr::Spread { value: ExprId::UNKNOWN })
    }

    /// `f.call(this)` calls `f`, `f.bind(x)` is `f`, and `push` tells what an empty array is for.
    fn method_effect(
        &mut self,
        call: ExprId,
        object: ExprId,
        (receiver, method): (Node<'_>, Node<'_>),
        list: Node<'_>,
    ) -> ExprId {
        let lends_receiver = || {
            list.first_child().is_some_and(|first| matches!(first.kind(), "this" | "null" | "undefined"))
                || dotted(receiver).is_some_and(|(owner, _)| owner.bytes().ends_with(b".prototype"))
                || super::is_function(bare(receiver))
        };
        match method.bytes() {
            b"call" | b"apply" if lends_receiver() => {
                let any = self.any_arguments();
                let direct = self.b.call(object, &[any]);
                self.b.prefer(call, direct)
            }
            // With more arguments, the result has fewer parameters.
            b"bind" if list.children().count() == 1 => self.b.prefer(call, object),
            b"push" | b"unshift" if receiver.kind() == "identifier" => {
                if let Some(array) = self.named(receiver)
                    && let Some(item) = self.first_argument(call)
                    && !matches!(self.b.facts().expr(item), Expr::Spread { .. })
                {
                    let filled = self.holding("Array", item);
                    if self.empty_arrays.remove(&array) {
                        self.b.symbol(array).value = filled;
                    }
                }
                call
            }
            b"values" | b"entries" if receiver.is("Object") => {
                let Some(table) = self.first_argument(call) else { return call };
                let mut item = self.b.implied_member(table, "__index");
                if method.is("entries") {
                    let key = self.b.literal("String");
                    item = self.b.tuple(&[key, item]);
                }
                self.holding("Array", item)
            }
            b"all" if receiver.is("Promise") => self.all_awaited(call).unwrap_or(call),
            _ => call,
        }
    }

    /// `Promise.all([a, b])` keeps each item's own type.
    fn all_awaited(&mut self, call: ExprId) -> Option<ExprId> {
        let Expr::Tuple { items } = self.b.facts().expr(self.first_argument(call)?) else { return None };
        let promises: Types = self.b.facts().list(items).collect();
        let results: Types = promises.into_iter().map(|promise| self.awaited(promise)).collect();
        let tuple = self.b.tuple(&results);
        Some(self.holding("Promise", tuple))
    }

    pub(super) fn first_argument(&self, call: ExprId) -> Option<ExprId> {
        let Expr::Call { arguments, .. } = self.b.facts().expr(call) else { return None };
        self.b.facts().list(arguments).next()
    }

    pub(super) fn construction(&mut self, node: Node<'_>) -> ExprId {
        let Some(class) = node.field("constructor") else { return self.unknown(node) };
        let class = self.callee(class);
        let class = self.with_type_arguments(class, node);
        let arguments = node.field("arguments").map(|list| self.arguments(list)).unwrap_or_default();
        self.b.construct(class, &arguments)
    }

    /// `Object.assign`, `Object.defineProperty` and `inherits`, on something declared in this file.
    fn declaring_call(&mut self, function: Node<'_>, list: Node<'_>) -> Option<ExprId> {
        let name = dotted(function).map_or(function, |(_, name)| name).bytes();
        let is_standard = function.bytes().starts_with(b"Object.");
        let is_known = matches!(name, b"assign" | b"defineProperty" | b"setPrototypeOf") && is_standard;
        if !is_known && name != b"inherits" {
            return None;
        }
        let (target, second) = (list.first_child()?, list.children().nth(1)?);
        let holder = self.holder(target, false)?;
        let is_object = self.kind(holder.symbol) == Kind::Object;
        if (name == b"assign" && is_object && !self.context.makes_nodes)
            || (name == b"defineProperty" && !is_constant_string(second))
        {
            return None;
        }
        let callee = self.callee(function);
        let any = self.any_arguments();
        self.b.call(callee, &[any]);
        let value = self.receiver_of_member(target);
        match name {
            b"assign" => list.children().skip(1).for_each(|source| self.mix_in(holder, source)),
            b"defineProperty" => self.define_property(holder, second, list.children().nth(2)),
            b"setPrototypeOf" if holder.is_static => _ = self.expression(second),
            b"setPrototypeOf" => self.mix_in(holder, second),
            _ => {
                let base = self.expression(second);
                self.b.add_base(holder.symbol, base);
            }
        }
        Some(value)
    }
}

/// `lazy(() => import("./page"))` stands for that module's default export.
fn loads_component(function: Node<'_>, list: Node<'_>) -> bool {
    matches!(function.bytes(), b"lazy" | b"React.lazy" | b"dynamic" | b"defineAsyncComponent")
        && list
            .first_child()
            .and_then(|load| load.field("body")?.field("function"))
            .is_some_and(|callee| callee.is("import"))
}

/// `typeof import("./pan").fry`.
fn is_in_type(node: Node<'_>) -> bool {
    let mut around = std::iter::successors(node.parent(), |node| node.parent());
    around.find(|node| node.kind() != "member_expression").is_some_and(|node| node.kind() == "type_query")
}
