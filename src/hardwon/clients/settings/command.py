"""Builds the hook command that a client runs. It always exits 0, since other codes can block the call."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from hardwon.base import system
from hardwon.base.files import text_or_empty
from hardwon.base.hook_event import MARK
from hardwon.clients import CLIENTS, GLOBAL
from hardwon.clients.health import FixableProblem

PROGRAM = "hardwon-hook"
# Where pipx and uv put programs. A client started from a desktop often lacks it.
_WIDER_PATH = 'PATH="$PATH:$HOME/.local/bin"'
TO_PERSON = "systemMessage"


def hook_command(
    program: str, *args: str, notice_key: str = "", init_command: str = "", shell: str = "sh", quick: bool = True
) -> str:
    """Builds the shell line that starts the hook, for "sh", "cmd" or "powershell".

    `program` is a path, or PROGRAM for a hook that a team shares. With `notice_key`, the line prints a notice if the
    program fails. With `quick`, it first tries `_fast_launch_command`.
    """
    opening = "Hardwon:" if notice_key == TO_PERSON else f"{MARK} Tell the person:"
    cause = "it is not installed or is broken. Run: pipx install hardwon, then"
    cause = cause if program == PROGRAM else "the hook was moved or is broken. Install Hardwon and run:"
    notice = (
        json.dumps({notice_key: f"{opening} no rule is enforced, because {cause} {init_command}"}) if notice_key else ""
    )
    given = " ".join(args)
    if shell == "cmd":  # without `call`, cmd.exe strips the quotes of a line that starts with one
        path = program if re.fullmatch(r"[\w:\\.~-]+", program) else f'"{program}"'
        return f"call {path} {given} 2>nul || {f'echo {notice}' if notice else 'exit 0'}"
    if shell == "powershell":
        path = program.replace("'", "''")
        return f"try {{ & '{path}' {given} }} catch {{ {notice and repr(notice)} }}; exit 0"
    start = f"{_WIDER_PATH} {PROGRAM}" if program == PROGRAM else shlex.quote(program)
    starts = [_fast_launch_command(program), start] if quick else [start]
    tries = [f"{one} {given} 2>/dev/null" for one in starts if one]
    return " || ".join([*tries, f"echo {shlex.quote(notice)}" if notice else "true"])


def _fast_launch_command(program: str) -> str:
    """Returns a command that starts the hook faster than `program`, or "" outside an isolated virtual environment.

    The command names the Python version, so callers keep `program` as a fallback in case that changes.
    """
    environment = Path(os.path.realpath(program)).parent.parent
    found = environment.glob("lib/python3*/site-packages/hardwon/hook/launcher.py")
    launchers = [path for path in found if (path.parents[2] / "tree_sitter").is_dir()]
    is_isolated = "include-system-site-packages = false" in text_or_empty(str(environment / "pyvenv.cfg"))
    if program == PROGRAM or not is_isolated or len(launchers) != 1:
        return ""
    return shlex.join([str(environment / "bin/python"), "-I", "-S", str(launchers[0])])


def popen_arguments(client: str, command: str) -> str | list[str]:
    """Returns the arguments for `Popen` that start an entry's command as its client would."""
    if not system.IS_WINDOWS:
        shell = CLIENTS[client].shell or os.environ.get("SHELL") or "/bin/sh"
        return [shell, "-c", command]
    if command.startswith("try {"):
        return [shutil.which("pwsh") or "powershell", "-NoProfile", "-Command", command]
    if command.startswith("call "):
        return system.shell_arguments(command)
    return [program_in_command(command), client]


def init_command(client: str, *, is_global: bool = False, shared: bool = False) -> str:
    return f"hardwon init{f' {GLOBAL}' if is_global else ''} --agent {client}{' --shared' if shared else ''}"


def is_hardwon_command(command: object, client: str, is_global: bool = False) -> bool:
    pattern = rf"(?<![\w-]){PROGRAM}(?:\.exe)?['\"]? {client}\b((?: \w+)? {GLOBAL})?"
    found = re.search(pattern, command) if isinstance(command, str) else None
    return found is not None and bool(found[1]) == is_global


def is_team_hook_command(command: str) -> bool:
    return _WIDER_PATH in command or f"call {PROGRAM} " in command or f"& '{PROGRAM}' " in command


def program_in_command(command: str) -> str:
    if on_windows := re.search(rf"(?:[A-Za-z]:|\\\\)[^\"]*?{PROGRAM}\.exe", command):
        return on_windows[0].replace("''", "'")
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    return next((word for word in words if Path(word).name in (PROGRAM, f"{PROGRAM}.exe")), PROGRAM)


def resolve_program(program: str) -> str:
    """Resolves a hook's program name to its full path, or returns empty if it is not found."""
    path = os.pathsep.join([os.environ.get("PATH", ""), str(Path.home() / ".local/bin")])
    return shutil.which(os.path.expanduser(program), path=path) or ""


def program_problem(program: str, init_command: str) -> str:
    """Returns why a registered program would not start, or nothing."""
    if resolve_program(program):
        return ""
    if program == PROGRAM:
        return f"The entries look for {PROGRAM} on PATH and it is not there. Add its folder to PATH."
    return FixableProblem(f"The registered program {program} no longer exists", init_command, is_moved=True)


def mcp_server_command(program: str, *, shared: bool) -> list[str]:
    beside = Path(program).with_stem("hardwon")
    return ["hardwon" if shared else str(beside), "mcp"]
