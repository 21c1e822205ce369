"""Registering Hardwon in Copilot CLI."""

from pathlib import Path

from hardwon.clients.copilot.hooks import FILES, KINDS
from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command, server_command
from hardwon.clients.settings.entries import EVENT, TIMEOUT_SECONDS, HookEntries, all_hooks_disabled

TITLE = "GitHub Copilot CLI"
NEXT_STEP = "Start `copilot` here and trust the folder. Until then it skips the project's hooks."

_HOOKS, _SERVERS = FILES[0], ".github/mcp.json"
_ENTRIES = HookEntries("copilot", tuple(KINDS), {"type": "command", "timeoutSec": TIMEOUT_SECONDS}, "bash", flat=True)


def home() -> Path:
    return user_folder("COPILOT_HOME", ".copilot")


def in_use(root: Path) -> bool:
    return signs_of_use("copilot", root / ".github/hooks", root / ".github/copilot-instructions.md", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = server_command(program, shared=shared) if mcp else None
    return _ENTRIES.install(root, _HOOKS, hook_command(program, "copilot", EVENT, shared=shared), _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return _ENTRIES.uninstall(root, _HOOKS, _SERVERS)


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _HOOKS)
    if found.installed:
        project = root / ".github/copilot"
        found.problems += all_hooks_disabled(
            project / "settings.local.json", project / "settings.json", home() / "settings.json"
        )
    return found
