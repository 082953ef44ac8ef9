//! The commands under `arac memory`, and the request that each makes.

use std::io::{self, Read};
use std::path::Path;

use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{
    InsightFilter, Journey, JourneyFilter, JourneyNote, MemoryHomeChange, MemoryImport, MemoryIngestion,
    MemoryLink, MemoryMerge, MemoryNoOptions, MemoryQuery, MemoryRoutine, MemoryTraceStart,
};
use clap::{Args, Subcommand};

use super::fields::Fields;
use crate::error::{Error, Result};

/// A request may be little more.
const MAX_PIPED_BYTES: u64 = 60 << 20;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Action {
    /// Save a memory; at a terminal, asks for what is missing
    #[command(
        after_help = "Example:\n  arac memory save --title 'Prices are cents' --what 'Never floats' \\\n    --why 'Sums drifted' --category decision --resource Cart.total"
    )]
    Save(Fields),
    /// Find memories by words and meaning
    #[command(after_help = "Example:\n  arac memory search why cents --project '*'")]
    Search(Query),
    /// List the latest memories and the active journeys; with a query, those on it first
    #[command(after_help = "Example:\n  arac memory context checkout --detail full")]
    Context(Query),
    /// Show all of one memory, and whether its code has changed
    #[command(after_help = "Example:\n  arac memory details 3f9a")]
    Details { id: String },
    /// Change some fields of a memory; --resource also confirms it for the code as it is now
    #[command(after_help = "Example:\n  arac memory update 3f9a --why 'Tax law' --resource Cart.total")]
    Update {
        id: String,
        #[command(flatten)]
        fields: Fields,
    },
    /// Delete a memory, with its links
    #[command(after_help = "Example:\n  arac memory delete 3f9a")]
    Delete { id: String },
    /// Follow one piece of work from its start to its end
    #[command(
        subcommand,
        after_help = "Examples:\n  arac memory journey start 'Move to Postgres'\n  arac memory journey update 71c0 'The schema is done'\n  arac memory journey complete 71c0 'Live since Monday'"
    )]
    Journey(JourneyAction),
    /// Store commits, runs of GitHub Actions or Linear's issues
    #[command(
        after_help = "Examples:\n  arac memory ingest git --max-count 0 --wait\n  GITHUB_TOKEN=… arac memory ingest gha\n  LINEAR_API_KEY=… arac memory ingest linear --team-id ENG\n  arac memory ingest jira -- --board 7       Runs arac-ingest-jira"
    )]
    Ingest(Ingest),
    /// Run velocity, health, ci_flakes or a plug-in, and keep what it finds as insights
    #[command(after_help = "Example:\n  arac memory analyze health")]
    Analyze { name: String, arguments: Vec<String> },
    /// List the insights that are not acknowledged
    #[command(after_help = "Example:\n  arac memory insights --ack 9b1e")]
    Insights {
        /// Acknowledge this one instead
        #[arg(long, value_name = "ID")]
        ack: Option<String>,
        /// Also those that are acknowledged
        #[arg(long)]
        all: bool,
        /// [default: 20]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Link two memories, journeys, artifacts or resources
    #[command(
        after_help = "Examples:\n  arac memory link 3f9a 88d2 supersedes\n  arac memory link journey:71c0 artifact:ENG-12 references"
    )]
    Link {
        /// An ID, or TYPE:ID
        source: String,
        target: String,
        /// led_to, informed_by, resulted_in, part_of, supersedes or references
        relation: String,
    },
    /// Follow links both ways
    #[command(after_help = "Example:\n  arac memory trace resource Cart.total")]
    Trace {
        /// memory, journey, artifact or resource
        #[arg(value_name = "TYPE")]
        entity_type: String,
        id: String,
        /// [default: 5]
        #[arg(long, value_name = "N")]
        max_depth: Option<u32>,
    },
    /// Print Markdown from what is stored: blog [JOURNEY], adr MEMORY, or a plug-in's
    #[command(
        after_help = "Examples:\n  arac memory draft blog 71c0\n  arac memory draft adr 3f9a > docs/adr/0007.md"
    )]
    Draft { name: String, arguments: Vec<String> },
    /// List the projects
    Projects,
    /// Move all of one project into another
    #[command(after_help = "Example:\n  arac memory merge-projects shop-v2 shop --apply")]
    MergeProjects {
        from: String,
        to: String,
        /// Do it; without this, only say what would move
        #[arg(long)]
        apply: bool,
    },
    /// Count what is stored
    Stats,
    /// List the vault's files: one for each project and day
    Sessions,
    /// Build the word index and the vault again, and embed what has no vector of the present model
    Reindex,
    /// Show where the store is and the settings in force, or choose another folder
    #[command(after_help = "Example:\n  arac memory config set-home ~/notes/aracne")]
    Config {
        #[command(subcommand)]
        change: Option<HomeChange>,
    },
    /// Print all projects, or the one that is named, as JSON Lines
    #[command(after_help = "Example:\n  arac memory export > memory.jsonl")]
    Export,
    /// Take in an export or Arcane's database, all or nothing
    #[command(after_help = "Examples:\n  arac memory import memory.jsonl\n  arac memory import arcane.db")]
    Import {
        /// `-` reads stdin
        file: String,
    },
}

