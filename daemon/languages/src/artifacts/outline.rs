//! A JSON or YAML document as one kind of tree, with positions.

use aracne_model::Span;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use saphyr_parser::{Event, Parser};

/// Deeper YAML is refused, since the tree is walked and dropped by recursion.
const MAX_DEPTH: usize = 256;

/// A value with its key, which is empty in a list.
#[derive(Default)]
pub struct Item {
    pub key: String,
    /// From its key to the end of its value.
    pub span: Span,
    /// A string's or other scalar's.
    pub text: String,
    /// The value as written, with any quotes.
    pub written: Span,
    pub items: Vec<Item>,
}

impl Item {
    pub fn get(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key == key)
    }

    /// The items at the end of a path of keys.
    pub fn under(&self, keys: &[&str]) -> &[Item] {
        keys.iter().try_fold(self, |item, key| item.get(key)).map_or(&[], |item| &item.items)
    }

    pub fn parse(source: &[u8]) -> Result<Item, String> {
        let whole = str::from_utf8(source).map_err(|error| format!("not UTF-8: {error}"))?;
        let text = whole.trim_start_matches('\u{FEFF}');
        let offset = whole.len() - text.len();
        if !text.trim_start().starts_with(['{', '/']) {
            return from_yaml(text, offset);
        }
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
        Ok(parsed
            .map_err(|error| error.to_string())?
            .value
            .map(|it| from_json(it, offset))
            .unwrap_or_default())
    }
}

fn from_json(value: ast::Value<'_>, offset: usize) -> Item {
    let written = Span { start: (value.start() + offset) as u32, end: (value.end() + offset) as u32 };
    let mut item = Item { span: written, written, ..Item::default() };
    match value {
        ast::Value::StringLit(text) => item.text = text.value.into_owned(),
        ast::Value::Array(list) => {
            item.items.extend(list.elements.into_iter().map(|it| from_json(it, offset)))
        }
        ast::Value::Object(object) => item.items.extend(object.properties.into_iter().map(|property| {
            let span =
                Span { start: (property.start() + offset) as u32, end: (property.end() + offset) as u32 };
            Item { key: property.name.into_string(), span, ..from_json(property.value, offset) }
        })),
        _ => {}
    }
    item
}

/// A mapping or list that has begun.
struct Open {
    item: Item,
    is_mapping: bool,
    key: Option<Item>,
}

/// Only the first document. An alias is an empty scalar.
fn from_yaml(text: &str, offset: usize) -> Result<Item, String> {
    // The parser counts characters.
    let starts: Vec<u32> = text.char_indices().map(|(at, _)| at as u32).collect();
    let byte = |characters: usize| starts.get(characters).map_or(text.len(), |&at| at as usize);
    let mut open: Vec<Open> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, marks) = event.map_err(|error| error.to_string())?;
        let (start, end) = (byte(marks.start.index()), byte(marks.end.index()));
        let end = text[..end].trim_end().len();
        let written = Span { start: (start.min(end) + offset) as u32, end: (end + offset) as u32 };
        let item = Item { span: written, written, ..Item::default() };
        let mut done = match event {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                return Err(format!("nested more than {MAX_DEPTH} levels deep"));
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Open { item, is_mapping: matches!(event, Event::MappingStart(..)), key: None });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().map(|it| it.item).unwrap_or_default(),
            Event::Scalar(text, ..) => Item { text: text.into_owned(), ..item },
            Event::Alias(_) => item,
            _ => continue,
        };
        let Some(around) = open.last_mut() else { return Ok(done) };
        match around.key.take() {
            None if around.is_mapping => {
                around.key = Some(done);
                continue;
            }
            Some(key) => (done.key, done.span) = (key.text, key.span.to(done.span)),
            None => {}
        }
        around.item.span = around.item.span.to(done.span);
        around.item.items.push(done);
    }
    Ok(Item::default())
}
