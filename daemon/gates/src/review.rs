//! What `arac ci` says of a branch.
//!
//! Invariant: in the comment, all text from the repository or from a tool stands in a code span or block.

use std::fmt::Write;

use aracne_analysis::markdown::code;
use aracne_analysis::{Impact, Metrics, MetricsDiff};
use aracne_jobs::code_block;
use aracne_query::Style;
use serde::Serialize;

use crate::{Status, Verdict};

/// The comment's first line, by which the Action finds it again.
const MARKER: &str = "<!-- aracne-ci -->";
const PACKAGES_SHOWN: usize = 15;

#[derive(Serialize)]
pub struct Review {
    pub base: String,
    /// No check failed.
    pub passed: bool,
    pub verify: Verdict,
    pub impact: Impact,
    pub metrics: Metrics,
    /// Absent if there is no baseline.
    pub since_baseline: Option<MetricsDiff>,
}

impl Review {
    pub fn markdown(&self) -> String {
        let verdict = match self.verify.failures().count() {
            0 => "no check failed".to_owned(),
            count => format!("{count} check(s) failed"),
        };
        let mut page = format!("{MARKER}\n## Aracne: {verdict}\n\nCompared with {}.\n\n", code(&self.base));
        page += "| Check | Status | |\n|---|---|---|\n";
        for check in &self.verify.checks {
            let status = if check.status == Status::Failed { "**failed**" } else { check.status.word() };
            let _ = writeln!(page, "| {} | {status} | {} |", check.name.word(), check.summary);
        }
        let detailed =
            self.verify.checks.iter().filter(|it| it.status == Status::Failed || !it.notes.is_empty());
        let details: String = detailed.map(|check| check.text(Style::Plain)).collect();
        [
            page,
            code_block(&details),
            format!("### Impact\n\n{}", self.impact.markdown()),
            self.metrics_section(),
        ]
        .iter()
        .filter(|section| !section.is_empty())
        .map(|section| format!("{}\n", section.trim_end()))
        .collect::<Vec<_>>()
        .join("\n")
    }

    fn metrics_section(&self) -> String {
        let (packages, cycles) = (self.metrics.packages.len(), self.metrics.cycles.len());
        let mut page = format!("### Metrics\n\n{packages} package(s), with {cycles} cycle(s) among them. ");
        let Some(diff) = &self.since_baseline else { return page + "There is no baseline to compare with." };
        let (new, ended) = (diff.new_cycles.len(), diff.ended_cycles.len());
        let _ = writeln!(
            page,
            "Since the baseline: {} package(s) changed, {new} cycle(s) began, {ended} ended.",
            diff.packages.len()
        );
        if !diff.packages.is_empty() {
            page += "\n| Package | Afferent | Efferent | Public API |\n|---|--:|--:|--:|\n";
        }
        for it in diff.packages.iter().take(PACKAGES_SHOWN) {
            let _ = writeln!(
                page,
                "| {} | {:+} | {:+} | {:+} |",
                code(&it.name),
                it.afferent,
                it.efferent,
                it.public_api
            );
        }
        if diff.packages.len() > PACKAGES_SHOWN {
            let _ = writeln!(page, "\n… {} more", diff.packages.len() - PACKAGES_SHOWN);
        }
        page
    }
}
