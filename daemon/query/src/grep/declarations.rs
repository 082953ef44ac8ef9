//! A search of names and descriptions alone, for when another program has searched the text.

use aracne_model::Flags;
use aracne_topology::{Decl, File};
use rayon::prelude::*;

use super::pattern::{Fit, Pattern};
use super::search::Search;
use super::{GrepRequest, Tier};
use crate::{Error, Query};

/// Fewer files than this are not worth another thread.
const FILES_PER_TASK: usize = 64;

pub struct DeclarationSearch<'g> {
    query: Query<'g>,
    request: GrepRequest,
    pattern: Pattern,
}

/// A declaration whose name or description matches.
#[derive(Clone, Copy)]
pub struct DeclarationHit<'g> {
    pub node: Decl<'g>,
    pub tier: Tier,
    pub is_whole_name: bool,
}

impl<'g> DeclarationSearch<'g> {
    pub fn new(query: Query<'g>, request: GrepRequest) -> Result<Self, Error> {
        Ok(DeclarationSearch { query, pattern: Pattern::new(&request)?, request })
    }

    pub fn matches_line(&self, line: &[u8]) -> bool {
        self.pattern.find(line, 0).is_some()
    }

    pub fn hit(&self, node: Decl<'g>, scratch: &mut String) -> Option<DeclarationHit<'g>> {
        if let Some(fit) = self.pattern.fit(node, scratch) {
            return Some(DeclarationHit { node, tier: Tier::Name, is_whole_name: fit == Fit::Whole });
        }
        let description = self.query.description(node);
        let matches = !description.is_empty()
            && self.query.config.grep.description_kinds.contains(&node.kind())
            && self.pattern.is_in(description);
        matches.then_some(DeclarationHit { node, tier: Tier::Description, is_whole_name: false })
    }

    /// Those in the request's files, best first. Tests are left out.
    pub fn hits(&self) -> Result<Vec<DeclarationHit<'g>>, Error> {
        let DeclarationSearch { query, request, pattern } = self;
        let mut paths = query.scope(request, pattern.needle.as_ref())?.paths;
        Search { query, request, pattern, within: None }.add_sifted_out_declarations(&mut paths)?;
        let in_file = |file: &'g File| {
            let mut scratch = String::new();
            let symbols = file.facts.slots.iter().map(move |&(_, id)| Decl { file, id });
            let nodes = symbols.filter(|it| it.symbol().is(Flags::NODE) && !it.is_file() && !it.is_test());
            nodes.filter_map(move |node| self.hit(node, &mut scratch))
        };
        let files = paths.par_iter().with_min_len(FILES_PER_TASK).filter_map(|it| self.query.source_file(it));
        let mut hits: Vec<_> = files.flat_map_iter(in_file).collect();
        hits.sort_unstable_by_key(|it| (it.tier, !it.is_whole_name, &it.node.file.path, it.node.id));
        hits.dedup_by_key(|hit| hit.node);
        Ok(hits)
    }
}
