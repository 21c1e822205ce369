"""A seeded project after a year of use: rules, waiting proposals, and Claude Code transcripts that are not read yet.

`python -m benchmarks.year_of_use FOLDER [SCALE]` builds one to keep, and has `learn` read it. If HARDWON_BENCH_COMMANDS
names a file of JSON Lines with a `command` each, the shell lines are drawn from it. They are never run.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import timing, workspaces
from hardwon.base import clock
from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.rules import rulefile
from hardwon.store import queueing
from hardwon.store.proposals import Proposal
from hardwon.upkeep import opening

CALLS, RULES, PROPOSALS, FILES = 20_000, 200, 50, 1000  # at scale 1
_CONVERSATION = 100  # calls
# Four in ten are the same few lines. The rest name a file, a word or a number, so most occur only once.
_COMMON = ("git status --short", "git diff --stat", "pytest -q 2>&1 | tail -20", "make build", "ls -la", "pnpm test")
_VARIED = (
    'grep -rn "{word}_{number}" src/ --include="*.py" | grep -v _test | head -20',
    "sed -n '{number},+40p' {path}",
    "cd src/{word} && ls && cat {path} | wc -l",
    "pytest -q tests/test_{word}.py -k 'case_{number}' 2>&1 | tail -15",
    "git add {path} && git commit -m \"$(cat <<'EOF'\nRound the {word} total once\n\nCloses #{number}.\nEOF\n)\"",
    "git log --oneline -{number} -- {path}; echo ---; git diff HEAD~1 -- {path}",
    "gh pr view {number} --json title,body | jq -r .body",
    "docker compose exec {word} python -c 'import app; print(app.version({number}))'",
    "for f in src/{word}/*.py; do echo $f; head -{number} $f; done",
    "curl -s localhost:{number}/api/{word} > /tmp/{word}.json && jq . /tmp/{word}.json",
    "npm install {word}-{number}",
    "rm -f build/{word}-{number}.log && git push origin {word}-{number}",
)
_PROMPTS = {"go on": 45, "Add a test for the {} total, then tidy the module": 45, "Thanks": 6}
_PROMPTS |= {"No, that's the wrong {} file": 3, "Never use npm here, use pnpm": 0.5, "Don't edit the {} fixtures": 0.5}
# Rules and drafts that much of the history concerns. `workspaces.rule` gives the rest, which it seldom does.
_BUSY = (
    {"command": ["git push --force|-f"]},
    {"command": ["git commit"], "requires": ["pytest"]},
    {"command": ["rm -r|-f"]},
    {"line": [r"curl .*\| *(ba)?sh"]},
    {"paths": ["*.py"], "content": [r"\bprint\("]},
    {"match": [{"when": ["read"], "paths": [".env*"]}]},
    {"match": [{"when": ["message"], "lacks": [r"\A[A-Z]"]}]},
    {"match": [{"when": ["finish"], "paths": ["src/**"], "requires": ["make build"]}]},
)


def build(folder, scale=1):
    """Returns the project's root. `environment` says how a command finds its transcripts."""
    root = Path(shutil.move(workspaces.build(RULES * scale - len(_BUSY)), folder / "project"))
    for number, fields in enumerate(_BUSY):
        rule = Rule(f"busy-{number}", f"Busy rule {number}", "", {"enforce": "warn", **fields})
        (root / f".hardwon/rules/{rule.slug}.md").write_text(rulefile.render(rule))
    paths = [f"src/{workspaces.NOUNS[n % len(workspaces.NOUNS)]}/part{n}.py" for n in range(FILES * scale)]
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(_code(path, 40))
    subprocess.run(["git", "add", "--all"], cwd=root, check=True)
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
    subprocess.run(["git", *author, "commit", "--quiet", "-m", "Begin"], cwd=root, check=True)
    _propose(root, PROPOSALS * scale)
    _write_transcripts(root, CALLS * scale // _CONVERSATION, paths)
    return root


def environment(root):
    return os.environ | {"CLAUDE_CONFIG_DIR": str(root.with_name("claude"))}


def _propose(root, count):
    busy = ({"command": ["docker compose exec"]}, {"command": ["git push"], "requires": ["make build"]})
    busy += ({"paths": ["src/invoice/**"]}, {"paths": ["*.py"], "content": [r"round\("]}, {"command": ["gh pr view"]})
    rules = [Rule(f"draft-{n}", f"Busy draft {n}", "", {"enforce": "deny", **one}) for n, one in enumerate(busy)]
    rules += map(workspaces.rule, range(10_000, 10_000 + count - len(rules)))
    with opening.open_store(Workspace(str(root))) as store, store.transaction():
        for rule in rules:
            checked = rulefile.parse(rulefile.render(rule), rule.slug, rule.slug)[0]
            queueing.put(store, Proposal(checked, "correction", rule.slug, [{"text": rule.title}]))


def _write_transcripts(root, count, paths):
    folder = root.with_name("claude") / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(root))
    folder.mkdir(parents=True)
    given = os.environ.get("HARDWON_BENCH_COMMANDS")
    lines = Path(given).read_text(encoding="utf-8").split("\n") if given else []
    commands = [json.loads(line)["command"] for line in lines if line.strip()]
    for number in range(count):
        start = time.time() - workspaces.DAYS * clock.DAY * (1 - number / count)
        rows = _conversation(random.Random(number), paths, commands, str(root))
        place = {"sessionId": f"conversation-{number}", "cwd": str(root), "gitBranch": "main", "isSidechain": False}
        with (folder / f"conversation-{number}.jsonl").open("w") as file:
            for at, (kind, content) in enumerate(rows):
                row = {
                    "type": kind,
                    "timestamp": clock.iso_timestamp(start + at),
                    "uuid": f"{number:016}-{at:016}",
                    **place,
                }
                print(json.dumps(row | {"message": {"role": kind, "content": content}}), file=file)


