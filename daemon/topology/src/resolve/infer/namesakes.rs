//! A call of a name that stands for several things: functions, a class, its companion, a value that can be
//! applied, and the same name further out. The first that the arguments suit is meant.

use aracne_model::{Expr, Flags, Kind, Spaces, SymbolId};

use super::calls::Call;
use crate::resolve::lookup::{Wanted, keep_if_any};
use crate::resolve::types::{External, Form, Hit, Named, Ty};
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

impl<'a> Resolver<'a> {
    /// Nothing if there is no choice to make.
    pub(super) fn suited_namesake(&mut self, meaning: Ty<'a>, call: Call<'a>) -> Option<Ty<'a>> {
        let ways = self.ways_to_call(meaning, call);
        if let Some(&way) = ways.iter().find(|&&way| self.suits(way, call)) {
            return Some(way);
        }
        let first = *ways.first()?;
        let facts = &call.file.facts;
        let callee = match facts.expr(call.callee) {
            Expr::Apply { generic, .. } => facts.expr(generic),
            other => other,
        };
        let (Expr::Name { name, spaces, scope, .. }, false) = (callee, call.is_new) else {
            return Some(first);
        };
        let (scope, wanted) = (Decl { file: call.file, id: scope }, Wanted::new(call.file, name, spaces));
        let mut further = Few::new();
        for id in facts.ancestry(scope.id).take_while(|&id| id != SymbolId::FILE) {
            further.push(self.in_receivers(scope.at(id), scope, wanted));
        }
        for &source in self.sources(Decl::of_file(call.file)) {
            further.push(self.member(source, wanted));
        }
        further.push(self.lookup_name(scope, Wanted { spaces: Spaces::TYPE, ..wanted }));
        further.push(self.in_prelude(SymbolId::FILE, wanted));
        for found in further.into_iter().filter(|found| matches!(found, Ty::Named(_))) {
            if let Some(way) = self.ways_to_call(found, call).into_iter().find(|&way| self.suits(way, call)) {
                return Some(way);
            }
        }
        let is_made = matches!(first, Ty::Named(Named { makes: Some(_), .. }));
        // A function that is named like a class may stand beside a standard one.
        let is_sure = !spaces.contains(Spaces::TYPE) && self.sees_all_sources(scope, wanted);
        Some(match is_made || is_sure {
            true => first,
            false => self.external(External { form: Form::Member, ..External::OPAQUE }),
        })
    }

    fn ways_to_call(&mut self, meaning: Ty<'a>, call: Call<'a>) -> Few<Ty<'a>> {
        let mut ways = Few::new();
        let Ty::Named(&named @ Named { makes: None, .. }) = meaning else { return ways };
        let is_function =
            |hit: &Hit<'a>| hit.decl.symbol().kind == Kind::Function && !hit.decl.symbol().is(Flags::GETTER);
        let (functions, others): (Few<Hit<'a>>, Few<Hit<'a>>) =
            named.hits.iter().copied().partition(is_function);
        let mut values: Few<Named<'a>> =
            others.first().map(|&hit| Named { hits: self.hits(&[hit]).hits, ..named }).into_iter().collect();
        if !functions.is_empty() {
            let functions = Named { hits: self.hits(&functions).hits, ..named };
            ways.push(self.named(functions));
            let has_arguments = call.arguments().len() > 0;
            values.extend((has_arguments && self.bare_call(&functions).is_some()).then_some(functions));
        }
        for value in values {
            let value = self.force(self.named(value));
            let class = match value {
                Ty::Either(_) => return Few::new(),
                Ty::Type(ty) => ty.class(),
                _ => value.class().filter(|class| class.symbol().is(Flags::CONSTANT)),
            };
            let companion = class.filter(|_| !call.is_new).and_then(|class| self.companion(class));
            let mut each: Few<Ty<'a>> =
                [value].into_iter().chain(companion).map(|one| self.callable(one, call.is_new)).collect();
            keep_if_any(&mut each, |way| matches!(way, Ty::Named(_)));
            ways.extend(each);
        }
        ways
    }

    fn suits(&mut self, way: Ty<'a>, call: Call<'a>) -> bool {
        let Ty::Named(named) = way else { return !matches!(way, Ty::Type(_)) };
        named
            .hits
            .iter()
            .any(|&hit| !hit.decl.symbol().kind.is_callable() || !self.is_ruled_out(named, hit, call))
    }
}
