//! `Export`: the graph's text, sent as it is written.

use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use aracne_indexer::View;
use aracne_proto::v1::ExportReply;
use tokio::sync::mpsc;

use crate::service::Service;

const CHUNK: usize = 256 * 1024;

type Replies = mpsc::Sender<tonic::Result<ExportReply>>;

/// A failure ends the stream with an error, so that a part is never taken for the whole.
pub async fn export(service: Arc<Service>, view: Arc<View>, replies: Replies) {
    let _activity = service.vitals.begin_request();
    let mut out = BufWriter::with_capacity(CHUNK, Chunks(replies.clone()));
    let written = service.blocking(move |_| {
        // Writing fails only when the caller has hung up.
        let _ = super::query(&view, &None).export(&mut out).and_then(|()| out.flush());
        Ok(())
    });
    if let Err(failure) = written.await {
        let _ = replies.send(Err(failure.into())).await;
    }
}

struct Chunks(Replies);

impl Write for Chunks {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        self.0
            .blocking_send(Ok(ExportReply { chunk: chunk.to_vec() }))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
