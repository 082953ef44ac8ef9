//! `ListWarnings` and `AcknowledgeWarnings`, and the warnings in other calls' answers.

use std::collections::BTreeMap;

use aracne_indexer::View;
use aracne_model::{Confidence, WarningKind};
use aracne_proto::v1::{
    AcknowledgeWarningsReply, AcknowledgeWarningsRequest, ListWarningsReply, ListWarningsRequest, Rendered,
    Warning,
};
use aracne_topology::id_tokens;
use aracne_warnings::Turnover;
use serde::Serialize;

use super::{Answer, each, stdout};
use crate::service::{Failure, Service};

/// How many warnings the text of an answer to something else holds, and how many sites of each.
const PUSHED: usize = 20;
const SITES_SHOWN: usize = 5;
/// How many the text of a list holds, unless the caller says.
const LISTED: usize = 200;

/// Warnings that go out with the answer to something else.
#[derive(Default, Serialize)]
pub struct News {
    pub warnings: Vec<Warning>,
    /// Call sites on receivers of unknown type, which may be broken too.
    pub possible_callers: u64,
}

impl News {
    pub fn of(warnings: Vec<aracne_warnings::Warning>) -> News {
        let (possible, warnings): (Vec<_>, _) = each(warnings, typed).into_iter().partition(|it| it.possible);
        News { warnings, possible_callers: possible.iter().map(|it| it.lines.len() as u64).sum() }
    }

    /// The untold warnings, which from now on count as told.
    pub fn take(service: &Service, view: &View) -> Result<News, Failure> {
        let mut untold = service.warnings.untold(&view.graph, view).map_err(Failure::Outdated)?;
        // Another answer may have taken some meanwhile.
        let ours = service.warnings.acknowledge(untold.iter().map(|it| &*it.key));
        untold.retain(|warning| ours.contains(&warning.key));
        Ok(News::of(untold))
    }

    /// All that stand, the untold first, so that those are not the ones cut. They now count as told.
    pub fn take_with_standing(service: &Service, view: &View) -> Result<News, Failure> {
        let standing = News::of(service.warnings.standing(&view.graph, view).map_err(Failure::Outdated)?);
        let mut news = News::take(service, view)?;
        let told: std::collections::HashSet<String> = news.warnings.iter().map(|it| it.key.clone()).collect();
        news.warnings.extend(standing.warnings.into_iter().filter(|it| !told.contains(&it.key)));
        Ok(news)
    }

    /// Whole lines; empty if there is nothing to tell.
    pub fn text(&self) -> String {
        let mut text = capped(self.warnings.iter().map(|it| format!("  - {}\n", describe(it))).collect());
        if self.possible_callers > 0 {
            text += &format!(
                "  {} possible caller(s), on receivers of unknown type, may break too: `arac warnings list --possible`\n",
                self.possible_callers
            );
        }
        text
    }
}

/// A `+` or `-` line for each warning that was raised or cleared. Those raised now count as told.
pub fn turnover(service: &Service, view: &View, turnover: Vec<Turnover>) -> String {
    // Without them, a line names only the file.
    let standing = service.warnings.standing(&view.graph, view).unwrap_or_default();
    let mut located: BTreeMap<String, _> = standing.into_iter().map(|it| (it.key.clone(), it)).collect();
    let mut signed = each(turnover, |one| match one {
        Turnover::Raised(warning) => ('+', warning),
        Turnover::Cleared(warning) => ('-', warning),
    });
    for (_, warning) in &mut signed {
        warning.lines = located.remove(&warning.key).map(|it| it.lines).unwrap_or_default();
    }
    signed.sort_by_cached_key(|(sign, it)| (*sign, it.path.clone(), it.lines.clone()));
    service.warnings.acknowledge(signed.iter().map(|(_, it)| &*it.key));
    capped(each(signed, |(sign, warning)| format!("{sign} {}\n", describe(&typed(warning)))))
}

fn capped(lines: Vec<String>) -> String {
    match lines.len().saturating_sub(PUSHED) {
        0 => lines.concat(),
        more => format!("{}  … {more} more: `arac warnings list`\n", lines[..PUSHED].concat()),
    }
}

