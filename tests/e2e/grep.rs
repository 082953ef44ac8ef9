//! `grep`: its flags, its ranking, its headers and its cuts.

use crate::harness::Repo;

const STOCK: &str = "\
def audit():
    return 'reserve low'

def hold(sku):
    \"\"\"Puts one
    unit aside.\"\"\"
    return sku

def reserve(order):
    \"\"\"Books stock for an order.\"\"\"
    return hold(order)
";

fn store() -> Repo {
    Repo::with([("stock.py", STOCK), ("NOTES.md", "reserve before charging\nReserved (a+b)\n")])
}

/// The rows alone, each as `path:line`.
fn places(repo: &Repo, line: &str) -> Vec<String> {
    let run = repo.run(line);
    let rows = run.stdout().lines().filter(|row| !row.starts_with(['#', '…']));
    rows.map(|row| row.splitn(3, ':').take(2).collect::<Vec<_>>().join(":")).collect()
}

#[test]
fn names_come_first_then_descriptions_then_text() {
    store().run("grep 'reserve|one unit'").prints(
        "# stock.reserve — Books stock for an order.\nstock.py:9:def reserve(order):\n\
         # stock.hold — Puts one unit aside.\nstock.py:4:def hold(sku):\n\
         # NOTES.md\nNOTES.md:1:reserve before charging\n\
         # stock.audit\nstock.py:2:    return 'reserve low'\n",
    );
}

#[test]
fn a_name_or_the_end_of_an_id_matches_without_its_line() {
    let repo = store();
    repo.write("cart.py", "class Cart:\n    @staticmethod\n    def add(): pass\n    def drop(self): pass\n");
    repo.run("grep '^hold$'").prints("# stock.hold — Puts one unit aside.\nstock.py:4:def hold(sku):\n");
    repo.run("grep Cart.add").prints("# cart.Cart.add\ncart.py:3:    def add(): pass\n");
    assert_eq!(places(&repo, "grep Cart"), ["cart.py:1"]);
}

