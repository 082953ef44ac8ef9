//! Adding statements to a file's imports, and taking single names out of them.

use aracne_model::{NOWHERE, Span, SymbolId};

use super::{Doc, Node, Scene, Walk, text};
use crate::Result;
use crate::change::Patch;

/// Their children are imported one by one.
const LISTS: &str = "import_from_statement import_statement import_clause named_imports export_clause object_pattern \
    lexical_declaration variable_declaration local_variable_declaration use_list import_spec_list var_spec_list object";

pub fn add(scene: &Scene<'_>, patch: &mut Patch) -> Result<()> {
    for (file, statements) in std::mem::take(&mut patch.imports) {
        let doc = scene.doc(scene.file(file))?;
        doc.syntax.add_imports(doc, patch, &statements.iter().map(String::as_str).collect::<Vec<_>>());
    }
    Ok(())
}

pub fn is_import(doc: Doc<'_>, statement: Node<'_>) -> bool {
    let is_required = || {
        statement.is_a("lexical_declaration variable_declaration")
            && statement
                .children()
                .all(|it| it.field("value").is_some_and(|it| it.bytes().starts_with(b"require(")))
    };
    statement.is_a(doc.kinds.imports) || is_required()
}

/// After the imports that a file starts with or, with none, after its heading.
pub fn append(doc: Doc<'_>, patch: &mut Patch, statements: &[&str]) {
    let lines: String = statements.iter().map(|it| format!("{it}\n")).collect();
    let is_heading = |it: &Node<'_>| {
        it.bare().is_a("string package_clause package_declaration inner_attribute_item hash_bang_line")
            || it.is_comment()
                && it
                    .next()
                    .is_none_or(|next| !doc.preamble(next).any(|above| above == *it) && !next.is_comment())
    };
    let is_lead = |it: &Node<'_>| {
        is_heading(it)
            || it.is_comment()
            || is_import(doc, *it)
            || it.is_a("attribute_item mod_item extern_crate_declaration") && it.field("body").is_none()
    };
    let lead: Vec<Node<'_>> =
        doc.root.all_children().filter(|it| it.is_named()).take_while(is_lead).collect();
    let after =
        |node: &Node<'_>| text::line_end(doc.text, node.start() + node.bytes().trim_ascii_end().len() as u32);
    let (at, before, behind) =
        match (lead.iter().rfind(|it| is_import(doc, **it)), lead.iter().rfind(|it| is_heading(it))) {
            (Some(last), _) => (after(last), "", ""),
            (None, Some(heading)) => (after(heading), "\n", ""),
            (None, None) => {
                (text::line_start(doc.text, 0), "", if doc.text.trim_ascii().is_empty() { "" } else { "\n" })
            }
        };
    let line_end = if at as usize == doc.text.len() && !lead.is_empty() && !doc.text.ends_with(b"\n") {
        "\n"
    } else {
        ""
    };
    patch.insert_first(doc.file, at, [line_end, before, &lines, behind].concat());
}

/// Joins the statements that differ only in their names, whose place in each `names` gives.
pub fn merged<'s>(
    statements: impl Iterator<Item = &'s str>,
    names: impl Fn(&str) -> Option<std::ops::Range<usize>>,
) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for statement in statements {
        let join = |earlier: &mut String| {
            let (theirs, own) = (names(earlier)?, names(statement)?);
            let is_alike = earlier[..theirs.start] == statement[..own.start]
                && earlier[theirs.end..] == statement[own.end..];
            is_alike.then(|| earlier.insert_str(theirs.end, &format!(", {}", &statement[own])))
        };
        if all.iter_mut().find_map(join).is_none() {
            all.push(statement.to_owned());
        }
    }
    all
}

fn members<'a>(list: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    list.children()
        .filter(|it| !matches!(it.field_name(), "module_name" | "source" | "type") && !it.is_a("modifiers"))
}

/// The part of a list, or else the statement, that holds a node.
pub fn entry<'a>(doc: Doc<'a>, node: Node<'a>) -> Node<'a> {
    let statement = doc.statement(node);
    node.and_ancestors()
        .find(|it| *it == statement || it.parent().is_some_and(|list| list.is_a(LISTS)))
        .unwrap_or(statement)
}

