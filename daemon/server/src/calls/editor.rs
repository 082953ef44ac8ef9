//! The calls of the service `Editor` that ask about code.

use aracne_indexer::View;
use aracne_navigate::{Meaning, Navigator, Position, Range, Spot, Symbol, Unit};
use aracne_proto::v1::*;
use aracne_topology::Decl;

use super::{each, query, warnings};
use crate::service::{Failure, Service};

/// How many symbols a search gives, unless the caller says.
const FOUND: usize = 200;

type Outcome<T> = Result<T, Failure>;

pub fn symbol_at(view: &View, request: &SymbolAtRequest) -> Outcome<SymbolAtReply> {
    let mut navigator = navigator(view, request.unit());
    let spot = spot(&mut navigator, &request.target)?;
    let mut meanings = Vec::new();
    for Meaning { decl, possible } in spot.meanings {
        meanings.push(symbol_at_reply::Meaning { symbol: Some(symbol(&mut navigator, decl)?), possible });
    }
    let enclosing = spot.enclosing.map(|node| symbol(&mut navigator, node)).transpose()?;
    Ok(SymbolAtReply { meanings, name_range: spot.name.map(range), enclosing })
}

pub fn references(view: &View, request: &SymbolReferencesRequest) -> Outcome<SymbolReferencesReply> {
    let mut navigator = navigator(view, request.unit());
    let meanings = spot(&mut navigator, &request.target)?.meanings;
    let mut references = Vec::new();
    for site in navigator.references(&meanings)?.into_iter().filter(|it| request.possible || !it.possible) {
        references.push(symbol_references_reply::Reference {
            path: site.file.path.to_string(),
            range: Some(range(navigator.range(site.file, site.span)?)),
            is_declaration: site.is_declaration,
            possible: site.possible,
        });
    }
    Ok(SymbolReferencesReply { references })
}

pub fn calls(view: &View, request: &SymbolCallsRequest) -> Outcome<SymbolCallsReply> {
    let mut navigator = navigator(view, request.unit());
    let find = if request.outgoing { aracne_analysis::callees } else { aracne_analysis::callers };
    let mut calls = Vec::new();
    for Meaning { decl, possible } in spot(&mut navigator, &request.target)?.meanings {
        for call in find(&view.graph, decl) {
            let file = if request.outgoing { decl.file } else { call.other.file };
            let sites = call.sites.iter().map(|&span| navigator.range(file, span).map(range));
            calls.push(symbol_calls_reply::Call {
                sites: sites.collect::<Result<_, _>>()?,
                symbol: Some(symbol(&mut navigator, call.other)?),
                path: file.path.to_string(),
                possible: possible || call.possible,
            });
        }
    }
    Ok(SymbolCallsReply { calls })
}

pub fn find(view: &View, request: &FindSymbolsRequest) -> Outcome<FindSymbolsReply> {
    let mut navigator = navigator(view, request.unit());
    let found = aracne_navigate::find(&view.graph, &request.query);
    let limit = if request.limit == 0 { FOUND } else { request.limit as usize };
    let symbols = found.iter().take(limit).map(|&decl| symbol(&mut navigator, decl));
    let more = found.len().saturating_sub(limit) as u64;
    Ok(FindSymbolsReply { symbols: symbols.collect::<Outcome<_>>()?, more })
}

pub fn outline(view: &View, request: &FileOutlineRequest) -> Outcome<FileOutlineReply> {
    let mut navigator = navigator(view, request.unit());
    let mut entries = Vec::new();
    for (decl, depth) in aracne_navigate::outline(navigator.file(&request.path)?) {
        entries.push(file_outline_reply::Entry { symbol: Some(symbol(&mut navigator, decl)?), depth });
    }
    Ok(FileOutlineReply { entries })
}

pub fn warnings(service: &Service, view: &View, request: &FileWarningsRequest) -> Outcome<FileWarningsReply> {
    let mut navigator = navigator(view, request.unit());
    let only = (!request.path.is_empty()).then(|| navigator.file(&request.path)).transpose()?;
    let mut entries = Vec::new();
    for (warning, starts) in service.warnings.with_sites(&view.graph, only.map(|file| &*file.path)) {
        let mut warning = warnings::typed(warning);
        let file = view.graph.file_at(&warning.path).filter(|_| request.possible || !warning.possible);
        let Some(file) = file else { continue };
        let sites = navigator.name_ranges(file, starts.into_iter())?;
        warning.lines = sites.iter().map(|site| site.start.line).collect();
        warning.lines.dedup();
        entries.push(file_warnings_reply::Entry { warning: Some(warning), sites: each(sites, range) });
    }
    Ok(FileWarningsReply { entries })
}

fn navigator(view: &View, columns: ColumnUnit) -> Navigator<'_> {
    Navigator::new(query(view, &None), unit(columns))
}

pub fn unit(columns: ColumnUnit) -> Unit {
    match columns {
        ColumnUnit::Bytes => Unit::Bytes,
        ColumnUnit::Utf16 => Unit::Utf16,
        ColumnUnit::CodePoints => Unit::CodePoints,
    }
}

fn spot<'g>(navigator: &mut Navigator<'g>, target: &Option<SymbolTarget>) -> Outcome<Spot<'g>> {
    match target {
        Some(SymbolTarget { path, position: Some(TextPosition { line, column }), id }) if id.is_empty() => {
            Ok(navigator.at(path, Position { line: *line, column: *column })?)
        }
        Some(SymbolTarget { position: None, id, .. }) if !id.is_empty() => Ok(navigator.by_id(id)?),
        _ => Err(Failure::BadRequest("a target is either a path and a position, or an ID".to_owned())),
    }
}

fn symbol<'g>(navigator: &mut Navigator<'g>, decl: Decl<'g>) -> Outcome<SourceSymbol> {
    let Symbol { id, name, kind, container, path, range: whole, name_range, signature, description } =
        navigator.symbol(decl)?;
    let (kind, range, name_range) = (kind.to_owned(), Some(range(whole)), Some(range(name_range)));
    Ok(SourceSymbol { id, name, kind, container, path, range, name_range, signature, description })
}

pub fn range(Range { start, end }: Range) -> TextRange {
    let position = |Position { line, column }| Some(TextPosition { line, column });
    TextRange { start: position(start), end: position(end) }
}
