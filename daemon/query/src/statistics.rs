//! The size of the graph, for `scan` and `status`.

use std::collections::BTreeMap;
use std::fmt;

use aracne_model::ResourceKind;
use aracne_topology::{File, Resource};
use rayon::prelude::*;
use serde::Serialize;

use crate::Query;
use crate::query::nodes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub packages: u64,
    pub files: u64,
    /// Methods included.
    pub functions: u64,
    pub structs: u64,
    pub named_types: u64,
    pub interfaces: u64,
    pub variables: u64,
    pub dependencies: u64,
    /// Environment variables, settings, tables, indexes, endpoints and schemas.
    pub other_resources: u64,
}

/// A file that was indexed around its syntax errors.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SyntaxErrors {
    pub path: String,
    /// Of the first few. Never empty.
    pub lines: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Statistics {
    pub languages: BTreeMap<&'static str, LanguageStatistics>,
}

/// Dependencies belong to no one language, and are not counted here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LanguageStatistics {
    pub files: u64,
    pub files_with_syntax_errors: u64,
    pub resources: u64,
    pub edges: u64,
    /// Calls, as written, that reach something of the project's.
    pub resolved_calls: u64,
    /// Those that are known to leave the project.
    pub external_calls: u64,
    pub unresolved_calls: u64,
}

impl<'g> Query<'g> {
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for resource in self.resources() {
            *match resource.kind() {
                ResourceKind::Package => &mut counts.packages,
                ResourceKind::File => &mut counts.files,
                ResourceKind::Function | ResourceKind::Method => &mut counts.functions,
                ResourceKind::Struct => &mut counts.structs,
                ResourceKind::NamedType => &mut counts.named_types,
                ResourceKind::Interface => &mut counts.interfaces,
                ResourceKind::Variable => &mut counts.variables,
                ResourceKind::Dependency => &mut counts.dependencies,
                _ => &mut counts.other_resources,
            } += 1;
        }
        counts
    }

    /// By path.
    pub fn syntax_errors(&self) -> Vec<SyntaxErrors> {
        let broken = self.graph.sources().into_iter().filter(|file| !file.facts.error_lines.is_empty());
        broken
            .map(|file| SyntaxErrors { path: file.path.to_string(), lines: file.facts.error_lines.clone() })
            .collect()
    }

    /// Derives every edge in order to count it, on all cores.
    pub fn statistics(&self) -> Statistics {
        let files = self.graph.sources();
        let sizes: Vec<(u64, u64)> = files.par_iter().map(|file| self.size_of(file)).collect();
        let mut statistics = Statistics::default();
        for (file, (resources, edges)) in files.into_iter().zip(sizes) {
            let (total, calls) =
                (statistics.languages.entry(file.dialect.label).or_default(), file.resolution.calls);
            total.files += 1;
            total.files_with_syntax_errors += u64::from(!file.facts.error_lines.is_empty());
            total.resources += resources;
            total.edges += edges;
            total.resolved_calls += u64::from(calls.resolved);
            total.external_calls += u64::from(calls.external);
            total.unresolved_calls += u64::from(calls.unresolved);
        }
        statistics
    }

    /// A file's resources and their edges. A package counts with its first file.
    fn size_of(&self, file: &'g File) -> (u64, u64) {
        let is_first =
            |package: &&str| self.graph.package_files(package).first().is_some_and(|it| it.id == file.id);
        let package = file.placement().package.as_deref().filter(is_first).map(Resource::Package);
        let resources = nodes(file).map(Resource::Decl).chain(package);
        resources.fold((0, 0), |(count, edges), it| (count + 1, edges + self.graph.outgoing(it).len() as u64))
    }
}

impl fmt::Display for SyntaxErrors {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.lines.iter().map(u32::to_string).collect();
        let words = if lines.len() == 1 { "error at line" } else { "errors at lines" };
        write!(formatter, "syntax {words} {}", lines.join(", "))
    }
}

/// One line a language.
impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (language, totals) in &self.languages {
            let LanguageStatistics { files, resources, edges, .. } = totals;
            write!(formatter, "{language}: {files} files, {resources} resources, {edges} edges")?;
            let calls = totals.resolved_calls + totals.external_calls + totals.unresolved_calls;
            if calls > 0 {
                let [resolved, external] = [totals.resolved_calls, totals.external_calls]
                    .map(|part| 100.0 * part as f64 / calls as f64);
                write!(formatter, "; of {calls} calls, {resolved:.0}% resolved and {external:.0}% external")?;
            }
            if totals.files_with_syntax_errors > 0 {
                write!(formatter, "; syntax errors in {} file(s)", totals.files_with_syntax_errors)?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}
