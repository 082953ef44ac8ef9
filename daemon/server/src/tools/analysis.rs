//! The tools of `@analysis` that ask who uses what, what a change reaches, and how the project stands.

use std::sync::Arc;

use aracne_model::config::McpTool;
use aracne_proto::v1::analysis_server::Analysis;
use aracne_proto::v1::aracne_server::Aracne;
use aracne_proto::v1::*;
use schemars::JsonSchema;
use serde::Deserialize;
use tonic::{Request, Result};

use super::schema::one_or_many;
use super::{Effect, Group, Tool};
use crate::service::Service;

/// Makes a type the tool of its own name, which answers through `call` with the request that follows.
macro_rules! tool {
    ($name:ident $fields:tt, $call:path, |$caller:ident| $request:expr) => {
        impl Tool for $name {
            const NAME: McpTool = McpTool::$name;
            const GROUP: Group = Group::Of(McpTool::AnalysisGroup);
            const EFFECT: Effect = Effect::Reads;

            async fn run(self, service: Arc<Service>, $caller: Option<Caller>) -> Result<Option<Rendered>> {
                let $name $fields = self;
                Ok($call(service, Request::new($request)).await?.into_inner().rendered)
            }
        }
    };
}

/// List a file's declarations, nested, with their signatures and lines.
#[derive(Deserialize, JsonSchema)]
pub struct Outline {
    /// A path, or the ID of a class
    file: String,
    /// The most rows; 0 for all
    limit: Option<u32>,
}

tool!(Outline { file, limit }, Analysis::outline, |caller| OutlineRequest { caller, target: file, limit });

/// List every use of a declaration, field or file: resolved ones first, then possible ones. Counts
/// the uses of the same name that could not be traced.
#[derive(Deserialize, JsonSchema)]
pub struct Refs {
    /// An ID, the end of one (`Cart.add`), or a path
    id: String,
    /// Only uses in this file or folder
    #[serde(default)]
    path: String,
    /// List the untraced uses of the name instead
    #[serde(default)]
    unlinked: bool,
    /// The most rows; 0 for all
    limit: Option<u32>,
}

tool!(Refs { id, path, unlinked, limit }, Analysis::refs, |caller| RefsRequest {
    caller,
    target: id,
    path,
    unlinked,
    limit
});

/// Show a function's callers and callees as trees, through interfaces and overrides; or the call
/// path from it to another.
#[derive(Deserialize, JsonSchema)]
pub struct Calls {
    /// An ID, or the end of one
    id: String,
    /// Default: both
    #[serde(default)]
    #[schemars(extend("enum" = ["both", "callers", "callees"]))]
    direction: String,
    /// Default: 1
    depth: Option<u32>,
    /// Give the path to this ID instead
    to: Option<String>,
    /// The most rows; 0 for all
    limit: Option<u32>,
}

tool!(Calls { id, direction, depth, to, limit }, Analysis::calls, |caller| {
    CallsRequest { caller, target: id, direction, depth, to, limit }
});

/// Show how files depend on each other, or the graph around one declaration or file.
#[derive(Deserialize, JsonSchema)]
pub struct Graph {
    /// The centre. Default: all files
    id: Option<String>,
    /// Edges between files: imports (default), references, or both
    #[serde(default)]
    #[schemars(extend("enum" = ["imports", "semantic", "hybrid"]))]
    mode: String,
    /// Only this folder
    #[serde(default)]
    path: String,
    /// Steps from the centre. Default: 1
    depth: Option<u32>,
    /// Default: text
    #[serde(default)]
    #[schemars(extend("enum" = ["text", "json", "dot", "mermaid"]))]
    format: String,
    /// The most nodes; 0 for all
    limit: Option<u32>,
}

tool!(Graph { id, mode, path, depth, format, limit }, Analysis::graph, |caller| {
    GraphRequest { caller, target: id, mode, path, depth, format, limit }
});

