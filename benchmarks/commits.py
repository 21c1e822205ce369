"""The hook before a large commit: 500 of Python's own library files under 50 `code` rules, and a 100 MB binary."""

import json
import os
import re
import subprocess
import sysconfig
import time
import warnings
from pathlib import Path

from benchmarks import timing, workspaces
from hardwon.inbox.sources import starter
from hardwon.rules import rulefile

FILES = 500
_CALLS = """eval exec print input breakpoint compile globals locals vars open getattr setattr os.system os.popen
    os.getenv os.chdir os.remove time.sleep time.time sys.exit pickle.loads json.loads subprocess.call random.random
    re.compile shutil.rmtree warnings.warn logging.info datetime.now socket.socket tempfile.mktemp yaml.load
    requests.get"""
_OTHERS = ["assert $A", "global $A", "$A == None", "type($A) == $B", "$A.has_key($B)", "raise Exception($$$)", "del $A"]
_OTHERS += ["lambda: $A", "$A is True", "len($A) == 0", "$A.format($$$)", "import pdb", "from $A import *"]
_OTHERS += ["$A.keys()", "super($A, self)", "not $A in $B", {"kind": "except_clause", "regex": "^except:"}]


def run():
    return [_many_files(), _binary()]


def _many_files():
    root, library = workspaces.build(0), Path(sysconfig.get_path("stdlib"))
    for number, search in enumerate([*(f"{name}($$$)" for name in _CALLS.split()), *_OTHERS]):
        match = json.dumps({"when": "commit", "paths": "*.py", "code": search})
        (root / f".hardwon/rules/code-{number}.md").write_text(f"---\nenforce: deny\nmatch: {match}\n---\n# Rule\n")
    paths = [path for path in sorted(library.rglob("*.py")) if not {"test", "tests", "site-packages"} & set(path.parts)]
    texts = [path.read_text(errors="replace") for path in paths[:FILES]]
    for ending in ("", "# formatted\n"):
        _git(root, "add", "-A")
        _git(root, "commit", "-qm", "Work")
        for number, text in enumerate(texts):
            (root / f"m{number}.py").write_text(text + ending)
    start = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        for text in texts:
            compile(text, "m.py", "exec")
    baseline = time.perf_counter() - start
    return _row(f"{FILES} changed files, 50 `code` rules", root, baseline)


def _binary():
    root = workspaces.build(0)
    for rule in starter.load_starter_rules():
        (root / f".hardwon/rules/{rule.slug}.md").write_text(rulefile.render(rule))
    for _ in range(2):
        _git(root, "add", "-A")
        _git(root, "commit", "-qm", "Work")
        (root / "model.bin").write_bytes(os.urandom(100 << 20))
    return _row("a changed 100 MB binary, starter rules", root)


def _row(name, root, baseline=0.0):
    timing.hardwon(root, "list")  # compiles the rules
    payload = {"session_id": "a", "cwd": str(root), "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    payload["tool_input"] = {"command": "git commit -am Work"}
    hook = [timing.HARDWON.with_name("hardwon-hook"), "claude"]
    measured = timing.measure(hook, root, json.dumps(payload), dict(os.environ))
    own = _own_megabytes(hook, root, json.dumps(payload | {"session_id": "b"}))
    assert "not checked" not in measured.output and "deny" not in measured.output, measured.output
    ratio = f"{measured.seconds / baseline:.1f}" if baseline else ""
    return {
        "commit": name,
        "seconds": f"{measured.seconds:.2f}",
        "times compile()": ratio,
        "MB": own,
        "MB of git or the hook": round(measured.megabytes),
    }


def _own_megabytes(hook, root, payload):
    """The hook's peak memory without git's, which maps the files that it compares. Linux only."""
    peak = "0"
    with subprocess.Popen(hook, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        process.stdin.write(payload)
        process.stdin.close()
        while process.poll() is None:
            peak = (re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()) or [peak])[0]
    return round(int(peak) / 1024)


def _git(root, *args):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "core.compression=0"]
    subprocess.run(["git", *identity, *args, *["--allow-empty"] * (args[0] == "commit")], cwd=root, check=True)
