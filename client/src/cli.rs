//! The command line's grammar: the flags that every command takes, and what a misuse costs.

use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use aracne_proto::v1::Form;
use clap::error::ErrorKind;
use clap::{ArgAction, Args, ColorChoice, CommandFactory, FromArgMatches, Parser};

use crate::commands::read::Read;
use crate::commands::{self, Command};
use crate::output;

const EXAMPLES: &str = "\
Examples:
  arac read Cart.add              One declaration, with what it uses
  arac read src/cart.py           A file, with long bodies folded
  arac grep -i reserve            Names, descriptions and text
  arac resource list cart -k struct
  arac help grep                  More about one command

The first question in a repository starts its daemon, which keeps the index current.";

/// Read and search a repository by declaration
#[derive(Parser)]
#[command(name = "arac", bin_name = "arac", version, disable_version_flag = true)]
#[command(args_override_self = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Options for every command")]
pub struct Shared {
    /// The repository [default: $ARACNE_ROOT, or the nearest folder with .aracne/ or .git]
    #[arg(long, global = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// Keep the index in this path's folder instead of .aracne/
    #[arg(long, global = true, value_name = "PATH")]
    pub db: Option<PathBuf>,
    /// Answer from a child process, with no socket and nothing left running
    #[arg(long, global = true)]
    pub no_daemon: bool,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Colour the output; auto means at a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Shared {
    pub fn form(&self) -> Form {
        let wanted = || {
            env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                && env::var_os("TERM").is_none_or(|term| term != "dumb")
                && io::stdout().is_terminal()
        };
        match self.color {
            _ if self.json => Form::Json,
            ColorChoice::Always => Form::Color,
            ColorChoice::Auto if wanted() => Form::Color,
            _ => Form::Text,
        }
    }
}

/// Parses the arguments, or else prints help, the version or a complaint and gives the exit code.
pub fn parse(mut args: Vec<OsString>) -> Result<Cli, i32> {
    if let Some(cli) = parse_bare_read(&args).or_else(|| parse_frequent(&args)) {
        return Ok(cli);
    }
    // Walking the grammar costs time, so only an unusual line pays for it.
    if args.iter().any(|arg| arg.to_str().and_then(single_dash_name).is_some()) {
        walk(&mut args);
    }
    Cli::try_parse_from(&args).map_err(|error| {
        let _ = error.print();
        if !error.use_stderr() {
            return 0;
        }
        let command = walk(&mut args);
        if command.is_none() && error.kind() == ErrorKind::InvalidSubcommand {
            output::note(format!("\n{}", Cli::command().render_help()));
        }
        commands::misuse_exit_code(command.as_deref())
    })
}

/// `read` with IDs and no flag, which needs no grammar at all.
fn parse_bare_read(args: &[OsString]) -> Option<Cli> {
    let ids = args.get(2..).filter(|ids| args[1] == "read" && !ids.is_empty())?;
    let ids = ids.iter().map(|id| id.to_str().filter(|id| !id.starts_with('-')).map(str::to_owned));
    let command = Some(Command::Read(Read::of(ids.collect::<Option<_>>()?)));
    Some(Cli { command, version: (), shared: Shared::default() })
}

/// A plain line of a command that agents type all day, without building the grammar of the others.
fn parse_frequent(args: &[OsString]) -> Option<Cli> {
    fn alone<T: Args>(args: &[OsString], command: fn(T) -> Command) -> Option<Cli> {
        let grammar = T::augment_args(Shared::augment_args(clap::Command::new("arac")));
        let mut found = grammar.args_override_self(true).try_get_matches_from(args).ok()?;
        let command = Some(command(T::from_arg_matches_mut(&mut found).ok()?));
        Some(Cli { command, version: (), shared: Shared::from_arg_matches_mut(&mut found).ok()? })
    }
    if args.iter().any(|arg| arg.to_str().and_then(single_dash_name).is_some()) {
        return None;
    }
    match args.get(1)?.to_str()? {
        "read" => alone(&args[1..], Command::Read),
        "grep" => alone(&args[1..], Command::Grep),
        _ => None,
    }
}

/// The `name` of `-name` or `-name=value`, if it is too long for a short flag.
fn single_dash_name(arg: &str) -> Option<&str> {
    let name = arg.strip_prefix('-')?.split('=').next()?;
    (name.len() > 1 && !name.starts_with('-')).then_some(name)
}

/// Follows the line through the grammar, respelling `-flag` as `--flag` wherever it names a flag
/// and is not another's value. Returns the name of the top-level command.
fn walk(args: &mut [OsString]) -> Option<String> {
    let mut grammar = Cli::command();
    grammar.build();
    let mut command = &grammar;
    let mut top = None;
    let mut args = args.iter_mut().skip(1);
    while let Some(arg) = args.next() {
        let text = arg.to_string_lossy().into_owned();
        let long = |name: &str| {
            let answers_to = |flag: &&clap::Arg| {
                flag.get_long() == Some(name) || flag.get_all_aliases().is_some_and(|all| all.contains(&name))
            };
            command.get_arguments().find(answers_to)
        };
        let flag = if text == "--" {
            break;
        } else if let Some(name) = text.strip_prefix("--") {
            long(name)
        } else if let Some(flag) = single_dash_name(&text).and_then(long) {
            let mut respelled = OsString::from("-");
            respelled.push(&*arg);
            *arg = respelled;
            Some(flag)
        } else if let Some(inner) = command.find_subcommand(&text) {
            command = inner;
            top.get_or_insert(text);
            continue;
        } else {
            command.get_arguments().find(|flag| flag.get_short().is_some_and(|it| text == format!("-{it}")))
        };
        if flag.is_some_and(|flag| flag.get_action().takes_values()) && !text.contains('=') {
            args.next();
        }
    }
    top
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grammar_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn single_dashes_are_respelled_only_where_they_name_a_flag() {
        let cases = [
            ("arac scan -root x -hard -workers=2", "arac scan --root x --hard --workers=2"),
            ("arac -root read grep -iw -type go -C2 x", "arac --root read grep -iw --type go -C2 x"),
            ("arac grep -e -type -glob -type -- -json", "arac grep -e -type --glob -type -- -json"),
            ("arac resource list -kind struct", "arac resource list --kind struct"),
        ];
        for (typed, expected) in cases {
            let mut args: Vec<OsString> = typed.split(' ').map(Into::into).collect();
            walk(&mut args);
            assert_eq!(args.join(" ".as_ref()), expected);
        }
    }
}
