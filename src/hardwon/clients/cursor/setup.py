"""Registers Hardwon in Cursor."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.cursor import KINDS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import TIMEOUT_SECONDS, HookEntries

TITLE = "Cursor"
NEXT_STEP = ""

_HOOKS, _SERVERS = CLIENTS["cursor"].files[0], ".cursor/mcp.json"
HOOK_ENTRIES = HookEntries(
    "cursor", KINDS, {"timeout": TIMEOUT_SECONDS}, flat=True, grouped=True, notice_key="additional_context"
)


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {
        "session_id": "probe",
        "cwd": root,
        "hook_event_name": "preToolUse",
        "tool_name": "Shell",
        "tool_input": given,
        "workspace_roots": [root],
    }


def is_client_in_use(root: Path) -> bool:
    return has_signs_of_use("cursor-agent", root / ".cursor", root / ".cursorrules", client_config_folder("cursor"))


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    # It may start a server in the home folder.
    server = [*mcp_server_command(program, shared=shared), "-C", "${workspaceFolder}"] if mcp else None
    return HOOK_ENTRIES.install(root, _HOOKS, PROGRAM if shared else program, _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return HOOK_ENTRIES.uninstall(root, _HOOKS, _SERVERS)


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    path = client_config_folder("cursor") / "hooks.json" if is_global else root / _HOOKS
    return (
        [f"Cursor is reported to ignore {path} when it is a link. Replace it with a copy."] if path.is_symlink() else []
    )
