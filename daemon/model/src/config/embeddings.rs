//! The `embeddings` section: which model turns text into vectors.

use super::descriptions::unset_if_blank;
use super::{choice, section};

section! {
    Embeddings {
        provider: EmbeddingProvider = EmbeddingProvider::Local,
        /// This and the next two are for a service.
        #[serde(deserialize_with = "unset_if_blank")]
        model: Option<String> = None,
        #[serde(deserialize_with = "unset_if_blank")]
        base_url: Option<String> = None,
        #[serde(deserialize_with = "unset_if_blank")]
        api_key_env: Option<String> = None,
        /// Minutes without use after which the local model is unloaded; 0 means never.
        idle_minutes: f64 = 5.0,
    }
}

choice! {
    EmbeddingProvider { Local, Ollama, Openai, None, }
}
