//! Journeys: one piece of work, from its start to its end.

use aracne_proto::v1::Journey;
use rusqlite::Row;

use super::{Db, json_in, to_json, within};
use crate::Result;
use crate::clean::{Cleaner, one_of, required};

pub const STATUSES: &[&str] = &["active", "completed", "abandoned"];
pub const SELECT: &str = "SELECT id, title, project, status, updates, summary, linear_issue_id, created_at, updated_at FROM journeys";

pub fn tidy(journey: &mut Journey, cleaner: &Cleaner) -> Result<()> {
    cleaner.line("title", &mut journey.title)?;
    required("title", &journey.title)?;
    cleaner.line("linear_issue_id", &mut journey.linear_issue_id)?;
    cleaner.text("summary", &mut journey.summary)?;
    journey.updates.iter_mut().try_for_each(|update| cleaner.text("summary", &mut update.text))?;
    if journey.status.is_empty() {
        STATUSES[0].clone_into(&mut journey.status);
    }
    one_of("status", STATUSES, &mut journey.status)
}

pub fn read(row: &Row) -> rusqlite::Result<Journey> {
    Ok(Journey {
        id: row.get(0)?,
        title: row.get(1)?,
        project: row.get(2)?,
        status: row.get(3)?,
        updates: json_in(row, 4)?,
        summary: row.get(5)?,
        linear_issue_id: row.get(6)?,
        created_at: row.get(7)?,
        updated_at: row.get(8)?,
    })
}

pub fn by_id(db: &Db, id: &str) -> Result<Option<Journey>> {
    db.first(&format!("{SELECT} WHERE id = ?1"), &[&id], read)
}

/// The latest touched first. An empty status means any.
pub fn list(db: &Db, scope: &str, status: &str) -> Result<Vec<Journey>> {
    let sql = format!("{SELECT} WHERE {} AND ?2 IN ('', status) ORDER BY updated_at DESC, id", within(scope));
    db.all(&sql, &[&scope, &status], read)
}

pub fn put(db: &Db, it: &Journey) -> Result<()> {
    let Journey { id, title, project, status, updates, summary, linear_issue_id, created_at, updated_at } =
        it;
    let sql = "INSERT OR REPLACE INTO journeys VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)";
    db.run(
        sql,
        &[id, project, created_at, updated_at, status, linear_issue_id, title, summary, &to_json(updates)],
    )
    .map(drop)
}
