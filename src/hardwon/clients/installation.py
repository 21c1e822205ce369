"""Installs the skill and the user-level entries, and lists which rules each client can enforce."""

import shutil
from dataclasses import replace
from fnmatch import fnmatchcase
from importlib.resources import files
from pathlib import Path

from hardwon import clients
from hardwon.base.rule import Entry, Rule
from hardwon.clients.claude import setup as claude
from hardwon.clients.codex import setup as codex
from hardwon.clients.health import Health, home_of
from hardwon.clients.settings.command import PROGRAM, program_problem
from hardwon.clients.settings.file import SettingsFile, mentions_us

_HAS_PLUGIN = {"claude": claude.has_plugin, "codex": codex.has_plugin}
_NOTE = "<!-- Written by `hardwon init` and removed by `hardwon uninstall`. Delete this line to keep your edits. -->"
TOPICS = {
    "command": "commands, commits, messages",
    "write": "writes",
    "read": "reads",
    "fetch": "`fetch`",
    "web_search": "`web_search`",
    "subagent": "`subagent`",
    "mcp": "MCP tools",
    "reply": "`reply`",
    "finish": "`finish`, unseen changes",
}
_CANNOT_HOLD = "it does not go on with a turn once a tool has run"
_NO_WEB = "it is not known to report its web tools to hooks"
# Why a client cannot enforce a rule on a topic. It can on all others.
GAPS = {
    "codex": {"web_search": "it is not known to report a web search to hooks"},
    "openclaw": {"reply": _CANNOT_HOLD, "finish": _CANNOT_HOLD},
    "cursor": {"fetch": _NO_WEB, "web_search": _NO_WEB, "mcp": "it does not name the server; write mcp:*:TOOL"},
}
# For the manual's table, where "yes" or "no" would mislead.
NOTES = {
    "codex": {"read": "by the shell", "fetch": "has none"},
    "opencode": {"reply": "follow-up", "finish": "follow-up"},
    "cursor": {"mcp": "by tool only"},
}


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


def skill_file(client: str) -> str:
    return f"{'.claude' if client == 'claude' else '.agents'}/skills/hardwon/SKILL.md"


def skill_text() -> str:
    return (files(__package__) / "skill" / "SKILL.md").read_text(encoding="utf-8")


def install_skill(root: Path, name: str) -> list[Path]:
    """Installs the skill for a client. A skill of the same name that is the user's own stays."""
    file = SettingsFile(root, name)
    if file.original is not None and _NOTE not in file.original:
        return []
    ours = f"{skill_text()}\n{_NOTE}\n"
    if (file.original or "").splitlines() != ours.splitlines():
        file.write(ours)
    return [file.path]


def uninstall_skill(root: Path, name: str) -> list[Path]:
    if mentions_us(root / name) and _NOTE in ((file := SettingsFile(root, name)).original or ""):
        file.delete()
        return [file.path]
    return []


def gaps(client: str, rule: Rule) -> list[str]:
    """Returns why some entry of the rule cannot be enforced in this client."""
    known = GAPS.get(client, {})
    return list(dict.fromkeys(known[topic] for entry in rule.entries for topic in _topics(entry) if topic in known))


def _topics(entry: Entry) -> list[str]:
    """Those in which clients differ."""
    globs = [glob.casefold() for glob in entry.values("tool")]
    named = [name for name in ("fetch", "web_search") if any(fnmatchcase(name, glob) for glob in globs if glob != "*")]
    names_server = any(glob.startswith("mcp:") and glob.split(":")[1] not in ("", "*") for glob in globs)
    return [*entry.kinds, *named, *["mcp"] * names_server]
