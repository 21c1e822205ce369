"""Common rules that `init --starter` proposes. They are the files in starter_rules/."""

from pathlib import Path

from hardwon.db.database import Store
from hardwon.inbox.queue import Inbox
from hardwon.model.proposal import Proposal
from hardwon.model.rule import Rule
from hardwon.rules import rulefile


def rules() -> list[Rule]:
    return [rulefile.read(path, path.stem)[0] for path in sorted(Path(__file__).with_name("starter_rules").iterdir())]


def propose(store: Store) -> None:
    with store.transaction():
        inbox = Inbox(store)
        for rule in (rule for rule in rules() if not inbox.in_force(rule)):
            evidence = [{"text": "A rule that many projects have.", "source": "starter"}]
            inbox.offer(Proposal(rule.with_fields(source="starter"), "starter", f"starter {rule.slug}", evidence))
