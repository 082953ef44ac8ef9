//! A branch against its base.

use std::sync::Arc;

use aracne_analysis::Analysis;
use aracne_jobs::Variables;
use aracne_query::Error;
use aracne_store::StateStore;
use aracne_topology::{Change, File};
use aracne_warnings::{Step, Warning, Warnings};

const DEFAULT_BRANCHES: [&str; 5] = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];
/// Where GitHub and GitLab name the branch that a change is proposed for.
const BASE_VARIABLES: [&str; 2] = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"];

pub struct Branch {
    pub base: String,
    /// The caller's `PATH`, for git.
    pub search_path: Option<String>,
}

impl Branch {
    /// An empty `base` means the pull request's, or else the default branch. Whoever uses a base that
    /// git lacks hears the cause.
    pub fn find(analysis: &Analysis<'_>, base: &str, variables: &Variables) -> Branch {
        let search_path = variables.get("PATH").cloned();
        let proposed =
            BASE_VARIABLES.iter().filter_map(|name| variables.get(*name)).find(|it| !it.is_empty());
        // A CI checkout has other branches only as the remote's.
        let candidates = match (base, proposed) {
            ("", Some(name)) => vec![format!("origin/{name}"), name.clone()],
            ("", None) => DEFAULT_BRANCHES.map(str::to_owned).to_vec(),
            (base, _) => vec![base.to_owned(), format!("origin/{base}")],
        };
        let known = candidates.iter().find(|name| analysis.is_revision(name, search_path.as_deref()));
        Branch { base: known.unwrap_or(&candidates[0]).clone(), search_path }
    }

    /// The warnings that a daemon would have raised, had it watched the branch being written.
    pub fn warnings(&self, analysis: &Analysis<'_>) -> Result<Vec<Warning>, Error> {
        let (now, sources) = (analysis.query.graph, analysis.query.sources);
        let old = analysis.graph_at(&self.base, self.search_path.as_deref())?;
        let is_written =
            |file: &&Arc<File>| old.file_at(&file.path).is_none_or(|it| it.content != file.content);
        let written = now.files().filter(is_written).map(|file| Change::Put {
            path: file.path.clone(),
            dialect: file.dialect,
            content: file.content,
            facts: file.facts.clone(),
        });
        let removed = old.files().filter(|file| now.file_at(&file.path).is_none());
        let changes = written.chain(removed.map(|file| Change::Remove { path: file.path.clone() })).collect();

        let failed =
            |cause: &dyn std::fmt::Display| Error::Invalid(format!("cannot replay the branch: {cause}"));
        // A history of its own, which goes with the folder.
        let folder = tempfile::tempdir().map_err(|it| failed(&it))?;
        let history = Warnings::open(Arc::new(StateStore::new(folder.path()))).map_err(|it| failed(&it))?;
        let pool = rayon::ThreadPoolBuilder::new().stack_size(aracne_languages::STACK_BYTES).build();
        let raised = pool.map_err(|it| failed(&it))?.install(|| {
            let (new, delta) = old.apply(changes);
            history.observe(&Step { old: &old, new: &new, delta: &delta, sources, is_first: false });
            history.raised(&new, sources)
        });
        history.flush();
        Ok(raised?)
    }
}
