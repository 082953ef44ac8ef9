//! What is remembered between events: in memory only, and of the latest conversations only.

use std::collections::VecDeque;
use std::path::PathBuf;

use aracne_shell::Told;

use crate::event::{Event, Tool};

const MAX_CONVERSATIONS: usize = 64;
const MAX_RUNNING_CALLS: usize = 64;

struct Conversation {
    session: Option<String>,
    agent: Option<String>,
    told: Told,
}

#[derive(Default)]
pub struct Conversations {
    /// The most recent last.
    all: VecDeque<Conversation>,
    /// By tool call, where its shell started. After a `cd`, Claude Code reports where it ended.
    folders: VecDeque<(String, PathBuf)>,
}

impl Conversations {
    /// A compacted or cleared conversation has lost what it was told.
    pub fn start(&mut self, event: &Event) {
        if event.raw.source.as_deref() != Some("resume") {
            self.all.retain(|it| it.session != event.raw.session_id);
        }
    }

    pub fn note_folder(&mut self, event: &Event) {
        if let (Tool::Shell { .. }, Some(call)) = (&event.tool, &event.raw.tool_use_id) {
            self.folders.truncate(MAX_RUNNING_CALLS - 1);
            self.folders.push_front((call.clone(), event.folder.clone()));
        }
    }

    /// What the event's conversation was told, and the folder that its tool started in.
    pub fn recall(&self, event: &Event) -> (Told, PathBuf) {
        let started = self.folders.iter().find(|(call, _)| event.raw.tool_use_id.as_ref() == Some(call));
        let told = self.position(event).map(|at| self.all[at].told.clone());
        (told.unwrap_or_default(), started.map_or(&event.folder, |(_, folder)| folder).clone())
    }

    pub fn keep(&mut self, event: &Event, draft: Told) {
        let known = self.position(event).and_then(|at| self.all.remove(at));
        let mut told = known.map(|conversation| conversation.told).unwrap_or_default();
        told.keep(draft);
        if self.all.len() == MAX_CONVERSATIONS {
            self.all.pop_front();
        }
        let (session, agent) = (event.raw.session_id.clone(), event.raw.agent_id.clone());
        self.all.push_back(Conversation { session, agent, told });
    }

    fn position(&self, event: &Event) -> Option<usize> {
        self.all.iter().rposition(|it| it.session == event.raw.session_id && it.agent == event.raw.agent_id)
    }
}