#[derive(Args)]
pub struct Query {
    /// Plain words; none is an operator
    query: Vec<String>,
    /// [default: 5 for search, 10 for context]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// minimal, standard or full
    #[arg(long, default_value = "standard")]
    detail: String,
    /// Use no embedding model
    #[arg(long)]
    words_only: bool,
}

#[derive(Args)]
pub struct Ingest {
    /// git, gha, linear, or a plug-in
    source: String,
    /// For a plug-in
    arguments: Vec<String>,
    /// git: another repository
    #[arg(long, value_name = "DIR")]
    repo_path: Option<String>,
    /// git: how many of the latest commits; 0 means all [default: 100]
    #[arg(long, value_name = "N")]
    max_count: Option<u32>,
    /// git: return only once the commits are linked to declarations
    #[arg(long)]
    wait: bool,
    /// gha [default: that of the remote `origin`]
    #[arg(long)]
    owner: Option<String>,
    /// gha: NAME, or OWNER/NAME
    #[arg(long)]
    repo: Option<String>,
    /// linear: a team's UUID or key [default: all teams]
    #[arg(long, alias = "team", value_name = "ID")]
    team_id: Option<String>,
}

#[derive(Subcommand)]
pub enum JourneyAction {
    /// Start one
    Start {
        title: String,
        /// Such as ENG-12
        #[arg(long, value_name = "ID")]
        linear_issue_id: Option<String>,
    },
    /// Add a dated update
    Update { id: String, summary: String },
    /// End it as completed
    Complete { id: String, summary: Option<String> },
    /// End it as abandoned
    Abandon { id: String, summary: Option<String> },
    /// Delete it; its memories stay
    Delete { id: String },
    /// List them, the latest touched first
    List {
        /// active, completed or abandoned
        #[arg(long)]
        status: Option<String>,
        /// [default: 20]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
    },
    /// Show one, with its updates and what is linked to it
    Show { id: String },
}

#[derive(Subcommand)]
pub enum HomeChange {
    /// Use this folder whenever ARACNE_HOME is unset; nothing is moved
    SetHome {
        #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
        path: String,
    },
    /// Go back to the default folder
    ClearHome,
}

