//! Writes the man pages and the completions of `arac`, laid out as `/usr/share` is.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;

use clap::{Command, Parser};
use clap_complete::Shell;

const COMPLETIONS: [(Shell, &str, &str); 5] = [
    (Shell::Bash, "bash-completion/completions", "arac"),
    (Shell::Elvish, "elvish/lib", "arac.elv"),
    (Shell::Fish, "fish/vendor_completions.d", "arac.fish"),
    (Shell::PowerShell, "powershell", "_arac.ps1"),
    (Shell::Zsh, "zsh/site-functions", "_arac"),
];

/// Write the man pages and the completions of arac
#[derive(Parser)]
struct Arguments {
    /// Where they go, such as ~/.local/share
    share: PathBuf,
    /// For the Basic build, which has no `viz`
    #[arg(long)]
    basic: bool,
}

fn main() -> io::Result<()> {
    let Arguments { share, basic } = Arguments::parse();
    let folder = |name: &str| fs::create_dir_all(share.join(name)).map(|()| share.join(name));
    let grammar = aracne_client::grammar().mut_subcommand("viz", |viz| viz.hide(basic));
    for (shell, place, name) in COMPLETIONS {
        let mut file = File::create(folder(place)?.join(name))?;
        clap_complete::generate(shell, &mut without_hidden(&grammar), "arac", &mut file);
    }
    clap_mangen::generate_to(grammar, folder("man/man1")?)
}

/// Completions offer hidden commands too, and clap cannot take one away.
fn without_hidden(grammar: &Command) -> Command {
    let shown = grammar.get_subcommands().filter(|command| !command.is_hide_set());
    Command::new("arac")
        .version(env!("CARGO_PKG_VERSION"))
        .disable_version_flag(true)
        .args(grammar.get_arguments())
        .subcommands(shown)
}
