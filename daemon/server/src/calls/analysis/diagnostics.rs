//! The last build's diagnostics, as findings.

use aracne_analysis::{Finding, Rule, Severity};
use aracne_gates::name_declarations;
use aracne_jobs::{Diagnostic, Location};

use crate::service::Service;

/// Those in files of ours that have not changed since. The caller has passed the barrier.
pub fn build_diagnostics(service: &Service) -> Vec<Finding> {
    let view = service.indexer.latest();
    let all = service.jobs.latest_results().into_iter().flat_map(|mut report| {
        name_declarations(&mut report, &view.graph);
        report.diagnostics
    });
    let finding = |Diagnostic { severity, location, code, message }| {
        let Location { path, line, column, declaration: id, .. } = location;
        let severity =
            if severity == aracne_jobs::Severity::Error { Severity::Error } else { Severity::Warning };
        let message = if code.is_empty() { message } else { format!("{message} [{code}]") };
        Finding { severity, rule: Rule::Build, path, line, column, id, message }
    };
    all.filter(|it| it.location.is_ours() && !it.location.outdated).map(finding).collect()
}
