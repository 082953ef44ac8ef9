//! Additions to what a whole command line printed for the agent.
//!
//! Invariant: this runs after the line has ended, so nothing added reaches a program or a file. It
//! shows source only from files that the line named, and folds none.

use aracne_model::Outdated;
use aracne_query::{Answer, Entry, Query, Style};
use aracne_topology::Decl;

use crate::forms::{Form, Lines, Read, is_line_filter};
use crate::operands::{indexed_file, intercepts_reads};
use crate::rows::{Searched, Sequence};
use crate::serve::{MIN_READ_BUDGET, may_read, select};
use crate::{Line, Pipeline, Told, headers, quote_no_other_file};

/// How a search before a filter is rewritten. It prints what the real one would.
const PIPED: [&str; 3] = ["cmd", "--piped", "--"];

/// Nothing if there is nothing to add.
pub fn annotate_line(
    query: &Query<'_>,
    line: &Line,
    output: &str,
    told: &mut Told,
) -> Result<Option<String>, Outdated> {
    let printing: Vec<&Pipeline> =
        line.pipelines.iter().filter(|it| it.stages[0].program() != "cd").collect();
    let (mut searches, mut reads) = (Vec::new(), Vec::new());
    for pipeline in printing.iter().filter(|_| !line.is_unclear) {
        let Some((form, folder)) = visible_form(pipeline).zip(pipeline.folder.as_deref()) else { continue };
        let query = Query { working_folder: folder, ..*query };
        let has_filter =
            |programs: &[&str]| pipeline.stages[1..].iter().any(|it| programs.contains(&it.program()));
        match form {
            Form::Read(read) if pipeline.stages.len() == 1 && intercepts_reads(&query) => {
                reads.push((query, read))
            }
            Form::Read(_) => {}
            Form::Search(search) => {
                let sequence = match () {
                    () if printing.len() > 1 => Sequence::Mixed,
                    () if has_filter(&["grep", "egrep", "fgrep"]) => Sequence::Filtered,
                    () if has_filter(&["tail", "sed"]) => Sequence::Part,
                    () => Sequence::Whole,
                };
                searches.extend(Searched::new(query, search, sequence));
            }
        }
    }
    let annotated = headers::annotate(query, &searches, output.as_bytes(), told)?;
    let mut text =
        annotated.map_or_else(|| output.to_owned(), |it| String::from_utf8_lossy(&it).into_owned());
    let mut from = 0;
    for (query, read) in &reads {
        for operand in &read.operands {
            from = annotate_read(query, read, operand, &mut text, from, told)?.unwrap_or(from);
        }
    }
    Ok((text != output).then_some(text))
}

/// What a pipeline reads or searches, if its lines reach the agent as they are.
fn visible_form(pipeline: &Pipeline) -> Option<Form> {
    let (first, filters) = pipeline.stages.split_first()?;
    let is_visible = pipeline.stages.iter().all(|it| it.is_known && !it.is_diverted && !it.reads_redirected);
    let is_ours = first.program().ends_with("arac") && first.words.get(1..4).is_some_and(|it| it == PIPED);
    let words = &first.words[if is_ours { 1 + PIPED.len() } else { 0 }..];
    Form::of(words).filter(|_| is_visible && filters.iter().all(|filter| is_line_filter(&filter.words)))
}

/// Finds the lines that a read printed, at or after `from`, and puts their window in their place.
/// Returns where they end.
fn annotate_read(
    query: &Query<'_>,
    read: &Read,
    operand: &str,
    text: &mut String,
    from: usize,
    told: &mut Told,
) -> Result<Option<usize>, Outdated> {
    let Some(file) = indexed_file(query, operand).filter(|it| may_read(query, Decl::of_file(it))) else {
        return Ok(None);
    };
    let Some((lines, plain)) = select(&query.source(file)?, 1..=u32::MAX, read.lines) else {
        return Ok(None);
    };
    let plain = String::from_utf8_lossy(&plain);
    let Some(printed) = find_lines(text, from, &plain) else { return Ok(None) };

    let mut window = query.window(file, lines)?;
    quote_no_other_file(&mut window);
    let mut draft = told.clone();
    window.context.entries.retain_mut(|entry| keep_news(entry, &mut draft));
    if window.context.entries.is_empty() {
        window.context = Default::default();
    }
    let has_gaps = read.lines != Lines::All && window.files[0].source.len() > plain.len() + 1;
    let rendered = window.render(Style::Plain).stdout;
    if !has_gaps && window.context.is_empty()
        || rendered.len() > query.size_budget(plain.len(), MIN_READ_BUDGET)
    {
        return Ok(Some(printed.end));
    }
    *told = draft;
    let rendered = String::from_utf8_lossy(&rendered);
    text.replace_range(printed.clone(), &rendered);
    Ok(Some(printed.start + rendered.len()))
}

/// Where whole lines stand in the output, whose own ends a harness may have trimmed.
fn find_lines(text: &str, from: usize, lines: &str) -> Option<std::ops::Range<usize>> {
    if from == 0 && !text.trim().is_empty() && text.trim() == lines.trim() {
        return Some(0..text.len());
    }
    let core = Some(lines.trim_end()).filter(|core| !core.is_empty())?;
    text[from..].match_indices(core).map(|(at, _)| from + at).find_map(|start| {
        let end = match text[start..].starts_with(lines) && lines.ends_with('\n') {
            true => start + lines.len(),
            false => text[start + core.len()..].trim().is_empty().then_some(text.len())?,
        };
        (start == 0 || text[..start].ends_with('\n')).then_some(start..end)
    })
}

/// Whether an entry, or one of its members, tells the conversation something new.
fn keep_news(entry: &mut Entry, told: &mut Told) -> bool {
    entry.members.retain_mut(|member| keep_news(member, told));
    let is_news = match &entry.value {
        Some(value) => told.tell((&entry.resource.id, value)),
        None => told.tell((&entry.resource.id, &entry.resource.description)),
    };
    is_news || !entry.members.is_empty()
}
