"""Hardwon's MCP server in a project's .codex/config.toml."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit

from hardwon.clients.payload import table
from hardwon.clients.settings.entries import SERVER
from hardwon.clients.settings.file import SettingsFile

NAME = ".codex/config.toml"


class CodexConfig(SettingsFile):
    def __init__(self, root: Path) -> None:
        super().__init__(root, NAME)
        whole = self.original or ""
        self._text = whole.removeprefix("\ufeff")
        self._mark = whole[: len(whole) - len(self._text)]
        try:
            self._server = _server(self._text)
        except tomllib.TOMLDecodeError as error:
            raise self.unreadable(f"not valid TOML: {error}") from error

    def add_server(self, command: list[str]) -> None:
        if self._server.get("command") in (command[0], "hardwon"):
            return
        entry = {"command": command[0], "args": command[1:]}
        text = self._text + self._block(entry, first=not self._text)
        try:
            _server(text)
        except tomllib.TOMLDecodeError:  # the table is already there, or the servers are written inline
            document: Any = tomlkit.parse(self._text)
            document["mcp_servers"].setdefault(SERVER, {}).update(entry)
            text = tomlkit.dumps(document)
        self.write(self._mark + text)

    def remove_server(self) -> bool:
        if not self._server:
            return False
        if self._text == self._block(self._server, first=True) and not (self._mark or self.path.is_symlink()):
            return self.delete()
        if self._text.endswith(block := self._block(self._server, first=False)):
            return self.write(self._mark + self._text.removesuffix(block))
        document: Any = tomlkit.parse(self._text)
        del document["mcp_servers"][SERVER]
        return self.write(self._mark + tomlkit.dumps(document))

    def _block(self, entry: dict[str, Any], *, first: bool) -> str:
        block = ("" if first else "\n") + tomlkit.dumps({"mcp_servers": {SERVER: entry}})
        return block.replace("\n", "\r\n") if "\r\n" in self._text else block


def _server(text: str) -> dict[str, Any]:
    return table(table(tomllib.loads(text), "mcp_servers"), SERVER)