#[test]
fn description_matches_follow_the_configured_kinds() {
    let repo = store();
    repo.configure(r#"{"grep": {"description_kinds": []}}"#).run("grep 'one unit'").exits(1).prints("");
    repo.configure(r#"{"grep": {"description_kinds": ["function"]}}"#)
        .run("grep 'one unit'")
        .shows("def hold");
}

#[test]
fn flags_shape_the_pattern() {
    let repo = store();
    assert_eq!(places(&repo, "grep -i reserve NOTES.md"), ["NOTES.md:1", "NOTES.md:2"]);
    assert_eq!(places(&repo, "grep -iw reserve NOTES.md"), ["NOTES.md:1"]);
    assert_eq!(places(&repo, "grep -F '(a+b)'"), ["NOTES.md:2"]);
    assert_eq!(places(&repo, "grep -x 'reserve.*ing|charging'"), ["NOTES.md:1"]);
    repo.run("grep -w 'a+b'").exits(2).complains("-w");
    repo.run("grep '(?=a)'").exits(2).complains("look-around");
    repo.run("grep 'res)(erve'").exits(2).complains("    res)(erve\n").complains("unopened group");
    repo.run(r"grep 'reserve\|audit'").exits(1).complains("`|` separates alternatives");
}

#[test]
fn filters_choose_the_files_but_never_a_named_one() {
    let paths = ["a.go", "a.py", "doc/a.md", "src/a.py", "src/gen/a.py", "src/a.tsx"];
    let repo = Repo::with(paths.map(|path| (path, "// tea\n")));
    for (flags, found) in [
        ("--glob '*.go,*.md'", "a.go\ndoc/a.md\n"),
        ("--glob '*.{go,tsx}'", "a.go\nsrc/a.tsx\n"),
        ("--glob 'src/*.py'", "src/a.py\n"),
        ("--glob '!src' --glob '!*.go'", "a.py\ndoc/a.md\n"),
        ("--exclude '*.py,*.md'", "a.go\nsrc/a.tsx\n"),
        ("--type python --exclude-dir gen,doc", "a.py\nsrc/a.py\n"),
        ("--type ts", "src/a.tsx\n"),
        ("--type go src doc/a.md a.go a.go", "a.go\ndoc/a.md\n"),
        ("--exclude-dir src src/gen", "src/gen/a.py\n"),
    ] {
        repo.run(&format!("grep tea --output-mode files_with_matches {flags}")).prints(found);
    }
    repo.run_in("src", "grep -l tea --glob 'gen/*'").prints("src/gen/a.py\n");
    repo.run("grep tea --type cobol").exits(2).complains("python");
    repo.run("grep tea --glob '[a'").exits(2).complains("[a");
    repo.run("grep tea nowhere/at.all").exits(2).complains("nowhere/at.all");
}

#[test]
fn the_walk_skips_what_git_ignores_and_nothing_else() {
    let paths = [
        ".git/x",
        ".hg/x",
        ".svn/x",
        ".aracne/x",
        "out/a.txt",
        ".github/ci.yml",
        "vendor/v.go",
        "gen/g.py",
        "test_a.py",
    ];
    let repo = Repo::with(paths.map(|path| (path, "# tea\n")));
    repo.write(".gitignore", "out/\n").configure(r#"{"scan": {"ignore": ["gen/"]}}"#);
    repo.run("grep -l tea").prints(".github/ci.yml\ngen/g.py\ntest_a.py\nvendor/v.go\n");
    repo.run("grep -l tea out/a.txt").prints("out/a.txt\n");
    repo.run("grep -l tea out").prints("out/a.txt\n");
}

#[test]
fn an_id_confines_the_search() {
    let repo = store();
    assert_eq!(places(&repo, "grep return stock.hold"), ["stock.py:7"]);
    repo.run("grep reserve hold").exits(1);
    repo.run("grep return hold NOTES.md").exits(2).complains("only operand");
    repo.run("grep return hlod").exits(2).complains("- stock.hold (function)");
}

#[test]
fn counts_and_caps_are_of_matching_lines() {
    let repo = store();
    repo.run("grep --output-mode count -i reserve").prints("NOTES.md:2\nstock.py:2\n");
    repo.run("grep -c -m 1 -i reserve").prints("NOTES.md:1\nstock.py:1\n");
    assert_eq!(places(&repo, "grep -m 2 return"), ["stock.py:2", "stock.py:7"]);
    repo.run("grep -m 0 reserve").exits(1).prints("");
    repo.run("grep -l -i reserve --head-limit 1").shows("NOTES.md\n… 1 more files");
}

#[test]
fn context_lines_come_in_file_order() {
    store().run("grep -B 1 -A 1 reserve stock.py").prints(
        "# stock.audit\nstock.py-1-def audit():\nstock.py:2:    return 'reserve low'\nstock.py-3-\n--\n\
         # stock.reserve — Books stock for an order.\nstock.py-8-\nstock.py:9:def reserve(order):\n\
         stock.py-10-    \"\"\"Books stock for an order.\"\"\"\n",
    );
}

#[test]
fn cuts_are_announced() {
    let repo = Repo::with([("a.txt", "tea\n".repeat(250))]);
    assert_eq!(places(&repo, "grep tea").len(), 200);
    repo.run("grep tea").shows("a.txt:200:tea\n… 50 more matches");
    repo.run("grep tea --head-limit 3").shows("a.txt:3:tea\n… 247 more matches");
    repo.run("grep tea --head-limit -1").shows("a.txt:250:tea\n").omits("…");

    repo.write("wide.txt", format!("{}needle{}\n", "é".repeat(5000), "é".repeat(5000)));
    let run = repo.run("grep needle");
    run.shows("wide.txt:1:⋯ +9900 bytes ⋯ éé")
        .shows("éneedleé")
        .shows("é ⋯ +9606 bytes ⋯\n")
        .omits("\u{FFFD}");
}

#[test]
fn rows_that_only_stand_for_a_declaration_get_a_quarter_of_the_limit() {
    let repo = Repo::with([("a.py", (0..70).map(|n| format!("def step{n}(): pass\n")).collect::<String>())]);
    for (limit, rows) in [(40, 10), (8, 5), (-1, 50)] {
        let line = format!("grep ^step --head-limit {limit}");
        assert_eq!(places(&repo, &line).len(), rows);
        repo.run(&line).shows(&format!("… {} more declarations", 70 - rows));
    }
}

#[test]
fn headers_over_text_go_when_they_are_many_or_heavy() {
    let functions = |count: usize, padding: usize| -> String {
        (0..count).map(|n| format!("def f{n}():\n    return 'tea{}'\n", " ".repeat(padding))).collect()
    };
    let repo = Repo::with([("a.py", functions(30, 60)), ("b.py", "def tea(): pass\n".to_owned())]);
    repo.run("grep tea").shows("# a.f29\n");
    repo.write("a.py", functions(31, 60));
    repo.run("grep tea").shows("# b.tea\nb.py:1:def tea(): pass\n# other matches\na.py:2:").omits("# a.f");
    repo.write("a.py", functions(25, 0));
    repo.run("grep tea a.py").omits("#");
    repo.write("a.py", functions(3, 0));
    repo.run("grep tea a.py").shows("# a.f2\n");
}

#[test]
fn an_answer_over_the_size_budget_has_no_headers() {
    let source: String = (0..100).map(|n| format!("def tea{n}(): return '{}'\n", "x".repeat(400))).collect();
    let repo = Repo::with([("a.py", source)]);
    repo.run("grep tea").shows("a.py:100:").omits("# a.tea");
    repo.configure(r#"{"terminal": {"max_overserve": 0}}"#).run("grep tea").shows("# a.tea99\n");
}

#[test]
fn line_ranges_mode_gives_spans() {
    let repo = store();
    repo.configure(r#"{"mode": "intercept_line_ranges"}"#);
    repo.run("grep Books").shows("# stock.py:9-11 — Books stock for an order.\n");
}

#[test]
fn a_binary_file_is_only_named_and_utf16_is_text() {
    let repo = Repo::with([("blob.bin", &b"tea\n\0\x01"[..]), ("wide.txt", b"\xFF\xFEx\0\n\0t\0e\0a\0")]);
    repo.run("grep tea").prints("# wide.txt\nwide.txt:2:tea\nBinary file blob.bin matches\n");
}

#[test]
fn json_names_each_rows_declaration() {
    let matches = store().run("grep 'reserve|one unit' --json").json();
    let groups = matches["groups"].as_array().unwrap();
    let tiers: Vec<_> = groups.iter().map(|group| group["tier"].as_str().unwrap()).collect();
    assert_eq!(tiers, ["name", "description", "text", "text"]);
    assert_eq!(groups[1]["rows"][0]["kind"], "declaration");
    assert_eq!(groups[3]["resource"]["id"], "stock.audit");
    assert_eq!(groups[3]["rows"][0]["text"], "    return 'reserve low'");
}

#[test]
fn extreme_requests_are_answered_or_refused() {
    let repo = store();
    repo.write("empty.py", "").write("mark.py", "\u{FEFF}");
    repo.run("grep -c ''").prints("NOTES.md:2\nstock.py:11\n");
    repo.run("grep -C 4000000000 Books").shows("stock.py-1-def audit").shows("stock.py-11-");
    repo.run("grep '(\\w{500}){500}'").exits(2).complains("limit");
    repo.run(&format!("grep {}", "a".repeat(70_000))).exits(2).complains("at most");
    repo.run("read empty.py mark.py").prints("```empty.py\n```\n\n```mark.py\n```\n");
}
