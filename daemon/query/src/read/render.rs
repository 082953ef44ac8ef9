//! A reading as Markdown.

use aracne_model::Confidence;

use super::{Entry, Note, Reading, Related, Relation, Section};
use crate::output::{Ink, Printer};
use crate::{Answer, Rendered, Style};

impl Answer for Reading {
    fn render(&self, style: Style) -> Rendered {
        if self.exit_code() != 0 {
            let lines = self.unresolved.iter().map(|it| format!("{}: {}\n", it.asked, it.miss));
            return Rendered { stdout: Vec::new(), stderr: lines.collect(), exit_code: self.exit_code() };
        }
        let code: usize = self.files.iter().map(|file| file.source.len()).sum();
        let mut out = Printer::new(style, code + 2048);
        match &self.files[..] {
            [only]
                if !only.indexed
                    && self.resources.len() + self.covering.len() + self.unresolved.len() == 0 =>
            {
                out.put(&*only.source);
            }
            files => files.iter().for_each(|file| fence(paragraph(&mut out), &file.path, &file.source)),
        }
        self.print_notes(&mut out);
        self.print_context(&mut out);
        if !self.used_by.is_empty() {
            paragraph(&mut out).ink(Ink::Heading, "# USED BY:").put("\n");
            self.print_section(&mut out, &self.used_by, "## ");
        }
        for covering in &self.covering {
            paragraph(&mut out).ink(Ink::Heading, format!("# COVERING {}:", covering.asked)).put("\n");
            for resource in &covering.resources {
                out.put("- ").ink(Ink::Id, &resource.id).put(" (").put(resource.kind.as_str()).put(") ");
                out.place(resource).put("\n");
            }
        }
        if !self.unresolved.is_empty() {
            paragraph(&mut out).ink(Ink::Alert, "# UNRESOLVED:").put("\n");
            self.unresolved.iter().for_each(|it| _ = out.put(format!("- {}: {}\n", it.asked, it.miss)));
        }
        out.finish(0)
    }

    fn exit_code(&self) -> u32 {
        u32::from(self.resources.is_empty() && self.files.is_empty() && self.covering.is_empty())
    }
}

impl Reading {
    fn print_notes(&self, out: &mut Printer) {
        if self.notes.is_empty() {
            return;
        }
        paragraph(out).ink(Ink::Heading, "# NOTES:").put("\n");
        for note in &self.notes {
            out.put("- ").ink(Ink::Id, Note::short_id(&note.memory_id)).put(" (").put(&note.category);
            if !matches!(&self.resources[..], [only] if only.id == note.resource) {
                out.put(", on ").put(&note.resource);
            }
            out.put(") ");
            if !note.superseded_by.is_empty() {
                let later = Note::short_id(&note.superseded_by);
                out.ink(Ink::Alert, format!("[superseded by {later}]")).put(" ");
            }
            if note.changed {
                out.ink(Ink::Alert, "[the code has changed since]").put(" ");
            }
            out.put(&note.text).put("\n");
        }
        if self.more_notes > 0 {
            out.ink(Ink::Faint, format!("… {} more", self.more_notes)).put("\n");
        }
    }

    fn print_context(&self, out: &mut Printer) {
        let sections = || std::iter::once(&self.context).chain(self.related.iter().map(|it| &it.section));
        if sections().all(Section::is_empty) {
            return;
        }
        if sections().all(|section| section.entries.is_empty()) {
            paragraph(out)
                .ink(Ink::Faint, "… context left out: the answer is over its size budget")
                .put("\n");
            return;
        }
        paragraph(out).ink(Ink::Heading, "# CONTEXT:").put("\n");
        self.print_section(out, &self.context, "## ");
        for Related { relation, of, section } in &self.related {
            let heading = match relation {
                Relation::ImplementedBy => "## Implemented By",
                Relation::InheritedBy => "## Inherited By",
                Relation::UsedBy => "## Used By",
            };
            out.ink(Ink::Heading, heading);
            if self.resources.len() > 1 {
                out.put(" (").put(of).put(")");
            }
            self.print_section(out.put("\n"), section, "\t");
        }
    }

    fn print_section(&self, out: &mut Printer, section: &Section, lead: &str) {
        for entry in &section.entries {
            self.print_entry(out, entry, lead);
            entry.members.iter().for_each(|member| self.print_entry(out, member, "\t"));
        }
        if section.more > 0 {
            let more = format!("… {}{} more", section.more, if section.more_uncounted { "+" } else { "" });
            out.put(if lead == "\t" { lead } else { "" }).ink(Ink::Faint, more).put("\n");
        }
    }

    fn print_entry(&self, out: &mut Printer, entry: &Entry, lead: &str) {
        let resource = &entry.resource;
        out.put(lead).ink(Ink::Id, &resource.id);
        let has_place = self.speaks_in_lines && !resource.path.is_empty();
        if has_place {
            out.put(" (").place(resource).put(")");
        }
        match (entry.role, entry.confidence) {
            (Some(role), Confidence::Resolved) => out.put(" (").put(role).put(")"),
            (Some(role), Confidence::Possible) => out.put(" (").put(role).put(", possible)"),
            (None, Confidence::Possible) => out.put(" (possible)"),
            (None, Confidence::Resolved) => out,
        };
        if let Some(value) = &entry.value {
            out.put(" = ").put(value);
        }
        if !resource.description.is_empty() {
            out.put(": ").put(&resource.description);
        }
        if entry.need_to_implement {
            out.put(" ").ink(Ink::Alert, "[NEED TO IMPLEMENT]");
        }
        out.put("\n");
        if let Some(source) = &entry.source {
            fence(out, &resource.path, source);
        }
    }
}

fn paragraph(out: &mut Printer) -> &mut Printer {
    if out.bytes.is_empty() { out } else { out.put("\n") }
}

/// The fence is longer than any run of backticks inside it.
fn fence(out: &mut Printer, label: &str, source: &[u8]) {
    let (mut longest, mut run, mut next) = (0, 0, 0);
    for at in memchr::memchr_iter(b'`', source) {
        run = if at == next { run + 1 } else { 1 };
        (longest, next) = (longest.max(run), at + 1);
    }
    let ticks = "`".repeat(3.max(longest + 1));
    out.ink(Ink::Faint, &ticks).ink(Ink::Path, label).put("\n").put(source);
    if source.last().is_some_and(|&last| last != b'\n') {
        out.put("\n");
    }
    out.ink(Ink::Faint, &ticks).put("\n");
}
