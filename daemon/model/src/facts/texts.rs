//! One file's identifiers, IDs and descriptions, each stored once.

use serde::{Deserialize, Serialize};

use super::TextId;
use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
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

impl TryFrom<Stored> for Texts {
    type Error = &'static str;

    fn try_from(Stored { joined, ends }: Stored) -> Result<Texts, Self::Error> {
        let mut names = Vec::with_capacity(ends.len());
        for (&start, &end) in [0].iter().chain(&ends).zip(&ends) {
            names.push(Name::of(joined.get(start as usize..end as usize).ok_or("a text is out of bounds")?));
        }
        Ok(Texts { joined, ends, names })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_whose_ends_do_not_fit_its_text_is_refused() {
        let load = |ends: &[u32]| Texts::try_from(Stored { joined: "añb".to_owned(), ends: ends.to_vec() });
        assert_eq!(load(&[0, 3, 4]).unwrap().name(TextId(1)), Name::of("añ"));
        assert!([[0, 5], [0, 2], [3, 1]].iter().all(|ends| load(ends).is_err()));
    }
}
