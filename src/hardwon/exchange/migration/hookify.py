"""Converts the hookify plugin's rules. One whose conditions cannot all be expressed becomes advice."""

import re
from collections import deque
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from hardwon.base import clock
from hardwon.base.rule import Rule
from hardwon.exchange import lenient_json
from hardwon.exchange.migration import documents
from hardwon.exchange.migration.source_data import SourceData, SourceRule
from hardwon.guard.matchers.values import MAX_PATTERN
from hardwon.rules import fields

_LEVELS = {"block": "deny", "warn": "warn"}
# By event: the matcher that says each of hookify's fields, and each when it is negated.
_FILE = {"file_path": "paths", "old_text": "removes", "old_string": "removes", "not file_path": "!paths"}
_FILE |= dict.fromkeys(("new_text", "new_string", "content"), "content")
_FILE |= {f"not {name}": "lacks" for name in ("new_text", "new_string", "content")}
_STOP = {"reason": "content", "content": "content", "transcript": "content", "not transcript": "requires"}
_STOP |= {"not reason": "lacks", "not content": "lacks"}
_MATCHERS = {"bash": {"command": "line"}, "file": _FILE, "all": {"command": "line", **_FILE}, "stop": _STOP}
_ANYTHING = re.compile(r"(\(\?[a-z-]+\))?\^?\.[*+]?\$?")
_LITERALS = {"contains": "{}", "not_contains": "{}", "equals": "^{}$", "starts_with": "^{}", "ends_with": "{}$"}
_OWN = ("event", "action", "pattern", "conditions", "tool_matcher")
MAX_GLOBS = 60
_TOKEN = re.compile(r"\.[*+]|\[\^/\][*+]|\(\?:|\(\?i\)|\\.|\[[\w.-]+\]|.", re.DOTALL)
_ANY = "\0"  # any text, slashes included
_FOLDERS = "\1"  # becomes **, once runs of * are shortened
_TOO_MANY = f"it would take more than {MAX_GLOBS}"
_GLOBS = {".*": _ANY, ".+": "?" + _ANY, "[^/]*": "*", "[^/]+": "?*", ".": "?", r"\d": "[0-9]", "(?i)": ""}
_GLOBS |= {"^": "^", "$": "$"}


def read(root: Path, files: Iterable[Path]) -> SourceData:
    found = SourceData("hookify", root)
    for file in files:
        if (document := documents.read_document(found, file, verbatim="pattern")) is None:
            continue
        if not (given := lenient_json.with_snake_keys(document.fields)):
            found.skip(file, 1, "it has no front matter, so it was no rule in hookify")
            continue
        stem = re.sub(r"^hookify\.|(\.local)?\.md$", "", file.name)
        slug, action = (
            lenient_json.text_field(given, "name") or stem,
            lenient_json.text_field(given, "action").lower() or "warn",
        )
        title, body = documents.title_and_body(document.body, "", slug)
        try:
            if action not in _LEVELS:
                raise fields.BadField("action", f"Hardwon can warn and block, but not {action}")
            ours = fields.validate_fields(
                {"type": "NEVER" if action == "block" else "CHECK", "enforce": _LEVELS[action]}
            )
            ours = fields.flatten_single_match_entry(
                fields.validate_fields(ours | {"match": _convert_conditions(given)})
            )
            if len(ours.get("line", ())) > 1:
                said = "its two conditions now hold only where they match separate parts of the command"
                found.warnings.append(found.make_report_row(file, document.line_number_of("conditions"), said))
        except fields.BadField as error:
            line = max(
                map(document.line_number_of, (error.field,) if error.field in _OWN else ("pattern", "conditions"))
            )
            found.skip(file, line, f"{error.message}; its text is kept, and matches nothing")
            ours = {"hookify": {name: given[name] for name in _OWN if name in given}}
        old = SourceRule(Rule(slug, title or slug, body, ours), file.name, file)
        if not lenient_json.parse_bool(given.get("enabled", True)):
            old.archived_on, old.reason = clock.today(), "disabled in hookify"
        elif action not in _LEVELS:
            old.archived_on, old.reason = clock.today(), f"its action in hookify was {action}"
        found.rules.append(old)
    return found


