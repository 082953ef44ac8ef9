//! The MCP bridge: a host's conversation on stdin and stdout, forwarded as stateless gRPC calls.
//!
//! Invariant: stdout holds only JSON-RPC messages, one a line. Every request that is not cancelled
//! gets one reply, and no input ends the bridge but the end of the input.
//!
//! - `input`: lines from stdin.
//! - `rpc`: JSON-RPC's envelopes.
//! - `methods`: MCP's methods, in each of its versions.
//! - `link`: the daemon, across its restarts.

mod input;
mod link;
mod methods;
pub mod rpc;

use std::collections::HashMap;
use std::pin::pin;
use std::rc::Rc;

use aracne_proto::platform;
use serde_json::Value;
use tokio::task::{AbortHandle, JoinHandle, JoinSet, LocalSet, spawn_local};

pub use self::link::Link;
use self::rpc::{Fault, Message};
use crate::error::Result;
use crate::output;

/// Converses until the input ends and is answered, or the host dies. With no `link`, there are no tools.
pub async fn converse(link: Option<Rc<Link>>) -> Result<()> {
    let conversation = Conversation { link, running: HashMap::new(), replies: JoinSet::new() };
    LocalSet::new().run_until(conversation.run()).await
}

struct Conversation {
    link: Option<Rc<Link>>,
    /// The requests that can still be cancelled, by ID.
    running: HashMap<Value, AbortHandle>,
    /// For each line, the task that awaits its replies and prints them.
    replies: JoinSet<Result<()>>,
}

impl Conversation {
    async fn run(mut self) -> Result<()> {
        let mut lines = input::lines();
        // A host's death usually ends our input, but not if another of its children has inherited the pipe.
        let mut host_died = pin!(platform::parent_died());
        let mut is_open = true;
        while is_open || !self.replies.is_empty() {
            tokio::select! {
                line = lines.recv(), if is_open => match line {
                    Some(line) => self.accept(line),
                    None => is_open = false,
                },
                Some(Ok(printed)) = self.replies.join_next() => printed?,
                () = &mut host_died => break,
            }
        }
        Ok(())
    }

    fn accept(&mut self, line: std::result::Result<Value, Fault>) {
        self.running.retain(|_, request| !request.is_finished());
        let (messages, is_batch) = match line {
            Ok(Value::Array(batch)) if !batch.is_empty() => {
                (batch.into_iter().map(Message::from).collect(), true)
            }
            Ok(single) => (vec![Message::from(single)], false),
            Err(fault) => (vec![Message::Invalid { id: Value::Null, fault }], false),
        };
        let pending: Vec<_> = messages.into_iter().filter_map(|message| self.start(message)).collect();
        self.replies.spawn_local(async move {
            let mut replies = Vec::new();
            for reply in pending {
                // A cancelled request has none.
                replies.extend(reply.await.ok());
            }
            match replies.as_slice() {
                [] => Ok(()),
                [only] if !is_batch => output::print(format!("{only}\n")),
                _ => output::print(format!("{}\n", Value::Array(replies))),
            }
        });
    }

    /// The task that works out this message's reply, if it is due one.
    fn start(&mut self, message: Message) -> Option<JoinHandle<Value>> {
        match message {
            Message::Request { id, method, params } => {
                let (link, key) = (self.link.clone(), id.clone());
                let task = spawn_local(async move {
                    rpc::reply(id, methods::answer(link.as_deref(), &method, &params).await)
                });
                self.running.insert(key, task.abort_handle());
                Some(task)
            }
            Message::Invalid { id, fault } => Some(spawn_local(async { rpc::reply(id, Err(fault)) })),
            Message::Notification { method, params } if method == "notifications/cancelled" => {
                // Dropping the call resets its stream, which is how the daemon hears of it.
                self.running.remove(&params["requestId"])?.abort();
                None
            }
            Message::Notification { .. } | Message::Response => None,
        }
    }
}
