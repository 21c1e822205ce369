"""Adds and removes Hardwon's entries: under "hooks" and "mcpServers", or as a JavaScript plugin."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from hardwon.base import system
from hardwon.base.errors import BadInput
from hardwon.clients import GLOBAL
from hardwon.clients.health import FixableProblem, InstallationHealth, PreToolHookEntry
from hardwon.clients.payload import string_list, text_field
from hardwon.clients.settings import command as shell
from hardwon.clients.settings.command import PROGRAM, hook_command, init_command, program_problem
from hardwon.clients.settings.file import JsonSettings, Route, SettingsFile, mentions_hardwon, read_setting

TIMEOUT_SECONDS = 30
SERVER = "hardwon"
_EVERY_TOOL = (None, "", "*", ".*")
_PROGRAM_LINE = re.compile(r'^const PROGRAM = ("(?:[^"\\\n]|\\["\\]|\\u[0-9a-f]{4})*")', re.MULTILINE)


@dataclass(frozen=True)
class HookEntries:
    """Adds, finds and removes Hardwon's command hooks in a client's settings.

    `events` maps the client's event names to Hardwon's kinds, with the session-start event first. Each hook holds its
    command under `key`, along with `fields`.
    """

    client: str
    events: dict[str, str]
    fields: dict[str, Any] = field(default_factory=lambda: {"type": "command", "timeout": TIMEOUT_SECONDS})
    key: str = "command"
    flat: bool = False  # the file has a version and lists entries under each event, not within {"hooks": [...]}
    names_event: bool = False  # as an argument
    grouped: bool = False  # Cursor appends a here-document, which must reach the program and not the last command
    # On Windows: the key of the command, and the shell that reads it. With no shell, the client takes `args`.
    windows: tuple[str, str] = ("command", "powershell")
    optional: tuple[str, ...] = ()  # events without which the guard still works
    notice_key: str = shell.TO_PERSON
    before_shared: str = ""  # begins a shared command
    is_global: bool = False

    def command_fields(self, program: str, event: str, quick: bool = True) -> dict[str, Any]:
        """Returns the settings fields that hold the hook's command.

        `program` is a path, or PROGRAM for a shared hook.
        """
        args = [self.client, *([event] if self.names_event else []), *([GLOBAL] if self.is_global else [])]
        notice_key = self.notice_key if event == next(iter(self.events)) else ""
        written = partial(
            shell.hook_command, program, *args, notice_key=notice_key, init_command=self._init_command(program)
        )
        line = (self.before_shared if program == PROGRAM else "") + written(quick=quick)
        found = {self.key: f"{{ {line}; }}" if self.grouped else line}
        key, windows_shell = self.windows
        if not windows_shell:  # shared entries go through Git Bash
            return {key: program, "args": args} if system.IS_WINDOWS and program != PROGRAM else found
        if system.IS_WINDOWS or (program == PROGRAM and key != self.key):
            found[key] = written(shell=windows_shell)
        return found

    def _command_line(self, entry: object) -> str:
        """Returns the command line that a hook entry runs on this operating system."""
        fields = entry if isinstance(entry, dict) else {}
        command = text_field(fields, *(self.windows[:1] if system.IS_WINDOWS else ()), self.key)
        return " ".join([command, *string_list(fields, "args")])

    def add(self, settings: JsonSettings, program: str) -> None:
        is_new = settings.document.get("hooks") is None
        was_shared = any(shell.is_team_hook_command(command) for _, command in self.find_hardwon_hooks(settings))
        for event in self.events:  # what the team shares is not made personal
            self._add_entry(settings, event, PROGRAM if was_shared else program)
        if self.flat and is_new and settings.document.get("version") is None:
            settings.set_or_append((), 1, "version")  # after "hooks", which tells `uninstall` that it is not the user's

    def _add_entry(self, settings: JsonSettings, event: str, program: str) -> None:
        """Adds the hook for one event to the settings, or updates it in place if it is already there."""
        found = [(route, old) for route, old in self.find_hardwon_hooks(settings) if route[1] == event]
        commands = self.command_fields(program, event)
        if not found:
            entry = self.fields | commands
            settings.set_or_append(("hooks", event), entry if self.flat else {"hooks": [entry]})
            return
        for route, _ in reversed(found[1:]):
            self._remove_entry(settings, route)
        route = found[0][0]
        for key, command in commands.items():
            if key not in settings.document.get(*route):
                settings.document.add(route, command, key)
            elif settings.document.get(*route, key) != command:
                settings.document.replace((*route, key), command)

    def install(
        self, root: Path, name: str, program: str, servers: str = "", server: list[str] | None = None
    ) -> list[Path]:
        """Writes the hooks, and optionally the MCP server, to their settings files.

        All files are parsed before any is written, so that an error changes nothing.
        """
        files = {file: JsonSettings(root, file) for file in ((name, servers) if server else (name,))}
        self.add(files[name], program)
        if server:
            _add_server(files[servers], server)
        for settings in files.values():
            settings.save()
        return [settings.path for settings in files.values()]

    def uninstall(self, root: Path, *names: str) -> list[Path]:
        files = [JsonSettings(root, name) for name in names if mentions_hardwon(root / name)]
        for settings in files:
            ends_in_version = list(settings.document.get())[-2:] == ["hooks", "version"]
            for route, _ in reversed(list(self.find_hardwon_hooks(settings))):
                self._remove_entry(settings, route)
            if settings.document.get("mcpServers", SERVER) is not None and not self.is_global:
                settings.remove_value(("mcpServers", SERVER))
            if ends_in_version and settings.document.get("hooks") is None:
                settings.remove_value(("version",))
        return [settings.path for settings in files if settings.save()]

    def find_hardwon_hooks(self, settings: JsonSettings) -> Iterator[tuple[Route, str]]:
        events = settings.document.get("hooks")
        for event in events if isinstance(events, dict) else ():
            routes = _array_item_routes(settings, ("hooks", event))
            if not self.flat:
                routes = [inner for route in routes for inner in _array_item_routes(settings, (*route, "hooks"))]
            for route in routes:
                command = self._command_line(settings.document.get(*route))
                if shell.is_hardwon_command(command, self.client, self.is_global):
                    yield route, command

    def health(self, root: Path, *names: str) -> InstallationHealth:
        """Checks Hardwon's hooks in the first of the named settings files that has any.

        Shared hooks in a later file are then not run, so they are not checked.
        """
        health = InstallationHealth(False)
        for name in names:
            try:
                settings = JsonSettings(root, name)
            except BadInput as error:
                health.problems.append(error.message)
                continue
            found = self._check_settings(settings, str(settings.path) if self.is_global else name)
            if health.installed:
                health.guards += [one for one in found.guards if not shell.is_team_hook_command(one.command)]
            else:
                health = health.merged_with(found)
        return health

    def _check_settings(self, settings: JsonSettings, name: str) -> InstallationHealth:
        entries = [
            (route, command, shell.program_in_command(command)) for route, command in self.find_hardwon_hooks(settings)
        ]
        if not entries:
            return InstallationHealth(False)
        programs = list(dict.fromkeys(program for _, _, program in entries))
        init_command = self._init_command(programs[0])
        health = InstallationHealth(
            True, list(filter(None, (shell.program_problem(program, init_command) for program in programs)))
        )
        missing = [event for event in self.events if all(route[1] != event for route, _, _ in entries)]
        absent, missing = ([one for one in missing if (one in self.optional) == side] for side in (True, False))
        for route, command, program in entries:
            event = str(route[1])
            is_current = any(
                command == self._command_line(self.command_fields(program, event, quick)) for quick in (True, False)
            )
            if self.events.get(event) == "before":
                health.guards.append(
                    PreToolHookEntry(settings.path, program, command if is_current else "", init_command)
                )
            elif not is_current:
                absent.append(event)
            matcher = settings.document.get(*(route if self.flat else route[:3]), "matcher")
            if self.events.get(event) == "before" and matcher not in _EVERY_TOOL:
                health.problems.append(f'{name} limits the guard to the tools {matcher!r}. Remove that "matcher".')
        if missing:
            health.problems.append(FixableProblem(f"{name} has no entry for {', '.join(missing)}", init_command))
        if absent:
            health.outdated.append(
                FixableProblem(f"{name} lacks the current entry for {', '.join(absent)}", init_command)
            )
        return health

    def _init_command(self, program: str) -> str:
        return shell.init_command(self.client, is_global=self.is_global, shared=program == PROGRAM)

    def _remove_entry(self, settings: JsonSettings, route: Route) -> None:
        alone = not self.flat and len(settings.document.get(*route[:-1])) == 1
        settings.remove_value(route[:-2] if alone else route)


def all_hooks_disabled(*paths: Path) -> list[str]:
    """Returns a problem if `disableAllHooks` is on. The first file that has the setting decides."""
    for path in paths:
        if (disabled := read_setting(path, "disableAllHooks")) is not None:
            return [f'{path} switches every hook off. Remove "disableAllHooks" from it.'] if disabled is True else []
    return []


def _add_server(settings: JsonSettings, server: list[str]) -> None:
    command, *args = server
    old = settings.document.get("mcpServers", SERVER)
    if not isinstance(old, dict):
        settings.set_or_append(("mcpServers",), {"command": command, "args": args}, SERVER)
        return
    if is_other := old.get("command") not in (command, "hardwon"):
        settings.set_or_append(("mcpServers", SERVER), command, "command")
    if (is_other or old.get("args") == args[:1]) and old.get("args") != args:
        settings.set_or_append(("mcpServers", SERVER), args, "args")


def _array_item_routes(settings: JsonSettings, route: Route) -> list[Route]:
    items = settings.document.get(*route)
    return [(*route, index) for index in range(len(items))] if isinstance(items, list) else []


@dataclass(frozen=True)
class PluginInstaller:
    """Installs and removes Hardwon as a JavaScript plugin, for clients that have no command hooks.

    It has the same methods as `HookEntries`. `manifests` are JSON files written next to the plugin.
    """

    client: str
    guard_event: str
    manifests: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_global: bool = False

    def install(self, root: Path, name: str, program: str) -> list[Path]:
        file, manifests = SettingsFile(root, name), self._manifest_files(root, name)
        registered = _registered_program(file)
        if file.original is not None and not registered:
            raise BadInput("settings_foreign", f"{file.path} was not written by Hardwon. Rename it and try again.")
        file.write(self._plugin_source(PROGRAM if registered == PROGRAM else program))
        for manifest in manifests:
            manifest.write(json.dumps(self.manifests[manifest.path.name], indent=2) + "\n")
        return [one.path for one in (file, *manifests)]

    def uninstall(self, root: Path, name: str) -> list[Path]:
        if not (mentions_hardwon(root / name) and _registered_program(file := SettingsFile(root, name))):
            return []
        return [
            one.path for one in (file, *self._manifest_files(root, name)) if one.original is not None and one.delete()
        ]

    def health(self, root: Path, name: str) -> InstallationHealth:
        try:
            file, manifests = SettingsFile(root, name), self._manifest_files(root, name)
        except BadInput as error:
            return InstallationHealth(False, [error.message])
        if not (program := _registered_program(file)):
            return InstallationHealth(False)
        init_command = self._init_command(program)
        command = hook_command(program, self.client, self.guard_event, *([GLOBAL] if self.is_global else []))
        health = InstallationHealth(True, guards=[PreToolHookEntry(file.path, program, command, init_command)])
        health.problems += filter(None, [program_problem(program, init_command)])
        health.problems += [
            FixableProblem(f"{one.path} is missing", init_command) for one in manifests if one.original is None
        ]
        if (file.original or "").splitlines() != self._plugin_source(program).splitlines():
            health.outdated.append(
                FixableProblem(f"{file.path} was edited, or is from an earlier Hardwon", init_command)
            )
        return health

    def _manifest_files(self, root: Path, name: str) -> list[SettingsFile]:
        return [SettingsFile(root, str(Path(name).with_name(one))) for one in self.manifests]

    def _init_command(self, program: str) -> str:
        return init_command(self.client, is_global=self.is_global, shared=program == PROGRAM)

    def _plugin_source(self, program: str) -> str:
        bridge = (files(__package__) / "bridge.js").read_text(encoding="utf-8")
        own = (files(f"hardwon.clients.{self.client}") / "plugin.js").read_text(encoding="utf-8")
        flags, init_command = json.dumps([GLOBAL] if self.is_global else []), json.dumps(self._init_command(program))
        bridge = bridge.replace("FLAGS = []", f"FLAGS = {flags}").replace('"hardwon init"', init_command)
        return bridge.replace(json.dumps(PROGRAM), json.dumps(program), 1) + "\n" + own


def _registered_program(file: SettingsFile) -> str:
    found = _PROGRAM_LINE.search(file.original or "")
    return str(json.loads(found[1])) if found and PROGRAM in found[1] else ""
