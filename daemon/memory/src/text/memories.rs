//! Memories and journeys in words.

use aracne_proto::v1::{JourneyDetails, JourneyList, Memory, MemoryDetails, MemoryHits, MemorySaved};
use aracne_query::{Ink, Note};

use super::Text;
use crate::clean::brief;
use crate::notes::gist;
use crate::project::ALL;
use crate::store::date;

const MAX_UPDATE_CHARS: usize = 160;
const MAX_CODE_CHARS: usize = 160;

impl Text {
    pub fn saved(&mut self, it: &MemorySaved, is_new: bool) {
        let Some(memory) = &it.memory else { return };
        self.put(if is_new { "Saved " } else { "Updated " }).id(&memory.id);
        self.put(format!(" in {}: {}\n", memory.project, memory.title));
        self.field("", "Anchored to", memory.resources.join(", "));
        it.warnings.iter().for_each(|it| self.note(format!("{}: {}", it.kind, it.message)));
    }

    pub fn details(&mut self, it: &MemoryDetails) {
        let Some(memory) = &it.memory else { return };
        self.ink(Ink::Heading, &memory.title)
            .flag(it.expired, "expired")
            .superseded(&it.superseded_by)
            .put("\n");
        self.ink(Ink::Id, &memory.id).put(format!(" ({}, {})\n", memory.category, memory.project));
        let anchors = it.anchors.iter().map(|anchor| match anchor.state.as_str() {
            "changed" => format!("{} [the code has changed since]", anchor.resource),
            "lost" => format!("{} [gone]", anchor.resource),
            _ => anchor.resource.clone(),
        });
        self.whole(memory, "", anchors.collect());
        self.field("", "Created", &memory.created_at);
        self.field(
            "",
            "Updated",
            if memory.updated_at == memory.created_at { "" } else { &memory.updated_at },
        );
    }

    pub fn found(&mut self, it: &MemoryHits, is_context: bool) {
        let place = if it.project == ALL { "any project" } else { &it.project };
        if it.hits.is_empty() {
            self.note(if is_context {
                format!("no memories in {place}")
            } else {
                format!("no memory in {place} matches")
            });
        }
        for (hit, memory) in it.hits.iter().filter_map(|hit| Some((hit, hit.memory.as_ref()?))) {
            let project = if it.project == ALL { format!("{}, ", memory.project) } else { String::new() };
            self.put("- ").id(&memory.id).put(format!(
                " ({project}{}, {})",
                memory.category,
                date(&memory.created_at)
            ));
            self.superseded(&hit.superseded_by).put(" ");
            if it.detail == "standard" {
                self.put(gist(&memory.title, &memory.what, &memory.why)).put("\n");
                self.field("  ", "Code", brief(&memory.resources.join(", "), MAX_CODE_CHARS));
            } else {
                self.put(&memory.title).put("\n");
            }
            if it.detail == "full" {
                self.whole(memory, "  ", memory.resources.clone());
            }
        }
        if !it.journeys.is_empty() {
            self.ink(Ink::Heading, "Active journeys:").put("\n");
            it.journeys.iter().for_each(|journey| self.put("- ").journey_line(journey));
        }
        if let Some(why) = &it.why_words_only {
            self.note(format!("searched by words only: {why}"));
        } else if it.pending > 0 {
            self.note(format!(
                "{} memories have no vector yet, and are found by words only; run `arac memory reindex`",
                it.pending
            ));
        }
    }

    pub fn journey(&mut self, it: &JourneyDetails, is_whole: bool) {
        let Some(journey) = it.journey.as_ref().filter(|_| is_whole) else {
            return self.put("Journey ").journey_line(it);
        };
        self.ink(Ink::Heading, &journey.title).flag(it.stale, "stale").put("\n").ink(Ink::Id, &journey.id);
        self.put(format!(
            " ({}, {}, since {})\n",
            journey.status,
            journey.project,
            date(&journey.created_at)
        ));
        self.field("", "Linear", &journey.linear_issue_id);
        journey.updates.iter().for_each(|update| self.field("", date(&update.created_at), &update.text));
        self.field("", "Summary", &journey.summary);
        it.linked.iter().for_each(|step| self.step(step));
    }

    pub fn journeys(&mut self, it: &JourneyList) {
        if it.journeys.is_empty() && it.more == 0 {
            self.note("no journeys");
        }
        it.journeys.iter().for_each(|journey| self.put("- ").journey_line(journey));
        self.more(it.more);
    }

    fn journey_line(&mut self, it: &JourneyDetails) {
        let Some(journey) = &it.journey else { return };
        self.id(&journey.id)
            .put(format!(" ({}, {})", journey.status, date(&journey.updated_at)))
            .flag(it.stale, "stale");
        self.put(" ").put(brief(&journey.title, MAX_UPDATE_CHARS));
        let latest =
            Some(&journey.summary).filter(|it| !it.is_empty()).or(journey.updates.last().map(|it| &it.text));
        self.put(latest.map(|text| format!(": {}", brief(text, MAX_UPDATE_CHARS))).unwrap_or_default())
            .put("\n");
    }

    fn superseded(&mut self, by: &str) -> &mut Text {
        self.flag(!by.is_empty(), format!("superseded by {}", Note::short_id(by)))
    }

    fn whole(&mut self, it: &Memory, indent: &str, code: Vec<String>) {
        for (name, value) in
            [("What", &it.what), ("Why", &it.why), ("Impact", &it.impact), ("Details", &it.details)]
        {
            self.field(indent, name, value);
        }
        for (name, items) in [("Code", &code), ("Files", &it.related_files), ("Tags", &it.tags)] {
            self.field(indent, name, items.join(", "));
        }
        self.field(indent, "Source", &it.source);
        self.field(indent, "Journey", Note::short_id(&it.journey_id));
        self.field(indent, "Confidence", it.confidence.map(|it| it.to_string()).unwrap_or_default());
        self.field(indent, "Days to live", it.ttl_days.map(|it| it.to_string()).unwrap_or_default());
    }
}
