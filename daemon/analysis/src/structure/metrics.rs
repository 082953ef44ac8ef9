//! Coupling, instability and public size of each package. Tests are left out.

use aracne_model::Flags;
use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, nodes};
use aracne_topology::Decl;
use serde::{Deserialize, Serialize};

use super::cycles::some_of;
use crate::page::{counted, most_rows};
use crate::{Analysis, BASELINE_PATH, Dependencies, Limit, MetricsDiff, Page, package_of};

const DEFAULT_ROWS: usize = 30;

/// Also the stored form of the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    /// By name.
    pub packages: Vec<PackageMetrics>,
    /// The members of each group of packages that import each other, largest first.
    pub cycles: Vec<Vec<String>>,
    /// The same for files.
    pub file_cycles: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PackageMetrics {
    pub name: String,
    pub files: u32,
    /// Other packages that import it.
    pub afferent: u32,
    /// Other packages that it imports.
    pub efferent: u32,
    /// `efferent / (afferent + efferent)` to two places; 0 if both are.
    pub instability: f64,
    /// Public declarations.
    pub public_api: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MetricsRequest {
    /// Save the baseline.
    pub snapshot: bool,
    /// Compare with the baseline, as it was before any saving.
    pub diff: bool,
    pub limit: Limit,
}

#[derive(Clone, Debug, Serialize)]
pub struct MetricsReport {
    /// Most coupled first.
    pub packages: Page<PackageMetrics>,
    pub package_cycles: usize,
    pub file_cycles: usize,
    pub diff: Option<MetricsDiff>,
    /// The path of the baseline that was saved, or empty.
    pub saved: String,
}

pub(crate) fn is_public(decl: Decl<'_>) -> bool {
    let facts = &decl.file.facts;
    let is_open = |id| !facts.symbol(id).is(Flags::NODE) || facts.symbol(id).is(Flags::EXPORTED);
    decl.symbol().is(Flags::EXPORTED) && !decl.is_test() && facts.ancestry(decl.id).all(is_open)
}

impl Analysis<'_> {
    pub fn metrics(&self) -> Metrics {
        let graph = self.packages();
        let named = |unit: &crate::Unit| PackageMetrics { name: unit.name.to_string(), ..Default::default() };
        let mut packages: Vec<PackageMetrics> = graph.units.iter().map(named).collect();
        for edge in graph.product_imports() {
            packages[edge.from as usize].efferent += 1;
            packages[edge.to as usize].afferent += 1;
        }
        for file in self.query.graph.files().filter(|it| !it.dialect.is_manifest && !it.placement().is_test) {
            let Some(index) = graph.index(package_of(&file.path)) else { continue };
            packages[index as usize].files += 1;
            packages[index as usize].public_api +=
                nodes(file).skip(1).filter(|&it| is_public(it)).count() as u32;
        }
        packages.retain(|package| package.files > 0);
        for package in &mut packages {
            let coupling = (package.afferent + package.efferent).max(1);
            package.instability = (100.0 * f64::from(package.efferent) / f64::from(coupling)).round() / 100.0;
        }
        let cycles = |graph: &Dependencies| graph.components().iter().map(|it| graph.names(it)).collect();
        Metrics { packages, cycles: cycles(graph), file_cycles: cycles(self.files()) }
    }

    pub fn report_metrics(&self, request: MetricsRequest) -> Result<MetricsReport, Error> {
        let (metrics, root) = (self.metrics(), self.query.root);
        let mut diff = None;
        if request.diff {
            let absent =
                || Error::Invalid(format!("no {BASELINE_PATH} yet; `arac metrics --snapshot` saves one"));
            diff = Some(metrics.since(&Metrics::load_baseline(root)?.ok_or_else(absent)?));
        }
        if request.snapshot {
            metrics.save_baseline(root)?;
        }
        let Metrics { mut packages, cycles, file_cycles } = metrics;
        packages.sort_by_key(|it| std::cmp::Reverse((it.afferent + it.efferent, it.public_api)));
        Ok(MetricsReport {
            packages: Page::of(packages, most_rows(request.limit, DEFAULT_ROWS)),
            package_cycles: cycles.len(),
            file_cycles: file_cycles.len(),
            diff,
            saved: if request.snapshot { BASELINE_PATH } else { "" }.to_owned(),
        })
    }
}

impl Answer for MetricsReport {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        if let Some(diff) = &self.diff {
            print_diff(diff, &mut out);
        } else if self.saved.is_empty() {
            out.ink(Ink::Heading, "  Ca   Ce instability public files package").put("\n");
            self.packages.print(&mut out, "", |out, package| {
                let PackageMetrics { name, files, afferent, efferent, instability, public_api } = package;
                out.put(format!("{afferent:4} {efferent:4} {instability:11.2} {public_api:6} {files:5} "));
                out.ink(Ink::Path, name);
            });
            let (packages, files) = (self.package_cycles, self.file_cycles);
            out.put(format!("Import cycles: {packages} between packages, {files} between files.\n"));
        }
        if !self.saved.is_empty() {
            out.put(format!("Saved {} to {}.\n", counted(self.packages.total(), "package"), self.saved));
        }
        out.finish(0)
    }
}

fn print_diff(diff: &MetricsDiff, out: &mut Printer) {
    if diff.packages.is_empty() && diff.new_cycles.is_empty() && diff.ended_cycles.is_empty() {
        out.put("No change since the baseline.\n");
    }
    for change in &diff.packages {
        let parts = [("Ca", change.afferent), ("Ce", change.efferent), ("public", change.public_api)];
        let moved = parts.iter().filter(|part| part.1 != 0).map(|(name, by)| format!("{name} {by:+}"));
        let state = [(change.is_new, "new"), (change.is_removed, "removed")].into_iter().filter(|it| it.0);
        let words: Vec<String> = state.map(|it| it.1.to_owned()).chain(moved).collect();
        out.ink(Ink::Path, &change.name).put(": ").put(words.join(", ")).put("\n");
    }
    for (ink, title, cycles) in
        [(Ink::Alert, "New cycle: ", &diff.new_cycles), (Ink::Heading, "Ended cycle: ", &diff.ended_cycles)]
    {
        for members in cycles {
            out.ink(ink, title).put(some_of(members, 10)).put("\n");
        }
    }
}
