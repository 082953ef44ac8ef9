//! Arcane's `arcane.db` as records. Its columns vary with its version, so each is taken if it is there.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Map, Value, json};

use super::import::{Import, at};
use crate::{Error, Result, invalid};

/// Each table, the type of its records, and the columns that have our fields' names.
const TABLES: [(&str, &str, &str); 5] = [
    ("journeys", "journey", "id title project status summary linear_issue_id created_at updated_at"),
    (
        "memories",
        "memory",
        "id title what why impact category project source journey_id ttl_days confidence created_at updated_at",
    ),
    ("artifacts", "artifact", "id artifact_type external_id title url raw_data project created_at"),
    ("relationships", "link", "source_type source_id target_type target_id relation created_at"),
    ("insights", "insight", "id insight_type title body severity project created_at"),
];

pub fn read(path: &Path, import: &mut Import) -> Result<()> {
    let unreadable = |error: rusqlite::Error| Error::Invalid(format!("cannot read it: {error}"));
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
    let names = rows(&database, "SELECT name FROM sqlite_schema WHERE type = 'table'").map_err(unreadable)?;
    let has = |table: &str| names.iter().any(|it| it["name"] == table);
    if !has("memories") || !has("memory_details") {
        return invalid(
            "it is a database, but not Arcane's; from another Aracne, import what `arac memory export` prints",
        );
    }
    for (table, record_type, columns) in TABLES.into_iter().filter(|it| has(it.0)) {
        let sql = match table {
            "memories" => "SELECT *, (SELECT body FROM memory_details WHERE memory_id = memories.id) AS details FROM memories".to_owned(),
            _ => format!("SELECT * FROM {table}"),
        };
        for (place, row) in rows(&database, &sql).map_err(unreadable)?.into_iter().enumerate() {
            let mut record: Value = columns.split(' ').map(|column| (column, row[column].clone())).collect();
            record["type"] = record_type.into();
            complete(&mut record, &row);
            import.take(record).map_err(at(format!("table {table}, row {}", place + 1)))?;
        }
    }
    Ok(())
}

/// Fills in what Arcane spells otherwise.
fn complete(record: &mut Value, row: &Value) {
    let parsed = |column: &str| {
        row[column].as_str().and_then(|it| serde_json::from_str(it).ok()).unwrap_or(Value::Null)
    };
    let mut fill = |field: &str, value: &Value| {
        if record[field].is_null() {
            record[field] = value.clone();
        }
    };
    fill("created_at", &row["started_at"]);
    fill("tags", &parsed("tags"));
    fill("related_files", &parsed("related_files"));
    fill("insight_type", &row["type"]);
    fill("updates", &parsed("updates"));
    fill("acknowledged", &json!(row["acknowledged"].as_i64().map(|it| it != 0)));
    if record["type"] != "memory" {
        return;
    }
    // Nothing of ours stands for the rest of `metadata`, so it is kept as text.
    let mut metadata = if let Value::Object(fields) = parsed("metadata") { fields } else { Map::new() };
    if let Some(journey) = metadata.shift_remove("journey_id").filter(|_| record["journey_id"].is_null()) {
        record["journey_id"] = journey;
    }
    let rest =
        if metadata.is_empty() { String::new() } else { format!("\n\nMetadata: {}", Value::from(metadata)) };
    record["details"] = (row["details"].as_str().unwrap_or_default().to_owned() + &rest).into();
}

/// Each as an object by column.
fn rows(database: &Connection, sql: &str) -> rusqlite::Result<Vec<Value>> {
    let mut statement = database.prepare(sql)?;
    let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
    let rows = statement.query_map([], |row| {
        let cell = |(place, name): (usize, &String)| {
            let value = match row.get_ref(place)? {
                ValueRef::Integer(number) => json!(number),
                ValueRef::Real(number) => json!(number),
                ValueRef::Text(text) => json!(String::from_utf8_lossy(text)),
                ValueRef::Null | ValueRef::Blob(_) => Value::Null,
            };
            Ok((name.clone(), value))
        };
        names.iter().enumerate().map(cell).collect()
    })?;
    rows.collect()
}
