//! A command to run, and finding its program.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

/// The environment of whoever asked, or else the daemon's own.
pub type Variables = BTreeMap<String, String>;

/// Where a project keeps its own copies of its tools.
const LOCAL_PROGRAMS: [&str; 5] =
    ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];

#[derive(Clone)]
pub struct Invocation {
    /// Canonical.
    pub root: PathBuf,
    /// Where it runs, from the root. Empty for the root.
    pub project: String,
    /// The program and its arguments. No shell sees them.
    pub words: Vec<String>,
    pub variables: Variables,
    pub(crate) junit: Junit,
}

/// Where a test run leaves JUnit XML.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Junit {
    Nowhere,
    /// In the file named by this flag.
    Flag(&'static str),
    /// In this folder of each module.
    Folder(&'static str),
}

impl Invocation {
    pub fn new<S: AsRef<str>>(root: &Path, project: &str, words: &[S], variables: &Variables) -> Invocation {
        Invocation {
            root: root.to_owned(),
            project: project.to_owned(),
            words: words.iter().map(|word| word.as_ref().to_owned()).collect(),
            variables: variables.clone(),
            junit: Junit::Nowhere,
        }
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join(&self.project)
    }

    /// As it would be typed.
    pub fn line(&self) -> String {
        let is_plain = |word: &str| {
            !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_./=:,+@".contains(it))
        };
        let quoted = self.words.iter().map(|word| match shlex::try_quote(word) {
            Ok(quoted) if !is_plain(word) => quoted.into_owned(),
            _ => word.clone(),
        });
        quoted.collect::<Vec<_>>().join(" ")
    }

    pub fn program(&self) -> Result<PathBuf, Error> {
        self.find(&self.words[0]).ok_or_else(|| Error::NotInstalled(self.words[0].clone()))
    }

    /// The project's own copy of a program, or else the one on the caller's `PATH`.
    pub fn find(&self, program: &str) -> Option<PathBuf> {
        let folder = self.folder();
        let inside = folder.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let local = inside.flat_map(|folder| LOCAL_PROGRAMS.map(|programs| folder.join(programs)));
        let path = self.variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH"));
        let path = path.into_iter().flat_map(|(_, path)| env::split_paths(path));
        which::which_in(program, env::join_paths(local.chain(path)).ok(), &folder).ok()
    }

    /// As `python -m pytest` would, so that tests can import a project that is not installed.
    pub(crate) fn add_project_to_python_path(&mut self) {
        let earlier = self.variables.get("PYTHONPATH").into_iter().flat_map(env::split_paths);
        if let Ok(path) = env::join_paths(earlier.chain([self.folder()])) {
            self.variables.insert("PYTHONPATH".to_owned(), path.to_string_lossy().into_owned());
        }
    }

    /// Uses the project's wrapper script, such as `mvnw`, if it has one.
    pub fn preferring(mut self, wrapper: &str) -> Invocation {
        let wrapper = format!("./{wrapper}");
        if self.find(&wrapper).is_some() {
            self.words[0] = wrapper;
        }
        self
    }
}
