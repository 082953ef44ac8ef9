//! `resource list` and `node count`.

use aracne_model::ResourceKind;
use rayon::prelude::*;
use serde::Serialize;

use crate::output::Printer;
use crate::query::parse_kind;
use crate::{Answer, Error, Query, Rendered, Style, Summary};

#[derive(Clone, Debug, Default)]
pub struct ListRequest {
    /// A part of the ID or name, in any case.
    pub query: String,
    /// Each a kind, or several between commas. None means every kind.
    pub kinds: Vec<String>,
    /// Only the resources that should have a description and lack one.
    pub no_description: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Listing {
    /// By ID.
    pub resources: Vec<Summary>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct NodeCount {
    pub count: u64,
}

impl Query<'_> {
    pub fn list(&self, request: &ListRequest) -> Result<Listing, Error> {
        let typed =
            request.kinds.iter().flat_map(|list| list.split(',')).filter(|kind| !kind.trim().is_empty());
        let kinds: Vec<ResourceKind> = typed.map(parse_kind).collect::<Result<_, _>>()?;
        let part = request.query.to_lowercase();
        let has_part = |text: &str| part.is_empty() || text.to_lowercase().contains(&part);
        let mut resources: Vec<Summary> = (self.resources().into_par_iter())
            .filter(|resource| kinds.is_empty() || kinds.contains(&resource.kind()))
            .filter(|&resource| !request.no_description || self.lacks_description(resource))
            .filter(|&resource| has_part(resource.name()) || has_part(&self.graph.id(resource)))
            .map(|resource| self.summary(resource))
            .collect();
        resources.par_sort_by(|one, other| one.id.cmp(&other.id));
        Ok(Listing { resources })
    }

    pub fn count(&self, no_description: bool) -> NodeCount {
        let counted =
            self.resources().into_iter().filter(|&it| !no_description || self.lacks_description(it));
        NodeCount { count: counted.count() as u64 }
    }
}

impl Answer for Listing {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        match self.resources.len() {
            0 => out.put("No resources found.\n"),
            count => out.put("Found ").number(count).put(" resources.\n"),
        };
        for resource in &self.resources {
            out.put(&resource.id).put("\n");
        }
        out.finish(0)
    }
}

impl Answer for NodeCount {
    fn render(&self, _: Style) -> Rendered {
        Rendered { stdout: format!("{}\n", self.count).into_bytes(), ..Rendered::default() }
    }
}
