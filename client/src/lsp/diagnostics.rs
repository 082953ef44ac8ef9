//! Warnings, pushed to the editor whenever any program changes a file.
//!
//! Invariant: the editor shows no warning of a daemon that we have lost.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use aracne_proto::v1::{ChangesRequest, FileWarningsRequest, file_warnings_reply::Entry};
use aracne_proto::version;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::sleep;
use tonic::Status;

use super::frames;
use super::workspace::Workspace;
use crate::error::{Error, Result};
use crate::session::{is_lost, launch};

const RETRY_AFTER: Duration = Duration::from_secs(1);
/// The protocol's `DiagnosticSeverity`.
const WARNING: u8 = 2;
const HINT: u8 = 4;

pub struct Diagnostics {
    workspace: Rc<Workspace>,
    /// Changes whenever the editor opens, edits, saves or closes a buffer.
    edits: watch::Receiver<()>,
    standing: Vec<Entry>,
    /// What the editor has, by path: under which URI, and the list.
    published: BTreeMap<String, (String, Vec<Value>)>,
    /// The last failure that the user was shown.
    complaint: String,
}

impl Diagnostics {
    pub fn new(workspace: Rc<Workspace>, edits: watch::Receiver<()>) -> Diagnostics {
        Diagnostics {
            workspace,
            edits,
            standing: Vec::new(),
            published: BTreeMap::new(),
            complaint: String::new(),
        }
    }

    /// Ends only if the editor cannot be written to.
    pub async fn keep_current(mut self) -> Result<()> {
        loop {
            let (error, restarts) = match self.follow().await {
                Ok(status) if version::is_leaving(&status) => (None, false),
                Ok(status) if is_lost(&status) => (None, true),
                Ok(status) => (Some(Error::from(status)), false),
                Err(error) => (Some(error), false),
            };
            self.standing.clear();
            self.publish()?;
            if let Some(text) = error.map(|error| error.to_string()).filter(|text| *text != self.complaint) {
                frames::warn(&text)?;
                self.complaint = text;
            }
            // A daemon that was told to stop stays stopped until somebody needs one.
            self.edits.mark_unchanged();
            sleep(RETRY_AFTER).await;
            while !restarts
                && self.edits.has_changed().is_ok_and(|it| !it)
                && launch::connect(&self.workspace.place).await.is_err()
            {
                sleep(RETRY_AFTER).await;
            }
        }
    }

    /// Follows one daemon, and gives the reason why that ended.
    async fn follow(&mut self) -> Result<Status> {
        let workspace = self.workspace.clone();
        let watching =
            workspace.link.ask(async |daemon| daemon.editor().watch(ChangesRequest { since: 0 }).await);
        let mut changes = match watching.await? {
            Ok(changes) => changes,
            Err(status) => return Ok(status),
        };
        let (unit, possible) = (workspace.unit.into(), workspace.possible);
        let request = FileWarningsRequest { path: String::new(), unit, possible };
        loop {
            let change = tokio::select! {
                change = changes.message() => change,
                Ok(()) = self.edits.changed() => {
                    self.publish()?;
                    continue;
                }
            };
            let listed = match change {
                Ok(Some(_)) => {
                    workspace
                        .link
                        .ask(async |daemon| daemon.editor().file_warnings(request.clone()).await)
                        .await?
                }
                Ok(None) => Err(version::leaving("the stream ended")),
                Err(status) => Err(status),
            };
            match listed {
                Ok(reply) => self.standing = reply.entries,
                Err(status) => return Ok(status),
            }
            self.complaint.clear();
            self.publish()?;
        }
    }

    /// Sends each file's list that differs from what the editor has.
    fn publish(&mut self) -> Result<()> {
        let mut positions = self.workspace.positions();
        let mut current = BTreeMap::new();
        for (warning, sites) in self.standing.iter().filter_map(|it| Some((it.warning.as_ref()?, &it.sites)))
        {
            let path = &warning.path;
            let (_, list) =
                current.entry(path.clone()).or_insert_with(|| (self.workspace.uri_of(path), Vec::new()));
            list.extend(sites.iter().map(|&site| {
                json!({
                    "range": positions.range(path, Some(site)),
                    "severity": if warning.possible { HINT } else { WARNING },
                    "source": "aracne",
                    "code": warning.kind,
                    "message": warning.message,
                })
            }));
        }
        let send = |uri: &str, list: &[Value]| {
            frames::notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": list }))
        };
        for (path, (uri, _)) in &self.published {
            if current.get(path).is_none_or(|(now, _)| now != uri) {
                send(uri, &[])?;
            }
        }
        for (_, (uri, list)) in current.iter().filter(|&(path, now)| self.published.get(path) != Some(now)) {
            send(uri, list)?;
        }
        self.published = current;
        Ok(())
    }
}
