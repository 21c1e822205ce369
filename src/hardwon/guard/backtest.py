"""Replays a rule over the recorded calls, to show what it would have stopped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from hardwon.db import calls
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.effects.call import ResolvedCall
from hardwon.guard import matching
from hardwon.guard.requirements import proven
from hardwon.model import globs, regex
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line

SAMPLES = 5


@dataclass
class Backtest:
    actions: int
    hits: list[RecordedCall] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return f"would have stopped {len(self.hits):,} of {self.actions:,} past calls"

    def as_json(self, limit: int = SAMPLES) -> dict[str, Any]:
        newest = sorted(self.hits, key=lambda past: past.at, reverse=True)[:limit]
        samples = [{"at": past.at, "conversation": past.conversation, "text": describe(past)} for past in newest]
        return {"actions": self.actions, "matched": len(self.hits), "samples": samples}


def backtest(store: Store, rule: Rule, latest: int | None = None) -> Backtest:
    """Over all the calls, or only so many of the `latest` to be stored."""
    recorded = calls.count(store)
    return Backtest(min(recorded, latest or recorded), [] if rule.is_advice else list(_hits(store, rule, latest)))


def describe(past: RecordedCall) -> str:
    return one_line(past.action.command or "edit " + ", ".join(change.path for change in past.action.changes), 160)


def _hits(store: Store, rule: Rule, latest: int | None) -> Iterator[RecordedCall]:
    known: dict[tuple[str, str, str] | None, bool] = {}  # agents run the same few commands over and over
    for _, conversation in groupby(calls.replay(store, _words(rule), latest), key=lambda past: past.conversation):
        missing: list[str] = []  # nothing is owed until something is edited
        last_edit = None
        for past in conversation:
            call = ResolvedCall(past.action, store.workspace.root, store.config.wrappers, past.branch, past.created)
            stands_alone = not (rule.requires or rule.new or past.action.changes)
            key = (past.action.command, past.action.cwd, past.branch) if stands_alone else None
            if key is None or key not in known:
                known[key] = bool(matching.match(rule, call, lambda _: missing))  # noqa: B023  (called at once)
            if known[key]:
                yield past
            if rule.requires and past.ran:
                if any(matching.counts(rule, edit) for edit in call.edits):
                    missing, last_edit = list(rule.requires), past
                if missing and past.status == "ok":
                    missing = [one for one in missing if one not in proven(rule, call)]
        if missing and last_edit and not (rule.command or rule.line):
            yield last_edit


def _words(rule: Rule) -> list[str] | None:
    """Words, one of which is in every call that matters to the rule; None if any call might."""
    if rule.requires:
        return None
    if rule.command:
        groups = [matching.pattern(text).prefilter_words() or [[""]] for text in rule.command]
        cues = [word for choices in groups for word in max(choices, key=lambda group: min(map(len, group)))]
    elif rule.line or rule.content:
        cues = [word for text in rule.line or rule.content for word in regex.prefilter_words(text)]
    else:
        cues = [globs.prefilter_word(glob) for glob in rule.paths]
    # Only a plain piece is sure to survive quoting, JSON and a `cd`.
    return [max(re.findall(r"[a-zA-Z0-9_.-]+", cue), key=len, default="") for cue in cues]
