//! Blocking calls to a running daemon, over one connection.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use aracne_client::channel::{self, Client};
use aracne_proto::lock::Record;
use aracne_proto::v1::{Caller, Form, ListResourcesRequest, PingRequest, ReadRequest, Resource};
use tokio::runtime::{Builder, Runtime};

use crate::project::output;

pub struct Service {
    pub pid: u32,
    pub client: Client,
    pub runtime: Runtime,
}

impl Service {
    pub fn connect(root: &Path) -> Result<Self> {
        let record = Record::read(&root.join(aracne_proto::STATE_FOLDER)).context("no daemon is running")?;
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(async {
            channel::open(aracne_proto::platform::connect(&record.socket).await?).await
        })?;
        Ok(Self { pid: record.pid, client, runtime })
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let kibibytes = output(Command::new("ps").args(["-o", "rss=", "-p", &self.pid.to_string()]))?;
        Ok(String::from_utf8(kibibytes)?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    pub fn ping(&mut self) -> Result<()> {
        self.runtime.block_on(self.client.ping(PingRequest {}))?;
        Ok(())
    }

    /// The text that `arac read` would print.
    pub fn read(&mut self, id: &str) -> Result<Vec<u8>> {
        let caller = Some(Caller { form: Form::Text.into(), ..Caller::default() });
        let request = ReadRequest { caller, ids: vec![id.to_owned()], ..ReadRequest::default() };
        let reply = self.runtime.block_on(self.client.read(request))?.into_inner();
        let rendered = reply.rendered.context("the reply has no text")?;
        ensure!(rendered.exit_code == 0, "cannot read {id}: {}", rendered.stderr);
        Ok(rendered.stdout)
    }

    pub fn resources(&mut self, kinds: &[&str]) -> Result<Vec<Resource>> {
        let kinds = kinds.iter().map(|&kind| kind.to_owned()).collect();
        let request = ListResourcesRequest { kinds, ..ListResourcesRequest::default() };
        Ok(self.runtime.block_on(self.client.list_resources(request))?.into_inner().resources)
    }
}
