//! `ARACNE_DESCRIBE_FROM_COMMIT`: a declaration's code as a git revision has it, so that work in
//! progress is never sent.

use std::path::Path;
use std::sync::Arc;
use std::thread;

use aracne_anchor::Code;
use aracne_git::Git;
use aracne_model::Facts;
use aracne_remote::Environment;
use aracne_topology::{Decl, File};

use crate::Error;

const VARIABLE: &str = "ARACNE_DESCRIBE_FROM_COMMIT";

pub struct Committed<'a> {
    commit: String,
    git: Git<'a>,
    /// The last file asked about, and its contents if the commit has it.
    path: Arc<str>,
    file: Option<(Facts, Code)>,
}

impl<'a> Committed<'a> {
    /// `None` unless the caller asks for it.
    pub fn asked(root: &'a Path, environment: &'a Environment) -> Result<Option<Self>, Error> {
        let typed = environment.get(VARIABLE).unwrap_or("off");
        let revision = match typed.to_ascii_lowercase().as_str() {
            "0" | "false" | "off" | "no" => return Ok(None),
            "1" | "true" | "on" | "yes" => "HEAD",
            _ => typed,
        };
        let git = Git { root, search_path: environment.get("PATH") };
        let unknown = || Error::Invalid(format!("{VARIABLE}: git knows no commit {revision:?} here"));
        let commit = git.commit(revision).ok_or_else(unknown)?;
        Ok(Some(Committed { commit, git, path: Arc::default(), file: None }))
    }

    /// Its file's code, and its first and last line there. `None` if the commit lacks it.
    pub fn find(&mut self, decl: Decl<'_>) -> Option<(&Code, u32, u32)> {
        if self.path != decl.file.path {
            (self.path, self.file) = (decl.file.path.clone(), self.load(decl.file));
        }
        let (facts, code) = self.file.as_ref()?;
        let local_id = decl.file.facts.text(decl.detail().local_id);
        let place = namesakes(&decl.file.facts, local_id).position(|id| id == decl.id)?;
        let detail = facts.detail(namesakes(facts, local_id).nth(place)?);
        Some((code, detail.start_line, detail.end_line))
    }

    fn load(&self, file: &File) -> Option<(Facts, Code)> {
        let bytes = self.git.run(&["cat-file", "blob", &format!("{}:./{}", self.commit, file.path)]).ok()?;
        let facts = thread::scope(|scope| {
            let roomy = thread::Builder::new().stack_size(aracne_languages::STACK_BYTES);
            roomy
                .spawn_scoped(scope, || aracne_languages::extract(file.dialect, &bytes).ok())
                .ok()?
                .join()
                .ok()?
        })?;
        Some((facts, Code::new(bytes.into(), file.dialect)))
    }
}

fn namesakes<'f>(facts: &'f Facts, local_id: &'f str) -> impl Iterator<Item = aracne_model::SymbolId> {
    facts.nodes().filter(move |&id| facts.text(facts.detail(id).local_id) == local_id)
}
