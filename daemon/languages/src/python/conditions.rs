//! What a condition says about the variables in it.

use aracne_model::{Expr, ExprId};

use super::lowerer::Lowerer;
use crate::common::Node;
use crate::common::flow::{Flowing, Known};

#[derive(Default)]
pub struct Test<'s> {
    pub value: ExprId,
    pub when_true: Vec<Known<'s>>,
    pub when_false: Vec<Known<'s>>,
}

impl Test<'_> {
    fn of(value: ExprId) -> Self {
        Test { value, ..Test::default() }
    }

    fn negated(self, value: ExprId) -> Self {
        Test { value, when_true: self.when_false, when_false: self.when_true }
    }
}

impl<'s> Lowerer<'_, 's> {
    pub fn test(&mut self, node: Node<'_>) -> Test<'s> {
        let narrowed = match node.kind() {
            "parenthesized_expression" if node.children().count() == 1 => {
                node.first_child().map(|inner| self.test(inner))
            }
            "not_operator" => {
                node.field("argument").map(|inner| self.test(inner).negated(self.b.literal("bool")))
            }
            "boolean_operator" => Some(self.logical(node)),
            "call" => self.instance_test(node).or_else(|| self.guard_test(node)),
            "comparison_operator" => self.exact_type_test(node),
            _ => None,
        };
        narrowed.unwrap_or_else(|| Test::of(self.expression(node)))
    }

    /// `a and b`, `a or b`.
    pub fn logical(&mut self, node: Node<'_>) -> Test<'s> {
        let Some((left, right)) = node.field("left").zip(node.field("right")) else {
            return Test::of(self.operands(node));
        };
        // `a or b` tells what `not (not a and not b)` does.
        let is_or = node.has("or");
        let as_and = |test: Test<'s>| {
            if is_or { Test { value: test.value, ..test.negated(ExprId::ABSENT) } } else { test }
        };
        let mut left = as_and(self.test(left));
        let right = as_and(self.assuming(&left.when_true, |this| this.test(right)));
        let value = if is_or { self.b.either(&[left.value, right.value]) } else { right.value };
        let mut when_false = Vec::new();
        for one in left.when_false {
            if let Some(other) = right.when_false.iter().rfind(|other| other.path == one.path) {
                when_false.push(Known { value: self.b.either(&[one.value, other.value]), ..one });
            }
        }
        left.when_true.extend(right.when_true);
        self.errors_in(node);
        as_and(Test { value, when_true: left.when_true, when_false })
    }

    /// `isinstance(x, A)`, `issubclass(x, A)`.
    fn instance_test(&mut self, node: Node<'_>) -> Option<Test<'s>> {
        let callee = node.field("function").filter(|name| name.is("isinstance") || name.is("issubclass"))?;
        let mut arguments = node.field("arguments").filter(|list| list.kind() == "argument_list")?.children();
        let (Some(subject), Some(class), None) = (arguments.next(), arguments.next(), arguments.next())
        else {
            return None;
        };
        let path = self.path_of(subject)?;
        self.reference(callee.span());
        let (value, ty) = (self.expression(subject), self.class_test(class));
        let mut test = Test::of(self.b.literal("bool"));
        if callee.is("issubclass") {
            test.when_true.push(Known { path, value: ty, is_assigned: false });
            return Some(test);
        }
        let known = |value| vec![Known { path, value, is_assigned: false }];
        test.when_true = known(self.narrowed(value, ty));
        test.when_false = known(self.b.add(Expr::Without { value, ty }));
        Some(test)
    }

    /// `is_pan(x)`, in case that function returns a `TypeGuard`.
    fn guard_test(&mut self, node: Node<'_>) -> Option<Test<'s>> {
        let subject = node.field("arguments").filter(|list| list.kind() == "argument_list")?.first_child()?;
        let path = self.path_of(subject)?;
        let value = self.expression(node);
        let Expr::Call { arguments, .. } = self.b.facts().expr(value) else { return Some(Test::of(value)) };
        let before = self.b.facts().list(arguments).next().unwrap_or(ExprId::UNKNOWN);
        let guarded = self.b.implied_call(value, "__guarded", &[]);
        let when_true = vec![Known { path, value: self.b.prefer(guarded, before), is_assigned: false }];
        Some(Test { value, when_true, when_false: Vec::new() })
    }

    /// `type(x) is A`.
    fn exact_type_test(&mut self, node: Node<'_>) -> Option<Test<'s>> {
        let mut operands = node.children();
        let (Some(call), Some(class), None) = (operands.next(), operands.next(), operands.next()) else {
            return None;
        };
        call.field("function").filter(|callee| callee.is("type"))?;
        let path = self.path_of(call.field("arguments")?.first_child()?)?;
        let operator = node.field("operators")?.kind();
        self.expression(call);
        let (ty, value) = (self.class_test(class), self.b.literal("bool"));
        let when_true = vec![Known { path, value: self.b.instance(ty), is_assigned: false }];
        let test = Test { value, when_true, when_false: Vec::new() };
        Some(match operator {
            "is" | "==" | "in" => test,
            "is not" | "!=" | "not in" => test.negated(value),
            _ => Test::of(value),
        })
    }

    /// `value`, once it is known to be an instance of `ty`.
    pub fn narrowed(&mut self, value: ExprId, ty: ExprId) -> ExprId {
        self.b.add(Expr::Case { value, pattern: ty })
    }

    /// The type that `isinstance` or `except` tests for: a class, or any of a tuple or union of them.
    pub fn class_test(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "tuple" | "binary_operator" | "parenthesized_expression" => {
                let classes: Vec<ExprId> = node.children().map(|class| self.class_test(class)).collect();
                self.b.either(&classes)
            }
            _ => self.expression(node),
        }
    }

    /// The text of a name or of a chain of attributes, which are what a test can narrow.
    pub fn path_of(&self, node: Node<'_>) -> Option<&'s str> {
        match node.kind() {
            "identifier" => Some(self.text(node)),
            "attribute" => self.path_of(node.first_child()?).map(|_| self.text(node)),
            "named_expression" | "parenthesized_expression" => self.path_of(node.first_child()?),
            _ => None,
        }
    }

    /// What a condition comes to for a type checker, on a current Python and outside Windows.
    pub fn usual_outcome(&self, node: Node<'_>) -> Option<bool> {
        match node.kind() {
            "not_operator" => self.usual_outcome(node.first_child()?).map(|outcome| !outcome),
            "parenthesized_expression" => self.usual_outcome(node.first_child()?),
            "boolean_operator" => {
                let deciding = Some(node.has("or"));
                let [left, right] = ["left", "right"].map(|side| self.usual_outcome(node.field(side)?));
                if left == deciding || right == deciding { deciding } else { left.and(right) }
            }
            "comparison_operator" => {
                let (left, right) = (self.text(node.first_child()?), self.text(node.children().last()?));
                let operator = node.field("operators")?.kind();
                if left.starts_with("sys.version_info") && operator.starts_with(['<', '>']) {
                    return Some(operator.starts_with('>'));
                }
                let is_windows = matches!(right.trim_matches(['"', '\'']), "win32" | "nt");
                (is_windows && matches!(left, "sys.platform" | "os.name")).then_some(operator == "!=")
            }
            _ => (self.last_name(node) == "TYPE_CHECKING").then_some(true),
        }
    }
}
