//! Text from the source, made inert for Markdown.

/// Inline code that nothing in `text` can end, and that does not split a table's cell.
pub fn code(text: &str) -> String {
    let text = text.replace(char::is_control, " ").replace('|', "\u{2223}");
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
