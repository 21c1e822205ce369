"""Registering Hardwon in Claude Code's settings."""

from pathlib import Path

from hardwon.clients.claude.hooks import KINDS
from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command
from hardwon.clients.settings.entries import HookEntries, add_server, mentioning_us, remove_server, save_all
from hardwon.clients.settings.file import JsonSettings, setting

TITLE = "Claude Code"
NEXT_STEP = ""

_LOCAL, _SHARED, _SERVERS = ".claude/settings.local.json", ".claude/settings.json", ".mcp.json"
_ENTRIES = HookEntries("claude", tuple(KINDS))
# Claude Code runs the hooks of both files, so the shared entries stand back for personal ones.
_UNLESS_LOCAL = f'grep -qs "hardwon-hook.* claude 2>" "${{CLAUDE_PROJECT_DIR:-.}}/{_LOCAL}" 2>/dev/null || '


def home() -> Path:
    return user_folder("CLAUDE_CONFIG_DIR", ".claude")


def in_use(root: Path) -> bool:
    return signs_of_use("claude", root / ".claude", root / "CLAUDE.md", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    files = [JsonSettings(root, _SHARED if shared else _LOCAL)]
    _ENTRIES.add(files[0], (_UNLESS_LOCAL if shared else "") + hook_command(program, "claude", shared=shared))
    if mcp:
        files.append(JsonSettings(root, _SERVERS))
        add_server(files[1], program, shared=shared)
    save_all(*files)
    return [settings.path for settings in files]


def uninstall(root: Path) -> list[Path]:
    files = mentioning_us(root, _LOCAL, _SHARED, _SERVERS)
    for settings in files:
        _ENTRIES.remove(settings)
        remove_server(settings)
    return save_all(*files)


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _LOCAL, _SHARED)
    for folder, name in ((root, _LOCAL), (root, _SHARED), (home(), "settings.json")):
        disabled = setting(folder, name, "disableAllHooks")
        if disabled is True and found.installed:
            found.problems.append(f'{folder / name} switches every hook off. Remove "disableAllHooks" from it.')
        if disabled is not None:
            break
    return found
