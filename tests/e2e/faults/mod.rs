//! Kills, full disks, damaged stores and input past every limit. `docs/limits.md` says what must follow each.

mod damage;
mod formats;
#[cfg(target_os = "linux")]
mod kills;
#[cfg(target_os = "linux")]
mod limits;
mod saved_files;
#[cfg(target_os = "linux")]
mod unwritable;

use crate::edit::{batch, replacing};
use crate::harness::{Repo, Run};

const STATE: &str = ".aracne/state.redb";
const EARLIER_WORDS: &str = "Brings water to the boil.";

/// The files that each step of [`advance`] changes together. One step also breaks a call, so that it has
/// history to keep.
fn kitchen_at(step: usize) -> [(&'static str, String); 3] {
    let parameters = if step == 2 { "egg, oil" } else { "egg" };
    [
        ("pan.py", format!("def fry({parameters}): return 'step {step}'\n")),
        ("cook.py", format!("from pan import fry\ndef cook(): return fry('step {step}')\n")),
        ("hall/serve.py", format!("def serve(): return 'step {step}'\n{}", "# Ready.\n".repeat(1000))),
    ]
}

fn kitchen(step: usize) -> Repo {
    let repo = Repo::with(kitchen_at(step));
    repo.write("pot.py", "def boil(): pass\n");
    repo
}

/// The edits that lead from a step to the next.
fn edits_after(step: usize) -> Vec<serde_json::Value> {
    let pairs = kitchen_at(step).into_iter().zip(kitchen_at(step + 1));
    pairs.map(|((path, old), (_, new))| replacing(path, &old, &new)).collect()
}

fn advance(repo: &Repo, step: usize) -> Run {
    batch(repo, &edits_after(step))
}

/// At step 1, with an edit to undo and a written description.
fn used_kitchen() -> Repo {
    let repo = kitchen(0);
    advance(&repo, 0).succeeds();
    repo.run(&format!("update-description boil function {EARLIER_WORDS}")).succeeds();
    repo
}

/// The step that all files are at. Nothing of ours may be left among them.
#[track_caller]
fn step_of(repo: &Repo) -> usize {
    let entries = ["", "hall"].into_iter().flat_map(|folder| std::fs::read_dir(repo.path(folder)).unwrap());
    let left: Vec<_> = entries.flatten().filter(|it| it.path().extension() == Some("tmp".as_ref())).collect();
    assert!(left.is_empty(), "left behind: {left:?}");
    let is_at = |step: &usize| kitchen_at(*step).iter().all(|(path, text)| repo.read(path) == *text);
    (0..20).find(is_at).expect("the files are at different steps")
}

/// `arac`, started by another program such as `prlimit`. A daemon that it starts is confined as it is.
#[cfg(target_os = "linux")]
fn under(repo: &Repo, wrapper: &[&str], line: &str) -> std::process::Command {
    let mut command = repo.program(wrapper[0]);
    command.args(&wrapper[1..]).arg(crate::harness::ARAC).args(shlex::split(line).unwrap());
    command
}
