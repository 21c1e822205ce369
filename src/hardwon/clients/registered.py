"""Finds a client's other Hardwon hook entries, so that an event is handled only once."""

from __future__ import annotations

import os

from hardwon import clients
from hardwon.base.files import text_or_empty
from hardwon.base.workspace import Checkout


def runs_project_hooks(client: str, origin: str) -> bool:
    """Returns whether the client runs a project-level Hardwon hook in a conversation that began in `origin`."""
    other = clients.CLIENTS[client].also_runs
    return has_project_hook(client, origin) or (bool(other) and has_project_hook(other, origin))


def has_project_hook(client: str, origin: str) -> bool:
    if not origin or "\0" in origin:
        return False
    folders, checkout = [os.path.realpath(origin)], Checkout.find(origin)
    facts = clients.CLIENTS[client]
    while facts.looks_upwards and (not checkout or folders[-1] != checkout.top):
        if (parent := os.path.dirname(folders[-1])) == folders[-1]:
            break
        folders.append(parent)
    is_linked = checkout is not None and checkout.common != checkout.git
    if checkout and is_linked and facts.main_worktree_if and os.path.isdir(f"{checkout.top}/{facts.main_worktree_if}"):
        folders.append(os.path.dirname(checkout.common))
    paths = [os.path.join(folder, facts.files[0]) for folder in folders]
    paths += [os.path.join(origin, facts.start_folder_file)] if facts.start_folder_file else []
    return any("hardwon-hook" in text_or_empty(path) for path in paths if path != _user_settings_path(client))


def has_global_hooks(client: str) -> bool:
    text = text_or_empty(_user_settings_path(client))
    return "hardwon-hook" in text and clients.GLOBAL in text


def is_handled_by_other_hook(client: str, written_for: str, flag: str) -> bool:
    """Returns whether another global Hardwon hook already handles this client's events, so this one should not."""
    if (flag == clients.PLUGIN or written_for != client) and has_global_hooks(client):
        return True
    other = clients.CLIENTS[client].also_runs
    return flag == clients.PLUGIN and bool(other) and has_global_hooks(other)


def _user_settings_path(client: str) -> str:
    return os.path.join(*clients.user_settings_location(client))
