//! Which files a file sees, where it includes the text of others.

use std::rc::Rc;

use aracne_model::{Expr, Imported, Name};
use rustc_hash::FxHashMap;

use super::declarations::{Wanted, keep_if_any};
use crate::graph::{File, FileId, Key};
use crate::resolve::prelude::PRELUDE;
use crate::resolve::{Few, Resolver};
use crate::view::Decl;

/// A file and all that it includes, each with whether the default build does.
pub type Sight = Rc<FxHashMap<FileId, bool>>;

impl<'a> Resolver<'a> {
    pub(super) fn sight(&mut self, file: &'a File) -> Sight {
        if let Some(known) = self.sights.get(&file.id) {
            return known.clone();
        }
        let (mut seen, mut waiting) = (FxHashMap::default(), vec![(file, true)]);
        while let Some((next, is_built)) = waiting.pop() {
            if seen.get(&next.id).is_some_and(|&was_built| was_built || !is_built) {
                continue;
            }
            seen.insert(next.id, is_built);
            for include in self.declared(Decl::of_file(next), Wanted::special(next, Name::GLOB)) {
                if let Expr::Import { specifier, .. } = next.facts.expr(include.symbol().value)
                    && let Imported::Module(path) = self.import(next, next.facts.text(specifier))
                    && let Some(header) = self.file_at(&path)
                {
                    waiting.push((header, is_built && self.is_enabled(include)));
                }
            }
        }
        self.sights.entry(file.id).or_insert(Rc::new(seen)).clone()
    }

    /// Whether the default build of this file sees a declaration, or reaches it without including it.
    pub(in crate::resolve) fn is_built_in_sight(&mut self, decl: Decl<'a>) -> bool {
        self.sight(self.file).get(&decl.file.id).is_none_or(|&is_built| is_built)
    }

    fn file_at(&self, path: &str) -> Option<&'a File> {
        self.project.record(Key::path(path));
        self.project.graph.file_at(path).map(|file| &**file)
    }

    /// What is offered under a key by the files that a mention sees.
    pub(super) fn in_sight(&mut self, key: Key, wanted: Wanted<'a>) -> Few<Decl<'a>> {
        let all = if wanted.from.id == PRELUDE { Few::new() } else { self.offered(key) };
        if all.is_empty() {
            return all;
        }
        // A header is read as part of the file that is being resolved, and so may lean on earlier ones.
        let is_included = self.sight(self.file).contains_key(&wanted.from.id);
        let mut found = self.seen_by(if is_included { self.file } else { wanted.from }, &all, wanted);
        if wanted.from.id != self.file.id {
            keep_if_any(&mut found, |decl| decl.file.id != self.file.id);
        }
        if found.is_empty()
            && is_included
            && let Some(Imported::MemberOf(path)) =
                self.file.dialect.language.global(wanted.text, self.file.site(), &self.project)
            && let Some(includer) = self.file_at(&path)
        {
            return self.seen_by(includer, &all, wanted);
        }
        found
    }

    fn seen_by(&mut self, viewer: &'a File, all: &[Decl<'a>], wanted: Wanted<'a>) -> Few<Decl<'a>> {
        let sight = self.sight(viewer);
        let seen = all.iter().copied().filter(|decl| sight.contains_key(&decl.file.id));
        let mut found =
            seen.filter(|&decl| self.touch(decl).symbol().spaces.intersects(wanted.spaces)).collect();
        keep_if_any(&mut found, |decl: Decl<'a>| sight[&decl.file.id]);
        found
    }
}
