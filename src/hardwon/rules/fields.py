"""Checks a rule's front matter and brings it to one spelling."""

import difflib
from collections.abc import Callable, Mapping
from typing import Any

from hardwon.model import clock, dates, globs, regex
from hardwon.model.errors import BadInput
from hardwon.model.pattern import Pattern
from hardwon.model.rule import DEFAULTS, ENFORCEMENTS, TYPES

MAX_PATTERN = 2000
MAX_LIST = 200
_PRIORITIES = {"low": -5, "normal": 0, "medium": 0, "high": 5, "critical": 10}
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class BadField(BadInput):
    def __init__(self, field: str, message: str) -> None:
        super().__init__("bad_rule", f"{field}: {message}")
        self.field = field


def checked(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Known fields in their order and canonical form, then unknown ones untouched. Raises BadField."""
    known: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    for key, value in fields.items():
        name = str(key).strip().lower()
        if name not in DEFAULTS:
            unknown[str(key)] = value
        elif name in known:
            raise BadField(name, "is given twice")
        elif value not in (None, "", [], {}):
            try:
                known[name] = _READERS[name](value)
            except ValueError as error:
                raise BadField(name, str(error)) from None
    if known.get("command") is None and known.get("unless"):
        raise BadField("unless", "exempts from `command`, which this rule lacks")
    return {name: known[name] for name in DEFAULTS if known.get(name) not in (None, "", [], {})} | unknown


def misspelt(fields: Mapping[str, Any]) -> dict[str, str]:
    """Unknown fields that look like a known one which the rule lacks, each with that one."""
    absent = [name for name in DEFAULTS if name not in fields]
    unknown = [key for key in fields if key not in DEFAULTS and "_" not in key]
    near = {key: difflib.get_close_matches(key.lower(), absent, 1, 0.75) for key in unknown}
    return {key: names[0] for key, names in near.items() if names}


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"expected text, not a {'list' if isinstance(value, list) else 'mapping'}; put it in quotes")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    if len(values) > MAX_LIST:
        raise ValueError(f"has more than {MAX_LIST} entries")
    return [text for one in values if one is not None and (text := _text(one)).strip()]


def _words(value: Any) -> list[str]:
    """A list, which people also write as `a, b`."""
    texts = _texts(value) if isinstance(value, list) else _text(value).split(",")
    return [text.strip() for text in texts if text.strip()]


def _one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        for choice in choices:
            if _text(value).strip().lower() == choice.lower():
                return choice
        raise ValueError(f"{value!r} is none of {', '.join(choices)}")

    return read


def _each(check: Callable[[str], object], *, strip: bool = True) -> Callable[[Any], list[str]]:
    def read(value: Any) -> list[str]:
        texts = [text.strip() if strip else text.rstrip("\n") for text in _texts(value)]
        for text in texts:
            try:
                if len(text) > MAX_PATTERN:
                    raise ValueError(f"it is longer than {MAX_PATTERN} characters")
                check(text)
            except ValueError as error:
                raise ValueError(f"cannot use {text[:80]!r}: {error}") from None
        return texts

    return read


def _globs(value: Any) -> list[str]:
    several = isinstance(value, str) and "{" not in value
    return _each(lambda glob: regex.compiled(globs.translate(glob)))(_words(value) if several else value)


def _priority(value: Any) -> int:
    text = _text(value).strip().lower()
    try:
        return _PRIORITIES[text] if text in _PRIORITIES else round(float(text))
    except (ValueError, OverflowError):
        raise ValueError(f"{value!r} is not a number") from None


def _flag(value: Any) -> bool:
    if (flag := _FLAGS.get(_text(value).strip().lower())) is None:
        raise ValueError(f"{value!r} is neither true nor false")
    return flag


def _confidence(value: Any) -> float:
    text = _text(value).strip().replace(",", ".")
    try:
        number = float(text.rstrip("% ")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        raise ValueError(f"{value!r} is not a number from 0 to 1")
    return number


def _created(value: Any) -> str:
    return clock.stamp(dates.parse(_text(value)))[:10]


def _examples(value: Any) -> dict[str, list[str | dict[str, str]]]:
    if not isinstance(value, dict) or not {str(key).lower() for key in value} <= {"match", "pass"}:
        raise ValueError("expected `match` and `pass`, each with a list")
    lists = {str(key).lower(): cases if isinstance(cases, list) else [cases] for key, cases in value.items() if cases}
    return {side: [_example(case) for case in cases] for side, cases in lists.items()}


def _example(case: Any) -> str | dict[str, str]:
    if not isinstance(case, dict):
        return _text(case)
    parts = {str(key).lower(): _text(value) for key, value in case.items() if value is not None}
    if not {"command", "path"} & parts.keys():
        raise ValueError(f"{case!r} is neither a command in quotes nor a mapping with `path` or `command`")
    return parts


def _regex(text: str) -> None:
    if "\b" in text:
        raise ValueError("in double quotes YAML reads \\b as a backspace; put the pattern in single quotes")
    regex.compiled(text)


_regexes = _each(_regex, strip=False)
_READERS: dict[str, Callable[[Any], Any]] = {
    "type": _one_of(*TYPES),
    "category": lambda value: _text(value).strip(),
    "tags": _words,
    "agents": lambda value: [word.lower() for word in _words(value)],
    "priority": _priority,
    "load": _one_of("always", "relevant"),
    "triggers": _words,
    "scope": _globs,
    "enforce": _one_of(*ENFORCEMENTS),
    "command": _each(Pattern),
    "unless": _each(Pattern),
    "line": _regexes,
    "paths": _globs,
    "new": _flag,
    "content": _regexes,
    "branches": _globs,
    "requires": _each(Pattern),
    "examples": _examples,
    "created": _created,
    "confidence": _confidence,
    "source": _text,
}
