//! Artifacts: what happened elsewhere, such as a commit or a run of CI.

use aracne_proto::v1::Artifact;
use rusqlite::Row;
use serde_json::Value;

use super::Db;
use crate::Result;
use crate::clean::{Cleaner, brief, one_of, required};

pub const TYPES: &[&str] = &["commit", "pr", "ci_run", "linear_ticket", "adr", "blog_post"];
pub const SELECT: &str = "SELECT id, artifact_type, external_id, title, url, raw_data, project, created_at, is_unlinked FROM artifacts";
const MAX_TITLE_CHARS: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Added,
    Updated,
    Unchanged,
}

/// Takes its raw data as a value, so that every string in that is cleaned.
pub fn tidy(artifact: &mut Artifact, mut raw_data: Value, cleaner: &Cleaner) -> Result<()> {
    one_of("artifact_type", TYPES, &mut artifact.artifact_type)?;
    cleaner.line("external_id", &mut artifact.external_id)?;
    required("external_id", &artifact.external_id)?;
    cleaner.line("url", &mut artifact.url)?;
    artifact.title = brief(&cleaner.redact(&artifact.title), MAX_TITLE_CHARS);
    cleaner.json(&mut raw_data);
    artifact.raw_data = raw_data.to_string();
    Ok(())
}

pub fn read(row: &Row) -> rusqlite::Result<Artifact> {
    Ok(Artifact {
        id: row.get(0)?,
        artifact_type: row.get(1)?,
        external_id: row.get(2)?,
        title: row.get(3)?,
        url: row.get(4)?,
        raw_data: row.get(5)?,
        project: row.get(6)?,
        created_at: row.get(7)?,
    })
}

pub fn raw_data(artifact: &Artifact) -> Value {
    serde_json::from_str(&artifact.raw_data).unwrap_or_default()
}

/// Those since a time, the earliest first.
pub fn of_type(db: &Db, project: &str, artifact_type: &str, since: &str) -> Result<Vec<Artifact>> {
    let sql = format!(
        "{SELECT} WHERE project = ?1 AND artifact_type = ?2 AND created_at >= ?3 ORDER BY created_at"
    );
    db.all(&sql, &[&project, &artifact_type, &since], read)
}

/// The stored one with the same type, external ID and project.
pub fn twin(db: &Db, it: &Artifact) -> Result<Option<Artifact>> {
    let sql = format!("{SELECT} WHERE project = ?1 AND artifact_type = ?2 AND external_id = ?3");
    db.first(&sql, &[&it.project, &it.artifact_type, &it.external_id], read)
}

/// With an empty ID it is given one.
pub fn add(db: &Db, it: &Artifact, is_unlinked: bool) -> Result<Outcome> {
    let Artifact { id, artifact_type, external_id, title, url, raw_data, project, created_at } = it;
    let sql = "INSERT OR IGNORE INTO artifacts
        VALUES (coalesce(nullif(?1, ''), lower(hex(randomblob(16)))), ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
    let added = db.run(
        sql,
        &[id, project, artifact_type, external_id, created_at, &is_unlinked, title, url, raw_data],
    )?;
    Ok(if added == 0 { Outcome::Unchanged } else { Outcome::Added })
}

/// Adds it, or brings its twin up to date.
pub fn put(db: &Db, it: &Artifact) -> Result<Outcome> {
    match twin(db, it)? {
        None => add(db, it, false),
        Some(old) if (&old.title, &old.url, &old.raw_data) == (&it.title, &it.url, &it.raw_data) => {
            Ok(Outcome::Unchanged)
        }
        Some(old) => {
            let sql = "UPDATE artifacts SET title = ?2, url = ?3, raw_data = ?4 WHERE id = ?1";
            db.run(sql, &[&old.id, &it.title, &it.url, &it.raw_data]).map(|_| Outcome::Updated)
        }
    }
}

pub fn count_unlinked(db: &Db, project: &str) -> Result<u64> {
    Ok(db.number("SELECT count(*) FROM artifacts WHERE project = ?1 AND is_unlinked", &[&project])? as u64)
}
