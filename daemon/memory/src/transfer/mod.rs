//! The whole store as JSON Lines, out and in. The lines are a stored format.
//!
//! Invariant: an import is one write, so a bad line changes nothing; and an export that is imported into
//! an empty store gives the same export again.

mod arcane;
mod import;

use rusqlite::Row;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::commands::Call;
use crate::project::ALL;
use crate::store::{artifacts, insights, journeys, links, memories, within};
use crate::{Error, Result, failed};

const FORMAT: &str = "aracne-memory";
const VERSION: u64 = 1;
const CHUNK_BYTES: usize = 256 << 10;

impl Call<'_> {
    pub fn export(&self) -> Result<()> {
        let (db, scope) = (self.db, self.named.as_deref().unwrap_or(ALL));
        let mut chunk =
            format!("{}\n", json!({ "type": "header", "format": FORMAT, "version": VERSION })).into_bytes();
        let send = |chunk: Vec<u8>| if (self.site.emit)(chunk) { Ok(()) } else { Err(failed("interrupted")) };
        let mut lines = |sql: &str, line: &dyn Fn(&Row) -> Result<Value>| {
            db.each(sql, &[&scope], &mut |row| {
                chunk.extend(format!("{}\n", line(row)?).into_bytes());
                if chunk.len() < CHUNK_BYTES { Ok(()) } else { send(std::mem::take(&mut chunk)) }
            })
        };
        let of = |select: &str, order: &str| format!("{select} WHERE {} ORDER BY {order}", within(scope));
        db.snapshot(|| {
            lines(&of(journeys::SELECT, "created_at, id"), &|row| {
                Ok(record("journey", &journeys::read(row)?))
            })?;
            lines(&memories::select(&format!("{} ORDER BY no", within(scope))), &|row| {
                let stored = memories::read(row)?;
                let mut line = record("memory", &stored.memory);
                line["anchors"] = json!(memories::ties(db, stored.no)?);
                Ok(line)
            })?;
            lines(&of(artifacts::SELECT, "rowid"), &|row| {
                let artifact = artifacts::read(row)?;
                let mut line = record("artifact", &artifact);
                line["raw_data"] = artifacts::raw_data(&artifact);
                line["unlinked"] = row.get::<_, bool>("is_unlinked")?.into();
                Ok(line)
            })?;
            let by_ends = "source_id, source_type, target_id, target_type, relation";
            lines(&of(links::SELECT, by_ends), &|row| Ok(record("link", &links::read(row)?)))?;
            lines(&of(insights::SELECT, "created_at, id"), &|row| {
                Ok(record("insight", &insights::read(row)?))
            })?;
            lines(&of("SELECT project, source, page FROM cursors", "1, 2"), &|row| {
                let (project, source, page): (String, String, String) = row.try_into()?;
                Ok(json!({ "type": "cursor", "project": project, "source": source, "page": page }))
            })
        })?;
        send(chunk)
    }
}

fn record(record_type: &str, fields: &impl Serialize) -> Value {
    let Value::Object(fields) = json!(fields) else { unreachable!("a message is an object") };
    Map::from_iter([("type".to_owned(), record_type.into())].into_iter().chain(fields)).into()
}

/// A null is as good as a field that is left out.
pub fn typed<T: DeserializeOwned>(mut object: Value) -> Result<T> {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    serde_json::from_value(object).map_err(|error| Error::Invalid(error.to_string()))
}

/// Takes it out of an artifact's fields, where it may be a value or the text of one.
pub fn take_raw_data(fields: &mut Value) -> Value {
    match fields.get_mut("raw_data").map(Value::take) {
        None | Some(Value::Null) => json!({}),
        Some(Value::String(text)) => {
            serde_json::from_str(&text).ok().filter(Value::is_object).unwrap_or(text.into())
        }
        Some(value) => value,
    }
}
