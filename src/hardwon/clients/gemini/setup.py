"""Registering Hardwon in Gemini CLI's settings."""

from pathlib import Path

from hardwon.clients.folders import user_folder
from hardwon.clients.gemini.hooks import FILES, KINDS
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.settings.command import hook_command, server_command
from hardwon.clients.settings.entries import TIMEOUT_SECONDS, HookEntries
from hardwon.clients.settings.file import setting

TITLE = "Gemini CLI"
NEXT_STEP = "Start `gemini` in this folder, not below it, and trust the folder if it asks."

_SETTINGS = FILES[0]
_ENTRIES = HookEntries(
    "gemini", tuple(KINDS), {"name": "hardwon", "type": "command", "timeout": TIMEOUT_SECONDS * 1000}
)


def home() -> Path:
    return user_folder("GEMINI_CLI_HOME", "") / ".gemini"


def in_use(root: Path) -> bool:
    return signs_of_use("gemini", root / ".gemini", root / "GEMINI.md", home())


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = server_command(program, shared=shared) if mcp else None
    return _ENTRIES.install(root, _SETTINGS, hook_command(program, "gemini", shared=shared), _SETTINGS, server)


def uninstall(root: Path) -> list[Path]:
    return _ENTRIES.uninstall(root, _SETTINGS)


def health(root: Path) -> Health:
    found = _ENTRIES.health(root, _SETTINGS)
    for folder in (root / ".gemini", home()) if found.installed else ():
        config = setting(folder / "settings.json", "hooksConfig")
        if isinstance(config, dict) and (config.get("enabled") is False or "hardwon" in str(config.get("disabled"))):
            found.problems.append(
                f'"hooksConfig" in {folder / "settings.json"} switches Hardwon off. Remove that setting.'
            )
    return found
