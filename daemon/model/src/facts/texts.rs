//! One file's identifiers, IDs and descriptions, each stored once.

use serde::{Deserialize, Serialize};

use super::TextId;
use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
    /// Hashing again is quicker than loading.
    #[serde(skip)]
    names: Vec<Name>,
}

#[derive(Deserialize)]
struct Stored {
    joined: String,
    ends: Vec<u32>,
}

impl From<Stored> for Texts {
    fn from(Stored { joined, ends }: Stored) -> Texts {
        let mut texts = Texts { joined, ends, names: Vec::new() };
        texts.names = (0..texts.ends.len() as u32).map(|index| Name::of(texts.text(TextId(index)))).collect();
        texts
    }
}

impl Default for Texts {
    fn default() -> Texts {
        Texts { joined: String::new(), ends: vec![0], names: vec![Name::ANONYMOUS] }
    }
}

impl Texts {
    pub fn push(&mut self, text: &str) -> TextId {
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as u32);
        self.names.push(Name::of(text));
        TextId(self.ends.len() as u32 - 1)
    }

    pub fn text(&self, id: TextId) -> &str {
        let start = id.index().checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.joined[start as usize..self.ends[id.index()] as usize]
    }

    pub fn name(&self, id: TextId) -> Name {
        self.names[id.index()]
    }

    /// The name of each text: a quick way to tell that a file never spells something.
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    pub fn shrink_to_fit(&mut self) {
        self.joined.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.names.shrink_to_fit();
    }
}
