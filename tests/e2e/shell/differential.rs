//! Seeded command lines, through both deliveries and through the real programs: no line is lost or
//! invented, and the exit status is the same.

use std::thread;

use fastrand::Rng;

use super::{Agent, CART, STOCK, printed};
use crate::harness::Repo;

const LINES_PER_MODE: usize = 520;

/// One declaration, so that searching its ID must equal searching its file.
const ONLY: &str = "def only(a, b):
    total = a+b
    odd = 'aab a|b (x) [y] a.b ^c $d e{2} ee *f back\\\\slash'
    Total_2 = total * 22
    if a:
        hold = [total, odd]
    return hold
";
const FILES: &[(&str, &[u8])] = &[
    ("stock.py", STOCK.as_bytes()),
    ("cart.py", CART.as_bytes()),
    ("only.py", ONLY.as_bytes()),
    (
        "sub/dos.py",
        b"\xef\xbb\xbfdef hold_on(a):\r\n    # total\r\n    a += 1\r\n    return a\r\n\r\n# hold\r\nlast = 1",
    ),
    ("sub/latin.py", b"def cafe():\n    # caf\xe9 total\n    x = 1\n    return x\n"),
    (
        "sub/a b:1.go",
        b"package sub\n\n// Total adds up.\nfunc Total(a, b int) int {\n\ta++\n\ta++\n\treturn a+b\n}\n",
    ),
    ("sub/empty.py", b""),
    ("tests/test_cart.py", b"def test_total():\n    assert total\n"),
    ("NOTES.md", b"# hold\nreturn the total\n--\ncart.py:1:hold\n"),
    (".hidden/x.py", b"def hold(): pass\n"),
    (".gitignore", b"built/\n"),
    ("built/y.py", b"total = 1\n"),
    ("blob.bin", b"hold\0total\n"),
];
const PATTERNS: &[&str] = &[
    "hold",
    "total",
    "return",
    "Total",
    "unit of stock",
    "Cart.add",
    "zebra",
    "a+b",
    r"a\+b",
    "a|b",
    r"hold\|odd",
    "hold|odd",
    "^def",
    "^c",
    "odd]$",
    "$d",
    "e{2}",
    r"e\{2\}",
    "(x)",
    r"\(x\)",
    "[y]",
    r"\[y\]",
    "a.b",
    r"a\.b",
    "*f",
    "[[:digit:]]",
    r"[\]",
    "[^a-z ]",
    r"\<a\>",
    r"\bif\b",
    r"\w*_2",
    "al",
    " *return hold",
    "(",
    "a?ab",
    ".",
];
const SEARCH_FLAGS: &[&str] = &[
    "-n",
    "-n",
    "-n",
    "-i",
    "-w",
    "-x",
    "-F",
    "-E",
    "-H",
    "-l",
    "-c",
    "-A1",
    "-B 2",
    "-C1",
    "-m2",
    "-s",
    "-in",
    "-v",
    "-o",
    "--line-number",
    "--color=never",
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn file(rng: &mut Rng) -> String {
    // The first files are the longest.
    let among = if rng.bool() { 3 } else { FILES.len() };
    format!("'{}'", FILES.get(rng.usize(..=among)).map_or("missing.py", |file| file.0))
}

fn search_without_operands(rng: &mut Rng, program: &str) -> String {
    let flags: Vec<_> = (0..rng.usize(..3)).map(|_| pick(rng, SEARCH_FLAGS)).collect();
    format!("{program} {} {}'{}'", flags.join(" "), pick(rng, &["", "", "-e ", "-- "]), pick(rng, PATTERNS))
}

fn search(rng: &mut Rng) -> String {
    let recursive = "grep -r --exclude-dir=.aracne";
    let including = format!("{recursive} --include=*.py");
    let program = pick(
        rng,
        &["grep", "grep", recursive, recursive, &including, "rg", "rg", "rg -t py", "rg -g '!sub'"],
    );
    let (one, two) = (file(rng), format!("{} {}", file(rng), file(rng)));
    let operands = pick(rng, &[&one, &one, &two, ".", ".", "sub", "./sub/", "*.py", ""]);
    // rg prints files in no fixed order, so what a filter keeps would vary.
    let filter = if program.starts_with("rg") {
        ""
    } else {
        pick(rng, &["", "", "", "", " | head -3", " | tail -n 2"])
    };
    format!("{} {operands}{filter}", search_without_operands(rng, program))
}

fn read(rng: &mut Rng) -> String {
    let (a, b) = (rng.u32(..13), rng.u32(..19));
    let forms = [
        "head".to_owned(),
        "tail".to_owned(),
        format!("head -{a}"),
        format!("head -n {a}"),
        format!("head --lines={a}"),
        format!("head -n -{a}"),
        format!("tail -{a}"),
        format!("tail -n{a}"),
        format!("tail -n +{a}"),
        format!("sed -n {a}p"),
        format!("sed -n '{a},{b}p'"),
        format!("sed -n -e '{a},{b}p'"),
        format!("sed -n '{a},$p'"),
        "sed -n '$p'".to_owned(),
        format!("sed '{a}p'"),
        format!("awk 'NR=={a}'"),
        format!("awk 'NR<={a} {{print}}'"),
        format!("awk 'NR>={a}'"),
        format!("awk 'NR>={a} && NR<={b}'"),
    ];
    format!("{} {}", forms[rng.usize(..forms.len())], file(rng))
}

/// Whether `ours` is `real` with only `#` lines added.
fn only_adds_headers(ours: &str, real: &str, is_ordered: bool) -> bool {
    let (mut ours, mut real): (Vec<_>, Vec<_>) =
        (ours.split_terminator('\n').collect(), real.split_terminator('\n').collect());
    if !is_ordered {
        ours.sort_unstable();
        real.sort_unstable();
    }
    let mut real = real.into_iter().peekable();
    ours.into_iter().all(|line| real.next_if_eq(&line).is_some() || line.starts_with("# "))
        && real.next().is_none()
}

/// Whether `ours` is a fence that holds `real` in one piece, with only signatures and markers around it.
fn only_adds_a_frame(ours: &str, real: &str) -> bool {
    let fenced: Vec<_> = ours.lines().skip(1).take_while(|&line| line != "```").collect();
    let real: Vec<_> = real.trim_start_matches('\u{feff}').lines().collect();
    let starts = |line: &&str, with: &[&str]| with.iter().any(|it| line.trim_start().starts_with(it));
    (0..fenced.len()).any(|at| {
        fenced[at..].starts_with(&real)
            && fenced[..at].iter().all(|line| starts(line, &["⋯", "def ", "class ", "func "]))
            && fenced[at + real.len()..].iter().all(|line| starts(line, &["⋯"]))
    })
}

/// Whether `ours` is the read of the declarations that `real` consists of.
fn is_a_read_of(repo: &Repo, ours: &str, real: &str) -> bool {
    let names = real.lines().filter_map(|line| {
        let (word, rest) = line.trim_start_matches(['\u{feff}', ' ']).split_once(' ')?;
        ["def", "class", "func"].contains(&word).then(|| rest.split(['(', ':']).next()).flatten()
    });
    let mut shown = ours.lines();
    let has_all =
        real.trim_start_matches('\u{feff}').lines().all(|line| line.is_empty() || shown.any(|it| it == line));
    has_all && printed(&repo.run(&format!("read {}", names.collect::<Vec<_>>().join(" ")))) == ours
}

/// Returns how many answers differed from the real output: rewritten ones, and replaced ones.
fn compare(mode: &str, seed: u64) -> [usize; 2] {
    let repo = Repo::with(FILES.iter().copied());
    repo.configure(&format!(r#"{{"mode": "{mode}", "terminal": {{"delivery": "rewrite"}}}}"#))
        .run("scan")
        .succeeds();
    let (mut rng, mut served) = (Rng::with_seed(seed), [0; 2]);
    for case in 0..LINES_PER_MODE {
        let is_search = rng.u8(..5) < 3;
        let line = if is_search { search(&mut rng) } else { read(&mut rng) };
        let agent = Agent::new(&repo, &case.to_string());
        let real_run = agent.shell(&line);
        let real = printed(&real_run);
        let fits = |ours: &str, is_same_run: bool| match is_search {
            true => only_adds_headers(ours, real, is_same_run || !line.starts_with("rg")),
            false => only_adds_a_frame(ours, real) || !is_same_run && is_a_read_of(&repo, ours, real),
        };
        if let Some(rewritten) = agent.rewritten(&line) {
            let run = agent.shell(&rewritten);
            let ours = printed(&run);
            assert_eq!(run.code(), real_run.code(), "{rewritten}\n{run}");
            assert!(ours == real || fits(ours, false), "{rewritten}\n--- ours\n{ours}--- real\n{real}");
            served[0] += usize::from(ours.len() != real.len());
        }
        if let Some(ours) = agent.after(&line, real)["updatedToolOutput"]["stdout"].as_str() {
            assert!(fits(ours, true), "after {line}\n--- ours\n{ours}--- real\n{real}");
            served[1] += 1;
        }
    }
    served
}

#[test]
fn generated_lines_lose_and_invent_nothing() {
    thread::scope(|scope| {
        for (mode, seed) in [("intercept_id", 1), ("intercept_line_ranges", 2)] {
            scope.spawn(move || {
                let served = compare(mode, seed);
                assert!(
                    served.iter().all(|&count| count > LINES_PER_MODE / 5),
                    "too few were served: {served:?}"
                );
            });
        }
    });
}

/// Here no real program runs, so this holds our translation of each dialect.
#[test]
fn a_search_of_an_id_prints_what_one_of_its_file_does() {
    let repo = Repo::with([("only.py", ONLY)]);
    repo.configure(r#"{"mode": "intercept_id"}"#).run("scan").succeeds();
    let (agent, mut rng, mut served) = (Agent::new(&repo, ""), Rng::with_seed(3), 0);
    for _ in 0..250 {
        let program = pick(&mut rng, &["grep", "grep", "grep -E", "rg"]);
        let search = search_without_operands(&mut rng, program);
        let ours = agent.shell(&format!("arac cmd --piped -- {search} only.only"));
        if ours.code() != Some(2) {
            let real = agent.shell(&format!("{search} only.py"));
            assert_eq!((ours.code(), printed(&ours)), (real.code(), printed(&real)), "{search}");
            served += 1;
        }
    }
    assert!(served > 150, "too few were served: {served}");
}
