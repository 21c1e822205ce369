"""Cursor and Copilot CLI run Claude Code's hooks too, and Codex its plugins, with payloads of their own."""

from __future__ import annotations

from hardwon import clients
from hardwon.clients import registered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json
    from hardwon.model.hook_event import HookEvent


def read(client: str, payload: Json, is_project_entry: bool) -> HookEvent | None:
    """Reads another client's payload. Returns None if that client has its own entries, which bring the same event."""
    moment = clients.hooks(client).read(payload, [])
    return None if moment and is_project_entry and registered.has_own(client, moment.origin or moment.cwd) else moment
