//! `rename`, from the facts alone, and so for every language.

mod checks;
mod doubts;
mod sites;
mod writing;

use aracne_model::{Expr, Flags, Kind, NOWHERE, Traits};
use aracne_topology::{Decl, File};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::sites::{Site, sites_in};
use crate::change::Patch;
use crate::code::family::{self, Namesakes, is_member};
use crate::code::{Scene, target};
use crate::{Possible, Result, languages};

struct Renaming<'s, 'a> {
    scene: &'s Scene<'a>,
    target: Decl<'a>,
    old: &'a str,
    new: &'s str,
    namesakes: Namesakes<'a>,
    sites: Vec<Site<'a>>,
    family: FxHashSet<Decl<'a>>,
}

pub(super) fn rename(
    scene: &Scene<'_>,
    patch: &mut Patch,
    typed: &str,
    new: &str,
    possible: Possible,
) -> Result<()> {
    let target = target::declaration(scene, typed)?;
    let old = target.name();
    if target.symbol().is(Flags::CONSTRUCTOR)
        && target.symbol().is(Flags::METHOD)
        && !target.file.profile().has(Traits::IDS_FOLLOW_TYPE)
    {
        refuse!("{} is a constructor; rename its type", scene.graph.id(target));
    }
    if !is_written(scene, target)? {
        refuse!("the name of {} is not written in the code", scene.graph.id(target));
    }
    target::check_name(scene, target.file, new)?;
    if old == new {
        refuse!("it is already called `{new}`");
    }
    let mut namesakes = Namesakes::of(scene, target);
    let overrides = namesakes.family(target);
    let graph = scene.graph;
    let sites: Vec<Site<'_>> =
        namesakes.files.par_iter().flat_map_iter(|file| sites_in(graph, file, old)).collect();
    sites.iter().for_each(|site| namesakes.join(site.targets.clone()));
    let mut renaming = Renaming { scene, target, old, new, namesakes, sites, family: FxHashSet::default() };
    let family = renaming.gather();
    for joined in family.iter().filter(|it| !overrides.contains(it) && it.symbol().is(Flags::NODE)) {
        patch.note(format!("{} is renamed too, since some use may mean either", graph.id(*joined)));
    }
    patch.notes.extend(family::check_is_ours(scene, &family)?);
    family.iter().try_for_each(|&member| renaming.check(member))?;
    renaming.write(patch)?;
    renaming.rename_files(patch, &family)?;
    renaming.list_the_rest(patch, possible)
}

fn is_written(scene: &Scene<'_>, decl: Decl<'_>) -> Result<bool> {
    let rest = scene.text(decl.file)?.get(decl.symbol().at as usize..);
    Ok(!decl.name().is_empty() && rest.is_some_and(|it| it.starts_with(decl.name().as_bytes())))
}

impl<'a> Renaming<'_, 'a> {
    /// Finds all that must take the new name. Gives the declarations among them, the target first.
    fn gather(&mut self) -> Vec<Decl<'a>> {
        if self.target.symbol().kind == Kind::Import {
            self.family.insert(self.target);
            return vec![self.target];
        }
        loop {
            let family = self.namesakes.family(self.target);
            self.family = family.iter().copied().collect();
            let imports: Vec<_> =
                self.namesakes.all.iter().copied().filter(|&it| self.passes_it_on(it)).collect();
            self.family.extend(imports);
            // One word may declare more: an embedded field, a parameter that is a property, a prototype.
            let renamed = self.sites.iter().filter(|it| self.is_renamed(it) && !has_shorthands(it.file));
            let mut places: FxHashSet<_> = renamed.map(|it| (it.file.id, it.at())).collect();
            places.extend(family.iter().map(|it| (it.file.id, it.symbol().at)).filter(|it| it.1 != NOWHERE));
            let is_twin = |it: &Decl<'a>| {
                !self.family.contains(it)
                    && !matches!(it.symbol().kind, Kind::Extension | Kind::Import)
                    && places.contains(&(it.file.id, it.symbol().at))
            };
            let twins: Vec<_> = self.namesakes.all.iter().copied().filter(is_twin).collect();
            if twins.is_empty() {
                return family;
            }
            self.namesakes.join([self.target].into_iter().chain(twins).collect());
        }
    }

    /// Whether a symbol imports or exports the target under its own name. An object's key stays.
    fn passes_it_on(&self, import: Decl<'a>) -> bool {
        let (symbol, facts) = (import.symbol(), &import.file.facts);
        if symbol.kind != Kind::Import {
            return false;
        }
        let is_one_word = facts.expr(symbol.value).position() == Some(symbol.at);
        if is_member(import) && !(is_one_word && matches!(facts.expr(symbol.value), Expr::Member { .. })) {
            return false;
        }
        let reach = self.scene.graph.reaches(import.file, &[symbol.value]).remove(0);
        let is_ours = |it| self.scene.graph.decl(it).is_some_and(|it| self.family.contains(&it));
        let is_kept = |it| self.scene.graph.decl(it).is_some_and(is_member);
        reach.symbols.into_iter().any(is_ours) && !(is_one_word && reach.through.is_some_and(is_kept))
    }

    fn is_renamed(&self, site: &Site<'a>) -> bool {
        let reaches_it = site.targets.iter().any(|it| self.family.contains(it));
        match site.through {
            Some(import) if self.target.symbol().kind == Kind::Import => import == self.target,
            Some(import) => {
                reaches_it && (self.family.contains(&import) || import.file.profile().has(Traits::OVERLOADS))
            }
            None => reaches_it,
        }
    }
}

fn has_shorthands(file: &File) -> bool {
    languages::of(file).is_some_and(|it| it.kinds().has_shorthands)
}
