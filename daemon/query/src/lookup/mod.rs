//! From what someone typed to the one thing that it means.
//!
//! Invariant: the steps run in a fixed order and the first that matches decides. Where it matches
//! several things that no rule ranks, the answer is the list of them, never a pick.

mod artifacts;
mod near;
mod paths;
mod tail;

use std::fmt;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::sync::Arc;

use aracne_model::ResourceKind;
use aracne_topology::{Decl, File, Resource};
use serde::Serialize;
use tail::Tail;

use crate::query::{is_test, nodes};
use crate::{Query, Summary};

const MAX_CANDIDATES: usize = 5;
const MAX_TYPED_BYTES: usize = 4096;

pub enum Target<'g> {
    Resource(Resource<'g>),
    /// `path:10-20`.
    Lines(&'g File, RangeInclusive<u32>),
    /// A file that is not indexed.
    Unindexed {
        path: String,
        bytes: Arc<[u8]>,
    },
}

/// Why a text means nothing, or too much.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Miss {
    pub cause: Cause,
    pub message: String,
    /// The first few that it may mean.
    pub candidates: Vec<Summary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    NotFound,
    Ambiguous,
    /// It exists, and cannot or may not be shown.
    Refused,
}

impl Miss {
    pub(crate) fn refused(message: impl Into<String>) -> Miss {
        Miss { cause: Cause::Refused, message: message.into(), candidates: Vec::new() }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        self.candidates.iter().try_for_each(|one| write!(formatter, "\n  - {} ({})", one.id, one.kind))
    }
}

/// Which kinds of resource a look-up is after.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wanted<'k> {
    /// No other kind matches.
    pub kind: Option<ResourceKind>,
    /// Of several matches, those of other kinds are left out.
    pub preferred: &'k [ResourceKind],
}

impl Wanted<'_> {
    fn admits(&self, resource: Resource<'_>) -> bool {
        self.kind.is_none_or(|kind| includes(&[kind], resource.kind()))
    }

    fn prefers(&self, resource: Resource<'_>) -> bool {
        self.preferred.is_empty() || allows(self.preferred, resource.kind())
    }
}

/// Whether a list of kinds covers one. `function` covers methods.
pub(crate) fn includes(kinds: &[ResourceKind], kind: ResourceKind) -> bool {
    kinds.contains(&kind) || kind == ResourceKind::Method && kinds.contains(&ResourceKind::Function)
}

/// As [`includes`], for `read.kinds`: whoever may read files may read what those that are not code declare.
pub(crate) fn allows(kinds: &[ResourceKind], kind: ResourceKind) -> bool {
    includes(kinds, kind) || kind.is_artifact() && kinds.contains(&ResourceKind::File)
}

/// Nothing if a step does not match, so that the next one runs.
type Step<'g> = Option<Result<Target<'g>, Miss>>;

