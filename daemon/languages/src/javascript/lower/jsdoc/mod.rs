//! JSDoc: the types that JavaScript states in comments. In TypeScript they are only prose.

mod declarations;
mod tags;
mod types;

use aracne_model::{ExprId, Flags, Kind, Spaces, Span};
pub(super) use tags::Doc;
use tags::Tag;

use super::holders::Holder;
use super::{Home, Lowering};
use crate::common::Node;

const PARAMETER_TAGS: &[&str] = &["param", "arg", "argument"];

impl<'s> Lowering<'_, 's> {
    /// The comment that ends just before a node, unless it declares a type of its own.
    pub(super) fn doc_before(&self, node: Node<'_>) -> Option<Doc<'s>> {
        let before = self.doc_comments.partition_point(|comment| comment.end <= node.start());
        let comment = *self.doc_comments.get(before.checked_sub(1)?)?;
        let between = self.bytes(Span { start: comment.end, end: node.start() });
        let is_skipped = |line: &[u8]| line.trim_ascii().is_empty() || line.trim_ascii().starts_with(b"//");
        if between.len() > 256 || !between.split(|&byte| byte == b'\n').all(is_skipped) {
            return None;
        }
        Some(Doc::parse(self.b.source(), comment)).filter(|doc| doc.tag(&["typedef", "callback"]).is_none())
    }

    pub(super) fn tagged_type(&mut self, doc: &Doc<'s>, names: &[&str]) -> ExprId {
        doc.tag(names).map_or(ExprId::ABSENT, |tag| self.type_of_tag(tag))
    }

    /// Absent if the tag says nothing useful, so that the code decides.
    pub(super) fn type_of_tag(&mut self, tag: Tag<'s>) -> ExprId {
        let is_bare = matches!(tag.name, b"extends" | b"augments" | b"implements" | b"this");
        let ty = tag.ty.or(is_bare.then_some(tag.rest)).map(|span| self.comment_type(span));
        ty.filter(|&ty| ty != ExprId::UNKNOWN).unwrap_or(ExprId::ABSENT)
    }

    /// The type of the parameter with this name or, for a pattern, at this position.
    pub(super) fn parameter_type(&mut self, doc: &Doc<'s>, name: Option<&[u8]>, index: usize) -> ExprId {
        let source = self.b.source();
        let named = doc.tags(PARAMETER_TAGS).map(|tag| (tag, &source[tag.subject(source).range()]));
        let mut whole = named.clone().filter(|(_, subject)| !subject.contains(&b'.'));
        let found = match name {
            Some(name) => whole.find(|&(_, subject)| subject == name),
            None => whole.nth(index),
        };
        let Some((tag, subject)) = found else { return ExprId::ABSENT };
        let ty = self.type_of_tag(tag);
        let is_part = |other: &[u8]| other.strip_prefix(subject).is_some_and(|rest| rest.starts_with(b"."));
        let parts: Vec<_> = named.filter(|&(_, other)| is_part(other)).map(|(tag, _)| tag).collect();
        if ty.is_present() || parts.is_empty() { ty } else { self.record(&parts, subject.len() as u32 + 1) }
    }

    /// An object type whose fields are these tags, less the first `skip` bytes of each one's name.
    fn record(&mut self, fields: &[Tag<'s>], skip: u32) -> ExprId {
        let id = self.b.anonymous(Kind::Interface);
        self.b.flag(id, Flags::OPEN);
        for &tag in fields {
            let subject = tag.subject(self.b.source());
            let name = Span { start: subject.start + skip, ..subject };
            let ty = self.type_of_tag(tag);
            if !self.bytes(name).contains(&b'.') {
                let name = self.b.word_at(name);
                let field =
                    self.declare(Home::Member(Holder::instance(id)), Kind::Field, name, Spaces::VALUE);
                self.b.symbol(field).ty = if ty.is_present() { ty } else { ExprId::UNKNOWN };
            }
        }
        self.b.refer(id)
    }

    /// `@template {Bound} T, U`.
    pub(super) fn templates(&mut self, doc: &Doc<'s>) {
        for mut tag in doc.tags(&["template"]) {
            let bound = self.type_of_tag(tag);
            loop {
                let subject = tag.subject(self.b.source());
                let name = self.b.word_at(subject);
                let id = self.declare(Home::Block, Kind::TypeParameter, name, Spaces::TYPE);
                if bound.is_present() {
                    self.b.add_base(id, bound);
                }
                if subject.end >= tag.rest.end || self.b.source()[subject.end as usize] != b',' {
                    break;
                }
                tag.rest.start = subject.end + 1;
            }
        }
    }
}
