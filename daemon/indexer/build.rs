//! Derives the index's version from the code that fills it, so that nobody has to remember to bump one.
//!
//! It lives in this crate because any change to those sources recompiles this crate anyway.

use std::path::Path;
use std::{env, fs, io};

use xxhash_rust::xxh3::Xxh3;

const SOURCES: [&str; 5] = ["../model/src", "../languages/src", "../topology/src", "../watch/src", "src"];

/// Pins the grammars and the encoder.
const LOCK_FILE: &str = "../../Cargo.lock";

fn main() -> io::Result<()> {
    let mut hasher = Xxh3::new();
    for path in SOURCES.into_iter().chain(Some(LOCK_FILE).filter(|path| Path::new(path).exists())) {
        println!("cargo::rerun-if-changed={path}");
        hash(Path::new(path), &mut hasher)?;
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("index_version.rs"), format!("{}_u64", hasher.digest()))
}

fn hash(path: &Path, hasher: &mut Xxh3) -> io::Result<()> {
    hasher.update(path.as_os_str().as_encoded_bytes());
    if !path.is_dir() {
        hasher.update(&fs::read(path)?);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash(entry, hasher))
}
