//! Compiles `aracne.v1` in pure Rust, so that building needs no `protoc`.

/// Messages that `--json` prints field for field.
const ALSO_JSON: &[&str] = &["Change", "Changes", "Counts", "Daemon", "FileProblem", "Tool", "Warning"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=aracne");
    let files = protox::compile(["aracne/v1/aracne.proto"], ["."])?;
    let mut builder = tonic_prost_build::configure().build_transport(false).use_arc_self(true);
    for message in ALSO_JSON {
        builder = builder.message_attribute(format!(".aracne.v1.{message}"), "#[derive(serde::Serialize)]");
    }
    builder.compile_fds(files)?;
    Ok(())
}
