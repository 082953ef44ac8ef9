//! From what someone typed to a declaration, a line or a new name.

use aracne_model::{Expr, ExprId, Kind, NOWHERE, Name, Span};
use aracne_query::{Target, Wanted};
use aracne_topology::{Decl, File, Resource};

use super::{Scene, binding, is_among, text};
use crate::Result;

const MAX_NAME_BYTES: usize = 255;

pub fn is_position(typed: &str) -> bool {
    typed.rsplitn(3, ':').take(2).filter(|it| it.parse::<u32>().is_ok()).count() == 2
}

/// An ID as `read` takes it; that and `.name` for a field, parameter or local; or `FILE:LINE:COLUMN`.
pub fn declaration<'a>(scene: &Scene<'a>, typed: &str) -> Result<Decl<'a>> {
    if let Some((place, Ok(column))) = typed.rsplit_once(':').map(|(place, it)| (place, it.parse::<u32>()))
        && is_position(typed)
    {
        let (file, line) = lines(scene, place)?;
        let line_text = String::from_utf8_lossy(&scene.text(file)?[line.range()]);
        let bytes: usize =
            line_text.chars().take(column.saturating_sub(1) as usize).map(char::len_utf8).sum();
        return at(scene, file, (line.start + bytes as u32).min(line.end));
    }
    let miss = match scene.query.look_up(typed, Wanted::default()) {
        Ok(Target::Resource(Resource::Decl(decl))) if !decl.is_file() && !decl.kind().is_artifact() => {
            return Ok(decl);
        }
        Ok(Target::Lines(file, lines)) => {
            let mut nodes = aracne_query::nodes(file).skip(1);
            let line = text::line(scene.text(file)?, *lines.start()).unwrap_or_default();
            match nodes.find(|it| line.contains(it.symbol().at)) {
                Some(decl) => return Ok(decl),
                None => refuse!("{typed}: no declaration is named on that line; give FILE:LINE:COLUMN"),
            }
        }
        Ok(_) => refuse!("{typed} is not a declaration in code"),
        Err(miss) => miss,
    };
    let inner = typed.rsplit_once(['.', ':']).and_then(|(owner, name)| {
        match scene.query.look_up(owner.trim_end_matches(':'), Wanted::default()) {
            Ok(Target::Resource(Resource::Decl(owner))) if !owner.is_file() => {
                Some(named_inside(owner, name))
            }
            _ => None,
        }
    });
    match inner.as_deref() {
        Some(&[only]) => Ok(only),
        Some([_, _, ..]) => refuse!("{typed}: several have that name; give FILE:LINE:COLUMN"),
        _ => refuse!("{typed}: {miss}"),
    }
}

fn named_inside<'a>(owner: Decl<'a>, name: &str) -> Vec<Decl<'a>> {
    let facts = &owner.file.facts;
    if let Some(member) = facts.members_named(owner.id, Name::of(name)).next() {
        return vec![owner.at(member)];
    }
    let is_inside = |it: &Decl<'a>| it.name() == name && it.symbol().at != NOWHERE && it.node() == owner;
    facts.symbol_ids().skip(1).map(|id| owner.at(id)).filter(is_inside).collect()
}

