//! Memories and their anchors.

use aracne_anchor::Anchor;
use aracne_proto::v1::Memory;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::{Db, json_in, now, to_json};
use crate::clean::{Cleaner, brief, one_of, required};
use crate::{Result, invalid};

pub const CATEGORIES: &[&str] = &["decision", "bug", "pattern", "learning", "context", "poc", "milestone"];
pub const MAX_TITLE_CHARS: usize = 60;
const MAX_TTL_DAYS: u32 = 36_500;

/// The later memory that takes the place of the one in the row, or an empty text.
pub const SUPERSEDED_BY: &str = "coalesce((SELECT source_id FROM links WHERE target_id = memories.id
    AND target_type = 'memory' AND source_type = 'memory' AND relation = 'supersedes'), '')";

pub struct Stored {
    pub no: i64,
    pub memory: Memory,
    pub expires_at: Option<String>,
    pub superseded_by: String,
}

/// What ties a memory to one declaration. Its JSON is a stored format, and a part of an export.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tie {
    /// That of the code.
    pub project: String,
    /// The declaration as it was then.
    pub saved: Anchor,
    /// The latest first.
    #[serde(default)]
    pub sightings: Vec<Sighting>,
}

/// Where one checkout last saw the declaration. Worktrees are on different branches, so each has its own.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sighting {
    /// A hash of its root.
    pub checkout: String,
    pub anchor: Anchor,
    /// It has gone from there since.
    pub is_lost: bool,
}

impl Tie {
    pub fn resource(&self) -> &str {
        &self.sightings.first().map_or(&self.saved, |it| &it.anchor).id
    }
}

impl Stored {
    pub fn is_expired(&self) -> bool {
        self.expires_at.as_ref().is_some_and(|time| *time <= now())
    }
}

/// Cleans and checks what a person or a file may set. Says whether the title was cut.
pub fn tidy(memory: &mut Memory, cleaner: &Cleaner) -> Result<bool> {
    let Memory {
        title, what, why, impact, details, tags, category, source, related_files, resources, ..
    } = memory;
    cleaner.line("title", title)?;
    cleaner.line("source", source)?;
    required("title", title)?;
    let is_long = title.chars().count() > MAX_TITLE_CHARS;
    if is_long {
        *details = format!("{title}\n\n{details}");
        *title = brief(title, MAX_TITLE_CHARS);
    }
    for (field, text) in [("what", &mut *what), ("why", why), ("impact", impact), ("details", details)] {
        cleaner.text(field, text)?;
    }
    required("what", what)?;
    for (field, list) in [("tags", tags), ("related_files", related_files), ("resources", resources)] {
        cleaner.list(field, list)?;
    }
    if category.is_empty() {
        "context".clone_into(category);
    }
    one_of("category", CATEGORIES, category)?;
    memory.ttl_days.take_if(|days| *days == 0);
    if memory.ttl_days > Some(MAX_TTL_DAYS) {
        return invalid(format!(
            "`ttl_days` is at most {MAX_TTL_DAYS}; leave it out for a memory that stays"
        ));
    }
    if memory.confidence.is_some_and(|it| !(0.0..=1.0).contains(&it)) {
        return invalid("`confidence` must be from 0 to 1");
    }
    Ok(is_long)
}

/// `rest` is what follows `WHERE`.
pub fn select(rest: &str) -> String {
    format!(
        "SELECT no, expires_at, {SUPERSEDED_BY}, id, title, what, why, impact, details, tags, category, project,
            source, related_files,
            (SELECT json_group_array(resource ORDER BY anchors.no) FROM anchors WHERE memory = memories.no),
            journey_id, ttl_days, confidence, created_at, updated_at
        FROM memories WHERE {rest}"
    )
}

/// Of a row of [`select`].
pub fn read(row: &Row) -> rusqlite::Result<Stored> {
    let memory = Memory {
        id: row.get(3)?,
        title: row.get(4)?,
        what: row.get(5)?,
        why: row.get(6)?,
        impact: row.get(7)?,
        details: row.get(8)?,
        tags: json_in(row, 9)?,
        category: row.get(10)?,
        project: row.get(11)?,
        source: row.get(12)?,
        related_files: json_in(row, 13)?,
        resources: json_in(row, 14)?,
        journey_id: row.get(15)?,
        ttl_days: row.get(16)?,
        confidence: row.get(17)?,
        created_at: row.get(18)?,
        updated_at: row.get(19)?,
    };
    Ok(Stored { no: row.get(0)?, expires_at: row.get(1)?, superseded_by: row.get(2)?, memory })
}

