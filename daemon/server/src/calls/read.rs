//! `Read`.

use aracne_indexer::View;
use aracne_model::Confidence;
use aracne_proto::v1::{self, ReadReply, ReadRequest, related, unresolved};
use aracne_query::{Cause, Reading, Relation};
use aracne_topology::id_tokens;

use super::{Answer, Typed, each, query, resource};
use crate::service::{Failure, Service};

const MOST_QUICK_IDS: usize = 4;

/// Whether the read looks like a few look-ups. An unknown name is not one: it is compared with
/// every other, to suggest near misses. A wrong guess here costs time, and changes no answer.
pub fn is_quick(view: &View, request: &ReadRequest) -> bool {
    let is_known = |id: &String| {
        let before_parameters =
            id.strip_suffix(')').and_then(|id| id.rsplit_once('(')).map_or(&**id, |(id, _)| id);
        id_tokens(before_parameters).next_back().is_some_and(|name| view.graph.named(name).next().is_some())
            || view.graph.file_at(id).is_some()
    };
    request.ids.len() <= MOST_QUICK_IDS && request.ids.iter().all(is_known)
}

pub fn read(service: &Service, view: &View, request: &ReadRequest) -> Result<ReadReply, Failure> {
    let ReadRequest { caller, ids, kind, full } = request;
    let question = aracne_query::ReadRequest { ids: ids.clone(), kind: kind.clone(), full: *full };
    let mut reading = query(view, caller).read(&question)?;
    service.memories.notes.annotate(view, &mut reading).map_err(Failure::Outdated)?;
    Ok(reading.reply_to(caller))
}

impl Typed for Reading {
    type Reply = ReadReply;

    fn into_reply(self) -> ReadReply {
        ReadReply {
            rendered: None,
            resources: each(self.resources, resource),
            files: each(self.files, |it| v1::Excerpt {
                source: it.source.to_vec(),
                path: it.path,
                indexed: it.indexed,
            }),
            context: Some(section(self.context)),
            related: each(self.related, related),
            used_by: Some(section(self.used_by)),
            covering: each(self.covering, |it| v1::Covering {
                asked: it.asked,
                resources: each(it.resources, resource),
            }),
            unresolved: each(self.unresolved, unresolved),
            notes: each(self.notes, note),
            more_notes: self.more_notes as u64,
        }
    }
}

fn note(it: aracne_query::Note) -> v1::Note {
    let aracne_query::Note { memory_id, resource, category, text, changed, superseded_by } = it;
    v1::Note { memory_id, resource, category, text, changed, superseded_by }
}

fn section(it: aracne_query::Section) -> v1::Section {
    v1::Section { entries: each(it.entries, entry), more: it.more as u64, more_uncounted: it.more_uncounted }
}

fn entry(it: aracne_query::Entry) -> v1::Entry {
    let confidence = match it.confidence {
        Confidence::Resolved => v1::Confidence::Resolved,
        Confidence::Possible => v1::Confidence::Possible,
    };
    v1::Entry {
        resource: Some(resource(it.resource)),
        role: it.role.unwrap_or_default().to_owned(),
        confidence: confidence.into(),
        value: it.value,
        need_to_implement: it.need_to_implement,
        source: it.source.map(|source| source.to_vec()),
        members: each(it.members, entry),
    }
}

fn related(it: aracne_query::Related) -> v1::Related {
    let relation = match it.relation {
        Relation::ImplementedBy => related::Relation::ImplementedBy,
        Relation::InheritedBy => related::Relation::InheritedBy,
        Relation::UsedBy => related::Relation::UsedBy,
    };
    v1::Related { relation: relation.into(), of: it.of, section: Some(section(it.section)) }
}

fn unresolved(aracne_query::Unresolved { asked, miss }: aracne_query::Unresolved) -> v1::Unresolved {
    let cause = match miss.cause {
        Cause::NotFound => unresolved::Cause::NotFound,
        Cause::Ambiguous => unresolved::Cause::Ambiguous,
        Cause::Refused => unresolved::Cause::Refused,
    };
    v1::Unresolved {
        asked,
        cause: cause.into(),
        message: miss.message,
        candidates: each(miss.candidates, resource),
    }
}
