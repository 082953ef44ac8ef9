//! The requests that we answer. A new one is an arm in [`answer`] and a key in [`capabilities`].

use aracne_proto::v1::*;
use serde_json::{Value, json};
use tonic::{Code, Response};

use super::workspace::{ENCODINGS, Workspace};
use super::{frames, shapes};
use crate::bridge::rpc::Fault;
use crate::error::Error;
use crate::session::channel::Client;

const REQUEST_FAILED: i32 = -32803;
const SITES_SHOWN: usize = 10;
/// The protocol's `TextDocumentSyncKind.Full`.
const WHOLE_TEXT: u8 = 1;

enum Unanswered {
    /// The file is not indexed, or the line not saved: no error, and no result.
    Unknown,
    Fault(Fault),
}

type Outcome<T = Value> = Result<T, Unanswered>;

pub fn capabilities(workspace: &Workspace) -> Value {
    json!({
        "positionEncoding": ENCODINGS.iter().find(|(_, unit)| *unit == workspace.unit).map(|(name, _)| name),
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXT, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "hoverProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "callHierarchyProvider": true,
        "renameProvider": match workspace.capabilities["textDocument"]["rename"]["prepareSupport"].as_bool() {
            Some(true) => json!({ "prepareProvider": true }),
            _ => json!(true),
        },
    })
}

pub async fn answer(workspace: &Workspace, method: &str, params: &Value) -> Result<Value, Fault> {
    let outcome = match method {
        "textDocument/definition" => definition(workspace, params).await,
        "textDocument/references" => references(workspace, params).await,
        "textDocument/hover" => hover(workspace, params).await,
        "textDocument/documentSymbol" => outline(workspace, params).await,
        "workspace/symbol" => find(workspace, params).await,
        "textDocument/prepareCallHierarchy" => call_items(workspace, params).await,
        "callHierarchy/incomingCalls" => calls(workspace, params, false).await,
        "callHierarchy/outgoingCalls" => calls(workspace, params, true).await,
        "textDocument/prepareRename" => prepare_rename(workspace, params).await,
        "textDocument/rename" => rename(workspace, params).await,
        _ => return Err(Fault::unknown_method(method)),
    };
    outcome.or_else(|unanswered| match unanswered {
        Unanswered::Unknown => Ok(Value::Null),
        Unanswered::Fault(fault) => Err(fault),
    })
}

async fn definition(workspace: &Workspace, params: &Value) -> Outcome {
    let (_, reply) = symbol_at(workspace, params).await?;
    let meanings = reply.meanings.into_iter().filter(|it| workspace.possible || !it.possible);
    let mut positions = workspace.positions();
    Ok(meanings.filter_map(|it| it.symbol).map(|it| positions.location(&it.path, it.name_range)).collect())
}

async fn references(workspace: &Workspace, params: &Value) -> Outcome {
    let (target, possible) = (Some(target(workspace, params)?), workspace.possible);
    let request = SymbolReferencesRequest { target, unit: workspace.unit.into(), possible };
    let reply =
        ask(workspace, async |daemon| daemon.editor().symbol_references(request.clone()).await).await?;
    let with_declaration = params["context"]["includeDeclaration"] == true;
    let wanted = reply.references.iter().filter(|it| with_declaration || !it.is_declaration);
    let mut positions = workspace.positions();
    Ok(wanted.map(|it| positions.location(&it.path, it.range)).collect())
}

async fn hover(workspace: &Workspace, params: &Value) -> Outcome {
    let (path, reply) = symbol_at(workspace, params).await?;
    if reply.meanings.is_empty() {
        return Err(Unanswered::Unknown);
    }
    let is_markdown = workspace.capabilities["textDocument"]["hover"]["contentFormat"][0] == "markdown";
    let range = workspace.positions().range(&path, reply.name_range);
    Ok(json!({ "contents": shapes::hover(&reply.meanings, is_markdown), "range": range }))
}

async fn outline(workspace: &Workspace, params: &Value) -> Outcome {
    let request = FileOutlineRequest { path: path(workspace, params)?, unit: workspace.unit.into() };
    let reply = ask(workspace, async |daemon| daemon.editor().file_outline(request.clone()).await).await?;
    let mut positions = workspace.positions();
    if workspace.capabilities["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true {
        return Ok(shapes::tree(&mut positions, &reply.entries));
    }
    let symbols = reply.entries.into_iter().filter_map(|entry| entry.symbol);
    Ok(symbols.map(|symbol| shapes::information(&mut positions, &symbol)).collect())
}

async fn find(workspace: &Workspace, params: &Value) -> Outcome {
    let query = text(&params["query"], "query")?;
    let request = FindSymbolsRequest { query, unit: workspace.unit.into(), limit: 0 };
    let reply = ask(workspace, async |daemon| daemon.editor().find_symbols(request.clone()).await).await?;
    let mut positions = workspace.positions();
    Ok(reply.symbols.iter().map(|symbol| shapes::information(&mut positions, symbol)).collect())
}

