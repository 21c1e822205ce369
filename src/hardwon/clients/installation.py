"""Installs the skill and the user-level entries, and lists which rules each client can enforce."""

import shutil
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib.resources import files
from pathlib import Path

from hardwon import clients
from hardwon.base.rule import Entry, Rule
from hardwon.clients.health import InstallationHealth, client_config_folder
from hardwon.clients.settings.command import PROGRAM, program_problem
from hardwon.clients.settings.file import SettingsFile, mentions_hardwon

_NOTE = "<!-- Written by `hardwon init` and removed by `hardwon uninstall`. Delete this line to keep your edits. -->"


def is_client_installed(name: str) -> bool:
    """Returns whether the client is installed for this user."""
    return client_config_folder(name).is_dir() or shutil.which(clients.CLIENTS[name].program or name) is not None


def install_global(name: str, program: str) -> list[Path]:
    entries = replace(clients.setup_module(name).HOOK_ENTRIES, is_global=True)
    return entries.install(client_config_folder(name), clients.user_settings_location(name)[1], program)


def uninstall_global(name: str) -> list[Path]:
    entries = replace(clients.setup_module(name).HOOK_ENTRIES, is_global=True)
    return entries.uninstall(client_config_folder(name), clients.user_settings_location(name)[1])


def project_health(name: str, root: Path) -> InstallationHealth:
    """Checks a client's Hardwon hooks in a project, and any settings that would keep them from running."""
    setup, facts = clients.setup_module(name), clients.CLIENTS[name]
    found = setup.HOOK_ENTRIES.health(root, *filter(None, (facts.files[0], facts.start_folder_file)))
    found.problems += setup.settings_problems(root) if found.installed else []
    return found


def global_health(name: str, root: Path) -> InstallationHealth:
    setup = clients.setup_module(name)
    found = replace(setup.HOOK_ENTRIES, is_global=True).health(
        client_config_folder(name), clients.user_settings_location(name)[1]
    )
    found.problems = found.problems + setup.settings_problems(root, is_global=True) if found.installed else []
    return found


def combined_health(name: str, root: Path) -> InstallationHealth:
    found = project_health(name, root).merged_with(global_health(name, root))
    has_plugin = getattr(clients.setup_module(name), "has_plugin", None)
    if not found.installed and has_plugin and has_plugin(root):
        return found.merged_with(InstallationHealth(True, list(filter(None, [program_problem(PROGRAM, "")]))))
    return found


def skill_file(client: str) -> str:
    return f"{clients.CLIENTS[client].skills}/hardwon/SKILL.md"


def skill_text() -> str:
    return (files(__package__) / "skill" / "SKILL.md").read_text(encoding="utf-8")


def install_skill(root: Path, name: str) -> list[Path]:
    """Installs Hardwon's skill file for a client, unless the user has written a skill of the same name."""
    file = SettingsFile(root, name)
    if file.original is not None and _NOTE not in file.original:
        return []
    ours = f"{skill_text()}\n{_NOTE}\n"
    if (file.original or "").splitlines() != ours.splitlines():
        file.write(ours)
    return [file.path]


def uninstall_skill(root: Path, name: str) -> list[Path]:
    if mentions_hardwon(root / name) and _NOTE in ((file := SettingsFile(root, name)).original or ""):
        file.delete()
        return [file.path]
    return []


def enforcement_gaps(client: str, rule: Rule) -> list[str]:
    """Returns the reasons why a client cannot fully enforce a rule, such as having no hook for file reads."""
    known = dict(clients.CLIENTS[client].gaps)
    return list(
        dict.fromkeys(known[topic] for entry in rule.entries for topic in _watched_call_kinds(entry) if topic in known)
    )


def _watched_call_kinds(entry: Entry) -> list[str]:
    """Returns the kinds of call that a rule's entry watches, to compare with those that a client reports."""
    globs = [glob.casefold() for glob in entry.values("tool")]
    named = [name for name in ("fetch", "web_search") if any(fnmatchcase(name, glob) for glob in globs if glob != "*")]
    names_server = any(glob.startswith("mcp:") and glob.split(":")[1] not in ("", "*") for glob in globs)
    return [*entry.kinds, *named, *(["mcp"] if names_server else [])]
