//! The runs of characters that any match of a pattern must hold, so that most files need not be read.
//!
//! Invariant: it may admit a file in vain, and never refuses one that has a match.

use aracne_model::{ASCII_IN_DISGUISE, Gram, Grams};
use regex_syntax::hir::{Class, Hir, HirKind};

/// The most spellings of a piece of the pattern that are told apart.
const MAX_SPELLINGS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Needle {
    Gram(Gram),
    /// With none, anything.
    All(Vec<Needle>),
    OneOf(Vec<Needle>),
}

const ANYTHING: Needle = Needle::All(Vec::new());

/// What is known of the text that a piece of the pattern matches.
enum Piece {
    /// It is one of these, but for ASCII case.
    Spelled(Vec<Vec<u8>>),
    Holding(Needle),
}

impl Needle {
    /// Nothing if any file may match.
    pub fn of(regex: &Hir) -> Option<Needle> {
        Some(piece(regex).needle()).filter(|needle| *needle != ANYTHING)
    }

    pub fn may_be_in(&self, grams: &Grams) -> bool {
        match self {
            Needle::Gram(gram) => grams.may_hold(*gram),
            Needle::All(parts) => parts.iter().all(|part| part.may_be_in(grams)),
            Needle::OneOf(parts) => parts.iter().any(|part| part.may_be_in(grams)),
        }
    }

    fn one_of(parts: Vec<Needle>) -> Needle {
        if parts.contains(&ANYTHING) { ANYTHING } else { Needle::OneOf(parts) }
    }
}

impl Piece {
    fn empty() -> Piece {
        Piece::Spelled(vec![Vec::new()])
    }

    fn needle(self) -> Needle {
        let of_text = |text: Vec<u8>| Needle::All(Gram::all_in(&text).map(Needle::Gram).collect());
        match self {
            Piece::Spelled(texts) => Needle::one_of(texts.into_iter().map(of_text).collect()),
            Piece::Holding(needle) => needle,
        }
    }
}

fn piece(hir: &Hir) -> Piece {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Piece::empty(),
        HirKind::Literal(literal) => Piece::Spelled(vec![literal.0.to_vec()]),
        HirKind::Class(class) => characters(class),
        HirKind::Capture(group) => piece(&group.sub),
        HirKind::Repetition(it) if it.min > 0 => Piece::Holding(piece(&it.sub).needle()),
        HirKind::Repetition(it) if it.max == Some(1) => either(vec![Piece::empty(), piece(&it.sub)]),
        HirKind::Repetition(_) => Piece::Holding(ANYTHING),
        HirKind::Alternation(branches) => either(branches.iter().map(piece).collect()),
        HirKind::Concat(parts) => sequence(parts),
    }
}

fn characters(class: &Class) -> Piece {
    let enough = 2 * MAX_SPELLINGS + 1;
    let mut texts: Vec<Vec<u8>> = match class {
        Class::Bytes(class) => {
            class.iter().flat_map(|it| it.start()..=it.end()).take(enough).map(|byte| vec![byte]).collect()
        }
        Class::Unicode(class) => {
            let all = class.iter().flat_map(|it| it.start()..=it.end());
            let in_filtered_files = all.filter(|it| !ASCII_IN_DISGUISE.contains(it));
            in_filtered_files.take(enough).map(|it| it.to_string().into_bytes()).collect()
        }
    };
    texts.iter_mut().for_each(|text| text.make_ascii_lowercase());
    texts.sort_unstable();
    texts.dedup();
    if (1..=MAX_SPELLINGS).contains(&texts.len()) { Piece::Spelled(texts) } else { Piece::Holding(ANYTHING) }
}

fn either(branches: Vec<Piece>) -> Piece {
    let spelled =
        branches.iter().map(|it| if let Piece::Spelled(texts) = it { Some(&texts[..]) } else { None });
    match spelled.collect::<Option<Vec<_>>>().map(|texts| texts.concat()) {
        Some(texts) if texts.len() <= MAX_SPELLINGS => Piece::Spelled(texts),
        _ => Piece::Holding(Needle::one_of(branches.into_iter().map(Piece::needle).collect())),
    }
}

fn sequence(parts: &[Hir]) -> Piece {
    let (mut held, mut run) = (Vec::new(), Piece::empty());
    for part in parts {
        run = match (run, piece(part)) {
            (Piece::Spelled(heads), Piece::Spelled(tails)) if heads.len() * tails.len() <= MAX_SPELLINGS => {
                let joined =
                    heads.iter().flat_map(|head| tails.iter().map(move |tail| [&head[..], tail].concat()));
                Piece::Spelled(joined.collect())
            }
            (ended, next) => {
                held.push(ended.needle());
                next
            }
        };
    }
    if held.is_empty() {
        return run;
    }
    held.push(run.needle());
    held.retain(|needle| *needle != ANYTHING);
    Piece::Holding(Needle::All(held))
}

#[cfg(test)]
mod tests {
    use grep_matcher::Matcher;

    use super::super::pattern::Pattern;
    use super::*;
    use crate::GrepRequest;

    const WORDS: &[&str] = &[
        "desk",
        "DESK",
        "de\u{17F}\u{212A}",
        "Time",
        "out",
        "_",
        " ",
        "ße",
        "ẞE",
        "años",
        "AÑOS",
        "厨房",
        "(",
        "x",
        "0",
        "\t",
        "\n",
    ];
    const FORMS: &[&str] = &[
        "A",
        "AB",
        "ABA",
        "A|B",
        "(A|B)A",
        "(A)?B",
        "(A)*B",
        "(A)+B",
        "(A){2}",
        "A.B",
        r"A\w*B",
        "A[kKx_]B",
        "A[^a]B",
        "(?i:A)B",
        "(?-i:A)B",
        r"\bA",
        "^AB$",
        "(A|)B",
        r"A\s?B",
        r"\w+",
        r"(?-u:A[\xC3d])",
        "(?x) A B",
    ];

    #[test]
    fn no_file_with_a_match_is_refused_and_most_others_are() {
        let mut random = fastrand::Rng::with_seed(8);
        let mut words = |count| (0..count).map(|_| WORDS[random.usize(..WORDS.len())]).collect::<String>();
        let texts: Vec<String> = (0..150).map(|_| words(9)).collect();
        let filters: Vec<Grams> = texts.iter().map(|text| Grams::of(&[text.as_bytes()])).collect();
        let (mut matched, mut refused) = (0, 0);
        for (round, form) in FORMS.iter().cycle().take(440).enumerate() {
            let [a, b] = [2, 1].map(|count| regex_syntax::escape(&words(count).replace('\n', "")));
            let parts = form.split('A').map(|part| part.replace('B', &b));
            let pattern = parts.collect::<Vec<_>>().join(&a);
            let request = GrepRequest {
                pattern,
                ignore_case: round % 3 == 0,
                fixed_string: round % 13 == 0,
                ..Default::default()
            };
            let Ok(Pattern { matcher, needle: Some(needle), .. }) = Pattern::new(&request) else { continue };
            for (text, grams) in texts.iter().zip(&filters) {
                let is_match = text.lines().any(|line| matcher.is_match(line.as_bytes()).unwrap());
                assert!(!is_match || needle.may_be_in(grams), "{request:?} in {text:?}");
                matched += usize::from(is_match);
                refused += usize::from(!needle.may_be_in(grams));
            }
        }
        assert!(matched > 500 && refused > 5000, "{matched} matched, {refused} refused");
    }
}
