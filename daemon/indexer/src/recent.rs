//! The bytes of the source files that were lately saved or quoted. All others are read again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aracne_model::ContentHash;
use rustc_hash::FxHashMap;

use crate::lock;

const MAX_BYTES: usize = 32 << 20;
const MAX_IDLE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Recent(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    by_content: FxHashMap<ContentHash, Arc<[u8]>>,
    oldest_first: VecDeque<ContentHash>,
    bytes: usize,
}

impl Recent {
    pub fn get(&self, content: ContentHash) -> Option<Arc<[u8]>> {
        lock(&self.0).by_content.get(&content).cloned()
    }

    pub fn keep(&self, content: ContentHash, bytes: Arc<[u8]>) {
        let (mut kept, size) = (lock(&self.0), bytes.len());
        if kept.by_content.insert(content, bytes).is_none() {
            kept.oldest_first.push_back(content);
            kept.bytes += size;
            kept.cut_to(MAX_BYTES);
        }
    }

    /// For a file that was saved over.
    pub fn forget(&self, content: ContentHash) {
        let mut kept = lock(&self.0);
        if let Some(bytes) = kept.by_content.remove(&content) {
            kept.bytes -= bytes.len();
            kept.oldest_first.retain(|&other| other != content);
        }
    }

    pub fn trim_for_idleness(&self) {
        lock(&self.0).cut_to(MAX_IDLE_BYTES);
    }
}

impl Kept {
    fn cut_to(&mut self, limit: usize) {
        while self.bytes > limit
            && let Some(oldest) = self.oldest_first.pop_front()
        {
            self.bytes -= self.by_content.remove(&oldest).map_or(0, |bytes| bytes.len());
        }
    }
}
