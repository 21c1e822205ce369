"""The registered hook command, through the shell, from a wheel in a clean environment, beside `python -c pass`."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import uuid
import venv
from pathlib import Path

from benchmarks import timing, workspaces
from hardwon import clients
from hardwon.base.workspace import personal_rules_folder
from hardwon.clients.settings.command import hook_command
from tests.clients import samples

ROUNDS = 31
PEER = "cc-safety-net"
PROJECT = Path(__file__).parent.parent
CALLS = {
    "unconcerned": ("command", "git status --short"),
    "script": ("command", "./scripts/build.sh --fast"),
    "edit": ("write", "src/app.py"),
    "denied": ("command", "cd web && npm install"),
    "prompt": ("prompt", "No, never save an invoice before the customer is validated"),
}
WRITES = {
    "claude": ("Write", "file_path", "content"),
    "codex": ("apply_patch", "", "command"),
    "gemini": ("write_file", "file_path", "content"),
    "opencode": ("write", "filePath", "content"),
    "cursor": ("Write", "file_path", "content"),
    "copilot": ("create", "path", "file_text"),
    "openclaw": ("write", "path", "content"),
}
_INSTRUCTIONS = "".join(
    f"## The {noun} module\n\n- Its code is in `src/{noun}/`, and its tests in `tests/test_{noun}.py`.\n"
    f"- Ask before you change how a {noun} is stored, since other services read it.\n\n"
    for noun in workspaces.NOUNS
)


def run():
    with tempfile.TemporaryDirectory() as folder:
        python, hook = install(Path(folder, "venv"))
        rows = []
        for rules, events in ((10, 10**6), (100, 10**6), (1000, 0), (1000, 10**6), (10_000, 10**6)):
            root = workspaces.build(rules, events)
            (root / "AGENTS.md").write_text(_INSTRUCTIONS)
            size, is_main = {"rules": f"{rules:,}", "events": f"{events:,}"}, (rules, events) == (1000, 10**6)
            for client in clients.NAMES if is_main else ["claude"]:
                rows.append(
                    {"client": client} | size | _measure(python, _registered(hook, client), client, root, CALLS, "pnpm")
                )
            if is_main:
                shared = _measure(python, lambda args: [hook, "claude", *args], "claude", root, CALLS, "pnpm")
                rows.append({"client": "claude, `hardwon-hook` itself"} | size | shared)
                (personal := Path(personal_rules_folder())).mkdir(parents=True)
                (root / ".hardwon/rules/rule-0.md").rename(personal / "rule-0.md")
                figures = _measure(python, _registered(hook, "claude"), "claude", root, CALLS, "pnpm")
                rows.append({"client": "claude, denied by a personal rule"} | size | figures)
                shutil.rmtree(personal)
            shutil.rmtree(root)
        if shutil.which("npm"):
            subprocess.run(["npm", "install", "--silent", "--prefix", folder, PEER], check=True)
            version = json.loads(Path(folder, "node_modules", PEER, "package.json").read_text())["version"]
            peer = [Path(folder, "node_modules/.bin", PEER), "hook", "--claude-code"]
            calls = {"unconcerned": CALLS["unconcerned"], "denied": ("command", "git reset --hard")}
            row = {"client": f"{PEER} {version}", "rules": "its own"}
            rows.append(row | _measure(python, lambda _: peer, "claude", workspaces.build(0), calls, "deny"))
    return rows


def install(folder):
    """Without pip or setuptools in it, whose start-up files would flatter the ratio."""
    venv.create(folder)
    python = folder / "bin/python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--quiet", PROJECT], check=True)
    return python, folder / "bin/hardwon-hook"


def _registered(hook, client):
    if client in ("opencode", "openclaw"):  # their plugins start the program itself
        return lambda args: [hook, client, *args]
    return lambda args: ["/bin/sh", "-c", hook_command(str(hook), client, *args)]


def _payload(client, kind, text, root, conversation):
    fields = {"prompt": text} if kind == "prompt" else {"given": {"command": text}}
    if kind == "write":
        tool, path, content = WRITES[client]
        patch = f"*** Begin Patch\n*** Add File: {text}\n+total = 1\n*** End Patch"
        fields = {"tool": tool, "given": {path: str(root / text), content: "total = 1\n"} if path else {content: patch}}
    payload, args = samples.build(client, "prompt" if kind == "prompt" else "before", cwd=str(root), **fields)
    return args, json.dumps(payload).replace('"s1"', f'"{conversation}"')


def _measure(python, command, client, root, calls, refusal):
    baselines, ratios, peak = [], {name: [] for name in calls}, 0.0
    for number in range(-2, ROUNDS):  # the first round compiles the rules, and the second gives the memory
        for name, (kind, text) in calls.items():
            # A new conversation each time, so that every prompt has rules to choose.
            args, payload = _payload(client, kind, text, root, uuid.uuid4())
            if number < 0:
                megabytes = timing.measure(command(args), root, payload).megabytes
                peak = max(peak, megabytes * (number == -1))
                continue
            baselines.append(timing.wall([python, "-c", "pass"], root)[0])
            seconds, answer = timing.wall(command(args), root, payload.encode())
            if (refusal in answer) != (name == "denied"):
                raise RuntimeError(f"{client} answered the {name} call with {answer!r}")
            ratios[name].append(seconds / baselines[-1])  # in pairs, since a shared machine changes speed
    medians = {name: f"{statistics.median(found):.2f}×" for name, found in ratios.items()}
    return {"python -c pass": f"{statistics.median(baselines) * 1000:.0f} ms", **medians, "memory": f"{peak:.0f} MB"}
