//! Going through a service's list, which has the latest first.

use std::time::{Duration, SystemTime};

use aracne_proto::v1::{Artifact, MemoryIngested};
use aracne_remote::reqwest::header::HeaderMap;
use aracne_remote::{Patience, RateLimit, Secret};

use crate::commands::Call;
use crate::{Result, failed, invalid};

const RETRIES: u32 = 4;
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Page {
    pub artifacts: Vec<Artifact>,
    /// What asks for the next one.
    pub next: Option<String>,
    /// Of the whole list; 0 if unknown.
    pub total: u64,
}

/// Gives the page that a cursor asks for. The empty cursor asks for the first.
pub type Fetch<'a> = &'a dyn Fn(&str) -> std::result::Result<Page, Fault>;

pub enum Fault {
    /// The service will not answer this request, now or later.
    Refused(String),
    Other(crate::Error),
}

impl Call<'_> {
    /// Finishes what an earlier run left, and then takes what is new. `list` tells one from the project's others.
    pub(super) fn ingest_pages(
        &self,
        list: &str,
        stage: &str,
        fetch: Fetch,
        done: &mut MemoryIngested,
    ) -> Result<()> {
        let sql = "SELECT page FROM cursors WHERE project = ?1 AND source = ?2";
        let left = self.db.texts(sql, &[&done.project, &list])?.pop();
        let mut walk = |start: &str, to_the_end: bool| {
            let (mut cursor, mut seen) = (start.to_owned(), rustc_hash::FxHashSet::default());
            loop {
                let Page { artifacts, next, total } = fetch(&cursor)?;
                if !seen.insert(cursor) {
                    return Err(Fault::Other(failed("the service's pages go round in a circle")));
                }
                let next = self.db.write(|| {
                    // Past a page with no news lies only what an earlier run has stored.
                    let goes_on = self.keep(&artifacts, done)? || to_the_end || artifacts.is_empty();
                    let next = next.filter(|_| goes_on);
                    match &next {
                        Some(page) => {
                            let page = self.cleaner.redact(page);
                            self.db.run(
                                "INSERT OR REPLACE INTO cursors VALUES (?1, ?2, ?3)",
                                &[&done.project, &list, &page],
                            )?
                        }
                        None => self.db.run(
                            "DELETE FROM cursors WHERE project = ?1 AND source = ?2",
                            &[&done.project, &list],
                        )?,
                    };
                    Ok(next)
                })?;
                let Some(next) = next else { return Ok(()) };
                self.report(stage, done.added + done.updated + done.unchanged, total)?;
                cursor = next;
            }
        };
        let outcome = match left.map_or(Ok(()), |cursor| walk(&cursor, true)) {
            Ok(()) => walk("", false),
            // The cursor has run out.
            Err(Fault::Refused(_)) => walk("", true),
            other => other,
        };
        outcome.map_err(|fault| match fault {
            Fault::Refused(why) => failed(why),
            Fault::Other(error) => error,
        })
    }

    /// From the first of these variables that the caller has set.
    pub(super) fn key(&self, variables: &[&str], what: &str) -> Result<Secret> {
        match variables.iter().find_map(|name| self.asker.environment.secret(name)) {
            Some(key) => Ok(key),
            None => invalid(format!("set {} to {what}", variables[0])),
        }
    }
}

impl Fault {
    /// `variable` holds the key.
    pub fn of(error: aracne_remote::Error, variable: &str) -> Fault {
        use aracne_remote::Error::{Invalid, Status};
        match error {
            Status { status: 401 | 403, .. } => Fault::Other(failed(format!("{error}; check {variable}"))),
            Status { status: 404, .. } => {
                Fault::Refused(format!("{error}; check the name, and that {variable} may read it"))
            }
            Status { status: 400 | 422, .. } | Invalid(_) => Fault::Refused(error.to_string()),
            _ => Fault::Other(failed(error)),
        }
    }
}

impl From<crate::Error> for Fault {
    fn from(error: crate::Error) -> Fault {
        Fault::Other(error)
    }
}

pub fn patience(rate_limit: RateLimit) -> Patience {
    let mut patience = Patience::new(RETRIES, TIMEOUT);
    patience.rate_limit = Some(rate_limit);
    patience
}

pub fn header<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

/// How long it is until a time, given from the epoch. A minute if there is none.
pub fn pause_until(time: Option<Duration>) -> Duration {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    time.map_or(Duration::from_secs(60), |time| time.saturating_sub(now))
}
