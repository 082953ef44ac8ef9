//! `arac read`.

use aracne_proto::v1::ReadRequest;

use crate::error::Result;
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac read Cart.add              The end of an ID is enough
  arac read Cart.add Item total   Several at once
  arac read src/cart.py           A file, with long bodies folded
  arac read src/cart.py:add       A name within one file
  arac read src/cart.py:10-20     Which declarations cover these lines

Exits 1 only if nothing was found.";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Read {
    /// An ID, the end of one, a path, PATH:NAME or PATH:FIRST-LAST
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Consider only this kind: function, method, struct, interface, file, ...
    #[arg(long)]
    kind: Option<String>,
    /// Fold nothing, however long
    #[arg(long)]
    full: bool,
}

impl Read {
    pub fn of(ids: Vec<String>) -> Read {
        Read { ids, ..Read::default() }
    }

    pub async fn run(self, session: Session) -> Result<i32> {
        let Read { ids, kind, full } = self;
        let request = ReadRequest { caller: session.caller(), ids, kind: kind.unwrap_or_default(), full };
        output::show(session.ask(async |daemon| daemon.read(request.clone()).await).await?.rendered)
    }
}
