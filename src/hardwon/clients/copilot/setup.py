"""Registers Hardwon in Copilot CLI."""

from pathlib import Path

from hardwon.clients import CLIENTS
from hardwon.clients.copilot import KINDS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import TIMEOUT_SECONDS, HookEntries, all_hooks_disabled

TITLE = "GitHub Copilot CLI"
NEXT_STEP = "Start `copilot` here and trust the folder. Until then it skips the project's hooks."

_HOOKS, _SERVERS = CLIENTS["copilot"].files[0], ".github/mcp.json"
HOOK_ENTRIES = HookEntries(
    "copilot",
    KINDS,
    {"type": "command", "timeoutSec": TIMEOUT_SECONDS},
    "bash",
    flat=True,
    windows=("powershell", "powershell"),
    names_event=True,
    notice_key="additionalContext",
)


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {"sessionId": "probe", "cwd": root, "toolName": "bash", "toolArgs": given}


def is_client_in_use(root: Path) -> bool:
    return has_signs_of_use(
        "copilot", root / ".github/hooks", root / ".github/copilot-instructions.md", client_config_folder("copilot")
    )


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    server = mcp_server_command(program, shared=shared) if mcp else None
    return HOOK_ENTRIES.install(root, _HOOKS, PROGRAM if shared else program, _SERVERS, server)


def uninstall(root: Path) -> list[Path]:
    return HOOK_ENTRIES.uninstall(root, _HOOKS, _SERVERS)


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    project = root / ".github/copilot"
    return all_hooks_disabled(
        project / "settings.local.json", project / "settings.json", client_config_folder("copilot") / "settings.json"
    )
