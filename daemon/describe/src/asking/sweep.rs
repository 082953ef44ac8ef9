//! Describes all that lacks a description.
//!
//! It keeps no state of its own: each round asks the index what is missing, so a second sweep resumes.

use std::time::Duration;

use aracne_indexer::{Indexer, View};
use aracne_model::ResourceKind;
use aracne_model::config::Config;
use aracne_query::Query;
use aracne_topology::Resource;

use super::batches::{Outcome, Runner};
use super::prompt::{Batch, batches};
use super::{Describer, EXECUTOR};
use crate::{Descriptions, Error, line, query};

const BATCH_SIZE: usize = 5;
const PARALLEL: usize = 4;
const RETRIES: u32 = 3;
const TIMEOUT: Duration = Duration::from_secs(120);

/// `None` is the default.
pub struct SweepOptions {
    /// Empty means the configured ones.
    pub kinds: Vec<ResourceKind>,
    pub batch_size: Option<usize>,
    pub parallel: Option<usize>,
    /// For each call that fails, and for what replies leave out.
    pub max_retries: Option<u32>,
    pub timeout: Option<Duration>,
    pub include_not_visible: bool,
    pub regen_oversized: bool,
}

pub struct Sweep<'a> {
    descriptions: &'a Descriptions,
    indexer: &'a Indexer,
    describer: &'a Describer,
    options: SweepOptions,
    round: Vec<Batch>,
}

pub fn batch_size(config: &Config) -> usize {
    let configured = config.llm.any.agents.get(EXECUTOR).and_then(|it| it.params.get("max-batch-size"));
    configured.filter(|&&size| size > 0).map_or(BATCH_SIZE, |&size| size as usize)
}

impl<'a> Sweep<'a> {
    /// Sends nothing.
    pub fn plan(
        descriptions: &'a Descriptions,
        indexer: &'a Indexer,
        describer: &'a Describer,
        options: SweepOptions,
    ) -> Result<Self, Error> {
        let mut sweep = Sweep { descriptions, indexer, describer, options, round: Vec::new() };
        sweep.plan_round()?;
        Ok(sweep)
    }

    /// Resources, batches and bytes.
    pub fn size(&self) -> [usize; 3] {
        let resources = self.round.iter().map(|batch| batch.tasks.len()).sum();
        [resources, self.round.len(), self.round.iter().map(Batch::bytes).sum()]
    }

    /// Blocks. `progress` is told how many have been written.
    pub fn run(
        mut self,
        is_over: &(dyn Fn() -> bool + Sync),
        progress: &(dyn Fn(usize) + Sync),
    ) -> Result<Outcome, Error> {
        let SweepOptions { parallel, max_retries, timeout, .. } = self.options;
        let retries = max_retries.unwrap_or(RETRIES);
        let connection = self.describer.connect(retries, timeout.unwrap_or(TIMEOUT))?;
        let (descriptions, indexer, parallel) =
            (self.descriptions, self.indexer, parallel.unwrap_or(PARALLEL));
        let runner = Runner { descriptions, indexer, connection, parallel, is_over, progress };
        let mut outcome = Outcome::default();
        for _ in 0..=retries {
            if self.round.is_empty() || outcome.has_given_up || is_over() {
                break;
            }
            runner.run(&self.round, &mut outcome);
            self.plan_round()?;
        }
        outcome.remaining = self.round.into_iter().flat_map(|it| it.tasks).map(|it| it.anchor.id).collect();
        outcome.error = match outcome.error {
            _ if outcome.remaining.is_empty() => None,
            _ if is_over() => Some("the sweep was interrupted".to_owned()),
            error => error.or_else(|| Some("their code changed meanwhile".to_owned())),
        };
        Ok(outcome)
    }

    fn plan_round(&mut self) -> Result<(), Error> {
        let view = self.indexer.barrier()?;
        let size = self.options.batch_size.unwrap_or_else(|| batch_size(&view.config));
        self.round =
            batches(self.descriptions, &view, &self.wanted(&view), size, &self.describer.environment)?;
        Ok(())
    }

    fn wanted<'g>(&self, view: &'g View) -> Vec<Resource<'g>> {
        let mut config = (*view.config).clone();
        config.descriptions.include_not_visible |= self.options.include_not_visible;
        if !self.options.kinds.is_empty() {
            config.descriptions.kinds.clone_from(&self.options.kinds);
        }
        let (query, mut resources) = (query(view), query(view).resources());
        resources.retain(|&resource| {
            let kind = resource.kind();
            Query { config: &config, ..query }.lacks_description(resource)
                || self.options.regen_oversized
                    && config.descriptions.kinds.contains(&kind)
                    && line::is_oversized(query.description(resource), kind)
        });
        resources
    }
}
