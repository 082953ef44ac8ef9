//! From doc comments to one-line descriptions.

use super::Node;

/// The comments directly above a node, top first: no blank line between, and none that ends a line of code.
pub fn comments_above(node: Node<'_>) -> Vec<Node<'_>> {
    let mut comments = Vec::new();
    let mut below = node;
    while let Some(comment) =
        below.previous().filter(|above| above.is_comment() && above.lines_until(below) <= 1)
    {
        if comment.previous().is_some_and(|code| !code.is_comment() && code.lines_until(comment) == 0) {
            break;
        }
        comments.push(comment);
        below = comment;
    }
    comments.reverse();
    comments
}

/// The lines of a `//`, `#` or `/* */` comment without their markers.
pub fn comment_lines(comment: &str) -> impl Iterator<Item = &str> {
    let block = comment
        .strip_prefix("/*")
        .map(|inside| inside.trim_end().trim_end_matches('/').trim_end_matches('*'));
    let markers: &[char] = match block {
        Some(_) => &['*'],
        None if comment.starts_with('#') => &['#'],
        None => &['/'],
    };
    let text = block.map_or(comment, |inside| inside.strip_prefix('!').unwrap_or(inside));
    text.lines().map(move |line| {
        let text = line.trim_start().trim_start_matches(markers);
        text.strip_prefix('!').filter(|_| block.is_none()).unwrap_or(text).trim()
    })
}

/// The whole text on one line if that fits; else its first sentence, cut to fit.
pub fn one_line(doc: &str, budget: usize) -> String {
    let whole = joined(doc.split_whitespace(), budget);
    if whole.chars().count() <= budget {
        return whole;
    }
    let paragraph = doc.trim_start().lines().take_while(|line| !line.trim().is_empty());
    let mut is_over = false;
    let words = paragraph.flat_map(str::split_whitespace);
    let sentence =
        joined(words.take_while(|word| !std::mem::replace(&mut is_over, ends_sentence(word))), budget);
    if sentence.chars().count() <= budget {
        return sentence;
    }
    let kept: String = sentence.chars().take(budget - 1).collect();
    let whole_words =
        kept.rfind(' ').filter(|&space| space > kept.len() / 2).map_or(&*kept, |space| &kept[..space]);
    format!("{}…", whole_words.trim_end_matches([',', ';', ':']))
}

/// Stops soon after the budget is passed, so that a long comment costs no more than a short one.
fn joined<'a>(words: impl Iterator<Item = &'a str>, budget: usize) -> String {
    let (mut line, mut length) = (String::new(), 0);
    for word in words {
        if length > budget {
            break;
        }
        length += word.chars().count() + usize::from(!line.is_empty());
        if !line.is_empty() {
            line.push(' ');
        }
        line.extend(word.chars().filter(|letter| !letter.is_control()));
    }
    line
}

fn ends_sentence(word: &str) -> bool {
    let is_abbreviation =
        matches!(word.trim_start_matches('('), "e.g." | "i.e." | "vs." | "cf." | "approx." | "...");
    word.ends_with(['.', '!', '?', '。']) && !is_abbreviation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_comment_is_kept_whole() {
        assert_eq!(one_line("Opens it.\n\n  Twice.", 40), "Opens it. Twice.");
    }

    #[test]
    fn a_long_comment_gives_its_first_sentence() {
        assert_eq!(
            one_line("Opens a jar, e.g. jam. It then waits for a long while.", 30),
            "Opens a jar, e.g. jam."
        );
        assert_eq!(one_line("Opens a jar\n\nIt then waits for a long while", 30), "Opens a jar");
    }

    #[test]
    fn a_long_sentence_is_cut_at_a_word() {
        assert_eq!(one_line("Öffnet das Glas, wartet lange und schließt es", 20), "Öffnet das Glas…");
    }

    #[test]
    fn markers_are_dropped() {
        assert_eq!(comment_lines("/** One.\n * Two. */").collect::<Vec<_>>(), ["One.", "Two."]);
        assert_eq!(comment_lines("//! One.\r\n").collect::<Vec<_>>(), ["One."]);
    }
}
