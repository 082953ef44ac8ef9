"""Applies seeded refactorings to real projects, and lets each project's compiler or tests judge them.

Verdicts are kept by the bytes that they were given for, so a second run judges only what differs.
Exits with 1 if a target is missed. Each request, with its refusal or complaint, is in WORK/PROJECT/log.jsonl.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from grammars import GRAMMARS
from projects import PROJECTS, Project
from sampler import Request, Sampler

COUNTS = {"rename": 50, "signature": 20, "move": 20, "extract": 20, "inline": 20, "plan": 20}
APPLIED_RENAMES, APPLIED_OTHERS = 0.9, 0.7


def fingerprint(root: Path) -> str:
    """Of every path, mode and byte."""
    digest = hashlib.sha256()
    for path in sorted(path for path in root.rglob("*") if ".aracne" not in path.parts):
        digest.update(f"{path.relative_to(root)} {path.stat().st_mode}\n".encode() + (path.read_bytes() if path.is_file() else b""))
    return digest.hexdigest()


class Trial:
    def __init__(self, project: Project, arac: Path, is_judged: bool) -> None:
        self.project, self.program, self.is_judged = project, arac, is_judged
        self.kept = project.work / "verdicts.json"
        self.verdicts: dict[str, str] = json.loads(self.kept.read_text()) if self.kept.exists() else {}
        project.prepare()
        if complaint := project.complaint(None) if is_judged else "":
            sys.exit(f"{project.name} fails as it is:\n{complaint}")
        self.original = fingerprint(project.root)

    def arac(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [str(self.program), "--root", str(self.project.root), *arguments]
        environment = os.environ | {"HOME": str(self.project.work)}
        return subprocess.run(command, cwd=self.project.root, env=environment, input=stdin, capture_output=True, text=True)

    def attempt(self, request: Request) -> dict[str, object]:
        done = self.arac("refactor", "plan", "-", "--apply", "--json", stdin=json.dumps(request))
        changed = fingerprint(self.project.root)
        if done.returncode != 0:
            if changed != self.original or "nothing was written" not in done.stderr:
                sys.exit(f"{request} was not cleanly refused: {done.stderr}")
            return {"outcome": "refused", "why": done.stderr.strip()}
        if changed == self.original:
            sys.exit(f"{request} changed nothing")
        if self.is_judged and changed not in self.verdicts:
            self.verdicts[changed] = self.project.complaint()
            self.kept.write_text(json.dumps(self.verdicts))
        undone = self.arac("undo")
        if fingerprint(self.project.root) != self.original:
            sys.exit(f"undo did not restore every byte after {request}: {undone.stderr}")
        complaint, answer = self.verdicts.get(changed), json.loads(done.stdout)
        outcome = "unjudged" if complaint is None else "failed" if complaint else "passed"
        is_foretold = outcome == "failed" and any(it["kind"] in ("possible", "string") for it in answer["leftovers"])
        return {"outcome": outcome, "is_foretold": is_foretold, "why": complaint, "diff": answer["diff"], "leftovers": answer["leftovers"]}


def measure(language: str, arguments: argparse.Namespace) -> bool:
    """Prints the project's row. Gives whether it meets the targets."""
    project = PROJECTS[language](arguments.corpus.resolve(), arguments.work.resolve())
    trial = Trial(project, arguments.arac.resolve(), not arguments.no_judge)
    sampler = Sampler(project.root, project.files(), GRAMMARS[language], arguments.seed)
    tallies: dict[str, Counter[object]] = {operation: Counter() for operation in COUNTS}
    foretold = 0
    try:
        with (project.work / "log.jsonl").open("w") as log:
            for operation in arguments.operation or COUNTS:
                for request in sampler.draw(operation, COUNTS[operation]):
                    result = trial.attempt(request)
                    tallies[operation][result["outcome"]] += 1
                    foretold += result.get("is_foretold") is True
                    print(json.dumps({"operation": operation, "request": request} | result), file=log, flush=True)
    finally:
        trial.arac("daemon", "stop")
    everything = sum(tallies.values(), Counter[object]())
    groups = [(tallies["rename"], APPLIED_RENAMES), (everything - tallies["rename"], APPLIED_OTHERS)]
    applied = [(1 - tally["refused"] / tally.total(), floor) for tally, floor in groups if tally]
    passing = everything["passed"] / max(1, everything.total() - everything["refused"])
    cells = [f"{tally['passed'] + tally['unjudged']} / {tally['failed']} / {tally['refused']}" for tally in tallies.values()]
    shares = ", ".join(f"{share:.0%}" for share, _ in applied)
    print(f"| {project.name} | {' | '.join(cells)} | {shares} | {f'{passing:.1%}' if trial.is_judged else 'not judged'} | {foretold} of {everything['failed']} |", flush=True)
    return all(share >= floor for share, floor in applied) and passing >= project.floor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arac", type=Path, required=True, help="the binary to judge")
    parser.add_argument("--corpus", type=Path, required=True, help="where real projects are fetched to")
    parser.add_argument("--work", type=Path, required=True, help="a folder for their copies, tools and verdicts")
    parser.add_argument("--language", choices=PROJECTS, action="append")
    parser.add_argument("--operation", choices=COUNTS, action="append")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-judge", action="store_true", help="only count what is applied")
    arguments = parser.parse_args()
    print(f"| Passed / failed / refused | {' | '.join(COUNTS)} | Applied: renames, others | Passing | Failures with uses listed |\n|{'---|' * (len(COUNTS) + 4)}")
    sys.exit(not all([measure(language, arguments) for language in arguments.language or PROJECTS]))


if __name__ == "__main__":
    main()
