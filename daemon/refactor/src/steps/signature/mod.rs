//! `signature`: the parameters of a function and its overrides, and the arguments of every call.

mod calls;
mod lists;

use aracne_model::{Flags, Kind, Traits};
use aracne_topology::Decl;

use self::lists::Entry;
use crate::change::{Code, Patch};
use crate::code::family::{self, Namesakes, parent};
use crate::code::functions::{Function, Parameter, Passing};
use crate::code::{Scene, Walk, target, text};
use crate::{Possible, Reshape, Result};

/// The parameters that a caller thinks of, as they are to be.
struct Shape<'c> {
    /// Each is the index of a present one, or nothing for the new one.
    slots: Vec<Option<usize>>,
    added: Option<Added<'c>>,
    /// Of each present one.
    passing: Vec<Passing>,
}

struct Added<'c> {
    text: &'c str,
    name: &'c str,
    argument: &'c str,
}

pub(super) fn reshape(
    scene: &Scene<'_>,
    patch: &mut Patch,
    typed: &str,
    change: &Reshape,
    possible: Possible,
) -> Result<()> {
    let target = function_or_constructor(scene, target::declaration(scene, typed)?)?;
    let is_constructor = target.symbol().is(Flags::CONSTRUCTOR) && target.symbol().is(Flags::METHOD);
    let family = if is_constructor { vec![target] } else { Namesakes::of(scene, target).family(target) };
    if let Some(field) = family.iter().find(|it| it.symbol().kind != Kind::Function) {
        refuse!(
            "{} is also a field or an import, at {}",
            target.name(),
            scene.site(field.file, crate::code::name_position(*field))
        );
    }
    let functions: Vec<Function<'_>> =
        family.iter().map(|&it| Function::of(scene, it)).collect::<Result<_>>()?;
    if !is_constructor {
        patch.notes.extend(family::check_is_ours(scene, &family)?);
    }
    let shape = Shape::of(&functions[0], change)?;
    for function in &functions {
        shape.check(scene, function, &functions)?;
        shape.write(patch, function);
    }
    patch.blurs_types = true;
    calls::rewrite(scene, patch, &functions, &shape, possible)
}

fn function_or_constructor<'a>(scene: &Scene<'a>, decl: Decl<'a>) -> Result<Decl<'a>> {
    let members = decl.file.facts.list(decl.detail().members).map(|id| decl.at(id));
    let constructors: Vec<_> = members.filter(|it| it.symbol().is(Flags::CONSTRUCTOR)).collect();
    match (decl.symbol().kind, &constructors[..]) {
        (Kind::Function, _) => Ok(decl),
        (Kind::Class, &[only]) => Ok(only),
        _ => refuse!("{} is not a function, nor a class with one constructor", scene.graph.id(decl)),
    }
}

