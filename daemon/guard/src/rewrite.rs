//! Putting `arac cmd --` before the parts of a command line that we serve.
//!
//! Invariant: only that prefix comes or goes, so the shell sees the same words, quotes and operators.

use std::cell::LazyCell;
use std::env;
use std::ops::Range;
use std::path::Path;

use aracne_model::Outdated;
use aracne_model::config::{Config, Delivery, Mode};
use aracne_query::Query;
use aracne_shell::{Invocation, Line, Pipeline, Plan, Stage, is_line_filter, plan};

use crate::event::Event;
use crate::rules::{Rewrite, Rules};

/// After the client's name: for a part that prints to the agent, and for one before a filter.
const PREFIXES: [&str; 2] = [" cmd -- ", " cmd --piped -- "];

pub struct Edit {
    /// It starts where a stage does.
    pub range: Range<usize>,
    pub text: String,
}

pub fn is_possible(config: &Config) -> bool {
    config.terminal.delivery == Delivery::Rewrite || config.mode == Mode::InterceptId
}

/// In line order.
pub fn edits(query: &Query<'_>, event: &Event, command: &str, line: &Line) -> Result<Vec<Edit>, Outdated> {
    let mut edits = Vec::new();
    let rewrites_all = query.config.terminal.delivery == Delivery::Rewrite;
    let is_clear = !line.is_unclear && !command.trim().contains('\n');
    let rules = LazyCell::new(|| Rules::load(event, query.root));
    for pipeline in line.pipelines.iter().filter(|_| is_possible(query.config)) {
        for (place, stage) in pipeline.stages.iter().enumerate() {
            let (at, whole) = (stage.span.start, &command[stage.span.clone()]);
            let unwrapped = PREFIXES.iter().find_map(|it| whole.strip_prefix("arac")?.strip_prefix(it));
            let typed = unwrapped.unwrap_or(whole);
            let wrapper = &whole[..whole.len() - typed.len()];
            let words = stage.words.get(wrapper.split_whitespace().count()..).unwrap_or_default();
            let plan = if is_clear && place == 0 { served(query, pipeline, words)? } else { None };
            let permits = |plan: &Plan, prefix: &str| {
                rules.permit(&Rewrite {
                    line: command,
                    typed,
                    program: &words[0],
                    prefix,
                    paths: &plan.paths,
                })
            };
            if unwrapped.is_some() {
                // The rules that allow our rewrites also allow this, which the agent typed by itself.
                // Without the prefix, the user's own rules decide.
                if !plan.is_some_and(|plan| permits(&plan, wrapper)) && !rules.guard(whole) {
                    edits.push(Edit { range: at..at + wrapper.len(), text: String::new() });
                }
            } else if let Some(plan) = plan.filter(|plan| rewrites_all || plan.has_id) {
                let prefix = arac(event).map(|arac| arac + PREFIXES[usize::from(pipeline.stages.len() > 1)]);
                edits.extend(prefix.filter(|it| permits(&plan, it)).map(|text| Edit { range: at..at, text }));
            }
        }
    }
    Ok(edits)
}

/// How the first command of a pipeline is served, if only filters stand between it and the agent.
fn served(
    query: &Query<'_>,
    Pipeline { stages, folder }: &Pipeline,
    words: &[String],
) -> Result<Option<Plan>, Outdated> {
    let is_plain = |stage: &Stage| stage.is_known && !stage.has_redirect;
    let is_served = stages.iter().all(is_plain) && stages[1..].iter().all(|it| is_line_filter(&it.words));
    let Some(folder) = folder.as_deref().filter(|it| is_served && it.starts_with(query.root)) else {
        return Ok(None);
    };
    let invocation = Invocation { words, is_piped: stages.len() > 1, has_input: false };
    plan(&Query { working_folder: folder, ..*query }, &invocation)
}

pub fn apply(command: &str, edits: &[Edit]) -> Option<String> {
    let mut rewritten = (!edits.is_empty()).then(|| command.to_owned())?;
    edits.iter().rev().for_each(|edit| rewritten.replace_range(edit.range.clone(), &edit.text));
    Some(rewritten)
}

/// How the agent's shell can name the client: bare, as allow rules spell it, or else by its path.
fn arac(event: &Event) -> Option<String> {
    let name = format!("arac{}", env::consts::EXE_SUFFIX);
    let has_it = |folder: &Path| folder.is_absolute() && folder.join(&name).is_file();
    if env::split_paths(event.variable("PATH").unwrap_or_default()).any(|folder| has_it(&folder)) {
        return Some("arac".to_owned());
    }
    let beside = Some(env::current_exe().ok()?.with_file_name(&name)).filter(|it| it.is_file())?;
    Some(shlex::try_quote(beside.to_str()?).ok()?.into_owned())
}
