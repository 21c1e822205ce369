"""Registers Hardwon in Claude Code's settings."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.claude import KINDS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import HookEntries, all_hooks_disabled
from hardwon.clients.settings.file import read_setting

TITLE = "Claude Code"
NEXT_STEP = ""

_LOCAL, _SHARED, _SERVERS = CLIENTS["claude"].files[0], CLIENTS["claude"].files[1], ".mcp.json"
# Claude Code runs the hooks of both files, so the shared entries stand back for personal ones.
_UNLESS_LOCAL = f'grep -qs "hardwon-hook.* claude 2>" "${{CLAUDE_PROJECT_DIR:-.}}/{_LOCAL}" 2>/dev/null || '
HOOK_ENTRIES = HookEntries(
    "claude", KINDS, grouped=True, before_shared=_UNLESS_LOCAL, windows=("command", ""), optional=("SubagentStop",)
)


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {
        "session_id": "probe",
        "cwd": root,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": given,
    }


def is_client_in_use(root: Path) -> bool:
    return has_signs_of_use("claude", root / ".claude", root / "CLAUDE.md", client_config_folder("claude"))


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = mcp_server_command(program, shared=shared) if mcp else None
    return HOOK_ENTRIES.install(root, _SHARED if shared else _LOCAL, PROGRAM if shared else program, _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return HOOK_ENTRIES.uninstall(root, _LOCAL, _SHARED, _SERVERS)


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    return all_hooks_disabled(*_settings_files(root))


def has_plugin(root: Path) -> bool:
    plugins: dict[str, object] = {}
    for path in reversed(_settings_files(root)):
        plugins |= found if isinstance(found := read_setting(path, "enabledPlugins"), dict) else {}
    return any(name.startswith("hardwon@") and is_on is True for name, is_on in plugins.items())


def _settings_files(root: Path) -> list[Path]:
    return [root / _LOCAL, root / _SHARED, client_config_folder("claude") / "settings.json"]
