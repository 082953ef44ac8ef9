//! Insights: what an analysis found.

use aracne_proto::v1::Insight;
use rusqlite::Row;

use super::{Db, now, within};
use crate::Result;
use crate::clean::{Cleaner, one_of, required};

/// The mildest first.
pub const SEVERITIES: &[&str] = &["info", "warning", "critical"];
pub const SELECT: &str =
    "SELECT id, insight_type, title, body, severity, acknowledged, project, created_at FROM insights";

pub fn tidy(insight: &mut Insight, cleaner: &Cleaner) -> Result<()> {
    cleaner.line("insight_type", &mut insight.insight_type)?;
    cleaner.line("title", &mut insight.title)?;
    required("title", &insight.title)?;
    cleaner.text("body", &mut insight.body)?;
    if insight.severity.is_empty() {
        SEVERITIES[0].clone_into(&mut insight.severity);
    }
    one_of("severity", SEVERITIES, &mut insight.severity)
}

pub fn read(row: &Row) -> rusqlite::Result<Insight> {
    Ok(Insight {
        id: row.get(0)?,
        insight_type: row.get(1)?,
        title: row.get(2)?,
        body: row.get(3)?,
        severity: row.get(4)?,
        acknowledged: row.get(5)?,
        project: row.get(6)?,
        created_at: row.get(7)?,
    })
}

/// The gravest first, then the latest.
pub fn list(db: &Db, scope: &str) -> Result<Vec<Insight>> {
    let sql = format!("{SELECT} WHERE {} ORDER BY created_at DESC, title", within(scope));
    let mut all = db.all(&sql, &[&scope], read)?;
    all.sort_by_key(|it| SEVERITIES.iter().rev().position(|&word| word == it.severity));
    Ok(all)
}

/// Says whether it is new.
pub fn add(db: &Db, it: &Insight) -> Result<bool> {
    let Insight { id, insight_type, title, body, severity, acknowledged, project, created_at } = it;
    let sql = "INSERT OR IGNORE INTO insights VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
    Ok(db.run(sql, &[id, project, insight_type, severity, acknowledged, created_at, title, body])? > 0)
}

/// Makes these all that one analysis says of a project. What it said before in the same words keeps its
/// ID, and stays acknowledged.
pub fn replace(db: &Db, project: &str, analysis: &str, found: Vec<Insight>) -> Result<()> {
    let (mut earlier, created_at) = (list(db, project)?, now());
    earlier.retain(|it| it.insight_type == analysis);
    db.run("DELETE FROM insights WHERE project = ?1 AND insight_type = ?2", &[&project, &analysis])?;
    for new in found {
        let is_same =
            |old: &&Insight| (&old.title, &old.body, &old.severity) == (&new.title, &new.body, &new.severity);
        let insight = match earlier.iter().find(is_same) {
            Some(old) => old.clone(),
            None => Insight {
                id: db.new_id()?,
                insight_type: analysis.to_owned(),
                project: project.to_owned(),
                created_at: created_at.clone(),
                acknowledged: false,
                ..new
            },
        };
        add(db, &insight)?;
    }
    Ok(())
}