/// Where an import's name stands or, if that is implied, its path.
pub fn name_of(doc: Doc<'_>, import: SymbolId) -> Option<Node<'_>> {
    let symbol = doc.facts.symbol(import);
    let at = Some(symbol.at).filter(|&it| it != NOWHERE).or(doc.facts.expr(symbol.value).position())?;
    Some(doc.node_at(at))
}

/// Takes the entries of these names out, and with them each list or statement that has no other.
/// Each comes with the statement, if any, that is to stand in its place.
pub fn remove<'a>(doc: Doc<'a>, patch: &mut Patch, names: &[(Node<'a>, String)]) {
    let mut gone: Vec<Node<'a>> = names.iter().map(|it| entry(doc, it.0)).collect();
    let is_emptied =
        |list: &Node<'a>, gone: &[Node<'a>]| list.is_a(LISTS) && members(*list).all(|it| gone.contains(&it));
    while let Some(list) = gone.iter().filter_map(|it| it.parent()).find(|list| is_emptied(list, &gone)) {
        let whole = entry(doc, list);
        gone.retain(|it| !whole.holds(*it));
        gone.push(whole);
    }
    let mut statements: Vec<Node<'a>> = gone.iter().map(|it| doc.statement(*it)).collect();
    statements.sort_by_key(|it| it.start());
    statements.dedup();
    let mut whole_lines: Vec<Span> = Vec::new();
    for statement in statements {
        let added =
            names.iter().filter(|it| statement.holds(it.0) && !it.1.is_empty()).map(|it| it.1.as_str());
        let mut added: Vec<&str> = added.collect();
        added.dedup();
        let between = format!("\n{}", doc.indentation(statement));
        let is_alone = statement
            .parent()
            .is_some_and(|it| it.is_a("block") && it.children().count() == 1 && !it.has("{"));
        let attributes = doc.preamble(statement).filter(|it| !it.is_comment()).last().unwrap_or(statement);
        let code = attributes.span().to(statement.span());
        match text::own_lines(doc.text, doc.lexicon(), code) {
            _ if !gone.contains(&statement) => {
                gone.iter()
                    .filter(|it| statement.holds(**it))
                    .for_each(|it| remove_entry(doc, patch, *it, &gone));
                let end = text::line_end(doc.text, statement.end());
                let end = statement.end()
                    + doc.text[statement.end() as usize..end as usize].trim_ascii_end().len() as u32;
                patch.insert(
                    doc.file,
                    end,
                    added.iter().map(|it| format!("{between}{it}")).collect::<String>(),
                );
            }
            _ if !added.is_empty() => patch.replace(doc.file, statement.span(), added.join(&between)),
            _ if is_alone => patch.replace(doc.file, statement.span(), "pass"),
            Some(lines) => match whole_lines.last_mut() {
                Some(last) if text::is_blank(&doc.text[last.end as usize..lines.start as usize]) => {
                    *last = last.to(lines)
                }
                _ => whole_lines.push(lines),
            },
            None => patch.replace(doc.file, code, ""),
        }
    }
    let is_replenished = patch.imports.contains_key(&doc.file.id);
    for lines in whole_lines {
        patch.replace(doc.file, if is_replenished { lines } else { text::with_gap(doc.text, lines) }, "");
    }
}

/// With the comma after it or, at the end of its list, that after the last one that stays.
fn remove_entry<'a>(doc: Doc<'a>, patch: &mut Patch, entry: Node<'a>, gone: &[Node<'a>]) {
    let Some(list) = entry.parent() else { return };
    let comma = entry.next().filter(|it| it.is(","));
    let own = entry.span().to(comma.unwrap_or(entry).span());
    let later: Vec<Node<'a>> = members(list).filter(|it| it.start() > entry.start()).collect();
    let is_at_end = later.iter().all(|it| gone.contains(it));
    let has_last_comma = later.last().unwrap_or(&entry).next().is_some_and(|it| it.is(","));
    let lines = text::own_lines(doc.text, doc.lexicon(), own)
        .filter(|_| !is_at_end || has_last_comma || list.is_a("import_spec_list var_spec_list"));
    let earlier = members(list).filter(|it| it.end() <= entry.start()).last();
    let span = match (lines, later.first(), earlier) {
        (Some(lines), ..) => lines,
        (None, Some(next), _) if !is_at_end => text::span(entry.start(), next.start()),
        (None, _, Some(earlier)) => text::span(earlier.end(), entry.end()),
        _ => own,
    };
    patch.replace(doc.file, span, "");
}
