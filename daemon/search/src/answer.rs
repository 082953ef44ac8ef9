//! What a search is asked, and what it finds.

use aracne_query::{Answer, Ink, Printer, Rendered, Style, Summary};
use serde::Serialize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum By {
    Both,
    Words,
    Meaning,
}

pub struct Request {
    pub text: String,
    /// None means every kind.
    pub kinds: Vec<String>,
    /// Files and folders, as typed. None means all.
    pub paths: Vec<String>,
    /// 0 lifts the limit.
    pub limit: Option<u32>,
    pub by: By,
}

#[derive(Serialize)]
pub struct Found {
    /// The best first.
    pub hits: Vec<Hit>,
    /// Hits past the limit.
    pub more: usize,
    pub by_meaning: bool,
    pub why_words_only: Option<String>,
    /// Declarations whose vector is still to be made.
    pub pending: usize,
    #[serde(skip)]
    pub(crate) telling: Telling,
}

/// When the text says why only words were searched.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Telling {
    Never,
    Once,
    Always,
}

#[derive(Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub resource: Summary,
    pub score: f32,
    pub test: bool,
}

impl Answer for Found {
    fn render(&self, style: Style) -> Rendered {
        let mut out = Printer::new(style, 0);
        for Hit { resource, .. } in &self.hits {
            out.ink(Ink::Id, &resource.id).put(" (").place(resource).put(")");
            if !resource.description.is_empty() {
                out.put(": ").put(&resource.description);
            }
            out.put("\n");
        }
        if self.more > 0 {
            out.ink(Ink::Faint, format!("… {} more; raise the limit to see them", self.more)).put("\n");
        }
        let mut stderr = if self.hits.is_empty() { "Nothing found.\n".to_owned() } else { String::new() };
        if let Some(why) = self.why_words_only.as_ref().filter(|_| self.telling != Telling::Never) {
            stderr += &format!("Searched by words alone: {why}\n");
        }
        if self.pending > 0 {
            stderr += &format!(
                "{} declarations are not embedded yet; only their words can find them.\n",
                self.pending
            );
        }
        Rendered { stderr, ..out.finish(self.exit_code()) }
    }

    fn exit_code(&self) -> u32 {
        self.hits.is_empty().into()
    }
}
