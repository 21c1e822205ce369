"""Reads `.hardwon/config.toml`."""

import difflib
import json
import os
import re
import tomllib
from typing import Any

from hardwon.base import files
from hardwon.base.config import Config
from hardwon.base.errors import BadInput, typo_warning
from hardwon.base.names import slugify
from hardwon.base.strings import first_conflict_marker_line
from hardwon.base.workspace import Workspace
from hardwon.guard import approved

MAX_BYTES = 64 * 1024
DEFAULTS: dict[str, Any] = {name: getattr(Config, name) for name in Config.__annotations__}
_AT_LEAST_ONE = ("promote_threshold", "staleness_window", "event_days", "call_days")
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list of text"}


def path(workspace: Workspace) -> str:
    return os.path.join(workspace.folder, "config.toml")


def read(workspace: Workspace) -> tuple[Config, list[str]]:
    """Returns the settings, and a warning for each key that Hardwon does not know. Raises BadInput."""
    return parse(read_text(workspace), workspace.relative(path(workspace)))


def read_text(workspace: Workspace) -> str:
    """Returns the config file's text, or its last approved text if an agent's command has weakened it."""
    if text := approved.pinned_versions(workspace).get(path(workspace)):
        return text
    if not os.path.isfile(path(workspace)):
        return ""
    try:
        if os.path.getsize(path(workspace)) > MAX_BYTES:
            raise ValueError(f"larger than {MAX_BYTES // 1024} KB")
        with open(path(workspace), encoding="utf-8-sig", newline="") as file:
            return file.read()
    except (ValueError, OSError) as error:
        raise BadInput("bad_config", f"{workspace.relative(path(workspace))}: {error}") from None


def parse(text: str, name: str) -> tuple[Config, list[str]]:
    try:
        if line := first_conflict_marker_line(text):
            raise BadInput("bad_config", f"{name}:{line}: an unresolved merge conflict")
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput("bad_config", f"{name}: {error}") from None
    values, warnings = {}, []
    for spelled, value in table.items():
        key = spelled.strip().lower().replace("-", "_")
        at = re.search(rf"(?m)^[ \t\[\"']*{re.escape(spelled)}", text)
        place = f"{name}:{text.count(chr(10), 0, at.start()) + 1 if at else 1}"
        if key not in DEFAULTS:
            near = difflib.get_close_matches(key, DEFAULTS, 1)
            warning = f"{place}: unknown key {spelled!r}"
            warnings.append(typo_warning(f"{warning}; did you mean {near[0]}?", near[0]) if near else warning)
            continue
        try:
            values[key] = validate_setting(key, value)
        except ValueError:
            least = {int: f", {int(key in _AT_LEAST_ONE)} or more", float: ", 0 or more"}.get(type(DEFAULTS[key]), "")
            expected = _EXPECTED[type(DEFAULTS[key])] + least
            raise BadInput("bad_config", f"{place}: {key} must be {expected}, not {value!r}") from None
    return Config(values), warnings


def is_weakened(old: Config, new: Config) -> bool:
    """Returns whether the new settings may stop or show less, or let rules be written without approval."""
    return (
        not set(old.wrappers) <= set(new.wrappers)
        or old.agent_handle not in ("", new.agent_handle)
        or new.budget < old.budget
        or (new.auto_promote and not old.auto_promote)
    )


def validate_setting(key: str, value: Any) -> Any:
    """Checks one setting, and returns it as its type. Raises ValueError.

    A quoted number or flag is accepted, and so is a single word for a list.
    """
    kind = type(DEFAULTS[key])
    if kind is bool:
        return bool(["false", "true"].index(str(value).strip().lower()))
    if kind in (int, float):
        number = kind(str(value))
        if not (key in _AT_LEAST_ONE) <= number < 1e9:
            raise ValueError(value)
        return number
    words = value if kind is list and isinstance(value, list) else [value]
    if not all(isinstance(word, str) for word in words):
        raise ValueError(value)
    words = [word.strip().upper() if "classification" in key else word.strip() for word in words]
    return words if kind is list else words[0]


SCAFFOLD = {
    "config.toml": """\
# Hardwon's settings. Every key is optional.
project = {project}  # its name on a team's server

# The defaults:
# budget = 1000            # tokens of rules shown at a time
# promote_threshold = 3    # sightings after which a lesson is promoted
# auto_promote = false     # let background work write rules that warn
# wrappers = []            # more programs that start another, such as "rtk"
""",
    "rules/README.md": """\
# Rules

Each Markdown file here is one rule for this project's coding agents. An edit takes effect on the next tool call.
Add one with `hardwon teach "never use npm, use pnpm"`, and retire one with `hardwon archive`.
""",
    "rules/_archived/.gitkeep": "",
    "brains/_archived/.gitkeep": "",
}


def missing_files(workspace: Workspace) -> list[str]:
    """Returns the files that `init` makes and this workspace lacks."""
    wanted = SCAFFOLD if workspace.captures else ()
    return [name for name in wanted if not os.path.lexists(os.path.join(workspace.folder, name))]


def create_missing(workspace: Workspace) -> list[str]:
    created = []
    for name in missing_files(workspace):
        path = os.path.join(workspace.folder, name)
        if not files.is_within(path, os.path.dirname(workspace.folder)):
            raise BadInput("outside_workspace", f"{workspace.relative(path)} leads out of the project")
        files.write_atomic(path, SCAFFOLD[name].format(project=json.dumps(slugify(os.path.basename(workspace.root)))))
        created.append(workspace.relative(path))
    return created
