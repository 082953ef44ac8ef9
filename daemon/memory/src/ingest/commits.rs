//! Commits and their files, from `git log`.

use std::io::{self, BufRead, BufReader, Write};
use std::time::{Duration, SystemTime};

use aracne_git::Git;
use aracne_proto::v1::{Artifact, MemoryIngested, MemoryIngestion};
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::count;
use crate::commands::Call;
use crate::store::{artifacts, time};
use crate::{Result, failed, invalid, project};

const USUAL_COUNT: u32 = 100;
const BATCH: usize = 500;
/// A commit that changes more keeps only its first files.
const MAX_FILES: usize = 1000;
/// The last second of the year 9999.
const LATEST_SECOND: u64 = 253_402_300_799;
/// Starts a commit in the log. Its fields and its files each end in a NUL.
const MARK: char = '\u{1e}';
const LOG: &str = "log --no-walk=unsorted --stdin --numstat -z -M --root --relative --encoding=UTF-8 --no-color \
    --no-notes --no-show-signature --no-ext-diff --no-textconv --format=%x1e%H%x00%P%x00%an%x00%at%x00%s%x00%b";

impl Call<'_> {
    pub(super) fn ingest_commits(&self, asked: &MemoryIngestion, done: &mut MemoryIngested) -> Result<()> {
        let (own_root, here) = (self.site.repository.map(|it| it.0), &self.asker.working_folder);
        let folder = own_root
            .filter(|_| asked.repo_path.is_empty())
            .map_or_else(|| here.join(&asked.repo_path), Into::into);
        let folder = folder.canonicalize().map_err(crate::home::cannot("use", &folder))?;
        let mut roots =
            folder.ancestors().filter(|it| it.join(".git").exists() || it.join(".aracne").is_dir());
        let root = roots.next().unwrap_or(&folder);
        let is_own = own_root.and_then(|it| it.canonicalize().ok()).is_some_and(|it| it == root);
        done.project = match self.named {
            None if !is_own => self.project_named(&project::of_folder(root))?,
            _ => self.project()?.to_owned(),
        };

        let git = Git {
            root: own_root.filter(|_| is_own).unwrap_or(root),
            search_path: self.asker.environment.get("PATH"),
        };
        let most = format!(
            "--max-count={}",
            Some(asked.max_count.unwrap_or(USUAL_COUNT)).filter(|&it| it > 0).unwrap_or(u32::MAX >> 1)
        );
        // A repository with no commits yet has no `HEAD`, and nothing to ingest.
        let listed = match git.run(&["rev-list", "--ignore-missing", &most, "HEAD", "--"]) {
            Err(error) if error.to_string().contains("not a git repository") => {
                return invalid(format!("{} is not in a git repository", folder.display()));
            }
            listed => String::from_utf8_lossy(&listed.map_err(failed)?).into_owned(),
        };
        let sql = "SELECT external_id FROM artifacts WHERE project = ?1 AND artifact_type = 'commit'";
        let known = FxHashSet::from_iter(self.db.texts(sql, &[&done.project])?);
        let (old, new): (Vec<&str>, Vec<&str>) = listed.lines().partition(|&commit| known.contains(commit));
        done.unchanged = old.len() as u64;
        if !new.is_empty() {
            self.read_log(git, &new, done)?;
        }
        if is_own {
            self.link_commits(&done.project, asked.wait || !self.site.has_background)?;
        }
        done.unlinked = artifacts::count_unlinked(self.db, &done.project)?;
        Ok(())
    }

    /// Stores each batch while git works on the next.
    fn read_log(&self, git: Git<'_>, commits: &[&str], done: &mut MemoryIngested) -> Result<()> {
        let mut child = git.spawn(&LOG.split_whitespace().collect::<Vec<_>>()).map_err(failed)?;
        // It reads all of them before it prints anything. If it ends early, what it says is the cause.
        let _ = child.stdin.take().expect("it is piped").write_all((commits.join("\n") + "\n").as_bytes());
        let fields = BufReader::new(child.stdout.take().expect("it is piped")).split(0);
        let mut fields =
            fields.map_while(io::Result::ok).map(|it| String::from_utf8_lossy(&it).into_owned()).peekable();
        let mut store = || {
            let mut stored = 0;
            while fields.peek().is_some() {
                self.report("commits", stored, commits.len() as u64)?;
                let mut batch = Vec::with_capacity(BATCH);
                while let Some((mut artifact, raw_data)) =
                    (batch.len() < BATCH).then(|| next_commit(&mut fields)).flatten()
                {
                    artifact.project.clone_from(&done.project);
                    artifacts::tidy(&mut artifact, raw_data, &self.cleaner)?;
                    batch.push(artifact);
                }
                stored += batch.len() as u64;
                // If git failed, the last may lack some of its files.
                if fields.peek().is_none() && !child.wait().is_ok_and(|status| status.success()) {
                    batch.pop();
                }
                self.db.write(|| {
                    batch
                        .iter()
                        .try_for_each(|it| artifacts::add(self.db, it, true).map(|it| count(it, done)))
                })?;
            }
            Ok(())
        };
        let stored: Result<()> = store();
        if stored.is_err() {
            let _ = child.kill();
        }
        let ended = aracne_git::finish(child).map(drop).map_err(failed);
        stored.and(ended)
    }
}

fn next_commit(fields: &mut std::iter::Peekable<impl Iterator<Item = String>>) -> Option<(Artifact, Value)> {
    let external_id = fields.next()?.trim_start_matches(['\n', MARK]).to_owned();
    let [parents, author, seconds, title, body] = [(); 5].map(|()| fields.next().unwrap_or_default());
    let mut files = Vec::new();
    while let Some(line) = fields.next_if(|it| !it.trim_start_matches('\n').starts_with(MARK)) {
        let [added, deleted, path] = line.trim_start_matches('\n').splitn(3, '\t').collect::<Vec<_>>()[..]
        else {
            continue;
        };
        // A binary file has no count.
        let mut file = json!({ "path": path, "added": added.parse::<u64>().ok(), "deleted": deleted.parse::<u64>().ok() });
        if path.is_empty() {
            file["old_path"] = fields.next().into();
            file["path"] = fields.next().into();
        }
        files.push(file);
    }
    let mut raw_data = json!({ "author": author, "body": body.trim(), "file_count": files.len() });
    raw_data["parents"] = parents.split_whitespace().collect();
    files.truncate(MAX_FILES);
    raw_data["files"] = files.into();
    let created_at =
        time(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.parse().unwrap_or(0).min(LATEST_SECOND)));
    Some((
        Artifact {
            artifact_type: "commit".to_owned(),
            external_id,
            title,
            created_at,
            ..Artifact::default()
        },
        raw_data,
    ))
}
