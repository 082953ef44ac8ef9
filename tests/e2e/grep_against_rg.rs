//! `grep` finds the very lines that ripgrep does, for seeded patterns and flags.

use std::collections::BTreeSet;

use crate::harness::{Repo, Run};

const WORDS: &[&str] =
    &["tea", "Tea", "TEAPOT", "steam", "año", "AÑO", "milk_jug", "a+b", "42", "厨房", "(x)", "", "\t"];
const ATOMS: &[&str] = &[
    "tea",
    "Tea",
    "año",
    "milk",
    "[a-m]",
    r"\d+",
    r"\w+",
    r"\s",
    ".",
    "(te|st)",
    r"a\+b",
    r"\btea",
    "房",
    "e?a",
    r"\b\w{3}\b",
    r"\b[A-ZÑ]+\b",
    r"\B[año]",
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

/// Files so small that each one's filter refuses most patterns, rewritten between the searches.
#[test]
fn the_filters_lose_no_match_while_files_change() {
    let words =
        ["desk", "DESK", "de\u{17F}\u{212A}", "timeout", "Time_Out", "größe", "GRÖSSE", "厨房 door", "a+b=c"];
    let atoms =
        ["desk", "time_?out", "[Tt]ime", "größe", "(door|desk)", "房 door", r"\w+", ".", " ", r"a\+b=c"];
    let mut dice = Dice(11);
    let repo = Repo::named("repo");
    let rewrite = |dice: &mut Dice, file: usize| {
        let text = dice.some(&words, 2, " ");
        match file % 2 {
            0 => repo.write(format!("notes/{file}.txt"), format!("{text:30}\n")),
            _ => repo.write(format!("m{file}.py"), format!("x = '{text:30}'\n")),
        };
    };
    (0..40).for_each(|file| rewrite(&mut dice, file));
    let mut compared = 0;
    for _ in 0..80 {
        let arguments = format!("{} -e '{}'", ["", "-i"][dice.below(2)], dice.some(&atoms, 2, ""));
        let (ours, theirs) = (ours(&repo, &arguments), theirs(&repo, &arguments));
        assert!(ours == theirs, "{arguments}: {:?}", ours.symmetric_difference(&theirs).collect::<Vec<_>>());
        compared += theirs.len();
        let file = dice.below(40);
        rewrite(&mut dice, file);
    }
    assert!(compared > 300, "only {compared} rows were compared");
}

#[test]
fn the_filters_lose_no_match_that_the_bytes_do_not_spell() {
    let utf16: Vec<u8> = "\u{FEFF}a wide note\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let repo = Repo::with([(
        "cart.go",
        "package a\n// Cart holds what\n// was picked.\ntype Cart struct{}\nfunc (c Cart) Empty() {}\n",
    )]);
    repo.write("wide.txt", utf16).write("pan.py", "def fry(): pass\n");
    repo.write("pot.h", "/* Brings it to the boil. */\nint heat(void);\n");
    repo.write("pot.c", "#include \"pot.h\"\nint heat(void) { return 1; }\n");
    repo.run("update-description fry function Heats the oil").exits(0);
    // The first round asks for the filters.
    for _ in 0..5 {
        repo.run("grep 'what was picked'").shows("cart.go:");
        repo.run("grep Cart.Empty").shows("cart.go:5:");
        repo.run("grep 'wide note'").shows("wide.txt:1:");
        repo.run("grep 'the oil'").shows("pan.py:1:");
        repo.run("grep 'to the boil'").shows("pot.c:2:");
    }
}
