//! `arac descriptions generate`.

use std::io::{self, IsTerminal};

use aracne_proto::v1::{GenerateDescriptionsReply, GenerateDescriptionsRequest};
use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ColorChoice, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const USUAL_COMMAND: &str = "claude -p";

const EXAMPLES: &str = "\
Examples:
  arac descriptions generate --dry-run          How much text would be sent, and where
  arac descriptions generate
  arac descriptions generate --targets function,file --parallel 8
  arac descriptions generate --cli 'ollama run qwen2.5-coder'

Each batch is kept as it returns, so an interrupted sweep goes on where it stopped.";

#[derive(Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// Only these kinds [default: descriptions.kinds]
    #[arg(long, alias = "target", value_name = "KINDS")]
    targets: Vec<String>,
    /// Resources in one call [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=200))]
    batch_size: Option<u32>,
    /// Calls at a time [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    parallel: Option<u32>,
    /// How often a failed call, or what a reply left out, is asked again [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(0..=100))]
    max_retries: Option<u32>,
    /// Seconds to wait for one call [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    timeout: Option<u32>,
    /// Show progress; auto means at a terminal
    #[arg(long, value_name = "WHEN", num_args = 0..=1, default_value = "auto", default_missing_value = "always")]
    progress: ColorChoice,
    /// Also describe tests, which no context shows
    #[arg(long)]
    include_not_visible: bool,
    /// Also replace descriptions that are longer than their kind's limit
    #[arg(long = "regen_oversized", visible_alias = "regen-oversized")]
    regen_oversized: bool,
    /// Ask this command instead of the provider; alone, `claude -p`
    #[arg(long, value_name = "COMMAND", value_parser = NonEmptyStringValueParser::new())]
    cli: Option<Option<String>>,
    /// Run `claude -p` without asking first
    #[arg(short, long)]
    yes: bool,
    /// Say what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
}

impl Generate {
    pub async fn run(self, mut session: Session) -> Result<i32> {
        let code = self.sweep(&mut session).await;
        session.close().await;
        code
    }

    pub async fn sweep(self, session: &mut Session) -> Result<i32> {
        let needs_consent = self.cli == Some(None) && !self.yes && !self.dry_run;
        let request = GenerateDescriptionsRequest {
            caller: session.caller(),
            kinds: self.targets,
            batch_size: self.batch_size.unwrap_or(0),
            parallel: self.parallel.unwrap_or(0),
            max_retries: self.max_retries,
            include_not_visible: self.include_not_visible,
            regen_oversized: self.regen_oversized,
            cli_command: self.cli.map(|typed| typed.unwrap_or(USUAL_COMMAND.to_owned())).unwrap_or_default(),
            dry_run: self.dry_run,
            timeout_seconds: self.timeout.unwrap_or(0),
        };
        if needs_consent {
            if !io::stdin().is_terminal() {
                let advice = format!(
                    "--cli alone runs `{USUAL_COMMAND}` for each batch, on your account; pass -y to agree"
                );
                return Err(Error::Failed(advice));
            }
            let plan = GenerateDescriptionsRequest { dry_run: true, ..request.clone() };
            let plan = follow(session, &plan, ColorChoice::Never).await?;
            if plan.total > 0 {
                output::note(String::from_utf8_lossy(&plan.rendered.unwrap_or_default().stdout));
                if !output::confirm("Go ahead?")? {
                    return Err(Error::Failed("nothing was sent".to_owned()));
                }
            }
        }
        output::show(follow(session, &request, self.progress).await?.rendered)
    }
}

/// Shows the plan and the progress, and gives the last reply.
async fn follow(
    session: &mut Session,
    request: &GenerateDescriptionsRequest,
    when: ColorChoice,
) -> Result<GenerateDescriptionsReply> {
    let mut replies =
        session.call(async |it| it.descriptions().generate_descriptions(request.clone()).await).await?;
    let (is_terminal, mut bar, mut tenth) = (io::stderr().is_terminal(), None, 0);
    while let Some(reply) = replies.message().await? {
        if reply.finished {
            return Ok(reply);
        }
        let GenerateDescriptionsReply { rendered, written, total, .. } = reply;
        output::note(rendered.unwrap_or_default().stderr);
        if is_terminal && when != ColorChoice::Never {
            bar.get_or_insert_with(|| new_bar(total)).set_position(written);
        } else if when == ColorChoice::Always && written * 10 / total > tenth {
            tenth = written * 10 / total;
            output::note(format!("Described {written}/{total}\n"));
        }
    }
    Err(Error::Failed("the daemon ended the sweep; what it wrote is kept".to_owned()))
}

fn new_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("Describing {wide_bar} {human_pos}/{human_len}, {eta} left");
    ProgressBar::new(total).with_style(style.expect("a valid template")).with_finish(ProgressFinish::AndClear)
}
