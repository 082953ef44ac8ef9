//! The sub-agent that writes descriptions, and the two slash commands. Their prompts are the same
//! in every host; the front matter is the host's.

use std::path::Path;

use aracne_model::config::{Config, Harness};
use serde_json::Value;

use super::{Content, Wiring, template};

pub const NAME: &str = "descriptions-generation-executor";

const DEFAULT_BATCH: i64 = 5;

/// The lines of front matter that a host adds to each file.
pub struct FrontMatter {
    pub agent: Vec<(&'static str, Value)>,
    pub generate: Vec<(&'static str, Value)>,
    pub clear: Vec<(&'static str, Value)>,
}

pub fn model(config: &Config, harness: Harness) -> Option<String> {
    config.llm.agent(harness, Some(NAME)).model
}

pub fn add_to(wiring: &mut Wiring, folder: &Path, config: &Config, harness: Harness, front: &FrontMatter) {
    let params = config.llm.agent(harness, Some(NAME)).params;
    let batch = params.get("max-batch-size").copied().unwrap_or(DEFAULT_BATCH).max(1).to_string();
    let agent_file = format!("agents/{NAME}.md");
    let files = [
        (agent_file.as_str(), template!("describer/agent.md"), &front.agent),
        ("commands/descriptions-generate.md", template!("describer/generate.md"), &front.generate),
        ("commands/descriptions_clear.md", template!("describer/clear.md"), &front.clear),
    ];
    for (name, text, fields) in files {
        let lines: String = fields.iter().map(|(key, value)| format!("{key}: {}\n", yaml(value))).collect();
        let text = text.replace("{{batch}}", &batch).replace("{{front_matter}}", lines.trim_end());
        wiring.share(folder.join(name), Content::Whole(text));
    }
}

/// JSON is YAML, and keeps a configured value from becoming more front matter.
fn yaml(value: &Value) -> String {
    let is_word = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(|it| it.is_alphanumeric() || "-_./, ".contains(it))
    };
    value.as_str().filter(is_word).map_or_else(|| value.to_string(), str::to_owned)
}