def _convert_conditions(given: dict[str, Any]) -> dict[str, Any]:
    """Converts a hookify rule's conditions to one Hardwon match entry. Raises BadField."""
    event = lenient_json.text_field(given, "event").lower() or "all"
    if event not in _MATCHERS:
        raise fields.BadField("event", f"Hardwon matches commands, edits and a turn's end, but nothing at `{event}`")
    conditions = given.get("conditions") or [
        {"field": "command" if event == "bash" else "content", "pattern": given.get("pattern")}
    ]
    patterns: dict[str, list[str]] = {}
    for condition in map(lenient_json.with_snake_keys, conditions if isinstance(conditions, list) else [conditions]):
        matcher, pattern = _convert_condition(condition, event)
        patterns.setdefault(matcher, []).append(pattern)
    entry = _combine_patterns(patterns)
    if event == "stop":
        return _convert_stop_rule(entry)
    tools = set(lenient_json.text_field(given, "tool_matcher").split("|")) - {"", "*"}
    if "Read" in tools and entry.keys() <= {"paths", "filename"}:
        return {"when": ["read", *(["create", "modify"] if {"Edit", "Write"} <= tools else [])], **entry}
    if tools and not ({"Bash"} if "line" in entry else {"Edit", "Write"}) <= tools:
        raise fields.BadField("tool_matcher", f"Hardwon cannot hold a rule to the tools {'|'.join(sorted(tools))}")
    return entry


