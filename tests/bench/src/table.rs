//! The results as a Markdown table: a line for each figure, a column for each project.

use std::collections::HashSet;
use std::fmt;
use std::time::Duration;

use crate::project::Project;
use crate::timing::Samples;

/// One cell, with the line that it belongs to.
pub struct Figure {
    pub measure: String,
    pub target: String,
    pub value: String,
    pub is_met: bool,
}

impl Figure {
    pub fn ratio(measure: &str, [ours, baseline]: &[Samples; 2], at_most: f64) -> Self {
        let (ours, baseline) = (ours.median(), baseline.median());
        let ratio = ours.div_duration_f64(baseline);
        Self {
            measure: measure.to_owned(),
            target: format!("at most {at_most}"),
            value: format!("{ratio:.2} ({} ÷ {})", show(ours), show(baseline)),
            is_met: ratio <= at_most,
        }
    }

    pub fn duration(measure: &str, taken: Duration, under: Duration) -> Self {
        let target = format!("under {}", show(under));
        Self { measure: measure.to_owned(), target, value: show(taken), is_met: taken < under }
    }

    /// A figure with no target.
    pub fn fact(measure: &str, value: String) -> Self {
        Self { measure: measure.to_owned(), target: String::new(), value, is_met: true }
    }
}

fn show(duration: Duration) -> String {
    if duration < Duration::from_millis(1) { format!("{duration:.0?}") } else { format!("{duration:.2?}") }
}

#[derive(Default)]
pub struct Table {
    columns: Vec<(String, Vec<Figure>)>,
}

impl Table {
    pub fn begin_column(&mut self, name: &str, project: &Project) {
        let lines: usize = project.files.iter().map(|file| file.lines()).sum();
        let size =
            format!("{} files, {lines} lines, {:.1} MB", project.files.len(), project.bytes() as f64 / 1e6);
        self.columns.push((name.to_owned(), vec![Figure::fact("Indexed", size)]));
    }

    pub fn add(&mut self, figures: Vec<Figure>) {
        self.columns.last_mut().expect("a column was begun").1.extend(figures);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut seen = HashSet::new();
        let lines =
            self.columns.iter().flat_map(|(_, figures)| figures).filter(|it| seen.insert(&it.measure));
        let names: Vec<_> = self.columns.iter().map(|(name, _)| name.as_str()).collect();
        writeln!(f, "| Measure | Target | {} |\n|---|---|{}", names.join(" | "), "---|".repeat(names.len()))?;
        for figure in lines {
            write!(f, "| {} | {} |", figure.measure, figure.target)?;
            for (_, figures) in &self.columns {
                match figures.iter().find(|it| it.measure == figure.measure) {
                    Some(cell) => {
                        write!(f, " {}{} |", cell.value, if cell.is_met { "" } else { " **missed**" })?
                    }
                    None => write!(f, " |")?,
                }
            }
            writeln!(f)?;
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let build = if cfg!(debug_assertions) { "debug" } else { "release" };
        writeln!(f, "\nMedians unless stated; {cores} cores; {build} build.")
    }
}
