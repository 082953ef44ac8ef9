//! The sub-projects of a repository, by their manifests, and the type checkers of each.

use std::collections::BTreeMap;

use aracne_query::Query;
use serde::Serialize;
use serde_json::Value;

const MANIFESTS: &str = "package.json tsconfig.json pyproject.toml setup.py setup.cfg mypy.ini .mypy.ini pyrightconfig.json \
                         go.mod go.work Cargo.toml pom.xml build.gradle build.gradle.kts settings.gradle \
                         settings.gradle.kts build.sbt Gemfile";
const MANIFEST_ENDINGS: [&str; 3] = [".csproj", ".sln", ".slnx"];
/// A manifest below one of these is someone else's, or a test's input.
const FOREIGN: [&str; 7] =
    ["node_modules", "vendor", "third_party", "testdata", "fixtures", "__fixtures__", "site-packages"];

#[derive(Clone, Debug, Serialize)]
pub struct Project {
    /// Empty for the root.
    pub folder: String,
    pub manifests: Vec<String>,
    /// Each a program and its arguments. A member of a workspace has none, since its root checks it.
    pub checkers: Vec<Vec<String>>,
}

/// By folder.
pub fn find_projects(query: &Query<'_>) -> Vec<Project> {
    let mut manifests: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in query.sources.files_under("") {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &*path));
        let is_manifest = MANIFESTS.split_whitespace().any(|it| it == name)
            || MANIFEST_ENDINGS.iter().any(|it| name.ends_with(it));
        let is_foreign = |part: &str| part.starts_with('.') || FOREIGN.contains(&part);
        if is_manifest && !folder.split('/').any(is_foreign) && !is_left_out(query, &path) {
            manifests.entry(folder.to_owned()).or_default().push(name.to_owned());
        }
    }
    let project = |(folder, names): (&String, &Vec<String>)| Project {
        folder: folder.clone(),
        manifests: names.clone(),
        checkers: Folder { query, manifests: &manifests, path: folder }.checkers(),
    };
    manifests.iter().map(project).collect()
}

/// By the configuration's `paths` or `scan.ignore`.
fn is_left_out(query: &Query<'_>, path: &str) -> bool {
    let mut ignored = ignore::gitignore::GitignoreBuilder::new("");
    for glob in &query.config.scan.ignore {
        let _ = ignored.add_line(None, glob);
    }
    query.config.hides(path)
        || ignored.build().is_ok_and(|it| it.matched_path_or_any_parents(path, false).is_ignore())
}

#[derive(Clone, Copy)]
struct Folder<'a> {
    query: &'a Query<'a>,
    manifests: &'a BTreeMap<String, Vec<String>>,
    path: &'a str,
}

impl<'a> Folder<'a> {
    fn checkers(self) -> Vec<Vec<String>> {
        let has_gradle = |it: Folder<'_>| it.names().any(|name| name.contains(".gradle"));
        let has_solution = |it: Folder<'_>| it.names().any(|name| name.contains(".sln"));
        let is_topmost = |has: &dyn Fn(Folder<'_>) -> bool| has(self) && !self.above().any(has);
        let plain = [
            (self.has("go.mod"), "go vet ./..."),
            (self.is_cargo_root(), "cargo check --workspace --all-targets --message-format=json"),
            (is_topmost(&|it| it.has("pom.xml")), "mvn --batch-mode compile"),
            (is_topmost(&has_gradle), "gradle --console=plain classes"),
            (is_topmost(&|it| it.has("build.sbt")), "sbt -batch compile"),
            (self.has("pyrightconfig.json") || self.python_tool("pyright").is_some(), "pyright"),
        ];
        let words = |command: &str| command.split(' ').map(str::to_owned).collect::<Vec<_>>();
        let with = |command: &str, last: &str| [words(command), vec![last.to_owned()]].concat();
        let mut checkers: Vec<_> = plain.into_iter().filter(|it| it.0).map(|it| words(it.1)).collect();
        checkers.extend(self.mypy().map(words));
        checkers.extend(self.tsconfigs().iter().map(|it| with("tsc --noEmit --pretty false --project", it)));
        let is_in_solution = has_solution(self) || self.above().any(has_solution);
        let built =
            self.names().filter(|name| name.contains(".sln") || name.ends_with(".csproj") && !is_in_solution);
        checkers.extend(built.map(|name| with("dotnet build", &format!("./{name}"))));
        checkers
    }

    fn is_cargo_root(self) -> bool {
        let workspace = |folder: Folder<'_>| folder.toml("Cargo.toml").remove("workspace");
        let takes_us_in = |above: Folder<'_>| {
            let Some(workspace) = workspace(above) else { return false };
            let excluded = workspace.get("exclude").and_then(|it| it.as_array()).into_iter().flatten();
            !excluded
                .filter_map(|it| it.as_str())
                .any(|it| std::path::Path::new(self.path).starts_with(above.join(it)))
        };
        self.has("Cargo.toml") && (workspace(self).is_some() || !self.above().any(takes_us_in))
    }

