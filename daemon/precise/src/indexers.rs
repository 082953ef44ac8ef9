//! The SCIP indexer of each sub-project.

use aracne_gates::{Project, find_projects};
use aracne_jobs::{Invocation, Variables};
use aracne_query::Query;

struct Tool {
    /// Ends with the option that takes the index's path.
    command: &'static str,
    install: &'static str,
    is_for: fn(&Project) -> bool,
}

/// A member of a workspace has no checker of its own, and needs no indexer either.
const TOOLS: [Tool; 7] = [
    Tool {
        command: "scip-typescript index --no-progress-bar --output",
        install: "npm install -g @sourcegraph/scip-typescript",
        is_for: |it| has(it, &["tsconfig.json", "package.json"]),
    },
    Tool {
        command: "scip-python index . --quiet --project-name project --project-version 0 --output",
        install: "npm install -g @sourcegraph/scip-python",
        is_for: |it| has(it, &["pyproject.toml", "setup.py", "setup.cfg", "pyrightconfig.json"]),
    },
    Tool {
        command: "scip-go --output",
        install: "go install github.com/sourcegraph/scip-go/cmd/scip-go@latest",
        is_for: |it| has(it, &["go.mod"]),
    },
    Tool {
        command: "rust-analyzer scip . --output",
        install: "rustup component add rust-analyzer rust-src",
        is_for: |it| is_checked_by(it, &["cargo"]),
    },
    Tool {
        command: "scip-java index --output",
        install: "cs install --contrib scip-java",
        is_for: |it| is_checked_by(it, &["mvn", "gradle", "sbt"]),
    },
    Tool {
        command: "scip-dotnet index --output",
        install: "dotnet tool install --global scip-dotnet",
        is_for: |it| is_checked_by(it, &["dotnet"]),
    },
    Tool {
        command: "scip-ruby . --index-file",
        install: "gem install scip-ruby",
        is_for: |it| has(it, &["Gemfile"]),
    },
];

fn has(project: &Project, manifests: &[&str]) -> bool {
    project.manifests.iter().any(|name| manifests.contains(&name.as_str()))
}

fn is_checked_by(project: &Project, programs: &[&str]) -> bool {
    project.checkers.iter().any(|words| programs.contains(&words[0].as_str()))
}

pub struct Indexer {
    /// All but its last argument, which is where to write.
    pub invocation: Invocation,
    pub install: &'static str,
    pub(crate) manifests: Vec<String>,
    /// The sub-project's, root-relative.
    pub(crate) scripts: Vec<String>,
}

impl Indexer {
    pub fn program(&self) -> &str {
        &self.invocation.words[0]
    }

    pub fn is_installed(&self) -> bool {
        self.invocation.program().is_ok()
    }
}

/// By folder. They will run with `variables` as their environment.
pub fn indexers(query: &Query<'_>, variables: &Variables) -> Vec<Indexer> {
    let projects = find_projects(query);
    let scripts = query.graph.sources().into_iter().filter(|file| file.profile().family == "javascript");
    let scripts: Vec<_> = scripts.map(|file| &*file.path).collect();
    let mut found = Vec::new();
    for (project, tool) in projects.iter().flat_map(|project| TOOLS.iter().map(move |tool| (project, tool))) {
        let words: Vec<&str> = tool.command.split(' ').collect();
        if !(tool.is_for)(project) {
            continue;
        }
        let is_own = |path: &&&str| {
            let around = projects
                .iter()
                .filter(|it| (tool.is_for)(it) && std::path::Path::new(path).starts_with(&it.folder));
            around.map(|it| &it.folder).max_by_key(|folder| folder.len()) == Some(&project.folder)
        };
        let is_for_scripts = words[0] == "scip-typescript";
        let scripts: Vec<String> =
            scripts.iter().filter(|it| is_for_scripts && is_own(it)).map(|&it| it.to_owned()).collect();
        // Many a `package.json` only lists the tools of some other language's project.
        if !is_for_scripts || !scripts.is_empty() {
            let invocation = Invocation::new(query.root, &project.folder, &words, variables);
            found.push(Indexer {
                invocation,
                install: tool.install,
                manifests: project.manifests.clone(),
                scripts,
            });
        }
    }
    found
}
