//! `read` and `grep`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::aracne_server::Aracne;
use aracne_proto::v1::{Caller, GrepMode, GrepRequest, ReadRequest, Rendered};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result, Status};

use super::schema::one_or_many;
use super::{Effect, Group, Tool};
use crate::service::Service;

/// Read functions, types or files by name. Gives their source, and one line on each thing that they
/// use. Ask for several at once. An unknown or ambiguous name gets candidates.
#[derive(Deserialize, JsonSchema)]
pub struct Read {
    /// Each an ID, the end of one (`Cart.add`), a path, `path:Name` or `path:10-20`
    #[serde(deserialize_with = "one_or_many")]
    ids: Vec<String>,
    /// Consider only this kind: function, method, struct, interface, file
    #[serde(default)]
    kind: String,
    /// Fold nothing, however long
    #[serde(default)]
    full: bool,
}

impl Tool for Read {
    const NAME: McpTool = McpTool::Read;
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Reads;
    const FAILS_FROM: u32 = 2;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Read { ids, kind, full } = self;
        if ids.is_empty() {
            return Err(Status::invalid_argument("`ids` is empty: name a declaration or a file"));
        }
        let request = ReadRequest { caller, ids, kind, full };
        Ok(service.read(Request::new(request)).await?.into_inner().rendered)
    }
}

/// Search the repository's text, and the names and descriptions of its declarations. Matches come
/// under the declaration that holds them, names first.
#[derive(Deserialize, JsonSchema)]
pub struct Grep {
    /// A regular expression
    pattern: String,
    /// Files and folders, or one ID. Default: the whole repository
    #[serde(default, deserialize_with = "one_or_many")]
    paths: Vec<String>,
    /// Search only files that match one of these
    #[serde(default, deserialize_with = "one_or_many")]
    glob: Vec<String>,
    /// Search one type of file, such as `go`, `py`, `ts` or `md`
    #[serde(default, rename = "type")]
    file_type: String,
    /// Ignore case
    #[serde(default)]
    ignore_case: bool,
    /// The pattern is plain text
    #[serde(default)]
    fixed_strings: bool,
    /// Match whole words
    #[serde(default)]
    word_regexp: bool,
    /// Matching lines (the default), the files that have any, or each file's count
    output_mode: Option<OutputMode>,
    /// Lines to show around each match
    #[serde(default)]
    context: u32,
    /// The most rows in all; -1 for no limit. Default: 200
    head_limit: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum OutputMode {
    Content,
    FilesWithMatches,
    Count,
}

impl Tool for Grep {
    const NAME: McpTool = McpTool::Grep;
    const GROUP: Group = Group::Generic;
    const EFFECT: Effect = Effect::Reads;
    const FAILS_FROM: u32 = 2;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let mode = match self.output_mode {
            None | Some(OutputMode::Content) => GrepMode::Content,
            Some(OutputMode::FilesWithMatches) => GrepMode::FilesWithMatches,
            Some(OutputMode::Count) => GrepMode::Count,
        };
        let request = GrepRequest {
            caller,
            pattern: self.pattern,
            operands: self.paths,
            globs: self.glob,
            file_type: self.file_type,
            ignore_case: self.ignore_case,
            fixed_string: self.fixed_strings,
            whole_word: self.word_regexp,
            mode: mode.into(),
            before: self.context,
            after: self.context,
            head_limit: self.head_limit,
            ..GrepRequest::default()
        };
        Ok(service.grep(Request::new(request)).await?.into_inner().rendered)
    }
}
