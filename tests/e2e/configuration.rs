//! `.aracne/config.json`, good and bad.

use crate::harness::Repo;

fn kitchen() -> Repo {
    Repo::with([("pan.py", "def fry(): pass\n"), ("gen/pot.py", "def boil(): pass\n")])
}

#[test]
fn a_bad_config_is_named_and_left_alone_until_it_is_mended() {
    let repo = kitchen();
    let bad = "{\n  \"read\": {\n    \"context_filter\": \"loud\"\n  }\n}\n";
    repo.configure(bad);

    for (line, code) in [("read fry", 1), ("grep fry", 2), ("scan", 1), ("node count", 1), ("export", 1)] {
        repo.run(line).exits(code).prints("").complains(".aracne/config.json: line 3: read.context_filter");
    }
    assert_eq!(repo.read(".aracne/config.json"), bad);
    let pid = repo.daemon_pid().unwrap();

    repo.configure(&bad.replace("loud", "off"));

    repo.run("read fry").shows("def fry");
    assert_eq!(repo.daemon_pid(), Some(pid));
}

#[test]
fn a_config_broken_under_a_running_daemon_fails_the_next_question() {
    let repo = kitchen();
    repo.run("read fry").shows("def fry");

    repo.configure("{\n\"mode\": \"cli\"\n\"scan\": {}}");
    repo.run("read fry").exits(1).complains("config.json: line ");
    repo.write("pan.py", "def fry(): return 2\n");

    repo.remove(".aracne/config.json");
    repo.run("read fry").shows("return 2");
}

#[test]
fn a_config_as_people_save_it_takes_effect_at_once() {
    let repo = kitchen();
    repo.run("resource list").shows("gen/pot.boil");

    repo.configure(
        "\u{feff}{\r\n  // generated\r\n  \"scan\": {\"ignore\": [\"gen/\",]},\r\n  \"features\": 1,\r\n}",
    );

    repo.run("resource list").shows("pan.fry").omits("boil");
    repo.assert_graph_matches_fresh_scan();
}
