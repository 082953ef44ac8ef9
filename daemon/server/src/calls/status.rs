//! `Status` and `DaemonStatus`.

use std::process;

use aracne_indexer::View;
use aracne_proto::v1::{
    CallCounts, Daemon, FileProblem, LanguageStatistics, Rendered, SearchStatus, StatusReply, StatusRequest,
};
use aracne_proto::version;
use aracne_query::Statistics;
use serde::Serialize;

use super::{Answer, query, stdout};
use crate::service::{Failure, Service};

/// How many skipped files the text lists.
const SKIPS_SHOWN: usize = 20;

pub fn daemon(service: &Service) -> Daemon {
    let socket = service.vitals.claim.as_ref().map(|claim| claim.socket().display().to_string());
    Daemon {
        pid: process::id(),
        socket: socket.unwrap_or_default(),
        version: version::current().to_owned(),
        root: service.place.root.display().to_string(),
        uptime_seconds: service.vitals.started.elapsed().as_secs(),
    }
}

pub(super) fn skipped(view: &View) -> Vec<FileProblem> {
    view.skipped().into_iter().map(|skip| FileProblem { path: skip.path, reason: skip.reason }).collect()
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    daemon: Daemon,
    #[serde(flatten)]
    index: aracne_indexer::Status,
    #[serde(flatten)]
    statistics: Statistics,
    skipped: Vec<FileProblem>,
    search: SearchStatus,
}

pub fn status(service: &Service, view: &View, request: &StatusRequest) -> Result<StatusReply, Failure> {
    let statistics = query(view, &request.caller).statistics();
    let mut index = service.indexer.status();
    // Reading checks all of `state.redb`, whose trouble matters more than a cache's.
    index.store_error = service.state.read(|_| Ok(())).err().map(|it| it.to_string()).or(index.store_error);
    let report = Report {
        daemon: daemon(service),
        index,
        statistics,
        skipped: skipped(view),
        search: super::search::status(service),
    };
    Ok(report.reply_to(&request.caller))
}

impl Answer for Report {
    type Reply = StatusReply;

    fn typed(self) -> StatusReply {
        let Report { daemon, index, statistics, skipped, search } = self;
        let language = |it: aracne_query::LanguageStatistics| LanguageStatistics {
            files: it.files,
            files_with_syntax_errors: it.files_with_syntax_errors,
            resources: it.resources,
            edges: it.edges,
            calls: Some(CallCounts {
                resolved: it.resolved_calls,
                external: it.external_calls,
                unresolved: it.unresolved_calls,
            }),
        };
        StatusReply {
            rendered: None,
            search: Some(search),
            daemon: Some(daemon),
            watcher: index.health.watcher.to_owned(),
            degraded: index.health.degraded,
            watches: index.health.watches as u64,
            recoveries: index.health.recoveries,
            revision: index.revision,
            files: index.files,
            bytes: index.bytes,
            files_parsed: index.files_parsed,
            files_resolved: index.files_resolved,
            snapshots_written: index.snapshots_written,
            store_error: index.store_error,
            skipped,
            languages: statistics
                .languages
                .into_iter()
                .map(|(name, it)| (name.to_owned(), language(it)))
                .collect(),
            calls: Some(CallCounts {
                resolved: index.calls.resolved.into(),
                external: index.calls.external.into(),
                unresolved: index.calls.unresolved.into(),
            }),
        }
    }

    fn text(&self, _color: bool) -> Rendered {
        let Report { daemon, index, statistics, skipped, search } = self;
        let mut lines = vec![
            format!("root:     {}", daemon.root),
            match daemon.socket.as_str() {
                "" => format!("daemon:   none; a child process of version {} answered", daemon.version),
                socket => format!("daemon:   pid {}, version {}, on {socket}", daemon.pid, daemon.version),
            },
            format!("index:    {} files, {} KiB of source", index.files, index.bytes.div_ceil(1024)),
            format!("watcher:  {}, {} watches", index.health.watcher, index.health.watches),
        ];
        lines.extend(index.health.degraded.iter().map(|reason| format!("degraded: {reason}")));
        lines.extend(index.store_error.iter().map(|error| format!("unsaved:  {error}")));
        lines.extend(super::search::status_lines(search));
        if !skipped.is_empty() {
            lines.push(format!("skipped:  {} file(s)", skipped.len()));
        }
        lines
            .extend(skipped.iter().take(SKIPS_SHOWN).map(|skip| format!("  {}: {}", skip.path, skip.reason)));
        if skipped.len() > SKIPS_SHOWN {
            lines.push(format!("  … {} more; --json lists them all", skipped.len() - SKIPS_SHOWN));
        }
        stdout(format!("{}\n\n{statistics}", lines.join("\n")))
    }
}
