//! The daemon, killed as it enters a seeded system call. `tests/soak` runs 500 seeds, of which these are the first.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::{iter, thread};

use aracne_proto::lock::Record;
use fastrand::Rng;
use serde_json::json;

use super::{EARLIER_WORDS, edits_after, kitchen, kitchen_at, step_of, used_kitchen};
use crate::harness::{ARACD, Repo, eventually};

const NEW_WORDS: &str = "Takes the plates out.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Scan,
    Snapshot,
    Edit,
    Describe,
    Undo,
}

/// Each call, and about how often one thread makes it.
type Calls = &'static [(&'static str, u32)];

const READING: Calls = &[("/^open", 1), ("read", 2), ("/stat", 2), ("close", 1)];
const ONE_COMMIT: Calls = &[("pwrite64", 16), ("pwrite64", 16), ("fdatasync", 6), ("ftruncate", 1)];
const TWO_COMMITS: Calls = &[("pwrite64", 31), ("pwrite64", 31), ("fdatasync", 13), ("ftruncate", 2)];
const REPLACING: Calls =
    &[("write", 4), ("fsync", 5), ("/^rename", 3), ("/^rename", 3), ("/^unlink", 3), ("writev", 3)];

#[derive(Debug)]
struct Moment {
    work: Work,
    /// Whether the repository has stores already, or the kill may meet their first commits.
    is_used: bool,
    call: &'static str,
    count: u32,
    /// Only calls on these paths count.
    paths: Vec<&'static str>,
    /// Whether the client lives to ask again.
    spares_client: bool,
}

impl Moment {
    fn choose(work: Work, random: &mut Rng) -> Moment {
        let state = vec![".aracne/state.redb", ".aracne/state.new"];
        let (calls, paths) = match work {
            Work::Scan => (READING, vec![random.choice(kitchen_at(1)).unwrap().0]),
            Work::Snapshot => (ONE_COMMIT, vec![".aracne/index.redb", ".aracne/index.new"]),
            Work::Describe => (ONE_COMMIT, state),
            Work::Edit | Work::Undo if random.bool() => (REPLACING, Vec::new()),
            Work::Edit | Work::Undo => (TWO_COMMITS, state),
        };
        let &(call, most) = random.choice(calls).unwrap();
        let is_used = work == Work::Undo || random.u8(..3) > 0;
        Moment { work, is_used, call, count: random.u32(1..=most), paths, spares_client: random.bool() }
    }

    fn repository(&self) -> Repo {
        static STORES: LazyLock<[(String, Vec<u8>); 2]> = LazyLock::new(|| {
            let repo = used_kitchen();
            repo.run("daemon stop").succeeds();
            ["index", "state"]
                .map(|name| format!(".aracne/{name}.redb"))
                .map(|it| (it.clone(), fs::read(repo.path(it)).unwrap()))
        });
        let repo = kitchen(1);
        fs::create_dir(repo.path(".aracne")).unwrap();
        STORES.iter().filter(|_| self.is_used).for_each(|(path, bytes)| _ = repo.write(path, bytes));
        // So that there is something to parse, and to add to the snapshot.
        repo.write("pot.py", "def boil(): pass\ndef simmer(): boil()\n");
        repo
    }

    /// Returns once it listens, or is dead.
    fn start_daemon(&self, repo: &Repo) -> Child {
        let mut strace = repo.program("strace");
        strace.args(["-f", "-qqq", "-o", "/dev/null", "-e", &format!("trace={}", self.call)]);
        strace.args(["-e", &format!("inject={}:signal=KILL:when={}", self.call, self.count)]);
        self.paths.iter().for_each(|path| _ = strace.arg("-P").arg(repo.path(path)));
        let mut daemon = strace.arg(ARACD).spawn().expect("strace is installed");
        let listens =
            || Record::read(&repo.path(".aracne")).is_some_and(|it| UnixStream::connect(it.socket).is_ok());
        eventually("the daemon listens or dies", || listens() || has_ended(&mut daemon));
        daemon
    }

    fn start_client(&self, repo: &Repo) -> Child {
        let line = match self.work {
            Work::Scan | Work::Snapshot => "scan",
            Work::Edit => "edit",
            Work::Undo => "undo",
            Work::Describe => &format!("update-description serve function {NEW_WORDS}"),
        };
        let mut client = repo.command(line);
        let mut client =
            client.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let _ =
            client.stdin.take().unwrap().write_all(json!({"edits": edits_after(1)}).to_string().as_bytes());
        client
    }

