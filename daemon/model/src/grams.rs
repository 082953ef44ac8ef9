//! Which runs of four characters a file may hold, as a Bloom filter.
//!
//! Invariant: it never denies a run that is there. Only printable ASCII counts, without its case, so
//! that binary files take little room and a search that ignores case needs nothing more.

/// A larger filter would say little for its size.
const MAX_BITS: usize = 1 << 19;

/// What equals `s` and `k` once case is ignored. A text that has one of them gets no filter.
pub const ASCII_IN_DISGUISE: [char; 2] = ['\u{17F}', '\u{212A}'];

/// The hash of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gram(u32);

impl Gram {
    pub fn all_in(text: &[u8]) -> impl Iterator<Item = Gram> {
        let (mut window, mut printable) = (0u32, 0usize);
        text.iter().filter_map(move |byte| {
            window = window << 8 | u32::from(byte.to_ascii_lowercase());
            printable = if matches!(byte, b' '..=b'~') { printable + 1 } else { 0 };
            (printable >= 4)
                .then(|| Gram((u64::from(window).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32))
        })
    }

    /// The word and the bit, in a filter of so many words. Halving a filter keeps the bit.
    fn place(self, words: usize) -> (usize, u64) {
        ((self.0 >> 6) as usize & (words - 1), 1 << (self.0 & 63))
    }
}

/// The default holds every run.
#[derive(Debug, Default)]
pub struct Grams(Box<[u64]>);

impl Grams {
    /// About one bit for each byte, and fewer if the texts repeat themselves.
    pub fn of(texts: &[&[u8]]) -> Grams {
        let has_disguise = |text: &&[u8]| {
            let is_in =
                |it: &char| memchr::memmem::find(text, it.encode_utf8(&mut [0; 4]).as_bytes()).is_some();
            ASCII_IN_DISGUISE.iter().any(is_in)
        };
        if texts.iter().any(has_disguise) {
            return Grams::default();
        }
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        let mut words = vec![0u64; (2 * bytes).next_power_of_two().clamp(64, MAX_BITS) / 64];
        for text in texts {
            for gram in Gram::all_in(text) {
                let (word, bit) = gram.place(words.len());
                words[word] |= bit;
            }
        }
        while words.len() > 1 {
            let (low, high) = words.split_at(words.len() / 2);
            let halved: Vec<u64> = low.iter().zip(high).map(|(low, high)| low | high).collect();
            let set: usize = halved.iter().map(|word| word.count_ones() as usize).sum();
            if set * 5 > halved.len() * 64 * 2 {
                break;
            }
            words = halved;
        }
        Grams(words.into())
    }

    pub fn may_hold(&self, gram: Gram) -> bool {
        self.0.is_empty() || {
            let (word, bit) = gram.place(self.0.len());
            self.0[word] & bit != 0
        }
    }
}