impl<'g> Query<'g> {
    /// What an ID, the end of one, a path, `path:Name` or `path:10-20` means.
    pub fn look_up(&self, typed: &str, wanted: Wanted<'_>) -> Result<Target<'g>, Miss> {
        if typed.len() > MAX_TYPED_BYTES {
            return Err(Miss::refused(format!("an ID has at most {MAX_TYPED_BYTES} bytes")));
        }
        // `config.json` is the file if there is one, but `build` is a function before it is a script.
        let is_path_first = typed.contains(['.', '/']) && !typed.contains(['(', ':']);
        let on_disk = |is_its_turn: bool| is_its_turn.then(|| self.on_disk(typed, wanted)).flatten();
        self.exactly(typed, wanted)
            .or_else(|| self.in_one_file(typed, wanted))
            .or_else(|| on_disk(is_path_first))
            .or_else(|| self.by_route(typed, wanted))
            .or_else(|| self.anywhere(typed, wanted))
            .or_else(|| on_disk(!is_path_first))
            .or_else(|| self.anywhere(&tail::as_in_ids(typed)?, wanted))
            .or_else(|| tail::in_folder_modules(typed).find_map(|id| self.anywhere(&id, wanted)))
            .unwrap_or_else(|| Err(self.explain(typed, wanted)))
    }

    fn exactly(&self, typed: &str, wanted: Wanted<'_>) -> Step<'g> {
        let file = self.paths(typed).find_map(|path| self.resource_file(&path));
        let found = file.map(|file| Decl::of_file(file).into()).or_else(|| self.graph.by_id(typed))?;
        // The dependency `json` must not hide the function `json` from someone who cannot read it.
        let counts = wanted.admits(found) && (found.decl().is_some() || wanted.prefers(found));
        counts.then_some(Ok(Target::Resource(found)))
    }

    fn in_one_file(&self, typed: &str, wanted: Wanted<'_>) -> Step<'g> {
        let is_single = |&at: &usize| !typed[..at].ends_with(':') && !typed[at + 1..].starts_with(':');
        typed.match_indices(':').map(|(at, _)| at).filter(is_single).find_map(|at| {
            let (path, rest) = (&typed[..at], &typed[at + 1..]);
            let files = Wanted { kind: Some(ResourceKind::File), preferred: &[] };
            let step = self.exactly(path, files).or_else(|| self.on_disk(path, files));
            Some(match step.or_else(|| self.anywhere(path, files))? {
                Ok(Target::Resource(Resource::Decl(file))) => self.within(file.file, rest, wanted),
                Ok(_) => Err(Miss::refused(format!("{path} is not indexed, so it can only be read whole"))),
                Err(miss) => Err(miss),
            })
        })
    }

    fn within(&self, file: &'g File, typed: &str, wanted: Wanted<'_>) -> Result<Target<'g>, Miss> {
        if let Some(lines) = line_range(typed) {
            let last = Decl::of_file(file).detail().end_line;
            if lines.is_empty() || !(1..=last).contains(lines.start()) {
                return Err(Miss::refused(format!("no such lines: {} has lines 1-{last}", file.path)));
            }
            return Ok(Target::Lines(file, lines));
        }
        let tail = Tail::parse(typed);
        let all = || nodes(file).skip(1).map(Resource::Decl).filter(|&node| wanted.admits(node));
        let mut hits: Vec<_> = all().filter(|&node| tail.ends(self.graph, node)).collect();
        if hits.is_empty() {
            hits.extend(all().filter(|node| node.name() == typed));
        }
        self.choose(hits, &tail, wanted).unwrap_or_else(|| {
            Err(self.not_found(format!("not found in {}", file.path), self.near(typed, &[file], wanted)))
        })
    }

    fn on_disk(&self, typed: &str, wanted: Wanted<'_>) -> Step<'g> {
        if wanted.kind.is_some_and(|kind| kind != ResourceKind::File) {
            return None;
        }
        self.paths(typed).find_map(|path| {
            let path = self.sources.real_path(&self.root.join(&*path))?;
            if let Some(file) = self.resource_file(&path) {
                return Some(Ok(Target::Resource(Decl::of_file(file).into())));
            }
            let limit = self.config.read.max_file_size;
            match self.sources.read_up_to(&path, limit) {
                Ok(bytes) => Some(Ok(Target::Unindexed { path, bytes })),
                Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                    Some(Err(Miss::refused(format!("too large: `read.max_file_size` is {limit} bytes"))))
                }
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    Some(Err(Miss::refused(format!("cannot be read: {error}"))))
                }
                Err(_) => None,
            }
        })
    }

    fn by_route(&self, typed: &str, wanted: Wanted<'_>) -> Step<'g> {
        let mut hits = artifacts::endpoints(self.graph, typed);
        hits.retain(|&hit| wanted.admits(hit));
        self.choose(hits, &Tail::parse(typed), wanted)
    }

    /// By trailing tokens, and then by bare name.
    fn anywhere(&self, typed: &str, wanted: Wanted<'_>) -> Step<'g> {
        let tail = Tail::parse(typed);
        let mut hits = tail.matches(self.graph, |resource| wanted.admits(resource));
        if hits.is_empty() {
            hits.extend(self.graph.named(typed).map(Resource::Decl).filter(|&node| wanted.admits(node)));
        }
        self.choose(hits, &tail, wanted)
    }

    fn choose(&self, mut hits: Vec<Resource<'g>>, tail: &Tail<'_>, wanted: Wanted<'_>) -> Step<'g> {
        narrow(&mut hits, |hit| tail.has_parameters_of(hit));
        narrow(&mut hits, |hit| !is_test(hit));
        narrow(&mut hits, |hit| wanted.prefers(hit));
        artifacts::drop_repeats(&mut hits);
        let count = hits.len();
        if count == 0 {
            return None;
        }
        if let Some(winner) = tail::common_end(self.graph, &hits) {
            return Some(Ok(Target::Resource(winner)));
        }
        if count > MAX_CANDIDATES {
            hits.select_nth_unstable_by_key(MAX_CANDIDATES, |&hit| near::prominence(hit));
            hits.truncate(MAX_CANDIDATES);
        }
        hits.sort_unstable_by_key(|&hit| near::prominence(hit));
        let candidates: Vec<_> = hits.into_iter().map(|hit| self.summary(hit)).collect();
        let advice = match candidates.iter().all(|it| it.id.ends_with(')')) {
            true => "more of the ID or its parameters' types",
            false => "more of the ID or PATH:NAME",
        };
        let message = match count {
            ..=MAX_CANDIDATES => format!("ambiguous; it matches {count}:"),
            _ => format!("ambiguous; it matches {count}, so give {advice}. Among them:"),
        };
        Some(Err(Miss { cause: Cause::Ambiguous, message, candidates }))
    }

    fn explain(&self, typed: &str, wanted: Wanted<'_>) -> Miss {
        if self.paths(typed).next().is_none() {
            return Miss::refused("outside the repository");
        }
        if let Some(folder) = self.paths(typed).find(|path| !self.sources.files_under(path).is_empty()) {
            let files = self.sources.files_under(&folder);
            let mut indexed: Vec<_> = files.iter().filter_map(|path| self.source_file(path)).collect();
            indexed.sort_by_key(|file| (file.placement().is_test, file.path.matches('/').count()));
            let first =
                indexed.into_iter().take(MAX_CANDIDATES).map(|file| self.summary(Decl::of_file(file)));
            return Miss { candidates: first.collect(), ..Miss::refused("a folder; name a file in it") };
        }
        let sources: Vec<_> = self.graph.files().map(|file| &**file).filter(|it| it.is_resource()).collect();
        match wanted.kind {
            Some(kind) => {
                let near = self.near(typed, &sources, Wanted::default());
                self.not_found(format!("no {kind} has this ID"), near)
            }
            None => self.not_found("not found".to_owned(), self.near(typed, &sources, wanted)),
        }
    }

    fn not_found(&self, mut message: String, near: Vec<Resource<'g>>) -> Miss {
        if !near.is_empty() {
            message.push_str("; did you mean:");
        }
        Miss {
            cause: Cause::NotFound,
            message,
            candidates: near.into_iter().map(|it| self.summary(it)).collect(),
        }
    }
}

/// Keeps those that pass, unless none does.
fn narrow<T: Copy>(items: &mut Vec<T>, passes: impl Fn(T) -> bool) {
    if items.len() > 1 && items.iter().any(|&item| passes(item)) {
        items.retain(|&item| passes(item));
    }
}

/// `10-20`, `10`, or a compiler's `10:5`.
fn line_range(typed: &str) -> Option<RangeInclusive<u32>> {
    let lines = typed.split(':').next()?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
