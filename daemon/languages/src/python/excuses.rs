//! Code that expects to fail, or asks first whether it would, and so raises no warning.

use aracne_model::Span;

use super::lowerer::{Lowerer, string_content};
use crate::common::Node;

/// What naming something that does not exist raises.
const MISSING_NAME: &[&str] = &["AttributeError", "NameError"];
/// What a call that does not fit raises.
const WRONG_CALL: &str = "TypeError";
const FAILED_IMPORT: &[&str] = &["BaseException", "Exception", "ImportError", "ModuleNotFoundError"];

/// What checkers call the faults that we warn of, in a comment that silences them.
const SILENCED_FAULTS: &[&str] = &[
    "F821",
    "attr-defined",
    "call-arg",
    "import-not-found",
    "name-defined",
    "reportCallIssue",
    "reportMissingImports",
    "reportUndefinedVariable",
    "undefined-variable",
];

impl<'s> Lowerer<'_, 's> {
    pub fn excuse_try(&mut self, handler: Node<'_>, statement: Node<'_>) {
        let caught: Vec<&str> =
            handler.fields("value").flat_map(|value| self.capitalized_names(value)).collect();
        // Beside others, as in `(TypeError, ValueError)`, a `TypeError` is about a value and not about a call.
        self.excuse_block(statement, &caught, caught == [WRONG_CALL]);
    }

    /// `with pytest.raises(TypeError)`, `with suppress(ImportError)`.
    pub fn excuse_with(&mut self, manager: Node<'_>, statement: Node<'_>) {
        let caught: Vec<&str> = self.capitalized_names(manager).collect();
        if !caught.is_empty() {
            self.excuse_block(statement, &caught, caught.contains(&WRONG_CALL));
        }
        self.excuse_patched(manager, statement);
    }

    /// Under `patch("shop.total")` or `patch.object(Cart, "__init__")`, a mock takes any arguments.
    pub fn excuse_patched(&mut self, call: Node<'_>, statement: Node<'_>) {
        let is_patch = |callee: Node<'_>| self.text(callee).rsplit('.').take(2).any(|name| name == "patch");
        let Some(list) = call.field("arguments").filter(|_| call.field("function").is_some_and(is_patch))
        else {
            return;
        };
        let Some(target) = list.children().find_map(string_content) else { return };
        match self.text_at(target).rsplit('.').next().unwrap_or_default() {
            "__init__" | "__new__" => self.b.unchecked(statement.span()),
            patched => {
                let names =
                    statement.descendants().filter(|name| name.kind() == "identifier" && name.is(patched));
                names.for_each(|name| self.b.unchecked(name.span()));
            }
        }
    }

    /// With nothing in `caught`, everything is.
    fn excuse_block(&mut self, statement: Node<'_>, caught: &[&str], expects_wrong_call: bool) {
        let Some(block) = statement.child("block") else { return };
        if expects_wrong_call || caught.iter().any(|name| MISSING_NAME.contains(name)) {
            self.b.unchecked(block.span());
        } else if caught.is_empty() || caught.iter().any(|name| FAILED_IMPORT.contains(name)) {
            let imports = block.children().filter(|inner| inner.kind().starts_with("import"));
            imports.for_each(|import| self.b.unchecked(import.span()));
        }
    }

    fn capitalized_names(&self, node: Node<'_>) -> impl Iterator<Item = &'s str> {
        let names =
            std::iter::once(node).chain(node.descendants()).filter(|name| name.kind() == "identifier");
        names.map(|name| self.text(name)).filter(|name| name.starts_with(char::is_uppercase))
    }

    pub fn excuse_if(&mut self, condition: Node<'_>, statement: Node<'_>) {
        let text = self.text(condition);
        if text.contains("version_info") {
            self.b.unchecked(statement.span());
        } else if text.contains("hasattr(") {
            let asked: Vec<&str> =
                condition.descendants().filter_map(string_content).map(|name| self.text_at(name)).collect();
            for name in statement.descendants().filter(|name| name.field_name() == "attribute") {
                if asked.contains(&self.text(name)) {
                    self.b.unchecked(name.span());
                }
            }
        }
    }

    pub fn excuse_silenced_lines(&mut self, root: Node<'_>) {
        for comment in root.descendants().filter(|node| node.is_comment()) {
            let text = self.text(comment);
            let silences_all =
                text.split_once("type: ignore").is_some_and(|(_, codes)| !codes.starts_with('['));
            if silences_all || SILENCED_FAULTS.iter().any(|fault| text.contains(fault)) {
                let start = memchr::memrchr(b'\n', &self.b.source()[..comment.start() as usize]).unwrap_or(0);
                self.b.unchecked(Span { start: start as u32, end: comment.start() });
            }
        }
    }
}
