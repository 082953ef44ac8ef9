//! `Hook`.

use aracne_guard::{Event, Untold};
use aracne_indexer::View;
use aracne_proto::v1::HookReply;

use super::query;
use super::warnings::News;
use crate::service::{Failure, Service};

pub fn hook(service: &Service, view: &View, event: &Event) -> Result<HookReply, Failure> {
    let untold = || {
        let warnings = service.warnings.untold(&view.graph, view)?;
        if warnings.is_empty() {
            return Ok(Untold::default());
        }
        let keys = warnings.iter().map(|warning| warning.key.clone()).collect();
        let news = News::of(warnings);
        let kinds = news.warnings.iter().map(|warning| warning.kind.clone()).collect();
        Ok(Untold {
            text: format!("Aracne: code that no longer fits what it refers to:\n{}", news.text()),
            keys,
            kinds,
        })
    };
    service
        .guard
        .answer(&query(view, &None), event, service.plugins.advise(service, view, event), untold)
        .map_err(Failure::Outdated)
}
