"""The overview and the rules as one file that can be sent to someone."""

from hardwon.db.database import Store
from hardwon.model import clock
from hardwon.web import overview, rendering, rules
from hardwon.workflows import describing


def render(store: Store) -> str:
    """It counts proposals, broken files and faults but quotes none: those hold prompts and this machine's paths."""
    rows = rules.ordered([row for row in describing.rules(store) if row["status"] == "active"], "saves")
    context = {"rows": rows, "rules": {rule.slug: rule for rule in store.rulebook.all()}, "today": clock.today()}
    return rendering.render("report.html", store.workspace, **overview.overview(store), **context)
