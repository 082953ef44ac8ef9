//! `RunMemory`.

use std::sync::Arc;

use aracne_memory::{Error, Site, Wording};
use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{MemoryProgress, MemoryReply, MemoryRequest, Rendered, memory_reply};
use aracne_query::Style;
use serde::Serialize;
use tokio::sync::mpsc;

use super::Answer;
use crate::service::{Failure, Service};

pub type Replies = mpsc::Sender<tonic::Result<MemoryReply>>;

#[derive(Serialize)]
#[serde(transparent)]
struct Answered {
    answer: memory_reply::Answer,
    #[serde(skip)]
    wording: Wording,
}

/// Whether it names a declaration, and so may have to wait for a first scan.
pub fn needs_the_graph(service: &Service, request: &MemoryRequest) -> bool {
    let names_code = match &request.command {
        Some(Command::Save(memory)) => !memory.resources.is_empty(),
        Some(Command::Trace(_) | Command::Analyze(_)) => true,
        _ => false,
    };
    names_code && service.place.root.is_dir()
}

/// Blocks, and gives the last reply. Those before it go to `replies`, whose closing stops the work.
pub fn run(service: &Service, request: MemoryRequest, replies: &Replies) -> Result<MemoryReply, Failure> {
    let report = |stage: &str, done, total| {
        if !stage.is_empty() {
            // A slow caller misses steps, and holds nobody up.
            let progress = Some(MemoryProgress { stage: stage.to_owned(), done, total });
            let _ = replies.try_send(Ok(MemoryReply { progress, ..MemoryReply::default() }));
        }
        !replies.is_closed() && service.vitals.leaving().is_none()
    };
    let emit = |jsonl| replies.blocking_send(Ok(MemoryReply { jsonl, ..MemoryReply::default() })).is_ok();
    let root = &*service.place.root;
    let site = Site {
        repository: root.is_dir().then_some((root, &service.indexer)),
        models: &service.search.models,
        has_background: service.vitals.claim.is_some(),
        report: &report,
        emit: &emit,
    };
    let (caller, wording) = (request.caller.clone(), Wording::of(request.command.as_ref()));
    match service.memories.run(&site, request) {
        Ok(Some(answer)) => Ok(Answered { answer, wording }.reply_to(&caller)),
        Ok(None) => Ok(Rendered::default().into()),
        Err(Error::Invalid(why)) => Err(Failure::BadRequest(why)),
        Err(other) => Err(Failure::Unwritable(other.to_string())),
    }
}

/// For a caller that wants no progress. Dropping the future stops the work.
pub async fn answer(service: Arc<Service>, request: MemoryRequest) -> Result<MemoryReply, Failure> {
    let (replies, _listener) = mpsc::channel(1);
    service.blocking(move |service| run(service, request, &replies)).await
}

impl Answer for Answered {
    type Reply = MemoryReply;

    fn typed(self) -> MemoryReply {
        MemoryReply { answer: Some(self.answer), ..MemoryReply::default() }
    }

    fn text(&self, color: bool) -> Rendered {
        let style = if color { Style::Color } else { Style::Plain };
        let aracne_query::Rendered { stdout, stderr, exit_code } =
            aracne_memory::render(self.wording, &self.answer, style);
        Rendered { stdout, stderr, exit_code }
    }

    fn exit_code(&self) -> u32 {
        aracne_memory::exit_code(self.wording, &self.answer)
    }
}
