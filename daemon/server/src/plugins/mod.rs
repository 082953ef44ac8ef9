//! What the words in the main agent's `plugins` add to a hook's answer.
//!
//! A new plugin is a word of [`Plugin`], a file here, and an arm in [`Plugins::advise`]. If it needs an
//! event that is not wired yet, `client/setup` adds that.

mod impact_before_edit;
mod memory_on_start;
mod verify_on_stop;

use aracne_guard::Event;
use aracne_indexer::View;
use aracne_model::config::Plugin;

pub use self::memory_on_start::at_start;
pub use self::verify_on_stop::{at_stop, grant};
use crate::service::Service;

#[derive(Default)]
pub struct Plugins {
    impact: impact_before_edit::Told,
    calls: verify_on_stop::RunningCalls,
}

impl Plugins {
    /// Context for the agent, at any event but a start or a stop. A plugin that is unsure says nothing.
    pub fn advise(&self, service: &Service, view: &View, event: &Event) -> String {
        let advice = event.plugins(&view.config).into_iter().filter_map(|plugin| match plugin {
            Plugin::EditUpdateDb | Plugin::MemoryOnStart => None,
            Plugin::ImpactBeforeEdit => self.impact.advise(service, view, event),
            Plugin::VerifyOnStop => {
                self.calls.follow(service, view, event);
                None
            }
        });
        advice.collect::<Vec<_>>().join("\n\n")
    }
}
