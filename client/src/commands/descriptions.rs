//! `arac descriptions` and `arac update-description`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use aracne_proto::v1::{
    ClearDescriptionsRequest, ExportDescriptionsRequest, ImportDescriptionsRequest, UpdateDescriptionRequest,
};
use clap::{Args, Subcommand};

use super::sweep::Generate;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

/// The daemon takes no larger request.
const MAX_IMPORT_BYTES: u64 = 63 << 20;

const CLEAR_EXAMPLES: &str = "\
Examples:
  arac descriptions clear
  arac descriptions clear --target struct,interface
  arac descriptions clear --oversized";

const EXPORT_EXAMPLES: &str = "\
Examples:
  arac descriptions export && git add .aracne/descriptions.jsonl
  arac descriptions export --out backup.jsonl";

const IMPORT_EXAMPLES: &str = "\
Examples:
  arac descriptions import
  arac descriptions import --in backup.jsonl --dry-run
  arac descriptions import --min-rate 0.9 --report unmatched.jsonl";

#[derive(Subcommand)]
pub enum DescriptionsCommand {
    /// Have a model describe all that lacks a description
    Generate(Generate),
    /// Delete written descriptions; doc comments stay
    #[command(after_help = CLEAR_EXAMPLES)]
    Clear {
        /// Only these kinds [default: all]
        #[arg(long, alias = "targets", value_name = "KINDS")]
        target: Vec<String>,
        /// Only those longer than their kind's limit
        #[arg(long)]
        oversized: bool,
    },
    /// Save the written descriptions in a file that can be committed
    #[command(after_help = EXPORT_EXAMPLES)]
    Export {
        /// [default: .aracne/descriptions.jsonl]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Restore exported descriptions, also to code that has moved
    #[command(after_help = IMPORT_EXAMPLES)]
    Import {
        /// [default: .aracne/descriptions.jsonl]
        #[arg(long = "in", value_name = "FILE")]
        file: Option<PathBuf>,
        /// Count, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Exit 2 if a smaller share of the records matches, from 0 to 1
        #[arg(long, default_value = "0", value_name = "RATE", value_parser = rate)]
        min_rate: f64,
        /// Write the records that match nothing to this file
        #[arg(long, value_name = "FILE")]
        report: Option<PathBuf>,
    },
}

impl DescriptionsCommand {
    pub async fn run(self, session: Session) -> Result<i32> {
        let caller = session.caller();
        let name =
            |path: &Option<PathBuf>| path.as_ref().map(|it| it.display().to_string()).unwrap_or_default();
        match self {
            DescriptionsCommand::Generate(it) => it.run(session).await,
            DescriptionsCommand::Clear { target: kinds, oversized } => {
                let request = ClearDescriptionsRequest { caller, kinds, oversized };
                let reply =
                    session.ask(async |it| it.descriptions().clear_descriptions(request.clone()).await);
                output::show(reply.await?.rendered)
            }
            DescriptionsCommand::Export { out } => {
                let request = ExportDescriptionsRequest { caller, out: name(&out) };
                let reply =
                    session.ask(async |it| it.descriptions().export_descriptions(request.clone()).await);
                let reply = reply.await?;
                save(out, &reply.records)?;
                output::show(reply.rendered)
            }
            DescriptionsCommand::Import { file, dry_run, min_rate, report } => {
                let records = file.as_deref().map(load).transpose()?;
                let request =
                    ImportDescriptionsRequest { caller, records, name: name(&file), dry_run, min_rate };
                let reply =
                    session.ask(async |it| it.descriptions().import_descriptions(request.clone()).await);
                let reply = reply.await?;
                let code = output::show(reply.rendered)?;
                save(report, &reply.unmatched_records).map(|()| code)
            }
        }
    }
}

fn rate(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)).ok_or("expected a number from 0 to 1")
}

fn load(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = fs::File::open(path)
        .and_then(|it| io::copy(&mut io::Read::take(it, MAX_IMPORT_BYTES + 1), &mut bytes));
    match read.map_err(Error::cannot(format!("read {}", path.display())))? {
        ..=MAX_IMPORT_BYTES => Ok(bytes),
        _ => Err(Error::Failed(format!("{} is larger than {} MiB", path.display(), MAX_IMPORT_BYTES >> 20))),
    }
}

fn save(path: Option<PathBuf>, bytes: &[u8]) -> Result<()> {
    path.map_or(Ok(()), |path| {
        aracne_setup::write_whole(&path, bytes).map_err(Error::cannot(format!("write {}", path.display())))
    })
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  arac update-description Cart.add method Adds one item, and reserves its stock."
)]
pub struct UpdateDescription {
    /// An ID, or the end of one
    id: String,
    /// function, method, struct, interface, named_type, variable, file, package or dependency
    kind: String,
    /// At most 120 characters for a function or method, 80 for a variable or dependency, and else 100
    #[arg(required = true)]
    text: Vec<String>,
}

impl UpdateDescription {
    pub async fn run(self, session: Session) -> Result<i32> {
        let UpdateDescription { id, kind, text } = self;
        let request =
            UpdateDescriptionRequest { caller: session.caller(), id, kind, description: text.join(" ") };
        let reply =
            session.ask(async |daemon| daemon.descriptions().update_description(request.clone()).await);
        output::show(reply.await?.rendered)
    }
}
