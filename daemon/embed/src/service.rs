//! Ollama's and OpenAI's embeddings.

use std::time::Duration;

use aracne_model::config::{EmbeddingProvider, Embeddings};
use aracne_remote::{Auth, Endpoint, Environment, Grant, Patience};
use serde::Deserialize;
use serde_json::json;

use crate::{Embedder, Error, Vector, failed};

const BATCH_RETRIES: u32 = 3;
const BATCH_TIMEOUT: Duration = Duration::from_secs(120);
/// Long enough for Ollama to load a small model.
const QUESTION_TIMEOUT: Duration = Duration::from_secs(8);

/// A service as configured, with the defaults filled in.
#[derive(Clone, PartialEq)]
pub struct Address {
    url: String,
    pub(crate) model: String,
    pub(crate) key_variable: Option<String>,
}

/// What this configuration needs the user's consent for.
pub fn grant(config: &Embeddings) -> Option<Grant> {
    Address::of(config).map(|address| address.grant())
}

impl Address {
    /// Nothing if the provider is no service.
    pub(crate) fn of(config: &Embeddings) -> Option<Address> {
        let (base, path, model, key_variable) = match config.provider {
            EmbeddingProvider::Local | EmbeddingProvider::None => return None,
            EmbeddingProvider::Ollama => ("http://localhost:11434", "api/embed", "nomic-embed-text", None),
            EmbeddingProvider::Openai => {
                // OpenAI's key goes to another server only if the configuration says so.
                let key_variable = config.base_url.is_none().then_some("OPENAI_API_KEY");
                ("https://api.openai.com/v1", "embeddings", "text-embedding-3-small", key_variable)
            }
        };
        let base = config.base_url.as_deref().unwrap_or(base).trim().trim_end_matches('/');
        Some(Address {
            url: format!("{base}/{path}"),
            model: config.model.as_deref().unwrap_or(model).to_owned(),
            key_variable: config.api_key_env.as_deref().or(key_variable).map(str::to_owned),
        })
    }

    pub(crate) fn grant(&self) -> Grant {
        let (address, key_variable) = (Some(self.url.clone()), self.key_variable.clone());
        Grant { purpose: "embeddings".to_owned(), command: None, address, key_variable }
    }
}

/// Both take the same request.
#[derive(Deserialize)]
#[serde(untagged)]
enum Reply {
    Ollama { embeddings: Vec<Vec<f32>> },
    Openai { data: Vec<Numbered> },
}

#[derive(Deserialize)]
struct Numbered {
    index: usize,
    embedding: Vec<f32>,
}

pub struct Service {
    endpoint: Endpoint,
    model: String,
    identity: String,
}

impl Service {
    pub fn new(address: &Address, environment: &Environment) -> Result<Service, Error> {
        let key = address.key_variable.as_ref().and_then(|name| environment.secret(name));
        let endpoint = Endpoint::new(&address.url, key.map_or(Auth::None, Auth::Bearer), environment);
        let identity = format!("{} {}", address.url, address.model);
        Ok(Service { endpoint: endpoint.map_err(failed)?, model: address.model.clone(), identity })
    }

    fn call(&self, task: &str, texts: &[&str], patience: &Patience) -> Result<Vec<Vector>, Error> {
        // Nomic's models were trained with the task before every text.
        let task = if self.model.contains("nomic-embed") { task } else { "" };
        let input: Vec<String> = texts.iter().map(|text| [task, text].concat()).collect();
        let reply = self.endpoint.post(&json!({ "model": self.model, "input": input }), patience);
        let rows = match serde_json::from_value(reply.map_err(failed)?) {
            Ok(Reply::Ollama { embeddings }) => embeddings,
            Ok(Reply::Openai { mut data }) => {
                data.sort_by_key(|row| row.index);
                let in_place = data.into_iter().enumerate().filter(|(place, row)| row.index == *place);
                in_place.map(|(_, row)| row.embedding).collect()
            }
            Err(_) => Vec::new(),
        };
        let is_sound = |row: &Vec<f32>| {
            row.len() == rows[0].len() && !row.is_empty() && row.iter().all(|cell| cell.is_finite())
        };
        if rows.len() != texts.len() || !rows.iter().all(is_sound) {
            return Err(failed(format!("`{}` did not answer with one vector for each text", self.model)));
        }
        Ok(rows.iter().map(|row| Vector::new(row)).collect())
    }
}

impl Embedder for Service {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, Error> {
        self.call("search_document: ", texts, &Patience::new(BATCH_RETRIES, BATCH_TIMEOUT))
    }

    fn embed_question(&self, question: &str) -> Result<Vector, Error> {
        Ok(self.call("search_query: ", &[question], &Patience::new(0, QUESTION_TIMEOUT))?.remove(0))
    }

    fn batch_size(&self) -> usize {
        64
    }

    fn memory(&self) -> usize {
        0
    }
}
