//! Annotations, and the statements that name a type.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span, SymbolId};
use smallvec::SmallVec;

use super::GRAMMAR;
use super::lowerer::{Lowerer, is_camel_case, is_identifier, string_content};
use crate::common::{Node, Tree};

/// Forms that say something about a variable, and leave its type as their first argument.
const QUALIFIERS: &[&str] =
    &["Annotated", "ClassVar", "Final", "InitVar", "Mapped", "NotRequired", "ReadOnly", "Required"];

const BUILTIN_TYPES: &[&str] =
    &["bool", "bytes", "dict", "float", "frozenset", "int", "list", "set", "str", "tuple", "type"];

impl<'s> Lowerer<'_, 's> {
    /// A type expression. [`ExprId::ABSENT`] for a bare `Final`, which lets the value decide.
    pub fn annotation(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type" | "parenthesized_expression" => {
                node.children().fold(ExprId::UNKNOWN, |_, inner| self.annotation(inner))
            }
            "identifier" => self.named_type(node.span()),
            "attribute" | "member_type" => {
                let mut parts = node.children();
                let Some((object, name)) = parts.next().zip(parts.last()) else { return ExprId::UNKNOWN };
                let (object, word) = (self.annotation(object), self.b.word(name));
                let member = self.b.member(object, word, Spaces::all());
                self.special_name(self.text(name)).unwrap_or(member)
            }
            "subscript" | "generic_type" => self.applied_type(node),
            "binary_operator" | "union_type" => self.union(node.children()),
            "none" => ExprId::NULL,
            "string" => string_content(node).map_or(ExprId::UNKNOWN, |text| self.quoted_type(text)),
            _ => self.operands(node),
        }
    }

    /// Constants and numbers come last, since a method is hardly ever called on those.
    fn union<'t>(&mut self, sides: impl Iterator<Item = Node<'t>>) -> ExprId {
        let mut sides: SmallVec<[Node<'t>; 4]> = sides.collect();
        sides.sort_by_key(|&side| matches!(self.last_name(side), "Literal" | "bool" | "int" | "float"));
        let types: SmallVec<[ExprId; 4]> = sides.into_iter().map(|side| self.annotation(side)).collect();
        self.b.either(&types)
    }

    fn named_type(&mut self, span: Span) -> ExprId {
        let name = self.text_at(span);
        // In `date: date`, or after `def list`, the class's own member is not the type that is meant.
        let is_own_value = self.in_class_body()
            && !name.trim_start_matches('_').starts_with(char::is_uppercase)
            && self.body.names.get(name).is_some_and(|&id| self.kind_of(id) != Kind::Class);
        let reference = if is_own_value {
            let word = self.b.word_at(span);
            self.b.name(word, Spaces::all())
        } else {
            self.later_class(span).unwrap_or_else(|| self.reference(span))
        };
        if let Some(&(_, own)) = self.type_variables.iter().rfind(|&&(variable, _)| variable == name) {
            return own;
        }
        let is_own_type = self.visible(name).is_some_and(|id| self.kind_of(id).holds_methods());
        if is_own_type { reference } else { self.special_name(name).unwrap_or(reference) }
    }

    fn special_name(&mut self, name: &str) -> Option<ExprId> {
        match name {
            "Any" | "object" => Some(ExprId::UNKNOWN),
            "NoReturn" | "Never" | "None" => Some(ExprId::NULL),
            "Final" | "ClassVar" => Some(ExprId::ABSENT),
            "Self" => self.classes.last().map(|class| class.symbol).map(|class| self.self_type(class)),
            _ => None,
        }
    }

    pub fn self_type(&mut self, class: SymbolId) -> ExprId {
        let this = self.b.add(Expr::This { class });
        self.b.type_of(this)
    }

    /// A type written inside a string or a comment.
    fn quoted_type(&mut self, text: Span) -> ExprId {
        // Some libraries put other things than types in an annotation's strings.
        self.b.unchecked(text);
        if is_identifier(self.text_at(text)) {
            return self.named_type(text);
        }
        match Tree::fragment(&GRAMMAR, self.b.source(), "(", text, ")") {
            Ok(tree) if tree.error_positions().is_empty() => {
                let written = tree.root().first_child().and_then(Node::first_child);
                written.map_or(ExprId::UNKNOWN, |written| self.annotation(written))
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// The type in `pans = []  # type: List[Pan]`.
    pub fn type_comment(&mut self, assignment: Node<'_>) -> Option<ExprId> {
        let comment = assignment.parent()?.next().filter(|next| next.is_comment())?;
        let written = self.text(comment).strip_prefix("# type:")?.trim_start();
        if written.starts_with("ignore") || assignment.lines_until(comment) > 0 {
            return None;
        }
        let start = comment.end() - written.len() as u32;
        let length = written.split('#').next()?.trim_end().len() as u32;
        Some(self.quoted_type(Span { start, end: start + length }))
    }

    fn applied_type(&mut self, node: Node<'_>) -> ExprId {
        let Some(head) = node.first_child() else { return ExprId::UNKNOWN };
        let (generic, form) = (self.annotation(head), self.last_name(head));
        let written: SmallVec<[Node<'_>; 4]> = type_arguments(node).collect();
        match (form, &written[..]) {
            ("Optional" | "Union", _) => self.union(written.iter().copied()),
            ("Literal", _) => {
                let values: Vec<ExprId> = written.iter().map(|&value| self.expression(value)).collect();
                let value = self.b.either(&values);
                self.b.type_of(value)
            }
            (_, [ty, remarks @ ..]) if QUALIFIERS.contains(&form) => {
                remarks.iter().for_each(|&remark| _ = self.expression(remark));
                self.annotation(*ty)
            }
            ("Callable", &[parameters, result]) => {
                let parameters: SmallVec<[ExprId; 4]> = match parameters.kind() {
                    "list" => parameters.children().map(|parameter| self.annotation(parameter)).collect(),
                    _ => {
                        self.annotation(parameters);
                        SmallVec::new()
                    }
                };
                let result = self.annotation(result);
                self.b.signature(&parameters, result)
            }
            _ => {
                let types: SmallVec<[ExprId; 4]> = written.iter().map(|&ty| self.annotation(ty)).collect();
                match (form, &types[..]) {
                    ("Type" | "type", &[ty]) => self.b.type_of(ty),
                    ("TypeGuard" | "TypeIs", _) => self.apply_builtin("__guard", &types),
                    // `tuple[Pan]` is nearly always meant as `tuple[Pan, ...]`.
                    ("Tuple" | "tuple", &[item, ..])
                        if written.get(1).is_none_or(|second| second.kind() == "ellipsis") =>
                    {
                        self.apply_builtin("tuple", &[item])
                    }
                    ("Tuple" | "tuple", _) => self.b.tuple(&types),
                    _ => self.b.apply(generic, &types),
                }
            }
        }
    }

    pub fn apply_builtin(&mut self, generic: &str, arguments: &[ExprId]) -> ExprId {
        let generic = self.b.builtin(generic);
        self.b.apply(generic, arguments)
    }

    /// `[T, U: Bound]` after the name of a function, class or alias, which must have been entered.
    pub fn type_parameters(&mut self, list: Node<'_>) {
        for parameter in list.children().filter_map(Node::first_child) {
            let mut names = std::iter::once(parameter).chain(parameter.descendants());
            let Some(name) = names.find(|name| name.kind() == "identifier") else { continue };
            let word = self.b.word(name);
            let id = self.b.declare(Kind::TypeParameter, word);
            if let Some(bound) =
                parameter.children().nth(1).filter(|_| parameter.kind() == "constrained_type")
            {
                let bound = self.annotation(bound);
                self.b.add_base(id, bound);
            }
        }
    }

    /// `type Pair[T] = tuple[T, T]`.
    pub fn type_statement(&mut self, node: Node<'_>) {
        let left = node.field("left").and_then(Node::first_child);
        let name =
            left.and_then(|left| if left.kind() == "generic_type" { left.first_child() } else { Some(left) });
        // The grammar also reads `type(pan).size = 1` as an alias.
        let Some(name) = name.filter(|name| name.kind() == "identifier") else {
            return node.children().flat_map(Node::children).for_each(|side| _ = self.expression(side));
        };
        self.define_type(Kind::Alias, name, node, |this, id| {
            left.and_then(|left| left.child("type_parameter"))
                .into_iter()
                .for_each(|list| this.type_parameters(list));
            this.b.symbol(id).ty = node.field("right").map_or(ExprId::UNKNOWN, |ty| this.annotation(ty));
        });
    }

    fn define_type(
        &mut self,
        kind: Kind,
        name: Node<'_>,
        statement: Node<'_>,
        lower: impl FnOnce(&mut Self, SymbolId),
    ) {
        let id = self.declare(kind, name);
        if self.outer.is_empty() {
            self.variable_node(id, statement);
        }
        self.b.enter(id);
        lower(self, id);
        self.b.leave();
    }

    /// Lowers an assignment that makes a type variable or an alias, if it is one.
    pub fn type_definition(&mut self, assignment: Node<'_>, name: Node<'_>) -> bool {
        let Some(value) = assignment.field("right") else { return false };
        let maker = value.field("function").map_or("", |callee| self.last_name(callee));
        if matches!(maker, "TypeVar" | "ParamSpec" | "TypeVarTuple" | "NewType") {
            let kind = if maker == "NewType" { Kind::Alias } else { Kind::TypeParameter };
            self.define_type(kind, name, assignment, |this, id| this.made_type(id, value));
            return true;
        }
        let is_alias = match assignment.field("type") {
            Some(ty) => self.last_name(ty) == "TypeAlias",
            None => {
                matches!(value.kind(), "subscript" | "binary_operator" | "parenthesized_expression")
                    && !self.in_function()
                    && self.spells_type(value, self.text(name))
            }
        };
        if is_alias {
            self.define_type(Kind::Alias, name, assignment, |this, id| {
                assignment.field("type").into_iter().for_each(|marker| _ = this.annotation(marker));
                let variables = this.type_variables.len();
                this.adopt_type_variables(&[value]);
                this.b.symbol(id).ty = this.annotation(value);
                this.type_variables.truncate(variables);
            });
        }
        is_alias
    }

    /// The arguments of `TypeVar(…)` or `NewType(…)`.
    fn made_type(&mut self, id: SymbolId, call: Node<'_>) {
        self.field_value(call, "function");
        let mut types = Vec::new();
        for argument in call.field("arguments").into_iter().flat_map(Node::children).skip(1) {
            match argument.field("name").zip(argument.field("value")) {
                Some((name, bound)) if name.is("bound") => types.push(self.annotation(bound)),
                Some((name, ty)) if name.is("default") => self.b.symbol(id).ty = self.annotation(ty),
                Some(_) => {}
                None => types.push(self.annotation(argument)),
            }
        }
        let ty = self.b.either(&types);
        if self.kind_of(id) == Kind::Alias {
            self.b.symbol(id).ty = ty;
            self.b.flag(id, Flags::UNCHECKED);
        } else if !types.is_empty() {
            self.b.add_base(id, ty);
        }
    }

    /// Whether the value assigned to `alias` can only be a type. Names tell `Box[Pan]` from `boxes[pan]`.
    fn spells_type(&self, node: Node<'_>, alias: &str) -> bool {
        let name = self.last_name(node);
        match node.kind() {
            "parenthesized_expression" => node.children().all(|inner| self.spells_type(inner, alias)),
            "binary_operator" => node.has("|") && node.children().all(|side| self.spells_type(side, alias)),
            "none" => true,
            "subscript" if node.first_child().is_some_and(|head| self.comes_from(head, &["typing"])) => true,
            _ => BUILTIN_TYPES.contains(&name) || (is_camel_case(name) && is_camel_case(alias)),
        }
    }

    /// Whether a name is a type variable. One from another file is known by its spelling alone.
    pub fn is_type_variable(&self, name: &str) -> bool {
        match self.visible(name).map(|id| self.kind_of(id)) {
            Some(Kind::TypeParameter) => true,
            Some(Kind::Import) => {
                let bare = name.trim_start_matches('_').trim_end_matches("_co").trim_end_matches("_contra");
                let is_short = bare.len() == 1 || (bare.len() == 2 && bare.ends_with('T'));
                (is_short && bare.starts_with(char::is_uppercase))
                    || (bare.ends_with('T') && is_camel_case(bare))
            }
            _ => false,
        }
    }
}

/// What stands between the brackets of `Generic[A, B]`, however the grammar read it.
pub fn type_arguments(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let annotated =
        node.child("type_parameter").into_iter().flat_map(Node::children).filter_map(Node::first_child);
    node.fields("subscript").chain(annotated)
}