    fn mypy(self) -> Option<&'static str> {
        const LISTS: [&str; 3] = ["files", "packages", "modules"];
        let in_ini = ["mypy.ini", ".mypy.ini", "setup.cfg"].into_iter().find_map(|name| {
            let text = self.text(name);
            let section = text.split_once("[mypy]")?.1.lines().take_while(|line| !line.starts_with('['));
            Some(section.filter_map(|line| line.split_once('=')).any(|(key, _)| LISTS.contains(&key.trim())))
        });
        let in_toml =
            || Some(LISTS.iter().any(|key| self.python_tool("mypy").is_some_and(|it| it.get(key).is_some())));
        let lists_its_files = in_ini.or_else(|| self.python_tool("mypy").and_then(|_| in_toml()))?;
        Some(if lists_its_files { "mypy --show-column-numbers" } else { "mypy --show-column-numbers ." })
    }

    /// One that only refers to others checks nothing itself. Those in other folders are projects of their own.
    fn tsconfigs(self) -> Vec<String> {
        if !self.has("tsconfig.json") {
            return Vec::new();
        }
        let parsed =
            jsonc_parser::parse_to_serde_value::<Value>(&self.text("tsconfig.json"), &Default::default());
        let config = parsed.unwrap_or_default();
        let is_solution = config["files"].as_array().is_some_and(Vec::is_empty)
            && config["include"].as_array().is_none_or(Vec::is_empty);
        let referred =
            config["references"].as_array().into_iter().flatten().filter_map(|it| it["path"].as_str());
        let beside = referred.filter(|path| path.ends_with(".json") && !path.ends_with("tsconfig.json"));
        (!is_solution).then_some("tsconfig.json").into_iter().chain(beside).map(str::to_owned).collect()
    }

    /// A file that does not parse but names the tool still gets it run, and the tool says what is wrong.
    fn python_tool(self, tool: &str) -> Option<toml::Value> {
        let text = self.text("pyproject.toml");
        match text.parse::<toml::Table>() {
            Ok(table) => table.get("tool")?.get(tool).cloned(),
            Err(_) => text.contains(&format!("[tool.{tool}]")).then(|| toml::Table::new().into()),
        }
    }

    fn names(self) -> impl Iterator<Item = &'a str> {
        self.manifests.get(self.path).into_iter().flatten().map(String::as_str)
    }

    fn has(self, name: &str) -> bool {
        self.names().any(|it| it == name)
    }

    fn above(self) -> impl Iterator<Item = Folder<'a>> {
        let paths = std::path::Path::new(self.path).ancestors().skip(1).filter_map(|it| it.to_str());
        paths.map(move |path| Folder { path, ..self })
    }

    fn join(self, name: &str) -> String {
        let name = name.trim_start_matches("./");
        if self.path.is_empty() { name.to_owned() } else { format!("{}/{name}", self.path) }
    }

    /// Empty if there is no such manifest.
    fn text(self, name: &str) -> String {
        let read = || self.query.sources.read_up_to(&self.join(name), self.query.config.read.max_file_size);
        let bytes = self.has(name).then(|| read().ok()).flatten();
        String::from_utf8_lossy(&bytes.unwrap_or_default()).trim_start_matches('\u{feff}').to_owned()
    }

    fn toml(self, name: &str) -> toml::Table {
        self.text(name).parse().unwrap_or_default()
    }
}
