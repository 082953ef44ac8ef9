//! Test results that runners print as text: a block for each failure, and a line of counts.

use std::sync::LazyLock;

use regex::Regex;

use super::found::{Context, Found};
use super::{group, number, pattern, shorten};

/// For each runner, the line that starts a failure's block and the lines that end it.
const BLOCKS: &[(&str, &str)] = &[
    // Rust
    (r"^---- (?<name>.+) stdout ----$", r"^failures:$|^successes:$"),
    // pytest
    (r"^_{3,} (?<name>[^ _].*) _{3,}$", r"^={3,}"),
    // unittest
    (r"^(?:FAIL|ERROR): (?<name>[^ ]+ \([^ ]+\).*)$", r"^={20,}$|^Ran [0-9]+ tests? in "),
    // go test
    (r"^ *--- FAIL: (?<name>[^ ]+) \(", r"^(?:FAIL|ok|=== )"),
    // TAP, which node --test prints into a pipe
    (r"^ *not ok [0-9]+ (?:- )?(?<name>[^#]*)$", r"^ *(?:\.\.\.$|ok [0-9]|# |1\.\.)"),
    // Jest
    (r"^  ● (?<name>.+)$", r"^(?:Test Suites:|PASS |FAIL |Summary of all)"),
    // Vitest
    (r"^ FAIL  (?<name>.+)$", r"^⎯+\[[0-9]+/|^ Test Files "),
];
/// These runners first list their failures in brief, so their blocks count only after the first line.
const LATE_BLOCKS: &[(&str, &str)] = &[
    // Mocha
    (r"^  [0-9]+ failing$", r"^  [0-9]+\) (?<name>.+)$"),
    // node --test from version 23
    (r"^✖ failing tests:$", r"^✖ (?<name>.+?)(?: \([0-9.]+ms\))?$"),
];
/// Lines of counts, in which `COUNT` finds each.
const TALLIES: &str = r"(?x)
    ^test\ result:\                                     # Rust
  | ^=*\ ?[0-9]+\ (?:passed|failed|skipped|errors?).*\ in\ [0-9.]+s   # pytest
  | ^\ *Tests:?\ +[0-9]+\ (?:passed|failed|skipped)     # Jest and Vitest
  | ^\ \ [0-9]+\ (?:passing|failing|pending)(?:\ \(|$)  # Mocha
  | ^[\#ℹ]\ (?:pass|fail|skipped|cancelled)\ [0-9]+$    # node --test
";

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let pairs =
        |table: &[(&str, &str)]| table.iter().map(|(one, other)| (pattern(one), pattern(other))).collect();
    Patterns {
        blocks: pairs(BLOCKS),
        late_blocks: pairs(LATE_BLOCKS),
        tally: pattern(TALLIES),
        count: pattern(
            r"(?<number>[0-9]+) (?<word>[a-z]+)|(?<first>pass|fail|skipped|cancelled) (?<last>[0-9]+)$",
        ),
        unittest: pattern(r"^Ran (?<ran>[0-9]+) tests? in |^(?:OK|FAILED) \((?<counts>[a-z]+.*=[0-9]+)\)$"),
        noise: pattern(concat!(
            r"^note: run with `RUST_BACKTRACE|^-{20,}$|^ *(?:---$|duration_ms:|failureType:|type: 'test'|test at )",
            r"|node:internal|node:async_hooks|node_modules|^\s*at (?:java\.base|org\.junit|org\.apache\.maven|jdk\.)",
        )),
    }
});

struct Patterns {
    blocks: Vec<(Regex, Regex)>,
    late_blocks: Vec<(Regex, Regex)>,
    tally: Regex,
    count: Regex,
    unittest: Regex,
    noise: Regex,
}

#[derive(Default)]
pub struct TestRunners {
    open: Option<Block>,
    /// What starts the blocks of the runner that is now listing its failures.
    late_start: Option<&'static Regex>,
}

struct Block {
    name: String,
    end: Option<&'static Regex>,
    context: Context,
    is_failure: bool,
    is_being_named: bool,
}

/// Whether a line of a failure speaks only of the runner itself.
pub fn is_noise(line: &str) -> bool {
    PATTERNS.noise.is_match(line)
}

impl TestRunners {
    /// Says whether the line is a test's own, and so no compiler's.
    pub fn read(&mut self, line: &str, found: &mut Found) -> bool {
        let patterns: &'static Patterns = &PATTERNS;
        if line.len() < 2 {
            return false;
        }
        if let Some((_, start)) = patterns.late_blocks.iter().find(|(heading, _)| heading.is_match(line)) {
            self.late_start = Some(start);
        }
        let early = patterns.blocks.iter().map(|(start, end)| (start, Some(end)));
        let mut starts = early.chain(self.late_start.map(|start| (start, None)));
        if let Some((named, end)) = starts.find_map(|(start, end)| Some((start.captures(line)?, end))) {
            self.close(found);
            let name = group(&named, "name").trim().to_owned();
            // Jest prints what a test logged in the same shape.
            let is_failure = name != "Console";
            let is_being_named = end.is_none() && line.starts_with(' ') && !line.ends_with(':');
            self.open = Some(Block { is_failure, is_being_named, name, end, context: Context::default() });
            return true;
        }
        let is_tally = tally(line, found);
        match &mut self.open {
            Some(block) if is_tally || block.end.is_some_and(|end| end.is_match(line)) => self.close(found),
            // Mocha gives a line to each suite and then to the test, which ends in a colon.
            Some(block) if block.is_being_named => {
                block.is_being_named = !line.ends_with(':');
                block.name = shorten(&format!("{} {}", block.name, line.trim().trim_end_matches(':')), 500);
                return true;
            }
            Some(block) => {
                // TAP reports a suite as well as the tests in it.
                block.is_failure &= !line.contains("failureType: 'subtestsFailed'");
                if !is_noise(line) {
                    block.context.push(line);
                }
                // pytest reports a syntax error as a failure to collect.
                return !line.starts_with("E ");
            }
            None => {}
        }
        is_tally
    }

    pub fn close(&mut self, found: &mut Found) {
        if let Some(block) = self.open.take().filter(|block| block.is_failure) {
            found.failure(&block.name, &block.context, &[]);
        }
    }
}

/// Adds the line's counts, if it is a line of counts.
fn tally(line: &str, found: &mut Found) -> bool {
    if let Some(summary) = PATTERNS.unittest.captures(line) {
        // The total comes first, and then those of it that did not pass.
        let counts = found.counts();
        counts.passed = counts.passed.saturating_add(number(&summary, "ran"));
        for (word, number) in group(&summary, "counts").split(", ").filter_map(|it| it.split_once('=')) {
            let number: u32 = number.parse().unwrap_or(0);
            counts.passed = counts.passed.saturating_sub(number);
            let count = if matches!(word, "skipped" | "expected failures") {
                &mut counts.skipped
            } else {
                &mut counts.failed
            };
            *count = count.saturating_add(number);
        }
        return true;
    }
    if !PATTERNS.tally.is_match(line) {
        return false;
    }
    let counts = found.counts();
    for it in PATTERNS.count.captures_iter(line) {
        let count = match [group(&it, "word"), group(&it, "first")].concat().as_str() {
            "passed" | "passing" | "pass" => &mut counts.passed,
            "failed" | "failing" | "fail" | "error" | "errors" | "cancelled" => &mut counts.failed,
            "skipped" | "ignored" | "pending" | "todo" | "xfailed" => &mut counts.skipped,
            _ => continue,
        };
        *count = count.saturating_add(number(&it, "number").max(number(&it, "last")));
    }
    true
}
