"""Whether the user has let Codex run Hardwon's hooks. This only reads: the approval is theirs to give."""

import hashlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

from hardwon.clients.payload import table
from hardwon.clients.settings.file import JsonSettings
from hardwon.clients.settings.jsonc import Route
from hardwon.model import system


def problems(hooks: JsonSettings, routes: list[Route], home: Path, root: Path) -> list[str]:
    user, project = config(home), config(root / ".codex")
    features = table(user, "features") | table(project, "features")
    found = []
    if features.get("hooks", features.get("codex_hooks")) is False:
        found.append("Hooks are switched off under [features] in Codex's config.toml. Remove that line.")
    if hooks.root != home and not _trusted(root, table(user, "projects")):
        found.append("Codex does not trust this folder yet, so it skips its hooks. Start `codex` here and trust it.")
    states = table(table(user, "hooks"), "state")
    if waiting := [str(route[1]) for route in routes if not _approved(hooks, route, states)]:
        found.append(
            f"Codex skips hooks that are not approved as they now stand ({', '.join(waiting)}). "
            "Start `codex` here and approve them with /hooks."
        )
    return found


def config(folder: Path) -> dict[str, Any]:
    try:
        return tomllib.loads((folder / "config.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _trusted(root: Path, projects: dict[str, Any]) -> bool:
    folders = [root, root.resolve(), *_main_checkout(root)]
    return any(table(projects, str(folder)).get("trust_level") == "trusted" for folder in folders)


def _main_checkout(root: Path) -> list[Path]:
    """Finds the repository's main worktree. Codex trusts a repository as a whole, from any folder or worktree of it."""
    marker = next((folder / ".git" for folder in (root, *root.parents) if (folder / ".git").exists()), None)
    if marker is None or marker.is_dir():
        return [marker.parent] if marker else []
    return [Path(marker.read_text(errors="replace").removeprefix("gitdir: ").partition("/.git/worktrees/")[0])]


def _approved(hooks: JsonSettings, route: Route, states: dict[str, Any]) -> bool:
    _, event, group, _, position = route
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", str(event)).lower()
    identity = {"event_name": name, **hooks.document.get(*route[:3])}
    entry = {"async": False, **hooks.document.get(*route)}
    on_windows = entry.pop("commandWindows", None)  # only the command for this system is approved
    identity["hooks"] = [entry | ({"command": on_windows} if on_windows and system.IS_WINDOWS else {})]
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = f"sha256:{hashlib.sha256(canonical.encode(errors='replace')).hexdigest()}"
    recorded = [table(states, f"{path}:{name}:{group}:{position}") for path in (hooks.path, hooks.path.resolve())]
    return any(state.get("trusted_hash") == digest and state.get("enabled") is not False for state in recorded)
