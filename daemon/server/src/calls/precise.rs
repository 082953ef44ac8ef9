//! Compilers' indexes: the part of `Scan` that takes them in, and `ListIndexers`.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use aracne_indexer::View;
use aracne_precise::{Index, Indexer, Outcome, Refusal, Run, State, indexers};
use aracne_proto::v1::{
    CompilerIndex, FileProblem, ListIndexersReply, ListIndexersRequest, ScanRequest, ScipIndexer,
};

use super::{builds, each, query};
use crate::service::{Failure, Service};

/// Gives the view with their answers, and what became of each index.
pub fn take_in(
    service: &Service,
    view: Arc<View>,
    request: &ScanRequest,
    is_abandoned: &AtomicBool,
) -> Result<(Arc<View>, Vec<Outcome>), Failure> {
    let mut indexes: Vec<Index> = Vec::new();
    if request.precise {
        let run = Run { runner: &service.jobs, limits: builds::limits(&view.config), is_abandoned };
        let needed = indexers(&query(&view, &None), &builds::variables(&request.caller));
        indexes.extend(needed.iter().map(|indexer| run.index(indexer)));
        if needed.is_empty() {
            let message =
                "no sub-project has a manifest that an indexer reads, such as tsconfig.json or Cargo.toml";
            indexes.push(Outcome::of("--precise", "").ended(State::Missing, message).into());
        }
    }
    indexes
        .extend(request.scip.iter().map(|path| Index::at(&view.root().join(Path::new(path)), view.root())));
    if indexes.is_empty() {
        return Ok((view, Vec::new()));
    }
    let now = service.indexer.barrier()?;
    let (answers, mut outcomes) = aracne_precise::answers(&query(&now, &None), &indexes);
    let view = service.indexer.take_answers(answers)?;
    outcomes.iter_mut().for_each(|outcome| outcome.count(&view.graph));
    Ok((view, outcomes))
}

pub fn message(outcome: Outcome) -> CompilerIndex {
    let Outcome { source, project, state, message, files, references, corrections, refused, .. } = outcome;
    let refused = each(refused, |Refusal { path, reason }| FileProblem { path, reason });
    CompilerIndex {
        source,
        project,
        state: <&str>::from(state).to_owned(),
        message,
        files,
        references,
        corrections,
        refused,
    }
}

pub fn list_indexers(view: &View, request: &ListIndexersRequest) -> ListIndexersReply {
    let listed = |indexer: Indexer| ScipIndexer {
        program: indexer.program().to_owned(),
        installed: indexer.is_installed(),
        install: indexer.install.to_owned(),
        project: indexer.invocation.project,
    };
    ListIndexersReply {
        indexers: each(indexers(&query(view, &None), &builds::variables(&request.caller)), listed),
        precise_files: view.graph.files().filter(|file| file.resolution.answers.is_some()).count() as u64,
    }
}
