//! Groups of files or packages that all import each other, directly or not. Tests are left out.

use std::collections::VecDeque;

use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::page::{counted, most_rows};
use crate::{Analysis, Dependencies, Dependency, Limit, Page, words};

const DEFAULT_ROWS: usize = 10;
/// How many of a group's members the text names, unless all rows are asked for.
const MEMBERS_SHOWN: usize = 6;

words! {
    Level { File = "file", Package = "package", }
}

/// A strongly connected component.
#[derive(Clone, Debug, Serialize)]
pub struct Cycle {
    /// Sorted.
    pub members: Vec<String>,
    /// No cycle among the members has fewer imports.
    pub shortest: Vec<Import>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Import {
    pub from: String,
    pub to: String,
    /// Where it is written.
    pub path: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cycles {
    pub level: Level,
    pub cycles: Page<Cycle>,
    #[serde(skip)]
    members_shown: usize,
}

impl Dependencies {
    /// The components with more than one member, largest first, each sorted.
    pub(crate) fn components(&self) -> Vec<Vec<u32>> {
        let graph = DiGraph::<(), ()>::from_edges(self.product_imports().map(|edge| (edge.from, edge.to)));
        let tangled = petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|members| members.len() > 1);
        let mut all: Vec<Vec<u32>> =
            tangled.map(|it| it.iter().map(|node| node.index() as u32).collect()).collect();
        all.iter_mut().for_each(|members| members.sort_unstable());
        all.sort_unstable_by_key(|members| (std::cmp::Reverse(members.len()), members[0]));
        all
    }

    pub(crate) fn names(&self, units: &[u32]) -> Vec<String> {
        units.iter().map(|&unit| self.name(unit).to_owned()).collect()
    }

    fn shortest_cycle(&self, members: &[u32]) -> Vec<Dependency> {
        let mut best: Option<Vec<Dependency>> = None;
        for &start in members {
            let longest = best.as_ref().map_or(usize::MAX, |best| best.len() - 1);
            best = self.cycle_through(start, members, longest).or(best);
        }
        best.unwrap_or_default()
    }

    fn cycle_through(&self, start: u32, members: &[u32], longest: usize) -> Option<Vec<Dependency>> {
        let mut arrivals: FxHashMap<u32, Dependency> = FxHashMap::default();
        let mut queue = VecDeque::from([(start, 1)]);
        while let Some((unit, length)) = queue.pop_front().filter(|&(_, length)| length <= longest) {
            for edge in
                self.from(unit).iter().filter(|it| it.imports > 0 && members.binary_search(&it.to).is_ok())
            {
                if edge.to == start {
                    let back = std::iter::successors(Some(edge), |edge| arrivals.get(&edge.from));
                    return Some(back.copied().collect::<Vec<_>>().into_iter().rev().collect());
                }
                arrivals.entry(edge.to).or_insert_with(|| {
                    queue.push_back((edge.to, length + 1));
                    *edge
                });
            }
        }
        None
    }
}

impl Analysis<'_> {
    /// Largest first.
    pub fn cycles(&self, level: Level) -> Result<Vec<Cycle>, Error> {
        let graph = if level == Level::File { self.files() } else { self.packages() };
        let (mut reader, mut cycles) = (self.reader(), Vec::new());
        for members in graph.components() {
            let mut shortest = Vec::new();
            for edge in graph.shortest_cycle(&members) {
                let site = edge.site.and_then(|(file, at)| Some((self.query.graph.file(file)?, at)));
                let (file, at) = site.expect("an import has a site in its own revision");
                let (from, to) = (graph.name(edge.from).to_owned(), graph.name(edge.to).to_owned());
                shortest.push(Import {
                    from,
                    to,
                    path: file.path.to_string(),
                    line: reader.of(file)?.position(at).0,
                });
            }
            cycles.push(Cycle { members: graph.names(&members), shortest });
        }
        Ok(cycles)
    }

    pub fn list_cycles(&self, level: Level, limit: Limit) -> Result<Cycles, Error> {
        let members_shown = if limit == Some(0) { usize::MAX } else { MEMBERS_SHOWN };
        Ok(Cycles {
            level,
            cycles: Page::of(self.cycles(level)?, most_rows(limit, DEFAULT_ROWS)),
            members_shown,
        })
    }
}

/// `a, b and 3 more`.
pub(crate) fn some_of(names: &[String], most: usize) -> String {
    match names.len().saturating_sub(most) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..most].join(", ")),
    }
}

impl Answer for Cycles {
    fn render(&self, style: Style) -> Rendered {
        let (mut out, level) = (Printer::new(style, 0), self.level);
        out.put(match self.cycles.total() {
            0 => format!("No import cycles between {level}s.\n"),
            count => format!("{} of {level}s that import each other:\n", counted(count, "group")),
        });
        self.cycles.print(&mut out, "", |out, cycle| {
            out.put("\n").ink(Ink::Heading, counted(cycle.members.len(), level.as_str()));
            out.put(": ").put(some_of(&cycle.members, self.members_shown));
            for import in &cycle.shortest {
                out.put("\n  ").ink(Ink::Path, &import.path).put(":").number(import.line);
                out.put(" imports ").put(&import.to);
            }
        });
        out.finish(0)
    }
}
