//! The store by project: counting, and merging two.

use aracne_proto::v1::MemoryCounts;

use super::{Db, memories, within};
use crate::{Result, recall};

const COUNTED: [&str; 5] = ["memories", "journeys", "artifacts", "links", "insights"];

/// Sorted.
pub fn names(db: &Db) -> Result<Vec<String>> {
    let selects =
        ["memories", "journeys", "artifacts"].map(|table| format!("SELECT DISTINCT project FROM {table}"));
    db.texts(&(selects.join(" UNION ") + " ORDER BY 1"), &[])
}

pub fn counts(db: &Db, scope: &str) -> Result<MemoryCounts> {
    let [memories, journeys, artifacts, links, insights] = COUNTED.map(|table| {
        db.number(&format!("SELECT count(*) FROM {table} WHERE {}", within(scope)), &[&scope])
            .map(|it| it as u64)
    });
    Ok(MemoryCounts {
        project: scope.to_owned(),
        memories: memories?,
        journeys: journeys?,
        artifacts: artifacts?,
        links: links?,
        insights: insights?,
    })
}

/// An artifact that both have becomes one, with the links of both.
pub fn merge(db: &Db, from: &str, to: &str) -> Result<()> {
    let twins =
        "SELECT old.id, new.id FROM artifacts AS old JOIN artifacts AS new USING (artifact_type, external_id)
        WHERE old.project = ?1 AND new.project = ?2";
    for (old, new) in
        db.all(twins, &[&from, &to], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?
    {
        for end in ["source", "target"] {
            let sql = format!(
                "UPDATE OR REPLACE links SET {end}_id = ?2 WHERE {end}_id = ?1 AND {end}_type = 'artifact'"
            );
            db.run(&sql, &[&old, &new])?;
        }
        db.run("DELETE FROM artifacts WHERE id = ?1", &[&old])?;
    }
    db.each(&memories::select("project = ?1"), &[&from], &mut |row| {
        let mut stored = memories::read(row)?;
        to.clone_into(&mut stored.memory.project);
        db.run("DELETE FROM words WHERE rowid = ?1", &[&stored.no])?;
        recall::index_words(db, stored.no, &stored.memory)
    })?;
    for table in COUNTED.into_iter().chain(["anchors", "cursors"]) {
        db.run(&format!("UPDATE OR REPLACE {table} SET project = ?2 WHERE project = ?1"), &[&from, &to])?;
    }
    super::links::join_runs_to_commits(db, to)
}
