"""At the start, and after a compaction: the standing rules and notes for the agent, and news for the person."""

from hardwon.db import database, notes, notices, proposals
from hardwon.db.database import Store
from hardwon.hook.context import Visit
from hardwon.model.hook_event import MARK
from hardwon.model.strings import one_line, plural
from hardwon.recall import choosing
from hardwon.workflows import background, opening

NOTES_BYTES = 3000
NEWS_LINES = 5


def handle(visit: Visit) -> None:
    moment = visit.moment
    if moment.fresh or moment.kind == "compacted":
        visit.changes[visit.own("context")] = visit.context_number + 1
    if not visit.recall("began"):
        visit.mark_time("began")
        visit.changes[visit.own("last")] = "start" if moment.fresh else ""
    visit.show(choosing.always(visit.book), "start")
    is_first = not moment.subagent and not visit.recall("greeted")
    if is_first:
        visit.changes["greeted"] = True
        _say(visit, [f"a rule or setting is off: {one_line(problem, 200)}" for problem in visit.book.broken[:3]])
        _say(visit, [one_line(warning, 200) for warning in visit.book.warnings[:2]])
        if more := len(visit.book.broken[3:] + visit.book.warnings[2:]):
            _say(visit, [f"and {more:,} more: run `hardwon doctor`"])
    visit.attempt(lambda _: _consult_database(visit, is_first))
    if is_first and visit.book.config.auto_maintain:
        background.maintain_if_due(visit.workspace)


def _consult_database(visit: Visit, with_news: bool) -> None:
    def consult(store: Store) -> None:
        if visit.recall(visit.own("notes")) != visit.context_number:
            visit.changes[visit.own("notes")] = visit.context_number
            visit.tell(_notes(store, min(NOTES_BYTES, visit.room)))
        if with_news:
            _news(visit, store)

    try:
        opening.in_passing(visit.workspace, consult)
    except Exception as error:
        if with_news and (explained := database.explain(error)):
            _say(visit, [f"rules are enforced, but {explained.message}"])
        raise


def _notes(store: Store, room: int) -> str:
    """The newest that fit, in the order that they were taken."""
    standing = notes.standing(store)
    lines: list[str] = []
    for note in reversed(standing):
        line = f"- {note['at'][:10]} {note['kind'].upper()}: {note['text']}"
        if (size := len(line.encode()) + 1) <= room - 200:
            lines.insert(0, line)
            room -= size
    if len(lines) < len(standing):
        lines.append(f"({plural(len(standing) - len(lines), 'more note')}; see `hardwon note --list`)")
    return "\n".join([f"{MARK} Notes from earlier (`hardwon note --clear` when they no longer hold):", *lines]) * bool(
        lines
    )


def _news(visit: Visit, store: Store) -> None:
    if waiting := proposals.count_pending(store):
        _say(visit, [f"{plural(waiting, 'proposal')} to review: run `hardwon review`"])
    if store.writable:
        _say(visit, [one_line(message, 200) for message in notices.take_unshown(store)[-NEWS_LINES:]])


def _say(visit: Visit, lines: list[str]) -> None:
    visit.reply.notice = "\n".join(filter(None, [visit.reply.notice, *(f"Hardwon: {line}" for line in lines)]))
