"""A person's change to a rule in force: shown with its proof, then saved."""

from dataclasses import dataclass

from hardwon.db import file_transaction, rule_changes
from hardwon.db.database import Store
from hardwon.db.rule_changes import Amendment
from hardwon.inbox.drafting.draft import Draft
from hardwon.inbox.proof import soundness
from hardwon.inbox.proof.proving import Proof, prove
from hardwon.model.rule import Rule
from hardwon.rules.changes import Change


@dataclass
class Edit:
    amendment: Amendment
    proof: Proof


def preview(store: Store, slug: str, change: Change | str, version: str = "", latest: int | None = None) -> Edit:
    """Changes nothing. Raises as `rule_changes.plan` does. For `latest`, see `prove`."""
    planned = rule_changes.plan(store, slug, change, version)
    return Edit(planned, prove(store, [_draft(planned)], latest)[0])


def save(store: Store, slug: str, change: Change | str, version: str = "", reason: str = "edited") -> Amendment:
    """Refuses a change that is not proven, and one to a file that no longer has this `version`."""
    with file_transaction.transaction(store) as changing:
        planned = rule_changes.plan(store, slug, change, version)
        soundness.require(_draft(planned), store.config.wrappers)
        return rule_changes.amend(changing, slug, change, reason, planned.file.version)


def _draft(planned: Amendment) -> Draft:
    return Draft(planned.rule, planned.file.rule or Rule(planned.file.slug, ""))
