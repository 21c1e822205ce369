"""Tries a draft on the real guard, so that it stops what was banned and nothing that was recommended."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import Any

from hardwon.guard.examples import entries_matching
from hardwon.guard.pattern_examples import example_of, example_path
from hardwon.inbox.grammar import commands, path_globs
from hardwon.inbox.grammar.matchers import Example, Matchers
from hardwon.inbox.grammar.token import Token, tagged
from hardwon.inbox.grammar.vocabulary import RUNNERS
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.rule import Rule
from hardwon.rules.fields import checked, shortened

MAX_EXAMPLES = 3


def proven(drafted: Matchers, wanted: Sequence[Token] = (), lines: Sequence[str] = ()) -> dict[str, Any] | None:
    """The draft's fields with examples that hold, or None if it fails. `lines` are commands that the agent ran."""
    entries = [_tidied(entry) for entry in drafted.entries]
    passing = _passing(drafted, wanted)
    try:
        for example in passing:
            for at in entries_matching(_rule(entries), example):
                entries[at] = _sparing(entries[at], example)
        rule = _rule(entries)
    except BadInput:
        return None
    required = [example_of(one) for one in rule.values("requires") if isinstance(one, str)]
    if any(entries_matching(rule, example) for example in [*passing, *required]):
        return None
    seen = [line for line in lines if len(line) < 120 and redact(line) == line and entries_matching(rule, line)]
    tried = [(example, entries_matching(rule, example)) for example in [*seen[:1], *drafted.examples]]
    firsts = [next((example for example, places in tried if at in places), None) for at in range(len(entries))]
    if None in firsts:
        return None
    matching = _distinct([*firsts, *(example for example, places in tried if places)])
    near = (
        [f"{' && '.join(required)} && {matching[0]}"] * isinstance(matching[0], str)
        if required
        else _near(matching[-1])
    )
    passing = passing or [example for example in near if not entries_matching(rule, example)][:1]
    examples = {"match": matching[: max(MAX_EXAMPLES, len(entries))], "pass": passing[:MAX_EXAMPLES]}
    return shortened(rule.fields) | {"examples": examples}


def _rule(entries: list[dict[str, Any]]) -> Rule:
    return Rule("draft", "", "", checked({"match": entries}))


def _tidied(entry: dict[str, Any]) -> dict[str, Any]:
    entry = entry | {"paths": path_globs.compact(entry.get("paths", []))}
    if not entry.get("when"):
        entry["unless"] = [*entry.get("unless", []), *commands.harmless(entry.get("command", []))]
    return {name: _distinct(one) if isinstance(one, list) else one for name, one in entry.items() if one}


def _sparing(entry: dict[str, Any], offered: Example) -> dict[str, Any]:
    """Makes an exception of what is offered: `git stash list` beside a ban on `git stash`."""
    if not isinstance(offered, str) or "command" not in entry:
        return entry
    if any(offered.startswith(f"{runner} ") for runner in RUNNERS):
        # The guard sees `pip install` inside `python -m pip install`, so only the line tells the two apart.
        names = dict.fromkeys(re.escape(name) for one in entry["command"] for name in one.split()[0].split("|"))
        return entry | {"line": [rf"(?m)(^|[;&|(])\s*(sudo\s+)?({'|'.join(names)})\s"]}
    return entry | {"unless": [*commands.spellings(offered), *entry.get("unless", [])]}


def _passing(drafted: Matchers, wanted: Sequence[Token]) -> list[Example]:
    first, entry = drafted.examples[0], drafted.entries[0]
    offered = [value for token in tagged(wanted, "command") for value in token.values]
    if isinstance(first, str):
        offered += [f"{first.split(' -')[0]} {token.values[0]}" for token in tagged(wanted, "flag")]
        offered += [example_of(pattern) for pattern in entry.get("unless", [])[:1]]
    found: list[Example] = []
    if any(isinstance(example, str) for example in drafted.examples):
        found += dict.fromkeys(" ".join(commands.words_of(one)) for one in offered)
    for example in [one for one in drafted.examples if isinstance(one, dict)][:1]:
        if entry.get("content") or entry.get("code"):
            found += [example | {"content": token.values[0]} for token in tagged(wanted, "code") if token.literal]
        else:
            paths = [path_globs.globs_of(token) for token in tagged(wanted, "path") if token.literal]
            found += [_moved(example, example_path(globs)) for globs in paths]
    return found


def _near(example: Example) -> list[Example]:
    """Calls that resemble a banned one, to show where the rule ends."""
    if not isinstance(example, str):
        return [_moved(example, "README.md"), _moved(example, "src/example.py")]
    words = example.split()
    mention = f"echo {shlex.quote(example)}"
    return [" ".join(words[:-1]), mention] if len(words) > 2 else [mention]


def _moved(example: dict[str, Any], path: str) -> Example:
    return example | {"read" if "read" in example else "path": path}


def _distinct(values: list[Any]) -> list[Any]:
    return [value for at, value in enumerate(values) if value not in values[:at]]