def _convert_condition(condition: dict[str, Any], event: str) -> tuple[str, str]:
    """Returns the matcher field for a condition, and its pattern."""
    name, operator = (
        lenient_json.text_field(condition, "field").lower(),
        lenient_json.text_field(condition, "operator") or "regex_match",
    )
    if not (pattern := str(condition.get("pattern") or "").rstrip("\n")):
        raise fields.BadField("conditions", "a condition has no pattern")
    matcher = _MATCHERS[event].get(("not " if operator == "not_contains" else "") + name)
    if matcher is None or operator not in ("regex_match", *_LITERALS):
        raise fields.BadField("conditions", f"Hardwon has no `{operator}` on `{name}` at `{event}`")
    if operator in _LITERALS and matcher != "requires":
        pattern = _LITERALS[operator].format(re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", pattern))
    # Its regular expressions ignore letter case, and its ^ and $ hold only at the ends of the whole text.
    flags = ("i" if operator == "regex_match" else "") + ("-m" if re.search(r"(?<![\\\[])[$^]", pattern) else "")
    return matcher, f"(?{flags}){pattern}" if flags and matcher not in ("paths", "!paths", "requires") else pattern


def _combine_patterns(patterns: dict[str, list[str]]) -> dict[str, Any]:
    """Combines a hookify rule's patterns into a match entry's fields.

    Hookify requires all of its conditions to hold, whereas a Hardwon matcher needs only one of its patterns.
    """
    exempt = patterns.pop("!paths", [])
    if len(patterns.get("line", ())) == 2:
        one, other = (f"(?:{pattern})" for pattern in patterns["line"])
        patterns["line"] = [f"{one}(?s:.*){other}", f"{other}(?s:.*){one}"]
    elif any(len(listed) > 1 for name, listed in patterns.items() if name != "requires"):
        raise fields.BadField("conditions", "Hardwon cannot ask that several patterns all match one field")
    if "line" in patterns and (len(patterns) > 1 or exempt):
        raise fields.BadField("conditions", "they are about both a command and a file")
    try:
        entry = _path_regex_to_fields(patterns.pop("paths")[0]) if "paths" in patterns else {}
        unwanted = [f"!{glob}" for pattern in exempt for glob in regex_to_globs(pattern)]
    except ValueError as error:
        raise fields.BadField("conditions", f"no glob matches the same paths: {error}") from None
    return patterns | entry | ({"paths": [*entry.get("paths", ["*"]), *unwanted]} if unwanted else {})


def _path_regex_to_fields(pattern: str) -> dict[str, list[str]]:
    try:
        return {"paths": regex_to_globs(pattern)}
    except ValueError:
        if "/" in pattern or "^" in pattern or not pattern.endswith("$"):
            raise
        return {"filename": [f"(?i){pattern}"]}


def _convert_stop_rule(entry: dict[str, Any]) -> dict[str, Any]:
    """Converts a hookify `stop` rule: transcript conditions become required commands, and others test the reply."""
    if "requires" in entry:
        if any(not re.fullmatch(r"[\w ./:|-]+", text) for text in entry["requires"]):
            raise fields.BadField("conditions", "what the transcript must hold is no list of commands")
        entry["requires"] = [{"ran": text.split("|")} for text in entry["requires"]]
    if _ANYTHING.fullmatch(entry.get("content", ["x"])[0]):
        del entry["content"]
    return {"when": "reply" if entry.keys() & {"content", "lacks"} else "finish", **entry}


def regex_to_globs(pattern: str) -> list[str]:
    """Converts a regular expression for paths to globs. Raises ValueError."""
    if pattern.count("(") > MAX_GLOBS or len(pattern) > MAX_PATTERN:
        raise ValueError("it is too long")
    tokens = deque(_TOKEN.findall(pattern))
    choices = _expand_regex_alternatives(tokens)
    if tokens:
        raise ValueError("its brackets do not pair")
    whole: list[str] = []
    open_ended: list[str] = []
    for choice in (re.sub(rf"^\^?{_ANY}|{_ANY}\$?$", "", one) for one in choices):
        if not choice.startswith("^"):  # else it is about the folders above the project
            if "^" in choice or "$" in choice[:-1]:
                raise ValueError("it has ^ or $ in the middle")
            if choice.endswith("$"):
                whole += _placeholders_to_globs(choice[:-1])
            else:
                # `src/*` stops at the folder's own files.
                open_ended += [re.sub(r"/\*$", "/**", glob) for glob in _placeholders_to_globs(choice + "*")]
    if not (whole or open_ended):
        raise ValueError("it is held to the start of an absolute path")
    if len(whole) + len(open_ended) > MAX_GLOBS:
        raise ValueError(_TOO_MANY)
    # A glob that names a folder also matches all that is in it, and `$` does not.
    return list(dict.fromkeys([*whole, *(f"!{glob}/" for glob in whole), *open_ended]))


def _placeholders_to_globs(text: str) -> list[str]:
    text = text[1:] if text.startswith("/") else "*" + text
    first, *rest = text.replace(f"/{_ANY}", f"/{_FOLDERS}/*").replace(f"{_ANY}/", f"*/{_FOLDERS}/").split(_ANY)
    if 2 ** len(rest) > MAX_GLOBS:
        raise ValueError(_TOO_MANY)
    # Any text between two parts of names lies within one name, or spans folders.
    ways = product([first], *(["*" + part, f"*/{_FOLDERS}/*{part}"] for part in rest))
    globs = [re.sub(r"\*+", "*", "".join(way)).replace(_FOLDERS, "**") for way in ways]
    if any(not glob or glob.endswith("/") or "//" in f"/{glob}" or glob != glob.strip() for glob in globs):
        raise ValueError("it names no file")
    return [f"**/{glob}" if "/" in glob else glob for glob in globs]


def _expand_regex_alternatives(tokens: deque[str]) -> list[str]:
    """Expands a regex's alternatives, up to the next unpaired `)`, into the list of globs that it stands for."""
    done: list[str] = []
    current = [""]
    while tokens and tokens[0] != ")":
        token = tokens.popleft()
        if token == "|":
            done, current = done + current, [""]
            continue
        if token in ("(", "(?:"):
            options = _expand_regex_alternatives(tokens)
            if not tokens:
                raise ValueError("its brackets do not pair")
            tokens.popleft()
        else:
            options = [_regex_token_to_glob(token)]
        if tokens and tokens[0] == "?":
            tokens.popleft()
            options = [*options, ""]
        current = [start + option for start in current for option in options]
        if len(done) + len(current) > MAX_GLOBS:
            raise ValueError(_TOO_MANY)
    return done + current


def _regex_token_to_glob(token: str) -> str:
    if token in _GLOBS or (token.startswith("[") and len(token) > 1):
        return _GLOBS.get(token, token)
    char = token[-1]
    if char in "./-_@~,=" or char == " " or token == r"\+" or (char.isalnum() and len(token) == 1):
        return char
    raise ValueError(f"it uses {token}")
