//! Looks for anchors in one revision of the graph.

use aracne_model::{ResourceKind, Sources};
use aracne_topology::{Decl, File, FileId, Graph, Resource};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::arrivals::nodes;
use crate::matching::pair;
use crate::{Anchor, Code, Tier};

/// Hashes only the declarations that an anchor could mean.
pub struct Finder<'g> {
    graph: &'g Graph,
    sources: &'g dyn Sources,
    /// `None` for a file that has changed again since it was indexed.
    codes: FxHashMap<FileId, Option<Code>>,
    /// Those that an anchor has landed on.
    taken: FxHashSet<Resource<'g>>,
}

/// One anchor, and where it has landed so far.
pub struct Search<'a, 'g> {
    pub sought: &'a Anchor,
    /// It was there until this very change, which makes up for code that is short or was edited.
    pub just_vanished: bool,
    pub landing: Option<Landing<'g>>,
}

pub struct Landing<'g> {
    pub resource: Resource<'g>,
    /// As it is now. Its print is empty if its file could not be read.
    pub anchor: Anchor,
    pub tier: Tier,
}

impl<'a> Search<'a, '_> {
    pub fn new(sought: &'a Anchor) -> Self {
        Search { sought, just_vanished: false, landing: None }
    }
}

impl<'g> Finder<'g> {
    pub fn new(graph: &'g Graph, sources: &'g dyn Sources) -> Finder<'g> {
        Finder { graph, sources, codes: FxHashMap::default(), taken: FxHashSet::default() }
    }

    pub fn code(&mut self, file: &File) -> Option<&Code> {
        let read = || self.sources.indexed(&file.path, file.content).ok();
        self.codes.entry(file.id).or_insert_with(|| Some(Code::new(read()?, file.dialect))).as_ref()
    }

    pub fn anchor(&mut self, resource: Resource<'g>) -> Anchor {
        let graph = self.graph;
        Anchor::of(graph, resource, resource.decl().and_then(|decl| self.code(decl.file)))
    }

    /// Lands those that a structural edit said would be in one of the files that have just `arrived`.
    pub fn foretold(&mut self, searches: &mut [Search<'_, 'g>], arrived: impl Fn(&File) -> bool) {
        let successions = if searches.is_empty() { Vec::new() } else { self.sources.successions() };
        let mut later: FxHashMap<&str, Decl<'g>> = FxHashMap::default();
        for succession in &successions {
            let decl = self.graph.by_id(&succession.later).and_then(Resource::decl);
            if let Some(decl) = decl.filter(|it| it.file.content == succession.content && arrived(it.file)) {
                later.entry(&succession.earlier).or_insert(decl);
            }
        }
        for search in searches {
            let Some(resource) = later.get(&*search.sought.id).copied().map(Resource::Decl) else { continue };
            self.taken.insert(resource);
            search.landing = Some(Landing { resource, anchor: self.anchor(resource), tier: Tier::Renamed });
        }
    }

    /// Lands those that have kept their ID, or their name and file.
    pub fn in_place(&mut self, searches: &mut [Search<'_, 'g>], tiers: &[Tier]) {
        let mut names: FxHashMap<&str, FxHashSet<&str>> = FxHashMap::default();
        let mut candidates = Vec::new();
        for Anchor { id, name, rel_path, .. } in open(searches) {
            candidates.extend(self.graph.by_id(id));
            names.entry(rel_path).or_default().insert(name);
        }
        for (path, names) in names {
            let all = self.graph.file_at(path).into_iter().flat_map(|file| nodes(file));
            candidates.extend(all.filter(|node| names.contains(node.name())).map(Resource::Decl));
        }
        self.among(searches, candidates, tiers);
    }

    /// For when nothing says what is new: those of an open search's name, and the rest of its file.
    pub fn likely(&self, searches: &[Search<'_, 'g>]) -> Vec<Resource<'g>> {
        let names: FxHashSet<_> =
            open(searches).map(|it| (&it.name, it.kind == ResourceKind::File)).collect();
        let paths: FxHashSet<_> = open(searches).map(|it| &it.rel_path).collect();
        let mut found = Vec::new();
        for (name, is_file) in names {
            match is_file {
                true => found.extend(self.graph.files_named(name).into_iter().map(Decl::of_file)),
                false => found.extend(self.graph.named(name)),
            }
        }
        found.extend(paths.into_iter().filter_map(|path| self.graph.file_at(path)).flat_map(|it| nodes(it)));
        found.into_iter().map(Resource::Decl).collect()
    }

    /// Lands those that are still open, each by the first tier that gives it exactly one candidate.
    pub fn among(&mut self, searches: &mut [Search<'_, 'g>], candidates: Vec<Resource<'g>>, tiers: &[Tier]) {
        let wanted: FxHashSet<_> = open(searches).map(|it| it.kind).collect();
        let ids: FxHashSet<_> = open(searches).filter_map(|it| self.graph.by_id(&it.id)).collect();
        let mut seen = FxHashSet::default();
        let mut candidates = candidates;
        candidates.retain(|it| {
            (wanted.contains(&it.kind()) || ids.contains(it)) && !self.taken.contains(it) && seen.insert(*it)
        });
        let present: Vec<Anchor> = candidates.iter().map(|&it| self.anchor(it)).collect();
        let mut unlanded: Vec<_> = searches.iter_mut().filter(|it| it.landing.is_none()).collect();
        let sought: Vec<_> = unlanded.iter().map(|it| (it.sought, it.just_vanished)).collect();
        for (search, paired) in unlanded.iter_mut().zip(pair(&sought, &present, tiers)) {
            let Some((place, tier)) = paired else { continue };
            self.taken.insert(candidates[place]);
            search.landing =
                Some(Landing { resource: candidates[place], anchor: present[place].clone(), tier });
        }
    }
}

fn open<'s>(searches: &'s [Search<'_, '_>]) -> impl Iterator<Item = &'s Anchor> {
    searches.iter().filter(|it| it.landing.is_none()).map(|it| it.sought)
}
