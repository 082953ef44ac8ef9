//! Dotted names. Where a package ends and a class starts is read from the case of the letters.

use aracne_model::{ExprId, Spaces};
use smallvec::{SmallVec, smallvec};

use super::lowering::Lowering;
use crate::common::{Node, Word};

/// Longer chains are lowered one member at a time, so that no chain is walked twice.
const MAX_SEGMENTS: usize = 24;

/// First segments that mark an expression as a package's name, and not a chain of fields.
pub(super) const PACKAGE_ROOTS: [&str; 9] =
    ["android", "com", "io", "jakarta", "java", "javax", "net", "org", "sun"];

/// `a.b.C`, in an import, a type or an expression.
pub(super) struct Segments<'t> {
    pub nodes: SmallVec<[Node<'t>; 8]>,
}

impl<'t> Segments<'t> {
    /// Nothing unless the node is identifiers and dots alone.
    pub fn of(mut node: Node<'t>) -> Option<Segments<'t>> {
        let mut nodes = smallvec![];
        while !is_identifier(node) {
            let is_dotted =
                matches!(node.kind(), "scoped_identifier" | "scoped_type_identifier" | "field_access");
            let mut parts = node.children().filter(|_| is_dotted && nodes.len() < MAX_SEGMENTS);
            let (Some(scope), Some(name), None) = (parts.next(), parts.next(), parts.next()) else {
                return None;
            };
            drop(parts);
            nodes.push(Some(name).filter(|&name| is_identifier(name))?);
            node = scope;
        }
        nodes.push(node);
        nodes.reverse();
        Some(Segments { nodes })
    }

    pub fn joined(&self) -> String {
        joined(&self.nodes)
    }

    fn leading_lower_case(&self) -> usize {
        self.nodes.iter().take_while(|&&node| !is_capitalised(node)).count()
    }
}

pub(super) fn joined(nodes: &[Node<'_>]) -> String {
    nodes.iter().map(|node| node.text()).collect::<Vec<_>>().join(".")
}

fn is_identifier(node: Node<'_>) -> bool {
    matches!(node.kind(), "identifier" | "type_identifier")
}

pub(super) fn is_capitalised(node: Node<'_>) -> bool {
    node.text().starts_with(char::is_uppercase)
}

impl<'t> Lowering<'_, '_, 't> {
    /// The path of an import, of which at least the last `types` segments are types.
    pub fn imported(&mut self, path: &Segments<'t>, types: usize) -> ExprId {
        let candidates = &path.nodes[..path.nodes.len().saturating_sub(types)];
        let last_lower_case = candidates.iter().rposition(|&node| !is_capitalised(node));
        self.qualified(path, last_lower_case.map_or(1, |last| last + 1), Spaces::TYPE)
    }

    /// A dotted name whose last segment is in one of these spaces.
    pub fn dotted(&mut self, path: &Segments<'t>, spaces: Spaces) -> ExprId {
        let lower_case = path.leading_lower_case();
        let is_qualified = lower_case > 0
            && lower_case < path.nodes.len()
            && (spaces == Spaces::TYPE || self.starts_with_package(path, lower_case));
        self.qualified(path, if is_qualified { lower_case } else { 0 }, spaces)
    }

    fn starts_with_package(&mut self, path: &Segments<'t>, lower_case: usize) -> bool {
        let first = self.b.word(path.nodes[0]).text;
        let is_class_name = path.nodes[lower_case].bytes().iter().any(u8::is_ascii_lowercase);
        lower_case > 1
            && (is_class_name || PACKAGE_ROOTS.iter().any(|root| path.nodes[0].is(root)))
            && self.b.declared_around(first).is_none()
    }

    /// The first `package` segments name a package.
    fn qualified(&mut self, path: &Segments<'t>, package: usize, spaces: Spaces) -> ExprId {
        let (package, names) = path.nodes.split_at(package);
        let mut object = package.first().map(|first| {
            let text = self.b.text(&joined(package));
            self.b.import(Word { text, at: first.start() })
        });
        for (index, &name) in names.iter().enumerate() {
            let spaces = if index + 1 == names.len() { spaces } else { spaces | Spaces::TYPE };
            let word = self.b.word(name);
            object = Some(match object {
                Some(object) => self.b.member(object, word, spaces),
                None => self.identifier(name, spaces),
            });
        }
        object.unwrap_or(ExprId::UNKNOWN)
    }

    pub fn identifier(&mut self, node: Node<'t>, spaces: Spaces) -> ExprId {
        if node.bytes().is_empty() {
            return ExprId::UNKNOWN;
        }
        let word = self.b.word(node);
        if spaces == Spaces::METHOD { &mut self.called } else { &mut self.read }.insert(word.text);
        self.b.name(word, spaces)
    }

    /// What stands before a dot or `::`: a value or a type.
    pub fn receiver(&mut self, node: Node<'t>) -> ExprId {
        match Segments::of(node) {
            Some(path) => self.dotted(&path, Spaces::VALUE | Spaces::TYPE),
            None => self.lower(node),
        }
    }

    /// A type, which the grammar may have taken for a plain identifier.
    pub fn type_named(&mut self, node: Node<'t>) -> ExprId {
        match Segments::of(node) {
            Some(path) => self.dotted(&path, Spaces::TYPE),
            None => self.lower(node),
        }
    }
}
