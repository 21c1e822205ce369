"""The hookify plugin's rules. One whose conditions cannot all be said comes over as advice, never as a wider rule."""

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
_MATCHERS = {"command": "line", "file_path": "paths", "new_text": "content", "new_string": "content"}
_MATCHERS |= {"content": "content"}
_EVENTS = {"bash": {"line"}, "file": {"paths", "content"}, "all": {"line", "paths", "content"}}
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
            ours |= fields.checked(_matchers(given))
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


def _matchers(given: dict[str, Any]) -> dict[str, list[str]]:
    """Raises BadField."""
    event = lenient_json.text(given, "event").lower() or "all"
    if event not in _EVENTS:
        raise fields.BadField("event", f"Hardwon matches commands and edits, but nothing at `{event}`")
    simple = {"field": "command" if event == "bash" else "content", "pattern": given.get("pattern")}
    patterns: dict[str, list[str]] = {}
    exempt: list[str] = []
    conditions = given.get("conditions") or [simple]
    for condition in map(lenient_json.keyed, conditions if isinstance(conditions, list) else [conditions]):
        name, operator = (
            lenient_json.text(condition, "field").lower(),
            lenient_json.text(condition, "operator") or "regex_match",
        )
        matcher, pattern = _MATCHERS.get(name, ""), str(condition.get("pattern", "")).rstrip("\n")
        negated = operator == "not_contains"
        if not pattern:
            raise fields.BadField("conditions", "a condition has no pattern")
        if (
            matcher not in _EVENTS[event]
            or operator not in ("regex_match", *_LITERALS)
            or (negated and matcher != "paths")
        ):
            raise fields.BadField("conditions", f"Hardwon has no `{operator}` on `{name}` at `{event}`")
        if operator in _LITERALS:
            pattern = _LITERALS[operator].format(re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", pattern))
        # Its regular expressions ignore letter case, and its ^ and $ hold only at the ends of the whole text.
        flags = "i" * (operator == "regex_match") + "-m" * bool(re.search(r"(?<![\\\[])[$^]", pattern))
        if negated:
            exempt.append(pattern)
        else:
            patterns.setdefault(matcher, []).append(f"(?{flags}){pattern}" if flags and matcher != "paths" else pattern)
    _check_tools(lenient_json.text(given, "tool_matcher"), "line" in patterns)
    return _joined(patterns, exempt)


def _joined(patterns: dict[str, list[str]], exempt: list[str]) -> dict[str, list[str]]:
    """All of its conditions must hold, whereas any one pattern of a Hardwon matcher is enough."""
    if len(patterns.get("line", ())) == 2:
        one, other = (f"(?:{pattern})" for pattern in patterns["line"])
        patterns["line"] = [f"{one}(?s:.*){other}", f"{other}(?s:.*){one}"]
    elif any(len(listed) > 1 for listed in patterns.values()):
        raise fields.BadField("conditions", "Hardwon cannot ask that several patterns all match one field")
    if "line" in patterns and (len(patterns) > 1 or exempt):
        raise fields.BadField("conditions", "they are about both a command and a file")
    try:
        paths = globs_for(patterns["paths"][0]) if "paths" in patterns else ["*"] * bool(exempt)
        paths += [f"!{glob}" for pattern in exempt for glob in globs_for(pattern)]
    except ValueError as error:
        raise fields.BadField("conditions", f"no glob matches the same paths: {error}") from None
    return patterns | {"paths": paths}


def _check_tools(matcher: str, is_command: bool) -> None:
    if matcher not in ("", "*") and not ({"Bash"} if is_command else {"Edit", "Write"}) <= set(matcher.split("|")):
        raise fields.BadField("tool_matcher", f"Hardwon cannot hold a rule to the tools {matcher}")
