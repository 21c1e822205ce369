"""Registers Hardwon in Gemini CLI's settings."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.gemini import KINDS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import TIMEOUT_SECONDS, HookEntries
from hardwon.clients.settings.file import read_setting

TITLE = "Gemini CLI"
NEXT_STEP = "Start `gemini` in this folder, not below it, and trust the folder if it asks."

_SETTINGS = CLIENTS["gemini"].files[0]
HOOK_ENTRIES = HookEntries("gemini", KINDS, {"name": "hardwon", "type": "command", "timeout": TIMEOUT_SECONDS * 1000})


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {
        "session_id": "probe",
        "cwd": root,
        "hook_event_name": "BeforeTool",
        "tool_name": "run_shell_command",
        "tool_input": given,
    }


def is_client_in_use(root: Path) -> bool:
    return has_signs_of_use("gemini", root / ".gemini", root / "GEMINI.md", client_config_folder("gemini"))


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = mcp_server_command(program, shared=shared) if mcp else None
    return HOOK_ENTRIES.install(root, _SETTINGS, PROGRAM if shared else program, _SETTINGS, server)


def uninstall(root: Path) -> list[Path]:
    return HOOK_ENTRIES.uninstall(root, _SETTINGS)


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    configs = {
        path: read_setting(path, "hooksConfig")
        for path in (root / _SETTINGS, client_config_folder("gemini") / "settings.json")
    }
    return [
        f'"hooksConfig" in {path} switches Hardwon off. Remove that setting.'
        for path, config in configs.items()
        if isinstance(config, dict) and (config.get("enabled") is False or "hardwon" in str(config.get("disabled")))
    ]