/// What the name around a byte declares or means. An import under a name of its own is itself meant.
fn at<'a>(scene: &Scene<'a>, file: &'a File, at: u32) -> Result<Decl<'a>> {
    let facts = &file.facts;
    let covers = |start: u32, name: &str| start <= at && at <= start.saturating_add(name.len() as u32);
    let symbols = facts.symbol_ids().skip(1).map(|id| Decl { file, id });
    let declared: Vec<_> =
        symbols.filter(|it| covers(it.symbol().at, it.name()) && !it.name().is_empty()).collect();
    let is_own = |it: &&Decl<'a>| {
        !matches!(it.symbol().kind, Kind::Import | Kind::Extension) && !it.name().starts_with('<')
    };
    if let Some(&own) = declared.iter().filter(is_own).max_by_key(|it| it.symbol().at) {
        return Ok(own);
    }
    let is_here = |&id: &ExprId| {
        !matches!(facts.expr(id), Expr::Import { .. })
            && facts.expr(id).position().is_some_and(|start| covers(start, facts.reference_text(id)))
    };
    let here: Vec<ExprId> = (0..facts.exprs.len() as u32).map(ExprId).filter(is_here).collect();
    for (&expr, reach) in here.iter().zip(scene.graph.reaches(file, &here)).rev() {
        let mut meant = scene
            .named(file, expr)
            .into_iter()
            .chain(reach.symbols.iter().filter_map(|&it| scene.graph.decl(it)));
        if let Some(decl) = meant.find(|it| it.name() == facts.reference_text(expr)) {
            return Ok(decl);
        }
    }
    let imports =
        here.iter().filter_map(|&expr| binding(facts, expr)).map(|id| Decl { file, id }).chain(declared);
    let is_alias = |it: &Decl<'a>| {
        it.symbol().kind == Kind::Import
            && ![Some(it.symbol().at), Some(NOWHERE)].contains(&facts.expr(it.symbol().value).position())
    };
    match imports.into_iter().find(|it| is_alias(it) && it.symbol().at != NOWHERE) {
        Some(alias) => Ok(alias),
        None => refuse!("no name that the project declares is at {}", scene.site(file, at)),
    }
}

pub fn source_file<'a>(scene: &Scene<'a>, typed: &str) -> Option<&'a File> {
    scene.query.paths(typed).find_map(|path| scene.query.source_file(&path))
}

/// `FILE:LINE` or `FILE:FROM-TO`, as whole lines.
pub fn lines<'a>(scene: &Scene<'a>, typed: &str) -> Result<(&'a File, Span)> {
    let numbers = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some((first.trim().parse::<u32>().ok()?, last.trim().parse::<u32>().ok()?))
    };
    let Some((path, (first, last))) =
        typed.rsplit_once(':').and_then(|(path, range)| Some((path, numbers(range)?)))
    else {
        refuse!("`{typed}` is neither FILE:LINE nor FILE:FROM-TO");
    };
    let Some(file) = source_file(scene, path) else {
        refuse!("{path} is not an indexed source file; `arac status` lists those that are skipped, and why")
    };
    let text = scene.text(file)?;
    match (text::line(text, first), text::line(text, last)) {
        (Some(start), Some(end)) if first <= last => Ok((file, start.to(end))),
        (Some(_), Some(_)) => refuse!("{typed}: the range ends before it starts"),
        _ => refuse!(
            "{typed}: the file has lines 1 to {}",
            text::line_number(text, text.trim_ascii_end().len() as u32)
        ),
    }
}

/// Refuses what the language of `file` would not take for a name.
pub fn check_name(scene: &Scene<'_>, file: &File, name: &str) -> Result<()> {
    let (lexicon, language) = (&file.profile().lexicon, file.dialect.label);
    let is_part = |it: char| it.is_alphanumeric() || it == '_' || lexicon.name_marks.contains(it);
    if name.is_empty()
        || name.len() > MAX_NAME_BYTES
        || name.starts_with(char::is_numeric)
        || !name.chars().all(is_part)
    {
        refuse!("`{}` is not a name in {language}", name.escape_debug());
    }
    if is_among(name, lexicon.keywords) {
        refuse!("`{name}` is a keyword in {language}");
    }
    check_encoding(scene, file, name)
}

/// New text is UTF-8, and so fits a file in another encoding only if it is ASCII.
pub fn check_encoding(scene: &Scene<'_>, file: &File, new: &str) -> Result<()> {
    if !new.is_ascii() && str::from_utf8(scene.text(file)?).is_err() {
        refuse!("{} is not UTF-8, so new text in it must be ASCII", file.path);
    }
    Ok(())
}
