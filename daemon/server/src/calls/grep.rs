//! `Grep`.

use aracne_indexer::View;
use aracne_proto::v1::{self, GrepReply, GrepRequest, match_group, row};
use aracne_query::{GrepMode, Matches, RowKind, Tier};

use super::{Answer, Typed, each, query, resource};
use crate::service::Failure;

pub fn grep(view: &View, request: &GrepRequest) -> Result<GrepReply, Failure> {
    let it = request.clone();
    let question = aracne_query::GrepRequest {
        mode: match it.mode() {
            v1::GrepMode::Content => GrepMode::Content,
            v1::GrepMode::FilesWithMatches => GrepMode::FilesWithMatches,
            v1::GrepMode::Count => GrepMode::Count,
        },
        pattern: it.pattern,
        operands: it.operands,
        ignore_case: it.ignore_case,
        fixed_string: it.fixed_string,
        whole_word: it.whole_word,
        whole_line: it.whole_line,
        globs: it.globs,
        exclude: it.exclude,
        exclude_dirs: it.exclude_dirs,
        file_type: it.file_type,
        before: it.before,
        after: it.after,
        max_count: it.max_count,
        head_limit: it.head_limit,
        is_for_print: it
            .caller
            .as_ref()
            .is_some_and(|it| matches!(it.form(), v1::Form::Text | v1::Form::Color)),
    };
    Ok(query(view, &it.caller).grep(&question)?.reply_to(&it.caller))
}

impl Typed for Matches {
    type Reply = GrepReply;

    fn into_reply(self) -> GrepReply {
        GrepReply {
            rendered: None,
            groups: each(self.groups, group),
            files: each(self.files, |it| v1::FileMatches {
                path: it.path.to_string(),
                count: it.count as u64,
                binary: it.binary,
            }),
            more: self.more as u64,
            more_declarations: self.more_declarations as u64,
            skipped: each(self.skipped, |it| v1::FileProblem {
                path: it.path.to_string(),
                reason: it.reason,
            }),
        }
    }
}

fn group(it: aracne_query::Group) -> v1::MatchGroup {
    let tier = match it.tier {
        Tier::Name => match_group::Tier::Name,
        Tier::Description => match_group::Tier::Description,
        Tier::Text => match_group::Tier::Text,
    };
    v1::MatchGroup {
        path: it.path.to_string(),
        resource: it.resource.map(resource),
        tier: tier.into(),
        rows: each(it.rows, row),
    }
}

fn row(it: aracne_query::Row) -> v1::Row {
    let kind = match it.kind {
        RowKind::Match => row::Kind::Match,
        RowKind::Declaration => row::Kind::Declaration,
        RowKind::Context => row::Kind::Context,
    };
    v1::Row {
        line: it.line,
        kind: kind.into(),
        text: it.text.to_vec(),
        cut_before: it.cut_before,
        cut_after: it.cut_after,
    }
}
