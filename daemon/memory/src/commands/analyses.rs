//! `analyze` and `insights`.

use std::collections::BTreeMap;

use aracne_proto::v1::{Insight, InsightFilter, InsightList, MemoryRoutine};
use aracne_query::Note;
use serde_json::Value;

use super::{Call, page};
use crate::clean::brief;
use crate::store::{artifacts, date, days_ago, entities, insights, journeys, projects};
use crate::{Result, plugin, project};

const WEEKS: u32 = 4;
/// How many lines an insight's list has.
const LISTED: usize = 50;

impl Call<'_> {
    pub fn analyze(&self, asked: &MemoryRoutine) -> Result<InsightList> {
        let (name, project) = (asked.name.trim(), self.project()?);
        let mut found = match name {
            "velocity" => self.velocity(project)?,
            "health" => self.health(project)?,
            "ci_flakes" | "ci-flakes" => self.ci_flakes(project)?,
            _ => plugin::items(self.ask_plugin("analyze", name, &asked.arguments)?, "insights")?,
        };
        let name = if name == "ci-flakes" { "ci_flakes" } else { name };
        found.iter_mut().try_for_each(|it| insights::tidy(it, &self.cleaner))?;
        self.db.write(|| insights::replace(self.db, project, name, found))?;
        let mut insights = insights::list(self.db, project)?;
        insights.retain(|it| it.insight_type == name);
        Ok(InsightList { insights, more: 0 })
    }

    pub fn insights(&self, filter: &InsightFilter) -> Result<InsightList> {
        let mut all = insights::list(self.db, self.scope())?;
        all.retain(|it| filter.include_acknowledged || !it.acknowledged);
        let (insights, more) = page(all, filter.limit);
        Ok(InsightList { insights, more })
    }

    pub fn acknowledge(&self, typed: &str) -> Result<InsightList> {
        let id = entities::find(self.db, "insight", typed, self.scope())?.id;
        self.db.run("UPDATE insights SET acknowledged = true WHERE id = ?1", &[&id])?;
        let insights = self.db.all(&format!("{} WHERE id = ?1", insights::SELECT), &[&id], insights::read)?;
        Ok(InsightList { insights, more: 0 })
    }

    fn velocity(&self, project: &str) -> Result<Vec<Insight>> {
        let since = days_ago(7 * WEEKS);
        let commits = artifacts::of_type(self.db, project, "commit", &since)?;
        let (mut authors, mut lines) = (BTreeMap::<String, usize>::new(), [0; 2]);
        for data in commits.iter().map(artifacts::raw_data) {
            *authors.entry(brief(data["author"].as_str().unwrap_or("unknown"), 60)).or_default() += 1;
            for file in data["files"].as_array().into_iter().flatten() {
                lines = [
                    lines[0] + file["added"].as_u64().unwrap_or(0),
                    lines[1] + file["deleted"].as_u64().unwrap_or(0),
                ];
            }
        }
        let mut authors = Vec::from_iter(authors);
        authors.sort_by_key(|it| std::cmp::Reverse(it.1));
        let authors: Vec<_> = authors.iter().take(5).map(|(name, count)| format!("{name} {count}")).collect();
        let from =
            |weeks: u32| commits.len() - commits.partition_point(|it| it.created_at < days_ago(7 * weeks));
        let weekly: Vec<_> = (0..WEEKS)
            .rev()
            .map(|week| (from(week + 1) - if week == 0 { 0 } else { from(week) }).to_string())
            .collect();

        let count = |rows: &str| {
            self.db.number(&format!("SELECT count(*) FROM {rows} AND project = ?1"), &[&project, &since])
        };
        let any = "SELECT max(created_at) FROM artifacts WHERE project = ?1 AND artifact_type = 'commit'";
        let mut body =
            vec![match self.db.first(any, &[&project], |row| row.get::<_, Option<String>>(0))?.flatten() {
                None => "No commit has been ingested; run `arac memory ingest git`.".to_owned(),
                Some(latest) => format!(
                    "Commits a week, the latest last: {}. The newest that was ingested is of {}.",
                    weekly.join(", "),
                    date(&latest)
                ),
            }];
        if !commits.is_empty() {
            body.push(format!(
                "Lines: +{} -{}. Commits by author: {}.",
                lines[0],
                lines[1],
                authors.join(", ")
            ));
        }
        body.push(format!(
            "Memories saved: {}. Journeys completed: {}.",
            count("memories WHERE created_at >= ?2")?,
            count("journeys WHERE status = 'completed' AND updated_at >= ?2")?
        ));
        let title = format!("Ingested commits of the last {} days: {}", 7 * WEEKS, commits.len());
        Ok(vec![Insight { title, body: body.join("\n"), ..Insight::default() }])
    }

    fn health(&self, project: &str) -> Result<Vec<Insight>> {
        let mut lost = Vec::new();
        for (_, note, is_lost) in if project == self.own { self.anchors_here()? } else { Vec::new() } {
            if is_lost && note.superseded_by.is_empty() {
                let title = entities::named(self.db, "memory", &note.memory_id)?.title;
                lost.push(format!("{} {title} (was on {})", Note::short_id(&note.memory_id), note.resource));
            }
        }
        lost.sort();

        let active = journeys::list(self.db, project, "active")?.into_iter().map(|it| self.judged(it));
        let stale = active.filter(|it| it.stale).flat_map(|it| it.journey);
        let stale = stale
            .map(|it| format!("{} {} (since {})", Note::short_id(&it.id), it.title, date(&it.updated_at)));

        let mut orphans = self.db.texts(
            "SELECT 'memory ' || substr(id, 1, 8) || ' is in the missing journey ' || journey_id FROM memories
            WHERE journey_id != '' AND +project = ?1 AND journey_id NOT IN (SELECT id FROM journeys)",
            &[&project],
        )?;
        for (entity_type, table) in entities::TYPES.iter().filter_map(|it| Some((it, entities::table(it)?))) {
            for end in ["source", "target"] {
                let sql = format!(
                    "SELECT 'a link (' || relation || ') names the missing {entity_type} ' || {end}_id FROM links
                    WHERE project = ?1 AND {end}_type = '{entity_type}' AND {end}_id NOT IN (SELECT id FROM {table})"
                );
                orphans.extend(self.db.texts(&sql, &[&project])?);
            }
        }

        let bare = |name: &str| project::aliased(name, &self.settings).replace('-', "");
        let twins =
            projects::names(self.db)?.into_iter().filter(|it| it != project && bare(it) == bare(project));
        let split = twins.map(|name| format!("`arac memory merge-projects {name} {project}`"));

        let found = [
            listing("warning", "Memories whose declaration is gone", lost),
            listing("warning", "Projects that look like this one", split.collect()),
            listing("warning", "Orphans", orphans),
            listing("info", "Stale journeys", stale.collect()),
        ];
        Ok(found.into_iter().flatten().collect())
    }

    /// A workflow is flaky where the same commit, on the same event, both failed and passed.
    fn ci_flakes(&self, project: &str) -> Result<Vec<Insight>> {
        let runs: Vec<Value> =
            artifacts::of_type(self.db, project, "ci_run", "")?.iter().map(artifacts::raw_data).collect();
        if runs.is_empty() {
            let (title, body) =
                ("No run of CI has been ingested".to_owned(), "Run `arac memory ingest gha`.".to_owned());
            return Ok(vec![Insight { title, body, ..Insight::default() }]);
        }
        let mut workflows = BTreeMap::<&str, BTreeMap<(&str, &str), Vec<&Value>>>::new();
        for run in &runs {
            let [name, commit, event] =
                ["name", "head_sha", "event"].map(|key| run[key].as_str().unwrap_or_default());
            if !commit.is_empty() {
                workflows.entry(name).or_default().entry((commit, event)).or_default().push(run);
            }
        }
        let flaky = workflows.into_iter().filter_map(|(name, commits)| {
            let lines = commits.iter().filter_map(|((commit, _), runs)| {
                let passed = runs.iter().find(|it| it["conclusion"] == "success")?;
                let how = match passed["run_attempt"].as_u64() {
                    _ if runs
                        .iter()
                        .any(|it| it["conclusion"] == "failure" || it["conclusion"] == "timed_out") =>
                    {
                        "both failed and passed".to_owned()
                    }
                    Some(attempt @ 2..) => format!("passed on attempt {attempt}"),
                    _ => return None,
                };
                Some(format!("{} {how}", &commit[..commit.floor_char_boundary(10)]))
            });
            let lines: Vec<String> = lines.collect();
            let severity =
                if lines.len() >= 3 && lines.len() * 5 >= commits.len() { "critical" } else { "warning" };
            let name = if name.is_empty() { "A workflow with no name".to_owned() } else { brief(name, 100) };
            listing(severity, &format!("{name} may be flaky; of {} commits", commits.len()), lines)
        });
        Ok(flaky.collect())
    }
}

/// Nothing if there are no lines.
fn listing(severity: &str, title: &str, lines: Vec<String>) -> Option<Insight> {
    let more = (lines.len() > LISTED).then(|| format!("… {} more", lines.len() - LISTED));
    let body: Vec<_> = lines.iter().take(LISTED).map(|line| format!("- {line}")).chain(more).collect();
    let (title, severity) = (format!("{title}: {}", lines.len()), severity.to_owned());
    (!lines.is_empty()).then(|| Insight { title, body: body.join("\n"), severity, ..Insight::default() })
}
