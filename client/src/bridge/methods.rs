//! MCP's methods. A request is answered from its own content, so a handshake is optional and the
//! versions with and without one share all but a few fields.

use aracne_proto::v1::{CallToolReply, Tool};
use aracne_proto::version;
use serde_json::{Value, json};

use super::link::{Link, Refusal};
use super::rpc::Fault;

/// Newest first.
const VERSIONS: [&str; 5] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// How many of them have no `initialize`, and are named in each request instead.
const WITHOUT_HANDSHAKE: usize = 1;

pub async fn answer(link: Option<&Link>, method: &str, params: &Value) -> Result<Value, Fault> {
    let named = &params["_meta"]["io.modelcontextprotocol/protocolVersion"];
    if !named.is_null() && !VERSIONS.iter().any(|version| named == version) {
        return Err(Fault::unsupported_version(named, &VERSIONS));
    }
    let mut result = match method {
        "initialize" => return Ok(initialize(params)),
        "ping" => json!({}),
        "server/discover" => json!({
            "supportedVersions": VERSIONS,
            "capabilities": capabilities(),
            "_meta": { "io.modelcontextprotocol/serverInfo": server_info() },
        }),
        "tools/list" => list_tools(link).await?,
        "tools/call" => call_tool(link, params).await?,
        _ => return Err(Fault::unknown_method(method)),
    };
    if method == "server/discover" || VERSIONS[..WITHOUT_HANDSHAKE].iter().any(|version| named == version) {
        result["resultType"] = json!("complete");
        if matches!(method, "server/discover" | "tools/list") {
            // The configuration may change at any time.
            result["ttlMs"] = json!(0);
            result["cacheScope"] = json!("private");
        }
    }
    Ok(result)
}

fn initialize(params: &Value) -> Value {
    let spoken = &VERSIONS[WITHOUT_HANDSHAKE..];
    let agreed = spoken.iter().find(|version| params["protocolVersion"] == **version).unwrap_or(&spoken[0]);
    json!({ "protocolVersion": agreed, "capabilities": capabilities(), "serverInfo": server_info() })
}

fn capabilities() -> Value {
    json!({ "tools": {} })
}

fn server_info() -> Value {
    json!({ "name": "aracne", "version": version::current().to_string() })
}

async fn list_tools(link: Option<&Link>) -> Result<Value, Fault> {
    let tools = match link {
        Some(link) => link.list_tools().await.map_err(|error| Fault::internal(error.to_string()))?.tools,
        None => Vec::new(),
    };
    Ok(json!({ "tools": tools.into_iter().map(described).collect::<Result<Vec<_>, _>>()? }))
}

fn described(tool: Tool) -> Result<Value, Fault> {
    let schema: Value = serde_json::from_str(&tool.input_schema_json)
        .map_err(|error| Fault::internal(format!("the schema of `{}` is not JSON: {error}", tool.name)))?;
    Ok(json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": schema,
        "annotations": {
            "readOnlyHint": tool.read_only,
            "destructiveHint": tool.destructive,
            "idempotentHint": tool.idempotent,
            "openWorldHint": tool.open_world,
        },
    }))
}

async fn call_tool(link: Option<&Link>, params: &Value) -> Result<Value, Fault> {
    let name = params["name"].as_str().ok_or_else(|| Fault::invalid_params("`name` must be a string"))?;
    let arguments = match &params["arguments"] {
        Value::Null => String::new(),
        object @ Value::Object(_) => object.to_string(),
        _ => return Err(Fault::invalid_params("`arguments` must be an object")),
    };
    let unknown = || Fault::invalid_params(format!("unknown tool `{name}`"));
    let (text, is_error) = match link.ok_or_else(unknown)?.call_tool(name, arguments).await {
        Ok(CallToolReply { text, is_error, .. }) => (text, is_error),
        Err(Refusal::UnknownTool) => return Err(unknown()),
        Err(Refusal::Failed(error)) => (error.to_string(), true),
    };
    // Text alone: given `structuredContent` too, some hosts show the model only that.
    Ok(json!({ "content": [{ "type": "text", "text": text }], "isError": is_error }))
}
