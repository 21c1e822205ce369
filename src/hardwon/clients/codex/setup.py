"""Registers Hardwon's hooks and MCP server in Codex. It checks, but never grants, the user's approval of the hooks."""

import hashlib
import json
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from hardwon.base import system
from hardwon.clients import CLIENTS
from hardwon.clients.codex import KINDS
from hardwon.clients.health import client_config_folder, has_signs_of_use
from hardwon.clients.payload import object_field
from hardwon.clients.settings.command import PROGRAM, mcp_server_command
from hardwon.clients.settings.entries import SERVER, HookEntries
from hardwon.clients.settings.file import JsonSettings, Route, SettingsFile, mentions_hardwon

TITLE = "Codex"
NEXT_STEP = "Start `codex` here, trust the folder and approve Hardwon's hooks (/hooks). Until then Codex skips them."
_HOOKS = CLIENTS["codex"].files[0]
HOOK_ENTRIES = HookEntries("codex", KINDS, windows=("commandWindows", "cmd"))
NAME = ".codex/config.toml"


def sample_hook_payload(root: str, command: str) -> dict[str, object]:
    given = {"command": command}
    return {
        "session_id": "probe",
        "cwd": root,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": given,
    }


def is_client_in_use(root: Path) -> bool:
    return has_signs_of_use("codex", root / ".codex", client_config_folder("codex"))


def install(root: Path, program: str, *, shared: bool = False, mcp: bool = False) -> list[Path]:
    settings = JsonSettings(root, _HOOKS)
    HOOK_ENTRIES.add(settings, PROGRAM if shared else program)
    if mcp:
        CodexConfig(root).add_server(mcp_server_command(program, shared=shared))
    settings.save()
    return [settings.path, root / NAME] if mcp else [settings.path]


def uninstall(root: Path) -> list[Path]:
    changed = HOOK_ENTRIES.uninstall(root, _HOOKS)
    if mentions_hardwon(root / NAME) and CodexConfig(root).remove_server():
        changed.append(root / NAME)
    return changed


def settings_problems(root: Path, is_global: bool = False) -> list[str]:
    settings = JsonSettings(client_config_folder("codex"), "hooks.json") if is_global else JsonSettings(root, _HOOKS)
    routes = [route for route, _ in replace(HOOK_ENTRIES, is_global=is_global).find_hardwon_hooks(settings)]
    return _approval_problems(settings, routes, client_config_folder("codex"), root)


def has_plugin(root: Path) -> bool:
    plugins = object_field(read_user_config(client_config_folder("codex")), "plugins")
    return any(
        name.startswith("hardwon@") and object_field(plugins, name).get("enabled") is not False for name in plugins
    )


def _approval_problems(hooks: JsonSettings, routes: list[Route], home: Path, root: Path) -> list[str]:
    user, project = read_user_config(home), read_user_config(root / ".codex")
    features = object_field(user, "features") | object_field(project, "features")
    found = []
    if features.get("hooks", features.get("codex_hooks")) is False:
        found.append("Hooks are switched off under [features] in Codex's config.toml. Remove that line.")
    if hooks.root != home and not _is_trusted(root, object_field(user, "projects")):
        found.append("Codex does not trust this folder yet, so it skips its hooks. Start `codex` here and trust it.")
    states = object_field(object_field(user, "hooks"), "state")
    if waiting := [str(route[1]) for route in routes if not _is_approved(hooks, route, states)]:
        found.append(
            f"Codex skips hooks that are not approved as they now stand ({', '.join(waiting)}). "
            "Start `codex` here and approve them with /hooks."
        )
    return found


def read_user_config(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _is_trusted(root: Path, projects: dict[str, Any]) -> bool:
    folders = [root, root.resolve(), *_main_checkout(root)]
    return any(object_field(projects, str(folder)).get("trust_level") == "trusted" for folder in folders)


def _main_checkout(root: Path) -> list[Path]:
    """Finds the repository's main worktree. Codex trusts a repository as a whole, from any folder or worktree of it."""
    marker = next((folder / ".git" for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if marker is None or marker.is_dir():
        return [marker.parent] if marker else []
    return [Path(marker.read_text(errors="replace").removeprefix("gitdir: ").partition("/.git/worktrees/")[0])]


def _is_approved(hooks: JsonSettings, route: Route, states: dict[str, Any]) -> bool:
    _, event, group, _, position = route
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", str(event)).lower()
    identity = {"event_name": name, **hooks.document.get(*route[:3])}
    entry = {"async": False, **hooks.document.get(*route)}
    on_windows = entry.pop("commandWindows", None)  # only the command for this system is approved
    identity["hooks"] = [entry | ({"command": on_windows} if on_windows and system.IS_WINDOWS else {})]
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"
    recorded = [
        object_field(states, f"{path}:{name}:{group}:{position}") for path in (hooks.path, hooks.path.resolve())
    ]
    return any(state.get("trusted_hash") == digest and state.get("enabled") is not False for state in recorded)


class CodexConfig(SettingsFile):
    def __init__(self, root: Path) -> None:
        super().__init__(root, NAME)
        whole = self.original or ""
        self._text = whole.removeprefix("\ufeff")
        self._mark = whole[: len(whole) - len(self._text)]
        try:
            self._server = _parse_mcp_server_entry(self._text)
        except tomllib.TOMLDecodeError as error:
            raise self.unreadable_error(f"not valid TOML: {error}") from error

    def add_server(self, command: list[str]) -> None:
        if self._server.get("command") in (command[0], "hardwon"):
            return
        entry = {"command": command[0], "args": command[1:]}
        text = self._text + self._mcp_server_toml(entry, first=not self._text)
        try:
            _parse_mcp_server_entry(text)
        except tomllib.TOMLDecodeError:  # the table is already there, or the servers are written inline
            document: Any = tomlkit.parse(self._text)
            document["mcp_servers"].setdefault(SERVER, {}).update(entry)
            text = tomlkit.dumps(document)
        self.write(self._mark + text)

    def remove_server(self) -> bool:
        if not self._server:
            return False
        if self._text == self._mcp_server_toml(self._server, first=True) and not (self._mark or self.path.is_symlink()):
            return self.delete()
        if self._text.endswith(block := self._mcp_server_toml(self._server, first=False)):
            return self.write(self._mark + self._text.removesuffix(block))
        document: Any = tomlkit.parse(self._text)
        del document["mcp_servers"][SERVER]
        return self.write(self._mark + tomlkit.dumps(document))

    def _mcp_server_toml(self, entry: dict[str, Any], *, first: bool) -> str:
        block = ("" if first else "\n") + tomlkit.dumps({"mcp_servers": {SERVER: entry}})
        return block.replace("\n", "\r\n") if "\r\n" in self._text else block


def _parse_mcp_server_entry(text: str) -> dict[str, Any]:
    return object_field(object_field(tomllib.loads(text), "mcp_servers"), SERVER)
