//! Declarations that nothing uses.
//!
//! Invariant: calling live code dead costs more than missing some. A declaration is dead only if it is
//! private, nothing implied can reach it, no reference or untraced use spells its name, and no text
//! beside it does either: not a macro, assembly or a template, nor a string anywhere.

use std::collections::BTreeMap;

use aracne_model::{Expr, ExprId, Flags, Kind, Name, ResourceKind};
use aracne_query::{Error, nodes};
use aracne_topology::{Decl, File, SymbolRef};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::conventions;
use crate::usage::{is_linked, spelled};
use crate::{Analysis, overridden, overriders, package_of};

impl<'g> Analysis<'g> {
    /// Those in `files`, by path.
    pub(super) fn dead_code(&self, files: &[&'g File]) -> Result<Vec<Decl<'g>>, Error> {
        let graph = self.query.graph;
        let readable =
            files.iter().filter(|file| !file.placement().is_test && file.facts.error_lines.is_empty());
        let candidates = readable.flat_map(|file| nodes(file).skip(1)).filter(|&node| may_be_dead(node));
        let mut unused: FxHashMap<SymbolRef, Decl<'g>> =
            candidates.map(|node| (node.symbol_ref(), node)).collect();
        for file in graph.files() {
            for link in file.resolution.links.iter().filter(|link| file.symbol_ref(link.from) != link.target)
            {
                unused.remove(&link.target);
            }
        }
        let mut names: FxHashSet<Name> = unused.values().map(|node| Name::of(node.name())).collect();
        for file in graph.files() {
            if file.facts.texts.names().iter().any(|name| names.contains(name)) {
                let untraced = spelled(file, |name, _| names.contains(&name))
                    .filter(|&(from, expr)| !is_linked(from, expr));
                for (_, expr) in untraced.collect::<Vec<_>>() {
                    names.remove(&Name::of(file.facts.reference_text(expr)));
                }
            }
        }
        let is_virtual = |node: Decl<'g>| {
            conventions::may_be_called_from_outside(graph, node)
                || !overridden(graph, node).is_empty()
                || !overriders(graph, node).is_empty()
        };
        let mut by_folder: BTreeMap<&str, Vec<Decl<'g>>> = BTreeMap::new();
        for node in
            unused.into_values().filter(|&node| names.contains(&Name::of(node.name())) && !is_virtual(node))
        {
            by_folder.entry(package_of(&node.file.path)).or_default().push(node);
        }
        let mut dead = Vec::new();
        for (folder, mut suspects) in by_folder {
            self.drop_mentioned(folder, &mut suspects)?;
            for node in suspects {
                if !is_counted(node, &self.query.source(node.file)?) {
                    dead.push(node);
                }
            }
        }
        self.drop_quoted(&mut dead)?;
        dead.sort_unstable();
        Ok(dead)
    }

    /// Drops those that any source names in quotes, alone or after a dot, as reflection and generators do.
    fn drop_quoted(&self, suspects: &mut Vec<Decl<'g>>) -> Result<(), Error> {
        let mut names: FxHashSet<&[u8]> = suspects.iter().map(|node| node.name().as_bytes()).collect();
        for file in self.query.graph.files().filter(|file| !file.dialect.is_manifest) {
            if names.is_empty() {
                break;
            }
            let text = self.query.sources.indexed_in_passing(&file.path, file.content)?;
            for end in memchr::memchr2_iter(b'"', b'\'', &text) {
                let before = text[..end].iter().rposition(|&byte| !is_word(byte));
                if let Some(before) =
                    before.filter(|&at| at + 1 < end && [text[end], b'.'].contains(&text[at]))
                {
                    names.remove(&text[before + 1..end]);
                }
            }
        }
        suspects.retain(|node| names.contains(node.name().as_bytes()));
        Ok(())
    }

    /// Drops those whose name some text in their folder has, outside their own and outside comments.
    fn drop_mentioned(&self, folder: &str, suspects: &mut Vec<Decl<'g>>) -> Result<(), Error> {
        let mut by_name: FxHashMap<&[u8], Vec<Decl<'g>>> = FxHashMap::default();
        suspects.iter().for_each(|&node| by_name.entry(node.name().as_bytes()).or_default().push(node));
        let paths = self.query.sources.files_under(if folder == "." { "" } else { folder });
        for path in paths.iter().filter(|path| package_of(path) == folder) {
            let file = self.query.source_file(path);
            let Some(text) =
                file.map(|file| self.query.source(file)).transpose()?.or_else(|| self.other_text(path))
            else {
                continue;
            };
            let position = |part: &[u8]| (part.as_ptr() as usize - text.as_ptr() as usize) as u32;
            let is_dynamic = file.is_some_and(conventions::is_dynamic);
            for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_start) {
                if file.is_some_and(|file| file.profile().lexicon.is_remark(line)) {
                    continue;
                }
                for word in line.split(|&byte| !is_word(byte)).filter(|word| !word.is_empty()) {
                    let at = position(word);
                    if let Some(namesakes) = by_name.get_mut(word) {
                        let is_own =
                            |node: &Decl<'_>| node.file.path == *path && node.detail().span.contains(at);
                        if !namesakes.iter().any(is_own) {
                            namesakes.clear();
                        }
                    }
                    // `"_visit_" + kind` may name any of them.
                    let is_quoted = at > 0 && matches!(text[at as usize - 1], b'"' | b'\'' | b'`');
                    let stem = word.strip_suffix(b"$").unwrap_or(word);
                    if is_dynamic && is_quoted && stem.len() > 2 && stem.ends_with(b"_") {
                        by_name.retain(|name, _| !name.starts_with(stem));
                    }
                }
            }
        }
        suspects.retain(|node| by_name.get(node.name().as_bytes()).is_some_and(|left| left.contains(node)));
        Ok(())
    }

