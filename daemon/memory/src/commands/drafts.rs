//! `draft`: Markdown from what is stored. No model writes any of it.

use aracne_proto::v1::{Memory, MemoryDraft, MemoryRoutine, MemoryTraceStep};

use super::Call;
use crate::store::memories::{self, Stored};
use crate::store::{date, entities, journeys};
use crate::{Result, failed, invalid};

/// How many of a project's latest memories its post tells of.
const LATEST: usize = 50;
const HEADINGS: [(&str, &str); 7] = [
    ("context", "Background"),
    ("poc", "Experiments"),
    ("decision", "Decisions"),
    ("bug", "Bugs"),
    ("pattern", "Patterns"),
    ("learning", "What we learned"),
    ("milestone", "Milestones"),
];

/// Paragraphs.
#[derive(Default)]
struct Page(Vec<String>);

impl Call<'_> {
    pub fn draft(&self, asked: &MemoryRoutine) -> Result<MemoryDraft> {
        let page = match (asked.name.trim(), &asked.arguments[..]) {
            ("blog", []) => self.blog_of_project()?,
            ("blog", [journey]) => self.blog_of_journey(journey)?,
            ("adr", [memory]) => self.adr(self.memory(memory)?)?,
            ("blog", _) => return invalid("`blog` takes one journey's ID, or none"),
            ("adr", _) => return invalid("`adr` takes one memory's ID"),
            (name, arguments) => {
                let answer = self.ask_plugin("draft", name, arguments)?;
                let markdown = answer["markdown"]
                    .as_str()
                    .ok_or_else(|| failed("the plug-in's answer has no `markdown`"))?;
                let mut markdown = markdown.to_owned();
                self.cleaner.text("markdown", &mut markdown)?;
                Page(vec![markdown])
            }
        };
        Ok(MemoryDraft { markdown: page.0.join("\n\n") + "\n" })
    }

    fn blog_of_journey(&self, typed: &str) -> Result<Page> {
        let (it, mut page) = (self.journey(typed)?, Page::default());
        page.add(format!("# {}", it.title));
        page.add(format!(
            "*{}, {} to {}; {}.*",
            it.project,
            date(&it.created_at),
            date(&it.updated_at),
            it.status
        ));
        page.add(&it.summary);
        page.section(
            "How it went",
            &list(it.updates.iter().map(|it| format!("{}: {}", date(&it.created_at), it.text))),
        );
        let sql = memories::select("journey_id = ?1 AND journey_id != ''");
        let mut told = self.db.all(&sql, &[&it.id], memories::read)?;
        let (near, _) = self.walk(&entities::named(self.db, "journey", &it.id)?, 2)?;
        for linked in near.iter().filter(|it| it.depth == 1).flat_map(|it| &it.entity) {
            if linked.entity_type == "memory" && told.iter().all(|it| it.memory.id != linked.id) {
                told.extend(memories::by_id(self.db, &linked.id)?);
            }
        }
        page.memories(told);
        let artifacts = near.iter().flat_map(|it| &it.entity).filter(|it| it.entity_type == "artifact");
        page.section("References", &list(artifacts.map(|it| it.title.clone())));
        Ok(page)
    }

    fn blog_of_project(&self) -> Result<Page> {
        let (project, mut page) = (self.project()?, Page::default());
        let sql = memories::select(&format!("project = ?1 ORDER BY created_at DESC LIMIT {LATEST}"));
        let (told, ended) =
            (self.db.all(&sql, &[&project], memories::read)?, journeys::list(self.db, project, "completed")?);
        if told.is_empty() && ended.is_empty() {
            return invalid(format!("`{project}` has no memory and no completed journey to tell of"));
        }
        page.add(format!("# Notes from {project}"));
        let ended = ended
            .iter()
            .take(LATEST)
            .map(|it| format!("**{}** ({}) {}", it.title, date(&it.updated_at), it.summary));
        page.section("What was done", &list(ended));
        page.memories(told);
        Ok(page)
    }

    fn adr(&self, stored: Stored) -> Result<Page> {
        let (it, mut page) = (&stored.memory, Page::default());
        let status = match stored.superseded_by.as_str() {
            "" if stored.is_expired() => "Expired".to_owned(),
            "" => "Accepted".to_owned(),
            later => format!("Superseded by “{}”", entities::named(self.db, "memory", later)?.title),
        };
        page.add(format!("# {}", it.title));
        page.add(format!("Date: {}", date(&it.created_at)));
        let (near, _) = self.walk(&entities::named(self.db, "memory", &it.id)?, 1)?;
        let related = near.iter().filter_map(|MemoryTraceStep { relation, outgoing, entity, .. }| {
            let (other, relation) =
                (entity.as_ref().filter(|it| !it.title.is_empty())?, relation.replace('_', " "));
            Some(match outgoing {
                true => format!("This, {relation}: {}", other.title),
                false => format!("{}, {relation}: this", other.title),
            })
        });
        let code = it.resources.iter().chain(&it.related_files).map(|name| format!("`{name}`"));
        page.section("Status", &status);
        page.section("Context", &it.why);
        page.section("Decision", &it.what);
        page.section("Consequences", &it.impact);
        page.section("Details", &it.details);
        page.section("Code", &list(code));
        page.section("Related", &list(related));
        Ok(page)
    }
}

impl Page {
    fn add(&mut self, paragraph: impl Into<String>) {
        self.0.extend(Some(paragraph.into()).filter(|it| !it.is_empty()));
    }

    /// Left out if there is nothing to say.
    fn section(&mut self, heading: &str, text: &str) {
        if !text.is_empty() {
            self.0.extend([format!("## {heading}"), text.to_owned()]);
        }
    }

    /// By category, the earliest first.
    fn memories(&mut self, mut all: Vec<Stored>) {
        all.retain(|it| !it.is_expired());
        all.sort_by(|one, other| one.memory.created_at.cmp(&other.memory.created_at));
        for (category, heading) in HEADINGS {
            let mut part = Page::default();
            for Stored { memory, superseded_by, .. } in all.iter().filter(|it| it.memory.category == category)
            {
                let Memory { title, what, why, impact, details, .. } = memory;
                part.add(format!(
                    "### {title}{}",
                    if superseded_by.is_empty() { "" } else { " (since superseded)" }
                ));
                part.add(what);
                for (label, text) in
                    [("Why", why), ("Impact", impact)].into_iter().filter(|it| !it.1.is_empty())
                {
                    part.add(format!("**{label}:** {text}"));
                }
                part.add(details);
            }
            self.section(heading, &part.0.join("\n\n"));
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("- {}", item.trim_end().replace('\n', "\n  "))).collect::<Vec<_>>().join("\n")
}
