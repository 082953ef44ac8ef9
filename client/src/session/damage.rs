//! Telling the user that a damaged `state.redb` was set aside.
//!
//! Invariant: whichever process set it aside, even one that a hook started and that has since gone, the
//! next command or tool call says so. The store leaves an empty file for that, and who tells removes it.

use std::fs;
use std::path::PathBuf;

use aracne_proto::Place;

const UNTOLD: &str = "state.untold";

/// Oldest first.
pub fn kept_copies(place: &Place) -> Vec<PathBuf> {
    let entries = fs::read_dir(&place.state).into_iter().flatten().flatten();
    let number = |name: &str| name.strip_prefix("state.damaged-")?.strip_suffix(".redb")?.parse::<u64>().ok();
    let mut copies: Vec<_> =
        entries.filter_map(|it| Some((number(it.file_name().to_str()?)?, it.path()))).collect();
    copies.sort();
    copies.into_iter().map(|(_, path)| path).collect()
}

/// One line, once.
pub fn take_notice(place: &Place) -> Option<String> {
    fs::remove_file(place.state.join(UNTOLD)).ok()?;
    Some(format!(
        "arac: state.redb was damaged, so a new one was begun. The old one, with its undo journal and \
         written descriptions, is kept as {}\n",
        kept_copies(place).last()?.display()
    ))
}
