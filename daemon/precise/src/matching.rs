//! From the occurrences of some indexes to the references and symbols of the graph.

use std::sync::Arc;

use aracne_model::{Expr, ExprId, Flags, Kind, Span, SymbolId};
use aracne_query::Query;
use aracne_topology::{Answer, Answers, Decl, File, FileId, Graph};
use rustc_hash::{FxHashMap, FxHashSet};
use scip::types::descriptor::Suffix;
use scip::types::{Document, SymbolRole};

use crate::columns::Columns;
use crate::{Index, Outcome, Refusal, State};

/// Indexers misplace the odd name. With more than one in this many astray, the file is another.
const NAMES_PER_STRAY: usize = 20;

/// What a global symbol's text says.
#[derive(Default)]
struct Spelling {
    package: String,
    /// Empty unless code spells it so: not for a module, a parameter or a constructor.
    name: String,
    is_member: bool,
}

#[derive(Default)]
struct Spellings<'i>(FxHashMap<&'i str, Spelling>);

impl<'i> Spellings<'i> {
    fn of(&mut self, symbol: &'i str) -> &Spelling {
        self.0.entry(symbol).or_insert_with(|| {
            let Ok(mut parsed) = scip::symbol::parse_symbol(symbol) else { return Spelling::default() };
            let is_named =
                |suffix| matches!(suffix, Suffix::Type | Suffix::Term | Suffix::Method | Suffix::Macro);
            let last = parsed.descriptors.pop().filter(|it| is_named(it.suffix.enum_value_or_default()));
            let name = last.map(|it| it.name).filter(|name| name.bytes().all(is_word)).unwrap_or_default();
            let is_member =
                parsed.descriptors.last().is_some_and(|it| it.suffix.value() != Suffix::Namespace as i32);
            Spelling { package: parsed.package.name.clone(), name, is_member }
        })
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$".contains(&byte) || !byte.is_ascii()
}

/// A document that fits its file.
struct Fitted<'g, 'i> {
    index: usize,
    file: &'g File,
    references: Vec<(Span, &'i str)>,
    definitions: Vec<(Span, &'i str)>,
}

/// The answers for each file that some index fits, and what became of each index.
pub fn answers(query: &Query<'_>, indexes: &[Index]) -> (Vec<(Arc<str>, Answers)>, Vec<Outcome>) {
    let mut outcomes: Vec<Outcome> = indexes.iter().map(|index| index.outcome.clone()).collect();
    let (mut spellings, mut fitted) = (Spellings::default(), Vec::new());
    let mut own_packages = FxHashSet::default();
    for (number, (index, outcome)) in indexes.iter().zip(&mut outcomes).enumerate() {
        let mut found = 0;
        for (document, file) in index.documents.iter().zip(files_of(query, index)) {
            let defined = document.occurrences.iter().filter(|it| is_definition(it.symbol_roles));
            own_packages.extend(defined.take(2).map(|it| spellings.of(&it.symbol).package.clone()));
            let Some(file) = file else { continue };
            found += 1;
            match fit(query, (number, index), document, file, &mut spellings) {
                Ok(one) => fitted.push(one),
                Err(reason) => {
                    outcome.refused.push(Refusal { path: file.path.to_string(), reason: reason.to_owned() })
                }
            }
        }
        if found == 0 && outcome.state == State::Taken {
            *outcome = outcome.clone().ended(State::Failed, "it describes no source file of this repository");
        }
    }
    let covered = fitted.iter().map(|it| it.file.id).collect();
    let mut matcher =
        Matcher { graph: query.graph, definitions: definitions(&fitted), own_packages, covered, spellings };
    let mut all: FxHashMap<FileId, (Arc<str>, Answers)> = FxHashMap::default();
    for one in &fitted {
        // Where sub-projects overlap, the later and so deeper one knows best.
        let (sites, outcome) = (matcher.sites(one), &mut outcomes[one.index]);
        outcome.references += sites.len() as u64;
        outcome.taken.push(one.file.path.clone());
        all.insert(one.file.id, (one.file.path.clone(), Answers { content: one.file.content, sites }));
    }
    (all.into_values().collect(), outcomes)
}

fn is_definition(roles: i32) -> bool {
    roles & SymbolRole::Definition as i32 != 0
}

/// The file of each document, from the folder in which most of them are found.
fn files_of<'g>(query: &Query<'g>, index: &Index) -> Vec<Option<&'g File>> {
    let from = |folder: &String| -> Vec<_> {
        let file = |document: &Document| {
            let path = std::path::Path::new(folder).join(document.relative_path.replace('\\', "/"));
            query.paths(&path.to_string_lossy()).last().and_then(|path| query.source_file(&path))
        };
        index.documents.iter().map(file).collect()
    };
    index
        .folders
        .iter()
        .rev()
        .map(from)
        .max_by_key(|files| files.iter().flatten().count())
        .unwrap_or_default()
}

fn fit<'g, 'i>(
    query: &Query<'g>,
    (number, index): (usize, &Index),
    document: &'i Document,
    file: &'g File,
    spellings: &mut Spellings<'i>,
) -> Result<Fitted<'g, 'i>, &'static str> {
    const DIFFERS: &str = "the index was made from another version of it";
    let written = std::fs::metadata(query.root.join(&*file.path)).and_then(|it| it.modified()).ok();
    let text =
        query.sources.indexed_in_passing(&file.path, file.content).map_err(|_| "it has just changed")?;
    match document.text.as_bytes() {
        [] if written > index.made => return Err("the index is older than it"),
        [] => {}
        own if !text.ends_with(own) => return Err(DIFFERS),
        _ => {}
    }
    let columns = Columns::new(&text, document, &index.tool);
    let mut fitted = Fitted { index: number, file, references: Vec::new(), definitions: Vec::new() };
    let (mut names, mut strays) = (0, 0);
    for occurrence in document.occurrences.iter().filter(|it| scip::symbol::is_global_symbol(&it.symbol)) {
        let (span, name) = (columns.span(occurrence), &spellings.of(&occurrence.symbol).name);
        let splits_a_word = |at: u32| {
            at > 0
                && matches!(text.get(at as usize - 1..=at as usize), Some(&[a, b]) if is_word(a) && is_word(b))
        };
        let whole = span
            .filter(|span| !splits_a_word(span.start) && !splits_a_word(span.end) && span.start < span.end);
        let spelled =
            whole.map(|span| &text[span.range()]).filter(|word| word.iter().any(|&byte| is_word(byte)));
        let defines = is_definition(occurrence.symbol_roles);
        let is_renamed = |word: &[u8]| {
            defines && name != "default" && !String::from_utf8_lossy(word).contains(name.as_str())
        };
        // An operator refers to a method without spelling it.
        let is_stray = whole.is_none() || spelled.map_or(defines, is_renamed);
        if !name.is_empty() {
            (names, strays) = (names + 1, strays + usize::from(is_stray));
        }
        let list = if defines { &mut fitted.definitions } else { &mut fitted.references };
        list.extend(whole.filter(|_| !is_stray || name.is_empty()).map(|span| (span, &*occurrence.symbol)));
    }
    if strays * NAMES_PER_STRAY > names { Err(DIFFERS) } else { Ok(fitted) }
}

