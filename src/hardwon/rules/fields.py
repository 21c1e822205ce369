"""Validates a rule's front matter, and converts each field to its canonical form."""

import difflib
import re
from collections.abc import Callable, Mapping
from typing import Any

from hardwon.base import clock, dates
from hardwon.base.errors import BadInput, typo_warning
from hardwon.base.field_table import ENTRY_FIELDS, RULE_FIELDS, TEXT_TESTS, WHENS
from hardwon.base.rule import SHORT_FORM, Entry, Rule
from hardwon.guard import matchers
from hardwon.guard.matchers import entries, values
from hardwon.guard.prefilter import SOMETIMES_WRITERS, WRITERS
from hardwon.guard.shell.patterns import Pattern

Path = tuple[int | str, ...]  # from the top of the front matter: keys, and places in lists
_EMPTY: tuple[object, ...] = (None, "", [], {})
_PRIORITIES = {"low": -5, "normal": 0, "medium": 0, "high": 5, "critical": 10}
_EXAMPLE_KEYS = ("command", "path", "read", "tool", "reply")
_PRINTERS = ("echo", "printf", "cat", "*")  # commonly followed by a redirect
_SHAPES: dict[str, Callable[[Any], Any]] = {
    "text": lambda value: values.parse_text(value).strip(),
    "words": values.parse_comma_list,
    "globs": values.parse_globs,
    "date": lambda value: clock.iso_timestamp(dates.parse(values.parse_text(value)))[:10],
}
_QUOTED = (r"\A[‘“„][^‘’“”|]+[’”“]\Z", "has curly quotes, which are taken literally; use ' or \"")
_INVISIBLE = (r"[\u200b\u2060\ufeff]\w", "has an invisible character; type it again")
_NO_BREAK = (r"\w\xa0\w", "has a no-break space; type it again")
_FAULTS = {
    "patterns": (_QUOTED, _INVISIBLE, (r"\s[–—][a-z]", "has a long dash; write - or --")),
    "globs": (
        *(_QUOTED, _INVISIBLE, _NO_BREAK),
        (r"\A`.*`\Z", "has backticks, which are taken literally"),
        (r"\\(?:\w|\*[*.])", "has a backslash; write / between folders, also on Windows"),
    ),
    "regexes": (_QUOTED, _INVISIBLE, _NO_BREAK),
    "yaml": (_QUOTED, _INVISIBLE),
}


class BadField(BadInput):
    """An invalid field in a rule's front matter.

    `field` is the top-level one, and `path` leads to the fault within it.
    """

    def __init__(self, field: str, message: str, path: Path = ()) -> None:
        super().__init__("bad_rule", f"{field}: {message}")
        self.field = field
        self.path = (field, *path)


