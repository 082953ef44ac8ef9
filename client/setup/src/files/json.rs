//! Reversible edits to a JSON file that may have comments.
//!
//! Invariant: an edit keeps comments, key order, line ends and the byte-order mark, and is undone
//! only while the value is still the one that we wrote.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Refusal, decode};

/// Something that a file should hold.
#[derive(Clone, Serialize)]
pub struct Entry {
    path: Vec<String>,
    value: Value,
    how: How,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
enum How {
    Offer,
    Force,
    Item,
}

impl Entry {
    /// A key's value, unless the user has given it one.
    pub fn offer(path: &[&str], value: impl Into<Value>) -> Entry {
        Entry::new(path, value.into(), How::Offer)
    }

    /// A key's value, whatever it was.
    pub fn force(path: &[&str], value: impl Into<Value>) -> Entry {
        Entry::new(path, value.into(), How::Force)
    }

    /// An element of a list.
    pub fn item(path: &[&str], value: impl Into<Value>) -> Entry {
        Entry::new(path, value.into(), How::Item)
    }

    fn new(path: &[&str], value: Value, how: How) -> Entry {
        Entry { path: path.iter().map(|&key| key.to_owned()).collect(), value, how }
    }

    pub fn is_forced(&self) -> bool {
        self.how == How::Force
    }

    pub fn is_in(&self, document: &Value) -> bool {
        match self.path.iter().try_fold(document, |value, key| value.get(key)) {
            Some(Value::Array(list)) if self.how == How::Item => list.contains(&self.value),
            found => found == Some(&self.value),
        }
    }
}

/// One thing that was done to a file.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Added { path: Vec<String>, value: Value },
    Replaced { path: Vec<String>, value: Value, previous: Value },
    Appended { path: Vec<String>, value: Value },
}

pub struct Document {
    byte_order_mark: String,
    root: CstRootNode,
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Document, Refusal> {
        let (mark, text) = decode(bytes)?;
        // No host reads more than JSON with comments and trailing commas.
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let root = CstRootNode::parse(text, &options)
            .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
        if root.value().is_some_and(|value| value.as_object().is_none()) {
            return Err("line 1: expected an object".to_owned());
        }
        Ok(Document { byte_order_mark: mark.to_owned(), root })
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.byte_order_mark, self.root)
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_else(|| json!({}))
    }

    /// Makes the document hold `entries`, and says what that took.
    pub fn apply(&self, entries: &[Entry]) -> Result<Vec<Step>, Refusal> {
        let mut steps = Vec::new();
        for Entry { path, value, how } in entries {
            let mut object = self.root.object_value_or_set();
            for depth in 1..path.len() {
                let inner = ensure(&object, &path[..depth], &json!({}), false, &mut steps);
                object = inner
                    .and_then(|it| it.as_object())
                    .ok_or_else(|| expected("an object", &path[..depth]))?;
            }
            if *how != How::Item {
                ensure(&object, path, value, *how == How::Force, &mut steps);
                continue;
            }
            let list = ensure(&object, path, &json!([]), false, &mut steps);
            let list = list.and_then(|it| it.as_array()).ok_or_else(|| expected("a list", path))?;
            if list.elements().is_empty() {
                list.ensure_multiline();
            }
            if !list.elements().iter().any(|element| holds(element, value)) {
                list.append(input(value));
                steps.push(Step::Appended { path: path.clone(), value: value.clone() });
            }
        }
        Ok(steps)
    }

    pub fn undo(&self, steps: &[Step]) {
        for step in steps.iter().rev() {
            let (Step::Added { path, value }
            | Step::Replaced { path, value, .. }
            | Step::Appended { path, value }) = step;
            let Some(found) = self.find(path) else { continue };
            let Some(current) = found.value() else { continue };
            match step {
                Step::Added { .. } if holds(&current, value) => found.remove(),
                Step::Replaced { previous, .. } if holds(&current, value) => found.set_value(input(previous)),
                Step::Appended { .. } => {
                    let elements = current.as_array().map(|list| list.elements()).unwrap_or_default();
                    if let Some(ours) = elements.into_iter().rfind(|element| holds(element, value)) {
                        ours.remove();
                    }
                }
                _ => {}
            }
        }
    }

    fn find(&self, path: &[String]) -> Option<CstObjectProp> {
        let (last, way) = path.split_last()?;
        let object =
            way.iter().try_fold(self.root.object_value()?, |it, key| property(&it, key)?.object_value());
        property(&object?, last)
    }
}

/// Of two equal keys the last one counts.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|it| it.decoded_name().as_deref() == Some(key))
}

/// Gives the last key of `path` this value if it has none, or `force`. Returns the key's value.
fn ensure(
    object: &CstObject,
    path: &[String],
    value: &Value,
    force: bool,
    steps: &mut Vec<Step>,
) -> Option<CstNode> {
    let key = path.last()?;
    let Some(found) = property(object, key) else {
        steps.push(Step::Added { path: path.to_vec(), value: value.clone() });
        return object.append(key, input(value)).value();
    };
    let previous = found.value()?.to_serde_value()?;
    if previous != *value && (force || previous.is_null()) {
        steps.push(Step::Replaced { path: path.to_vec(), value: value.clone(), previous });
        found.set_value(input(value));
    }
    found.value()
}

fn holds(node: &CstNode, value: &Value) -> bool {
    node.to_serde_value().as_ref() == Some(value)
}

fn expected(what: &str, path: &[String]) -> Refusal {
    format!("{}: expected {what}", path.join("."))
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(it) => CstInputValue::Array(it.iter().map(input).collect()),
        Value::Object(it) => {
            CstInputValue::Object(it.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
