//! A fixture is many files in one, each starting at `//# file: PATH`.
//!
//! A line may end in ` //=> ` and expectations separated by `;`: `calls ID`, `possible ID`, `unresolved`,
//! `warning KIND`, any other edge as `KIND ID`; and, of the node named on that line, `node KIND ID`,
//! `description TEXT`, `lines A-B`, `test`, `exported`. A call, warning, route or `config_ref` that is not
//! listed fails the case.

use std::collections::BTreeSet;
use std::path::Path;

use aracne_model::{Confidence, EdgeKind, Flags, NOWHERE};
use aracne_topology::{Decl, File, Graph};

use crate::{Source, files_under, graph_of, line_at};

const FILE_MARK: &str = "//# file: ";
const EXPECTATION_MARK: &str = "//=> ";

/// A path, a line, and something that is true there.
type Claim = (String, usize, String);

pub struct Fixture {
    pub name: String,
    pub sources: Vec<Source>,
    expected: BTreeSet<Claim>,
}

impl Fixture {
    /// The fixtures whose names, such as `go/embedding.txt`, hold this text.
    pub fn all(filter: &str) -> Vec<Fixture> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        let files = files_under(&folder, |name| name.ends_with(".txt") && name.contains(filter));
        files
            .into_iter()
            .map(|(name, bytes)| Fixture::parse(name, &String::from_utf8_lossy(&bytes)))
            .collect()
    }

    fn parse(name: String, text: &str) -> Fixture {
        let mut fixture = Fixture { name, sources: Vec::new(), expected: BTreeSet::new() };
        for line in text.lines() {
            if let Some(path) = line.strip_prefix(FILE_MARK) {
                fixture.sources.push((path.trim().to_owned(), Vec::new()));
            } else if let Some((path, bytes)) = fixture.sources.last_mut() {
                let (code, claims) = line
                    .split_once(EXPECTATION_MARK)
                    .map_or((line, ""), |(code, claims)| (code.trim_end(), claims));
                let number = line_at(bytes, u32::MAX);
                let claims = claims.split(';').map(str::trim).filter(|claim| !claim.is_empty());
                fixture.expected.extend(claims.map(|claim| (path.clone(), number, claim.to_owned())));
                bytes.extend(code.bytes().chain([b'\n']));
            }
        }
        fixture
    }

    /// One line for each thing that is wrong.
    pub fn failures(&self) -> Vec<String> {
        let graph = graph_of(&self.sources);
        let files = self.sources.iter().filter_map(|(path, bytes)| Some((graph.file_at(path)?, bytes)));
        let found: BTreeSet<Claim> = files
            .filter(|(file, _)| file.is_resource())
            .flat_map(|(file, bytes)| claims(&graph, file, bytes))
            .collect();
        let mut failures = Vec::new();
        if self.expected.is_empty() && self.sources.is_empty() {
            failures.push(format!("{}: no files", self.name));
        }
        for (path, line, claim) in self.expected.difference(&found) {
            let there: Vec<&str> = found
                .iter()
                .filter(|other| (&other.0, &other.1) == (path, line))
                .map(|other| &*other.2)
                .collect();
            failures.push(format!(
                "{} {path}:{line}: expected `{claim}`; found [{}]",
                self.name,
                there.join("; ")
            ));
        }
        // The function that registers a route refers to it, which says nothing new.
        let is_registration = |claim: &Claim| {
            claim.2.starts_with(&format!("config_ref {}:", claim.0)) && claim.2.contains(" /")
        };
        let must_be_listed = |claim: &&Claim| {
            let kinds = ["calls ", "possible ", "warning ", "config_ref ", "node api_endpoint "];
            kinds.iter().any(|kind| claim.2.starts_with(kind)) && !is_registration(claim)
        };
        for (path, line, claim) in found.difference(&self.expected).filter(must_be_listed) {
            failures.push(format!("{} {path}:{line}: unexpected `{claim}`", self.name));
        }
        failures
    }
}

/// All that is true of a file, in the words of expectations.
pub fn claims(graph: &Graph, file: &File, bytes: &[u8]) -> BTreeSet<Claim> {
    let mut found = BTreeSet::new();
    let mut claim = |at: u32, text: String| found.insert((file.path.to_string(), line_at(bytes, at), text));
    for node in file.facts.nodes().map(|id| Decl { file, id }) {
        let (symbol, detail) = (node.symbol(), node.detail());
        let home = if symbol.at == NOWHERE { detail.span.start } else { symbol.at };
        claim(home, format!("node {} {}", node.kind(), graph.id(node)));
        claim(home, format!("lines {}-{}", detail.start_line, detail.end_line));
        let marks = [(node.is_test(), "test"), (symbol.is(Flags::EXPORTED) && !node.is_file(), "exported")];
        for (_, mark) in marks.into_iter().filter(|&(holds, _)| holds) {
            claim(home, mark.to_owned());
        }
        if !node.description().is_empty() {
            claim(home, format!("description {}", node.description()));
        }
        let structural = graph.outgoing(node.into()).into_iter().filter(|edge| !edge.expr.is_present());
        for edge in graph.uses(node).chain(graph.possible_calls(node)).chain(structural) {
            let kind = match (edge.kind, edge.confidence) {
                (EdgeKind::Calls, Confidence::Possible) => "possible",
                (EdgeKind::ConfigRef, Confidence::Possible) => "possible config_ref",
                (kind, _) => kind.as_str(),
            };
            claim(
                file.facts.expr(edge.expr).position().unwrap_or(home),
                format!("{kind} {}", graph.id(edge.other)),
            );
        }
        for call in node.open_calls() {
            claim(file.facts.expr(call.expr).position().unwrap_or(home), "unresolved".to_owned());
        }
    }
    for finding in graph.findings(file) {
        claim(finding.at, format!("warning {}", finding.kind));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fixture_holds() {
        let fixtures = Fixture::all("");
        assert!(!fixtures.is_empty());
        let failures: Vec<String> =
            crate::with_stack(|| fixtures.iter().flat_map(Fixture::failures).collect());
        assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    }

    #[test]
    fn a_wrong_or_unlisted_call_fails_a_fixture() {
        let fixture = Fixture::parse(
            "case".into(),
            "//# file: a.py\ndef fry(): pass\ndef cook(): fry() //=> calls a.boil\n",
        );
        let failures = fixture.failures().join("\n");
        assert!(
            failures.contains("expected `calls a.boil`") && failures.contains("unexpected `calls a.fry`"),
            "{failures}"
        );
    }
}
