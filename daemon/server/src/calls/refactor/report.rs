//! The answer to `Refactor`.

use aracne_proto::v1::{self, RefactorReply, Rendered};
use aracne_refactor::{Leftover, Outcome};
use serde::{Serialize, Serializer};

use crate::calls::{Answer, edit};

/// Of each kind. `--json` has them all.
const LEFTOVERS_SHOWN: usize = 20;
/// Once a change is written, a longer diff would only fill an agent's context.
const APPLIED_DIFF_LINES: usize = 200;

#[derive(Serialize)]
pub struct Report {
    #[serde(serialize_with = "lossy")]
    diff: Vec<u8>,
    paths: Vec<String>,
    pub notes: Vec<String>,
    leftovers: Vec<Leftover>,
    applied: Option<edit::Outcome>,
}

fn lossy<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}

pub fn leftover(Leftover { kind, path, line, text }: Leftover) -> v1::Leftover {
    v1::Leftover { kind: kind.word().to_owned(), path, line, text }
}

impl Report {
    pub fn of(outcome: &Outcome) -> Report {
        let paths = outcome.files.iter().map(|it| it.path.clone()).collect();
        Report {
            diff: outcome.diff(),
            paths,
            notes: outcome.notes.clone(),
            leftovers: outcome.leftovers.clone(),
            applied: None,
        }
    }

    pub fn applied(self, applied: edit::Outcome) -> Report {
        Report { applied: Some(applied), ..self }
    }

    fn remarks(&self) -> String {
        let mut text: String = self.notes.iter().map(|it| format!("Note: {it}\n")).collect();
        for group in self.leftovers.chunk_by(|one, other| one.kind == other.kind) {
            text += &format!("Left alone, {} ({}):\n", group[0].kind.explanation(), group.len());
            text.extend(
                group
                    .iter()
                    .take(LEFTOVERS_SHOWN)
                    .map(|it| format!("  {}:{}: {}\n", it.path, it.line, it.text)),
            );
            if group.len() > LEFTOVERS_SHOWN {
                text += &format!("  and {} more, which --json lists\n", group.len() - LEFTOVERS_SHOWN);
            }
        }
        text
    }
}

impl Answer for Report {
    type Reply = RefactorReply;

    fn typed(self) -> RefactorReply {
        let Report { diff, paths, notes, leftovers, applied } = self;
        let leftovers = leftovers.into_iter().map(leftover).collect();
        RefactorReply { rendered: None, diff, paths, notes, leftovers, applied: applied.map(Answer::typed) }
    }

    fn text(&self, color: bool) -> Rendered {
        let is_long = self.diff.iter().filter(|&&byte| byte == b'\n').count() > APPLIED_DIFF_LINES;
        let diff = if is_long && self.applied.is_some() { &[][..] } else { &self.diff };
        let unwritten = || {
            let stderr =
                format!("{} file(s) would change. Nothing was written; add --apply.\n", self.paths.len());
            Rendered { stderr, ..Rendered::default() }
        };
        let ending = self.applied.as_ref().map_or_else(unwritten, |it| it.text(color));
        Rendered { stdout: [diff, self.remarks().as_bytes(), &ending.stdout].concat(), ..ending }
    }
}
