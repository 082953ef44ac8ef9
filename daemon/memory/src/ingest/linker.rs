//! Links ingested commits to the declarations that they touched, the newest first.
//!
//! Invariant: both sides of a commit are parsed as they were then, so a link never rests on today's line
//! numbers. Only what still has its name, in the same file or in what git says that became, is linked.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::{fs, thread};

use aracne_git::Git;
use aracne_indexer::View;
use aracne_proto::v1::MemoryLink;
use aracne_topology::{Decl, File};
use rustc_hash::FxHashMap;

use super::touched::{Outline, locals};
use crate::commands::Call;
use crate::store::{Db, artifacts, links};
use crate::{Result, failed, lock};

const BATCH: usize = 50;
/// How many changed files are held at once.
const FILES_AT_ONCE: usize = 100;
const MAX_OUTLINES: usize = 2000;
const MAX_RENAMES: usize = 32;

struct Linker {
    view: Arc<View>,
    search_path: Option<String>,
    project: String,
    /// From a path to the one that its file was given later.
    renames: FxHashMap<String, String>,
    /// By blob. The old side of one commit is the new side of an earlier one.
    outlines: FxHashMap<String, Option<Outline>>,
}

/// One file of one commit.
struct Change<'a> {
    commit: &'a str,
    /// The second is the later. One of zeros stands for no file.
    blobs: [&'a str; 2],
    path: &'a str,
}

impl Call<'_> {
    /// Of this repository. Unless it `waits`, the work goes on behind the answer.
    pub fn link_commits(&self, project: &str, waits: bool) -> Result<()> {
        let (total, turn) = (artifacts::count_unlinked(self.db, project)?, self.memories.linking.clone());
        if total == 0 || !waits && !self.site.has_background {
            return Ok(());
        }
        let (connections, home) = (self.memories.connections.clone(), self.home.clone());
        let (search_path, project) =
            (self.asker.environment.get("PATH").map(str::to_owned), project.to_owned());
        let (renames, outlines) = Default::default();
        let mut linker = Linker { view: self.view()?, search_path, project, renames, outlines };
        let (steps, heard) = mpsc::channel();
        let link = move || {
            let _turn = lock(&turn);
            let outcome = connections.with(&home, |db| linker.link_all(db, &steps));
            outcome.inspect_err(|error| tracing::warn!(%error, "commits cannot be linked to declarations"))
        };
        let thread =
            thread::Builder::new().name("linker".to_owned()).stack_size(aracne_languages::STACK_BYTES);
        let thread = thread.spawn(link).map_err(failed)?;
        if !waits {
            return Ok(());
        }
        heard.iter().try_for_each(|left: u64| self.report("links", total.saturating_sub(left), total))?;
        thread.join().unwrap_or_else(|_| Err(failed("linking commits hit a bug; see `arac daemon logs`")))
    }
}

impl Linker {
    /// Those that wait now. A later commit is left to a later linker, whose view has its declarations.
    fn link_all(&mut self, db: &Db, steps: &Sender<u64>) -> Result<()> {
        let sql = "SELECT external_id, id, created_at FROM artifacts WHERE project = ?1 AND is_unlinked
            ORDER BY created_at DESC, rowid";
        let pending: Vec<(String, String, String)> = db.all(sql, &[&self.project], |row| row.try_into())?;
        let sql = "SELECT file.value ->> 'old_path', file.value ->> 'path'
            FROM artifacts, json_each(raw_data, '$.files') AS file
            WHERE project = ?1 AND artifact_type = 'commit' AND instr(raw_data, '\"old_path\"')
                AND file.type = 'object' AND file.value ->> 'old_path' NOT NULL AND file.value ->> 'path' NOT NULL
            ORDER BY created_at";
        self.renames = db.all(sql, &[&self.project], |row| row.try_into())?.into_iter().collect();
        for (done, batch) in pending.chunks(BATCH).enumerate() {
            let _ = steps.send((pending.len() - done * BATCH) as u64);
            let touched = self.touched(&batch.iter().map(|it| it.0.as_str()).collect::<Vec<_>>())?;
            db.write(|| {
                batch.iter().try_for_each(|(commit, id, time)| self.store(db, id, time, touched.get(commit)))
            })?;
        }
        Ok(())
    }

    fn store(&self, db: &Db, id: &str, time: &str, resources: Option<&Vec<String>>) -> Result<()> {
        db.run("UPDATE artifacts SET is_unlinked = false WHERE id = ?1", &[&id])?;
        for resource in resources.into_iter().flatten() {
            let link = MemoryLink {
                source_type: "artifact".to_owned(),
                source_id: id.to_owned(),
                target_type: "resource".to_owned(),
                target_id: resource.clone(),
                relation: "references".to_owned(),
                project: self.project.clone(),
                created_at: time.to_owned(),
            };
            links::add(db, &link)?;
        }
        Ok(())
    }

