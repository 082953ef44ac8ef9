//! Edits a project at random, and compares the graph after each edit with one built from nothing.

use std::collections::BTreeSet;

use aracne_topology::{Change, Graph};
use fastrand::Rng;

use crate::fixture::claims;
use crate::{Source, graph_of, saved};

/// Describes the first difference, if any of `steps` edits leads to one.
pub fn first_difference(original: &[Source], seed: u64, steps: usize) -> Option<String> {
    let mut random = Rng::with_seed(seed);
    let mut sources = original.to_vec();
    let mut graph = graph_of(&sources);
    for step in 0..steps {
        let (edit, changes) = edit(&mut sources, original, &mut random);
        graph = graph.apply(changes).0;
        if step % 8 == 7 {
            graph = Graph::restore(graph.files().map(|file| (**file).clone()).collect());
        }
        let (kept, fresh) = (everything(&graph, &sources), everything(&graph_of(&sources), &sources));
        if kept != fresh {
            let [stale, lacking] = [kept.difference(&fresh).next(), fresh.difference(&kept).next()];
            return Some(format!("seed {seed}, step {step}, {edit}: stale {stale:?}, lacking {lacking:?}"));
        }
    }
    None
}

fn everything(graph: &Graph, sources: &[Source]) -> BTreeSet<(String, usize, String)> {
    let files = sources.iter().filter_map(|(path, bytes)| Some((graph.file_at(path)?, bytes)));
    let mut all = BTreeSet::new();
    for (file, bytes) in files.filter(|(file, _)| file.is_resource()) {
        all.extend(claims(graph, file, bytes));
        all.insert((file.path.to_string(), 0, format!("{:?}", file.resolution.calls)));
        all.extend(
            graph.findings(file).into_iter().map(|finding| (file.path.to_string(), 0, finding.message)),
        );
        let links = file.resolution.links.iter();
        all.extend(links.map(|link| {
            (
                file.path.to_string(),
                link.expr.index(),
                format!("{:?}", graph.decl(link.target).map(|decl| (decl, decl.id))),
            )
        }));
    }
    all
}

fn edit(sources: &mut Vec<Source>, original: &[Source], random: &mut Rng) -> (String, Vec<Change>) {
    let action = random.usize(0..12);
    if sources.is_empty() || action < 3 {
        let (path, bytes) = random.choice(original.iter()).expect("a project has files");
        sources.retain(|(other, _)| other != path);
        sources.push((path.clone(), bytes.clone()));
        return (format!("restoring {path}"), saved(path, bytes).into_iter().collect());
    }
    let (path, bytes) = sources.swap_remove(random.usize(0..sources.len()));
    let removal = Change::Remove { path: path.as_str().into() };
    let (target, bytes) = match action {
        3 => return (format!("deleting {path}"), vec![removal]),
        4 => (moved(&path, original, random), bytes),
        5..=7 => (path.clone(), with_lines_changed(&bytes, random)),
        _ => (path.clone(), with_word_replaced(&bytes, random)),
    };
    let changes = std::iter::once(removal).chain(saved(&target, &bytes)).collect();
    sources.retain(|(other, _)| *other != target);
    sources.push((target.clone(), bytes));
    (format!("saving {path} as {target}"), changes)
}

/// The same file name in another file's folder.
fn moved(path: &str, original: &[Source], random: &mut Rng) -> String {
    let other = random.choice(original.iter()).map_or("", |(other, _)| other);
    let name_at = |path: &str| path.rfind('/').map_or(0, |slash| slash + 1);
    format!("{}{}", &other[..name_at(other)], &path[name_at(path)..])
}

fn with_lines_changed(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut lines: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').collect();
    let (one, other) = (random.usize(0..lines.len()), random.usize(0..lines.len()));
    match random.usize(0..3) {
        0 => lines[one] = b"",
        1 => lines.swap(one, other),
        _ => lines.insert(other, lines[one]),
    }
    lines.join(&b'\n')
}

/// One identifier in place of another changes types, bases, imports and names alike.
fn with_word_replaced(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = bytes.chunk_by(|one, other| is_letter(one) == is_letter(other)).collect();
    let words: Vec<usize> = (0..pieces.len()).filter(|&index| is_letter(&pieces[index][0])).collect();
    if let Some(&replaced) = random.choice(words.iter()) {
        let is_capital = |index: usize| pieces[index][0].is_ascii_uppercase();
        let alike: Vec<usize> =
            words.iter().copied().filter(|&other| is_capital(other) == is_capital(replaced)).collect();
        pieces[replaced] = pieces[*random.choice(alike.iter()).unwrap_or(&replaced)];
    }
    pieces.concat()
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn incremental_equals_full_on_every_fixture() {
        let differs = |fixture: &Fixture| {
            Some(format!("{}: {}", fixture.name, first_difference(&fixture.sources, 1, 40)?))
        };
        let differences: Vec<String> =
            crate::with_stack(|| Fixture::all("").par_iter().filter_map(differs).collect());
        assert!(differences.is_empty(), "\n{}", differences.join("\n"));
    }

    fn resolved_again(before: &str, after: &str) -> Vec<String> {
        let user = "from pans import make\ndef cook(): make().fry()\n";
        let classes = "class Pan:\n    def fry(self): pass\nclass Wok:\n    def fry(self): pass\n";
        let pans = |body: &str| format!("{classes}def make():\n{body}\n").into_bytes();
        let graph = graph_of(&[("pans.py".into(), pans(before)), ("user.py".into(), user.into())]);
        let (graph, delta) = graph.apply(saved("pans.py", &pans(after)).into_iter().collect());
        delta.resolved.iter().map(|&id| graph.file(id).unwrap().path.to_string()).collect()
    }

    #[test]
    fn an_edit_in_a_body_resolves_that_file_alone() {
        let after = "    spare = Wok()\n    print(lambda: spare.fry())\n    pan = Pan()\n    return pan";
        assert_eq!(resolved_again("    pan = Pan()\n    return pan", after), ["pans.py"]);
    }

    #[test]
    fn an_edit_that_changes_an_inferred_type_resolves_its_users() {
        assert_eq!(
            resolved_again("    pan = Pan()\n    return pan", "    pan = Wok()\n    return pan"),
            ["pans.py", "user.py"]
        );
    }
}
