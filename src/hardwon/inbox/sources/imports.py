"""The rules of an import that must wait for a person."""

from collections.abc import Iterator

from hardwon.base.rule import Rule
from hardwon.inbox.drafting.draft import Draft
from hardwon.store import proposals, queueing, rule_changes
from hardwon.store.database import Store


class Imports:
    """An imported rule has an `identity`, which its editions share, and each edition has a key."""

    def __init__(self, store: Store, origin: str) -> None:
        self._store, self._origin = store, origin
        self._offered = {one.key: one for one in proposals.list_all(store) if one.origin == "import"}
        self._waiting = {identity(one.rule): one for one in self._offered.values() if one.status == "pending"}
        self._drafts: list[Draft] = []

    def status(self, key: str) -> str:
        """Returns what became of the proposal for this edition, or "" if there was none."""
        return self._offered[key].status if key in self._offered else ""

    def hold(self, rule: Rule, key: str, note: str, amends: Rule | None = None) -> None:
        """Keeps an edition for `read`. It takes the place of an earlier one that waits."""
        rule = rule_changes.rendered(rule, rule.slug)[0]
        if self.status(key) != "pending":
            self.arrived(rule, key)
        evidence = [{"text": rule.title, "source": self._origin}]
        self._drafts.append(Draft(rule, amends, evidence=evidence, origin="import", key=key, note=note))

    def arrived(self, rule: Rule, key: str) -> None:
        """Closes the proposal that waits for this rule: it is accepted if it is this edition, and else withdrawn."""
        if waiting := self._waiting.pop(identity(rule), None):
            waiting.status, waiting.rule = ("accepted", rule) if waiting.key == key else ("latent", waiting.rule)
            queueing.put(self._store, waiting)

    def read(self) -> Iterator[Draft]:
        return iter(self._drafts)

    def finish(self) -> None:
        pass


def identity(rule: Rule) -> str:
    return f"{rule.fields.get('imported_from')} {rule.fields.get('imported_id')}"
