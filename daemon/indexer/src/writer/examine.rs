//! Finds out what became of some paths, reading and parsing as little as it can, on all workers.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use aracne_model::Dialect;
use aracne_model::config::Config;
use aracne_watch::{Entry, Evidence, Listing, Scope, Unusable};
use rayon::prelude::*;

use super::LARGE_SYNC;
use crate::extraction::{self, Extractions, Key};
use crate::source::Source;
use crate::status::Counters;
use crate::{Error, View};

/// How a path differs from what the old view says.
pub(super) enum Finding {
    /// Gone, or no longer to be indexed.
    Absent,
    Skipped(Arc<str>),
    /// Read again. The content may be the same.
    Read(Source),
}

enum Plan {
    Keep,
    Found(Finding),
    /// With the file's size.
    Read(&'static Dialect, u64),
}

pub(super) struct Examiner<'a> {
    pub old: &'a View,
    pub listing: &'a Listing,
    pub config: &'a Config,
    pub scope: &'a Scope,
    /// `None` to read and parse every file, whatever is known.
    pub known: Option<&'a Extractions>,
    pub counters: &'a Counters,
}

impl Examiner<'_> {
    /// In path order. Paths that are as they were are left out.
    pub fn examine(
        &self,
        suspects: &BTreeMap<Arc<str>, Evidence>,
    ) -> Result<Vec<(Arc<str>, Finding)>, Error> {
        let plans = suspects.iter().map(|(path, &evidence)| (self.plan(path, evidence), path.clone()));
        let mut plans: Vec<_> = plans.filter(|(plan, _)| !matches!(plan, Plan::Keep)).collect();
        plans.sort_by_key(|(plan, _)| Reverse(if let Plan::Read(_, size) = plan { *size } else { 0 }));
        let reads = plans.iter().filter(|(plan, _)| matches!(plan, Plan::Read(..))).count();
        self.counters.expect_files(reads);

        let carry_out = |(plan, path): (Plan, Arc<str>)| match plan {
            Plan::Found(finding) => Some((path, finding)),
            Plan::Read(dialect, _) if !self.counters.is_cancelled() => {
                let finding = self.read(&path, dialect, reads < LARGE_SYNC);
                self.counters.finish_file();
                Some((path, finding))
            }
            _ => None,
        };
        // From one queue, the largest first: sizes differ a thousandfold, and no worker should end up alone with a big one.
        let mut findings: Vec<_> = match reads {
            0 | 1 => plans.into_iter().filter_map(carry_out).collect(),
            _ => plans.into_iter().par_bridge().filter_map(carry_out).collect(),
        };
        findings.sort_unstable_by(|one, other| one.0.cmp(&other.0));
        if self.counters.is_cancelled() {
            return Err(Error::Internal("the daemon is stopping".to_owned()));
        }
        Ok(findings)
    }

    fn plan(&self, path: &str, evidence: Evidence) -> Plan {
        let old = self.old.sources.get(path);
        let is_wanted = || self.scope.includes(path, self.listing) && !self.config.hides(path);
        let skip = |reason: String| match self.old.skips.get(path) {
            Some(was) if self.known.is_some() && old.is_none() && **was == *reason => Plan::Keep,
            _ => Plan::Found(Finding::Skipped(reason.into())),
        };
        match (self.listing.get(path), aracne_languages::classify(path)) {
            (Some(Entry::File(stamp) | Entry::Ignored(stamp)), Some(dialect)) if is_wanted() => {
                let is_vouched_for = evidence == Evidence::Walked
                    && self.known.is_some()
                    && old.is_some_and(|old| old.stamp == Some(stamp));
                if stamp.size > self.config.read.max_file_size {
                    skip(self.too_large())
                } else if is_vouched_for {
                    Plan::Keep
                } else {
                    Plan::Read(dialect, stamp.size)
                }
            }
            // Whatever its name, a link or an unreadable entry may be a folder of sources.
            (Some(Entry::Unusable(why)), dialect)
                if (dialect.is_some() || why != Unusable::Special) && is_wanted() =>
            {
                skip(why.to_string())
            }
            _ if old.is_some() || self.old.skips.contains_key(path) => Plan::Found(Finding::Absent),
            _ => Plan::Keep,
        }
    }

    fn read(&self, path: &str, dialect: &'static Dialect, keeps_bytes: bool) -> Finding {
        let extract = |key: Key, bytes: Vec<u8>| {
            let foreseen = self.old.foresight.take_facts(key).map(Ok);
            let known = self.known.and_then(|known| known.get(key).cloned().or(foreseen));
            let extraction = known.unwrap_or_else(|| {
                self.counters.files_parsed.fetch_add(1, Relaxed);
                extraction::extract(dialect, &bytes)
            });
            if keeps_bytes {
                self.old.recent.keep(key.content, bytes.into());
            }
            extraction
        };
        match Source::read(&self.old.root.join(path), dialect, self.config.read.max_file_size, extract) {
            Ok(source) => Finding::Read(source),
            Err(error) if error.kind() == ErrorKind::NotFound => Finding::Absent,
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                Finding::Skipped(self.too_large().into())
            }
            Err(error) => Finding::Skipped(format!("cannot be read: {error}").into()),
        }
    }

    fn too_large(&self) -> String {
        format!("larger than read.max_file_size ({} bytes)", self.config.read.max_file_size)
    }
}
