//! Writing to the user. Nothing here panics on a closed pipe.

use std::io::{self, Write};

use aracne_proto::v1::Rendered;

use crate::error::{Error, Result};

pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Error::OutputClosed,
        _ => Error::cannot("write the output")(error),
    })
}

/// Writes to stderr. If that fails there is nowhere left to say so.
pub fn note(text: impl AsRef<str>) {
    let _ = io::stderr().write_all(text.as_ref().as_bytes());
}

/// Asks on stderr. Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    note(format!("{question} [y/N] "));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(Error::cannot("read the answer"))?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Prints the daemon's answer and returns its exit code.
pub fn show(rendered: Option<Rendered>) -> Result<i32> {
    let rendered = rendered.ok_or_else(|| Error::Failed("the daemon's reply is empty".to_owned()))?;
    print(&rendered.stdout)?;
    note(&rendered.stderr);
    Ok(rendered.exit_code.cast_signed())
}
