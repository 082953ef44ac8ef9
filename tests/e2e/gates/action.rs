//! The GitHub Action: actionlint on its steps, and its scripts against a stand-in for the API.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::{UPWARD, branched};
use crate::builds::equipped;
use crate::harness::{Repo, Run};

const ACTION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/action");

/// actionlint reads workflows. So one uses the Action, and another is made of its steps.
#[test]
fn actionlint_accepts_its_metadata_and_its_steps() {
    let action = fs::read_to_string(format!("{ACTION}/action.yml")).unwrap();
    let between =
        |from: &str, to: &str| action.split_once(from).unwrap().1.split(to).next().unwrap().to_owned();
    let indented =
        |text: String, by: &str| text.lines().map(|line| format!("{by}{line}\n")).collect::<String>();
    let inputs =
        between("\ninputs:\n", "\noutputs:").replace("    default: ", "    type: string\n    default: ");
    let steps = between("\n  steps:\n", "\0");
    let inlined = |steps: String| {
        let (inputs, steps) = (indented(inputs.clone(), "    "), indented(steps, "  "));
        format!(
            "on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
        )
    };
    let user = "on: pull_request\njobs:\n  review:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: ./action\n        \
                with: { comment: true, fail-on-policy: false }\n";
    let repo = Repo::with([("action/action.yml", &*action), (".github/workflows/user.yml", user)]);
    let lint = |steps: String| {
        repo.write(".github/workflows/steps.yml", inlined(steps));
        Run::of(&mut equipped(repo.program("actionlint")))
    };
    lint(steps.clone()).prints("");
    lint(steps.replace("inputs.base", "inputs.bass")).exits(1).shows("bass");
}

/// The comments of pull request 7 of `shop/oven`.
struct Github {
    url: String,
    comments: Arc<Mutex<Vec<Value>>>,
}

impl Github {
    fn start(comments: Vec<Value>) -> Github {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let github = Github {
            url: format!("http://{}", listener.local_addr().unwrap()),
            comments: Arc::new(comments.into()),
        };
        let comments = github.comments.clone();
        thread::spawn(move || {
            listener.incoming().for_each(|it| serve(it.unwrap(), &mut comments.lock().unwrap()))
        });
        github
    }

    fn step(&self, repo: &Repo, name: &str, token: &str) -> Run {
        let mut command = equipped(repo.program(format!("{ACTION}/{name}")));
        command
            .env("GITHUB_API_URL", &self.url)
            .env("GITHUB_REPOSITORY", "shop/oven")
            .env("PULL_REQUEST", "7");
        command.env("GITHUB_TOKEN", token).env("no_proxy", "*").env("SKIP", "typecheck, tests");
        command.env("RUNNER_TEMP", repo.beside("run")).env("REPORT", repo.beside("run/aracne-report.md"));
        Run::of(
            command
                .env("GITHUB_OUTPUT", repo.beside("output"))
                .env("GITHUB_STEP_SUMMARY", repo.beside("summary")),
        )
    }
}

fn serve(mut stream: TcpStream, comments: &mut Vec<Value>) {
    let mut reader = BufReader::new(&stream);
    let head: Vec<String> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let mut body = vec![0; header("Content-Length: ").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let request = head[0].trim_end_matches(" HTTP/1.1").replace("/repos/shop/oven/issues", "");
    let (route, number) = request.rsplit_once(['=', '/']).unwrap();
    let number: usize = number.parse().unwrap_or(0);
    let refusal = json!({ "message": "Resource not accessible by integration" });
    let (status, reply) = match (header("Authorization: Bearer "), route) {
        ("writer" | "reader", "GET /7/comments?per_page=100&page") => {
            (200, comments.iter().skip((number - 1) * 100).take(100).cloned().collect())
        }
        ("writer", "POST /7") => {
            comments.push(json!({ "id": comments.len(), "user": { "type": "Bot" }, "body": body["body"] }));
            (201, json!({}))
        }
        ("writer", "PATCH /comments") => {
            comments[number]["body"] = body["body"].clone();
            (200, json!({}))
        }
        ("writer" | "reader", _) => (403, refusal),
        _ => (401, json!({ "message": "Bad credentials" })),
    };
    let reply = reply.to_string();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{reply}",
        reply.len()
    )
    .unwrap();
}

#[test]
fn one_comment_is_posted_and_then_updated_in_place() {
    let repo = branched();
    let pasted = |id| json!({ "id": id, "user": { "type": "User" }, "body": "<!-- aracne-ci -->\nquoted" });
    let github = Github::start((0..120).map(pasted).collect());
    let beside = |name: &str| fs::read_to_string(repo.beside(name)).unwrap();

    for (passed, heading) in [("passed=true", "no check failed"), ("passed=false", "1 check(s) failed")] {
        github.step(&repo, "review", "").succeeds();
        github.step(&repo, "comment", "writer").prints("");
        let comments = github.comments.lock().unwrap();
        assert_eq!((comments.len(), &comments[0]), (121, &pasted(0)));
        assert_eq!(comments[120]["body"], beside("run/aracne-report.md"));
        assert!(beside("output").ends_with(&format!("{passed}\n")) && beside("summary").contains(heading));
        repo.write("core/\"re\\fill\" $(id).py", UPWARD);
    }

    github.step(&repo, "comment", "reader").shows("::warning::").shows("pull-requests: write");
    github.step(&repo, "comment", "wrong").exits(1).shows("::error::GitHub answered 401 Bad credentials");
    repo.configure("{");
    github.step(&repo, "review", "").exits(2).complains("config.json");
}
