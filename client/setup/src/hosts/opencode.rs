//! OpenCode: the plugin, the MCP server and its permissions, the sub-agent and the slash commands.
//!
//! Invariant: the last matching rule wins and ours come last, so each of ours is at most what the
//! user's own rules said about that tool.

use std::path::{Path, PathBuf};

use aracne_model::config::{BlockedTool, Harness, Mode, Provider};
use serde_json::{Map, Value, json};
use wildmatch::WildMatch;

use super::describer::{self, FrontMatter};
use super::{
    Content, Host, SERVER, Wanted, Wiring, blocked_tools, instructions, mcp_tools, serve_arguments, template,
};
use crate::files::json::{Document, Entry};
use crate::files::settings;
use crate::record::Record;
use crate::{Error, Result, Site, Stage, git};

const HARNESS: Harness = Harness::Opencode;
const SETTINGS: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub fn wiring(site: &Site, stage: &Stage) -> Result<Wiring> {
    let (config, folder) = (&site.config, Host::Opencode.folder(site));
    let path = settings_file(stage, &folder)?;
    let rules = Rules::load(site, stage)?;
    let mut wiring = Wiring::default();

    let arac = site.arac()?;
    let command = [&[arac.as_str()][..], &serve_arguments("all", "opencode")].concat();
    let mut entries = vec![
        Entry::offer(&["mcp", SERVER], json!({ "type": "local", "enabled": true, "command": command })),
        // OpenCode would add this itself, and the file would no longer be ours to remove.
        Entry::offer(&["$schema"], "https://opencode.ai/config.json"),
    ];
    if let verdict @ Value::String(_) = &users_own(stage, &path)?["permission"] {
        entries.push(Entry::force(&["permission"], json!({ "*": verdict })));
    }
    // The one server also has the sub-agent's tools. A denied tool is not shown to the model.
    entries.push(Entry::offer(&["permission", &format!("{SERVER}_*")], "deny"));
    for tool in mcp_tools(config, HARNESS, None).iter().filter(|_| config.mode == Mode::Mcp) {
        let (name, verdict) = rules.for_tool(tool);
        entries.push(Entry::offer(&["permission", &name], verdict));
    }
    if let Some(hidden) = instructions::hidden_from_opencode(site, stage)? {
        entries.push(Entry::item(&["instructions"], site.show(&hidden)));
    }

    // These would leave a teammate without `arac` no way to work, so they are never shared. The
    // plugin refuses the same tools.
    let mut denied = blocked_tools(config, HARNESS);
    denied.retain(|tool| [BlockedTool::Read, BlockedTool::Edit, BlockedTool::Bash].contains(tool));
    let private = !denied.is_empty() && !site.global && !git::tracks(&site.base, &path);
    for tool in denied.iter().filter(|_| private) {
        entries.push(Entry::force(&["permission", json!(tool).as_str().unwrap_or_default()], "deny"));
    }
    wiring.files.push(Wanted { path, content: Content::Settings { entries, active: true }, private });

    let plugin = template!("opencode/arac-pre-tool-scan.js");
    wiring.share(folder.join("plugins/arac-pre-tool-scan.js"), Content::Whole(plugin.to_owned()));
    describer::add_to(&mut wiring, &folder, config, HARNESS, &front_matter(site, &rules));
    Ok(wiring)
}

/// The file that we have written to before, or else the one that the user has.
fn settings_file(stage: &Stage, folder: &Path) -> Result<PathBuf> {
    let record = Record::load(stage, folder)?.unwrap_or_default();
    let recorded = SETTINGS.into_iter().find(|name| record.settings.contains_key(*name));
    let existing = || SETTINGS.into_iter().rfind(|name| folder.join(name).exists());
    Ok(folder.join(recorded.or_else(existing).unwrap_or(SETTINGS[0])))
}

/// A settings file without what we have put in it.
fn users_own(stage: &Stage, path: &Path) -> Result<Value> {
    let record = Record::load(stage, path.parent().unwrap_or(path))?.unwrap_or_default();
    let trace = record.settings.get(&Record::key(path));
    let bytes = settings::revert(stage.read(path)?.as_deref(), trace).map_err(Error::in_file(path))?;
    let mut value = Document::parse(&bytes.unwrap_or_default()).map_err(Error::in_file(path))?.value();
    // With no record, a file that names our server was set up elsewhere and committed.
    if trace.is_none()
        && value["mcp"].get(SERVER).is_some()
        && let Some(rules) = value.get_mut("permission").and_then(Value::as_object_mut)
    {
        rules.shift_remove(&format!("{SERVER}_*"));
    }
    Ok(value)
}

/// The user's permission rules, in the order in which OpenCode applies them.
struct Rules(Map<String, Value>);

impl Rules {
    fn load(site: &Site, stage: &Stage) -> Result<Rules> {
        let mut folders = vec![Host::Opencode.user_folder(site)];
        if !site.global {
            folders.extend([site.base.clone(), Host::Opencode.folder(site)]);
        }
        let mut rules = Map::new();
        for path in folders.iter().flat_map(|folder| SETTINGS.map(|name| folder.join(name))) {
            match users_own(stage, &path)?["permission"].take() {
                Value::Object(more) => rules.extend(more),
                Value::Null => {}
                verdict => rules.extend([("*".to_owned(), verdict)]),
            }
        }
        Ok(Rules(rules))
    }

    /// A rule that depends on the path or the command counts as `ask`, unless all of it allows.
    fn verdict(&self, permission: &str) -> &str {
        match self.0.iter().rfind(|(pattern, _)| WildMatch::new(pattern).matches(permission)) {
            Some((_, Value::String(verdict))) => verdict,
            Some((_, Value::Object(cases))) if cases.values().any(|it| it != "allow") => "ask",
            _ => "allow",
        }
    }

    /// One of our tools as OpenCode names it, and its verdict. Ours reads what `read` can, so a
    /// limit on that makes it ask.
    fn for_tool(&self, tool: &str) -> (String, Value) {
        let name = format!("{SERVER}_{tool}");
        let limited = tool == "read" && !self.0.contains_key(&name) && self.verdict("read") != "allow";
        let verdict = json!(match self.verdict(&name) {
            "allow" if limited => "ask",
            verdict => verdict,
        });
        (name, verdict)
    }
}

fn front_matter(site: &Site, rules: &Rules) -> FrontMatter {
    let mut permission = Map::from_iter([("*".to_owned(), json!("deny"))]);
    permission
        .extend(mcp_tools(&site.config, HARNESS, Some(describer::NAME)).iter().map(|it| rules.for_tool(it)));
    let mut agent = vec![("mode", json!("subagent")), ("permission", permission.into())];
    // OpenCode wants `provider/model`. Behind another address the provider's name is unknown.
    let descriptions = &site.config.descriptions;
    let provider =
        descriptions.provider.filter(|_| descriptions.base_url.is_none()).and_then(|it| match it {
            Provider::Anthropic => Some("anthropic"),
            Provider::Openai => Some("openai"),
            Provider::Deepseek => Some("deepseek"),
            Provider::Gemini => Some("google"),
            Provider::Xai => Some("xai"),
            // It knows Ollama only by a name that its user has given.
            Provider::Ollama | Provider::Cli => None,
        });
    let model = describer::model(&site.config, HARNESS).and_then(|model| match model.contains('/') {
        true => Some(model),
        false => Some(format!("{}/{model}", provider?)),
    });
    agent.extend(model.map(|model| ("model", json!(model))));
    FrontMatter {
        agent,
        generate: vec![("agent", json!("build"))],
        clear: vec![("agent", json!("build")), ("subtask", json!(true))],
    }
}
