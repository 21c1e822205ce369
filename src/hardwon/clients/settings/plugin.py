"""A JavaScript plugin, for clients that have no command hooks. It passes events to hardwon-hook."""

import json
import re
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from hardwon.clients import GLOBAL
from hardwon.clients.health import Guard, Health
from hardwon.clients.settings.command import PROGRAM, hook_command, init_command, program_problem
from hardwon.clients.settings.file import SettingsFile, mentions_us
from hardwon.model.errors import BadInput

_PROGRAM_LINE = re.compile(r'^const PROGRAM = ("(?:[^"\\\n]|\\["\\]|\\u[0-9a-f]{4})*")', re.MULTILINE)


@dataclass(frozen=True)
class Plugin:
    """It has the methods of HookEntries. `manifests` are JSON files that stand beside it."""

    client: str
    guard_event: str
    manifests: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_global: bool = False

    def install(self, root: Path, name: str, program: str) -> list[Path]:
        file, manifests = SettingsFile(root, name), self._manifests(root, name)
        registered = _registered(file)
        if file.original is not None and not registered:
            raise BadInput("settings_foreign", f"{file.path} was not written by Hardwon. Rename it and try again.")
        file.write(self._source(PROGRAM if registered == PROGRAM else program))
        for manifest in manifests:
            manifest.write(json.dumps(self.manifests[manifest.path.name], indent=2) + "\n")
        return [one.path for one in (file, *manifests)]

    def uninstall(self, root: Path, name: str) -> list[Path]:
        if not (mentions_us(root / name) and _registered(file := SettingsFile(root, name))):
            return []
        return [one.path for one in (file, *self._manifests(root, name)) if one.original is not None and one.delete()]

    def health(self, root: Path, name: str) -> Health:
        try:
            file, manifests = SettingsFile(root, name), self._manifests(root, name)
        except BadInput as error:
            return Health(False, [error.message])
        if not (program := _registered(file)):
            return Health(False)
        mend = self._mend(program)
        command = hook_command(program, self.client, self.guard_event, *[GLOBAL] * self.is_global)
        health = Health(True, guards=[Guard(file.path, program, command, mend)])
        health.problems += filter(None, [program_problem(program, mend)])
        health.problems += [f"{one.path} is missing. Run `{mend}`." for one in manifests if one.original is None]
        if (file.original or "").splitlines() != self._source(program).splitlines():
            health.outdated.append(f"{file.path} was edited, or is from an earlier Hardwon. Run `{mend}`.")
        return health

    def _manifests(self, root: Path, name: str) -> list[SettingsFile]:
        return [SettingsFile(root, str(Path(name).with_name(one))) for one in self.manifests]

    def _mend(self, program: str) -> str:
        return init_command(self.client, is_global=self.is_global, shared=program == PROGRAM)

    def _source(self, program: str) -> str:
        bridge = (files(__package__) / "bridge.js").read_text(encoding="utf-8")
        own = (files(f"hardwon.clients.{self.client}") / "plugin.js").read_text(encoding="utf-8")
        flags, mend = json.dumps([GLOBAL] * self.is_global), json.dumps(self._mend(program))
        bridge = bridge.replace("FLAGS = []", f"FLAGS = {flags}").replace('"hardwon init"', mend)
        return bridge.replace(json.dumps(PROGRAM), json.dumps(program), 1) + "\n" + own


def _registered(file: SettingsFile) -> str:
    found = _PROGRAM_LINE.search(file.original or "")
    return str(json.loads(found[1])) if found and PROGRAM in found[1] else ""
