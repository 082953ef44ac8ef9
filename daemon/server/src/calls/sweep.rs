//! `GenerateDescriptions`: the plan, progress, and the outcome.

use std::sync::Arc;
use std::time::Duration;

use aracne_describe::{Describer, Sweep, SweepOptions};
use aracne_proto::v1::{Form, GenerateDescriptionsReply, GenerateDescriptionsRequest, Rendered};
use aracne_remote::Environment;
use serde::Serialize;
use tokio::sync::mpsc;

use super::descriptions::{counted, kinds, notices};
use super::{Answer, stdout, working_folder};
use crate::service::{Failure, Service};

/// Of the IDs that remain, in text.
const NAMED: usize = 5;

type Replies = mpsc::Sender<tonic::Result<GenerateDescriptionsReply>>;

#[derive(Clone, Default, Serialize)]
struct Report {
    destination: String,
    total: usize,
    batches: usize,
    bytes: usize,
    written: usize,
    remaining: Vec<String>,
    error: Option<String>,
    dry_run: bool,
    #[serde(skip)]
    is_finished: bool,
    #[serde(skip)]
    notices: String,
}

pub async fn generate(service: Arc<Service>, request: GenerateDescriptionsRequest, replies: Replies) {
    let _activity = service.vitals.begin_request();
    let sender = replies.clone();
    let last = service.blocking(move |service| sweep(service, &request, &sender)).await;
    let _ = replies.send(last.map_err(Into::into)).await;
}

fn sweep(
    service: &Service,
    request: &GenerateDescriptionsRequest,
    replies: &Replies,
) -> Result<GenerateDescriptionsReply, Failure> {
    let (caller, given) = (&request.caller, |number: u32| (number > 0).then_some(number as usize));
    let options = SweepOptions {
        kinds: kinds(&request.kinds)?,
        batch_size: given(request.batch_size),
        parallel: given(request.parallel),
        max_retries: request.max_retries,
        timeout: given(request.timeout_seconds).map(|seconds| Duration::from_secs(seconds as u64)),
        include_not_visible: request.include_not_visible,
        regen_oversized: request.regen_oversized,
    };
    let (config, root) = (service.indexer.barrier()?.config.clone(), &service.place.root);
    let environment = Environment::decode(caller.as_ref().map_or(&[], |caller| &caller.environment));
    let describer = match &*request.cli_command {
        "" => Describer::configured(&config, root, environment),
        typed => Describer::command(typed, &root.join(working_folder(caller)), environment),
    }?;
    let sweep = Sweep::plan(&service.descriptions, &service.indexer, &describer, options)?;
    let [total, batches, bytes] = sweep.size();
    let (destination, dry_run) = (describer.destination(), request.dry_run);
    let plan = Report { destination, total, batches, bytes, dry_run, ..Report::default() };
    let first = Report { notices: notices(service), is_finished: dry_run || total == 0, ..plan.clone() };
    if first.is_finished {
        return Ok(first.reply(request));
    }
    let _ = replies.blocking_send(Ok(first.reply(request)));

    let is_over = || replies.is_closed() || service.vitals.leaving().is_some();
    // A slow caller misses steps, and holds nobody up.
    let progress = |written| drop(replies.try_send(Ok(Report { written, ..plan.clone() }.typed())));
    let aracne_describe::Outcome { written, remaining, error, .. } = sweep.run(&is_over, &progress)?;
    Ok(Report { written, remaining, error, is_finished: true, ..plan }.reply(request))
}

impl Report {
    /// The counts come in every form, for a progress bar. Stdout is kept for the last reply.
    fn reply(self, request: &GenerateDescriptionsRequest) -> GenerateDescriptionsReply {
        let is_typed = request.caller.as_ref().is_none_or(|caller| caller.form() == Form::Typed);
        let rendered = match self.is_finished {
            true => self.clone().reply_to(&request.caller).rendered,
            false => (!is_typed)
                .then(|| Rendered { stderr: self.notices.clone() + &self.plan(), ..Rendered::default() }),
        };
        GenerateDescriptionsReply { rendered, ..self.typed() }
    }

    fn plan(&self) -> String {
        let size = match self.bytes as f64 / 1000.0 {
            kilobytes @ ..1000.0 => format!("{kilobytes:.1} kB"),
            kilobytes => format!("{:.1} MB", kilobytes / 1000.0),
        };
        format!(
            "{} to describe, in {}: {size} of text (about {} tokens) {} to {}.\n",
            counted(self.total, "resource", "resources"),
            counted(self.batches, "batch", "batches"),
            self.bytes / 4,
            if self.dry_run { "would go" } else { "goes" },
            self.destination,
        )
    }
}

impl Answer for Report {
    type Reply = GenerateDescriptionsReply;

    fn typed(self) -> GenerateDescriptionsReply {
        GenerateDescriptionsReply {
            rendered: None,
            destination: self.destination,
            total: self.total as u64,
            batches: self.batches as u64,
            bytes: self.bytes as u64,
            written: self.written as u64,
            finished: self.is_finished,
            remaining: self.remaining,
            error: self.error.unwrap_or_default(),
        }
    }

    fn text(&self, _: bool) -> Rendered {
        let said = match self.total {
            0 => "Nothing lacks a description.\n".to_owned(),
            _ if self.dry_run => self.plan(),
            _ => format!("Wrote {}.\n", counted(self.written, "description", "descriptions")),
        };
        let mut stderr = self.notices.clone();
        if let Some(error) = &self.error {
            let count = self.remaining.len();
            let (named, more) =
                (self.remaining[..count.min(NAMED)].join(", "), if count > NAMED { ", …" } else { "" });
            stderr += &format!(
                "arac: {error}\n{count} left undescribed ({named}{more}); run this again to go on.\n"
            );
        }
        Rendered { stderr, ..stdout(said) }
    }

    fn exit_code(&self) -> u32 {
        self.error.is_some().into()
    }
}
