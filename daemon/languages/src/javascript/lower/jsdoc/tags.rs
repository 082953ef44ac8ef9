//! Splits a comment into its tags, keeping every position.

use aracne_model::Span;
use smallvec::SmallVec;

/// Each parameter searches the tags, so a comment's later ones are left unread.
const MAX_TAGS: usize = 512;

/// `@name {ty} rest`, up to the next tag.
#[derive(Clone, Copy)]
pub struct Tag<'s> {
    pub name: &'s [u8],
    pub ty: Option<Span>,
    pub rest: Span,
}

pub struct Doc<'s> {
    pub all: SmallVec<[Tag<'s>; 6]>,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

impl<'s> Doc<'s> {
    pub fn parse(source: &'s [u8], comment: Span) -> Doc<'s> {
        let text = &source[..comment.end.saturating_sub(2) as usize];
        let mut all: SmallVec<[Tag<'s>; 6]> = SmallVec::new();
        let mut at = comment.start as usize + 1;
        while let Some(found) = text.get(at..).and_then(|rest| memchr::memchr(b'@', rest))
            && all.len() < MAX_TAGS
        {
            let sign = at + found;
            at = sign + 1;
            if !matches!(text[sign - 1], b' ' | b'\t' | b'\n' | b'*') {
                continue;
            }
            at += text[at..].iter().take_while(|&&byte| is_word_byte(byte)).count();
            let name = &text[sign + 1..at];
            let ty = braced(text, at).filter(|_| name != b"import");
            at = ty.map_or(at, |ty| (ty.end as usize + 1).min(text.len()));
            if let Some(previous) = all.last_mut() {
                previous.rest.end = sign as u32;
            }
            all.push(Tag { name, ty, rest: Span { start: at as u32, end: text.len() as u32 } });
        }
        Doc { all }
    }

    pub fn tags(&self, names: &[&str]) -> impl Iterator<Item = Tag<'s>> + Clone {
        self.all.iter().copied().filter(|tag| tag.is(names))
    }

    pub fn tag(&self, names: &[&str]) -> Option<Tag<'s>> {
        self.tags(names).next()
    }
}

impl Tag<'_> {
    pub fn is(self, names: &[&str]) -> bool {
        names.iter().any(|name| name.as_bytes() == self.name)
    }

    /// The dotted name that the tag is about: `pan.lid` in `@param {Lid} [pan.lid=1] Text`.
    pub fn subject(self, source: &[u8]) -> Span {
        let text = &source[self.rest.range()];
        let start = text.iter().take_while(|byte| byte.is_ascii_whitespace() || b"[*".contains(byte)).count();
        let length = text[start..].iter().take_while(|&&byte| is_word_byte(byte) || byte == b'.').count();
        Span { start: self.rest.start + start as u32, end: self.rest.start + (start + length) as u32 }
    }
}

/// The inside of the braces that come next. If they never close, it is the rest of the text.
fn braced(text: &[u8], from: usize) -> Option<Span> {
    let open = from + text[from..].iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    if text.get(open) != Some(&b'{') {
        return None;
    }
    let mut depth = 0;
    let close = text[open..].iter().position(|&byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    });
    Some(Span { start: open as u32 + 1, end: close.map_or(text.len(), |close| open + close) as u32 })
}
