"""A fix that was needed in several conversations becomes a lesson. It comes from tool output, so it goes to review."""

from hardwon.db import fixes, marks
from hardwon.db.database import Store
from hardwon.loop import lessons
from hardwon.model.lesson import Lesson


def to_lessons(store: Store, conversations: int) -> None:
    with store.transaction():
        for signature, sightings in fixes.uncounted(store, conversations).items():
            if fix := fixes.best(store, signature):
                # The first wording is kept, so that later sightings count for the same lesson.
                title = marks.get(store, f"fix {signature}") or f"Run `{fix.fixed}` when `{fix.failed}` fails"
                marks.put(store, f"fix {signature}", title)
                for _ in range(sightings):
                    lesson = Lesson(title, "process", "tooling", f"The error: {signature}", source="failure")
                    lessons.add(store, lesson, review=True)
            fixes.mark_counted(store, signature)
