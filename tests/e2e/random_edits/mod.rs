//! Incremental equals full: after any edits, the graph is the one that a fresh scan gives.
//!
//! Each `.txt` beside this file is a small project. `«a¦b»` marks a choice, in a path or in a text.
//! Most steps change one choice, so that nothing else in the file can hide a missed dependency.
//! For a longer run, set `ARACNE_TEST_SEEDS` to a number of seeds.

use fastrand::Rng;
use serde_json::json;

use crate::harness::Repo;

const PROJECTS: [&str; 6] = [
    include_str!("go.txt"),
    include_str!("java.txt"),
    include_str!("javascript.txt"),
    include_str!("python.txt"),
    include_str!("rust.txt"),
    include_str!("typescript.txt"),
];

const STEPS: usize = 40;
const MAX_FILE_SIZE: usize = 4096;

/// Text with choices, all at their first alternative to begin with.
struct Template {
    parts: Vec<(Vec<&'static str>, usize)>,
}

impl Template {
    fn new(text: &'static str) -> Self {
        Self { parts: text.split(['«', '»']).map(|part| (part.split('¦').collect(), 0)).collect() }
    }

    fn render(&self) -> String {
        self.parts.iter().map(|(alternatives, chosen)| alternatives[*chosen]).collect()
    }

    fn change_one(&mut self, random: &mut Rng) {
        let choices = self.parts.iter_mut().filter(|(alternatives, _)| alternatives.len() > 1);
        if let Some((alternatives, chosen)) = random.choice(choices.collect::<Vec<_>>()) {
            *chosen = (*chosen + random.usize(1..alternatives.len())) % alternatives.len();
        }
    }

    fn reset(&mut self) {
        self.parts.iter_mut().for_each(|(_, chosen)| *chosen = 0);
    }
}

struct File {
    path: Template,
    text: Template,
    /// Deleted, or written with damage.
    is_spoilt: bool,
}

impl File {
    fn parse_all(project: &'static str) -> Vec<Self> {
        let files = project.split("//# file: ").skip(1).map(|file| file.split_once('\n').unwrap());
        files
            .map(|(path, text)| Self {
                path: Template::new(path),
                text: Template::new(text),
                is_spoilt: false,
            })
            .collect()
    }

    fn is_altered(&self) -> bool {
        self.is_spoilt || self.path.parts.iter().chain(&self.text.parts).any(|&(_, chosen)| chosen != 0)
    }

    fn write(&mut self, repo: &Repo) {
        repo.write(self.path.render(), self.text.render());
        self.is_spoilt = false;
    }

    fn relocate(&mut self, repo: &Repo, change: impl FnOnce(&mut Template)) {
        let old = self.path.render();
        change(&mut self.path);
        if repo.path(&old).exists() {
            repo.rename(old, self.path.render());
        }
    }

    fn alter(&mut self, repo: &Repo, random: &mut Rng) {
        match random.u8(..12) {
            0 | 1 => self.relocate(repo, |path| path.change_one(random)),
            2 => {
                let _ = std::fs::remove_file(repo.path(self.path.render()));
                self.is_spoilt = true;
            }
            4 if random.bool() => {
                repo.write(self.path.render(), " ".repeat(MAX_FILE_SIZE + 1));
                self.is_spoilt = true;
            }
            3 => {
                let text = self.text.render();
                let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
                let line = lines.remove(random.usize(..lines.len()));
                let kept = [line, &line[..line.len() / 2]][random.usize(..2)];
                lines.insert(random.usize(..=lines.len()), kept);
                repo.write(self.path.render(), lines.concat());
                self.is_spoilt = true;
            }
            _ => {
                self.text.change_one(random);
                self.write(repo);
            }
        }
    }

    fn restore(&mut self, repo: &Repo) {
        self.relocate(repo, Template::reset);
        self.text.reset();
        self.write(repo);
    }
}

/// Alters a file or restores one. The more are altered, the likelier the second, so most edges stay alive.
fn step(project: &mut [File], repo: &Repo, random: &mut Rng) {
    let altered: Vec<usize> = (0..project.len()).filter(|&index| project[index].is_altered()).collect();
    match altered.get(random.usize(..5)) {
        Some(_) => project[random.choice(altered).unwrap()].restore(repo),
        None => project[random.usize(..project.len())].alter(repo, random),
    }
}

fn run(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let mut projects = PROJECTS.map(File::parse_all);
    let repo = Repo::named("repo");
    let watcher = ["auto", "notify"][seed as usize % 2];
    repo.configure(
        &json!({"daemon": {"watcher": watcher}, "read": {"max_file_size": MAX_FILE_SIZE}}).to_string(),
    );
    projects.iter_mut().flatten().for_each(|file| file.write(&repo));
    assert_calls_cross_files_in_every_language(&repo.export());

    for number in 0..STEPS {
        println!("seed {seed}, step {number}");
        match random.u8(..12) {
            0 => _ = repo.run("daemon stop").succeeds(),
            1 => {
                let folder = random.choice(["go", "java", "js", "py", "rust", "ts"]).unwrap();
                repo.rename(folder, "moved").assert_graph_matches_fresh_scan();
                repo.rename("moved", folder);
            }
            _ => {}
        }
        projects.iter_mut().for_each(|project| step(project, &repo, &mut random));
        repo.assert_graph_matches_fresh_scan();
    }
}

/// Otherwise two empty graphs would be equal too.
fn assert_calls_cross_files_in_every_language(export: &str) {
    let records: Vec<serde_json::Value> =
        export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let path = |id| records.iter().find(|node| node["id"] == id).and_then(|node| node["path"].as_str());
    let calls = records.iter().filter(|edge| edge["kind"] == "calls" && edge["confidence"] == "resolved");
    let ends = calls.map(|edge| (path(edge["from"].clone()), path(edge["to"].clone())));
    let callers: Vec<&str> = ends.filter(|(from, to)| from != to).filter_map(|(from, _)| from).collect();
    for extension in [".go", ".java", ".js", ".py", ".rs", ".ts"] {
        assert!(callers.iter().any(|path| path.ends_with(extension)), "no call leaves a {extension} file");
    }
}

#[test]
fn the_graph_equals_a_fresh_scan_after_random_edits() {
    let seeds = std::env::var("ARACNE_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    (0..seeds).for_each(run);
}
