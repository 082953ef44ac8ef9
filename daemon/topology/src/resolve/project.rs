//! The graph as module rules and the resolver may ask it: every question is recorded.

use std::cell::RefCell;

use aracne_model::{Modules, Name, Placement, Profile, Project};
use rustc_hash::FxHashSet;

use crate::graph::{File, Graph, Key, by_path};

pub struct Recorder<'g> {
    pub graph: &'g Graph,
    profile: &'static Profile,
    keys: RefCell<FxHashSet<Key>>,
}

impl<'g> Recorder<'g> {
    pub fn new(graph: &'g Graph, asker: &File) -> Recorder<'g> {
        Recorder { graph, profile: asker.profile(), keys: RefCell::default() }
    }

    pub fn record(&self, key: Key) -> Key {
        self.keys.borrow_mut().insert(key);
        key
    }

    pub fn into_keys(self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.keys.into_inner().into_iter().collect();
        keys.sort_unstable();
        keys
    }
}

impl Project for Recorder<'_> {
    fn exists(&self, path: &str) -> bool {
        self.record(Key::path(path));
        self.graph.file_at(path).is_some()
    }

    fn has_folder(&self, folder: &str) -> bool {
        self.graph.offers.has(self.record(Key::folder(self.profile, folder)))
    }

    fn notes(&self, path: &str, key: &str) -> Vec<&str> {
        let name = Name::of(key);
        self.record(Key::notes(path, name));
        let Some(File { facts, .. }) = self.graph.file_at(path).map(|file| &**file) else {
            return Vec::new();
        };
        facts
            .notes
            .iter()
            .filter(|&&(other, _)| facts.name(other) == name)
            .map(|&(_, value)| facts.text(value))
            .collect()
    }

    fn noting(&self, key: &str) -> Vec<&str> {
        let files = self.graph.offering(self.record(Key::noting(self.profile, Name::of(key))));
        by_path(files).into_iter().map(|file| &*file.path).collect()
    }
}

impl Modules for Recorder<'_> {
    fn placement(&self, path: &str) -> Option<&Placement> {
        self.record(Key::placement(path));
        self.graph.file_at(path).filter(|file| !file.dialect.is_manifest).map(|file| file.placement())
    }

    fn files_named(&self, name: &str) -> Vec<&str> {
        self.record(Key::file_name(name));
        self.graph.files_named(name).into_iter().map(|file| &*file.path).collect()
    }

    fn has_module(&self, module: &str) -> bool {
        self.graph.offers.has(self.record(Key::module(self.profile, module)))
    }
}
