//! `refs`: every use of a declaration, a field, a file, a package or a dependency.

use aracne_model::{EdgeKind, Flags, Kind, Outdated};
use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, Summary};
use aracne_topology::{Decl, Edge, Resource, Role};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::lines::Reader;
use crate::page::{counted, most_rows, print_notes, print_possible, short};
use crate::targets::is_field;
use crate::{Analysis, Limit, Page, Use, Uses, conventions, uses};

const DEFAULT_ROWS: usize = 20;

#[derive(Clone, Debug, Default)]
pub struct RefsRequest {
    pub target: String,
    /// Only uses in this file or folder.
    pub path: String,
    /// List the uses of the same name that reach nothing, in place of the others.
    pub unlinked: bool,
    pub limit: Limit,
}

#[derive(Clone, Debug, Serialize)]
pub struct Refs {
    pub target: Summary,
    /// Resolved ones first, and of each those in tests last.
    pub sites: Page<Site>,
    pub resolved: usize,
    pub possible: usize,
    /// Of the resolved and possible ones.
    pub in_tests: usize,
    pub files: usize,
    /// Uses of the same name that reach nothing known.
    pub unlinked: usize,
    /// Why there may be uses that no source shows.
    pub caveats: Vec<String>,
    #[serde(skip)]
    lists_unlinked: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub path: String,
    pub line: u32,
    /// In bytes.
    pub column: u32,
    /// The line, trimmed and cut.
    pub text: String,
    /// The ID of the declaration that it stands in.
    pub enclosing: String,
    /// An edge's kind, or `imports` for a name in an import, or `uses_field`.
    pub kind: String,
    pub possible: bool,
    /// The ID of the interface or overridden method that it names, or empty.
    pub through: String,
}

impl<'g> Analysis<'g> {
    pub fn refs(&self, request: &RefsRequest) -> Result<Refs, Error> {
        let (graph, target, scope) =
            (self.query.graph, self.target(&request.target)?, self.scope(&request.path)?);
        let Uses { mut sites, mut unlinked } = match target {
            Resource::Decl(decl) => uses(graph, decl),
            _ => Uses { sites: graph.users(target).filter_map(outside_use).collect(), unlinked: Vec::new() },
        };
        sites.retain(|site| scope.holds(&site.from.file.path));
        unlinked.retain(|site| scope.holds(&site.from.file.path));
        sites.sort_by_key(|site| (site.possible, site.from.is_test()));
        let possible = sites.iter().filter(|site| site.possible).count();
        let mut reader = self.reader();
        let listed = if request.unlinked { &unlinked } else { &sites };
        Ok(Refs {
            target: self.summary(target),
            sites: Page::of(listed.iter().collect(), most_rows(request.limit, DEFAULT_ROWS))
                .try_map(|&site| self.site(&mut reader, site, target))?,
            resolved: sites.len() - possible,
            possible,
            in_tests: sites.iter().filter(|site| site.from.is_test()).count(),
            files: sites.iter().map(|site| site.from.file.id).collect::<FxHashSet<_>>().len(),
            unlinked: unlinked.len(),
            caveats: target.decl().and_then(|decl| self.unseen_callers(decl)).into_iter().collect(),
            lists_unlinked: request.unlinked,
        })
    }

    /// Why something may be used where no source names it.
    pub(crate) fn unseen_callers(&self, decl: Decl<'g>) -> Option<String> {
        let cause = if decl.symbol().is(Flags::DECORATED) {
            "It is decorated, so a framework may use it"
        } else if decl.symbol().is(Flags::CONSTRUCTOR)
            || decl.at(decl.symbol().parent).symbol().kind == Kind::Interface
        {
            return None;
        } else if conventions::is_hook(decl) || conventions::is_entry_point(decl) {
            "The language or its library may call it"
        } else if conventions::may_be_called_from_outside(self.query.graph, decl) {
            "Its type has a base outside the project, which may call it"
        } else {
            return None;
        };
        Some(format!("{cause} where no reference shows."))
    }

    pub(crate) fn site(
        &self,
        reader: &mut Reader<'_, 'g>,
        site: Use<'g>,
        target: impl Into<Resource<'g>>,
    ) -> Result<Site, Outdated> {
        let (graph, text) = (self.query.graph, reader.of(site.from.file)?);
        let (line, column) = text.position(site.at());
        Ok(Site {
            path: site.from.file.path.to_string(),
            line,
            column,
            text: text.quote(site.at()),
            enclosing: graph.id(site.from),
            kind: kind_of(site, target.into()).to_owned(),
            possible: site.possible,
            through: site.through.map(|base| graph.id(base)).unwrap_or_default(),
        })
    }
}

fn outside_use(edge: Edge<'_>) -> Option<Use<'_>> {
    let is_import = matches!(edge.kind, EdgeKind::ImportsPackage | EdgeKind::ImportsDependency);
    let role = if is_import { Role::Imports } else { Role::Mention };
    Some(Use { from: edge.other.decl()?, expr: edge.expr, role, possible: false, through: None })
}

fn kind_of(site: Use<'_>, target: Resource<'_>) -> &'static str {
    match (site.role, target) {
        (Role::Imported, _) => "imports",
        (_, Resource::Decl(field)) if is_field(field) => "uses_field",
        (role, Resource::Decl(decl)) => {
            aracne_topology::reference_edge(role, decl).map_or("uses_module", |it| it.0.as_str())
        }
        (role, outside) => aracne_topology::outside_edge(role, outside).as_str(),
    }
}

impl Site {
    pub(crate) fn print(&self, out: &mut Printer) {
        out.ink(Ink::Path, &self.path)
            .put(":")
            .ink(Ink::LineNumber, format!("{}:{}", self.line, self.column));
        out.put(" ").put(&self.kind);
        if self.enclosing != self.path {
            // The path says the rest.
            let stem = short(&self.path).split('.').next().unwrap_or_default();
            let artifact = self.enclosing.strip_prefix(&self.path).and_then(|it| it.strip_prefix(':'));
            let name = artifact.unwrap_or_else(|| short(&self.enclosing));
            out.put(" in ")
                .ink(Ink::Id, name.strip_prefix(stem).and_then(|it| it.strip_prefix('.')).unwrap_or(name));
        }
        if !self.through.is_empty() {
            out.put(" through ").put(short(&self.through));
        }
        print_possible(out, self.possible);
        out.put(": ").put(&self.text);
    }
}

/// The line that counts the uses of a name that reach nothing, if there are any.
pub(crate) fn unlinked_note(count: usize) -> Option<String> {
    let uses = counted(count, "more use");
    (count > 0).then(|| {
        format!("{uses} of the same name could not be traced, and may mean this (`arac refs ID --unlinked`).")
    })
}

impl Answer for Refs {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        let Refs { resolved, possible, in_tests, files, unlinked, .. } = *self;
        out.ink(Ink::Id, &self.target.id).put(match (resolved + possible, unlinked) {
            _ if self.lists_unlinked => {
                format!(": {} of its name that could not be traced\n", counted(unlinked, "use"))
            }
            (0, 0) => ": no references\n".to_owned(),
            _ => format!(
                ": {resolved} resolved, {possible} possible, in {}; {in_tests} in tests\n",
                counted(files, "file")
            ),
        });
        self.sites.print(&mut out, "", |out, site| site.print(out));
        print_notes(
            &mut out,
            unlinked_note(unlinked).filter(|_| !self.lists_unlinked).iter().chain(&self.caveats),
        );
        out.finish(0)
    }
}
