"""Tries a draft on the real guard, so that it stops what was banned and nothing that was recommended."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from typing import Any

from hardwon.drafting.grammar import commands, path_globs
from hardwon.drafting.grammar.matchers import Example, Matchers
from hardwon.drafting.grammar.token import Token, tagged
from hardwon.drafting.grammar.vocabulary.programs import RUNNERS
from hardwon.guard.examples import fires
from hardwon.model.errors import BadInput
from hardwon.model.redaction import redact
from hardwon.model.rule import Rule
from hardwon.rules.fields import checked

MAX_EXAMPLES = 3


def proven(drafted: Matchers, wanted: Sequence[Token], lines: Sequence[str]) -> dict[str, Any] | None:
    """The draft's fields with examples that hold, or None if it fails. `lines` are commands that the agent ran."""
    fields: dict[str, Any] = {**drafted.fields, **({"new": True} if drafted.new else {})}
    fields["paths"] = path_globs.compact(fields.get("paths", []))
    try:
        checked(fields)
    except BadInput:
        return None
    if fields.get("requires"):
        if any(_fires(fields, commands.example_of(one)) for one in fields["requires"]):
            return None
        gate = [commands.example_of(one) for one in fields["command"][:1]]
        done = [" && ".join([*map(commands.example_of, fields["requires"]), one]) for one in gate]
        return fields | {"examples": {"match": gate, "pass": [one for one in done if not _fires(fields, one)]}}
    passing = _passing(drafted, wanted)
    for example in passing:
        if _fires(fields, example):
            fields = _sparing(fields, example)
            if _fires(fields, example):
                return None
    matching = [example for example in drafted.examples if _fires(fields, example)]
    if not matching:
        return None
    seen = [line for line in lines if len(line) < 120 and redact(line) == line and _fires(fields, line)]
    matching = [*seen[:1], *(example for example in matching if example not in seen[:1])]
    passing = passing or [example for example in _near(matching[-1]) if not _fires(fields, example)][:1]
    examples = {"match": matching[:MAX_EXAMPLES], "pass": passing[:MAX_EXAMPLES]}
    return fields | {"examples": examples}


def _sparing(fields: dict[str, Any], offered: Example) -> dict[str, Any]:
    """Makes an exception of what is offered: `git stash list` beside a ban on `git stash`."""
    if not isinstance(offered, str) or not fields.get("command"):
        return fields
    if any(offered.startswith(f"{runner} ") for runner in RUNNERS):
        # The guard sees `pip install` inside `python -m pip install`, so only the line tells the two apart.
        names = "|".join(
            dict.fromkeys(re.escape(name) for one in fields["command"] for name in one.split()[0].split("|"))
        )
        return fields | {"line": [rf"(?m)(^|[;&|(])\s*(sudo\s+)?({names})\s"]}
    return fields | {"unless": [*fields.get("unless", []), *commands.patterns(offered)]}


def _passing(drafted: Matchers, wanted: Sequence[Token]) -> list[Example]:
    first = drafted.examples[0]
    if isinstance(first, str):
        offered = [value for token in tagged(wanted, "command") for value in token.values]
        flagged = [f"{first.split(' -')[0]} {token.values[0]}" for token in tagged(wanted, "flag")]
        exempt = [commands.example_of(pattern) for pattern in drafted.fields.get("unless", [])[:1]]
        return list(dict.fromkeys(" ".join(commands.words_of(one)) for one in offered + flagged + exempt))
    if "content" in drafted.fields:
        return [
            {"path": first["path"], "content": token.values[0]} for token in tagged(wanted, "code") if token.literal
        ]
    files = [path_globs.example_path(path_globs.globs_of(token)) for token in tagged(wanted, "path") if token.literal]
    return [{"path": path, "content": "x"} for path in files]


def _near(example: Example) -> list[Example]:
    """Calls that resemble a banned one, to show where the rule ends."""
    if not isinstance(example, str):
        return [example | {"path": "README.md"}, example | {"path": "src/example.py"}]
    words = example.split()
    mention = f"echo {shlex.quote(example)}"
    return [" ".join(words[:-1]), mention] if len(words) > 2 else [mention]


def _fires(fields: dict[str, Any], example: Example) -> bool:
    branch = commands.example_of(fields["branches"][0]) if fields.get("branches") else "main"
    return fires(Rule("draft", "", "", checked(fields)), example, branch=branch)