    /// Whether the work was acknowledged. Nothing if it never made that many calls.
    fn kill(&self, repo: &Repo) -> Option<bool> {
        // While we hold this, no client can start a second daemon and put things right unseen.
        let startup = File::create(repo.path(".aracne/startup.lock")).unwrap();
        startup.lock().unwrap();
        let mut daemon = self.start_daemon(repo);
        let mut client = self.start_client(repo);
        eventually("the work ends, or its daemon", || has_ended(&mut client) || has_ended(&mut daemon));
        // What is written behind the answer is written by now, or during the stop.
        repo.run("daemon stop").succeeds();
        let was_killed = daemon.wait().unwrap().signal() == Some(9);

        for (place, (path, _)) in kitchen_at(1).into_iter().enumerate() {
            let text = repo.read(path);
            assert!((0..3).any(|step| kitchen_at(step)[place].1 == text), "{path} is half written");
        }
        if !self.spares_client {
            client.kill().unwrap();
        }
        startup.unlock().unwrap();
        let is_acknowledged = client.wait().unwrap().success();
        assert!(is_acknowledged || !self.spares_client, "a client that asks again gets its answer");
        was_killed.then_some(is_acknowledged)
    }

    fn check(&self, repo: &Repo, is_acknowledged: bool) {
        let listed = repo.run("resource list --json");
        let step = step_of(repo);
        let done = match self.work {
            Work::Edit => 2,
            Work::Undo => 0,
            _ => 1,
        };
        assert!(step == done || (step == 1 && !is_acknowledged), "the files are at step {step}");
        assert!(!listed.stderr().contains("damaged"), "{listed}");
        assert_eq!(listed.stdout().contains(EARLIER_WORDS), self.is_used, "{listed}");
        if self.work == Work::Describe && is_acknowledged {
            listed.shows(NEW_WORDS);
        }
        repo.run("read fry").shows(&kitchen_at(step)[0].1);

        static GRAPHS: [OnceLock<String>; 3] = [const { OnceLock::new() }; 3];
        assert_eq!(&repo.export(), GRAPHS[step].get_or_init(|| Repo::copy_of(repo.root()).export()));
        assert!(repo.read(".aracne/.gitignore").starts_with("*\n"));
        for earlier in (usize::from(!self.is_used)..step).rev() {
            repo.run("undo").succeeds();
            assert_eq!(step_of(repo), earlier);
        }
        repo.run("undo --list").is_quiet().prints("Nothing to undo.\n");
    }
}

fn has_ended(child: &mut Child) -> bool {
    child.try_wait().unwrap().is_some()
}

/// A moment that the work never reaches is no kill, so the seed goes on to another.
fn kill_once(seed: u64) -> (Work, bool) {
    let works = [Work::Edit, Work::Describe, Work::Snapshot, Work::Undo, Work::Scan];
    let (work, mut random) = (works[seed as usize % works.len()], Rng::with_seed(seed));
    for _ in 0..50 {
        let moment = Moment::choose(work, &mut random);
        let name = format!("seed {seed}: {moment:?}");
        let attempt = move || {
            let repo = moment.repository();
            moment.kill(&repo).inspect(|&is_acknowledged| moment.check(&repo, is_acknowledged))
        };
        // A failure is reported under its thread's name.
        let attempt = thread::Builder::new().name(name.clone()).spawn(attempt).unwrap();
        if let Some(is_acknowledged) = attempt.join().expect("what is left after the kill is right") {
            println!("{name}");
            return (work, is_acknowledged);
        }
    }
    panic!("no moment of seed {seed} was reached");
}

#[test]
fn nothing_is_half_written_or_lost_and_the_next_command_is_right() {
    (0..5).for_each(|seed| _ = kill_once(seed));
}

#[test]
#[ignore = "takes minutes; run by tests/soak"]
fn soak() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().expect("a number"));
    let seeds = number("FIRST_SEED", 0)..number("FIRST_SEED", 0) + number("KILLS", 500);
    let (seeds, kills) = (Mutex::new(seeds), Mutex::new(BTreeMap::<_, [usize; 2]>::new()));
    let next = || seeds.lock().unwrap().next();
    let kill_in_turn = || {
        for (work, is_acknowledged) in iter::from_fn(next).map(kill_once) {
            kills.lock().unwrap().entry(work).or_default()[usize::from(is_acknowledged)] += 1;
        }
    };
    // Most of a kill's time is spent waiting.
    thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(kill_in_turn)));
    for (work, [cut_short, acknowledged]) in kills.into_inner().unwrap() {
        println!(
            "{work:?}: {} kills; {acknowledged} acknowledged, before it or by the next daemon",
            cut_short + acknowledged
        );
    }
}
