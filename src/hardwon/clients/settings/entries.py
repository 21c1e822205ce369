"""Hardwon's entries under "hooks" and "mcpServers", in the shapes that most clients share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.clients.health import Health
from hardwon.clients.settings.command import is_ours, is_shared, program_of, program_problem, server_command
from hardwon.clients.settings.file import JsonSettings
from hardwon.clients.settings.jsonc import Route
from hardwon.model.errors import BadInput

TIMEOUT_SECONDS = 30
SERVER = "hardwon"


@dataclass(frozen=True)
class HookEntries:
    """`fields` stand beside the command, which is under `key`. `grouped` entries are wrapped in {"hooks": [...]}."""

    client: str
    events: tuple[str, ...]
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": TIMEOUT_SECONDS})
    key: str = "command"
    grouped: bool = True

    def add(self, settings: JsonSettings, command: str) -> None:
        for event in self.events:
            self.add_event(settings, event, command)

    def add_event(self, settings: JsonSettings, event: str, command: str) -> None:
        """An entry that is already there keeps its place, and one that the team shares is not made personal."""
        found = [(route, old) for route, old in self.find(settings) if route[1] == event]
        if not found:
            entry = {**self.fields, self.key: command}
            settings.put(("hooks", event), {"hooks": [entry]} if self.grouped else entry)
            return
        for route, _ in reversed(found[1:]):
            self._take(settings, route)
        route, old = found[0]
        if old != command and (is_shared(command) or not is_shared(old)):
            settings.document.replace((*route, self.key), command)

    def remove(self, settings: JsonSettings) -> None:
        for route, _ in reversed(list(self.find(settings))):
            self._take(settings, route)

    def find(self, settings: JsonSettings) -> Iterator[tuple[Route, str]]:
        events = settings.document.get("hooks")
        for event in events if isinstance(events, dict) else ():
            routes = _items(settings, ("hooks", event))
            if self.grouped:
                routes = [inner for route in routes for inner in _items(settings, (*route, "hooks"))]
            for route in routes:
                command = settings.document.get(*route, self.key)
                if is_ours(command, self.client):
                    yield route, command

    def health(self, root: Path, *names: str) -> Health:
        """Of the first of the named files that has entries."""
        unreadable = []
        for name in names:
            try:
                found = list(self.find(JsonSettings(root, name)))
            except BadInput as error:
                unreadable.append(error.message)
                continue
            if not found:
                continue
            programs = dict.fromkeys(program_of(command) for _, command in found)
            problems = [problem for program in programs if (problem := program_problem(program, self.client))]
            if missing := [event for event in self.events if all(route[1] != event for route, _ in found)]:
                problems.append(
                    f"{name} has no entry for {', '.join(missing)}. Run `hardwon init --agent {self.client}`."
                )
            return Health(True, unreadable + problems)
        return Health(False, unreadable)

    def _take(self, settings: JsonSettings, route: Route) -> None:
        alone = self.grouped and len(settings.document.get(*route[:-1])) == 1
        settings.take(route[:-2] if alone else route)


def add_server(settings: JsonSettings, program: str, *, shared: bool) -> None:
    command, *args = server_command(program, shared=shared)
    old = settings.document.get("mcpServers", SERVER)
    if not isinstance(old, dict):
        settings.put(("mcpServers",), {"command": command, "args": args}, SERVER)
    elif old.get("command") not in (command, "hardwon"):
        settings.put(("mcpServers", SERVER), command, "command")
        settings.put(("mcpServers", SERVER), args, "args")


def remove_server(settings: JsonSettings, section: str = "mcpServers") -> None:
    if settings.document.get(section, SERVER) is not None:
        settings.take((section, SERVER))


def mentioning_us(root: Path, *names: str) -> list[JsonSettings]:
    """The named files that may hold entries. A broken file that has none must not stop an uninstall."""
    found = []
    for name in names:
        try:
            found.append(JsonSettings(root, name))
        except BadInput:
            if (root / name).is_file() and b"hardwon" in (root / name).read_bytes():
                raise
    return found


def save_all(*files: JsonSettings) -> list[Path]:
    """The files that changed."""
    return [settings.path for settings in files if settings.save()]


def _items(settings: JsonSettings, route: Route) -> list[Route]:
    items = settings.document.get(*route)
    return [(*route, index) for index in range(len(items))] if isinstance(items, list) else []
