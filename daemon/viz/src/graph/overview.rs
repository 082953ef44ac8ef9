//! The overview: a folder opened as far as a screen can take, or one file's declarations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use super::Filter;
use super::draft::{DEPENDS_ON, Draft};
use crate::atlas::{Atlas, Edge, NodeIndex, Sheet};
use crate::scene::{Folder, Scene, Vertex};

/// About as many dots as can all be labelled on a laptop's screen.
const DOTS: usize = 84;
/// How many files an opened folder shows by name, unless it is the one asked for.
const NAMED_FILES: usize = 5;
/// How many other files are drawn beside a file's declarations.
const NEIGHBOUR_FILES: usize = 12;

pub fn fill(draft: &mut Draft, scene: &Scene, filter: &Filter) {
    match scene.atlas.sheet_at(&filter.path) {
        Some(sheet) => fill_with_file(draft, scene, filter, sheet),
        None => fill_with_folder(draft, scene, filter),
    }
}

fn fill_with_file(draft: &mut Draft, scene: &Scene, filter: &Filter, sheet: &Sheet) {
    let atlas = scene.atlas;
    let is_test_file = atlas.file_of(sheet).is_test;
    for node in sheet.nodes.clone().skip(1).filter(|&node| is_test_file || filter.admits_code(scene, node)) {
        draft.add_node(node);
    }
    let is_inside = |node: NodeIndex| sheet.nodes.contains(&node) && node != sheet.nodes.start;
    let mut weights = BTreeMap::<&str, u32>::new();
    for edge in atlas.edges.iter().filter(|edge| edge.is_reliance() && filter.admits_edge(edge)) {
        let other = if is_inside(edge.from) { edge.to } else { edge.from };
        if (is_inside(edge.from) || is_inside(edge.to))
            && !sheet.nodes.contains(&other)
            && filter.admits_code(scene, other)
        {
            *weights.entry(&atlas.nodes[other].path).or_default() += 1;
        }
    }
    let mut others: Vec<_> =
        weights.into_iter().filter_map(|(path, weight)| Some((weight, atlas.sheet_at(path)?))).collect();
    others.sort_by_key(|(weight, _)| Reverse(*weight));
    for (_, other) in others.into_iter().take(NEIGHBOUR_FILES) {
        add_file(draft, other);
    }
    let filter = filter.clone().around(scene, Some(sheet.nodes.start));
    draft.connect(scene, &filter, |edge| match (is_inside(edge.from), is_inside(edge.to)) {
        (true, true) => edge.is_use().then_some(edge.kind.as_str()),
        (false, false) => None,
        _ => reliance(edge),
    });
}

fn reliance(edge: &Edge) -> Option<&'static str> {
    edge.is_reliance().then_some(DEPENDS_ON)
}

/// A folder's files, at any depth.
struct Branch<'a> {
    /// Empty, or ends in a slash.
    prefix: &'a str,
    sheets: Vec<&'a Sheet>,
}

impl<'a> Branch<'a> {
    /// Its own files, the most central first, and its folders. A folder of one file is that file.
    fn open(&self, atlas: &'a Atlas) -> (Vec<&'a Sheet>, Vec<Branch<'a>>) {
        let child = |sheet: &Sheet| {
            let path: &'a str = &atlas.file_of(sheet).path;
            path[self.prefix.len()..].find('/').map(|slash| &path[..=self.prefix.len() + slash])
        };
        let (mut files, mut folders) = (Vec::<&Sheet>::new(), Vec::new());
        for run in self.sheets.chunk_by(|one, other| child(one) == child(other)) {
            match child(run[0]) {
                Some(prefix) if run.len() > 1 => folders.push(Branch { prefix, sheets: run.to_vec() }),
                _ => files.extend(run),
            }
        }
        let centrality = |sheet: &Sheet| atlas.file_of(sheet).centrality;
        files.sort_by(|one, other| centrality(other).total_cmp(&centrality(one)));
        (files, folders)
    }

    /// A large folder is worth opening, and a deep one less so.
    fn priority(&self) -> usize {
        self.sheets.iter().map(|sheet| sheet.nodes.len()).sum::<usize>()
            >> (2 * self.prefix.matches('/').count()).min(16)
    }
}

fn fill_with_folder(draft: &mut Draft, scene: &Scene, filter: &Filter) {
    let atlas = scene.atlas;
    let prefix = match filter.path.trim_end_matches('/') {
        "" => String::new(),
        folder => format!("{folder}/"),
    };
    let is_drawn = |sheet: &&Sheet| {
        let is_blank = sheet.nodes.len() == 1 && atlas.file_of(sheet).out_degree == 0;
        !is_blank && filter.admits_code(scene, sheet.nodes.start)
    };
    let whole =
        Branch { prefix: &prefix, sheets: atlas.sheets_under(&prefix).iter().filter(is_drawn).collect() };
    if whole.sheets.len() <= DOTS {
        whole.sheets.iter().for_each(|sheet| add_file(draft, sheet));
    } else {
        open_by_priority(draft, atlas, &whole);
    }
    draft.connect(scene, filter, reliance);
}

fn open_by_priority(draft: &mut Draft, atlas: &Atlas, whole: &Branch) {
    let (files, mut branches) = whole.open(atlas);
    files.iter().for_each(|sheet| add_file(draft, sheet));
    let mut dots = files.len() + branches.len();
    let mut closed: BinaryHeap<_> =
        branches.iter().enumerate().map(|(index, it)| (it.priority(), index)).collect();
    while let Some((_, index)) = closed.pop() {
        let Branch { prefix, ref sheets } = branches[index];
        let (files, folders) = branches[index].open(atlas);
        let (named, rest) =
            files.split_at(if files.len() > NAMED_FILES + 1 { NAMED_FILES } else { files.len() });
        let growth = named.len() + rest.len().min(1) + folders.len() - 1;
        // A screen with a handful of dots says nothing, however many the next folder brings.
        if dots + growth > DOTS && dots > NAMED_FILES {
            add_folder(draft, prefix.to_owned(), sheets);
            continue;
        }
        dots += growth;
        named.iter().for_each(|sheet| add_file(draft, sheet));
        if !rest.is_empty() {
            add_folder(draft, format!("{prefix}*"), rest);
        }
        for folder in folders {
            closed.push((folder.priority(), branches.len()));
            branches.push(folder);
        }
    }
}

fn add_file(draft: &mut Draft, sheet: &Sheet) {
    let vertex = draft.add_node(sheet.nodes.start);
    draft.represent(sheet.nodes.clone(), vertex);
}

fn add_folder(draft: &mut Draft, id: String, sheets: &[&Sheet]) {
    let files: Vec<NodeIndex> = sheets.iter().map(|sheet| sheet.nodes.start).collect();
    let vertex = draft.add(Vertex::Folder(Arc::new(Folder { id, files })));
    draft.represent(sheets.iter().flat_map(|sheet| sheet.nodes.clone()), vertex);
}
