//! What each call does: from its request, through a query, to a reply in the form that was asked for.
//!
//! A new call is a function here, a line in `grpc/mod.rs`, and its messages in `aracne.proto`.

pub mod analysis;
pub mod builds;
pub mod descriptions;
pub mod edit;
pub mod editor;
pub mod export;
pub mod gates;
pub mod grep;
pub mod hook;
pub mod lazy;
pub mod ledger;
pub mod memory;
pub mod precise;
pub mod progress;
pub mod read;
pub mod refactor;
pub mod resources;
pub mod scan;
pub mod search;
pub mod shell;
pub mod status;
pub mod sweep;
pub mod trust;
pub mod updates;
#[cfg(feature = "viz")]
pub mod viz;
pub mod warnings;

use std::path::Path;

use aracne_indexer::View;
use aracne_proto::v1::{Caller, Form, Rendered, Resource};
use aracne_query::{Query, Style, Summary};
use serde::Serialize;

/// An answer that can take each of the forms. Its `Serialize` is what `--json` prints.
pub trait Answer: Serialize + Sized {
    type Reply: From<Rendered>;

    fn typed(self) -> Self::Reply;

    /// Stdout and stderr. The exit code is filled in from [`Answer::exit_code`].
    fn text(&self, color: bool) -> Rendered;

    fn exit_code(&self) -> u32 {
        0
    }

    fn reply_to(self, caller: &Option<Caller>) -> Self::Reply {
        let rendered = match caller.as_ref().map_or(Form::Typed, Caller::form) {
            Form::Typed => return self.typed(),
            Form::Text => self.text(false),
            Form::Color => self.text(true),
            Form::Json => stdout(serde_json::to_string_pretty(&self).expect("answers are plain data") + "\n"),
        };
        Rendered { exit_code: self.exit_code(), ..rendered }.into()
    }
}

/// An answer of `aracne_query`, which renders itself and lacks only its typed reply.
pub trait Typed: aracne_query::Answer {
    type Reply: From<Rendered>;

    fn into_reply(self) -> Self::Reply;
}

impl<T: Typed> Answer for T {
    type Reply = T::Reply;

    fn typed(self) -> T::Reply {
        self.into_reply()
    }

    fn text(&self, color: bool) -> Rendered {
        let aracne_query::Rendered { stdout, stderr, exit_code } =
            self.render(if color { Style::Color } else { Style::Plain });
        Rendered { stdout, stderr, exit_code }
    }

    fn exit_code(&self) -> u32 {
        aracne_query::Answer::exit_code(self)
    }
}

fn stdout(text: impl Into<Vec<u8>>) -> Rendered {
    Rendered { stdout: text.into(), ..Rendered::default() }
}

/// The view as the caller sees it.
pub fn query<'a>(view: &'a View, caller: &'a Option<Caller>) -> Query<'a> {
    let working_folder = working_folder(caller);
    let View { graph, config, written, .. } = view;
    Query { graph, sources: view, config, written, root: view.root(), working_folder }
}

/// Where the caller's relative paths start. Empty means the root.
fn working_folder(caller: &Option<Caller>) -> &Path {
    Path::new(caller.as_ref().map_or("", |caller| &caller.working_folder))
}

fn resource(summary: Summary) -> Resource {
    let Summary { id, kind, name, path, start_line, end_line, description } = summary;
    Resource { id, kind: kind.to_string(), name, path, start_line, end_line, description }
}

fn each<A, B>(items: Vec<A>, convert: impl Fn(A) -> B) -> Vec<B> {
    items.into_iter().map(convert).collect()
}
