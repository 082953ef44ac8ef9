//! `preflight`: what to know before an edit.

use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style};
use aracne_topology::{Decl, Role};
use serde::Serialize;

use super::refs::unlinked_note;
use crate::page::{counted, most_rows, print_notes};
use crate::targets::with_contents;
use crate::{Analysis, ImpactRequest, LayerRule, Limit, OutlineEntry, Page, Risk, Site, uses};

const DEFAULT_DEPTH: u32 = 2;
const DEFAULT_ROWS: usize = 12;
/// The sites of more declarations than this are not looked for.
const MAX_DECLARATIONS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct PreflightRequest {
    pub targets: Vec<String>,
    /// How far the users that decide the risk are followed.
    pub depth: Option<u32>,
    pub limit: Limit,
}

#[derive(Clone, Debug, Serialize)]
pub struct Preflight {
    /// Most used first.
    pub declarations: Page<OutlineEntry>,
    /// Their uses from elsewhere, less imports: resolved first, and of each those in tests last.
    pub sites: Page<Site>,
    pub resolved: usize,
    pub possible: usize,
    /// Uses of the same names that reach nothing known.
    pub unlinked: usize,
    /// Within the depth.
    pub affected_files: usize,
    pub tests: usize,
    pub layer_rules: Vec<LayerRule>,
    pub risk: Risk,
    pub caveats: Vec<String>,
}

impl<'g> Analysis<'g> {
    pub fn preflight(&self, request: &PreflightRequest) -> Result<Preflight, Error> {
        if request.targets.is_empty() {
            return Err(Error::Invalid("name a declaration or a file that you mean to edit".to_owned()));
        }
        let inside = with_contents(self.query.graph, &self.targets(&request.targets)?);
        if inside.len() > MAX_DECLARATIONS {
            let count = inside.len();
            return Err(Error::Invalid(format!(
                "that is {count} declarations, over {MAX_DECLARATIONS}; name fewer, or use `arac impact`"
            )));
        }
        let (mut declarations, mut sites, mut unlinked) =
            (Vec::<(usize, Decl<'g>)>::new(), Vec::new(), Vec::new());
        for &node in inside.iter().filter(|node| !node.is_file()) {
            let mut found = uses(self.query.graph, node);
            found
                .sites
                .retain(|site| site.role != Role::Imported && inside.binary_search(&site.from).is_err());
            declarations.push((found.sites.len(), node));
            sites.extend(found.sites.into_iter().map(|site| (site, node)));
            unlinked.extend(found.unlinked.iter().map(|site| (site.from, site.expr)));
        }
        declarations.sort_by_key(|&(sites, _)| std::cmp::Reverse(sites));
        sites.sort_by_key(|(site, _)| (site.from, site.at(), site.possible, site.role));
        sites.dedup_by_key(|(site, _)| (site.from, site.at()));
        sites.sort_by_key(|(site, _)| (site.possible, site.from.is_test()));
        unlinked.sort_unstable();
        unlinked.dedup();

        let max_depth = Some(request.depth.unwrap_or(DEFAULT_DEPTH));
        let impact = self.impact(&ImpactRequest {
            targets: request.targets.clone(),
            max_depth,
            ..Default::default()
        })?;
        let (most, mut reader) = (most_rows(request.limit, DEFAULT_ROWS), self.reader());
        let possible = sites.iter().filter(|(site, _)| site.possible).count();
        Ok(Preflight {
            declarations: Page::of(declarations, most).try_map(|(_, node)| {
                let signature = reader.of(node.file)?.signature(node);
                Ok::<_, Error>(OutlineEntry { resource: self.summary(node), depth: 0, signature })
            })?,
            resolved: sites.len() - possible,
            possible,
            sites: Page::of(sites, most).try_map(|(site, node)| self.site(&mut reader, site, node))?,
            unlinked: unlinked.len(),
            affected_files: impact.files.total(),
            tests: impact.tests.total(),
            caveats: impact
                .caveats
                .into_iter()
                .filter(|it| !it.starts_with(crate::impact::UNFOLLOWED))
                .collect(),
            layer_rules: impact.layer_rules,
            risk: impact.risk,
        })
    }
}

impl Answer for Preflight {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        let (files, tests) = (counted(self.affected_files, "other file"), counted(self.tests, "test file"));
        out.ink(Ink::Heading, "Risk: ").put(format!("{}. Reaches {files} and {tests}.\n", self.risk));
        self.declarations.print_section(&mut out, "Declarations", |out, it| {
            out.place(&it.resource).put(" ").put(&it.signature);
        });
        match (self.sites.total(), self.unlinked) {
            (0, 0) => out.put("No callers.\n"),
            (0, _) => out.put("No known callers.\n"),
            _ => out
                .ink(Ink::Heading, format!("Sites ({} resolved, {} possible):", self.resolved, self.possible))
                .put("\n"),
        };
        self.sites.print(&mut out, "  ", |out, site| site.print(out));
        LayerRule::print_all(&self.layer_rules, &mut out);
        print_notes(&mut out, unlinked_note(self.unlinked).iter().chain(&self.caveats));
        out.finish(0)
    }
}
