"""Reads the value of `match`: checks each entry, and brings it to one spelling."""

import difflib
from typing import Any

from hardwon import matchers
from hardwon.matchers import values
from hardwon.model.entry import Entry
from hardwon.model.field_table import ENTRY_FIELDS, RULE_FIELDS, WRITES

_NOT_ALONE = {"unless", "ignore", "new", "branches", "unless_asked", "folder"}
_INSTEAD = {
    ("folder", "write"): "to limit files, use `paths`",
    ("folder", "read"): "to limit files, use `paths`",
    ("folder", "finish"): "to limit files, use `paths`",
    ("paths", "message"): "to limit where the command runs, use `folder`",
    ("paths", "tool"): "to test the tool's input, use `content`",
}


class BadEntry(ValueError):
    """`path` leads from `match` to the fault: the entry's place in the list, then the field."""

    def __init__(self, message: str, *path: int | str) -> None:
        super().__init__(message)
        self.path = path


def is_note(value: Any) -> bool:
    return not any(isinstance(one, dict) for one in (value if isinstance(value, list) else [value]))


def read(value: Any) -> list[dict[str, Any]]:
    """Reads and checks the entries of `match`.

    An entry with an unknown field is kept as it is: a later version may know it.
    """
    found = []
    for at, given in enumerate(values.several(value)):
        try:
            found.append(given if isinstance(given, dict) and unknown_fields(given) else _entry(given))
        except BadEntry as error:
            raise BadEntry(str(error), *[at] * isinstance(value, list), *error.path) from None
    return found


def unknown_fields(entry: dict[str, Any]) -> dict[str, str]:
    """Returns an entry's unknown fields, each with a hint."""
    hints = {}
    for key in entry:
        if (name := _name(key)) in RULE_FIELDS and name not in ENTRY_FIELDS:
            hints[key] = "it belongs at the top level, outside `match`"
        elif name not in ENTRY_FIELDS:
            near = difflib.get_close_matches(name, ENTRY_FIELDS, 1, 0.7)
            hints[key] = f"did you mean {near[0]}?" if near else "a later version of Hardwon may know it"
    return hints


def _name(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def _entry(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadEntry(f"{given!r} is no entry; write one like `- {{command: npm install}}`")
    known: dict[str, Any] = {}
    for key, value in given.items():
        if (name := _name(key)) in known:
            raise BadEntry(f"{name} is given twice", key)
        try:
            known[name] = None if value is None else matchers.get(name).read(value)
        except ValueError as error:
            raise BadEntry(f"{name}: {error}", key) from None
        if known[name] in (None, []):  # dropping it would widen the entry
            raise BadEntry(f"{name} has no value; give it one, or leave it out", key)
    entry = Entry({name: known[name] for name in ENTRY_FIELDS if known.get(name)})
    _check_together(entry)
    return entry.fields


def _check_together(entry: Entry) -> None:
    fields = entry.fields
    if fields.keys() <= _NOT_ALONE:
        raise BadEntry("the entry watches nothing; give it `command`, `paths`, `content`, `tool` or `when`")
    if "tool" in fields and "when" in fields:
        raise BadEntry("`tool` and `when` cannot hold together; give each an entry of its own", "tool")
    for name in fields:
        if wrong := [kind for kind in entry.kinds if kind not in ENTRY_FIELDS[name].kinds]:
            beside = (
                f"`when: {wrong[0]}`" if "when" in fields else "a write" if entry.watches_writes else f"`{wrong[0]}`"
            )
            hint = "leave it out, or give it an entry of its own"
            hint = _INSTEAD.get((name, "write" if wrong[0] in WRITES else wrong[0]), hint)
            raise BadEntry(f"`{name}` cannot hold together with {beside}; {hint}", name)
    if "unless" in fields and entry.kinds == ("command",) and "command" not in fields:
        raise BadEntry("`unless` exempts from `command`, which this entry lacks", "unless")
    for kind, names in (("delete", ("content", "lacks", "code", "max_lines", "new")), ("modify", ("new",))):
        if entry.kinds == (kind,) and (never := [name for name in names if name in fields]):
            raise BadEntry(
                f"`{never[0]}` never holds with `when: {kind}`; for text that is lost, use `removes`", never[0]
            )
    if "paths" in fields and all(glob.startswith("!") for glob in fields["paths"]):
        raise BadEntry("`paths` only exempts, so no file matches; start the list with '**'", "paths")
    if "code" in fields:
        from hardwon.matchers import code

        try:
            code.check(fields["code"], entry.values("paths"))
        except ValueError as error:
            raise BadEntry(f"code: {error}", "code") from None
