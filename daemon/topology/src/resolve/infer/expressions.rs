//! The meaning of each form of expression.

use aracne_model::{Checks, Expr, ExprId, Flags, Kind, List, Spaces, SymbolId};

use crate::graph::File;
use crate::resolve::lookup::Wanted;
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// As [`Resolver::value`], but a reference stays one to its declarations.
    pub(in crate::resolve) fn meaning(&mut self, file: &'a File, id: ExprId) -> Ty<'a> {
        match file.facts.expr(id) {
            Expr::Absent | Expr::Unknown | Expr::Spread { .. } => Ty::Unknown,
            Expr::Null => Ty::Null,
            expr => self.remember_expr(file, id, |this| this.evaluate(file, id, expr)),
        }
    }

    pub(in crate::resolve) fn value(&mut self, file: &'a File, id: ExprId) -> Ty<'a> {
        let meaning = self.meaning(file, id);
        self.force(meaning)
    }

    /// A value of the type that a type expression spells.
    pub(in crate::resolve) fn denoted(&mut self, file: &'a File, id: ExprId) -> Ty<'a> {
        let ty = self.value(file, id);
        self.instance_of(ty)
    }

    fn values(&mut self, file: &'a File, items: List<ExprId>) -> Few<Ty<'a>> {
        file.facts.list(items).map(|item| self.value(file, item)).collect()
    }

    pub(in crate::resolve) fn instance_of(&mut self, ty: Ty<'a>) -> Ty<'a> {
        let has_loose_types =
            self.has(aracne_model::Traits::FLOW_TYPES) && !self.profile.checks.contains(Checks::TYPE_MEMBERS);
        let mut each =
            |items: &[Ty<'a>]| items.iter().map(|&item| self.instance_of(item)).collect::<Few<_>>();
        match ty {
            Ty::Type(&Ty::Instance(class, arguments)) => self.with_defaults(class, arguments),
            Ty::Type(&inner) => inner,
            Ty::Instance(class, _)
                if class.symbol().kind == Kind::Class && class.symbol().is(Flags::CONSTANT) =>
            {
                ty
            }
            Ty::Null => Ty::Null,
            // A type in a comment may be one of the project's that the file does not import.
            Ty::External(External { form: Form::Undeclared, .. }) if has_loose_types => Ty::Unknown,
            Ty::External(&external) if external.is_item() => {
                let is_plain = external.is_plain && self.profile.checks.contains(Checks::TYPE_MEMBERS);
                self.external(External { form: Form::Instance, standard: None, is_plain, ..external })
            }
            // A function that is used as a class.
            Ty::Named(named) if named.hits[0].decl.symbol().kind == Kind::Function => {
                Ty::Instance(named.hits[0].decl, &[])
            }
            Ty::Module(_) => self.module_value(ty).map_or(Ty::Unknown, |whole| self.instance_of(whole)),
            Ty::Tuple(items) => {
                let items = each(items);
                Ty::Tuple(self.list(&items))
            }
            Ty::Either(items) => {
                let items = each(items);
                self.either(&items)
            }
            Ty::Both(items) => {
                let mut items = each(items);
                items.retain(|item| *item != Ty::Null);
                self.both(&items)
            }
            _ => Ty::Unknown,
        }
    }

    /// What a module stands for as a whole, if it says so.
    pub(in crate::resolve) fn module_value(&mut self, module: Ty<'a>) -> Option<Ty<'a>> {
        let whole = self.member(module, Wanted::special(self.file, aracne_model::Name::MODULE_VALUE));
        // Never itself again, even as one of several, so that callers can recurse.
        let parts: Few<Ty<'a>> = match self.force(whole) {
            Ty::Both(parts) => parts.iter().copied().filter(|part| !matches!(part, Ty::Module(_))).collect(),
            whole => Few::from_elem(whole, 1),
        };
        Some(self.both(&parts))
            .filter(|whole| whole.is_known() && !whole.any(&mut |part| matches!(part, Ty::Module(_))))
    }

    fn with_defaults(&mut self, class: Decl<'a>, given: &'a [Ty<'a>]) -> Ty<'a> {
        let mut rest = self.type_parameters(class).skip(given.len());
        if !rest.any(|parameter| self.touch(parameter).symbol().ty.is_present()) {
            return Ty::Instance(class, given);
        }
        let mut arguments = Few::from_slice(given);
        for parameter in self.type_parameters(class).skip(given.len()) {
            let default = self.aliased(parameter);
            arguments.push(self.substitute(default, self.bindings(class, &arguments, Ty::Unknown)));
        }
        Ty::Instance(class, self.list(&arguments))
    }

    fn evaluate(&mut self, file: &'a File, id: ExprId, expr: Expr) -> Ty<'a> {
        let decl = |id: SymbolId| Decl { file, id };
        match expr {
            Expr::Absent | Expr::Unknown | Expr::Spread { .. } => Ty::Unknown,
            Expr::Null => Ty::Null,
            Expr::Name { name, spaces, scope, .. } => {
                let wanted = Wanted::new(file, name, spaces);
                let found = self.lookup_name(decl(scope), wanted);
                self.or_called_variable(found, wanted, |this, wanted| this.lookup_name(decl(scope), wanted))
            }
            Expr::Bound { symbol, .. } => match self.touch(decl(symbol)).symbol().kind {
                Kind::Import => Some(self.follow_import(decl(symbol), Spaces::all()))
                    .filter(|&ty| ty != Ty::Missing)
                    .unwrap_or(Ty::Unknown),
                _ => self.just(decl(symbol)),
            },
            Expr::Member { object, name, spaces, .. } => {
                let object = self.value(file, object);
                let wanted = Wanted::new(file, name, spaces);
                match file.profile().has(aracne_model::Traits::EXTENSION_FUNCTIONS) {
                    true => self.member_or_extension(decl(file.facts.owner(id)), object, wanted),
                    false => self.member(object, wanted),
                }
            }
            Expr::Import { specifier, .. } => self.imported(self.import(file, file.facts.text(specifier))),
            Expr::Builtin { name } => match self
                .in_prelude(SymbolId::FILE, Wanted::new(file, name, Spaces::TYPE))
            {
                Ty::Missing => Some(self.in_prelude(SymbolId::FILE, Wanted::new(file, name, Spaces::all())))
                    .filter(|found| found.is_known())
                    .unwrap_or_else(|| {
                        self.external(External {
                            form: Form::Item,
                            name: file.facts.text(name),
                            is_plain: true,
                            ..External::OPAQUE
                        })
                    }),
                found => found,
            },
            Expr::Call { .. } | Expr::New { .. } => self.call_result(file, id),
            Expr::Keyword { value, .. } => self.value(file, value),
            Expr::Apply { generic, arguments } => self.apply(file, generic, arguments),
            Expr::Signature { parameters, result } => {
                let parts: Few<Ty<'a>> = file
                    .facts
                    .list(parameters)
                    .chain([result])
                    .map(|part| self.denoted(file, part))
                    .collect();
                self.as_type(Ty::Signature(self.list(&parts)))
            }
            Expr::Instance { ty } => self.denoted(file, ty),
            Expr::TypeOf { value } => {
                let value = self.value(file, value);
                self.as_type(value)
            }
            Expr::This { class } => self.this(decl(class)),
            Expr::Super { class } => Ty::Super(self.whole(self.touch(decl(class)))),
            Expr::Tuple { items } => {
                let items = self.values(file, items);
                Ty::Tuple(self.list(&items))
            }
            Expr::Element { tuple, index } => {
                let tuple = self.value(file, tuple);
                let items: Few<Ty<'a>> =
                    tuple.alternatives().map(|one| self.element(one, index as usize)).collect();
                self.either(&items)
            }
            Expr::Either { items } => {
                let items = self.values(file, items);
                self.either(&items)
            }
            Expr::Both { items } => {
                let items = self.values(file, items);
                self.both(&items)
            }
            Expr::Prefer { first, second } => {
                let meaning = self.meaning(file, first);
                if self.force(meaning).is_known() { meaning } else { self.meaning(file, second) }
            }
            Expr::Without { value, ty } => self.without(file, value, ty),
            Expr::Through { value, name } => {
                let value = self.value(file, value);
                let each: Few<Ty<'a>> = value
                    .alternatives()
                    .map(|one| self.through(one, Wanted::new(file, name, Spaces::all())))
                    .collect();
                self.either(&each)
            }
            Expr::Case { value, pattern } => self.case(file, value, pattern),
            Expr::Argument { call, index } => self.expected_argument(file, call, index as usize),
            Expr::Artifact { .. } => Ty::Unknown,
            Expr::Result { function } => self.expected_result(self.touch(decl(function))),
        }
    }

    fn element(&mut self, tuple: Ty<'a>, index: usize) -> Ty<'a> {
        let item = |view: &Ty<'a>| if let Ty::Tuple(items) = view { items.get(index).copied() } else { None };
        match tuple {
            Ty::Null => Ty::Null,
            Ty::External(External { form: Form::Instance, name: "", is_plain: true, .. }) => tuple,
            Ty::Instance(..) => self.supertypes(tuple).iter().find_map(item).unwrap_or(Ty::Unknown),
            _ => item(&tuple).unwrap_or(Ty::Unknown),
        }
    }

    fn through(&mut self, value: Ty<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let is_method =
            |hit: Hit<'a>| hit.decl.symbol().is(Flags::METHOD) && !hit.decl.symbol().is(Flags::GETTER);
        match (self.member(value, wanted), value) {
            // A method only shows that the value stands for some other.
            (found, _) if found.first_hit().is_some_and(is_method) => self.external(External::OPAQUE),
            (found @ Ty::Named(_), _) => match self.force(found) {
                // An associated type stands for a value of it.
                Ty::Type(&inner)
                    if !matches!(found.first_hit().map(|hit| hit.decl.symbol().kind), Some(Kind::Field)) =>
                {
                    inner
                }
                inner => inner,
            },
            (_, Ty::External(External { is_plain: false, .. })) => Ty::Unknown,
            _ => value,
        }
    }

    fn without(&mut self, file: &'a File, value: ExprId, ty: ExprId) -> Ty<'a> {
        let (value, excluded) = (self.value(file, value), self.denoted(file, ty));
        let excluded = tested_types(excluded);
        let mut kept: Few<Ty<'a>> = value.alternatives().collect();
        kept.retain(|&mut one| {
            !excluded.iter().any(|&other| match (one, other) {
                (_, Ty::Instance(class, _)) => self.view_as(one, class).is_some(),
                (Ty::External(one), Ty::External(other)) => !one.name.is_empty() && one.name == other.name,
                _ => false,
            })
        });
        if kept.is_empty() { Ty::Unknown } else { self.either(&kept) }
    }

    fn case(&mut self, file: &'a File, value: ExprId, pattern: ExprId) -> Ty<'a> {
        let meaning = self.meaning(file, pattern);
        let variant =
            meaning.first_hit().map(|hit| hit.decl).filter(|decl| decl.symbol().kind == Kind::Variant);
        let ty = match variant {
            Some(variant) => Ty::Instance(self.parent(variant), &[]),
            None => self.denoted(file, pattern),
        };
        let (Some(variant), Ty::Instance(class, _)) = (variant, ty) else {
            return self.narrowed(file, value, ty);
        };
        let value = if self.type_parameters(class).len() > 0 { self.value(file, value) } else { Ty::Unknown };
        let arguments =
            value.alternatives().find_map(|one| self.view_through(one, class)).unwrap_or_default();
        // A variant has no type parameters of its own, so its payload is reached through the bindings.
        let hit =
            Hit { decl: variant, bindings: self.bindings(class, arguments, Ty::Instance(class, arguments)) };
        self.named(Named { makes: Some(Ty::Instance(class, arguments)), ..self.hits(&[hit]) })
    }

    /// The alternatives of a value that already are of a tested type, which may know more; else that type.
    fn narrowed(&mut self, file: &'a File, value: ExprId, tested: Ty<'a>) -> Ty<'a> {
        let value = self.value(file, value);
        let mut kept = Few::new();
        for ty in tested_types(tested) {
            let before = kept.len();
            if let Ty::Instance(class, _) = ty {
                kept.extend(value.alternatives().filter(|&one| self.view_as(one, class).is_some()));
            }
            kept.extend((kept.len() == before).then_some(ty));
        }
        self.either(&kept)
    }

    fn apply(&mut self, file: &'a File, generic: ExprId, arguments: List<ExprId>) -> Ty<'a> {
        let (mut positional, mut keywords) = (Few::new(), Few::new());
        for argument in file.facts.list(arguments) {
            let ty = self.denoted(file, argument);
            match file.facts.expr(argument) {
                Expr::Keyword { name, .. } => keywords.push((Wanted::new(file, name, Spaces::all()), ty)),
                _ => positional.push(ty),
            }
        }
        let meaning = self.meaning(file, generic);
        let meaning = self.applied_object(meaning).unwrap_or(meaning);
        let takes_bindings = |decl: Decl<'a>| match decl.symbol().kind {
            Kind::Alias => !decl.symbol().is(Flags::NOMINAL),
            kind => kind == Kind::Function,
        };
        if let Ty::Named(&named) = meaning
            && takes_bindings(named.hits[0].decl)
        {
            let applied = named.hits.iter().map(|hit| {
                let given = self.type_parameters(hit.decl).zip(positional.iter().copied());
                let pairs: Few<_> = given.chain(hit.bindings.iter().copied()).collect();
                Hit { decl: hit.decl, bindings: self.arena.alloc_slice_copy(&pairs) }
            });
            return self.named(Named { hits: self.arena.alloc_slice_fill_iter(applied), ..named });
        }
        let generic = self.force(meaning);
        self.applied(generic, &positional, &keywords)
    }

    /// The type arguments of an object are for what runs when it is called.
    fn applied_object(&mut self, meaning: Ty<'a>) -> Option<Ty<'a>> {
        let object = meaning.first_hit()?.decl;
        if object.symbol().kind != Kind::Class || !object.symbol().is(Flags::CONSTANT) {
            return None;
        }
        self.called_through(Ty::Instance(object, &[])).or_else(|| self.companion(object))
    }

    fn applied(
        &mut self,
        generic: Ty<'a>,
        positional: &[Ty<'a>],
        keywords: &[(Wanted<'a>, Ty<'a>)],
    ) -> Ty<'a> {
        match generic {
            Ty::Type(&Ty::Instance(class, [])) => {
                let plain = Ty::Instance(class, self.list(positional));
                let mut parts = Few::from_elem(plain, 1);
                for &(wanted, ty) in keywords {
                    self.bind_associated(&mut parts, wanted, ty);
                }
                self.as_type(self.both(&parts))
            }
            Ty::External(external)
                if external.type_name().is_some_and(|name| self.profile.outside_aliases.contains(&name)) =>
            {
                self.as_type(self.builtin_instance(external.type_name(), positional).unwrap_or(Ty::Unknown))
            }
            Ty::External(&external) => {
                let all = positional.iter().chain(keywords.iter().map(|(_, ty)| ty));
                self.external(External { is_plain: all.into_iter().all(|&ty| self.is_plain(ty)), ..external })
            }
            Ty::Both(parts) => {
                let parts: Few<Ty<'a>> =
                    parts.iter().map(|&part| self.applied(part, positional, keywords)).collect();
                self.both(&parts)
            }
            Ty::Module(_) => self
                .module_value(generic)
                .map_or(Ty::Unknown, |whole| self.applied(whole, positional, keywords)),
            // A variable that holds a generic type: its type variables are filled in the order they appear.
            Ty::Type(_) | Ty::Either(_) => {
                let mut variables: Few<Decl<'a>> = Few::new();
                generic.any(&mut |part| {
                    if let Ty::Parameter(variable) = part
                        && !variables.contains(&variable)
                    {
                        variables.push(variable);
                    }
                    false
                });
                let pairs: Few<_> = variables.into_iter().zip(positional.iter().copied()).collect();
                self.substitute(generic, &pairs)
            }
            _ => Ty::Unknown,
        }
    }

    /// Gives an associated type its argument in `parts[0]`, or in a further part if a supertrait declares it.
    fn bind_associated(&mut self, parts: &mut Few<Ty<'a>>, wanted: Wanted<'a>, ty: Ty<'a>) {
        for (depth, &view) in self.supertypes(parts[0]).iter().enumerate() {
            let Ty::Instance(owner, given) = view else { continue };
            let is_it = |parameter: Decl<'a>| owner.file.facts.symbol_name(parameter.id) == wanted.name;
            let Some(index) = self.type_parameters(owner).position(is_it) else { continue };
            let mut arguments = Few::from_slice(given);
            arguments.resize(arguments.len().max(index + 1), Ty::Unknown);
            arguments[index] = ty;
            let bound = Ty::Instance(owner, self.list(&arguments));
            return if depth == 0 { parts[0] = bound } else { parts.push(bound) };
        }
    }
}

/// A test may name several types, as a union or a tuple.
fn tested_types(tested: Ty<'_>) -> Few<Ty<'_>> {
    if let Ty::Tuple(items) = tested { Few::from_slice(items) } else { tested.alternatives().collect() }
}
