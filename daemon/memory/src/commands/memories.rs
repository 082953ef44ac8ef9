//! `save`, `update`, `details` and `delete`.

use aracne_anchor::{Anchor, Finder};
use aracne_proto::v1::{
    Memory, MemoryAnchor, MemoryChange, MemoryDetails, MemoryEntity, MemorySaved, MemoryWarning,
};
use aracne_query::{Note, Query, Target, Wanted};
use serde_json::json;

use super::Call;
use crate::store::memories::{self, MAX_TITLE_CHARS, Stored, Tie};
use crate::store::{entities, links, now};
use crate::vault::Page;
use crate::{Result, failed, invalid, recall};

/// How often a file may change while a declaration in it is being anchored.
const ATTEMPTS: usize = 16;
const FIXED: [&str; 4] = ["id", "project", "created_at", "updated_at"];

impl Call<'_> {
    pub fn save(&self, mut memory: Memory) -> Result<MemorySaved> {
        let is_cut = memories::tidy(&mut memory, &self.cleaner)?;
        let ties = self.ties(&mut memory.resources)?;
        let (db, project) = (self.db, self.project()?.to_owned());
        let (stored, mirrored) = db.write(|| {
            let mut memory = Memory { id: db.new_id()?, project, created_at: now(), ..memory };
            memory.updated_at.clone_from(&memory.created_at);
            let stored = self.put(&mut memory, true, Some(&ties))?;
            Ok((stored, Page::of(&memory).append(db, &self.home, &memory)))
        })?;
        if !ties.is_empty() {
            self.home.bell().ring();
        }
        Ok(self.saved(stored, is_cut, mirrored))
    }

    pub fn update(&self, change: MemoryChange) -> Result<MemorySaved> {
        let (mut values, fields) = (change.values.unwrap_or_default(), change.fields);
        let changes = |field: &str| fields.iter().any(|it| it == field);
        if fields.is_empty() {
            return invalid("name at least one field to change");
        }
        // JSON has no such number, and would turn it into none.
        values.confidence = values.confidence.map(|it| if it.is_finite() { it } else { -1.0 });
        self.cleaner.list("resources", &mut values.resources)?;
        let ties = changes("resources").then(|| self.ties(&mut values.resources)).transpose()?;
        let (stored, is_cut, mirrored) = self.db.write(|| {
            let (mut merged, given) = (json!(self.memory(&values.id)?.memory), json!(values));
            for field in &fields {
                match given.get(field).filter(|_| !FIXED.contains(&field.as_str())) {
                    Some(value) => merged[field] = value.clone(),
                    None => return invalid(format!("`{field}` is no field that can be changed")),
                }
            }
            let mut memory = Memory { updated_at: now(), ..serde_json::from_value(merged).map_err(failed)? };
            let is_cut = memories::tidy(&mut memory, &self.cleaner)?;
            let stored = self.put(&mut memory, changes("journey_id"), ties.as_deref())?;
            Ok((stored, is_cut, Page::of(&memory).rewrite(self.db, &self.home)))
        })?;
        self.home.bell().ring();
        Ok(self.saved(stored, is_cut, mirrored))
    }

    pub fn details(&self, typed: &str) -> Result<MemoryDetails> {
        let mut stored = self.memory(typed)?;
        let sql = "SELECT no, resource FROM anchors WHERE memory = ?1 ORDER BY no";
        let rows: Vec<(i64, String)> = self.db.all(sql, &[&stored.no], |row| row.try_into())?;
        let here = if rows.is_empty() { Vec::new() } else { self.anchors_here()? };
        let anchor = |(no, resource): (i64, String)| {
            let (resource, state) = match here.iter().find(|it| it.0 == no) {
                None => (resource, "unchecked"),
                Some((_, note, true)) => (note.resource.clone(), "lost"),
                Some((_, note, _)) => {
                    (note.resource.clone(), if note.changed { "changed" } else { "current" })
                }
            };
            MemoryAnchor { resource, state: state.to_owned() }
        };
        let anchors: Vec<_> = rows.into_iter().map(anchor).collect();
        stored.memory.resources = anchors.iter().map(|it| it.resource.clone()).collect();
        let expired = stored.is_expired();
        Ok(MemoryDetails {
            memory: Some(stored.memory),
            anchors,
            expired,
            superseded_by: stored.superseded_by,
        })
    }

    pub fn delete(&self, typed: &str) -> Result<MemoryEntity> {
        let memory = self.db.write(|| {
            let Stored { no, memory, .. } = self.memory(typed)?;
            memories::delete(self.db, no)?;
            links::remove_all_of(self.db, "memory", &memory.id)?;
            Page::of(&memory).rewrite(self.db, &self.home).map(|()| memory)
        })?;
        self.home.bell().ring();
        Ok(MemoryEntity { entity_type: "memory".to_owned(), id: memory.id, title: memory.title })
    }

    pub(super) fn memory(&self, typed: &str) -> Result<Stored> {
        let id = entities::find(self.db, "memory", typed, self.scope())?.id;
        memories::by_id(self.db, &id)?.ok_or_else(|| failed("the memory has just been deleted"))
    }

    /// The anchors in this repository's code as it is now: each one's `no`, its note, and whether it is lost.
    pub(super) fn anchors_here(&self) -> Result<Vec<(i64, Note, bool)>> {
        if self.site.repository.is_none() {
            return Ok(Vec::new());
        }
        let notes = &self.memories.notes;
        notes.refresh(Some(self.caller));
        self.view()?;
        notes.flush();
        Ok(notes.all())
    }

    /// What someone typed for a declaration or a source file, as it is now.
    pub(super) fn anchor(&self, typed: &str) -> Result<Anchor> {
        let mut view = self.view()?;
        for _ in 0..ATTEMPTS {
            let (graph, config, written) = (&view.graph, &view.config, &view.written);
            let working_folder = &self.asker.working_folder;
            let query = Query { graph, sources: &*view, config, written, root: view.root(), working_folder };
            let anchor = match query.look_up(typed, Wanted { kind: None, preferred: &config.read.kinds }) {
                Ok(Target::Resource(it)) if it.decl().is_some() => Finder::new(graph, &*view).anchor(it),
                Ok(_) => {
                    return invalid(format!(
                        "{typed}: only a declaration or a source file can be a resource"
                    ));
                }
                Err(miss) => return invalid(format!("{typed}: {miss}")),
            };
            match self.site.repository.filter(|_| anchor.print.is_empty()) {
                Some((_, indexer)) => view = indexer.update_file(&anchor.rel_path).map_err(failed)?,
                None => return Ok(anchor),
            }
        }
        Err(failed(format!("the file of {typed} keeps changing; ask again")))
    }

    /// Also respells what was typed as IDs.
    fn ties(&self, resources: &mut Vec<String>) -> Result<Vec<Tie>> {
        let mut ties = Vec::new();
        for typed in std::mem::take(resources) {
            let saved = self.anchor(&typed)?;
            if !resources.contains(&saved.id) {
                resources.push(saved.id.clone());
                ties.push(Tie { project: self.own.clone(), saved, sightings: Vec::new() });
            }
        }
        Ok(ties)
    }

    fn put(&self, memory: &mut Memory, is_new_to_journey: bool, ties: Option<&[Tie]>) -> Result<Stored> {
        if is_new_to_journey && !memory.journey_id.is_empty() {
            memory.journey_id = entities::find(self.db, "journey", &memory.journey_id, self.scope())?.id;
            let sql = "UPDATE journeys SET updated_at = ?2 WHERE id = ?1";
            self.db.run(sql, &[&memory.journey_id, &memory.updated_at])?;
        }
        let no = memories::put(self.db, memory)?;
        recall::index_words(self.db, no, memory)?;
        ties.map_or(Ok(()), |ties| memories::set_ties(self.db, no, ties))?;
        self.memory(&memory.id)
    }

    /// The memory is on disk by now, so whatever fails is a warning.
    fn saved(&self, stored: Stored, is_cut: bool, mirrored: Result<()>) -> MemorySaved {
        let warning = |kind: &str, message: String| MemoryWarning {
            kind: kind.to_owned(),
            message,
            ..Default::default()
        };
        let mut warnings = Vec::new();
        if self.cleaner.has_redacted() {
            warnings.push(warning(
                "redacted",
                "what looked like a secret was replaced with [redacted]".to_owned(),
            ));
        }
        if is_cut {
            let message =
                format!("the title was cut to {MAX_TITLE_CHARS} characters; the details hold all of it");
            warnings.push(warning("title_cut", message));
        }
        warnings.extend(mirrored.err().map(|why| warning("vault", why.to_string())));
        match self.near_duplicate(&stored) {
            Ok(None) => {}
            Ok(Some((Stored { memory: other, .. }, similarity))) => {
                let message = format!(
                    "{} is much the same ({similarity:.2}): {}",
                    Note::short_id(&other.id),
                    other.title
                );
                let (memory_id, similarity) = (other.id, Some(similarity));
                warnings.push(MemoryWarning { memory_id, similarity, ..warning("near_duplicate", message) });
            }
            Err(why) => {
                warnings.push(warning("no_vector", format!("it is found by words alone for now: {why}")))
            }
        }
        MemorySaved { memory: Some(stored.memory), warnings }
    }
}
