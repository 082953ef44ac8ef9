//! The commands of the service `Analysis`.

mod place;
mod project;

pub use place::{Calls, Context, Outline, Preflight, Refs};
pub use project::{Cycles, Findings, Graph, Impact, Metrics};

#[derive(clap::Args)]
struct Rows {
    /// The most rows of each list; 0 for all
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
}

/// Asks the daemon, and prints its answer.
macro_rules! show {
    ($session:ident, $call:ident, $request:expr) => {{
        let request = $request;
        let reply = $session.ask(async |daemon| daemon.analysis().$call(request.clone()).await).await?;
        crate::output::show(reply.rendered)
    }};
}
use show;
