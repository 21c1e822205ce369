"""Whether a client has entries of Hardwon's besides the one that is running. A client runs them all."""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.base.files import text_of
from hardwon.base.workspace import Checkout

# These also run the entries that were written for Claude Code.
_BORROWERS = ("cursor", "copilot")


def in_project(client: str, origin: str) -> bool:
    """Whether the client runs the project's entries in a conversation that began in `origin`."""
    return has_own(client, origin) or (client in _BORROWERS and has_own("claude", origin))


def has_own(client: str, origin: str) -> bool:
    if not origin or "\0" in origin:
        return False
    folders, checkout = [os.path.realpath(origin)], Checkout.find(origin)
    # Gemini CLI looks only where it was started, and so does Claude Code for shared entries.
    while client != "gemini" and (not checkout or folders[-1] != checkout.top):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            break
        folders.append(parent)
    if checkout and checkout.common != checkout.git and _reads_main_worktree(client, checkout.top):
        folders.append(os.path.dirname(checkout.common))
    paths = [os.path.join(folder, clients.FILES[client][0]) for folder in folders]
    paths += [os.path.join(origin, clients.FILES[client][1])] if client == "claude" else []
    return any("hardwon-hook" in text_of(path) for path in paths if path != _user_file(client))


def for_user(client: str) -> bool:
    text = text_of(_user_file(client))
    return "hardwon-hook" in text and clients.GLOBAL in text


def outranks(client: str, written_for: str, flag: str) -> bool:
    """Whether `client`, which runs a global or plugin entry, also runs a global one that comes before it."""
    if (flag == clients.PLUGIN or written_for != client) and for_user(client):
        return True
    return flag == clients.PLUGIN and client in _BORROWERS and for_user("claude")


def _reads_main_worktree(client: str, top: str) -> bool:
    return client == "claude" or (client == "codex" and os.path.isdir(os.path.join(top, ".codex")))


def _user_file(client: str) -> str:
    return os.path.join(*clients.user_settings(client))
