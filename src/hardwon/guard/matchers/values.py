"""Parses the values of rule fields, in the forms that people write them. Each function raises ValueError."""

from __future__ import annotations

from hardwon.base.strings import code_span
from hardwon.guard.shell.patterns import Pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

MAX_PATTERN = 2000
MAX_LIST = 200
_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def parse_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"expected text, not a {'list' if isinstance(value, list) else 'mapping'}; put it in quotes")
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_list(value: Any) -> list[Any]:
    """Returns a value as a list. A lone value is a list of one."""
    values = value if isinstance(value, list) else [value]
    if len(values) > MAX_LIST:
        raise ValueError(f"has more than {MAX_LIST} entries")
    return [one for one in values if one is not None]


def parse_text_list(value: Any) -> list[str]:
    return [one for one in map(parse_text, as_list(value)) if one.strip()]


def parse_comma_list(value: Any) -> list[str]:
    """Reads a list, which people also write as `a, b`."""
    given = [one for part in parse_text_list(value) for one in (_unpack_quoted_list(part) if "," in part else [part])]
    is_list = isinstance(value, list) or len(given) != 1
    return [one.strip() for one in (given if is_list else given[0].split(",")) if one.strip()]


def parse_bool(value: Any) -> bool:
    if (found := _FLAGS.get(parse_text(value).strip().lower())) is None:
        raise ValueError(f"{value!r} is neither true nor false")
    return found


def parse_choice(value: Any, choices: Iterable[str]) -> str:
    for one in choices:
        if parse_text(value).strip().lower() == one.lower():
            return one
    raise ValueError(f"{value!r} is none of {', '.join(choices)}")


def parse_command_patterns(value: Any) -> list[str]:
    """Parses a list of command patterns, stripping any `$ ` prompt or backticks that were copied with one."""
    given = [one.strip() for part in parse_text_list(value) for one in _unpack_quoted_list(part)]
    bare = [one[1:-1] if one[:1] == one[-1:] == "`" and one.count("`") == 2 else one for one in given]
    return validate_patterns([one.removeprefix("$ ").strip() for one in bare], Pattern)


def parse_unvalidated_globs(value: Any) -> list[str]:
    """Reads a list of globs. The comma in `*.{ts,tsx}` does not split it."""
    return [one.strip() for one in parse_text_list(value)] if "{" in str(value) else parse_comma_list(value)


def parse_globs(value: Any) -> list[str]:
    from hardwon.base import globs, regex

    return validate_patterns(
        parse_unvalidated_globs(value), lambda glob: regex.compile_pattern(globs.glob_to_regex(glob))
    )


def parse_regexes(value: Any) -> list[str]:
    return validate_patterns([one.rstrip("\n") for one in parse_text_list(value)], _compile_regex)


def validate_patterns(given: list[str], check: Callable[[str], object]) -> list[str]:
    for one in given:
        try:
            if len(one) > MAX_PATTERN:
                raise ValueError(f"it is longer than {MAX_PATTERN} characters")
            check(one)
        except ValueError as error:
            raise ValueError(f"cannot use {one[:80]!r}: {error}") from None
    return given


def join_with_or(values: Iterable[object]) -> str:
    return " or ".join(code_span(str(one)) for one in values)


def _compile_regex(pattern: str) -> None:
    from hardwon.base import regex

    if "\b" in pattern:
        raise ValueError("in double quotes YAML reads \\b as a backspace; put the pattern in single quotes")
    regex.compile_pattern(pattern)


def _unpack_quoted_list(given: str) -> list[str]:
    """Unpacks a list that was put in quotes, or typed into a form: `[npm, yarn]`."""
    bare = given.strip()
    is_list = bare[:1] == "[" and bare[1:2] != " " and bare.find("]") == len(bare) - 1 and len(bare) > 4
    return [one.strip().strip("'\"") for one in bare[1:-1].split(",")] if is_list else [given]
