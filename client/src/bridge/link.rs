//! The bridge's one connection to the daemon, shared by concurrent calls and renewed when lost.
//!
//! Invariant: a call that may write is sent again only if the daemon said that it did nothing.
//! Held by `a_write_whose_reply_is_lost_is_not_sent_again`.

use aracne_proto::v1::{
    CallToolReply, CallToolRequest, Caller, ListToolsReply, ListToolsRequest, PingRequest, ProgressWhen,
    ToolProfile,
};
use aracne_proto::version;
use tokio::sync::Mutex;
use tonic::{Code, Response};

use crate::error::{Error, Result};
use crate::session::channel::Client;
use crate::session::{ATTEMPTS, Session, damage, is_lost, waiting};

pub struct Link {
    /// Locked only to get a connection, never during a call.
    session: Mutex<Session>,
    caller: Option<Caller>,
    profile: Option<ToolProfile>,
}

pub enum Refusal {
    UnknownTool,
    Failed(Error),
}

/// What to do about a call whose connection broke before its reply.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IfLost {
    Repeat,
    Report,
}

impl Link {
    pub fn new(session: Session, profile: ToolProfile) -> Link {
        Link { profile: Some(profile), ..Link::without_tools(session) }
    }

    pub fn without_tools(mut session: Session) -> Link {
        session.progress = ProgressWhen::Never;
        // A model cannot know where its host started us, so its paths start at the root.
        let mut caller = session.caller().unwrap_or_default();
        caller.working_folder.clear();
        Link { session: Mutex::new(session), caller: Some(caller), profile: None }
    }

    /// For a call that is safe to repeat. The outer error is the connection's.
    pub async fn ask<R>(
        &self,
        send: impl AsyncFn(&mut Client) -> tonic::Result<Response<R>>,
    ) -> Result<tonic::Result<R>> {
        self.send(IfLost::Repeat, send).await
    }

    pub async fn list_tools(&self) -> Result<ListToolsReply> {
        let request = ListToolsRequest { caller: None, profile: self.profile.clone() };
        Ok(self.send(IfLost::Repeat, async |daemon| daemon.list_tools(request.clone()).await).await??)
    }

    pub async fn call_tool(
        &self,
        name: &str,
        arguments_json: String,
    ) -> std::result::Result<CallToolReply, Refusal> {
        let mut request = CallToolRequest {
            caller: self.caller.clone(),
            profile: self.profile.clone(),
            name: name.to_owned(),
            arguments_json,
            may_write: false,
        };
        // The daemon alone knows which tools write. Asking it also proves the connection.
        loop {
            let if_lost = if request.may_write { IfLost::Report } else { IfLost::Repeat };
            let sent = self.send(if_lost, async |daemon| daemon.call_tool(request.clone()).await).await;
            match sent.map_err(Refusal::Failed)? {
                Ok(reply) if reply.needs_may_write && !request.may_write => request.may_write = true,
                Ok(mut reply) => {
                    let notice = damage::take_notice(&self.session.lock().await.place);
                    reply.text.insert_str(0, &notice.unwrap_or_default());
                    return Ok(reply);
                }
                Err(status) if status.code() == Code::NotFound => return Err(Refusal::UnknownTool),
                Err(status) => return Err(Refusal::Failed(status.into())),
            }
        }
    }

    pub async fn close(self) {
        self.session.into_inner().close().await;
    }

    /// The outer error is the connection's, and the inner one the daemon's.
    async fn send<R>(
        &self,
        if_lost: IfLost,
        send: impl AsyncFn(&mut Client) -> tonic::Result<Response<R>>,
    ) -> Result<tonic::Result<R>> {
        let mut client = self.session.lock().await.connected().await?;
        let mut attempt = 1;
        loop {
            let silence = waiting::accompany(client.clone(), ProgressWhen::Never);
            let status = tokio::select! {
                biased;
                reply = send(&mut client) => match reply {
                    Ok(reply) => return Ok(Ok(reply.into_inner())),
                    Err(status) => status,
                },
                error = silence => return Err(if_lost.explain(error)),
            };
            let did_nothing = version::is_leaving(&status);
            if !did_nothing && !is_lost(&status) {
                return Ok(Err(status));
            }
            if attempt == ATTEMPTS || (!did_nothing && if_lost == IfLost::Report) {
                return Err(if_lost.explain(status.into()));
            }
            client = self.renewed().await?;
            attempt += 1;
        }
    }

    /// A connection that answers. Of the calls that lost the old one, only the first has to make it.
    async fn renewed(&self) -> Result<Client> {
        let mut session = self.session.lock().await;
        let ping = async |daemon: &mut Client| Ok(daemon.ping(PingRequest {}).await?.map(|_| daemon.clone()));
        match session.call(ping).await {
            Err(_) if session.abandon_child() => session.call(ping).await,
            outcome => outcome,
        }
    }
}

impl IfLost {
    fn explain(self, error: Error) -> Error {
        match self {
            IfLost::Repeat => error,
            IfLost::Report => {
                Error::Failed(format!("{error}. The change may have been made: check before asking again."))
            }
        }
    }
}
