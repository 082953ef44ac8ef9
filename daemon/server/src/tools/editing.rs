//! `edit`, `write` and `warnings_list`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::aracne_server::Aracne;
use aracne_proto::v1::{Caller, EditRequest, ListWarningsRequest, Rendered, StringEdit, WriteRequest};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result, Status};

use super::{Effect, Group, Tool};
use crate::service::Service;

/// List the code that no longer fits what it refers to: calls of a changed signature, uses of what
/// is missing or removed, and interfaces that a type fails to provide.
#[derive(Deserialize, JsonSchema)]
pub struct WarningsList {
    /// Only warnings with this source
    #[serde(default)]
    source_id: String,
    /// Only warnings with this target
    #[serde(default)]
    target_id: String,
    /// Only one kind: use_missing_node, node_removed, signature_changed or interface_conflict
    #[serde(default)]
    kind: String,
    /// Include the calls on receivers of unknown type, which may be broken
    #[serde(default)]
    possible: bool,
}

impl Tool for WarningsList {
    const NAME: McpTool = McpTool::WarningsList;
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let WarningsList { source_id: source, target_id: target, kind, possible } = self;
        let request = ListWarningsRequest { caller, source, target, kind, possible, ..Default::default() };
        Ok(service.list_warnings(Request::new(request)).await?.into_inner().rendered)
    }
}

/// Change a file, and hear which callers that breaks. Give `file_path`, `old_string` and `new_string`;
/// or a declaration's `id` and what to do there; or a batch as `edits`, which is all or nothing.
#[derive(Deserialize, JsonSchema)]
pub struct Edit {
    /// From the repository's root. In a batch, for the edits that name no file
    file_path: Option<String>,
    /// The exact text, which must occur once unless `replace_all` is set
    old_string: Option<String>,
    /// What takes its place; empty to delete
    new_string: Option<String>,
    /// Replace every occurrence
    #[serde(default)]
    replace_all: bool,
    /// A declaration, in place of the four above. Takes one of the next four
    id: Option<String>,
    /// Its new text, which is indented to fit
    replace: Option<String>,
    /// Text to put above it
    insert_before: Option<String>,
    /// Text to put below it
    insert_after: Option<String>,
    /// Delete it, with its comment
    #[serde(default)]
    delete: bool,
    /// Applied in order. Each has the parameters above
    #[serde(default)]
    edits: Vec<OneEdit>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OneEdit {
    file_path: Option<String>,
    old_string: Option<String>,
    new_string: Option<String>,
    replace_all: Option<bool>,
    id: Option<String>,
    replace: Option<String>,
    insert_before: Option<String>,
    insert_after: Option<String>,
    delete: Option<bool>,
}

impl Tool for Edit {
    const NAME: McpTool = McpTool::Edit;
    const GROUP: Group = Group::Generic;
    const EFFECT: Effect = Effect::Changes;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Edit {
            file_path,
            old_string,
            new_string,
            replace_all,
            id,
            replace,
            insert_before,
            insert_after,
            delete,
            edits,
        } = self;
        let is_single = delete
            || [&old_string, &new_string, &id, &replace, &insert_before, &insert_after]
                .iter()
                .any(|it| it.is_some());
        let (replace_all, delete) = (Some(replace_all), Some(delete));
        let only = OneEdit {
            file_path: file_path.clone(),
            old_string,
            new_string,
            replace_all,
            id,
            replace,
            insert_before,
            insert_after,
            delete,
        };
        let is_whole = |it: &OneEdit| it.id.is_some() || it.old_string.is_some() && it.new_string.is_some();
        let is_ambiguous = is_single != edits.is_empty();
        let batch = if is_single { vec![only] } else { edits };
        if let Some(index) = batch.iter().position(|it| !is_single && !is_whole(it)) {
            let missing = if batch[index].old_string.is_none() { "old_string" } else { "new_string" };
            return Err(Status::invalid_argument(format!(
                "nothing was written: edits[{index}]: missing field `{missing}`"
            )));
        }
        if is_ambiguous || !batch.iter().all(is_whole) {
            return Err(Status::invalid_argument(
                "nothing was written: give either old_string and new_string, or id, or edits",
            ));
        }
        let edits = batch.into_iter().map(|it| StringEdit {
            file_path: it
                .file_path
                .or_else(|| file_path.clone().filter(|_| it.id.is_none()))
                .unwrap_or_default(),
            old_string: it.old_string.unwrap_or_default(),
            new_string: it.new_string.unwrap_or_default(),
            replace_all: it.replace_all.unwrap_or_default(),
            id: it.id.unwrap_or_default(),
            replace: it.replace,
            insert_before: it.insert_before,
            insert_after: it.insert_after,
            delete: it.delete.unwrap_or_default(),
        });
        let request = EditRequest { caller, edits: edits.collect(), ..Default::default() };
        Ok(service.edit(Request::new(request)).await?.into_inner().rendered)
    }
}

/// Create or overwrite a file, with its folders, and hear which callers that breaks.
#[derive(Deserialize, JsonSchema)]
pub struct Write {
    /// From the repository's root
    file_path: String,
    /// All of the file
    content: String,
}

impl Tool for Write {
    const NAME: McpTool = McpTool::Write;
    const GROUP: Group = Group::Generic;
    const EFFECT: Effect = Effect::Replaces;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Write { file_path, content } = self;
        let request = WriteRequest { caller, file_path, content: content.into(), ..Default::default() };
        Ok(service.write(Request::new(request)).await?.into_inner().rendered)
    }
}
