//! `UpdateDescription`, `ClearDescriptions`, `ExportDescriptions` and `ImportDescriptions`.

use aracne_describe::SIDECAR;
use aracne_indexer::View;
use aracne_model::ResourceKind;
use aracne_proto::v1::*;
use aracne_query::{Summary, Target, Wanted, parse_kind};
use serde::Serialize;

use super::{Answer, query, resource, stdout};
use crate::service::{Failure, Service};

#[derive(Serialize)]
struct Updated {
    resource: Summary,
}

#[derive(Serialize)]
struct Cleared {
    cleared: usize,
}

#[derive(Serialize)]
struct Exported {
    exported: usize,
    path: String,
}

#[derive(Serialize)]
struct Restored {
    records: usize,
    restored: usize,
    already_described: usize,
    unmatched: usize,
    match_rate: f64,
    tiers: serde_json::Map<String, serde_json::Value>,
    dry_run: bool,
    #[serde(skip)]
    min_rate: f64,
}

pub fn update(
    service: &Service,
    view: &View,
    request: &UpdateDescriptionRequest,
) -> Result<UpdateDescriptionReply, Failure> {
    let UpdateDescriptionRequest { caller, id, kind, description } = request;
    let (query, kind) = (query(view, caller), parse_kind(kind)?);
    let found = match query.look_up(id, Wanted { kind: Some(kind), preferred: &[] }) {
        Ok(Target::Resource(found)) => found,
        Ok(_) => return Err(Failure::BadRequest(format!("{id} is not an indexed {kind}"))),
        Err(miss) => return Err(Failure::BadRequest(format!("{id}: {miss}"))),
    };
    let description = service.descriptions.update(&service.indexer, view, found, description)?;
    Ok(Updated { resource: Summary { description, ..query.known_summary(found) } }.reply_to(caller))
}

pub fn clear(
    service: &Service,
    request: &ClearDescriptionsRequest,
) -> Result<ClearDescriptionsReply, Failure> {
    let cleared = service.descriptions.clear(&service.indexer, &kinds(&request.kinds)?, request.oversized)?;
    Ok(Cleared { cleared }.reply_to(&request.caller))
}

pub fn export(
    service: &Service,
    view: &View,
    request: &ExportDescriptionsRequest,
) -> Result<ExportDescriptionsReply, Failure> {
    let ((mut records, exported), mut path) = (service.descriptions.export(view), request.out.clone());
    if path.is_empty() {
        service.descriptions.write_sidecar(view, &std::mem::take(&mut records))?;
        path = SIDECAR.to_owned();
    }
    Ok(ExportDescriptionsReply { records, ..Exported { exported, path }.reply_to(&request.caller) })
}

pub fn import(
    service: &Service,
    view: &View,
    request: &ImportDescriptionsRequest,
) -> Result<ImportDescriptionsReply, Failure> {
    let &ImportDescriptionsRequest { dry_run, min_rate, .. } = request;
    if !(0.0..=1.0).contains(&min_rate) {
        return Err(Failure::BadRequest("the minimum rate must be from 0 to 1".to_owned()));
    }
    let file = request.records.as_deref().map(|records| (&*request.name, records));
    let aracne_describe::Imported { records, restored, already_described, tiers, unmatched_records } =
        service.descriptions.import(&service.indexer, view, file, dry_run)?;
    let matched = restored + already_described;
    let answer = Restored {
        records,
        restored,
        already_described,
        unmatched: records - matched,
        match_rate: if records == 0 { 1.0 } else { matched as f64 / records as f64 },
        tiers: tiers.into_iter().map(|(name, count)| (name.to_owned(), count.into())).collect(),
        dry_run,
        min_rate,
    };
    Ok(ImportDescriptionsReply { unmatched_records, ..answer.reply_to(&request.caller) })
}

/// Each a kind, or several between commas.
pub(super) fn kinds(typed: &[String]) -> Result<Vec<ResourceKind>, Failure> {
    Ok(typed.iter().flat_map(|list| list.split(',')).map(parse_kind).collect::<Result<_, _>>()?)
}

pub(super) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// What someone about to pay for descriptions should know of those that they may already have.
pub(super) fn notices(service: &Service) -> String {
    let problem = service.descriptions.sidecar_problem();
    problem.map(|it| format!("arac: left out {it}\n")).unwrap_or_default()
}

impl Answer for Updated {
    type Reply = UpdateDescriptionReply;

    fn typed(self) -> Self::Reply {
        UpdateDescriptionReply { rendered: None, resource: Some(resource(self.resource)) }
    }

    fn text(&self, _: bool) -> Rendered {
        stdout("description updated\n")
    }
}

impl Answer for Cleared {
    type Reply = ClearDescriptionsReply;

    fn typed(self) -> Self::Reply {
        ClearDescriptionsReply { rendered: None, cleared: self.cleared as u64 }
    }

    fn text(&self, _: bool) -> Rendered {
        stdout(format!("Cleared {}.\n", counted(self.cleared, "written description", "written descriptions")))
    }
}

impl Answer for Exported {
    type Reply = ExportDescriptionsReply;

    fn typed(self) -> Self::Reply {
        ExportDescriptionsReply { exported: self.exported as u64, ..Default::default() }
    }

    fn text(&self, _: bool) -> Rendered {
        stdout(format!(
            "Exported {} to {}.\n",
            counted(self.exported, "description", "descriptions"),
            self.path
        ))
    }
}

impl Answer for Restored {
    type Reply = ImportDescriptionsReply;

    fn typed(self) -> Self::Reply {
        ImportDescriptionsReply {
            records: self.records as u64,
            restored: self.restored as u64,
            already_described: self.already_described as u64,
            unmatched: self.unmatched as u64,
            match_rate: self.match_rate,
            tiers: self.tiers.into_iter().map(|(name, count)| (name, count.as_u64().unwrap_or(0))).collect(),
            ..Default::default()
        }
    }

    fn text(&self, _: bool) -> Rendered {
        let Restored { restored, already_described, unmatched, .. } = self;
        let tiers: String = self.tiers.iter().map(|(name, count)| format!("  {name}: {count}\n")).collect();
        let said = format!(
            "{} {restored} of {}; {already_described} already described, {unmatched} unmatched.\n{tiers}Match rate: {:.1}%\n",
            if self.dry_run { "Would restore" } else { "Restored" },
            counted(self.records, "description", "descriptions"),
            self.match_rate * 100.0,
        );
        let complaint =
            (self.exit_code() != 0).then(|| format!("arac: the match rate is below {}\n", self.min_rate));
        Rendered { stderr: complaint.unwrap_or_default(), ..stdout(said) }
    }

    fn exit_code(&self) -> u32 {
        if self.match_rate < self.min_rate { 2 } else { 0 }
    }
}

impl From<aracne_describe::Error> for Failure {
    fn from(error: aracne_describe::Error) -> Failure {
        match error {
            aracne_describe::Error::Invalid(message) => Failure::BadRequest(message),
            aracne_describe::Error::Unwritable(message) => Failure::Unwritable(message),
            aracne_describe::Error::Outdated(file) => Failure::Outdated(file),
            aracne_describe::Error::Index(error) => Failure::Index(error),
        }
    }
}
