//! `arac cmd`.

use std::env::consts::EXE_SUFFIX;

use super::{Agent, CART, printed, shop};
use crate::harness::{Repo, Run};

const INTERCEPTING: &str = r#"{"mode": "intercept_id"}"#;

#[test]
fn a_window_stands_under_its_signatures_with_what_it_mentions() {
    let repo = shop(INTERCEPTING);
    let window = "\
```cart.py
class Cart:
    ⋯ +2 lines of Cart ⋯
    def add(self, sku):
        ⋯ +2 lines of add ⋯
        held = hold(sku)
        ⋯ +2 lines of add ⋯
```

# CONTEXT:
## stock.hold: Reserves one unit of stock.
";
    for form in [
        "sed -n 10p cart.py",
        "sed --quiet -e 10,10p cart.py",
        "awk NR==10 cart.py",
        "awk 'NR >= 10 && NR <= 10 { print }' cart.py",
        "sed -n 4p Cart.add",
        "cat cart.py:10-10",
    ] {
        repo.run(&format!("cmd -- {form}")).prints(window);
    }
    repo.run("cmd -- sed -n 11,12p cart.py").omits("hold");
    repo.run("cmd -- Get-Content -Path cart.py -Tail 1").shows("def total(cart):\n    return cart.count\n");

    repo.configure(r#"{"mode": "intercept_line_ranges"}"#);
    repo.run("cmd -- sed -n 10p cart.py")
        .shows("of add (cart.py:7-12) ⋯")
        .shows("## stock.hold (stock.py:4-7): ");
}

#[test]
fn every_spelling_of_a_read_gives_the_same_answer() {
    let repo = shop(INTERCEPTING);
    // A served read runs no program, so an empty file stands in for each.
    for program in ["cat", "less", "more", "bat", "head", "tail", "sed", "awk", "gawk", "mawk"] {
        repo.write(repo.beside("bin").join(format!("{program}{EXE_SUFFIX}")), "");
    }
    let run =
        |form: &str| Run::of(repo.command(&format!("cmd -- {form} cart.py")).env("PATH", repo.beside("bin")));
    for (first, others) in [
        ("cat", &["less", "more", "bat", "Get-Content", "Get-Content -LiteralPath"][..]),
        ("head", &["head -10", "head -n10", "head --lines 10", "bat -r :10", "gawk NR<=10"]),
        ("head -n 9", &["Get-Content -TotalCount 9", "Get-Content -First 9", "Get-Content -Head 9 -Path"]),
        ("tail", &["tail -n +7", "tail --lines=10", "bat -r 7:", "mawk NR>=7", "Get-Content -Last 10"]),
        ("sed -n 9,11p", &["sed --silent 9,11p", "bat --line-range 9:11", "bat --line-range=9:11"]),
        ("tail -1", &["sed -n $p", "sed -n 16,$p"]),
    ] {
        let expected = run(first);
        for form in others {
            run(form).prints(expected.shows("```cart.py").stdout());
        }
    }
}

#[test]
fn whole_declarations_and_whole_files_are_ordinary_reads() {
    let repo = shop(INTERCEPTING);
    for (form, ids) in [
        ("sed -n 7,12p cart.py", "Cart.add"),
        ("tail -n +4 stock.py", "hold release"),
        ("cat Cart.add", "Cart.add"),
        ("cat cart.py stock.py", "cart.py stock.py"),
    ] {
        repo.run(&format!("cmd -- {form}")).prints(repo.run(&format!("read {ids}")).stdout());
    }
}

#[test]
fn an_id_that_cannot_be_served_fails_with_the_reason() {
    let repo = shop(INTERCEPTING);
    repo.write("twin.py", "def total():\n    pass\n");
    repo.run("cmd -- cat total").exits(1).complains("ambiguous").complains("twin.total");
    repo.run("cmd -- head Cart.adf").exits(1).complains("cart.Cart.add");
    repo.run("cmd -- cat LIMIT").exits(1).complains("read.kinds");
    // The real `cat` would not find a file of another folder, so neither do we.
    repo.run("cmd -- cat pay.py").exits(1).prints("").complains("cat: pay.py: No such file");
}

#[test]
fn a_search_of_an_id_stays_inside_it() {
    let repo = shop(INTERCEPTING);
    let rows = "9:        self.count = 1\n11:        self.count += 1\n";
    repo.run("cmd -- grep -n count Cart.add").prints(&format!("# cart.Cart.add — Adds one item.\n{rows}"));
    repo.run("cmd --piped -- grep -n count Cart.add").prints(rows);
    repo.run("cmd -- grep -c count Cart.add").prints("2\n");
    repo.run("cmd -- grep total Cart.add").exits(1).prints("");
}

