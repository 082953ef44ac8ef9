//! A trait must be in scope for its methods, though the code never names it.

use aracne_model::{Kind, Span};
use aracne_topology::Decl;

use crate::code::{Doc, Scene, is_among, text};

/// The standard library's that are not in its prelude, with the methods and macros that need them.
const STANDARD: [(&str, &str); 16] = [
    ("Write", "write writeln write_all write_str write_char write_fmt flush"),
    ("Read", "read read_exact read_to_end read_to_string bytes take"),
    ("BufRead", "lines read_line read_until fill_buf"),
    ("Seek", "seek rewind"),
    ("FromStr", "from_str"),
    ("Hash", "hash"),
    ("Hasher", "finish write"),
    ("Display", "fmt"),
    ("Debug", "fmt"),
    ("Error", "source description"),
    ("Deref", "deref"),
    ("DerefMut", "deref_mut"),
    ("Borrow", "borrow"),
    ("BorrowMut", "borrow_mut"),
    ("TryFrom", "try_from"),
    ("FromIterator", "from_iter"),
];

/// Whether some code may need a declaration, or what an import brings in, as a trait.
pub(super) fn may_serve<'a>(scene: &Scene<'a>, own: Decl<'a>, doc: Doc<'a>, spans: &[Span]) -> bool {
    let is_called = |method: &str| {
        let is_call = |at: u32| {
            doc.text[..at as usize].ends_with(b".")
                || doc.text[..at as usize].ends_with(b"::")
                || doc.text.get(at as usize + method.len()) == Some(&b'!')
        };
        text::occurrences(doc.text, method).any(|at| spans.iter().any(|it| it.contains(at)) && is_call(at))
    };
    let (facts, value) = (doc.facts, own.symbol().value);
    let meant = if own.symbol().kind == Kind::Import { scene.named(doc.file, value) } else { Some(own) };
    if let Some(decl) = meant {
        let mut methods = decl.file.facts.list(decl.detail().members).map(|id| decl.at(id).name());
        return decl.symbol().kind == Kind::Interface && methods.any(is_called);
    }
    let (name, statement) = (facts.reference_text(value), doc.spelled(own.detail().span));
    let is_standard = text::words(&statement).take(4).any(|it| is_among(it, "std core alloc"));
    match is_standard {
        true => STANDARD.iter().any(|it| it.0 == name && it.1.split(' ').any(is_called)),
        // What another crate's trait has is beyond us.
        false => {
            name.starts_with(char::is_uppercase)
                && spans.iter().any(|it| doc.text[it.range()].contains(&b'.'))
        }
    }
}
