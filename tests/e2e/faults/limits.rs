//! One step past each limit of `docs/limits.md`, with too little memory to take the input in first.

use std::fs::File;
use std::io::Write;

use aracne_proto::v1::WriteRequest;
use serde_json::json;

use super::{kitchen, step_of, under};
use crate::edit::replacing;
use crate::harness::{Repo, Run};

/// Of each process. It counts the 128 MiB of stack that an indexing thread reserves, so there is one.
const CAP: &[&str] = &["prlimit", "--data=805306368"];
const CONFIG: &str =
    r#"{"scan": {"workers": 1}, "terminal": {"delivery": "rewrite"}, "mode": "intercept_id"}"#;
const MIB: u64 = 1 << 20;

/// A daemon under the cap, which must outlive every refusal.
struct Capped {
    repo: Repo,
    pid: Option<u64>,
}

impl Capped {
    fn new() -> Capped {
        let repo = kitchen(0);
        Run::of(&mut under(repo.configure(CONFIG), CAP, "scan")).succeeds();
        Capped { pid: repo.daemon_pid(), repo }
    }

    #[track_caller]
    fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let run = Run::fed(&mut under(&self.repo, CAP, line), input.as_ref());
        assert_eq!(self.repo.daemon_pid(), self.pid, "the daemon died\n{run}");
        run
    }

    #[track_caller]
    fn run(&self, line: &str) -> Run {
        self.feed(line, "")
    }

    /// A file of this size that takes no room: `start`, and then zeros.
    fn sparse(&self, path: &str, start: &str, size: u64) {
        let mut file = File::create(self.repo.path(path)).unwrap();
        file.write_all(start.as_bytes()).and_then(|()| file.set_len(size)).unwrap();
    }
}

#[test]
fn files() {
    let capped = Capped::new();
    ["huge.py", "huge.dat"].into_iter().for_each(|path| capped.sparse(path, "x", 900 * MIB));
    capped.run("status").shows("huge.py: larger than read.max_file_size");
    capped.run("read huge.dat").exits(1).complains("`read.max_file_size` is 524288");
    capped.run("findings").succeeds();
    capped.feed("edit", replacing("huge.dat", "x", "y").to_string()).exits(1).complains("larger than 64 MiB");
    capped.run("descriptions import --in huge.dat").exits(1).complains("larger than 63 MiB");
    capped.run("memory import huge.dat").exits(2).complains("longer than 16 MiB");
    capped.sparse("huge.dat", "x", 2048 * MIB);
    let scan = capped.run("scan --scip huge.dat");
    assert!(scan.exits(1).to_string().contains("larger than 2 GiB"), "{scan}");
}

#[test]
fn a_large_file_is_searched_a_piece_at_a_time() {
    let capped = Capped::new();
    let line = "x".repeat(999) + "\n";
    capped.repo.write("long.log", line.repeat(17_000) + "the last word\n");
    capped.run("grep 'last word' long.log").shows("17001").shows("the last word");
    capped.sparse("huge.dat", "the first word\n", 900 * MIB);
    capped.run("grep 'first word' huge.dat").shows("huge.dat");
    capped.repo.write("line.log", vec![b'x'; (64 * MIB + 1) as usize]);
    capped.run("grep word line.log").exits(2).complains("line.log: not searched");
}

#[test]
fn settings() {
    let capped = Capped::new();
    capped.sparse(".aracne/descriptions.jsonl", "{", 900 * MIB);
    capped.run("descriptions import").exits(1).complains("larger than 128 MiB");
    capped.sparse(".aracne/baseline.json", "{", 900 * MIB);
    capped.run("metrics --diff").exits(1).complains("larger than 64 MiB");

    let rewrite = "guard --rewrite 'cat pan.py'";
    capped.run(rewrite).shows("arac cmd");
    capped.sparse("opencode.json", "{", 900 * MIB);
    capped.run(rewrite).prints("{}\n");
    std::os::unix::fs::symlink("/dev/zero", capped.repo.remove("opencode.json").path("opencode.json"))
        .unwrap();
    capped.run(rewrite).prints("{}\n");
    capped.sparse("CLAUDE.md", "#", 900 * MIB);
    capped.run("setup --claude").exits(1).complains("CLAUDE.md: larger than 64 MiB");

    capped.sparse(".aracne/config.json", "{", 900 * MIB);
    capped.run("read fry").exits(1).complains("config.json is larger than 4 MiB");
}

