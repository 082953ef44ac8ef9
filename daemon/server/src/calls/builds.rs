//! The `Builds` service: jobs, and what they found.

use std::env;
use std::time::{Duration, SystemTime};

use aracne_gates::{Entry, name_declarations};
use aracne_indexer::View;
use aracne_jobs::{Action, Build, Job, Limits, Location, Report, State, Toolchain, Variables};
use aracne_model::config::Config;
use aracne_proto::v1::{
    BuildDiagnostic, BuildJobRequest, BuildLocation, BuildReply, BuildTestCounts, BuildTestFailure, Caller,
    Rendered, StartBuildRequest,
};
use aracne_remote::Environment;
use serde::Serialize;

use super::updates::relative_to;
use super::{Answer, each, stdout, working_folder};
use crate::service::{Failure, Service};

const MAX_DIAGNOSTICS: u32 = 20;

/// Which call a report answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Start,
    Status,
    Result,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    report: Report,
    #[serde(skip)]
    occasion: Occasion,
    #[serde(skip)]
    all_output: bool,
}

impl From<aracne_jobs::Error> for Failure {
    fn from(error: aracne_jobs::Error) -> Failure {
        match error {
            aracne_jobs::Error::Invalid(message) => Failure::BadRequest(message),
            error => Failure::Unwritable(error.to_string()),
        }
    }
}

pub fn limits(config: &Config) -> Limits {
    let timeout = Duration::from_secs(config.build.timeout_seconds.get().into());
    Limits { slots: config.build.slots.get() as usize, timeout }
}

/// A program that sends none gets the daemon's, without which no tool could be found.
pub fn variables(caller: &Option<Caller>) -> Variables {
    match caller.as_ref().map(|caller| &caller.environment).filter(|it| !it.is_empty()) {
        Some(sent) => {
            Environment::decode(sent).variables().map(|(name, value)| (name.clone(), value.clone())).collect()
        }
        None => env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect(),
    }
}

pub fn start(service: &Service, request: StartBuildRequest) -> Result<BuildReply, Failure> {
    let StartBuildRequest {
        caller,
        path,
        action,
        tool,
        profile,
        target,
        features,
        arguments,
        timeout_seconds,
    } = request;
    let root = &service.place.root;
    let refuse = |reason: &str| Failure::BadRequest(format!("{path}: {reason}"));
    let here = root.join(working_folder(&caller));
    let location = if here.starts_with(root) { &here } else { root }.join(&path);
    let project = relative_to(root, &location).ok_or_else(|| refuse("outside the repository"))?;
    if !location.exists() {
        return Err(refuse("no such folder"));
    }
    let action = if action.is_empty() { Action::Build } else { Action::parse(&action)? };
    let toolchain = (!tool.is_empty()).then(|| Toolchain::parse(&tool)).transpose()?;
    let build = Build { project, toolchain, action, profile, target, features, arguments };
    let invocation = build.invocation(root, &variables(&caller))?;

    let mut limits = limits(&aracne_indexer::load_config(root)?);
    if timeout_seconds > 0 {
        limits.timeout = Duration::from_secs(timeout_seconds.into());
    }
    // The daemon is not idle while a job runs.
    let (activity, ledger) = (service.vitals.begin_request(), service.ledger.clone());
    let job = service.jobs.start(invocation, limits, move |report| {
        if action == Action::Test && report.state != State::Cancelled {
            let began = SystemTime::now() - Duration::from_millis(report.elapsed_ms);
            let run = Entry::test(&report.command, Some(report.state == State::Succeeded), began);
            ledger.record_soon(|| vec![run]);
        }
        drop(activity);
    })?;
    Ok(show(&job, None, Occasion::Start, &BuildJobRequest { caller, ..BuildJobRequest::default() }))
}

/// With no current view, declarations are left unnamed.
pub fn show(job: &Job, view: Option<&View>, occasion: Occasion, request: &BuildJobRequest) -> BuildReply {
    let mut report = job.report();
    report.cut(request.max_diagnostics.unwrap_or(MAX_DIAGNOSTICS) as usize);
    if let Some(view) = view {
        name_declarations(&mut report, &view.graph);
    }
    if !request.output {
        report.keep_last_output();
    }
    Shown { report, occasion, all_output: request.output }.reply_to(&request.caller)
}

impl Answer for Shown {
    type Reply = BuildReply;

    fn typed(self) -> BuildReply {
        let location = |Location { path, line, column, declaration, outdated, .. }| {
            Some(BuildLocation { path, line, column, declaration, outdated })
        };
        let it = self.report;
        BuildReply {
            rendered: None,
            id: it.id,
            state: it.state.word().to_owned(),
            project: it.project,
            command: it.command,
            exit_code: it.exit_code,
            elapsed_ms: it.elapsed_ms,
            progress: it.progress,
            errors: it.errors,
            warnings: it.warnings,
            diagnostics: each(it.diagnostics, |it| BuildDiagnostic {
                severity: it.severity.word().to_owned(),
                location: location(it.location),
                code: it.code,
                message: it.message,
            }),
            tests: it.tests.map(|it| BuildTestCounts {
                passed: it.passed,
                failed: it.failed,
                skipped: it.skipped,
            }),
            failures: each(it.failures, |it| BuildTestFailure {
                name: it.name,
                location: location(it.location),
                context: it.context,
            }),
            output: it.output,
            omitted_output_bytes: it.omitted_output_bytes,
        }
    }

    fn text(&self, _color: bool) -> Rendered {
        let Report { id, command, .. } = &self.report;
        match self.occasion {
            Occasion::Start => {
                Rendered { stderr: format!("Started: {command}\n"), ..stdout(format!("{id}\n")) }
            }
            _ => stdout(self.report.markdown(self.all_output)),
        }
    }

    fn exit_code(&self) -> u32 {
        (self.occasion == Occasion::Result && self.report.state != State::Succeeded).into()
    }
}
