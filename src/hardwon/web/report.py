"""The overview and the project's rules as one HTML file, to be shared."""

from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.web import overview, rendering, rules
from hardwon.workflows import describing


def render(store: Store) -> str:
    """Leaves out personal rules. Proposals, broken files and faults are only counted: they hold prompts and paths."""
    rows = [row for row in describing.rules(store) if row["status"] == "active" and not row["personal"]]
    return rendering.render(
        "report.html",
        store.workspace,
        **overview.overview(store, left_out=store.rulebook.personal()),
        rows=rules.ordered(rows, "saves"),
        rules={rule.slug: rule for rule in store.rulebook.all()},
        today=rendering.local_date(clock.stamp()).isoformat(),
    )
