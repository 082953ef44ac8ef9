//! Git's ignore rules, as they stand in one folder.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::{path, stamp};

const MAX_RULE_FILE_BYTES: u64 = 4 << 20;

/// A chain of rule files, the nearest first. Folders without one share their parent's chain.
#[derive(Clone, Default)]
pub(crate) struct Ignores(Option<Arc<RuleFile>>);

struct RuleFile {
    folder: Arc<str>,
    text: String,
    matcher: Arc<Gitignore>,
    outer: Ignores,
}

impl Ignores {
    /// Adds the rules in `file`, which speak of paths below `folder`. Compiling rules costs more than
    /// listing a folder, so they are taken from `earlier` when it has the same text.
    pub fn with_file(&self, folder: &Arc<str>, file: &Path, earlier: Option<&Self>) -> Self {
        let Some(text) = read_text(file) else { return self.clone() };
        let known = earlier.and_then(|earlier| earlier.chain().find(|rules| rules.text == text));
        let matcher = known.map_or_else(|| Arc::new(compile(text.lines())), |rules| rules.matcher.clone());
        Self(Some(Arc::new(RuleFile { folder: folder.clone(), text, matcher, outer: self.clone() })))
    }

    pub fn excludes(&self, path: &str, is_folder: bool) -> bool {
        self.chain()
            .filter_map(|rules| Some(rules.matcher.matched(path::below(path, &rules.folder)?, is_folder)))
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }

    fn chain(&self) -> impl Iterator<Item = &RuleFile> {
        std::iter::successors(self.0.as_deref(), |rules| rules.outer.0.as_deref())
    }
}

/// Like git, passes over a line that is no pattern.
pub(crate) fn compile<'a>(lines: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in lines {
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Also as it was meant where git would understand nothing: in UTF-16, or with CR alone for line ends.
pub(crate) fn read_text(file: &Path) -> Option<String> {
    let contents = stamp::read(file, MAX_RULE_FILE_BYTES).ok()?;
    let (text, ..) = encoding_rs::UTF_8.decode(&contents.bytes);
    // Among other line ends a CR is part of a name, as in the `Icon[\r]` of macOS.
    Some(if text.trim_end().contains('\n') { text.into_owned() } else { text.replace('\r', "\n") })
}
