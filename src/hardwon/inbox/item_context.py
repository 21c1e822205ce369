"""A pending item with its context, as an agent or a model reads it."""

from typing import Any

from hardwon.db import items
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.model.item import Item
from hardwon.model.strings import one_line

_MAX_COMMAND = 400  # characters shown of each
_MAX_EDIT = 200
_MAX_PATHS = 5
_OF_EVIDENCE = ("text", "at", "conversation", "event", "message", "url", "comment")


def describe(store: Store, item: Item) -> dict[str, Any]:
    """Describes an item for a drafter. `context` says in words what `heading`, `folder`, `rule` and `calls` hold."""
    recorded = [_call(one) for one in items.calls_of(store, item)]
    lines = item.context.splitlines()
    if item.heading:
        lines.append(f"under: {item.heading}")
    if item.folder:
        lines.append(f"holds only in the folder: {item.folder}")
    if item.kind == "complaint":
        lines += [f"rule:{item.rule} stopped this call, which must pass: {call}" for call in recorded]
    elif recorded:
        lines += ["the agent's calls before it, newest first:", *(f"- {call}" for call in recorded)]
    evidence = [{name: piece[name] for name in _OF_EVIDENCE if name in piece} for piece in item.evidence]
    named = {name: getattr(item, name) for name in ("id", "kind", "text", "source", "heading", "folder", "rule")}
    return (
        named
        | {"context": "\n".join(lines), "calls": recorded}
        | {"conversations": item.conversations, "evidence": evidence}
    )


def samples(item: Item, count: int = 3) -> list[str]:
    """Returns other wordings of a request or a review comment, the latest first, each on one line."""
    said = (one_line(piece["text"], 120) for piece in reversed(item.evidence) if piece["text"] != item.text)
    return list(dict.fromkeys(said))[:count] if item.kind in ("request", "review") else []


def _call(recorded: RecordedCall) -> str:
    call = recorded.action
    if call.command:
        return f"ran{f' in {call.cwd}' if call.cwd else ''}: {one_line(call.command, _MAX_COMMAND)}"
    if call.changes:
        verbs = {"delete": "deleted", "write": "wrote"}
        return "; ".join(
            f"{verbs.get(change.kind, 'edited')} {change.path}"
            + (f", removing: {one_line(change.before, _MAX_EDIT)}" if change.before else "")
            + (f", adding: {one_line(change.after, _MAX_EDIT)}" if change.after else "")
            for change in call.changes[:_MAX_PATHS]
        )
    if call.reads:
        return f"read {', '.join(call.reads[:_MAX_PATHS])}"
    given = one_line(" ".join(map(str, call.input.values())), _MAX_EDIT)
    return f"used the tool {call.tools[0] if call.tools else '(unnamed)'}: {given}"
