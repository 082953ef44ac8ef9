//! `arac cmd`.
//!
//! Invariant: only what [`readers`] accepts is ever run, and when the daemon fails us, the real
//! program's output and status are what the caller gets.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind, Read};
use std::process::{self, ExitStatus, Stdio};

use aracne_proto::v1::shell_reply::Next;
use aracne_proto::v1::{ShellReply, ShellRequest};
use aracne_proto::{lock, platform, readers};

use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac cmd -- grep -rn reserve .        grep's rows, under the declarations that they are in
  arac cmd -- sed -n 10,30p cart.py     Those lines with their context, in an intercepting mode
  arac cmd -- cat Cart.add              A declaration, in an intercepting mode

Exits as the real program does: 127 if it is missing, 126 if it is no reader or searcher.";

const REFUSED: i32 = 126;
const MISSING: i32 = 127;
/// More output than this gets no annotation, so it is not held back either.
const MAX_HELD_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Cmd {
    /// Another program reads the output, so add nothing to it
    #[arg(long)]
    piped: bool,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Cmd {
    pub async fn run(self, shared: &Shared) -> Result<i32> {
        let words: Vec<String> =
            self.command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        if let Some(reason) = readers::refusal(&words) {
            output::note(format!("arac: {reason}; run it without `arac cmd`\n"));
            return Ok(REFUSED);
        }
        let mut real = process::Command::new(&self.command[0]);
        real.args(&self.command[1..]);
        let is_text = self.command.iter().all(|word| word.to_str().is_some());
        let has_index = |it: &Session| it.place.index_file().exists() || lock::daemon_lives(&it.place);
        let mut session =
            Session::new(shared).ok().filter(|it| is_text && has_index(it) && is_installed(&words[0]));
        let served = match &mut session {
            Some(session) => {
                let (caller, has_input) = (session.caller(), platform::stdin_has_input());
                let request = ShellRequest { caller, words, piped: self.piped, has_input, output: None };
                serve(session, request, &mut real).await
            }
            None => None,
        };
        if let Some(session) = session {
            session.close().await;
        }
        served.unwrap_or_else(|| Ok(exit_code(platform::become_program(&mut real), &real)))
    }
}

/// Nothing if the real program is still to run.
async fn serve(
    session: &mut Session,
    mut request: ShellRequest,
    real: &mut process::Command,
) -> Option<Result<i32>> {
    let reply = ask(session, &request).await?;
    match reply.next() {
        Next::Run => return None,
        Next::Print => return Some(output::show(reply.rendered)),
        Next::RunAndSend => {}
    }
    let mut child = match real.stdout(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(error) => return Some(Ok(exit_code(Err(error), real))),
    };
    let mut stdout = child.stdout.take()?;
    let shown = async {
        let mut held = Vec::new();
        stdout
            .by_ref()
            .take(MAX_HELD_BYTES)
            .read_to_end(&mut held)
            .map_err(Error::cannot("read the output"))?;
        if held.len() as u64 == MAX_HELD_BYTES {
            output::print(held)?;
            return io::copy(&mut stdout, &mut io::stdout().lock())
                .map(drop)
                .map_err(|_| Error::OutputClosed);
        }
        request.output = Some(held);
        let annotated = ask(session, &request).await.and_then(|reply| reply.rendered);
        output::print(annotated.map_or_else(|| request.output.unwrap_or_default(), |it| it.stdout))
    };
    let shown = shown.await;
    drop(stdout);
    let code = exit_code(child.wait(), real);
    Some(shown.map(|()| code))
}

async fn ask(session: &mut Session, request: &ShellRequest) -> Option<ShellReply> {
    session.call(async |daemon| daemon.shell(request.clone()).await).await.ok()
}

/// As a shell would report it.
fn exit_code(status: io::Result<ExitStatus>, real: &process::Command) -> i32 {
    status.map(platform::shell_exit_code).unwrap_or_else(|error| {
        let is_missing = error.kind() == ErrorKind::NotFound;
        let cause = if is_missing { "command not found".to_owned() } else { error.to_string() };
        output::note(format!("arac: {}: {cause}\n", real.get_program().display()));
        if is_missing { MISSING } else { REFUSED }
    })
}

/// `Get-Content` is part of PowerShell, and no file.
fn is_installed(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    program.eq_ignore_ascii_case("Get-Content")
        || env::split_paths(&folders).any(|it| it.join(&file).is_file())
}
