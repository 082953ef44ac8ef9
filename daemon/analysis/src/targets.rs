//! From what someone typed to declarations, and to a part of the tree.

use aracne_model::{Flags, Kind, Name};
use aracne_query::{Error, Summary, Target, Wanted, nodes};
use aracne_topology::{Decl, File, Graph, Resource};

use crate::Analysis;

/// A file or folder that an answer is confined to. Empty is the whole repository.
pub(crate) struct Scope(String);

impl Scope {
    pub fn holds(&self, path: &str) -> bool {
        let rest = path.strip_prefix(&self.0);
        self.0.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl<'g> Analysis<'g> {
    pub(crate) fn summary(&self, resource: impl Into<Resource<'g>>) -> Summary {
        self.query.known_summary(resource)
    }

    pub(crate) fn scope(&self, typed: &str) -> Result<Scope, Error> {
        if typed.is_empty() {
            return Ok(Scope(String::new()));
        }
        let mut meanings = self.query.paths(typed).map(|path| Scope(path.into_owned()));
        let found = meanings.find(|scope| self.query.graph.files().any(|file| scope.holds(&file.path)));
        found.ok_or_else(|| Error::Invalid(format!("{typed}: no indexed file is there")))
    }

    /// One resource or field. `path:12` means the innermost declaration there.
    pub(crate) fn target(&self, typed: &str) -> Result<Resource<'g>, Error> {
        match self.look_up(typed)? {
            Target::Lines(file, lines) => {
                let holds = |node: &Decl<'_>| lines_of(*node).contains(lines.start());
                Ok(nodes(file).filter(holds).last().unwrap_or(Decl::of_file(file)).into())
            }
            Target::Resource(resource) => Ok(resource),
            Target::Unindexed { path, .. } => Err(not_indexed(&path)),
        }
    }

    /// The declarations that targets name. A folder or a package stands for its files.
    pub(crate) fn targets(&self, typed: &[String]) -> Result<Vec<Decl<'g>>, Error> {
        let graph = self.query.graph;
        let mut found = Vec::new();
        for typed in typed {
            match self.look_up(typed) {
                Ok(Target::Resource(Resource::Decl(decl))) => found.push(decl),
                Ok(Target::Resource(Resource::Package(id))) => {
                    found.extend(graph.package_files(id).into_iter().map(Decl::of_file));
                }
                Ok(Target::Resource(dependency)) => {
                    found.extend(graph.users(dependency).filter_map(|edge| edge.other.decl()));
                }
                Ok(Target::Lines(file, lines)) => found.extend(innermost(file, &lines)),
                Ok(Target::Unindexed { path, .. }) => return Err(not_indexed(&path)),
                Err(error) => {
                    let folder = self.scope(typed).ok().filter(|_| !typed.is_empty()).ok_or(error)?;
                    let files = graph.sources().into_iter().filter(|file| folder.holds(&file.path));
                    found.extend(files.map(Decl::of_file));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn look_up(&self, typed: &str) -> Result<Target<'g>, Error> {
        self.query.look_up(typed, Wanted::default()).or_else(|miss| {
            let field = self.field(typed).map(|field| Target::Resource(field.into()));
            field.ok_or_else(|| Error::Invalid(format!("{typed}: {miss}")))
        })
    }

    /// `Cart.items`: fields and variants have references, though they are no resources.
    fn field(&self, typed: &str) -> Option<Decl<'g>> {
        let (owner, name) = typed.rsplit_once(['.', ':', '#'])?;
        let Ok(Target::Resource(Resource::Decl(owner))) =
            self.query.look_up(owner.trim_end_matches(':'), Wanted::default())
        else {
            return None;
        };
        let members = owner.file.facts.members_named(owner.id, Name::of(name));
        members.map(|id| owner.at(id)).find(|&member| is_field(member))
    }
}

pub(crate) fn is_field(decl: Decl<'_>) -> bool {
    matches!(decl.symbol().kind, Kind::Field | Kind::Variant) && !decl.symbol().is(Flags::NODE)
}

/// Each target, the nodes inside it, and a type's methods wherever they are declared.
pub(crate) fn with_contents<'g>(graph: &'g Graph, targets: &[Decl<'g>]) -> Vec<Decl<'g>> {
    let mut all = targets.to_vec();
    for &target in targets {
        let is_inside = |node: &Decl<'_>| target.file.facts.ancestry(node.id).any(|id| id == target.id);
        all.extend(nodes(target.file).filter(is_inside));
        if matches!(target.symbol().kind, Kind::Class | Kind::Interface | Kind::Alias) {
            all.extend(graph.members(target));
        }
    }
    all.sort_unstable();
    all.dedup();
    all
}

fn lines_of(node: Decl<'_>) -> std::ops::RangeInclusive<u32> {
    node.detail().start_line..=node.detail().end_line
}

/// The nodes on these lines that hold no other such node.
fn innermost<'g>(file: &'g File, lines: &std::ops::RangeInclusive<u32>) -> Vec<Decl<'g>> {
    let overlaps = |node: &Decl<'_>| {
        node.detail().start_line <= *lines.end() && *lines.start() <= node.detail().end_line
    };
    let all: Vec<Decl<'g>> = nodes(file).filter(overlaps).collect();
    all.iter().copied().filter(|&node| all.iter().all(|other| other.container() != Some(node))).collect()
}

fn not_indexed(path: &str) -> Error {
    Error::Invalid(format!(
        "{path} is not indexed, so nothing is known of its uses; `arac grep` searches text"
    ))
}
