"""The hook's looks at the working tree, in a small and a large repository, and an edit under `code` rules."""

import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks import hook, timing, workspaces

ROUNDS = 11
RULES = {
    "tests": "command: git commit\nrequires: pytest\npaths: '*.py'",
    "lint": "requires: ruff check",
    "print": "paths: '*.py'\ncontent: 'print\\('",
    "secrets": "match: {when: commit, paths: .env}",
}
INLINE = "python -c 'edit()'"
# Each has no word that could spare the file the parser.
CODE_RULES = [f"{{kind: call, has: {{field: function, regex: '^legacy_{number}$'}}}}" for number in range(10)]
CODE_RULES += [f"'total.add($A, {number}, $B)'" for number in range(10)]


def run():
    with tempfile.TemporaryDirectory() as folder:
        python, program = hook.install(Path(folder, "venv"))
        rows = [row for files in (3000, 30_000) for row in _looks(python, program, files)]
        return [*rows, _code_edit(python, program)]


def _looks(python, program, files):
    root = workspaces.build(0)
    for number in range(files):
        _write(root, f"src/part{number // 100}/file{number}.py", f"value = {number}\n")
    for slug, fields in RULES.items():
        _write(root, f".hardwon/rules/{slug}.md", f"---\nenforce: deny\n{fields}\n---\n# {slug}\n")
    for args in (["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "Start"]):
        subprocess.run(["git", "-c", "gc.auto=0", *args], cwd=root, check=True)
    times = {}

    def send(name, event, number, command="", **fields):
        fields |= {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": command} if command else {}
        payload = {"session_id": f"s{number}", "cwd": str(root), "hook_event_name": event, **fields}
        seconds, answer = timing.wall([program, "claude"], root, json.dumps(payload).encode())
        times.setdefault(name, []).append(seconds)
        return answer

    for number in range(ROUNDS):
        times.setdefault("baseline", []).append(timing.wall([python, "-c", "pass"], root)[0])
        times.setdefault("status", []).append(timing.wall(["git", "status"], root)[0])
        send("", "UserPromptSubmit", number, prompt="Look around")
        send("a call with no look", "PreToolUse", number, "ls")
        send("a turn's end, nothing changed", "Stop", number)
        send("", "UserPromptSubmit", number, prompt="Change it")
        send("a turn's first script", "PreToolUse", number, INLINE)
        _write(root, "src/part0/file0.py", f"print({number})\n" * (number + 1))
        send("", "PostToolUse", number, INLINE, tool_response={})
        answers = [send("a commit", "PreToolUse", number, "git commit -am x")]
        send("after a required run", "PostToolUse", number, "pytest", tool_response={})
        answers.append(send("a turn's end, after a script", "Stop", number))
        if not all("rule:print" in answer for answer in answers):
            raise RuntimeError(f"the change went unnoticed: {answers}")
    medians = {name: statistics.median(found) for name, found in times.items() if name}
    baseline, status, plain = medians.pop("baseline"), medians.pop("status"), medians["a call with no look"]
    return [
        {
            "job": name,
            "files": f"{files:,}",
            "ms": f"{seconds * 1000:.0f}",
            "python -c pass": f"{seconds / baseline:.1f}×",
        }
        | {"git status, ms": f"{status * 1000:.0f}", "added, in git status": f"{(seconds - plain) / status:.1f}×"}
        for name, seconds in medians.items()
    ]


def _code_edit(python, program):
    root = workspaces.build(0)
    for number, code in enumerate(CODE_RULES):
        _write(root, f".hardwon/rules/code-{number}.md", f"---\nmatch: {{paths: '*.py', code: {code}}}\n---\n# Code\n")
    _write(
        root, "big.py", "".join(f"def step_{n}(total):\n    total.add({n})\n    return total\n\n" for n in range(500))
    )
    given = {"file_path": str(root / "big.py"), "old_string": "total.add(7)", "new_string": "total.add(7, 3, 1)"}
    baselines, times = [], []
    for number in range(ROUNDS):
        fields = {"tool_name": "Edit", "tool_input": given, "session_id": f"s{number}", "cwd": str(root)}
        payload = json.dumps({"hook_event_name": "PreToolUse", **fields})
        if not number:
            timing.wall([program, "claude"], root, payload.encode())  # compiles the rules
            peak = timing.measure([program, "claude"], root, payload).megabytes
            continue
        baselines.append(timing.wall([python, "-c", "pass"], root)[0])
        seconds, answer = timing.wall([program, "claude"], root, payload.encode())
        if "rule:code-13" not in answer:
            raise RuntimeError(f"the edit was answered with {answer!r}")
        times.append(seconds)
    seconds, ratio = statistics.median(times), statistics.median(times) / statistics.median(baselines)
    job = "an edit of 2,000 lines under 20 `code` rules"
    return {"job": job, "ms": f"{seconds * 1000:.0f}", "python -c pass": f"{ratio:.1f}×", "memory": f"{peak:.0f} MB"}


def _write(root, name, text):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_text(text)
