//! A cold index beside those of two other tools. ctags lists declarations and resolves nothing; codegraph
//! builds a graph, as we do. Each gets the files that we index, and no others.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::project::{Project, output};
use crate::table::Figure;
use crate::timing::{Samples, time};

const INSTALL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/install-peers");

pub fn measure(original: &Project) -> Result<Vec<Figure>> {
    let folder =
        std::path::absolute(PathBuf::from(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into())))?;
    output(Command::new(INSTALL).arg(folder.join("peers")))?;
    original.stop_and_delete_index()?;
    let ours = original.first_answer()?;
    original.run(&["scan"])?;

    let project = Project::empty()?;
    original.files.iter().try_for_each(|file| project.write(&file.path, &file.bytes))?;
    let ctags = time(|| output(&mut project.command("ctags", &["-R", "-f", "../tags"])))?;
    let mut codegraph = project.command(folder.join("peers/node_modules/.bin/codegraph"), &["init", "--yes"]);
    let codegraph = time(|| output(codegraph.env("CODEGRAPH_TELEMETRY", "0").env("DO_NOT_TRACK", "1")))?;

    let against = |measure, theirs, at_most| {
        Ok(Figure::ratio(measure, &Samples::by_turns(1, |_| Ok((ours, theirs)))?, at_most))
    };
    let beside_ctags: Result<Figure> = against("Cold index ÷ `ctags -R`, one run", ctags, f64::INFINITY);
    Ok(vec![
        against("Cold index ÷ codegraph's, one run", codegraph, 0.2)?,
        Figure { target: String::new(), ..beside_ctags? },
    ])
}
