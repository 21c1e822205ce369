"""The shell command that a client runs. It exits 0 whatever has become of Hardwon: other codes can mean "block"."""

import os
import re
import shlex
import shutil
from pathlib import Path

from hardwon.clients.health import GONE

PROGRAM = "hardwon-hook"
QUIET = "2>/dev/null || true"
# Where pipx and uv put programs. A client started from a desktop often lacks it.
_WIDER_PATH = 'PATH="$PATH:$HOME/.local/bin"'


def hook_command(program: str, *args: str, shared: bool) -> str:
    start = f"{_WIDER_PATH} {PROGRAM}" if shared else shlex.quote(program)
    return f"{start} {' '.join(args)} {QUIET}"


def is_ours(command: object, client: str) -> bool:
    return isinstance(command, str) and bool(re.search(rf"(?<![\w-]){PROGRAM}(\.exe)?['\"]? {client}\b", command))


def is_shared(command: str) -> bool:
    return _WIDER_PATH in command


def program_of(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    return next((word for word in words if Path(word).name in (PROGRAM, f"{PROGRAM}.exe")), PROGRAM)


def program_problem(program: str, client: str) -> str:
    """Why a registered program would not start, or nothing."""
    path = os.pathsep.join([os.environ.get("PATH", ""), str(Path.home() / ".local/bin")])
    if shutil.which(os.path.expanduser(program), path=path):
        return ""
    if program == PROGRAM:
        return f"The shared entries look for {PROGRAM} on PATH and it is not there. Add its folder to PATH."
    return f"The registered program {program} {GONE}. Run `hardwon init --agent {client}`."


def server_command(program: str, *, shared: bool) -> list[str]:
    beside = Path(program).with_stem("hardwon")
    return ["hardwon" if shared else str(beside), "mcp"]
