//! From git's changes to the declarations that they touch.
//!
//! Invariant: the present side of every comparison is the view's bytes, so a position means what the
//! graph says. What was removed is found in a fork of the graph that has the old files.

use std::sync::Arc;

use aracne_model::{ContentHash, Dialect, Kind, dotenv};
use aracne_query::{Error, nodes};
use aracne_topology::{Change, Decl, File, Graph};
use rayon::prelude::*;

use super::diff::{Hunk, hunks};
use super::git::{Entry, Git};
use super::{ChangeKind, Origin};
use crate::Analysis;
use crate::lines::Lines;

/// A source file that differs from the commit's.
pub(super) struct Pair<'g> {
    pub path: String,
    pub dialect: &'static Dialect,
    pub old: Option<Lines>,
    pub new: Option<(&'g File, Lines)>,
    pub hunks: Vec<Hunk>,
}

impl<'g> Analysis<'g> {
    /// The graph with each changed source file as it was where `HEAD` left `base`.
    pub fn graph_at(&self, base: &str, search_path: Option<&str>) -> Result<Graph, Error> {
        self.fork(&self.pairs(&Git::new(self.query.root, search_path), Some(base), &mut Vec::new())?)
    }

    /// Whether git knows a branch, tag or commit of this name.
    pub fn is_revision(&self, name: &str, search_path: Option<&str>) -> bool {
        Git::new(self.query.root, search_path).has_commit(name)
    }

    pub(super) fn changes(&self, git: &Git<'_>, base: Option<&str>) -> Result<Origin<'g>, Error> {
        let mut origin = Origin::default();
        let mut reshaped = Vec::new();
        for pair in self.pairs(git, base, &mut origin.unindexed)? {
            let bodies = pair.old.as_ref().zip(pair.new.as_ref()).and_then(|(old, (file, new))| {
                pair.hunks.iter().map(|hunk| hunk.body(file, old, new)).collect::<Option<Vec<Decl<'g>>>>()
            });
            match bodies {
                Some(functions) => {
                    functions.into_iter().for_each(|it| self.note(&mut origin, it, ChangeKind::Modified))
                }
                None => reshaped.push(pair),
            }
        }
        if reshaped.iter().any(|pair| pair.old.is_some()) {
            self.compare(&self.fork(&reshaped)?, &reshaped, &mut origin)?;
        } else {
            let added = reshaped.iter().filter_map(|pair| pair.new.as_ref()).flat_map(|new| nodes(new.0));
            added.for_each(|node| self.note(&mut origin, node, ChangeKind::Added));
        }
        Ok(origin)
    }

    fn pairs(
        &self,
        git: &Git<'_>,
        base: Option<&str>,
        unindexed: &mut Vec<String>,
    ) -> Result<Vec<Pair<'g>>, Error> {
        let (mut entries, tracked) = git.changes(base)?;
        // A `.env` file that git does not track is ignored, not new.
        let indexed =
            self.query.graph.files().filter(|file| file.is_resource() && !dotenv::is_env_file(&file.path));
        let untracked = tracked.others(indexed.map(|file| &*file.path));
        entries.extend(untracked.into_iter().map(|path| Entry {
            path: path.to_owned(),
            blob: None,
            is_deleted: false,
        }));
        entries.retain(|entry| !entry.path.starts_with(".aracne/"));
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        entries.dedup_by(|later, first| later.path == first.path);

        let mut sources = Vec::new();
        for entry in &entries {
            let file = self.query.resource_file(&entry.path);
            // Settings and dependencies bear on more than the code that names them.
            if file.is_some_and(|it| it.facts.symbols.iter().any(|symbol| symbol.kind == Kind::ConfigKey)) {
                unindexed.push(entry.path.clone());
            }
            let was_source =
                entry.is_deleted && entry.blob.is_some() && !self.query.config.hides(&entry.path);
            let earlier = aracne_languages::classify(&entry.path).filter(|it| was_source && !it.is_manifest);
            match file.map(|file| file.dialect).or(earlier) {
                Some(dialect) => sources.push((entry, file, dialect)),
                None => unindexed.push(entry.path.clone()),
            }
        }
        let blobs: Vec<&str> = sources.iter().filter_map(|(entry, ..)| entry.blob.as_deref()).collect();
        let mut contents = git.read(&blobs)?.into_iter();
        let mut pairs = Vec::new();
        for (entry, file, dialect) in sources {
            let safe = |bytes: Vec<u8>| {
                if dotenv::is_env_file(&entry.path) { dotenv::conceal(&bytes) } else { bytes }
            };
            let old =
                entry.blob.as_ref().and_then(|_| contents.next()).map(|bytes| Lines::new(safe(bytes).into()));
            let new = file
                .map(|file| self.query.source(file).map(|bytes| (file, Lines::new(bytes))))
                .transpose()?;
            let hunks = match (&old, &new) {
                (Some(old), Some((_, new))) => hunks(old, new),
                _ => Vec::new(),
            };
            pairs.push(Pair { path: entry.path.clone(), dialect, old, new, hunks });
        }
        Ok(pairs)
    }

    /// The graph with these files as the commit has them.
    fn fork(&self, pairs: &[Pair<'g>]) -> Result<Graph, Error> {
        let undo = |pair: &Pair<'g>| {
            let path: Arc<str> = pair.path.as_str().into();
            let old = pair
                .old
                .as_ref()
                .filter(|old| old.bytes.len() as u64 <= self.query.config.read.max_file_size);
            match old.and_then(|old| Some((old, aracne_languages::extract(pair.dialect, &old.bytes).ok()?))) {
                Some((old, facts)) => Change::Put {
                    path,
                    dialect: pair.dialect,
                    content: ContentHash::of(&old.bytes),
                    facts: facts.into(),
                },
                None => Change::Remove { path },
            }
        };
        let pool = rayon::ThreadPoolBuilder::new().stack_size(aracne_languages::STACK_BYTES).build();
        let pool = pool.map_err(|error| Error::Invalid(format!("cannot start a thread: {error}")))?;
        let graph = self.query.graph;
        Ok(pool.install(|| graph.apply(pairs.par_iter().map(undo).collect()).0))
    }
}
