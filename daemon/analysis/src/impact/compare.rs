//! What became of each declaration between the commit and now, and whose use of it breaks.

use std::collections::BTreeSet;

use aracne_model::{Expr, Flags, Kind, Name};
use aracne_query::{Error, nodes};
use aracne_topology::{Decl, File, Graph, Resource};
use rustc_hash::FxHashSet;

use super::changes::Pair;
use super::diff::{Touched, touched};
use super::walk::Start;
use super::{Break, BreakKind, ChangeKind, Origin};
use crate::lines::{Lines, declared_at};
use crate::structure::is_public;
use crate::targets::is_field;
use crate::usage::{is_callable, is_linked, spelled};
use crate::{Analysis, uses};

impl<'g> Analysis<'g> {
    /// `before` has the old side of each pair.
    pub(super) fn compare(
        &self,
        before: &Graph,
        pairs: &[Pair<'g>],
        origin: &mut Origin<'g>,
    ) -> Result<(), Error> {
        let (graph, mut reader) = (self.query.graph, self.reader());
        let mut earlier: Vec<Decl<'_>> = Vec::new();
        let mut present: BTreeSet<Decl<'g>> = BTreeSet::new();
        for pair in pairs {
            let old = before.file_at(&pair.path).map(|file| &**file).zip(pair.old.as_ref());
            match (old, &pair.new) {
                (Some((old_file, old)), Some((file, new))) => {
                    let gone: Touched<'_> =
                        touched(old_file, old, pair.hunks.iter().map(|it| it.old.clone()));
                    present.extend(touched(file, new, pair.hunks.iter().map(|it| it.new.clone())).nodes);
                    if gone.has_imports && !imports(old_file).is_subset(&imports(file)) {
                        present.insert(Decl::of_file(file));
                    }
                    earlier.extend(gone.nodes);
                }
                (old, new) => {
                    earlier.extend(old.into_iter().flat_map(|old| nodes(old.0)));
                    present.extend(new.iter().flat_map(|new| nodes(new.0)));
                }
            }
        }
        let twin = |old: Decl<'_>| graph.by_id(&before.id(old)).and_then(Resource::decl);
        let mut versions: Vec<(Decl<'_>, Decl<'g>)> = Vec::new();
        let mut added = Vec::new();
        for &new in &present {
            match before.by_id(&graph.id(new)).and_then(Resource::decl) {
                Some(old) => versions.push((old, new)),
                None => added.push(new),
            }
        }
        for old in earlier {
            // Where IDs hold parameter types, a new signature is a new ID.
            let is_heir = |new: &Decl<'_>| {
                let parent = |it: Decl<'_>| it.file.facts.symbol_name(it.symbol().parent);
                is_callable(*new)
                    && new.file.path == old.file.path
                    && new.name() == old.name()
                    && parent(*new) == parent(old)
            };
            match twin(old).or_else(|| added.iter().position(is_heir).map(|index| added.remove(index))) {
                Some(new) if !versions.contains(&(old, new)) => versions.push((old, new)),
                Some(_) => {}
                None => self.note_removal(before, old, origin),
            }
        }
        added.into_iter().for_each(|new| self.note(origin, new, ChangeKind::Added));
        for (old, new) in versions {
            let old_text =
                pairs.iter().find(|pair| *pair.path == *old.file.path).and_then(|pair| pair.old.as_ref());
            let (Some(old_text), new_text) = (old_text, reader.of(new.file)?) else {
                self.note(origin, new, ChangeKind::Modified);
                continue;
            };
            let kind = if is_callable(old) && !still_fits((old, old_text), (new, new_text)) {
                Some(BreakKind::SignatureChanged)
            } else {
                (!is_public(new)).then_some(BreakKind::NoLongerPublic)
            };
            if let Some(kind) = kind.filter(|_| is_public(old)) {
                let consumers = self.present_users(before, old).into_iter().chain(self.users_of(new));
                origin.breaks.push(Break { id: graph.id(new), kind, consumers: consumers.collect() });
            }
            // A declaration that only moved is as it was.
            if kind == Some(BreakKind::SignatureChanged) || text_of(old, old_text) != text_of(new, new_text) {
                self.note(origin, new, ChangeKind::Modified);
            }
            let is_kept = |field: &Decl<'_>| {
                new.file.facts.members_named(new.id, Name::of(field.name())).next().is_some()
            };
            let fields = old.file.facts.list(old.detail().members).map(|id| old.at(id));
            let fields =
                fields.filter(|&it| is_field(it) && !it.symbol().is(Flags::IMPLIED) && !is_kept(&it));
            fields.for_each(|field| self.note_removal(before, field, origin));
        }
        note_renames(pairs, origin);
        Ok(())
    }

    fn note_removal(&self, before: &Graph, old: Decl<'_>, origin: &mut Origin<'g>) {
        let (id, name) = (before.id(old), Name::of(old.name()));
        let users = self.present_users(before, old);
        // A user that was mended no longer names it, or reaches something else by that name.
        let is_left_behind = |user: Decl<'g>| {
            old.is_file()
                && self
                    .query
                    .graph
                    .file_at(&user.file.path)
                    .zip(before.file_at(&user.file.path))
                    .is_some_and(|(now, then)| now.content == then.content)
                || spelled(user.file, |it, _| it == name)
                    .any(|(from, expr)| from == user && !is_linked(from, expr))
        };
        if is_public(old) {
            let consumers = users.iter().copied().filter(|&(user, _)| is_left_behind(user)).collect();
            origin.breaks.push(Break { id: id.clone(), kind: BreakKind::Removed, consumers });
        }
        let start = |(node, possible)| Start { node, removed: Some(origin.removed.len()), possible };
        origin.starts.extend(users.into_iter().map(start));
        let detail = old.detail();
        let resource = aracne_query::Summary {
            id,
            kind: old.kind(),
            name: old.name().to_owned(),
            path: old.file.path.to_string(),
            start_line: detail.start_line,
            end_line: detail.end_line,
            description: old.description().to_owned(),
        };
        origin.removed.push(super::Changed::new(resource, ChangeKind::Removed, is_public(old)));
    }

    /// Those that used a declaration of `before` and still exist, each with whether the use is only possible.
    fn present_users(&self, before: &Graph, old: Decl<'_>) -> Vec<(Decl<'g>, bool)> {
        let present = |site: &crate::Use<'_>| {
            Some((self.query.graph.by_id(&before.id(site.from))?.decl()?, site.possible))
        };
        uses(before, old).sites.iter().filter_map(present).collect()
    }

    fn users_of(&self, decl: Decl<'g>) -> impl Iterator<Item = (Decl<'g>, bool)> {
        uses(self.query.graph, decl).sites.into_iter().map(|site| (site.from, site.possible))
    }
}

