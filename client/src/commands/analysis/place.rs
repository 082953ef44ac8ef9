//! `arac outline`, `refs`, `calls`, `context` and `preflight`.

use aracne_proto::v1::{CallsRequest, ContextRequest, OutlineRequest, PreflightRequest, RefsRequest};

use super::{Rows, show};
use crate::error::Result;
use crate::session::Session;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac outline src/cart.py
  arac outline Cart            One class")]
pub struct Outline {
    /// A path, or the ID of a declaration with others inside it
    #[arg(value_name = "FILE")]
    target: String,
    #[command(flatten)]
    rows: Rows,
}

impl Outline {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Outline { target, rows: Rows { limit } } = self;
        show!(session, outline, OutlineRequest { caller: session.caller(), target, limit })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac refs Cart.add
  arac refs Cart.items --path src/web   A field, within one folder
  arac refs src/cart.py                 Who imports a file
  arac refs Cart.add --unlinked         Uses of the name that could not be traced")]
pub struct Refs {
    /// An ID, the end of one, a path, PATH:NAME or PATH:LINE
    #[arg(value_name = "ID")]
    target: String,
    /// Only uses in this file or folder
    #[arg(long)]
    path: Option<String>,
    /// List the uses of the same name that could not be traced, in place of the others
    #[arg(long)]
    unlinked: bool,
    #[command(flatten)]
    rows: Rows,
}

impl Refs {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Refs { target, path, unlinked, rows: Rows { limit } } = self;
        let path = path.unwrap_or_default();
        show!(session, refs, RefsRequest { caller: session.caller(), target, path, unlinked, limit })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac calls Cart.add                       Its callers and callees
  arac calls Cart.add --callers --depth 3
  arac calls main --to Cart.add             How one reaches the other
  arac calls Server --to Cart               From any method of one class to any of another")]
pub struct Calls {
    /// An ID, the end of one, PATH:NAME or PATH:LINE
    #[arg(value_name = "ID")]
    target: String,
    /// Levels of the tree [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    /// Only who calls it
    #[arg(long, conflicts_with = "callees")]
    callers: bool,
    /// Only what it calls
    #[arg(long)]
    callees: bool,
    /// Give the shortest call path to this
    #[arg(long, value_name = "ID", conflicts_with_all = ["callers", "callees", "depth"])]
    to: Option<String>,
    #[command(flatten)]
    rows: Rows,
}

impl Calls {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Calls { target, depth, callers, callees, to, rows: Rows { limit } } = self;
        let direction = match (callers, callees) {
            (true, _) => "callers",
            (_, true) => "callees",
            _ => "both",
        };
        let direction = direction.to_owned();
        show!(session, calls, CallsRequest { caller: session.caller(), target, direction, depth, to, limit })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac context                              A map of the repository
  arac context src/cart.py
  arac context Cart --mode full --budget 4000")]
pub struct Context {
    /// Files, folders or IDs. With none, the most central declarations of the repository
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Steps of imports and importers [default: 1]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Signatures, source, or only the declarations' names
    #[arg(long, default_value = "compact", value_parser = ["compact", "full", "symbols-only"])]
    mode: String,
    /// The most tokens of the text, at three bytes each [default: 1300]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u32>,
}

impl Context {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Context { targets, depth, mode, budget } = self;
        show!(session, context, ContextRequest { caller: session.caller(), targets, depth, mode, budget })
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  arac preflight Cart.add
  arac preflight src/cart.py src/item.py --depth 3")]
pub struct Preflight {
    /// The files, folders or IDs that you mean to edit
    #[arg(required = true, value_name = "TARGET")]
    targets: Vec<String>,
    /// How far users count towards the risk [default: 2]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    #[command(flatten)]
    rows: Rows,
}

impl Preflight {
    pub async fn run(self, session: Session) -> Result<i32> {
        let Preflight { targets, depth, rows: Rows { limit } } = self;
        show!(session, preflight, PreflightRequest { caller: session.caller(), targets, depth, limit })
    }
}
