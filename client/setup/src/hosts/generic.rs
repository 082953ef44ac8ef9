//! Codex, Cursor and Gemini CLI: the MCP server and the instructions, with no hooks.

use serde_json::json;

use super::{Content, Host, SERVER, Wiring, serve_arguments, template};
use crate::files::json::Entry;
use crate::{Result, Site, contract};

fn arguments() -> [&'static str; 5] {
    serve_arguments("main", "generic")
}

/// For a host that lists `mcpServers` in this file of its folder.
pub fn with_server(site: &Site, host: Host, file: &str) -> Result<Wiring> {
    let server = json!({ "command": site.arac()?, "args": arguments() });
    let entries = vec![Entry::offer(&["mcpServers", SERVER], server)];
    let mut wiring = Wiring::default();
    wiring.share(host.folder(site).join(file), Content::Settings { entries, active: true });
    Ok(wiring)
}

pub fn cursor(site: &Site) -> Result<Wiring> {
    let mut wiring = with_server(site, Host::Cursor, "mcp.json")?;
    if site.global {
        wiring.notes.push("Cursor has no file for a user's rules, so it gets only the server.".to_owned());
    } else {
        let rule =
            template!("cursor/aracne.mdc").replace("{{contract}}", &contract::text(&site.config, None));
        wiring.share(Host::Cursor.folder(site).join("rules/aracne.mdc"), Content::Whole(rule));
    }
    Ok(wiring)
}

pub fn codex(site: &Site) -> Result<Wiring> {
    // A JSON string, or a list of them, is TOML too.
    let (command, arguments) = (json!(site.arac()?), json!(arguments()));
    let table = format!("[mcp_servers.{SERVER}]\ncommand = {command}\nargs = {arguments}");
    let mut wiring = Wiring::default();
    wiring.share(Host::Codex.folder(site).join("config.toml"), Content::TomlServer(table));
    if !site.global {
        wiring.notes.push("Codex reads a project's settings once you have marked it as trusted.".to_owned());
    }
    Ok(wiring)
}
