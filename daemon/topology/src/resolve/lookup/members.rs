//! What `object.name` means.

use aracne_model::{Checks, Flags, Kind, Spaces, SymbolId, Traits};

use super::declarations::{Wanted, keep_if_any};
use crate::graph::Key;
use crate::resolve::prelude::{ANY_DEPENDENCY, PRELUDE};
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

const MAX_DEREFERENCES: usize = 6;

/// How a member is reached.
#[derive(Clone, Copy)]
struct Access<'a> {
    /// What `Self` is.
    receiver: Ty<'a>,
    /// Through the type, and not through an instance.
    is_static: bool,
    wanted: Wanted<'a>,
}

impl<'a> Resolver<'a> {
    /// `Missing` only when everything that could hold the member was seen.
    pub(in crate::resolve) fn member(&mut self, object: Ty<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        self.within_limits(|this| this.member_of(object, wanted)).unwrap_or(Ty::Unknown)
    }

    fn member_of(&mut self, object: Ty<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        match object {
            Ty::Unknown | Ty::Missing => Ty::Unknown,
            Ty::Null => Ty::Null,
            Ty::Module(module) => match self.module_member(module, wanted, false) {
                Ty::Missing if self.has(Traits::OVERLOADS) => self.foreign_function(module, wanted),
                found => found,
            },
            Ty::Instance(..) | Ty::Parameter(_) | Ty::Tuple(_) if self.has(Traits::OPEN_CLASSES) => {
                self.open_class_member(object, false, wanted)
            }
            Ty::Type(&class @ (Ty::Instance(..) | Ty::Parameter(_))) if self.has(Traits::OPEN_CLASSES) => {
                self.open_class_member(class, true, wanted)
            }
            Ty::External(external) => self.external_member(external, wanted),
            Ty::Either(alternatives) => {
                let found: Few<Ty<'a>> = alternatives.iter().map(|&one| self.member(one, wanted)).collect();
                // A test that we did not follow has ruled out the alternatives that lack it.
                let found: Few<Ty<'a>> = found.into_iter().filter(|&one| one != Ty::Missing).collect();
                if found.is_empty() { Ty::Unknown } else { self.either(&found) }
            }
            Ty::Both(parts)
                if parts.iter().any(|part| matches!(part, Ty::Type(_) | Ty::Module(_) | Ty::Named(_))) =>
            {
                let mut found = parts.iter().map(|&part| self.member(part, wanted));
                found.find(|found| matches!(found, Ty::Named(_) | Ty::Module(_))).unwrap_or(Ty::Unknown)
            }
            Ty::Named(named) => match self.declared(named.hits[0].decl, wanted) {
                own if own.is_empty() => self
                    .member_of_decorated(named.hits[0].decl, wanted)
                    .unwrap_or_else(|| self.member_of_function(wanted)),
                own => self.refer(own, named.hits[0].bindings, wanted),
            },
            Ty::Signature(_) => self.member_of_function(wanted),
            Ty::Super(class) => {
                let (receiver, own) = (self.this(class), self.own_instance(class));
                let above = self.supertypes(own).get(1..).unwrap_or_default();
                let access = Access { receiver, is_static: false, wanted };
                let found = self.in_views(above, access);
                // `super` never means an abstract method, so a base that we cannot see provides that.
                let is_abstract = |hit: Hit<'a>| hit.decl.symbol().is(Flags::ABSTRACT);
                found
                    .filter(|found| {
                        !self.has(Traits::OVERLOADS)
                            || !found.first_hit().is_some_and(is_abstract)
                            || self.not_found(above, wanted) == Ty::Missing
                    })
                    .or_else(|| self.top_member(access))
                    .unwrap_or_else(|| self.not_found(above, wanted))
            }
            Ty::Type(&Ty::Either(alternatives)) => {
                let types: Few<Ty<'a>> = alternatives.iter().map(|&one| self.as_type(one)).collect();
                self.member(self.either(&types), wanted)
            }
            Ty::Type(&receiver) => self.companion_member(receiver, wanted).unwrap_or_else(|| {
                let is_static = wanted.spaces != Spaces::METHOD || self.has(Traits::IMPLICIT_THIS);
                self.member_or_accessor(Access { receiver, is_static, wanted })
            }),
            Ty::Tuple(items) if wanted.text.starts_with(|first: char| first.is_ascii_digit()) => wanted
                .text
                .parse()
                .ok()
                .and_then(|index: usize| items.get(index).copied())
                .unwrap_or(Ty::Unknown),
            receiver => self.member_or_accessor(Access { receiver, is_static: false, wanted }),
        }
    }

