//! `compile_commands.json`, for the include path of each file.
//!
//! Its paths are absolute, and of the machine that wrote it. The root is where its files turn out to be.

use std::collections::BTreeMap;

use aracne_model::Project;
use serde_json::Value;

use crate::common::{Builder, paths};

pub const FILE_NAME: &str = "compile_commands.json";

/// The key of a few of its files, to find the root by.
const SAMPLE: &str = "compiled";
const SAMPLES: usize = 6;
const FLAGS: [&str; 5] = ["-iquote", "-I", "/I", "-isystem", "-idirafter"];

pub fn read(b: &mut Builder<'_>, text: &str) -> Result<(), String> {
    let entries: Vec<Value> =
        serde_json::from_str(text).map_err(|error| format!("not a list of commands: {error}"))?;
    let mut by_file = BTreeMap::new();
    for entry in &entries {
        let field = |name| entry.get(name).and_then(Value::as_str).unwrap_or_default();
        let arguments = match entry.get("arguments").and_then(Value::as_array) {
            Some(all) => all.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            None => words(field("command")),
        };
        if let Some(file) = absolute(field("directory"), field("file")) {
            by_file.entry(file).or_insert_with(|| folders(field("directory"), &arguments));
        }
    }
    by_file.keys().step_by(by_file.len().div_ceil(SAMPLES).max(1)).for_each(|file| b.note(SAMPLE, file));
    // A folder has the path of its first file. Only what differs from the folder around it is noted.
    let mut noted: BTreeMap<&str, &str> = BTreeMap::new();
    for (file, listed) in &by_file {
        let mut places: Vec<&str> = std::iter::once(&**file).chain(paths::folders_above(file)).collect();
        places.reverse();
        let mut inherited = None;
        for place in places {
            let own = *noted.entry(place).or_insert_with(|| {
                if inherited != Some(&**listed) {
                    b.note(&key(place), listed);
                }
                listed
            });
            inherited = Some(own);
        }
    }
    Ok(())
}

fn key(place: &str) -> String {
    format!("path of {place}")
}

/// With forward slashes, and none at its start.
fn absolute(directory: &str, path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
    paths::join(&if is_absolute { String::new() } else { directory.replace('\\', "/") }, &path)
}

/// One a line, in the order that they are searched.
fn folders(directory: &str, arguments: &[String]) -> String {
    let given = |flag| {
        arguments.iter().enumerate().filter_map(move |(index, argument)| {
            match argument.strip_prefix(flag)? {
                "" => absolute(directory, arguments.get(index + 1)?),
                joined => absolute(directory, joined),
            }
        })
    };
    FLAGS.into_iter().flat_map(given).collect::<Vec<_>>().join("\n")
}

/// Splits at the spaces outside quotes. A backslash before anything else is one of a Windows path.
fn words(command: &str) -> Vec<String> {
    let (mut words, mut quote) = (vec![String::new()], None);
    let mut letters = command.chars().peekable();
    while let Some(letter) = letters.next() {
        let kept = match letter {
            '\\' => letters.next_if(|next| matches!(next, ' ' | '"')).or(Some(letter)),
            '"' | '\'' if quote.is_none_or(|open| open == letter) => {
                quote = quote.xor(Some(letter));
                None
            }
            ' ' if quote.is_none() => {
                words.push(String::new());
                None
            }
            _ => Some(letter),
        };
        words.last_mut().into_iter().for_each(|word| word.extend(kept));
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The root-relative folders that a file's includes are looked for in. A file that is not listed, such
/// as a header, has those of the nearest that is. Of several lists, the nearest to the file holds.
pub fn include_folders(path: &str, project: &dyn Project) -> Vec<String> {
    let mut lists = project.noting(SAMPLE);
    let shared = |list: &str| list.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    lists.sort_by_key(|list| (std::cmp::Reverse(shared(list)), list.len()));
    let in_list = |list: &str| {
        let root = root(list, project)?;
        let whole = paths::child(root, path);
        let mut places = std::iter::once(&*whole).chain(paths::folders_above(&whole));
        let listed = places.find_map(|place| project.note(list, &key(place)))?;
        let inside = listed.lines().filter_map(|folder| paths::below(root, folder));
        Some(inside.map(|folder| if folder.is_empty() { "." } else { folder }.to_owned()).collect())
    };
    lists.into_iter().find_map(in_list).unwrap_or_default()
}

/// The shortest start of a listed file's path that leaves one of the project's.
fn root<'p>(list: &str, project: &'p dyn Project) -> Option<&'p str> {
    let roots = project.notes(list, SAMPLE).into_iter().filter_map(|file| {
        let mut starts = std::iter::once(0).chain(file.match_indices('/').map(|(at, _)| at + 1));
        starts.find(|&start| project.exists(&file[start..])).map(|start| file[..start].trim_end_matches('/'))
    });
    roots.min_by_key(|root| root.len())
}
