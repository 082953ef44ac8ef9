//! Lazy fill around a question: ask, describe what the answer had a place for, and ask again.
//!
//! Invariant: whatever the provider does, the question is answered. With nothing missing it is
//! asked once, and nothing is read or started.

use std::sync::Arc;

use aracne_describe::{Fill, Filler};
use aracne_indexer::View;
use aracne_proto::v1::Caller;
use aracne_remote::Environment;
use tokio::task::JoinHandle;

use crate::service::{Failure, Service};

/// The caller's variables, moved out of a request that is about to be given to its question.
pub fn variables_of(caller: &mut Option<Caller>) -> Vec<u8> {
    caller.as_mut().map(|caller| std::mem::take(&mut caller.environment)).unwrap_or_default()
}

/// Waits for the fill, up to `descriptions.lazy.timeout_seconds`.
pub async fn answer<T: Send + 'static>(
    service: Arc<Service>,
    is_quick: bool,
    variables: Vec<u8>,
    question: impl Fn(&Service, &View) -> Result<T, Failure> + Send + Sync + 'static,
) -> Result<T, Failure> {
    let question = Arc::new(question);
    let again = question.clone();
    let environment = move || Environment::decode(&variables);
    let (first, fill) =
        watch(&service, is_quick, environment, move |service, view| question(service, view)).await?;
    let Some(fill) = fill else { return Ok(first) };
    let (is_worth_awaiting, deadline) = (fill.is_worth_awaiting, fill.deadline());
    let running = start(service.clone(), fill);
    match deadline {
        _ if !is_worth_awaiting => return Ok(first),
        Some(deadline) => drop(tokio::time::timeout_at(deadline.into(), running).await),
        None => drop(running.await),
    }
    service.slow(move |service, view| again(service, view)).await
}

/// Leaves the fill to run behind the answer.
pub async fn answer_at_once<T: Send + 'static>(
    service: Arc<Service>,
    is_quick: bool,
    environment: Environment,
    question: impl Fn(&Service, &View) -> Result<T, Failure> + Send + 'static,
) -> Result<T, Failure> {
    let (answer, fill) = watch(&service, is_quick, move || environment.clone(), question).await?;
    drop(fill.map(|fill| start(service, fill)));
    Ok(answer)
}

async fn watch<T: Send + 'static>(
    service: &Arc<Service>,
    is_quick: bool,
    environment: impl Fn() -> Environment + Send + 'static,
    question: impl Fn(&Service, &View) -> Result<T, Failure> + Send + 'static,
) -> Result<(T, Option<Fill>), Failure> {
    let watched = move |service: &Service, view: &View| {
        if !Filler::is_wanted(&view.config) {
            return Ok((question(service, view)?, None));
        }
        let mut view = view.clone();
        view.written.watch_gaps();
        Ok((question(service, &view)?, service.filler.claim(view, &environment)))
    };
    if is_quick { service.clone().quick(watched).await } else { service.clone().slow(watched).await }
}

fn start(service: Arc<Service>, fill: Fill) -> JoinHandle<()> {
    tokio::task::spawn_blocking(move || {
        let _activity = service.vitals.begin_request();
        fill.run(&service.descriptions, &service.indexer);
    })
}
