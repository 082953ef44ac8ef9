//! What a conversation has heard. Whatever we add stays in the model's context, so once is enough.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashSet};

/// A clone is a draft: it shares what was told before, and is kept only if its answer is delivered.
#[derive(Clone, Default)]
pub struct Told {
    before: Arc<FxHashSet<u64>>,
    now: FxHashSet<u64>,
}

impl Told {
    pub fn knows(&self, hint: impl Hash) -> bool {
        let key = FxBuildHasher.hash_one(hint);
        self.before.contains(&key) || self.now.contains(&key)
    }

    /// Records a hint, and says whether it is news.
    pub fn tell(&mut self, hint: impl Hash) -> bool {
        let key = FxBuildHasher.hash_one(hint);
        !self.before.contains(&key) && self.now.insert(key)
    }

    pub fn keep(&mut self, Told { before, now }: Told) {
        drop(before);
        if !now.is_empty() {
            Arc::make_mut(&mut self.before).extend(now);
        }
    }
}
