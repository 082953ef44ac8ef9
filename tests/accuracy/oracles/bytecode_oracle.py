"""The calls that kotlinc resolved, read from the project's own jars (named by JARS) with javap.

Class files have no declarations' extents, so those come from the source's indentation. A call that
its caller does not spell (an operator, inlined code) is only a `mention`.
"""

import json
import os
import re
import subprocess
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DECLARATION = re.compile(
    r"^[^/*\"]*?\bfun\b(?:[^(]*\((?:[^()]|\([^()]*\))*\)\??\.)?.*?(\w+)\s*\("
)
TYPE = re.compile(r"^[^/*\"]*?\b(?:class|interface|object)\s+(\w+)")
METHOD = re.compile(r"^  \S.*?([\w$-]+)\(.*;$")
INVOKE = re.compile(r"^ +(\d+): invoke\w+ .*Method (?:([\w/$]+)\.)?([\w$-]+):(\S+)")


@dataclass
class Decl:
    path: str
    name: str
    line: int
    end: int
    text: str
    owner: str
    outer: "Decl | None"

    @property
    def id(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass
class Method:
    name: str
    descriptor: str = ""
    lines: list[tuple[int, int]] = field(default_factory=list)  # by offset
    calls: list[tuple[int, str, str, str]] = field(default_factory=list)


@dataclass
class Class:
    name: str
    source: str
    bases: list[str]
    is_interface: bool
    methods: list[Method] = field(default_factory=list)


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def last_line(lines: list[str], first: int) -> int:
    """Where the declaration on line `first` ends: its deeper lines, and the brackets that close it."""
    last = first
    for number in range(first + 1, len(lines) + 1):
        line = lines[number - 1]
        if not line.strip() or re.match(r"\s*(//|/?\*|\w+@\s*$)", line):
            continue
        goes_on = indent(line) == indent(lines[first - 1]) and line.lstrip()[0] in "{})"
        if indent(line) <= indent(lines[first - 1]) and not goes_on:
            break
        last = number
    return last


def declarations(path: str) -> list[Decl]:
    lines = Path(path).read_text(errors="replace").split("\n")
    found: list[Decl] = []
    types: list[tuple[str, int]] = []
    for number, line in enumerate(lines, 1):
        if named := TYPE.match(line):
            types.append((named[1], last_line(lines, number)))
        if named := DECLARATION.match(line):
            end = last_line(lines, number)
            owner = next((name for name, last in reversed(types) if last >= number), "")
            outer = next((other for other in found if other.end >= number), None)
            text = "\n".join(lines[number - 1 : end])
            found.append(
                Decl(path, named[1], number, end, text, owner, outer)
            )
    return found


def classes(jar: str) -> Iterator[Class]:
    names = [
        name[:-6] for name in zipfile.ZipFile(jar).namelist() if name.endswith(".class")
    ]
    listing = subprocess.check_output(
        [
            "javap",
            "-J-XX:TieredStopAtLevel=1",
            "-c",
            "-l",
            "-p",
            "-s",
            "-cp",
            jar,
            *names,
        ],
        text=True,
    )
    for text in listing.split("\n}\n")[:-1]:
        source, header, *lines = (
            text if text.startswith("Compiled") else f"\n{text}"
        ).split("\n")
        while (plain := re.sub(r"<[^<>]*>", "", header)) != header:
            header = plain
        words = re.findall(r"[\w$/]+", header.replace(".", "/"))
        name, *bases = words[
            words.index("class" if "class" in words else "interface") + 1 :
        ]
        found, method = (
            Class(
                name,
                source.removeprefix("Compiled from ").strip('"'),
                bases,
                "interface" in words,
            ),
            Method(""),
        )
        for line in lines:
            if re.match(r"  \S", line):
                method = Method(named[1] if (named := METHOD.match(line)) else "")
                found.methods.append(method)
            elif line.startswith("    descriptor: "):
                method.descriptor = line.split()[1]
            elif call := INVOKE.match(line):
                method.calls.append((int(call[1]), call[2] or name, call[3], call[4]))
            elif entry := re.match(r" +line (\d+): (\d+)", line):
                method.lines.append((int(entry[2]), int(entry[1])))
        yield found


def source_name(name: str) -> str:
    """Undoes the compiler's spelling of internal and inline-class methods, and of accessors."""
    return re.split(r"\$|(?<=\w)-(?=\w)", name.removeprefix("access$"))[0]


class Project:
    def __init__(self, paths: list[str], jars: list[str]) -> None:
        self.classes = {found.name: found for jar in jars for found in classes(jar)}
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self.by_name[Path(path).name].append(path)
        self.paths = {name: self.locate(found) for name, found in self.classes.items()}
        self.decls = {
            path: declarations(path) for path in set(self.paths.values()) if path
        }

    def locate(self, found: Class) -> str:
        """The one file of that name and package; nothing if several platforms' sources have one."""
        package = found.name.rpartition("/")[0].replace("/", ".")
        fitting = []
        for path in self.by_name[found.source]:
            text = Path(path).read_text(errors="replace")
            own = ".".join(
                re.findall(r"^package ([\w.]+)", text, re.MULTILINE)
            )
            if own == package and not re.search(r"(^|/)(js|native)/", path):
                fitting.append(path)
        return fitting[0] if len(fitting) == 1 else ""

    def declared(self, found: Class, method: Method) -> list[Decl]:
        """The declarations that a method may be compiled from."""
        name, lines = source_name(method.name), [line for _, line in method.lines]
        namesakes = [
            it for it in self.decls.get(self.paths[found.name], ()) if it.name == name
        ]
        if lines:
            holding = [it for it in namesakes if it.line <= min(lines) <= it.end]
            if holding:
                return holding[-1:]
        owner = re.split(r"[/$]", re.sub(r"\$(DefaultImpls)?$", "", found.name))[-1]
        is_stub = not lines or method.name.endswith("$default")
        own = [
            it
            for it in namesakes
            if it.owner == owner or not it.owner and "Kt" in owner
        ]
        return [it for it in own if is_stub and not it.outer]

    def targets(
        self, owner: str, name: str, descriptor: str, depth: int = 0
    ) -> list[Decl]:
        """Looks in the superclasses and then in the interfaces, and sees through forwarders."""
        pending = [owner]
        for base in pending:
            found = self.classes.get(base)
            for method in found.methods if found else ():
                if found and (method.name, method.descriptor) == (name, descriptor):
                    if declared := self.declared(found, method):
                        return declared
                    passed = [
                        it
                        for it in method.calls
                        if source_name(it[2]) == source_name(name)
                    ]
                    if passed and depth < 3:
                        return self.targets(*passed[0][1:], depth + 1)
            for other in found.bases if found else ():
                if other not in pending and other in self.classes:
                    is_next = not self.classes[other].is_interface
                    pending.insert(
                        pending.index(base) + 1 if is_next else len(pending), other
                    )
        return []

    def calls(self, found: Class) -> Iterator[dict[str, Any]]:
        path = self.paths[found.name]
        for method in found.methods:
            for offset, owner, name, descriptor in method.calls:
                line = max(
                    (it for it in method.lines if it[0] <= offset), default=(0, 0)
                )[1]
                caller = next(
                    (it for it in self.decls[path] if it.line <= line <= it.end), None
                )
                if (
                    not caller
                    or "$default$" in name
                    or method.name.endswith("$default")
                ):
                    continue
                word, targets = source_name(name), self.targets(owner, name, descriptor)
                body = caller.text.replace(caller.name, "", 1)
                spelling = rf"\b{word}\b" if word.isidentifier() else re.escape(word)
                # Common code means an `expect` declaration, which no class file has.
                is_actual = any(re.match(r"[^(]*\bactual\b", it.text) for it in targets)
                if (
                    not word
                    or not re.search(spelling, body)
                    or is_actual
                    and "common" in path
                ):
                    yield from (
                        {"record": "mention", "caller": caller.id, "target": it.id}
                        for it in targets
                    )
                    continue
                is_unsure = (
                    len(targets) > 1 or not targets and self.paths.get(owner) == ""
                )
                target = (
                    "unknown" if is_unsure else targets[0].id if targets else "external"
                )
                yield call(caller, line, word, target)

    def records(self) -> Iterator[dict[str, Any]]:
        yield {"record": "meta", "compiler": "the project's class files"}
        everything = [decl for decls in self.decls.values() for decl in decls]
        # These leave no call in the class file.
        inlined = {
            it.name
            for it in everything
            if re.match(r"[^(]*\b(inline fun|inline \w+ fun)", it.text)
        }
        for path in self.decls:
            yield {"record": "file", "path": path}
        for decl in everything:
            place = {
                "path": decl.path,
                "line": decl.line,
                "start_line": decl.line,
                "end_line": decl.end,
            }
            outer = decl.outer.id if decl.outer else None
            yield {
                "record": "decl",
                "id": decl.id,
                "name": decl.name,
                "outer": outer,
                "constructor": False,
                **place,
            }
            for word in (
                inlined.intersection(re.findall(r"\w+", decl.text)) if not outer else ()
            ):
                yield call(decl, decl.line, word, "unknown")
        for found in self.classes.values():
            if self.paths[found.name]:
                yield from self.calls(found)


def call(caller: Decl, line: int, name: str, target: str) -> dict[str, Any]:
    place = {"path": caller.path, "line": line}
    return {
        "record": "call",
        "name": name,
        "caller": caller.id,
        "target": target,
        **place,
    }


if __name__ == "__main__":
    for record in Project(
        sys.stdin.read().splitlines(), os.environ["JARS"].split(":")
    ).records():
        print(json.dumps(record))