def validate_fields(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Checks front matter.

    Returns known fields in their order and canonical form, then unknown ones. Raises BadField.
    """
    known: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    for key, value in fields.items():
        name = str(key).strip().lower()
        if name not in RULE_FIELDS:
            unknown[str(key)] = value
        elif name in known:
            raise BadField(name, "is given twice")
        elif value not in _EMPTY:
            try:
                known[name] = _parse_field(name, value)
            except ValueError as error:
                raise BadField(name, str(error), getattr(error, "path", ())) from None
    if not entries.has_no_entries(known.get("match")) and (beside := [name for name in SHORT_FORM if known.get(name)]):
        raise BadField(beside[0], "cannot stand beside `match`; move it into the entries that it is meant for")
    if known.get("command") is None and known.get("unless"):
        raise BadField("unless", "exempts from `command`, which this rule lacks")
    return {name: known[name] for name in RULE_FIELDS if known.get(name) not in _EMPTY} | unknown


def flatten_single_match_entry(fields: dict[str, Any]) -> dict[str, Any]:
    """Rewrites a rule's single `match` entry as top-level fields, which are easier to read, if they can express it."""
    rule = Rule("", "", fields=fields)
    if len(rule.match) != 1:
        return fields
    entry = {name: value for name, value in rule.match[0].items() if (name, value) != ("when", ["finish"])}
    is_plain = entry.keys() <= set(SHORT_FORM) and all(isinstance(one, str) for one in entry.get("requires", ()))
    short = {name: value for name, value in fields.items() if name != "match"} | entry
    return validate_fields(short) if is_plain and Rule("", "", fields=short).entries == rule.entries else fields


def warnings(fields: Mapping[str, Any]) -> list[tuple[Path, str]]:
    """Returns warnings, each with its location, for fields that are valid but probably a mistake."""
    rule = Rule("", "", fields=dict(fields))
    found: list[tuple[Path, str]] = [
        ((key,), typo_warning(f"unknown field {key!r} is ignored; did you mean {meant}?"))
        for key, meant in misspelt_fields(fields).items()
    ]
    for at, entry in enumerate(rule.match):
        for key, hint in entries.unknown_fields(entry).items():
            found.append((("match", at, key), type(hint)(f"an entry is off, because {key!r} is unknown; {hint}")))
    found += [
        ((key,), f"`{key}` is ignored here; it belongs in an entry of `match`") for key in _misplaced_fields(rule)
    ]
    for watched in rule.entries:
        place: Path = ("match", rule.match.index(watched.fields)) if rule.match else ()
        found += [((*place, name), message) for name, message in _contradictory_fields(watched)]
        for name in watched.fields:
            given = watched.fields[name] if isinstance(watched.fields[name], list) else []
            faults = filter(None, (_pasted_character_problem(ENTRY_FIELDS[name].shape, one) for one in given))
            found += [((*place, name), f"{name}: {fault}") for fault in faults]
    if rule.is_advice and not rule.match and rule.enforce != "warn":
        stray = next((key for key in fields if key not in RULE_FIELDS and key.lower() in ENTRY_FIELDS), "")
        hint = f"`{stray}` belongs in an entry of `match`" if stray else "add `command`, `paths`, `content` or `match`"
        found.append((("enforce",), f"enforce: {rule.enforce} stops nothing, because the rule has no matcher; {hint}"))
    return found


def misspelt_fields(fields: Mapping[str, Any]) -> dict[str, str]:
    """Maps each unknown field that looks like a misspelling to the known field that was probably meant."""
    absent = [name for name in RULE_FIELDS if name not in fields]
    unknown = [key for key in fields if key not in RULE_FIELDS and "_" not in key]
    near = {key: difflib.get_close_matches(key.lower(), absent, 1, 0.75) for key in unknown}
    return {key: names[0] for key, names in near.items() if names}


def _misplaced_fields(rule: Rule) -> list[str]:
    """Finds fields that belong inside a `match` entry but were written at the top level, where they have no effect."""
    given = {key: value for key, value in rule.fields.items() if key not in RULE_FIELDS and rule.entries}
    telling = (*TEXT_TESTS - {"code"}, "unless_asked", *(["folder"] if rule.command else []))
    kinds = [key for key in given if key.lower() == "when" and set(re.findall(r"\w+", str(given[key]))) <= set(WHENS)]
    return kinds + [key for key in given if key.lower() in telling]


def _contradictory_fields(entry: Entry) -> list[tuple[str, str]]:
    """Finds fields of an entry that can never hold together, such as `command: jest` with `paths: web/**`."""
    names = [name for name in entry.tests if ENTRY_FIELDS[name].reads]
    patterns = [Pattern(text) for text in entry.values("command")]
    words = {choice.text for one in patterns for choice in one.programs}
    words |= {choice.text for one in patterns for term in one.terms[:1] for choice in term.choices if "git" in words}
    if entry.kinds != ("command",) or not names or not patterns or words & {*WRITERS, *SOMETIMES_WRITERS, *_PRINTERS}:
        return []
    if words & {"add", "commit", "push"}:
        meant = "to test the files of a commit, use `match` with `when: commit`"
    elif names[0] == "paths":
        meant = "to limit where it runs, use `match` with `folder`"
    else:
        meant = "to match either, give each an entry of `match`"
    return [
        (names[0], f"`{names[0]}` tests the files that the line writes, and `{patterns[0].text}` names none; {meant}")
    ]


def _parse_field(name: str, value: Any) -> Any:
    field = RULE_FIELDS[name]
    if name in _READERS:
        return _READERS[name](value)
    if name in SHORT_FORM:
        return matchers.load_matcher(name).parse_value(value)
    return values.parse_choice(value, field.choices) if field.choices else _SHAPES[field.shape](value)


def _parse_priority(value: Any) -> int:
    text = values.parse_text(value).strip().lower()
    try:
        return _PRIORITIES[text] if text in _PRIORITIES else round(float(text))
    except (ValueError, OverflowError):
        raise ValueError(f"{value!r} is not a number") from None


def _parse_confidence(value: Any) -> float:
    text = values.parse_text(value).strip().replace(",", ".")
    try:
        number = float(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError(f"{value!r} is not a number from 0 to 1")
    return number


def _parse_required_commands(value: Any) -> list[str]:
    if not entries.has_no_entries(value):
        raise ValueError("here it takes only command patterns; for `read`, `ran`, `changed` or `tool`, use `match`")
    return values.parse_command_patterns(value)


def _parse_examples(value: Any) -> dict[str, list[str | dict[str, Any]]]:
    if not isinstance(value, dict) or not {str(key).lower() for key in value} <= {"match", "pass"}:
        raise ValueError("expected `match` and `pass`, each with a list")
    lists = {str(key).lower(): cases if isinstance(cases, list) else [cases] for key, cases in value.items() if cases}
    for side, cases in lists.items():
        try:
            lists[side] = [_parse_example(case) for case in cases]
        except ValueError as error:
            raise entries.BadEntry(str(error), side) from None
    return lists


def _parse_example(case: Any) -> str | dict[str, Any]:
    if not isinstance(case, dict):
        return values.parse_text(case)
    parts = {str(key).lower(): value for key, value in case.items() if value is not None}
    if not parts.keys() & set(_EXAMPLE_KEYS):
        raise ValueError(
            f"{case!r} is neither a command in quotes nor a mapping with {values.join_with_or(_EXAMPLE_KEYS)}"
        )
    if not isinstance(parts.get("input", {}), dict):
        raise ValueError("a tool's `input` is a mapping, such as {url: 'https://example.com'}")
    parts = {key: value if key == "input" else values.parse_text(value) for key, value in parts.items()}
    return parts | ({"delete": values.parse_bool(parts["delete"])} if "delete" in parts else {})


_READERS: dict[str, Callable[[Any], Any]] = {
    "agents": lambda value: [word.lower() for word in values.parse_comma_list(value)],
    "priority": _parse_priority,
    "requires": _parse_required_commands,
    "match": lambda value: value if entries.has_no_entries(value) else entries.parse_entries(value),
    "examples": _parse_examples,
    "confidence": _parse_confidence,
}


def _pasted_character_problem(shape: str, value: object) -> str:
    """Returns a warning if a value has a pasted character, such as a curly quote, that keeps it from matching."""
    faults = _FAULTS.get(shape, ()) if isinstance(value, str) and (not value.isascii() or shape == "globs") else ()
    return next((f"{value!r} {said}" for sign, said in faults if re.search(sign, str(value))), "")