    /// By commit, the IDs of its files and declarations. A merge has none, nor has one that git lacks.
    fn touched(&mut self, commits: &[&str]) -> Result<FxHashMap<String, Vec<String>>> {
        let (view, search_path) = (self.view.clone(), self.search_path.clone());
        let git = Git { root: view.root(), search_path: search_path.as_deref() };
        // Where a shallow clone's history ends, a commit seems to add every file.
        let shallow: PathBuf = aracne_watch::common_folder(view.root()).join("shallow");
        let shallow = fs::read_to_string(shallow).unwrap_or_default();
        let is_sound =
            |commit: &&str| commit.bytes().all(|it| it.is_ascii_hexdigit()) && !shallow.contains(*commit);
        let commits: Vec<&str> = commits.iter().copied().filter(is_sound).collect();
        let diff = ["diff-tree", "--stdin", "-r", "--root", "-z", "-M", "--relative", "--no-abbrev"];
        let listing = git.run_fed(&diff, &commits).map_err(failed)?;
        let listing = String::from_utf8_lossy(&listing);
        let changes: Vec<(Change<'_>, &File)> = changes(&listing)
            .into_iter()
            .filter_map(|it| self.today(&view, it.path).map(|file| (it, file)))
            .collect();

        let mut touched = FxHashMap::<String, Vec<String>>::default();
        for some in changes.chunks(FILES_AT_ONCE) {
            self.outline(git, some)?;
            for (Change { commit, blobs, .. }, file) in some {
                let ids = touched.entry((*commit).to_owned()).or_default();
                ids.push(file.path.to_string());
                let [Some(old), Some(new)] = blobs.map(|blob| self.outlines[blob].as_ref()) else { continue };
                let changed = locals(&file.facts).filter(|(_, local)| new.has_changed(local, old));
                ids.extend(changed.map(|(id, _)| view.graph.id(Decl { file, id })));
            }
        }
        Ok(touched)
    }

    /// Makes sure that `outlines` has both sides of each.
    fn outline(&mut self, git: Git<'_>, changes: &[(Change<'_>, &File)]) -> Result<()> {
        if self.outlines.len() > MAX_OUTLINES {
            self.outlines.clear();
        }
        let mut wanted = Vec::new();
        for (blob, file) in changes.iter().flat_map(|(change, file)| change.blobs.map(|blob| (blob, file))) {
            if !self.outlines.contains_key(blob) {
                self.outlines.insert(blob.to_owned(), Some(Outline::default()));
                wanted.extend(blob.bytes().any(|digit| digit != b'0').then_some((blob, file.dialect)));
            }
        }
        let contents = git.blobs(&wanted.iter().map(|it| it.0).collect::<Vec<_>>()).map_err(failed)?;
        for ((blob, dialect), bytes) in wanted.into_iter().zip(contents) {
            let fits = bytes.len() as u64 <= self.view.config.read.max_file_size;
            self.outlines.insert(blob.to_owned(), fits.then(|| Outline::of(dialect, &bytes)).flatten());
        }
        Ok(())
    }

    /// The source file that once had this path.
    fn today<'g>(&self, view: &'g View, path: &str) -> Option<&'g File> {
        let paths = std::iter::successors(Some(path), |it| self.renames.get(*it).map(String::as_str));
        let file = paths.take(MAX_RENAMES).find_map(|path| view.graph.file_at(path))?;
        (!file.dialect.is_manifest).then_some(file)
    }
}

/// From `git diff-tree -z`: the regular files that each commit added or changed.
fn changes(listing: &str) -> Vec<Change<'_>> {
    let (mut fields, mut commit, mut changes) = (listing.split('\0'), "", Vec::new());
    while let Some(field) = fields.next() {
        let [old_mode, new_mode, old, new, status] = field.split(' ').collect::<Vec<_>>()[..] else {
            // A line that it did not understand comes back before the next commit.
            commit = field.rsplit('\n').next().unwrap_or_default();
            continue;
        };
        let path = fields.nth(usize::from(status.starts_with(['R', 'C']))).unwrap_or_default();
        if new_mode.starts_with("100") && (old_mode.starts_with(":100") || old_mode == ":000000") {
            changes.push(Change { commit, blobs: [old, new], path });
        }
    }
    changes
}
