//! The one resolver that serves every language.
//!
//! - `lookup`: from a name to declarations, through scopes, modules and types.
//! - `infer`: from an expression to its type.
//! - `output`: one pass over a file, which writes down its links, relations and problems.
//!
//! Invariant: a file is resolved from facts and placements alone, and all that it reads of another file
//! goes through a recorded look-up. Nothing is shared between files, so they run in parallel and in any
//! order. A matching name alone never makes a link.

pub mod arguments;
mod explain;
mod infer;
mod inquiry;
mod labels;
mod lookup;
mod memo;
mod output;
mod prelude;
mod project;
mod sites;
mod types;

use aracne_model::{Flags, Profile, SymbolId, Traits};
use bumpalo::Bump;
pub use inquiry::{Heritage, Reach};
pub(crate) use lookup::open_class_key;
use memo::Memo;
use prelude::{PRELUDE, Prelude};
use project::Recorder;
use smallvec::SmallVec;
use types::{External, Hit, Named, Ty};

use crate::graph::{File, Graph, Key, Placed, Resolution};
use crate::view::Decl;

/// The most parts that a type may have. Beyond it they are unknown, so that `[x, x]` cannot double for ever.
const MAX_TYPE_SIZE: usize = 96;
const MAX_ALTERNATIVES: usize = 12;

type Few<T> = SmallVec<[T; 4]>;

pub fn place(graph: &Graph, file: &File) -> Placed {
    let (project, language) = (Recorder::new(graph, file), file.dialect.language);
    let placement = match file.dialect.is_manifest && !file.is_stand_in() {
        true => language.place_manifest(&file.path, &project),
        false => language.place(&file.path, &project),
    };
    let placement =
        aracne_model::Placement { package: placement.package.filter(|_| !file.is_stand_in()), ..placement };
    Placed { placement, lookups: project.into_keys() }
}

pub fn resolve(graph: &Graph, file: &File) -> Resolution {
    if !file.is_resource() {
        return Resolution::default();
    }
    let arena = Bump::with_capacity(file.facts.exprs.len() * 32);
    // A fault of ours costs this file its edges, and nothing else.
    let written = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
        output::write(Resolver::new(graph, file, &arena))
    }));
    written.unwrap_or_else(|_| output::write_ids_only(Resolver::new(graph, file, &arena)))
}

struct Resolver<'a> {
    file: &'a File,
    profile: &'static Profile,
    prelude: &'static Prelude,
    project: Recorder<'a>,
    arena: &'a Bump,
    memo: Memo<'a>,
    sights: rustc_hash::FxHashMap<crate::graph::FileId, lookup::Sight>,
}

