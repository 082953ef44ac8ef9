//! Answers in words.

mod memories;
mod others;

use aracne_proto::v1::memory_reply::Answer;
use aracne_proto::v1::memory_request::Command;
use aracne_query::{Ink, Note, Printer, Rendered, Style};

/// Which command an answer is to, where several share one kind of answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    Save,
    Search,
    ShowJourney,
    Acknowledge,
    Other,
}

impl Wording {
    pub fn of(command: Option<&Command>) -> Wording {
        match command {
            Some(Command::Save(_)) => Wording::Save,
            Some(Command::Search(_)) => Wording::Search,
            Some(Command::ShowJourney(_)) => Wording::ShowJourney,
            Some(Command::Acknowledge(_)) => Wording::Acknowledge,
            _ => Wording::Other,
        }
    }
}

/// 1 for a search that found nothing.
pub fn exit_code(wording: Wording, answer: &Answer) -> u32 {
    u32::from(wording == Wording::Search && matches!(answer, Answer::Found(it) if it.hits.is_empty()))
}

pub fn render(wording: Wording, answer: &Answer, style: Style) -> Rendered {
    let mut out = Text { printer: Printer::new(style, 1024), stderr: String::new() };
    match answer {
        Answer::Saved(it) => out.saved(it, wording == Wording::Save),
        Answer::Details(it) => out.details(it),
        Answer::Deleted(it) => _ = out.put("Deleted ").entity(it).put("\n"),
        Answer::Found(it) => out.found(it, wording != Wording::Search),
        Answer::Journey(it) => out.journey(it, wording == Wording::ShowJourney),
        Answer::Journeys(it) => out.journeys(it),
        Answer::Ingested(it) => out.ingested(it),
        Answer::Insights(it) => out.insights(it, wording != Wording::Acknowledge),
        Answer::Link(it) => out.link(it),
        Answer::Trace(it) => out.trace(it),
        Answer::Draft(it) => _ = out.put(&it.markdown),
        Answer::Projects(it) => out.projects(it),
        Answer::Merged(it) => out.merged(it),
        Answer::Stats(it) => out.stats(it),
        Answer::Sessions(it) => out.sessions(it),
        Answer::Reindexed(it) => out.reindexed(it),
        Answer::Config(it) => out.config(it),
        Answer::Imported(it) => out.imported(it),
    }
    Rendered { stderr: out.stderr, ..out.printer.finish(0) }
}

struct Text {
    printer: Printer,
    stderr: String,
}

impl Text {
    fn put(&mut self, text: impl AsRef<str>) -> &mut Text {
        self.printer.put(text.as_ref());
        self
    }

    fn ink(&mut self, ink: Ink, text: impl AsRef<str>) -> &mut Text {
        self.printer.ink(ink, text.as_ref());
        self
    }

    fn id(&mut self, id: &str) -> &mut Text {
        self.ink(Ink::Id, Note::short_id(id))
    }

    /// ` [text]`, if so.
    fn flag(&mut self, is_so: bool, text: impl AsRef<str>) -> &mut Text {
        if is_so { self.put(" ").ink(Ink::Alert, format!("[{}]", text.as_ref())) } else { self }
    }

    /// A line that is left out if it has no value.
    fn field(&mut self, indent: &str, name: &str, value: impl AsRef<str>) {
        if !value.as_ref().is_empty() {
            let value = value.as_ref().replace('\n', &format!("\n{indent}  "));
            self.put(indent).ink(Ink::Heading, format!("{name}:")).put(" ").put(value).put("\n");
        }
    }

    fn more(&mut self, more: u64) {
        if more > 0 {
            self.ink(Ink::Faint, format!("… {more} more; raise the limit")).put("\n");
        }
    }

    fn note(&mut self, text: impl AsRef<str>) {
        self.stderr += &format!("arac: {}\n", text.as_ref());
    }
}
