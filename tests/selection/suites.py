"""How each project's functions are broken, and its tests run."""

import ast
import os
import re
import shutil
import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

# A test's file and name.
Test = tuple[str, str]


class Function(NamedTuple):
    path: str
    # The first line of its body, and the line to put before that.
    line: int
    fault: str
    name: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.name}"


@contextmanager
def broken(root: Path, function: Function) -> Iterator[None]:
    path = root / function.path
    whole = path.read_text()
    lines = whole.splitlines(keepends=True)
    lines.insert(function.line - 1, function.fault)
    path.write_text("".join(lines))
    try:
        yield
    finally:
        path.write_text(whole)


class Suite(ABC):
    def __init__(self, source: Path, work: Path, folder: str) -> None:
        self.work, self.root = work, work / folder
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(source, self.root)

    def paths(self, pattern: str) -> list[str]:
        return sorted(str(path.relative_to(self.root)) for path in self.root.glob(pattern))

    @abstractmethod
    def functions(self) -> Iterator[Function]: ...

    @abstractmethod
    def test_files(self) -> list[str]: ...

    @abstractmethod
    def passing(self, fault: Function | None) -> set[Test]: ...


class Httpx(Suite):
    NEEDS = """anyio==4.4.0 brotli certifi chardet==5.2.0 click==8.1.7 cryptography==43.0.0 h2 httpcore==1.0.5
        idna pygments pytest==8.3.2 pytest-timeout rich==13.9.4 sniffio socksio trio==0.26.2 trustme==1.1.0
        uvicorn==0.30.6 zstandard"""

    def __init__(self, source: Path, work: Path) -> None:
        super().__init__(source, work, "tested")
        self.python = work / "venv/bin/python"
        if not (work / "venv/bin/pytest").exists():
            subprocess.check_call([sys.executable, "-m", "venv", work / "venv"])
            subprocess.check_call([self.python, "-m", "pip", "install", "-q", *self.NEEDS.split()])

    def functions(self) -> Iterator[Function]:
        for path in self.paths("httpx/**/*.py"):
            for node in ast.walk(ast.parse((self.root / path).read_text())):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    first = node.body[0]
                    if first.lineno > node.lineno and not ast.unparse(first).startswith(("...", "@")):
                        fault = " " * first.col_offset + "raise SystemError('broken')\n"
                        yield Function(path, first.lineno, fault, node.name)

    def test_files(self) -> list[str]:
        return self.paths("tests/**/test_*.py")

    def passing(self, fault: Function | None) -> set[Test]:
        flags = ["-q", "-rp", "--tb=no", "--timeout=120", "--continue-on-collection-errors"]
        command = [str(self.python), "-m", "pytest", *flags, "-m", "not network"]
        with broken(self.root, fault) if fault else nullcontext():
            output = subprocess.run(command, cwd=self.root, capture_output=True, text=True).stdout
        return set(re.findall(r"^PASSED ([^:]+)::(.*)$", output, re.MULTILINE))


class Zap(Suite):
    """Built in GOPATH mode from Debian's packages, as the project itself comes from there."""

    NEEDS = """golang-1.19-go golang-1.19-src golang-github-benbjohnson-clock-dev golang-github-pkg-errors-dev
        golang-github-stretchr-testify-dev golang-github-davecgh-go-spew-dev golang-go.uber-atomic-dev
        golang-github-pmezard-go-difflib-dev golang-uber-goleak-dev golang-go.uber-multierr-dev
        golang-gopkg-yaml.v3-dev"""

    def __init__(self, source: Path, work: Path) -> None:
        super().__init__(source, work, "gopath/src/go.uber.org/zap")
        self.go = work / "debian/usr/lib/go-1.19/bin/go"
        if not self.go.exists():
            subprocess.check_call(["apt-get", "-qq", "download", *self.NEEDS.split()], cwd=work)
            for package in work.glob("*.deb"):
                subprocess.check_call(["dpkg-deb", "-x", package, work / "debian"])
        self.environment = os.environ | {
            "GO111MODULE": "off",
            "CGO_ENABLED": "0",
            "GOROOT": str(self.go.parent.parent),
            "GOCACHE": str(work / "cache"),
            "GOPATH": f"{work}/gopath:{work}/debian/usr/share/gocode",
        }

    def functions(self) -> Iterator[Function]:
        for path in self.paths("**/*.go"):
            if not path.endswith("_test.go"):
                for number, line in enumerate((self.root / path).read_text().splitlines(), 2):
                    if header := re.fullmatch(r"func (?:\(.*?\) )?(\w+).*\{", line):
                        yield Function(path, number, '\tpanic("broken")\n', header[1])

    def tests_in(self, path: str) -> list[str]:
        return re.findall(r"^func ((?:Test(?!Main)|Example)\w*)\(", (self.root / path).read_text(), re.MULTILINE)

    def test_files(self) -> list[str]:
        """All but one module of its own, which needs gRPC."""
        paths = self.paths("**/*_test.go")
        return [path for path in paths if self.tests_in(path) and not path.startswith("zapgrpc/internal/")]

    def build(self) -> None:
        """Once for all faults: each function panics if the environment names it."""
        functions = sorted(self.functions(), reverse=True)
        for function in functions:
            path = self.root / function.path
            lines = path.read_text().splitlines(keepends=True)
            lines.insert(function.line - 1, f'if broken == "{function}" {{ {function.fault.strip()} }}\n')
            path.write_text("".join(lines))
            package = next(line for line in lines if line.startswith("package "))
            (path.parent / "broken.go").write_text(f'{package}import "os"\nvar broken = os.Getenv("BROKEN")\n')
        for folder in {Path(path).parent for path in self.test_files()}:
            command = [str(self.go), "test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "suite"]
            subprocess.check_call(command, cwd=self.root / folder, env=self.environment)

    def passing(self, fault: Function | None) -> set[Test]:
        """A panic ends a test binary, so each file's tests get a process of their own."""
        if not (self.root / "suite").exists():
            self.build()
        passed: set[Test] = set()
        environment = self.environment | {"BROKEN": str(fault)}
        for path in self.test_files():
            command = ["./suite", "-test.v", "-test.timeout=120s", f"-test.run=^({'|'.join(self.tests_in(path))})$"]
            run = subprocess.run(command, cwd=(self.root / path).parent, env=environment, capture_output=True)
            output = run.stdout.decode(errors="replace")
            passed |= {(path, name) for name in re.findall(r"^--- PASS: (\w+)", output, re.MULTILINE)}
        return passed


SUITES: dict[str, Callable[[Path, Path], Suite]] = {"httpx": Httpx, "zap": Zap}