/// The symbols that a reference may be linked to, by the index's name for them.
fn definitions<'g, 'i>(fitted: &[Fitted<'g, 'i>]) -> FxHashMap<&'i str, Vec<Decl<'g>>> {
    let mut all: FxHashMap<&str, Vec<Decl<'g>>> = FxHashMap::default();
    for &Fitted { file, ref definitions, .. } in fitted {
        let facts = &file.facts;
        let is_target = |&id: &SymbolId| {
            facts.node_of(id).is_some() && !facts.symbol(id).kind.is_artifact()
                || matches!(facts.symbol(id).kind, Kind::Field | Kind::Variant)
        };
        let by_position: FxHashMap<u32, SymbolId> =
            facts.symbol_ids().skip(1).filter(is_target).map(|id| (facts.symbol(id).at, id)).collect();
        for (span, symbol) in definitions {
            let (found, known) =
                (by_position.get(&span.start).map(|&id| Decl { file, id }), all.entry(symbol).or_default());
            known.extend(found.filter(|decl| !known.contains(decl)));
        }
    }
    all
}

struct Matcher<'g, 'i> {
    graph: &'g Graph,
    definitions: FxHashMap<&'i str, Vec<Decl<'g>>>,
    /// Those in which an index defines something. A symbol of any other is outside the project.
    own_packages: FxHashSet<String>,
    covered: FxHashSet<FileId>,
    spellings: Spellings<'i>,
}

impl<'g, 'i> Matcher<'g, 'i> {
    fn sites(&mut self, fitted: &Fitted<'g, 'i>) -> Vec<Answer> {
        let (file, facts) = (fitted.file, &fitted.file.facts);
        let mut symbols: FxHashMap<Span, Vec<&'i str>> = FxHashMap::default();
        fitted.references.iter().for_each(|&(span, symbol)| symbols.entry(span).or_default().push(symbol));
        let imported = facts.symbols.iter().filter(|it| it.kind == Kind::Import);
        let imported: FxHashSet<&str> = imported.map(|it| facts.text(it.name)).collect();
        let links = file.resolution.links.iter().filter(|link| !link.role.is_possible());
        let own: FxHashMap<ExprId, Decl<'g>> =
            links.filter_map(|link| Some((link.expr, self.graph.decl(link.target)?))).collect();
        let references = (0..facts.exprs.len() as u32).map(ExprId).filter(|&id| match facts.expr(id) {
            Expr::Bound { symbol, .. } => !facts.symbol(symbol).kind.is_private_detail(),
            expr => matches!(expr, Expr::Name { .. } | Expr::Member { .. }),
        });
        let answer = |id: ExprId| {
            let (name, mut targets, mut is_outside) =
                (facts.reference_text(id), Vec::<Decl<'g>>::new(), true);
            let own = own.get(&id);
            let is_linked_member = own.is_some() && matches!(facts.expr(id), Expr::Member { .. });
            for &symbol in symbols.get(&facts.reference_span(id)?)? {
                let spelling = self.spellings.of(symbol);
                let defined = self.definitions.get(symbol).map_or(&[][..], Vec::as_slice);
                let is_meant = |it: &&Decl<'g>| {
                    it.name() == name || imported.contains(name) && it.name() == spelling.name
                };
                targets.extend(defined.iter().filter(is_meant));
                is_outside &= spelling.name == name && !self.own_packages.contains(&spelling.package);
                // scip-python takes a method that is called `set` for the built-in type.
                is_outside &= spelling.is_member || !is_linked_member;
            }
            // Another package of the repository is known to a compiler by its build's output, as if from outside.
            is_outside &= own.is_none_or(|it| self.covered.contains(&it.file.id));
            // A property's getter and setter are one symbol to a compiler.
            let slot = |it: &Decl<'_>| (it.file.id, it.file.facts.slot_of(it.id));
            if let Some(&accessor) = own.filter(|it| it.symbol().is(Flags::GETTER)) {
                targets.iter_mut().filter(|it| slot(it) == slot(&accessor)).for_each(|it| *it = accessor);
            }
            targets.sort_unstable();
            targets.dedup();
            (!targets.is_empty() || is_outside).then(|| Answer::new(id, &targets))
        };
        references.filter_map(answer).collect()
    }
}
