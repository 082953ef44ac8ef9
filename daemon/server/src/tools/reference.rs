//! A profile's tools as Markdown: what `arac serve --list-tools` prints and `docs/mcp.md` holds.

use aracne_proto::v1::{ListToolsReply, Rendered, Tool};
use serde::Serialize;
use serde_json::Value;

use crate::calls::Answer;

#[derive(Serialize)]
pub struct Listing {
    pub tools: Vec<Tool>,
    #[serde(skip)]
    pub why_none: &'static str,
}

impl Listing {
    fn notice(&self) -> String {
        if self.tools.is_empty() {
            format!("this profile has no tools: {}", self.why_none)
        } else {
            String::new()
        }
    }
}

impl Answer for Listing {
    type Reply = ListToolsReply;

    fn typed(self) -> ListToolsReply {
        ListToolsReply { rendered: None, notice: self.notice(), tools: self.tools }
    }

    fn text(&self, _: bool) -> Rendered {
        let sections: Vec<String> = self.tools.iter().map(section).collect();
        let stderr = self.notice().lines().flat_map(|line| ["arac: ", line, "\n"]).collect();
        Rendered { stdout: sections.join("\n").into(), stderr, exit_code: 0 }
    }
}

fn section(tool: &Tool) -> String {
    let effect = match (tool.read_only, tool.destructive) {
        (true, _) => "Read-only.",
        (false, false) => "Writes.",
        (false, true) => "Writes, and may overwrite.",
    };
    let group = match &*tool.group {
        "" => String::new(),
        "generic" => " Only with `--harness generic`.".to_owned(),
        group => format!(" In `{group}`."),
    };
    let mut text = format!("### `{}`\n\n{}\n\n{effect}{group}\n", tool.name, tool.description);
    let schema: Value = serde_json::from_str(&tool.input_schema_json).expect("a derived schema");
    let parameters = schema["properties"].as_object().into_iter().flatten();
    for (index, (name, parameter)) in parameters.enumerate() {
        if index == 0 {
            text += "\n| Parameter | Type | Meaning |\n|---|---|---|\n";
        }
        let is_required = schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
        let required = if is_required { " (required)" } else { "" };
        let meaning = parameter["description"].as_str().unwrap_or_default().replace('|', "\\|");
        text += &format!("| `{name}`{required} | {} | {meaning} |\n", type_of(parameter));
    }
    text
}

fn type_of(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema["type"].as_str()) {
        (Some(words), _) => {
            let words: Vec<_> = words.iter().filter_map(Value::as_str).map(|it| format!("`{it}`")).collect();
            words.join(", ")
        }
        (None, Some("array")) => format!("list of {}", type_of(&schema["items"])),
        (None, name) => name.unwrap_or("any").to_owned(),
    }
}
