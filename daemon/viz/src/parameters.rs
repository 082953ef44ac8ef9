//! A request's query string. An empty value is the same as none.

use std::ops::RangeInclusive;

use aracne_model::{EdgeKind, ResourceKind};

use crate::{Error, Result};

#[derive(Default)]
pub struct Parameters(pub Vec<(String, String)>);

impl Parameters {
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let named = self.0.iter().filter(move |(key, _)| key == name);
        named.map(|(_, value)| value.as_str()).filter(|value| !value.trim().is_empty())
    }

    pub fn text(&self, name: &str) -> &str {
        self.values(name).last().unwrap_or_default()
    }

    /// A number outside `range` is taken for its nearer end.
    pub fn number(&self, name: &str, default: usize, range: RangeInclusive<i64>) -> Result<usize> {
        match self.text(name).trim() {
            "" => Ok(default),
            text => match text.parse::<i64>() {
                Ok(number) => Ok(number.clamp(*range.start(), *range.end()) as usize),
                Err(_) => Err(Error::invalid(format!("{name}: `{text}` is not a whole number"))),
            },
        }
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        match self.text(name).trim() {
            "" | "0" | "false" => Ok(false),
            "1" | "true" => Ok(true),
            text => Err(Error::invalid(format!("{name}: `{text}` is neither true nor false"))),
        }
    }

    pub fn kinds(&self) -> Result<Vec<ResourceKind>> {
        self.list("kind", ResourceKind::ALL, ResourceKind::parse)
    }

    pub fn edge_kinds(&self) -> Result<Vec<EdgeKind>> {
        self.list("edge_kind", EdgeKind::ALL, |word| {
            EdgeKind::ALL.iter().copied().find(|it| it.as_str() == word)
        })
    }

    /// The words between commas, in every repeat of the parameter.
    fn list<T: ToString>(&self, name: &str, all: &[T], parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
        let words =
            self.values(name).flat_map(|list| list.split(',')).map(str::trim).filter(|it| !it.is_empty());
        let unknown = |word| {
            let all: Vec<String> = all.iter().map(T::to_string).collect();
            Error::invalid(format!("{name}: `{word}` is none of {}", all.join(", ")))
        };
        words.map(|word| parse(word).ok_or_else(|| unknown(word))).collect()
    }
}
