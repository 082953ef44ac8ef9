//! GitHub Actions and Linear, as local servers that follow their documentation.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{import, shop, stored};
use crate::harness::{Repo, Run};
use crate::search::server::{Asked, Server};

const PAGE: usize = 2;
const KEY: &str = "the-key-0123";

/// A status, header lines and a body.
type Reply = (u16, String, Value);

/// A service's list, the latest first, and what it does in place of its next answers.
#[derive(Default)]
struct State {
    items: Vec<Value>,
    cues: VecDeque<Option<Reply>>,
}

struct Service {
    repo: Repo,
    server: Server,
    state: Arc<Mutex<State>>,
    line: &'static str,
}

impl Service {
    fn start(line: &'static str, items: Vec<Value>, answer: fn(&Asked, &[Value]) -> Reply) -> Service {
        let state = Arc::new(Mutex::new(State { items, ..State::default() }));
        let shared = state.clone();
        let server = Server::with_headers(move |asked| {
            let mut state = shared.lock().unwrap();
            let (status, headers, body) =
                state.cues.pop_front().flatten().unwrap_or_else(|| answer(asked, &state.items));
            (status, headers, body.to_string().into())
        });
        Service { repo: shop(), server, state, line }
    }

    /// Each `None` is a call that is answered well.
    fn ingest(&self, cues: impl IntoIterator<Item = Option<Reply>>) -> Run {
        self.state.lock().unwrap().cues = cues.into_iter().collect();
        self.server.take();
        let mut command = self.repo.command(self.line);
        command.envs(["GITHUB_API_URL", "LINEAR_API_URL"].map(|name| (name, &self.server.url)));
        Run::of(command.env("GITHUB_TOKEN", KEY).env("LINEAR_API_KEY", KEY))
    }
}

fn refusal(status: u16, headers: &str, body: Value) -> Option<Reply> {
    Some((status, headers.to_owned(), body))
}

fn github(asked: &Asked, runs: &[Value]) -> Reply {
    let header = |name: &str| asked.head.iter().find_map(|line| line.strip_prefix(name));
    let is_sound = asked.authorization == Some(format!("Bearer {KEY}"))
        && header("x-github-api-version: ") == Some("2022-11-28")
        && header("user-agent: ").is_some();
    if !is_sound || !asked.path.contains("/actions/runs?per_page=100") {
        return (400, String::new(), json!({ "message": "Bad request" }));
    }
    let page: usize = asked.path.split_once("&page=").map_or(1, |it| it.1.parse().unwrap());
    let link = |page: usize, rel: &str| {
        format!(
            r#"<http://{}/repositories/1/actions/runs?per_page=100&page={page}>; rel="{rel}""#,
            header("host: ").unwrap()
        )
    };
    let next = if page * PAGE < runs.len() { format!(", {}", link(page + 1, "next")) } else { String::new() };
    let body = json!({ "total_count": runs.len(), "workflow_runs": runs.chunks(PAGE).nth(page - 1).unwrap_or_default() });
    (200, format!("Link: {}{next}\r\n", link(1, "first")), body)
}

fn run(id: u32, commit: &str, conclusion: Option<&str>) -> Value {
    json!({
        "id": id, "name": conclusion.map(|_| "CI"), "head_sha": commit, "head_branch": null, "status": null,
        "conclusion": conclusion, "updated_at": "2026-01-02T03:04:05Z",
    })
}

fn actions() -> Service {
    let (passed, failed) = (Some("success"), Some("failure"));
    let runs = [
        (7, "e", None),
        (6, "d", passed),
        (5, "c", failed),
        (4, "b", passed),
        (3, "a", passed),
        (2, "a", failed),
        (1, "0", passed),
    ];
    Service::start(
        "memory ingest gha --owner acme --repo shop",
        runs.map(|it| run(it.0, it.1, it.2)).into(),
        github,
    )
}

