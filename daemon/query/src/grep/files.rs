//! Which files a search looks at.

use std::sync::Arc;

use aracne_topology::{Decl, Resource};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::types::{Types, TypesBuilder};

use super::GrepRequest;
use super::needle::Needle;
use crate::{Error, Query, Target, Wanted};

/// The usual types, which need no globs. Any other is ripgrep's.
const TYPES: &[(&[&str], &[&str])] = &[
    (&["go"], &["go"]),
    (&["py", "python"], &["py", "pyi"]),
    (&["js", "javascript"], &["js", "jsx", "mjs", "cjs", "vue"]),
    (&["ts", "typescript"], &["ts", "tsx", "mts", "cts"]),
    (&["rust", "rs"], &["rs"]),
    (&["java"], &["java"]),
    (&["c"], &["c", "h"]),
    (&["cpp"], &["cpp", "cc", "cxx", "h", "hpp", "hh", "hxx", "inl"]),
    (&["md"], &["md", "markdown", "mdx"]),
    (&["json"], &["json"]),
    (&["yaml"], &["yaml", "yml"]),
    (&["toml"], &["toml"]),
    (&["sh"], &["sh", "bash", "zsh"]),
];

pub struct Scope<'g> {
    /// Sorted.
    pub paths: Vec<Arc<str>>,
    /// The declaration that the search is confined to.
    pub within: Option<Decl<'g>>,
}

impl<'g> Query<'g> {
    /// With a needle, it leaves out files that are known not to hold it.
    pub(super) fn scope(&self, request: &GrepRequest, needle: Option<&Needle>) -> Result<Scope<'g>, Error> {
        let files_under = |folder: &str| match needle {
            Some(needle) => self.sources.sifted_files_under(folder, &|grams| needle.may_be_in(grams)),
            None => self.sources.files_under(folder),
        };
        let folder = self.working_path();
        let filter = Filter::new(request, &folder)?;
        let mut scope = Scope { paths: Vec::new(), within: None };
        if request.operands.is_empty() {
            scope.paths = filter.apply(files_under(&folder), &folder);
        }
        for operand in &request.operands {
            let existing =
                self.paths(operand).find_map(|path| self.sources.real_path(&self.root.join(&*path)));
            let Some(path) = existing else {
                self.add_id(&mut scope, operand, request.operands.len() == 1)?;
                continue;
            };
            match files_under(&path) {
                files if files.is_empty() => scope.paths.push(path.into()),
                files => scope.paths.extend(filter.apply(files, &path)),
            }
        }
        if request.operands.len() > 1 {
            scope.paths.sort_unstable();
            scope.paths.dedup();
        }
        Ok(scope)
    }

    fn add_id(&self, scope: &mut Scope<'g>, operand: &str, is_alone: bool) -> Result<(), Error> {
        let invalid = |reason: &str| Error::Invalid(format!("{operand}: {reason}"));
        match self.look_up(operand, Wanted::default()).map_err(|miss| invalid(&miss.to_string()))? {
            Target::Resource(Resource::Decl(file)) if file.is_file() => {
                scope.paths.push(file.file.path.clone())
            }
            Target::Resource(Resource::Decl(node)) if is_alone => {
                *scope = Scope { paths: vec![node.file.path.clone()], within: Some(node) };
            }
            Target::Resource(Resource::Decl(_)) => return Err(invalid("an ID must be the only operand")),
            Target::Resource(Resource::Package(id)) => {
                scope.paths.extend(self.graph.package_files(id).into_iter().map(|file| file.path.clone()));
            }
            Target::Resource(Resource::Dependency(_)) => {
                return Err(invalid("a dependency has no source here"));
            }
            Target::Lines(..) => return Err(invalid("give a file, a folder or an ID, not lines")),
            Target::Unindexed { path, .. } => scope.paths.push(path.into()),
        }
        Ok(())
    }
}

/// Applies to what is found under a folder, never to a file that was named.
struct Filter {
    included: GlobSet,
    excluded: GlobSet,
    excluded_folders: GlobSet,
    extensions: &'static [&'static str],
    other_type: Option<Types>,
}

impl Filter {
    fn new(request: &GrepRequest, folder: &str) -> Result<Filter, Error> {
        let (negated, included): (Vec<&str>, Vec<&str>) =
            globs(&request.globs).partition(|it| it.starts_with('!'));
        let negated = || negated.iter().map(|glob| &glob[1..]);
        let name = request.file_type.as_str();
        let extensions = TYPES.iter().find(|(names, _)| names.contains(&name)).map_or(&[][..], |it| it.1);
        let other_type = (extensions.is_empty() && !name.is_empty()).then(|| {
            TypesBuilder::new().add_defaults().select(name).build().map_err(|_| {
                let usual: Vec<&str> = TYPES.iter().flat_map(|(names, _)| names.iter().copied()).collect();
                let usual = usual.join(", ");
                Error::Invalid(format!("unknown type `{name}`; use {usual}, or another of ripgrep's"))
            })
        });
        Ok(Filter {
            included: compile(included.into_iter(), folder)?,
            excluded: compile(globs(&request.exclude).chain(negated()), folder)?,
            excluded_folders: compile(globs(&request.exclude_dirs).chain(negated()), folder)?,
            extensions,
            other_type: other_type.transpose()?,
        })
    }

    fn apply(&self, mut paths: Vec<Arc<str>>, start: &str) -> Vec<Arc<str>> {
        paths.retain(|path| {
            let has_type = || path.rsplit_once('.').is_some_and(|(_, it)| self.extensions.contains(&it));
            let mut folders =
                path.match_indices('/').filter(|&(end, _)| end > start.len()).map(|(end, _)| &path[..end]);
            (self.extensions.is_empty() || has_type())
                && self.other_type.as_ref().is_none_or(|it| it.matched(&**path, false).is_whitelist())
                && (self.included.is_empty() || self.included.is_match(&**path))
                && (self.excluded.is_empty() || !self.excluded.is_match(&**path))
                && (self.excluded_folders.is_empty() || !folders.any(|it| self.excluded_folders.is_match(it)))
        });
        paths
    }
}

/// Splits lists at the commas that are not inside braces.
fn globs(lists: &[String]) -> impl Iterator<Item = &str> {
    let each = lists.iter().flat_map(|list| {
        let mut depth = 0;
        list.split(move |character| {
            depth += i32::from(character == '{') - i32::from(character == '}');
            character == ',' && depth == 0
        })
    });
    each.map(str::trim).filter(|glob| !glob.is_empty())
}

/// A glob with no slash matches a name at any depth; one with a slash, a path from the working folder or the root.
fn compile<'t>(globs: impl Iterator<Item = &'t str>, folder: &str) -> Result<GlobSet, Error> {
    let invalid = |error: globset::Error| Error::Invalid(error.to_string());
    let mut set = GlobSetBuilder::new();
    for glob in globs.map(|glob| glob.trim_end_matches('/')) {
        let anchored = glob.trim_start_matches("./").trim_start_matches('/');
        let spellings = match folder {
            _ if !glob.contains('/') => vec![format!("**/{glob}")],
            "" => vec![anchored.to_owned()],
            _ => vec![anchored.to_owned(), format!("{}/{anchored}", globset::escape(folder))],
        };
        for spelling in spellings {
            set.add(GlobBuilder::new(&spelling).literal_separator(true).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}
