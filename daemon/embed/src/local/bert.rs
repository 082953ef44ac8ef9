//! A BERT encoder's forward pass, mean-pooled.
//!
//! A batch's tokens are the rows of one matrix, with no padding, and only attention looks at where a
//! text ends. So a text's vector does not depend on its batch, and a short text costs its own length.

use serde::Deserialize;

use super::kernels::{Matrix, add, add_product, gelu, layer_norm, softmax};
use super::weights::{Tensor, Weights};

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
    layer_norm_eps: f32,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
}

/// The parameters of a linear layer or of a normalisation.
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

struct Layer {
    query_key_value: [Affine; 3],
    attended: Affine,
    attended_norm: Affine,
    widened: Affine,
    narrowed: Affine,
    narrowed_norm: Affine,
}

pub struct Bert {
    pub shape: Shape,
    pub weights: Weights,
    words: Tensor,
    positions: Tensor,
    segments: Tensor,
    norm: Affine,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn new(shape: Shape, weights: Weights) -> Result<Self, String> {
        let (width, wide) = (shape.hidden_size, shape.intermediate_size);
        let is_whole = width.checked_rem(shape.num_attention_heads) == Some(0)
            && ![width, wide, shape.type_vocab_size, shape.max_position_embeddings / 3].contains(&0);
        if shape.model_type != "bert" || shape.hidden_act != "gelu" || !is_whole {
            return Err(format!(
                "only BERT encoders with GELU can be run, and this `{}` is none",
                shape.model_type
            ));
        }
        let affine = |name: &str, outputs, inputs| -> Result<Affine, String> {
            let weight = weights.tensor(&format!("{name}.weight"), outputs, inputs)?;
            Ok(Affine { weight, bias: weights.tensor(&format!("{name}.bias"), outputs, 1)? })
        };
        let layer = |number| -> Result<Layer, String> {
            let part = |name: &str, outputs, inputs| {
                affine(&format!("encoder.layer.{number}.{name}"), outputs, inputs)
            };
            let projection = |name| part(&format!("attention.self.{name}"), width, width);
            Ok(Layer {
                query_key_value: [projection("query")?, projection("key")?, projection("value")?],
                attended: part("attention.output.dense", width, width)?,
                attended_norm: part("attention.output.LayerNorm", width, 1)?,
                widened: part("intermediate.dense", wide, width)?,
                narrowed: part("output.dense", width, wide)?,
                narrowed_norm: part("output.LayerNorm", width, 1)?,
            })
        };
        let table = |name, rows| weights.tensor(&format!("embeddings.{name}_embeddings.weight"), rows, width);
        Ok(Self {
            words: table("word", shape.vocab_size)?,
            positions: table("position", shape.max_position_embeddings)?,
            segments: table("token_type", shape.type_vocab_size)?,
            norm: affine("embeddings.LayerNorm", width, 1)?,
            layers: (0..shape.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
            shape,
            weights,
        })
    }

    /// For each text, given as its tokens, the sum of their last states.
    pub fn encode(&self, texts: &[Vec<u32>]) -> Vec<Vec<f32>> {
        let width = self.shape.hidden_size;
        let row = |table, number: usize| &self.weights.get(table)[number * width..][..width];
        let mut states = Vec::new();
        for (position, &token) in texts.iter().flat_map(|tokens| tokens.iter().enumerate()) {
            let start = states.len();
            states.extend_from_slice(row(&self.words, token as usize));
            add(&mut states[start..], row(&self.positions, position));
            add(&mut states[start..], row(&self.segments, 0));
        }
        self.normalise(&self.norm, &mut states);

        for layer in &self.layers {
            let attention = self.attend(layer, &states, texts);
            add(&mut states, &self.linear(&layer.attended, &attention));
            self.normalise(&layer.attended_norm, &mut states);
            let mut widened = self.linear(&layer.widened, &states);
            gelu(&mut widened);
            add(&mut states, &self.linear(&layer.narrowed, &widened));
            self.normalise(&layer.narrowed_norm, &mut states);
        }

        let mut rows = states.chunks_exact(width);
        let pooled = |tokens: &Vec<u32>| {
            let mut sum = vec![0.0; width];
            rows.by_ref().take(tokens.len()).for_each(|row| add(&mut sum, row));
            sum
        };
        texts.iter().map(pooled).collect()
    }

    fn attend(&self, layer: &Layer, states: &[f32], texts: &[Vec<u32>]) -> Vec<f32> {
        let width = self.shape.hidden_size;
        let head_width = width / self.shape.num_attention_heads;
        let projections = layer.query_key_value.each_ref().map(|projection| self.linear(projection, states));
        let mut out = vec![0.0; states.len()];
        let mut first = 0;
        for length in texts.iter().map(Vec::len) {
            for start in (first..first + width).step_by(head_width) {
                let [queries, keys, values] =
                    projections.each_ref().map(|all| Matrix::new(&all[start..], (length, head_width), width));
                let mut scores = vec![0.0; length * length];
                add_product(
                    (head_width as f32).sqrt().recip(),
                    queries,
                    keys.transposed(),
                    &mut scores,
                    length,
                );
                scores.chunks_exact_mut(length).for_each(softmax);
                add_product(
                    1.0,
                    Matrix::new(&scores, (length, length), length),
                    values,
                    &mut out[start..],
                    width,
                );
            }
            first += length * width;
        }
        out
    }

    fn linear(&self, layer: &Affine, input: &[f32]) -> Vec<f32> {
        let (weight, bias) = (self.weights.get(&layer.weight), self.weights.get(&layer.bias));
        let (outputs, inputs) = (bias.len(), weight.len() / bias.len());
        let rows = input.len() / inputs;
        let mut out = bias.repeat(rows);
        let weight = Matrix::new(weight, (outputs, inputs), inputs).transposed();
        add_product(1.0, Matrix::new(input, (rows, inputs), inputs), weight, &mut out, outputs);
        out
    }

    fn normalise(&self, norm: &Affine, states: &mut [f32]) {
        let (weights, biases) = (self.weights.get(&norm.weight), self.weights.get(&norm.bias));
        for row in states.chunks_exact_mut(self.shape.hidden_size) {
            layer_norm(row, weights, biases, self.shape.layer_norm_eps);
        }
    }
}
