//! `memory-on-start`: the project's latest memories, for an agent whose context is empty.

use std::sync::Arc;

use aracne_guard::{Event, Untold};
use aracne_indexer::View;
use aracne_model::config::Plugin;
use aracne_proto::v1::memory_request::Command;
use aracne_proto::v1::{Caller, Form, HookReply, MemoryQuery, MemoryRequest};

use crate::calls::{memory, query};
use crate::service::{Failure, Service};

const OPENING: &str = "Aracne: notes saved earlier about this project, the latest first. `arac memory search WORDS` finds more.";

/// A start needs no graph, so it does not wait for a first scan.
pub async fn at_start(service: Arc<Service>, event: Event) -> Result<HookReply, Failure> {
    let config = crate::tools::current_config(service.clone()).await?;
    let advice = match event.plugins(&config).contains(&Plugin::MemoryOnStart) {
        true => context(service.clone(), &event).await,
        false => None,
    };
    let view: Arc<View> = service.indexer.latest();
    let reply = service
        .guard
        .answer(&query(&view, &None), &event, advice.unwrap_or_default(), || Ok(Untold::default()));
    reply.map_err(Failure::Outdated)
}

async fn context(service: Arc<Service>, event: &Event) -> Option<String> {
    let environment = event.variables().flat_map(|(name, value)| format!("{name}={value}\0").into_bytes());
    let caller = Caller { form: Form::Text.into(), environment: environment.collect(), ..Caller::default() };
    let command = Some(Command::Context(MemoryQuery::default()));
    let reply =
        memory::answer(service, MemoryRequest { caller: Some(caller), command, ..MemoryRequest::default() });
    let reply =
        reply.await.inspect_err(|failure| tracing::warn!(?failure, "no memories were given at a start"));
    let text = String::from_utf8(reply.ok()?.rendered?.stdout).ok().filter(|text| !text.is_empty())?;
    Some(format!("{OPENING}\n{}", text.trim_end()))
}
