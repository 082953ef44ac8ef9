//! Workflow runs, from GitHub's REST API.

use std::time::Duration;

use aracne_proto::v1::{Artifact, MemoryIngested, MemoryIngestion};
use aracne_remote::reqwest::header::HeaderMap;
use aracne_remote::{Auth, Endpoint};
use serde_json::Value;

use super::pages::{Fault, Page, header, patience, pause_until};
use super::{only, text};
use crate::commands::Call;
use crate::{Result, failed, invalid, project};

const TOKENS: &[&str] = &["GITHUB_TOKEN", "GH_TOKEN"];
const KEPT: &[&str] = &[
    "name",
    "head_sha",
    "head_branch",
    "event",
    "status",
    "conclusion",
    "run_attempt",
    "workflow_id",
    "updated_at",
];

impl Call<'_> {
    pub(super) fn ingest_runs(&self, asked: &MemoryIngestion, done: &mut MemoryIngested) -> Result<()> {
        let environment = &self.asker.environment;
        let origin = self.site.repository.and_then(|(root, _)| project::origin(root));
        let (owner, repo) = match (asked.owner.trim(), asked.repo.trim(), &origin) {
            ("", "", Some((owner, repo))) => (owner.as_str(), repo.as_str()),
            ("", both, _) => both.split_once('/').unwrap_or_default(),
            (owner, repo, _) => (owner, repo),
        };
        let is_name = |name: &str| {
            name.contains(|it| it != '.')
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        if !is_name(owner) || !is_name(repo) {
            return invalid(
                "name the repository on GitHub by its owner and its name, as in `--owner rust-lang --repo cargo`",
            );
        }
        let token = self.key(TOKENS, "a token that may read the repository's Actions")?;
        done.project = match self.named {
            None if origin.is_some() || self.site.repository.is_none() => self.project_named(repo)?,
            _ => self.project()?.to_owned(),
        };
        let base =
            environment.get("GITHUB_API_URL").unwrap_or("https://api.github.com").trim_end_matches('/');
        let first = format!("{base}/repos/{owner}/{repo}/actions/runs?per_page=100");
        let endpoint = Endpoint::new(&first, Auth::Bearer(token), environment).map_err(failed)?;
        let endpoint = endpoint.with_header("accept", "application/vnd.github+json");
        let (endpoint, project) =
            (endpoint.with_header("x-github-api-version", "2022-11-28"), done.project.clone());

        let fetch = |cursor: &str| {
            let reply = endpoint.get(if cursor.is_empty() { &first } else { cursor }, &patience(rate_limit));
            let (body, headers) = reply.map_err(|error| Fault::of(error, TOKENS[0]))?;
            let runs = body["workflow_runs"]
                .as_array()
                .ok_or_else(|| failed("GitHub's reply has no `workflow_runs`"))?;
            let artifacts = runs
                .iter()
                .map(|it| self.artifact(run(it), only(it, KEPT), &project))
                .collect::<Result<_>>()?;
            Ok(Page {
                artifacts,
                next: next_page(&headers),
                total: body["total_count"].as_u64().unwrap_or(0),
            })
        };
        self.ingest_pages(
            &self.cleaner.redact(&format!("gha {owner}/{repo}")).to_lowercase(),
            "runs",
            &fetch,
            done,
        )
    }
}

/// Any field but the ID, the commit and `updated_at` may be null.
fn run(it: &Value) -> Artifact {
    let first =
        |keys: [&str; 2], or: &'static str| keys.into_iter().find_map(|key| it[key].as_str()).unwrap_or(or);
    Artifact {
        artifact_type: "ci_run".to_owned(),
        external_id: text(&it["id"]),
        title: format!("{}: {}", first(["name", "path"], "run"), first(["conclusion", "status"], "unknown")),
        url: text(&it["html_url"]),
        created_at: first(["created_at", "updated_at"], "").to_owned(),
        ..Artifact::default()
    }
}

fn next_page(headers: &HeaderMap) -> Option<String> {
    let links = header(headers, "link")?.split('<').filter_map(|link| link.split_once('>'));
    links.into_iter().find(|(_, about)| about.contains(r#"rel="next""#)).map(|(url, _)| url.to_owned())
}

/// A 403 is also what a token without the right gets.
fn rate_limit(status: u16, headers: &HeaderMap, body: &Value) -> Option<Duration> {
    let is_spent = header(headers, "x-ratelimit-remaining") == Some("0");
    let says_so =
        headers.contains_key("retry-after") || text(&body["message"]).to_lowercase().contains("rate limit");
    let reset = header(headers, "x-ratelimit-reset").filter(|_| is_spent).and_then(|it| it.parse().ok());
    (status == 429 || status == 403 && (is_spent || says_so))
        .then(|| pause_until(reset.map(Duration::from_secs)))
}
