//! Handles on what a graph holds.

use aracne_model::{Detail, Flags, Kind, ResourceKind, Span, Symbol, SymbolId};

use crate::graph::{File, SymbolRef};

/// A symbol of a source file. Most that queries see are nodes; a reference may reach a field too.
#[derive(Clone, Copy)]
pub struct Decl<'g> {
    pub file: &'g File,
    pub id: SymbolId,
}

impl<'g> Decl<'g> {
    /// The file itself, as a node.
    pub fn of_file(file: &'g File) -> Decl<'g> {
        Decl { file, id: SymbolId::FILE }
    }

    /// Another symbol of the same file.
    #[must_use]
    pub fn at(self, id: SymbolId) -> Decl<'g> {
        Decl { file: self.file, id }
    }

    pub fn symbol(self) -> &'g Symbol {
        self.file.facts.symbol(self.id)
    }

    /// Its span, lines and so on.
    pub fn detail(self) -> &'g Detail {
        self.file.facts.detail(self.id)
    }

    pub fn symbol_ref(self) -> SymbolRef {
        self.file.symbol_ref(self.id)
    }

    pub fn is_file(self) -> bool {
        self.id == SymbolId::FILE
    }

    pub fn kind(self) -> ResourceKind {
        self.symbol().resource_kind()
    }

    pub fn name(self) -> &'g str {
        if self.is_file() {
            return self.file.path.rsplit('/').next().unwrap_or_default();
        }
        let route = (self.symbol().kind == Kind::Endpoint).then(|| self.file.resolution.route(self.id));
        route.flatten().unwrap_or_else(|| self.file.facts.symbol_text(self.id))
    }

    /// From its doc comment; empty if it has none.
    pub fn description(self) -> &'g str {
        let borrowed = &self.file.resolution.descriptions;
        match borrowed.binary_search_by_key(&self.id, |&(id, _)| id) {
            Ok(found) => &borrowed[found].1,
            Err(_) => self.file.facts.text(self.detail().description),
        }
    }

    pub fn is_test(self) -> bool {
        self.file.placement().is_test || self.symbol().is(Flags::TEST)
    }

    /// Of those that would share an ID, the least gets it. A file keeps its path, and neither a test nor a
    /// mere wrapper takes it from the real thing.
    pub(crate) fn rank(self) -> impl Ord + use<'g> {
        let is_wrapper = self.symbol().flags.contains(Flags::PARTIAL | Flags::IMPLIED);
        // Of a type's parts, the one in `Cart.cs` comes before the one in `Cart.Designer.cs`.
        let path: &'g str = &self.file.path;
        let stem = path.rsplit_once('.').filter(|_| self.symbol().is(Flags::PARTIAL)).map_or(path, |it| it.0);
        (!self.is_file(), !self.symbol().is(Flags::NODE), is_wrapper, self.is_test(), stem, self)
    }

    /// The node that it is or stands in.
    #[must_use]
    pub fn node(self) -> Decl<'g> {
        self.at(self.file.facts.node_around(self.id))
    }

    /// The node whose text it stands in: a class, or else the file. See also `Graph::owner`.
    pub fn container(self) -> Option<Decl<'g>> {
        (!self.is_file()).then(|| self.at(self.symbol().parent).node())
    }

    /// The nodes whose container it is, in source order.
    pub fn contents(self) -> impl Iterator<Item = Decl<'g>> {
        let later =
            (self.id.0 + 1..self.file.facts.symbols.len() as u32).map(move |id| self.at(SymbolId(id)));
        later.filter(move |decl| decl.symbol().is(Flags::NODE) && decl.container() == Some(self))
    }

    /// Its own span and those of its pieces that lie apart from it, such as a setter's. Sorted.
    pub fn spans(self) -> Vec<Span> {
        let (facts, own) = (&self.file.facts, self.detail().span);
        let mut spans = vec![own];
        if self.symbol().kind != Kind::Module {
            let namesakes = facts.in_slot(facts.slot_of(self.id)).map(|id| facts.detail(id));
            let pieces = namesakes.filter(|detail| detail.part_of == self.id).map(|detail| detail.span);
            spans.extend(pieces.filter(|piece| piece.end > piece.start && !own.contains(piece.start)));
        }
        spans.sort_unstable();
        spans
    }
}

impl PartialEq for Decl<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && self.file.id == other.file.id
    }
}

impl Eq for Decl<'_> {}

impl std::hash::Hash for Decl<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (u64::from(self.file.id.0) << 32 | u64::from(self.id.0)).hash(state);
    }
}

/// By path, then in source order: the same for the same sources, whatever their history.
impl Ord for Decl<'_> {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        if self.file.id == other.file.id {
            self.id.cmp(&other.id)
        } else {
            self.file.path.cmp(&other.file.path)
        }
    }
}

impl PartialOrd for Decl<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl std::fmt::Debug for Decl<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file.path, self.name())
    }
}

/// A node of the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource<'g> {
    Decl(Decl<'g>),
    Package(&'g str),
    Dependency(&'g str),
}

impl<'g> Resource<'g> {
    pub fn kind(self) -> ResourceKind {
        match self {
            Resource::Decl(decl) => decl.kind(),
            Resource::Package(_) => ResourceKind::Package,
            Resource::Dependency(_) => ResourceKind::Dependency,
        }
    }

    pub fn name(self) -> &'g str {
        match self {
            Resource::Decl(decl) => decl.name(),
            Resource::Package(id) => id.rsplit('/').next().unwrap_or_default(),
            Resource::Dependency(id) => id,
        }
    }

    pub fn decl(self) -> Option<Decl<'g>> {
        match self {
            Resource::Decl(decl) => Some(decl),
            _ => None,
        }
    }
}

impl<'g> From<Decl<'g>> for Resource<'g> {
    fn from(decl: Decl<'g>) -> Resource<'g> {
        Resource::Decl(decl)
    }
}

impl crate::graph::Outside {
    pub fn resource(&self) -> Resource<'_> {
        if self.is_package { Resource::Package(&self.id) } else { Resource::Dependency(&self.id) }
    }
}
