//! `arac grep`.

use aracne_proto::v1::{GrepMode, GrepRequest};
use clap::ValueEnum;

use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac grep -i reserve              Matching names first, then descriptions, then text
  arac grep -F 'items[' src tests   Plain text, in two folders
  arac grep -C 2 --type go TODO     With context, in Go files
  arac grep return Cart.add         Within one declaration
  arac grep -- --force              A pattern that starts with a dash

Exits 0 if something was found, 1 if not, 2 on an error.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Grep {
    /// A regular expression
    #[arg(required_unless_present = "regexp")]
    pattern: Option<String>,
    /// Files and folders, or one ID [default: the working folder]
    #[arg(value_name = "PATH_OR_ID")]
    operands: Vec<String>,
    /// The pattern, which may then start with a dash
    #[arg(short = 'e', long, value_name = "PATTERN", allow_hyphen_values = true)]
    regexp: Vec<String>,
    /// Ignore case
    #[arg(short, long)]
    ignore_case: bool,
    /// The pattern is plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Match whole words
    #[arg(short, long)]
    word_regexp: bool,
    /// Match whole lines
    #[arg(short = 'x', long)]
    line_regexp: bool,
    /// Search only files that match these comma-separated globs
    #[arg(short, long, alias = "include", value_name = "GLOBS")]
    glob: Vec<String>,
    /// Skip files that match these globs
    #[arg(long, value_name = "GLOBS")]
    exclude: Vec<String>,
    /// Skip folders that match these globs
    #[arg(long, value_name = "GLOBS")]
    exclude_dir: Vec<String>,
    /// Search one type of file: go, py, js, ts, rust, java, c, cpp, md, json, yaml, toml, sh, or another of ripgrep's
    #[arg(short = 't', long = "type", value_name = "TYPE")]
    file_type: Option<String>,
    /// Print matching lines, the files that have any, or each file's count
    #[arg(long, value_name = "MODE", default_value = "content")]
    output_mode: OutputMode,
    /// Short for --output-mode files_with_matches
    #[arg(short = 'l', long, conflicts_with_all = ["output_mode", "count"])]
    files_with_matches: bool,
    /// Short for --output-mode count
    #[arg(short, long, conflicts_with = "output_mode")]
    count: bool,
    /// Lines to show after each match
    #[arg(short = 'A', long, value_name = "N")]
    after_context: Option<u32>,
    /// Lines to show before each match
    #[arg(short = 'B', long, value_name = "N")]
    before_context: Option<u32>,
    /// Lines to show around each match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u32>,
    /// The most matches from one file
    #[arg(short, long, value_name = "N")]
    max_count: Option<u32>,
    /// The most rows in all; -1 for no limit [default: 200]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    head_limit: Option<i64>,
    // Typed from habit, and always so here: line numbers, recursion, file names, extended patterns.
    #[arg(short = 'n', short_aliases = ['r', 'R', 'H', 'E'], hide = true)]
    _habit: bool,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum OutputMode {
    Content,
    FilesWithMatches,
    Count,
}

impl Grep {
    pub async fn run(mut self, session: Session) -> Result<i32> {
        if self.regexp.len() > 1 {
            return Err(Error::Failed("give one -e; join alternatives with `|`".to_owned()));
        }
        let pattern = match self.regexp.pop() {
            Some(pattern) => {
                self.operands.splice(..0, self.pattern);
                pattern
            }
            None => self.pattern.unwrap_or_default(),
        };
        let mode = match self.output_mode {
            _ if self.files_with_matches => GrepMode::FilesWithMatches,
            _ if self.count => GrepMode::Count,
            OutputMode::Content => GrepMode::Content,
            OutputMode::FilesWithMatches => GrepMode::FilesWithMatches,
            OutputMode::Count => GrepMode::Count,
        };
        let may_be_basic_syntax = !self.fixed_strings && pattern.contains("\\|");
        let request = GrepRequest {
            caller: session.caller(),
            pattern,
            operands: self.operands,
            ignore_case: self.ignore_case,
            fixed_string: self.fixed_strings,
            whole_word: self.word_regexp,
            whole_line: self.line_regexp,
            globs: self.glob,
            exclude: self.exclude,
            exclude_dirs: self.exclude_dir,
            file_type: self.file_type.unwrap_or_default(),
            mode: mode.into(),
            before: self.before_context.or(self.context).unwrap_or(0),
            after: self.after_context.or(self.context).unwrap_or(0),
            max_count: self.max_count,
            head_limit: self.head_limit,
        };
        let reply = session.ask(async |daemon| daemon.grep(request.clone()).await).await?;
        let code = output::show(reply.rendered)?;
        if code == 1 && may_be_basic_syntax {
            output::note(
                "arac: nothing found; `\\|` is a literal bar here, and `|` separates alternatives\n",
            );
        }
        Ok(code)
    }
}
