//! Matches as rows of `path:line:text`, under `#` headers.

use super::headers::row_bytes;
use super::{GrepMode, Group, Matches, Row, RowKind};
use crate::output::{Ink, Printer};
use crate::{Answer, Rendered, Style};

impl Answer for Matches {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, self.groups.iter().map(row_bytes).sum::<usize>() + 1024);
        self.print_groups(&mut out);
        for file in &self.files {
            match self.layout.mode {
                GrepMode::Content => out.put("Binary file ").ink(Ink::Path, &*file.path).put(" matches"),
                GrepMode::FilesWithMatches => out.ink(Ink::Path, &*file.path),
                GrepMode::Count => out.ink(Ink::Path, &*file.path).put(":").number(file.count),
            }
            .put("\n");
        }
        if self.more > 0 {
            let what = if self.layout.mode == GrepMode::Content { "matches" } else { "files" };
            let line = format!("… {} more {what}; narrow the search or raise --head-limit", self.more);
            out.ink(Ink::Faint, line).put("\n");
        }
        if self.more_declarations > 0 {
            let line = format!("… {} more declarations match by name or description", self.more_declarations);
            out.ink(Ink::Faint, line).put("\n");
        }
        let stderr =
            self.skipped.iter().map(|it| format!("{}: not searched: {}\n", it.path, it.reason)).collect();
        Rendered { stderr, ..out.finish(self.exit_code()) }
    }

    fn exit_code(&self) -> u32 {
        match self.groups.len() + self.files.len() + self.more + self.more_declarations {
            0 if self.skipped.is_empty() => 1,
            0 => 2,
            _ => 0,
        }
    }
}

impl Matches {
    fn print_groups(&self, out: &mut Printer) {
        let mut previous: Option<(&Group, u32)> = None;
        let mut is_under_header = false;
        for group in &self.groups {
            for (index, row) in group.rows.iter().enumerate() {
                let follows = |(other, line): (&Group, u32)| other.path == group.path && line + 1 == row.line;
                if self.layout.has_context && !previous.is_none_or(follows) {
                    out.ink(Ink::Faint, "--").put("\n");
                }
                let continues =
                    |(it, _): (&Group, u32)| it.resource == group.resource && it.path == group.path;
                if index == 0 && !previous.is_some_and(continues) {
                    let has_header = self.layout.headers.is_some_and(|worst| group.tier <= worst);
                    match has_header {
                        true => self.print_header(out, group),
                        // Or the rows that follow would seem to belong to the last declaration named.
                        false if is_under_header => _ = out.ink(Ink::Faint, "# other matches").put("\n"),
                        false => {}
                    }
                    is_under_header = has_header;
                }
                self.print_row(out, &group.path, row);
                previous = Some((group, row.line));
            }
        }
    }

    fn print_header(&self, out: &mut Printer, group: &Group) {
        out.put("# ");
        match &group.resource {
            None => out.ink(Ink::Path, &*group.path),
            Some(resource) if self.layout.speaks_in_lines => out.place(resource),
            Some(resource) => out.ink(Ink::Id, &resource.id),
        };
        if let Some(resource) = group.resource.as_ref().filter(|resource| !resource.description.is_empty()) {
            out.put(" — ").put(&resource.description);
        }
        out.put("\n");
    }

    fn print_row(&self, out: &mut Printer, path: &str, row: &Row) {
        let separator = if row.kind == RowKind::Context { "-" } else { ":" };
        out.ink(Ink::Path, path).put(separator);
        out.ink(Ink::LineNumber, itoa::Buffer::new().format(row.line)).put(separator);
        if row.cut_before > 0 {
            out.ink(Ink::Faint, format!("⋯ +{} bytes ⋯ ", row.cut_before));
        }
        let mut from = 0;
        if out.style == Style::Color && row.kind == RowKind::Match {
            while let Some(found) =
                self.layout.pattern.find(&row.text, from).filter(|found| !found.is_empty())
            {
                out.put(&row.text[from..found.start]).ink(Ink::Alert, &row.text[found.clone()]);
                from = found.end;
            }
        }
        out.put(&row.text[from..]);
        if row.cut_after > 0 {
            out.ink(Ink::Faint, format!(" ⋯ +{} bytes ⋯", row.cut_after));
        }
        out.put("\n");
    }
}
