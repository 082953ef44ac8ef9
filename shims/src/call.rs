//! One event on its way: whose daemon it goes to, and what becomes of the reply.
//!
//! Invariant: outside a project that was set up there is no call, so nothing is started or created.

use std::collections::HashMap;
use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use aracne_proto::v1::hook_request::Harness;
use aracne_proto::v1::{AcknowledgeWarningsRequest, HookReply, HookRequest};
use aracne_proto::{Hints, Place};
use serde::Deserialize;

/// The daemon takes no larger request.
const MAX_EVENT_BYTES: u64 = 63 << 20;
/// A stop may run type checkers. `arac setup` gives the harness a longer limit still.
const STOP_PATIENCE_MS: u32 = 590_000;
/// A start may bring memories, from a daemon that has yet to start. The harness allows 5 s.
const START_PATIENCE_MS: u32 = 4000;
const GUARD_LOG: &str = "ARACNE_GUARD_LOG";

pub struct Call {
    pub place: Place,
    pub request: HookRequest,
}

/// As much of an event as says where it goes.
#[derive(Deserialize)]
struct Envelope {
    hook_event_name: String,
    cwd: Option<PathBuf>,
}

pub fn read_event() -> Option<Vec<u8>> {
    let mut event = Vec::with_capacity(16 * 1024);
    io::stdin().lock().take(MAX_EVENT_BYTES).read_to_end(&mut event).ok().map(|_| event)
}

impl Call {
    /// Nothing if the event is malformed, or its project was never set up. Only an event with a limit
    /// of its own has its `patience_ms` set.
    pub fn new(harness: Harness, event: Vec<u8>) -> Option<Call> {
        let envelope: Envelope = serde_json::from_slice(&event).ok()?;
        if envelope.hook_event_name.is_empty() {
            return None;
        }
        let project = env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
        let mut folders = [envelope.cwd.or_else(|| env::current_dir().ok()), project].into_iter().flatten();
        let place = folders.find_map(|folder| set_up_place(&folder))?;
        // All of them: the daemon's own are those of whichever shell started it, and any may hold a key.
        let variables = env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let environment: HashMap<_, _> = variables.collect();
        let patience_ms = match envelope.hook_event_name.as_str() {
            "Stop" => STOP_PATIENCE_MS,
            "SessionStart" | "session.start" => START_PATIENCE_MS,
            _ => 0,
        };
        Some(Call {
            place,
            request: HookRequest { harness: harness.into(), event, environment, patience_ms },
        })
    }

    /// Prints and logs a reply. Gives the request that counts its warnings as told, if any were printed.
    pub fn deliver(reply: HookReply) -> Option<AcknowledgeWarningsRequest> {
        let mut stdout = io::stdout().lock();
        stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush()).ok()?;
        if let Some(path) = env::var_os(GUARD_LOG).filter(|_| !reply.log.is_empty()) {
            let log = File::options().append(true).create(true).open(path);
            let _ = log.and_then(|mut log| log.write_all(reply.log.as_bytes()));
        }
        (!reply.warnings.is_empty()).then_some(AcknowledgeWarningsRequest { keys: reply.warnings })
    }
}

fn set_up_place(folder: &Path) -> Option<Place> {
    let place = Place::find(&dunce::canonicalize(folder).ok()?, Hints::default()).ok()?;
    let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    (place.state.is_dir() && home.is_none_or(|home| home != place.root)).then_some(place)
}
