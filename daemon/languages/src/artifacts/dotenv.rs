//! The names in a `.env` file.

use aracne_model::{Kind, SymbolId};
use rustc_hash::FxHashMap;

use super::{declare, span_of};
use crate::common::Builder;

/// The file comes with its values concealed, so that each line is `NAME=…` or empty.
pub fn read(b: &mut Builder<'_>, _: &str) -> Result<(), String> {
    let (source, mut firsts) = (b.source(), FxHashMap::<&[u8], SymbolId>::default());
    for line in source.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
        let Some(sign) = memchr::memchr(b'=', line) else { continue };
        let name = line[..sign].rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        let (at, span) = (span_of(source, name).start, span_of(source, line));
        let id = declare(b, Kind::EnvVar, &String::from_utf8_lossy(name), at, span);
        super::join_to_first(b, id, *firsts.entry(name).or_insert(id));
    }
    Ok(())
}