/// The nodes that the name at the cursor means or, on no name, the node around it.
async fn call_items(workspace: &Workspace, params: &Value) -> Outcome {
    let (_, reply) = symbol_at(workspace, params).await?;
    let meant = reply.meanings.into_iter().filter_map(|it| Some((it.symbol?, it.possible)));
    let mut nodes: Vec<_> = meant.filter(|(symbol, _)| !symbol.id.is_empty()).collect();
    if reply.name_range.is_none() {
        nodes.extend(reply.enclosing.map(|symbol| (symbol, false)));
    }
    let mut positions = workspace.positions();
    Ok(nodes.iter().map(|(symbol, possible)| shapes::call_item(&mut positions, symbol, *possible)).collect())
}

async fn calls(workspace: &Workspace, params: &Value, outgoing: bool) -> Outcome {
    let id = text(&params["item"]["data"]["id"], "item.data.id")?;
    let target = Some(SymbolTarget { id, ..SymbolTarget::default() });
    let request = SymbolCallsRequest { target, unit: workspace.unit.into(), outgoing };
    let reply = ask(workspace, async |daemon| daemon.editor().symbol_calls(request.clone()).await).await?;
    let mut positions = workspace.positions();
    let calls = reply.calls.iter().filter(|call| workspace.possible || !call.possible).filter_map(|call| {
        let item = shapes::call_item(&mut positions, call.symbol.as_ref()?, call.possible);
        let sites: Value = call.sites.iter().map(|&site| positions.range(&call.path, Some(site))).collect();
        let end = if outgoing { "to" } else { "from" };
        Some(json!({ end: item, "fromRanges": sites }))
    });
    Ok(calls.collect())
}

async fn prepare_rename(workspace: &Workspace, params: &Value) -> Outcome {
    let (path, reply) = symbol_at(workspace, params).await?;
    let range = reply
        .name_range
        .filter(|_| reply.meanings.iter().any(|it| !it.possible))
        .ok_or(Unanswered::Unknown)?;
    Ok(workspace.positions().range(&path, Some(range)))
}

async fn rename(workspace: &Workspace, params: &Value) -> Outcome {
    let failed = |why: String| Unanswered::Fault(Fault::new(REQUEST_FAILED, why));
    // An unsaved line may hold a use that the daemon has not seen.
    if let Some(path) = workspace.unsaved() {
        return Err(failed(format!("save {path} first: a rename works on the saved files")));
    }
    let name = text(&params["newName"], "newName")?;
    let request =
        RenameEditsRequest { target: Some(target(workspace, params)?), unit: workspace.unit.into(), name };
    let answer =
        workspace.link.ask(async |daemon| daemon.refactoring().rename_edits(request.clone()).await).await;
    let reply = answer.and_then(|it| Ok(it?)).map_err(|error| failed(error.to_string()))?;
    let edit = shapes::workspace_edit(workspace, &reply.files).map_err(failed)?;
    let doubtful = reply
        .leftovers
        .iter()
        .filter(|it| it.kind == "possible")
        .map(|it| format!("{}:{}", it.path, it.line));
    let doubtful: Vec<String> = doubtful.collect();
    if !doubtful.is_empty() {
        let (count, first) = (doubtful.len(), doubtful[..doubtful.len().min(SITES_SHOWN)].join(", "));
        frames::warn(Error::Failed(format!("{count} use(s) may mean it, and were not renamed: {first}")))
            .map_err(|error| failed(error.to_string()))?;
    }
    Ok(edit)
}

/// With the path that was asked about.
async fn symbol_at(workspace: &Workspace, params: &Value) -> Outcome<(String, SymbolAtReply)> {
    let target = target(workspace, params)?;
    let request = SymbolAtRequest { target: Some(target.clone()), unit: workspace.unit.into() };
    Ok((target.path, ask(workspace, async |daemon| daemon.editor().symbol_at(request.clone()).await).await?))
}

async fn ask<R>(
    workspace: &Workspace,
    send: impl AsyncFn(&mut Client) -> tonic::Result<Response<R>>,
) -> Outcome<R> {
    let failed = |error: Error| Unanswered::Fault(Fault::new(REQUEST_FAILED, error.to_string()));
    workspace.link.ask(send).await.map_err(failed)?.map_err(|status| match status.code() {
        Code::InvalidArgument => Unanswered::Unknown,
        _ => failed(status.into()),
    })
}

fn target(workspace: &Workspace, params: &Value) -> Outcome<SymbolTarget> {
    let count = |name: &str| {
        let count = params["position"][name].as_u64().and_then(|count| u32::try_from(count).ok());
        count.ok_or_else(|| invalid(format!("`position.{name}` must be a whole number, from 0")))
    };
    let (line, character) = (count("line")?, count("character")?);
    workspace.positions().target(path(workspace, params)?, line, character).ok_or(Unanswered::Unknown)
}

fn path(workspace: &Workspace, params: &Value) -> Outcome<String> {
    text(&params["textDocument"]["uri"], "textDocument.uri")?;
    workspace.path_of(&params["textDocument"]).ok_or(Unanswered::Unknown)
}

fn text(value: &Value, name: &str) -> Outcome<String> {
    value.as_str().map(str::to_owned).ok_or_else(|| invalid(format!("`{name}` must be a string")))
}

fn invalid(why: String) -> Unanswered {
    Unanswered::Fault(Fault::invalid_params(why))
}
