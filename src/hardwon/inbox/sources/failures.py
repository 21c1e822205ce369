"""Finds errors that the agent met in three or more conversations, and drafts a rule where one call always failed."""

import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator

from hardwon.base.errors import BadInput
from hardwon.base.names import slugify
from hardwon.base.rule import Rule
from hardwon.base.strings import checksum
from hardwon.guard.shell import Command, parse_line
from hardwon.inbox.capture import causes, signatures
from hardwon.inbox.capture.fixes import LOOKING
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof.backtests import describe_call
from hardwon.inbox.repeats import steps
from hardwon.inbox.repeats.grouping import CONVERSATIONS
from hardwon.rules import fields
from hardwon.store import calls, items, proposals
from hardwon.store.calls import RecordedCall
from hardwon.store.database import Store
from hardwon.store.items import MAX_EVIDENCE, MAX_WAITING, Evidence, Item

Met = list[tuple[RecordedCall, str]]  # each call with the line that names the error
_WORTH_A_RULE = 0.03  # of all conversations, since the rule is read in each
_TRIED = 10  # of the latest calls, for what worked next
_CALLS_SHOWN = 3
_CALLS_TO_FIX = 6
_MAX_SPELLING = 4  # words


class FailureSource:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._repeats: list[tuple[int, str, str]] = []
        self._gone: dict[str, Item] = {}

    def read(self) -> Iterator[Item | Draft]:
        errors, known = self._failures_by_error(), {item.key: item for item in items.of_kind(self._store, "failure")}
        for proposal in proposals.list_all(self._store):
            for error in {piece["error"] for piece in proposal.evidence if "error" in piece}:
                self._repeats += [(proposal.id, call.conversation, call.at) for call, _ in errors.get(error, [])]
        self._gone = {key: item for key, item in known.items() if item.status == "pending"}
        counts = Counter({error: len({call.conversation for call, _ in met}) for error, met in errors.items()})
        due = [error for error, count in counts.most_common() if count >= CONVERSATIONS]
        due = [error for error in due if (key := f"failure {error}") in self._gone or key not in known]
        least = _WORTH_A_RULE * calls.count_conversations(self._store) if due else 0
        for error in due[:MAX_WAITING]:
            met = errors[error]
            item = self._gone.pop(f"failure {error}", None) or Item("failure", "", f"failure {error}")
            if item.conversations == counts[error] and item.context:
                continue
            item.text, item.at, item.conversations = _commonest_error_text(met), met[-1][0].at, counts[error]
            item.evidence = _latest_occurrences(met, error)
            failed = [call for call, _ in met]
            worked = [found for call in failed[-_TRIED:] if (found := next_successful_call(self._store, call))]
            item.context = "\n".join(
                [*_bullet_list("the calls that failed", failed), *_bullet_list("what worked next", worked)]
            )
            yield item
            if item.conversations >= least and (rule := _draft_advice(self._store, failed, item.text)):
                yield Draft(rule, items=[item], origin="failure", key=item.key)

    def save_read_position(self) -> None:
        items.delete(self._store, self._gone.values())
        proposals.add_repeats(self._store, self._repeats)

    def _failures_by_error(self) -> dict[str, Met]:
        found: defaultdict[str, Met] = defaultdict(list)
        for call, lines in calls.failed_calls(self._store):
            if lines is None:  # stored by an earlier format, with only the ends of its output
                lines = [] if call.action.changes else causes.error_lines(call.error, bool(call.action.command))
            if any(map(os.path.isabs, call.action.reads)):  # outside the project, such as the client's own notes
                continue
            for line in lines:
                found[checksum(causes.error_key(line, "".join(call.action.reads[:1])))].append((call, line))
        return found


def _commonest_error_text(met: Met) -> str:
    """Returns the most common wording of a repeated error, prefixed with the file being read if it omits that."""
    pairs = Counter((line, "".join(call.action.reads[:1])) for call, line in reversed(met))
    line, path = pairs.most_common(1)[0][0]
    return line if os.path.basename(path) in line else f"{path}: {line}"


def _latest_occurrences(met: Met, error: str) -> list[Evidence]:
    """Returns an error's first occurrence in each of the latest conversations."""
    firsts = {call.conversation: (call, line) for call, line in reversed(met)}
    kept = sorted(firsts.values(), key=lambda pair: pair[0].at)[-MAX_EVIDENCE:]
    return [
        {"text": line, "at": call.at, "conversation": call.conversation, "call": call.id, "error": error}
        for call, line in kept
    ]


def _bullet_list(heading: str, found: list[RecordedCall]) -> list[str]:
    commonest = Counter(map(describe_call, reversed(found))).most_common(_CALLS_SHOWN)
    return [f"{heading}:", *(f"- {text}" for text, _ in commonest)] if found else []


