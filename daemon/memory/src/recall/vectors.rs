//! Memories by their meaning.
//!
//! Invariant: a vector is stored only while its memory has the text that was embedded, and is compared
//! only with those of its own model.

use std::collections::BTreeSet;

use aracne_embed::{Embedder, Vector};
use aracne_proto::v1::Memory;
use rustc_hash::FxHashMap;

use crate::clean::Cleaner;
use crate::store::{Db, memories, within};
use crate::{Result, failed};

/// Models read no further.
const MAX_PASSAGE_BYTES: usize = 2000;

/// The vectors of one scope and model.
#[derive(Default)]
pub struct VectorCache {
    /// The scope, the model, and the store's `vector_epoch`.
    of: (String, String, i64),
    /// The last `no` that was seen in each table.
    last_memory: i64,
    last_vector: i64,
    vectors: Vec<(i64, Vector)>,
    places: FxHashMap<i64, usize>,
    /// Memories that have none.
    pub missing: BTreeSet<i64>,
}

impl VectorCache {
    /// Reads only what is new, unless something was taken away.
    pub fn refresh(&mut self, db: &Db, scope: &str, model: &str) -> Result<()> {
        db.snapshot(|| {
            let of = (scope.to_owned(), model.to_owned(), db.number("SELECT epoch FROM vector_epoch", &[])?);
            let mut new = std::mem::take(self);
            if new.of != of {
                new = VectorCache { of, ..VectorCache::default() };
            }
            // After the first time, the few new rows are quicker to go through than the project's index.
            let plan = if new.last_memory == 0 { "" } else { "NOT INDEXED" };
            let sql = format!("SELECT no FROM memories {plan} WHERE {} AND no > ?2", within(scope));
            new.missing.extend(db.all(&sql, &[&scope, &new.last_memory], |row| row.get::<_, i64>(0))?);
            let sql = "SELECT memory, cells FROM vectors WHERE no > ?1 AND model = ?2";
            db.each(sql, &[&{ new.last_vector }, &model], &mut |row| {
                let no = row.get(0)?;
                if new.missing.remove(&no) {
                    new.places.insert(no, new.vectors.len());
                    new.vectors.push((no, Vector::from_bytes(&row.get::<_, Vec<u8>>(1)?)));
                }
                Ok(())
            })?;
            new.last_memory = db.number("SELECT max(no) FROM memories", &[])?;
            new.last_vector = db.number("SELECT max(no) FROM vectors", &[])?;
            *self = new;
            Ok(())
        })
    }

    pub fn get(&self, no: i64) -> Option<&Vector> {
        self.places.get(&no).map(|&place| &self.vectors[place].1)
    }

    /// The most alike first, each with its cosine.
    pub fn nearest(&self, to: &Vector, count: usize) -> Vec<(i64, f32)> {
        let comparable = self.vectors.iter().filter(|(_, it)| it.dimensions() == to.dimensions());
        let mut all: Vec<(i64, f32)> = comparable.map(|(no, it)| (*no, it.similarity(to))).collect();
        let order =
            |one: &(i64, f32), other: &(i64, f32)| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0));
        if all.len() > count {
            all.select_nth_unstable_by(count, order);
            all.truncate(count);
        }
        all.sort_by(order);
        all
    }
}

/// The name under which its vectors are stored. A service's address may hold a password.
pub fn model_name(embedder: &dyn Embedder, cleaner: &Cleaner) -> String {
    cleaner.redact(embedder.identity())
}

/// Embeds these memories and stores their vectors. Gives those that no longer exist.
pub fn embed(db: &Db, embedder: &dyn Embedder, model: &str, numbers: &[i64]) -> Result<Vec<i64>> {
    let (mut found, mut gone) = (Vec::new(), Vec::new());
    for &no in numbers {
        match memories::by_no(db, no)? {
            Some(stored) => found.push(stored),
            None => gone.push(no),
        }
    }
    if found.is_empty() {
        return Ok(gone);
    }
    let passages: Vec<String> = found.iter().map(|it| passage(&it.memory)).collect();
    let vectors = embedder.embed(&passages.iter().map(String::as_str).collect::<Vec<_>>()).map_err(failed)?;
    db.write(|| {
        let sql = "INSERT OR IGNORE INTO vectors (memory, model, cells)
            SELECT no, ?3, ?4 FROM memories WHERE no = ?1 AND updated_at = ?2";
        for (stored, vector) in found.iter().zip(vectors) {
            db.run(sql, &[&stored.no, &stored.memory.updated_at, &model, &vector.as_bytes()])?;
        }
        Ok(gone)
    })
}

fn passage(it: &Memory) -> String {
    let parts = [&it.title, &it.what, &it.why, &it.impact, &it.tags.join(", ")].map(String::clone);
    let mut text = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    text.truncate(text.floor_char_boundary(MAX_PASSAGE_BYTES));
    text
}
