//! Which files, and which packages, import and refer to each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use aracne_model::{Expr, ExprId, Flags};
use aracne_topology::{File, FileId, Graph, Role};
use rustc_hash::FxHashMap;

use crate::{Analysis, conventions};

/// A graph of files or of packages.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// By name.
    pub units: Vec<Unit>,
    /// By `from` and then `to`. None leads from a unit to itself.
    pub edges: Vec<Dependency>,
}

#[derive(Clone, Debug)]
pub struct Unit {
    /// The path of the file or folder.
    pub name: Arc<str>,
    /// Of a package: all its files are tests.
    pub is_test: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    /// Indexes into [`Dependencies::units`].
    pub from: u32,
    pub to: u32,
    /// Between files, 0 or 1; between packages, the number of pairs of files.
    pub imports: u32,
    pub references: u32,
    /// The first import, if there is one.
    pub(crate) site: Option<(FileId, u32)>,
}

/// A package is a folder, and the root is `.`.
pub fn package_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

impl Dependencies {
    pub fn index(&self, name: &str) -> Option<u32> {
        self.units.binary_search_by(|unit| (*unit.name).cmp(name)).ok().map(|index| index as u32)
    }

    pub fn from(&self, unit: u32) -> &[Dependency] {
        &self.edges[self.edges.partition_point(|it| it.from < unit)
            ..self.edges.partition_point(|it| it.from <= unit)]
    }

    pub fn name(&self, unit: u32) -> &str {
        &self.units[unit as usize].name
    }

    /// The imports between units that are not tests.
    pub(crate) fn product_imports(&self) -> impl Iterator<Item = &Dependency> {
        let is_product = |unit: u32| !self.units[unit as usize].is_test;
        self.edges.iter().filter(move |it| it.imports > 0 && is_product(it.from) && is_product(it.to))
    }
}

/// How one file depends on another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tie {
    /// The position of its first import of the other.
    pub import: Option<u32>,
    pub references: u32,
}

/// Finds a file's ties. Test code inside other files is left out.
pub(crate) struct Ties<'g> {
    graph: &'g Graph,
    package_files: FxHashMap<&'g str, Vec<&'g File>>,
}

impl<'g> Ties<'g> {
    pub fn new(graph: &'g Graph) -> Ties<'g> {
        Ties { graph, package_files: FxHashMap::default() }
    }

    pub fn of(&mut self, file: &'g File) -> FxHashMap<FileId, Tie> {
        let (facts, resolution, graph) = (&file.facts, &file.resolution, self.graph);
        let has_tests = !file.placement().is_test && facts.symbols.iter().any(|it| it.is(Flags::TEST));
        let counts = |expr: ExprId| !has_tests || !facts.symbol(facts.owner(expr)).is(Flags::TEST);
        // `super` and the like have no position, but the name after them has.
        let position =
            |expr: ExprId| facts.exprs[expr.index()..].iter().find_map(Expr::position).unwrap_or_default();
        let mut ties: FxHashMap<FileId, Tie> = FxHashMap::default();
        for link in resolution.links.iter().filter(|it| it.target.file != file.id && counts(it.expr)) {
            if link.role != Role::Imports {
                ties.entry(link.target.file).or_default().references += 1;
            } else if !conventions::declares_module(file, link.expr) {
                ties.entry(link.target.file).or_default().import.get_or_insert(position(link.expr));
            }
        }
        // To import a package is to import those of its files that are used, or else the first.
        for link in resolution.outside_links.iter().filter(|it| it.role == Role::Imports) {
            let package = &resolution.outside[link.target as usize];
            if package.is_package {
                let members =
                    self.package_files.entry(&package.id).or_insert_with(|| graph.package_files(&package.id));
                let mut used: Vec<_> = members.iter().filter(|it| ties.contains_key(&it.id)).collect();
                if used.is_empty() {
                    used.extend(members.iter().find(|it| !it.placement().is_test && it.id != file.id));
                }
                for member in used {
                    ties.entry(member.id).or_default().import.get_or_insert(position(link.expr));
                }
            }
        }
        ties
    }
}

impl Analysis<'_> {
    /// Every source file.
    pub fn files(&self) -> &Dependencies {
        self.derived.files.get_or_init(|| {
            let sources = self.query.graph.sources();
            let indexes: FxHashMap<FileId, u32> = sources.iter().map(|file| file.id).zip(0..).collect();
            let (mut ties, mut edges) = (Ties::new(self.query.graph), Vec::new());
            for (file, from) in sources.iter().zip(0..) {
                edges.extend(ties.of(file).into_iter().filter_map(|(other, Tie { import, references })| {
                    let (to, site) = (*indexes.get(&other)?, import.map(|at| (file.id, at)));
                    Some(Dependency { from, to, imports: import.is_some().into(), references, site })
                }));
            }
            edges.sort_unstable_by_key(|edge| (edge.from, edge.to));
            let unit = |file: &&File| Unit { name: file.path.clone(), is_test: file.placement().is_test };
            Dependencies { units: sources.iter().map(unit).collect(), edges }
        })
    }

    /// Every folder with a source file. Tests beside other code add no edges to their package.
    pub fn packages(&self) -> &Dependencies {
        self.derived.packages.get_or_init(|| {
            let files = self.files();
            let mut only_tests: BTreeMap<&str, bool> = BTreeMap::new();
            for file in &files.units {
                *only_tests.entry(package_of(&file.name)).or_insert(true) &= file.is_test;
            }
            let units = only_tests.into_iter().map(|(name, is_test)| Unit { name: name.into(), is_test });
            let mut packages = Dependencies { units: units.collect(), edges: Vec::new() };
            let homes: Vec<u32> =
                files.units.iter().filter_map(|it| packages.index(package_of(&it.name))).collect();
            let mut edges: BTreeMap<(u32, u32), Dependency> = BTreeMap::new();
            for edge in &files.edges {
                let (from, to) = (homes[edge.from as usize], homes[edge.to as usize]);
                if from != to
                    && files.units[edge.from as usize].is_test == packages.units[from as usize].is_test
                {
                    let empty = Dependency { from, to, imports: 0, references: 0, site: None };
                    let sum = edges.entry((from, to)).or_insert(empty);
                    sum.imports += edge.imports;
                    sum.references += edge.references;
                    sum.site = sum.site.or(edge.site);
                }
            }
            packages.edges = edges.into_values().collect();
            packages
        })
    }
}
