//! The routes under `/api/`. Each blocks, so none runs on the runtime's thread.

use std::sync::{Mutex, PoisonError};

use aracne_remote::providers;
use axum::http::Method;
use serde::Serialize;

use super::Shared;
use crate::parameters::Parameters;
use crate::scene::{Scene, WarningReply};
use crate::settings::{self, config, rules};
use crate::{Error, Result, graph, inspect, overlay};

/// Held from reading a settings file to writing it.
static WRITING: Mutex<()> = Mutex::new(());

pub struct Call {
    pub method: Method,
    /// What follows `/api/`, decoded.
    pub route: String,
    pub parameters: Parameters,
    pub body: axum::body::Bytes,
}

/// Nothing if there is no such route.
pub fn answer(shared: &Shared, Call { method, route, parameters, body }: &Call) -> Option<Result<Vec<u8>>> {
    let host = &*shared.host;
    let ask = |question: &dyn Fn(&Scene) -> Result<Vec<u8>>| {
        host.ask(&|subject| question(&Scene::new(subject, &shared.atlases.of(subject))))
    };
    let _turn = (method == Method::PUT).then(|| WRITING.lock().unwrap_or_else(PoisonError::into_inner));
    Some(match (method.as_str(), route.split_once('/').unwrap_or((route, ""))) {
        ("GET", ("summary", "")) => ask(&|scene| json(inspect::summary(scene))),
        ("GET", ("graph", "")) => ask(&|scene| json(graph::graph(scene, parameters)?)),
        ("GET", ("neighborhood", "")) => ask(&|scene| json(graph::neighborhood(scene, parameters)?)),
        ("GET", ("search", "")) => ask(&|scene| json(inspect::search(scene, parameters)?)),
        ("GET", ("node", id)) => ask(&|scene| json(inspect::node(scene, id, parameters)?)),
        ("GET", ("warnings", "")) => {
            ask(&|scene| json(scene.warnings().map(WarningReply::from).collect::<Vec<_>>()))
        }
        ("GET", ("overlay", name)) => ask(&|scene| json(overlay::overlay(scene, name)?)),
        ("GET", ("config", "")) => json(config::show(host)),
        ("PUT", ("config", "")) => config::change(host, body).and_then(json),
        ("GET", ("optimization-rules", "")) => rules::load(host).and_then(json),
        ("PUT", ("optimization-rules", "")) => rules::save(host, body).and_then(json),
        ("GET", ("providers", "")) => providers::list().map_err(Error::invalid).and_then(json),
        ("PUT", ("providers", "")) => save_providers(body).and_then(json),
        _ => return None,
    })
}

fn save_providers(body: &[u8]) -> Result<Vec<providers::Listed>> {
    let entries = settings::parse(body, "request")?;
    providers::save(entries.ok_or_else(|| Error::invalid("Invalid request: expected a list of providers"))?)
        .map_err(Error::invalid)
}

fn json(reply: impl Serialize) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(&reply).expect("replies are plain data"))
}
