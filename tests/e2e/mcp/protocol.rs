//! JSON-RPC, and each version of MCP.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::host::{Host, cancellation, request, text_of, tool_call};
use super::{GENERIC, kitchen};

fn in_version(version: &str, mut params: Value) -> Value {
    params["_meta"] = json!({ "io.modelcontextprotocol/protocolVersion": version });
    params
}

#[test]
fn initialize_agrees_on_the_clients_version_or_offers_our_newest() {
    let repo = kitchen();
    let mut host = Host::of(&mut repo.command(GENERIC));
    let spoken = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"].map(|it| (it, it));
    for (asked, agreed) in
        spoken.into_iter().chain([("1999-01-01", "2025-11-25"), ("2026-07-28", "2025-11-25")])
    {
        let result = &host.ask("initialize", json!({ "protocolVersion": asked }))["result"];
        let server = json!({ "name": "aracne", "version": env!("CARGO_PKG_VERSION") });
        let expected =
            json!({ "protocolVersion": agreed, "capabilities": { "tools": {} }, "serverInfo": server });
        assert_eq!(result, &expected);
    }
    assert_eq!(host.ask("ping", Value::Null)["result"], json!({}));
}

#[test]
fn the_version_without_a_handshake_is_named_in_each_request() {
    let repo = kitchen();
    let mut host = Host::of(&mut repo.command(GENERIC));
    let current = |params| in_version("2026-07-28", params);

    let discovered = host.ask("server/discover", current(json!({})))["result"].take();
    assert_eq!(discovered["supportedVersions"][0], "2026-07-28");
    assert_eq!(discovered["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "aracne");
    let listed = host.ask("tools/list", current(json!({})))["result"].take();
    for result in [&discovered, &listed] {
        let fields = json!([result["resultType"], result["ttlMs"], result["cacheScope"]]);
        assert_eq!(fields, json!(["complete", 0, "private"]));
    }
    let called = host.ask("tools/call", current(json!({ "name": "read", "arguments": { "ids": "fry" } })));
    assert_eq!(called["result"]["resultType"], "complete");
    assert!(called["result"]["content"][0]["text"].as_str().unwrap().contains("def fry"));

    let error = &host.ask("tools/list", in_version("2031-01-01", json!({})))["error"];
    assert_eq!(error["code"], -32022);
    assert_eq!(
        error["data"],
        json!({ "requested": "2031-01-01", "supported": discovered["supportedVersions"] })
    );
}

#[test]
fn a_bad_line_gets_an_error_and_the_bridge_lives_on() {
    let repo = kitchen();
    // All before `initialize`.
    let mut host = Host::of(&mut repo.command(GENERIC));
    let (deep, long) = ("[".repeat(50_000), " ".repeat(65 << 20));
    let cases: [(&[u8], Value, i32); 15] = [
        (b"{\"jsonrpc\": ", Value::Null, -32700),
        (b"Content-Length: 52", Value::Null, -32700),
        (b"\"caf\xe9\"", Value::Null, -32700),
        (deep.as_bytes(), Value::Null, -32700),
        (long.as_bytes(), Value::Null, -32600),
        (b"42", Value::Null, -32600),
        (b"[]", Value::Null, -32600),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, Value::Null, -32600),
        (br#"{"id":1,"method":"ping"}"#, json!(1), -32600),
        (br#"{"jsonrpc":"2.0","id":2,"method":5}"#, json!(2), -32600),
        (br#"{"jsonrpc":"2.0","id":"a","method":"resources/list"}"#, json!("a"), -32601),
        (br#"{"jsonrpc":"2.0","id":3,"method":"tools/call"}"#, json!(3), -32602),
        (br#"{"jsonrpc":"2.0","id":4,"method":"tools/call","params":[1]}"#, json!(4), -32602),
        (br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":{"name":"fly"}}"#, json!(5), -32602),
        (
            br#"{"jsonrpc":"2.0","id":6,"method":"tools/call","params":{"name":"read","arguments":1}}"#,
            json!(6),
            -32602,
        ),
    ];
    for (line, id, code) in cases {
        let reply = host.send_bytes(line).send_bytes("\n").reply();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(code)), "{reply}");
    }
    assert!(host.answer("read", json!({ "ids": ["fry"] })).contains("def fry"));
}

#[test]
fn a_bom_crlf_blank_lines_and_no_final_newline_change_nothing() {
    let repo = kitchen();
    let input =
        format!("\u{feff}{}\r\n\r\n\n{}", request(1, "ping", json!({})), request("ñ", "ping", json!({})));
    let replies =
        "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n{\"jsonrpc\":\"2.0\",\"id\":\"ñ\",\"result\":{}}\n";
    repo.run_with_input(GENERIC, input).prints(replies);
}

#[test]
fn notifications_responses_and_late_cancellations_get_no_reply() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    host.answer("read", json!({ "ids": ["fry"] }));
    host.send(cancellation(0)).send(cancellation("never sent")).send(json!([cancellation(Value::Null)]));
    host.send(json!({ "jsonrpc": "2.0", "method": "notifications/unheard_of" }));
    host.send(json!({ "jsonrpc": "2.0", "id": 9, "result": {} }));
    host.answer("read", json!({ "ids": ["fry"] }));
    assert_eq!(host.hang_up(), [Value::Null; 0]);
}

#[test]
fn a_batch_gets_one_array_of_its_replies() {
    let repo = kitchen();
    let mut host = Host::start(&repo, GENERIC);
    let read = tool_call("r", "read", json!({ "ids": ["fry"] }));
    let replies = host.send(json!([read, cancellation(77), 5, request(2, "ping", json!({}))])).reply();

    let ids: Vec<&Value> = replies.as_array().unwrap().iter().map(|reply| &reply["id"]).collect();
    assert_eq!(json!(ids), json!(["r", null, 2]));
    assert!(text_of(&replies[0], false).contains("def fry"));
    assert_eq!(replies[1]["error"]["code"], -32600);
    assert_eq!(host.send(json!([request(3, "ping", json!({}))])).reply()[0]["id"], 3);
}

#[test]
fn hundreds_of_calls_at_once_are_each_answered_before_the_bridge_exits() {
    let repo = kitchen();
    repo.write("many.py", (0..300).map(|n| format!("def dish_{n}(): pass\n")).collect::<String>());
    let mut host = Host::start(&repo, GENERIC);
    for n in 0..300 {
        host.send(tool_call(n, "read", json!({ "ids": [format!("dish_{n}")] })));
    }
    let replies = host.hang_up();
    let texts: BTreeMap<_, _> =
        replies.iter().map(|it| (it["id"].as_u64().unwrap(), text_of(it, false))).collect();
    assert_eq!((replies.len(), texts.len()), (300, 300));
    assert!(texts.iter().all(|(n, text)| text.contains(&format!("def dish_{n}()"))));
}
