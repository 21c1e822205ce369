"""Registering Hardwon in Codex."""

from pathlib import Path

from hardwon.clients.codex import approval, server
from hardwon.clients.codex.hooks import FILES, KINDS
from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command, server_command
from hardwon.clients.settings.entries import HookEntries
from hardwon.clients.settings.file import JsonSettings, mentions_us

TITLE = "Codex"
NEXT_STEP = "Start `codex` here, trust the folder and approve Hardwon's hooks (/hooks). Until then Codex skips them."

_HOOKS = FILES[0]
# Any change to an entry cancels the user's approval of it.
_ENTRIES = HookEntries("codex", tuple(KINDS))


def home() -> Path:
    return user_folder("CODEX_HOME", ".codex")


def in_use(root: Path) -> bool:
    return signs_of_use("codex", root / ".codex", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    settings = JsonSettings(root, _HOOKS)
    _ENTRIES.add(settings, hook_command(program, "codex", shared=shared))
    if mcp:
        server.CodexConfig(root).add_server(server_command(program, shared=shared))
    settings.save()
    return [settings.path, root / server.NAME] if mcp else [settings.path]


def uninstall(root: Path) -> list[Path]:
    changed = _ENTRIES.uninstall(root, _HOOKS)
    if mentions_us(root / server.NAME) and server.CodexConfig(root).remove_server():
        changed.append(root / server.NAME)
    return changed


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _HOOKS)
    if found.installed:
        settings = JsonSettings(root, _HOOKS)
        found.problems += approval.problems(settings, [route for route, _ in _ENTRIES.find(settings)], home())
    return found
