//! `blocked_tools`: denying a tool, or its equivalent in the shell, and naming what to use instead.
//!
//! This steers an agent and is no sandbox: a script can still read and write.

use aracne_model::config::{BlockedTool, Mode};
use aracne_query::{Answer, Query, ReadRequest, Style};
use aracne_shell::{Form, Line, Stage, indexed_file, quote_no_other_file};

use crate::event::{Event, Tool};
use crate::reply::Reply;
use crate::rewrite::Edit;
use crate::rules::Rules;

/// Claude Code puts a longer reason in a file.
const MAX_REASON: usize = 9_500;
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ug", "ag", "ack", "Select-String"];
const READERS: &[&str] =
    &["cat", "head", "tail", "less", "more", "bat", "nl", "tac", "sed", "awk", "gawk", "mawk", "Get-Content"];

pub fn native(query: &Query<'_>, event: &Event, blocked: &[BlockedTool]) -> Reply {
    let is_blocked = |tool| blocked.contains(&tool);
    let denial = match &event.tool {
        Tool::Read { path } if is_blocked(BlockedTool::Read) => denied_read(query, event, &[path]),
        Tool::Grep { .. } if is_blocked(BlockedTool::Grep) => Some(reason(query, BlockedTool::Grep)),
        Tool::Edit if is_blocked(BlockedTool::Edit) => Some(reason(query, BlockedTool::Edit)),
        Tool::Write if is_blocked(BlockedTool::Write) => Some(reason(query, BlockedTool::Write)),
        _ => None,
    };
    Reply { denial, ..Reply::default() }
}

/// Why a command line is denied, if it is. A part that is rewritten is answered, and so not denied.
pub fn shell(
    query: &Query<'_>,
    event: &Event,
    blocked: &[BlockedTool],
    line: &Line,
    rewritten: &[Edit],
) -> Option<String> {
    if blocked.contains(&BlockedTool::Bash) {
        return Some(reason(query, BlockedTool::Bash));
    }
    let stages =
        line.pipelines.iter().flat_map(|it| it.stages.iter().enumerate().map(move |stage| (it, stage)));
    let mut stages =
        stages.filter(|(_, (_, stage))| rewritten.iter().all(|it| it.range.start != stage.span.start));
    stages.find_map(|(pipeline, (place, stage))| {
        let query =
            Query { working_folder: pipeline.folder.as_deref().unwrap_or(query.working_folder), ..*query };
        let tool = equivalent(stage).filter(|tool| blocked.contains(tool))?;
        let names_files = Form::of(&stage.words).is_some_and(|form| !form.operands().is_empty());
        match tool {
            BlockedTool::Read | BlockedTool::Grep if place > 0 && !names_files => {
                (!query.config.read.pipe_passthrough).then(|| reason(&query, tool))
            }
            BlockedTool::Read => denied_read(&query, event, &stage.words[1..].iter().collect::<Vec<_>>()),
            _ => Some(reason(&query, tool)),
        }
    })
}

/// The harness's tool whose work a command does.
fn equivalent(stage: &Stage) -> Option<BlockedTool> {
    let is_in_place = |flag: &String| {
        let cluster = flag.strip_prefix('-').unwrap_or_default();
        flag.starts_with("--in-place")
            || cluster.trim_start_matches(['n', 'E', 'r', 's', 'p', '0']).starts_with('i')
    };
    match stage.program() {
        "sed" | "perl" if stage.words.iter().any(is_in_place) => Some(BlockedTool::Edit),
        "cat" | "echo" | "printf" if stage.writes_file && stage.is_diverted => Some(BlockedTool::Write),
        "tee" => Some(BlockedTool::Write),
        "git" if stage.words.get(1).is_some_and(|it| it == "grep") => Some(BlockedTool::Grep),
        program if SEARCHERS.contains(&program) => Some(BlockedTool::Grep),
        program => READERS.contains(&program).then_some(BlockedTool::Read),
    }
}

/// Nothing unless one of the words names an indexed file. Where the user's rules let it, the reason
/// holds the content, which saves the agent a turn.
fn denied_read(query: &Query<'_>, event: &Event, words: &[&String]) -> Option<String> {
    let files = words.iter().filter_map(|word| indexed_file(query, word));
    let ids: Vec<String> = files.map(|file| file.path.to_string()).collect();
    let paths: Vec<_> = ids.iter().map(|path| query.root.join(path)).collect();
    let reason = (!ids.is_empty()).then(|| reason(query, BlockedTool::Read))?;
    let rules = Rules::load(event, query.root);
    let is_permitted = match &event.tool {
        Tool::Shell { .. } => rules.permit_reading(&paths) && !rules.guard_any_command(),
        _ => rules.permit_reading(&paths),
    };
    let from_root = Query { working_folder: query.root, ..*query };
    let reading = is_permitted.then(|| from_root.read(&ReadRequest { ids, ..ReadRequest::default() }).ok());
    let content = reading.flatten().map(|mut reading| {
        quote_no_other_file(&mut reading);
        reading.render(Style::Plain).stdout
    });
    Some(match content.filter(|content| (1..MAX_REASON).contains(&content.len())) {
        Some(content) => format!("{reason} Here is what it gives:\n\n{}", String::from_utf8_lossy(&content)),
        None => reason,
    })
}

fn reason(query: &Query<'_>, tool: BlockedTool) -> String {
    let (name, instead) = match tool {
        BlockedTool::Read if query.config.mode == Mode::Mcp => {
            ("read", "Aracne's read tool, with IDs or paths")
        }
        BlockedTool::Read => ("read", "`arac read ID_OR_PATH...`"),
        BlockedTool::Grep => ("grep", "`arac grep PATTERN [PATH]...`"),
        BlockedTool::Edit => {
            ("edit", r#"`arac edit`, with {"file_path","old_string","new_string"} on stdin"#)
        }
        BlockedTool::Write => ("write", r#"`arac write`, with {"file_path","content"} on stdin"#),
        BlockedTool::Bash => ("bash", "your other tools"),
    };
    format!("`{name}` is in this project's `blocked_tools`. Use {instead}.")
}
