//! The tool reference in `docs/mcp.md` is what the tools say of themselves.

use std::{env, fs};

use super::kitchen;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/mcp.md");
/// Everything after this line is generated.
const MARK: &str = "<!-- Generated from daemon/server/src/tools/; see api.md. -->\n\n";

#[test]
fn the_docs_list_every_tool_as_it_is() {
    let run = kitchen().run("serve --tool-profile all --harness generic --list-tools");
    let reference = run.shows("### `read`").stdout();
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (by_hand, generated) = page.split_once(MARK).expect("the mark");
    if env::var_os("ARACNE_UPDATE_DOCS").is_some() {
        fs::write(PAGE, [by_hand, MARK, reference].concat()).unwrap();
    } else {
        assert!(
            generated == reference,
            "docs/mcp.md is out of date: run this test with ARACNE_UPDATE_DOCS=1"
        );
    }
}
