"""A person's word on a rule: it still holds, or it fired wrongly."""

from typing import Any

from hardwon.db import events, file_transaction, lookup, rule_changes
from hardwon.db.database import Store
from hardwon.guard import examples
from hardwon.model.errors import BadInput
from hardwon.model.event import Event

_MARKABLE = ("stopped", "warning", "violation")


def confirm(store: Store, name: str, dry_run: bool = False) -> str:
    """Validates a rule or lesson, which restores its confidence. Returns its id."""
    item = lookup.find(store, name, "rule", "lesson")
    if not dry_run:
        events.add(store, Event("validated", target=item.id, source="confirm"))
    return item.id


def mark_wrong(store: Store, name: str, firing: int | None = None, dry_run: bool = False) -> dict[str, Any]:
    """The call of a firing, by default the latest, becomes a `pass` example, and no longer counts as a save."""
    with file_transaction.transaction(store, dry_run) as changing:
        item = lookup.find(store, name, "rule")
        rule = store.rulebook.get(item.name)
        if rule is None:
            raise BadInput("not_found", f"{item.id} is not in force")
        found = events.latest(store, _MARKABLE, item.id) if firing is None else [events.get(store, firing)]
        event = next((one for one in found if one and one.target == item.id and "example" in one.data), None)
        if event is None:
            raise BadInput("no_firing", f"{item.id} has no such firing on a call; `hardwon show` lists the recent ones")
        example = event.data["example"]
        marked = Event("wrong", target=item.id, conversation=event.conversation, problem=event.problem, source="person")
        marked.key, marked.data = f"wrong {event.id}", {"event": event.id}
        events.add(store, marked)
        if example not in rule.examples.get("pass", []):
            sides = {side: [one for one in cases if one != example] for side, cases in rule.examples.items()}
            sides["pass"] = [*sides.get("pass", []), example]
            rule, _ = rule_changes.rewrite(
                changing, rule.with_fields(examples=sides), "amended", "a firing was marked wrong"
            )
    still_fires = ("pass", example) in examples.failing(rule, store.config.wrappers)
    facts = {"rule": rule.slug, "path": store.workspace.relative(item.path), "firing": event.id}
    return facts | {"example": example, "still_fires": still_fires}
