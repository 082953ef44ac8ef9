//! Takes the comments out of a declaration's text, which is too little to give to a parser.
//!
//! Where it misreads, as in a regular expression that holds `//`, it does so the same way each time.

/// Line ends stay, so that what was on two lines is not joined.
pub fn remove(text: &[u8], language: &str) -> Vec<u8> {
    let is_python = language == "python";
    let mut kept = Vec::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let length = if rest.starts_with(if is_python { b"#" } else { b"//" }) {
            memchr::memchr(b'\n', rest).unwrap_or(rest.len())
        } else if !is_python && rest.starts_with(b"/*") {
            let length = memchr::memmem::find(&rest[2..], b"*/").map_or(rest.len(), |end| end + 4);
            kept.extend(rest[..length].iter().filter(|&&byte| byte == b'\n'));
            length
        } else {
            let length = literal_length(rest, language).unwrap_or(1);
            kept.extend(&rest[..length]);
            length
        };
        rest = &rest[length..];
    }
    kept
}

/// The length of the string or character literal that `text` starts with, if it does.
fn literal_length(text: &[u8], language: &str) -> Option<usize> {
    let (quote, spans_lines) = match (text, language) {
        ([b'"', b'"', b'"', ..], "python" | "java") | ([b'\'', b'\'', b'\'', ..], "python") => {
            (&text[..3], true)
        }
        ([b'`', ..], _) | ([b'"', ..], "rust") => (&text[..1], true),
        ([b'\'', b'\\', ..] | [b'\'', _, b'\'', ..], "rust") => (&text[..1], false),
        // A lifetime or a label.
        ([b'\'', ..], "rust") => return None,
        ([b'"' | b'\'', ..], _) => (&text[..1], false),
        _ => return None,
    };
    let has_escapes = (quote, language) != (b"`", "go");
    let mut at = quote.len();
    loop {
        match *text.get(at)? {
            b'\\' if has_escapes => at += 2,
            b'\n' if !spans_lines => return None,
            _ if text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn comments_go_and_strings_that_look_like_them_stay() {
        let cases = [
            (
                "python",
                "a = b // 2 # half\nc = '#' + \"\"\"\n# x\"\"\"",
                "a = b // 2 \nc = '#' + \"\"\"\n# x\"\"\"",
            ),
            ("go", "a(`\\`) // it's\nb(\"//\") /* x\ny */ c", "a(`\\`) \nb(\"//\") \n c"),
            ("rust", "fn f<'a>(c: char) { // it's\n'\"' } // \"", "fn f<'a>(c: char) { \n'\"' } "),
            ("typescript", "f('\\'//') /* open", "f('\\'//') "),
        ];
        for (language, text, expected) in cases {
            assert_eq!(super::remove(text.as_bytes(), language), expected.as_bytes(), "{text}");
        }
    }
}
