//! `arac init`: ask, save the answers, connect the agent, and scan.

use std::io::{self, IsTerminal};

use aracne_proto::Hints;
use aracne_proto::v1::{ScanRequest, TrustGrant};
use aracne_setup::plan::{Goal, Plan};
use aracne_setup::wizard::{self, Answers};
use aracne_setup::{Site, Stage, is_home, load_config};
use clap::Args;

use super::sweep::Generate;
use super::{setup, trust};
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
        let mut session =
            Session::at(shared, Hints { root: shared.root.as_deref(), db: None, creates: true })?;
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
        let is_own_address = config.descriptions.base_url.is_none();
        let site = if self.global { Site::global(config)? } else { Site::project(root, config)? };
        let mut plan = Plan::new(&site, stage, answers.hosts, Goal::Connect)?;
        plan.notes.extend(missing_programs);
        setup::connect(&plan, Some(&session.place))?;

        let scan = ScanRequest { caller: session.caller(), ..ScanRequest::default() };
        output::show(session.call(async |daemon| daemon.scan(scan.clone()).await).await?.rendered)?;
        output::print("\n")?;
        setup::report(&plan, answers.hosts, false, shared.json)?;
        // A cloned repository may bring an address, or another command, that the questions never showed.
        let was_shown = |grant: &TrustGrant| grant.purpose == "descriptions" && is_own_address;
        let described = match trust::consent(&mut session, was_shown).await {
            Ok(_) if answers.describes_now() => Generate::default().sweep(&mut session).await,
            outcome => outcome,
        };
        if let Err(error) = described {
            output::note(format!(
                "arac: {error}\nLater, run `arac trust` and `arac descriptions generate`.\n"
            ));
        }
        let offered = super::search::offer(&mut session).await;
        session.close().await;
        offered.map(|()| 0)
    }
}