    /// A file that is not indexed, unless it is binary or large.
    fn other_text(&self, path: &str) -> Option<std::sync::Arc<[u8]>> {
        let limit = self.query.config.read.max_file_size.saturating_mul(8);
        self.query.sources.read_up_to(path, limit).ok().filter(|bytes| memchr::memchr(0, bytes).is_none())
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

/// Whether only a reference could keep it alive.
fn may_be_dead(node: Decl<'_>) -> bool {
    let (symbol, facts, name) = (node.symbol(), &node.file.facts, node.name());
    // An initialiser block or an operator has a name that no code could spell.
    let is_nameable = name.starts_with(|it: char| it.is_alphabetic() || matches!(it, '_' | '$' | '#'));
    let reachable = Flags::EXPORTED | Flags::DECORATED | Flags::CONSTRUCTOR | Flags::TEST | Flags::ABSTRACT;
    if symbol.is(reachable) || !is_nameable || name.ends_with('_') || conventions::is_entry_point(node) {
        return false;
    }
    // What stands in an object literal, a block or a decorated type is handed to someone whole.
    let is_handed_over = facts.ancestry(node.id).map(|id| facts.symbol(id)).any(|it| {
        it.kind == Kind::Object
            || it.is(Flags::IN_BLOCK)
            || it.is(Flags::DECORATED) && it.kind.holds_methods()
    });
    let is_private = (conventions::of(node.file).needs_a_use)(facts, node.id);
    is_private && !is_handed_over && !(node.kind() == ResourceKind::Variable && has_effects(node))
}

/// Whether a variable's initialiser calls something, and so may be there for what that does.
fn has_effects(variable: Decl<'_>) -> bool {
    let facts = &variable.file.facts;
    let is_call =
        |id: ExprId| matches!(facts.expr(id), Expr::Call { .. } | Expr::New { .. } | Expr::Element { .. });
    is_call(variable.symbol().value) || variable.links().iter().any(|link| link.role.is_call())
}

/// Whether a constant holds a place in a numbered series, so that the later ones depend on it.
fn is_counted(constant: Decl<'_>, source: &[u8]) -> bool {
    let text = &source[constant.detail().span.range()];
    constant.kind() == ResourceKind::Variable
        && (conventions::of(constant.file).is_counted)(constant.name(), text)
}
