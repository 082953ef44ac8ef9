//! Type expressions, annotations and modifiers.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::TERM;
use super::lowering::Lowering;
use crate::common::Node;
use crate::java::family;

/// Annotations that register nothing with a framework.
const INERT: &str = "SerialVersionUID deprecated inline noinline nowarn specialized tailrec throws transient \
                     unchecked volatile";

pub(super) fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    declaration.child("modifiers").is_some_and(|all| all.all_children().any(|modifier| modifier.is(word)))
}

/// The identifiers of `a.b.C`.
pub(super) fn segments(path: Node<'_>) -> Vec<Node<'_>> {
    match path.kind() {
        "stable_identifier" | "stable_type_identifier" | "singleton_type" => {
            path.children().flat_map(segments).collect()
        }
        _ => vec![path],
    }
}

/// A type as an ID spells it: its simple name.
pub(super) fn spell(ty: Node<'_>) -> String {
    let inner = ty.field("type").or(ty.field("base")).or(ty.first_child());
    match (ty.kind(), inner) {
        ("function_type", _) => "Function".into(),
        ("tuple_type", _) => "Tuple".into(),
        ("repeated_parameter_type", Some(inner)) => spell(inner) + "[]",
        ("stable_type_identifier" | "projected_type", _) => {
            ty.children().last().map(spell).unwrap_or_default()
        }
        ("type_identifier" | "identifier", _) | (_, None) => ty.text().into_owned(),
        (_, Some(inner)) => spell(inner),
    }
}

impl Lowering<'_, '_> {
    pub fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.is("Nothing") || node.is("Null") => ExprId::NULL,
            "type_identifier" if let Some(name) = family::primitive(node) => self.b.builtin(name),
            "type_identifier" if node.is("Unit") => self.b.builtin("Unit"),
            "type_identifier" | "stable_type_identifier" => self.path(&segments(node), Spaces::TYPE),
            "singleton_type" => {
                let value = self.path(&segments(node), TERM);
                self.b.type_of(value)
            }
            "generic_type" => {
                let generic = self.type_in(node, "type");
                self.instantiate(generic, node)
            }
            "projected_type" => {
                let (outer, word) =
                    (self.type_in(node, "type"), node.field("selector").map(|it| self.b.word(it)));
                word.map_or(ExprId::UNKNOWN, |word| self.b.member(outer, word, Spaces::TYPE))
            }
            "function_type" => {
                let parameters =
                    node.field("parameter_types").map(|list| self.types(list)).unwrap_or_default();
                let result = self.type_in(node, "return_type");
                self.b.signature(&parameters, result)
            }
            "repeated_parameter_type" => {
                let element = self.type_in(node, "type");
                self.b.builtin_of("__array", &[element])
            }
            "lazy_parameter_type" | "upper_bound" | "name_and_type" => self.type_in(node, "type"),
            "annotated_type" | "applied_constructor_type" | "existential_type" => {
                node.first_child().map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            "infix_type" => {
                let sides = [self.type_in(node, "left"), self.type_in(node, "right")];
                match node.field("operator").map(Node::bytes) {
                    Some(b"&") => self.b.both(&sides),
                    Some(b"|") => self.b.either(&sides),
                    _ => ExprId::UNKNOWN,
                }
            }
            "tuple_type" | "named_tuple_type" | "compound_type" => match &self.types(node)[..] {
                &[only] => only,
                parts if node.kind() == "compound_type" => self.b.both(parts),
                items => self.b.tuple(items),
            },
            // Their members are no declarations of the class around them.
            "refinement" | "structural_type" | "wildcard" => ExprId::UNKNOWN,
            _ => {
                self.types(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// Absent if none is written.
    pub fn type_in(&mut self, node: Node<'_>, field: &'static str) -> ExprId {
        let mut written = node.fields(field).filter(|ty| ty.is_named());
        written.next().map_or(ExprId::ABSENT, |ty| self.ty(ty))
    }

    fn types(&mut self, list: Node<'_>) -> Vec<ExprId> {
        list.children().map(|ty| self.ty(ty)).collect()
    }

    pub fn instantiate(&mut self, generic: ExprId, holder: Node<'_>) -> ExprId {
        let written = holder.field("type_arguments").into_iter().flat_map(Node::children);
        let written = written.filter(|ty| !ty.kind().ends_with("_bound"));
        let arguments: Vec<ExprId> = written.map(|ty| self.ty(ty)).collect();
        self.b.apply(generic, &arguments)
    }

    /// A stable path, whose last name is in one of these spaces.
    pub fn path(&mut self, path: &[Node<'_>], spaces: Spaces) -> ExprId {
        let Some(this) = path.iter().position(|name| name.is("this") || name.is("super")) else {
            let is_rooted =
                path.len() > 2 && (family::is_package_root(self.b, path[0]) || path[0].is("_root_"));
            let package = if is_rooted { family::leading_lower_case(&path[..path.len() - 1]) } else { 0 };
            return family::dotted(self.b, path, package, spaces);
        };
        let mut object = self.this(path[..this].last().copied(), path[this].is("super"));
        for (index, &name) in path.iter().enumerate().skip(this + 1) {
            let word = family::word(self.b, name);
            object = self.b.member(object, word, if index + 1 == path.len() { spaces } else { TERM });
        }
        object
    }

    pub fn this(&mut self, qualifier: Option<Node<'_>>, is_super: bool) -> ExprId {
        let facts = self.b.facts();
        let mut classes =
            facts.ancestry(self.b.current()).filter(|&id| facts.symbol(id).kind.holds_methods());
        let class = classes.find(|&id| qualifier.is_none_or(|name| name.is(facts.symbol_text(id))));
        drop(classes);
        class.map_or(ExprId::UNKNOWN, |class| {
            self.b.add(if is_super { Expr::Super { class } } else { Expr::This { class } })
        })
    }

    pub fn type_parameters(&mut self, generic: Node<'_>) {
        let mut last = None;
        let written = generic.children().filter(|it| it.kind() == "type_parameters").flat_map(Node::children);
        let is_wrapped = |part: &Node<'_>| part.kind().ends_with("variant_type_parameter");
        let flat = written
            .flat_map(|part| is_wrapped(&part).then(|| part.children()).into_iter().flatten().chain([part]));
        for part in flat {
            match (part.kind(), last) {
                ("identifier", _) => {
                    last = Some(family::declare(self.b, Kind::TypeParameter, part, Spaces::TYPE))
                }
                ("upper_bound", Some(parameter)) => {
                    let bound = self.ty(part);
                    self.b.add_base(parameter, bound);
                }
                ("context_bound" | "lower_bound" | "view_bound", _) => _ = self.type_in(part, "type"),
                _ => {}
            }
        }
    }

    /// Lowers a declaration's annotations, and flags it as they and its modifiers say.
    pub fn modifiers(&mut self, symbol: SymbolId, declaration: Node<'_>) {
        for annotation in declaration.children().filter(|part| part.kind() == "annotation") {
            let flags = self.annotation(annotation);
            self.b.flag(symbol, flags);
        }
        let mut flags = Flags::empty();
        flags.set(
            Flags::ABSTRACT,
            has_modifier(declaration, "abstract") && !has_modifier(declaration, "override"),
        );
        // The compiler uses it where no code names it.
        flags.set(
            Flags::DECORATED,
            has_modifier(declaration, "implicit") || declaration.kind() == "given_definition",
        );
        self.b.flag(symbol, flags);
        let access = declaration.child("modifiers").and_then(|all| all.child("access_modifier"));
        let is_internal = access.is_some_and(|it| it.has("private"));
        let is_at_top = self.b.facts().symbol(self.b.facts().symbol(symbol).parent).kind == Kind::Module;
        let is_private = !is_at_top && access.is_some_and(|it| it.is("private") || it.is("private[this]"));
        family::set_visibility(self.b, symbol, is_private, is_internal);
    }

    pub fn annotation(&mut self, node: Node<'_>) -> Flags {
        self.type_in(node, "name");
        node.fields("arguments").for_each(|list| _ = self.arguments(list));
        match node.field("name").map(spell).as_deref() {
            Some(name) if INERT.split(' ').any(|it| it == name) => Flags::empty(),
            Some("Test") => Flags::DECORATED | Flags::TEST,
            // It may be a macro, which adds members.
            _ => Flags::DECORATED | Flags::OPEN,
        }
    }
}
