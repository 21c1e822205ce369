"""Installs Hardwon's plugin in an OpenClaw workspace. The user must then switch it on."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.health import client_config_folder
from hardwon.clients.settings.command import PROGRAM
from hardwon.clients.settings.entries import PluginInstaller
from hardwon.clients.settings.file import read_setting

TITLE = "OpenClaw"
NEXT_STEP = (
    "Run `openclaw plugins enable hardwon` and "
    "`openclaw config set plugins.entries.hardwon.hooks.allowConversationAccess true`, then restart the gateway."
)

_PLUGIN = CLIENTS["openclaw"].files[0]
_MANIFESTS: dict[str, dict[str, object]] = {
    "openclaw.plugin.json": {
        "id": "hardwon",
        "name": "Hardwon",
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
        "configSchema": {"type": "object", "additionalProperties": False},
    },
    "package.json": {
        "name": "hardwon",
        "version": "1.0.0",
        "type": "module",
        "openclaw": {"extensions": ["./index.js"]},
    },
}
HOOK_ENTRIES = PluginInstaller("openclaw", "before_tool_call", _MANIFESTS)


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {"event": {"toolName": "exec", "params": given}, "ctx": {"workspaceDir": root}}


def is_client_in_use(root: Path) -> bool:
    """Returns whether the folder is an OpenClaw workspace, the only place where it loads a project's plugins."""
    return (
        (root / ".openclaw").is_dir() or (root / "SOUL.md").exists() or root.parent == client_config_folder("openclaw")
    )


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    """Installs the plugin. `mcp` changes nothing: OpenClaw has no MCP settings for one workspace."""
    return HOOK_ENTRIES.install(root, _PLUGIN, PROGRAM if shared else program)


def uninstall(root: Path) -> list[Path]:
    return HOOK_ENTRIES.uninstall(root, _PLUGIN)


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    config, entry = client_config_folder("openclaw") / "openclaw.json", ("plugins", "entries", "hardwon")
    granted = read_setting(config, *entry, "enabled") and read_setting(
        config, *entry, "hooks", "allowConversationAccess"
    )
    if granted and read_setting(config, "plugins", "enabled") is not False:
        return []
    return [f"{config} does not show the plugin as switched on. {NEXT_STEP}"]
