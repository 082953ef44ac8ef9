//! A quick way through text for patterns with `\b`.
//!
//! A Unicode word boundary sends the regex engine down its slowest path at the first byte that is not
//! ASCII. The same pattern without its assertions does not, and matches every line that the real one does.

use grep_matcher::{ByteSet, LineMatchKind, LineTerminator, Match, Matcher, NoCaptures, NoError};
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use regex_syntax::hir::{Hir, HirKind, Repetition};

#[derive(Clone, Debug)]
pub struct Screened {
    exact: RegexMatcher,
    /// Finds the lines worth asking `exact` about.
    screen: Option<RegexMatcher>,
}

impl Screened {
    /// `regex` is what `exact` was built from. A pattern with a literal is screened by that already.
    pub fn new(exact: RegexMatcher, regex: &Hir, has_literal: bool) -> Screened {
        let facts = regex.properties();
        let is_slow =
            !has_literal && facts.look_set().contains_word_unicode() && facts.minimum_len() > Some(0);
        let build = || {
            let loose = without_assertions(regex).to_string();
            RegexMatcherBuilder::new().line_terminator(Some(b'\n')).build(&loose).ok()
        };
        Screened { exact, screen: is_slow.then(build).flatten() }
    }
}

fn without_assertions(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Look(_) => Hir::empty(),
        HirKind::Empty | HirKind::Literal(_) | HirKind::Class(_) => hir.clone(),
        HirKind::Capture(group) => without_assertions(&group.sub),
        HirKind::Repetition(it) => {
            Hir::repetition(Repetition { sub: Box::new(without_assertions(&it.sub)), ..*it })
        }
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(without_assertions).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(without_assertions).collect()),
    }
}

impl Matcher for Screened {
    type Captures = NoCaptures;
    type Error = NoError;

    fn find_at(&self, text: &[u8], at: usize) -> Result<Option<Match>, NoError> {
        self.exact.find_at(text, at)
    }

    fn shortest_match_at(&self, text: &[u8], at: usize) -> Result<Option<usize>, NoError> {
        self.exact.shortest_match_at(text, at)
    }

    fn new_captures(&self) -> Result<NoCaptures, NoError> {
        Ok(NoCaptures::new())
    }

    fn non_matching_bytes(&self) -> Option<&ByteSet> {
        self.exact.non_matching_bytes()
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        self.exact.line_terminator()
    }

    fn find_candidate_line(&self, text: &[u8]) -> Result<Option<LineMatchKind>, NoError> {
        match &self.screen {
            Some(screen) => Ok(screen.shortest_match(text)?.map(LineMatchKind::Candidate)),
            None => self.exact.find_candidate_line(text),
        }
    }
}
