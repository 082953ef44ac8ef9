//! `.env` files, whose values are secrets.
//!
//! Invariant: what [`conceal`] gives holds nothing of a file but its names and line ends. When in doubt
//! it hides a name, rather than show a part of a value.

const BOM: &[u8] = b"\xEF\xBB\xBF";
/// Stands for every value, an empty one too.
const HIDDEN: &[u8] = b"=<hidden>";
const OTHER_FORMATS: [&str; 7] = ["json", "yaml", "yml", "toml", "xml", "md", "go"];

/// `.env`, `.env.local`, `production.env`.
pub fn is_env_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_other = || {
        crate::looks_like_source(name)
            || name.rsplit('.').next().is_some_and(|end| OTHER_FORMATS.contains(&end))
    };
    name.ends_with(".env") || name.starts_with(".env.") && !is_other()
}

/// The file with `NAME=<hidden>` on each line that sets a name, and every other line empty. Comments go
/// too, since they so often hold the last key.
pub fn conceal(bytes: &[u8]) -> Vec<u8> {
    // The mark of UTF-16 stays, so that the file is refused for what it is.
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = bytes {
        return bytes[..2].to_vec();
    }
    let bytes = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let (mut shown, mut at, mut value_end) = (Vec::new(), 0, 0);
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)) {
        if at >= value_end {
            let mut value = at;
            if let Some((name_end, sign)) = assignment(line) {
                shown.extend([&line[..name_end], HIDDEN].concat());
                value += sign + 1;
            }
            if !line.trim_ascii_start().starts_with(b"#") {
                value_end = value + value_length(&bytes[value..]);
            }
        }
        shown.extend(line.last().filter(|byte| b"\r\n".contains(byte)));
        at += line.len();
    }
    shown
}

/// Where the name that a line sets ends, and where its sign stands.
fn assignment(line: &[u8]) -> Option<(usize, usize)> {
    let rest = line.trim_ascii_start();
    let rest = rest.strip_prefix(b"export ").unwrap_or(rest).trim_ascii_start();
    let length =
        rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte)).count();
    let (name, after) = rest.split_at(length);
    let value = after.trim_ascii_start().strip_prefix(b"=")?;
    // The last line of some base64 looks like a name with no value.
    let is_padding = matches!(value.trim_ascii(), b"" | b"=")
        && !name.contains(&b'_')
        && name.iter().any(u8::is_ascii_lowercase);
    let is_name = name.first().is_some_and(|&byte| byte.is_ascii_alphabetic() || byte == b'_') && !is_padding;
    is_name.then_some((line.len() - after.len(), line.len() - value.len() - 1))
}

/// How far a value reaches if it may span lines: in quotes, as a PEM block, or after a backslash.
fn value_length(text: &[u8]) -> usize {
    let start = text.iter().take_while(|byte| b" \t".contains(byte)).count();
    match text[start..] {
        [quote @ (b'"' | b'\'' | b'`'), ..] => {
            let marks = if text[start..].starts_with(&[quote; 3]) { 3 } else { 1 };
            let mut at = start + marks;
            while at < text.len() && !text[at..].starts_with(&[quote; 3][..marks]) {
                at += if text[at] == b'\\' && quote != b'\'' { 2 } else { 1 };
            }
            at + 1
        }
        [b'-', b'-', b'-', b'-', b'-', b'B', ..] => {
            text.windows(8).position(|it| it == b"-----END").map_or(text.len(), |end| end + 1)
        }
        _ => {
            let lines = text.split_inclusive(|&byte| byte == b'\n');
            let continued: usize =
                lines.take_while(|it| it.trim_ascii_end().ends_with(b"\\")).map(<[u8]>::len).sum();
            continued + usize::from(continued > 0)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_and_line_ends_are_left() {
        let cases = [
            (
                "\u{feff}A=1\r\n# OLD=2 it's\r\nexport B = 'x' # y\r\n",
                "A=<hidden>\r\n\r\nexport B=<hidden>\r\n",
            ),
            ("A=\"one\\\"\nNO=two\"\nB=\n", "A=<hidden>\n\nB=<hidden>\n"),
            ("A=\"\"\"\nNO=\"1\"\n\"\"\"\nB=\"\"\nC=3", "A=<hidden>\n\n\nB=<hidden>\nC=<hidden>"),
            ("A=-----BEGIN KEY-----\nNO=\n-----END KEY-----\nB=2", "A=<hidden>\n\n\nB=<hidden>"),
            ("A=one\\\nNO=two\nB=x\nc2VjcmV0cw==\nsecret", "A=<hidden>\n\nB=<hidden>\n\n"),
            ("A=\"never closed\nNO=1\n", "A=<hidden>\n\n"),
        ];
        for (file, shown) in cases {
            assert_eq!(String::from_utf8_lossy(&conceal(file.as_bytes())), shown, "{file}");
            assert_eq!(conceal(shown.as_bytes()), shown.as_bytes());
        }
    }
}
