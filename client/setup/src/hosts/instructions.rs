//! Which instruction files get the contract.
//!
//! Invariant: a file that we create never hides one of the user's. Claude Code reads `AGENTS.md`
//! only where there is no `CLAUDE.md`, and OpenCode does the reverse.

use std::path::{Path, PathBuf};

use super::Host;
use crate::files::block::Marks;
use crate::files::stage::resolve;
use crate::{Error, Result, Site, Stage, contract};

const IMPORT: &str = "@AGENTS.md";

/// Each file, once, with the text of our block in it.
pub fn for_hosts(site: &Site, stage: &Stage, connected: &[Host]) -> Result<Vec<(PathBuf, String)>> {
    let mut files: Vec<(PathBuf, String)> = Vec::new();
    for host in connected {
        let Some(path) = host.instructions_file(site) else { continue };
        if files.iter().any(|(earlier, _)| resolve(earlier) == resolve(&path)) {
            continue;
        }
        let mut text = contract::text(&site.config, host.harness());
        if *host == Host::Claude && !site.global {
            let agents = site.base.join("AGENTS.md");
            let has_contract = connected.contains(&Host::Opencode) && resolve(&agents) != resolve(&path);
            let own = users_text(stage, &path)?;
            if own.is_none() && users_text(stage, &agents)?.is_some() {
                text = if has_contract { IMPORT.to_owned() } else { format!("{IMPORT}\n\n{text}") };
            } else if has_contract && own.is_some_and(|own| own.lines().any(|line| line.trim() == IMPORT)) {
                "<!-- The instructions for Aracne are in AGENTS.md. -->".clone_into(&mut text);
            }
        }
        files.push((path, text));
    }
    Ok(files)
}

/// The user's `CLAUDE.md`, if OpenCode reads it only for want of the `AGENTS.md` that we create.
pub fn hidden_from_opencode(site: &Site, stage: &Stage) -> Result<Option<PathBuf>> {
    let files = Host::Claude.instructions_file(site).zip(Host::Opencode.instructions_file(site));
    let Some((claude, agents)) = files else { return Ok(None) };
    Ok((users_text(stage, &agents)?.is_none() && users_text(stage, &claude)?.is_some()).then_some(claude))
}

/// What the file holds besides our block, unless it is absent or wholly ours.
fn users_text(stage: &Stage, path: &Path) -> Result<Option<String>> {
    let rest = Marks::markdown().take_out(stage.read(path)?.as_deref()).map_err(Error::in_file(path))?;
    Ok(rest.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
