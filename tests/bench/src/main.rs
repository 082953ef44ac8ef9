//! Measures the `arac` and `aracd` beside this binary on real projects. `tests/bench/run` starts it.
//!
//! Every ratio is taken within one run, with its two sides measured by turns.

mod editable;
mod project;
mod rows;
mod service;
mod table;
mod timing;
mod undocumented;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use project::Project;
use rows::ROWS;
use table::Table;

#[derive(Parser)]
#[command(about = "Prints Aracne's speed and memory beside their targets")]
struct Arguments {
    /// A project of tests/corpus/corpus.tsv; repeat for several
    #[arg(long = "project", value_name = "NAME", default_values = ["gin", "django", "gostd"])]
    projects: Vec<String>,
    /// A measure; repeat for several [default: all]
    #[arg(long = "row", value_name = "NAME", value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.0)))]
    rows: Vec<String>,
    /// The folder that holds the projects
    #[arg(long, value_name = "FOLDER")]
    corpus: PathBuf,
    /// The script that fetches a missing project
    #[arg(long, value_name = "SCRIPT")]
    fetch: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(fetch) = &arguments.fetch {
        let mut command = Command::new(fetch);
        let status =
            command.arg(&arguments.corpus).args(&arguments.projects).stdout(Stdio::null()).status()?;
        ensure!(status.success(), "the projects could not be fetched");
    }
    let is_chosen = |name: &str| arguments.rows.is_empty() || arguments.rows.iter().any(|row| row == name);

    let (mut table, mut failures) = (Table::default(), Vec::new());
    for name in &arguments.projects {
        let project =
            Project::copy(&arguments.corpus.join(name)).with_context(|| format!("preparing {name}"))?;
        table.begin_column(name, &project);
        for (row, measure) in ROWS.iter().filter(|row| is_chosen(row.0)) {
            eprintln!("{name}: {row}");
            match measure(&project) {
                Ok(figures) => {
                    figures.iter().for_each(|it| eprintln!("  {}: {}", it.measure, it.value));
                    table.add(figures);
                }
                Err(error) => failures.push(format!("{row} on {name}: {error:#}")),
            }
        }
    }
    print!("{table}");
    ensure!(failures.is_empty(), "not measured:\n{}", failures.join("\n"));
    Ok(())
}
