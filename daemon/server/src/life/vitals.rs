//! What requests and the main loop know of each other: who is being served, and whether we are leaving.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::claim::Claim;

/// Why the daemon exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Asked,
    Signalled,
    Idle,
    NewerClient,
    ProgramReplaced,
    RootGone,
    SocketGone,
    ParentLeft,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Reason::Asked => "asked to stop",
            Reason::Signalled => "signalled to stop",
            Reason::Idle => "idle for daemon.idle_minutes",
            Reason::NewerClient => "a newer client called",
            Reason::ProgramReplaced => "aracd was replaced on disk",
            Reason::RootGone => "the repository or its index folder is gone",
            Reason::SocketGone => "the socket was removed",
            Reason::ParentLeft => "the parent hung up",
        }
    }
}

pub struct Vitals {
    /// Absent in a child that serves only its parent.
    pub claim: Option<Claim>,
    pub started: Instant,
    leaving: watch::Sender<Option<Reason>>,
    requests: AtomicUsize,
    last_active: Mutex<Instant>,
}

/// A request in hand. The daemon is not idle while one exists.
pub struct Activity(Arc<Vitals>);

impl Vitals {
    pub fn new(claim: Option<Claim>) -> Arc<Vitals> {
        let started = Instant::now();
        let leaving = watch::Sender::new(None);
        Arc::new(Vitals {
            claim,
            started,
            leaving,
            requests: AtomicUsize::new(0),
            last_active: started.into(),
        })
    }

    /// Begins the exit. The first reason stands.
    pub fn leave(&self, reason: Reason) {
        self.leaving.send_if_modified(|current| current.is_none() && current.replace(reason).is_none());
    }

    pub fn leaving(&self) -> Option<Reason> {
        *self.leaving.borrow()
    }

    pub async fn until_leaving(&self) {
        let _ = self.leaving.subscribe().wait_for(Option::is_some).await;
    }

    pub fn root_is_in_place(&self) -> bool {
        self.claim.as_ref().is_none_or(Claim::root_is_in_place)
    }

    pub fn begin_request(self: &Arc<Self>) -> Activity {
        self.requests.fetch_add(1, Ordering::Relaxed);
        Activity(self.clone())
    }

    pub fn idle_for(&self) -> Duration {
        match self.requests.load(Ordering::Relaxed) {
            0 => self.last_active.lock().unwrap_or_else(PoisonError::into_inner).elapsed(),
            _ => Duration::ZERO,
        }
    }
}

impl Drop for Activity {
    fn drop(&mut self) {
        *self.0.last_active.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
        self.0.requests.fetch_sub(1, Ordering::Relaxed);
    }
}
