"""Registering Hardwon in Codex."""

from dataclasses import replace
from pathlib import Path

from hardwon.clients.codex import approval, server
from hardwon.clients.codex.hooks import FILES, KINDS
from hardwon.clients.folders import home_of
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.payload import table
from hardwon.clients.settings.command import PROGRAM, server_command
from hardwon.clients.settings.entries import HookEntries
from hardwon.clients.settings.file import JsonSettings, mentions_us

TITLE = "Codex"
NEXT_STEP = "Start `codex` here, trust the folder and approve Hardwon's hooks (/hooks). Until then Codex skips them."

_HOOKS = FILES[0]
ENTRIES = HookEntries("codex", KINDS, windows=("commandWindows", "cmd"))


def home() -> Path:
    return home_of("codex")


def in_use(root: Path) -> bool:
    return signs_of_use("codex", root / ".codex", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    settings = JsonSettings(root, _HOOKS)
    ENTRIES.add(settings, PROGRAM if shared else program)
    if mcp:
        server.CodexConfig(root).add_server(server_command(program, shared=shared))
    settings.save()
    return [settings.path, root / server.NAME] if mcp else [settings.path]


def uninstall(root: Path) -> list[Path]:
    changed = ENTRIES.uninstall(root, _HOOKS)
    if mentions_us(root / server.NAME) and server.CodexConfig(root).remove_server():
        changed.append(root / server.NAME)
    return changed


def health(root: Path) -> Health:
    found = ENTRIES.health(root, _HOOKS)
    found.problems += obstacles(root) if found.installed else []
    return found


def obstacles(root: Path, is_global: bool = False) -> list[str]:
    settings = JsonSettings(home(), "hooks.json") if is_global else JsonSettings(root, _HOOKS)
    routes = [route for route, _ in replace(ENTRIES, is_global=is_global).find(settings)]
    return approval.problems(settings, routes, home(), root)


def has_plugin(root: Path) -> bool:
    plugins = table(approval.config(home()), "plugins")
    return any(name.startswith("hardwon@") and table(plugins, name).get("enabled") is not False for name in plugins)
