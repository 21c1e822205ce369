"""Validates and normalises the entries of a rule's `match`, and computes their prefilter words."""

from __future__ import annotations

import difflib
from typing import Any

from hardwon.base import globs
from hardwon.base.errors import typo_warning
from hardwon.base.field_table import (
    ENTRY_FIELDS,
    LIMITING,
    LOSS_TESTS,
    RULE_FIELDS,
    TEXT_TESTS,
    WRITES,
    normalise_field_name,
)
from hardwon.base.rule import Entry
from hardwon.guard import matchers
from hardwon.guard.matchers import values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.base.rule import Rule
    from hardwon.guard.matchers.contract import Prefilters


_INSTEAD = {
    ("folder", "write"): "to limit files, use `paths`",
    ("folder", "read"): "to limit files, use `paths`",
    ("folder", "finish"): "to limit files, use `paths`",
    ("paths", "message"): "to limit where the command runs, use `folder`",
    ("paths", "tool"): "to test the tool's input, use `content`",
}
# Each names the text that its words are looked for in. "excerpt" marks the rules that a file's changed lines alone
# cannot rule out, and "tree" those that the working tree is checked against.
PREFILTER_KINDS = (
    *("command", "line", "path", "content", "removed", "excerpt", "read", "tool", "reply", "finish", "tree"),
    *("requires", "requires tool", "requires read", "asked", "scope", "always"),
)
_ANY = [[[""]]]
_GIT_COMMIT = [[["git"], ["commit"]]]


class BadEntry(ValueError):
    """An entry of `match` is invalid.

    `path` leads from `match` to the fault: the entry's place in the list, then the field.
    """

    def __init__(self, message: str, *path: int | str) -> None:
        super().__init__(message)
        self.path = path


def has_no_entries(value: Any) -> bool:
    return not any(isinstance(one, dict) for one in (value if isinstance(value, list) else [value]))


def parse_entries(value: Any) -> list[dict[str, Any]]:
    """Reads and checks the entries of `match`.

    An entry with an unknown field is kept as it is: a later version may know it.
    """
    found = []
    for at, given in enumerate(values.as_list(value)):
        try:
            found.append(given if isinstance(given, dict) and unknown_fields(given) else _read_entry(given))
        except BadEntry as error:
            raise BadEntry(str(error), *([at] if isinstance(value, list) else []), *error.path) from None
    return found


def unknown_fields(entry: dict[str, Any]) -> dict[str, str]:
    """Returns an entry's unknown fields, each with a hint."""
    hints = {}
    for key in entry:
        if (name := normalise_field_name(key)) in RULE_FIELDS and name not in ENTRY_FIELDS:
            hints[key] = "it belongs at the top level, outside `match`"
        elif name not in ENTRY_FIELDS:
            near = difflib.get_close_matches(name, ENTRY_FIELDS, 1, 0.7)
            hints[key] = typo_warning(f"did you mean {near[0]}?") if near else "a later version of Hardwon may know it"
    return hints


def _read_entry(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise BadEntry(f"{given!r} is no entry; write one like `- {{command: npm install}}`")
    known: dict[str, Any] = {}
    for key, value in given.items():
        if (name := normalise_field_name(key)) in known:
            raise BadEntry(f"{name} is given twice", key)
        try:
            known[name] = None if value is None else matchers.load_matcher(name).parse_value(value)
        except ValueError as error:
            raise BadEntry(f"{name}: {error}", key) from None
        if known[name] in (None, []):  # dropping it would widen the entry
            raise BadEntry(f"{name} has no value; give it one, or leave it out", key)
    entry = Entry({name: known[name] for name in ENTRY_FIELDS if known.get(name)})
    _validate_field_combinations(entry)
    return entry.fields


def _validate_field_combinations(entry: Entry) -> None:
    fields = entry.fields
    if fields.keys() <= LIMITING:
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
    for kind, names in (("delete", {*TEXT_TESTS - LOSS_TESTS, "new"}), ("modify", {"new"})):
        if entry.kinds == (kind,) and (never := [name for name in fields if name in names]):
            raise BadEntry(
                f"`{never[0]}` never holds with `when: {kind}`; for text that is lost, use `removes`", never[0]
            )
    if "paths" in fields and all(glob.startswith("!") for glob in fields["paths"]):
        raise BadEntry("`paths` only exempts, so no file matches; start the list with '**'", "paths")
    for name, value in fields.items():
        try:
            if check := vars(matchers.load_matcher(name)).get("validate_for_paths"):
                check(value, entry.values("paths"))
        except ValueError as error:
            raise BadEntry(f"{name}: {error}", name) from None


def prefilters_of(rule: Rule) -> Prefilters:
    found: Prefilters = {}
    for entry in rule.entries:
        for kind, choices in _entry_prefilters(entry).items():
            found.setdefault(kind, []).extend(choices)
    if rule.scope:
        found["scope"] = [[[globs.prefilter_word(glob)]] for glob in rule.scope if not glob.startswith("!")]
    if rule.load == "always":
        found["always"] = _ANY
    return found


def choose_index_words(choices: list[list[list[str]]]) -> set[str]:
    """Picks the words under which a rule is indexed, so that it is loaded only for calls that contain one.

    Each alternative needs a word from all of its groups, so indexing one group is enough. The group with the longest
    words is chosen, as likely the rarest.
    """
    return {word for groups in choices for word in max(groups, key=lambda words: min(map(len, words)))}


def _entry_prefilters(entry: Entry) -> Prefilters:
    offered: Prefilters = {}
    for name, value in entry.fields.items():
        if give := vars(matchers.load_matcher(name)).get("prefilters"):
            offered = give(value) | offered
    found = {kind: choices for kind, choices in offered.items() if kind.startswith(("requires", "asked"))}
    kind = entry.kinds[0]
    if kind in ("command", "message", "commit"):
        best = "line" if "line" in offered and "" in choose_index_words(offered.get("command", _ANY)) else "command"
        found[best] = offered.get(best, _GIT_COMMIT)
    elif kind == "tool":
        found["tool"] = offered["tool"]
    elif kind == "reply":
        found["reply"] = offered.get("content", _ANY)
    elif kind == "finish":
        found["finish"] = offered.get("path", _ANY)
    if "read" in entry.kinds:
        found["read"] = offered.get("read", _ANY)
    if entry.watches_writes:
        # Words of the text are rarer than a path such as *.py.
        telling = (kind for kind in ("content", "removed") if "" not in choose_index_words(offered.get(kind, _ANY)))
        best = next(telling, "path")
        found |= {best: offered.get(best, _ANY), "tree": offered.get("path", _ANY)}
        if best != "path" and "excerpt" in offered:
            found["excerpt"] = offered.get("path", _ANY)
    return found
