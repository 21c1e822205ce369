"""Proving 100 drafts of every kind against 20,000 calls and 10,000 tracked files. Each figure is one whole process."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import timing, workspaces, year_of_use
from hardwon.base.rule import Rule
from hardwon.rules import rulefile

DRAFTS, FILES = 100, 10_000
_SOURCE = '''"""The {noun} service."""

import logging

log = logging.getLogger(__name__)
'''
_FUNCTION = """

def {noun}_step_{n}(order, rate={n}):
    total = round(order.price * rate, 2)
    if total > order.limit:
        log.warning("{noun} %s is over its limit", order.id)
        raise ValueError(total)
    return {noun}.save(total)
"""


def run():
    with tempfile.TemporaryDirectory() as folder:
        root, names = build(Path(folder).resolve())
        rows = []
        for job in ("100 drafts, nothing cached", "the same again"):
            took = timing.hardwon(root, "--json", "propose", "--dry-run", *names)
            proofs = [one["proof"] for one in json.loads(took.output)["proposals"]]
            rows.append(
                {
                    "job": job,
                    "calls matched": sum(proof["backtest"]["matched"] for proof in proofs),
                    "files found": sum(proof["existing"]["files"] for proof in proofs),
                    "seconds": f"{took.seconds:.2f}",
                    "CPU seconds": f"{took.cpu_seconds:.2f}",
                    "MB": round(took.megabytes),
                    "target": "15 s, 300 MB",
                }
            )
        return rows


def build(folder):
    """Returns the project's root and the drafts' files. The files that it adds have about 100 lines each."""
    root = year_of_use.build(folder)
    timing.measure([timing.HARDWON, "learn"], root, env=year_of_use.environment(root))
    for number in range(FILES - year_of_use.FILES):
        noun = workspaces.NOUNS[number % len(workspaces.NOUNS)]
        text = _SOURCE.format(noun=noun) + "".join(_FUNCTION.format(noun=noun, n=n) for n in range(12))
        (root / f"src/{noun}/service{number}.py").write_text(text + "print(1)\n" * (number % 50 == 0))
    subprocess.run(["git", "add", "--all"], cwd=root, check=True)
    names = [folder / f"draft-{number}.md" for number in range(DRAFTS)]
    for number, name in enumerate(names):
        name.write_text(rulefile.render(_draft(number)))
    return root, names


def _draft(number):
    """Ten of each kind. Those about a noun match a thirtieth of the files, and one matches in every file."""
    noun = workspaces.NOUNS[number // 10]
    banned = {0: "print(", 1: "round("}.get(number // 10, f"legacy_{noun}(")
    other = {"path": "a.py", "content": "x = 1"}
    entry, *cases = [
        ({"command": f"docker compose exec {noun}"}, f"docker compose exec {noun} sh", "docker ps"),
        ({"command": f"npm install {noun}*"}, f"npm install {noun}", "npm ls"),
        ({"line": rf"curl .*/api/{noun}\b"}, f"curl localhost/api/{noun}", "curl localhost"),
        ({"paths": f"src/{noun}/**"}, {"path": f"src/{noun}/a.py"}, other),
        ({"paths": "*.py", "content": rf"\b{banned[:-1]}\("}, {"path": "a.py", "content": banned}, other),
        ({"content": f"{noun} %s is over"}, {"path": "a.py", "content": f"{noun} %s is over"}, other),
        ({"paths": "*.py", "code": f"{noun}.save($$$)"}, {"path": "a.py", "content": f"{noun}.save(1)"}, other),
        ({"when": "read", "paths": f"{noun}.key"}, {"read": f"{noun}.key"}, {"read": "a.py"}),
        ({"when": "message", "content": f"the {noun} total"}, f"git commit -m 'the {noun} total'", "git commit -m a"),
        ({"when": "finish", "paths": f"src/{noun}/**", "requires": "pytest"}, {"path": f"src/{noun}/a.py"}, other),
    ][number % 10]
    fields = {"enforce": "deny", "match": entry, "examples": {"match": cases[:1], "pass": cases[1:]}}
    return Rule("draft", f"Keep to convention {number} of the {noun} team", "", fields)


if __name__ == "__main__":
    (kept := Path(sys.argv[1]).resolve()).mkdir(parents=True)
    print(build(kept)[0])
