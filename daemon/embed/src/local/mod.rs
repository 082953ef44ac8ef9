//! A sentence-transformers model, run in this process by candle.

mod bert;
pub mod threads;

use std::fmt::Display;
use std::path::Path;
use std::{fs, io};

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use tokenizers::{Tokenizer, TruncationParams};
use xxhash_rust::xxh3::xxh3_64;

use self::bert::Bert;
use self::threads::on_one_thread;
use crate::{Embedder, Error, Vector, failed};

/// What a model's folder holds. A download fetches them in this order.
pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The rest of a text is left out. Time grows with the tokens, and the first ones say the most.
const MAX_TOKENS: usize = 64;

pub struct LocalModel {
    tokenizer: Tokenizer,
    bert: Bert,
    identity: String,
}

impl LocalModel {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let [config, tokenizer, weights] = FILES.map(|name| folder.join(name));
        let shape = read_json(&config).and_then(|text| Ok(serde_json::from_str(&text)?));
        let shape = shape.map_err(unusable(&config))?;
        // Read, since a mapped file that someone rewrites would kill the process.
        let bytes = fs::read(&weights).map_err(unusable(&weights))?;
        let tensors = VarBuilder::from_slice_safetensors(&bytes, DType::F32, &Device::Cpu);
        let bert = Bert::new(shape, &tensors.map_err(unusable(&weights))?).map_err(unusable(folder))?;

        let text = read_json(&tokenizer).map_err(unusable(&tokenizer))?;
        let mut tokenizer: Tokenizer = text.parse().map_err(unusable(&tokenizer))?;
        let max_length = MAX_TOKENS.min(bert.shape.max_position_embeddings);
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation)).map_err(unusable(folder))?;
        let identity = format!("local {:016x} {max_length}", fingerprint(&bytes));
        Ok(Self { tokenizer, bert, identity })
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>, Error> {
        let encoding = self.tokenizer.encode_fast(text, true).map_err(failed)?;
        let tokens = encoding.get_ids();
        if tokens.is_empty() || tokens.iter().any(|&token| token as usize >= self.bert.shape.vocab_size) {
            return Err(failed("tokenizer.json is not this model's"));
        }
        Ok(tokens.to_vec())
    }
}

/// Tells models apart by a sample of their numbers, since any training changes nearly all of them.
fn fingerprint(weights: &[u8]) -> u64 {
    xxh3_64(&weights.iter().step_by(4099).copied().collect::<Vec<u8>>())
}

/// Without the byte-order mark that an editor may have added.
fn read_json(path: &Path) -> io::Result<String> {
    Ok(fs::read_to_string(path)?.trim_start_matches('\u{feff}').to_owned())
}

fn unusable<E: Display>(path: &Path) -> impl FnOnce(E) -> Error {
    move |error| failed(format!("cannot load the model: {}: {error}", path.display()))
}

impl Embedder for LocalModel {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vector>, Error> {
        let texts: Vec<_> = texts.iter().map(|text| self.tokens(text)).collect::<Result<_, _>>()?;
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let pooled = on_one_thread(|| self.bert.encode(&texts))?.map_err(failed)?;
        Ok(pooled.iter().map(|pooled| Vector::new(pooled)).collect())
    }

    fn embed_question(&self, question: &str) -> Result<Vector, Error> {
        Ok(self.embed(&[question])?.remove(0))
    }

    fn batch_size(&self) -> usize {
        8
    }

    fn memory(&self) -> usize {
        self.bert.memory()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected cosines are those of the model's ONNX export, run by ONNX Runtime.
    #[test]
    fn vectors_agree_with_another_implementation() {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let target = workspace.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()));
        let model = LocalModel::load(&target.join("search/model")).expect("run tests/needs/search");
        let question = model.embed_question("where is the password checked").unwrap();
        let texts = [
            "def verify(secret): return digest(secret) == stored",
            "Größe der Datei",
            "The login is validated here.",
        ];
        for (vector, expected) in model.embed(&texts).unwrap().iter().zip([0.3671, -0.0089, 0.5056]) {
            let found = vector.similarity(&question);
            assert!((found - expected).abs() < 0.003, "{found} for {expected}");
        }
    }
}
