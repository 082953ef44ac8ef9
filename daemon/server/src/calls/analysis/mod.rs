//! The calls of the service `Analysis`.

mod diagnostics;
mod replies;

use std::str::FromStr;

use aracne_analysis::*;
use aracne_indexer::View;
use aracne_model::Confidence;
use aracne_proto::v1::{self, Caller};

use super::{Answer, query};
use crate::service::{Failure, Service};

/// The view as the caller sees it, with what is cached for its revision.
pub fn of<'a>(service: &Service, view: &'a View, caller: &'a Option<Caller>) -> Analysis<'a> {
    Analysis::new(query(view, caller), &service.analyses, view.revision)
}

fn word_or<T: FromStr>(word: &str, default: T) -> Result<T, T::Err> {
    if word.is_empty() { Ok(default) } else { word.parse() }
}

fn size(number: Option<u32>) -> Option<usize> {
    number.map(|number| number as usize)
}

pub fn outline(
    service: &Service,
    view: &View,
    request: v1::OutlineRequest,
) -> Result<v1::OutlineReply, Failure> {
    let v1::OutlineRequest { caller, target, limit } = request;
    Ok(of(service, view, &caller).outline_within(&target, size(limit))?.reply_to(&caller))
}

pub fn refs(service: &Service, view: &View, request: v1::RefsRequest) -> Result<v1::RefsReply, Failure> {
    let v1::RefsRequest { caller, target, path, unlinked, limit } = request;
    let request = RefsRequest { target, path, unlinked, limit: size(limit) };
    Ok(of(service, view, &caller).refs(&request)?.reply_to(&caller))
}

pub fn calls(service: &Service, view: &View, request: v1::CallsRequest) -> Result<v1::CallsReply, Failure> {
    let v1::CallsRequest { caller, target, direction, depth, to, limit } = request;
    let direction = word_or(&direction, Direction::Both)?;
    let request = CallsRequest { target, direction, depth, to, limit: size(limit) };
    Ok(of(service, view, &caller).calls(&request)?.reply_to(&caller))
}

pub fn graph(service: &Service, view: &View, request: v1::GraphRequest) -> Result<v1::GraphReply, Failure> {
    let v1::GraphRequest { caller, target, mode, path, depth, format, limit } = request;
    let (mode, format) = (word_or(&mode, GraphMode::Imports)?, word_or(&format, GraphFormat::Text)?);
    let request = GraphRequest { target, mode, path, depth, format, limit: size(limit) };
    Ok(of(service, view, &caller).graph(&request)?.reply_to(&caller))
}

pub fn context(
    service: &Service,
    view: &View,
    request: v1::ContextRequest,
) -> Result<v1::ContextReply, Failure> {
    let v1::ContextRequest { caller, targets, depth, mode, budget } = request;
    let request =
        ContextRequest { targets, depth, mode: word_or(&mode, ContextMode::Compact)?, budget: size(budget) };
    Ok(of(service, view, &caller).context(&request)?.reply_to(&caller))
}

pub fn preflight(
    service: &Service,
    view: &View,
    request: v1::PreflightRequest,
) -> Result<v1::PreflightReply, Failure> {
    let v1::PreflightRequest { caller, targets, depth, limit } = request;
    let request = PreflightRequest { targets, depth, limit: size(limit) };
    Ok(of(service, view, &caller).preflight(&request)?.reply_to(&caller))
}

pub fn impact(
    service: &Service,
    view: &View,
    request: v1::ImpactRequest,
) -> Result<v1::ImpactReply, Failure> {
    let v1::ImpactRequest {
        caller,
        targets,
        base,
        max_depth,
        call_graph,
        details,
        tests_only,
        limit,
        search_path,
    } = request;
    let limit = size(limit);
    let request =
        ImpactRequest { targets, base, max_depth, call_graph, details, tests_only, limit, search_path };
    Ok(of(service, view, &caller).impact(&request)?.reply_to(&caller))
}

pub fn metrics(
    service: &Service,
    view: &View,
    request: v1::MetricsRequest,
) -> Result<v1::MetricsReply, Failure> {
    let v1::MetricsRequest { caller, snapshot, diff, limit } = request;
    let request = MetricsRequest { snapshot, diff, limit: size(limit) };
    Ok(of(service, view, &caller).report_metrics(request)?.reply_to(&caller))
}

pub fn cycles(
    service: &Service,
    view: &View,
    request: v1::CyclesRequest,
) -> Result<v1::CyclesReply, Failure> {
    let v1::CyclesRequest { caller, level, limit } = request;
    Ok(of(service, view, &caller).list_cycles(word_or(&level, Level::File)?, size(limit))?.reply_to(&caller))
}

pub fn findings(
    service: &Service,
    view: &View,
    request: v1::FindingsRequest,
) -> Result<v1::FindingsReply, Failure> {
    let v1::FindingsRequest { caller, severity, path, rules, sarif, limit } = request;
    let warnings = service.warnings.standing(&view.graph, view).map_err(Failure::Outdated)?;
    let warnings =
        warnings.into_iter().filter(|it| it.confidence == Confidence::Resolved).map(|it| Finding {
            severity: Severity::Warning,
            rule: Rule::Topology,
            line: it.lines.first().copied().unwrap_or_default(),
            column: 0,
            path: it.path,
            id: String::new(),
            message: it.message,
        });
    let reported = warnings.chain(diagnostics::build_diagnostics(service)).collect();
    let severity = Some(word_or(&severity, Severity::Hint)?);
    let request = FindingsRequest { severity, path, rules, limit: size(limit), sarif, reported };
    Ok(of(service, view, &caller).findings(&request)?.reply_to(&caller))
}