impl Action {
    pub fn command(self) -> Result<Command> {
        let nothing = MemoryNoOptions {};
        Ok(match self {
            Action::Save(fields) => Command::Save(fields.new_memory()?),
            Action::Search(query) => Command::Search(query.into()),
            Action::Context(query) => Command::Context(query.into()),
            Action::Details { id } => Command::Details(id),
            Action::Update { id, fields } => Command::Update(fields.change(id)?),
            Action::Delete { id } => Command::Delete(id),
            Action::Journey(action) => action.command(),
            Action::Ingest(it) => Command::Ingest(it.ingestion()?),
            Action::Analyze { name, arguments } => Command::Analyze(MemoryRoutine { name, arguments }),
            Action::Insights { ack: Some(id), .. } => Command::Acknowledge(id),
            Action::Insights { all, limit, .. } => {
                Command::Insights(InsightFilter { include_acknowledged: all, limit })
            }
            Action::Link { source: source_id, target: target_id, relation } => {
                Command::Link(MemoryLink { source_id, target_id, relation, ..MemoryLink::default() })
            }
            Action::Trace { entity_type, id: entity_id, max_depth } => {
                Command::Trace(MemoryTraceStart { entity_type, entity_id, max_depth })
            }
            Action::Draft { name, arguments } => Command::Draft(MemoryRoutine { name, arguments }),
            Action::Projects => Command::Projects(nothing),
            Action::MergeProjects { from, to, apply } => {
                Command::MergeProjects(MemoryMerge { from, to, apply })
            }
            Action::Stats => Command::Stats(nothing),
            Action::Sessions => Command::Sessions(nothing),
            Action::Reindex => Command::Reindex(nothing),
            Action::Config { change } => Command::Config(MemoryHomeChange {
                clear_home: matches!(change, Some(HomeChange::ClearHome)),
                set_home: if let Some(HomeChange::SetHome { path }) = change { path } else { String::new() },
            }),
            Action::Export => Command::Export(nothing),
            Action::Import { file } => Command::Import(MemoryImport { content: piped(&file)?, path: file }),
        })
    }
}

impl JourneyAction {
    fn command(self) -> Command {
        let note = |journey_id, summary: Option<String>| JourneyNote {
            journey_id,
            summary: summary.unwrap_or_default(),
        };
        match self {
            JourneyAction::Start { title, linear_issue_id: issue } => Command::StartJourney(Journey {
                title,
                linear_issue_id: issue.unwrap_or_default(),
                ..Journey::default()
            }),
            JourneyAction::Update { id, summary } => Command::UpdateJourney(note(id, Some(summary))),
            JourneyAction::Complete { id, summary } => Command::CompleteJourney(note(id, summary)),
            JourneyAction::Abandon { id, summary } => Command::AbandonJourney(note(id, summary)),
            JourneyAction::Delete { id } => Command::DeleteJourney(id),
            JourneyAction::List { status, limit } => {
                Command::ListJourneys(JourneyFilter { status: status.unwrap_or_default(), limit })
            }
            JourneyAction::Show { id } => Command::ShowJourney(id),
        }
    }
}

impl Ingest {
    fn ingestion(self) -> Result<MemoryIngestion> {
        let Ingest { source, arguments, repo_path, max_count, wait, owner, repo, team_id } = self;
        let given = [
            ("git", repo_path.is_some() || max_count.is_some() || wait),
            ("gha", owner.is_some() || repo.is_some()),
            ("linear", team_id.is_some()),
        ];
        let is_built_in = given.iter().any(|it| it.0 == source);
        if given.iter().any(|it| it.1 && it.0 != source) || is_built_in && !arguments.is_empty() {
            return Err(Error::Failed(format!(
                "`{source}` takes no such argument; see `arac memory ingest --help`"
            )));
        }
        let [repo_path, owner, repo, team_id] =
            [repo_path, owner, repo, team_id].map(Option::unwrap_or_default);
        Ok(MemoryIngestion { source, repo_path, max_count, wait, owner, repo, team_id, arguments })
    }
}

impl From<Query> for MemoryQuery {
    fn from(Query { query, limit, detail, words_only }: Query) -> MemoryQuery {
        MemoryQuery { query: query.join(" "), limit, detail, words_only }
    }
}

/// What only this process can read. Nothing for a file that the daemon can open itself.
fn piped(file: &str) -> Result<Option<Vec<u8>>> {
    let (path, cannot) = (Path::new(file), || Error::cannot(format!("read {file}")));
    let input: Box<dyn Read> = match file {
        "-" => Box::new(io::stdin()),
        _ if path.is_file() && !path.starts_with("/dev/fd") && file != "/dev/stdin" => return Ok(None),
        _ => Box::new(std::fs::File::open(path).map_err(cannot())?),
    };
    let mut content = Vec::new();
    if input.take(MAX_PIPED_BYTES).read_to_end(&mut content).map_err(cannot())? as u64 == MAX_PIPED_BYTES {
        return Err(Error::Failed(format!("a pipe may bring {} MiB; name a file", MAX_PIPED_BYTES >> 20)));
    }
    Ok(Some(content))
}
