//! Between the book and the table `anchors`.

use std::collections::BTreeMap;

use aracne_anchor::Anchor;
use aracne_query::Note;
use rustc_hash::FxHashMap;

use super::book::{Book, Entry, Key};
use crate::Result;
use crate::clean::brief;
use crate::store::memories::{SUPERSEDED_BY, Sighting};
use crate::store::{Db, json_in, to_json};

/// How many checkouts' sightings an anchor keeps.
const MAX_SIGHTINGS: usize = 8;
const MAX_WHAT_CHARS: usize = 200;
const MAX_WHY_CHARS: usize = 140;

/// A memory in one line.
pub fn gist(title: &str, what: &str, why: &str) -> String {
    let why = if why.is_empty() { String::new() } else { format!(" Why: {}", brief(why, MAX_WHY_CHARS)) };
    format!("{title}: {}{why}", brief(what, MAX_WHAT_CHARS))
}

/// Makes the book hold the anchors in these projects' code. Those that it has stay where they are.
pub fn load(db: &Db, book: &mut Book, projects: [&str; 2], checkout: &str) -> Result<()> {
    let sql = format!(
        "SELECT anchors.no, saved, sightings, id, category, title, what, why, {SUPERSEDED_BY}, expires_at
        FROM anchors CROSS JOIN memories ON memories.no = memory WHERE anchors.project IN (?1, ?2)"
    );
    let mut kept: FxHashMap<Key, Option<(Note, Option<String>)>> =
        book.entries().map(|it| (it.key.clone(), None)).collect();
    let mut added = Vec::new();
    db.each(&sql, &[&projects[0], &projects[1]], &mut |row| {
        let text = |column: usize| row.get::<_, String>(column);
        let note = Note {
            memory_id: text(3)?,
            resource: String::new(),
            category: text(4)?,
            text: gist(&text(5)?, &text(6)?, &text(7)?),
            changed: false,
            superseded_by: text(8)?,
        };
        let (key, expires_at) = ((row.get(0)?, text(1)?), row.get(9)?);
        match kept.get_mut(&key) {
            Some(news) => *news = Some((note, expires_at)),
            None => added.push(Entry {
                expires_at,
                ..Entry::new(key, json_in(row, 1)?, json_in(row, 2)?, checkout, note)
            }),
        }
        Ok(())
    })?;
    book.retain(|entry| {
        let Some((note, expires_at)) = kept.remove(&entry.key).flatten() else { return false };
        entry.note = Note { resource: entry.at.id.clone(), changed: entry.note.changed, ..note };
        entry.expires_at = expires_at;
        true
    });
    book.waiting.extend(added);
    Ok(())
}

pub fn save(db: &Db, unsaved: &BTreeMap<Key, (Anchor, bool)>, checkout: &str) -> Result<()> {
    db.write(|| {
        for ((no, saved), (anchor, is_lost)) in unsaved {
            let sql = "SELECT saved, sightings FROM anchors WHERE no = ?1 AND saved = ?2";
            let row: Option<(Anchor, Vec<Sighting>)> =
                db.first(sql, &[no, saved], |row| Ok((json_in(row, 0)?, json_in(row, 1)?)))?;
            let Some((first, mut sightings)) = row else { continue };
            sightings.retain(|it| it.checkout != checkout);
            sightings.insert(
                0,
                Sighting { checkout: checkout.to_owned(), anchor: anchor.clone(), is_lost: *is_lost },
            );
            // A checkout that still has the declaration knows better where it is.
            sightings.sort_by_key(|it| it.is_lost);
            sightings.truncate(MAX_SIGHTINGS);
            let saved = if first.print.is_empty() { &to_json(anchor) } else { saved };
            let sql = "UPDATE anchors SET saved = ?2, sightings = ?3, resource = ?4 WHERE no = ?1";
            db.run(sql, &[no, saved, &to_json(&sightings), &sightings[0].anchor.id])?;
        }
        Ok(())
    })
}
