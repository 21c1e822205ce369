"""Runs a registered guard as its client would, on a call that must be denied, in a project that is thrown away."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hardwon.clients.health import Guard
from hardwon.clients.settings.command import arguments_to_run, resolved
from hardwon.clients.settings.entries import TIMEOUT_SECONDS
from hardwon.disk.workspace import Workspace
from hardwon.model import system
from hardwon.model.strings import one_line
from hardwon.state import faults

_LINE = "true && doctor-probe run"  # it takes the shell reader to find the command
_TITLE = "The probe is denied"
_RULE = f"---\nenforce: deny\ncommand: doctor-probe run\n---\n# {_TITLE}\n"


def problem(client: str, guard: Guard, installed: str) -> str:
    """Returns why the guard is not proved to work, or nothing. A clone can supply an entry, so only our own is run."""
    program = resolved(guard.program)
    if not guard.command:
        return (
            f"an entry in {guard.file} is not as Hardwon writes it, so it was not run. Read it, or run `{guard.mend}`."
        )
    if not program:
        return ""  # its health says so
    if not (os.path.isabs(program) and os.path.samefile(program, installed)):
        return (
            f"{guard.file} starts {program}, which is not this installation, so it was not run and may not work. "
            f"Run `{guard.mend}`."
        )
    with tempfile.TemporaryDirectory(prefix="hardwon-probe-") as folder:
        try:
            why = _failure(client, guard.command, program, Path(folder).resolve())
        except (OSError, subprocess.TimeoutExpired) as error:
            why = str(error)
    if not why:
        return ""
    return f"the guard in {guard.file} let through a call that it must deny: {one_line(why, 300)}. Run `{guard.mend}`."


def _failure(client: str, command: str, program: str, root: Path) -> str:
    workspace = Workspace(str(root))
    Path(workspace.rules).mkdir(parents=True)
    Path(workspace.rules, "probe.md").write_text(_RULE, encoding="utf-8")
    workspace.mark_set_up()
    moved = ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME")
    env = os.environ | dict.fromkeys(moved, str(root))

    def run(argv: str | list[str], given: str = "") -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            argv, input=given.encode(), cwd=root, env=env, capture_output=True, timeout=TIMEOUT_SECONDS, check=False
        )

    payload = json.dumps(_payload(client, str(root)))
    if client == "cursor" and not system.IS_WINDOWS:
        done = run(arguments_to_run(client, f"{command} <<'CURSOR_HOOK_EOF'\n{payload}\nCURSOR_HOOK_EOF"))
    else:
        done = run(arguments_to_run(client, command), given=payload)
    if done.returncode == 0 and _denies(done.stdout):
        return ""
    if env.get("HARDWON_OFF"):
        return "HARDWON_OFF is set"
    logged = [fault["message"] for fault in faults.read(workspace)]
    # The command hides what the program writes to stderr.
    printed = logged or run([program, client], given="{}").stderr.decode(errors="replace").splitlines()
    return printed[-1] if printed else "it gave no answer"


def _denies(printed: bytes) -> bool:
    try:
        return _TITLE in json.dumps(json.loads(printed))
    except ValueError:  # clients ignore an answer that has anything before it
        return False


def _payload(client: str, root: str) -> dict[str, Any]:
    given = {"command": _LINE}
    call = {"session_id": "probe", "cwd": root, "tool_input": given}
    payloads: dict[str, dict[str, Any]] = {
        "gemini": call | {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command"},
        "cursor": call | {"hook_event_name": "preToolUse", "tool_name": "Shell", "workspace_roots": [root]},
        "copilot": {"sessionId": "probe", "cwd": root, "toolName": "bash", "toolArgs": given},
        "opencode": {"sessionID": "probe", "directory": root, "input": {"tool": "bash"}, "output": {"args": given}},
        "openclaw": {"event": {"toolName": "exec", "params": given}, "ctx": {"workspaceDir": root}},
    }
    return payloads.get(client, call | {"hook_event_name": "PreToolUse", "tool_name": "Bash"})
