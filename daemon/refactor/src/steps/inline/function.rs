//! A function's one expression, in place of each call.

use aracne_model::{Expr, Flags, Kind, Span, Traits};
use aracne_topology::{Decl, Role};

use super::{Inlining, Operand};
use crate::change::{Code, Patch};
use crate::code::effects::{self, Effect};
use crate::code::family::{self, Namesakes, is_member, parent};
use crate::code::functions::{Call, Function, Parameter, Passing, sole_expression};
use crate::code::types::Spelled;
use crate::code::{Doc, Node, Scene, Walk, imports, leftovers, text};
use crate::{LeftoverKind, Result};

/// What means something else in another function.
const TIED: &str = "return_statement return_expression try_expression yield yield_expression await super \
    meta_property named_expression";

struct Body<'s, 'a> {
    scene: &'s Scene<'a>,
    function: Function<'a>,
    value: Node<'a>,
    /// Where it names its object, and the members that it names without one.
    receivers: Vec<Node<'a>>,
    implied: Vec<Node<'a>>,
    /// It overrides or implements something, and so is also called without being named.
    is_needed: bool,
}

pub(super) fn inline<'a>(scene: &Scene<'a>, patch: &mut Patch, decl: Decl<'a>) -> Result<()> {
    let (graph, body) = (scene.graph, Body::of(scene, decl)?);
    let (doc, mut kept_for, mut imported) = (body.function.doc, None, Vec::new());
    let mut count = 0;
    let local_uses = if decl.symbol().is(Flags::IN_BLOCK) { doc.uses(decl.id) } else { Vec::new() };
    let mut names: Vec<(Doc<'a>, Node<'a>, Role)> =
        local_uses.into_iter().map(|it| (doc, it, Role::Call)).collect();
    for reference in graph.references(decl).filter(|_| !decl.symbol().is(Flags::IN_BLOCK)) {
        let other = scene.doc(reference.from.file)?;
        names.push((
            other,
            reference.span().map_or(other.root, |it| other.node_at(it.start)),
            reference.role,
        ));
    }
    names.dedup_by_key(|it| (it.0.file.id, it.1.span()));
    for (other, name, role) in names.into_iter().filter(|it| it.2 != Role::Imports) {
        let is_import = role == Role::Imported && imports::is_import(other, other.statement(name));
        match Call::through(other, name).filter(|it| role == Role::Call && it.node.is_some()) {
            _ if other.file.id == doc.file.id && body.function.node.holds(name) => {
                refuse!("{} calls itself", decl.name())
            }
            Some(call)
                if other.reference(name).is_some_and(|it| {
                    scene.links(other.file, it).any(|it| it.0.is_call() && it.1 != decl)
                }) =>
            {
                kept_for = Some(call.site())
            }
            Some(call) => {
                body.replace(patch, &call)?;
                count += 1;
            }
            None if is_import && !other.statement(name).has("visibility_modifier") => {
                imported.push((other, name))
            }
            None => kept_for = Some(other.site(name.start())),
        }
    }
    if count == 0 {
        refuse!("nothing surely calls {} in a place where its expression could stand", graph.id(decl));
    }
    if let Some(private) = patch.widened.first() {
        refuse!("it uses {private}, which a caller cannot see");
    }
    let unseen = leftovers::mentions(scene, decl.name(), decl.file).into_iter().map(|it| it.leftover);
    let open = graph
        .open_calls_of(decl.name())
        .filter(|it| it.1.has_unknown_receiver && it.0.file.profile().family == decl.file.profile().family);
    for (from, call) in open.filter(|_| is_member(decl) || decl.file.profile().conventions.is_dynamic) {
        let at = from.file.facts.expr(call.expr).position().unwrap_or_default();
        patch.leftovers.push(leftovers::at(
            &from.file.path,
            scene.text(from.file)?,
            at,
            LeftoverKind::Possible,
        ));
    }
    patch
        .leftovers
        .extend(unseen.filter(|it| matches!(it.kind, LeftoverKind::Possible | LeftoverKind::String)));
    let doubt = patch
        .leftovers
        .iter()
        .find(|it| it.kind == LeftoverKind::Possible)
        .map(|it| format!("{}:{}", it.path, it.line));
    let statement = doc.statement(body.function.node);
    let is_alone =
        statement.parent().is_some_and(|it| it.children().count() == 1 && !it.has("{") && it != doc.root);
    let is_own_statement = doc
        .symbols(statement.span())
        .all(|(at, _)| at == decl.symbol().at || body.function.node.span().contains(at));
    match kept_for.or(doubt) {
        Some(site) => patch.note(format!("{} stays, for its use at {site}", decl.name())),
        None if body.is_needed => {
            patch.note(format!("{} stays, since it overrides or implements something", decl.name()))
        }
        None if is_alone
            || !is_own_statement
            || body.function.node.parent().is_some_and(|it| it.is_a("object pair")) =>
        {
            patch.note(format!("{} stays, though nothing calls it now", decl.name()));
        }
        None => {
            super::delete(
                patch,
                doc,
                doc.preamble(statement).last().unwrap_or(statement).span().to(statement.span()),
            );
            for group in imported.chunk_by(|one, other| one.0.file.id == other.0.file.id) {
                imports::remove(
                    group[0].0,
                    patch,
                    &group.iter().map(|it| (it.1, String::new())).collect::<Vec<_>>(),
                );
            }
        }
    }
    Ok(())
}

