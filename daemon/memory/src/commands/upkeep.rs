//! `projects`, `merge-projects`, `stats`, `sessions` and `config`.

use std::path::Path;

use aracne_model::config::MemorySettings;
use aracne_proto::v1::{
    MemoryConfig, MemoryCounts, MemoryHomeChange, MemoryMerge, MemoryMerged, MemoryProjects, MemorySessions,
    MemoryStats, MemoryTally,
};

use super::Call;
use crate::clean::Cleaner;
use crate::home::Home;
use crate::project::{self, ALL};
use crate::store::{now, projects, within};
use crate::{Result, invalid, vault};

impl Call<'_> {
    pub fn projects(&self) -> Result<MemoryProjects> {
        let names = projects::names(self.db)?;
        Ok(MemoryProjects {
            projects: names.iter().map(|it| projects::counts(self.db, it)).collect::<Result<_>>()?,
        })
    }

    pub fn merge_projects(&self, asked: &MemoryMerge) -> Result<MemoryMerged> {
        // An alias of the first would name the second.
        let (db, from, to) = (self.db, project::normalize(&asked.from)?, self.project_named(&asked.to)?);
        if from == to {
            return invalid(format!("both names mean `{to}`"));
        }
        let counts = db.write(|| {
            let counts = projects::counts(db, &from)?;
            if counts == (MemoryCounts { project: from.clone(), ..MemoryCounts::default() }) {
                return invalid(format!("there is no project `{from}`; see `arac memory projects`"));
            }
            if asked.apply {
                let emptied = vault::sessions(db, &self.home, &from)?;
                projects::merge(db, &from, &to)?;
                vault::rewrite_all(
                    db,
                    &self.home,
                    &[vault::sessions(db, &self.home, &to)?, emptied].concat(),
                )?;
            }
            Ok(counts)
        })?;
        self.home.bell().ring();
        Ok(MemoryMerged { from: Some(counts), to, applied: asked.apply })
    }

    pub fn stats(&self) -> Result<MemoryStats> {
        let (db, scope) = (self.db, self.named.as_deref().unwrap_or(ALL));
        let of_scope = within(scope);
        let tally = |column: &str, rows: &str| {
            let sql = format!(
                "SELECT {column}, count(*) FROM {rows} WHERE {of_scope} GROUP BY 1 ORDER BY 2 DESC, 1"
            );
            db.all(&sql, &[&scope], |row| {
                Ok(MemoryTally { name: row.get(0)?, count: row.get::<_, u32>(1)?.into() })
            })
        };
        let expired = format!("SELECT count(*) FROM memories WHERE {of_scope} AND expires_at <= ?2");
        Ok(MemoryStats {
            counts: Some(projects::counts(db, scope)?),
            expired: db.number(&expired, &[&scope, &now()])? as u64,
            anchors: db.number(&format!("SELECT count(*) FROM anchors WHERE {of_scope}"), &[&scope])? as u64,
            categories: tally("category", "memories")?,
            vectors: tally("model", "vectors JOIN memories ON memories.no = memory")?,
            bytes: db.number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", &[])?
                as u64,
        })
    }

    pub fn sessions(&self) -> Result<MemorySessions> {
        Ok(MemorySessions { sessions: vault::sessions(self.db, &self.home, self.scope())? })
    }
}

pub fn change_home(change: &MemoryHomeChange, working_folder: &Path) -> Result<()> {
    match (change.set_home.as_str(), change.clear_home) {
        ("", false) => Ok(()),
        ("", true) => Home::choose(None),
        (folder, false) => Home::choose(Some(working_folder.join(folder).components().collect())),
        (_, true) => invalid("set the home or clear it, not both"),
    }
}

pub fn config(home: &Home, settings: &MemorySettings, cleaner: &Cleaner, project: String) -> MemoryConfig {
    MemoryConfig {
        home: home.folder.display().to_string(),
        chosen_by: home.chosen_by.to_owned(),
        settings_file: home.settings_file().display().to_string(),
        settings_json: cleaner.redact(&serde_json::to_string_pretty(settings).expect("plain data")),
        project,
    }
}
