//! Finding memories: for a query, for an agent that starts, and like one that was just saved.

mod vectors;
mod words;

use std::sync::Arc;

use aracne_embed::{Embedder, Error as ModelError, Source};
use aracne_model::config::{Embeddings, Semantic};
use aracne_proto::v1::{MemoryHit, MemoryHits, MemoryQuery, MemoryReindexed};
use aracne_search::fusion::{Evidence, Fusion};

pub use self::vectors::VectorCache;
pub use self::words::index_words;
use crate::clean::{one_of, required};
use crate::commands::Call;
use crate::project::ALL;
use crate::store::memories::{self, SUPERSEDED_BY, Stored};
use crate::store::{journeys, now, within};
use crate::{Result, failed, invalid, lock, vault};

const SEARCH_LIMIT: u32 = 5;
const CONTEXT_LIMIT: u32 = 10;
const MAX_LIMIT: u32 = 100;
const DETAILS: &[&str] = &["minimal", "standard", "full"];
/// How many memories that lack a vector get one before an answer.
const CATCH_UP: usize = 32;
const NEAREST: usize = 120;
const MAX_CONTEXT_JOURNEYS: usize = 5;

impl Call<'_> {
    pub fn search(&self, mut asked: MemoryQuery) -> Result<MemoryHits> {
        let (mut found, limit) = self.begin(&mut asked, SEARCH_LIMIT)?;
        required("query", &asked.query)?;
        self.rank(&asked, limit, &mut found, |_| true)?;
        Ok(found)
    }

    pub fn context(&self, mut asked: MemoryQuery) -> Result<MemoryHits> {
        let (mut found, limit) = self.begin(&mut asked, CONTEXT_LIMIT)?;
        let (settings, scope) = (&self.settings.context, self.scope());
        if !asked.query.is_empty() {
            asked.words_only |= settings.semantic == Semantic::Never;
            self.rank(&asked, limit, &mut found, |it| it.superseded_by.is_empty())?;
            if let Some(why) = found.why_words_only.as_ref().filter(|_| settings.semantic == Semantic::Always)
            {
                return Err(failed(format!("`context.semantic` is `always`, and {why}")));
            }
        }
        if asked.query.is_empty() || settings.topup_recent {
            let current =
                format!("{} AND coalesce(expires_at > ?2, 1) AND {SUPERSEDED_BY} = ''", within(scope));
            let sql = memories::select(&format!("{current} ORDER BY created_at DESC, no DESC LIMIT {limit}"));
            for Stored { memory, .. } in self.db.all(&sql, &[&scope, &now()], memories::read)? {
                if found.hits.iter().flat_map(|hit| &hit.memory).all(|it| it.id != memory.id) {
                    found.hits.push(MemoryHit { memory: Some(memory), ..MemoryHit::default() });
                }
            }
            found.hits.truncate(limit);
        }
        let active = journeys::list(self.db, scope, "active")?.into_iter().take(MAX_CONTEXT_JOURNEYS);
        found.journeys = active.map(|journey| self.judged(journey)).collect();
        Ok(found)
    }

    /// Gives a memory its vector. Then: the most alike of its project's others, if that is a near duplicate.
    pub fn near_duplicate(&self, saved: &Stored) -> Result<Option<(Stored, f32)>> {
        let (scope, no) = (&saved.memory.project, saved.no);
        let alike = match self.embedder() {
            Ok(embedder) => {
                self.catch_up(&*embedder, scope, Some(no))?;
                let mut cache = lock(&self.memories.vectors);
                cache.refresh(self.db, scope, &vectors::model_name(&*embedder, &self.cleaner))?;
                let mut alike = cache.get(no).map(|own| cache.nearest(own, 8)).unwrap_or_default();
                // Equal vectors may have a cosine that is a rounding error short of 1.
                alike.retain(|it| f64::from(it.1) + 1e-6 >= self.settings.dedup.threshold);
                alike
            }
            Err(ModelError::Failed(why)) => return Err(failed(why)),
            Err(_) => {
                let sql = "SELECT no, 1.0 FROM memories WHERE project = ?1 AND title = ?2 AND what = ?3";
                self.db.all(sql, &[scope, &saved.memory.title, &saved.memory.what], |row| row.try_into())?
            }
        };
        for (other, similarity) in alike.into_iter().filter(|it| it.0 != no) {
            if let Some(other) = memories::by_no(self.db, other)?.filter(|it| !it.is_expired()) {
                return Ok(Some((other, similarity.min(1.0))));
            }
        }
        Ok(None)
    }

    /// Builds the words and the vault again, and embeds what has no vector of the present model.
    pub fn reindex(&self) -> Result<MemoryReindexed> {
        let (db, mut done) = (self.db, MemoryReindexed::default());
        db.write(|| {
            db.run("DELETE FROM words", &[])?;
            db.each(&memories::select("true"), &[], &mut |row| {
                let stored = memories::read(row)?;
                done.memories += 1;
                index_words(db, stored.no, &stored.memory)
            })?;
            db.run("INSERT INTO words (words) VALUES ('optimize')", &[]).map(drop)
        })?;
        db.write(|| vault::rewrite_all(db, &self.home, &vault::sessions(db, &self.home, ALL)?))?;
        self.home.bell().ring();
        let embedder = match self.embedder() {
            Ok(embedder) => embedder,
            Err(ModelError::Failed(why)) => return Err(failed(why)),
            Err(why) => return Ok(MemoryReindexed { why_no_vectors: Some(why.to_string()), ..done }),
        };
        done.model = vectors::model_name(&*embedder, &self.cleaner);
        let sql = "SELECT no FROM memories WHERE NOT EXISTS
            (SELECT * FROM vectors WHERE memory = memories.no AND model = ?1) ORDER BY no DESC";
        let missing: Vec<i64> = db.all(sql, &[&done.model], |row| row.get(0))?;
        for batch in missing.chunks(embedder.batch_size()) {
            self.report("vectors", done.embedded, missing.len() as u64)?;
            vectors::embed(db, &*embedder, &done.model, batch)?;
            done.embedded += batch.len() as u64;
        }
        db.run("DELETE FROM vectors WHERE model != ?1", &[&done.model])?;
        Ok(done)
    }

    fn begin(&self, asked: &mut MemoryQuery, usual_limit: u32) -> Result<(MemoryHits, usize)> {
        self.cleaner.line("query", &mut asked.query)?;
        if asked.detail.is_empty() {
            "standard".clone_into(&mut asked.detail);
        }
        one_of("detail", DETAILS, &mut asked.detail)?;
        let limit = asked.limit.unwrap_or(usual_limit);
        if !(1..=MAX_LIMIT).contains(&limit) {
            return invalid(format!("`limit` must be from 1 to {MAX_LIMIT}"));
        }
        let found = MemoryHits {
            project: self.scope().to_owned(),
            detail: asked.detail.clone(),
            ..Default::default()
        };
        Ok((found, limit as usize))
    }

    fn rank(
        &self,
        asked: &MemoryQuery,
        limit: usize,
        found: &mut MemoryHits,
        admits: fn(&Stored) -> bool,
    ) -> Result<()> {
        let (by_words, scorer) = self.db.snapshot(|| words::search(self.db, self.scope(), &asked.query))?;
        let mut candidates: Vec<_> =
            by_words.into_iter().map(|(no, words)| (no, Evidence { words, similarity: None })).collect();
        if !asked.words_only {
            match self.add_meaning(&asked.query, &scorer, &mut candidates) {
                Ok(pending) => (found.by_meaning, found.pending) = (true, pending as u64),
                Err(why) => found.why_words_only = Some(why.to_string()),
            }
        }
        candidates.retain(|it| it.1.is_relevant());
        let fusion = Fusion::of(candidates.iter().map(|it| it.1));
        let mut ranked: Vec<_> = candidates.into_iter().map(|(no, it)| (no, fusion.score(it))).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1).then(other.0.cmp(&one.0)));
        for (no, score) in ranked {
            let stored = memories::by_no(self.db, no)?.filter(|it| !it.is_expired() && admits(it));
            let hit =
                |it: Stored| MemoryHit { memory: Some(it.memory), score, superseded_by: it.superseded_by };
            found.hits.extend(stored.map(hit));
            if found.hits.len() == limit {
                break;
            }
        }
        Ok(())
    }

    /// Gives how many memories still lack a vector.
    fn add_meaning(
        &self,
        query: &str,
        scorer: &words::Scorer,
        candidates: &mut Vec<(i64, Evidence)>,
    ) -> Result<usize> {
        let embedder = self.embedder().map_err(failed)?;
        let question = embedder.embed_question(query).map_err(failed)?;
        self.catch_up(&*embedder, self.scope(), None)?;
        let mut cache = lock(&self.memories.vectors);
        cache.refresh(self.db, self.scope(), &vectors::model_name(&*embedder, &self.cleaner))?;
        for (no, evidence) in candidates.iter_mut() {
            let vector = cache.get(*no).filter(|it| it.dimensions() == question.dimensions());
            evidence.similarity = vector.map(|it| it.similarity(&question));
        }
        for (no, similarity) in cache.nearest(&question, NEAREST) {
            if candidates.iter().all(|it| it.0 != no) {
                candidates
                    .push((no, Evidence { words: scorer.score(self.db, no)?, similarity: Some(similarity) }));
            }
        }
        Ok(cache.missing.len())
    }

    /// Embeds `first`, and the latest few that lack a vector. The cache is not locked while a model works.
    fn catch_up(&self, embedder: &dyn Embedder, scope: &str, first: Option<i64>) -> Result<()> {
        let model = vectors::model_name(embedder, &self.cleaner);
        let mut cache = lock(&self.memories.vectors);
        cache.refresh(self.db, scope, &model)?;
        let others = cache.missing.iter().rev().copied().filter(|&no| Some(no) != first);
        let missing: Vec<i64> = first.into_iter().chain(others).take(CATCH_UP).collect();
        drop(cache);
        for gone in vectors::embed(self.db, embedder, &model, &missing)? {
            lock(&self.memories.vectors).missing.remove(&gone);
        }
        Ok(())
    }

    /// By the user's own settings, or else by the repository's.
    fn embedder(&self) -> std::result::Result<Arc<dyn Embedder>, ModelError> {
        let (source, idle_minutes) = match (&self.settings.embeddings, self.site.repository) {
            (None, Some((root, _))) => {
                let config =
                    aracne_indexer::load_config(root).map_err(|it| ModelError::Failed(it.to_string()))?;
                (Source::choose(&config.embeddings, root, &self.asker)?, config.embeddings.idle_minutes)
            }
            (own, _) => {
                let own = own.clone().unwrap_or_else(Embeddings::default);
                (Source::of_the_user(&own, &self.asker)?, own.idle_minutes)
            }
        };
        self.site.models.get(&source, &self.asker, idle_minutes)
    }
}
