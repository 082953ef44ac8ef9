//! `aracne.v1` as an editor uses it: typed replies over the daemon's socket.

use aracne_client::channel::{self, Client};
use aracne_proto::v1::{GrepRequest, PingRequest, ReadRequest, match_group, unresolved};
use tonic::Code;

use crate::harness::Repo;

pub async fn connect(repo: &Repo) -> Client {
    let daemon = repo.run("daemon start --json").json();
    let stream = aracne_proto::platform::connect(daemon["socket"].as_str().unwrap().as_ref()).await;
    channel::open(stream.unwrap()).await.unwrap()
}

fn read(ids: &[&str]) -> ReadRequest {
    ReadRequest { ids: ids.iter().map(|&id| id.to_owned()).collect(), ..ReadRequest::default() }
}

#[tokio::test]
async fn a_read_is_typed_and_keeps_the_files_bytes() {
    let repo = Repo::with([("pan.py", b"def heat():\n    'Warms up.'\ndef fry():\n    heat()  # caf\xe9\n")]);
    let reply = connect(&repo).await.read(read(&["fry", "hear"])).await.unwrap().into_inner();

    assert_eq!(reply.rendered, None);
    let fry = &reply.resources[0];
    assert_eq!(
        (&*fry.id, &*fry.kind, &*fry.path, fry.start_line, fry.end_line),
        ("pan.fry", "function", "pan.py", 3, 4)
    );
    assert!(reply.files[0].source.ends_with(b"# caf\xe9\n"));
    assert_eq!(reply.context.unwrap().entries[0].resource.as_ref().unwrap().description, "Warms up.");
    let miss = &reply.unresolved[0];
    assert_eq!((miss.cause(), &*miss.candidates[0].id), (unresolved::Cause::NotFound, "pan.heat"));
}

#[tokio::test]
async fn a_search_says_what_matched_and_where() {
    let repo = Repo::with([("pan.py", "def fry(): pass\n"), ("NOTES.md", "\nfry first\n")]);
    let request = GrepRequest { pattern: "fry".to_owned(), ..GrepRequest::default() };
    let reply = connect(&repo).await.grep(request).await.unwrap().into_inner();

    let found: Vec<_> = reply.groups.iter().map(|it| (it.tier(), &*it.path, it.rows[0].line)).collect();
    assert_eq!(found, [(match_group::Tier::Name, "pan.py", 1), (match_group::Tier::Text, "NOTES.md", 2)]);
}

#[tokio::test]
async fn a_refusal_has_its_code_and_costs_one_request() {
    let repo = Repo::with([("pan.py", "def fry(): pass\n")]);
    let mut client = connect(&repo).await;

    let huge = GrepRequest { pattern: "(".repeat(100_000), ..GrepRequest::default() };
    assert_eq!(client.grep(huge).await.unwrap_err().code(), Code::InvalidArgument);
    repo.configure("{");
    assert_eq!(client.read(read(&["fry"])).await.unwrap_err().code(), Code::FailedPrecondition);
    client.ping(PingRequest {}).await.unwrap();

    repo.configure("{}");
    assert_eq!(client.read(read(&["fry"])).await.unwrap().into_inner().resources.len(), 1);
}

#[tokio::test]
async fn a_client_that_stays_connected_does_not_hold_up_a_stop() {
    let repo = Repo::with([("pan.py", "def fry(): pass\n")]);
    let mut client = connect(&repo).await;
    client.ping(PingRequest {}).await.unwrap();

    repo.run("daemon stop").shows("stopped");

    assert!(client.ping(PingRequest {}).await.is_err());
}
