//! The places that have a name, and that no reference or declaration accounts for.

use aracne_model::{Gram, Lexicon, Name};
use aracne_topology::File;
use rayon::prelude::*;

use super::{Scene, Walk, text};
use crate::{Leftover, LeftoverKind};

/// How far into a file a NUL makes it binary.
const SNIFFED_BYTES: usize = 8192;

pub struct Mention {
    pub leftover: Leftover,
    pub at: u32,
}

pub fn at(path: &str, source: &[u8], at: u32, kind: LeftoverKind) -> Leftover {
    Leftover {
        kind,
        path: path.to_owned(),
        line: text::line_number(source, at),
        text: text::quoted_line(source, at),
    }
}

/// In every file that is not ignored. One in the code of a language that resolves into `like` is `Possible`.
pub fn mentions(scene: &Scene<'_>, name: &str, like: &File) -> Vec<Mention> {
    let (query, grams) = (scene.query, Gram::all_in(name.as_bytes()).collect::<Vec<_>>());
    let paths = query.sources.sifted_files_under("", &|filter| grams.iter().all(|&it| filter.may_hold(it)));
    let in_file = |path: &str| {
        let source =
            query.sources.read(path).ok().filter(|it| !it[..it.len().min(SNIFFED_BYTES)].contains(&0))?;
        let mut starts: Vec<u32> = text::occurrences(&source, name).collect();
        let file = query
            .source_file(path)
            .filter(|it| !starts.is_empty() && it.profile().family == like.profile().family);
        let kinds = match file {
            Some(file) => {
                let known = accounted(file, Name::of(name));
                starts.retain(|at| known.binary_search(at).is_err());
                kinds_at(&file.profile().lexicon, &source, &starts)
            }
            None => vec![LeftoverKind::Text; starts.len()],
        };
        let found = starts
            .into_iter()
            .zip(kinds)
            .map(|(start, kind)| Mention { leftover: at(path, &source, start, kind), at: start });
        Some(found.collect::<Vec<_>>())
    };
    let visible = paths.par_iter().filter(|path| !query.config.hides(path) && !path.starts_with(".aracne/"));
    visible.filter_map(|path| in_file(path)).flatten().collect()
}

/// What stands there is compiled wherever the macro is used, on receivers that we never see.
pub fn is_in_macro_definition<'a>(scene: &Scene<'a>, file: &'a File, at: u32) -> bool {
    let has_one = scene.text(file).is_ok_and(|it| text::has_word(it, "macro_rules"));
    has_one && scene.doc(file).is_ok_and(|doc| doc.node_at(at).inside("macro_definition").is_some())
}

/// Where the facts have this name, sorted.
fn accounted(file: &File, name: Name) -> Vec<u32> {
    let facts = &file.facts;
    let mut starts: Vec<u32> =
        facts.symbols.iter().filter(|it| facts.name(it.name) == name).map(|it| it.at).collect();
    for (expr, id) in facts.exprs.iter().zip(0..) {
        let Some(at) = expr.position() else { continue };
        match *expr {
            aracne_model::Expr::Artifact { .. } => {}
            // A module's path may hold the word, and means no declaration by it.
            aracne_model::Expr::Import { specifier, .. } => {
                starts.extend(at..at + facts.text(specifier).len() as u32)
            }
            _ if Name::of(facts.reference_text(aracne_model::ExprId(id))) == name => starts.push(at),
            _ => {}
        }
    }
    starts.sort_unstable();
    starts
}

/// `starts` are sorted.
fn kinds_at(lexicon: &Lexicon, source: &[u8], starts: &[u32]) -> Vec<LeftoverKind> {
    let (mut kinds, mut at) = (Vec::new(), 0);
    while let Some(&next) = starts.get(kinds.len()) {
        let rest = &source[at..];
        let comment = lexicon.comment_length(rest).map(|length| (length, LeftoverKind::Comment));
        let string = || lexicon.literal_length(rest).map(|length| (length, LeftoverKind::String));
        let (length, kind) = comment.or_else(string).unwrap_or((1, LeftoverKind::Possible));
        if (next as usize) < at + length {
            kinds.push(kind);
        } else {
            at += length;
        }
    }
    kinds
}
