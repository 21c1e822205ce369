"""Queues the imported rules that need a person's review."""

from collections.abc import Iterator

from hardwon.base.rule import Rule
from hardwon.inbox.drafting.draft import Draft
from hardwon.store import proposals, queueing, rule_changes
from hardwon.store.database import Store
from hardwon.store.items import Evidence


class ImportSource:
    """The source for imported rules that need review. Each version of a rule has its own key."""

    def __init__(self, store: Store, origin: str) -> None:
        self._store, self._origin = store, origin
        self._offered = {one.key: one for one in proposals.list_all(store) if one.origin == "import"}
        self._waiting = {import_identity(one.rule): one for one in self._offered.values() if one.status == "pending"}
        self._drafts: list[Draft] = []

    def proposal_status(self, key: str) -> str:
        """Returns the status of the proposal for this version, or an empty string if there is none."""
        return self._offered[key].status if key in self._offered else ""

    def add_for_review(self, rule: Rule, key: str, note: str, amends: Rule | None = None) -> None:
        """Adds an imported rule to those to be queued, replacing any pending proposal for an earlier version."""
        rule = rule_changes.validate_and_render(rule, rule.slug)[0]
        if self.proposal_status(key) != "pending":
            self.close_proposal(rule, key)
        evidence: list[Evidence] = [{"text": rule.title, "source": self._origin}]
        self._drafts.append(Draft(rule, amends, evidence=evidence, origin="import", key=key, note=note))

    def close_proposal(self, rule: Rule, key: str) -> None:
        """Closes an imported rule's pending proposal: as accepted if it is for this version, or else as withdrawn."""
        if waiting := self._waiting.pop(import_identity(rule), None):
            waiting.status, waiting.rule = ("accepted", rule) if waiting.key == key else ("latent", waiting.rule)
            queueing.put(self._store, waiting)

    def read(self) -> Iterator[Draft]:
        return iter(self._drafts)

    def save_read_position(self) -> None:
        pass


def import_identity(rule: Rule) -> str:
    return f"{rule.fields.get('imported_from')} {rule.fields.get('imported_id')}"
