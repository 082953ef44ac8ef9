//! `Scan`.

use std::sync::atomic::AtomicBool;

use aracne_indexer::{ScanMode, View};
use aracne_precise::Outcome;
use aracne_proto::v1::{self, Changes, Counts, FileProblem, Rendered, ScanReply, ScanRequest};
use aracne_query::Query;
use serde::Serialize;

use super::{Answer, each, precise, query, status, updates, warnings};
use crate::service::{Failure, Service};

/// How many errors the text lists.
const ERRORS_SHOWN: usize = 5;

#[derive(Serialize)]
struct Report {
    counts: Counts,
    changes: Changes,
    errors: Vec<FileProblem>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    indexes: Vec<Outcome>,
    /// What `--verbose` and `--debug` add above the counts.
    #[serde(skip)]
    details: String,
}

pub fn scan(
    service: &Service,
    request: &ScanRequest,
    is_abandoned: &AtomicBool,
) -> Result<ScanReply, Failure> {
    let mode = match request.mode() {
        v1::ScanMode::Incremental => ScanMode::Incremental,
        v1::ScanMode::All => ScanMode::All,
        v1::ScanMode::Hard => ScanMode::Hard,
    };
    let (view, changes) = service.indexer.scan(mode, request.workers as usize)?;
    let (view, indexes) = precise::take_in(service, view, request, is_abandoned)?;
    service.flush();

    let changes = updates::changes(changes);
    let mut details = if request.verbose { updates::list(&changes) } else { String::new() };
    let turnover = service.warnings.take_turnover();
    if request.debug {
        details += &warnings::turnover(service, &view, turnover);
    }
    let query = query(&view, &request.caller);
    Ok(Report { counts: counts(&query), changes, errors: errors(&view, &query), indexes, details }
        .reply_to(&request.caller))
}

fn counts(query: &Query) -> Counts {
    let aracne_query::Counts {
        packages,
        files,
        functions,
        structs,
        named_types,
        interfaces,
        variables,
        dependencies,
        other_resources,
    } = query.counts();
    Counts {
        packages,
        files,
        functions,
        structs,
        named_types,
        interfaces,
        variables,
        dependencies,
        other_resources,
    }
}

fn errors(view: &View, query: &Query) -> Vec<FileProblem> {
    let mut errors = status::skipped(view);
    errors.extend(
        query.syntax_errors().into_iter().map(|it| FileProblem { reason: it.to_string(), path: it.path }),
    );
    errors.sort_by(|a, b| a.path.cmp(&b.path));
    errors
}

impl Answer for Report {
    type Reply = ScanReply;

    fn typed(self) -> ScanReply {
        ScanReply {
            rendered: None,
            counts: Some(self.counts),
            changes: Some(self.changes),
            errors: self.errors,
            indexes: each(self.indexes, precise::message),
        }
    }

    fn exit_code(&self) -> u32 {
        aracne_precise::has_failed(&self.indexes).into()
    }

    fn text(&self, _color: bool) -> Rendered {
        let Report { counts, errors, details, .. } = self;
        let rows = [
            (counts.packages, "packages"),
            (counts.files, "files"),
            (counts.functions, "functions"),
            (counts.structs, "structs"),
            (counts.named_types, "named types"),
            (counts.interfaces, "interfaces"),
            (counts.variables, "variables"),
            (counts.dependencies, "dependencies"),
            (errors.len() as u64, "errors"),
        ];
        let mut totals = rows.map(|(count, label)| format!("-{count} {label}\n"));
        if counts.other_resources > 0 {
            totals[7] += &format!("-{} other resources\n", counts.other_resources);
        }
        let totals = totals.concat() + &self.indexes.iter().filter_map(Outcome::summary).collect::<String>();
        let mut stderr: String = errors
            .iter()
            .take(ERRORS_SHOWN)
            .map(|error| format!("{}: {}\n", error.path, error.reason))
            .collect();
        if errors.len() > ERRORS_SHOWN {
            stderr += &format!("… {} more; `arac scan --json` lists them all\n", errors.len() - ERRORS_SHOWN);
        }
        stderr.extend(self.indexes.iter().map(|index| index.complaints(ERRORS_SHOWN)));
        Rendered { stderr, ..super::stdout(format!("{details}{totals}")) }
    }
}
