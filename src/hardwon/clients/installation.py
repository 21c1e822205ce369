"""Hardwon's entries in a client's user settings, and the health of all that the client would run in a project."""

import shutil
from dataclasses import replace
from pathlib import Path

from hardwon import clients
from hardwon.clients.claude import setup as claude
from hardwon.clients.codex import setup as codex
from hardwon.clients.folders import home_of
from hardwon.clients.health import Health
from hardwon.clients.settings.command import PROGRAM, program_problem

_HAS_PLUGIN = {"claude": claude.has_plugin, "codex": codex.has_plugin}


def is_present(name: str) -> bool:
    """Whether the user has this client, in whichever project."""
    return home_of(name).is_dir() or shutil.which({"cursor": "cursor-agent"}.get(name, name)) is not None


def install_global(name: str, program: str) -> list[Path]:
    entries = replace(clients.setup(name).ENTRIES, is_global=True)
    return entries.install(home_of(name), clients.user_settings(name)[1], program)


def uninstall_global(name: str) -> list[Path]:
    entries = replace(clients.setup(name).ENTRIES, is_global=True)
    return entries.uninstall(home_of(name), clients.user_settings(name)[1])


def global_health(name: str, root: Path) -> Health:
    setup = clients.setup(name)
    found = replace(setup.ENTRIES, is_global=True).health(home_of(name), clients.user_settings(name)[1])
    found.problems = found.problems + setup.obstacles(root, is_global=True) if found.installed else []
    return found


def health(name: str, root: Path) -> Health:
    found = clients.setup(name).health(root).joined(global_health(name, root))
    if not found.installed and name in _HAS_PLUGIN and _HAS_PLUGIN[name](root):
        return found.joined(Health(True, list(filter(None, [program_problem(PROGRAM, "")]))))
    return found
