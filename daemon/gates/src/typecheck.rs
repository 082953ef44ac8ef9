//! The `typecheck` check: each project's own checker, as a build job.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use aracne_jobs::{Error, Invocation, Job, Limits, Report, Runner, Severity, State, Variables};
use aracne_query::Query;
use aracne_topology::{Decl, File, Graph};

use crate::{Check, Outcome, find_projects};

const LOOK_EVERY: Duration = Duration::from_millis(100);

pub struct Typecheck<'a> {
    pub runner: &'a Runner,
    pub limits: Limits,
    pub variables: Variables,
    /// Set once nobody waits for the answer.
    pub is_abandoned: &'a AtomicBool,
}

impl Typecheck<'_> {
    pub fn run(&self, query: &Query<'_>) -> Outcome {
        let (mut installed, mut notes) = (Vec::new(), Vec::new());
        for project in find_projects(query) {
            for words in &project.checkers {
                let mut invocation = Invocation::new(query.root, &project.folder, words, &self.variables);
                if matches!(&*words[0], "mvn" | "gradle") {
                    invocation = invocation.preferring(&format!("{}w", words[0]));
                }
                match invocation.program() {
                    Ok(_) => installed.push(invocation),
                    Err(error) => notes.push(format!("{}: {error}", shown(&project.folder))),
                }
            }
        }
        // A slot's worth at a time, so that a large monorepo does not fill the queue.
        let mut failures = Vec::new();
        for batch in
            installed.chunks(self.limits.slots.max(1)).take_while(|_| !self.is_abandoned.load(SeqCst))
        {
            let jobs: Vec<_> =
                batch.iter().map(|it| self.runner.start(it.clone(), self.limits, |_| {})).collect();
            failures.extend(
                jobs.into_iter().zip(batch).filter_map(|(job, it)| self.failure(job, it, query.graph)),
            );
        }
        let outcome = match (installed.len(), failures.len()) {
            _ if self.is_abandoned.load(SeqCst) => Check::Typecheck.skipped("the caller hung up"),
            (0, _) if notes.is_empty() => Check::Typecheck.skipped("no project has a type checker"),
            (0, _) => Check::Typecheck.skipped("no checker is installed"),
            (count, 0) => {
                let mut programs: Vec<&str> = installed.iter().map(|it| it.words[0].as_str()).collect();
                programs.sort_unstable();
                programs.dedup();
                Check::Typecheck.passed(format!("{count} checker run(s) succeeded: {}", programs.join(", ")))
            }
            (count, failed) => Outcome {
                left_out: failures.iter().map(|it| it.1).sum(),
                ..Check::Typecheck.failed(
                    format!("{failed} of {count} checker run(s) failed"),
                    failures.into_iter().flat_map(|it| it.0).collect(),
                    "mend these errors; `arac build result JOB --output` shows all that a checker printed",
                )
            },
        };
        Outcome { notes, ..outcome }
    }

    /// Its problems, and how many more there were.
    fn failure(
        &self,
        job: Result<Arc<Job>, Error>,
        of: &Invocation,
        graph: &Graph,
    ) -> Option<(Vec<String>, usize)> {
        let job = match job {
            Ok(job) => job,
            Err(error) => {
                return Some((vec![format!("`{}` in {}: {error}", of.line(), shown(&of.project))], 0));
            }
        };
        while !job.wait(Some(LOOK_EVERY)) {
            if self.is_abandoned.load(SeqCst) {
                self.runner.cancel(&job);
            }
        }
        let mut report = job.report();
        name_declarations(&mut report, graph);
        let errors = report.diagnostics.iter().filter(|it| it.severity == Severity::Error);
        let mut problems: Vec<String> = errors.map(ToString::to_string).collect();
        let left_out = report.errors as usize - problems.len();
        match problems.first_mut() {
            // `go vet` has nothing against a module with no package in it.
            _ if report.state == State::Succeeded || report.output.contains("no packages to vet") => {
                return None;
            }
            Some(first) => *first = format!("{}\n{first}", report.headline()),
            None => problems.push(format!("{}\n{}", report.headline(), report.last_output())),
        }
        Some((problems, left_out))
    }
}

fn shown(folder: &str) -> &str {
    if folder.is_empty() { "." } else { folder }
}

/// Gives each location the ID of the innermost declaration around it. `graph` must be current.
pub fn name_declarations(report: &mut Report, graph: &Graph) {
    for location in report.locations().filter(|it| it.is_ours() && !it.outdated) {
        let Some(file) = graph.file_at(&location.path) else { continue };
        let around = declaration_around(file, [location.line; 2]);
        location.declaration = around.map(|it| graph.id(it)).unwrap_or_default();
    }
}

/// The innermost that holds all of these lines.
pub fn declaration_around(file: &File, [first, last]: [u32; 2]) -> Option<Decl<'_>> {
    let nodes = file.facts.nodes().map(|id| Decl { file, id }).filter(|it| !it.is_file());
    let around = nodes.filter(|it| it.detail().start_line <= first && last <= it.detail().end_line);
    around.min_by_key(|it| it.detail().end_line - it.detail().start_line)
}
