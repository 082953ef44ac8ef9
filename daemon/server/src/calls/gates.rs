//! `Verify`, `Review`, `SuggestLayers` and `ListProjects`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use aracne_analysis::{ImpactRequest, Metrics};
use aracne_gates::{Branch, Check, Outcome, Project, Review, Typecheck, Verdict, checks, find_projects};
use aracne_indexer::View;
use aracne_jobs::Variables;
use aracne_model::config::Layer;
use aracne_proto::v1::{
    ListProjectsReply, ListProjectsRequest, Rendered, ReviewReply, ReviewRequest, SubProject,
    SuggestLayersReply, SuggestLayersRequest, SuggestedLayer, VerifyCheck, VerifyReply, VerifyRequest,
};
use serde::Serialize;
use serde_json::json;

use super::{Answer, Typed, analysis, builds, each, ledger, query, stdout};
use crate::service::{Failure, Service};

pub const LISTED: usize = 10;

/// Runs `work` off the runtime, with a flag that is raised if the caller hangs up first.
pub async fn attended<T: Send + 'static>(
    service: Arc<Service>,
    work: impl FnOnce(&Service, &AtomicBool) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    struct Raise(Arc<AtomicBool>);
    impl Drop for Raise {
        fn drop(&mut self) {
            self.0.store(true, SeqCst);
        }
    }
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let _raise = Raise(is_abandoned.clone());
    service.blocking(move |service| work(service, &is_abandoned)).await
}

/// One run of the checks.
pub struct Gate<'a> {
    pub service: &'a Service,
    pub variables: Variables,
    pub is_abandoned: &'a AtomicBool,
}

impl Gate<'_> {
    pub fn check(&self, check: Check) -> Result<Outcome, Failure> {
        let service = self.service;
        let view = service.indexer.barrier()?;
        match check {
            Check::Index => {
                let drift = service.indexer.drift()?;
                Ok(checks::index(
                    &service.indexer.latest().graph,
                    [drift.added, drift.modified, drift.deleted].concat(),
                ))
            }
            Check::Warnings => service.answer(view, |service, view| {
                Ok(checks::warnings(service.warnings.raised(&view.graph, view).map_err(Failure::Outdated)?))
            }),
            Check::Tests => Ok(checks::tests(&service.ledger.entries().map_err(ledger::unusable)?)),
            Check::Typecheck => {
                let (limits, variables) = (builds::limits(&view.config), self.variables.clone());
                let typecheck =
                    Typecheck { runner: &service.jobs, limits, variables, is_abandoned: self.is_abandoned };
                Ok(typecheck.run(&query(&view, &None)))
            }
            Check::Layers => {
                service.answer(view, |service, view| Ok(checks::layers(&analysis::of(service, view, &None))?))
            }
            Check::Policies => service
                .answer(view, |service, view| Ok(checks::policies(&analysis::of(service, view, &None))?)),
        }
    }
}

pub fn verify(
    service: &Service,
    request: &VerifyRequest,
    is_abandoned: &AtomicBool,
) -> Result<VerifyReply, Failure> {
    let gate = Gate { service, variables: builds::variables(&request.caller), is_abandoned };
    let outcomes = Check::chosen(&request.only, &request.skip)?.into_iter().map(|check| gate.check(check));
    let limit = request.limit.map_or(LISTED, |limit| limit as usize);
    Ok(Verdict::of(outcomes.collect::<Result<_, _>>()?, limit).reply_to(&request.caller))
}

impl Typed for Verdict {
    type Reply = VerifyReply;

    fn into_reply(self) -> VerifyReply {
        let check = |Outcome { name, status, summary, problems, left_out, remedy, notes }| {
            let (name, status) = (name.word().to_owned(), status.word().to_owned());
            VerifyCheck { name, status, summary, problems, left_out: left_out as u64, remedy, notes }
        };
        VerifyReply { rendered: None, passed: self.passed, checks: each(self.checks, check) }
    }
}

#[derive(Serialize)]
struct Reviewed {
    #[serde(flatten)]
    review: Review,
    #[serde(skip)]
    is_markdown: bool,
}

