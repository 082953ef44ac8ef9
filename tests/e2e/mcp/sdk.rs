//! The official SDK's client, which checks every message against the protocol's schemas.

use serde_json::json;

use super::kitchen;
use crate::harness::{ARAC, Run};
use crate::hosts::{CLIENTS, INSTALLED};

#[test]
fn the_official_client_lists_calls_and_outlives_the_daemon() {
    let repo = kitchen();
    let seen =
        Run::of(repo.program("node").args([&format!("{CLIENTS}/sdk-client.mjs"), ARAC, INSTALLED])).json();

    assert_eq!(seen["server"], "aracne");
    assert_eq!(seen["tools"], json!(["read_resource", "warnings_list", "grep", "edit", "write"]));
    let result = |step: &str, text: &str, is_error: bool| {
        let said = seen[step]["content"][0]["text"].as_str().unwrap();
        assert!(said.contains(text) && seen[step]["isError"] == is_error, "{step}: {}", seen[step]);
    };
    result("read", "Cooks in oil.", false);
    result("edit", "[signature_changed]", false);
    result("badArguments", "missing field `ids`", true);
    result("afterRestart", "def fry(egg, oil)", false);
    assert_eq!(seen["unknownTool"], -32602);
    assert_eq!(seen["protocolErrors"], json!([]));
}
