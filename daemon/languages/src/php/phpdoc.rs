//! Doc comments: a description, and the types of PHPDoc, PHPStan and Psalm.

use aracne_model::{ExprId, Flags, Kind, Spaces, SymbolId};

use super::lowering::{Lowering, bare};
use crate::common::locals::HasLocals;
use crate::common::tags::{self, Tag};
use crate::common::{Node, Word, licence};

/// Generic types that have a key before their item, and may leave it out.
const KEYED: &str = "array non-empty-array list non-empty-list iterable ArrayAccess ArrayIterator Generator Iterator \
                     IteratorAggregate Traversable";

#[derive(Default)]
pub(super) struct Doc<'s> {
    /// Of `@param` and `@var`. The name is empty if none is given.
    pub variables: Vec<(&'s str, ExprId)>,
    pub result: Option<ExprId>,
    /// With their type arguments, by the last segment of their names.
    pub bases: Vec<(&'s str, ExprId)>,
}

fn comment_of(node: Node<'_>) -> Option<Node<'_>> {
    let mut above =
        std::iter::successors(node.previous(), |it| it.previous()).take_while(|it| it.is_comment());
    above.find(|it| it.bytes().starts_with(b"/**"))
}

/// The tools' own tags say more than the plain ones, and so come first.
fn ranked<'s>(source: &'s [u8], comment: Node<'_>) -> Vec<Tag<'s>> {
    let mut all = tags::tags(source, comment.span());
    all.sort_by_key(|tag| (!tag.name.contains("template"), !tag.name.contains('-')));
    all.iter_mut()
        .for_each(|tag| tag.name = tag.name.trim_start_matches("phpstan-").trim_start_matches("psalm-"));
    all
}

impl<'s> Lowering<'_, 's> {
    /// Makes it a node with a description.
    pub fn publish(&mut self, id: SymbolId, node: Node<'_>, body: Option<Node<'_>>) {
        self.b.node(id, node.span(), body.map(Node::start));
        let summary = comment_of(node).map(|comment| tags::summary(&comment.text())).unwrap_or_default();
        if !licence::is_licence(&summary) && !summary.to_lowercase().contains("{@inheritdoc}") {
            self.b.describe(id, &summary);
        }
    }

    /// Declares its templates in the current symbol.
    pub fn doc(&mut self, node: Node<'_>) -> Doc<'s> {
        let mut doc = Doc::default();
        let Some(comment) = comment_of(node) else { return doc };
        self.b.unchecked(comment.span());
        for mut tag in ranked(self.b.source(), comment) {
            match tag.name {
                "template" | "template-covariant" | "template-contravariant" => self.template(&mut tag),
                "param" | "var" => doc.variables.push(self.typed_variable(&mut tag)),
                "return" if doc.result.is_none() => doc.result = Some(self.union(&mut tag)),
                "throws" | "return" => drop(self.union(&mut tag)),
                "extends" | "implements" | "template-extends" | "template-implements" => {
                    let name = { tag }.word(b"\\").and_then(|(name, _)| name.rsplit('\\').next());
                    doc.bases.push((name.unwrap_or_default(), self.union(&mut tag)));
                }
                _ => {}
            }
        }
        doc
    }

    fn template(&mut self, tag: &mut Tag<'s>) {
        let Some((name, span)) = tag.word(b"") else { return };
        let word = self.b.word_at(span);
        let id = self.b.declare(Kind::TypeParameter, word);
        self.b.symbol(id).spaces = Spaces::TYPE;
        self.templates.push((name, id));
        if tag.eat("of ") || tag.eat("as ") {
            let bound = self.union(tag);
            self.b.add_base(id, bound);
        }
    }

    fn typed_variable(&mut self, tag: &mut Tag<'s>) -> (&'s str, ExprId) {
        let name = |tag: &mut Tag<'s>| {
            _ = (tag.eat("&"), tag.eat("..."));
            tag.eat("$").then(|| tag.word(b"")).flatten().map(|(name, _)| name)
        };
        match name(tag) {
            // With the name first, what follows may be prose.
            Some(name) => (name, if tag.name == "var" { self.union(tag) } else { ExprId::UNKNOWN }),
            None => {
                let ty = self.union(tag);
                (name(tag).unwrap_or_default(), ty)
            }
        }
    }

    /// What an `@var` above a statement says that variables hold, before it and after.
    pub fn declared_variables(&mut self, statement: Node<'_>) -> Vec<(&'s str, ExprId)> {
        if !statement.kind().ends_with("_statement") {
            return Vec::new();
        }
        let assigned = statement.first_child().and_then(|it| it.field("left")).and_then(bare);
        let mut declared = self.doc(statement).variables;
        for (name, ty) in &mut declared {
            *name = assigned.filter(|_| name.is_empty()).map_or(*name, |it| self.spelled(it));
            *ty = self.b.instance(*ty);
            // The right side of an assignment still reads the earlier value.
            if !assigned.is_some_and(|it| it.is(name)) && statement.kind() != "foreach_statement" {
                self.locals.flow.assign(name, *ty);
            }
        }
        declared
    }

    /// `@method`, `@property` and `@mixin`, which magic methods provide.
    pub fn documented_members(&mut self, class: SymbolId, node: Node<'_>) {
        for mut tag in comment_of(node).map(|it| ranked(self.b.source(), it)).unwrap_or_default() {
            let is_method = tag.name == "method";
            if !is_method && tag.name != "mixin" && !tag.name.starts_with("property") {
                continue;
            }
            self.b.flag(class, Flags::OPEN);
            _ = is_method && tag.eat("static ");
            let mut ahead = tag;
            let has_type = !(ahead.word(b"").is_some() && ahead.eat_adjacent("(") || { tag }.eat("$"));
            let ty = if has_type { self.union(&mut tag) } else { ExprId::UNKNOWN };
            if tag.name == "mixin" {
                self.b.add_base(class, ty);
                continue;
            }
            tag.eat("$");
            let Some(name) = tag.word(b"").map(|(_, span)| self.b.word_at(span)) else { continue };
            let (kind, spaces) =
                if is_method { (Kind::Function, Spaces::METHOD) } else { (Kind::Field, Spaces::FIELD) };
            if !self.members.contains_key(&(name.text, spaces)) {
                self.magic_member(class, kind, name, spaces, ty);
            }
        }
    }

    fn magic_member(&mut self, class: SymbolId, kind: Kind, name: Word, spaces: Spaces, ty: ExprId) {
        let id = self.b.declare_member(class, kind, name);
        (self.b.symbol(id).spaces, self.b.symbol(id).ty) = (spaces, ty);
        self.b.flag(id, Flags::UNCHECKED | Flags::ABSTRACT);
        self.members.insert((name.text, spaces), id);
    }

    fn union(&mut self, tag: &mut Tag<'s>) -> ExprId {
        let mut alternatives = Vec::new();
        while alternatives.is_empty() || tag.eat("|") {
            let mut parts = Vec::new();
            while parts.is_empty() || tag.eat_adjacent("&") {
                parts.push(tag.nested(|tag| self.one_type(tag)).unwrap_or(ExprId::UNKNOWN));
            }
            alternatives.push(self.b.both(&parts));
        }
        self.b.either(&alternatives)
    }

    fn one_type(&mut self, tag: &mut Tag<'s>) -> ExprId {
        if tag.eat("?") {
            let ty = tag.nested(|tag| self.one_type(tag)).unwrap_or(ExprId::UNKNOWN);
            return self.b.either(&[ty, ExprId::NULL]);
        }
        let mut ty = if tag.eat("$this") {
            self.relative_class("static")
        } else if tag.eat("(") {
            let inner = self.union(tag);
            // Anything else in parentheses is a conditional type.
            if tag.eat(")") { inner } else { (tag.skip_group(b'(', b')'), ExprId::UNKNOWN).1 }
        } else {
            self.named_type(tag)
        };
        while tag.eat_adjacent("[]") {
            ty = self.array_type(ExprId::UNKNOWN, ty);
        }
        ty
    }

    fn named_type(&mut self, tag: &mut Tag<'s>) -> ExprId {
        let Some((name, span)) = tag.word(b"\\-'\"") else { return ExprId::UNKNOWN };
        let ty = match self.templates.iter().rfind(|&&(other, _)| other == name) {
            Some(&(_, template)) => self.b.refer(template),
            None => match self.keyword_type(name) {
                Some(ty) => ty,
                None if name.contains(['-', '\'', '"'])
                    || !(self.is_prelude || name.contains(char::is_uppercase)) =>
                {
                    ExprId::UNKNOWN
                }
                None => self.name_at(name, span, Spaces::TYPE),
            },
        };
        if tag.eat_adjacent("::") {
            tag.word(b"*");
            return ExprId::UNKNOWN;
        }
        if tag.eat_adjacent("{") {
            tag.skip_group(b'{', b'}');
            return ty;
        }
        if tag.eat_adjacent("(") {
            return self.signature(tag);
        }
        if !tag.eat_adjacent("<") {
            return ty;
        }
        let mut arguments = self.list(tag);
        tag.skip_group(b'<', b'>');
        if arguments.len() == 1 && KEYED.split(' ').any(|it| it == name.trim_start_matches('\\')) {
            arguments.insert(0, ExprId::UNKNOWN);
        }
        if name == "class-string" { self.b.type_of(arguments[0]) } else { self.b.apply(ty, &arguments) }
    }

    fn list(&mut self, tag: &mut Tag<'s>) -> Vec<ExprId> {
        let mut types = vec![self.union(tag)];
        while tag.eat(",") {
            types.push(self.union(tag));
        }
        types
    }

    fn signature(&mut self, tag: &mut Tag<'s>) -> ExprId {
        let parameters = self.list(tag);
        tag.skip_group(b'(', b')');
        let result = tag.eat(":").then(|| tag.nested(|tag| self.one_type(tag))).flatten();
        self.b.signature(&parameters, result.unwrap_or(ExprId::UNKNOWN))
    }
}