/// The one use of a parameter that takes any number of arguments, if that only hands them on to a call.
fn spread_of<'a>(doc: Doc<'a>, parameter: &Parameter<'a>) -> Option<Node<'a>> {
    let [only] = doc.uses(doc.local(parameter.name?)?)[..] else { return None };
    let spread = only.parent().filter(|it| {
        parameter.passing == Passing::Rest && it.is_a("variadic_argument spread_element list_splat")
    })?;
    Some(spread).filter(|it| {
        it.parent()
            .is_some_and(|list| list.field_name() == "arguments" && list.children().last() == Some(spread))
    })
}

impl<'s, 'a> Body<'s, 'a> {
    fn of(scene: &'s Scene<'a>, decl: Decl<'a>) -> Result<Self> {
        let (function, id, symbol) = (Function::of(scene, decl)?, scene.graph.id(decl), decl.symbol());
        let doc = function.doc;
        let Some(value) = sole_expression(doc, function.node) else {
            refuse!("the body of {id} is not one expression")
        };
        let relatives = Namesakes::of(scene, decl).family(decl);
        // One that only overrides is what every call that names it runs.
        let is_above = |other: &Decl<'a>| {
            is_member(decl)
                && scene.graph.heritage(parent(decl), decl).members.contains(&other.symbol_ref())
                && parent(*other) != parent(decl)
        };
        let is_static = is_member(decl) && parent(decl).symbol().kind == Kind::Extension;
        let is_beside = |other: &Decl<'a>| {
            is_member(decl)
                && parent(*other) != parent(decl)
                && !family::heirs(scene.graph, parent(decl)).contains(&parent(*other))
                && parent(decl).symbol().kind == Kind::Class
        };
        let is_twin = |other: &Decl<'a>| {
            scene.graph.owner(*other) == scene.graph.owner(decl)
                && !decl.file.profile().has(Traits::IDS_FOLLOW_TYPE)
        };
        if let Some(other) =
            relatives[1..].iter().find(|it| is_twin(it) || !is_static && !is_above(it) && !is_beside(it))
        {
            let site = scene.site(other.file, crate::code::name_position(*other));
            refuse!("a call of {id} may mean an override or another signature, at {site}");
        }
        let is_needed = relatives.len() > 1 || family::check_is_ours(scene, &relatives).is_err();
        let modifiers = function.node.child("modifiers").or(function.node.child("function_modifiers"));
        let is_special = symbol.is(Flags::ASYNC | Flags::GETTER)
            || effects::is_wrapped(decl)
            || symbol.is(Flags::CONSTRUCTOR)
                && !decl.file.profile().has(Traits::EMBEDDING)
                && !decl.file.profile().has(Traits::IDS_FOLLOW_TYPE)
            || modifiers.is_some_and(|it| it.has("synchronized") || it.has("unsafe"))
            || function
                .parameters
                .iter()
                .any(|it| it.passing == Passing::Rest && spread_of(doc, it).is_none() || it.name.is_none());
        let is_generic =
            |it: &Node<'a>| doc.local(*it).is_some_and(|id| doc.facts.symbol(id).kind == Kind::TypeParameter);
        let is_tied = |it: Node<'a>| {
            it.is_a(TIED)
                || it.is("super")
                || it.is("arguments")
                || is_generic(&it)
                || it.is_a("identifier") && it.text().starts_with("__") && !it.text().ends_with("__")
        };
        if is_special || value.and_descendants().any(is_tied) {
            refuse!("{id} is more than its expression: that depends on the function around it");
        }
        let receiver =
            doc.facts.list(decl.detail().parameters).find(|&it| doc.facts.symbol(it).is(Flags::RECEIVER));
        let word = receiver.map_or(doc.kinds.this, |it| doc.facts.symbol_text(it));
        let is_receiver = |it: &Node<'a>| {
            it.is(word) && it.is_a("identifier this self") && !matches!(it.field_name(), "attribute" | "name")
        };
        let is_implied = |&(_, expr): &(u32, _)| {
            let named =
                scene.named(doc.file, expr).filter(|_| matches!(doc.facts.expr(expr), Expr::Name { .. }));
            named.is_some_and(|it| {
                is_member(it)
                    && matches!(it.symbol().kind, Kind::Field | Kind::Function)
                    && !it.symbol().is(Flags::STATIC)
            })
        };
        let implied = doc.references(value.span()).filter(is_implied).map(|it| doc.node_at(it.0)).collect();
        Ok(Body {
            scene,
            receivers: value.and_descendants().filter(is_receiver).collect(),
            implied,
            function,
            value,
            is_needed,
        })
    }

    fn replace(&self, patch: &mut Patch, call: &Call<'a>) -> Result<()> {
        let (scene, doc, other) = (self.scene, self.function.doc, call.doc);
        let place = call.node.expect("it is no macro's input");
        let mut pieces = match other.file.id == doc.file.id && doc.file.profile().conventions.is_dynamic {
            true => Vec::new(),
            false => doc.syntax.carry(scene, patch, doc, self.value.span(), other)?,
        };
        pieces.extend(doc.syntax.respell_for(
            scene,
            patch,
            &Inlining { doc, value: self.value, place_doc: other, place },
        )?);
        // Each evaluated operand, with the places that take it.
        let mut operands: Vec<(Node<'a>, Vec<Node<'a>>)> = Vec::new();
        let is_method = self.function.has_receiver()
            || is_member(self.function.decl) && !self.function.decl.symbol().is(Flags::STATIC);
        let is_unbound = self.function.has_receiver()
            && other
                .reference(call.name)
                .is_some_and(|it| !scene.graph.reaches(other.file, &[it])[0].is_bound);
        let is_elsewhere = !is_method && !self.receivers.is_empty()
            || self.function.decl.symbol().is(Flags::STATIC) && !self.receivers.is_empty();
        if is_unbound
            || is_elsewhere
            || call.receiver().is_some_and(|it| it.text().starts_with("super"))
            || place.descendants().any(|it| it.is_a("optional_chain"))
        {
            refuse!("we cannot tell what its object is, at {}", call.site());
        }
        if let Some(object) = call.receiver().filter(|_| is_method).map(Walk::bare) {
            let operand = Operand::of(other, object, other.copy(object));
            for &place in &self.receivers {
                pieces.push((place.span(), operand.clone().placed(doc, place)?));
            }
            let dotted =
                if operand.is_loose { operand.code.within("(", ").") } else { operand.code.then(".") };
            pieces.extend(
                self.implied
                    .iter()
                    .filter(|_| !object.is("this"))
                    .map(|it| (it.span(), code![dotted.clone(), doc.copy(*it)])),
            );
            let mut places = [&self.receivers[..], &self.implied].concat();
            places.sort_by_key(|it| it.start());
            operands.push((object, places));
        } else if !self.receivers.is_empty()
            && place.inside(doc.kinds.bodies)
                != self.function.node.parent().filter(|_| other.file.id == doc.file.id)
        {
            refuse!("we cannot tell what its object is, at {}", call.site());
        }
        let positional = call.arguments.iter().take_while(|it| it.keyword.is_none()).count();
        let parameters: Vec<_> = self.function.explicit().map(|it| it.1).collect();
        if call.arguments.iter().any(|it| it.is_spread)
            || positional > parameters.len() && parameters.iter().all(|it| it.passing != Passing::Rest)
            || call.list.is_a("generator_expression")
        {
            refuse!("its arguments cannot be told apart, at {}", call.site());
        }
        for (index, parameter) in parameters.into_iter().enumerate() {
            if let Some(spread) = spread_of(doc, parameter) {
                let rest: Vec<Node<'a>> =
                    call.arguments[..positional].iter().skip(index).filter_map(|it| it.value).collect();
                let comma = spread.previous().filter(|it| it.is(",") && rest.is_empty()).unwrap_or(spread);
                pieces.push((
                    comma.span().to(spread.span()),
                    Code::joined(rest.iter().map(|it| other.copy(*it)), ", "),
                ));
                operands.extend(rest.into_iter().map(|it| (it, vec![spread])));
                continue;
            }
            let by_name = || {
                call.arguments.iter().find(|it| it.keyword.is_some_and(|it| parameter.is_named(&it.text())))
            };
            let given = call.arguments[..positional]
                .get(index)
                .filter(|_| parameter.is_positional())
                .or_else(by_name)
                .and_then(|it| it.value)
                .map(Walk::bare);
            let places =
                parameter.name.and_then(|it| doc.local(it)).map(|it| doc.uses(it)).unwrap_or_default();
            let places: Vec<_> = places.into_iter().filter(|it| self.value.holds(*it)).collect();
            let default = parameter.default.filter(|it| it.is_a(doc.kinds.constants));
            if given.is_none() && parameter.default.is_none() && doc.kinds.this == "this" {
                for &place in &places {
                    if place.field_name() == "object"
                        || doc.file.dialect.label == "typescript"
                            && !place.is_a("shorthand_property_identifier")
                    {
                        refuse!("a parameter that the call leaves out is looked into, at {}", call.site());
                    }
                    pieces.push((
                        place.span(),
                        Operand { code: "undefined".into(), node: place, is_loose: false }
                            .placed(doc, place)?,
                    ));
                }
                continue;
            }
            let Some((home, node)) = given
                .map(|it| (other, it))
                .or(default.map(|it| (doc, it)))
                .or(places.is_empty().then_some((doc, self.value)))
            else {
                refuse!("a parameter is left to a default that is no literal, at {}", call.site());
            };
            let wanted = parameter.ty.and_then(|it| Spelled::written(doc, it)).filter(|_| !places.is_empty());
            let operand = Operand::of(home, node, home.copy(node)).converted(scene, home, wanted, other)?;
            for &place in &places {
                if effects::is_written(doc, place) || effects::is_addressed(place) {
                    refuse!("it changes its parameter, at {}", doc.site(place.start()));
                }
                pieces.push((place.span(), operand.clone().placed(doc, place)?));
            }
            operands.extend(given.map(|it| (it, places)));
        }
        operands.sort_by_key(|it| it.0.start());
        self.check_timing(call, &operands)?;
        doc.syntax.check_inlining(scene, &Inlining { doc, value: self.value, place_doc: other, place })?;
        let is_statement = place.parent().is_some_and(|it| {
            it.is_a("expression_statement defer_statement go_statement")
                && (it.has(";") || !doc.file.profile().has(Traits::IDS_FOLLOW_TYPE))
        });
        let gives_nothing = self.value.parent().is_some_and(|it| it.is_a("expression_statement block"))
            && doc.file.profile().conventions.is_dynamic;
        let is_run_alone =
            self.value.is_a(doc.kinds.calls) && effects::effect(scene, doc, self.value) == Effect::Acts;
        let is_postponed = place.parent().is_some_and(|it| it.is_a("defer_statement go_statement"));
        if is_postponed
            || gives_nothing && !is_statement
            || is_statement && !is_run_alone && !doc.file.profile().conventions.is_dynamic
        {
            refuse!("its expression cannot stand where the call does, at {}", call.site());
        }
        let mut result = Operand::of(doc, self.value, self.spliced(pieces));
        // An operand alone keeps its own form.
        result.is_loose |=
            operands.iter().any(|it| it.1.contains(&self.value) && it.0.is_a(doc.kinds.operators));
        let wanted = self
            .function
            .result()
            .and_then(|it| Spelled::written(doc, it))
            .filter(|it| !is_statement && it.text != "void");
        patch.replace(
            other.file,
            place.span(),
            result.converted(scene, doc, wanted, other)?.placed(other, place)?,
        );
        Ok(())
    }

    fn spliced(&self, mut pieces: Vec<(Span, Code)>) -> Code {
        let (file, mut at, mut code) = (self.function.doc.file, self.value.start(), Code::default());
        pieces.sort_by_key(|it| it.0);
        for (span, piece) in pieces {
            if span.start >= at {
                code = code![code, Code::copy(file, text::span(at, span.start)), piece];
                at = span.end;
            }
        }
        code.then(Code::copy(file, text::span(at, self.value.end())))
    }

    /// Arguments were evaluated once each, in order, before the body.
    fn check_timing(&self, call: &Call<'a>, operands: &[(Node<'a>, Vec<Node<'a>>)]) -> Result<()> {
        let (scene, doc) = (self.scene, self.function.doc);
        let of: Vec<Effect> = operands.iter().map(|it| effects::effect(scene, call.doc, it.0)).collect();
        for (index, (operand, places)) in operands.iter().enumerate() {
            let is_once = matches!(places[..], [only] if !effects::is_conditional(doc, only, self.value));
            let is_deferred = |it: &Node<'a>| it.inside(doc.kinds.functions) != Some(self.function.node);
            let is_late = |place: &Node<'a>| {
                let before =
                    effects::between(scene, doc, self.value, text::span(self.value.start(), place.start()));
                let mut overtaking = operands
                    .iter()
                    .zip(&of)
                    .skip(index + 1)
                    .filter(|it| it.0.1.iter().any(|it| it.start() < place.start()));
                !effects::commute(of[index], before)
                    || overtaking.any(|it| !effects::commute(of[index], *it.1))
            };
            let is_safe = match of[index] {
                Effect::Constant => true,
                Effect::Local => !places.iter().any(is_deferred) || operand.is_a("this self"),
                Effect::Reads => !places.iter().any(|it| is_deferred(it) || is_late(it)),
                Effect::Makes if places.is_empty() => true,
                _ => is_once && !is_late(&places[0]),
            };
            if !is_safe {
                refuse!(
                    "the argument `{}` may have a side effect, or be changed by one, at {}",
                    operand.text(),
                    call.site()
                );
            }
        }
        let holder = parent(self.function.decl);
        let is_value_receiver = holder.symbol().kind == Kind::Extension
            && self.function.node.field("receiver").is_some_and(|it| !it.bytes().contains(&b'*'));
        let is_whole = |it: &&Node<'a>| {
            effects::access_path(doc, **it) == **it
                || is_value_receiver && effects::is_changed_in_part(doc, **it)
        };
        // Whether a receiver is borrowed or copied is implied by the call, and not by its text.
        match self.receivers.iter().find(is_whole).filter(|_| holder.symbol().kind == Kind::Extension) {
            Some(whole) if call.receiver().is_none_or(|it| it.bytes() != whole.bytes()) => {
                refuse!("it hands on its receiver, which the call may borrow or copy, at {}", call.site())
            }
            _ => Ok(()),
        }
    }
}
