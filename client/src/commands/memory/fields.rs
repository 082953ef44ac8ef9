//! A memory's fields as flags, for `save` and `update`.

use std::io::{self, IsTerminal};

use aracne_proto::v1::{Memory, MemoryChange};
use clap::Args;

use crate::error::{Error, Result};
use crate::output;

#[derive(Args)]
pub struct Fields {
    /// At most 60 characters
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// The fact, in a sentence or two
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    what: Option<String>,
    /// The reason
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: Option<String>,
    /// What follows from it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    impact: Option<String>,
    /// Anything longer; `-` reads stdin
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    details: Option<String>,
    /// decision, bug, pattern, learning, context, poc or milestone [default: context]
    #[arg(long)]
    category: Option<String>,
    /// A declaration or a source file, named as for `read`; repeat for several
    #[arg(long = "resource", value_name = "ID")]
    resources: Option<Vec<String>>,
    /// Repeat for several, or separate them with commas
    #[arg(long = "tag", alias = "tags", value_name = "WORD", value_delimiter = ',')]
    tags: Option<Vec<String>>,
    /// Any other path; repeat for several
    #[arg(long = "related-file", value_name = "PATH")]
    related_files: Option<Vec<String>>,
    /// Who or what wrote it
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The journey that it is part of
    #[arg(long = "journey", alias = "journey-id", value_name = "ID")]
    journey_id: Option<String>,
    /// Days from now until it expires; 0 means never
    #[arg(long, value_name = "DAYS")]
    ttl_days: Option<u32>,
    /// From 0 to 1
    #[arg(long, value_name = "NUMBER")]
    confidence: Option<f64>,
}

impl Fields {
    /// At a terminal, asks for what a memory needs and was not given.
    pub fn new_memory(mut self) -> Result<Memory> {
        if self.title.is_none() || self.what.is_none() {
            if !io::stdin().is_terminal() {
                return Err(Error::Failed("a memory needs --title and --what".to_owned()));
            }
            let questions = [
                (&mut self.title, "Title"),
                (&mut self.what, "What"),
                (&mut self.why, "Why (optional)"),
                (
                    &mut self.category,
                    "Category (decision, bug, pattern, learning, context, poc, milestone; optional)",
                ),
            ];
            for (field, question) in questions.into_iter().filter(|it| it.0.is_none()) {
                output::note(format!("{question}: "));
                let answer =
                    io::stdin().lines().next().transpose().map_err(Error::cannot("read the answer"))?;
                *field = Some(answer.ok_or_else(|| Error::Failed("nothing was saved".to_owned()))?);
            }
        }
        Ok(self.change(String::new())?.values.unwrap_or_default())
    }

    /// Of the flags that were given.
    pub fn change(mut self, id: String) -> Result<MemoryChange> {
        if self.details.as_deref() == Some("-") {
            self.details = Some(io::read_to_string(io::stdin()).map_err(Error::cannot("read stdin"))?);
        }
        let (mut values, mut fields) = (Memory { id, ..Memory::default() }, Vec::new());
        macro_rules! take {
            ($($field:ident),*) => {$(
                if let Some(value) = self.$field {
                    values.$field = value.into();
                    fields.push(stringify!($field).to_owned());
                }
            )*};
        }
        take!(
            title,
            what,
            why,
            impact,
            details,
            category,
            resources,
            tags,
            related_files,
            source,
            journey_id
        );
        take!(ttl_days, confidence);
        Ok(MemoryChange { values: Some(values), fields })
    }
}