    fn member_or_accessor(&mut self, access: Access<'a>) -> Ty<'a> {
        let found = self.type_member(access);
        if !self.has(Traits::OVERLOADS) || !self.may_have_accessor(found, access.wanted) {
            return found;
        }
        self.accessor(access.wanted, |this, wanted| this.type_member(Access { wanted, ..access }))
            .unwrap_or(found)
    }

    /// A decorator may put any object in a function's place.
    fn member_of_decorated(&mut self, function: Decl<'a>, wanted: Wanted<'a>) -> Option<Ty<'a>> {
        let is_replaced = function.symbol().kind == Kind::Function
            && function.symbol().is(Flags::DECORATED)
            && !wanted.text.starts_with("__");
        let decorator =
            function.file.facts.list(self.touch(function).detail().bases).next().filter(|_| is_replaced)?;
        let decorator = self.value(function.file, decorator);
        let is_overloaded = matches!(decorator, Ty::Named(named) if named.hits.len() > 1);
        let made = self
            .signature_of(decorator)
            .and_then(|parts| parts.last().copied())
            .filter(|it| !is_overloaded && matches!(it, Ty::Instance(..)));
        Some(
            made.map(|it| self.member(it, wanted))
                .filter(|it| matches!(it, Ty::Named(_)))
                .unwrap_or(Ty::Unknown),
        )
    }

