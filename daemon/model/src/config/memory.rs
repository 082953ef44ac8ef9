//! `config.json` in the memory's home. It is the user's own, and holds for all their projects.

use std::collections::BTreeMap;

use super::parse::{Fault, parse};
use super::{ConfigError, Embeddings, choice, section};

section! {
    /// The whole file.
    MemorySettings {
        dedup: Dedup = Dedup::default(),
        context: MemoryContext = MemoryContext::default(),
        journeys: Journeys = Journeys::default(),
        projects: Projects = Projects::default(),
        /// Absent means the repository's.
        embeddings: Option<Embeddings> = None,
    }
}

section! {
    Dedup {
        /// The cosine from which two memories are near duplicates.
        threshold: f64 = 0.92,
    }
}

section! {
    MemoryContext {
        /// Whether recent memories fill the places that a query leaves.
        topup_recent: bool = true,
        semantic: Semantic = Semantic::Auto,
    }
}

choice! {
    /// Whether a query for context goes by meaning too.
    Semantic {
        /// If there is a model.
        Auto,
        /// It fails with no model.
        Always,
        Never,
    }
}

section! {
    Journeys {
        /// Days without an update or a memory after which an active journey is stale.
        stale_days: u32 = 14,
    }
}

section! {
    Projects {
        /// From a name to the project that it stands for.
        aliases: BTreeMap<String, String> = BTreeMap::new(),
    }
}

impl MemorySettings {
    /// As lenient as [`Config::parse`](super::Config::parse).
    pub fn parse(bytes: &[u8]) -> Result<MemorySettings, ConfigError> {
        parse(bytes, |settings: &MemorySettings| match (0.0..=1.0).contains(&settings.dedup.threshold) {
            true => Ok(()),
            false => Err(Fault::at("dedup.threshold", "must be from 0 to 1")),
        })
    }
}
