//! Sub-projects, and the layers that are suggested from them.

use super::{UPWARD, shop};
use crate::harness::Repo;

#[test]
fn each_manifest_makes_a_project_and_a_workspace_is_checked_once() {
    let repo = Repo::with([
        ("Cargo.toml", "\u{feff}[workspace]\r\nexclude = [\"fuzz\"]\r\n"),
        ("crates/a/Cargo.toml", "[package]\n"),
        ("fuzz/Cargo.toml", "[package]\n"),
        ("go/go.work", ""),
        ("go/db/go.mod", ""),
        ("gradle/build.gradle", ""),
        ("gradle/app/build.gradle", ""),
        ("java/pom.xml", ""),
        ("java/core/pom.xml", ""),
        ("net/All.sln", ""),
        ("net/App/App.csproj", ""),
        ("old/setup.py", ""),
        ("old/setup.cfg", "[mypy]\r\nfiles = src\r\n"),
        ("py/pyproject.toml", "[tool.pyright]\n"),
        ("ruby/Gemfile", ""),
        ("scala/build.sbt", ""),
        ("web/package.json", "{}"),
        (
            "web/tsconfig.json",
            "// Vite's\n{\"files\": [], \"references\": [{\"path\": \"./tsconfig.app.json\"},]}",
        ),
        ("web/node_modules/x/package.json", "{}"),
        ("tests/fixtures/go.mod", ""),
        ("ignored/go.mod", ""),
    ]);
    repo.configure(r#"{"scan": {"ignore": ["ignored/"]}}"#).run("verify --projects").prints(
        "\
.: Cargo.toml
  cargo check --workspace --all-targets --message-format=json
crates/a: Cargo.toml
fuzz: Cargo.toml
  cargo check --workspace --all-targets --message-format=json
go: go.work
go/db: go.mod
  go vet ./...
gradle: build.gradle
  gradle --console=plain classes
gradle/app: build.gradle
java: pom.xml
  mvn --batch-mode compile
java/core: pom.xml
net: All.sln
  dotnet build ./All.sln
net/App: App.csproj
old: setup.cfg, setup.py
  mypy --show-column-numbers
py: pyproject.toml
  pyright
ruby: Gemfile
scala: build.sbt
  sbt -batch compile
web: package.json, tsconfig.json
  tsc --noEmit --pretty false --project ./tsconfig.app.json
",
    );
}

#[test]
fn suggested_layers_hold_today_and_catch_tomorrows_import() {
    let repo = shop();
    let suggested = repo.run("verify --suggest-layers");
    suggested.shows(r#"{"name":"cli","paths":["cli/**"],"canImport":["core"]}"#).omits("tests");
    repo.configure(suggested.stdout()).run("verify --only layers").shows("passed  layers: 2 layer(s)");
    repo.write("core/refill.py", UPWARD).run("verify --only layers").exits(1);
}

#[test]
fn a_monorepo_gets_a_layer_for_each_project() {
    let repo = Repo::with([
        ("apps/[ui]/package.json", "{}"),
        ("apps/[ui]/src/page.ts", "import { sum } from '../../../libs/core/sum';\nsum();\n"),
        ("apps/core/package.json", "{}"),
        ("apps/core/main.ts", "import '../[ui]/src/page';\n"),
        ("libs/core/package.json", "{}"),
        ("libs/core/sum.ts", "export function sum() {}\n"),
    ]);
    let suggested = repo.run("verify --suggest-layers");
    suggested.shows(r#"{"name":"[ui]","paths":["apps/[[]ui[]]/**"],"canImport":["libs/core/"]}"#);
    repo.configure(suggested.stdout())
        .run("verify --only layers")
        .shows("passed  layers: 3")
        .omits("Not checked");
}