/// What to know before working somewhere: declarations, imports, importers and references, within a
/// token budget. With no target, a map of the repository, most central declarations first.
#[derive(Deserialize, JsonSchema)]
pub struct Context {
    /// Paths or IDs
    #[serde(default, deserialize_with = "one_or_many")]
    targets: Vec<String>,
    /// Steps of imports and importers. Default: 1
    depth: Option<u32>,
    /// Signatures (default), source, or names
    #[serde(default)]
    #[schemars(extend("enum" = ["compact", "full", "symbols-only"]))]
    mode: String,
    /// Tokens. Default: 1300
    budget: Option<u32>,
}

tool!(Context { targets, depth, mode, budget }, Analysis::context, |caller| {
    ContextRequest { caller, targets, depth, mode, budget }
});

/// Before an edit: the declarations there, their call sites, the layer rules at stake, and the risk.
#[derive(Deserialize, JsonSchema)]
pub struct Preflight {
    /// Paths or IDs
    #[serde(deserialize_with = "one_or_many")]
    targets: Vec<String>,
    /// How far users count towards the risk. Default: 2
    depth: Option<u32>,
    /// The most rows of each list; 0 for all
    limit: Option<u32>,
}

tool!(Preflight { targets, depth, limit }, Analysis::preflight, |caller| PreflightRequest {
    caller,
    targets,
    depth,
    limit
});

/// What a change reaches: affected files, public API breaks, tests to run, and the risk. With no
/// target, of the uncommitted changes.
#[derive(Deserialize, JsonSchema)]
pub struct Impact {
    /// Paths or IDs
    #[serde(default, deserialize_with = "one_or_many")]
    targets: Vec<String>,
    /// Take all changes since HEAD left this git ref
    base: Option<String>,
    /// Default: 5; 0 for no limit
    max_depth: Option<u32>,
    /// Add the tree of affected declarations
    #[serde(default)]
    call_graph: bool,
    /// Add each changed definition and three uses
    #[serde(default)]
    details: bool,
    /// Give only the test files to run, all of them
    #[serde(default)]
    tests: bool,
    /// The most rows of each list; 0 for all
    limit: Option<u32>,
}

tool!(Impact { targets, base, max_depth, call_graph, details, tests, limit }, Analysis::impact, |caller| {
    ImpactRequest {
        caller,
        targets,
        base,
        max_depth,
        call_graph,
        details,
        tests_only: tests,
        limit,
        search_path: None,
    }
});

/// Each package's coupling, instability and public size, and the number of import cycles.
#[derive(Deserialize, JsonSchema)]
pub struct Metrics {
    /// Compare with the saved baseline
    #[serde(default)]
    diff: bool,
    /// The most rows; 0 for all
    limit: Option<u32>,
}

// An agent must not move the baseline that its work is judged against.
tool!(Metrics { diff, limit }, Analysis::metrics, |caller| MetricsRequest {
    caller,
    snapshot: false,
    diff,
    limit
});

/// List the groups of files or packages that import each other, each with a shortest cycle.
#[derive(Deserialize, JsonSchema)]
pub struct Cycles {
    /// Default: file
    #[serde(default)]
    #[schemars(extend("enum" = ["file", "package"]))]
    level: String,
    /// The most groups; 0 for all
    limit: Option<u32>,
}

tool!(Cycles { level, limit }, Analysis::cycles, |caller| CyclesRequest { caller, level, limit });

/// List what is wrong or suspect, gravest first.
#[derive(Deserialize, JsonSchema)]
pub struct Findings {
    /// Only this and graver
    #[serde(default)]
    #[schemars(extend("enum" = ["error", "warning", "info", "hint"]))]
    severity: String,
    /// Only this file or folder
    #[serde(default)]
    path: String,
    /// Some of build, syntax_error, layer, topology, cycle, dead_code, fan_out, complexity
    #[serde(default, deserialize_with = "one_or_many")]
    rules: Vec<String>,
    /// Answer in SARIF
    #[serde(default)]
    sarif: bool,
    /// The most rows; 0 for all
    limit: Option<u32>,
}

tool!(Findings { severity, path, rules, sarif, limit }, Analysis::findings, |caller| {
    FindingsRequest { caller, severity, path, rules, sarif, limit }
});

/// Show what is indexed by language, what was skipped, and the share of calls that are resolved.
#[derive(Deserialize, JsonSchema)]
pub struct Status {}

tool!(Status {}, Aracne::status, |caller| StatusRequest { caller });
