"""A JavaScript plugin, for clients that have no command hooks. It passes events to hardwon-hook."""

import json
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from hardwon.clients.health import Health
from hardwon.clients.settings.command import PROGRAM, program_problem
from hardwon.clients.settings.file import SettingsFile, mentions_us
from hardwon.model.errors import BadInput

_PROGRAM_LINE = re.compile(r'^const PROGRAM = ("(?:[^"\\\n]|\\["\\]|\\u[0-9a-f]{4})*")', re.MULTILINE)


@dataclass(frozen=True)
class Plugin:
    client: str
    name: str

    def install(self, root: Path, program: str, *, shared: bool) -> Path:
        file = SettingsFile(root, self.name)
        registered = _registered(file)
        if file.original is not None and not registered:
            raise BadInput("settings_foreign", f"{file.path} was not written by Hardwon. Rename it and try again.")
        file.write(self._source(PROGRAM if shared or registered == PROGRAM else program))
        return file.path

    def uninstall(self, root: Path) -> list[Path]:
        if mentions_us(root / self.name) and _registered(file := SettingsFile(root, self.name)):
            file.delete()
            return [file.path]
        return []

    def health(self, root: Path) -> Health:
        try:
            file = SettingsFile(root, self.name)
        except BadInput as error:
            return Health(False, [error.message])
        if not (program := _registered(file)):
            return Health(False)
        problems = [program_problem(program, self.client)]
        if (file.original or "").splitlines() != self._source(program).splitlines():
            problems.append(f"{self.name} was changed or is out of date. Run `hardwon init --agent {self.client}`.")
        return Health(True, list(filter(None, problems)))

    def _source(self, program: str) -> str:
        bridge = (files(__package__) / "bridge.js").read_text(encoding="utf-8")
        own = (files(f"hardwon.clients.{self.client}") / "plugin.js").read_text(encoding="utf-8")
        return bridge.replace(json.dumps(PROGRAM), json.dumps(program), 1) + "\n" + own


def _registered(file: SettingsFile) -> str:
    found = _PROGRAM_LINE.search(file.original or "")
    return str(json.loads(found[1])) if found and PROGRAM in found[1] else ""
