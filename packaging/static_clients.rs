//! Links `arac` and `arac-hook` statically on Linux, so that `cargo install` too gives clients that start
//! with no dynamic loader. Rust's own switch for this, `crt-static`, would apply to `aracd` as well.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Those that Rust's standard library names.
const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];

fn main() {
    println!("cargo::rerun-if-changed=packaging/static_clients.rs");
    for argument in static_arguments().unwrap_or_default() {
        println!("cargo::rustc-link-arg-bin=arac={argument}");
        println!("cargo::rustc-link-arg-bin=arac-hook={argument}");
    }
}

/// Nothing where the system lacks a static glibc, or the user has chosen how to link.
fn static_arguments() -> Option<Vec<String>> {
    let variable = |name| env::var(name).ok();
    let is_native = variable("TARGET").filter(|target| target.ends_with("-linux-gnu"))? == variable("HOST")?;
    let has_flags = variable("CARGO_ENCODED_RUSTFLAGS").is_some_and(|flags| !flags.is_empty());
    if !is_native || has_flags || variable("RUSTC_LINKER").is_some() {
        return None;
    }
    // The linker looks here first, and finds scripts that lead to the archives.
    let folder = variable("OUT_DIR")?;
    let path = |name: &str| Path::new(&folder).join(name);
    for library in LIBRARIES {
        let archives = if library == "m" { "-l:libm.a" } else { "-l:libc.a -l:libgcc.a -l:libgcc_eh.a" };
        fs::write(path(&format!("lib{library}.so")), format!("GROUP({archives})\n")).ok()?;
    }
    let arguments = vec![format!("-L{folder}"), "-static".to_owned(), "-no-pie".to_owned()];

    fs::write(path("probe.rs"), "fn main() { std::thread::spawn(|| ()).join().unwrap() }").ok()?;
    let mut build = Command::new(variable("RUSTC")?);
    build.arg("probe.rs").args(arguments.iter().map(|it| format!("-Clink-arg={it}"))).current_dir(&folder);
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    (succeeds(&mut build) && succeeds(&mut Command::new(path("probe")))).then_some(arguments)
}
