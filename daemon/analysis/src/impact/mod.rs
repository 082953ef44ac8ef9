//! `impact`: what a change reaches.
//!
//! - `git`, `changes`, `diff`, `compare`: from a commit to the declarations that differ from it.
//! - `walk`, `implied`: from those to their users.
//! - `report`, `risk`, `render`: the answer.

mod changes;
mod compare;
mod diff;
mod git;
mod implied;
mod render;
mod report;
mod risk;
mod walk;

use aracne_query::{Error, Summary};
use aracne_topology::Decl;
use serde::Serialize;

pub use self::risk::{Band, Risk, RiskFactor};
use self::walk::{Start, Walk};
use crate::targets::with_contents;
use crate::{Analysis, LayerRule, Limit, Page, Site, words};

const DEFAULT_DEPTH: u32 = 5;
/// Starts the caveat that counts calls of the same name.
pub(crate) const UNFOLLOWED: &str = "Not followed:";

#[derive(Clone, Debug, Default)]
pub struct ImpactRequest {
    /// With none, git's changes.
    pub targets: Vec<String>,
    pub base: Option<String>,
    /// 0 lifts the limit.
    pub max_depth: Option<u32>,
    pub call_graph: bool,
    pub details: bool,
    /// Every test file that may fail, however far away, and nothing else in the text.
    pub tests_only: bool,
    pub limit: Limit,
    /// The caller's `PATH`, in which git is looked for.
    pub search_path: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Impact {
    /// Public ones first.
    pub changed: Page<Changed>,
    /// Other files that are not tests: resolved first, and nearest first.
    pub files: Page<AffectedFile>,
    /// Of those files, the package with most first.
    pub packages: Page<AffectedPackage>,
    /// Most consumers first.
    pub api_breaks: Page<ApiBreak>,
    /// Files in which a runner finds tests. Depth 0 changed itself, and 1 is direct.
    pub tests: Page<AffectedFile>,
    pub layer_rules: Vec<LayerRule>,
    pub risk: Risk,
    /// With `call_graph`: each affected declaration under the one that it uses, depth first.
    pub call_graph: Page<Reached>,
    /// Why the answer may be incomplete.
    pub caveats: Vec<String>,
    #[serde(skip)]
    tests_only: bool,
}

words! {
    ChangeKind {
        /// Named as a target.
        Target = "target",
        Removed = "removed",
        Renamed = "renamed",
        Modified = "modified",
        Added = "added",
    }
}

words! {
    BreakKind { Removed = "removed", SignatureChanged = "signature_changed", NoLongerPublic = "no_longer_public", }
}

#[derive(Clone, Debug, Serialize)]
pub struct Changed {
    /// Of a removed one, as it was in the commit.
    pub resource: Summary,
    pub change: ChangeKind,
    pub is_public: bool,
    /// Of a renamed file.
    pub previous_path: String,
    /// With `details`: its source, and up to three uses.
    pub definition: String,
    pub uses: Vec<Site>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AffectedFile {
    pub path: String,
    pub depth: u32,
    pub possible: bool,
    /// IDs, from a changed declaration to one in this file. Each uses the one before.
    pub chain: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AffectedPackage {
    pub name: String,
    pub files: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct ApiBreak {
    pub id: String,
    pub kind: BreakKind,
    /// Resolved ones first.
    pub consumers: Page<Consumer>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Consumer {
    pub resource: Summary,
    pub possible: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reached {
    pub resource: Summary,
    pub depth: u32,
    pub possible: bool,
}

/// What changed.
#[derive(Default)]
struct Origin<'g> {
    present: Vec<(Decl<'g>, ChangeKind)>,
    removed: Vec<Changed>,
    /// The old path and the new.
    renames: Vec<(String, String)>,
    breaks: Vec<Break<'g>>,
    starts: Vec<Start<'g>>,
    /// Changed files that the graph knows nothing of.
    unindexed: Vec<String>,
}

struct Break<'g> {
    id: String,
    kind: BreakKind,
    /// Each with whether its use is only possible.
    consumers: Vec<(Decl<'g>, bool)>,
}

impl Changed {
    fn new(resource: Summary, change: ChangeKind, is_public: bool) -> Changed {
        Changed {
            resource,
            change,
            is_public,
            previous_path: String::new(),
            definition: String::new(),
            uses: Vec::new(),
        }
    }
}

impl<'g> Analysis<'g> {
    pub fn impact(&self, request: &ImpactRequest) -> Result<Impact, Error> {
        let origin = if request.targets.is_empty() {
            let git = git::Git::new(self.query.root, request.search_path.as_deref());
            self.changes(&git, request.base.as_deref())?
        } else if request.base.is_some() {
            return Err(Error::Invalid("give targets or a base, not both".to_owned()));
        } else {
            let targets = self.targets(&request.targets)?;
            let starts = with_contents(self.query.graph, &targets).into_iter().map(|node| Start {
                node,
                removed: None,
                possible: false,
            });
            let present = targets.iter().map(|&target| (target, ChangeKind::Target)).collect();
            Origin { present, starts: starts.collect(), ..Origin::default() }
        };
        let depth = match request.max_depth {
            None if !request.tests_only => DEFAULT_DEPTH,
            None | Some(0) => u32::MAX,
            Some(depth) => depth,
        };
        let walk = Walk::new(self.query.graph, &origin.starts, depth, request.tests_only);
        self.report(request, origin, &walk)
    }

    fn note(&self, origin: &mut Origin<'g>, node: Decl<'g>, kind: ChangeKind) {
        origin.present.push((node, kind));
        // All that a new file declares is noted by itself.
        if !node.is_file() || kind != ChangeKind::Added || node.is_test() {
            origin.starts.push(Start { node, removed: None, possible: false });
        }
    }
}
