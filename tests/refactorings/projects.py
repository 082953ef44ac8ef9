"""The six projects: where their code is, and the compiler or test suite that judges a change."""

import os
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
# A broken program may never end. The first run builds, and has no limit.
SECONDS_FOR_A_VERDICT = 90


def install(marker: str, packages: str) -> None:
    if not Path(marker).exists():
        subprocess.check_call([TESTS / "install-tools", *packages.split()])


class Project(ABC):
    name: str
    judged_by: str
    # The files that requests are drawn from. Their uses may be anywhere.
    sources: str
    # The share of applied requests that must pass.
    floor = 0.99

    def __init__(self, corpus: Path, work: Path) -> None:
        self.work = work / self.name
        self.root = self.work / self.folder()
        self.environment = dict(os.environ)
        for listing in (TESTS / "corpus/corpus.tsv", TESTS / "refactorings/projects.tsv"):
            subprocess.check_call([TESTS / "corpus/fetch", corpus, self.name], env=os.environ | {"CORPUS_LIST": str(listing)})
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(corpus / self.name, self.root)

    def folder(self) -> str:
        return "project"

    def files(self) -> list[str]:
        return sorted(str(path.relative_to(self.root)) for path in self.root.glob(self.sources))

    @abstractmethod
    def prepare(self) -> None:
        """Installs what the judge needs, outside the project."""

    @abstractmethod
    def command(self) -> list[str]: ...

    def complaint(self, seconds: int | None = SECONDS_FOR_A_VERDICT) -> str:
        """Empty if the project passes."""
        try:
            done = subprocess.run(self.command(), cwd=self.root, env=self.environment, capture_output=True, text=True, errors="replace", timeout=seconds)
        except subprocess.TimeoutExpired:
            return "no verdict in time"
        return "" if done.returncode == 0 else (done.stderr[:3000] + done.stdout[-3000:] or "failed")

    def npm_install(self, packages: str) -> None:
        if not (self.work / "node_modules").exists():
            subprocess.check_call(["npm", "install", "--silent", "--prefix", str(self.work), *packages.split()])


class Gin(Project):
    """Built in GOPATH mode against Debian's packages, as the project itself comes from there."""

    name, judged_by, sources = "gin", "the Go compiler, tests included", "**/*.go"

    def folder(self) -> str:
        return "gopath/src/github.com/gin-gonic/gin"

    def files(self) -> list[str]:
        return [path for path in super().files() if not path.endswith("_test.go") and not path.startswith("testdata")]

    def prepare(self) -> None:
        install("/usr/share/gocode/src/github.com/gin-gonic/gin", "go=golang-go golang-github-gin-gonic-gin-dev golang-github-stretchr-testify-dev")
        self.environment |= {"GO111MODULE": "off", "CGO_ENABLED": "0", "GOCACHE": str(self.work / "cache"), "GOPATH": f"{self.work}/gopath:/usr/share/gocode"}

    def command(self) -> list[str]:
        return ["go", "list", "-export", "-test", "./..."]


class Jsoup(Project):
    name, judged_by, sources = "jsoup", "javac, tests included", "src/main/java/org/**/*.java"

    def prepare(self) -> None:
        install("/usr/share/java/jetty9-servlet.jar", "javac=default-jdk-headless junit5 libjetty9-java libgoogle-gson-java libjsr305-java")

    def command(self) -> list[str]:
        patterns = ["junit-jupiter-api", "junit-jupiter-params", "junit-platform-commons", "opentest4j", "apiguardian-api", "jetty9-*", "servlet-api", "gson", "jsr305"]
        jars = [str(jar) for pattern in patterns for jar in Path("/usr/share/java").glob(f"{pattern}.jar")]
        sources = [str(path.relative_to(self.root)) for path in self.root.glob("src/*/java/org/**/*.java")]
        quickly = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-proc:none", "-nowarn"]
        return ["javac", *quickly, "-encoding", "UTF-8", "-cp", ":".join(jars), "-d", str(self.work / "classes"), *sources]


class TomlEdit(Project):
    name, judged_by, sources = "toml_edit", "`cargo check`, all targets and features", "src/**/*.rs"

    def prepare(self) -> None:
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith("CARGO_BUILD")}
        self.environment["CARGO_TARGET_DIR"] = str(self.work / "built")
        with (self.root / "Cargo.toml").open("a") as manifest:
            manifest.write("\n[workspace]\n")

    def command(self) -> list[str]:
        return ["cargo", "check", "--quiet", "--all-targets", "--all-features", "--message-format=short", "--config", "build.rustflags=['-Awarnings']"]


class Mobx(Project):
    name, judged_by, sources = "mobx", "tsc", "**/*.ts"

    def files(self) -> list[str]:
        return [path for path in super().files() if not path.endswith(".d.ts")]

    def prepare(self) -> None:
        self.npm_install("typescript@5.6.3 @types/node@18.19.50")

    def command(self) -> list[str]:
        """The options of its repository, which the package leaves out, less those against unused names."""
        strictness = "--strict --noImplicitAny false --noImplicitThis false --noImplicitReturns --useDefineForClassFields"
        options = f"--noEmit --skipLibCheck --target es2020 --lib esnext,dom --moduleResolution node {strictness}"
        return [str(self.work / "node_modules/.bin/tsc"), *options.split(), *super().files()]


class Click(Project):
    name, judged_by, sources, floor = "click", "its tests, under pytest", "src/click/*.py", 0.95

    def prepare(self) -> None:
        self.environment |= {"PYTHONPATH": "src", "PYTHONDONTWRITEBYTECODE": "1"}

    def command(self) -> list[str]:
        return [sys.executable, "-m", "pytest", "-qx", "--tb=short", "-p", "no:cacheprovider", "tests"]


class MarkdownIt(Project):
    name, judged_by, sources, floor = "markdown-it", "its tests, under mocha", "lib/**/*.js", 0.95

    def __init__(self, corpus: Path, work: Path) -> None:
        super().__init__(corpus, work)
        shutil.rmtree(self.root / "dist")

    def prepare(self) -> None:
        self.npm_install("argparse@1.0.10 entities@2.0.3 linkify-it@2.2.0 mdurl@1.0.1 uc.micro@1.0.6 chai@4.5.0 mocha@6.2.3 markdown-it-testgen@0.1.6 markdown-it-for-inline@0.1.1")

    def command(self) -> list[str]:
        """One file of its tests is for a demonstration server."""
        return [str(self.work / "node_modules/.bin/mocha"), "--bail", "-R", "dot", "--timeout", "20000", "--exclude", "test/babelmark-responder.js"]


PROJECTS: dict[str, type[Project]] = {"go": Gin, "java": Jsoup, "rust": TomlEdit, "typescript": Mobx, "python": Click, "javascript": MarkdownIt}
