//! Claude Code: hooks, the MCP server, allow rules, the sub-agent and the slash commands.
//!
//! Invariant: an allow rule is for one reading tool or program, and is left out if any deny or ask
//! rule of the user's limits what that tool could reach.

use std::path::PathBuf;

use aracne_model::config::{BlockedTool, Config, Delivery, Harness, Mode, Plugin};
use serde_json::{Value, json};

use super::describer::{self, FrontMatter};
use super::{Content, Host, SERVER, Wanted, Wiring, mcp_tools, read_json, serve_arguments, strings};
use crate::files::json::Entry;
use crate::plan::Obstacle;
use crate::site::folder_from;
use crate::{Error, Result, Site, Stage, git, program_beside};

pub const FOLDER_VARIABLE: &str = "CLAUDE_CONFIG_DIR";

const HARNESS: Harness = Harness::ClaudeCode;
const TOOLS: &str = "Bash|Read|Grep|Edit|MultiEdit|NotebookEdit|Write";
/// Each event that the hook takes, with its matcher.
const EVENTS: [(&str, Option<&str>); 4] = [
    ("PreToolUse", Some(TOOLS)),
    ("PostToolUse", Some(TOOLS)),
    ("PostToolUseFailure", Some("Bash")),
    ("SessionStart", None),
];
const READERS: [&str; 5] = ["cat", "head", "tail", "sed", "awk"];
const SEARCHERS: [&str; 4] = ["grep", "egrep", "fgrep", "rg"];
/// MCP tools that change nothing in the repository.
const HARMLESS: [&str; 5] =
    ["read", "read_resource", "warnings_list", "update_description", "node_list_no_description"];

pub fn wiring(site: &Site, stage: &Stage) -> Result<Wiring> {
    let (config, folder) = (&site.config, Host::Claude.folder(site));
    let mut wiring = Wiring::default();

    // Hooks run on every tool call, and fail where there is no `arac-hook`. So they are not shared.
    let path = folder.join(if site.global { "settings.json" } else { "settings.local.json" });
    if !site.global && git::tracks(&site.base, &path) {
        wiring.obstacles.push(Obstacle {
            what: format!("Git tracks {}, whose hooks would fail for a teammate", site.show(&path)),
            fix: format!("run `git rm --cached {}`", site.show(&path)),
        });
    }
    let settings = all_settings(site, stage)?;
    wiring.obstacles.extend(switched_off(site, &settings));
    let plugins = config.llm.agent(HARNESS, None).plugins.unwrap_or_default();
    if plugins.contains(&Plugin::VerifyOnStop) {
        wiring
            .notes
            .push("verify-on-stop runs type checkers only once you have run `arac trust`.".to_owned());
    }
    let mut entries = hooks(&plugins)?;
    let limits = Limits::of(&settings);
    let (rules, withheld): (Vec<_>, Vec<_>) =
        allow_rules(config).into_iter().partition(|it| !limits.cover(it));
    entries.extend(rules.into_iter().map(|it| Entry::item(&["permissions", "allow"], it.rule)));
    if withheld.iter().any(|it| it.program.is_some() || config.mode == Mode::Mcp) {
        let note =
            "Your deny or ask rules limit reading, so Claude Code will ask before some of Aracne's reads.";
        wiring.notes.push(note.to_owned());
    }
    if config.mode == Mode::Mcp && config.preload_mcp_tools == Some(true) {
        entries.push(Entry::force(&["env", "ENABLE_TOOL_SEARCH"], "false"));
    }
    wiring.files.push(Wanted { path, content: Content::Settings { entries, active: true }, private: true });

    let entries = vec![Entry::offer(&["mcpServers", SERVER], server(site, "main")?)];
    wiring.share(servers_file(site), Content::Settings { entries, active: config.mode == Mode::Mcp });

    describer::add_to(&mut wiring, &folder, config, HARNESS, &front_matter(site)?);
    Ok(wiring)
}

fn hooks(plugins: &[Plugin]) -> Result<Vec<Entry>> {
    let program = program_beside("arac-hook")?;
    let program = program.to_str().ok_or_else(|| Error::in_file(&program)("the path is not UTF-8"))?;
    // With `args` no shell is started.
    let within = |seconds: u32| json!([{ "type": "command", "command": program, "args": ["claude"], "timeout": seconds }]);
    let hooks = within(5);
    let group = |matcher| match matcher {
        Some(matcher) => json!({ "matcher": matcher, "hooks": hooks }),
        None => json!({ "hooks": hooks }),
    };
    let mut entries = EVENTS.map(|(event, matcher)| Entry::item(&["hooks", event], group(matcher))).to_vec();
    if plugins.contains(&Plugin::VerifyOnStop) {
        entries.push(Entry::item(&["hooks", "Stop"], json!({ "hooks": within(600) })));
    }
    Ok(entries)
}

fn servers_file(site: &Site) -> PathBuf {
    match site.global {
        true => folder_from(FOLDER_VARIABLE).unwrap_or_else(|| site.home.clone()).join(".claude.json"),
        false => site.base.join(".mcp.json"),
    }
}

