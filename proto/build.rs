//! Compiles `aracne.v1` in pure Rust, so that building needs no `protoc`.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use protox::prost_reflect::prost::Message;

/// Messages that `--json` prints field for field.
const ALSO_JSON: &[&str] =
    &["Change", "Changes", "Counts", "Daemon", "FileProblem", "SearchStatus", "Tool", "Warning"];
/// Messages that are also lines of a memory export, or steps of a plan.
const STORED: &[&str] =
    &["Artifact", "Insight", "Journey", "JourneyUpdate", "Memory", "MemoryLink", "RefactorStep"];
/// The messages of `memory.proto` from this one on are answers, which `--json` prints field for field.
const FIRST_MEMORY_ANSWER: &str = "MemorySaved";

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
    let memory = files.file.iter().filter(|file| file.name().ends_with("memory.proto"));
    let memory = memory.flat_map(|file| &file.message_type).map(|message| message.name());
    let answers = memory.skip_while(|&name| name != FIRST_MEMORY_ANSWER);
    for message in ALSO_JSON.iter().copied().chain(answers) {
        builder = builder.message_attribute(format!(".aracne.v1.{message}"), "#[derive(serde::Serialize)]");
    }
    for message in STORED {
        let both_ways =
            "#[derive(serde::Serialize, serde::Deserialize)] #[serde(default, deny_unknown_fields)]";
        builder = builder.message_attribute(format!(".aracne.v1.{message}"), both_ways);
    }
    let bare = "#[derive(serde::Serialize)] #[serde(untagged)] #[allow(clippy::large_enum_variant)]";
    builder = builder.enum_attribute(".aracne.v1.MemoryReply.answer", bare);
    builder =
        builder.enum_attribute(".aracne.v1.MemoryRequest.command", "#[allow(clippy::large_enum_variant)]");
    builder.compile_fds(files)?;
    Ok(())
}
