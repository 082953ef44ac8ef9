//! Every fixture, saved again as other editors would. Nothing that is true of it may change.

use aracne_model::dotenv;

use crate::fixture::{Fixture, claims};
use crate::{Source, graph_of};

type Resave = fn(&str) -> String;

const WAYS: [(&str, Resave); 3] = [
    ("a byte-order mark", |text| format!("\u{feff}{}", text.trim_start_matches('\u{feff}'))),
    ("CRLF", |text| text.replace("\r\n", "\n").replace('\n', "\r\n")),
    ("no final newline", |text| text.strip_suffix('\n').unwrap_or(text).to_owned()),
];

fn all_claims(sources: &[Source]) -> Vec<(String, usize, String)> {
    // As the daemon reads them.
    let read = |(path, bytes): &Source| {
        (path.clone(), if dotenv::is_env_file(path) { dotenv::conceal(bytes) } else { bytes.clone() })
    };
    let graph = graph_of(&sources.iter().map(read).collect::<Vec<_>>());
    let files = sources.iter().filter_map(|(path, bytes)| Some((graph.file_at(path)?, bytes)));
    let sound = files.filter(|(file, _)| !file.dialect.is_manifest);
    sound.flat_map(|(file, bytes)| claims(&graph, file, bytes)).collect()
}

fn differences(fixture: &Fixture) -> Vec<String> {
    let clean = all_claims(&fixture.sources);
    let differs = |(way, resave): (&str, Resave)| {
        let again = |(path, bytes): &Source| (path.clone(), resave(&String::from_utf8_lossy(bytes)).into());
        let found = all_claims(&fixture.sources.iter().map(again).collect::<Vec<_>>());
        let lost = clean.iter().find(|claim| !found.contains(claim));
        let gained = found.iter().find(|claim| !clean.contains(claim));
        lost.or(gained).map(|_| format!("{} with {way}: lost {lost:?}, gained {gained:?}", fixture.name))
    };
    WAYS.into_iter().filter_map(differs).collect()
}

#[test]
fn a_byte_order_mark_crlf_or_no_final_newline_changes_nothing() {
    let differences: Vec<String> =
        crate::with_stack(|| Fixture::all("").iter().flat_map(differences).collect());
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}