impl<'a> Resolver<'a> {
    fn new(graph: &'a Graph, file: &'a File, arena: &'a Bump) -> Resolver<'a> {
        let (prelude, project) = (Prelude::of(file.dialect), Recorder::new(graph, file));
        Resolver {
            file,
            profile: file.profile(),
            prelude,
            project,
            arena,
            memo: Memo::new(file.facts.exprs.len()),
            sights: Default::default(),
        }
    }

    fn has(&self, traits: Traits) -> bool {
        self.profile.has(traits)
    }

    fn is_foreign(&self, file: &File) -> bool {
        file.id != self.file.id && file.id != PRELUDE
    }

    fn is_prelude(&self, decl: Decl<'a>) -> bool {
        decl.file.id == PRELUDE
    }

    /// Records that a symbol was read. A private detail is covered by the symbol that led to it.
    fn touch(&self, decl: Decl<'a>) -> Decl<'a> {
        if self.is_foreign(decl.file) && !decl.symbol().kind.is_private_detail() {
            let id = decl.file.id;
            self.project.record(if decl.is_file() {
                Key::file(id)
            } else {
                Key::slot(id, decl.file.facts.slot_of(decl.id))
            });
        }
        decl
    }

    fn parent(&self, decl: Decl<'a>) -> Decl<'a> {
        self.touch(decl.at(decl.symbol().parent))
    }

    /// Whether a module or type may have members that we cannot see.
    fn is_open(&self, decl: Decl<'a>) -> bool {
        let file = self.touch(Decl::of_file(decl.file)).file;
        self.touch(decl).symbol().is(Flags::OPEN) || file.id == PRELUDE || !file.facts.error_lines.is_empty()
    }

    fn type_parameters(&self, decl: Decl<'a>) -> impl ExactSizeIterator<Item = Decl<'a>> + Clone + use<'a> {
        decl.file.facts.list(self.touch(decl).detail().type_parameters).map(move |id: SymbolId| decl.at(id))
    }

    fn list(&self, items: &[Ty<'a>]) -> &'a [Ty<'a>] {
        let items = self.arena.alloc_slice_copy(items);
        let mut size = 0;
        for item in items.iter_mut() {
            let is_too_much = item.any(&mut |_| {
                size += 1;
                size > MAX_TYPE_SIZE
            });
            if is_too_much {
                *item = Ty::Unknown;
            }
        }
        items
    }

    fn as_type(&self, ty: Ty<'a>) -> Ty<'a> {
        if ty == Ty::Unknown { ty } else { Ty::Type(self.arena.alloc(ty)) }
    }

    fn named(&self, named: Named<'a>) -> Ty<'a> {
        Ty::Named(self.arena.alloc(named))
    }

    fn hits(&self, hits: &[Hit<'a>]) -> Named<'a> {
        Named::of(self.arena.alloc_slice_copy(hits))
    }

    fn just(&self, decl: Decl<'a>) -> Ty<'a> {
        self.named(self.hits(&[Hit { decl, bindings: &[] }]))
    }

    fn external(&self, external: External<'a>) -> Ty<'a> {
        Ty::External(self.arena.alloc(external))
    }

    /// Flattens, drops nulls and repeats, and puts "unknown" last.
    fn either(&self, items: &[Ty<'a>]) -> Ty<'a> {
        let mut distinct: Few<Ty<'a>> = Few::new();
        let mut has_unknown = false;
        for item in items.iter().flat_map(|item| item.alternatives()) {
            has_unknown |= matches!(item, Ty::Unknown | Ty::Missing);
            if !item.is_known() || distinct.contains(&item) {
                continue;
            }
            // `[]` and `[pan]` are one list, of pans.
            match distinct
                .iter_mut()
                .find_map(|other| self.merged(*other, item).map(|merged| (other, merged)))
            {
                Some((other, merged)) => *other = merged,
                None => distinct.push(item),
            }
        }
        if distinct.len() > MAX_ALTERNATIVES {
            return Ty::Unknown;
        }
        distinct.extend(has_unknown.then_some(Ty::Unknown));
        match distinct[..] {
            [] => Ty::Null,
            [only] => only,
            _ => Ty::Either(self.list(&distinct)),
        }
    }

    /// One instance for two of one class, if their known arguments agree.
    fn merged(&self, one: Ty<'a>, other: Ty<'a>) -> Option<Ty<'a>> {
        let (Ty::Instance(class, ones), Ty::Instance(other_class, others)) = (one, other) else {
            return None;
        };
        if class != other_class {
            return None;
        }
        let at = |items: &[Ty<'a>], index| items.get(index).copied().filter(|item: &Ty<'a>| item.is_known());
        let arguments =
            (0..ones.len().max(others.len())).map(|index| match (at(ones, index), at(others, index)) {
                (Some(one), Some(other)) if one != other => self.merged(one, other),
                (one, other) => Some(one.or(other).unwrap_or(Ty::Unknown)),
            });
        Some(Ty::Instance(class, self.list(&arguments.collect::<Option<Few<_>>>()?)))
    }

    fn both(&self, items: &[Ty<'a>]) -> Ty<'a> {
        match *items {
            [] => Ty::Unknown,
            [only] => only,
            _ => Ty::Both(self.list(items)),
        }
    }
}
