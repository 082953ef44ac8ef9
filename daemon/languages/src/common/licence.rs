//! Tells a file's legal heading from its description.

pub fn is_licence(comment: &str) -> bool {
    let text = comment.to_lowercase();
    let phrases =
        ["copyright ", "spdx-license-identifier", "licensed under", "licensed to ", "this source code"];
    phrases.iter().any(|phrase| text.contains(phrase))
}
