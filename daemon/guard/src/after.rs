//! After a tool: its output annotated, one hint that the conversation has not had, and the warnings.

use aracne_model::Outdated;
use aracne_model::config::Mode;
use aracne_query::Query;
use aracne_shell::{Form, Line, Told, annotate_line, indexed_file};

use crate::Untold;
use crate::event::{Event, MAX_OUTPUT, Moment, Tool};
use crate::reply::Reply;

/// What OpenCode shows for a command that printed nothing.
const NO_OUTPUT: &str = "(no output)";
const GREP_HINT: &str = "`arac grep PATTERN` also finds declarations by name and description.";

pub fn answer(
    query: &Query<'_>,
    event: &Event,
    told: &mut Told,
    untold: impl Fn() -> Result<Untold, Outdated>,
) -> Result<Reply, Outdated> {
    let mut reply = Reply::default();
    let mut may_have_written = matches!(event.tool, Tool::Edit | Tool::Write);
    let hint = match &event.tool {
        Tool::Shell { command } => {
            let line = Line::parse(command, query.working_folder);
            may_have_written = line.may_write();
            reply.output = annotated(query, event, &line, told)?;
            match &reply.output {
                Some(_) => Some(annotation_hint(query.config.mode)),
                None => {
                    (query.config.mode == Mode::Mcp && reads_code(query, &line)).then(|| read_hint(Mode::Mcp))
                }
            }
        }
        Tool::Read { path } => indexed_file(query, path).map(|_| read_hint(query.config.mode)),
        Tool::Grep { path } => query.working_folder.join(path).starts_with(query.root).then_some(GREP_HINT),
        Tool::Edit | Tool::Write | Tool::Other => None,
    };
    reply.hint = hint.filter(|hint| event.moment == Moment::After && told.tell(hint));
    if may_have_written {
        reply.warnings = untold()?;
    }
    Ok(reply)
}

fn annotated(
    query: &Query<'_>,
    event: &Event,
    line: &Line,
    told: &mut Told,
) -> Result<Option<String>, Outdated> {
    let Some(output) = event.output() else { return Ok(None) };
    let mut draft = told.clone();
    let annotated = annotate_line(query, line, if output == NO_OUTPUT { "" } else { output }, &mut draft)?;
    Ok(annotated.filter(|text| text.len() < MAX_OUTPUT).inspect(|_| *told = draft))
}

fn reads_code(query: &Query<'_>, line: &Line) -> bool {
    line.pipelines.iter().any(|pipeline| match (Form::of(&pipeline.stages[0].words), &pipeline.folder) {
        (Some(Form::Read(read)), Some(folder)) => {
            let query = Query { working_folder: folder, ..*query };
            read.operands.iter().any(|path| indexed_file(&query, path).is_some())
        }
        _ => false,
    })
}

/// A model that knows what the real program prints should hear once where the rest comes from.
fn annotation_hint(mode: Mode) -> &'static str {
    match mode {
        Mode::Cli => "Aracne added the `#` lines. `arac read ID...` prints those declarations.",
        Mode::Mcp => "Aracne added the `#` lines. Its read tool takes those IDs.",
        Mode::InterceptId => "Aracne added the `#` and `⋯` lines. `cat ID` prints a declaration.",
        Mode::InterceptLineRanges => {
            "Aracne added the `#` and `⋯` lines. `sed -n A,Bp PATH` prints PATH:A-B."
        }
    }
}

fn read_hint(mode: Mode) -> &'static str {
    match mode {
        Mode::Cli => "`arac read NAME` prints one declaration, with a line on each thing that it uses.",
        Mode::Mcp => {
            "Aracne's read tool gives one declaration by name, with a line on each thing that it uses."
        }
        Mode::InterceptId => "`cat NAME` prints one declaration, with a line on each thing that it uses.",
        Mode::InterceptLineRanges => "`sed -n A,Bp PATH` adds a line on each thing that those lines use.",
    }
}
