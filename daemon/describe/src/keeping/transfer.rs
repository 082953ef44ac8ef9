//! Export and import: between the book and the lines of `descriptions.jsonl`.

use std::fs;
use std::io::{self, Write};

use aracne_anchor::{Anchor, Finder, Landing, Print, Search, Tier};
use aracne_indexer::{Indexer, View};
use rustc_hash::FxHashMap;

use super::sidecar::{self, Entry, SIDECAR};
use super::{Book, Descriptions, Key, Origin, Record, Version};
use crate::{Error, lock, query};

/// In the order tried, with the names that users see.
const TIERS: [(Tier, &str); 4] = [
    (Tier::ExactId, "exact_id"),
    (Tier::PathIdentity, "path_identity"),
    (Tier::MovedSource, "moved_source"),
    (Tier::NameSource, "name_source"),
];

#[derive(Default)]
pub struct Imported {
    pub records: usize,
    pub restored: usize,
    pub already_described: usize,
    /// How many records each tier matched.
    pub tiers: Vec<(&'static str, usize)>,
    /// As JSON Lines.
    pub unmatched_records: Vec<u8>,
}

impl Descriptions {
    /// The lines, sorted by ID, and how many they are. A description of what is gone is left out.
    pub fn export(&self, view: &View) -> (Vec<u8>, usize) {
        let entry = |resource| {
            let (path, subject) = aracne_query::subject_of(resource);
            view.written.get(path, &subject)?;
            // A lock for each, so that no step of the index waits for a whole export.
            let record = lock(&self.state).book.get(resource)?.clone();
            let Version { text, code, replaces_comment, .. } = record.shown().clone();
            let anchor = Anchor {
                id: view.graph.id(resource),
                print: Print { shape: String::new(), ..code },
                ..record.anchor
            };
            Some(Entry { anchor, description: text.to_string(), replaces_comment })
        };
        let mut entries: Vec<Entry> = query(view).resources().into_iter().filter_map(entry).collect();
        entries.sort_by(|one, other| one.anchor.id.cmp(&other.anchor.id));
        (sidecar::render(&entries), entries.len())
    }

    /// Replaces the committed file, unless that holds lines which were never taken in.
    pub fn write_sidecar(&self, view: &View, lines: &[u8]) -> Result<(), Error> {
        if let Some(problem) = self.sidecar_problem() {
            return Err(Error::Invalid(format!(
                "{problem}\nIts records would be lost: mend it, or remove it."
            )));
        }
        let write = || -> io::Result<()> {
            let path = view.root().join(SIDECAR);
            let folder = path.parent().expect("a file in a folder");
            fs::create_dir_all(folder)?;
            if !dunce::canonicalize(folder)?.starts_with(view.root()) {
                return Err(io::Error::other("it is outside the repository"));
            }
            // Not a temporary file's own mode, which would keep everyone else out.
            let mut staged = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            staged.write_all(lines)?;
            staged.as_file().sync_all()?;
            staged.persist(path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| Error::Unwritable(format!("cannot write {SIDECAR}: {error}")))
    }

    /// `file` is a name and its bytes; without it, the committed file is read.
    pub fn import(
        &self,
        indexer: &Indexer,
        view: &View,
        file: Option<(&str, &[u8])>,
        is_dry_run: bool,
    ) -> Result<Imported, Error> {
        let entries = match file {
            Some((name, bytes)) => sidecar::parse(bytes, name)?,
            None => sidecar::parse(&sidecar::read(view)?, SIDECAR)?,
        };
        let landings = land(view, &entries);
        let count = |tier| landings.iter().flatten().filter(|it| it.tier == tier).count();
        let tiers = TIERS.iter().map(|&(tier, name)| (name, count(tier))).collect();
        let (mut restored, mut unmatched, mut already_described) = (Vec::new(), Vec::new(), 0);
        for (entry, landing) in entries.iter().zip(landings) {
            let Some(Landing { resource, anchor, .. }) = landing else {
                unmatched.push(entry);
                continue;
            };
            let record = record(entry, anchor, Origin::Imported);
            let has_comment = !entry.replaces_comment && !query(view).comment(resource).is_empty();
            // What came from the committed file unasked is what this import would have restored.
            let has_own = lock(&self.state).book.get(resource).is_some_and(|own| {
                own.shown().origin != Origin::Committed && (!own.is_stale() || record.is_stale())
            });
            match has_comment || has_own {
                true => already_described += 1,
                false => restored.push((Key::next(), record)),
            }
        }
        let unmatched_records = sidecar::render(unmatched);
        let imported = Imported {
            records: entries.len(),
            restored: restored.len(),
            already_described,
            tiers,
            unmatched_records,
        };
        if !is_dry_run {
            self.put(indexer, restored)?;
        }
        Ok(imported)
    }
}

/// A record that matches nothing is kept all the same: a checkout may write its code a moment later.
pub fn take_in(book: &mut Book, view: &View, entries: &[Entry]) {
    let lost: FxHashMap<&str, &Record> = book.lost().map(|it| (&*it.anchor.id, it)).collect();
    let news = entries.iter().zip(land(view, entries)).filter_map(|(entry, landing)| {
        let (own, anchor) = match landing {
            Some(landing) => (book.get(landing.resource), landing.anchor),
            None => (lost.get(&*entry.anchor.id).copied(), entry.anchor.clone()),
        };
        let new = record(entry, anchor, Origin::Committed);
        let is_same = |it: &Version| it.text == new.shown().text && it.is_for(&new.shown().code);
        (!own.is_some_and(|own| own.versions.iter().any(is_same))).then_some(new)
    });
    for record in news.collect::<Vec<_>>() {
        book.add(Key::next(), record);
    }
}

fn land<'g>(view: &'g View, entries: &[Entry]) -> Vec<Option<Landing<'g>>> {
    let tiers = TIERS.map(|(tier, _)| tier);
    let mut searches: Vec<_> = entries.iter().map(|entry| Search::new(&entry.anchor)).collect();
    let mut finder = Finder::new(&view.graph, view);
    finder.in_place(&mut searches, &tiers[..2]);
    let likely = finder.likely(&searches);
    finder.among(&mut searches, likely, &tiers[2..]);
    searches.into_iter().map(|search| search.landing).collect()
}

fn record(entry: &Entry, anchor: Anchor, origin: Origin) -> Record {
    let (text, code) = (entry.description.as_str().into(), entry.anchor.print.clone());
    let mut record =
        Record::new(anchor, Version { text, code, origin, replaces_comment: entry.replaces_comment });
    record.settle();
    record
}
