//! Editing the user's files. Every editor here is a pure function of a file's bytes; only `stage`
//! touches the disk.

pub mod block;
pub mod json;
pub mod settings;
pub mod stage;

/// Why a file's content cannot be edited. The caller adds the file's name.
pub type Refusal = String;

fn line_at(bytes: &[u8], offset: usize) -> usize {
    bytes[..offset].split(|&byte| byte == b'\n').count()
}

/// A file's byte-order mark, if any, and its text.
fn decode(bytes: &[u8]) -> Result<(&str, &str), Refusal> {
    let text = str::from_utf8(bytes).map_err(|error| {
        format!("line {}: the file is not UTF-8; save it as UTF-8", line_at(bytes, error.valid_up_to()))
    })?;
    Ok(text.split_at(text.len() - text.trim_start_matches('\u{feff}').len()))
}

/// Whether a TOML file has the key `table.key`.
pub fn toml_has(bytes: &[u8], table: &str, key: &str) -> Result<bool, Refusal> {
    let (_, text) = decode(bytes)?;
    let document = toml::de::DeTable::parse(text).map_err(|error| {
        let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        format!("line {line}: {}", error.message())
    })?;
    Ok(document.get_ref().get(table).is_some_and(|table| table.get_ref().get(key).is_some()))
}
