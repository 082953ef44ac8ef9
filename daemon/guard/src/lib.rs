//! What to answer to each event of an agent's harness.
//!
//! Invariant: we grant nothing. No answer says `allow`, and no command that the user's rules could
//! refuse is rewritten. An event that is not understood gets no answer.
//!
//! - `event` and `reply`: each harness's JSON.
//! - before a tool: `rewrite`, within the user's `rules`; then `blocked`.
//! - `after` a tool: annotation, hints and warnings.
//! - `conversations`: what is remembered between events.
//! - `plugins`: what a plugin may ask of an event.

mod after;
mod blocked;
mod conversations;
mod event;
mod plugins;
mod reply;
mod rewrite;
mod rules;

use std::sync::{Mutex, MutexGuard, PoisonError};

use aracne_model::Outdated;
use aracne_proto::v1::HookReply;
use aracne_query::Query;
use aracne_shell::Line;

use crate::conversations::Conversations;
use crate::event::Tool;
pub use crate::event::{Event, Moment};
use crate::reply::Reply;

/// The warnings that the agent has not heard.
#[derive(Default)]
pub struct Untold {
    pub text: String,
    pub keys: Vec<String>,
    pub kinds: Vec<String>,
}

#[derive(Default)]
pub struct Guard {
    conversations: Mutex<Conversations>,
}

impl Guard {
    /// `untold` is asked only after a tool that may have changed a file. `advice` is the plugins' context.
    pub fn answer(
        &self,
        query: &Query<'_>,
        event: &Event,
        advice: String,
        untold: impl Fn() -> Result<Untold, Outdated>,
    ) -> Result<HookReply, Outdated> {
        let reply = match event.moment {
            Moment::Start => {
                self.conversations().start(event);
                Reply::default()
            }
            Moment::Stop => return Ok(HookReply::default()),
            Moment::Before => {
                self.conversations().note_folder(event);
                before(&Query { working_folder: &event.folder, ..*query }, event)?
            }
            Moment::After | Moment::AfterFailure => {
                let (mut told, folder) = self.conversations().recall(event);
                let reply =
                    after::answer(&Query { working_folder: &folder, ..*query }, event, &mut told, untold)?;
                if !event.is_late() {
                    self.conversations().keep(event, told);
                }
                reply
            }
        };
        Ok(Reply { advice, ..reply }.to(event))
    }

    fn conversations(&self) -> MutexGuard<'_, Conversations> {
        self.conversations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn before(query: &Query<'_>, event: &Event) -> Result<Reply, Outdated> {
    let blocked = event.blocked_tools(query.config);
    let Tool::Shell { command } = &event.tool else { return Ok(blocked::native(query, event, &blocked)) };
    if blocked.is_empty() && !rewrite::is_possible(query.config) {
        return Ok(Reply::default());
    }
    let line = Line::parse(command, query.working_folder);
    let edits = rewrite::edits(query, event, command, &line)?;
    Ok(match blocked::shell(query, event, &blocked, &line, &edits) {
        Some(reason) => Reply { denial: Some(reason), ..Reply::default() },
        None => Reply { command: rewrite::apply(command, &edits), ..Reply::default() },
    })
}
