//! Compiles `flat.c` against the headers of the very tree-sitter that is linked.

use std::env;
use std::path::PathBuf;

fn main() {
    const SOURCE: &str = "src/common/flat.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    let include =
        PathBuf::from(env::var_os("DEP_TREE_SITTER_INCLUDE").expect("tree-sitter names its headers"));
    let mut build = cc::Build::new();
    build.std("c11").opt_level(2).warnings(false).include(&include).include(include.with_file_name("src"));
    build.define("_DEFAULT_SOURCE", None).file(SOURCE).compile("aracne-flat");
}
