//! The same answers over gRPC and MCP as on the command line.

use aracne_proto::v1::{FindingsRequest, ImpactRequest, MetricsRequest, RefsRequest};
use serde_json::json;
use tonic::Code;

use super::shop;
use crate::api::connect;
use crate::mcp::host::Host;

#[tokio::test]
async fn replies_are_typed() {
    let repo = shop();
    let mut analysis = connect(&repo).await.analysis();

    let request =
        RefsRequest { target: "cart.Cart.check_out".to_owned(), limit: Some(1), ..Default::default() };
    let refs = analysis.refs(request).await.unwrap().into_inner();
    let sites = refs.sites.unwrap();
    assert_eq!((refs.resolved, refs.possible, sites.left_out), (2, 1, 2));
    assert_eq!((&*sites.rows[0].path, sites.rows[0].line, refs.rendered), ("shop/cart.py", 14, None));

    let request = ImpactRequest { targets: vec!["round_up".to_owned()], ..Default::default() };
    let impact = analysis.impact(request).await.unwrap().into_inner();
    assert_eq!((impact.tests.unwrap().rows.len(), &*impact.risk.unwrap().band), (2, "low"));

    let metrics = analysis.metrics(MetricsRequest::default()).await.unwrap().into_inner();
    assert_eq!((metrics.packages.unwrap().rows[1].instability, metrics.diff), (1.0, None));

    let refused =
        analysis.findings(FindingsRequest { severity: "grave".to_owned(), ..Default::default() }).await;
    assert_eq!(refused.unwrap_err().code(), Code::InvalidArgument);
}

#[test]
fn each_tool_answers_as_its_command_does() {
    let repo = shop();
    repo.configure(
        r#"{ "mode": "mcp", "llm": { "<any>": { "main_agent": { "mcp_tools": ["@analysis"] } } } }"#,
    );
    let mut host = Host::start(&repo, "serve");
    let cases = [
        ("outline", json!({ "file": "shop/cart.py" }), "outline shop/cart.py"),
        ("refs", json!({ "id": "total", "path": "shop", "limit": 1 }), "refs total --path shop --limit 1"),
        (
            "calls",
            json!({ "id": "total", "direction": "callers", "depth": 2 }),
            "calls total --callers --depth 2",
        ),
        ("calls", json!({ "id": "pay", "to": "round_up" }), "calls pay --to round_up"),
        ("graph", json!({ "mode": "hybrid", "format": "mermaid" }), "graph --mode hybrid --format mermaid"),
        ("context", json!({ "targets": "shop", "budget": 150 }), "context shop --budget 150"),
        ("preflight", json!({ "targets": ["total"] }), "preflight total"),
        ("impact", json!({ "targets": ["total"], "tests": true }), "impact total --tests"),
        ("metrics", json!({}), "metrics"),
        ("cycles", json!({ "level": "package" }), "cycles --level package"),
        ("findings", json!({ "sarif": true }), "findings --format sarif"),
    ];
    for (tool, arguments, line) in cases {
        assert_eq!(host.answer(tool, arguments), repo.run(line).succeeds().stdout(), "{line}");
    }
    assert!(host.answer("status", json!({})).contains("7 files"));
    host.fails("refs", json!({ "id": "totl" }), "did you mean");
}
