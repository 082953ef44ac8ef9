//! The tools `memory_*`.

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Memory, MemoryChange, MemoryQuery};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::tool;
use crate::tools::schema::one_or_many;

/// Save what a later conversation should know: a decision and its reason, a bug's cause, a convention.
/// Name the code in `resources`, and whoever reads that code is shown the memory.
#[derive(Deserialize, JsonSchema)]
pub struct MemorySave {
    /// At most 60 characters
    title: String,
    /// The fact, in a sentence or two
    what: String,
    #[serde(flatten)]
    fields: Fields,
    /// Default: this repository's
    #[serde(default)]
    project: String,
}

/// Change some fields of a memory. Giving `resources` again also confirms it for the code as it is now.
#[derive(Deserialize, JsonSchema)]
pub struct MemoryUpdate {
    /// Its ID, or the start of that
    memory_id: String,
    /// At most 60 characters
    title: Option<String>,
    /// The fact
    what: Option<String>,
    #[serde(flatten)]
    fields: Fields,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Fields {
    /// The reason
    why: Option<String>,
    /// What follows from it
    impact: Option<String>,
    /// Anything longer; shown only when asked for
    details: Option<String>,
    /// decision, bug, pattern, learning, context, poc or milestone
    category: Option<String>,
    /// Declarations or source files, named as for `read`
    #[serde(default, deserialize_with = "given_list")]
    resources: Option<Vec<String>>,
    /// Words to find it by
    #[serde(default, deserialize_with = "given_list")]
    tags: Option<Vec<String>>,
    /// Other paths
    #[serde(default, deserialize_with = "given_list")]
    related_files: Option<Vec<String>>,
    /// Who wrote it
    source: Option<String>,
    /// The journey that it is part of
    journey_id: Option<String>,
    /// Days until it expires
    ttl_days: Option<u32>,
    /// From 0 to 1
    confidence: Option<f64>,
}

impl Fields {
    /// Of the fields that were given.
    fn change(self, id: String, title: Option<String>, what: Option<String>) -> MemoryChange {
        let Value::Object(mut given) = json!(self) else { unreachable!("a struct is an object") };
        given.extend([("title".to_owned(), json!(title)), ("what".to_owned(), json!(what))]);
        given.retain(|_, value| !value.is_null());
        let fields = given.keys().cloned().collect();
        let values = serde_json::from_value(given.into()).expect("each field is one of a memory's");
        MemoryChange { values: Some(Memory { id, ..values }), fields }
    }
}

fn given_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<String>>, D::Error> {
    one_or_many(deserializer).map(Some)
}

tool!(MemorySave, Adds, |it| {
    let memory = it.fields.change(String::new(), Some(it.title), Some(it.what)).values;
    (it.project, Command::Save(memory.unwrap_or_default()))
});

tool!(MemoryUpdate, Replaces, |it| (
    String::new(),
    Command::Update(it.fields.change(it.memory_id, it.title, it.what))
));

/// Find saved memories by words and meaning, the best first.
#[derive(Deserialize, JsonSchema)]
pub struct MemorySearch {
    /// Plain words
    query: String,
    /// Default: 5
    limit: Option<u32>,
    /// Default: this repository's. `*` means all
    #[serde(default)]
    project: String,
}

tool!(MemorySearch, Reads, |it| {
    (it.project, Command::Search(MemoryQuery { query: it.query, limit: it.limit, ..MemoryQuery::default() }))
});

/// Get the project's latest memories and active journeys, as at the start of a task.
#[derive(Deserialize, JsonSchema)]
pub struct MemoryContext {
    /// What the task is about; memories on that come first
    #[serde(default)]
    query: String,
    /// Default: 10
    limit: Option<u32>,
    /// minimal, standard or full. Default: standard
    #[serde(default)]
    detail: String,
    /// Default: this repository's. `*` means all
    #[serde(default)]
    project: String,
}

tool!(MemoryContext, Reads, |it| {
    let MemoryContext { query, limit, detail, project } = it;
    (project, Command::Context(MemoryQuery { query, limit, detail, words_only: false }))
});

/// Show all of one memory, and whether its code has changed since.
#[derive(Deserialize, JsonSchema)]
pub struct MemoryDetails {
    /// Its ID, or the start of that
    memory_id: String,
}

tool!(MemoryDetails, Reads, |it| (String::new(), Command::Details(it.memory_id)));

/// Delete a memory for good.
#[derive(Deserialize, JsonSchema)]
pub struct MemoryDelete {
    /// Its ID, or the start of that
    memory_id: String,
}

tool!(MemoryDelete, Changes, |it| (String::new(), Command::Delete(it.memory_id)));
