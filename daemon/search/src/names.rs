//! How near a name is to what was typed: the same, misspelt, or some of its letters in order.

use nucleo_matcher::{Config, Matcher, Utf32Str};

use crate::words::{identifiers, is_filler, parts};

/// More words than these are a sentence, and no attempt at a name.
const MAX_WORDS: usize = 4;

/// A name without case or separators, so that `add_item` and `addItem` are the same.
pub struct Spelling {
    folded: Box<str>,
    /// A bit for each letter in it, which rules most names out at once.
    letters: u32,
}

impl Spelling {
    pub fn of(text: &str) -> Self {
        let folded: String =
            text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
        Self {
            letters: folded.bytes().fold(0, |letters, byte| letters | 1 << (byte % 32)),
            folded: folded.into(),
        }
    }
}

pub struct NameMatcher {
    /// The whole question if it may be a name; for `Cart.add`, its end.
    whole: Option<Spelling>,
    /// The first word, if it is spelled as code is. A sentence about a declaration tends to start with it.
    first: Option<(Spelling, String)>,
    matcher: Matcher,
}

impl NameMatcher {
    pub fn new(question: &str) -> Self {
        let words: Vec<&str> = identifiers(question).collect();
        let whole = match question.split_whitespace().count() {
            1 => words.last().copied(),
            2..=MAX_WORDS => Some(question),
            _ => None,
        };
        let is_code = |word: &&&str| {
            parts(word).count() > 1
                || word.starts_with(char::is_uppercase) && !is_filler(&word.to_lowercase())
        };
        Self {
            whole: whole.map(Spelling::of).filter(|whole| !whole.folded.is_empty()),
            first: words.first().filter(is_code).map(|&word| (Spelling::of(word), word.to_owned())),
            matcher: Matcher::new(Config::DEFAULT),
        }
    }

    pub fn is_first_word<'a>(&self, name: &Spelling, written: impl FnOnce() -> &'a str) -> bool {
        self.first.as_ref().is_some_and(|(first, word)| first.letters == name.letters && word == written())
    }

    /// From 0 to 1, which is the same name. `written` gives the name as it stands in the source.
    pub fn nearness<'a>(&mut self, name: &Spelling, written: impl FnOnce() -> &'a str) -> f32 {
        let Some(typed) = &self.whole else { return 0.0 };
        let (length, name_length) = (typed.folded.len(), name.folded.len());
        let strange = (typed.letters & !name.letters).count_ones() as usize;
        let slips = match length {
            0..5 => 0,
            5..10 => 1,
            _ => 2,
        };
        if strange <= slips && length.abs_diff(name_length) <= slips {
            match strsim::osa_distance(&typed.folded, &name.folded) {
                0 => return 1.0,
                distance if distance <= slips => return 0.6 - 0.1 * distance as f32,
                _ => {}
            }
        }
        if strange > 0 || length < 3 || name_length <= length {
            return 0.0;
        }
        let (mut typed_buffer, mut name_buffer) = (Vec::new(), Vec::new());
        let letters = Utf32Str::new(&typed.folded, &mut typed_buffer);
        let found =
            self.matcher.fuzzy_match(Utf32Str::new(written(), &mut name_buffer), letters).unwrap_or(0);
        // Letters that run together or start words score over 20 each; scattered ones are a coincidence.
        if usize::from(found) < 20 * length { 0.0 } else { 0.5 * length as f32 / name_length as f32 }
    }
}
