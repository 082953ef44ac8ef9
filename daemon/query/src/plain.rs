//! Makes text from outside safe to print in the middle of an answer.

/// One line, with no control character and nothing that hides or reorders text.
pub fn plain(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text.chars();
    while let Some(character) = rest.next() {
        match character {
            // A terminal's escape sequence goes whole, or its tail would remain as `[31m`.
            '\u{1b}' if rest.as_str().starts_with('[') => {
                rest.by_ref().skip(1).find(|it| ('@'..='~').contains(it));
            }
            '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}' => {}
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}' => {}
            _ => kept.push(if character.is_control() { ' ' } else { character }),
        }
    }
    kept.split_whitespace().collect::<Vec<_>>().join(" ")
}
