//! What happens beside a call that takes long: a progress bar, and a check that the daemon is alive.

use std::io::{self, IsTerminal};
use std::time::Duration;

use aracne_proto::v1::{PingRequest, ProgressWhen, WatchProgressReply, WatchProgressRequest};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::time::{sleep, timeout};

use super::channel::Client;
use crate::error::Error;
use crate::output;

/// An answer that comes sooner than this needs no bar.
const QUIET: Duration = Duration::from_millis(200);
const PING_EVERY: Duration = Duration::from_secs(5);
const PING_WITHIN: Duration = Duration::from_secs(20);

/// Ends only if the daemon stops answering: a scan may rightly take any time, but a ping may not.
pub async fn accompany(mut client: Client, when: ProgressWhen) -> Error {
    if when != ProgressWhen::Always {
        sleep(QUIET).await;
    }
    let progress = show_progress(client.clone(), when);
    let silence = async {
        while timeout(PING_WITHIN, client.ping(PingRequest {})).await.is_ok() {
            sleep(PING_EVERY).await;
        }
    };
    tokio::pin!(silence);
    tokio::select! {
        _ = progress => silence.await,
        () = &mut silence => {}
    }
    Error::Failed(
        "the daemon does not answer: end the process named in .aracne/daemon.lock, or pass --no-daemon"
            .to_owned(),
    )
}

async fn show_progress(mut client: Client, when: ProgressWhen) -> tonic::Result<()> {
    let terminal = io::stderr().is_terminal();
    let request = WatchProgressRequest { when: when.into(), terminal };
    let mut updates = client.watch_progress(request).await?.into_inner();
    let mut bar = None;
    let mut last_tenth = None;
    while let Some(WatchProgressReply { done, total }) = updates.message().await? {
        if terminal {
            let bar = bar.get_or_insert_with(new_bar);
            bar.set_length(total);
            bar.set_position(done);
        } else {
            let tenth = (done * 10).checked_div(total);
            if std::mem::replace(&mut last_tenth, tenth) != tenth {
                output::note(format!("Indexing {done}/{total} files\n"));
            }
        }
    }
    Ok(())
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Indexing {wide_bar} {human_pos}/{human_len} files, {elapsed}");
    ProgressBar::no_length()
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}
