//! From a folder and an action to the command that does it, asking for machine-readable output.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::invocation::Junit;
use crate::{Error, Invocation, Variables};

macro_rules! words {
    ($name:ident, $what:literal { $($variant:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            const ALL: &[$name] = &[$($name::$variant,)*];

            pub fn word(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }

            pub fn parse(word: &str) -> Result<$name, Error> {
                let known = || [$($word),*].join(", ");
                let found = $name::ALL.iter().copied().find(|it| it.word() == word);
                found.ok_or_else(|| Error::Invalid(format!("unknown {} `{word}`; use one of {}", $what, known())))
            }
        }
    };
}

words!(Action, "action" { Build = "build", Check = "check", Test = "test", Lint = "lint", Run = "run", Clean = "clean", });
// In the order of detection. A Makefile beside a manifest is mostly a wrapper, with poorer output.
words!(Toolchain, "tool" { Cargo = "cargo", Go = "go", Maven = "maven", Npm = "npm", Python = "python", Make = "make", });

/// What someone asked for.
pub struct Build {
    /// From the root. Empty for the root.
    pub project: String,
    pub toolchain: Option<Toolchain>,
    pub action: Action,
    pub profile: String,
    pub target: String,
    pub features: Vec<String>,
    pub arguments: Vec<String>,
}

impl Toolchain {
    fn manifests(self) -> &'static [&'static str] {
        match self {
            Toolchain::Cargo => &["Cargo.toml"],
            Toolchain::Go => &["go.mod", "go.work"],
            Toolchain::Maven => &["pom.xml"],
            Toolchain::Npm => &["package.json"],
            Toolchain::Python => {
                &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"]
            }
            Toolchain::Make => &["Makefile", "makefile", "GNUmakefile"],
        }
    }

    fn is_in(self, folder: &Path) -> bool {
        self.manifests().iter().any(|name| folder.join(name).is_file())
    }
}

impl Build {
    /// For the nearest project at or above the folder. Of several tools there, the first that has the action.
    pub fn invocation(&self, root: &Path, variables: &Variables) -> Result<Invocation, Error> {
        let wanted =
            || Toolchain::ALL.iter().copied().filter(|it| self.toolchain.is_none_or(|only| only == *it));
        let projects = Path::new(&self.project).ancestors().filter_map(Path::to_str);
        let found =
            projects.map(|project| (project, wanted().filter(|it| it.is_in(&root.join(project))).collect()));
        let nearest = found.into_iter().find(|(_, tools): &(_, Vec<_>)| !tools.is_empty());
        let (project, tools) =
            nearest.or(self.toolchain.map(|tool| (&*self.project, vec![tool]))).ok_or_else(|| {
                let names: Vec<_> =
                    Toolchain::ALL.iter().filter_map(|it| it.manifests().first()).copied().collect();
                let (folder, names) = (root.join(&self.project), names.join(", "));
                Error::Invalid(format!(
                    "no project in {}: it has none of {names}; name its folder or its tool",
                    folder.display()
                ))
            })?;
        let blank = Invocation::new::<&str>(root, project, &[], variables);
        let attempts = tools.into_iter().map(|tool| self.with(tool, blank.clone()));
        attempts
            .reduce(|first, next| first.or_else(|error| next.map_err(|_| error)))
            .expect("at least one tool")
    }

    fn with(&self, tool: Toolchain, mut invocation: Invocation) -> Result<Invocation, Error> {
        let has_profiles = matches!(tool, Toolchain::Cargo | Toolchain::Maven);
        let has_features = matches!(tool, Toolchain::Cargo | Toolchain::Go);
        for (name, is_given, is_known) in [
            ("profile", !self.profile.is_empty(), has_profiles),
            ("features", !self.features.is_empty(), has_features),
        ] {
            if is_given && !is_known {
                return Err(Error::Invalid(format!("{} takes no {name}", tool.word())));
            }
        }
        invocation.words = match tool {
            Toolchain::Cargo => self.cargo(),
            Toolchain::Go => self.go(&invocation.folder()),
            Toolchain::Maven => self.maven(),
            Toolchain::Npm => self.npm(&invocation)?,
            Toolchain::Python => self.python(&invocation)?,
            Toolchain::Make => self.make(),
        };
        invocation.junit = match (tool, self.action) {
            (Toolchain::Maven, _) => Junit::Folder("target/surefire-reports"),
            (Toolchain::Python, Action::Test) if !invocation.words.iter().any(|it| it == "unittest") => {
                Junit::Flag("--junit-xml")
            }
            _ => Junit::Nowhere,
        };
        if let Junit::Flag(_) = invocation.junit {
            invocation.add_project_to_python_path();
        }
        Ok(if tool == Toolchain::Maven { invocation.preferring("mvnw") } else { invocation })
    }

    fn cargo(&self) -> Vec<String> {
        let mut words = split(match self.action {
            Action::Build => "cargo build --message-format=json",
            Action::Check => "cargo check --message-format=json",
            Action::Test => "cargo test --message-format=json --no-fail-fast",
            Action::Lint => "cargo clippy --message-format=json",
            Action::Run => "cargo run --message-format=json",
            Action::Clean => "cargo clean",
        });
        let profile = if self.profile == "debug" { "dev" } else { &self.profile };
        words.extend(flag("--profile=", profile));
        words.extend(flag("--target=", &self.target));
        words.extend(flag("--features=", &self.features.join(",")));
        words.extend(self.arguments.iter().cloned());
        words
    }

