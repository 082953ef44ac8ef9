//! One command, from its request to its answer.

mod analyses;
mod drafts;
mod journeys;
mod links;
mod memories;
mod upkeep;

use std::path::Path;
use std::sync::Arc;

use aracne_embed::Asker;
use aracne_indexer::View;
use aracne_model::config::MemorySettings;
use aracne_proto::v1::memory_reply::Answer;
use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Caller, MemoryRequest};
use aracne_remote::Environment;

use crate::clean::Cleaner;
use crate::home::{self, Home};
use crate::project::{self, ALL};
use crate::store::Db;
use crate::{Memories, Result, Site, failed, invalid};

/// All that one command works with.
pub struct Call<'a> {
    pub memories: &'a Memories,
    pub site: &'a Site<'a>,
    pub caller: &'a Caller,
    pub asker: Asker,
    pub home: Home,
    pub settings: MemorySettings,
    pub cleaner: Cleaner,
    pub db: &'a Db,
    /// The project that the request names, which may be [`ALL`].
    pub named: Option<String>,
    /// That of the repository, or else of the working folder.
    pub own: String,
}

impl Memories {
    /// Blocks. An export has no answer but its lines.
    pub fn run(&self, site: &Site, request: MemoryRequest) -> Result<Option<Answer>> {
        let MemoryRequest { caller, project: typed, command } = request;
        let Some(command) = command else { return invalid("the request has no command") };
        let mut caller = caller.unwrap_or_default();
        let root = site.repository.map(|(root, _)| root);
        let working_folder = root.unwrap_or(Path::new("")).join(&caller.working_folder);
        caller.working_folder = working_folder.to_string_lossy().into_owned();
        if let Command::Config(change) = &command {
            upkeep::change_home(change, &working_folder)?;
        }
        let home = Home::find(home::named_by(Some(&caller)).as_deref())?;
        let settings = home.settings()?;
        let asker = Asker { environment: Environment::decode(&caller.environment), working_folder };
        let cleaner = Cleaner::new(&asker.environment);
        let own = project::aliased(&project::of_folder(root.unwrap_or(&asker.working_folder)), &settings);
        let named = match typed.trim() {
            "" => None,
            ALL => Some(ALL.to_owned()),
            typed => Some(project::aliased(&project::normalize(&cleaner.redact(typed))?, &settings)),
        };
        // It must work while the store does not, since it is the way to another.
        if let Command::Config(_) = command {
            return Ok(Some(Answer::Config(upkeep::config(&home, &settings, &cleaner, own))));
        }
        self.connections.with(&home.clone(), |db| {
            Call { memories: self, site, caller: &caller, asker, home, settings, cleaner, db, named, own }
                .answer(command)
        })
    }
}

impl Call<'_> {
    fn answer(&self, command: Command) -> Result<Option<Answer>> {
        Ok(Some(match command {
            Command::Save(it) => Answer::Saved(self.save(it)?),
            Command::Update(it) => Answer::Saved(self.update(it)?),
            Command::Details(id) => Answer::Details(self.details(&id)?),
            Command::Delete(id) => Answer::Deleted(self.delete(&id)?),
            Command::Search(it) => Answer::Found(self.search(it)?),
            Command::Context(it) => Answer::Found(self.context(it)?),
            Command::StartJourney(it) => Answer::Journey(self.start_journey(it)?),
            Command::UpdateJourney(it) => Answer::Journey(self.note_journey(it, "active")?),
            Command::CompleteJourney(it) => Answer::Journey(self.note_journey(it, "completed")?),
            Command::AbandonJourney(it) => Answer::Journey(self.note_journey(it, "abandoned")?),
            Command::ShowJourney(id) => Answer::Journey(self.show_journey(&id)?),
            Command::DeleteJourney(id) => Answer::Deleted(self.delete_journey(&id)?),
            Command::ListJourneys(it) => Answer::Journeys(self.list_journeys(it)?),
            Command::Ingest(it) => Answer::Ingested(self.ingest(&it)?),
            Command::Analyze(it) => Answer::Insights(self.analyze(&it)?),
            Command::Insights(it) => Answer::Insights(self.insights(&it)?),
            Command::Acknowledge(id) => Answer::Insights(self.acknowledge(&id)?),
            Command::Link(it) => Answer::Link(self.link(it)?),
            Command::Trace(it) => Answer::Trace(self.trace(it)?),
            Command::Draft(it) => Answer::Draft(self.draft(&it)?),
            Command::Projects(_) => Answer::Projects(self.projects()?),
            Command::MergeProjects(it) => Answer::Merged(self.merge_projects(&it)?),
            Command::Stats(_) => Answer::Stats(self.stats()?),
            Command::Sessions(_) => Answer::Sessions(self.sessions()?),
            Command::Reindex(_) => Answer::Reindexed(self.reindex()?),
            Command::Import(it) => Answer::Imported(self.import(it)?),
            Command::Export(_) => return self.export().map(|()| None),
            Command::Config(_) => unreachable!("it is answered without the store"),
        }))
    }

    /// The one project that a command writes to.
    pub fn project(&self) -> Result<&str> {
        match self.named.as_deref() {
            Some(ALL) => invalid("this command is about one project; name it, or name none"),
            named => Ok(named.unwrap_or(&self.own)),
        }
    }

    /// What a command reads. Outside a repository that is everything, unless a project is named.
    pub fn scope(&self) -> &str {
        self.named.as_deref().unwrap_or(if self.site.repository.is_some() { &self.own } else { ALL })
    }

    /// A name from a file or an address, as it is stored.
    pub fn project_named(&self, typed: &str) -> Result<String> {
        Ok(project::aliased(&project::normalize(&self.cleaner.redact(typed))?, &self.settings))
    }

    /// The graph as the disk has it now.
    pub fn view(&self) -> Result<Arc<View>> {
        match self.site.repository {
            Some((_, indexer)) => indexer.barrier().map_err(failed),
            None => invalid("a declaration can be named only inside its repository"),
        }
    }

    /// Fails once nobody waits for the answer.
    pub fn report(&self, stage: &str, done: u64, total: u64) -> Result<()> {
        if (self.site.report)(stage, done, total) {
            Ok(())
        } else {
            Err(failed("interrupted; what was stored is kept"))
        }
    }
}

/// The first rows, and how many more there are.
fn page<T>(mut rows: Vec<T>, limit: Option<u32>) -> (Vec<T>, u64) {
    let more = rows.split_off(rows.len().min(limit.unwrap_or(20) as usize));
    (rows, more.len() as u64)
}
