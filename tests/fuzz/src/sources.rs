//! Source files, and the records that the index keeps of them.

use std::sync::LazyLock;

use aracne_language_tests::{Source, saved};
use aracne_model::config::Config;
use aracne_model::{Facts, NOWHERE};
use aracne_query::{Answer, ReadRequest, Style};
use aracne_topology::{Graph, Placed, Resolution};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::{Project, SHOP};

const FILE_MARK: &[u8] = b"//# file: ";
const EXPECTATION_MARK: &[u8] = b"//=> ";
/// How many declarations of one input are read.
const READ: usize = 12;

/// The input is in the format of `tests/languages/fixtures`, so every language's fixtures are its seeds.
pub fn extractors(input: &[u8]) {
    let project = Project::of(files_in(input));
    for (path, bytes) in &project.sources {
        project.graph.file_at(path).inspect(|file| lie_within(&file.facts, bytes));
    }
    // So that a dialect with no fixture is reached too.
    let dialects: Vec<_> = aracne_languages::dialects().collect();
    let dialect = dialects[input.len() % dialects.len()];
    if let Some((_, bytes)) = project.sources.first()
        && let Ok(facts) = aracne_languages::extract(dialect, bytes)
    {
        lie_within(&facts, bytes);
    }

    let config = Config::default();
    let query = project.query(&config);
    let resources = query.resources();
    let some = resources.iter().step_by(resources.len() / READ + 1);
    let ids: Vec<String> = some.map(|&resource| project.graph.id(resource)).collect();
    if !ids.is_empty() {
        let request = ReadRequest { ids, ..ReadRequest::default() };
        query.read(&request).expect("the request is sound").render(Style::Plain);
    }

    let saves = project.sources.iter().filter_map(|(path, bytes)| saved(path, bytes));
    let grown = saves.fold(Graph::default(), |graph, save| graph.apply(vec![save]).0);
    let [whole, grown] = [&project.graph, &grown].map(|graph| {
        let mut export = Vec::new();
        aracne_query::Query { graph, ..query }.export(&mut export).expect("memory can be written");
        String::from_utf8(export).expect("an export is UTF-8")
    });
    let difference = whole.lines().zip(grown.lines()).find(|(one, other)| one != other);
    assert!(whole == grown, "a graph grown file by file differs: {difference:?}");
}

/// Unlike a fixture's own reader, it keeps bytes that are not UTF-8 and a missing final newline.
fn files_in(input: &[u8]) -> Vec<Source> {
    let mut files: Vec<Source> = Vec::new();
    for line in input.split_inclusive(|&byte| byte == b'\n') {
        if let Some(path) = line.strip_prefix(FILE_MARK) {
            files.push((String::from_utf8_lossy(path).trim().replace('\0', ""), Vec::new()));
        } else if let Some((_, bytes)) = files.last_mut() {
            match line.windows(EXPECTATION_MARK.len()).position(|window| window == EXPECTATION_MARK) {
                Some(end) => bytes.extend(line[..end].iter().chain(b"\n")),
                None => bytes.extend(line),
            }
        }
    }
    // As the walk gives them.
    files.retain(|(path, _)| path.split('/').all(|name| !matches!(name, "" | "." | "..")));
    files
}

/// Every answer slices the file's bytes by these positions.
fn lie_within(facts: &Facts, bytes: &[u8]) {
    for id in facts.symbol_ids() {
        let (at, span) = (facts.symbol(id).at, facts.detail(id).span);
        assert!(at == NOWHERE || at as usize <= bytes.len(), "`{}` is named at {at}", facts.symbol_text(id));
        assert!(bytes.get(span.range()).is_some(), "`{}` spans {span:?}", facts.symbol_text(id));
    }
    for position in facts.exprs.iter().filter_map(|expr| expr.position()) {
        assert!(position as usize <= bytes.len(), "a reference stands at {position}");
    }
}

/// Two bytes choose a stored record, and two more a place in it. The rest is written over it there.
pub fn facts(input: &[u8]) {
    static RECORDS: LazyLock<Vec<[Vec<u8>; 3]>> = LazyLock::new(|| {
        let files = SHOP.graph.files();
        files.map(|file| [encode(&file.facts), encode(&file.placed), encode(&file.resolution)]).collect()
    });
    let Some(([file, table, high, low], patch)) = input.split_first_chunk() else { return };
    let table = usize::from(*table) % 3;
    let mut record = RECORDS[usize::from(*file) % RECORDS.len()][table].clone();
    let start = usize::from(u16::from_be_bytes([*high, *low])) % record.len();
    record.splice(start..record.len().min(start + patch.len()), patch.iter().copied());
    [is_refused_or_kept::<Facts>, is_refused_or_kept::<Placed>, is_refused_or_kept::<Resolution>][table](
        &record,
    );
}

fn is_refused_or_kept<T: Serialize + DeserializeOwned>(record: &[u8]) {
    if let Ok(decoded) = postcard::from_bytes::<T>(record) {
        let stored = encode(&decoded);
        assert!(encode(&postcard::from_bytes::<T>(&stored).expect("what we store decodes")) == stored);
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("records hold only plain data")
}