fn server(site: &Site, profile: &str) -> Result<Value> {
    Ok(json!({ "command": site.arac()?, "args": serve_arguments(profile, "claude_code") }))
}

/// An agent's tools as the server names them.
fn served_tools(config: &Config, agent: Option<&str>) -> Vec<String> {
    let blocked = config.llm.agent(HARNESS, agent).blocked_tools.unwrap_or_default();
    let renamed = |tool: String| match tool.as_str() {
        "read" if !blocked.contains(&BlockedTool::Read) => "read_resource".to_owned(),
        _ => tool,
    };
    mcp_tools(config, HARNESS, agent).into_iter().map(renamed).collect()
}

fn qualified(tool: &str) -> String {
    format!("mcp__{SERVER}__{tool}")
}

struct Allow {
    rule: String,
    /// The program that it stands in for.
    program: Option<&'static str>,
    shows_source: bool,
}

fn allow_rules(config: &Config) -> Vec<Allow> {
    let mut tools = if config.mode == Mode::Mcp { served_tools(config, None) } else { Vec::new() };
    tools.extend(served_tools(config, Some(describer::NAME)));
    let mut rules: Vec<Allow> = (tools.iter().filter(|tool| HARMLESS.contains(&tool.as_str())))
        .map(|tool| Allow { rule: qualified(tool), program: None, shows_source: tool.starts_with("read") })
        .collect();

    // A rewritten command would otherwise prompt where the one that was typed does not.
    let intercepts = matches!(config.mode, Mode::InterceptId | Mode::InterceptLineRanges);
    if config.terminal.delivery == Delivery::Rewrite || config.mode == Mode::InterceptId {
        let readers = READERS.into_iter().filter(|_| intercepts).map(|program| ("", program));
        let searchers = SEARCHERS.into_iter().flat_map(|program| [("", program), ("--piped ", program)]);
        rules.extend(readers.chain(searchers).map(|(flag, program)| Allow {
            rule: format!("Bash(arac cmd {flag}-- {program} *)"),
            program: Some(program),
            shows_source: true,
        }));
    }
    rules
}

/// Every settings file that applies here, the strongest last.
fn all_settings(site: &Site, stage: &Stage) -> Result<Vec<(PathBuf, Value)>> {
    let folder = Host::Claude.folder(site);
    let user = Host::Claude.user_folder(site).join("settings.json");
    let paths = [user, folder.join("settings.json"), folder.join("settings.local.json")];
    paths.into_iter().map(|path| read_json(stage, &path).map(|settings| (path, settings))).collect()
}

fn switched_off(site: &Site, settings: &[(PathBuf, Value)]) -> Option<Obstacle> {
    let (path, last) = settings.iter().rfind(|(_, it)| it["disableAllHooks"].is_boolean())?;
    (last["disableAllHooks"] == true).then(|| Obstacle {
        what: "Claude Code runs no hooks".to_owned(),
        fix: format!("remove disableAllHooks from {}", site.show(path)),
    })
}

/// The user's deny and ask rules.
struct Limits<'a>(Vec<&'a str>);

impl Limits<'_> {
    fn of(settings: &[(PathBuf, Value)]) -> Limits<'_> {
        let lists = settings.iter().flat_map(|(_, it)| ["deny", "ask"].map(|list| &it["permissions"][list]));
        Limits(lists.flat_map(strings).collect())
    }

    fn cover(&self, allow: &Allow) -> bool {
        self.0.iter().any(|rule| match rule.split_once('(').unwrap_or((rule, "")) {
            ("Read" | "Grep", _) => allow.shows_source,
            ("Bash", pattern) => allow.program.is_some_and(|program| {
                // What the pattern requires before its first wildcard.
                let start = pattern.split(['*', ':', ')']).next().unwrap_or_default();
                program.starts_with(start) || start.split(' ').next() == Some(program)
            }),
            _ => false,
        })
    }
}

fn front_matter(site: &Site) -> Result<FrontMatter> {
    let tools: Vec<_> =
        served_tools(&site.config, Some(describer::NAME)).iter().map(|it| qualified(it)).collect();
    let mut agent = vec![
        ("name", json!(describer::NAME)),
        ("tools", json!(tools.join(", "))),
        ("mcpServers", json!([{ SERVER: server(site, describer::NAME)? }])),
    ];
    let is_claudes = |model: &String| {
        let name = model.trim_start_matches("anthropic/");
        (name.starts_with("claude-") || ["haiku", "sonnet", "opus"].contains(&name)).then(|| json!(name))
    };
    agent.extend(
        describer::model(&site.config, HARNESS).as_ref().and_then(is_claudes).map(|it| ("model", it)),
    );
    let by_hand = || vec![("argument-hint", json!("[kinds]")), ("disable-model-invocation", json!(true))];
    Ok(FrontMatter { agent, generate: by_hand(), clear: by_hand() })
}
