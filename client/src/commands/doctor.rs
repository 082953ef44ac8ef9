//! `arac doctor`: what is wrong with this installation, and how to mend it.
//!
//! Invariant: it changes none of the user's files, and one failed check never hides the others.
//! An agent's wiring is right when `setup` would change nothing.

use std::path::Path;
use std::process::{Command, Stdio};

use aracne_proto::v1::{
    Form, ListIndexersReply, ListIndexersRequest, PingRequest, StatusReply, StatusRequest,
};
use aracne_proto::version;
use aracne_setup::plan::{Goal, Plan};
use aracne_setup::{Host, Site, Stage, load_config, on_path, program_beside};
use clap::Args;
use serde_json::json;

use crate::cli::Shared;
use crate::error::Result;
use crate::output;
use crate::session::{Route, Session, damage};

const REINSTALL: &str = "install arac, aracd and arac-hook together, in one folder";

#[derive(Args)]
#[command(after_help = "Examples:\n  arac doctor\n  arac doctor --json\n\nExits 1 if a check fails.")]
pub struct Doctor {}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Ok,
    Warn,
    Fail,
}

struct Check {
    name: &'static str,
    status: Status,
    detail: String,
    fix: Option<String>,
}

fn ok(name: &'static str, detail: impl ToString) -> Check {
    Check { name, status: Status::Ok, detail: detail.to_string(), fix: None }
}

fn warn(name: &'static str, detail: impl ToString, fix: impl ToString) -> Check {
    Check { status: Status::Warn, fix: Some(fix.to_string()), ..ok(name, detail) }
}

fn fail(name: &'static str, detail: impl ToString, fix: impl ToString) -> Check {
    Check { status: Status::Fail, ..warn(name, detail, fix) }
}

impl Doctor {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let mut checks = vec![aracd()?, hook()?, path()?];
        match Session::new(shared) {
            Err(error) => {
                checks.push(fail("repository", error, "run `arac init` in the project's top folder"))
            }
            Ok(session) => {
                let place = session.place.clone();
                checks.push(ok("repository", place.root.display()));
                let config = load_config(&place.root);
                checks.push(match &config {
                    Ok(config) => ok("config", format!("mode {}", json!(config.mode))),
                    Err(error) => {
                        fail("config", error, "mend that line, or delete the key to get its default")
                    }
                });
                checks.extend(daemon(session, config.is_ok()).await);
                checks.extend(damage::kept_copies(&place).last().map(|copy| {
                    let detail = format!("a damaged state.redb was kept as {}", copy.display());
                    warn(
                        "state",
                        detail,
                        "stop the daemon and restore state.redb from a backup, or delete that file",
                    )
                }));
                if let Ok(config) = config {
                    let sites = [Site::project(&place.root, config.clone()), Site::global(config)];
                    checks.extend(agents(&sites));
                }
            }
        }
        output::print(render(&checks, shared.form()))?;
        Ok(checks.iter().any(|check| check.status == Status::Fail).into())
    }
}

/// What `program` prints, if it runs and succeeds.
fn try_out(program: &Path, argument: &str) -> std::result::Result<String, String> {
    match Command::new(program).arg(argument).stdin(Stdio::null()).output() {
        Ok(run) if run.status.success() => Ok(String::from_utf8_lossy(&run.stdout).into_owned()),
        Ok(run) => Err(format!("{} failed: {}", program.display(), run.status)),
        Err(error) => Err(format!("cannot run {}: {error}", program.display())),
    }
}

fn aracd() -> Result<Check> {
    let program = program_beside("aracd")?;
    Ok(match try_out(&program, "--version") {
        Ok(said) if said.split_whitespace().any(|it| it == version::current()) => {
            ok("aracd", program.display())
        }
        Ok(said) => fail("aracd", format!("{} beside arac {}", said.trim(), version::current()), REINSTALL),
        Err(error) => fail("aracd", error, REINSTALL),
    })
}

fn hook() -> Result<Check> {
    let program = program_beside("arac-hook")?;
    Ok(match try_out(&program, "claude") {
        Ok(_) => ok("arac-hook", program.display()),
        Err(error) => fail("arac-hook", error, REINSTALL),
    })
}

/// Agents start `arac` by name, and OpenCode's plugin starts `arac-hook` so.
fn path() -> Result<Check> {
    for name in ["arac", "arac-hook"] {
        let ours = program_beside(name)?;
        let fix = format!("put {} first in your PATH", ours.parent().unwrap_or(&ours).display());
        match on_path(name) {
            None => return Ok(fail("path", format!("{name} is not on the PATH"), fix)),
            Some(other) if other != ours => {
                return Ok(warn("path", format!("{name} is {}", other.display()), fix));
            }
            Some(_) => {}
        }
    }
    Ok(ok("path", "arac and arac-hook are on the PATH"))
}