#[test]
fn runs_are_paged_and_an_interrupted_ingestion_goes_on() {
    let it = actions();
    let spent = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 99999999999\r\n";
    let stopped =
        it.ingest([None, None, refusal(403, spent, json!({ "message": "API rate limit exceeded" }))]);
    stopped.exits(2).complains("try again in").complains("The 4 that were added are kept");

    // Meanwhile a run ends and another begins, which shifts every page.
    it.state.lock().unwrap().items.splice(..1, [run(8, "f", None), run(7, "e", Some("success"))]);
    let past = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1\r\n";
    let cues =
        [(403, past), (429, "retry-after: 0\r\n"), (403, "retry-after: 0\r\n"), (502, "retry-after: 0\r\n")];
    it.ingest(cues.map(|(status, headers)| refusal(status, headers, json!({})))).shows("4 added, 1 updated");
    assert!(it.server.take()[0].path.ends_with("page=3"));
    it.ingest([]).shows("0 added, 0 updated");
    assert_eq!((it.server.take().len(), stored(&it.repo, "artifact").len()), (1, 8));

    it.repo
        .run("memory analyze ci_flakes")
        .shows("CI may be flaky; of 6 commits: 1\n  - a both failed and passed\n");
    import(
        &it.repo,
        [json!({ "type": "artifact", "artifact_type": "commit", "external_id": "a", "title": "Fix" })],
    );
    it.ingest([]).succeeds();
    it.repo.run("memory trace artifact 2").shows("← resulted_in artifact").shows("commit a: Fix");
}

#[test]
fn githubs_errors_say_what_to_do() {
    let it = actions();
    let mut command = it.repo.command(it.line);
    command.env("GITHUB_API_URL", &it.server.url).env_remove("GITHUB_TOKEN").env_remove("GH_TOKEN");
    Run::of(&mut command).exits(2).complains("set GITHUB_TOKEN");
    let said = |message: &str| json!({ "message": message });
    let run = it.ingest([refusal(401, "", said(&format!("Bad credentials: {KEY}")))]);
    run.exits(2).complains("Bad credentials: [redacted]; check GITHUB_TOKEN");
    it.ingest([refusal(403, "", said("Resource not accessible"))]).exits(2).complains("check GITHUB_TOKEN");
    it.ingest([refusal(404, "", said("Not Found"))]).exits(2).complains("check the name");
    it.ingest([refusal(200, "", json!([]))]).exits(2).complains("no `workflow_runs`");

    let other = Server::start(|_| (200, Vec::new()));
    let link = format!("Link: <{}/next>; rel=\"next\"\r\n", other.url);
    it.ingest([refusal(200, &link, json!({ "workflow_runs": [] }))]).exits(2).complains("which is not asked");
    it.ingest([]).shows("7 added");
    assert!(other.take().is_empty());
}

fn linear(asked: &Asked, issues: &[Value]) -> Reply {
    let variables = &asked.body["variables"];
    if asked.authorization.as_deref() != Some(KEY) || variables["filter"]["team"]["key"]["eq"] != "ENG" {
        return (400, String::new(), json!({ "errors": [{ "message": "Authentication required" }] }));
    }
    let after = issues.iter().position(|it| it["identifier"] == variables["after"]).map_or(0, |at| at + 1);
    let nodes = &issues[after..issues.len().min(after + PAGE)];
    let page = json!({ "hasNextPage": after + PAGE < issues.len(), "endCursor": nodes.last().map(|it| &it["identifier"]) });
    (200, String::new(), json!({ "data": { "issues": { "nodes": nodes, "pageInfo": page } } }))
}

#[test]
fn tickets_are_paged_within_linears_limits_and_errors() {
    let issue = |number: u32| json!({ "identifier": format!("ENG-{number}"), "title": "Fix", "description": null, "state": null, "updatedAt": "2026-01-02T03:04:05.000Z" });
    let it = Service::start("memory ingest linear --team-id eng", (1..=5).rev().map(issue).collect(), linear);
    let mut command = it.repo.command(it.line);
    Run::of(command.env("LINEAR_API_URL", &it.server.url).env_remove("LINEAR_API_KEY"))
        .exits(2)
        .complains("set LINEAR_API_KEY");

    let limited = |reset: &str| {
        let body = json!({ "errors": [{ "message": "Slow down", "extensions": { "code": "RATELIMITED" } }] });
        refusal(400, &format!("X-RateLimit-Requests-Reset: {reset}\r\n"), body)
    };
    // As seconds, this moment of 2001 would be far ahead.
    it.ingest([limited("1000000000000"), None, limited("99999999999999")])
        .exits(2)
        .complains("The 2 that were added");
    let partial = json!({ "data": null, "errors": [{ "message": "Something broke" }] });
    it.ingest([None, refusal(200, "", partial.clone()), refusal(200, "", partial)])
        .exits(2)
        .complains("Something broke");
    it.ingest([]).shows("1 added");
    assert_eq!(it.server.take()[0].body["variables"]["after"], "ENG-2");

    let mut state = it.state.lock().unwrap();
    state.items.rotate_right(1);
    state.items[0]["state"] = json!({ "name": "Done" });
    drop(state);
    it.ingest([]).shows("0 added, 1 updated");
    assert_eq!(stored(&it.repo, "artifact")[4]["raw_data"]["state"]["name"], "Done");
}
