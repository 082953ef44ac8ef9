//! The user's permission rules. A harness applies them to a rewritten command only, so we must keep
//! them for the typed one.
//!
//! Invariant: in doubt, a rule matches. Settings that cannot be read or parsed forbid everything.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{fs, io};

use aracne_model::config::Harness;
use aracne_proto::readers::program_name;
use globset::{Glob, GlobBuilder};
use serde_json::Value;

use crate::event::Event;

const CLAUDE_MANAGED: &[&str] =
    &["/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode"];
const OPENCODE_MANAGED: &[&str] = &["/etc/opencode", "/Library/Application Support/opencode"];
const MAX_SETTINGS_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Rules {
    is_unreadable: bool,
    /// Patterns of commands that are denied or asked about.
    guarded_commands: Vec<String>,
    allowed_commands: Vec<String>,
    /// Globs of files whose reading is denied or asked about. Only an absolute one is anchored.
    guarded_files: Vec<String>,
}

/// One part of a command line, and what would stand before it.
pub struct Rewrite<'a> {
    pub line: &'a str,
    pub typed: &'a str,
    pub program: &'a str,
    pub prefix: &'a str,
    /// The files and folders that it would show something of.
    pub paths: &'a [PathBuf],
}

impl Rules {
    pub fn load(event: &Event, root: &Path) -> Rules {
        let home = Path::new(event.variable("HOME").or(event.variable("USERPROFILE")).unwrap_or_default());
        let mut rules = Rules::default();
        let files = match event.harness {
            Harness::ClaudeCode => claude_files(event, root, home),
            Harness::Opencode => opencode_files(event, home),
        };
        let mut texts: Vec<io::Result<String>> = files.iter().map(|file| read(file)).collect();
        if event.harness == Harness::Opencode {
            texts.extend(event.variable("OPENCODE_CONFIG_CONTENT").map(|text| Ok(text.to_owned())));
            texts.extend(
                event.variable("OPENCODE_PERMISSION").map(|it| Ok(format!(r#"{{"permission":{it}}}"#))),
            );
        }
        let is_absent =
            |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory);
        for text in texts.into_iter().filter(|text| !text.as_ref().is_err_and(is_absent)) {
            let added = text.ok().and_then(|text| parse(&text)).and_then(|settings| match event.harness {
                Harness::ClaudeCode => rules.add_claude(&settings["permissions"], home),
                Harness::Opencode => rules.add_opencode(&settings, home),
            });
            rules.is_unreadable |= added.is_none();
        }
        rules
    }

    /// Whether the user's verdict on the typed command is sure to be the verdict on the rewritten one.
    pub fn permit(&self, rewrite: &Rewrite<'_>) -> bool {
        let rewritten = format!("{}{}", rewrite.prefix, rewrite.typed);
        let could_match = |pattern: &String| {
            let first_word = pattern.split([' ', ':']).next().unwrap_or_default();
            matches(first_word.rsplit('/').next().unwrap_or_default(), program_name(rewrite.program))
                && (first_word != "*" || pattern == "*")
                || [rewrite.line, rewrite.typed, &rewritten].iter().any(|text| matches(pattern, text))
        };
        let allows = |text: &str| self.allowed_commands.iter().any(|pattern| matches(pattern, text));
        self.permit_reading(rewrite.paths)
            && !self.guarded_commands.iter().any(could_match)
            && (allows(&rewritten) || !allows(rewrite.typed))
    }

    /// Whether no rule could cover these files, or any file in these folders.
    pub fn permit_reading(&self, paths: &[PathBuf]) -> bool {
        let could_cover = |glob: &String, path: &PathBuf| {
            let is_anchored = Path::new(glob).is_absolute();
            if path.is_dir() {
                let fixed = Path::new(glob.split(['*', '?', '[', '{']).next().unwrap_or_default());
                return !is_anchored
                    || fixed.starts_with(path)
                    || path.starts_with(fixed.parent().unwrap_or(fixed));
            }
            let glob = format!("{}{}", if is_anchored { "" } else { "**/" }, glob.trim_end_matches('/'));
            let built = GlobBuilder::new(&glob).case_insensitive(true).build();
            built
                .map(|it| it.compile_matcher())
                .ok()
                .is_none_or(|it| path.ancestors().any(|path| it.is_match(path)))
        };
        !self.is_unreadable
            && !self.guarded_files.iter().any(|glob| paths.iter().any(|it| could_cover(glob, it)))
    }

    /// Whether a deny or ask rule matches this very command.
    pub fn guard(&self, command: &str) -> bool {
        self.guarded_commands.iter().any(|pattern| matches(pattern, command))
    }

    pub fn guard_any_command(&self) -> bool {
        !self.guarded_commands.is_empty()
    }

    fn add_claude(&mut self, permissions: &Value, home: &Path) -> Option<()> {
        (permissions.is_object() || permissions.is_null()).then_some(())?;
        for verdict in ["allow", "ask", "deny"].into_iter().filter(|it| !permissions[it].is_null()) {
            for rule in permissions[verdict].as_array()? {
                let rule = rule.as_str()?.trim();
                let (tool, pattern) =
                    rule.strip_suffix(')').and_then(|it| it.split_once('(')).unwrap_or((rule, "*"));
                // `/x` starts at the settings' own folder, and `//x` at the file system's.
                let glob = pattern.strip_prefix('/').unwrap_or(pattern);
                self.add(tool, verdict, pattern, glob, home);
            }
        }
        Some(())
    }

    fn add_opencode(&mut self, settings: &Value, home: &Path) -> Option<()> {
        let agents = settings["agent"].as_object().into_iter().flat_map(|agents| agents.values());
        for permission in agents.chain([settings]).map(|it| &it["permission"]).filter(|it| !it.is_null()) {
            for (tool, rules) in by_pattern(permission)? {
                for (pattern, verdict) in by_pattern(rules)? {
                    self.add(tool, verdict.as_str()?, pattern, pattern, home);
                }
            }
        }
        Some(())
    }

    fn add(&mut self, tool: &str, verdict: &str, pattern: &str, glob: &str, home: &Path) {
        let names = |name: &str| matches(&tool.to_ascii_lowercase(), name);
        if names("bash") {
            let list =
                if verdict == "allow" { &mut self.allowed_commands } else { &mut self.guarded_commands };
            list.push(pattern.trim().to_owned());
        }
        if names("read") && verdict != "allow" {
            let in_home = glob.strip_prefix("~/").or(glob.strip_prefix("$HOME/"));
            let home = dunce::canonicalize(home).unwrap_or_else(|_| home.to_owned());
            self.guarded_files.push(match in_home {
                Some(rest) => format!("{}/{rest}", globset::escape(&home.to_string_lossy())),
                None => glob.trim_start_matches("../").trim_start_matches("./").to_owned(),
            });
        }
    }
}

/// An OpenCode rule is an object of patterns, or one word for all.
fn by_pattern(rules: &Value) -> Option<Vec<(&str, &Value)>> {
    match rules {
        Value::String(_) => Some(vec![("*", rules)]),
        _ => Some(rules.as_object()?.iter().map(|(pattern, rule)| (pattern.as_str(), rule)).collect()),
    }
}

/// A cloned repository's settings may be a link to a device, which would never end.
fn read(file: &Path) -> io::Result<String> {
    match fs::metadata(file)? {
        found if found.is_file() && found.len() <= MAX_SETTINGS_BYTES => fs::read_to_string(file),
        _ => Err(ErrorKind::InvalidData.into()),
    }
}

fn parse(text: &str) -> Option<Value> {
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let parsed =
        jsonc_parser::parse_to_ast(text.trim_start_matches('\u{feff}'), &Default::default(), &options);
    Some(parsed.ok()?.value.map_or(Value::Null, Value::from)).filter(|it| it.is_object() || it.is_null())
}

/// `*` stands for any text and `?` for one character; a final ` *` or `:*` also for nothing.
fn matches(pattern: &str, text: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern == text;
    }
    if let Some(start) = pattern.strip_suffix(":*") {
        return matches(&format!("{start} *"), text);
    }
    let pieces: Vec<String> = pattern.split('*').filter(|it| !it.is_empty()).map(globset::escape).collect();
    let star = |is_there: bool| if is_there { "*" } else { "" };
    let ends = (star(pattern.starts_with('*')), star(pattern.ends_with('*') && !pieces.is_empty()));
    let glob = format!("{}{}{}", ends.0, pieces.join("*"), ends.1).replace("[?]", "?").replace('\\', r"\\");
    pattern.strip_suffix(" *") == Some(text)
        || Glob::new(&glob).ok().is_none_or(|it| it.compile_matcher().is_match(text))
}

fn claude_files(event: &Event, root: &Path, home: &Path) -> Vec<PathBuf> {
    let project = event.variable("CLAUDE_PROJECT_DIR").map(Path::new);
    let own = event.variable("CLAUDE_CONFIG_DIR").map_or_else(|| home.join(".claude"), PathBuf::from);
    let projects =
        project.into_iter().chain([root]).chain(event.folder.ancestors().take_while(|it| *it != root));
    let folders = projects.map(|folder| folder.join(".claude")).chain([own]);
    let mut files: Vec<_> =
        folders.flat_map(|it| [it.join("settings.json"), it.join("settings.local.json")]).collect();
    for folder in CLAUDE_MANAGED.iter().map(Path::new).filter(|folder| folder.is_absolute()) {
        files.push(folder.join("managed-settings.json"));
        let pieces = fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
        files.extend(
            pieces.map(|entry| entry.path()).filter(|it| it.extension().is_some_and(|it| it == "json")),
        );
    }
    files.dedup();
    files
}

fn opencode_files(event: &Event, home: &Path) -> Vec<PathBuf> {
    let own = event
        .variable("XDG_CONFIG_HOME")
        .map_or_else(|| home.join(".config"), PathBuf::from)
        .join("opencode");
    let starts = [event.raw.cwd.as_deref().unwrap_or(&event.folder), &event.folder];
    let above =
        starts.into_iter().flat_map(Path::ancestors).flat_map(|it| [it.to_owned(), it.join(".opencode")]);
    let named = event.variable("OPENCODE_CONFIG_DIR").into_iter().chain(OPENCODE_MANAGED.iter().copied());
    let folders = above.chain(named.map(PathBuf::from)).chain([own.clone(), home.join(".opencode")]);
    let mut files: Vec<_> =
        folders.flat_map(|it| [it.join("opencode.json"), it.join("opencode.jsonc")]).collect();
    files.extend(
        event.variable("OPENCODE_CONFIG").map(PathBuf::from).into_iter().chain([own.join("config.json")]),
    );
    files.sort_unstable();
    files.dedup();
    files
}