    fn member_of_function(&self, wanted: Wanted<'a>) -> Ty<'a> {
        self.external(External { form: Form::Member, name: wanted.text, ..External::OPAQUE })
    }

    fn external_member(&mut self, external: &'a External<'a>, wanted: Wanted<'a>) -> Ty<'a> {
        let access = Access { receiver: Ty::External(external), is_static: external.is_item(), wanted };
        if let Some(module) = external.standard.filter(|_| external.is_item()) {
            let facts = &self.prelude.file.facts;
            let is_described = facts.ancestry(module).all(|id| facts.symbol_name(id) != ANY_DEPENDENCY);
            let searched = [module].into_iter().chain(is_described.then_some(SymbolId::FILE));
            let mut inner = searched.clone().filter_map(|outer| self.prelude_module(outer, wanted.name));
            let inner = inner.find(|&other| other != module);
            for module in searched.filter(|_| inner.is_none()) {
                let found = self.in_prelude(module, wanted);
                // Only types are looked for by name alone: `os.open` is not the built-in `open`.
                let is_type = |hit: Hit<'a>| {
                    matches!(hit.decl.symbol().kind, Kind::Class | Kind::Interface | Kind::Alias)
                };
                if found.is_known()
                    && (module != SymbolId::FILE
                        || external.standard == Some(module)
                        || found.first_hit().is_some_and(is_type))
                {
                    return found;
                }
            }
            if inner.is_some() {
                return self.external(External { name: wanted.text, standard: inner, ..*external });
            }
        }
        if self.has(Traits::IDS_FOLLOW_TYPE) || self.extensions_overload() {
            let views = self.supertypes(access.receiver);
            let blanket =
                |this: &mut Self| (!external.is_item()).then(|| this.blanket_member(access, true)).flatten();
            if let Some(found) = self.in_views(views, access).or_else(|| blanket(self)) {
                return found;
            }
        }
        match external.form {
            Form::Item | Form::Undeclared => {
                self.external(External { form: Form::Item, name: wanted.text, ..*external })
            }
            Form::Member if !external.is_plain => Ty::Unknown,
            _ => self.external(External {
                form: Form::Member,
                name: wanted.text,
                is_plain: external.is_plain,
                ..External::OPAQUE
            }),
        }
    }

    fn type_member(&mut self, mut access: Access<'a>) -> Ty<'a> {
        let first = access;
        let mut views: &[Ty<'a>] = &[];
        for _ in 0..MAX_DEREFERENCES {
            match access.receiver {
                Ty::Unknown | Ty::Null | Ty::External(_) | Ty::Either(_) => {
                    return self.member(access.receiver, access.wanted);
                }
                Ty::Type(_)
                | Ty::Module(_)
                | Ty::Named(_)
                | Ty::Signature(_)
                | Ty::Super(_)
                | Ty::Missing => return Ty::Unknown,
                // Most members are a class's own, and then its bases are never read.
                Ty::Instance(..) if !self.has(Traits::OVERLOADS) => {
                    if let Some(found) = self.in_views(&[access.receiver], access) {
                        return self.unless_implied(found, access);
                    }
                }
                _ => {}
            }
            views = self.supertypes(access.receiver);
            let searched =
                usize::from(matches!(access.receiver, Ty::Instance(..)) && !self.has(Traits::OVERLOADS));
            let rest = views.get(searched..).unwrap_or_default();
            if let Some(found) = self.in_views(rest, access).or_else(|| self.blanket_member(access, true)) {
                return self.unless_implied(found, access);
            }
            match self.dereferenced(access.receiver).filter(|_| !access.is_static) {
                Some(target) => access.receiver = target,
                None => break,
            }
        }
        let last_resort = self.top_member(first).or_else(|| self.blanket_member(first, false));
        last_resort
            .or_else(|| self.indexed_member(views, first))
            .unwrap_or_else(|| self.not_found(views, access.wanted))
    }

    /// An assignment to `self.x` declares nothing where a base already says what `x` is.
    fn unless_implied(&mut self, found: Ty<'a>, access: Access<'a>) -> Ty<'a> {
        let is_implied =
            |hit: Hit<'a>| hit.decl.symbol().is(Flags::IMPLIED) && !hit.decl.symbol().ty.is_present();
        if !found.first_hit().is_some_and(is_implied) {
            return found;
        }
        let says_more = |hit: Hit<'a>| {
            let symbol = hit.decl.symbol();
            symbol.is(Flags::GETTER) || (symbol.kind == Kind::Field && symbol.ty.is_present())
        };
        let views = self.supertypes(access.receiver);
        let mut each = views.iter().filter_map(|&view| self.in_views(&[view], access));
        each.find(|other| other.first_hit().is_some_and(says_more)).unwrap_or(found)
    }

    pub(in crate::resolve) fn dereferenced(&mut self, ty: Ty<'a>) -> Option<Ty<'a>> {
        let wanted = Wanted { spaces: Spaces::TYPE, ..Wanted::special(self.file, self.profile.dereference?) };
        let views = self.supertypes(ty);
        let target = self.in_views(views, Access { receiver: ty, is_static: true, wanted })?;
        let target = self.force(target);
        Some(self.instance_of(target)).filter(|&target| target != ty)
    }

    fn indexed_member(&mut self, views: &[Ty<'a>], access: Access<'a>) -> Option<Ty<'a>> {
        let is_written = !access.wanted.text.is_empty() && !access.wanted.text.starts_with("__");
        let wanted = Wanted::special(self.file, self.profile.index_member.filter(|_| is_written)?);
        let found = self.in_views(views, Access { wanted, ..access })?;
        (self.parent(found.first_hit()?.decl).symbol().kind == Kind::Interface).then(|| self.force(found))
    }

    fn top_member(&mut self, access: Access<'a>) -> Option<Ty<'a>> {
        self.in_views(&[self.builtin_instance(self.profile.top_type, &[])?], access)
    }

    fn blanket_member(&mut self, access: Access<'a>, is_strict: bool) -> Option<Ty<'a>> {
        if !self.has(Traits::IDS_FOLLOW_TYPE) || Some(access.wanted.name) == self.profile.dereference {
            return None;
        }
        let hits = self.blanket_members(access.receiver, access.wanted, is_strict);
        (!hits.is_empty()).then(|| self.accessed(&hits, access, true))
    }

    fn in_views(&mut self, views: &[Ty<'a>], access: Access<'a>) -> Option<Ty<'a>> {
        let mut overloads: Few<Hit<'a>> = Few::new();
        for (depth, &view) in views.iter().enumerate() {
            let hits = match self.in_view(view, access) {
                Ok(hits) if hits.is_empty() => continue,
                Ok(hits) => hits,
                Err(reexported) => return Some(reexported),
            };
            if self.is_left_behind(hits[0].decl, view, access.receiver) {
                continue;
            }
            let first = hits[0].decl.symbol();
            let is_inherited =
                depth > 0 && views[..depth].iter().any(|view| matches!(view, Ty::Instance(..)));
            if !self.has(Traits::OVERLOADS) || first.kind != Kind::Function {
                if overloads.is_empty() {
                    // A base that we cannot see, and that comes first, may have the member too.
                    let is_partial =
                        views[..depth].iter().any(|view| matches!(view, Ty::External(_) | Ty::Unknown));
                    return Some(self.accessed(&hits, access, is_partial));
                }
            } else if !(first.is(Flags::CONSTRUCTOR) && is_inherited) || self.extensions_overload() {
                let is_hidden = |hit: &Hit<'a>| is_inherited && hit.decl.symbol().is(Flags::PRIVATE);
                overloads.extend(hits.into_iter().filter(|hit| !is_hidden(hit)));
                if self.has(Traits::LINKAGE) && !overloads.is_empty() {
                    return Some(self.accessed(
                        &overloads,
                        access,
                        self.is_open(self.parent(overloads[0].decl)),
                    ));
                }
            }
        }
        if overloads.is_empty() {
            return None;
        }
        if self.has(Traits::BODIES_WIN) {
            overloads.sort_by_key(|hit| hit.decl.symbol().is(Flags::ABSTRACT) || self.is_prelude(hit.decl));
        }
        if let Some(top) =
            self.builtin_instance(self.profile.top_type, &[]).filter(|top| !views.contains(top))
        {
            let inherited = self.in_view(top, access).unwrap_or_default();
            overloads.extend(inherited.into_iter().filter(|hit| !hit.decl.symbol().is(Flags::CONSTRUCTOR)));
        }
        let is_partial = (!overloads[0].decl.symbol().is(Flags::CONSTRUCTOR) || self.extensions_overload())
            && self.not_found(views, access.wanted) != Ty::Missing;
        let is_partial = is_partial || self.is_open(self.parent(overloads[0].decl));
        Some(self.accessed(&overloads, access, is_partial))
    }

    /// The members of exactly one type; or, as the error, what a member that is an import stands for.
    fn in_view(&mut self, view: Ty<'a>, access: Access<'a>) -> Result<Few<Hit<'a>>, Ty<'a>> {
        if self.extensions_overload() && !matches!(view, Ty::Module(_) | Ty::Either(_)) {
            return Ok(self.own_and_added(view, access.receiver, access.is_static, access.wanted));
        }
        let mut own: Few<Decl<'a>> = match view {
            Ty::Instance(class, _) => self.declared(class, access.wanted),
            Ty::Module(_) | Ty::Either(_) => {
                return Some(self.member(view, access.wanted))
                    .filter(|found| found.is_known())
                    .map_or(Ok(Few::new()), Err);
            }
            _ => Few::new(),
        };
        let (Ty::Instance(class, arguments), false) = (view, own.is_empty()) else {
            return Ok(if view == Ty::Unknown {
                Few::new()
            } else {
                self.extension_members(view, access.wanted)
            });
        };
        if own.len() > 1 && !self.has(Traits::OVERLOADS) {
            keep_if_any(&mut own, |decl| decl.symbol().is(Flags::STATIC) == access.is_static);
        }
        let is_import = own.iter().any(|decl| decl.symbol().kind == Kind::Import);
        let bindings = self.bindings(class, arguments, access.receiver);
        if own.len() == 1 && !is_import {
            return Ok(Few::from_elem(Hit { decl: own[0], bindings }, 1));
        }
        match self.refer(own, bindings, access.wanted) {
            Ty::Named(named) if !is_import => Ok(Few::from_slice(named.hits)),
            Ty::Missing => Err(Ty::Unknown),
            other => Err(other),
        }
    }

    fn accessed(&self, hits: &[Hit<'a>], access: Access<'a>, is_partial: bool) -> Ty<'a> {
        // Named through its own class, an extension method takes its receiver as an argument.
        let is_extension = |hit: &Hit<'a>| hit.decl.symbol().flags.contains(Flags::STATIC | Flags::RECEIVER);
        let is_bound =
            (!access.is_static || hits[0].decl.symbol().is(Flags::STATIC)) && !hits.iter().any(is_extension);
        self.named(Named { is_bound, is_partial, ..self.hits(hits) })
    }

    /// What a member is that none of a type's supertypes declares.
    fn not_found(&self, views: &[Ty<'a>], wanted: Wanted<'a>) -> Ty<'a> {
        let (mut is_certain, mut is_outside, mut has_class) = (true, false, false);
        for &view in views {
            match view {
                Ty::Instance(class, _) if class.file.id == PRELUDE => {
                    let is_top = Some(class.file.facts.symbol_name(class.id)) == self.profile.top_type;
                    is_outside |= !(is_top || (has_class && class.symbol().is(Flags::SEALED)));
                }
                Ty::Instance(class, _) => {
                    has_class = true;
                    let package = || Key::module(self.profile, &class.file.placement().module);
                    let may_be_extended =
                        self.has(Traits::LOCAL_EXTENSIONS) && self.package_is_open(package());
                    is_certain &= !(may_be_extended || self.is_open(class));
                }
                Ty::External(_) | Ty::Signature(_) => is_outside = true,
                Ty::Unknown | Ty::Module(_) | Ty::Either(_) | Ty::Type(_) | Ty::Named(_) => {
                    is_certain = false
                }
                _ => {}
            }
        }
        let is_checked = self.profile.checks.contains(Checks::TYPE_MEMBERS);
        if is_outside && is_certain {
            let is_plain = is_checked && !has_class && views.first().is_some_and(|&view| self.is_plain(view));
            return self.external(External {
                form: Form::Member,
                name: wanted.text,
                is_plain,
                ..External::OPAQUE
            });
        }
        if is_certain && has_class && is_checked { Ty::Missing } else { Ty::Unknown }
    }

    /// Whether a value certainly holds nothing of the project's.
    pub(in crate::resolve) fn is_plain(&self, ty: Ty<'a>) -> bool {
        !ty.any(&mut |part| match part {
            Ty::Instance(class, arguments) => {
                class.file.id != PRELUDE || arguments.len() < self.type_parameters(class).len()
            }
            Ty::External(external) => !external.is_plain,
            Ty::Null | Ty::Tuple(_) | Ty::Either(_) | Ty::Type(_) => false,
            _ => true,
        })
    }
}
