//! The tools that ingest, analyse, link, trace and draft.

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{InsightFilter, MemoryIngestion, MemoryLink, MemoryRoutine, MemoryTraceStart};
use schemars::JsonSchema;
use serde::Deserialize;

use super::tool;

/// Store the latest commits, and link each to the declarations that it touched.
#[derive(Deserialize, JsonSchema)]
pub struct IngestGit {
    /// Default: this repository
    #[serde(default)]
    repo_path: String,
    /// Default: 100. 0 means all
    max_count: Option<u32>,
}

tool!(IngestGit, Adds, |it| ingest(
    "git",
    MemoryIngestion { repo_path: it.repo_path, max_count: it.max_count, ..Default::default() }
));

/// Store the runs of GitHub Actions. Needs GITHUB_TOKEN.
#[derive(Deserialize, JsonSchema)]
pub struct IngestGha {
    /// Default: that of the remote `origin`
    #[serde(default)]
    owner: String,
    /// Default: the same
    #[serde(default)]
    repo: String,
}

tool!(IngestGha, Adds, open_world: true, |it| ingest("gha", MemoryIngestion { owner: it.owner, repo: it.repo, ..Default::default() }));

/// Store Linear's issues. Needs LINEAR_API_KEY.
#[derive(Deserialize, JsonSchema)]
pub struct IngestLinear {
    /// A team's UUID or key. Default: all teams
    #[serde(default)]
    team_id: String,
}

tool!(IngestLinear, Adds, open_world: true, |it| ingest("linear", MemoryIngestion { team_id: it.team_id, ..Default::default() }));

/// Analyse the project's memories and artifacts, and keep what is found as insights.
#[derive(Deserialize, JsonSchema)]
pub struct Analyze {
    /// velocity, health, ci_flakes, or an installed plug-in
    plugin_name: String,
    /// Default: this repository's
    #[serde(default)]
    project: String,
}

tool!(Analyze, Adds, |it| (
    it.project,
    Command::Analyze(MemoryRoutine { name: it.plugin_name, arguments: Vec::new() })
));

/// List the insights that are not acknowledged, the gravest first.
#[derive(Deserialize, JsonSchema)]
pub struct Insights {
    /// Default: 20
    limit: Option<u32>,
    /// Default: this repository's. `*` means all
    #[serde(default)]
    project: String,
}

tool!(Insights, Reads, |it| (
    it.project,
    Command::Insights(InsightFilter { include_acknowledged: false, limit: it.limit })
));

/// Acknowledge an insight, so that it is listed no more.
#[derive(Deserialize, JsonSchema)]
pub struct InsightsAck {
    /// Its ID, or the start of that
    insight_id: String,
}

tool!(InsightsAck, Replaces, |it| (String::new(), Command::Acknowledge(it.insight_id)));

/// Link two things. A memory that `supersedes` another takes its place in context.
#[derive(Deserialize, JsonSchema)]
pub struct Link {
    /// memory, journey, artifact or resource. Default: found from the ID
    #[serde(default)]
    source_type: String,
    /// An ID or its start; for an artifact also a commit's hash or a ticket's key
    source_id: String,
    /// As `source_type`
    #[serde(default)]
    target_type: String,
    /// As `source_id`
    target_id: String,
    /// led_to, informed_by, resulted_in, part_of, supersedes or references
    relation: String,
}

tool!(Link, Adds, |it| {
    let Link { source_type, source_id, target_type, target_id, relation } = it;
    let link =
        MemoryLink { source_type, source_id, target_type, target_id, relation, ..MemoryLink::default() };
    (String::new(), Command::Link(link))
});

/// Follow links both ways. From a resource it shows the memories and commits behind that code.
#[derive(Deserialize, JsonSchema)]
pub struct Trace {
    /// memory, journey, artifact or resource
    entity_type: String,
    /// An ID or its start
    entity_id: String,
    /// Default: 5
    max_depth: Option<u32>,
}

tool!(Trace, Reads, |it| {
    let Trace { entity_type, entity_id, max_depth } = it;
    (String::new(), Command::Trace(MemoryTraceStart { entity_type, entity_id, max_depth }))
});

/// Draft a blog post in Markdown, from a journey or else from a project's memories.
#[derive(Deserialize, JsonSchema)]
pub struct DraftBlog {
    /// Its ID, or the start of that
    journey_id: Option<String>,
    /// Default: this repository's
    #[serde(default)]
    project: String,
}

tool!(DraftBlog, Reads, |it| (it.project, draft("blog", it.journey_id.filter(|id| !id.is_empty()))));

/// Draft an architecture decision record in Markdown, from a memory.
#[derive(Deserialize, JsonSchema)]
pub struct DraftAdr {
    /// Its ID, or the start of that
    memory_id: String,
}

tool!(DraftAdr, Reads, |it| (String::new(), draft("adr", Some(it.memory_id))));

fn ingest(source: &str, options: MemoryIngestion) -> (String, Command) {
    (String::new(), Command::Ingest(MemoryIngestion { source: source.to_owned(), ..options }))
}

fn draft(name: &str, id: Option<String>) -> Command {
    Command::Draft(MemoryRoutine { name: name.to_owned(), arguments: id.into_iter().collect() })
}
