//! Displays and comprehensions, and what is later put into a container that starts empty.

use aracne_model::{ExprId, Kind, SymbolId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::lowerer::Lowerer;
use crate::common::Node;
use crate::common::flow::Flowing;

/// The most items of one display whose types are followed.
const MAX_ITEMS: usize = 8;

/// Classes whose instances say nothing of their contents when they are made.
pub const CONTAINER_CLASSES: &[&str] =
    &["list", "set", "dict", "tuple", "frozenset", "deque", "defaultdict", "OrderedDict", "Counter", "Queue"];

/// A variable, or an attribute of a class's instances.
type Holder<'s> = (SymbolId, &'s str);

#[derive(Default)]
pub struct Containers<'s> {
    /// For each holder of a container that starts empty, a made-up variable that has all its items.
    items: FxHashMap<Holder<'s>, SymbolId>,
    stored: Vec<(Holder<'s>, ExprId)>,
}

impl<'s> Lowerer<'_, 's> {
    /// A tuple, list or set.
    pub fn display(&mut self, node: Node<'_>) -> ExprId {
        let mut is_fixed = !matches!(node.kind(), "list" | "set");
        let mut items: SmallVec<[ExprId; MAX_ITEMS]> = SmallVec::new();
        for item in node.children() {
            if item.bytes().starts_with(b"*") {
                let spread = self.expression(item);
                items.push(self.item_of(spread, false));
                is_fixed = false;
            } else {
                items.push(self.expression(item));
            }
        }
        if is_fixed && items.len() <= 2 * MAX_ITEMS {
            return self.b.tuple(&items);
        }
        let item = self.any_of(&items);
        self.holding(if matches!(node.kind(), "list" | "set") { node.kind() } else { "tuple" }, &[item])
    }

    pub fn dictionary(&mut self, node: Node<'_>) -> ExprId {
        let (mut keys, mut values) = (SmallVec::<[_; MAX_ITEMS]>::new(), SmallVec::<[_; MAX_ITEMS]>::new());
        for entry in node.children() {
            if entry.kind() == "pair" {
                keys.push(self.field_value(entry, "key"));
                values.push(self.field_value(entry, "value"));
            } else {
                let spread = self.expression(entry);
                values.push(self.b.implied_call(spread, "__getitem__", &[ExprId::UNKNOWN]));
            }
        }
        let contents = [self.any_of(&keys), self.any_of(&values)];
        self.holding("dict", &contents)
    }

    pub fn any_of(&mut self, values: &[ExprId]) -> ExprId {
        self.b.either(&values[..values.len().min(MAX_ITEMS)])
    }

    pub fn comprehension(&mut self, node: Node<'_>, container: &str) -> ExprId {
        self.b.enter_block();
        let contents = self.assuming(&[], |this| {
            node.children()
                .filter(|clause| clause.field_name() != "body")
                .for_each(|clause| this.clause(clause));
            match node.field("body").filter(|body| body.kind() == "pair") {
                Some(pair) => vec![this.field_value(pair, "key"), this.field_value(pair, "value")],
                None => vec![this.field_value(node, "body")],
            }
        });
        self.b.leave();
        self.holding(container, &contents)
    }

    fn clause(&mut self, node: Node<'_>) {
        if let Some(target) = node.field("left") {
            let items = node.fields("right").fold(ExprId::UNKNOWN, |_, items| self.expression(items));
            let item = self.item_of(items, node.has("async"));
            self.unpack(target, item, &mut |this, name, value| {
                if name.kind() != "identifier" {
                    return this.bind(name, value, None);
                }
                let word = this.b.word(name);
                let local = this.b.declare_from_here(Kind::Local, word);
                this.b.symbol(local).value = value;
                this.body.flow.assign(this.text(name), value);
            });
        } else if let Some(condition) = node.first_child().filter(|_| node.kind() == "if_clause") {
            let test = self.test(condition);
            self.body.flow.learn(&test.when_true);
        } else {
            self.statement(node);
        }
    }

    /// Whether a value says less than a declared type would: `None`, `[]`, `deque()`.
    pub fn is_placeholder(&self, value: Node<'_>) -> bool {
        match value.kind() {
            "none" | "ellipsis" => true,
            "list" | "dictionary" | "tuple" => value.first_child().is_none(),
            "call" => {
                let class = value.first_child().map_or("", |callee| self.last_name(callee));
                let is_empty = value.field("arguments").is_some_and(|list| list.first_child().is_none());
                CONTAINER_CLASSES.contains(&class) && (is_empty || class == "defaultdict")
            }
            _ => false,
        }
    }

    /// If `value` is an empty container: one of whatever the file stores in `holder`.
    pub fn filled_later(&mut self, holder: Holder<'s>, value: Node<'_>) -> Option<ExprId> {
        let container = match value.bytes() {
            b"[]" | b"list()" => "list",
            b"{}" | b"dict()" => "dict",
            b"set()" => "set",
            _ => return None,
        };
        let items = *self.containers.items.entry(holder).or_insert_with(|| self.b.anonymous(Kind::Local));
        let contents = [ExprId::UNKNOWN, self.b.refer(items)];
        Some(self.holding(container, &contents[usize::from(container != "dict")..]))
    }

    pub fn holder(&self, node: Node<'_>) -> Option<Holder<'s>> {
        match self.own_attribute(node) {
            Some((class, name)) => Some((self.classes[class].symbol, self.text(name))),
            None if node.kind() == "identifier" => Some((self.visible(self.text(node))?, "")),
            None => None,
        }
    }

    pub fn note_stored(&mut self, container: Node<'_>, item: ExprId) {
        self.containers.stored.extend(self.holder(container).map(|holder| (holder, item)));
    }

    /// Notices the methods that put something into a container, or into `__all__`.
    pub fn note_method_call(&mut self, function: Node<'_>, list: Node<'_>, arguments: &[ExprId]) {
        let Some((object, method)) = function.field("object").zip(function.field("attribute")) else {
            return;
        };
        if object.is("__all__") {
            return list.children().for_each(|names| self.list_exports(names));
        }
        match (method.bytes(), arguments) {
            (b"append" | b"add", &[item]) | (b"insert" | b"setdefault", &[_, item]) => {
                self.note_stored(object, item)
            }
            (b"extend", &[items]) => {
                let item = self.item_of(items, false);
                self.note_stored(object, item);
            }
            _ => {}
        }
    }

    pub fn fill_containers(&mut self) {
        for &(holder, item) in &self.containers.stored {
            if let Some(&items) = self.containers.items.get(&holder) {
                self.b.assign(items, item);
            }
        }
    }
}
