//! `arac init`: ask, save the answers, connect the agent, and scan.

use std::io::{self, IsTerminal};

use aracne_proto::Hints;
use aracne_proto::v1::ScanRequest;
use aracne_setup::plan::{Goal, Plan};
use aracne_setup::wizard::{self, Answers};
use aracne_setup::{Site, Stage, is_home, load_config};
use clap::Args;

use super::setup;
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

#[derive(Args)]
#[command(after_help = "Examples:\n  arac init\n  arac init --global\n\n\
                        Needs a terminal. In a script, write .aracne/config.json and run `arac setup`.")]
pub struct Init {
    /// Connect the agent in your own settings, for every repository
    #[arg(long)]
    global: bool,
}

impl Init {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            let advice = "init needs a terminal; `arac setup` connects an agent without asking anything";
            return Err(Error::Failed(advice.to_owned()));
        }
        let session = Session::at(shared, Hints { root: shared.root.as_deref(), db: None, creates: true })?;
        let root = &session.place.root;
        if is_home(root) {
            let advice = "this is your home folder: run init in a project, or `arac setup --global` here";
            return Err(Error::Failed(advice.to_owned()));
        }
        let missing_programs = setup::missing_programs()?;
        let suggested = Answers::suggested(root, &load_config(root)?);
        let Some(answers) = wizard::run(suggested).map_err(Error::cannot("use the terminal"))? else {
            return Err(Error::Failed("nothing was saved".to_owned()));
        };

        let mut stage = Stage::default();
        let config = answers.save(root, &mut stage)?;
        let site = if self.global { Site::global(config)? } else { Site::project(root, config)? };
        let mut plan = Plan::new(&site, stage, answers.hosts, Goal::Connect)?;
        plan.notes.extend(missing_programs);
        setup::connect(&plan, Some(&session.place))?;

        let scan = ScanRequest { caller: session.caller(), ..ScanRequest::default() };
        output::show(session.ask(async |daemon| daemon.scan(scan.clone()).await).await?.rendered)?;
        output::print("\n")?;
        setup::report(&plan, answers.hosts, false, shared.json)?;
        if answers.has_describer() {
            start_describing(answers.describes_now())?;
        }
        Ok(0)
    }
}

/// The user has just chosen the provider themselves, and the index is built.
fn start_describing(now: bool) -> Result<()> {
    output::print(if now { "To describe the code, run `arac descriptions generate`.\n" } else { "" })
}
