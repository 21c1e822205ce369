"""Putting Hardwon's plugin in an OpenClaw workspace. Switching it on is the user's decision."""

import json
from pathlib import Path

from hardwon.clients.folders import user_folder
from hardwon.clients.health import Health
from hardwon.clients.openclaw.hooks import FILES
from hardwon.clients.settings.file import SettingsFile, setting
from hardwon.clients.settings.plugin import Plugin

TITLE = "OpenClaw"
NEXT_STEP = (
    "Run `openclaw plugins enable hardwon` and "
    "`openclaw config set plugins.entries.hardwon.hooks.allowConversationAccess true`, then restart the gateway."
)

_PLUGIN = Plugin("openclaw", FILES[0])
_MANIFESTS = {
    FILES[1]: {
        "id": "hardwon",
        "name": "Hardwon",
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
        "configSchema": {"type": "object", "additionalProperties": False},
    },
    FILES[2]: {"name": "hardwon", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}},
}


def in_use(root: Path) -> bool:
    """Only in a workspace: OpenClaw loads a project's plugins nowhere else."""
    return (root / ".openclaw").is_dir() or (root / "SOUL.md").exists() or root.parent == _home()


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    """`mcp` changes nothing: OpenClaw has no MCP settings for one workspace."""
    manifests = [SettingsFile(root, name) for name in _MANIFESTS]
    plugin = _PLUGIN.install(root, program, shared=shared)
    for file, fields in zip(manifests, _MANIFESTS.values(), strict=True):
        file.write(json.dumps(fields, indent=2) + "\n")
    return [plugin, *(file.path for file in manifests)]


def uninstall(root: Path) -> list[Path]:
    changed = _PLUGIN.uninstall(root)
    for name in _MANIFESTS:
        if changed and (root / name).is_file():
            SettingsFile(root, name).delete()
            changed.append(root / name)
    return changed


def health(root: Path) -> Health:
    found = _PLUGIN.health(root)
    if not found.installed:
        return found
    if missing := [name for name in _MANIFESTS if not (root / name).is_file()]:
        found.problems.append(f"{', '.join(missing)} is missing. Run `hardwon init --agent openclaw`.")
    config, entry = _home() / "openclaw.json", ("plugins", "entries", "hardwon")
    granted = setting(config, *entry, "enabled") and setting(config, *entry, "hooks", "allowConversationAccess")
    if not granted or setting(config, "plugins", "enabled") is False:
        found.problems.append(f"{config} does not show the plugin as switched on. {NEXT_STEP}")
    return found


def _home() -> Path:
    return user_folder("OPENCLAW_STATE_DIR", ".openclaw")
