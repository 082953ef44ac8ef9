//! `arac setup` and `arac disable`: connecting agents, and undoing that.

use std::io::{self, IsTerminal};

use aracne_proto::{Hints, Place, platform};
use aracne_setup::plan::{Goal, Plan};
use aracne_setup::{Host, Site, Stage, is_home, load_config, on_path, program_beside};
use clap::Args;
use serde_json::json;

use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;

const SETUP_EXAMPLES: &str = "\
Examples:
  arac setup                     Claude Code and OpenCode, in this repository
  arac setup --claude --dry-run  See what would change
  arac setup --codex --global    Codex, in every repository

Asks nothing and follows .aracne/config.json; `arac init` asks. Run it again after changing the mode.";

#[derive(Args)]
struct Targets {
    /// Claude Code; with no agent named, this and OpenCode
    #[arg(long)]
    claude: bool,
    /// OpenCode
    #[arg(long)]
    opencode: bool,
    /// Codex
    #[arg(long)]
    codex: bool,
    /// Cursor
    #[arg(long)]
    cursor: bool,
    /// Gemini CLI
    #[arg(long)]
    gemini: bool,
    /// Your own settings, for every repository, instead of this one's
    #[arg(long)]
    global: bool,
    /// Print the changes as a diff, and make none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask for confirmation
    #[arg(short, long)]
    yes: bool,
}

impl Targets {
    fn hosts(&self) -> Vec<Host> {
        let flags = [self.claude, self.opencode, self.codex, self.cursor, self.gemini];
        let named: Vec<Host> =
            Host::ALL.into_iter().zip(flags).filter_map(|(it, on)| on.then_some(it)).collect();
        if named.is_empty() { vec![Host::Claude, Host::Opencode] } else { named }
    }
}

#[derive(Args)]
#[command(after_help = SETUP_EXAMPLES)]
pub struct Setup {
    #[command(flatten)]
    targets: Targets,
}

impl Setup {
    pub fn run(self, shared: &Shared) -> Result<i32> {
        let Targets { global, dry_run, .. } = self.targets;
        // Outside a repository, a global setup has the default configuration and marks no folder.
        let place = if global { find_place(shared, false).ok() } else { Some(find_place(shared, true)?) };
        let config = place.as_ref().map(|place| load_config(&place.root)).transpose()?.unwrap_or_default();
        let site = match &place {
            Some(place) if !global => Site::project(&place.root, config)?,
            _ => Site::global(config)?,
        };
        let hosts = self.targets.hosts();
        let mut plan = Plan::new(&site, Stage::default(), &hosts, Goal::Connect)?;
        plan.notes.extend(missing_programs()?);
        if global {
            let note =
                "The hooks act in every repository that has an .aracne folder, which `arac scan` makes.";
            plan.notes.push(note.to_owned());
        }
        if !dry_run {
            connect(&plan, place.as_ref())?;
        }
        report(&plan, &hosts, dry_run, shared.json)
    }
}

#[derive(Args)]
#[command(after_help = "Examples:\n  arac disable --opencode\n  arac disable --all -y\n\n\
                        Leaves .aracne/, with your configuration and descriptions.")]
pub struct Disable {
    #[command(flatten)]
    targets: Targets,
    /// Every agent
    #[arg(long)]
    all: bool,
}

impl Disable {
    pub fn run(self, shared: &Shared) -> Result<i32> {
        let Targets { global, dry_run, yes, .. } = self.targets;
        let root = find_place(shared, true)?.root;
        // A broken configuration must not keep anyone from leaving.
        let config = load_config(&root).unwrap_or_default();
        let site = if global { Site::global(config)? } else { Site::project(&root, config)? };
        let hosts = if self.all { Host::ALL.to_vec() } else { self.targets.hosts() };
        let plan = Plan::new(&site, Stage::default(), &hosts, Goal::Disconnect)?;
        if !dry_run {
            if !yes && io::stdin().is_terminal() && !confirm(&plan)? {
                return Err(Error::Failed("nothing was changed".to_owned()));
            }
            plan.commit()?;
        }
        report(&plan, &hosts, dry_run, shared.json)
    }
}

/// Hooks are never told of a `--db`, so it plays no part here.
pub fn find_place(shared: &Shared, creates: bool) -> Result<Place> {
    let folder = platform::working_folder().map_err(Error::cannot("find the working folder"))?;
    Ok(Place::find(&folder, Hints { root: shared.root.as_deref(), db: None, creates })?)
}

/// Also makes the `.aracne/` folder, without which the hooks keep out of a repository.
pub fn connect(plan: &Plan, place: Option<&Place>) -> Result<()> {
    if let Some(place) = place.filter(|place| !is_home(&place.root)) {
        place.create_state_folder().map_err(Error::cannot(format!("create {}", place.state.display())))?;
    }
    Ok(plan.commit()?)
}

/// A note if the agent would not find our programs.
pub fn missing_programs() -> Result<Option<String>> {
    let hook = program_beside("arac-hook")?;
    if !hook.exists() {
        return Err(Error::Failed(format!("{} is missing: install arac-hook beside arac", hook.display())));
    }
    let folder = hook.parent().unwrap_or(&hook).display();
    let found = ["arac", "arac-hook"].into_iter().all(|name| on_path(name).is_some());
    Ok((!found).then(|| format!("Add {folder} to your PATH, where the agent looks for arac and arac-hook.")))
}

fn listing(plan: &Plan) -> String {
    plan.stage.changes().map(|it| format!("  {}  {}\n", it.action(), plan.site.show(&it.path))).collect()
}

fn confirm(plan: &Plan) -> Result<bool> {
    if plan.stage.changes().next().is_none() {
        return Ok(true);
    }
    output::confirm(&format!("{}Go ahead?", listing(plan)))
}

pub fn report(plan: &Plan, hosts: &[Host], dry_run: bool, as_json: bool) -> Result<i32> {
    let changes: Vec<_> = plan.stage.changes().map(|change| (plan.site.show(&change.path), change)).collect();
    if as_json {
        let changes = changes.iter().map(|(path, change)| {
            json!({ "path": path, "action": change.action(), "diff": dry_run.then(|| change.diff(path)) })
        });
        let report =
            json!({ "dry_run": dry_run, "changes": changes.collect::<Vec<_>>(), "notes": plan.notes });
        return output::print(format!("{report:#}\n")).map(|()| 0);
    }
    output::print(if changes.is_empty() {
        "Nothing to change.\n".to_owned()
    } else if dry_run {
        changes.iter().map(|(path, change)| change.diff(path)).collect()
    } else {
        let names: Vec<_> = hosts.iter().map(|host| host.name()).collect();
        format!("{}Done. This takes effect at the next start of: {}.\n", listing(plan), names.join(", "))
    })?;
    plan.notes.iter().for_each(|note| output::note(format!("note: {note}\n")));
    Ok(0)
}
