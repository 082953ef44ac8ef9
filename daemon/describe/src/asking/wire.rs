//! The three shapes of chat API: Anthropic's, OpenAI's and Ollama's.

use std::time::Duration;

use aracne_model::config::Provider;
use aracne_remote::reqwest::Url;
use aracne_remote::{Auth, Endpoint, Environment, Error, Patience, Secret};
use serde_json::{Value, json};

use super::{Fault, Reply};

const ANTHROPIC_VERSION: &str = "2023-06-01";
/// Far more than a batch of lines takes, since a model's reasoning counts too.
const MAX_TOKENS: u32 = 4096;
/// Ollama's default is too small for a batch.
const OLLAMA_CONTEXT: u32 = 16384;

/// What holds for a provider unless the configuration says otherwise.
pub struct Usual {
    pub base_url: &'static str,
    pub key_variable: Option<&'static str>,
    pub model: &'static str,
    /// What follows the host.
    path: &'static str,
}

pub struct Api {
    provider: Provider,
    model: String,
    endpoint: Endpoint,
    patience: Patience,
}

/// `None` for a command.
pub fn usual(provider: Provider) -> Option<Usual> {
    let (base_url, path, key_variable, model) = match provider {
        Provider::Anthropic => {
            ("https://api.anthropic.com", "/v1/messages", "ANTHROPIC_API_KEY", "claude-haiku-4-5")
        }
        Provider::Openai => {
            ("https://api.openai.com", "/v1/chat/completions", "OPENAI_API_KEY", "gpt-5.4-mini")
        }
        Provider::Deepseek => {
            ("https://api.deepseek.com", "/chat/completions", "DEEPSEEK_API_KEY", "deepseek-v4-flash")
        }
        Provider::Gemini => (
            "https://generativelanguage.googleapis.com",
            "/v1beta/openai/chat/completions",
            "GEMINI_API_KEY",
            "gemini-flash-lite-latest",
        ),
        Provider::Xai => ("https://api.x.ai", "/v1/chat/completions", "XAI_API_KEY", "grok-4.3"),
        Provider::Ollama => ("http://localhost:11434", "/api/chat", "", "qwen2.5-coder"),
        Provider::Cli => return None,
    };
    Some(Usual { base_url, key_variable: Some(key_variable).filter(|it| !it.is_empty()), model, path })
}

/// A base may be a bare host, or hold any start of the usual path, or a prefix of its own.
fn address(provider: Provider, base_url: &str) -> String {
    let (Ok(mut url), Some(Usual { path: usual, .. })) = (Url::parse(base_url), usual(provider)) else {
        return base_url.to_owned();
    };
    let base = url.path().trim_end_matches('/').to_owned();
    // The base of an OpenAI-shaped server holds its version, whatever that is.
    let is_start = usual.starts_with(&format!("{base}/"));
    let is_versioned = !is_start && usual.ends_with("/chat/completions");
    let path = if is_versioned { "/chat/completions" } else { usual };
    let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
    let given = ends.filter(|&end| base.ends_with(&path[..end])).max().unwrap_or(0);
    url.set_path(&[&base, &path[given..]].concat());
    url.into()
}

impl Api {
    pub fn new(
        provider: Provider,
        base_url: &str,
        model: &str,
        key: Option<Secret>,
        environment: &Environment,
    ) -> Result<Api, Error> {
        let is_anthropic = provider == Provider::Anthropic;
        let auth = key.map_or(Auth::None, |key| {
            if is_anthropic { Auth::Header("x-api-key", key) } else { Auth::Bearer(key) }
        });
        let mut endpoint = Endpoint::new(&address(provider, base_url), auth, environment)?;
        if is_anthropic {
            endpoint = endpoint.with_header("anthropic-version", ANTHROPIC_VERSION);
        }
        Ok(Api { provider, model: model.to_owned(), endpoint, patience: Patience::new(0, Duration::ZERO) })
    }

    pub fn with_patience(mut self, retries: u32, timeout: Duration) -> Api {
        self.patience = Patience::new(retries, timeout);
        self.patience.bare_429_is_final = self.provider == Provider::Anthropic;
        self
    }

    pub fn ask(&self, instructions: &str, prompt: &str) -> Result<Reply, Fault> {
        let reply = self.endpoint.post(&self.request(instructions, prompt), &self.patience);
        let reply = reply.map_err(|error| match error {
            // One batch may be too large, or refused for what it holds.
            Error::NotJson { .. } | Error::Status { status: 400 | 413 | 422, .. } => {
                Fault::OfBatch(error.to_string())
            }
            _ => Fault::OfProvider(error.to_string()),
        })?;
        let (content, reason) = match self.provider {
            Provider::Anthropic => (&reply["content"], &reply["stop_reason"]),
            Provider::Ollama => (&reply["message"]["content"], &reply["done_reason"]),
            _ => (&reply["choices"][0]["message"]["content"], &reply["choices"][0]["finish_reason"]),
        };
        let text = match content {
            Value::Array(blocks) => {
                blocks.iter().filter(|it| it["type"] == "text").filter_map(|it| it["text"].as_str()).collect()
            }
            _ => content.as_str().unwrap_or_default().to_owned(),
        };
        let is_truncated =
            matches!(reason.as_str(), Some("length" | "max_tokens" | "model_context_window_exceeded"));
        Ok(Reply { text, is_truncated })
    }

    fn request(&self, instructions: &str, prompt: &str) -> Value {
        let (model, user) = (&self.model, json!({"role": "user", "content": prompt}));
        let messages = json!([{"role": "system", "content": instructions}, user]);
        match self.provider {
            Provider::Anthropic => {
                json!({"model": model, "max_tokens": MAX_TOKENS, "system": instructions, "messages": [user]})
            }
            Provider::Openai => {
                json!({"model": model, "messages": messages, "max_completion_tokens": MAX_TOKENS})
            }
            Provider::Deepseek => json!({
                "model": model, "messages": messages, "max_tokens": MAX_TOKENS, "thinking": {"type": "disabled"},
            }),
            Provider::Ollama => json!({
                "model": model, "messages": messages, "stream": false, "think": false, "truncate": false,
                "options": {"num_predict": MAX_TOKENS, "num_ctx": OLLAMA_CONTEXT},
            }),
            _ => json!({"model": model, "messages": messages, "max_tokens": MAX_TOKENS}),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_base_may_hold_any_part_of_the_path() {
        let cases = [
            (Provider::Openai, "http://h", "http://h/v1/chat/completions"),
            (Provider::Openai, "http://h/v1/", "http://h/v1/chat/completions"),
            (Provider::Openai, "http://h/api/v4?version=2", "http://h/api/v4/chat/completions?version=2"),
            (Provider::Openai, "http://h/x/chat/completions", "http://h/x/chat/completions"),
            (Provider::Deepseek, "http://h/v1", "http://h/v1/chat/completions"),
            (Provider::Gemini, "http://h/v1", "http://h/v1/chat/completions"),
            (Provider::Gemini, "http://h/v1beta", "http://h/v1beta/openai/chat/completions"),
            (Provider::Anthropic, "http://h/anthropic", "http://h/anthropic/v1/messages"),
            (Provider::Anthropic, "http://h/v1", "http://h/v1/messages"),
            (Provider::Ollama, "http://h/api", "http://h/api/chat"),
        ];
        for (provider, base, expected) in cases {
            assert_eq!(address(provider, base), expected);
        }
    }
}
