//! Compiles `aracne.v1` in pure Rust, so that building needs no `protoc`.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use protox::prost_reflect::prost::Message;

/// Messages that `--json` prints field for field.
const ALSO_JSON: &[&str] =
    &["Change", "Changes", "Counts", "Daemon", "FileProblem", "SearchStatus", "Tool", "Warning"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=aracne");
    let mut paths =
        fs::read_dir("aracne/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "proto"));
    paths.sort();
    let files = protox::compile(paths, ["."])?;

    let mut replies = String::new();
    for message in files.file.iter().flat_map(|file| &file.message_type) {
        if message.field.iter().any(|field| field.name() == "rendered") {
            writeln!(replies, "may_be_rendered!({});", message.name())?;
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("rendered.rs"), replies)?;
    fs::write(out.join("descriptors.bin"), files.encode_to_vec())?;
    let services = files.file.iter().flat_map(|file| &file.service);
    let names: Vec<_> = services.map(|service| format!("aracne.v1.{}", service.name())).collect();
    fs::write(out.join("services.rs"), format!("&{names:?}"))?;

    let mut builder = tonic_prost_build::configure().build_transport(false).use_arc_self(true);
    for message in ALSO_JSON {
        builder = builder.message_attribute(format!(".aracne.v1.{message}"), "#[derive(serde::Serialize)]");
    }
    builder.compile_fds(files)?;
    Ok(())
}
