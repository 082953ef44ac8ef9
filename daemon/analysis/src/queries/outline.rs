//! `outline`: a file's declarations, nested.

use aracne_query::{Answer, Error, Ink, Printer, Rendered, Style, Summary, nodes};
use aracne_topology::Decl;
use serde::Serialize;

use crate::lines::Lines;
use crate::page::print_left_out;
use crate::targets::with_contents;
use crate::{Analysis, Limit, Page};

const DEFAULT_ROWS: usize = 300;

#[derive(Clone, Debug, Serialize)]
pub struct Outline {
    pub path: String,
    /// In source order.
    pub declarations: Vec<OutlineEntry>,
    pub left_out: usize,
    /// The first few. Declarations near them may be missing.
    pub syntax_error_lines: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct OutlineEntry {
    pub resource: Summary,
    /// How many of the listed declarations it stands inside.
    pub depth: u32,
    pub signature: String,
}

impl<'g> Analysis<'g> {
    /// All of a file, or of one declaration.
    pub fn outline(&self, target: &str) -> Result<Outline, Error> {
        self.outline_within(target, Some(0))
    }

    /// Past the limit, the most deeply nested go first.
    pub fn outline_within(&self, target: &str, limit: Limit) -> Result<Outline, Error> {
        let not_in_a_file = || Error::Invalid(format!("{target} is a package or a dependency; name a file"));
        let target = self.target(target)?.decl().ok_or_else(not_in_a_file)?;
        let (file, text) = (target.file, Lines::new(self.query.source(target.file)?));
        let mut all: Vec<Decl<'g>> = if target.is_file() {
            nodes(file).skip(1).collect()
        } else {
            with_contents(self.query.graph, &[target])
        };
        all.retain(|node| node.file.id == file.id);
        let nesting =
            |node: Decl<'g>| std::iter::successors(node.container(), |it| it.container()).count() as u32;
        all.sort_by_cached_key(|&node| nesting(node));
        let Page { mut rows, left_out } = Page::of(all, crate::page::most_rows(limit, DEFAULT_ROWS));
        rows.sort_by_key(|node| (node.detail().span.start, node.id));
        let outermost = nesting(target).max(1);
        let entry = |node| OutlineEntry {
            resource: self.summary(node),
            depth: nesting(node).saturating_sub(outermost),
            signature: text.signature(node),
        };
        Ok(Outline {
            path: file.path.to_string(),
            declarations: rows.into_iter().map(entry).collect(),
            left_out,
            syntax_error_lines: file.facts.error_lines.clone(),
        })
    }
}

impl Answer for Outline {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        out.ink(Ink::Path, &self.path).put(if self.declarations.is_empty() {
            " has no declarations.\n"
        } else {
            "\n"
        });
        for OutlineEntry { resource, depth, signature } in &self.declarations {
            out.put("  ".repeat(*depth as usize));
            out.ink(Ink::LineNumber, format!("{}-{}", resource.start_line, resource.end_line));
            out.put(" ").put(signature).put("\n");
        }
        print_left_out(&mut out, "", self.left_out);
        if let Some(line) = self.syntax_error_lines.first() {
            out.ink(Ink::Alert, "Note: ")
                .put(format!("A syntax error on line {line} may hide declarations.\n"));
        }
        out.finish(0)
    }
}
