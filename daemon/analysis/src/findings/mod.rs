//! `findings`: all that is wrong or suspect, ranked.

mod complexity;
mod dead;
mod sarif;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, nodes};
use aracne_topology::{Decl, File};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::lines::declared_at;
use crate::page::{counted, most_rows};
use crate::structure::some_of;
use crate::usage::is_callable;
use crate::{Analysis, Level, Limit, Page, words};

const DEFAULT_ROWS: usize = 25;
/// A function that calls more of the project's than this, or has more branches, is reported.
const MAX_FAN_OUT: usize = 25;
const MAX_BRANCHES: usize = 30;

words! {
    /// Gravest first.
    Severity { Error = "error", Warning = "warning", Info = "info", Hint = "hint", }
}

words! {
    Rule {
        Build = "build",
        SyntaxError = "syntax_error",
        Layer = "layer",
        Topology = "topology",
        Cycle = "cycle",
        DeadCode = "dead_code",
        FanOut = "fan_out",
        Complexity = "complexity",
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub rule: Rule,
    pub path: String,
    /// From 1, or 0 if unknown. The column is in bytes.
    pub line: u32,
    pub column: u32,
    /// The declaration that it stands in; may be empty.
    pub id: String,
    pub message: String,
}

#[derive(Clone, Debug, Default)]
pub struct FindingsRequest {
    /// This and graver.
    pub severity: Option<Severity>,
    pub path: String,
    /// Empty means all.
    pub rules: Vec<String>,
    pub limit: Limit,
    /// The text is SARIF, which has every finding unless there is a limit.
    pub sarif: bool,
    /// What others know: topology warnings, and the last build's diagnostics.
    pub reported: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// Gravest first.
    pub findings: Page<Finding>,
    /// By rule, those left out included.
    pub counts: BTreeMap<Rule, usize>,
    #[serde(skip)]
    sarif: bool,
}

impl<'g> Analysis<'g> {
    pub fn findings(&self, request: &FindingsRequest) -> Result<Findings, Error> {
        let scope = self.scope(&request.path)?;
        let rules: Vec<Rule> =
            request.rules.iter().flat_map(|it| it.split(',')).map(str::parse).collect::<Result<_, _>>()?;
        let wants = |severity: Severity, rule: Rule| {
            severity <= request.severity.unwrap_or(Severity::Hint)
                && (rules.is_empty() || rules.contains(&rule))
        };
        let mut files = self.query.graph.sources();
        files.retain(|file| scope.holds(&file.path));

        let mut all = request.reported.clone();
        all.extend(files.iter().flat_map(|file| syntax_errors(file)));
        if wants(Severity::Error, Rule::Layer) {
            for it in self.layer_rules(&files)?.into_iter().flat_map(|rule| rule.violations) {
                all.push(on_line(Severity::Error, Rule::Layer, &it.path, it.line, it.message()));
            }
        }
        for (level, severity) in [(Level::Package, Severity::Warning), (Level::File, Severity::Info)] {
            for cycle in if wants(severity, Rule::Cycle) { self.cycles(level)? } else { Vec::new() } {
                let Some(first) = cycle.shortest.iter().find(|import| scope.holds(&import.path)) else {
                    continue;
                };
                let (count, names) =
                    (counted(cycle.members.len(), level.as_str()), some_of(&cycle.members, 3));
                all.push(on_line(
                    severity,
                    Rule::Cycle,
                    &first.path,
                    first.line,
                    format!("{count} import each other: {names}"),
                ));
            }
        }
        self.add_declarations(&files, &wants, &mut all)?;

        all.retain(|it| wants(it.severity, it.rule) && scope.holds(&it.path));
        all.sort_by_key(|it| (it.severity, it.rule));
        let mut counts = BTreeMap::new();
        all.iter().for_each(|it| *counts.entry(it.rule).or_default() += 1);
        let most = most_rows(request.limit, if request.sarif { 0 } else { DEFAULT_ROWS });
        Ok(Findings { findings: Page::of(all, most), counts, sarif: request.sarif })
    }

    /// Dead code, and functions that do too much; the worst first.
    fn add_declarations(
        &self,
        files: &[&'g File],
        wants: &dyn Fn(Severity, Rule) -> bool,
        all: &mut Vec<Finding>,
    ) -> Result<(), Error> {
        let mut found: Vec<(usize, Decl<'g>, Severity, Rule, String)> = Vec::new();
        if wants(Severity::Info, Rule::DeadCode) {
            for node in self.dead_code(files)? {
                let lines = (node.detail().end_line + 1).saturating_sub(node.detail().start_line) as usize;
                let message =
                    format!("{} {} is never used ({})", node.kind(), node.name(), counted(lines, "line"));
                found.push((lines, node, Severity::Info, Rule::DeadCode, message));
            }
        }
        let products = files.iter().filter(|file| !file.placement().is_test).flat_map(|file| nodes(file));
        for function in products.filter(|&node| is_callable(node) && !node.is_test()) {
            let (name, links) = (function.name(), function.links());
            if wants(Severity::Hint, Rule::FanOut) && links.len() > MAX_FAN_OUT {
                let called = links.iter().filter(|link| link.role.is_call()).map(|link| link.target);
                let count = called.collect::<FxHashSet<_>>().len();
                if count > MAX_FAN_OUT {
                    found.push((
                        count,
                        function,
                        Severity::Hint,
                        Rule::FanOut,
                        format!("{name} calls {count} different functions"),
                    ));
                }
            }
            if wants(Severity::Hint, Rule::Complexity) && complexity::may_exceed(function, MAX_BRANCHES) {
                let count = complexity::branches(function, &self.query.source(function.file)?);
                if count > MAX_BRANCHES {
                    found.push((
                        count,
                        function,
                        Severity::Hint,
                        Rule::Complexity,
                        format!("{name} has about {count} branches"),
                    ));
                }
            }
        }
        found.sort_by_key(|it| Reverse(it.0));
        let mut reader = self.reader();
        for (_, node, severity, rule, message) in found {
            let (line, column) = reader.of(node.file)?.position(declared_at(node));
            let (path, id) = (node.file.path.to_string(), self.query.graph.id(node));
            all.push(Finding { severity, rule, path, line, column, id, message });
        }
        Ok(())
    }
}

fn on_line(severity: Severity, rule: Rule, path: &str, line: u32, message: String) -> Finding {
    Finding { severity, rule, path: path.to_owned(), line, column: 0, id: String::new(), message }
}

/// Only the first, since the others often follow from it. A test's may be meant.
fn syntax_errors(file: &File) -> Option<Finding> {
    let severity = if file.placement().is_test { Severity::Info } else { Severity::Error };
    let message = "does not parse here, so some declarations may be missing from the index".to_owned();
    Some(on_line(severity, Rule::SyntaxError, &file.path, *file.facts.error_lines.first()?, message))
}

impl Answer for Findings {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        if self.sarif {
            out.put(format!("{:#}\n", sarif::log(&self.findings)));
            return out.finish(0);
        }
        let counts: Vec<String> = self.counts.iter().map(|(rule, count)| format!("{rule} {count}")).collect();
        out.put(match self.findings.total() {
            0 => "No findings.\n".to_owned(),
            total => format!("{}: {}\n", counted(total, "finding"), counts.join(", ")),
        });
        self.findings.print(&mut out, "", |out, it| {
            out.ink(
                if it.severity <= Severity::Warning { Ink::Alert } else { Ink::Faint },
                it.severity.as_str(),
            );
            out.put(" ").ink(Ink::Path, &it.path).put(":").number(it.line);
            out.put(format!(" [{}] {}", it.rule, it.message.lines().next().unwrap_or_default()));
        });
        out.finish(0)
    }
}
