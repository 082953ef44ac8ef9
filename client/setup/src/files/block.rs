//! Our block of lines in a text file of the user's, found by the two marks around it.
//!
//! Invariant: taking the block out gives back the bytes that were there before it was put in, with
//! no record kept. So the block copies the file's line ends and its lack of a final one, and only
//! in a file that we created does it start at the first byte. The text need not be UTF-8.

use std::ops::Range;

use super::{Refusal, line_at};

pub struct Marks {
    begin: String,
    end: String,
}

impl Marks {
    pub fn markdown() -> Marks {
        Marks { begin: "<!-- arac setup: begin -->".to_owned(), end: "<!-- arac setup: end -->".to_owned() }
    }

    /// For files whose comments start with `#`.
    pub fn hash(name: &str) -> Marks {
        Marks { begin: format!("# arac setup: begin {name}"), end: format!("# arac setup: end {name}") }
    }

    /// From the first mark to the second, without the last line end.
    fn find(&self, file: &[u8]) -> Result<Option<Range<usize>>, Refusal> {
        let mut start = None;
        let mut offset = 0;
        for line in file.split_inclusive(|&byte| byte == b'\n') {
            let end = offset + line.trim_ascii_end().len();
            let line_text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii_end();
            match start {
                None if line_text == self.begin.as_bytes() => start = Some(end - line_text.len()),
                Some(start) if line_text == self.end.as_bytes() => return Ok(Some(start..end)),
                _ => {}
            }
            offset += line.len();
        }
        let unclosed = |start| format!("line {}: no `{}` closes this block", line_at(file, start), self.end);
        start.map(unclosed).map_or(Ok(None), Err)
    }

    /// The file with `text` as its block, which stays where it is or else goes last.
    pub fn put(&self, file: Option<&[u8]>, text: &str) -> Result<Vec<u8>, Refusal> {
        let bytes = file.unwrap_or_default();
        if bytes.contains(&0) {
            return Err("the file is binary or UTF-16; save it as UTF-8".to_owned());
        }
        let newline = newline_of(bytes);
        let block = format!("{}\n{}\n{}", self.begin, text.trim_end(), self.end).replace('\n', newline);
        let (block, newline) = (block.as_bytes(), newline.as_bytes());
        Ok(match self.find(bytes)? {
            Some(old) => [&bytes[..old.start], block, &bytes[old.end..]].concat(),
            None if file.is_none() => [block, newline].concat(),
            None if bytes.is_empty() || bytes.ends_with(b"\n") => [bytes, newline, block, newline].concat(),
            None => [bytes, newline, newline, block].concat(),
        })
    }

    /// The file without its block; nothing, if it was created for the block and holds no more.
    pub fn take_out(&self, file: Option<&[u8]>) -> Result<Option<Vec<u8>>, Refusal> {
        let Some(bytes) = file else { return Ok(None) };
        let Some(block) = self.find(bytes)? else { return Ok(Some(bytes.to_vec())) };
        let newline = newline_of(bytes).as_bytes();
        let (mut before, after) = (&bytes[..block.start], &bytes[block.end..]);
        if let Some(shorter) = before.strip_suffix(newline).filter(|it| it.is_empty() || it.ends_with(b"\n"))
        {
            before =
                if after.is_empty() { shorter.strip_suffix(newline).unwrap_or(shorter) } else { shorter };
        }
        let rest = [before, after.strip_prefix(newline).unwrap_or(after)].concat();
        Ok((block.start > 0 || !rest.is_empty()).then_some(rest))
    }
}

fn newline_of(bytes: &[u8]) -> &'static str {
    let first_line = bytes.split_inclusive(|&byte| byte == b'\n').next();
    // After a last CR, an LF of ours would read as CRLF.
    if first_line.is_some_and(|line| line.ends_with(b"\r\n") || line.ends_with(b"\r")) {
        "\r\n"
    } else {
        "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::Marks;

    #[test]
    fn a_block_put_replaced_and_taken_out_leaves_the_bytes() {
        let pieces: [&[u8]; 8] =
            [b"\n", b"\r", b"\r\n", b"# Aracne", b"a\xf1o", b" ", b"Good Luck", b"\xef\xbb\xbf"];
        let mut random = fastrand::Rng::with_seed(4);
        let marks = Marks::markdown();
        for _ in 0..2000 {
            let text: Vec<u8> =
                (0..random.usize(..7)).flat_map(|_| pieces[random.usize(..8)].to_vec()).collect();
            let original = (random.usize(..20) > 0).then_some(text);
            let first = marks.put(original.as_deref(), "one\ntwo").unwrap();
            let second = marks.put(Some(&first), "three").unwrap();

            assert_eq!(second, marks.put(original.as_deref(), "three").unwrap());
            assert_eq!(marks.take_out(Some(&second)).unwrap(), original);
        }
    }
}
