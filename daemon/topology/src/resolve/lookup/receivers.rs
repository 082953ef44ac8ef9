//! Functions that are called on a receiver without being its members, and receivers that are not written.
//!
//! Invariant: such a function is found only where it is in scope, and where the receiver is known to fit.

use aracne_model::{Flags, Kind, Name, Spaces, SymbolId, Traits};

use super::declarations::Wanted;
use crate::graph::Key;
use crate::resolve::infer::{Fit, Variables};
use crate::resolve::memo::Question;
use crate::resolve::types::{Bindings, External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// `object.name`, written inside `scope`.
    pub(in crate::resolve) fn member_or_extension(
        &mut self,
        scope: Decl<'a>,
        object: Ty<'a>,
        wanted: Wanted<'a>,
    ) -> Ty<'a> {
        let found = self.member(object, wanted);
        if !wanted.spaces.intersects(Spaces::VALUE | Spaces::METHOD) || matches!(object, Ty::Module(_)) {
            return found;
        }
        let receiver = match object {
            Ty::Type(ty) => match ty.class().and_then(|class| self.companion(class)) {
                Some(companion) => companion,
                None => return found,
            },
            _ => object,
        };
        let found = self.with_extensions(scope, receiver, wanted, found);
        // It may be the receiver's own, or one in scope that holds a function with a receiver.
        let variable = |this: &mut Self, wanted| match this.member(object, wanted) {
            Ty::Missing => this.lookup_name(scope, wanted),
            own => own,
        };
        match self.or_called_variable(found, wanted, variable) {
            Ty::Missing if !self.sees_all_extensions(scope, object, wanted) => {
                self.external(External { form: Form::Member, name: wanted.text, ..External::OPAQUE })
            }
            found => found,
        }
    }

    /// What a bare name means among the members of the receivers that `around` gives to the code in `scope`.
    pub(in crate::resolve) fn in_receivers(
        &mut self,
        around: Decl<'a>,
        scope: Decl<'a>,
        wanted: Wanted<'a>,
    ) -> Ty<'a> {
        let is_value = wanted.spaces.intersects(Spaces::VALUE | Spaces::METHOD);
        if !is_value && around.symbol().kind.is_callable() {
            return self.in_globs(around, wanted, true);
        }
        let mut is_certain = true;
        for receiver in self.receivers(around) {
            let mut found = self.member(receiver, wanted);
            if is_value && scope.file.profile().has(Traits::IMPLICIT_RECEIVERS) {
                found = self.with_extensions(scope, receiver, wanted, found);
            }
            if matches!(found, Ty::Named(_)) {
                return found;
            }
            is_certain &= found.is_absent();
        }
        match self.in_globs(around, wanted, true) {
            Ty::Missing if !is_certain => Ty::Unknown,
            found => found,
        }
    }

    fn receivers(&mut self, around: Decl<'a>) -> Few<Ty<'a>> {
        let mut receivers = Few::new();
        let is_implicit = around.file.profile().has(Traits::IMPLICIT_RECEIVERS);
        match around.symbol().kind {
            Kind::Class | Kind::Interface => {
                receivers.push(self.this(around));
                let views = if is_implicit { self.supertypes(receivers[0]) } else { &[] };
                for class in views.iter().filter_map(|view| view.class()) {
                    receivers.extend(self.companion(class));
                }
            }
            Kind::Function | Kind::Lambda if is_implicit => {
                if let Some(parameter) = self.receiver_parameter(around) {
                    receivers.push(match around.symbol().kind {
                        Kind::Lambda => self.expected_receiver(around),
                        _ => self.parameter_type(parameter),
                    });
                }
            }
            _ => {}
        }
        receivers
    }

    fn receiver_parameter(&self, function: Decl<'a>) -> Option<Decl<'a>> {
        let first = function.at(function.file.facts.list(self.touch(function).detail().parameters).next()?);
        first.symbol().is(Flags::RECEIVER).then_some(first)
    }

    /// Adds to `found` the extension functions that suit `receiver`, the most specific first.
    fn with_extensions(
        &mut self,
        scope: Decl<'a>,
        receiver: Ty<'a>,
        wanted: Wanted<'a>,
        found: Ty<'a>,
    ) -> Ty<'a> {
        let is_settled = match found {
            Ty::Named(named) => named.hits[0].decl.symbol().kind != Kind::Function || named.runs_when_read,
            _ => matches!(found, Ty::Either(_) | Ty::Null),
        };
        if is_settled || !receiver.is_known() || wanted.text.is_empty() {
            return found;
        }
        let (mut suited, mut is_in_doubt) = (Few::<(bool, usize, Hit<'a>)>::new(), false);
        for (decl, outer) in self.extensions_in_scope(scope, receiver, wanted) {
            let Some(parameter) = self.receiver_parameter(decl) else { continue };
            let pattern = self.parameter_type(parameter);
            let pattern = self.substitute(pattern, outer);
            match self.receiver_fit(receiver, pattern) {
                Fit::No => {}
                Fit::Weak => is_in_doubt |= !self.is_prelude(decl),
                _ => {
                    let bindings = self.receiver_bindings(decl, pattern, receiver, outer);
                    suited.push((
                        self.is_prelude(decl),
                        self.distance(receiver, pattern),
                        Hit { decl, bindings },
                    ));
                }
            }
        }
        if suited.is_empty() {
            return if is_in_doubt && !matches!(found, Ty::Named(_)) { Ty::Unknown } else { found };
        }
        // What a built-in type has itself stands in the prelude as an extension, and needs no conversion.
        if self.has(Traits::IMPLICIT_CONVERSIONS) && suited.iter().any(|&(is_prelude, ..)| is_prelude) {
            suited.retain(|&mut (is_prelude, distance, _)| is_prelude || distance != usize::MAX);
        }
        suited.sort_by_key(|&(is_prelude, distance, _)| (is_prelude, distance));
        let (own, is_partial) = match found {
            Ty::Named(named) => (named.hits, named.is_partial),
            _ => (&[][..], found != Ty::Missing || !self.sees_all_extensions(scope, receiver, wanted)),
        };
        let hits: Few<Hit<'a>> = own.iter().copied().chain(suited.iter().map(|&(.., hit)| hit)).collect();
        self.named(Named { is_bound: true, is_partial, ..self.hits(&hits) })
    }

    fn receiver_fit(&mut self, receiver: Ty<'a>, pattern: Ty<'a>) -> Fit {
        match pattern {
            Ty::Parameter(parameter) if parameter.symbol().kind == Kind::TypeParameter => {
                let bounds =
                    self.written_bases(parameter).iter().filter(|it| !matches!(it, Ty::Parameter(_)));
                bounds.map(|&bound| self.receiver_fit(receiver, bound)).min().unwrap_or(Fit::Subtype)
            }
            _ if self.takes_anything(pattern) => Fit::Subtype,
            Ty::Signature(_) | Ty::Both(_) if matches!(receiver, Ty::Signature(_) | Ty::Both(_)) => {
                Fit::Subtype
            }
            Ty::Signature(_) | Ty::Both(_) if matches!(receiver, Ty::Instance(..)) => Fit::No,
            // The name of an outside value's member is not that of its type.
            _ if matches!(receiver, Ty::External(External { form: Form::Member, .. })) => {
                self.fit(self.external(External::OPAQUE), pattern).min(Fit::Weak)
            }
            _ => self.fit(receiver, pattern),
        }
    }

    /// How far up the receiver's supertypes an extension is declared.
    fn distance(&mut self, receiver: Ty<'a>, pattern: Ty<'a>) -> usize {
        let is_it = |view: &Ty<'a>| match (*view, pattern) {
            (Ty::Instance(one, _), Ty::Instance(other, _)) => one == other,
            (Ty::External(one), Ty::External(other)) => one.name == other.name,
            _ => false,
        };
        self.supertypes(receiver).iter().position(is_it).unwrap_or(usize::MAX)
    }

    fn receiver_bindings(
        &mut self,
        function: Decl<'a>,
        pattern: Ty<'a>,
        receiver: Ty<'a>,
        outer: Bindings<'a>,
    ) -> Bindings<'a> {
        let parent = self.parent(function);
        let wrapper = self.type_parameters(parent).filter(|_| parent.symbol().is(Flags::RECEIVER));
        let mut variables: Variables<'a> =
            self.type_parameters(function).chain(wrapper).map(|parameter| (parameter, Ty::Unknown)).collect();
        self.unify(pattern, receiver, &mut variables, 0);
        variables.retain(|(_, bound)| bound.is_known());
        variables.extend_from_slice(outer);
        self.arena.alloc_slice_copy(&variables)
    }

    /// Each with the type arguments of the class that it is a member of.
    fn extensions_in_scope(
        &mut self,
        scope: Decl<'a>,
        receiver: Ty<'a>,
        wanted: Wanted<'a>,
    ) -> Few<(Decl<'a>, Bindings<'a>)> {
        let key = Key::extension_function(self.profile, wanted.name);
        let mut offers = self.offered(key);
        self.keep_built(&mut offers, wanted.from);
        self.nearest_first(&mut offers, wanted.from);
        let mut found: Few<(Decl<'a>, Bindings<'a>)> = Few::new();
        if let Ty::Named(imported) = self.imported_extension(wanted) {
            found.extend(imported.hits.iter().map(|hit| (hit.decl, hit.bindings)));
        }
        for decl in offers {
            if found.iter().all(|&(other, _)| other != decl) {
                found.extend(self.reach(self.touch(decl), scope, receiver).map(|bindings| (decl, bindings)));
            }
        }
        let file = &self.prelude.file;
        found.extend(
            self.prelude.offers.get(&key).into_iter().flatten().map(|&id| (Decl { file, id }, &[][..])),
        );
        let (is_read, runs_when_read) = (wanted.spaces.contains(Spaces::VALUE), self.has(Traits::BARE_CALLS));
        found.retain(|(decl, _)| {
            decl.symbol().is(Flags::RECEIVER)
                && (runs_when_read || decl.symbol().is(Flags::GETTER) == is_read)
        });
        found
    }

    fn imported_extension(&mut self, wanted: Wanted<'a>) -> Ty<'a> {
        let wanted = Wanted { spaces: Spaces::EXTENSION, ..wanted };
        let mut imports = self.declared(Decl::of_file(wanted.from), wanted);
        imports.retain(|decl| decl.symbol().kind == Kind::Import);
        self.refer(imports, &[], wanted)
    }

    /// Nothing unless the code in `scope` can call this extension function.
    fn reach(&mut self, function: Decl<'a>, scope: Decl<'a>, receiver: Ty<'a>) -> Option<Bindings<'a>> {
        let (parent, is_here) = (self.parent(function), function.file.id == scope.file.id);
        if is_here && scope.file.facts.ancestry(scope.id).any(|id| id == parent.id) {
            return Some(&[]);
        }
        if function.symbol().is(Flags::IN_BLOCK) || (function.symbol().is(Flags::PRIVATE) && !is_here) {
            return None;
        }
        let wrapper = parent.symbol().is(Flags::RECEIVER).then(|| self.parent(parent));
        let holders: Few<Decl<'a>> = [parent].into_iter().chain(wrapper).collect();
        let mut sources = self.sources(scope).to_vec();
        if self.has(Traits::IMPLICIT_CONVERSIONS) {
            for class in self.supertypes(receiver).iter().filter_map(|view| view.class()) {
                sources.extend(self.companion(class));
                // A type of its own that is defined as another has the extensions of the object around it.
                let around = (class.symbol().kind == Kind::Alias).then(|| self.parent(class));
                sources.extend(around.map(|around| Ty::Instance(around, &[])));
            }
        }
        for source in sources {
            for &holder in &holders {
                match source {
                    Ty::Module(module) if holder.symbol().kind == Kind::Module => {
                        if matches!(self.module_at(holder), Ty::Module(own) if own.key == module.key) {
                            return Some(&[]);
                        }
                    }
                    Ty::Type(&ty) | ty => {
                        if let Some(arguments) = self.view_as(ty, self.whole(holder)) {
                            return Some(self.bindings(holder, arguments, ty));
                        }
                    }
                }
            }
        }
        None
    }

    /// Every module, type and value whose members the code in `scope` names with no dot, innermost first.
    pub(in crate::resolve) fn sources(&mut self, scope: Decl<'a>) -> &'a [Ty<'a>] {
        let all = self.remember(Question::Sources(scope), |this| {
            let mut all: Vec<Ty<'a>> = this.receivers(this.touch(scope)).into_vec();
            all.extend((scope.symbol().kind == Kind::Module).then(|| this.module_at(scope)));
            if scope.symbol().is(Flags::HAS_GLOBS) {
                for glob in this.declared(scope, Wanted::special(scope.file, Name::GLOB)) {
                    all.push(this.value(glob.file, glob.symbol().value));
                }
            }
            all.extend(match scope.id {
                SymbolId::FILE => this.implied_imports(scope.file),
                _ => this.sources(this.parent(scope)),
            });
            Ty::Both(this.arena.alloc_slice_copy(&all))
        });
        if let Ty::Both(all) = all { all } else { &[Ty::Unknown] }
    }

    /// Whether nothing that we cannot see could give a value a function of this name.
    fn sees_all_extensions(&mut self, scope: Decl<'a>, object: Ty<'a>, wanted: Wanted<'a>) -> bool {
        if matches!(object, Ty::Type(_)) && !scope.file.profile().has(Traits::IMPLICIT_RECEIVERS) {
            return true;
        }
        !scope.file.profile().has(Traits::IMPLICIT_CONVERSIONS) && self.sees_all_sources(scope, wanted)
    }

    pub(in crate::resolve) fn sees_all_sources(&mut self, scope: Decl<'a>, wanted: Wanted<'a>) -> bool {
        let is_seen = |found: Ty<'a>| found.is_absent() || matches!(found, Ty::Named(_));
        is_seen(self.imported_extension(wanted))
            && self.sources(scope).iter().all(|&source| match source {
                Ty::External(external) => external.standard.is_some(),
                _ => is_seen(self.member(source, Wanted { spaces: Spaces::EXTENSION, ..wanted })),
            })
    }
}