pub(super) fn typed(warning: aracne_warnings::Warning) -> Warning {
    let aracne_warnings::Warning { key, kind, confidence, source, target, message, path, lines } = warning;
    let possible = confidence == Confidence::Possible;
    Warning { kind: kind.to_string(), source, target, message, path, lines, possible, key }
}

/// `[kind] path:line: message`.
fn headline(Warning { kind, message, path, lines, .. }: &Warning) -> String {
    let mut sites: Vec<String> =
        lines.iter().take(SITES_SHOWN).map(|line| format!("{path}:{line}")).collect();
    if lines.is_empty() {
        sites.push(path.clone());
    } else if lines.len() > SITES_SHOWN {
        sites.push(format!("{} more", lines.len() - SITES_SHOWN));
    }
    format!("[{kind}] {}: {message}", sites.join(", "))
}

fn describe(warning: &Warning) -> String {
    format!("{} (source: {}, target: {})", headline(warning), warning.source, warning.target)
}

#[derive(Serialize)]
struct List {
    count: usize,
    warnings: Vec<Warning>,
    #[serde(skip)]
    limit: usize,
}

pub fn list(
    service: &Service,
    view: &View,
    request: &ListWarningsRequest,
) -> Result<ListWarningsReply, Failure> {
    let kinds: Vec<&str> = WarningKind::ALL.iter().map(|kind| kind.as_str()).collect();
    if !request.kind.is_empty() && !kinds.contains(&&*request.kind) {
        return Err(Failure::BadRequest(format!(
            "{} is no kind of warning: {}",
            request.kind,
            kinds.join(", ")
        )));
    }
    let warnings = match request.untold {
        true => service.warnings.untold(&view.graph, view),
        false => service.warnings.standing(&view.graph, view),
    };
    let mut warnings = each(warnings.map_err(Failure::Outdated)?, typed);
    warnings.retain(|it| {
        (request.possible || !it.possible)
            && (request.kind.is_empty() || it.kind == request.kind)
            && is_meant(&it.source, &request.source)
            && is_meant(&it.target, &request.target)
    });
    let limit = match request.head_limit {
        0 => LISTED,
        limit => usize::try_from(limit).unwrap_or(usize::MAX),
    };
    Ok(List { count: warnings.len(), warnings, limit }.reply_to(&request.caller))
}

/// By its text alone, since a removed ID can no longer be looked up. Its last segments will do.
fn is_meant(id: &str, asked: &str) -> bool {
    let [whole, end] = [id, asked].map(|id| id_tokens(id).collect::<Vec<_>>());
    let parameters = |id: &str| id.rfind('(').filter(|_| id.ends_with(')')).map(|open| id[open..].to_owned());
    whole.ends_with(&end) && parameters(asked).is_none_or(|asked| parameters(id) == Some(asked))
}

pub fn acknowledge(service: &Service, request: &AcknowledgeWarningsRequest) -> AcknowledgeWarningsReply {
    service.warnings.acknowledge(request.keys.iter().map(String::as_str));
    AcknowledgeWarningsReply {}
}

impl Answer for List {
    type Reply = ListWarningsReply;

    fn typed(self) -> ListWarningsReply {
        ListWarningsReply { rendered: None, warnings: self.warnings }
    }

    fn text(&self, _color: bool) -> Rendered {
        if self.warnings.is_empty() {
            return stdout("No warnings found.\n");
        }
        let mut text = format!("Found {} warning(s):\n", self.count);
        for kind in WarningKind::ALL {
            match self.warnings.iter().filter(|it| it.kind == kind.as_str()).count() {
                0 => {}
                count => text += &format!("  {kind}: {count}\n"),
            }
        }
        text += "\n";
        for it in self.warnings.iter().take(self.limit) {
            text += &format!("{}\n  source: {}\n  target: {}\n", headline(it), it.source, it.target);
        }
        if self.count > self.limit {
            text += &format!("… {} more; `--head-limit -1` lists them all\n", self.count - self.limit);
        }
        stdout(text)
    }
}
