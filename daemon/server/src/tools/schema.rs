//! A tool's JSON schema, in the plain subset that every model's API takes: no references, no
//! formats and no nullable types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde::{Deserialize, Deserializer, de};
use serde_json::{Value, json};

pub struct Schema {
    pub description: String,
    pub parameters: Value,
}

impl Schema {
    pub fn of<T: JsonSchema>() -> Schema {
        let settings = SchemaSettings::draft2020_12().with(|settings| {
            settings.inline_subschemas = true;
            settings.meta_schema = None;
        });
        let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
        let mut schema = generator.into_root_schema_for::<T>();
        let description = schema.remove("description");
        schema.insert("type".to_owned(), json!("object"));
        schema.ensure_object().entry("properties").or_insert(json!({}));
        Schema {
            description: description.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned(),
            parameters: schema.to_value(),
        }
    }

    pub fn parameter_names(&self) -> impl Iterator<Item = &str> {
        self.parameters["properties"].as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str)
    }
}

fn simplify(schema: &mut schemars::Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    let empty = [json!(null), json!(false), json!(0), json!(""), json!([])];
    schema.retain(|key, value| match key.as_str() {
        "title" | "format" => false,
        "default" => !empty.contains(value),
        _ => true,
    });
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    let types = schema.get("type").and_then(Value::as_array);
    if let Some(only) = types.and_then(|types| types.iter().find(|it| *it != "null")).cloned() {
        schema["type"] = only;
    }
}

/// For `deserialize_with` on a list of strings: models often send the one string bare.
pub fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(one) => Ok(vec![one]),
        many => Vec::deserialize(many).map_err(de::Error::custom),
    }
}
