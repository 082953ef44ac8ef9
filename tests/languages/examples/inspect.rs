//! Shows what the languages and the resolver make of a file or a project, for work on either.

use std::path::Path;

use aracne_language_tests::fixture::{Fixture, claims};
use aracne_language_tests::{Source, files_under, graph_of, line_at, with_stack};
use aracne_model::EdgeKind;
use aracne_topology::{Decl, Graph};
use serde_json::json;

const USAGE: &str = "inspect tree FILE | facts FILE | export DIR | warnings DIR | sites DIR PATH[:LINE] | stats DIR | fixtures [FILTER] | soak SEEDS [FILTER]";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    with_stack(|| match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["tree", path] => println!("{}", aracne_languages::debug_tree(dialect(path), &read(path))),
        ["facts", path] => facts(path),
        ["export", folder] => export(&load(folder).0),
        ["warnings", folder] => warnings(folder),
        ["sites", folder, place] => sites(folder, place),
        ["stats", folder] => stats(folder),
        ["soak", seeds] => soak(seeds, ""),
        ["soak", seeds, filter] => soak(seeds, filter),
        ["fixtures"] => fixtures(""),
        ["fixtures", filter] => fixtures(filter),
        _ => eprintln!("{USAGE}"),
    });
}

fn read(path: &str) -> Vec<u8> {
    std::fs::read(path).expect("a readable file")
}

fn dialect(path: &str) -> &'static aracne_model::Dialect {
    aracne_languages::classify(path).expect("a file of a known language")
}

fn load(folder: &str) -> (Graph, Vec<Source>) {
    let is_left_out = |part: &str| part.starts_with('.') || matches!(part, "node_modules" | "vendor");
    let sources = files_under(Path::new(folder), |path| {
        aracne_languages::classify(path).is_some() && !path.split('/').any(is_left_out)
    });
    (graph_of(&sources), sources)
}

fn facts(path: &str) {
    let facts = aracne_languages::extract(dialect(path), &read(path)).expect("facts");
    for (id, symbol) in facts.symbol_ids().zip(&facts.symbols) {
        let (name, local_id) = (facts.symbol_text(id), facts.text(facts.detail(id).local_id));
        let (parent, ty, value) = (symbol.parent.0, symbol.ty.0, symbol.value.0);
        println!(
            "s{} {:?} {name:?} {local_id} in s{parent} ty e{ty} value e{value} {:?}",
            id.0, symbol.kind, symbol.flags
        );
    }
    for (id, expr) in (0..).zip(&facts.exprs) {
        println!("e{id} {expr:?} {}", facts.reference_text(aracne_model::ExprId(id)));
    }
    println!("notes {:?}, errors on lines {:?}", facts.all_notes().collect::<Vec<_>>(), facts.error_lines);
}

/// The part of `arac export` that the scorer reads.
fn export(graph: &Graph) {
    for file in graph.sources() {
        for node in file.facts.nodes().map(|id| Decl { file, id }) {
            let (id, detail) = (graph.id(node), node.detail());
            let (start, end) = (detail.start_line, detail.end_line);
            println!(
                "{}",
                json!({"record": "node", "id": id, "kind": node.kind(), "name": node.name(), "path": file.path, "start_line": start, "end_line": end})
            );
            for edge in
                graph.uses(node).chain(graph.possible_calls(node)).filter(|edge| edge.kind == EdgeKind::Calls)
            {
                println!(
                    "{}",
                    json!({"record": "edge", "kind": "calls", "from": id, "to": graph.id(edge.other), "confidence": edge.confidence})
                );
            }
        }
    }
}

fn warnings(folder: &str) {
    let (graph, sources) = load(folder);
    for (path, bytes) in &sources {
        for finding in graph.file_at(path).map(|file| graph.findings(file)).unwrap_or_default() {
            println!("{path}:{}: [{}] {}", line_at(bytes, finding.at), finding.kind, finding.message);
        }
    }
}

fn sites(folder: &str, place: &str) {
    let (graph, _) = load(folder);
    let (path, line) =
        place.split_once(':').map_or((place, None), |(path, line)| (path, line.parse::<usize>().ok()));
    let (file, bytes) = (graph.file_at(path).expect("an indexed file"), read(&format!("{folder}/{path}")));
    for (_, at, claim) in
        claims(&graph, file, &bytes).into_iter().filter(|claim| line.is_none_or(|line| line == claim.1))
    {
        println!("{at}: {claim}");
    }
    for (at, text, meaning) in
        graph.explain(file).into_iter().filter(|&(at, ..)| line == Some(line_at(&bytes, at)))
    {
        println!("{}: `{text}` is {meaning}", line_at(&bytes, at));
    }
}

fn stats(folder: &str) {
    let (graph, _) = load(folder);
    let files = graph.sources();
    let sum = |count: fn(&aracne_topology::CallCounts) -> u32| {
        files.iter().map(|file| count(&file.resolution.calls)).sum::<u32>()
    };
    println!(
        "{} files; calls: {} resolved, {} external, {} unresolved",
        files.len(),
        sum(|c| c.resolved),
        sum(|c| c.external),
        sum(|c| c.unresolved)
    );
    let broken: Vec<_> = files
        .iter()
        .filter_map(|file| Some(format!("{}:{}", file.path, file.facts.error_lines.first()?)))
        .collect();
    println!("{} with syntax errors: {:?}", broken.len(), &broken[..broken.len().min(20)]);
    let mut open = std::collections::BTreeMap::<&str, usize>::new();
    for (file, call) in
        files.iter().flat_map(|file| file.resolution.open_calls.iter().map(move |call| (file, call)))
    {
        *open.entry(file.facts.reference_text(call.expr)).or_default() += 1;
    }
    let mut open: Vec<_> = open.into_iter().collect();
    open.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    println!("most often unresolved: {:?}", &open[..open.len().min(40)]);
}

fn fixtures(filter: &str) {
    let all = Fixture::all(filter);
    let failures: Vec<String> = all.iter().flat_map(Fixture::failures).collect();
    println!("{}\n{} fixtures, {} failures", failures.join("\n"), all.len(), failures.len());
}

/// The test that incremental equals full, with more seeds.
fn soak(seeds: &str, filter: &str) {
    let seeds: u64 = seeds.parse().expect("a number of seeds");
    for fixture in Fixture::all(filter) {
        let difference = (0..seeds).find_map(|seed| {
            aracne_language_tests::incremental::first_difference(&fixture.sources, seed, 40)
        });
        println!("{}: {}", fixture.name, difference.as_deref().unwrap_or("equal"));
    }
}
