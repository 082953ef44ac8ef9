//! The scripts of `package.json`, and the keys of `tsconfig.json`.

use aracne_model::Kind;

use super::outline::Item;
use super::{contains, declare, mention, span_of};
use crate::common::Builder;

/// A command with one of these runs the scripts of some other package.
const ELSEWHERE: [&str; 7] = ["cd ", "--prefix", "--workspace", " -w ", "--filter", "--cwd", " -r"];

pub fn declare_scripts(b: &mut Builder<'_>) {
    let source = b.source();
    for script in Item::parse(source).unwrap_or_default().under(&["scripts"]) {
        let id = declare_key(b, "scripts.", script);
        for name in scripts_run_by(&source[script.written.range()]) {
            mention(b, id, Kind::ConfigKey, span_of(source, name), true);
        }
    }
}

pub fn declare_compiler_keys(b: &mut Builder<'_>) {
    declare_keys(b, "", &Item::parse(b.source()).unwrap_or_default());
}

fn declare_keys(b: &mut Builder<'_>, prefix: &str, object: &Item) {
    for item in object.items.iter().filter(|item| !item.key.is_empty() && item.key != "$schema") {
        match (prefix, &*item.key) {
            ("", "compilerOptions") | ("compilerOptions.", "paths") => {
                declare_keys(b, &format!("{prefix}{}.", item.key), item)
            }
            _ => _ = declare_key(b, prefix, item),
        }
    }
}

fn declare_key(b: &mut Builder<'_>, prefix: &str, item: &Item) -> aracne_model::SymbolId {
    declare(b, Kind::ConfigKey, &[prefix, &item.key].concat(), item.span.start, item.span)
}

/// The words of a command line that name a script of the nearest package.
pub(super) fn scripts_run_by(command: &[u8]) -> Vec<&[u8]> {
    let (mut names, mut runner): (_, &[u8]) = (Vec::new(), b"");
    for word in command.split(|byte| b" \"'\\".contains(byte)).filter(|word| !word.is_empty()) {
        match (runner, word) {
            (_, b"npm" | b"pnpm" | b"yarn" | b"bun" | b"run-s" | b"run-p" | b"npm-run-all") => runner = word,
            (_, [b'n', b'p', b'm', b':', name @ ..]) => names.push(name),
            (b"", _) | (_, [b'-', _, ..]) => {}
            (_, b"&&" | b"||" | b";" | b"|") => runner = b"",
            (b"run-s" | b"run-p" | b"npm-run-all", _) => names.push(word),
            (_, b"run" | b"run-script") => runner = b"run",
            (b"npm", b"test" | b"start") | (b"run" | b"pnpm" | b"yarn", _) => {
                names.push(word);
                runner = b"";
            }
            _ => runner = b"",
        }
    }
    if ELSEWHERE.iter().any(|option| contains(command, option)) { Vec::new() } else { names }
}
