//! One job's processes, from start to end.

use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use aracne_proto::platform::{ProcessTree, shell_exit_code};

use crate::invocation::Junit;
use crate::read::{Reader, junit_files};
use crate::{Invocation, Report, State, lock};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// How long a tool has to tidy up before it is killed.
const GRACE: Duration = Duration::from_secs(1);
/// How long output may still come once the tool has ended: a server that it left may hold the pipe.
const LINGER: Duration = Duration::from_secs(2);
/// Enough for a line of cargo's JSON. The rest of a longer one is dropped.
const MAX_LINE_BYTES: u64 = 1 << 20;

pub struct Job {
    pub id: String,
    /// The project and the program: a later job of the same makes this one's diagnostics old.
    pub(crate) subject: (String, String),
    root: PathBuf,
    command: String,
    reader: Arc<Mutex<Reader>>,
    course: Mutex<Course>,
    ended: Condvar,
    stop: AtomicBool,
}

#[derive(Clone, Copy, Default)]
struct Course {
    state: State,
    started: Option<Instant>,
    took: Option<Duration>,
    exit_code: Option<i32>,
}

impl Job {
    pub(crate) fn new(invocation: &Invocation) -> Job {
        Job {
            // Random, so that an ID from before a restart names no other job.
            id: format!("b{:06x}", fastrand::u32(..1 << 24)),
            subject: (invocation.project.clone(), invocation.words[0].clone()),
            root: invocation.root.clone(),
            command: invocation.line(),
            reader: Arc::new(Mutex::new(Reader::new(&invocation.root, &invocation.folder()))),
            course: Mutex::default(),
            ended: Condvar::new(),
            stop: AtomicBool::new(false),
        }
    }

    pub fn state(&self) -> State {
        lock(&self.course).state
    }

    /// All that is known so far.
    pub fn report(&self) -> Report {
        let course = *lock(&self.course);
        self.report_at(course)
    }

    /// Says whether the job has ended.
    pub fn wait(&self, patience: Option<Duration>) -> bool {
        let patience = patience.unwrap_or(Duration::MAX);
        let waited = self.ended.wait_timeout_while(lock(&self.course), patience, |it| !it.state.has_ended());
        waited.unwrap_or_else(PoisonError::into_inner).0.state.has_ended()
    }

    pub(crate) fn ask_to_stop(&self) {
        self.stop.store(true, SeqCst);
    }

    pub(crate) fn is_asked_to_stop(&self) -> bool {
        self.stop.load(SeqCst)
    }

    pub(crate) fn run(
        &self,
        program: &Path,
        invocation: &Invocation,
        timeout: Duration,
        ended: impl FnOnce(&Report),
    ) {
        let started = Instant::now();
        *lock(&self.course) = Course { state: State::Running, started: Some(started), ..Course::default() };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.execute(program, invocation, timeout)));
        let (state, exit_code) =
            outcome.unwrap_or_else(|_| Err(io::Error::other("a bug in aracd"))).unwrap_or_else(|error| {
                lock(&self.reader).line(&format!("cannot run {}: {error}", program.display()));
                (State::Failed, None)
            });
        let course = Course { state, started: Some(started), took: Some(started.elapsed()), exit_code };
        ended(&self.report_at(course));
        *lock(&self.course) = course;
        self.ended.notify_all();
    }

    fn execute(
        &self,
        program: &Path,
        invocation: &Invocation,
        timeout: Duration,
    ) -> io::Result<(State, Option<i32>)> {
        if self.is_asked_to_stop() {
            return Ok((State::Cancelled, None));
        }
        let (started, since) = (Instant::now(), SystemTime::now());
        let mut command = Command::new(program);
        let mut scratch = None;
        if let Junit::Flag(flag) = invocation.junit {
            let folder = scratch.insert(tempfile::tempdir()?);
            command.arg(format!("{flag}={}", folder.path().join("junit.xml").display()));
        }
        command.args(&invocation.words[1..]).current_dir(invocation.folder());
        command.env_clear().envs(&invocation.variables).env_remove("FORCE_COLOR");
        command.env("PWD", invocation.folder()).env("NO_COLOR", "1").env("PYTHONUNBUFFERED", "1");
        // One pipe keeps the order of the two streams.
        let (output, input) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
        let mut tree = ProcessTree::spawn(command)?;

        let (reader, (reading, finished_reading)) = (self.reader.clone(), mpsc::channel::<()>());
        thread::Builder::new().name("job output".to_owned()).spawn(move || {
            let _ = read_lines(output, &reader);
            drop(reading);
        })?;
        let outcome = loop {
            match tree.exit_status()? {
                Some(status) if status.success() => break (State::Succeeded, Some(0)),
                Some(status) => break (State::Failed, Some(shell_exit_code(status))),
                None if self.is_asked_to_stop() => break (State::Cancelled, None),
                None if started.elapsed() >= timeout => break (State::TimedOut, None),
                None => thread::sleep(LOOK_EVERY),
            }
        };
        tree.end(GRACE);
        let _ = finished_reading.recv_timeout(LINGER);

        let reports = match (invocation.junit, &scratch) {
            (Junit::Folder(name), _) => junit_files(&invocation.folder(), name, since),
            (_, Some(scratch)) => vec![scratch.path().join("junit.xml")],
            _ => Vec::new(),
        };
        lock(&self.reader).finish(&reports);
        Ok(outcome)
    }

    fn report_at(&self, course: Course) -> Report {
        let elapsed = course.took.or(course.started.map(|started| started.elapsed())).unwrap_or_default();
        let so_far = lock(&self.reader).report();
        let mut report = Report {
            id: self.id.clone(),
            state: course.state,
            project: self.subject.0.clone(),
            command: self.command.clone(),
            exit_code: course.exit_code,
            elapsed_ms: elapsed.as_millis() as u64,
            ..so_far
        };
        if course.state.has_ended() {
            report.progress.clear();
        }
        report.mark_outdated(&self.root);
        report
    }
}

fn read_lines(output: PipeReader, reader: &Mutex<Reader>) -> io::Result<()> {
    let mut output = BufReader::new(output);
    let mut line = Vec::new();
    while output.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        lock(reader).line(&String::from_utf8_lossy(&line));
        if !line.ends_with(b"\n") {
            output.skip_until(b'\n')?;
        }
        line.clear();
    }
    Ok(())
}