#[test]
fn nesting() {
    let capped = Capped::new();
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "x" + &close.repeat(depth);
    capped.repo.write("deep.py", nested("[", "]", 4_001)).write("tsconfig.json", nested("[", "]", 100_000));
    capped.repo.write("shallow.py", format!("def top(x): return {}\n", nested("fry(", ")", 1_900)));
    capped.run("status").shows("deep.py: nested more than 4000").shows("tsconfig.json: ").omits("shallow.py");
    capped.run("read top").shows("def top");
    capped.repo.write("openapi.yaml", format!("openapi: 3.0.0\npaths:\n{}x\n", "- ".repeat(100_000)));
    capped.run("status").shows("openapi.yaml: nested more than 256");

    capped.run(&format!("grep '{}'", nested("(", ")", 20_000))).exits(2).complains("nested");
    capped.feed("edit", nested("[", "]", 100_000)).exits(1).complains("recursion limit");
    capped.run(&format!("guard --rewrite 'cat pan.py; {}'", nested("$(", ")", 20_000))).succeeds();
    capped.repo.configure(&nested("[", "]", 100_000));
    capped.run("read fry").exits(1).complains("nesting depth");
}

#[test]
fn patterns_and_names() {
    let capped = Capped::new();
    let text = |bytes| "x".repeat(bytes);
    capped.run(&format!("grep {}", text(65_537))).exits(2).complains("at most 65536 bytes");
    capped.run("grep '((x{1000}){1000}){1000}'").exits(2).complains("size limit");
    capped.run(&format!("search {}", text(2_001))).exits(2).complains("2000 bytes");
    capped.run(&format!("read {}", text(4_097))).exits(1).complains("at most 4096 bytes");
    capped.run(&format!("ledger log note {}", text(16_385))).exits(1).complains("16 KiB");
    capped.run(&format!("guard --rewrite 'cat pan.py #{}'", text(65_536))).prints("{}\n");
}

#[test]
fn batches() {
    let capped = Capped::new();
    let edit = |edits: &[_]| capped.feed("edit", json!({"edits": edits}).to_string());
    capped.run(&format!("read {}", "fry ".repeat(1_001))).exits(1).complains("1000 IDs");
    edit(&vec![replacing("pan.py", "fry", "fry"); 10_001]).exits(1).complains("1 to 10000 edits");

    capped.repo.write("many.txt", "x".repeat(100_000));
    let mut swelling = replacing("many.txt", "x", &"y".repeat(100_000));
    swelling["replace_all"] = true.into();
    edit(&[swelling.clone()]).exits(1).complains("would be larger than 64 MiB");

    // Each of these alone would be allowed.
    let names: Vec<String> = (0..20).map(|number| format!("{number}.txt")).collect();
    let swell = |name: &String| {
        capped.repo.write(name, "x".repeat(600));
        swelling["file_path"] = name.as_str().into();
        swelling.clone()
    };
    edit(&names.iter().map(swell).collect::<Vec<_>>()).exits(1).complains("one batch have at most 128 MiB");
    assert_eq!((step_of(&capped.repo), capped.repo.read("0.txt").len()), (0, 600));
}

#[tokio::test]
async fn requests() {
    let capped = Capped::new();
    let flood = vec![b' '; (64 * MIB + 1) as usize];
    capped.feed("edit", &flood).exits(1).complains("larger than 63 MiB");
    capped.feed("serve", &flood).shows("a line may have 64 MiB");
    capped.feed("lsp", "Content-Length: 900000000\r\n\r\n{").exits(1).complains("0 to 64 MiB");
    let mut hook = capped.repo.program(CAP[0]);
    Run::fed(hook.arg(CAP[1]).arg(env!("CARGO_BIN_EXE_arac-hook")), &flood).prints("").is_quiet();

    let request =
        WriteRequest { file_path: "flood.txt".to_owned(), content: flood, ..WriteRequest::default() };
    let refusal = crate::api::connect(&capped.repo).await.write(request).await.unwrap_err();
    assert!(refusal.message().contains("67108864"), "{refusal}");
    capped.run("read fry").shows("step 0");
}
