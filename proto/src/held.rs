//! Makes one write of a whole request.
//!
//! HTTP/2 flushes its preface, settings, headers and data one by one, and each of those six writes
//! would wake the daemon. A connection reads whenever it is polled, so that is when we send.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// More than this is sent without waiting for the rest.
const MOST_HELD: usize = 64 << 10;

/// Holds what is written until the task has been polled once more without writing.
pub struct Held<S> {
    stream: S,
    bytes: Vec<u8>,
    is_growing: bool,
}

impl<S: AsyncWrite + Unpin> Held<S> {
    pub fn new(stream: S) -> Held<S> {
        Held { stream, bytes: Vec::new(), is_growing: false }
    }

    fn send(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.bytes.is_empty() {
            match ready!(Pin::new(&mut self.stream).poll_write(context, &self.bytes))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => drop(self.bytes.drain(..sent)),
            }
        }
        Pin::new(&mut self.stream).poll_flush(context)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Held<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        into: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        // What has come is read first: a daemon's last words explain why a write fails.
        if let Poll::Ready(outcome) = Pin::new(&mut this.stream).poll_read(context, into) {
            return Poll::Ready(outcome);
        }
        if std::mem::take(&mut this.is_growing) {
            context.waker().wake_by_ref();
        } else {
            ready!(this.send(context))?;
        }
        Poll::Pending
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Held<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        if self.bytes.len() >= MOST_HELD {
            ready!(self.send(context))?;
        }
        self.bytes.extend_from_slice(bytes);
        self.is_growing = true;
        context.waker().wake_by_ref();
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.send(context))?;
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