async fn daemon(mut session: Session, has_config: bool) -> Vec<Check> {
    session.route = Route::Daemon;
    if let Err(error) = session.call(async |daemon| daemon.ping(PingRequest {}).await).await {
        let fix = "see `arac daemon logs`; in a sandbox, allow local sockets, or the hooks stay silent";
        return vec![fail("socket", error, fix)];
    }
    let mut checks = vec![ok("socket", session.place.socket().unwrap_or_default().display())];
    // Under a broken configuration the daemon answers nothing else.
    if has_config {
        let request = ListIndexersRequest { caller: session.caller() };
        let listed = session.call(async |daemon| daemon.precise().list_indexers(request.clone()).await).await;
        match session.ask(async |daemon| daemon.status(StatusRequest::default()).await).await {
            Ok(status) => checks.extend([watcher(&status), index(&status)]),
            Err(error) => {
                checks.push(fail("index", error, "see `arac daemon logs`, then run `arac daemon stop`"))
            }
        }
        checks.extend(listed.ok().filter(|it| !it.indexers.is_empty() || it.precise_files > 0).map(indexers));
    }
    checks
}

/// Only `scan --precise` needs them, so that one is missing is no fault.
fn indexers(reply: ListIndexersReply) -> Check {
    let programs: std::collections::BTreeSet<_> =
        reply.indexers.iter().map(|it| (it.installed, &it.program, &it.install)).collect();
    let state = |(installed, program, _): &(bool, &String, &String)| {
        format!("{program} is {}; ", if *installed { "installed" } else { "missing" })
    };
    let detail =
        format!("{}precise files: {}", programs.iter().map(state).collect::<String>(), reply.precise_files);
    let installs: Vec<String> = programs.iter().filter(|it| !it.0).map(|it| format!("`{}`", it.2)).collect();
    let fix =
        (!installs.is_empty()).then(|| format!("only for `arac scan --precise`: {}", installs.join(", ")));
    Check { fix, ..ok("indexers", detail) }
}

fn watcher(status: &StatusReply) -> Check {
    let fix = "answers are right but slower: git-ignore large folders, raise daemon.max_watches or \
               fs.inotify.max_user_watches, or work on a local disk; then run `arac daemon stop`";
    match &status.degraded {
        Some(reason) => warn("watcher", format!("{}: {reason}", status.watcher), fix),
        None => ok("watcher", format!("{}, folders watched: {}", status.watcher, status.watches)),
    }
}

fn index(status: &StatusReply) -> Check {
    match &status.store_error {
        Some(error) => warn(
            "index",
            format!("not saved: {error}"),
            "free some space, make .aracne/ writable, or upgrade if it says so",
        ),
        None if status.files == 0 => {
            warn("index", "no source files", "check scan.ignore, paths and .gitignore")
        }
        None => ok("index", format!("files: {}, skipped: {}", status.files, status.skipped.len())),
    }
}

/// `sites` are this repository and the user's own settings.
fn agents(sites: &[aracne_setup::Result<Site>; 2]) -> Vec<Check> {
    let mut checks = Vec::new();
    for host in Host::ALL {
        let scoped =
            sites.iter().zip(["", " --global"]).filter_map(|(site, flag)| Some((site.as_ref().ok()?, flag)));
        let connected = scoped.filter(|(site, _)| host.is_connected(site));
        checks.extend(connected.map(|(site, scope)| wiring(site, host, scope)));
    }
    if checks.is_empty() {
        checks.push(warn("agents", "none is connected on this machine", "run `arac init`, or `arac setup`"));
    }
    checks
}

fn wiring(site: &Site, host: Host, scope: &str) -> Check {
    let (name, setup) = (host.flag(), format!("arac setup --{}{scope}", host.flag()));
    let plan = match Plan::new(site, Stage::default(), &[host], Goal::Connect) {
        Ok(plan) => plan,
        Err(error) => return fail(name, error, format!("mend that file, then run `{setup}`")),
    };
    let stale: Vec<String> = plan.stage.changes().map(|change| site.show(&change.path)).collect();
    if !stale.is_empty() {
        let detail = format!("missing or out of date: {}", stale.join(", "));
        // A global setup follows the repository in which it ran, so it may well differ from this one.
        let report = if scope.is_empty() { fail } else { warn };
        return report(name, detail, format!("run `{setup}`; with --dry-run it shows the difference"));
    }
    match plan.obstacles.first() {
        Some(obstacle) => warn(name, &obstacle.what, &obstacle.fix),
        None => ok(
            name,
            format!("{} is connected{}", host.name(), if scope.is_empty() { "" } else { " globally" }),
        ),
    }
}

fn render(checks: &[Check], form: Form) -> String {
    let word = |check: &Check| match check.status {
        Status::Ok => ("ok", 32),
        Status::Warn => ("warn", 33),
        Status::Fail => ("fail", 31),
    };
    if form == Form::Json {
        let healthy = checks.iter().all(|check| check.status != Status::Fail);
        let each =
            |it: &Check| json!({ "name": it.name, "status": word(it).0, "detail": it.detail, "fix": it.fix });
        return format!(
            "{:#}\n",
            json!({ "ok": healthy, "checks": checks.iter().map(each).collect::<Vec<_>>() })
        );
    }
    let line = |check: &Check| {
        let status = match word(check) {
            (word, colour) if form == Form::Color => format!("\x1b[{colour}m{word:<4}\x1b[0m"),
            (word, _) => format!("{word:<4}"),
        };
        let fix = check.fix.as_ref().map(|fix| format!("{:18}fix: {fix}\n", "")).unwrap_or_default();
        format!("{status}  {:<10}  {}\n{fix}", check.name, check.detail)
    };
    checks.iter().map(line).collect()
}
