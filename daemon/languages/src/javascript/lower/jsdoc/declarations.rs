//! What comments declare: `@typedef`, `@callback` and `@import`. All belong to the file's module.

use aracne_model::{Expr, ExprId, Flags, Kind, Spaces, Span};

use super::super::types::Types;
use super::super::{Home, Lowering, descriptions};
use super::PARAMETER_TAGS;
use super::tags::{Doc, Tag};
use super::types::Cursor;

const DECLARING_TAGS: &[&str] = &["typedef", "callback"];

impl<'s> Lowering<'_, 's> {
    pub(in super::super) fn comment_declarations(&mut self) {
        for comment in self.doc_comments.clone() {
            let doc = Doc::parse(self.b.source(), comment);
            doc.tags(&["import"]).for_each(|tag| self.comment_import(tag, comment));
            for group in doc.all.chunk_by(|_, next| !next.is(DECLARING_TAGS)) {
                if let [tag, details @ ..] = group
                    && tag.is(DECLARING_TAGS)
                {
                    self.typedef(*tag, details, &doc, comment);
                }
            }
        }
    }

    fn typedef(&mut self, tag: Tag<'s>, details: &[Tag<'s>], doc: &Doc<'s>, comment: Span) {
        let subject = tag.subject(self.b.source());
        if subject.start == subject.end {
            return;
        }
        let name = self.b.word_at(subject);
        let id = self.declare(Home::Block, Kind::Alias, name, Spaces::TYPE);
        self.b.symbol(id).flags.remove(Flags::FILE_PRIVATE);
        let ty = self.inside(id, |this| {
            this.templates(doc);
            if tag.is(&["callback"]) { this.callback(details) } else { this.aliased(tag, details) }
        });
        self.b.detail(id).span = comment;
        let is_imported = tag.ty.is_some_and(|ty| self.bytes(ty).trim_ascii().starts_with(b"import("));
        if is_imported && matches!(self.b.facts().expr(ty), Expr::Member { .. } | Expr::Import { .. }) {
            let symbol = self.b.symbol(id);
            (symbol.kind, symbol.value) = (Kind::Import, ty);
            symbol.flags |= Flags::UNCHECKED;
        } else {
            self.b.symbol(id).ty = ty;
            self.b.node(id, comment, None);
            self.b.describe(id, &descriptions::prose(&String::from_utf8_lossy(self.bytes(comment))));
        }
    }

    fn aliased(&mut self, tag: Tag<'s>, details: &[Tag<'s>]) -> ExprId {
        let ty = self.type_of_tag(tag);
        let fields: Vec<_> = details.iter().copied().filter(|tag| tag.is(&["property", "prop"])).collect();
        match (ty.is_present(), fields.is_empty()) {
            (true, true) => ty,
            (false, true) => ExprId::UNKNOWN,
            (false, false) => self.record(&fields, 0),
            (true, false) => {
                let own = self.record(&fields, 0);
                self.b.both(&[own, ty])
            }
        }
    }

    fn callback(&mut self, details: &[Tag<'s>]) -> ExprId {
        let (mut parameters, mut result) = (Types::new(), ExprId::UNKNOWN);
        for &tag in details {
            let is_parameter =
                tag.is(PARAMETER_TAGS) && !self.bytes(tag.subject(self.b.source())).contains(&b'.');
            if is_parameter || tag.is(&["returns", "return"]) {
                let ty = tag.ty.map_or(ExprId::UNKNOWN, |span| self.comment_type(span));
                if is_parameter { parameters.push(ty) } else { result = ty }
            }
        }
        self.b.signature(&parameters, result)
    }

    /// `@import Default, { A, B as C } from "…"`, or `@import * as all from "…"`.
    fn comment_import(&mut self, tag: Tag<'s>, comment: Span) {
        let cursor = &mut Cursor::new(self.b.source(), tag.rest);
        // Each name, and the member that it stands for: none for the whole module.
        let (mut names, mut is_braced) = (Vec::new(), false);
        let specifier = loop {
            is_braced = (is_braced || cursor.eat("{")) && !cursor.eat("}");
            if !is_braced && cursor.eat("from ") {
                break cursor.string();
            }
            let is_whole = cursor.eat("*") && cursor.eat("as ");
            let Some(name) = cursor.word().map(|word| self.b.word_at(word)) else { break None };
            let alias = cursor.eat("as ").then(|| cursor.word()).flatten().map(|word| self.b.word_at(word));
            let member = if is_braced { name } else { self.b.made_up("default") };
            names.push((alias.unwrap_or(name), (!is_whole).then_some(member)));
            cursor.eat(",");
        };
        let Some(specifier) = specifier.map(|span| self.b.word_at(span)) else { return };
        let module = self.b.import(specifier);
        self.b.unchecked(tag.rest);
        for (name, member) in names {
            let id = self.declare_import(Home::Block, name, comment);
            let spaces = Spaces::all().difference(Spaces::VALUE);
            let value = member.map_or(module, |member| self.b.member(module, member, spaces));
            let symbol = self.b.symbol(id);
            (symbol.value, symbol.spaces) = (value, spaces);
            symbol.flags |= Flags::UNCHECKED;
        }
    }
}
