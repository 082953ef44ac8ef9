//! `context`: what to know before working somewhere, or a map of the repository.
//!
//! Invariant: the text, counted at [`BYTES_PER_TOKEN`], is never over the budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use aracne_model::Flags;
use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, Summary, nodes};
use aracne_topology::{Decl, File, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::page::{print_possible, short};
use crate::targets::with_contents;
use crate::{Analysis, Page, uses, words};

/// Tokenizers give code 3.3 to 4.5 bytes a token, so this errs on the side of room.
const BYTES_PER_TOKEN: usize = 3;
const DEFAULT_BUDGET: usize = 1300;
/// Enough for the headings and the counts of what was left out.
const MIN_BUDGET: usize = 100;
const SECTION_BYTES: usize = 48;
/// The references to more declarations than this are not looked for.
const MAX_ASKED: usize = 500;

words! {
    ContextMode { Compact = "compact", Full = "full", SymbolsOnly = "symbols-only", }
}

#[derive(Clone, Debug)]
pub struct ContextRequest {
    pub targets: Vec<String>,
    /// How many steps of imports and importers.
    pub depth: Option<u32>,
    pub mode: ContextMode,
    /// In tokens.
    pub budget: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Context {
    pub budget: usize,
    /// Of the text.
    pub tokens: usize,
    pub sections: Vec<ContextSection>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ContextSection {
    /// `map`; or `declarations`, `imports`, `importers` and `references`.
    pub name: String,
    pub entries: Page<ContextEntry>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ContextEntry {
    pub resource: Summary,
    /// A declaration's signature or source; the names that a file or a reference uses.
    pub text: String,
    /// Steps from the targets.
    pub depth: u32,
    pub possible: bool,
}

/// An entry that may be shown. Without a text, it is shown as the mode says.
struct Candidate<'g> {
    node: Decl<'g>,
    text: Option<String>,
    depth: u32,
    possible: bool,
}

impl<'g> Analysis<'g> {
    pub fn context(&self, request: &ContextRequest) -> Result<Context, Error> {
        let budget = request.budget.unwrap_or(DEFAULT_BUDGET);
        if budget < MIN_BUDGET {
            return Err(Error::Invalid(format!("the budget must be at least {MIN_BUDGET} tokens")));
        }
        let mut lists = self.candidates(request)?;
        lists.retain(|(_, list)| !list.is_empty());
        let mut room = budget.saturating_mul(BYTES_PER_TOKEN) - SECTION_BYTES * lists.len();
        let section = |(name, list): &(&str, Vec<Candidate<'g>>)| ContextSection {
            name: (*name).to_owned(),
            entries: Page { rows: Vec::new(), left_out: list.len() },
        };
        let mut sections: Vec<ContextSection> = lists.iter().map(section).collect();
        // The sections take turns, and the first gets two, so that a long one starves no other.
        let (mut open, mut reader): (Vec<usize>, _) =
            ((0..lists.len()).chain((0..lists.len()).take(1)).collect(), self.reader());
        while let Some(turn) = open.first().copied() {
            open.rotate_left(1);
            let entries = &mut sections[turn].entries;
            let Some(Candidate { node, text, depth, possible }) = lists[turn].1.get(entries.rows.len())
            else {
                open.retain(|&other| other != turn);
                continue;
            };
            let texts = match (text, request.mode) {
                (Some(text), _) => vec![text.clone()],
                (None, ContextMode::SymbolsOnly) => vec![String::new()],
                (None, ContextMode::Compact) => vec![reader.of(node.file)?.signature(*node)],
                (None, ContextMode::Full) => {
                    let lines = reader.of(node.file)?;
                    let source = node.contents().next().is_none().then(|| lines.definition(*node));
                    source.into_iter().chain([lines.signature(*node)]).collect()
                }
            };
            let entry = |text| ContextEntry {
                resource: self.summary(*node),
                text,
                depth: *depth,
                possible: *possible,
            };
            let size = |entry: &ContextEntry| entry.print(&mut Printer::new(Style::Plain, 0)).bytes.len();
            match texts.into_iter().map(entry).find(|entry| size(entry) <= room) {
                Some(entry) => {
                    room -= size(&entry);
                    entries.rows.push(entry);
                    entries.left_out -= 1;
                }
                None => open.retain(|&other| other != turn),
            }
        }
        if let Some(declarations) = sections.iter_mut().find(|section| section.name == "declarations") {
            declarations
                .entries
                .rows
                .sort_by_cached_key(|it| (it.resource.path.clone(), it.resource.start_line));
        }
        let context = Context { budget, tokens: 0, sections };
        Ok(Context { tokens: context.render(Style::Plain).stdout.len().div_ceil(BYTES_PER_TOKEN), ..context })
    }

    fn candidates(&self, request: &ContextRequest) -> Result<Vec<(&'static str, Vec<Candidate<'g>>)>, Error> {
        let ranked = |mut all: Vec<Decl<'g>>| {
            all.retain(|node| !node.is_file());
            if all.len() > 1 {
                let centrality = self.centrality();
                all.sort_by_cached_key(|&node| Reverse(centrality.of(node).to_bits()));
            }
            all.into_iter()
                .map(|node| Candidate { node, text: None, depth: 0, possible: false })
                .collect::<Vec<_>>()
        };
        if request.targets.is_empty() {
            let all = self.query.graph.sources().into_iter().flat_map(nodes);
            return Ok(vec![("map", ranked(all.filter(|node| !node.is_test()).collect()))]);
        }
        let inside = with_contents(self.query.graph, &self.targets(&request.targets)?);
        let mut lists = vec![("declarations", ranked(inside.clone()))];
        if request.mode != ContextMode::SymbolsOnly {
            let (depth, references) = (request.depth.unwrap_or(1), self.references(&lists[0].1, &inside));
            lists.push(("imports", self.neighbours(&inside, depth, true)));
            lists.push(("importers", self.neighbours(&inside, depth, false)));
            lists.push(("references", references));
        }
        Ok(lists)
    }

    /// The files that those of the targets import, or are imported by: nearest first, and most used first.
    fn neighbours(&self, inside: &[Decl<'g>], most: u32, is_outward: bool) -> Vec<Candidate<'g>> {
        let files = self.files();
        let mut seen: FxHashSet<u32> =
            inside.iter().filter_map(|node| files.index(&node.file.path)).collect();
        let mut found = Vec::new();
        for depth in 1..=most {
            let mut weights: BTreeMap<u32, u32> = BTreeMap::new();
            for edge in files.edges.iter().filter(|edge| edge.imports > 0) {
                let (near, far) = if is_outward { (edge.from, edge.to) } else { (edge.to, edge.from) };
                if seen.contains(&near) && !seen.contains(&far) {
                    *weights.entry(far).or_default() += edge.references;
                }
            }
            let mut next: Vec<(u32, u32)> = weights.into_iter().collect();
            if next.is_empty() {
                break;
            }
            next.sort_by_key(|&(unit, weight)| (files.units[unit as usize].is_test, Reverse(weight)));
            seen.extend(next.iter().map(|it| it.0));
            let next = next.iter().filter_map(|it| self.query.source_file(files.name(it.0)));
            found.extend(next.map(|file: &File| Candidate {
                node: Decl::of_file(file),
                text: Some(String::new()),
                depth,
                possible: false,
            }));
        }
        found
    }

    /// Each declaration elsewhere that uses the targets, with the names that it uses.
    fn references(&self, declarations: &[Candidate<'g>], inside: &[Decl<'g>]) -> Vec<Candidate<'g>> {
        let mut users: FxHashMap<Decl<'g>, (bool, Vec<String>)> = FxHashMap::default();
        for used in declarations.iter().take(MAX_ASKED).map(|it| it.node) {
            for site in uses(self.query.graph, used).sites {
                if site.role != Role::Imported && inside.binary_search(&site.from).is_err() {
                    let (possible, names) = users.entry(site.from).or_insert((true, Vec::new()));
                    *possible &= site.possible;
                    let is_said = used.symbol().is(Flags::CONSTRUCTOR) && !names.is_empty();
                    if !is_said && !names.iter().any(|name| name == used.name()) {
                        names.push(used.name().to_owned());
                    }
                }
            }
        }
        let mut users: Vec<_> = users.into_iter().collect();
        users.sort_unstable_by_key(|(node, (possible, names))| {
            (*possible, node.is_test(), Reverse(names.len()), *node)
        });
        let candidate = |(node, (possible, names)): (Decl<'g>, (bool, Vec<String>))| {
            let text = format!(
                "{} uses {}",
                short(&self.query.graph.id(node)),
                crate::structure::some_of(&names, 3)
            );
            Candidate { node, text: Some(text), depth: 1, possible }
        };
        users.into_iter().map(candidate).collect()
    }
}

impl ContextEntry {
    fn print<'p>(&self, out: &'p mut Printer) -> &'p mut Printer {
        let resource = &self.resource;
        match (resource.id == resource.path, self.text.as_str()) {
            (true, "") => out.ink(Ink::Path, &resource.path),
            (false, "") => out.ink(Ink::Id, &resource.id),
            (_, text) => out.place(resource).put(if text.contains('\n') { "\n" } else { " " }).put(text),
        };
        if self.depth > 1 {
            out.put(" depth ").number(self.depth);
        }
        print_possible(out, self.possible);
        out.put("\n")
    }
}

impl Answer for Context {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        for ContextSection { name, entries } in &self.sections {
            out.ink(Ink::Heading, format!("# {name}")).put("\n");
            entries.rows.iter().for_each(|entry| _ = entry.print(&mut out));
            if entries.left_out > 0 {
                out.ink(Ink::Faint, format!("… {} more (--budget)", entries.left_out)).put("\n");
            }
        }
        if self.sections.is_empty() {
            out.put("No declarations.\n");
        }
        out.finish(0)
    }
}
