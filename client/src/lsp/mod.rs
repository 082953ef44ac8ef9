//! The language server: an editor's conversation on stdin and stdout, forwarded to the service `Editor`.
//!
//! Invariant: every request gets exactly one reply. Answers come from the saved files; a buffer's text
//! only serves to carry positions across its unsaved lines.
//!
//! - `frames`, `uri`, `shapes`: the protocol's spelling of messages, paths and symbols.
//! - `workspace`, `drift`: paths and positions, between the editor and the daemon.
//! - `methods`: the requests.
//! - `diagnostics`: warnings, pushed.

mod diagnostics;
mod drift;
mod frames;
mod methods;
mod shapes;
mod uri;
mod workspace;

use std::collections::HashMap;
use std::path::PathBuf;
use std::pin::pin;
use std::rc::Rc;

use aracne_proto::{Hints, Place, platform, version};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::{AbortHandle, JoinSet, LocalSet};

use self::diagnostics::Diagnostics;
use self::workspace::Workspace;
use crate::bridge::rpc::{self, Fault, Message};
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::session::Session;

const NOT_INITIALIZED: i32 = -32002;
const CANCELLED: i32 = -32800;

/// Converses until `exit`, the end of the input or the editor's death. Gives the exit code.
pub async fn converse(shared: &Shared, possible: bool) -> Result<i32> {
    let mut conversation = Conversation {
        shared,
        possible,
        stage: Stage::New,
        workspace: None,
        running: HashMap::new(),
        tasks: JoinSet::new(),
        diagnostics: None,
        edits: watch::Sender::new(()),
    };
    let outcome = LocalSet::new().run_until(conversation.run()).await;
    if let Some(workspace) = conversation.workspace.and_then(Rc::into_inner) {
        workspace.link.close().await;
    }
    outcome.map(|()| i32::from(conversation.stage != Stage::ShutDown))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    New,
    Serving,
    ShutDown,
}

struct Conversation<'s> {
    shared: &'s Shared,
    possible: bool,
    stage: Stage,
    /// Absent outside a repository.
    workspace: Option<Rc<Workspace>>,
    /// The requests that can still be cancelled, by ID.
    running: HashMap<Value, AbortHandle>,
    tasks: JoinSet<Result<()>>,
    diagnostics: Option<AbortHandle>,
    edits: watch::Sender<()>,
}

impl Conversation<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut bodies = frames::incoming();
        let mut editor_died = pin!(platform::parent_died());
        loop {
            let body = tokio::select! {
                body = bodies.recv() => body,
                Some(Ok(sent)) = self.tasks.join_next() => {
                    sent?;
                    continue;
                }
                () = &mut editor_died => None,
            };
            let Some(body) = body.transpose().map_err(Error::cannot("read the editor's message"))? else {
                return Ok(());
            };
            let not_json = |error| Message::Invalid { id: Value::Null, fault: Fault::not_json(error) };
            match serde_json::from_slice::<Value>(&body).map_or_else(not_json, Message::from) {
                Message::Request { id, method, params } => self.request(id, method, params).await?,
                Message::Notification { method, .. } if method == "exit" => return Ok(()),
                Message::Notification { method, params } => self.notification(&method, &params)?,
                Message::Invalid { id, fault } => frames::send(&rpc::reply(id, Err(fault)))?,
                Message::Response => {}
            }
        }
    }

    async fn request(&mut self, id: Value, method: String, mut params: Value) -> Result<()> {
        let outcome = match (self.stage, method.as_str(), self.workspace.clone()) {
            (Stage::New, "initialize", _) => Ok(self.initialize(&mut params)?),
            (Stage::New, ..) => Err(Fault::new(NOT_INITIALIZED, "send `initialize` first")),
            (Stage::ShutDown, ..) => Err(Fault::invalid_request("only `exit` may follow `shutdown`")),
            (_, "initialize", _) => Err(Fault::invalid_request("`initialize` was sent already")),
            (_, "shutdown", _) => {
                self.stage = Stage::ShutDown;
                self.diagnostics.iter().for_each(AbortHandle::abort);
                while self.tasks.join_next().await.is_some() {}
                Ok(Value::Null)
            }
            (.., None) => Err(Fault::unknown_method(&method)),
            (.., Some(workspace)) => {
                self.running.retain(|_, request| !request.is_finished());
                let key = id.clone();
                let task = self.tasks.spawn_local(async move {
                    frames::send(&rpc::reply(id, methods::answer(&workspace, &method, &params).await))
                });
                self.running.insert(key, task);
                return Ok(());
            }
        };
        frames::send(&rpc::reply(id, outcome))
    }

    /// Asks no daemon, so the editor never waits for a scan.
    fn initialize(&mut self, params: &mut Value) -> Result<Value> {
        self.stage = Stage::Serving;
        let capabilities = params.get_mut("capabilities").map(Value::take).unwrap_or_default();
        match self.open(params, capabilities) {
            Ok(workspace) => self.workspace = Some(Rc::new(workspace)),
            Err(why) => frames::warn(why)?,
        }
        let capabilities = self.workspace.as_deref().map_or(json!({}), methods::capabilities);
        Ok(
            json!({ "capabilities": capabilities, "serverInfo": { "name": "aracne", "version": version::current() } }),
        )
    }

    fn open(&self, params: &Value, capabilities: Value) -> Result<Workspace> {
        let uris = [&params["workspaceFolders"][0]["uri"], &params["rootUri"]];
        let named = uris.into_iter().find_map(|it| uri::to_path(it.as_str()?));
        let working_folder = platform::working_folder().map_err(Error::cannot("find the working folder"))?;
        let folder =
            working_folder.join(named.or(params["rootPath"].as_str().map(PathBuf::from)).unwrap_or_default());
        let real =
            dunce::canonicalize(&folder).map_err(Error::cannot(format!("open {}", folder.display())))?;
        let (root, db) =
            (self.shared.root.as_ref().map(|root| working_folder.join(root)), self.shared.db.as_deref());
        let place = Place::find(&real, Hints { root: root.as_deref(), db: None, creates: false })?;
        let session = Session::at(self.shared, Hints { root: Some(&place.root), db, creates: false })?;
        Ok(Workspace::new(session, &folder, capabilities, self.possible))
    }

    fn notification(&mut self, method: &str, params: &Value) -> Result<()> {
        let Some(workspace) = self.workspace.as_ref().filter(|_| self.stage == Stage::Serving) else {
            return Ok(());
        };
        let document = &params["textDocument"];
        match method {
            "initialized" if self.diagnostics.is_none() => {
                let diagnostics = Diagnostics::new(workspace.clone(), self.edits.subscribe());
                self.diagnostics = Some(self.tasks.spawn_local(diagnostics.keep_current()));
            }
            "$/cancelRequest" => {
                if let Some(request) = self.running.remove(&params["id"]).filter(|it| !it.is_finished()) {
                    request.abort();
                    frames::send(&rpc::reply(params["id"].clone(), Err(Fault::new(CANCELLED, "cancelled"))))?;
                }
            }
            "textDocument/didOpen" => workspace.set_buffer(document, document["text"].as_str()),
            "textDocument/didChange" => {
                let last = params["contentChanges"].as_array().and_then(|changes| changes.last());
                // We asked for whole texts. Given only a part, we no longer know the buffer.
                let whole = last.filter(|change| change["range"].is_null());
                workspace.set_buffer(document, whole.and_then(|change| change["text"].as_str()));
            }
            "textDocument/didClose" => workspace.set_buffer(document, None),
            _ => {}
        }
        if method.starts_with("textDocument/") {
            self.edits.send_replace(());
        }
        Ok(())
    }
}
