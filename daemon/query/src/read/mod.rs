//! `read`: code, and one line about each thing around it.
//!
//! Invariant: nothing appears twice, and whatever is left out of a declaration or a list is marked.
//!
//! - `excerpt` picks the bytes of one file; `fold` and `imports` serve it.
//! - `context` and `related` pick the neighbours; `entries` words them within the size budget.
//! - `render` prints the `answer`.

mod answer;
mod context;
mod entries;
mod excerpt;
mod fold;
mod imports;
mod related;
mod render;
mod window;

use std::ops::RangeInclusive;
use std::sync::Arc;

pub use answer::{Covering, Entry, Excerpt, Note, Reading, Related, Relation, Section, Unresolved};
use aracne_model::config::ContextFilter;
use aracne_model::{EdgeKind, Outdated, ResourceKind, Traits};
use aracne_topology::{Decl, File, Resource};
use entries::Entries;
use excerpt::Shown;

use crate::lookup::{allows, includes};
use crate::query::{kind_list, nodes, parse_kind};
use crate::{Error, Miss, Query, Summary, Target, Wanted, text};

/// The size budget's floor.
const MIN_BUDGET: usize = 12 * 1024;
const MAX_IDS: usize = 1000;
/// Past this many, a type's constructors are listed and not shown.
const MAX_CONSTRUCTORS: usize = 2;

#[derive(Clone, Debug, Default)]
pub struct ReadRequest {
    /// Each an ID, the end of one, a path, `path:Name` or `path:10-20`.
    pub ids: Vec<String>,
    /// Considers only this kind, unless empty.
    pub kind: String,
    /// Folds nothing.
    pub full: bool,
}

/// What one fence will hold.
enum Part<'g> {
    Nodes(Vec<Decl<'g>>),
    Unindexed(Excerpt),
}

impl<'g> Query<'g> {
    pub fn read(&self, request: &ReadRequest) -> Result<Reading, Error> {
        if !(1..=MAX_IDS).contains(&request.ids.len()) {
            return Err(Error::Invalid(format!("give between 1 and {MAX_IDS} IDs")));
        }
        let kind = (!request.kind.is_empty()).then(|| parse_kind(&request.kind)).transpose()?;
        let wanted = Wanted { kind, preferred: &self.config.read.kinds };
        let mut reading = Reading { speaks_in_lines: self.speaks_in_lines(), ..Reading::default() };
        let (mut subjects, mut parts) = (Vec::new(), Vec::new());
        for asked in &request.ids {
            match self.look_up(asked, wanted).and_then(|target| self.readable(target)) {
                Ok(Target::Resource(resource)) if subjects.contains(&resource) => {}
                Ok(Target::Resource(resource)) => {
                    subjects.push(resource);
                    resource.decl().into_iter().for_each(|node| add_node(&mut parts, node));
                }
                Ok(Target::Lines(file, lines)) => {
                    reading
                        .covering
                        .push(Covering { asked: asked.clone(), resources: self.covering(file, lines) });
                }
                Ok(Target::Unindexed { path, bytes }) => add_unindexed(&mut parts, path, bytes),
                Err(miss) => reading.unresolved.push(Unresolved { asked: asked.clone(), miss }),
            }
        }
        for node in subjects.iter().filter_map(|subject| subject.decl()) {
            self.companions(node).into_iter().for_each(|companion| add_node(&mut parts, companion));
        }
        let mut shown = Vec::new();
        for part in parts {
            reading.files.push(match part {
                Part::Unindexed(excerpt) => excerpt,
                Part::Nodes(nodes) => {
                    let (excerpt, seen) = self.excerpt(&nodes, request.full)?;
                    shown.push(seen);
                    excerpt
                }
            });
        }
        reading.resources = subjects.iter().map(|&subject| self.known_summary(subject)).collect();
        self.annotate(&mut reading, &subjects, &shown)?;
        Ok(reading)
    }