/// Marks each new file that has the very bytes of a deleted one.
fn note_renames(pairs: &[Pair<'_>], origin: &mut Origin<'_>) {
    for (deleted, old) in
        pairs.iter().filter(|it| it.new.is_none()).filter_map(|it| Some((it, it.old.as_ref()?)))
    {
        let mut added = pairs.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new.as_ref());
        let Some((file, _)) = added.find(|(_, new)| !new.bytes.is_empty() && new.bytes == old.bytes) else {
            continue;
        };
        origin.renames.push((deleted.path.clone(), file.path.to_string()));
    }
}

fn text_of<'t>(decl: Decl<'_>, text: &'t Lines) -> Vec<&'t [u8]> {
    let pieces = decl.spans().into_iter().map(|span| &text.bytes[span.range()]);
    pieces.flat_map(|piece| piece.split(|&byte| byte == b'\n')).map(<[u8]>::trim_ascii_end).collect()
}

/// Each import as the name that it binds and the path that it follows.
fn imports(file: &File) -> FxHashSet<Name> {
    let facts = &file.facts;
    let imports = facts.symbols.iter().filter(|it| matches!(it.kind, Kind::Import | Kind::Glob));
    let path = |value| {
        std::iter::successors(Some(value), |&step| match facts.expr(step) {
            Expr::Member { object: next, .. } | Expr::Prefer { first: next, .. } => Some(next),
            _ => None,
        })
    };
    let with_step = |name: Name, step| name.with(Name::of(facts.reference_text(step)).0);
    imports.map(|import| path(import.value).fold(facts.name(import.name), with_step)).collect()
}

/// Whether every call that fitted a function still does: all that its header said stands, in order,
/// and the parameters that are new come last and may be left out.
fn still_fits((old, old_text): (Decl<'_>, &Lines), (new, new_text): (Decl<'_>, &Lines)) -> bool {
    fn parameters(function: Decl<'_>) -> Vec<Decl<'_>> {
        function.file.facts.list(function.detail().parameters).map(|id| function.at(id)).collect()
    }
    fn words<'t>(function: Decl<'_>, text: &'t Lines) -> impl Iterator<Item = &'t [u8]> {
        let (detail, at) = (function.detail(), declared_at(function));
        let end = if detail.body > at { detail.body } else { detail.span.end.max(at) };
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
        let pieces =
            text.bytes[at as usize..end as usize].chunk_by(move |one, next| is_word(one) && is_word(next));
        pieces.filter(|piece| !piece.trim_ascii().is_empty() && *piece != b",")
    }
    let (then, now) = (parameters(old), parameters(new));
    let is_optional = |it: &Decl<'_>| it.symbol().is(Flags::OPTIONAL | Flags::REST | Flags::REST_KEYWORDS);
    let is_positional = |it: &&Decl<'_>| !it.symbol().is(Flags::KEYWORD_ONLY | Flags::REST_KEYWORDS);
    let (mut new_words, mut new_positions) = (words(new, new_text), now.iter().filter(is_positional));
    // With declared types, anything that is added to a header may change one.
    let may_grow = crate::conventions::is_dynamic(new.file) || now.len() > then.len();
    old.symbol().is(Flags::ASYNC) == new.symbol().is(Flags::ASYNC)
        && then
            .iter()
            .filter(is_positional)
            .all(|it| new_positions.next().is_some_and(|other| other.name() == it.name()))
        && now.iter().all(|it| is_optional(it) || then.iter().any(|other| other.name() == it.name()))
        && words(old, old_text).all(|word| new_words.any(|other| other == word))
        && (may_grow || words(old, old_text).count() == words(new, new_text).count())
}
