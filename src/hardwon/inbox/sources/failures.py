"""One error, from any tool or hook, that the agent met in three or more conversations."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator

from hardwon.db import call_ids, calls, items, proposals, repeats
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.guard.backtest import describe
from hardwon.inbox.capture import causes
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.repeats import failing_calls
from hardwon.inbox.repeats.grouping import CONVERSATIONS
from hardwon.model.item import MAX_EVIDENCE, MAX_WAITING, Item
from hardwon.model.strings import checksum

Met = list[tuple[RecordedCall, str]]  # each call with the line that names the error
_WORTH_A_RULE = 0.03  # of all conversations, since the rule is read in each
_TRIED = 10  # of the latest calls, for what worked next
_CALLS_SHOWN = 3


class Failures:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._repeats: list[tuple[int, str, str]] = []
        self._gone: dict[str, Item] = {}

    def read(self) -> Iterator[Item | Draft]:
        errors, known = self._errors(), {item.key: item for item in items.of_kind(self._store, "failure")}
        for proposal in proposals.list_all(self._store):
            for error in {piece["error"] for piece in proposal.evidence if "error" in piece}:
                self._repeats += [(proposal.id, call.conversation, call.at) for call, _ in errors.get(error, [])]
        self._gone = {key: item for key, item in known.items() if item.status == "pending"}
        counts = Counter({error: len({call.conversation for call, _ in met}) for error, met in errors.items()})
        due = [error for error, count in counts.most_common() if count >= CONVERSATIONS]
        due = [error for error in due if (key := f"failure {error}") in self._gone or key not in known]
        least = _WORTH_A_RULE * call_ids.count_conversations(self._store) if due else 0
        for error in due[:MAX_WAITING]:
            met = errors[error]
            item = self._gone.pop(f"failure {error}", None) or Item("failure", "", f"failure {error}")
            if item.conversations == counts[error] and item.context:
                continue
            item.text, item.at, item.conversations = _commonest(met), met[-1][0].at, counts[error]
            item.evidence = _evidence(met, error)
            failed = [call for call, _ in met]
            worked = [found for call in failed[-_TRIED:] if (found := failing_calls.worked_next(self._store, call))]
            item.context = "\n".join([*_listed("the calls that failed", failed), *_listed("what worked next", worked)])
            yield item
            if item.conversations >= least and (rule := failing_calls.draft(self._store, failed, item.text)):
                yield Draft(rule, items=[item], origin="failure", key=item.key)

    def finish(self) -> None:
        items.delete(self._store, self._gone.values())
        repeats.add(self._store, self._repeats)

    def _errors(self) -> dict[str, Met]:
        found: defaultdict[str, Met] = defaultdict(list)
        for call, lines in calls.failed(self._store):
            if lines is None:  # stored by an earlier format, with only the ends of its output
                lines = [] if call.action.changes else causes.of_output(call.error, bool(call.action.command))
            if any(map(os.path.isabs, call.action.reads)):  # outside the project, such as the client's own notes
                continue
            for line in lines:
                found[checksum(causes.key_of(line, "".join(call.action.reads[:1])))].append((call, line))
        return found


def _commonest(met: Met) -> str:
    """Returns the usual wording of the error, with the file that was read if it does not name that."""
    pairs = Counter((line, "".join(call.action.reads[:1])) for call, line in reversed(met))
    line, path = pairs.most_common(1)[0][0]
    return line if os.path.basename(path) in line else f"{path}: {line}"


def _evidence(met: Met, error: str) -> list[dict[str, object]]:
    """Returns the first time in each of the latest conversations."""
    firsts = {call.conversation: (call, line) for call, line in reversed(met)}
    kept = sorted(firsts.values(), key=lambda pair: pair[0].at)[-MAX_EVIDENCE:]
    return [
        {"text": line, "at": call.at, "conversation": call.conversation, "call": call.id, "error": error}
        for call, line in kept
    ]


def _listed(heading: str, found: list[RecordedCall]) -> list[str]:
    commonest = Counter(map(describe, reversed(found))).most_common(_CALLS_SHOWN)
    return [f"{heading}:", *(f"- {text}" for text, _ in commonest)] if found else []
