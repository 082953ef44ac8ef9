//! The whole graph as JSON Lines.
//!
//! Invariant: the same sources give the same bytes, whatever the graph's history. Nodes come first, by
//! ID; then edges, by source, kind and target.

mod properties;

use std::io::{self, Write};

use aracne_model::{Confidence, EdgeKind, Flags, ResourceKind};
use aracne_topology::Resource;
pub use properties::Properties;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Query;
use crate::query::is_test;

/// Resources whose records are in memory at one time.
const BATCH: usize = 4096;

#[derive(Serialize)]
#[serde(tag = "record", rename_all = "snake_case")]
enum Record<'r> {
    Node {
        id: &'r str,
        kind: ResourceKind,
        name: &'r str,
        language: &'r str,
        #[serde(flatten)]
        place: Option<Place<'r>>,
        description: &'r str,
        test: bool,
        exported: bool,
        properties: Properties<'r>,
    },
    Edge {
        kind: EdgeKind,
        from: &'r str,
        to: &'r str,
        confidence: Confidence,
    },
}

#[derive(Serialize)]
struct Place<'r> {
    path: &'r str,
    start_line: u32,
    end_line: u32,
}

impl<'g> Query<'g> {
    pub fn export(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut all: Vec<_> = self.resources().into_par_iter().map(|it| (self.graph.id(it), it)).collect();
        all.par_sort_unstable();
        let languages = self.outside_languages();
        write_records(out, &all, |(id, resource)| vec![self.node_record(id, *resource, &languages)])?;

        let ids: FxHashMap<Resource<'g>, &str> = all.iter().map(|(id, it)| (*it, id.as_str())).collect();
        write_records(out, &all, |(from, resource)| {
            let edges = self.graph.outgoing(*resource).into_iter();
            let mut edges: Vec<_> =
                edges.filter_map(|edge| Some((edge.kind, *ids.get(&edge.other)?, edge.confidence))).collect();
            edges.sort_unstable_by_key(|&(kind, to, confidence)| (kind.as_str(), to, confidence));
            edges
                .into_iter()
                .map(|(kind, to, confidence)| Record::Edge { kind, from, to, confidence })
                .collect()
        })
    }

    fn node_record<'r>(
        &self,
        id: &'r str,
        resource: Resource<'g>,
        languages: &FxHashMap<&str, &'r str>,
    ) -> Record<'r>
    where
        'g: 'r,
    {
        let decl = resource.decl();
        Record::Node {
            id,
            kind: resource.kind(),
            name: resource.name(),
            language: decl
                .map(|decl| decl.file.dialect.label)
                .or(languages.get(id).copied())
                .unwrap_or_default(),
            place: decl.map(|decl| Place {
                path: &decl.file.path,
                start_line: decl.detail().start_line,
                end_line: decl.detail().end_line,
            }),
            description: self.comment(resource),
            test: is_test(resource),
            exported: decl.is_none_or(|decl| decl.symbol().is(Flags::EXPORTED)),
            properties: decl.map(|decl| Properties::of(self.graph, decl)).unwrap_or_default(),
        }
    }

    /// For each package and dependency, the language of the first file that is in it or uses it.
    fn outside_languages(&self) -> FxHashMap<&'g str, &'static str> {
        let files = self.graph.sources().into_iter().rev();
        let labelled = files.flat_map(|file| {
            let used = file.resolution.outside.iter().map(|outside| outside.id.as_str());
            used.chain(file.placement().package.as_deref()).map(|id| (id, file.dialect.label))
        });
        labelled.collect()
    }
}

fn write_records<'r, T: Sync>(
    out: &mut dyn Write,
    items: &'r [T],
    records: impl Fn(&'r T) -> Vec<Record<'r>> + Sync,
) -> io::Result<()> {
    let encode = |items: &'r [T]| {
        let mut lines = Vec::new();
        for record in items.iter().flat_map(&records) {
            serde_json::to_writer(&mut lines, &record)?;
            lines.push(b'\n');
        }
        Ok(lines)
    };
    for batch in items.chunks(BATCH) {
        let parts: Vec<Vec<u8>> = batch.par_chunks(BATCH / 32).map(encode).collect::<io::Result<_>>()?;
        parts.iter().try_for_each(|part| out.write_all(part))?;
    }
    Ok(())
}
