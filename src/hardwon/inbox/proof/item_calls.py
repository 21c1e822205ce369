"""The part of the proof that tries drafts on the calls which their item is about."""

from collections.abc import Sequence

from hardwon.db import calls, items
from hardwon.db.calls import RecordedCall
from hardwon.db.database import Store
from hardwon.guard.backtest import describe
from hardwon.guard.replay import Outcome, replay
from hardwon.model.item import Item
from hardwon.model.rule import Rule
from hardwon.model.strings import one_line


def problems(store: Store, item: Item, rules: Sequence[Rule]) -> list[list[str]]:
    """Checks drafts against the calls that their item cites.

    For each of the rules that were drafted for the item. What cannot be told refuses nothing.
    """
    recorded, found = outcomes(store, item, rules)
    if item.kind == "complaint":
        return [
            [
                f"it still stops `{describe(past)}`, which the person says is fine"
                for at, past, is_unknown in found
                if at == place and not is_unknown and rule.enforce in ("deny", "ask")
            ]
            for place, rule in enumerate(rules)
        ]
    # A message can state several rules, so it is enough that one draft matches. What is judged at the end of a turn
    # is no single call's fault.
    if found or not recorded or any(_is_about_turns(rule) for rule in rules):
        return [[] for _ in rules]
    listed = ", ".join(f"`{one_line(describe(past), 80)}`" for past in recorded[:3])
    problem = f"it matches none of the calls that item {item.id} corrects, such as {listed}"
    return [[problem] * (not rule.is_advice) for rule in rules]


def outcomes(store: Store, item: Item, rules: Sequence[Rule]) -> tuple[list[RecordedCall], list[Outcome]]:
    """The item's calls, and where the rules fire on them, given what came before in their conversation."""
    if not (recorded := items.calls_of(store, item)):
        return [], []
    played = replay(store, rules, calls.of_conversation(store, item.conversation))
    return recorded, [outcome for outcome in played if outcome[1].id in item.calls]


def _is_about_turns(rule: Rule) -> bool:
    return any(entry.kinds in (("finish",), ("reply",)) for entry in rule.entries)
