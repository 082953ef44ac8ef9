//! Taking records in. Of two with one ID, the one that was updated later stays.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use aracne_anchor::{Anchor, Print};
use aracne_model::ResourceKind;
use aracne_proto::platform::FileIdentity;
use aracne_proto::v1::{
    Artifact, Insight, Journey, Memory, MemoryCounts, MemoryImport, MemoryImported, MemoryLink,
};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_128;

use super::{FORMAT, VERSION, arcane, take_raw_data, typed};
use crate::commands::Call;
use crate::home::cannot;
use crate::project::ALL;
use crate::store::memories::Tie;
use crate::store::{artifacts, insights, journeys, links, memories};
use crate::vault::Page;
use crate::{Error, Result, invalid, recall};

const SQLITE: &[u8] = b"SQLite format 3\0";
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_ID_BYTES: usize = 64;

pub(super) struct Import<'a> {
    call: &'a Call<'a>,
    stored: MemoryCounts,
    unchanged: u64,
    /// They are added last, since an artifact that is here already has another ID.
    links: Vec<MemoryLink>,
    artifact_ids: FxHashMap<String, String>,
    /// Memories whose words are indexed last: FTS5 writes a segment whenever another statement comes between.
    unindexed: BTreeSet<i64>,
    /// The vault's files to write: each a project and a day.
    pages: BTreeSet<(String, String)>,
}

impl Call<'_> {
    pub fn import(&self, asked: MemoryImport) -> Result<MemoryImported> {
        let path = self.asker.working_folder.join(&asked.path);
        let mut input: Box<dyn BufRead> = match &asked.content {
            Some(content) => Box::new(&content[..]),
            // Closing the file would also drop this process's locks on it.
            None if FileIdentity::of(&path) == FileIdentity::of(&self.home.database()) => {
                return invalid("that is the store itself");
            }
            None if path.exists() && !path.is_file() => {
                return invalid(format!("{} is not a file", asked.path));
            }
            None => Box::new(BufReader::new(File::open(&path).map_err(cannot("read", &path))?)),
        };
        let is_database = input.fill_buf().map_err(cannot("read", &path))?.starts_with(SQLITE);
        let (links, artifact_ids, unindexed, pages) = Default::default();
        let stored = MemoryCounts { project: ALL.to_owned(), ..MemoryCounts::default() };
        let mut import = Import { call: self, stored, unchanged: 0, links, artifact_ids, unindexed, pages };
        let outcome = self.db.write(|| {
            match (is_database, &asked.content) {
                (true, Some(_)) => return invalid("a database is imported by its path, not through a pipe"),
                (true, None) => arcane::read(&path, &mut import)?,
                (false, _) => import.read_lines(&mut input)?,
            }
            for &no in &import.unindexed {
                let stored = memories::by_no(self.db, no)?.expect("it was stored in this write");
                recall::index_words(self.db, no, &stored.memory)?;
            }
            import.add_links()
        });
        outcome.map_err(|error| match error {
            Error::Invalid(why) => {
                Error::Invalid(format!("{}: {}; nothing was imported", asked.path, self.cleaner.redact(&why)))
            }
            other => other,
        })?;
        self.home.bell().ring();
        let mut pages = import.pages.iter().map(|(project, date)| Page { project, date });
        self.db.write(|| pages.try_for_each(|page| page.rewrite(self.db, &self.home)))?;
        Ok(MemoryImported { stored: Some(import.stored), unchanged: import.unchanged })
    }
}

