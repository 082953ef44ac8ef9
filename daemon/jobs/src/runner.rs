//! The jobs of one repository: the queue, its slots, and the latest that have ended.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::{Error, Invocation, Job, Report, State, lock};

const MAX_WAITING: usize = 16;
const MAX_REMEMBERED: usize = 32;

#[derive(Clone, Copy)]
pub struct Limits {
    /// How many jobs may run at once.
    pub slots: usize,
    /// Counted from when the job gets its slot.
    pub timeout: Duration,
}

#[derive(Clone, Default)]
pub struct Runner(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// The oldest first.
    jobs: Mutex<VecDeque<Arc<Job>>>,
    /// A job has ended or was cancelled.
    changed: Condvar,
    is_closed: AtomicBool,
}

impl Runner {
    /// Returns at once. `ended` is called with the last report, before anyone else can see that.
    pub fn start(
        &self,
        invocation: Invocation,
        limits: Limits,
        ended: impl FnOnce(&Report) + Send + 'static,
    ) -> Result<Arc<Job>, Error> {
        let program = invocation.program()?;
        let job = Arc::new(Job::new(&invocation));
        let mut jobs = lock(&self.0.jobs);
        if jobs.iter().filter(|it| !it.state().has_ended()).count()
            >= limits.slots.saturating_add(MAX_WAITING)
        {
            return Err(Error::Busy(MAX_WAITING));
        }
        if self.0.is_closed.load(SeqCst) {
            job.ask_to_stop();
        }
        let (runner, own) = (self.clone(), job.clone());
        thread::Builder::new().name("job".to_owned()).spawn(move || {
            runner.wait_for_slot(&own, limits.slots.max(1));
            own.run(&program, &invocation, limits.timeout, ended);
            runner.announce();
        })?;
        jobs.push_back(job.clone());
        if jobs.len() > MAX_REMEMBERED
            && let Some(oldest) = jobs.iter().position(|it| it.state().has_ended())
        {
            jobs.remove(oldest);
        }
        Ok(job)
    }

    /// An empty ID means the latest job.
    pub fn find(&self, id: &str) -> Result<Arc<Job>, Error> {
        let jobs = lock(&self.0.jobs);
        jobs.iter().rfind(|job| id.is_empty() || job.id == id).cloned().ok_or_else(|| {
            let known: Vec<&str> = jobs.iter().rev().map(|job| job.id.as_str()).collect();
            Error::Invalid(match known.is_empty() {
                true => "no job has run since the daemon started".to_owned(),
                false => format!("no job `{id}`; the latest are {}", known.join(", ")),
            })
        })
    }

    /// Returns once none of its processes is left. A job that has ended stays as it is.
    pub fn cancel(&self, job: &Job) {
        job.ask_to_stop();
        self.announce();
        job.wait(None);
    }

    /// Cancels every job, and any that is started later.
    pub fn close(&self) {
        self.0.is_closed.store(true, SeqCst);
        let jobs = lock(&self.0.jobs).clone();
        jobs.iter().for_each(|job| job.ask_to_stop());
        jobs.iter().for_each(|job| self.cancel(job));
    }

    /// For each tool in each project, its latest job that ran to its end.
    pub fn latest_results(&self) -> Vec<Report> {
        let jobs = lock(&self.0.jobs).clone();
        let mut latest: Vec<&Arc<Job>> = Vec::new();
        for job in jobs.iter().rev().filter(|job| matches!(job.state(), State::Succeeded | State::Failed)) {
            if !latest.iter().any(|later| later.subject == job.subject) {
                latest.push(job);
            }
        }
        latest.into_iter().map(|job| job.report()).collect()
    }

    /// Slots go to jobs in the order of their starts.
    fn wait_for_slot(&self, job: &Arc<Job>, slots: usize) {
        let must_wait = |jobs: &mut VecDeque<Arc<Job>>| {
            let earlier = jobs.iter().take_while(|it| !Arc::ptr_eq(it, job));
            !job.is_asked_to_stop() && earlier.filter(|it| !it.state().has_ended()).count() >= slots
        };
        drop(
            self.0.changed.wait_while(lock(&self.0.jobs), must_wait).unwrap_or_else(PoisonError::into_inner),
        );
    }

    fn announce(&self) {
        let _jobs = lock(&self.0.jobs);
        self.0.changed.notify_all();
    }
}
