//! Files that are not code, and HTTP routes. The language fixtures under `artifacts/` have each rule.

mod secrets;

use crate::harness::{Repo, Run};

const APP: &str = "import os\nfrom flask import Flask\nfrom users import bp\n\n\
                   def make():\n    app = Flask(os.getenv(\"APP_NAME\"))\n    \
                   app.register_blueprint(bp, url_prefix=\"/v1/users\")\n    return app\n";
const USERS: &str = "from flask import Blueprint\nbp = Blueprint(\"users\", __name__)\n\n\
                     def load(db):\n    return db.run(\"SELECT * FROM users\")\n\n\
                     @bp.get(\"/<int:id>\")\ndef show(id):\n    return load(None)\n";
const OPENAPI: &str = "openapi: 3.1.0\npaths:\n  /v1/users/{id}:\n    get:\n      \
                       schema: {$ref: '#/components/schemas/User'}\ncomponents:\n  schemas:\n    User:\n      type: object\n";
const ROUTE: &str = "users.py:GET /v1/users/<int:id>";

fn site() -> Repo {
    Repo::with([
        (".gitignore", ".env\n"),
        (".env", "APP_NAME=shop\n"),
        (".env.example", "APP_NAME=\n"),
        ("app.py", APP),
        ("users.py", USERS),
        ("migrations/001.sql", "CREATE TABLE users (\n  id int\n);\nCREATE INDEX by_id ON users (id);\n"),
        ("openapi.yaml", OPENAPI),
        ("package.json", "{\"scripts\": {\n\"build\": \"tsc\",\n\"ship\": \"npm run build\"\n}}\n"),
    ])
}

#[track_caller]
fn commit(repo: &Repo) {
    for line in ["init -q", "add -A", "commit -qm Open"] {
        let mut git = repo.program("git");
        Run::of(
            git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(line.split(' ')),
        )
        .succeeds();
    }
}

#[test]
fn every_kind_can_be_listed_read_searched_and_traced() {
    let repo = site();
    let kinds = [
        ("env_var", ".env:APP_NAME"),
        ("config_key", "package.json:scripts.build"),
        ("table", "migrations/001.sql:users"),
        ("index", "migrations/001.sql:by_id"),
        ("api_endpoint", ROUTE),
        ("api_schema", "openapi.yaml:User"),
    ];
    for (kind, id) in kinds {
        repo.run(&format!("resource list -k {kind}")).shows(id);
        assert_eq!(repo.run(&format!("read '{id}' --json")).json()["resources"][0]["kind"], kind);
    }
    repo.run("refs APP_NAME").shows("app.py:6:28 config_ref in make");
    repo.run("refs scripts.build").shows("package.json:3:");
    repo.run("read users").shows("id int").shows("users.load");
    repo.run("read 'GET /users/:id'").shows("def show(id)").shows("openapi.yaml:GET /v1/users/{id}");
    repo.run("impact User --json").shows(ROUTE);
    repo.run("impact load --json").shows(ROUTE);
    repo.run("search 'v1 users' -k api_endpoint").shows(ROUTE);
    repo.run("search 'app name' -k env_var").shows(".env:APP_NAME");
    assert!(
        repo.export().contains(r#""kind":"config_ref","from":"users.load","to":"migrations/001.sql:users""#)
    );
    repo.run("findings").omits("warning").omits("dead");
}

#[test]
fn a_new_migration_affects_the_code_that_uses_its_table() {
    let repo = site();
    commit(&repo);
    repo.run("impact --json").omits("APP_NAME");
    repo.write("migrations/002.sql", "ALTER TABLE users DROP COLUMN id;\n");
    repo.run("impact --json").shows("migrations/002.sql:users").shows("users.load");
}

#[test]
fn edits_move_routes_and_links_as_a_fresh_scan_would() {
    let repo = site();
    repo.run("search 'v1 users' -k api_endpoint").shows(ROUTE);
    repo.write("app.py", APP.replace("/v1/users", "/v2/people"));
    repo.run("search people -k api_endpoint").shows("users.py:GET /v2/people/<int:id>");
    repo.write(".env", "OTHER=1\n").remove(".env.example").rename("migrations/001.sql", "schema.sql");
    repo.run("refs APP_NAME").exits(1);
    repo.run("refs schema.sql:users").shows("users.py:5:");
    repo.assert_graph_matches_fresh_scan();

    repo.run("daemon stop").succeeds();
    repo.write(".env", "APP_NAME=again\n");
    repo.run("refs APP_NAME").shows("app.py:6:");
    repo.run("warnings list").omits("users").omits("APP_NAME");
    repo.assert_graph_matches_fresh_scan();
}

#[test]
fn documents_as_windows_saves_them_give_the_same_graph() {
    let (clean, saved) = (site(), site());
    for path in [".env", "migrations/001.sql", "openapi.yaml", "package.json"] {
        saved.write(path, format!("\u{feff}{}", clean.read(path).replace('\n', "\r\n")));
    }
    assert_eq!(saved.export(), clean.export());

    saved.write("openapi.yaml", "openapi: 3.1.0\npaths: {\n").write(".env", b"\xFF\xFEA\0=\0");
    saved.run("scan").complains("openapi.yaml: ").complains("line 3").complains(".env: saved as UTF-16");
}
