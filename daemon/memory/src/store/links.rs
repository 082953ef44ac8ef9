//! Links between memories, journeys, artifacts and resources.

use aracne_proto::v1::MemoryLink;
use rusqlite::Row;

use super::Db;
use super::entities::TYPES;
use crate::clean::{Cleaner, one_of, required};
use crate::{Result, invalid};

pub const RELATIONS: &[&str] =
    &["led_to", "informed_by", "resulted_in", "part_of", "supersedes", "references"];
pub const SELECT: &str =
    "SELECT source_type, source_id, target_type, target_id, relation, project, created_at FROM links";

pub fn tidy(link: &mut MemoryLink, cleaner: &Cleaner) -> Result<()> {
    one_of("source_type", TYPES, &mut link.source_type)?;
    one_of("target_type", TYPES, &mut link.target_type)?;
    one_of("relation", RELATIONS, &mut link.relation)?;
    for (field, id) in [("source_id", &mut link.source_id), ("target_id", &mut link.target_id)] {
        cleaner.line(field, id)?;
        required(field, id)?;
    }
    if (&link.source_type, &link.source_id) == (&link.target_type, &link.target_id) {
        return invalid("a link needs two different ends");
    }
    Ok(())
}

pub fn read(row: &Row) -> rusqlite::Result<MemoryLink> {
    Ok(MemoryLink {
        source_type: row.get(0)?,
        source_id: row.get(1)?,
        target_type: row.get(2)?,
        target_id: row.get(3)?,
        relation: row.get(4)?,
        project: row.get(5)?,
        created_at: row.get(6)?,
    })
}

/// Says whether it is new.
pub fn add(db: &Db, it: &MemoryLink) -> Result<bool> {
    let MemoryLink { source_type, source_id, target_type, target_id, relation, project, created_at } = it;
    let sql = "INSERT OR IGNORE INTO links VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)";
    Ok(db.run(sql, &[source_id, source_type, target_id, target_type, relation, project, created_at])? > 0)
}

pub fn remove_all_of(db: &Db, entity_type: &str, id: &str) -> Result<()> {
    let sql =
        "DELETE FROM links WHERE source_id = ?1 AND source_type = ?2 OR target_id = ?1 AND target_type = ?2";
    db.run(sql, &[&id, &entity_type]).map(drop)
}

/// Links each run of CI to its commit, whichever of the two was ingested first.
pub fn join_runs_to_commits(db: &Db, project: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO links
        SELECT made.id, 'artifact', run.id, 'artifact', 'resulted_in', ?1, run.created_at
        FROM artifacts AS run CROSS JOIN artifacts AS made
        WHERE run.project = ?1 AND run.artifact_type = 'ci_run' AND made.project = ?1
            AND made.artifact_type = 'commit' AND made.external_id = run.raw_data ->> '$.head_sha'";
    db.run(sql, &[&project]).map(drop)
}