#[test]
fn searches_are_served_in_every_mode_and_reads_only_in_two() {
    let repo = shop("{}");
    for (mode, intercepts) in
        [("cli", false), ("mcp", false), ("intercept_id", true), ("intercept_line_ranges", true)]
    {
        repo.configure(&format!(r#"{{"mode": "{mode}"}}"#));
        let address = if mode == "intercept_line_ranges" { "cart.py:7-12" } else { "cart.Cart.add" };
        repo.run("cmd -- grep held cart.py")
            .shows(&format!("# {address} — Adds one item.\n        held = hold"));
        assert_eq!(repo.run("cmd -- cat cart.py").stdout() != CART, intercepts, "{mode}");
    }
}

#[test]
fn what_is_not_served_is_the_real_programs_own() {
    let repo = shop(INTERCEPTING);
    repo.write("latin.txt", b"caf\xe9\r\nno end")
        .write("big.py", format!("X = 1\n{}", "# padding\n".repeat(4000)));
    let agent = Agent::new(&repo, "");
    for line in [
        "cat latin.txt",
        "cat -n cart.py",
        "cat cart.py NOTES.md",
        "cat missing.py",
        "head -c 9 cart.py",
        "head -n 0 cart.py",
        "head -n 3900 big.py",
        "sed -n 99p cart.py",
        "sed -n /hold/p cart.py",
        "sed s/hold/keep/g cart.py",
        "awk '/hold|add/ { print $1 }' cart.py",
        "nl cart.py",
        "grep -o hold cart.py",
        "grep -v hold cart.py",
        "grep '\\(l\\)\\1' cart.py",
        "grep hold sub",
        "grep -E '(' cart.py",
        "rg -r X hold cart.py",
        "rg hold < cart.py",
        "head -2 < cart.py",
    ] {
        let (ours, real) = (agent.shell(&format!("arac cmd -- {line}")), agent.shell(line));
        let outcome = |run: &Run| {
            (run.code(), run.exits(run.code().unwrap()).stdout_bytes().to_vec(), run.stderr().to_owned())
        };
        assert_eq!(outcome(&ours), outcome(&real), "{line}");
    }
    let line = "grep -rn hold . | wc -l";
    assert_eq!(printed(&agent.shell(&format!("arac cmd --piped -- {line}"))), printed(&agent.shell(line)));
    Run::of(repo.command("cmd -- cat cart.py").env("PATH", repo.beside("home")))
        .exits(127)
        .complains("not found");
}

#[test]
fn nothing_that_writes_or_executes_is_run() {
    let repo = shop("{}");
    for line in [
        "touch made",
        "sh -c 'touch made'",
        "./cat cart.py",
        "sed -i s/hold/keep/ cart.py",
        "sed -ni p cart.py",
        "sed -n 'w made' cart.py",
        "sed 's/a/b/w made' cart.py",
        "sed 's/[/]/x/w made' cart.py",
        "sed -n -e p -e '1e touch made' cart.py",
        "sed -f script cart.py",
        "awk 'BEGIN { system(\"touch made\") }'",
        "awk '{ print > \"made\" }' cart.py",
        "awk '{ print | \"tee made\" }' cart.py",
        "awk -f script cart.py",
        "rg --pre touch hold",
        "rg --pre=touch hold",
        "less -o made cart.py",
        "xxd cart.py made",
        "git add cart.py",
        "git -c core.pager=touch log",
        "git diff --outp=made",
        "git grep -Otouch hold",
    ] {
        repo.run(&format!("cmd -- {line}")).exits(126).prints("").complains("arac cmd");
    }
    assert!(!repo.path("made").exists());
    assert_eq!(repo.read("cart.py"), CART);
}

#[test]
fn with_no_index_or_a_bad_configuration_the_real_program_runs() {
    let repo = Repo::with([("cart.py", CART)]);
    repo.run("cmd -- grep 'def total' cart.py").prints("def total(cart):\n").is_quiet();
    assert!(!repo.path(".aracne").exists());
    repo.run("scan").succeeds();
    repo.configure("{ nope").run("cmd -- grep 'def total' cart.py").prints("def total(cart):\n").is_quiet();
}

#[test]
fn over_its_budget_a_search_is_plain() {
    let functions =
        (0..60).map(|n| format!("def zap_{n}():\n    \"\"\"{}{n}.\"\"\"\n", "Long words ".repeat(9)));
    let repo = shop("{}");
    repo.write("many.py", functions.collect::<String>());
    repo.run("cmd -- grep zap many.py").shows("def zap_59").omits("#");
    repo.configure(r#"{"terminal": {"max_overserve": 0}}"#);
    repo.run("cmd -- grep zap many.py").shows("# many.zap_59 — Long words");
}
