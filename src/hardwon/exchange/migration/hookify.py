"""The hookify plugin's rules. One whose conditions cannot all be expressed becomes advice, never a wider rule."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hardwon.exchange import lenient_json
from hardwon.exchange.migration import documents
from hardwon.exchange.migration.path_patterns import globs_for
from hardwon.exchange.migration.source_data import OldRule, SourceData
from hardwon.model import clock
from hardwon.model.rule import Rule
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


def read(root: Path, files: Iterable[Path]) -> SourceData:
    found = SourceData("hookify", root)
    for file in files:
        if (document := documents.opened(found, file, verbatim="pattern")) is None:
            continue
        if not (given := lenient_json.keyed(document.fields)):
            found.skip(file, 1, "it has no front matter, so it was no rule in hookify")
            continue
        stem = re.sub(r"^hookify\.|(\.local)?\.md$", "", file.name)
        slug, action = lenient_json.text(given, "name") or stem, lenient_json.text(given, "action").lower() or "warn"
        title, body = documents.title_and_body(document.body, "", slug)
        try:
            if action not in _LEVELS:
                raise fields.BadField("action", f"Hardwon can warn and block, but not {action}")
            ours = fields.checked({"type": "NEVER" if action == "block" else "CHECK", "enforce": _LEVELS[action]})
            ours = fields.shortened(fields.checked(ours | {"match": _entry(given)}))
            if len(ours.get("line", ())) > 1:
                said = "its two conditions now hold only where they match separate parts of the command"
                found.warnings.append(found.remark(file, document.line("conditions"), said))
        except fields.BadField as error:
            line = max(map(document.line, (error.field,) if error.field in _OWN else ("pattern", "conditions")))
            found.skip(file, line, f"{error.message}; its text is kept, and matches nothing")
            ours = {"hookify": {name: given[name] for name in _OWN if name in given}}
        old = OldRule(Rule(slug, title or slug, body, ours), file.name, file)
        if not lenient_json.flag(given.get("enabled", True)):
            old.archived_on, old.reason = clock.today(), "disabled in hookify"
        elif action not in _LEVELS:
            old.archived_on, old.reason = clock.today(), f"its action in hookify was {action}"
        found.rules.append(old)
    return found


def _entry(given: dict[str, Any]) -> dict[str, Any]:
    """Converts a hookify rule's conditions to an entry. Raises BadField."""
    event = lenient_json.text(given, "event").lower() or "all"
    if event not in _MATCHERS:
        raise fields.BadField("event", f"Hardwon matches commands, edits and a turn's end, but nothing at `{event}`")
    conditions = given.get("conditions") or [
        {"field": "command" if event == "bash" else "content", "pattern": given.get("pattern")}
    ]
    patterns: dict[str, list[str]] = {}
    for condition in map(lenient_json.keyed, conditions if isinstance(conditions, list) else [conditions]):
        matcher, pattern = _condition(condition, event)
        patterns.setdefault(matcher, []).append(pattern)
    entry = _joined(patterns)
    if event == "stop":
        return _at_stop(entry)
    tools = set(lenient_json.text(given, "tool_matcher").split("|")) - {"", "*"}
    if "Read" in tools and entry.keys() <= {"paths", "filename"}:
        return {"when": ["read", *["create", "modify"] * ({"Edit", "Write"} <= tools)], **entry}
    if tools and not ({"Bash"} if "line" in entry else {"Edit", "Write"}) <= tools:
        raise fields.BadField("tool_matcher", f"Hardwon cannot hold a rule to the tools {'|'.join(sorted(tools))}")
    return entry


def _condition(condition: dict[str, Any], event: str) -> tuple[str, str]:
    """The matcher field for a condition, and its pattern."""
    name, operator = (
        lenient_json.text(condition, "field").lower(),
        lenient_json.text(condition, "operator") or "regex_match",
    )
    if not (pattern := str(condition.get("pattern") or "").rstrip("\n")):
        raise fields.BadField("conditions", "a condition has no pattern")
    matcher = _MATCHERS[event].get("not " * (operator == "not_contains") + name)
    if matcher is None or operator not in ("regex_match", *_LITERALS):
        raise fields.BadField("conditions", f"Hardwon has no `{operator}` on `{name}` at `{event}`")
    if operator in _LITERALS and matcher != "requires":
        pattern = _LITERALS[operator].format(re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", pattern))
    # Its regular expressions ignore letter case, and its ^ and $ hold only at the ends of the whole text.
    flags = "i" * (operator == "regex_match") + "-m" * bool(re.search(r"(?<![\\\[])[$^]", pattern))
    return matcher, f"(?{flags}){pattern}" if flags and matcher not in ("paths", "!paths", "requires") else pattern


def _joined(patterns: dict[str, list[str]]) -> dict[str, Any]:
    """Combines a hookify rule's patterns.

    All of its conditions must hold, whereas any one pattern of a Hardwon matcher is enough.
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
        entry = _of_path(patterns.pop("paths")[0]) if "paths" in patterns else {}
        unwanted = [f"!{glob}" for pattern in exempt for glob in globs_for(pattern)]
    except ValueError as error:
        raise fields.BadField("conditions", f"no glob matches the same paths: {error}") from None
    return patterns | entry | ({"paths": [*entry.get("paths", ["*"]), *unwanted]} if unwanted else {})


def _of_path(pattern: str) -> dict[str, list[str]]:
    try:
        return {"paths": globs_for(pattern)}
    except ValueError:
        if "/" in pattern or "^" in pattern or not pattern.endswith("$"):
            raise
        return {"filename": [f"(?i){pattern}"]}


def _at_stop(entry: dict[str, Any]) -> dict[str, Any]:
    """Words that the transcript must hold are commands that must have run; those that it must not, the reply's."""
    if "requires" in entry:
        if any(not re.fullmatch(r"[\w ./:|-]+", text) for text in entry["requires"]):
            raise fields.BadField("conditions", "what the transcript must hold is no list of commands")
        entry["requires"] = [{"ran": text.split("|")} for text in entry["requires"]]
    if _ANYTHING.fullmatch(entry.get("content", ["x"])[0]):
        del entry["content"]
    return {"when": "reply" if entry.keys() & {"content", "lacks"} else "finish", **entry}
