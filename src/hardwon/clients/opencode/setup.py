"""Registers Hardwon in OpenCode."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import SERVER, PluginInstaller
from hardwon.clients.settings.file import JsonSettings, mentions_hardwon

TITLE = "OpenCode"
NEXT_STEP = ""

HOOK_ENTRIES = PluginInstaller("opencode", "tool.execute.before")
_PLUGIN = CLIENTS["opencode"].files[0]
_CONFIGS = ("opencode.json", "opencode.jsonc")


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {"sessionID": "probe", "directory": root, "input": {"tool": "bash"}, "output": {"args": given}}


def is_client_in_use(root: Path) -> bool:
    markers = [root / name for name in (".opencode", *_CONFIGS)]
    return has_signs_of_use("opencode", *markers, client_config_folder("opencode"))


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    if not mcp:
        return HOOK_ENTRIES.install(root, _PLUGIN, PROGRAM if shared else program)
    config = JsonSettings(root, next((name for name in _CONFIGS if (root / name).exists()), _CONFIGS[0]))
    command = mcp_server_command(program, shared=shared)
    if config.document.get("mcp", SERVER, "command") not in (command, mcp_server_command(program, shared=True)):
        config.set_or_append(("mcp",), {"type": "local", "command": command}, SERVER)
    plugin = HOOK_ENTRIES.install(root, _PLUGIN, PROGRAM if shared else program)
    config.save()
    return [*plugin, config.path]


def uninstall(root: Path) -> list[Path]:
    changed = HOOK_ENTRIES.uninstall(root, _PLUGIN)
    for config in [JsonSettings(root, name) for name in _CONFIGS if mentions_hardwon(root / name)]:
        if config.document.get("mcp", SERVER) is not None:
            config.remove_value(("mcp", SERVER))
            config.save()
            changed.append(config.path)
    return changed


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    return []
