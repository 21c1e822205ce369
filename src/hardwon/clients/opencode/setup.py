"""Registering Hardwon in OpenCode."""

from pathlib import Path

from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health, signs_of_use
from hardwon.clients.opencode.hooks import FILES
from hardwon.clients.settings.command import server_command
from hardwon.clients.settings.entries import SERVER
from hardwon.clients.settings.file import JsonSettings, mentions_us
from hardwon.clients.settings.plugin import Plugin

TITLE = "OpenCode"
NEXT_STEP = ""

_PLUGIN = Plugin("opencode", FILES[0])
_CONFIGS = ("opencode.json", "opencode.jsonc")


def in_use(root: Path) -> bool:
    markers = [root / name for name in (".opencode", *_CONFIGS)]
    return signs_of_use("opencode", *markers, user_folder("XDG_CONFIG_HOME", ".config") / "opencode")


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    if not mcp:
        return [_PLUGIN.install(root, program, shared=shared)]
    config = JsonSettings(root, next((name for name in _CONFIGS if (root / name).exists()), _CONFIGS[0]))
    command = server_command(program, shared=shared)
    if config.document.get("mcp", SERVER, "command") not in (command, server_command(program, shared=True)):
        config.put(("mcp",), {"type": "local", "command": command}, SERVER)
    plugin = _PLUGIN.install(root, program, shared=shared)
    config.save()
    return [plugin, config.path]


def uninstall(root: Path) -> list[Path]:
    changed = _PLUGIN.uninstall(root)
    for config in [JsonSettings(root, name) for name in _CONFIGS if mentions_us(root / name)]:
        if config.document.get("mcp", SERVER) is not None:
            config.take(("mcp", SERVER))
            config.save()
            changed.append(config.path)
    return changed


def health(root: Path) -> Health:
    return _PLUGIN.health(root)
