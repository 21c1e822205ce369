"""Registering Hardwon in Cursor."""

from pathlib import Path

from hardwon.clients.cursor.hooks import FILES, KINDS
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command, server_command
from hardwon.clients.settings.entries import TIMEOUT_SECONDS, HookEntries

TITLE = "Cursor"
NEXT_STEP = ""

_HOOKS, _SERVERS = FILES[0], ".cursor/mcp.json"
_ENTRIES = HookEntries("cursor", tuple(KINDS), {"timeout": TIMEOUT_SECONDS}, flat=True)


def in_use(root: Path) -> bool:
    return signs_of_use("cursor-agent", root / ".cursor", root / ".cursorrules", Path.home() / ".cursor")


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = server_command(program, shared=shared) if mcp else None
    return _ENTRIES.install(root, _HOOKS, hook_command(program, "cursor", shared=shared), _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return _ENTRIES.uninstall(root, _HOOKS, _SERVERS)


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _HOOKS)
    if found.installed and (root / _HOOKS).is_symlink():
        found.problems.append(f"Cursor is reported to ignore {_HOOKS} when it is a link. Replace it with a copy.")
    return found