pub fn by_no(db: &Db, no: i64) -> Result<Option<Stored>> {
    db.first(&select("no = ?1"), &[&no], read)
}

pub fn by_id(db: &Db, id: &str) -> Result<Option<Stored>> {
    db.first(&select("id = ?1"), &[&id], read)
}

/// Adds it, or replaces the one with its ID. Gives its `no`. Its anchors stay as they are, and its
/// words are the caller's to index.
pub fn put(db: &Db, it: &Memory) -> Result<i64> {
    const COLUMNS: &str =
        "(project, created_at, updated_at, ttl_days, confidence, category, journey_id, source,
        tags, related_files, title, what, why, impact, details, id, expires_at)";
    const VALUES: &str = "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16,
        strftime('%Y-%m-%dT%H:%M:%fZ', ?3, '+' || ?4 || ' days'))";
    let Memory { id, project, created_at, updated_at, ttl_days, confidence, category, journey_id, .. } = it;
    let (tags, files) = (to_json(&it.tags), to_json(&it.related_files));
    let no_of_it = || db.number("SELECT no FROM memories WHERE id = ?1", &[id]);
    let earlier = no_of_it()?;
    let sql = if earlier == 0 {
        format!("INSERT INTO memories {COLUMNS} VALUES {VALUES}")
    } else {
        forget_derived(db, earlier)?;
        format!("UPDATE memories SET {COLUMNS} = {VALUES} WHERE id = ?16")
    };
    let filing: super::Parameters =
        &[project, created_at, updated_at, ttl_days, confidence, category, journey_id];
    let text: super::Parameters =
        &[&it.source, &tags, &files, &it.title, &it.what, &it.why, &it.impact, &it.details, id];
    db.run(&sql, &[filing, text].concat())?;
    no_of_it()
}

pub fn delete(db: &Db, no: i64) -> Result<()> {
    forget_derived(db, no)?;
    db.run("DELETE FROM memories WHERE no = ?1", &[&no]).map(drop)
}

fn forget_derived(db: &Db, no: i64) -> Result<()> {
    db.run("DELETE FROM words WHERE rowid = ?1", &[&no])?;
    db.run("DELETE FROM vectors WHERE memory = ?1", &[&no]).map(drop)
}

pub fn ties(db: &Db, no: i64) -> Result<Vec<Tie>> {
    db.all("SELECT project, saved, sightings FROM anchors WHERE memory = ?1 ORDER BY no", &[&no], |row| {
        Ok(Tie { project: row.get(0)?, saved: json_in(row, 1)?, sightings: json_in(row, 2)? })
    })
}

pub fn set_ties(db: &Db, no: i64, ties: &[Tie]) -> Result<()> {
    db.run("DELETE FROM anchors WHERE memory = ?1", &[&no])?;
    for tie in ties {
        db.run(
            "INSERT INTO anchors (memory, project, resource, saved, sightings) VALUES (?1, ?2, ?3, ?4, ?5)",
            &[&no, &tie.project, &tie.resource(), &to_json(&tie.saved), &to_json(&tie.sightings)],
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tidying_twice_changes_nothing() {
        let (cleaner, mut random) = (Cleaner::new(&Default::default()), fastrand::Rng::with_seed(10));
        let pieces = "token|=|:|\"|'| |\n|\r|\u{1b}[1m|\u{feff}|abc123xyz|://|@|é|語|password|[|sk-";
        let pieces: Vec<&str> = pieces.split('|').collect();
        let mut text = || {
            let rest: String = (0..random.usize(..40)).map(|_| *random.choice(&pieces).unwrap()).collect();
            format!("x{rest}")
        };
        for _ in 0..1000 {
            let mut once = Memory {
                title: text(),
                what: text(),
                details: text(),
                tags: vec![text()],
                ..Memory::default()
            };
            tidy(&mut once, &cleaner).unwrap();
            let mut twice = once.clone();
            tidy(&mut twice, &cleaner).unwrap();
            assert_eq!(twice, once);
        }
    }
}
