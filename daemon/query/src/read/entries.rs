//! Words neighbours as entries, for as long as a section and the size budget have room.

use aracne_model::{Confidence, Flags, Outdated, ResourceKind};
use aracne_topology::{Decl, Resource};

use super::excerpt::Shown;
use super::{Entry, Section};
use crate::{Query, text};

pub const MAX_ENTRIES: usize = 40;
const MAX_SECTION_BYTES: usize = 24 * 1024;
const MAX_VALUE_BYTES: usize = 80;
/// About what an entry's line has besides its ID, value and description.
const ENTRY_OVERHEAD: usize = 24;

/// A resource that a section is to name.
#[derive(Clone, Copy)]
pub struct Neighbour<'g> {
    pub resource: Resource<'g>,
    pub role: Option<&'static str>,
    pub confidence: Confidence,
    /// It stands under the last neighbour that is no member.
    pub is_member: bool,
    pub need_to_implement: bool,
    pub shows_source: bool,
}

impl<'g> Neighbour<'g> {
    pub fn new(resource: impl Into<Resource<'g>>, role: Option<&'static str>) -> Neighbour<'g> {
        Neighbour {
            resource: resource.into(),
            role,
            confidence: Confidence::Resolved,
            is_member: false,
            need_to_implement: false,
            shows_source: false,
        }
    }
}

#[derive(Default)]
pub struct Neighbours<'g> {
    pub list: Vec<Neighbour<'g>>,
    /// There are more, which nobody looked for.
    pub is_partial: bool,
}

pub struct Entries<'q, 'g> {
    query: &'q Query<'g>,
    /// Bytes left of the size budget.
    room: usize,
    /// The neighbours' code that is on the page already.
    quoted: Vec<Shown<'g>>,
}

impl<'q, 'g> Entries<'q, 'g> {
    pub fn new(query: &'q Query<'g>, room: usize) -> Self {
        Entries { query, room, quoted: Vec::new() }
    }

    pub fn section(&mut self, neighbours: Neighbours<'g>) -> Result<Section, Outdated> {
        let Neighbours { list, is_partial } = neighbours;
        let entries = Vec::with_capacity(list.len().min(MAX_ENTRIES));
        let mut section = Section { entries, more: list.len(), more_uncounted: is_partial };
        let mut room = self.room.min(MAX_SECTION_BYTES);
        for neighbour in list.into_iter().take(MAX_ENTRIES) {
            let mut entry = self.entry(neighbour)?;
            let mut size = self.size(&entry);
            if size > room {
                break;
            }
            if let Some(node) = neighbour.resource.decl().filter(|_| neighbour.shows_source) {
                size += self.quote(&mut entry, node, room - size)?;
            }
            (room, self.room, section.more) = (room - size, self.room - size, section.more - 1);
            match section.entries.last_mut() {
                Some(owner) if neighbour.is_member => owner.members.push(entry),
                _ => section.entries.push(entry),
            }
        }
        Ok(section)
    }

    fn entry(&self, neighbour: Neighbour<'g>) -> Result<Entry, Outdated> {
        let Neighbour { resource, role, confidence, need_to_implement, .. } = neighbour;
        let value = match resource.decl() {
            Some(node) if node.kind() == ResourceKind::Variable => {
                value(&self.query.source(node.file)?, node)
            }
            _ => None,
        };
        let resource = self.query.summary(resource);
        Ok(Entry { resource, role, confidence, value, need_to_implement, source: None, members: Vec::new() })
    }

    fn size(&self, entry: &Entry) -> usize {
        let resource = &entry.resource;
        let place = if self.query.speaks_in_lines() { resource.path.len() + 12 } else { 0 };
        let value = entry.value.as_ref().map_or(0, String::len);
        resource.id.len() + resource.description.len() + place + value + ENTRY_OVERHEAD
    }

    /// Gives the entry its source if that is new and fits, and says how many bytes it took.
    fn quote(&mut self, entry: &mut Entry, node: Decl<'g>, room: usize) -> Result<usize, Outdated> {
        let span = node.detail().span;
        let overlaps = |shown: &Shown<'g>| {
            shown.has(node)
                || shown
                    .nodes
                    .iter()
                    .any(|it| it.file.id == node.file.id && span.contains(it.detail().span.start))
        };
        let is_spelled_out = entry.value.as_ref().is_some_and(|value| !value.ends_with('…'));
        if node.is_file() || is_spelled_out || self.quoted.iter().any(overlaps) {
            return Ok(0);
        }
        let (source, shown) = self.query.declaration(node)?;
        let size = source.len() + entry.resource.path.len() + ENTRY_OVERHEAD;
        if size > room {
            return Ok(0);
        }
        entry.source = Some(source.into());
        self.quoted.push(shown);
        Ok(size)
    }
}

/// The start of what follows a variable's `=`, on one line. Nothing if that is not this variable's alone.
fn value(source: &[u8], variable: Decl<'_>) -> Option<String> {
    let (span, at) = (variable.detail().span, variable.symbol().at);
    let facts = &variable.file.facts;
    let beside = (variable.id.0.saturating_sub(1)..=variable.id.0 + 1)
        .filter(|&id| (id as usize) < facts.symbols.len());
    let is_twin =
        |other: Decl<'_>| other != variable && other.symbol().is(Flags::NODE) && other.detail().span == span;
    if !span.contains(at) || beside.map(|id| variable.at(id.into())).any(is_twin) {
        return None;
    }
    let rest = &source[at as usize..span.end as usize];
    let mut depth = 0;
    let assignment = (0..rest.len()).find(|&index| {
        depth += i32::from(b"([{<".contains(&rest[index])) - i32::from(b")]}".contains(&rest[index]));
        depth -= i32::from(rest[index] == b'>' && index > 0 && !b"-=".contains(&rest[index - 1]));
        rest[index] == b'=' && depth == 0 && rest.get(index + 1) != Some(&b'>')
    })?;
    let whole = rest[assignment + 1..].trim_ascii();
    let whole = whole.strip_suffix(b";").unwrap_or(whole);
    let mut line = Vec::new();
    for part in whole.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|part| !part.is_empty()) {
        line.extend((!line.is_empty()).then_some(b' '));
        line.extend_from_slice(&part[..part.len().min(MAX_VALUE_BYTES + 4)]);
        if line.len() > MAX_VALUE_BYTES {
            line.truncate(text::character_start(&line, MAX_VALUE_BYTES));
            line.extend_from_slice("…".as_bytes());
            break;
        }
    }
    (!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned())
}
