//! Functions, constructors, properties and local variables.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::Lowering;
use super::types::{has_modifier, is_type, spell, type_of, variable_spaces};
use crate::common::{Node, Word};
use crate::java::family::{self, CONSTRUCTOR};

/// The types written before and after a declaration's name or parameters: its receiver's and its result's.
fn types_around<'t>(declaration: Node<'t>, middle: Node<'t>) -> [Option<Node<'t>>; 2] {
    let mut types = declaration.children().filter(is_type);
    [types.clone().find(|ty| ty.start() < middle.start()), types.find(|ty| ty.start() > middle.start())]
}

fn is_vararg(parameter: Node<'_>) -> bool {
    let modifiers = parameter.previous().filter(|it| it.kind() == "parameter_modifiers");
    has_modifier(parameter, "vararg") || modifiers.is_some_and(|all| all.children().any(|it| it.is("vararg")))
}

/// The value after the `=` among a node's children.
pub(super) fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    node.all_children()
        .skip_while(|part| part.kind() != "=")
        .find(|part| part.is_named() && !part.is_comment())
}

impl Lowering<'_, '_> {
    pub fn function(&mut self, node: Node<'_>) -> Option<()> {
        let (name, list) = (node.field("name")?, node.child("function_value_parameters")?);
        let (receiver, body) = (types_around(node, list)[0], node.child("function_body"));
        let spaces = if receiver.is_some() { Spaces::EXTENSION } else { Spaces::METHOD };
        let is_in_interface = self.b.facts().symbol(self.b.current()).kind == Kind::Interface;
        let function = family::declare(self.b, Kind::Function, name, spaces);
        if !self.b.symbol(function).is(Flags::IN_BLOCK) {
            self.publish(function, receiver, list, node, body);
        }
        if is_in_interface
            && body.is_none()
            && !["equals", "hashCode", "toString"].iter().any(|it| name.is(it))
        {
            self.b.flag(function, Flags::ABSTRACT);
        }
        self.callable(function, node, list);
        Some(())
    }

    /// The parameters, result and body of a named or anonymous function.
    pub fn callable(&mut self, function: SymbolId, node: Node<'_>, list: Node<'_>) {
        let ([receiver, result], body) = (types_around(node, list), node.child("function_body"));
        let (depth, known) = (self.receivers.len(), self.narrowing.mark());
        self.b.enter(function);
        self.modifiers(function, node);
        self.type_parameters(node);
        self.receiver(function, receiver);
        self.parameters(list);
        let is_inferred = body.is_some_and(|body| body.has("="));
        let otherwise = if is_inferred { ExprId::ABSENT } else { self.b.builtin("Unit") };
        self.b.symbol(function).ty = self.written_type(result, otherwise);
        self.body(body);
        self.b.leave();
        self.receivers.truncate(depth);
        self.narrowing.undo(known);
    }

    pub fn publish(
        &mut self,
        function: SymbolId,
        receiver: Option<Node<'_>>,
        list: Node<'_>,
        whole: Node<'_>,
        body: Option<Node<'_>>,
    ) {
        let parameters = list.children().filter(|part| part.kind().ends_with("parameter"));
        let spelled = |it| Some(spell(type_of(it)?) + if is_vararg(it) { "[]" } else { "" });
        let types: Vec<String> =
            receiver.map(spell).into_iter().chain(parameters.filter_map(spelled)).collect();
        self.b.overload(function, &types, whole.span(), body.map(Node::start));
        self.b.describe(function, &family::doc_above(whole));
    }

    fn receiver(&mut self, function: SymbolId, written: Option<Node<'_>>) {
        let Some(written) = written else { return };
        let this = self.b.declare(Kind::Parameter, Word::ANONYMOUS);
        self.b.symbol(this).ty = self.ty(written);
        [this, function].into_iter().for_each(|symbol| self.b.flag(symbol, Flags::RECEIVER));
        self.receivers.push((self.b.symbol(function).name, self.b.refer(this)));
    }

    /// Gives their types. A default value follows its parameter, or stands inside it.
    pub fn parameters(&mut self, list: Node<'_>) -> Vec<ExprId> {
        let (mut types, mut last) = (Vec::new(), None);
        for part in list.children() {
            let mut default = Some(part).filter(|part| part.kind() != "parameter_modifiers");
            if let Some(name) = part.child("identifier").filter(|_| part.kind().ends_with("parameter")) {
                let parameter = self.variable(Kind::Parameter, name, variable_spaces(type_of(part), None));
                let mut ty = self.written_type(type_of(part), ExprId::ABSENT);
                if is_vararg(part) {
                    ty = self.b.builtin_of("__array", &[ty]);
                    self.b.flag(parameter, Flags::REST);
                }
                self.b.symbol(parameter).ty = ty;
                types.push(ty);
                (last, default) = (Some((parameter, ty)), assigned(part));
            } else if default.is_none() {
                self.children(part);
            }
            if let Some((default, (parameter, ty))) = default.zip(last) {
                let value = self.lower(default);
                self.b.define(parameter, ty, value);
                self.b.flag(parameter, Flags::OPTIONAL);
            }
        }
        types
    }

    /// Declares it, and forgets what smart casts said of an outer one of its name.
    pub fn variable(&mut self, kind: Kind, name: Node<'_>, spaces: Spaces) -> SymbolId {
        let variable = family::declare(self.b, kind, name, spaces);
        if !self.narrowing.is_empty() {
            self.narrowing.set(self.b.symbol(variable).name, ExprId::ABSENT);
        }
        variable
    }

