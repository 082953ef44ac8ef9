//! `/api/config`: what is described, and by whom.

use aracne_model::ResourceKind;
use aracne_model::config::{CONFIG_PATH, Config, Harness, Provider};
use aracne_setup::{DESCRIBER, JsonDocument, JsonEntry};
use serde::Deserialize;
use serde_json::{Value, json};

use super::SettingsFile;
use crate::{Error, Host, Result};

const BATCH_SIZE: &str = "max-batch-size";
const DEFAULT_BATCH_SIZE: i64 = 5;

/// What a `PUT` may change. Anything else in it is ignored, so a reply can be edited and sent back.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Change {
    descriptions: DescriptionsChange,
    description_batch_size: Option<std::num::NonZeroU16>,
    description_model: Option<String>,
}

/// Has no command: a page is not where one should come from.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct DescriptionsChange {
    kinds: Option<Vec<ResourceKind>>,
    provider: Option<Provider>,
    base_url: Option<String>,
    api_key_env: Option<String>,
}

pub fn load(host: &dyn Host) -> Result<Config> {
    Config::parse(&SettingsFile::at(host, CONFIG_PATH)?.read()?.unwrap_or_default()).map_err(Error::invalid)
}

/// Only the keys that we know, less a command, since people put secrets in those.
pub fn show(host: &dyn Host) -> Value {
    let (mut config, error) = match load(host) {
        Ok(config) => (config, None),
        Err(error) => (Config::default(), Some(error)),
    };
    config.descriptions.cli_provider_command = None;
    let describer = config.llm.agent(Harness::ClaudeCode, Some(DESCRIBER));
    let mut shown = json!(config);
    shown["description_batch_size"] =
        describer.params.get(BATCH_SIZE).copied().unwrap_or(DEFAULT_BATCH_SIZE).into();
    shown["description_model"] = describer.model.into();
    if let Some(error) = error {
        shown["config_error"] = error.to_string().into();
    }
    shown
}

pub fn change(host: &dyn Host, body: &[u8]) -> Result<Value> {
    let Change { descriptions, description_batch_size, description_model } =
        super::parse(body, "request")?
            .ok_or_else(|| Error::invalid("Invalid request: expected an object"))?;
    let DescriptionsChange { kinds, provider, base_url, api_key_env } = descriptions;
    if kinds.as_ref().is_some_and(Vec::is_empty) {
        return Err(Error::invalid("descriptions.kinds must name at least one kind"));
    }
    let values: [(&[&str], Value); 6] = [
        (&["descriptions", "kinds"], json!(kinds)),
        (&["descriptions", "provider"], json!(provider)),
        (&["descriptions", "base_url"], json!(base_url)),
        (&["descriptions", "api_key_env"], json!(api_key_env)),
        (&["llm", "<any>", "agents", DESCRIBER, "model"], json!(description_model)),
        (&["llm", "<any>", "agents", DESCRIBER, "params", BATCH_SIZE], json!(description_batch_size)),
    ];
    let given = values.into_iter().filter(|(_, value)| !value.is_null());
    let entries: Vec<JsonEntry> = given.map(|(path, value)| JsonEntry::force(path, value)).collect();

    load(host)?;
    let file = SettingsFile::at(host, CONFIG_PATH)?;
    let refused = |cause| Error::invalid(format!("cannot edit {CONFIG_PATH}: {cause}"));
    let document = JsonDocument::parse(&file.read()?.unwrap_or_default()).map_err(refused)?;
    if !document.apply(&entries).map_err(refused)?.is_empty() {
        Config::parse(document.text().as_bytes()).map_err(Error::invalid)?;
        file.write(&document.text())?;
    }
    Ok(show(host))
}
