//! `arac serve`.

use std::env;
use std::rc::Rc;

use aracne_proto::v1::{ListToolsRequest, ToolProfile, tool_profile};
use aracne_proto::{Hints, Place, PlaceError, platform};
use clap::ValueEnum;

use crate::bridge::{self, Link};
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac serve --harness generic                 For any MCP host, in any mode
  arac serve --tool-profile reviewer           The tools of one agent under `llm` in the configuration
  arac serve --tool-profile all --list-tools   What each tool does

An MCP host starts this; `arac setup` tells the host how.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    /// Whose tools to serve: main, all, or an agent's name
    #[arg(long, value_name = "PROFILE", default_value = "main")]
    tool_profile: String,
    /// The host. generic serves in any mode, and adds grep, edit and write [default: claude_code]
    #[arg(long)]
    harness: Option<Harness>,
    /// Describe the profile's tools, and exit
    #[arg(long)]
    list_tools: bool,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Harness {
    ClaudeCode,
    Opencode,
    Generic,
}

impl Serve {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let harness = match self.harness {
            None | Some(Harness::ClaudeCode) => tool_profile::Harness::ClaudeCode,
            Some(Harness::Opencode) => tool_profile::Harness::Opencode,
            Some(Harness::Generic) => tool_profile::Harness::Generic,
        };
        let profile = ToolProfile { name: self.tool_profile.clone(), harness: harness.into() };
        if self.list_tools {
            let session = Session::new(shared)?;
            let request = ListToolsRequest { caller: session.caller(), profile: Some(profile) };
            let reply = session.ask(async |daemon| daemon.list_tools(request.clone()).await).await?;
            return output::show(reply.rendered);
        }
        let link = match self.repository(shared)? {
            Ok(place) => {
                let hints = Hints { root: Some(&place.root), db: shared.db.as_deref(), creates: false };
                Link::new(Session::at(shared, hints)?, profile)
            }
            Err(why) => {
                output::note(format!("arac: serving no tools: {why}\n"));
                return bridge::converse(None).await.map(|()| 0);
            }
        };
        let link = Rc::new(link);
        let outcome = serve(link.clone()).await;
        if let Some(link) = Rc::into_inner(link) {
            link.close().await;
        }
        outcome.map(|()| 0)
    }

    /// The repository to serve, or why there is none. An entry in a user's own settings starts us in
    /// every folder, where that is no error and nothing may be indexed unasked.
    fn repository(&self, shared: &Shared) -> Result<std::result::Result<Place, String>> {
        let hints = || Hints { root: shared.root.as_deref(), db: shared.db.as_deref(), creates: false };
        let working_folder = platform::working_folder().map_err(Error::cannot("find the working folder"))?;
        let project = env::var_os("CLAUDE_PROJECT_DIR").and_then(|folder| dunce::canonicalize(folder).ok());
        let found = match (Place::find(&working_folder, hints()), project) {
            (Err(PlaceError::NoRoot(_)), Some(project)) => Place::find(&project, hints()),
            (found, _) => found,
        };
        let place = match found {
            Err(error @ PlaceError::NoRoot(_)) => return Ok(Err(error.to_string())),
            found => found?,
        };
        let is_named = shared.root.is_some() || env::var_os("ARACNE_ROOT").is_some_and(|it| !it.is_empty());
        let needs_setup = matches!(self.harness, Some(Harness::ClaudeCode | Harness::Opencode));
        Ok(if needs_setup && !is_named && !place.state.exists() {
            Err(format!("{} is not set up; run `arac init` there", place.root.display()))
        } else {
            Ok(place)
        })
    }
}

/// A bad profile or configuration is refused before the conversation begins.
async fn serve(link: Rc<Link>) -> Result<()> {
    let notice = link.list_tools().await?.notice;
    if !notice.is_empty() {
        output::note(format!("arac: {notice}\n"));
    }
    bridge::converse(Some(link)).await
}
