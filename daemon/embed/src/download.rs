//! Fetches the default model from Hugging Face.
//!
//! Invariant: a file gets its name only once it is whole and has the pinned checksum.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use aracne_remote::Environment;
use aracne_remote::reqwest::blocking::{Client, Response};
use ring::digest::{Context, SHA256};
use tempfile::NamedTempFile;

use crate::local::FILES;
use crate::{Error, failed};

pub const MODEL: &str = "all-MiniLM-L6-v2";
const HUB: &str = "https://huggingface.co";
const REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";

/// The size and SHA-256 of each of [`FILES`].
const PINS: [(u64, &str); 3] = [
    (612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    (466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    (90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
];

/// How long the server may stay silent.
const STALL: Duration = Duration::from_secs(60);

/// Fetches each file that is missing or damaged.
pub fn complete(
    folder: &Path,
    environment: &Environment,
    report: &dyn Fn(u64, u64) -> bool,
) -> Result<(), Error> {
    let is_sound = |name, pin| {
        File::open(folder.join(name)).and_then(|file| copy(file, io::sink(), pin, &mut |_| true)).is_ok()
    };
    let lacking: Vec<_> = FILES.into_iter().zip(PINS).filter(|&(name, pin)| !is_sound(name, pin)).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let hub = environment.get("HF_ENDPOINT").unwrap_or(HUB).trim_end_matches('/');
    let client = aracne_remote::client(hub, environment).map_err(failed)?;
    let client = client.timeout(STALL).build().map_err(failed)?;
    let (mut done, total) = (0, lacking.iter().map(|(_, pin)| pin.0).sum());
    for (name, pin) in lacking {
        let url = format!("{hub}/sentence-transformers/{MODEL}/resolve/{REVISION}/{name}");
        let mut advance = |bytes| {
            done += bytes;
            report(done, total)
        };
        fetch(&client, &url, &folder.join(name), pin, &mut advance).map_err(|error| {
            let causes = std::iter::successors(Some(&*error), |error| error.source());
            failed(format!(
                "cannot download {url}: {}\nWith no network, put the model's files in a folder and name it in \
                 ARACNE_MODEL_DIR.",
                causes.last().unwrap_or(&*error)
            ))
        })?;
    }
    Ok(())
}

fn fetch(
    client: &Client,
    url: &str,
    path: &Path,
    pin: (u64, &str),
    advance: &mut dyn FnMut(u64) -> bool,
) -> Result<(), Box<dyn std::error::Error>> {
    let response = client.get(url).send().and_then(Response::error_for_status);
    let response = response.map_err(|error| error.without_url())?;
    let folder = path.parent().expect("a file in a folder");
    fs::create_dir_all(folder)?;
    let mut staged = NamedTempFile::new_in(folder)?;
    copy(response, &mut staged, pin, advance)?;
    staged.persist(path)?;
    Ok(())
}

/// Fails unless the bytes are the pinned ones.
fn copy(
    from: impl Read,
    mut to: impl Write,
    (size, checksum): (u64, &str),
    advance: &mut dyn FnMut(u64) -> bool,
) -> io::Result<()> {
    let (mut from, mut hash, mut buffer) = (from.take(size + 1), Context::new(&SHA256), vec![0; 1 << 18]);
    while let length @ 1.. = from.read(&mut buffer)? {
        hash.update(&buffer[..length]);
        to.write_all(&buffer[..length])?;
        if !advance(length as u64) {
            return Err(io::Error::other("cancelled"));
        }
    }
    let found: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    if found == checksum { Ok(()) } else { Err(io::Error::other("the checksum is wrong")) }
}
