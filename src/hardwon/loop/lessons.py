"""Adds and applies lessons. Adding a known lesson counts as seeing it again."""

from dataclasses import replace

from hardwon.base import clock
from hardwon.base.errors import BadInput
from hardwon.base.event import Event
from hardwon.base.strings import printable
from hardwon.guard.secrets import redact
from hardwon.inbox.drafting import similarity
from hardwon.loop.promotion import Promoter
from hardwon.rules import fields
from hardwon.store import events, features, history, lessons, lookup, search
from hardwon.store.database import Store
from hardwon.store.lessons import LESSON_TYPES, Lesson

LIMITS = {"title": 1000, "evidence": 8000, "category": 100, "feature": 200}  # characters
MAX_TAGS = 50


def add(store: Store, lesson: Lesson, *, review: bool = False) -> tuple[Lesson, bool]:
    """Stores a lesson, and returns it along with whether it is new. Raises BadInput.

    `lesson.created_at` is when it was observed. With `review`, a rule is proposed from it at once.
    """
    lesson = validate_lesson(lesson)
    lesson.created_at = lesson.created_at or clock.iso_timestamp()
    lesson.feature = lesson.feature or features.feature_at(store, lesson.created_at, store.workspace.branch)

    def add_or_merge() -> tuple[Lesson, bool]:
        with store.transaction():
            known = find_duplicate(store, lesson.title)
            stored = _merge_duplicate_lesson(store, known, lesson) if known else lessons.add(store, replace(lesson))
            if not known:
                history.add(store, stored.target, "added", "", lesson.feature, start_at=lesson.created_at)
            _record_seen_or_applied(store, stored, "seen", lesson.created_at, lesson.feature)
            if review:
                Promoter(store).ask_for_review(stored)
            return stored, known is None

    return search.with_index_repair(store, add_or_merge)


def record_applied(store: Store, name: str, feature: str = "", at: str = "") -> Lesson:
    at = at or clock.iso_timestamp()
    with store.transaction():
        lesson = find(store, name)
        _record_seen_or_applied(
            store, lesson, "applied", at, feature or features.feature_at(store, at, store.workspace.branch)
        )
    return lesson


def validate_lesson(lesson: Lesson) -> Lesson:
    """Returns a normalised copy of a lesson, without secrets. Raises BadInput."""
    for name, limit in LIMITS.items():
        if len(getattr(lesson, name)) > limit:
            raise BadInput("too_long", f"a lesson's {name} may have {limit:,} characters")
    if not any(map(str.isalnum, lesson.title)):
        raise BadInput("empty_lesson", 'a lesson needs words, such as "run migrations before the tests"')
    kind = lesson.type.strip().lower() or "process"
    if kind not in LESSON_TYPES:
        raise BadInput("invalid_type", f"the type is {lesson.type!r}, but must be one of {', '.join(LESSON_TYPES)}")
    tags = [tag for tag in dict.fromkeys(_clean_text(tag).lower() for tag in lesson.tags) if tag]
    if len(tags) > MAX_TAGS or any(len(tag) > LIMITS["category"] for tag in tags):
        raise BadInput("too_long", f"a lesson may have {MAX_TAGS} tags of {LIMITS['category']} characters")
    return replace(
        lesson,
        title=" ".join(_clean_text(lesson.title).split()),
        type=kind,
        category=_clean_text(lesson.category).lower(),
        evidence=_clean_text(lesson.evidence),
        tags=tags,
        feature=_clean_text(lesson.feature),
        draft=fields.validate_fields(lesson.draft),
    )


def find(store: Store, name: str) -> Lesson:
    """Returns the lesson with this id, or the one that it was merged into. Raises BadInput."""
    return _lesson_merged_into(store, lookup.find(store, name, "lesson").name)


def find_duplicate(store: Store, title: str) -> Lesson | None:
    """Returns the lesson with the same meaning. Archived ones count, so that repeating one does not revive it."""
    alike = [
        name
        for name, other in search.similar_lessons(store, title).items()
        if similarity.titles_are_equivalent(title, other)
    ]
    found = [_lesson_merged_into(store, name) for name in alike]
    return min(found, key=lambda one: (one.status == "archived", one.title != title, one.created_at), default=None)


def joined_evidence(first: str, second: str) -> str:
    return first if second in first else f"{first}\n{second}".strip()


def _lesson_merged_into(store: Store, name: str) -> Lesson:
    lesson = lessons.get(store, name)
    assert lesson
    moves = history.entries(store, lesson.target) if lesson.status == "merged" else []
    into = [entry["data"]["into"] for entry in moves if "into" in entry["data"]]
    return _lesson_merged_into(store, into[-1].removeprefix("lesson:")) if into else lesson


def _merge_duplicate_lesson(store: Store, known: Lesson, again: Lesson) -> Lesson:
    if again.source == "failure" and known.source != "failure":
        return known  # tool output must not ride into a rule on a lesson that needs no review
    if len(evidence := joined_evidence(known.evidence, again.evidence)) <= LIMITS["evidence"]:
        known.evidence = evidence
    known.tags = list(dict.fromkeys([*known.tags, *again.tags]))[:MAX_TAGS]
    known.category = known.category or again.category
    known.draft = again.draft or known.draft
    known.type = again.type if known.type == "process" else known.type
    lessons.update(store, known)
    return known


def _record_seen_or_applied(store: Store, lesson: Lesson, what: str, at: str, feature: str) -> None:
    events.add(store, Event(f"lesson_{what}", at=at, target=lesson.target, feature=feature, category=lesson.category))
    setattr(lesson, what, getattr(lesson, what) + 1)


def _clean_text(text: str) -> str:
    return redact(printable(text)).strip()
