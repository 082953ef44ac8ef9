//! The repository as one editor sees it: its spelling of paths, its columns and its open buffers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use aracne_proto::Place;
use aracne_proto::v1::{ColumnUnit, SymbolTarget, TextPosition, TextRange};
use serde_json::{Value, json};

use super::drift::Drift;
use super::uri;
use crate::bridge::Link;
use crate::session::Session;

pub struct Workspace {
    pub link: Link,
    pub place: Place,
    /// Whether to give references and warnings that are only possible.
    pub possible: bool,
    pub unit: ColumnUnit,
    /// What the editor said it can do.
    pub capabilities: Value,
    /// The root by way of the links that the editor's folder has, so that no file gets a second buffer.
    spelled_root: PathBuf,
    /// By root-relative path.
    buffers: RefCell<HashMap<String, Buffer>>,
}

struct Buffer {
    uri: String,
    text: String,
}

/// The protocol's name for each unit.
pub const ENCODINGS: [(&str, ColumnUnit); 3] =
    [("utf-8", ColumnUnit::Bytes), ("utf-16", ColumnUnit::Utf16), ("utf-32", ColumnUnit::CodePoints)];

impl Workspace {
    pub fn new(session: Session, folder: &Path, capabilities: Value, possible: bool) -> Workspace {
        let place = session.place.clone();
        let is_root = |it: &&Path| dunce::canonicalize(it).is_ok_and(|real| real == place.root);
        let spelled_root = folder.ancestors().find(is_root).unwrap_or(&place.root).to_owned();
        let mut offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let known = offered.find_map(|offer| ENCODINGS.iter().find(|(name, _)| offer == name));
        let unit = known.map_or(ColumnUnit::Utf16, |&(_, unit)| unit);
        let (link, buffers) = (Link::without_tools(session), RefCell::default());
        Workspace { link, place, possible, unit, capabilities, spelled_root, buffers }
    }

    /// Root-relative. `None` for what is no file in the root.
    pub fn path_of(&self, document: &Value) -> Option<String> {
        let path = uri::to_path(document["uri"].as_str()?)?;
        // A new buffer's file does not exist yet.
        let real = dunce::canonicalize(&path).ok();
        let inside = real
            .as_ref()
            .map_or(path.strip_prefix(&self.spelled_root), |it| it.strip_prefix(&self.place.root));
        let parts: Option<Vec<&str>> = inside.ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/"))
    }

    pub fn uri_of(&self, path: &str) -> String {
        let open = self.buffers.borrow().get(path).map(|buffer| buffer.uri.clone());
        open.unwrap_or_else(|| uri::of_path(&self.spelled_root.join(path)))
    }

    /// With no `text`, the buffer was closed.
    pub fn set_buffer(&self, document: &Value, text: Option<&str>) {
        let (Some(path), Some(uri)) = (self.path_of(document), document["uri"].as_str()) else { return };
        let mut buffers = self.buffers.borrow_mut();
        match text {
            Some(text) => buffers.insert(path, Buffer { uri: uri.to_owned(), text: text.to_owned() }),
            None => buffers.remove(&path),
        };
    }

    /// The first open buffer that differs from its file.
    pub fn unsaved(&self) -> Option<String> {
        let mut positions = self.positions();
        self.buffers.borrow().keys().filter(|path| !positions.drift(path).is_none()).min().cloned()
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions { workspace: self, drifts: HashMap::new() }
    }
}

/// Between the editor's positions and the saved files', for one message.
pub struct Positions<'w> {
    workspace: &'w Workspace,
    drifts: HashMap<String, Drift>,
}

impl Positions<'_> {
    /// `None` on a line that is not saved.
    pub fn target(&mut self, path: String, line: u32, character: u32) -> Option<SymbolTarget> {
        let line = u32::try_from(self.drift(&path).saved_line(line as usize)? + 1).ok()?;
        let position = Some(TextPosition { line, column: character.saturating_add(1) });
        Some(SymbolTarget { path, position, ..SymbolTarget::default() })
    }

    pub fn range(&mut self, path: &str, range: Option<TextRange>) -> Value {
        let (drift, TextRange { start, end }) = (self.drift(path), range.unwrap_or_default());
        let [start, end] = [start, end].map(|position| {
            let TextPosition { line, column } = position.unwrap_or_default();
            let [line, column] = [line, column].map(|count| count.saturating_sub(1) as usize);
            let (line, character) = drift.buffer_position(line, column);
            json!({ "line": line, "character": character })
        });
        json!({ "start": start, "end": end })
    }

    pub fn location(&mut self, path: &str, range: Option<TextRange>) -> Value {
        json!({ "uri": self.workspace.uri_of(path), "range": self.range(path, range) })
    }

    fn drift(&mut self, path: &str) -> &Drift {
        let Workspace { buffers, place, .. } = self.workspace;
        self.drifts.entry(path.to_owned()).or_insert_with(|| {
            // A file that is not UTF-8 cannot be compared with its buffer, and is taken to match it.
            let compare = |buffer: &Buffer| {
                Some(Drift::between(&fs::read_to_string(place.root.join(path)).ok()?, &buffer.text))
            };
            buffers.borrow().get(path).and_then(compare).unwrap_or_default()
        })
    }
}
