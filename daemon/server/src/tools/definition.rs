//! What makes a type a tool, and the table row that is derived from it.

use std::pin::Pin;
use std::sync::{Arc, OnceLock};

use aracne_model::config::McpTool;
use aracne_proto::v1::{self, CallToolReply, Caller, Form, Rendered};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tonic::{Code, Result};

use super::schema::Schema;
use crate::service::Service;

/// A tool's parameters. The type's doc comment is the description that a model reads, and each
/// field's is that parameter's: both cost tokens on every turn.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    /// Its word in `mcp_tools`, and its name.
    const NAME: McpTool;
    const GROUP: Group;
    const EFFECT: Effect;
    /// Whether it reaches beyond the repository and the user's own data.
    const OPEN_WORLD: bool = false;
    /// The lowest exit code of the matching command that is a failure and not an answer.
    const FAILS_FROM: u32 = 1;

    /// Makes the gRPC call of the matching command. `caller` asks for text.
    fn run(
        self,
        service: Arc<Service>,
        caller: Option<Caller>,
    ) -> impl Future<Output = Result<Option<Rendered>>> + Send;
}

/// Which profiles have a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Group {
    /// Those that name it.
    Core,
    /// Those of `--harness generic`: other hosts have a shell and editing tools of their own.
    Generic,
    /// Those that name it or this word, such as [`McpTool::AnalysisGroup`].
    Of(McpTool),
}

/// What a call does, from which come its annotations and whether it may be sent twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Creates something, and loses nothing.
    Adds,
    /// Overwrites or deletes, and a second call changes nothing more.
    Replaces,
    /// Overwrites or deletes, and a second call may do so again.
    Changes,
}

type Running = Pin<Box<dyn Future<Output = Result<Option<Rendered>>> + Send>>;

pub struct Definition {
    pub word: McpTool,
    pub name: String,
    pub group: Group,
    pub effect: Effect,
    open_world: bool,
    fails_from: u32,
    schema: OnceLock<Schema>,
    derive_schema: fn() -> Schema,
    start: fn(Value, Arc<Service>, Option<Caller>) -> Result<Running, String>,
}

pub fn define<T: Tool>() -> Definition {
    Definition {
        word: T::NAME,
        name: T::NAME.word(),
        group: T::GROUP,
        effect: T::EFFECT,
        open_world: T::OPEN_WORLD,
        fails_from: T::FAILS_FROM,
        schema: OnceLock::new(),
        derive_schema: Schema::of::<T>,
        start: |arguments, service, caller| {
            let tool: T = serde_path_to_error::deserialize(arguments).map_err(|error| error.to_string())?;
            Ok(Box::pin(tool.run(service, caller)))
        },
    }
}

impl Definition {
    pub fn described_as(&self, name: &str) -> v1::Tool {
        v1::Tool {
            name: name.to_owned(),
            group: match self.group {
                Group::Core => String::new(),
                Group::Generic => "generic".to_owned(),
                Group::Of(word) => word.word(),
            },
            description: self.schema().description.clone(),
            input_schema_json: self.schema().parameters.to_string(),
            read_only: self.effect == Effect::Reads,
            destructive: matches!(self.effect, Effect::Replaces | Effect::Changes),
            idempotent: matches!(self.effect, Effect::Reads | Effect::Replaces),
            open_world: self.open_world,
        }
    }

    /// Whatever the model can mend or should hear of is a reply, and no error of the call.
    pub async fn call(
        &self,
        service: Arc<Service>,
        caller: Option<Caller>,
        arguments: &str,
    ) -> Result<CallToolReply> {
        let reply = |text, is_error| Ok(CallToolReply { text, is_error, needs_may_write: false });
        let mut caller = caller.unwrap_or_default();
        caller.set_form(Form::Text);
        let running = match self.parse(arguments).and_then(|it| (self.start)(it, service, Some(caller))) {
            Ok(running) => running,
            Err(fault) => {
                let names: Vec<&str> = self.schema().parameter_names().collect();
                let takes = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
                return reply(format!("Bad arguments: {fault}. Parameters: {takes}."), true);
            }
        };
        match running.await {
            Ok(rendered) => {
                let Rendered { stdout, stderr, exit_code } = rendered.unwrap_or_default();
                let text = String::from_utf8_lossy(&stdout).into_owned() + &stderr;
                let text = if text.is_empty() { "Nothing found.".to_owned() } else { text };
                reply(text, exit_code >= self.fails_from)
            }
            Err(status) if status.code() == Code::Unavailable => Err(status),
            Err(status) => reply(status.message().to_owned(), true),
        }
    }

    /// A misspelt parameter is refused, since ignoring it would answer another question.
    fn parse(&self, arguments: &str) -> Result<Value, String> {
        let arguments = if arguments.is_empty() { "{}" } else { arguments };
        let mut given: Map<String, Value> = serde_json::from_str(arguments).map_err(|it| it.to_string())?;
        given.retain(|_, value| !value.is_null());
        match given.keys().find(|name| !self.schema().parameter_names().any(|known| known == *name)) {
            Some(unknown) => Err(format!("unknown parameter `{unknown}`")),
            None => Ok(given.into()),
        }
    }

    fn schema(&self) -> &Schema {
        self.schema.get_or_init(self.derive_schema)
    }
}
