//! A BERT encoder's layers, from candle's parts, mean-pooled.
//!
//! A batch's tokens are the rows of one matrix, with no padding, and only attention looks at where a
//! text ends. So a text's vector does not depend on its batch, and a short text costs its own length.

use candle_core::{Device, Module, Result, Tensor, bail};
use candle_nn::ops::softmax_last_dim;
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;

/// What we need of `config.json`.
#[derive(Deserialize)]
pub struct Shape {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
    layer_norm_eps: f64,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
}

pub struct Bert {
    pub shape: Shape,
    words: Embedding,
    positions: Embedding,
    /// The first segment's row; a text has no other.
    segment: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widened: Linear,
    narrowed: Linear,
    narrowed_norm: LayerNorm,
}

/// A text's first row, and how many it has.
type Rows = (usize, usize);

impl Bert {
    pub fn new(shape: Shape, weights: &VarBuilder) -> Result<Self> {
        let width = shape.hidden_size;
        let is_whole = width.checked_rem(shape.num_attention_heads) == Some(0)
            && ![width, shape.intermediate_size, shape.max_position_embeddings / 3].contains(&0);
        if shape.model_type != "bert" || shape.hidden_act != "gelu" || !is_whole {
            bail!("only BERT encoders with GELU can be run, and this `{}` is none", shape.model_type);
        }
        let table = |name, rows| embedding(rows, width, weights.pp(format!("embeddings.{name}_embeddings")));
        let layer = |number| Layer::new(&shape, &weights.pp(format!("encoder.layer.{number}")));
        Ok(Self {
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            segment: table("token_type", shape.type_vocab_size)?.embeddings().get(0)?,
            norm: layer_norm(width, shape.layer_norm_eps, weights.pp("embeddings.LayerNorm"))?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            shape,
        })
    }

    /// For each text, given as its tokens, the sum of their last states.
    pub fn encode(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let (mut rows, mut positions) = (Vec::<Rows>::new(), Vec::new());
        for tokens in texts {
            rows.push((positions.len(), tokens.len()));
            positions.extend(0..tokens.len() as u32);
        }
        let words = self.words.forward(&Tensor::new(texts.concat(), &Device::Cpu)?)?;
        let positions = self.positions.forward(&Tensor::new(positions, &Device::Cpu)?)?;
        let mut states = self.norm.forward(&(words + positions)?.broadcast_add(&self.segment)?)?;
        for layer in &self.layers {
            states = layer.forward(&states, &rows)?;
        }
        rows.iter().map(|&(first, length)| states.narrow(0, first, length)?.sum(0)?.to_vec1()).collect()
    }

    /// The bytes of its tables and matrices.
    pub fn memory(&self) -> usize {
        let Shape { hidden_size: width, intermediate_size: wide, .. } = self.shape;
        let tables = self.shape.vocab_size + self.shape.max_position_embeddings + self.shape.type_vocab_size;
        (tables + self.layers.len() * (4 * width + 2 * wide)) * width * size_of::<f32>()
    }
}

impl Layer {
    fn new(shape: &Shape, weights: &VarBuilder) -> Result<Self> {
        let (width, wide) = (shape.hidden_size, shape.intermediate_size);
        let square = |name| linear(width, width, weights.pp(name));
        let norm = |name| layer_norm(width, shape.layer_norm_eps, weights.pp(name));
        Ok(Self {
            heads: shape.num_attention_heads,
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            attended: square("attention.output.dense")?,
            attended_norm: norm("attention.output.LayerNorm")?,
            widened: linear(width, wide, weights.pp("intermediate.dense"))?,
            narrowed: linear(wide, width, weights.pp("output.dense"))?,
            narrowed_norm: norm("output.LayerNorm")?,
        })
    }

    fn forward(&self, states: &Tensor, texts: &[Rows]) -> Result<Tensor> {
        let attended = self.attended.forward(&self.attend(states, texts)?)?;
        let states = self.attended_norm.forward(&(attended + states)?)?;
        let narrowed = self.narrowed.forward(&self.widened.forward(&states)?.gelu_erf()?)?;
        self.narrowed_norm.forward(&(narrowed + states)?)
    }

    fn attend(&self, states: &Tensor, texts: &[Rows]) -> Result<Tensor> {
        let (tokens, width) = states.dims2()?;
        let head_width = width / self.heads;
        let by_head = |rows: Tensor| rows.reshape((tokens, self.heads, head_width))?.transpose(0, 1);
        let queries = by_head((self.query.forward(states)? / (head_width as f64).sqrt())?)?;
        let (keys, values) = (by_head(self.key.forward(states)?)?, by_head(self.value.forward(states)?)?);
        let attend = |&(first, length): &Rows| {
            let own = |all: &Tensor| all.narrow(1, first, length);
            let shares = softmax_last_dim(&own(&queries)?.matmul(&own(&keys)?.t()?)?)?;
            shares.matmul(&own(&values)?)?.transpose(0, 1)?.reshape((length, width))
        };
        Tensor::cat(&texts.iter().map(attend).collect::<Result<Vec<_>>>()?, 0)
    }
}
