"""The hook on PowerShell and through a script, beside the same calls in bash. It uses this environment's install."""

import json
import statistics
import sys
import uuid
from pathlib import Path

from benchmarks import timing, workspaces

ROUNDS = 21
CALLS = {
    "bash, denied": ("Bash", "cd web && npm install"),
    "PowerShell, denied": ("PowerShell", "Set-Location web; npm install"),
    "through a script, denied": ("Bash", "pnpm run bootstrap"),
    "through make, denied": ("Bash", "make bootstrap"),
    "bash, unconcerned": ("Bash", "git status --short"),
    "PowerShell, unconcerned": ("PowerShell", "git status --short"),
}


def run():
    root, hook = workspaces.build(100), [Path(sys.executable).with_name("hardwon-hook"), "claude"]
    (root / "package.json").write_text(json.dumps({"scripts": {"bootstrap": "npm install"}}))
    (root / "Makefile").write_text("bootstrap:\n\tnpm install\n")
    seconds = {name: [] for name in CALLS}
    for _ in range(ROUNDS):
        for name, (tool, command) in CALLS.items():
            payload = {"session_id": str(uuid.uuid4()), "cwd": str(root), "hook_event_name": "PreToolUse"}
            payload |= {"tool_name": tool, "tool_input": {"command": command}}
            took, answer = timing.wall(hook, root, json.dumps(payload).encode())
            if ('"deny"' in answer) != name.endswith("denied"):
                raise RuntimeError(f"the answer to {name} was {answer!r}")
            seconds[name].append(took)
    denial = seconds["bash, denied"]
    ratios = {name: [one / other for one, other in zip(found, denial, strict=True)] for name, found in seconds.items()}
    return [{"call": name, "of a bash denial": f"{statistics.median(found):.2f}×"} for name, found in ratios.items()]
