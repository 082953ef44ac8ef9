//! What Lombok adds to a class. The usual members are declared, so that chains through them resolve;
//! the class is left open for the rest.

use aracne_model::{ExprId, Flags, Kind, SymbolId};

use super::lowering::Lowering;
use super::members::CONSTRUCTOR;
use super::types::annotation_name;
use crate::common::Node;

const GETTERS: &[&str] = &["Data", "Getter", "Value"];
const SETTERS: &[&str] = &["Data", "Setter"];
const BUILDERS: &[&str] = &["Builder", "SuperBuilder"];
const CONSTRUCTORS: &[&str] = &[
    "AllArgsConstructor",
    "Builder",
    "Data",
    "NoArgsConstructor",
    "RequiredArgsConstructor",
    "SuperBuilder",
    "Value",
];
const OTHERS: &[&str] = &[
    "CommonsLog",
    "CustomLog",
    "Delegate",
    "ExtensionMethod",
    "FieldNameConstants",
    "Flogger",
    "JBossLog",
    "Log",
    "Log4j",
    "Log4j2",
    "Slf4j",
    "StandardException",
    "With",
    "XSlf4j",
];

fn is_annotated(declaration: Node<'_>, names: &[&str]) -> bool {
    let modifiers = declaration.child("modifiers").into_iter().flat_map(Node::children);
    modifiers.filter_map(annotation_name).any(|name| names.iter().any(|wanted| name.is(wanted)))
}

impl<'t> Lowering<'_, '_, 't> {
    /// Call it once the class's written members are declared.
    pub fn lombok_members(&mut self, class: SymbolId, node: Node<'t>) {
        let Some(body) = node.field("body") else { return };
        let members = body.child("enum_body_declarations").unwrap_or(body).children();
        let generates = |names| members.clone().chain([node]).any(|it| is_annotated(it, names));
        if ![GETTERS, SETTERS, CONSTRUCTORS, OTHERS].into_iter().any(generates) {
            return;
        }
        self.b.flag(class, Flags::OPEN);
        if is_annotated(node, CONSTRUCTORS) {
            self.any_constructor(class);
        }
        let builder = is_annotated(node, BUILDERS).then(|| self.builder(class)).flatten();
        let owner = self.b.refer(class);
        for declaration in members.filter(|member| member.kind() == "field_declaration") {
            let has = |names| is_annotated(node, names) || is_annotated(declaration, names);
            for name in declaration.fields("declarator").filter_map(|declarator| declarator.field("name")) {
                let text = self.b.word(name).text;
                let field = self.b.declared_here(text).map(|field| self.b.facts().symbol(field));
                let Some(ty) = field.filter(|it| it.kind == Kind::Field).map(|it| it.ty) else { continue };
                let name = name.text();
                if has(GETTERS) {
                    let is_boolean = declaration.field("type").is_some_and(|ty| ty.is("boolean"));
                    self.accessor(class, if is_boolean { "is" } else { "get" }, &name, &[], ty);
                }
                if has(SETTERS) {
                    self.accessor(class, "set", &name, &[ty], owner);
                }
                if let Some(builder) = builder {
                    let result = self.b.refer(builder);
                    self.implicit_method(builder, &name, &[ty], result);
                }
            }
        }
    }

    fn accessor(&mut self, class: SymbolId, verb: &str, field: &str, parameters: &[ExprId], result: ExprId) {
        let mut letters = field.chars();
        let name: String = verb
            .chars()
            .chain(letters.next().map(|first| first.to_ascii_uppercase()))
            .chain(letters)
            .collect();
        let text = self.b.text(&name);
        if self.b.declared_here(text).is_none() {
            self.implicit_method(class, &name, parameters, result);
        }
    }

    fn any_constructor(&mut self, class: SymbolId) {
        let constructor = self.implicit(class, Kind::Function, CONSTRUCTOR, ExprId::ABSENT);
        self.b.flag(constructor, Flags::CONSTRUCTOR | Flags::UNCHECKED);
        self.any_parameters(constructor);
    }

    /// Nothing if the class writes its own.
    fn builder(&mut self, class: SymbolId) -> Option<SymbolId> {
        let name = format!("{}Builder", self.b.facts().symbol_text(class));
        let text = self.b.text(&name);
        if let Some(written) = self.b.declared_here(text) {
            self.b.flag(written, Flags::OPEN);
            return None;
        }
        let builder = self.implicit(class, Kind::Class, &name, ExprId::ABSENT);
        self.b.flag(builder, Flags::OPEN);
        let (product, result) = (self.b.refer(class), self.b.refer(builder));
        self.implicit_method(builder, "build", &[], product);
        self.implicit_method(class, "toBuilder", &[], result);
        let start = self.implicit_method(class, "builder", &[], result);
        self.b.flag(start, Flags::STATIC);
        Some(builder)
    }
}
