"""Hardwon's entries under "hooks" and "mcpServers", in the shapes that most clients share."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hardwon.clients.health import Health
from hardwon.clients.settings.command import is_ours, is_shared, program_of, program_problem
from hardwon.clients.settings.file import JsonSettings, mentions_us, setting
from hardwon.clients.settings.jsonc import Route
from hardwon.model.errors import BadInput

TIMEOUT_SECONDS = 30
SERVER = "hardwon"
EVENT = "<event>"  # in a command, stands for the name of the event


@dataclass(frozen=True)
class HookEntries:
    """`fields` stand beside the command, which is under `key`.

    A `flat` file has a version and lists entries under each event; the others wrap them in {"hooks": [...]}.
    """

    client: str
    events: tuple[str, ...]
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": TIMEOUT_SECONDS})
    key: str = "command"
    flat: bool = False

    def add(self, settings: JsonSettings, command: str) -> None:
        is_new = settings.document.get("hooks") is None
        for event in self.events:
            self._add(settings, event, command.replace(EVENT, event))
        if self.flat and is_new and settings.document.get("version") is None:
            settings.put((), 1, "version")  # after "hooks", which tells `uninstall` that it is not the user's

    def _add(self, settings: JsonSettings, event: str, command: str) -> None:
        """An entry that is already there keeps its place, and one that the team shares is not made personal."""
        found = [(route, old) for route, old in self.find(settings) if route[1] == event]
        if not found:
            entry = {**self.fields, self.key: command}
            settings.put(("hooks", event), entry if self.flat else {"hooks": [entry]})
            return
        for route, _ in reversed(found[1:]):
            self._take(settings, route)
        route, old = found[0]
        if old != command and (is_shared(command) or not is_shared(old)):
            settings.document.replace((*route, self.key), command)

    def install(
        self, root: Path, name: str, command: str, servers: str = "", server: list[str] | None = None
    ) -> list[Path]:
        """Add the hooks to one file and, if given, the MCP server to another or the same. Both are read first."""
        files = {file: JsonSettings(root, file) for file in ((name, servers) if server else (name,))}
        self.add(files[name], command)
        if server:
            _add_server(files[servers], server)
        for settings in files.values():
            settings.save()
        return [settings.path for settings in files.values()]

    def uninstall(self, root: Path, *names: str) -> list[Path]:
        files = [JsonSettings(root, name) for name in names if mentions_us(root / name)]
        for settings in files:
            ends_in_version = list(settings.document.get())[-2:] == ["hooks", "version"]
            for route, _ in reversed(list(self.find(settings))):
                self._take(settings, route)
            if settings.document.get("mcpServers", SERVER) is not None:
                settings.take(("mcpServers", SERVER))
            if ends_in_version and settings.document.get("hooks") is None:
                settings.take(("version",))
        return [settings.path for settings in files if settings.save()]

    def find(self, settings: JsonSettings) -> Iterator[tuple[Route, str]]:
        events = settings.document.get("hooks")
        for event in events if isinstance(events, dict) else ():
            routes = _items(settings, ("hooks", event))
            if not self.flat:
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
        alone = not self.flat and len(settings.document.get(*route[:-1])) == 1
        settings.take(route[:-2] if alone else route)


def all_hooks_disabled(*paths: Path) -> list[str]:
    """The first of the files to have the setting decides."""
    for path in paths:
        if (disabled := setting(path, "disableAllHooks")) is not None:
            return [f'{path} switches every hook off. Remove "disableAllHooks" from it.'] if disabled is True else []
    return []


def _add_server(settings: JsonSettings, server: list[str]) -> None:
    command, *args = server
    old = settings.document.get("mcpServers", SERVER)
    if not isinstance(old, dict):
        settings.put(("mcpServers",), {"command": command, "args": args}, SERVER)
    elif old.get("command") not in (command, "hardwon"):
        settings.put(("mcpServers", SERVER), command, "command")
        settings.put(("mcpServers", SERVER), args, "args")


def _items(settings: JsonSettings, route: Route) -> list[Route]:
    items = settings.document.get(*route)
    return [(*route, index) for index in range(len(items))] if isinstance(items, list) else []
