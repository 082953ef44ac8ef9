//! Links, insights and the store as a whole in words.

use aracne_proto::v1::{
    InsightList, MemoryConfig, MemoryCounts, MemoryEntity, MemoryImported, MemoryIngested, MemoryLink,
    MemoryMerged, MemoryProjects, MemoryReindexed, MemorySessions, MemoryStats, MemoryTally, MemoryTrace,
    MemoryTraceStep,
};
use aracne_query::Ink;

use super::Text;

impl Text {
    pub fn entity(&mut self, it: &MemoryEntity) -> &mut Text {
        self.end(&it.entity_type, &it.id);
        match it.title.as_str() {
            "" => self.flag(it.entity_type != "resource", "missing"),
            title => self.put(" ").put(title),
        }
    }

    pub fn link(&mut self, it: &MemoryLink) {
        self.put("Linked: ").end(&it.source_type, &it.source_id).put(format!(" {} ", it.relation));
        self.end(&it.target_type, &it.target_id).put("\n");
    }

    pub fn trace(&mut self, it: &MemoryTrace) {
        let Some(start) = &it.start else { return };
        self.entity(start).put("\n");
        self.branch(it, &start.id, 1);
        if it.truncated {
            self.ink(Ink::Faint, "… more; lower the depth, or start nearer").put("\n");
        }
        if it.unlinked > 0 {
            self.note(format!("{} commits are still to be linked to declarations", it.unlinked));
        }
    }

    /// The arrow points from the link's source to its target.
    pub fn step(&mut self, it: &MemoryTraceStep) {
        let arrow = if it.outgoing { format!("{} →", it.relation) } else { format!("← {}", it.relation) };
        let Some(entity) = &it.entity else { return };
        self.put("  ".repeat(it.depth as usize)).ink(Ink::Faint, arrow).put(" ").entity(entity).put("\n");
    }

    pub fn ingested(&mut self, it: &MemoryIngested) {
        let MemoryIngested { source, project, added, updated, unchanged, unlinked } = it;
        self.put(format!(
            "From {source} into {project}: {added} added, {updated} updated, {unchanged} unchanged.\n"
        ));
        if *unlinked > 0 {
            self.put(format!(
                "Still to be linked to declarations, by the repository's daemon: {unlinked}.\n"
            ));
        }
    }

    pub fn insights(&mut self, it: &InsightList, has_bodies: bool) {
        if it.insights.is_empty() && it.more == 0 {
            self.put("Nothing to report.\n");
        }
        for insight in &it.insights {
            self.id(&insight.id).put(format!(" ({}, {}) ", insight.severity, insight.insight_type));
            self.ink(Ink::Heading, &insight.title).flag(insight.acknowledged, "acknowledged").put("\n");
            insight
                .body
                .lines()
                .filter(|_| has_bodies)
                .for_each(|line| _ = self.put("  ").put(line).put("\n"));
        }
        self.more(it.more);
    }

    pub fn projects(&mut self, it: &MemoryProjects) {
        if it.projects.is_empty() {
            self.note("no projects yet");
        }
        it.projects.iter().for_each(|it| self.field("", &it.project, counts(it)));
    }

    pub fn merged(&mut self, it: &MemoryMerged) {
        let Some(from) = &it.from else { return };
        let verb = if it.applied { "Moved" } else { "Would move" };
        self.put(format!("{verb} from {} to {}: {}.\n", from.project, it.to, counts(from)));
        if !it.applied {
            self.put("Nothing has changed; pass --apply to do it.\n");
        }
    }

    pub fn stats(&mut self, it: &MemoryStats) {
        let tally = |all: &[MemoryTally]| {
            all.iter().map(|it| format!("{} {}", it.name, it.count)).collect::<Vec<_>>()
        };
        self.field("", "Stored", it.counts.as_ref().map(counts).unwrap_or_default());
        self.field("", "Categories", tally(&it.categories).join(", "));
        self.field("", "Expired", it.expired.to_string());
        self.field("", "Anchors", it.anchors.to_string());
        self.field("", "Vectors", tally(&it.vectors).join(", "));
        self.field("", "Database", format!("{} KiB", it.bytes / 1024));
    }

    pub fn sessions(&mut self, it: &MemorySessions) {
        if it.sessions.is_empty() {
            self.note("no memories yet");
        }
        for it in &it.sessions {
            self.put(format!("{} {} ({}) ", it.date, it.project, it.memories))
                .ink(Ink::Path, &it.path)
                .put("\n");
        }
    }

    pub fn reindexed(&mut self, it: &MemoryReindexed) {
        self.put(format!("Memories indexed by words and mirrored: {}.\n", it.memories));
        match &it.why_no_vectors {
            Some(why) => self.note(format!("no vectors were made: {why}")),
            None => _ = self.put(format!("Newly embedded: {}; model: {}\n", it.embedded, it.model)),
        }
    }

    pub fn config(&mut self, it: &MemoryConfig) {
        self.field("", "Home", format!("{} ({})", it.home, it.chosen_by));
        self.field("", "Project", &it.project);
        self.field("", "Settings", &it.settings_file);
        self.put(&it.settings_json).put("\n");
    }

    pub fn imported(&mut self, it: &MemoryImported) {
        self.put(format!(
            "Imported: {}. Unchanged: {}.\n",
            it.stored.as_ref().map(counts).unwrap_or_default(),
            it.unchanged
        ));
    }

    fn branch(&mut self, trace: &MemoryTrace, from: &str, depth: u32) {
        for step in trace.steps.iter().filter(|it| it.depth == depth && it.from == from) {
            self.step(step);
            step.entity.iter().for_each(|it| self.branch(trace, &it.id, depth + 1));
        }
    }

    fn end(&mut self, entity_type: &str, id: &str) -> &mut Text {
        self.put(entity_type).put(" ");
        if entity_type == "resource" { self.ink(Ink::Id, id) } else { self.id(id) }
    }
}

fn counts(it: &MemoryCounts) -> String {
    let MemoryCounts { memories, journeys, artifacts, links, insights, .. } = it;
    format!(
        "memories {memories}, journeys {journeys}, artifacts {artifacts}, links {links}, insights {insights}"
    )
}
