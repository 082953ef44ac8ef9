//! Takes anchors from one revision of the graph to the next.

use aracne_topology::{Delta, File, Graph, Resource};

use crate::{Anchor, Arrivals, Finder, Landing, Search, Tier};

/// One step of the graph, as far as anchors care.
pub struct Step<'o, 'g> {
    old: &'o Graph,
    new: &'g Graph,
    changed: Vec<&'g File>,
    removed: Vec<&'o str>,
}

impl<'o, 'g> Step<'o, 'g> {
    pub fn new(old: &'o Graph, new: &'g Graph, delta: &Delta) -> Self {
        let changed: Vec<&File> = delta.changed.iter().filter_map(|&id| Some(&**new.file(id)?)).collect();
        // The difference after a scan of every file is from nothing, and so names no removal.
        let removed = match new.files().nth(changed.len()) {
            Some(_) => delta.removed.iter().filter_map(|&id| Some(&*old.file(id)?.path)).collect(),
            None => old.files().map(|it| &*it.path).filter(|path| new.file_at(path).is_none()).collect(),
        };
        Step { old, new, changed, removed }
    }

    /// The files whose anchors must be followed.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.changed.iter().map(|file| &*file.path).chain(self.removed.iter().copied())
    }

    /// Where each of `unsettled`, and then each of `lost`, is now. The first are looked for wherever they
    /// may be, and the second only in what this step brought. Only an `is_free` resource takes a stranger.
    /// If it brought nothing, the list ends with the unsettled.
    pub fn follow<'a>(
        &self,
        finder: &mut Finder<'g>,
        arrivals: &mut Arrivals,
        unsettled: impl Iterator<Item = &'a Anchor>,
        lost: impl Iterator<Item = &'a Anchor>,
        is_free: impl Fn(Resource<'g>) -> bool,
    ) -> Vec<Option<Landing<'g>>> {
        let free = |all: Vec<Resource<'g>>| all.into_iter().filter(|&it| is_free(it)).collect::<Vec<_>>();
        let knows_the_past = self.old.files().next().is_some();
        let brought =
            if knows_the_past { arrivals.step(self.old, self.new, &self.changed) } else { Vec::new() };

        let mut searches: Vec<_> = unsettled.map(Search::new).collect();
        let arrived = |file: &File| self.old.file_at(&file.path).is_none_or(|it| it.content != file.content);
        finder.foretold(&mut searches, arrived);
        finder.in_place(&mut searches, Tier::IN_PLACE);
        if searches.iter().any(|it| it.landing.is_none()) {
            for search in searches.iter_mut().filter(|it| it.landing.is_none()) {
                search.just_vanished = self.old.by_id(&search.sought.id).is_some();
            }
            let (candidates, tiers) = match knows_the_past {
                true => (arrivals.recent(self.new), Tier::AMONG_NEW),
                false => (finder.likely(&searches), Tier::AMONG_ANY),
            };
            finder.among(&mut searches, free(candidates), tiers);
        }
        let count = searches.len();
        if !brought.is_empty() {
            searches.extend(lost.map(Search::new));
            finder.foretold(&mut searches[count..], arrived);
            finder.among(&mut searches[count..], free(brought), Tier::AMONG_NEW);
        }
        searches.into_iter().map(|it| it.landing).collect()
    }
}
