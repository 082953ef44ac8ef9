//! What `arac cmd` does with a command.
//!
//! Invariant: a command that the real program could carry out is answered with that program's exit
//! status, or left to it. Only an ID, which the real program would not find, can fail here.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use aracne_model::{Outdated, ResourceKind};
use aracne_query::{Answer, Error, GrepMode, GrepRequest, Query, ReadRequest, Rendered, RowKind, Style};
use aracne_topology::{Decl, File};

use crate::forms::{Form, Lines, Read, Search};
use crate::operands::{Operand, intercepts_reads};
use crate::quoted::quoted_files;
use crate::rows::{Searched, Sequence};
use crate::{Told, headers};

/// The floor of a read's size budget.
pub const MIN_READ_BUDGET: usize = 12 * 1024;

pub struct Invocation<'a> {
    pub words: &'a [String],
    /// Another program reads its output.
    pub is_piped: bool,
    /// Its stdin is a pipe or a file.
    pub has_input: bool,
}

/// How a command is served.
pub struct Plan {
    /// Nothing means that the real program runs, and [`annotate_search`] takes its output.
    pub answer: Option<Rendered>,
    /// The real program would fail on it.
    pub has_id: bool,
    /// The files and folders that it shows something of; absolute.
    pub paths: Vec<PathBuf>,
}

/// Nothing if the command passes through.
pub fn plan(query: &Query<'_>, invocation: &Invocation<'_>) -> Result<Option<Plan>, Outdated> {
    let Some(form) = Form::of(invocation.words) else { return Ok(None) };
    let mut operands: Vec<_> = form.operands().iter().map(|typed| Operand::anywhere(query, typed)).collect();
    if matches!(&form, Form::Search(it) if operands.is_empty() && !(it.prefers_input && invocation.has_input))
    {
        operands.push(Operand::on_disk(query, "."));
    }
    if operands.is_empty() || operands.iter().any(|operand| matches!(operand, Operand::Other)) {
        return Ok(None);
    }
    let has_id = operands.iter().any(Operand::is_id);
    let mut paths = operands.iter().filter_map(|operand| operand.path(query.root)).collect();
    let answer = match (&form, &operands[..]) {
        (Form::Search(_), _) if !has_id => return Ok(Some(Plan { answer: None, has_id, paths })),
        (Form::Search(search), [Operand::Declaration(node)]) => {
            search_in(query, search, *node, invocation.is_piped)
        }
        (Form::Search(_), [Operand::Miss(reason)]) => Ok(Some(failure(reason))),
        (Form::Read(read), _) if intercepts_reads(query) && (has_id || !invocation.is_piped) => {
            serve_read(query, read, &operands, invocation.is_piped, &mut paths)
        }
        _ => Ok(None),
    };
    match answer {
        Ok(answer) => Ok(answer.map(|answer| Plan { answer: Some(answer), has_id, paths })),
        Err(Error::Outdated(file)) => Err(file),
        Err(Error::Invalid(_)) => Ok(None),
    }
}

/// What a search printed, with our additions.
pub fn annotate_search(query: &Query<'_>, words: &[String], output: &[u8]) -> Result<Vec<u8>, Outdated> {
    let searched = match Form::of(words) {
        Some(Form::Search(search)) => Searched::new(*query, search, Sequence::Whole),
        _ => None,
    };
    headers::annotate(query, searched.as_slice(), output, &mut Told::default())
        .map(|annotated| annotated.unwrap_or_else(|| output.to_vec()))
}

fn failure(reason: &str) -> Rendered {
    Rendered { stdout: Vec::new(), stderr: reason.to_owned(), exit_code: 1 }
}

/// Adds to `paths` the files of the neighbours that it quotes.
fn serve_read<'g>(
    query: &Query<'g>,
    read: &Read,
    operands: &[Operand<'g>],
    is_piped: bool,
    paths: &mut Vec<PathBuf>,
) -> Result<Option<Rendered>, Error> {
    let has_id = operands.iter().any(Operand::is_id);
    let (mut ids, mut windows, mut plain) = (Vec::new(), Vec::new(), Vec::new());
    for operand in operands {
        let (node, whole) = match operand {
            Operand::File(file) => (Decl::of_file(file), 1..=u32::MAX),
            Operand::Lines(file, lines) => (Decl::of_file(file), lines.clone()),
            Operand::Declaration(node) => (*node, node.detail().start_line..=node.detail().end_line),
            Operand::Miss(reason) => return Ok(Some(failure(reason))),
            Operand::Folder(_) | Operand::Other => return Ok(None),
        };
        if !may_read(query, node) {
            let refused =
                || query.read(&ReadRequest { ids: vec![query.graph.id(node)], ..ReadRequest::default() });
            return has_id.then(|| Ok(refused()?.render(Style::Plain))).transpose();
        }
        let Some((lines, text)) = select(&query.source(node.file)?, whole, read.lines) else {
            return Ok(has_id.then(Rendered::default).filter(|_| operands.len() == 1));
        };
        plain.extend(text);
        match read.lines == Lines::All && !matches!(operand, Operand::Lines(..)) {
            true => ids.push(query.graph.id(node)),
            false => windows.push((node.file, lines)),
        }
    }
    if is_piped {
        return Ok(Some(Rendered { stdout: plain, ..Rendered::default() }));
    }
    let mut parts = Vec::new();
    if !ids.is_empty() {
        parts.push(query.read(&ReadRequest { ids, ..ReadRequest::default() })?);
    }
    for (file, lines) in windows {
        let covered = covered_exactly(query, file, &lines)?;
        // Lines that were asked for by number are never folded.
        let limit = query.config.read.max_symbol_lines;
        let full = covered.iter().any(|it| it.detail().end_line - it.detail().start_line >= limit);
        let ids: Vec<String> = covered.into_iter().map(|node| query.graph.id(node)).collect();
        parts.push(match ids.is_empty() {
            true => query.window(file, lines)?,
            false => query.read(&ReadRequest { ids, full, ..ReadRequest::default() })?,
        });
    }
    paths.extend(parts.iter().flat_map(quoted_files).map(|path| query.root.join(path)));
    let stdout = parts.iter().map(|part| part.render(Style::Plain).stdout).collect::<Vec<_>>().join(&b'\n');
    let budget = query.size_budget(plain.len(), MIN_READ_BUDGET);
    if stdout.len() <= budget {
        return Ok(Some(Rendered { stdout, ..Rendered::default() }));
    }
    let reason =
        format!("too large: {} bytes, and the budget is {budget}; ask for fewer lines\n", stdout.len());
    Ok(has_id.then(|| failure(&reason)))
}

