//! `arac refactor`.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use aracne_proto::v1::{RefactorRequest, RefactorStep};
use clap::{Args, Subcommand};
use serde_json::Value;

use super::edit::{read_json, refuse, request_id};
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Each prints a diff, and writes nothing until --apply. It refuses rather than change what a name means.
`rename` is for every language; the others for Go, Python, JavaScript, TypeScript, Rust and Java.

Examples:
  arac refactor rename Cart.add put --apply
  arac refactor rename Cart.add.item product        A parameter, field or local
  arac refactor signature Cart.add --add 'count: int=1'
  arac refactor move Cart src/basket.py
  arac refactor extract src/cart.py:40-48 subtotal
  arac refactor inline src/cart.py:12
  arac refactor plan steps.json --check --apply";

const PLAN_HELP: &str = r#"The file is a JSON list of steps. Each works on the result of those before.

  [{"op": "rename", "id": "Cart.add", "name": "put"},
   {"op": "signature", "id": "Cart.put", "order": [2, 1]},
   {"op": "move", "id": "Cart", "file": "src/basket.py"},
   {"op": "extract", "lines": "src/shop.py:40-48", "name": "subtotal"},
   {"op": "inline", "line": "src/shop.py:12"}]

A step also takes its command's flags as keys: possible, add, remove, and types for --type."#;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Refactor {
    #[command(subcommand)]
    operation: Operation,
    /// Write the files, as one change that `arac undo` takes back
    #[arg(long, global = true)]
    apply: bool,
    /// Run the project's type checker on the result, and roll back unless it passes
    #[arg(long, global = true)]
    check: bool,
}

#[derive(Subcommand)]
enum Operation {
    /// Rename a declaration with its uses, imports and overrides
    Rename {
        /// An ID; ID.name for a field, parameter or local; or FILE:LINE:COLUMN
        id: String,
        /// The new name
        new: String,
        #[command(flatten)]
        doubts: Doubts,
    },
    /// Reorder, add or remove a parameter, in a function, its overrides and every call
    Signature {
        /// A function, or a class with one constructor
        id: String,
        #[command(flatten)]
        change: Reshape,
        #[command(flatten)]
        doubts: Doubts,
    },
    /// Move a declaration to another file, and mend the imports
    Move {
        /// What to move
        id: String,
        /// Where it goes; created if need be
        file: String,
    },
    /// Make a function of some statements
    Extract {
        /// Whole statements of one block
        #[arg(value_name = "FILE:FROM-TO")]
        lines: String,
        /// The new function's name
        name: String,
        /// The type of a variable for which the code spells none; may be repeated
        #[arg(long = "type", value_name = "NAME=TYPE")]
        types: Vec<String>,
    },
    /// Replace each use of a local variable or a one-expression function
    Inline {
        /// Where it is declared
        #[arg(value_name = "FILE:LINE")]
        line: String,
    },
    /// Take several steps, all or none
    #[command(after_help = PLAN_HELP)]
    Plan {
        /// The steps, or - for stdin
        #[arg(value_name = "FILE.json")]
        file: PathBuf,
    },
}

#[derive(Args)]
struct Doubts {
    /// What to do with a use that only may mean it [default: leave]
    #[arg(long, value_name = "WHAT", value_parser = ["leave", "change", "refuse"])]
    possible: Option<String>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Reshape {
    /// The parameters' numbers from 1, in their new order
    #[arg(long, value_name = "2,1", value_delimiter = ',')]
    order: Vec<u32>,
    /// A parameter as the language writes it, and what each present call passes
    #[arg(long, value_name = "PARAM=ARGUMENT")]
    add: Option<String>,
    /// A parameter that the body does not use
    #[arg(long, value_name = "NAME")]
    remove: Option<String>,
}

impl Refactor {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Refactor { operation, apply, check } = self;
        let request = RefactorRequest {
            caller: session.caller(),
            steps: operation.steps()?,
            apply,
            check,
            request_id: request_id(),
        };
        output::show(
            session.ask(async |daemon| daemon.refactoring().refactor(request.clone()).await).await?.rendered,
        )
    }
}

impl Operation {
    fn steps(self) -> Result<Vec<RefactorStep>> {
        let step = |op: &str| RefactorStep { op: op.to_owned(), ..RefactorStep::default() };
        Ok(vec![match self {
            Operation::Rename { id, new, doubts: Doubts { possible } } => {
                RefactorStep { id, name: new, possible: possible.unwrap_or_default(), ..step("rename") }
            }
            Operation::Signature {
                id,
                change: Reshape { order, add, remove },
                doubts: Doubts { possible },
            } => RefactorStep {
                id,
                order,
                add: add.unwrap_or_default(),
                remove: remove.unwrap_or_default(),
                possible: possible.unwrap_or_default(),
                ..step("signature")
            },
            Operation::Move { id, file } => RefactorStep { id, file, ..step("move") },
            Operation::Extract { lines, name, types } => {
                RefactorStep { lines, name, types, ..step("extract") }
            }
            Operation::Inline { line } => RefactorStep { line, ..step("inline") },
            Operation::Plan { file } => return plan(&file),
        }])
    }
}

fn plan(path: &Path) -> Result<Vec<RefactorStep>> {
    let name = path.display().to_string();
    let mut json = match &*name {
        "-" => read_json(io::stdin(), "stdin")?,
        _ => read_json(File::open(path).map_err(Error::cannot(format!("read {name}")))?, &name)?,
    };
    // The MCP tool's form.
    if json.as_object().is_some_and(|it| it.keys().eq(["steps"])) {
        json = json["steps"].take();
    }
    let Value::Array(steps) = json else {
        return Err(refuse(format!("{name} is not a JSON list of steps; see `arac help refactor plan`")));
    };
    let count = steps.len();
    let parse = |(index, step)| {
        serde_json::from_value(step).map_err(|why| refuse(format!("step {} of {count}: {why}", index + 1)))
    };
    steps.into_iter().enumerate().map(parse).collect()
}