    fn body(&mut self, body: Option<Node<'_>>) {
        let Some(body) = body else { return };
        let value = self.children(body);
        if body.has("=") {
            self.b.returned(value);
        }
    }

    pub fn secondary_constructor(&mut self, node: Node<'_>) -> Option<()> {
        let (list, class) = (node.child("function_value_parameters")?, self.b.current());
        let constructor = family::declare_constructor(self.b, node.child("constructor")?);
        self.publish(constructor, None, list, node, node.child("block"));
        self.b.enter(constructor);
        self.modifiers(constructor, node);
        self.parameters(list);
        if let Some(call) = node.child("constructor_delegation_call") {
            let object =
                self.b.add(if call.has("this") { Expr::This { class } } else { Expr::Super { class } });
            self.run_constructor(object, call, call.child("value_arguments"));
        }
        self.optional(node.child("block"));
        self.b.leave();
        Some(())
    }

    /// A call, made at `place`, of a constructor that it does not name.
    pub fn run_constructor(&mut self, object: ExprId, place: Node<'_>, arguments: Option<Node<'_>>) {
        let name = Word { text: self.b.text(CONSTRUCTOR), at: place.start() };
        let constructor = self.b.member(object, name, Spaces::METHOD);
        let arguments = self.arguments(arguments);
        self.b.call(constructor, &arguments);
    }

    /// It is a method if it has code of its own or a receiver, and else a variable.
    pub fn property(&mut self, node: Node<'_>) -> Option<()> {
        let Some(declaration) = node.child("variable_declaration") else {
            let value = self.optional(assigned(node));
            return self.bind(node.child("multi_variable_declaration")?, value);
        };
        let (name, written) = (declaration.child("identifier")?, type_of(declaration));
        let spaces = variable_spaces(written, assigned(node));
        let has_code = node
            .children()
            .any(|accessor| accessor.kind().ends_with("etter") && accessor.has("function_body"));
        if has_code || type_of(node).is_some() {
            self.accessors(node, name, written, spaces);
            return Some(());
        }
        let kind = match node.parent().map_or("", Node::kind) {
            "source_file" => Kind::Variable,
            "class_body" | "enum_class_body" => Kind::Field,
            _ => Kind::Local,
        };
        let global = (kind == Kind::Variable).then(|| family::declare(self.b, kind, name, spaces));
        if let Some(global) = global {
            self.b.node(global, node.span(), None);
            self.b.describe(global, &family::doc_above(node));
            self.b.enter(global);
        }
        let (ty, value) = (self.written_type(written, ExprId::ABSENT), self.initial_value(node));
        // Declared after its value, which may be a constructor's parameter of the same name.
        let variable = global.unwrap_or_else(|| {
            let word = family::word(self.b, name);
            self.narrowing.set(word.text, ExprId::ABSENT);
            self.b.declare_from_here(kind, word)
        });
        self.b.symbol(variable).spaces = spaces;
        self.b.define(variable, ty, value);
        self.modifiers(variable, node);
        if global.is_some() {
            self.b.leave();
        }
        Some(())
    }

    fn initial_value(&mut self, property: Node<'_>) -> ExprId {
        let Some(delegate) = property.child("property_delegate") else {
            return self.optional(assigned(property));
        };
        let delegate = self.children(delegate);
        self.operator(delegate, "getValue", &[ExprId::UNKNOWN; 2])
    }

    fn accessors(&mut self, node: Node<'_>, name: Node<'_>, written: Option<Node<'_>>, spaces: Spaces) {
        let (receiver, depth) = (type_of(node), self.receivers.len());
        let spaces = if receiver.is_some() { Spaces::EXTENSION } else { spaces };
        let property = family::declare(self.b, Kind::Function, name, spaces);
        let accessors = node.children().filter(|part| matches!(part.kind(), "getter" | "setter"));
        let body = accessors.clone().next().map(Node::start);
        match receiver {
            Some(receiver) => self.b.overload(property, &[spell(receiver)], node.span(), body),
            None => self.b.node(property, node.span(), body),
        }
        self.b.describe(property, &family::doc_above(node));
        self.b.flag(property, Flags::GETTER);
        self.b.enter(property);
        self.modifiers(property, node);
        self.type_parameters(node);
        self.receiver(property, receiver);
        let ty = self.written_type(written, ExprId::ABSENT);
        let first = self.initial_value(node);
        self.b.define(property, ty, if first == ExprId::UNKNOWN { ExprId::ABSENT } else { first });
        for accessor in accessors {
            self.b.enter_block();
            let names =
                [Some(self.b.made_up("field")), accessor.child("identifier").map(|it| self.b.word(it))];
            for name in names.into_iter().flatten() {
                let given = self.b.declare(Kind::Local, name);
                self.b.symbol(given).spaces = Spaces::VALUE;
                self.b.define(given, ty, first);
            }
            self.body(accessor.child("function_body"));
            self.b.leave();
        }
        self.b.leave();
        self.receivers.truncate(depth);
    }

    /// Declares `name: Type` or `(first, second)` for a value.
    pub fn bind(&mut self, target: Node<'_>, value: ExprId) -> Option<()> {
        if target.kind() == "multi_variable_declaration" {
            for (index, part) in target.children().enumerate() {
                let component = self.operator(value, &format!("component{}", index + 1), &[]);
                self.bind(part, component);
            }
            return Some(());
        }
        let ty = self.written_type(type_of(target), ExprId::ABSENT);
        let local =
            self.variable(Kind::Local, target.child("identifier")?, variable_spaces(type_of(target), None));
        self.b.define(local, ty, value);
        Some(())
    }
}
