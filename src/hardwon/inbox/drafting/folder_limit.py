"""Limits a rule from a nested instruction file to that file's folder."""

import posixpath
import re
from typing import Any

from hardwon.guard.examples import Example, failing
from hardwon.model.entry import Entry
from hardwon.model.errors import BadInput
from hardwon.model.rule import SHORT_FORM, Rule
from hardwon.rules.fields import checked, shortened


def limited(rule: Rule, folder: str) -> Rule | None:
    """The rule's paths are read from `folder`, and its commands count only there. None if no field can say that."""
    if not (folder := folder.strip("/")):
        return rule
    if any(entry.kinds in (("tool",), ("reply",)) for entry in rule.entries):
        return None
    fields = {name: value for name, value in rule.fields.items() if name not in (*SHORT_FORM, "load")}
    fields["match"] = [_entry(entry, folder) for entry in rule.entries]
    fields["examples"] = {side: [_example(one, folder) for one in cases] for side, cases in rule.examples.items()}
    fields["scope"] = _globs(rule.scope, folder)
    try:
        found = Rule(rule.slug, rule.title, rule.body, shortened(checked(fields)))
    except BadInput:
        return None
    return None if failing(found) else found


def _entry(entry: Entry, folder: str) -> dict[str, Any]:
    fields = dict(entry.fields)
    runs = entry.kinds in (("command",), ("message",))
    # "Test before you commit" is about the edits in the folder, wherever the commit is made.
    counts_edits = entry.kinds == ("command",) and any(isinstance(one, str) for one in entry.values("requires"))
    if "paths" in fields or counts_edits or not runs:
        fields["paths"] = _globs(entry.values("paths"), folder)
    if "folder" in fields or (runs and not counts_edits):
        fields["folder"] = _globs(entry.values("folder"), folder)
    if "requires" in fields:
        fields["requires"] = [_requirement(one, folder) for one in fields["requires"]]
    return fields


def _requirement(required: Any, folder: str) -> Any:
    if not isinstance(required, dict):
        return required
    ((sort, given),) = required.items()
    if sort == "any":
        return {sort: [_requirement(one, folder) for one in given]}
    if sort not in ("read", "changed"):
        return required
    # The text may mean the folder's CHANGELOG.md or the project's, so either will do.
    named = given if isinstance(given, list) else [given]
    return {sort: [*named, *(glob for one in named if "/" in one for glob in _globs([one], folder) if glob != one)]}


def _globs(globs: list[str], folder: str) -> list[str]:
    """Limits globs to a folder, as a .gitignore there would read them. One that already starts with it is kept."""
    base = re.sub(r"[\[*?{]", r"[\g<0>]", folder)
    found = [f"{base}/**"] * all(glob.startswith("!") for glob in globs)
    for glob in globs:
        sign, name = "!" * glob.startswith("!"), glob.removeprefix("!")
        plain = name.removeprefix("./").lstrip("/")
        if f"{plain}/".startswith(f"{folder}/"):
            found.append(sign + base + (plain[len(folder) :] or "/**"))
        elif plain in ("", ".", "*", "**") and not name.startswith("/"):
            found.append(f"{sign}{base}/**")
        else:
            joined = posixpath.normpath(posixpath.join(base, "" if "/" in name.rstrip("/") else "**", plain))
            found.append(sign + joined + "/" * plain.endswith("/"))
    return found


def _example(example: Example, folder: str) -> Example:
    parts: dict[str, Any] = {"command": example} if isinstance(example, str) else dict(example)
    for key in parts.keys() & {"path", "read"} | ({"cwd"} if "command" in parts else set()):
        given = parts.get(key, "")
        if not f"{given}/".startswith(f"{folder}/"):
            parts[key] = posixpath.normpath(posixpath.join(folder, given))
    return parts
