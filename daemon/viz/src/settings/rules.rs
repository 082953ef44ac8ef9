//! Optimization rules, which say what a view folds away.

use aracne_model::ResourceKind;
use serde::{Deserialize, Serialize};

use super::SettingsFile;
use crate::{Error, Host, Result};

#[derive(Deserialize, Serialize)]
#[serde(expecting = "a rule")]
pub struct Rule {
    id: String,
    #[serde(default)]
    active: bool,
    #[serde(default)]
    favorite: bool,
    operations: Vec<Operation>,
}

#[derive(Deserialize, Serialize)]
#[serde(expecting = "an object with `kind` and `value`")]
struct Operation {
    kind: String,
    #[serde(default)]
    value: String,
}

/// An operation, understood. Each number is the most that passes.
pub enum Condition {
    NonExported,
    Kind(ResourceKind),
    Incoming(u32),
    Outgoing(u32),
    Connections(u32),
    Lines(u32),
}

impl Operation {
    fn condition(&self) -> std::result::Result<Condition, String> {
        let (kind, value) = (self.kind.as_str(), self.value.trim());
        let number = || value.parse().map_err(|_| format!("{kind} needs a whole number, not `{value}`"));
        Ok(match kind {
            "non_exported" => Condition::NonExported,
            "resource_kind" => {
                Condition::Kind(ResourceKind::parse(value).ok_or(format!("`{value}` is no kind of node"))?)
            }
            "less_equal_incoming" => Condition::Incoming(number()?),
            "less_equal_outgoing" => Condition::Outgoing(number()?),
            "less_equal_connections" => Condition::Connections(number()?),
            "less_equal_lines" => Condition::Lines(number()?),
            _ => return Err(format!("`{kind}` is no operation")),
        })
    }
}

impl Rule {
    /// A rule with no operations folds nothing.
    pub fn conditions_if_active(&self) -> Option<Vec<Condition>> {
        let is_active = self.active && !self.operations.is_empty();
        is_active.then(|| self.operations.iter().map(|it| it.condition().ok()).collect())?
    }

    fn standard(id: &str, operations: &[(&str, &str)]) -> Rule {
        let operations = [("non_exported", "")].iter().chain(operations);
        let operations =
            operations.map(|&(kind, value)| Operation { kind: kind.into(), value: value.into() });
        Rule { id: id.to_owned(), active: true, favorite: true, operations: operations.collect() }
    }
}

/// `name` says in an error where the text came from.
pub fn parse(bytes: &[u8], name: &str) -> Result<Vec<Rule>> {
    let rules: Vec<Rule> = super::parse(bytes, name)?.unwrap_or_default();
    for rule in &rules {
        if let Some(cause) = rule.operations.iter().find_map(|it| it.condition().err()) {
            return Err(Error::invalid(format!("Invalid {name}: rule `{}`: {cause}", rule.id)));
        }
    }
    Ok(rules)
}

pub fn load(host: &dyn Host) -> Result<Vec<Rule>> {
    let name = file_name(host)?;
    match SettingsFile::at(host, &name)?.read()? {
        Some(bytes) => parse(&bytes, &name),
        None => Ok(vec![
            Rule::standard(
                "default-non-exported-leaf",
                &[("less_equal_incoming", "1"), ("less_equal_outgoing", "0")],
            ),
            Rule::standard("default-non-exported-short", &[("less_equal_lines", "10")]),
        ]),
    }
}

pub fn save(host: &dyn Host, body: &[u8]) -> Result<Vec<Rule>> {
    if body.trim_ascii().is_empty() {
        return Err(Error::invalid("Invalid request: expected a list of rules"));
    }
    let rules = parse(body, "request")?;
    load(host)?;
    let text = serde_json::to_string_pretty(&rules).expect("rules are plain data") + "\n";
    SettingsFile::at(host, &file_name(host)?)?.write(&text)?;
    Ok(rules)
}

fn file_name(host: &dyn Host) -> Result<String> {
    let name = super::config::load(host)?.viz.graph.optimization_rules;
    // A cloned repository chooses the name, and must not have us create a script.
    match name.ends_with(".json") {
        true => Ok(name),
        false => Err(Error::invalid(format!("viz.graph.optimization_rules: `{name}` must end in .json"))),
    }
}
