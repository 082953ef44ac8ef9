//! `refactor`.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::refactoring_server::Refactoring;
use aracne_proto::v1::{Caller, RefactorRequest, RefactorStep, Rendered};
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result, Status};

use super::{Effect, Group, Tool};
use crate::service::Service;

/// Rename, reshape, move, extract or inline, with every use in the repository, or be told why not.
/// Give one step, or several as `steps`. Shows the diff, and writes nothing without `apply`.
#[derive(Deserialize, JsonSchema)]
pub struct Refactor {
    #[serde(flatten)]
    step: Step,
    /// All or none, in order. Each has the parameters above
    #[serde(default)]
    #[schemars(with = "Vec<Step>")]
    steps: Vec<serde_json::Map<String, serde_json::Value>>,
    /// Write the files
    #[serde(default)]
    apply: bool,
    /// Roll back unless the project's type checker passes
    #[serde(default)]
    check: bool,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
struct Step {
    /// rename (id, name), signature (id, and order, add or remove), move (id, file), extract (lines, name) or inline (line)
    op: String,
    /// A declaration; ID.name for its field, parameter or local; or FILE:LINE:COLUMN
    id: String,
    /// The new name
    name: String,
    /// For uses that only may mean it: leave (the default), change or refuse
    possible: String,
    /// The parameters' numbers from 1, in their new order
    order: Vec<u32>,
    /// PARAMETER=ARGUMENT, such as `limit: int=10`
    add: String,
    /// The name of an unused parameter
    remove: String,
    /// Where it goes; created if need be
    file: String,
    /// FILE:FROM-TO, whole statements
    lines: String,
    /// NAME=TYPE, where extract asks for one
    types: Vec<String>,
    /// FILE:LINE of a local variable or a one-expression function
    line: String,
}

impl Tool for Refactor {
    const NAME: McpTool = McpTool::Refactor;
    const GROUP: Group = Group::Core;
    const EFFECT: Effect = Effect::Changes;
    const OPEN_WORLD: bool = true;

    async fn run(self, service: Arc<Service>, caller: Option<Caller>) -> Result<Option<Rendered>> {
        let Refactor { step, steps, apply, check } = self;
        let refused = |why: String| Status::invalid_argument(format!("nothing was written: {why}"));
        if (step == Step::default()) == steps.is_empty() {
            return Err(refused("give either op, or steps".to_owned()));
        }
        let Step { op, id, name, possible, order, add, remove, file, lines, types, line } = step;
        let steps = match steps.is_empty() {
            true => {
                vec![RefactorStep { op, id, name, possible, order, add, remove, file, lines, types, line }]
            }
            false => serde_path_to_error::deserialize(serde_json::Value::from(steps))
                .map_err(|it| refused(format!("steps{it}")))?,
        };
        let request = RefactorRequest { caller, steps, apply, check, ..Default::default() };
        Ok(service.refactor(Request::new(request)).await?.into_inner().rendered)
    }
}
