//! `arac-hook`: carries a harness's event to the daemon, and its answer back.
//!
//! Invariant: it never breaks the agent's tool call. Unsure, late or failing, it prints nothing and
//! exits 0. It runs twice for each tool call, so it links no argument parser and starts no thread.

mod call;

use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, panic};

use aracne_proto::v1::HookReply;
use aracne_proto::v1::hook_request::Harness;
use aracne_proto::{Place, channel, lock, platform};
use tokio::time::{sleep, timeout};

pub use crate::call::{Call, read_event};

const PATIENCE_MS: u32 = 100;
/// How long an event with a limit of its own waits for a daemon to start.
const START_WITHIN: Duration = Duration::from_secs(10);

pub fn main() -> ! {
    panic::set_hook(Box::new(|_| process::exit(0)));
    let _ = relay();
    process::exit(0)
}

fn relay() -> Option<()> {
    let harness = match env::args().nth(1).as_deref() {
        None | Some("claude") => Harness::ClaudeCode,
        Some("opencode") => Harness::Opencode,
        Some(_) => return None,
    };
    let mut call = Call::new(harness, read_event()?)?;
    let chosen = env::var("ARACNE_HOOK_TIMEOUT_MS").ok().and_then(|text| text.parse().ok());
    let awaits_start = call.request.patience_ms > 0;
    call.request.patience_ms = call.request.patience_ms.max(chosen.unwrap_or(PATIENCE_MS));
    let patience = Duration::from_millis(call.request.patience_ms.into());

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().ok()?;
    runtime.block_on(async {
        let _ = exchange(call, patience, awaits_start).await;
        // Exiting with the runtime alive saves taking it apart.
        process::exit(0)
    })
}

async fn exchange(call: Call, patience: Duration, awaits_start: bool) -> Option<()> {
    let (mut client, reply) = timeout(patience, ask(call, awaits_start)).await.ok()??;
    let receipt = Call::deliver(reply)?;
    timeout(patience, client.acknowledge_warnings(receipt)).await.ok().map(drop)
}

async fn ask(Call { place, request }: Call, awaits_start: bool) -> Option<(channel::Client, HookReply)> {
    let connect = async || platform::connect(&place.socket()?).await.ok();
    let mut stream = connect().await;
    if stream.is_none() {
        start_daemon(&place);
        let start = Instant::now();
        while awaits_start && stream.is_none() && start.elapsed() < START_WITHIN {
            sleep(Duration::from_millis(10)).await;
            stream = connect().await;
        }
    }
    let mut client = channel::open(stream?).await.ok()?;
    let reply = client.hook(request).await.ok()?.into_inner();
    Some((client, reply))
}

/// Leaves the start-up lock and the waiting to the `arac` beside this program.
fn start_daemon(place: &Place) -> Option<()> {
    if lock::daemon_lives(place) {
        return None;
    }
    let this = env::current_exe().and_then(dunce::canonicalize).ok()?;
    let mut command = Command::new(this.with_file_name(format!("arac{}", env::consts::EXE_SUFFIX)));
    command.args(["daemon", "start", "--root"]).arg(&place.root);
    platform::detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()));
    command.spawn().ok().map(drop)
}