impl Import<'_> {
    fn read_lines(&mut self, input: &mut dyn BufRead) -> Result<()> {
        for number in 1.. {
            let mut line = Vec::new();
            let read = input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
            let outcome = match (read, str::from_utf8(&line)) {
                (Err(error), _) => invalid(error.to_string()),
                (Ok(0), _) => break,
                (Ok(length), _) if length as u64 == MAX_LINE_BYTES => {
                    invalid(format!("it is longer than {} MiB", MAX_LINE_BYTES >> 20))
                }
                (_, Err(_)) => invalid("it is not UTF-8; save the file as UTF-8"),
                (_, Ok(text)) => match text.trim_start_matches('\u{feff}').trim() {
                    "" => Ok(()),
                    text => match serde_json::from_str(text) {
                        Ok(record) => self.take(record),
                        Err(error) => {
                            invalid(format!("it is not one JSON object (see column {})", error.column()))
                        }
                    },
                },
            };
            outcome.map_err(at(format!("line {number}")))?;
        }
        Ok(())
    }

    pub fn take(&mut self, mut record: Value) -> Result<()> {
        let record_type = record.get_mut("type").map(Value::take).unwrap_or_default();
        let (is_stored, count) = match record_type.as_str().unwrap_or_default() {
            "header" if record["format"] != FORMAT => {
                return invalid(format!("its `format` is not `{FORMAT}`"));
            }
            "header" if record["version"] != VERSION => {
                return invalid("it was written by a later Aracne; upgrade to read it");
            }
            "header" => return Ok(()),
            "memory" => (self.memory(record)?, &mut self.stored.memories),
            "journey" => (self.journey(record)?, &mut self.stored.journeys),
            "artifact" => (self.artifact(record)?, &mut self.stored.artifacts),
            "insight" => (self.insight(record)?, &mut self.stored.insights),
            "link" => return self.link(typed(record)?),
            "cursor" => return self.cursor(&record),
            _ => return invalid("its `type` must be one of memory, journey, artifact, link, insight"),
        };
        *(if is_stored { count } else { &mut self.unchanged }) += 1;
        Ok(())
    }

    fn memory(&mut self, mut record: Value) -> Result<bool> {
        let Call { db, cleaner, .. } = self.call;
        let mut ties =
            record.get_mut("anchors").map(Value::take).filter(|it| !it.is_null()).unwrap_or(json!([]));
        cleaner.json(&mut ties);
        let (mut ties, mut it): (Vec<Tie>, Memory) = (typed(ties)?, typed(record)?);
        memories::tidy(&mut it, cleaner)?;
        let is_dated = !(it.created_at.is_empty() && it.updated_at.is_empty());
        self.file(&mut it.id, &mut it.project, [&it.title, &it.what])?;
        self.date(&mut it.created_at, &mut it.updated_at)?;
        self.check_id("journey_id", &it.journey_id)?;
        let earlier = memories::by_id(db, &it.id)?.map(|it| it.memory);
        if earlier.as_ref().is_some_and(|earlier| !is_dated || earlier.updated_at >= it.updated_at) {
            return Ok(false);
        }
        // `resources` decides, since that is what a person would edit.
        ties.retain(|tie| it.resources.iter().any(|id| id == tie.resource()));
        for id in &it.resources {
            if ties.iter().all(|tie| tie.resource() != id) {
                ties.push(Tie { project: it.project.clone(), saved: bare_anchor(id), sightings: Vec::new() });
            }
        }
        for tie in &mut ties {
            tie.project = self.call.project_named(&tie.project)?;
        }
        let no = memories::put(db, &it)?;
        memories::set_ties(db, no, &ties)?;
        self.unindexed.insert(no);
        let pages = earlier.iter().chain([&it]).map(Page::of);
        self.pages.extend(pages.map(|page| (page.project.to_owned(), page.date.to_owned())));
        Ok(true)
    }

    fn journey(&self, record: Value) -> Result<bool> {
        let (db, mut it): (_, Journey) = (self.call.db, typed(record)?);
        journeys::tidy(&mut it, &self.call.cleaner)?;
        let is_dated = !(it.created_at.is_empty() && it.updated_at.is_empty());
        self.file(&mut it.id, &mut it.project, [&it.title, &it.summary])?;
        self.date(&mut it.created_at, &mut it.updated_at)?;
        it.updates.iter_mut().try_for_each(|update| db.respell_time("created_at", &mut update.created_at))?;
        let is_news =
            journeys::by_id(db, &it.id)?.is_none_or(|earlier| is_dated && earlier.updated_at < it.updated_at);
        is_news.then(|| journeys::put(db, &it)).transpose().map(|_| is_news)
    }

    fn artifact(&mut self, mut record: Value) -> Result<bool> {
        let raw_data = take_raw_data(&mut record);
        let is_unlinked = record.get_mut("unlinked").map(Value::take).and_then(|it| it.as_bool());
        let (db, mut it): (_, Artifact) = (self.call.db, typed(record)?);
        artifacts::tidy(&mut it, raw_data, &self.call.cleaner)?;
        self.file(&mut it.id, &mut it.project, [&it.artifact_type, &it.external_id])?;
        db.respell_time("created_at", &mut it.created_at)?;
        if let Some(twin) = artifacts::twin(db, &it)? {
            self.artifact_ids.insert(it.id, twin.id);
            return Ok(false);
        }
        Ok(artifacts::add(db, &it, is_unlinked.unwrap_or(it.artifact_type == "commit"))?
            == artifacts::Outcome::Added)
    }

    fn insight(&self, record: Value) -> Result<bool> {
        let (db, mut it): (_, Insight) = (self.call.db, typed(record)?);
        insights::tidy(&mut it, &self.call.cleaner)?;
        self.file(&mut it.id, &mut it.project, [&it.title, &it.body])?;
        db.respell_time("created_at", &mut it.created_at)?;
        insights::add(db, &it)
    }

    fn link(&mut self, mut it: MemoryLink) -> Result<()> {
        links::tidy(&mut it, &self.call.cleaner)?;
        self.call.db.respell_time("created_at", &mut it.created_at)?;
        if !it.project.is_empty() {
            it.project = self.call.project_named(&it.project)?;
        }
        self.links.push(it);
        Ok(())
    }

    fn cursor(&self, record: &Value) -> Result<()> {
        let [project, source, page] = ["project", "source", "page"]
            .map(|key| self.call.cleaner.redact(record[key].as_str().unwrap_or_default()));
        let sql = "INSERT OR IGNORE INTO cursors VALUES (?1, ?2, ?3)";
        self.call.db.run(sql, &[&self.call.project_named(&project)?, &source, &page]).map(drop)
    }

    fn add_links(&mut self) -> Result<()> {
        let db = self.call.db;
        for mut it in std::mem::take(&mut self.links) {
            for (end_type, id) in [(&it.source_type, &mut it.source_id), (&it.target_type, &mut it.target_id)]
            {
                if let Some(here) = self.artifact_ids.get(id).filter(|_| end_type == "artifact") {
                    id.clone_from(here);
                }
                if it.project.is_empty() {
                    let end = crate::store::entities::named(db, end_type, id)?;
                    it.project = crate::store::entities::project_of(db, &end)?.unwrap_or_default();
                }
            }
            if it.project.is_empty() {
                self.call.project()?.clone_into(&mut it.project);
            }
            *(if links::add(db, &it)? { &mut self.stored.links } else { &mut self.unchanged }) += 1;
        }
        Ok(())
    }

    /// A record with no project gets the command's. One with no ID gets it from its `gist`, so that a second
    /// import finds it again.
    fn file(&self, id: &mut String, project: &mut String, gist: [&str; 2]) -> Result<()> {
        *project = if project.is_empty() {
            self.call.project()?.to_owned()
        } else {
            self.call.project_named(project)?
        };
        if id.is_empty() {
            *id = format!("{:032x}", xxh3_128([project, gist[0], gist[1]].join("\0").as_bytes()));
        }
        self.check_id("id", id)
    }

    fn check_id(&self, field: &str, id: &str) -> Result<()> {
        let is_plain =
            id.len() <= MAX_ID_BYTES && id.chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it));
        match is_plain && self.call.cleaner.redact(id) == id {
            true => Ok(()),
            false => invalid(format!(
                "`{field}` must be at most {MAX_ID_BYTES} letters, digits, `-` and `_`, and no secret"
            )),
        }
    }

    fn date(&self, created_at: &mut String, updated_at: &mut String) -> Result<()> {
        if created_at.is_empty() {
            created_at.clone_from(updated_at);
        }
        self.call.db.respell_time("created_at", created_at)?;
        if updated_at.is_empty() {
            updated_at.clone_from(created_at);
        }
        self.call.db.respell_time("updated_at", updated_at)
    }
}

/// For `map_err`: says where in the file a fault is.
pub(super) fn at(place: String) -> impl FnOnce(Error) -> Error {
    move |error| match error {
        Error::Invalid(why) => Error::Invalid(format!("{place}: {why}")),
        other => other,
    }
}

/// It lands by its ID alone, whatever its kind.
fn bare_anchor(id: &str) -> Anchor {
    let (name, parent, rel_path) = Default::default();
    let (kind, print) = (ResourceKind::Function, Print::default());
    Anchor { id: id.to_owned(), kind, name, parent, rel_path, starts_at: 0, ends_at: 0, print }
}
