//! Compares the graph before a patch with the one after it.
//!
//! A declaration is known by where its name stood before, so the comparison needs to know nothing of
//! the operation: a renamed, moved or copied reference is held to what it reached at its origin.

use aracne_model::{EdgeKind, Expr, Flags, Kind, NOWHERE, SymbolId, Traits};
use aracne_topology::{Decl, Delta, File, FileId, Graph, Role};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::render::Rewritten;
use crate::code::{Place, name_position};

/// Where the edited text is at fault, and how.
pub(super) struct Fault {
    pub file: FileId,
    pub at: u32,
    pub what: String,
}

pub(super) struct Comparison<'c> {
    pub old: &'c Graph,
    pub new: &'c Graph,
    /// By their IDs in `new`.
    pub rewritten: FxHashMap<FileId, &'c Rewritten>,
    pub blurs_types: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Target<'g> {
    Nothing,
    Symbol(Decl<'g>),
    /// The position declares it.
    Itself(Decl<'g>),
    Outside(&'g str),
}

#[derive(Clone, Copy)]
struct Reached<'g> {
    at: u32,
    /// It depends on a type, and not on scopes alone.
    is_member: bool,
    target: Target<'g>,
}

impl<'c> Comparison<'c> {
    /// The first fault, by path.
    pub fn fault(&self, delta: &Delta) -> Option<Fault> {
        let mut files: Vec<&File> =
            delta.resolved.iter().filter_map(|&id| Some(&**self.new.file(id)?)).collect();
        files.sort_unstable_by_key(|file| &file.path);
        let checks = [Self::broken_syntax, Self::changed_meaning, Self::new_warning, Self::lost_interface];
        checks.iter().find_map(|check| files.par_iter().find_map_first(|file| check(self, file)))
    }

    pub fn origin(&self, file: FileId, at: u32) -> Option<Place> {
        match self.rewritten.get(&file) {
            Some(rewritten) if at == NOWHERE => rewritten.earlier.map(|earlier| (earlier, at)),
            Some(rewritten) => rewritten.origin(at),
            None => Some((file, at)),
        }
    }

    fn earlier(&self, file: &File) -> Option<&'c File> {
        Some(self.old.file(self.origin(file.id, NOWHERE)?.0)?)
    }

    fn was(&self, decl: Decl<'_>) -> Option<Place> {
        self.origin(decl.file.id, name_position(decl))
    }

    fn broken_syntax(&self, file: &'c File) -> Option<Fault> {
        let before = self.earlier(file).map_or(&[][..], |it| &it.facts.error_lines);
        let lines = &file.facts.error_lines;
        let line = lines.iter().find(|line| lines.len() > before.len() && !before.contains(line))?;
        let starts =
            memchr::memchr_iter(b'\n', &self.rewritten.get(&file.id)?.bytes).map(|end| end as u32 + 1);
        let at = [0].into_iter().chain(starts).nth(*line as usize - 1).unwrap_or_default();
        Some(Fault { file: file.id, at, what: "it would make a syntax error".to_owned() })
    }

    fn changed_meaning(&self, file: &'c File) -> Option<Fault> {
        let is_as_it_was = |old: &File| {
            old.resolution.links == file.resolution.links
                && old.resolution.outside_links == file.resolution.outside_links
                && old.resolution.outside == file.resolution.outside
        };
        if !self.rewritten.contains_key(&file.id) && self.earlier(file).is_some_and(is_as_it_was) {
            return None;
        }
        let mut before: FxHashMap<FileId, Vec<Reached<'c>>> = FxHashMap::default();
        let mut reached_at = |(id, at): Place| {
            let all =
                before.entry(id).or_insert_with(|| reached(self.old, self.old.file(id).expect("an origin")));
            let found = all[all.partition_point(|it| it.at < at)..].iter().take_while(|it| it.at == at);
            found.copied().collect::<Vec<_>>()
        };
        for now in reached(self.new, file).chunk_by(|one, other| one.at == other.at) {
            let Some(origin) = self.origin(file.id, now[0].at) else { continue };
            let then = reached_at(origin);
            let Some(what) = self.difference(file, origin.0, &then, now, &mut reached_at) else { continue };
            return Some(Fault { file: file.id, at: now[0].at, what });
        }
        None
    }

    fn difference(
        &self,
        file: &File,
        origin: FileId,
        then: &[Reached<'c>],
        now: &[Reached<'c>],
        reached_at: &mut impl FnMut(Place) -> Vec<Reached<'c>>,
    ) -> Option<String> {
        let is_link = |it: &&Reached<'c>| matches!(it.target, Target::Symbol(_) | Target::Outside(_));
        let is_reference = |it: &&Reached<'c>| !matches!(it.target, Target::Itself(_));
        let (had, has) = (then.iter().find(is_link), now.iter().find(is_link));
        let is_member = now.iter().find(is_reference)?.is_member;
        // A compiler's answers do not outlive the bytes that they were given for.
        let had_answers = self.old.file(origin).is_some_and(|it| it.resolution.answers.is_some());
        let is_blurred = self.blurs_types && is_member;
        if had_answers && is_member
            || is_blurred && (had.is_none() || has.is_none() || file.profile().conventions.is_dynamic)
        {
            return None;
        }
        let places = |all: &[Reached<'c>]| -> Vec<Place> {
            let decls = all.iter().filter_map(|it| match it.target {
                Target::Symbol(decl) | Target::Itself(decl) => Some(decl),
                _ => None,
            });
            decls.map(|decl| (decl.file.id, name_position(decl))).collect()
        };
        let known = places(then);
        // The resolver takes any of a type's associated types of one name for `Self::Name`.
        let is_associated = |it: Decl<'_>| {
            it.symbol().kind == Kind::Alias && it.at(it.symbol().parent).symbol().kind == Kind::Extension
        };
        let mut is_kept = |target: Target<'c>| match target {
            Target::Symbol(decl) if is_associated(decl) => {
                then.iter().any(|it| matches!(it.target, Target::Symbol(it) if is_associated(it)))
            }
            // What was a second assignment may now be the one that declares.
            Target::Symbol(decl) => self.was(decl).is_some_and(|place| {
                known.contains(&place) || places(&reached_at(place)).iter().any(|it| known.contains(it))
            }),
            outside => then.iter().any(|it| it.target == outside),
        };
        let stray = now.iter().filter(is_link).find(|it| !is_kept(it.target));
        let is_shorthand = then.iter().any(|it| it.is_member) && then.iter().any(|it| !it.is_member);
        if stray.is_none() && (has.is_some() || had.is_none() || is_shorthand) {
            return None;
        }
        let words = |graph: &Graph, it: Option<&Reached<'_>>| match it.map(|it| it.target) {
            Some(Target::Symbol(decl) | Target::Itself(decl)) if decl.symbol().is(Flags::IN_BLOCK) => {
                format!("the local `{}`", decl.name())
            }
            Some(Target::Symbol(decl) | Target::Itself(decl)) => graph.id(decl),
            Some(Target::Outside(id)) => format!("something of {id}"),
            _ => "nothing of the project's".to_owned(),
        };
        let (now, then) = (words(self.new, stray), words(self.old, had.or(then.last())));
        Some(format!("a name would mean {now}, and no longer {then}"))
    }

    fn new_warning(&self, file: &'c File) -> Option<Fault> {
        self.new.findings(file).into_iter().find_map(|finding| {
            let stood = self.origin(file.id, finding.at).is_some_and(|(id, at)| {
                let earlier = self.old.findings(self.old.file(id).expect("an origin"));
                earlier.iter().any(|it| it.at == at && it.kind == finding.kind)
            });
            let what = format!("it would raise a warning: {}", finding.message);
            (!stood).then_some(Fault { file: file.id, at: finding.at, what })
        })
    }

    /// Where a type never says what it implements, no warning tells that it has stopped to.
    fn lost_interface(&self, file: &'c File) -> Option<Fault> {
        let interfaces = |graph: &'c Graph, ty: Decl<'c>| {
            let edges = graph.relations(ty).into_iter().filter(|it| it.kind == EdgeKind::Implements);
            edges.filter_map(|it| it.other.decl()).collect::<Vec<_>>()
        };
        let types = file.facts.nodes().map(|id| Decl { file, id });
        let mut types = types.filter(|it| {
            file.profile().has(Traits::EMBEDDING) && matches!(it.symbol().kind, Kind::Class | Kind::Alias)
        });
        types.find_map(|ty| {
            let (id, at) = self.was(ty)?;
            let earlier: &File = self.old.file(id)?;
            let then = Decl {
                file: earlier,
                id: earlier.facts.nodes().find(|&it| earlier.facts.symbol(it).at == at)?,
            };
            let kept: Vec<_> = interfaces(self.new, ty).into_iter().filter_map(|it| self.was(it)).collect();
            let lost = interfaces(self.old, then)
                .into_iter()
                .find(|it| !kept.contains(&(it.file.id, name_position(*it))))?;
            let what = format!("{} would no longer implement {}", ty.name(), self.old.id(lost));
            Some(Fault { file: file.id, at: ty.symbol().at, what })
        })
    }
}

