"""Registering Hardwon in Claude Code's settings."""

from pathlib import Path

from hardwon.clients.claude.hooks import FILES, KINDS
from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command, server_command
from hardwon.clients.settings.entries import HookEntries, all_hooks_disabled

TITLE = "Claude Code"
NEXT_STEP = ""

_LOCAL, _SHARED, _SERVERS = FILES[0], FILES[1], ".mcp.json"
_ENTRIES = HookEntries("claude", tuple(KINDS))
# Claude Code runs the hooks of both files, so the shared entries stand back for personal ones.
_UNLESS_LOCAL = f'grep -qs "hardwon-hook.* claude 2>" "${{CLAUDE_PROJECT_DIR:-.}}/{_LOCAL}" 2>/dev/null || '


def home() -> Path:
    return user_folder("CLAUDE_CONFIG_DIR", ".claude")


def in_use(root: Path) -> bool:
    return signs_of_use("claude", root / ".claude", root / "CLAUDE.md", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    command = (_UNLESS_LOCAL if shared else "") + hook_command(program, "claude", shared=shared)
    server = server_command(program, shared=shared) if mcp else None
    return _ENTRIES.install(root, _SHARED if shared else _LOCAL, command, _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return _ENTRIES.uninstall(root, _LOCAL, _SHARED, _SERVERS)


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _LOCAL, _SHARED)
    if found.installed:
        found.problems += all_hooks_disabled(root / _LOCAL, root / _SHARED, home() / "settings.json")
    return found