    fn go(&self, folder: &Path) -> Vec<String> {
        let mut words = split(match self.action {
            Action::Build => "go build",
            Action::Check | Action::Lint => "go vet",
            Action::Test => "go test -json",
            Action::Run => "go run",
            Action::Clean => "go clean",
        });
        words.extend(flag("-tags=", &self.features.join(",")));
        let packages = match self.action {
            _ if !self.target.is_empty() => vec![self.target.clone()],
            Action::Run => split("."),
            _ if self.arguments.iter().any(|it| it.starts_with("./")) => Vec::new(),
            _ => go_packages(folder),
        };
        // Flags precede the packages, and a program's own arguments follow.
        let (first, last) = match self.action {
            Action::Run => (&packages, &self.arguments),
            _ => (&self.arguments, &packages),
        };
        words.extend(first.iter().chain(last).cloned());
        words
    }

    fn maven(&self) -> Vec<String> {
        let mut words = split(match self.action {
            Action::Build => "mvn --batch-mode package -DskipTests",
            Action::Check => "mvn --batch-mode compile",
            Action::Test => "mvn --batch-mode test",
            Action::Lint => "mvn --batch-mode checkstyle:check",
            Action::Run => "mvn --batch-mode compile exec:java",
            Action::Clean => "mvn --batch-mode clean",
        });
        words.extend(flag("--activate-profiles=", &self.profile));
        words.extend(flag("--projects=", &self.target));
        words.extend(self.arguments.iter().cloned());
        words
    }

    fn npm(&self, invocation: &Invocation) -> Result<Vec<String>, Error> {
        let path = invocation.folder().join("package.json");
        let unreadable = |cause: String| Error::Invalid(format!("cannot read {}: {cause}", path.display()));
        let text = fs::read_to_string(&path).map_err(|error| unreadable(error.to_string()))?;
        let manifest: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| unreadable(error.to_string()))?;
        let target = [self.target.as_str()];
        let names: &[&str] = match self.action {
            _ if !self.target.is_empty() => &target,
            Action::Check => &["typecheck", "type-check", "check"],
            Action::Run => &["start"],
            action => &[action.word()],
        };
        let mut words: Vec<String> = match names.iter().find(|&&name| manifest["scripts"][name].is_string()) {
            Some(script) => split("npm run").into_iter().chain([script.to_string()]).collect(),
            None if self.action == Action::Check
                && self.target.is_empty()
                && path.with_file_name("tsconfig.json").is_file() =>
            {
                return Ok(split("tsc --noEmit --pretty false")
                    .into_iter()
                    .chain(self.arguments.clone())
                    .collect());
            }
            None => {
                let scripts = manifest["scripts"].as_object().into_iter().flat_map(|it| it.keys());
                let scripts = scripts.map(String::as_str).collect::<Vec<_>>().join(", ");
                let known = if scripts.is_empty() {
                    "it has none".to_owned()
                } else {
                    format!("name one as the target: {scripts}")
                };
                return Err(Error::Invalid(format!("package.json has no script `{}`; {known}", names[0])));
            }
        };
        if !self.arguments.is_empty() {
            words.extend(split("--").into_iter().chain(self.arguments.clone()));
        }
        Ok(words)
    }

    fn python(&self, invocation: &Invocation) -> Result<Vec<String>, Error> {
        let has = |program| invocation.find(program).is_some();
        let python = if has("python3") { "python3" } else { "python" };
        let (command, default_target) = match self.action {
            Action::Test if has("pytest") => ("pytest --tb=short".to_owned(), ""),
            Action::Test => (format!("{python} -m unittest"), ""),
            Action::Check if has("mypy") => ("mypy --show-column-numbers".to_owned(), "."),
            Action::Build | Action::Check => {
                (format!(r"{python} -m compileall -q -x (^|[/\\])(\.\w|venv|node_modules)"), ".")
            }
            Action::Lint if has("flake8") && !has("ruff") => ("flake8".to_owned(), "."),
            Action::Lint => ("ruff check --output-format=concise".to_owned(), "."),
            Action::Run if self.target.is_empty() => {
                return Err(Error::Invalid("name the script to run as the target".to_owned()));
            }
            Action::Run => (python.to_owned(), ""),
            Action::Clean => return Err(Error::Invalid("python has no clean action".to_owned())),
        };
        let mut words = split(&command);
        words.extend(flag("", if self.target.is_empty() { default_target } else { &self.target }));
        words.extend(self.arguments.iter().cloned());
        Ok(words)
    }

    fn make(&self) -> Vec<String> {
        let goal = match self.action {
            _ if !self.target.is_empty() => &self.target,
            Action::Build => "",
            action => action.word(),
        };
        split("make --keep-going").into_iter().chain(flag("", goal)).chain(self.arguments.clone()).collect()
    }
}

/// `./...` matches nothing in a workspace's folder that is no module itself.
fn go_packages(folder: &Path) -> Vec<String> {
    let workspace = fs::read_to_string(folder.join("go.work")).unwrap_or_default();
    let lines = workspace.lines().filter(|line| !line.contains("=>"));
    let words = lines.flat_map(|line| line.split("//").next().unwrap_or_default().split_whitespace());
    let modules =
        words.map(|word| word.trim_matches('"')).filter(|word| folder.join(word).join("go.mod").is_file());
    let patterns: Vec<String> =
        modules.map(|module| format!("./{}/...", module.trim_start_matches("./"))).collect();
    if patterns.is_empty() { split("./...") } else { patterns }
}

fn split(command: &str) -> Vec<String> {
    command.split(' ').map(str::to_owned).collect()
}

fn flag(prefix: &str, value: &str) -> Option<String> {
    (!value.is_empty()).then(|| format!("{prefix}{value}"))
}
