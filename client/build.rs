//! Sets `has_map` unless the build is Basic: without the feature `viz`, or without npm to build the page.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(has_map)");
    if env::var_os("CARGO_FEATURE_VIZ").is_none() {
        return;
    }
    match Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).arg("--version").output() {
        Ok(_) => println!("cargo::rustc-cfg=has_map"),
        Err(_) => println!("cargo::rerun-if-env-changed=PATH"),
    }
}