def next_successful_call(store: Store, failed: RecordedCall) -> RecordedCall | None:
    """Returns the first similar call that succeeded after a failure, or else the first edit after it."""
    later = [call for call in calls.next_calls_in_conversation(store, failed, _CALLS_TO_FIX) if call.status == "ok"]
    words = _command_words(failed)
    retries = (
        call
        for call in later
        if _command_words(call) != words and len(_command_words(call) & words) >= len(words) / 2 > 0
    )
    return next(retries, None) or next((call for call in later if call.action.changes), None)


def _draft_advice(store: Store, failed: list[RecordedCall], error: str) -> Rule | None:
    """Drafts a rule that warns of a repeated failure when a conversation starts.

    It does not deny, since a stop would waste as much time as the failure.
    """
    found = (
        _draft_for_missing_file(store, failed)
        if failed[-1].action.reads
        else _draft_for_failing_command(store, failed, error)
    )
    if found is None:
        return None
    title, entry, breach = found
    given = {"type": "CHECK", "category": "tooling", "load": "always", "enforce": "warn", "match": [entry]}
    try:
        given = fields.validate_fields(given | {"examples": {"match": [breach]}, "source": "failure"})
    except BadInput:  # a word that is no pattern
        return None
    # Tool output is never put into a rule, which agents read as the person's word.
    return Rule(
        slugify(title),
        title,
        "It has failed every time that it was tried here.",
        fields.flatten_single_match_entry(given),
    )


def _draft_for_missing_file(store: Store, failed: list[RecordedCall]) -> tuple[str, dict[str, object], object] | None:
    path, conversations = _text_in_most_conversations([(call, "".join(call.action.reads[:1])) for call in failed])
    if (
        conversations < CONVERSATIONS
        or os.path.isabs(path)
        or os.path.lexists(os.path.join(store.workspace.root, path))
    ):
        return None
    if any(path in call.action.reads for call in calls.successful_calls_with_word(store, path)):
        return None
    retries = (next_successful_call(store, call) for call in failed)
    other, times = _text_in_most_conversations(
        [(call, call.action.reads[0]) for call in retries if call and call.action.reads]
    )
    instead = f": read `{other}`" if times > 1 and not os.path.isabs(other) else ""
    return f"There is no `{path}`{instead}", {"when": "read", "paths": f"/{path}"}, {"read": path}


def _draft_for_failing_command(
    store: Store, failed: list[RecordedCall], error: str
) -> tuple[str, dict[str, object], object] | None:
    """Finds the shortest command prefix that never succeeded here, if another command worked in its place."""
    if not signatures.is_startup_error(error.lower()):
        return None
    blamed = [(call, found[0]) for call in failed if (found := _non_utility_commands(call))]
    for length in range(1, _MAX_SPELLING + 1):
        spelling, conversations = _text_in_most_conversations(
            [(call, " ".join(one.words[:length])) for call, one in blamed]
        )
        if conversations < CONVERSATIONS:
            return None
        if not _has_ever_succeeded(store, spelling.split()):
            break
    else:
        return None
    if spelling.split()[-1] not in re.findall(r"[\w./:@-]*\w", error):  # then its surroundings are at fault
        return None
    retries = [
        retry for call, _ in blamed if (retry := next_successful_call(store, call)) and _non_utility_commands(retry)
    ]
    other, times = _text_in_most_conversations(
        [(call, steps.command_name(_non_utility_commands(call)[0])) for call in retries]
    )
    if times < 2 or f"{other} ".startswith(f"{spelling} "):
        return None
    old = _text_in_most_conversations([(call, steps.command_name(one)) for call, one in blamed])[0]
    example = f": `{other}`" if old == spelling else f": `{other}` in place of `{old}`"
    return (
        f"Do not run `{spelling}`, which fails here. This works{example}",
        {"command": spelling},
        shlex.join(spelling.split()),
    )


def _has_ever_succeeded(store: Store, words: list[str]) -> bool:
    """Returns whether this command has ever succeeded here. A run whose failure a pipe would hide does not count."""
    ran = (
        one for call in calls.successful_calls_with_word(store, " ".join(words)) for one in _non_utility_commands(call)
    )
    return any(one.proven and one.words[: len(words)] == words for one in ran)


def _non_utility_commands(call: RecordedCall) -> list[Command]:
    return [one for one in parse_line(call.action.command).commands if one.program not in LOOKING and not one.by_runner]


def _text_in_most_conversations(pairs: list[tuple[RecordedCall, str]]) -> tuple[str, int]:
    """Returns the text that occurs in the most conversations, and the number of those conversations."""
    counts = Counter(text for _, text in dict.fromkeys((call.conversation, text) for call, text in pairs))
    return counts.most_common(1)[0] if counts else ("", 0)


def _command_words(call: RecordedCall) -> set[str]:
    if call.action.reads:
        return {part for path in call.action.reads for part in os.path.splitext(os.path.basename(path)) if part}
    return set(call.action.command.partition("\n")[0].split()) - {"2>&1", "&&", "|"}
