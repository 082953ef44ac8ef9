//! End-to-end tests: the real binaries, run as a user runs them. Each module is one subject.

pub mod harness;
pub mod hosts;

mod analysis;
mod api;
mod architecture;
mod artifacts;
mod builds;
mod command_line;
mod configuration;
mod daemon_life;
mod descriptions;
mod edit;
mod edit_safety;
mod editors;
mod faults;
mod freshness;
mod gates;
mod grep;
mod grep_against_rg;
mod indexing;
mod listing;
mod lookup;
mod mcp;
mod memory;
mod native_languages;
mod packaging;
mod precise;
mod random_edits;
mod read;
mod read_context;
mod search;
mod setup;
mod shell;
mod stored_state;
mod warning_history;
mod warnings;