pub fn review(
    service: &Service,
    request: &ReviewRequest,
    is_abandoned: &AtomicBool,
) -> Result<ReviewReply, Failure> {
    let chosen = Check::chosen(&request.only, &request.skip)?;
    let gate = Gate { service, variables: builds::variables(&request.caller), is_abandoned };
    let view = service.indexer.barrier()?;
    let branch = Branch::find(&analysis::of(service, &view, &None), &request.base, &gate.variables);
    let (impact, metrics, since_baseline) = service.answer(view, |service, view| {
        let analysis = analysis::of(service, view, &None);
        let (base, search_path) = (Some(branch.base.clone()), branch.search_path.clone());
        let impact = analysis.impact(&ImpactRequest { base, search_path, ..ImpactRequest::default() })?;
        let metrics = analysis.metrics();
        let since_baseline = Metrics::load_baseline(view.root())?.map(|baseline| metrics.since(&baseline));
        Ok((impact, metrics, since_baseline))
    })?;
    let outcomes = chosen.into_iter().map(|check| match check {
        // A fresh checkout has no history, so the branch's own changes stand in for it.
        Check::Warnings => service.answer(service.indexer.barrier()?, |service, view| {
            Ok(checks::warnings(branch.warnings(&analysis::of(service, view, &None))?))
        }),
        check => gate.check(check),
    });
    let verify = Verdict::of(outcomes.collect::<Result<_, _>>()?, LISTED);
    let review = Review { base: branch.base, passed: verify.passed, verify, impact, metrics, since_baseline };
    Ok(Reviewed { review, is_markdown: request.markdown }.reply_to(&request.caller))
}

impl Answer for Reviewed {
    type Reply = ReviewReply;

    fn typed(self) -> ReviewReply {
        let markdown = self.review.markdown();
        let Review { base, verify, impact, .. } = self.review;
        let risk_band = impact.risk.band.to_string();
        let verify = Some(verify.into_reply());
        ReviewReply { rendered: None, base, verify, risk_score: impact.risk.score, risk_band, markdown }
    }

    fn text(&self, _color: bool) -> Rendered {
        let json = || serde_json::to_string_pretty(self).expect("answers are plain data") + "\n";
        stdout(if self.is_markdown { self.review.markdown() } else { json() })
    }

    fn exit_code(&self) -> u32 {
        (!self.review.passed).into()
    }
}

/// In the shape of the configuration, to be pasted into it.
#[derive(Serialize)]
struct Suggestion {
    verify: Layers,
}

#[derive(Serialize)]
struct Layers {
    layers: Vec<Layer>,
}

pub fn suggest_layers(
    service: &Service,
    view: &View,
    request: &SuggestLayersRequest,
) -> Result<SuggestLayersReply, Failure> {
    let layers = aracne_gates::suggest_layers(&analysis::of(service, view, &None))?;
    Ok(Suggestion { verify: Layers { layers } }.reply_to(&request.caller))
}

impl Answer for Suggestion {
    type Reply = SuggestLayersReply;

    fn typed(self) -> SuggestLayersReply {
        let layer = |Layer { name, paths, can_import }| SuggestedLayer { name, paths, can_import };
        SuggestLayersReply { rendered: None, layers: each(self.verify.layers, layer) }
    }

    fn text(&self, _color: bool) -> Rendered {
        let lines: Vec<String> =
            self.verify.layers.iter().map(|layer| format!("  {}", json!(layer))).collect();
        stdout(format!("{{\"verify\": {{\"layers\": [\n{}\n]}}}}\n", lines.join(",\n")))
    }
}

#[derive(Serialize)]
struct Projects {
    projects: Vec<Project>,
}

pub fn list_projects(view: &View, request: &ListProjectsRequest) -> ListProjectsReply {
    Projects { projects: find_projects(&query(view, &None)) }.reply_to(&request.caller)
}

impl Answer for Projects {
    type Reply = ListProjectsReply;

    fn typed(self) -> ListProjectsReply {
        let project = |Project { folder, manifests, checkers }| SubProject {
            folder,
            manifests,
            checkers: each(checkers, |words| words.join(" ")),
        };
        ListProjectsReply { rendered: None, projects: each(self.projects, project) }
    }

    fn text(&self, _color: bool) -> Rendered {
        let mut text = String::new();
        for Project { folder, manifests, checkers } in &self.projects {
            text += &format!("{}: {}\n", if folder.is_empty() { "." } else { folder }, manifests.join(", "));
            text.extend(checkers.iter().map(|words| format!("  {}\n", words.join(" "))));
        }
        stdout(if text.is_empty() { "No manifest was found.\n".to_owned() } else { text })
    }
}
