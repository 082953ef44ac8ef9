//! `ServeViz`, and the daemon as the map's host.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use aracne_proto::v1::{ServeVizReply, ServeVizRequest};
use aracne_viz::{Error, Host, Site, Subject};
use serde_json::json;
use tokio::sync::mpsc;
use tonic::{Code, Status};

use crate::feed::Listener;
use crate::service::{Failure, Service};

struct Daemon {
    service: Arc<Service>,
    search_path: String,
}

/// The map is served until the stream is dropped or the daemon leaves.
pub async fn serve(
    service: Arc<Service>,
    ServeVizRequest { address, search_path }: ServeVizRequest,
) -> tonic::Result<mpsc::Receiver<tonic::Result<ServeVizReply>>> {
    let site = Site::bind(&address).await.map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::AddrInUse => {
                "the port is in use; choose another with --addr, where port 0 takes any".into()
            }
            ErrorKind::InvalidInput => "expected HOST:PORT, such as 127.0.0.1:7331".into(),
            _ => error.to_string(),
        };
        Status::failed_precondition(format!("cannot listen on {address:.200}: {cause}"))
    })?;
    let (replies, stream) = mpsc::channel(1);
    let token = site.token().unwrap_or_default().to_owned();
    let _ = replies.try_send(Ok(ServeVizReply { url: site.url(), address: site.address.to_string(), token }));
    let (vitals, activity) = (service.vitals.clone(), service.vitals.begin_request());
    tokio::spawn(site.serve(Arc::new(Daemon { service, search_path }), async move {
        tokio::select! {
            () = replies.closed() => {}
            () = vitals.until_leaving() => {}
        }
        drop(activity);
    }));
    Ok(stream)
}

impl Host for Daemon {
    fn root(&self) -> &Path {
        &self.service.place.root
    }

    fn confine(&self, path: &Path) -> Result<String, String> {
        self.service.editor.confine(path)
    }

    fn ask(&self, question: &dyn Fn(&Subject) -> aracne_viz::Result<Vec<u8>>) -> aracne_viz::Result<Vec<u8>> {
        let view = self.service.indexer.barrier().map_err(|error| reported(error.into()))?;
        let answer = self.service.answer(view, |service, view| {
            let warnings = service.warnings.standing(&view.graph, view).map_err(Failure::Outdated)?;
            let analysis = super::analysis::of(service, view, &None);
            match question(&Subject {
                analysis,
                revision: view.revision,
                warnings,
                search_path: &self.search_path,
            }) {
                Err(Error::Query(aracne_query::Error::Outdated(file))) => Err(Failure::Outdated(file)),
                answer => Ok(answer),
            }
        });
        answer.map_err(reported)?
    }

    fn follow(self: Arc<Self>, to: mpsc::Sender<String>) {
        tokio::spawn(async move {
            tokio::select! {
                _ = tell_changes(self.service.clone(), &to) => {}
                () = to.closed() => {}
            }
        });
    }
}

async fn tell_changes(service: Arc<Service>, to: &mpsc::Sender<String>) -> Option<()> {
    let send = |message: serde_json::Value| to.send(message.to_string());
    let (mut listener, first) = match Listener::start(service, 0).await {
        Ok(started) => started,
        Err(failure) => {
            return send(json!({ "type": "error", "error": reported(failure).to_string() })).await.ok();
        }
    };
    send(json!({ "type": "hello", "revision": first.revision })).await.ok()?;
    loop {
        let mut update = json!(listener.next().await?);
        update["type"] = "change".into();
        send(update).await.ok()?;
    }
}

fn reported(failure: Failure) -> Error {
    match Status::from(failure) {
        status if status.code() == Code::Internal => Error::Internal(status.message().to_owned()),
        status => Error::invalid(status.message()),
    }
}
