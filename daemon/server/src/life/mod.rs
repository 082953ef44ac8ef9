//! The daemon's life: claim a repository, serve it, and leave for a named reason.
//!
//! Invariant: the lock is held from before the socket exists until the process ends, so whoever
//! finds it free knows that the index is saved. No exit takes longer than [`EXIT_WITHIN`].

mod claim;
mod log;
mod vitals;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io, process, thread};

use aracne_proto::platform::{self, Listener};
use aracne_proto::{Place, version};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tracing::{Level, info, warn};

use self::claim::{Anchor, Claim};
pub use self::vitals::{Activity, Reason, Vitals};
use crate::grpc;
use crate::service::Service;

/// How often we look for a reason to leave.
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// How long requests in hand may take once we are leaving.
const FINISH_WITHIN: Duration = Duration::from_secs(3);
const EXIT_WITHIN: Duration = Duration::from_secs(30);

/// Serves a socket until there is a reason to leave. In the foreground, idleness is none.
pub async fn run_daemon(place: Place, foreground: bool) -> io::Result<Infallible> {
    let termination = platform::termination()?;
    let (claim, listener) = Claim::take(&place)?;
    if foreground {
        log::to_stderr(Level::INFO)
    } else {
        log::to_file(&place)
    }
    let (root, socket) = (place.root.display(), claim.socket().display());
    info!("aracd {} (pid {}) serves {root} on {socket}", version::current(), process::id());
    let service = Service::open(place, Vitals::new(Some(claim)))?;

    let mut connections = JoinSet::new();
    tokio::select! {
        () = accept(&listener, &service, &mut connections) => {}
        () = service.vitals.until_leaving() => {}
        () = termination => service.vitals.leave(Reason::Signalled),
        reason = find_reason(&service, foreground) => service.vitals.leave(reason),
    }
    if let Some(claim) = &service.vitals.claim {
        claim.withdraw(listener);
    }
    finish(&service, connections).await
}

/// Serves the parent over stdin and stdout. It takes no lock, so it can run beside a daemon.
pub async fn run_child(place: Place) -> io::Result<Infallible> {
    log::to_stderr(Level::ERROR);
    // Ctrl-C reaches a child too, and its jobs only through it.
    let termination = platform::termination()?;
    // Where nothing can be written, the index is simply not saved.
    let _ = place.create_state_folder();
    let service = Service::open(place, Vitals::new(None))?;
    let mut connections = JoinSet::new();
    connections.spawn(grpc::serve(tokio::io::join(tokio::io::stdin(), tokio::io::stdout()), service.clone()));
    tokio::select! {
        _ = connections.join_next() => service.vitals.leave(Reason::ParentLeft),
        () = termination => service.vitals.leave(Reason::ParentLeft),
        () = service.vitals.until_leaving() => {}
    }
    finish(&service, connections).await
}

async fn accept(listener: &Listener, service: &Arc<Service>, connections: &mut JoinSet<()>) {
    loop {
        match listener.accept().await {
            Ok(stream) => drop(connections.spawn(grpc::serve(stream, service.clone()))),
            Err(error) => {
                // Most likely we are out of descriptors, which closing connections will give back.
                warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn find_reason(service: &Service, foreground: bool) -> Reason {
    let vitals = &service.vitals;
    let program = env::current_exe().ok().map(|path| Anchor::at(&path));
    loop {
        sleep(CHECK_EVERY).await;
        if !vitals.root_is_in_place() {
            return Reason::RootGone;
        }
        if vitals.claim.as_ref().is_some_and(|claim| !claim.socket_is_in_place()) {
            return Reason::SocketGone;
        }
        let idle = vitals.idle_for();
        if foreground || idle < CHECK_EVERY {
            continue;
        }
        let limit = service.indexer.latest().config.daemon.idle_minutes;
        if limit > 0.0 && idle.as_secs_f64() >= limit * 60.0 {
            return Reason::Idle;
        }
        if program.as_ref().is_some_and(|program| !program.holds()) {
            return Reason::ProgramReplaced;
        }
    }
}

/// Ends the process, leaving the kernel to release the lock and the memory.
async fn finish(service: &Service, mut connections: JoinSet<()>) -> ! {
    let reason = service.vitals.leaving();
    info!("stopping: {}", reason.map_or("", Reason::words));
    thread::spawn(|| {
        thread::sleep(EXIT_WITHIN);
        warn!("gave up on saving the index");
        process::exit(1);
    });
    service.filler.stop();
    service.jobs.close();
    let _ = timeout(FINISH_WITHIN, async { while connections.join_next().await.is_some() {} }).await;
    // Saving under a root that has gone would bring its folder back, or write into a stranger's.
    if reason != Some(Reason::ParentLeft) && service.vitals.root_is_in_place() {
        service.flush();
    }
    process::exit(0)
}
