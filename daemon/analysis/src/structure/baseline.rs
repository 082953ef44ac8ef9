//! `.aracne/baseline.json`: saved metrics, and how the present ones differ.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use aracne_model::config::Policies;
use aracne_query::Error;
use serde::{Deserialize, Serialize};

use super::cycles::some_of;
use crate::{Metrics, PackageMetrics};

pub const BASELINE_PATH: &str = ".aracne/baseline.json";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Stored<M> {
    version: u32,
    #[serde(flatten)]
    metrics: M,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct MetricsDiff {
    /// Those that differ, by name.
    pub packages: Vec<PackageChange>,
    /// Groups of packages, and then of files, that were not all within one group before.
    /// Of a group that grew, the members that joined come first.
    pub new_cycles: Vec<Vec<String>>,
    /// Groups of which no two members are in one cycle any more.
    pub ended_cycles: Vec<Vec<String>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct PackageChange {
    pub name: String,
    pub afferent: i64,
    pub efferent: i64,
    pub public_api: i64,
    pub is_new: bool,
    pub is_removed: bool,
}

impl Metrics {
    /// Nothing if none was saved.
    pub fn load_baseline(root: &Path) -> Result<Option<Metrics>, Error> {
        let read = || {
            let path = root.join(BASELINE_PATH).canonicalize()?;
            if !path.starts_with(root.canonicalize()?) || !path.is_file() {
                return Err(io::Error::other("it is no file inside the repository"));
            }
            if path.metadata()?.len() > MAX_BYTES {
                return Err(io::Error::other(format!("it is larger than {} MiB", MAX_BYTES >> 20)));
            }
            std::fs::read(path)
        };
        match read() {
            Ok(bytes) => Metrics::parse_baseline(&bytes).map(Some),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::Invalid(format!("cannot read {BASELINE_PATH}: {error}"))),
        }
    }

    pub fn parse_baseline(bytes: &[u8]) -> Result<Metrics, Error> {
        let invalid = |cause: String| {
            Error::Invalid(format!(
                "invalid {BASELINE_PATH}: {cause}; `arac metrics --snapshot` saves a new one"
            ))
        };
        let text = str::from_utf8(bytes).map_err(|_| invalid("it is not UTF-8".to_owned()))?;
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |error: serde_json::Error| match error.is_syntax() {
            true => invalid(format!("{error} (it must be plain JSON, with no comments)")),
            false => invalid(error.to_string()),
        };
        match serde_json::from_str::<Stored<serde_json::Value>>(text).map_err(malformed)?.version {
            VERSION => Ok(serde_json::from_str::<Stored<Metrics>>(text).map_err(malformed)?.metrics),
            other => Err(invalid(format!("it has version {other}, and this arac reads {VERSION}"))),
        }
    }

    /// Replaces the file whole, or not at all.
    pub fn save_baseline(&self, root: &Path) -> Result<(), Error> {
        let save = || -> io::Result<()> {
            let folder = root.join(crate::package_of(BASELINE_PATH));
            std::fs::create_dir_all(&folder)?;
            if !folder.canonicalize()?.starts_with(root.canonicalize()?) {
                return Err(io::Error::other("its folder leads outside the repository"));
            }
            let text = serde_json::to_string_pretty(&Stored { version: VERSION, metrics: self })? + "\n";
            // Created as any other file is: a temporary one would be private to its owner.
            let mut file =
                tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
            file.write_all(text.as_bytes())?;
            file.as_file().sync_all()?;
            file.persist(root.join(BASELINE_PATH)).map(drop).map_err(|failure| failure.error)
        };
        save().map_err(|error| Error::Invalid(format!("cannot write {BASELINE_PATH}: {error}")))
    }

    pub fn since(&self, baseline: &Metrics) -> MetricsDiff {
        let mut pairs: BTreeMap<&str, [Option<&PackageMetrics>; 2]> = BTreeMap::new();
        for (side, metrics) in [baseline, self].into_iter().enumerate() {
            for package in &metrics.packages {
                pairs.entry(&package.name).or_default()[side] = Some(package);
            }
        }
        let change = |(name, [then, now]): (&str, [Option<&PackageMetrics>; 2])| {
            let by = |part: fn(&PackageMetrics) -> u32| {
                i64::from(now.map_or(0, part)) - i64::from(then.map_or(0, part))
            };
            PackageChange {
                name: name.to_owned(),
                afferent: by(|it| it.afferent),
                efferent: by(|it| it.efferent),
                public_api: by(|it| it.public_api),
                is_new: then.is_none(),
                is_removed: now.is_none(),
            }
        };
        let differs = |it: &PackageChange| {
            it.is_new || it.is_removed || [it.afferent, it.efferent, it.public_api] != [0; 3]
        };
        let mut diff = MetricsDiff {
            packages: pairs.into_iter().map(change).filter(differs).collect(),
            ..Default::default()
        };
        for (then, now) in [(&baseline.cycles, &self.cycles), (&baseline.file_cycles, &self.file_cycles)] {
            let shared =
                |one: &[String], other: &[String]| one.iter().filter(|it| other.contains(it)).count();
            for group in now {
                let nearest = then.iter().max_by_key(|old| shared(group, old)).map_or(&[][..], Vec::as_slice);
                if shared(group, nearest) < group.len() {
                    let mut group = group.clone();
                    group.sort_by_cached_key(|member| nearest.contains(member));
                    diff.new_cycles.push(group);
                }
            }
            diff.ended_cycles
                .extend(then.iter().filter(|old| now.iter().all(|group| shared(old, group) < 2)).cloned());
        }
        diff
    }
}

impl MetricsDiff {
    /// One sentence for each limit that is passed. A new package grows from nothing.
    pub fn breaches(&self, policies: &Policies) -> Vec<String> {
        let denied = self.new_cycles.iter().filter(|_| policies.deny_new_cycles);
        let mut breaches: Vec<String> = denied
            .map(|group| {
                format!("new import cycle among {}: remove an import (`arac cycles`)", some_of(group, 5))
            })
            .collect();
        for PackageChange { name, afferent, efferent, public_api, .. } in &self.packages {
            if let Some(most) = policies.max_public_api_growth.filter(|&most| *public_api > i64::from(most)) {
                breaches.push(format!(
                    "{name} gained {public_api} public declarations, and max_public_api_growth is {most}: make some private"
                ));
            }
            let coupling = afferent + efferent;
            if let Some(most) = policies.max_coupling_increase.filter(|&most| coupling > i64::from(most)) {
                breaches.push(format!(
                    "{name} is coupled to {coupling} more packages, and max_coupling_increase is {most}: remove imports"
                ));
            }
        }
        breaches
    }
}
