//! `grep` finds the very lines that ripgrep does, for seeded patterns and flags.

use std::collections::BTreeSet;

use crate::harness::{Repo, Run};

const WORDS: &[&str] =
    &["tea", "Tea", "TEAPOT", "steam", "año", "AÑO", "milk_jug", "a+b", "42", "厨房", "(x)", "", "\t"];
const ATOMS: &[&str] = &[
    "tea", "Tea", "año", "milk", "[a-m]", r"\d+", r"\w+", r"\s", ".", "(te|st)", r"a\+b", r"\btea", "房",
    "e?a",
];
const FLAGS: &[&str] = &["", "", "-i", "-F", "-x", "-m 2", "-A 1", "-B 2", "-i -C 1"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn some(&mut self, items: &[&str], most: usize, between: &str) -> String {
        (0..=self.below(most)).map(|_| items[self.below(items.len())]).collect::<Vec<_>>().join(between)
    }
}

/// Path, line, whether it is a match and not context, and text.
type Row = (String, u64, bool, String);

fn ours(repo: &Repo, arguments: &str) -> BTreeSet<Row> {
    let run = repo.run(&format!("grep --json --head-limit -1 {arguments}"));
    let matches = run.exits(i32::from(run.code() == Some(1))).json();
    let mut rows = BTreeSet::new();
    for group in matches["groups"].as_array().unwrap() {
        for row in group["rows"].as_array().unwrap().iter().filter(|row| row["kind"] != "declaration") {
            let [path, text] = [&group["path"], &row["text"]].map(|text| text.as_str().unwrap().to_owned());
            assert!(
                rows.insert((path, row["line"].as_u64().unwrap(), row["kind"] == "match", text)),
                "{run}"
            );
        }
    }
    rows
}

fn theirs(repo: &Repo, arguments: &str) -> BTreeSet<Row> {
    let line = format!("--json --no-config --hidden --glob !.aracne {arguments} .");
    let run = Run::of(repo.program("rg").args(shlex::split(&line).unwrap()));
    let events = run.exits(i32::from(run.code() == Some(1))).stdout().lines();
    let rows =
        events.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()).filter_map(|event| {
            let data = &event["data"];
            let text = data["lines"]["text"].as_str()?.trim_end_matches('\n').to_owned();
            let path = data["path"]["text"].as_str()?[2..].replace('\\', "/");
            Some((path, data["line_number"].as_u64()?, event["type"] == "match", text))
        });
    rows.collect()
}

#[test]
fn grep_finds_the_lines_that_rg_finds() {
    let mut dice = Dice(7);
    let repo = Repo::with([(".gitignore", "ignored.txt\n")]);
    for path in ["a.py", "pkg/b.py", "test_c.py", "notes.txt", ".hidden/d.md", "ignored.txt", "vendor/e.py"] {
        let line = |number| match (path.ends_with(".py"), number % 5) {
            (true, 0) => format!("def f{number}():"),
            (true, _) => format!("    x = '{}'", dice.some(WORDS, 4, " ")),
            (false, _) => dice.some(WORDS, 3, " "),
        };
        repo.write(path, (0..40).map(line).collect::<Vec<_>>().join("\n"));
    }
    let mut compared = 0;
    for _ in 0..80 {
        let flags = FLAGS[dice.below(FLAGS.len())];
        let [start, end] = [dice.some(&["", "", "", "^"], 1, ""), dice.some(&["", "", "", "$"], 1, "")];
        let arguments = format!("{flags} -e '{start}{}{end}'", dice.some(ATOMS, 2, ""));
        let (ours, theirs) = (ours(&repo, &arguments), theirs(&repo, &arguments));
        assert!(ours == theirs, "{arguments}: {:?}", ours.symmetric_difference(&theirs).collect::<Vec<_>>());
        compared += theirs.len();
    }
    assert!(compared > 1000, "only {compared} rows were compared");
    assert_eq!(ours(&repo, "-wi tea"), theirs(&repo, "-wi tea"));
}
