//! Issues, from Linear's GraphQL API.

use std::time::Duration;

use aracne_proto::v1::{Artifact, MemoryIngested, MemoryIngestion};
use aracne_remote::reqwest::header::HeaderMap;
use aracne_remote::{Auth, Endpoint};
use serde_json::{Value, json};

use super::pages::{Fault, Page, header, patience, pause_until};
use super::{only, text};
use crate::clean::brief;
use crate::commands::Call;
use crate::{Result, failed};

const KEY: &str = "LINEAR_API_KEY";
const QUERY: &str = "query Issues($after: String, $filter: IssueFilter) {
  issues(first: 50, after: $after, filter: $filter, orderBy: updatedAt) {
    nodes { identifier title description url createdAt updatedAt state { name } }
    pageInfo { hasNextPage endCursor }
  }
}";
const UUID_BYTES: usize = 36;

impl Call<'_> {
    pub(super) fn ingest_tickets(&self, asked: &MemoryIngestion, done: &mut MemoryIngested) -> Result<()> {
        let (environment, project) = (&self.asker.environment, self.project()?);
        let key = self.key(&[KEY], "a personal API key of Linear")?;
        let is_oauth = environment.get(KEY).is_some_and(|it| it.starts_with("lin_oauth_"));
        let auth = if is_oauth { Auth::Bearer(key) } else { Auth::Header("authorization", key) };
        let url = environment.get("LINEAR_API_URL").unwrap_or("https://api.linear.app/graphql");
        let endpoint = Endpoint::new(url, auth, environment).map_err(failed)?;
        let team = self.cleaner.redact(asked.team_id.trim());
        let filter = match team.len() {
            0 => Value::Null,
            UUID_BYTES => json!({ "team": { "id": { "eq": team } } }),
            _ => json!({ "team": { "key": { "eq": team.to_uppercase() } } }),
        };
        project.clone_into(&mut done.project);

        let fetch = |cursor: &str| {
            let variables = json!({ "after": Some(cursor).filter(|it| !it.is_empty()), "filter": filter });
            let reply =
                endpoint.post(&json!({ "query": QUERY, "variables": variables }), &patience(rate_limit));
            let reply = reply.map_err(|error| Fault::of(error, KEY))?;
            // With a 200 too, and then the data may be partial.
            if let Some(error) = reply["errors"].get(0) {
                return Err(Fault::Refused(format!(
                    "Linear answered: {}",
                    brief(&text(&error["message"]), 300)
                )));
            }
            let issues = &reply["data"]["issues"];
            let nodes = issues["nodes"].as_array().ok_or_else(|| failed("Linear's reply has no `issues`"))?;
            let artifact = |it: &Value| {
                self.artifact(ticket(it), only(it, &["description", "state", "updatedAt"]), project)
            };
            let next = issues["pageInfo"]["endCursor"]
                .as_str()
                .filter(|_| issues["pageInfo"]["hasNextPage"] == true);
            Ok(Page {
                artifacts: nodes.iter().map(artifact).collect::<Result<_>>()?,
                next: next.map(str::to_owned),
                total: 0,
            })
        };
        self.ingest_pages(&format!("linear {team}"), "tickets", &fetch, done)
    }
}

fn ticket(it: &Value) -> Artifact {
    Artifact {
        artifact_type: "linear_ticket".to_owned(),
        external_id: text(&it["identifier"]),
        title: text(&it["title"]),
        url: text(&it["url"]),
        created_at: text(if it["createdAt"].is_null() { &it["updatedAt"] } else { &it["createdAt"] }),
        ..Artifact::default()
    }
}

/// It comes as a 400, and its reset is in milliseconds.
fn rate_limit(status: u16, headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let mut errors = body["errors"].as_array().into_iter().flatten();
    let reset = header(headers, "x-ratelimit-requests-reset").and_then(|it| it.parse().ok());
    (status == 429 || errors.any(|it| it["extensions"]["code"] == "RATELIMITED"))
        .then(|| pause_until(reset.map(Duration::from_millis)))
}