/// What each name of a file declares or refers to, by position.
fn reached<'g>(graph: &'g Graph, file: &'g File) -> Vec<Reached<'g>> {
    let (facts, resolution) = (&*file.facts, &*file.resolution);
    let of = |expr: Expr, target| {
        let is_member = matches!(expr, Expr::Member { .. } | Expr::Keyword { .. });
        let is_name = !matches!(expr, Expr::Import { .. } | Expr::Artifact { .. });
        Some(Reached { at: expr.position().filter(|_| is_name)?, is_member, target })
    };
    let own = |id: SymbolId| Decl { file, id };
    let mut all = Vec::with_capacity(facts.exprs.len());
    all.extend(facts.exprs.iter().filter_map(|&expr| match expr {
        Expr::Bound { symbol, .. } if facts.symbol(symbol).kind != Kind::Import => {
            of(expr, Target::Symbol(own(symbol)))
        }
        _ => of(expr, Target::Nothing),
    }));
    let links = resolution.links.iter().filter(|link| link.role != Role::Imports);
    // What a variable holds is a matter of types, and its own link says all that scopes do.
    let links = links.filter(|link| match facts.expr(link.expr) {
        Expr::Bound { symbol, .. } => facts.symbol(symbol).kind == Kind::Import,
        _ => true,
    });
    all.extend(links.filter_map(|link| of(facts.expr(link.expr), Target::Symbol(graph.decl(link.target)?))));
    let outside = resolution.outside_links.iter().filter(|link| link.role != Role::Imports);
    let outside = outside.filter(|link| !matches!(facts.expr(link.expr), Expr::Bound { symbol, .. } if facts.symbol(symbol).kind != Kind::Import));
    all.extend(outside.filter_map(|link| {
        of(facts.expr(link.expr), Target::Outside(&resolution.outside[link.target as usize].id))
    }));
    all.extend(facts.symbol_ids().map(own).filter(|it| it.symbol().at != NOWHERE).map(|decl| Reached {
        at: decl.symbol().at,
        is_member: facts.symbol(decl.symbol().parent).kind.holds_methods()
            && !decl.symbol().is(Flags::IN_BLOCK),
        target: Target::Itself(decl),
    }));
    all.sort_by_key(|it| it.at);
    all
}
