//! `arac lsp`.

use crate::cli::Shared;
use crate::error::Result;

const EXAMPLES: &str = "\
Examples:
  arac lsp              What an editor's language-server settings should run
  arac lsp --possible   Also follow calls on receivers of unknown type

It gives definitions, references, hover, symbols, call hierarchy and warnings, all from the saved files.
The repository is the one around the editor's first folder.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Lsp {
    /// Include definitions, references, calls and warnings that are only possible
    #[arg(long)]
    possible: bool,
    /// Some editors add this to every server's command
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        crate::lsp::converse(shared, self.possible).await
    }
}