impl<'c> Shape<'c> {
    fn of(function: &Function<'_>, change: &'c Reshape) -> Result<Shape<'c>> {
        let all: Vec<&Parameter<'_>> = function.explicit().map(|it| it.1).collect();
        let mut shape = Shape {
            slots: (0..all.len()).map(Some).collect(),
            added: None,
            passing: all.iter().map(|it| it.passing).collect(),
        };
        match change {
            Reshape::Order(order) => {
                let mut sorted = order.clone();
                sorted.sort_unstable();
                if order.len() > all.len() || !sorted.iter().copied().eq(1..=order.len()) {
                    refuse!(
                        "--order must list the numbers from 1 once each, and it takes {} parameter(s)",
                        all.len()
                    );
                }
                if sorted == *order {
                    refuse!("the parameters are already in that order");
                }
                shape.slots.splice(..order.len(), order.iter().map(|number| Some(number - 1)));
            }
            Reshape::Remove(name) => match all.iter().position(|it| it.is_named(name)) {
                Some(index) if all[index].passing != Passing::Rest => drop(shape.slots.remove(index)),
                Some(_) => refuse!("`{name}` takes any number of arguments"),
                None => refuse!("{} has no parameter `{name}`", function.decl.name()),
            },
            Reshape::Add(typed) => {
                let parts = text::split_outside(typed, b'=');
                let (&argument, head) = parts.split_last().expect("there is always one");
                let declared = typed
                    .trim_end()
                    .strip_suffix(argument)
                    .unwrap_or_default()
                    .trim_end()
                    .trim_end_matches('=')
                    .trim();
                let mut words = text::words(head.first().unwrap_or(&"")).filter(|it| *it != "mut");
                let name = if function.decl.file.profile().has(Traits::OVERLOADS) {
                    words.next_back()
                } else {
                    words.next()
                };
                let Some(name) = name.filter(|_| !argument.is_empty()) else {
                    refuse!("--add takes PARAMETER=ARGUMENT, such as 'limit: int=10'")
                };
                if [declared, argument].iter().any(|it| text::split_outside(it, b',').len() > 1) {
                    refuse!("--add takes one parameter and one argument");
                }
                let is_optional = head.len() > 1 || head[0].contains("?:");
                let before =
                    all.iter().take_while(|it| it.is_positional() && (is_optional || !it.is_optional));
                shape.slots.insert(before.count(), None);
                shape.added = Some(Added { text: declared, name, argument });
            }
        }
        Ok(shape)
    }

    /// The present parameters up to the last one that changes its place.
    fn reach(&self) -> usize {
        let last_moved = self.slots.iter().zip(0..).filter(|(slot, index)| **slot != Some(*index)).last();
        match self.slots.len().cmp(&self.passing.len()) {
            std::cmp::Ordering::Equal => last_moved.map_or(0, |it| it.1 + 1),
            std::cmp::Ordering::Less => self.removed().unwrap_or_default() + 1,
            std::cmp::Ordering::Greater => self.slots.iter().take_while(|it| it.is_some()).count(),
        }
    }

    fn removed(&self) -> Option<usize> {
        (0..self.passing.len()).find(|index| !self.slots.contains(&Some(*index)))
    }

    /// The same change, for an override with more or fewer parameters at the end.
    fn slots_for(&self, count: usize) -> Vec<Option<usize>> {
        let shared = self.slots.iter().copied().filter(|slot| slot.is_none_or(|it| it < count));
        shared.chain((self.passing.len()..count).map(Some)).collect()
    }

    fn check<'a>(&self, scene: &Scene<'a>, function: &Function<'a>, family: &[Function<'a>]) -> Result<()> {
        let (doc, symbol, id) = (function.doc, function.decl.symbol(), scene.graph.id(function.decl));
        let all: Vec<&Parameter<'a>> = function.explicit().map(|it| it.1).collect();
        if family.iter().any(|it| it.decl.symbol().is(Flags::GETTER)) {
            refuse!("{id} is a property");
        }
        if symbol.is(Flags::UNCHECKED)
            && !symbol.is(Flags::TEST)
            && (symbol.is(Flags::DECORATED) || function.decl.detail().expected.is_present())
        {
            refuse!("a decorator or a declared type decides how {id} is called");
        }
        let is_alike = |(own, first): (&&Parameter<'a>, &Passing)| own.passing == *first;
        if all.len() < self.reach() || !all.iter().zip(&self.passing).take(self.reach()).all(is_alike) {
            refuse!("{id} must change with it, and takes other parameters");
        }
        let slots = self.slots_for(all.len());
        let kept: Vec<&Parameter<'a>> = slots.iter().flatten().map(|&it| all[it]).collect();
        if self.added.is_none() && self.removed().is_none() {
            if kept.iter().zip(&all).any(|(now, then)| {
                now.passing != then.passing || now.passing == Passing::Rest && now.node != then.node
            }) {
                refuse!("in that order, a parameter of {id} would be passed in another way");
            }
            let positional = || kept.iter().filter(|it| it.is_positional());
            if positional().skip_while(|it| !it.is_optional).any(|it| !it.is_optional) {
                refuse!("a parameter that may be left out would come before one that may not");
            }
            let names_a_later = |(index, one): (usize, &&Parameter<'a>)| {
                one.default.is_some_and(|value| {
                    kept[index..]
                        .iter()
                        .any(|it| it.name.is_some_and(|it| text::has_word(value.bytes(), &it.text())))
                })
            };
            if kept.iter().enumerate().any(names_a_later)
                && !doc.file.profile().has(Traits::LAST_DECLARATION_WINS)
            {
                refuse!("a default value would name a later parameter");
            }
        }
        let mut changed = String::new();
        if let Some(gone) = self.removed().map(|it| all[it]) {
            let symbols = doc.symbols(gone.name.unwrap_or(gone.node).span()).map(|it| it.1);
            let fields =
                symbols.clone().filter(|&it| doc.facts.symbol(it).kind == Kind::Field).map(|_| gone.node);
            if let Some(used) = symbols.flat_map(|it| doc.uses(it)).chain(fields).find(|it| !it.is_comment())
            {
                refuse!("the parameter is used, at {}", doc.site(used.start()));
            }
            changed = gone.node.text().into_owned();
        }
        if let Some(Added { text, name, argument }) = self.added {
            target::check_name(scene, doc.file, name)?;
            target::check_encoding(scene, doc.file, &[text, argument].concat())?;
            let is_inside = |&(_, it): &(u32, _)| {
                doc.facts.symbol(it).is(Flags::IN_BLOCK) && doc.facts.symbol_text(it) == name
            };
            if let Some((at, _)) = doc.symbols(function.node.span()).find(is_inside) {
                refuse!("`{name}` is taken, at {}", doc.site(at));
            }
            changed = text.to_owned();
        }
        doc.syntax.check_reshape(scene, function, &changed)?;
        self.check_overloads(scene, function, &slots)
    }

    /// Which overload a call means is beyond us when only types tell them apart.
    fn check_overloads<'a>(
        &self,
        scene: &Scene<'a>,
        function: &Function<'a>,
        slots: &[Option<usize>],
    ) -> Result<()> {
        let decl = function.decl;
        if !decl.file.profile().has(Traits::OVERLOADS) {
            return Ok(());
        }
        let types = |it: &Function<'a>| {
            it.explicit()
                .map(|it| it.1.ty.map(|it| it.text().into_owned()).unwrap_or_default())
                .collect::<Vec<_>>()
        };
        let (own, added) =
            (types(function), self.added.as_ref().and_then(|it| it.text.strip_suffix(it.name)));
        let next: Vec<&str> =
            slots.iter().map(|slot| slot.map_or(added.unwrap_or_default().trim(), |it| &own[it])).collect();
        let erased = |ty: &str| ty.split('<').next().unwrap_or(ty).to_owned();
        for other in
            scene.graph.heritage(parent(decl), decl).members.into_iter().filter_map(|it| scene.graph.decl(it))
        {
            let is_inherited = parent(other) != parent(decl) && decl.symbol().is(Flags::CONSTRUCTOR);
            let Some(other) = Function::of(scene, other).ok().filter(|_| other != decl && !is_inherited)
            else {
                continue;
            };
            if types(&other).iter().map(|it| erased(it)).eq(next.iter().map(|it| erased(it)))
                && types(&other) != own
            {
                refuse!("{} already takes those parameters", scene.graph.id(other.decl));
            }
        }
        Ok(())
    }

    fn write(&self, patch: &mut Patch, function: &Function<'_>) {
        let (doc, all) = (function.doc, &function.parameters);
        let explicit: Vec<usize> = function.explicit().map(|it| it.0).collect();
        let is_unnamed = !all.is_empty()
            && all.iter().all(|it| it.name.is_none())
            && doc.file.profile().has(Traits::EMBEDDING);
        let mut next: Vec<Entry> = (0..all.len()).map(Entry::Kept).collect();
        match (&self.added, self.removed()) {
            (Some(added), _) => {
                let after = explicit[..self.reach()].last().map(|it| it + 1);
                let at = after.unwrap_or(all.iter().take_while(|it| it.passing == Passing::Receiver).count());
                let at = at + usize::from(all.get(at).is_some_and(|it| it.node.is_a("positional_separator")));
                let text = if is_unnamed { added.text[added.name.len()..].trim() } else { added.text };
                next.insert(at, Entry::New(text.into()));
            }
            (None, Some(gone)) => {
                let at = explicit[gone];
                let is_only = all.iter().filter(|it| it.passing == all[at].passing).count() == 1;
                let mark = match all[at].passing {
                    Passing::ByName => "keyword_separator",
                    Passing::ByPosition if all[0].passing != Passing::Receiver => "positional_separator",
                    _ => "",
                };
                next.retain(|it| !matches!(it, Entry::Kept(index) if *index == at || is_only && all[*index].node.is_a(mark)));
            }
            (None, None) => {
                let slots = self.slots_for(explicit.len()).into_iter().flatten();
                explicit.iter().zip(slots).for_each(|(&at, slot)| next[at] = Entry::Kept(explicit[slot]));
            }
        }
        let is_grouped = all.windows(2).any(|it| it[0].node == it[1].node);
        if is_grouped || function.list.is_a("identifier") {
            let spelled = |entry| match entry {
                Entry::Kept(index) => match (all[index], is_grouped) {
                    (Parameter { name: Some(name), ty: Some(ty), passing: Passing::Either, .. }, true) => {
                        code![doc.copy(name), " ", doc.copy(ty)]
                    }
                    (parameter, _) => doc.copy(parameter.node),
                },
                Entry::New(code) => code,
            };
            return patch.cut(
                doc.file,
                function.list.span(),
                Code::joined(next.into_iter().map(spelled), ", ").within("(", ")"),
            );
        }
        let with_attributes = |it: &Parameter<'_>| {
            let attributes = std::iter::successors(Some(it.node), |it| {
                it.previous().filter(|it| it.is_a("attribute_item"))
            });
            attributes.last().unwrap_or(it.node).span().to(it.node.span())
        };
        lists::rewrite(patch, doc, function.list, &all.iter().map(with_attributes).collect::<Vec<_>>(), next);
    }
}
