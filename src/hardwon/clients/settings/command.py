"""The shell command that a client runs. It exits 0 whatever has become of Hardwon: other codes can mean "block"."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

from hardwon.clients import GLOBAL
from hardwon.clients.health import GONE
from hardwon.model.hook_event import MARK

PROGRAM = "hardwon-hook"
# Where pipx and uv put programs. A client started from a desktop often lacks it.
_WIDER_PATH = 'PATH="$PATH:$HOME/.local/bin"'
# A colleague who has never used Hardwon in this clone is not told that it is missing.
_UNUSED_HERE = '! test -d "$(git rev-parse --git-common-dir 2>/dev/null)/hardwon"'
TO_PERSON = "systemMessage"


def hook_command(program: str, *args: str, notice_key: str = "", mend: str = "") -> str:
    """`program` is a path, or PROGRAM for a shared entry. With `notice_key`, it says so if the program fails."""
    start = f"{_WIDER_PATH} {PROGRAM}" if program == PROGRAM else shlex.quote(program)
    if not notice_key:
        return f"{start} {' '.join(args)} 2>/dev/null || true"
    opening = "Hardwon:" if notice_key == TO_PERSON else f"{MARK} Tell the person:"
    notice = f"{opening} no rule is enforced, because the hook was moved or is broken. Install Hardwon and run: {mend}"
    otherwise = [*[_UNUSED_HERE] * (program == PROGRAM), f"echo {shlex.quote(json.dumps({notice_key: notice}))}"]
    return f"{start} {' '.join(args)} 2>/dev/null || {' || '.join(otherwise)}"


def init_command(client: str, *, is_global: bool = False, shared: bool = False) -> str:
    return f"hardwon init{f' {GLOBAL}' * is_global} --agent {client}{' --shared' * shared}"


def is_ours(command: object, client: str, is_global: bool = False) -> bool:
    pattern = rf"(?<![\w-]){PROGRAM}(?:\.exe)?['\"]? {client}\b((?: \w+)? {GLOBAL})?"
    found = re.search(pattern, command) if isinstance(command, str) else None
    return found is not None and bool(found[1]) == is_global


def is_shared(command: str) -> bool:
    return _WIDER_PATH in command


def program_of(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    return next((word for word in words if Path(word).name in (PROGRAM, f"{PROGRAM}.exe")), PROGRAM)


def resolved(program: str) -> str:
    """The file that an entry would start, or nothing."""
    path = os.pathsep.join([os.environ.get("PATH", ""), str(Path.home() / ".local/bin")])
    return shutil.which(os.path.expanduser(program), path=path) or ""


def program_problem(program: str, mend: str) -> str:
    """Why a registered program would not start, or nothing."""
    if resolved(program):
        return ""
    if program == PROGRAM:
        return f"The entries look for {PROGRAM} on PATH and it is not there. Add its folder to PATH."
    return f"The registered program {program} {GONE}. Run `{mend}`."


def server_command(program: str, *, shared: bool) -> list[str]:
    beside = Path(program).with_stem("hardwon")
    return ["hardwon" if shared else str(beside), "mcp"]
