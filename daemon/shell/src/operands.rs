//! What a typed operand names.
//!
//! Invariant: whatever exists on the disk is what the real program would open, so only a word that
//! names nothing there can be an ID.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use aracne_model::ResourceKind;
use aracne_model::config::Mode;
use aracne_query::{Cause, Query, Target, Wanted};
use aracne_topology::{Decl, File, Resource};

/// A missing `notes.txt` is a missing file, however near some declaration's name is.
const FILE_ENDINGS: &[&str] = &[
    "sh", "md", "txt", "log", "json", "toml", "yaml", "yml", "xml", "html", "css", "csv", "lock", "cfg",
    "ini", "env",
];

pub enum Operand<'g> {
    File(&'g File),
    /// Inside the root; absolute.
    Folder(PathBuf),
    Declaration(Decl<'g>),
    /// `path:10-20`.
    Lines(&'g File, RangeInclusive<u32>),
    /// Meant as an ID; the reason why it is none.
    Miss(String),
    /// Not indexed, outside the root, or missing.
    Other,
}

pub fn intercepts_reads(query: &Query<'_>) -> bool {
    matches!(query.config.mode, Mode::InterceptId | Mode::InterceptLineRanges)
}

/// The indexed source file at a path that starts in the working folder.
pub fn indexed_file<'g>(query: &Query<'g>, path: &str) -> Option<&'g File> {
    file_at(query, &dunce::canonicalize(query.working_folder.join(path)).ok()?)
}

fn file_at<'g>(query: &Query<'g>, real: &Path) -> Option<&'g File> {
    let relative = real.strip_prefix(query.root).ok()?.to_str()?;
    query.source_file(&relative.replace(std::path::MAIN_SEPARATOR, "/"))
}

impl<'g> Operand<'g> {
    pub fn on_disk(query: &Query<'g>, typed: &str) -> Operand<'g> {
        let Ok(real) = dunce::canonicalize(query.working_folder.join(typed)) else { return Operand::Other };
        match file_at(query, &real) {
            Some(file) => Operand::File(file),
            None if real.starts_with(query.root) && real.is_dir() => Operand::Folder(real),
            None => Operand::Other,
        }
    }

    /// On the disk or, in a mode that intercepts reads, in the graph.
    pub fn anywhere(query: &Query<'g>, typed: &str) -> Operand<'g> {
        let is_path =
            typed.starts_with(['.', '/']) || query.working_folder.join(typed).symlink_metadata().is_ok();
        if is_path || !intercepts_reads(query) || !query.working_folder.starts_with(query.root) {
            return Operand::on_disk(query, typed);
        }
        let is_file_name = aracne_model::looks_like_source(typed)
            || typed.rsplit_once('.').is_some_and(|(_, ending)| FILE_ENDINGS.contains(&ending));
        match query.look_up(typed, Wanted { kind: None, preferred: &query.config.read.kinds }) {
            Ok(Target::Resource(Resource::Decl(node))) if !node.is_file() => Operand::Declaration(node),
            Ok(Target::Lines(file, lines)) => Operand::Lines(file, lines),
            Err(miss)
                if miss.candidates.first().is_some_and(|it| it.kind != ResourceKind::File)
                    && (miss.cause == Cause::Ambiguous || !is_file_name) =>
            {
                Operand::Miss(format!("{typed}: no such file; as an ID: {miss}\n"))
            }
            _ => Operand::Other,
        }
    }

    pub fn is_id(&self) -> bool {
        matches!(self, Operand::Declaration(_) | Operand::Lines(..) | Operand::Miss(_))
    }

    /// The file or folder that it would show something of; absolute.
    pub fn path(&self, root: &Path) -> Option<PathBuf> {
        match self {
            Operand::File(file) | Operand::Lines(file, _) | Operand::Declaration(Decl { file, .. }) => {
                Some(root.join(&*file.path))
            }
            Operand::Folder(path) => Some(path.clone()),
            Operand::Miss(_) | Operand::Other => None,
        }
    }
}
