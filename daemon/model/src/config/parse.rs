//! From the bytes of `config.json` to a [`Config`], or to an error that says where to look.

use std::fmt;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use super::{CONFIG_PATH, Config, Provider};

/// Why a configuration was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConfigError {
    /// 1-based.
    pub line: usize,
    /// Such as `read.kinds[1]`. Empty when the text is not JSON at all.
    pub key: String,
    pub cause: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Invalid {CONFIG_PATH}: line {}: ", self.line)?;
        if !self.key.is_empty() {
            write!(f, "{}: ", self.key)?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for ConfigError {}

/// A wrong value, and the way down to it.
pub(super) struct Fault {
    path: Vec<Segment>,
    cause: String,
}

impl Config {
    /// Reads a configuration. Comments, trailing commas and a byte-order mark are fine, and an
    /// empty file means the defaults.
    pub fn parse(bytes: &[u8]) -> Result<Config, ConfigError> {
        parse(bytes, Config::validate)
    }

    fn validate(&self) -> Result<(), Fault> {
        if let Some(index) = self.scan.ignore.iter().position(|glob| glob.starts_with('!')) {
            let mut fault = Fault::at("scan.ignore", "`!` is not supported; show a path again with `paths`");
            fault.path.push(Segment::Seq { index });
            return Err(fault);
        }
        if let Some((index, cause)) = self.verify.faulty_layer() {
            let mut fault = Fault::at("verify.layers", &cause);
            fault.path.push(Segment::Seq { index });
            return Err(fault);
        }
        let descriptions = &self.descriptions;
        let rules = [
            (self.read.kinds.is_empty(), "read.kinds", "must name at least one kind"),
            (self.read.max_file_size == 0, "read.max_file_size", "must be at least 1"),
            (self.daemon.idle_minutes < 0.0, "daemon.idle_minutes", "must not be negative"),
            (self.embeddings.idle_minutes < 0.0, "embeddings.idle_minutes", "must not be negative"),
            (self.scanner.update_frequency == 0, "scanner.update_frequency", "must be at least 1"),
            (
                descriptions.provider == Some(Provider::Cli) && descriptions.cli_provider_command.is_none(),
                "descriptions.provider",
                "`cli` needs `descriptions.cli_provider_command`",
            ),
        ];
        rules.into_iter().find(|rule| rule.0).map_or(Ok(()), |(_, key, cause)| Err(Fault::at(key, cause)))
    }
}

pub(super) fn parse<T: Default + DeserializeOwned>(
    bytes: &[u8],
    validate: fn(&T) -> Result<(), Fault>,
) -> Result<T, ConfigError> {
    let unkeyed = |line, cause| ConfigError { line, key: String::new(), cause };
    let text = str::from_utf8(bytes).map_err(|error| {
        unkeyed(line_at(bytes, error.valid_up_to()), "the file is not UTF-8; save it as UTF-8".to_owned())
    })?;
    let text = text.trim_start_matches('\u{feff}');
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| unkeyed(error.line_display(), error.kind().to_string()))?;
    let Some(document) = parsed.value else { return Ok(T::default()) };
    let checked = typed(&document).and_then(|typed| validate(&typed).map(|()| typed));
    checked.map_err(|fault| fault.locate(&document, text))
}

fn typed<T: DeserializeOwned>(document: &Value) -> Result<T, Fault> {
    let mut json = serde_json::Value::from(document.clone());
    if !json.is_object() {
        return Err(Fault { path: Vec::new(), cause: "expected an object".to_owned() });
    }
    drop_nulls(&mut json);
    serde_path_to_error::deserialize(json).map_err(|error| Fault {
        path: error.path().iter().cloned().collect(),
        cause: error.inner().to_string().replace("unknown variant", "unknown value"),
    })
}

/// A key set to `null` is the same as an absent one.
fn drop_nulls(json: &mut serde_json::Value) {
    if let Some(object) = json.as_object_mut() {
        object.retain(|_, value| !value.is_null());
        object.values_mut().for_each(drop_nulls);
    }
}

impl Fault {
    pub(super) fn at(key: &str, cause: &str) -> Fault {
        let path = key.split('.').map(|key| Segment::Map { key: key.to_owned() }).collect();
        Fault { path, cause: cause.to_owned() }
    }

    fn locate(self, document: &Value, text: &str) -> ConfigError {
        let mut value = document;
        let mut key = String::new();
        for segment in &self.path {
            let inner = match (segment, value) {
                (Segment::Seq { index }, Value::Array(array)) => array.elements.get(*index),
                // Of two equal keys the last one counts.
                (Segment::Map { key }, Value::Object(object)) => {
                    object.properties.iter().rfind(|it| it.name.as_str() == key).map(|it| &it.value)
                }
                _ => None,
            };
            let Some(inner) = inner else { break };
            if !key.is_empty() && matches!(segment, Segment::Map { .. }) {
                key.push('.');
            }
            key += &segment.to_string();
            value = inner;
        }
        ConfigError { line: line_at(text.as_bytes(), value.start()), key, cause: self.cause }
    }
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    bytes[..offset].split(|&byte| byte == b'\n').count()
}