pub fn may_read(query: &Query<'_>, node: Decl<'_>) -> bool {
    let kinds = &query.config.read.kinds;
    kinds.contains(&node.kind())
        || node.kind() == ResourceKind::Method && kinds.contains(&ResourceKind::Function)
}

/// The numbers and the text of some lines, counted within the lines `whole`. Nothing if there are none.
pub fn select(
    source: &[u8],
    whole: RangeInclusive<u32>,
    asked: Lines,
) -> Option<(RangeInclusive<u32>, Vec<u8>)> {
    let all: Vec<&[u8]> = source.split_inclusive(|&byte| byte == b'\n').collect();
    let lines = asked.within(*whole.start()..=(*whole.end()).min(all.len() as u32))?;
    let text = all[*lines.start() as usize - 1..*lines.end() as usize].concat();
    Some((lines, text))
}

/// The declarations that these lines consist of, with only blank lines between them; or else none.
fn covered_exactly<'g>(
    query: &Query<'g>,
    file: &'g File,
    lines: &RangeInclusive<u32>,
) -> Result<Vec<Decl<'g>>, Outdated> {
    let (mut covered, mut next) = (Vec::new(), *lines.start());
    let source = query.source(file)?;
    let text: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
    for node in file.facts.nodes().map(|id| Decl { file, id }).filter(|node| !node.is_file()) {
        let (first, last) = (node.detail().start_line, node.detail().end_line);
        if first < next || last > *lines.end() {
            continue;
        }
        let is_blank = |line: u32| text.get(line as usize - 1).is_some_and(|it| it.trim_ascii().is_empty());
        let follows = if covered.is_empty() { first == next } else { (next..first).all(is_blank) };
        if !follows || !may_read(query, node) {
            return Ok(Vec::new());
        }
        covered.push(node);
        next = last + 1;
    }
    Ok(if next == lines.end() + 1 { covered } else { Vec::new() })
}

/// A search of one declaration, printed as the real program would print one of its file.
fn search_in<'g>(
    query: &Query<'g>,
    search: &Search,
    node: Decl<'g>,
    is_piped: bool,
) -> Result<Option<Rendered>, Error> {
    let operands = vec![query.graph.id(node)];
    let request = GrepRequest { operands, head_limit: Some(-1), ..search.request.clone() };
    let matches = query.grep(&request)?;
    let path = &*node.file.path;
    let mut stdout = Vec::new();
    let mut count = matches.files.first().map_or(0, |file| file.count);
    match request.mode {
        GrepMode::FilesWithMatches if count == 0 => {}
        GrepMode::FilesWithMatches => stdout.extend(format!("{path}\n").bytes()),
        GrepMode::Count if search.always_has_paths => stdout.extend(format!("{path}:{count}\n").bytes()),
        GrepMode::Count => stdout.extend(format!("{count}\n").bytes()),
        GrepMode::Content => {
            let source = query.source(node.file)?;
            let text: Vec<&[u8]> = source.split(|&byte| byte == b'\n').collect();
            let mut rows: Vec<_> = matches.groups.iter().flat_map(|group| &group.rows).collect();
            rows.retain(|row| row.kind != RowKind::Declaration);
            rows.sort_by_key(|row| row.line);
            for (index, row) in rows.iter().enumerate() {
                if search.has_context() && index > 0 && rows[index - 1].line + 1 < row.line {
                    stdout.extend(b"--\n");
                }
                count += usize::from(row.kind == RowKind::Match);
                let separator = if row.kind == RowKind::Match { ':' } else { '-' };
                let path = search.always_has_paths.then(|| format!("{path}{separator}"));
                let number = search.has_numbers.then(|| format!("{}{separator}", row.line));
                stdout.extend(path.into_iter().chain(number).flat_map(String::into_bytes));
                stdout.extend(text[row.line as usize - 1].iter().chain(b"\n"));
            }
            if count > 0 && !is_piped {
                stdout.splice(0..0, headers::header(query, &query.summary(node), true).into_bytes());
            }
        }
    }
    Ok(Some(Rendered { stdout, stderr: String::new(), exit_code: u32::from(count == 0) }))
}