def _conversation(chance, paths, commands, root):
    """Of ten calls, seven are shell lines, two edits and one a read. Every eighth follows a prompt."""
    for _ in range(_CONVERSATION):
        word, path, kind = chance.choice(workspaces.NOUNS), chance.choice(paths), chance.random()
        if chance.random() < 1 / 8:
            yield "user", chance.choices(list(_PROMPTS), list(_PROMPTS.values()))[0].format(word)
        if kind < 0.7:
            line = chance.choice(commands or (_COMMON if chance.random() < 0.4 else _VARIED))
            line = line if commands else line.format(word=word, path=path, number=chance.randrange(1, 9000))
            tool, given = "Bash", {"command": line}
        else:
            tool, given = "Read" if kind > 0.9 else "Edit", {"file_path": f"{root}/{path}"}
            given |= {"old_string": _code(word, 3), "new_string": _code(path, 5)} if tool == "Edit" else {}
        call, failed = f"toolu_{chance.getrandbits(96):024x}", chance.random() < 0.04
        yield "assistant", [{"type": "text", "text": "I will look at how the total is rounded. " * 5}]
        yield "assistant", [{"type": "tool_use", "id": call, "name": tool, "input": given}]
        output = "Exit code 1\n" * failed + _code(path, chance.randrange(40))
        yield "user", [{"type": "tool_result", "tool_use_id": call, "is_error": failed, "content": output}]


def _code(name, lines):
    return "".join(f"total_{line} = round(price * {line}, 2)  # {name}\n" for line in range(lines))


if __name__ == "__main__":
    (kept := Path(sys.argv[1]).resolve()).mkdir(parents=True)
    built = build(kept, int(sys.argv[2]) if sys.argv[2:] else 1)
    subprocess.run([timing.HARDWON, "learn"], cwd=built, env=environment(built), check=True)
    print(f"cd {built} && export CLAUDE_CONFIG_DIR={built.with_name('claude')}")
