//! JSON-RPC 2.0: what a message is, and how a reply is wrapped.

use serde_json::{Value, json};

pub enum Message {
    Request {
        id: Value,
        method: String,
        params: Value,
    },
    Notification {
        method: String,
        params: Value,
    },
    /// We ask the host nothing, so there is nothing to do with one.
    Response,
    Invalid {
        id: Value,
        fault: Fault,
    },
}

impl From<Value> for Message {
    fn from(message: Value) -> Message {
        let invalid = |id: Option<Value>, why| Message::Invalid {
            id: id.unwrap_or_default(),
            fault: Fault::invalid_request(why),
        };
        let Value::Object(mut fields) = message else { return invalid(None, "a message is an object") };
        if !fields.contains_key("method") && (fields.contains_key("result") || fields.contains_key("error")) {
            return Message::Response;
        }
        let id = fields.remove("id");
        if id.as_ref().is_some_and(|id| !id.is_string() && !id.is_number()) {
            return invalid(None, "`id` must be a string or a number");
        }
        if fields.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid(id, "`jsonrpc` must be \"2.0\"");
        }
        let Some(Value::String(method)) = fields.remove("method") else {
            return invalid(id, "`method` must be a string");
        };
        let params = fields.remove("params").unwrap_or_default();
        match id {
            Some(id) => Message::Request { id, method, params },
            None => Message::Notification { method, params },
        }
    }
}

/// A reply's `error` member.
pub struct Fault(Value);

impl Fault {
    pub fn new(code: i32, message: impl Into<String>) -> Fault {
        Fault(json!({ "code": code, "message": message.into() }))
    }

    pub fn not_json(error: serde_json::Error) -> Fault {
        Fault::new(-32700, format!("not JSON: {error}"))
    }

    pub fn invalid_request(why: impl Into<String>) -> Fault {
        Fault::new(-32600, why)
    }

    pub fn unknown_method(method: &str) -> Fault {
        Fault::new(-32601, format!("unknown method `{method}`"))
    }

    pub fn invalid_params(why: impl Into<String>) -> Fault {
        Fault::new(-32602, why)
    }

    pub fn internal(why: impl Into<String>) -> Fault {
        Fault::new(-32603, why)
    }

    pub fn unsupported_version(requested: &Value, supported: &[&str]) -> Fault {
        let mut fault = Fault::new(-32022, "unsupported protocol version");
        fault.0["data"] = json!({ "requested": requested, "supported": supported });
        fault
    }
}

pub fn reply(id: Value, outcome: Result<Value, Fault>) -> Value {
    let mut reply = json!({ "jsonrpc": "2.0", "id": id });
    match outcome {
        Ok(result) => reply["result"] = result,
        Err(Fault(error)) => reply["error"] = error,
    }
    reply
}
