"""Defines what an agent can submit, as plain data, so that commands and the sandbox's outbox get the same checks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hardwon.base.errors import BadInput
from hardwon.base.strings import printable
from hardwon.inbox.capture import reports
from hardwon.store import features, notes, proposals, self_reports
from hardwon.store.database import Store
from hardwon.store.lessons import Lesson

Json = dict[str, Any]
DRAFT = ("command", "paths", "content")
MAX_NOTE_BYTES = 2500  # what fits among the notes that are shown at a start


@dataclass
class Submission:
    """Something that an agent submits.

    `given` holds the command's arguments by name. `at` and `branch` say when and where it was made.
    """

    kind: str
    given: Mapping[str, Any]
    at: str
    branch: str

    def string_argument(self, name: str) -> str:
        if not isinstance(value := self.given.get(name) or "", str):
            raise BadInput("bad_arguments", f"{name} must be text")
        return value

    def string_list_argument(self, name: str) -> list[str]:
        values = self.given.get(name) or []
        if not isinstance(values, list | tuple) or not all(isinstance(one, str) for one in values):
            raise BadInput("bad_arguments", f"{name} must be a list of text")
        return list(values)

    def feature(self, store: Store) -> str:
        return self.string_argument("feature").strip() or features.feature_at(store, self.at, self.branch)


Prepared = tuple[Json, Callable[[], Json]]


def prepare(store: Store, submission: Submission) -> Prepared:
    """Validates a submission without storing it. Returns the results known so far, and a function that stores it."""
    if submission.kind not in _KINDS:
        raise BadInput("unknown_kind", f"{submission.kind!r} is none of {', '.join(_KINDS)}")
    return _KINDS[submission.kind](store, submission)


def _prepare_lesson(store: Store, said: Submission) -> Prepared:
    from hardwon.loop import lessons  # brings the drafter, which a note or a load does not need

    lesson = Lesson(
        said.string_argument("title"),
        said.string_argument("type"),
        said.string_argument("category"),
        said.string_argument("evidence"),
    )
    lesson.tags, lesson.feature, lesson.created_at = said.string_list_argument("tags"), said.feature(store), said.at
    lesson.draft = {name: said.string_list_argument(name) for name in DRAFT}
    lesson = lessons.validate_lesson(lesson)
    review = said.given.get("review") is True

    def add() -> Json:
        stored, new = lessons.add(store, lesson, review=review)
        waiting = proposals.list_all(store, "pending") if review else []
        own = [one.id for one in waiting if stored.target in (piece.get("source") for piece in one.evidence)]
        return _lesson_json(stored) | {"new": new, "proposal": next(iter(own), None)}

    return {"id": None, "title": lesson.title}, add


def _prepare_lesson_use(store: Store, said: Submission) -> Prepared:
    from hardwon.loop import lessons

    lesson, feature = lessons.find(store, said.string_argument("id")), said.feature(store)
    if len(feature) > lessons.LIMITS["feature"]:
        raise BadInput("too_long", f"a feature's name may have {lessons.LIMITS['feature']} characters")
    return _lesson_json(lesson), lambda: _lesson_json(lessons.record_applied(store, lesson.id, feature, said.at))


def _prepare_note(store: Store, said: Submission) -> Prepared:
    kind, text = (
        said.string_argument("type").strip().lower() or "fact",
        " ".join(printable(said.string_argument("text")).split()),
    )
    if kind not in notes.KINDS:
        raise BadInput("invalid_type", f"the type is {kind!r}, but must be one of {', '.join(notes.KINDS)}")
    if not text:
        raise BadInput("empty_note", "give the note's text; `hardwon note --list` shows the notes")
    if len(text.encode()) > MAX_NOTE_BYTES:
        raise BadInput("too_long", f"a note may have {MAX_NOTE_BYTES:,} bytes, since every conversation gets it")
    return {"id": None, "type": kind}, lambda: {"id": notes.add(store, kind, text, said.at)}


def _prepare_rule_loads(store: Store, said: Submission) -> Prepared:
    found = self_reports.resolve_loaded_ids(
        store, said.string_list_argument("ids"), said.string_argument("agent"), said.feature(store)
    )

    def record() -> Json:
        self_reports.record_rule_loads(store, found, said.at)
        return {}

    return found.as_json(), record


def _prepare_event(store: Store, said: Submission) -> Prepared:
    try:
        event = reports.event_from_report(said.given)
    except ValueError as error:
        raise BadInput("bad_event", f"cannot record it: {error}") from None
    event.at = event.at if event.key else said.at  # only one with a time of its own has a key
    return {"recorded": 1, "id": None}, lambda: {"id": f"event:{reports.record_event(store, event, said.branch)}"}


def _prepare_drafts(store: Store, said: Submission) -> Prepared:
    from hardwon.inbox import proposing

    def queue() -> Json:
        proposing.queue_from_outbox(
            store,
            said.string_list_argument("texts"),
            said.string_argument("amend"),
            said.string_list_argument("items"),
            said.string_argument("conversation"),
        )
        return {}

    return {}, queue


def _lesson_json(lesson: Lesson) -> Json:
    kept = {name: getattr(lesson, name) for name in ("title", "type", "status", "seen", "applied", "draft")}
    return {"id": lesson.target, **kept, "feature": lesson.feature or None, "rule": lesson.rule or None}


_KINDS = {
    "lesson add": _prepare_lesson,
    "lesson apply": _prepare_lesson_use,
    "note": _prepare_note,
    "loaded": _prepare_rule_loads,
    "record": _prepare_event,
    "propose": _prepare_drafts,
}
