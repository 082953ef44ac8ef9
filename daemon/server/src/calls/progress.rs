//! `WatchProgress`.

use std::sync::Arc;
use std::time::Duration;

use aracne_model::config::Progress;
use aracne_proto::v1::{ProgressWhen, WatchProgressReply, WatchProgressRequest};
use tokio::sync::mpsc;

use crate::service::Service;

const LOOK_EVERY: Duration = Duration::from_millis(50);
/// A scan of no more files than this is not worth a bar.
const FEW_FILES: u64 = 15;

/// Sends each step of a scan until the caller hangs up or the daemon leaves.
pub async fn report(
    service: Arc<Service>,
    request: WatchProgressRequest,
    replies: mpsc::Sender<tonic::Result<WatchProgressReply>>,
) {
    let when = match request.when() {
        ProgressWhen::Configured => service.indexer.latest().config.scan.progress,
        ProgressWhen::Auto => Progress::Auto,
        ProgressWhen::Always => Progress::Always,
        ProgressWhen::Never => Progress::Never,
    };
    let unshown = match when {
        Progress::Always => 0,
        Progress::Auto if request.terminal => FEW_FILES,
        Progress::Auto | Progress::Never => return,
    };
    while service.vitals.leaving().is_none() && !replies.is_closed() {
        let aracne_indexer::Progress { done, total } = service.indexer.progress();
        if total > unshown {
            // A slow caller misses steps, and holds nobody up.
            let _ = replies.try_send(Ok(WatchProgressReply { done, total }));
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}
