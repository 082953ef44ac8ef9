//! Diagnostics that compilers and linters print as text.

use std::sync::LazyLock;

use regex::Regex;

use super::found::Found;
use super::{group, number, pattern};
use crate::{Location, Severity};

/// One line each. Without a severity, the line counts only if its file is ours.
const WHOLE: &[&str] = &[
    // tsc and MSBuild
    r"^ *(?<path>[^ (][^(]*)\((?<line>[0-9]+),(?<column>[0-9]+)\): (?<severity>error|warning) (?<code>[A-Z]+[0-9]+): (?<message>.*?)(?: \[[^\]]+proj\])?$",
    // tsc --pretty and pyright
    r"^ *(?<path>[^ ].*?):(?<line>[0-9]+):(?<column>[0-9]+) - (?<severity>error|warning)(?: (?<code>TS[0-9]+))?: (?<message>.*)$",
    r"^(?<severity>error) (?<code>TS[0-9]+): (?<message>.*)$",
    // Maven
    r"^\[(?<severity>ERROR|WARNING)\] (?<path>[^ ].*?):\[(?<line>[0-9]+)(?:,(?<column>[0-9]+))?\] (?<message>.*)$",
    // sbt
    r"^\[(?<severity>error|warn)\] (?:-- .*?: )?(?<path>[^ ].*?\.(?:scala|java)):(?<line>[0-9]+):(?<column>[0-9]+):? ?(?<message>.*)$",
    // kotlinc
    r"^(?<severity>[ew]): file://(?<path>.*?):(?<line>[0-9]+):(?<column>[0-9]+) (?<message>.*)$",
    // gcc, clang, javac and mypy
    r"^(?<path>[^ ].*?):(?<line>[0-9]+)(?::(?<column>[0-9]+))?: (?:fatal )?(?<severity>error|warning): (?<message>.*?)(?: +\[(?<code>(?:-W)?[a-z][a-z=+-]*)\])?$",
    // A linker, and make itself
    r"^(?<path>[^ ]+?):(?:(?<line>[0-9]+)|\([^ ]+\)): (?<message>undefined reference to .*)$",
    r"^(?<path>[^ ]+):(?<line>[0-9]+): \*\*\* (?<message>.*)$",
    // ruff and flake8
    r"^(?<path>[^ ].*?\.pyi?):(?<line>[0-9]+):(?<column>[0-9]+): (?:(?<code>[A-Z]+[0-9]+) )?(?<message>.*)$",
    // go build and go vet
    r"^(?:vet: )?(?<path>[^ ].*?(?:\.go|go\.mod)):(?<line>[0-9]+)(?::(?<column>[0-9]+))?: (?<message>.*)$",
];

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| Patterns {
    whole: WHOLE.iter().map(|source| pattern(source)).collect(),
    entering: pattern(r"^[a-z]*make(?:\[[0-9]+\])?: (?<verb>Entering|Leaving) directory ['`](?<path>.*)'$"),
    rustc_head: pattern(r"^(?<severity>error|warning)(?:\[(?<code>E[0-9]+)\])?: (?<message>.*)$"),
    rustc_place: pattern(r"^ *--> (?<path>.*):(?<line>[0-9]+):(?<column>[0-9]+)$"),
    python_place: pattern(r#"^(?:E|\*\*\*)? +File "(?<path>.*)", line (?<line>[0-9]+)$"#),
    python_error: pattern(r"^(?:E +)?(?<code>SyntaxError|IndentationError|TabError): (?<message>.*)$"),
    python_sorry: pattern(r"^Sorry: (?<code>[A-Za-z]+): (?<message>.*) \(.*, line (?<line>[0-9]+)\)$"),
    python_compiling: pattern(r"^\*\*\* Error compiling '(?<path>.*)'\.\.\.$"),
    eslint_row: pattern(
        r"^ +(?<line>[0-9]+):(?<column>[0-9]+) +(?<severity>error|warning) +(?<message>.*?)(?:  +(?<code>[^ ]+))?$",
    ),
});

struct Patterns {
    whole: Vec<Regex>,
    entering: Regex,
    rustc_head: Regex,
    rustc_place: Regex,
    python_place: Regex,
    python_error: Regex,
    python_sorry: Regex,
    python_compiling: Regex,
    eslint_row: Regex,
}

/// What the diagnostics that take several lines need of earlier ones.
#[derive(Default)]
pub struct Compilers {
    previous: String,
    /// The last line that was not indented, which for ESLint is a path.
    heading: String,
    python_place: Option<Location>,
}

impl Compilers {
    pub fn read(&mut self, line: &str, found: &mut Found) {
        if line.contains([':', '"', '*']) {
            self.recognise(line, found);
        }
        line.clone_into(&mut self.previous);
        if !line.starts_with(' ') {
            line.clone_into(&mut self.heading);
        }
    }

    fn recognise(&mut self, line: &str, found: &mut Found) {
        let patterns = &*PATTERNS;
        let locate = |path: &str, at: &regex::Captures<'_>| match path {
            "" => Location::default(),
            path => found.places.locate(path, number(at, "line"), number(at, "column"), &[]),
        };
        let (location, said) = if let Some(said) = patterns.whole.iter().find_map(|it| it.captures(line)) {
            let location = locate(group(&said, "path"), &said);
            if !location.is_ours() && group(&said, "severity").is_empty() {
                return;
            }
            (location, said)
        } else if let Some((place, said)) =
            patterns.rustc_place.captures(line).zip(patterns.rustc_head.captures(&self.previous))
        {
            (locate(group(&place, "path"), &place), said)
        } else if let Some(said) = patterns.eslint_row.captures(line) {
            (locate(&self.heading, &said), said)
        } else if let Some(place) =
            patterns.python_place.captures(line).or_else(|| patterns.python_compiling.captures(line))
        {
            self.python_place = Some(locate(group(&place, "path"), &place));
            return;
        } else if let Some(said) =
            patterns.python_error.captures(line).or_else(|| patterns.python_sorry.captures(line))
        {
            let Some(place) = self.python_place.take() else { return };
            (Location { line: place.line.max(number(&said, "line")), ..place }, said)
        } else {
            match patterns.entering.captures(line) {
                Some(it) if group(&it, "verb") == "Leaving" => drop(found.places.entered.pop()),
                Some(it) if found.places.entered.len() < 64 => {
                    found.places.entered.push(group(&it, "path").into())
                }
                _ => {}
            }
            return;
        };
        let is_warning = group(&said, "severity").starts_with(['w', 'W']);
        let severity = if is_warning { Severity::Warning } else { Severity::Error };
        found.diagnostic(severity, location, group(&said, "code"), group(&said, "message"));
    }
}
