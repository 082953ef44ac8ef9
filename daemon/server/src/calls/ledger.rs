//! `LogToLedger` and `ListLedger`.

use aracne_gates::Entry;
use aracne_proto::v1::{LedgerEntry, LedgerReply, ListLedgerRequest, LogToLedgerRequest, Rendered};
use aracne_store::StateError;
use serde::Serialize;
use serde_json::Value;

use super::updates::relative_to;
use super::{Answer, each, stdout, working_folder};
use crate::service::{Failure, Service};

const LISTED: u32 = 50;

#[derive(Serialize)]
struct Entries {
    entries: Vec<Entry>,
    left_out: usize,
}

pub fn unusable(error: StateError) -> Failure {
    Failure::Unwritable(error.to_string())
}

pub fn log(service: &Service, request: &LogToLedgerRequest) -> Result<LedgerReply, Failure> {
    let refuse = |reason: String| Failure::BadRequest(format!("nothing was recorded: {reason}"));
    let mut entry = Entry::parse(&request.event, &request.data_json).map_err(refuse)?;
    if let Some(Value::String(file)) = entry.data.get_mut("file") {
        let root = &service.place.root;
        let location = root.join(working_folder(&request.caller)).join(&*file);
        *file = relative_to(root, &location)
            .ok_or_else(|| refuse(format!("{file} is outside the repository")))?;
    }
    service.ledger.record(&entry).map_err(unusable)?;
    let counts = entry.counts();
    let mut reply = Entries { entries: vec![entry], left_out: 0 }.reply_to(&request.caller);
    if let Some(rendered) = reply.rendered.as_mut().filter(|_| !counts) {
        rendered.stderr = "Only `edit` and `test` count for `arac verify`.\n".to_owned();
    }
    Ok(reply)
}

pub fn list(service: &Service, request: &ListLedgerRequest) -> Result<LedgerReply, Failure> {
    let mut entries = service.ledger.entries().map_err(unusable)?;
    let left_out = match request.limit.unwrap_or(LISTED) {
        0 => 0,
        limit => entries.len().saturating_sub(limit as usize),
    };
    Ok(Entries { entries: entries.split_off(left_out), left_out }.reply_to(&request.caller))
}

impl Answer for Entries {
    type Reply = LedgerReply;

    fn typed(self) -> LedgerReply {
        let entry = |it: Entry| LedgerEntry {
            time: it.time,
            event: it.event,
            data_json: Value::from(it.data).to_string(),
        };
        LedgerReply { rendered: None, entries: each(self.entries, entry), left_out: self.left_out as u64 }
    }

    fn text(&self, _color: bool) -> Rendered {
        let lines = self
            .entries
            .iter()
            .map(|it| format!("{} {} {}\n", it.time, it.event, Value::from(it.data.clone())));
        let opening = match self.left_out {
            0 if self.entries.is_empty() => "The ledger is empty.\n".to_owned(),
            0 => String::new(),
            earlier => format!("… {earlier} earlier; `--limit 0` lists them all\n"),
        };
        stdout(lines.fold(opening, |text, line| text + &line))
    }
}
