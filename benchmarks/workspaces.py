"""Large, seeded workspaces to measure in."""

import atexit
import json
import random
import shutil
import subprocess
import tempfile
import time
import zlib
from pathlib import Path

from hardwon.base import clock
from hardwon.base.rule import Rule
from hardwon.base.workspace import Workspace
from hardwon.rules import configfile, rulefile
from hardwon.store import database
from hardwon.upkeep import opening

DAYS = 365
CATEGORIES = ("git", "tooling", "testing", "security", "style", "database", "api", "docs")
_VERBS = "validate escape cache retry paginate encrypt log migrate document batch normalise version".split()  # noqa: SIM905
NOUNS = """invoice token session webhook upload payment query schema locale timestamp queue worker ledger coupon avatar
export import report tenant quota address receipt refund shipment catalogue review rating cart order customer""".split()  # noqa: SIM905
_PROGRAMS = ("git", "docker", "kubectl", "terraform", "cargo", "make", "yarn", "gh", "aws", "helm")
# Of every hundred events.
_TYPES = {"rule_loaded": 60, "failure": 10, "mistake": 7, "success": 7, "stopped": 5, "warning": 4, "feedback": 3}
_TYPES |= {"violation": 1, "override": 1, "discovery": 1, "debug_session": 1}
_COMMANDS = ("git status", "pytest -q", "ls -la src", "npm install", "git diff --stat", "make build", "cat README.md")


def build(rules=1000, events=0):
    """A scratch git repository, removed at exit. With events it also has a twentieth as many recorded calls."""
    root = Path(tempfile.mkdtemp(prefix="hardwon-benchmark-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    workspace = Workspace(str(root))
    configfile.create_missing(workspace)
    (root / ".hardwon/config.toml").write_text('auto_maintain = false\nproject = "benchmark"\n')
    for number in range(rules):
        (root / f".hardwon/rules/rule-{number}.md").write_text(rulefile.render(rule(number)), encoding="utf-8")
    if events:
        workspace.private_folder()
        shutil.copy(_history(events), database.path(workspace))
    with opening.open_store(workspace):
        return root


def rule(number):
    """Rule 0 bans `npm install`. Of the rest, 44% are advice, 20% ban commands, and 36% are of all the other kinds."""
    chance = random.Random(number)
    verb, noun, other = chance.choice(_VERBS), chance.choice(NOUNS), chance.choice(NOUNS)
    name, program = f"{noun}{number}", chance.choice(_PROGRAMS)
    fields = {
        "category": chance.choice(CATEGORIES),
        "created": clock.iso_timestamp(time.time() - DAYS / 2 * clock.DAY)[:10],
    }
    kinds = [
        (20, {"type": "NEVER", "enforce": "deny", "command": [f"{program} purge-{name} --force|-f"]}),
        (6, {"type": "NEVER", "enforce": "deny", "paths": [f"generated/{name}/**"]}),
        (6, {"type": "NEVER", "content": [rf"\blegacy_{name}\("], "paths": ["*.py"]}),
        (2, {"type": "NEVER", "line": [rf"{name.upper()}_ENV=production"]}),
        (2, {"enforce": "deny", "command": [f"{program} release-{name}"], "requires": [f"make check-{name}"]}),
        *((2, {"enforce": "deny", "match": [entry]}) for entry in _entries(name, program)),
        (15, {"scope": [f"src/{name}/**"]}),
        (15, {"triggers": [name]}),
        (14, {}),
    ]
    fields |= chance.choices([kind for _, kind in kinds], [weight for weight, _ in kinds])[0]
    if number == 0:
        fields = {"type": "NEVER", "enforce": "deny", "command": ["npm install|i|ci"], "created": fields["created"]}
        return Rule("rule-0", "Use pnpm, not npm", "npm writes a second lockfile.", fields)
    title = f"{verb.title()} each {noun} in the {name} module before the {other} is saved"
    return Rule(f"rule-{number}", title, f"A missed {noun} once broke the {other} page for a day.", fields)


def _entries(name, program):
    return [
        {"when": "read", "paths": f"secrets/{name}.key"},
        {"when": "delete", "paths": f"tests/{name}/**"},
        {"paths": "*.py", "removes": f"def test_{name}"},
        {"paths": "*.py", "code": f"{name}.save($$$)"},
        {"when": "commit", "paths": f"{name}.env"},
        {"when": "message", "content": f"(?i)wip {name}"},
        {"tool": f"mcp:{name}:*"},
        {"when": "reply", "content": f"{name} works", "requires": f"make check-{name}"},
        {"when": "finish", "paths": f"src/{name}/**", "requires": {"changed": "CHANGELOG.md"}},
        {"command": f"{program} ship-{name}", "folder": f"packages/{name}/**", "unless_asked": f"ship {name}"},
    ]


def _history(events):
    """A database with that many events over a year, kept between runs."""
    schema = b"".join(path.read_bytes() for path in sorted(database.FORMATS.rglob("*.sql")))
    name = f"hardwon-history-{events}-{clock.today()}-{zlib.crc32(schema + Path(__file__).read_bytes()):08x}.db"
    path = Path(tempfile.gettempdir(), name)
    if not path.exists():
        with opening.open_store(Workspace(str(build(0)))) as store:
            store.db.execute("PRAGMA cache_size = -400000")
            with store.transaction():
                store.db.executemany(f"INSERT INTO events VALUES (NULL{', ?' * 15})", _events(events))
                store.db.executemany(f"INSERT INTO calls VALUES (NULL{', ?' * 11}, NULL)", _calls(events // 20))
        for old in path.parent.glob(f"hardwon-history-{events}-*.db"):
            old.unlink(missing_ok=True)
        shutil.move(store.path, path)
    return path


def _events(count):
    chance, start = random.Random(1), time.time() - DAYS * clock.DAY
    for number, kind in enumerate(chance.choices(list(_TYPES), list(_TYPES.values()), k=count)):
        at, category = clock.iso_timestamp(start + number * DAYS * clock.DAY / count), chance.choice(CATEGORIES)
        target, problem, tags, sentiment = "", "", "[]", ""
        if kind in ("rule_loaded", "stopped", "warning", "violation", "override"):
            target = f"rule:rule-{int(chance.random() ** 2 * 1000)}"
        else:
            noun, other = chance.sample(NOUNS, 2)
            problem, tags = f"Did not {chance.choice(_VERBS)} the {noun} of a {other}", json.dumps([noun, other])
            sentiment = chance.choice(["positive", "negative"]) if kind == "feedback" else ""
        tokens, conversation = 40 * (kind == "rule_loaded"), f"conversation-{number // 100}"
        yield (
            kind,
            at,
            category,
            tags,
            problem,
            "",
            sentiment,
            target,
            "main",
            "claude",
            conversation,
            "",
            1,
            tokens,
            "{}",
        )


def _calls(count):
    chance, now = random.Random(2), time.time()
    for number in range(count):
        at = clock.iso_timestamp(now - 80 * clock.DAY * (1 - number / count))
        command = f"{chance.choice(_COMMANDS)} {chance.choice(NOUNS)}"
        yield number, at, at, "claude", f"conversation-{number // 100}", "", "main", command, "[]", "ok", ""
