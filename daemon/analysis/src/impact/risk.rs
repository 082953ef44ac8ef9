//! One number for how much care a change needs. `docs/analysis.md` gives the formula.

use serde::Serialize;

use crate::words;

words! {
    Band { Low = "low", Medium = "medium", High = "high", Critical = "critical", }
}

#[derive(Clone, Debug, Serialize)]
pub struct Risk {
    /// From 0 to 100.
    pub score: u32,
    pub band: Band,
    /// The terms of the score that are not 0.
    pub factors: Vec<RiskFactor>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RiskFactor {
    pub name: String,
    pub points: u32,
}

pub(super) struct Evidence {
    /// Affected files that are not tests.
    pub resolved_files: usize,
    pub possible_files: usize,
    pub packages: usize,
    pub changes_public: bool,
    pub breaks_consumers: bool,
    pub is_untested: bool,
    pub breaks_layers: bool,
}

impl Risk {
    pub(super) fn of(evidence: &Evidence) -> Risk {
        let points_if = |holds: bool, points: usize| if holds { points } else { 0 };
        let terms = [
            ("files", (2 * evidence.resolved_files + evidence.possible_files).min(30)),
            ("packages", (3 * evidence.packages).min(15)),
            ("public", points_if(evidence.changes_public, 10)),
            ("api_break", points_if(evidence.breaks_consumers, 25)),
            ("untested", points_if(evidence.is_untested, 15)),
            ("layers", points_if(evidence.breaks_layers, 5)),
        ];
        let factor =
            |(name, points): (&str, usize)| RiskFactor { name: name.to_owned(), points: points as u32 };
        let factors: Vec<RiskFactor> = terms.into_iter().filter(|term| term.1 > 0).map(factor).collect();
        let score = factors.iter().map(|factor| factor.points).sum();
        Risk { score, band: Band::ALL[(score as usize / 25).min(3)], factors }
    }
}

impl std::fmt::Display for Risk {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let terms: Vec<String> = self.factors.iter().map(|it| format!("{} {}", it.name, it.points)).collect();
        let terms = if terms.is_empty() { String::new() } else { format!(": {}", terms.join(", ")) };
        write!(formatter, "{} ({}/100{terms})", self.band, self.score)
    }
}
