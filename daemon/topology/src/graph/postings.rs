//! A set of (key, value) pairs whose copies share all but the buckets that differ.
//!
//! General persistent maps take several times the memory and build too slowly for a restart, which
//! loads millions of pairs. Keys here are already hashes, so two fixed levels of buckets are enough.

use std::sync::Arc;

use rayon::prelude::*;

use super::key::{BUCKET_BITS, Key};

const FAN: usize = 1 << (BUCKET_BITS / 2);

type Bucket<V> = Option<Arc<[(u32, V)]>>;

#[derive(Clone)]
pub struct Postings<V> {
    groups: Arc<[Arc<[Bucket<V>; FAN]>; FAN]>,
}

/// Pairs to add (`true`) and to remove.
pub type Edits<V> = Vec<(Key, V, bool)>;

/// Below this many edits, other threads cost more than they save.
const PARALLEL_EDITS: usize = 20_000;

impl<V> Default for Postings<V> {
    fn default() -> Postings<V> {
        let empty = Arc::new(std::array::from_fn(|_| None));
        Postings { groups: Arc::new(std::array::from_fn(|_| Arc::clone(&empty))) }
    }
}

impl<V: Copy + Ord + Send + Sync> Postings<V> {
    pub fn get(&self, key: Key) -> impl ExactSizeIterator<Item = V> + '_ {
        let bucket = self.groups[key.bucket() / FAN][key.bucket() % FAN].as_deref().unwrap_or_default();
        let from = &bucket[bucket.partition_point(|&(rest, _)| rest < key.rest())..];
        from[..from.partition_point(|&(rest, _)| rest == key.rest())].iter().map(|&(_, value)| value)
    }

    pub fn has(&self, key: Key) -> bool {
        self.get(key).len() > 0
    }

    /// No pair may be both added and removed.
    pub fn edit(&mut self, batches: impl IntoIterator<Item = Edits<V>>) {
        let mut by_group: Vec<Edits<V>> = vec![Vec::new(); FAN];
        let mut count = 0;
        for edit in batches.into_iter().flatten() {
            by_group[edit.0.bucket() / FAN].push(edit);
            count += 1;
        }
        if count == 0 {
            return;
        }
        let groups = Arc::make_mut(&mut self.groups);
        if count < PARALLEL_EDITS {
            groups.iter_mut().zip(by_group).for_each(edit_group);
        } else {
            groups.par_iter_mut().zip(by_group).for_each(edit_group);
        }
    }
}

fn edit_group<V: Copy + Ord>((group, mut edits): (&mut Arc<[Bucket<V>; FAN]>, Edits<V>)) {
    edits.sort_unstable();
    for run in edits.chunk_by(|one, other| one.0.bucket() == other.0.bucket()) {
        let bucket = &mut Arc::make_mut(group)[run[0].0.bucket() % FAN];
        let mut old = bucket.as_deref().unwrap_or_default();
        let mut merged = Vec::with_capacity(old.len() + run.len());
        for &(key, value, is_added) in run {
            let pair = (key.rest(), value);
            let (before, after) = old.split_at(old.partition_point(|&other| other < pair));
            merged.extend_from_slice(before);
            old = after.strip_prefix(&[pair]).unwrap_or(after);
            if is_added && merged.last() != Some(&pair) {
                merged.push(pair);
            }
        }
        merged.extend_from_slice(old);
        *bucket = (!merged.is_empty()).then(|| merged.into());
    }
}

/// The edits that turn one sorted list into another.
pub fn difference<T: Copy + Ord, V>(old: &[T], new: &[T], pair: impl Fn(T) -> (Key, V)) -> Edits<V> {
    let mut edits = Vec::new();
    let (mut old, mut new) = (old.iter().copied().peekable(), new.iter().copied().peekable());
    loop {
        let (item, is_added) = match (old.peek(), new.peek()) {
            (None, None) => return edits,
            (Some(gone), Some(come)) if gone == come => {
                (_, _) = (old.next(), new.next());
                continue;
            }
            (Some(gone), come) if come.is_none_or(|come| gone < come) => (old.next(), false),
            _ => (new.next(), true),
        };
        edits.extend(item.map(&pair).map(|(key, value)| (key, value, is_added)));
    }
}