    fn annotate(
        &self,
        reading: &mut Reading,
        subjects: &[Resource<'g>],
        shown: &[Shown<'g>],
    ) -> Result<(), Outdated> {
        let filter = self.config.read.context_filter;
        let plain: usize = reading.files.iter().map(|file| file.source.len()).sum();
        let mut entries = Entries::new(self, self.size_budget(plain, MIN_BUDGET).saturating_sub(plain));
        // A package or dependency has no code: its lists are all that there is to read.
        let listed = subjects.iter().filter(|it| filter != ContextFilter::Off || it.decl().is_none());
        let listed: Vec<Resource<'g>> = listed.copied().collect();
        if listed.is_empty() {
            return Ok(());
        }
        let shown = if filter == ContextFilter::Off { &[] } else { shown };
        let (neighbours, related) = self.neighbourhood(&listed, shown);
        reading.context = entries.section(neighbours)?;
        for (subject, relation, list) in related {
            let section = entries.section(list)?;
            if !section.is_empty() {
                reading.related.push(Related { relation, of: self.graph.id(subject), section });
            }
        }
        if filter == ContextFilter::Full {
            reading.used_by = entries.section(self.referrers(&listed, shown))?;
        }
        Ok(())
    }

    fn readable(&self, target: Target<'g>) -> Result<Target<'g>, Miss> {
        let settings = &self.config.read;
        let refuse = |what: &str, kind: ResourceKind| {
            let allowed = kind_list(&settings.kinds);
            Miss::refused(format!("{what} is a {kind}, and `read.kinds` allows only {allowed}"))
        };
        match target {
            Target::Resource(resource) if !allows(&settings.kinds, resource.kind()) => {
                let Summary { id, path, start_line, end_line, kind, .. } = self.known_summary(resource);
                let has_place = !path.is_empty() && kind != ResourceKind::File;
                Err(refuse(
                    &if has_place { format!("{id} ({path}:{start_line}-{end_line})") } else { id },
                    kind,
                ))
            }
            Target::Unindexed { path, .. } if !includes(&settings.kinds, ResourceKind::File) => {
                Err(refuse(&path, ResourceKind::File))
            }
            Target::Unindexed { path, bytes } => match text::without_utf16(bytes) {
                bytes if text::is_binary(&bytes) => Err(Miss::refused("a binary file")),
                bytes => Ok(Target::Unindexed { path, bytes }),
            },
            target => Ok(target),
        }
    }

    /// The code that comes with a node: a method's small type, a type's free constructors.
    fn companions(&self, node: Decl<'g>) -> Vec<Decl<'g>> {
        let fits = |decl: &Decl<'g>, limit: u32| fold::line_count(*decl) <= limit;
        match node.kind() {
            ResourceKind::Method => {
                let owner =
                    self.graph.owner(node).filter(|owner| fits(owner, self.config.read.skeleton_threshold));
                owner.filter(|owner| includes(&self.config.read.kinds, owner.kind())).into_iter().collect()
            }
            // Its handler: the function that it decorates, or else the last that it names.
            ResourceKind::ApiEndpoint => {
                let named = node.links().iter().filter(|link| node.file.facts.owner(link.expr) == node.id);
                let mut handlers = named.filter_map(|link| self.graph.decl(link.target));
                let kinds = [ResourceKind::Function, ResourceKind::Method, ResourceKind::Struct];
                let is_shown = |it: &Decl<'g>| {
                    kinds.contains(&it.kind()) && includes(&self.config.read.kinds, it.kind())
                };
                handlers.rfind(|it| it.node() == *it && is_shown(it)).into_iter().collect()
            }
            ResourceKind::Struct if node.file.profile().has(Traits::LOCAL_EXTENSIONS) => {
                let edges =
                    self.graph.relations(node).into_iter().filter(|it| it.kind == EdgeKind::Constructor);
                let mut makers: Vec<_> = edges.filter_map(|edge| edge.other.decl()).collect();
                makers.retain(|it| {
                    it.is_test() == node.is_test() && includes(&self.config.read.kinds, it.kind())
                });
                if makers.len() > MAX_CONSTRUCTORS {
                    makers.sort_by_key(|maker| (!maker.name().ends_with(node.name()), maker.name().len()));
                    makers.truncate(1);
                }
                makers
            }
            _ => Vec::new(),
        }
    }

    fn covering(&self, file: &'g File, lines: RangeInclusive<u32>) -> Vec<Summary> {
        let (first, last) = lines.into_inner();
        let touched =
            nodes(file).filter(|node| node.detail().start_line <= last && first <= node.detail().end_line);
        let mut touched: Vec<Decl<'g>> = touched.collect();
        let covers_all =
            |node: &&Decl<'g>| node.detail().start_line <= first && last <= node.detail().end_line;
        let outer: Vec<Decl<'g>> =
            touched.iter().filter(covers_all).filter_map(|node| node.container()).collect();
        if touched.len() > 1 {
            touched.retain(|node| !node.is_file() && !outer.contains(node));
        }
        touched.sort_by_key(|node| node.detail().start_line);
        touched.into_iter().map(|node| self.known_summary(node)).collect()
    }
}

fn add_node<'g>(parts: &mut Vec<Part<'g>>, node: Decl<'g>) {
    let same_file = parts.iter_mut().find_map(|part| match part {
        Part::Nodes(nodes) if nodes[0].file.id == node.file.id => Some(nodes),
        _ => None,
    });
    match same_file {
        Some(nodes) if nodes.contains(&node) => {}
        Some(nodes) => nodes.push(node),
        None => parts.push(Part::Nodes(vec![node])),
    }
}

fn add_unindexed(parts: &mut Vec<Part<'_>>, path: String, bytes: Arc<[u8]>) {
    if !parts.iter().any(|part| matches!(part, Part::Unindexed(other) if other.path == path)) {
        parts.push(Part::Unindexed(Excerpt { path, source: bytes.into(), indexed: false }));
    }
}
