//! From a typed ID to the one thing that it means.

use aracne_proto::v1::MemoryEntity;

use super::{Db, within};
use crate::clean::brief;
use crate::{Result, invalid};

/// What a link may join.
pub const TYPES: &[&str] = &["memory", "journey", "artifact", "resource"];
const SHOWN: usize = 5;

/// Nothing for a resource, which lives in the graph.
pub fn table(entity_type: &str) -> Option<&'static str> {
    let tables =
        [("memory", "memories"), ("journey", "journeys"), ("artifact", "artifacts"), ("insight", "insights")];
    tables.into_iter().find(|it| it.0 == entity_type).map(|it| it.1)
}

/// Its title is empty if it is not stored.
pub fn named(db: &Db, entity_type: &str, id: &str) -> Result<MemoryEntity> {
    let title = match table(entity_type) {
        Some("artifacts") => {
            let label = "artifact_type || ' ' || iif(artifact_type = 'commit', substr(external_id, 1, 10), external_id)";
            db.texts(&format!("SELECT {label} || ': ' || title FROM artifacts WHERE id = ?1"), &[&id])?.pop()
        }
        Some(table) => db.texts(&format!("SELECT title FROM {table} WHERE id = ?1"), &[&id])?.pop(),
        None => None,
    };
    Ok(MemoryEntity {
        entity_type: entity_type.to_owned(),
        id: id.to_owned(),
        title: title.unwrap_or_default(),
    })
}

pub fn project_of(db: &Db, entity: &MemoryEntity) -> Result<Option<String>> {
    let Some(table) = table(&entity.entity_type) else { return Ok(None) };
    Ok(db.texts(&format!("SELECT project FROM {table} WHERE id = ?1"), &[&entity.id])?.pop())
}

/// By the start of its ID, in any project; an artifact of `scope` also by its external ID. Fails if several fit.
pub fn search(db: &Db, types: &[&str], typed: &str, scope: &str) -> Result<Option<MemoryEntity>> {
    let typed = typed.trim();
    if typed.is_empty() {
        return invalid("the ID is empty");
    }
    let starts = |column: &str| format!("{column} >= ?2 AND {column} < ?2 || char(1114111)");
    let mut found = Vec::new();
    for (entity_type, table) in types.iter().filter_map(|&it| Some((it, table(it)?))) {
        let mut sql = format!("SELECT id, id = ?2 FROM {table} WHERE {}", starts("id"));
        if entity_type == "artifact" {
            let external =
                format!("(external_id = ?2 OR artifact_type = 'commit' AND {})", starts("external_id"));
            sql += &format!(
                " UNION SELECT id, external_id = ?2 FROM artifacts WHERE {} AND {external}",
                within(scope)
            );
        }
        sql += &format!(" ORDER BY 2 DESC LIMIT {SHOWN}");
        let rows: Vec<(String, bool)> =
            db.all(&sql, &[&scope, &typed], |row| Ok((row.get(0)?, row.get(1)?)))?;
        found.extend(rows.into_iter().map(|(id, is_exact)| (entity_type, id, is_exact)));
    }
    if found.iter().any(|it| it.2) {
        found.retain(|it| it.2);
    }
    let mut found = found.iter().map(|(it, id, _)| named(db, it, id)).collect::<Result<Vec<_>>>()?;
    if found.len() > 1 {
        let lines: String =
            found.iter().map(|it| format!("\n  {} {} {}", it.entity_type, it.id, it.title)).collect();
        return invalid(format!("`{typed}` is the start of several IDs, among them:{lines}"));
    }
    Ok(found.pop())
}

pub fn find(db: &Db, entity_type: &str, typed: &str, scope: &str) -> Result<MemoryEntity> {
    match search(db, &[entity_type], typed, scope)? {
        Some(entity) => Ok(entity),
        None => invalid(format!("no {entity_type} has an ID that starts with `{}`", brief(typed, 80))),
    }
}
