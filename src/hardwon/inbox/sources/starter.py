"""Proposes the common rules in starter_rules/, for `init --starter`."""

from collections.abc import Iterator
from pathlib import Path

from hardwon.base.rule import Rule
from hardwon.inbox.drafting.draft import Draft
from hardwon.rules import rulefile
from hardwon.store.items import Evidence


def load_starter_rules() -> list[Rule]:
    return [rulefile.read(path, path.stem)[0] for path in sorted(Path(__file__).with_name("starter_rules").iterdir())]


class StarterSource:
    def read(self) -> Iterator[Draft]:
        for rule in load_starter_rules():
            evidence: list[Evidence] = [{"text": "A rule that many projects have.", "source": "starter"}]
            yield Draft(
                rule.with_fields(source="starter"), evidence=evidence, origin="starter", key=f"starter {rule.slug}"
            )

    def save_read_position(self) -> None:
        pass
