"""Cursor and Copilot CLI run Claude Code's hooks too, with payloads of their own."""

from __future__ import annotations

import os

from hardwon import clients

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.clients.payload import Json
    from hardwon.model.hook_event import HookEvent


def read(client: str, payload: Json) -> HookEvent | None:
    """Nothing if the client has entries of its own, which bring the same event."""
    hooks = clients.hooks(client)
    moment = hooks.read(payload, [])
    return None if moment is None or _registered(moment.origin or moment.cwd, hooks.FILES[0]) else moment


def _registered(folder: str, name: str) -> bool:
    while folder:
        try:
            with open(os.path.join(folder, name), "rb") as file:
                return b"hardwon-hook" in file.read()
        except (OSError, ValueError):
            parent = os.path.dirname(folder)
            folder = "" if parent == folder or os.path.exists(os.path.join(folder, ".git")) else parent
    return False
